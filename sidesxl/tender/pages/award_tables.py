"""The tables and the chart of an award report."""

from collections.abc import Iterator, Sequence
from math import isinf, isnan, nan

from sidesxl.model.result import DetectorResult, Result
from sidesxl.model.tender import PRICE, Tender
from sidesxl.present import cells, words
from sidesxl.present.chart_specs import COLOURS, Line, LineChart, Mark, Scale, Unit
from sidesxl.present.table import Column, Layout, Table, column
from sidesxl.tender.pages.award_sentences import least_lead, marks_needed
from sidesxl.tender.pages.words import EXCLUSIONS, TIED, WINS, points, shown, worth
from sidesxl.tender.records import Award, AwardOutcome, Bid
from sidesxl.text.figures import counted, figure, rounded

_SIDE_BY_SIDE = 5
"""Bids in one table, where each has a column."""


def _groups(title: str, bids: Sequence[Bid]) -> Iterator[tuple[str, Sequence[Bid]]]:
    for at in range(0, len(bids), _SIDE_BY_SIDE):
        yield f"{title}, continued" if at else title, bids[at : at + _SIDE_BY_SIDE]


def _tests(result: Result) -> dict[str, DetectorResult]:
    return {detector.name: detector for detector in result.detectors if detector.tested}


def _finding(bid: Bid, award: Award) -> str:
    if bid.failed_gates:
        return EXCLUSIONS[bid.failed_gates[0]]
    if bid.rank == 1:
        return TIED if award.outcome is AwardOutcome.TIE else WINS
    return ""


def summary(result: Result, award: Award) -> Table:
    """The table on page 1: each bid's test, price and points."""
    bids, tests = award.ranked, _tests(result)

    def scores(heading: str, values: Iterator[float]) -> Column:
        return column(heading, "figure", ("" if isnan(each) else points(each) for each in values))

    caught = (cells.detection(tests[b.name]) if b.name in tests else "no test" for b in bids)
    noise = (cells.false_alarms(tests[b.name]) if b.name in tests else "" for b in bids)
    return Table.of(
        "The bids, by their points",
        column("No.", "figure", (bid.rank or cells.tags(result)[bid.name] for bid in bids)),
        column("Bid", "text", (bid.name for bid in bids)),
        column("Attacks caught", "whole_percent", caught),
        column("False alarms a day", "figure", noise)
        if result.study.environment.has_time
        else None,
        column(
            "C_ID",
            "capability",
            (tests[b.name].recommended.cid if b.name in tests else "" for b in bids),
        ),
        column("Present value", "money", (float(round(bid.present_value)) for bid in bids)),
        scores("Points for quality", (bid.total - bid.scores.get(PRICE, nan) for bid in bids)),
        scores("Points for price", (bid.scores.get(PRICE, nan) for bid in bids)),
        scores("Total", (bid.total for bid in bids)),
        column("Finding", "text", (_finding(bid, award) for bid in bids)),
        currency=result.study.environment.currency,
        marked_rows=tuple(row for row, bid in enumerate(bids) if bid.rank == 1),
        shows_title=False,
    )


def scores(tender: Tender, award: Award) -> Iterator[Table]:
    """A row for each criterion, with the figure or mark that earned the points."""
    names = [*(criterion.name for criterion in tender.criterion), PRICE]
    weights = [*(criterion.weight for criterion in tender.criterion), tender.price_weight]
    bids = award.admitted
    for title, group in _groups("Points", bids):
        yield Table.of(
            title,
            column("Criterion", "text", [*names, "Total"]),
            column("Out of", "figure", [*(worth(tender.points(w)) for w in weights), "100"]),
            *(
                column(b.name, "figure", map(points, [*(b.scores[n] for n in names), b.total]))
                for b in group
            ),
            marked_rows=(len(names),),
            layout=Layout.COMPACT,
            note="Each total is the sum of its points before they are rounded.",
        )
    if not tender.criterion:
        return
    for title, group in _groups("The figures and marks that earned them", bids):
        yield Table.of(
            title,
            column("Criterion", "text", names[:-1]),
            *(
                column(
                    b.name, "figure", (shown(c, b.figures[c.name].value) for c in tender.criterion)
                )
                for b in group
            ),
            layout=Layout.COMPACT,
        )


def cash(result: Result, award: Award) -> Iterator[Table]:
    """What each bidder would be paid, year by year."""
    bids, environment = award.ranked, result.study.environment
    years = [f"Year {number}" for number in range(1, len(bids[0].payments) + 1)]
    years[0] += ", with set-up"
    for title, group in _groups("Cash paid to the bidder", bids):
        amounts = [(*bid.payments, bid.contract_value, bid.present_value) for bid in group]
        yield Table.of(
            title,
            column("At the start of", "text", [*years, "Contract value", "Present value"]),
            *(
                column(
                    cells.label(result, bid.name), "money", (float(round(amount)) for amount in own)
                )
                for bid, own in zip(group, amounts, strict=True)
            ),
            currency=environment.currency,
            marked_rows=(len(years) + 1,),
            layout=Layout.COMPACT,
        )


def _payback(years: float) -> str:
    if isnan(years) or isinf(years):
        return "never" if isinf(years) else ""
    if years < 1 / 12:
        return "under a month" if years else "no set-up"
    return counted(round(12 * years), "month") if years < 2 else f"{figure(years, 2)} years"


def risk(result: Result, award: Award) -> Table | None:
    """What the study expects each choice to cost besides its price."""
    environment, tests = result.study.environment, _tests(result)
    if not environment.has_money:
        return None
    paybacks = {bid.name: bid.payback_years for bid in award.ranked}
    found = [tests[name] for name in dict.fromkeys([*paybacks, *tests]) if name in tests]
    options = [(d.standing.money, d.annual_loss) for d in found]
    options.append((result.no_detector.money, result.no_detector.annual_loss))
    in_use = next((d.name for d in result.study.detectors if d.incumbent), None)
    return Table.of(
        "Estimated losses and work, for one year",
        cells.names(result, found, words.NO_DETECTOR),
        column(
            "Losses in an average year", "money", (rounded(m.missed + m.caught) for m, _ in options)
        ),
        column(
            "Losses one year in 20",
            "money",
            (rounded(loss.one_in_20) if loss else nan for _, loss in options),
        ),
        column("Cost of false alarms", "money", (rounded(m.false_alarms) for m, _ in options)),
        column(
            "Analyst hours a day",
            "figure",
            [*(rounded(d.standing.analyst_hours_per_day, 2) for d in found), ""],
        ),
        column("Total cost, with the price", "money", (rounded(m.total) for m, _ in options)),
        column("Payback", "figure", [*(_payback(paybacks.get(d.name, nan)) for d in found), ""]),
        note="Payback is the time that the bid's savings, after its price, take to repay its "
        f"set-up cost. The savings are against "
        f"{f'keeping {in_use}' if in_use else 'having no detector'}.",
        currency=environment.currency,
    )


def leads(award: Award) -> Table:
    """The winner's lead over each rival, and the least that chance in the test leaves of it."""
    found = award.firmness.leads
    return Table.of(
        f"The lead of {award.award}, in points",
        column("Rival", "text", (lead.rival for lead in found)),
        column("Lead as tested", "figure", (points(abs(lead.points)) for lead in found)),
        column("Least lead, allowing for chance", "figure", (least_lead(e) for e in found)),
        note="The least lead is the lower end of a 95% interval, with marks and prices taken as "
        "exact. Where it is below 0, another test could put that rival ahead.",
        layout=Layout.COMPACT,
    )


def weight_changes(award: Award) -> Table:
    """For each criterion, the nearest weight at which a rival draws level."""
    found = award.firmness.weights
    return Table.of(
        "How far one weight must move",
        column("Criterion", "text", (change.criterion for change in found)),
        column("Points now", "figure", (worth(change.now) for change in found)),
        column("Points it would need", "figure", (round(change.points, 1) for change in found)),
        column("Rival that draws level", "text", (change.rival for change in found)),
        note="The other weights keep their proportions. A criterion that is not listed cannot "
        "change the award alone.",
        layout=Layout.COMPACT,
    )


def mark_changes(award: Award) -> Table:
    """For each marked criterion, the fewest marks that bring a rival level."""
    found = award.firmness.marks
    return Table.of(
        "How far one mark must move",
        column("Criterion", "text", (change.criterion for change in found)),
        column("Marked out of", "figure", (change.out_of for change in found)),
        column("Marks it would need", "figure", (marks_needed(change.marks) for change in found)),
        column("Rival that draws level", "text", (change.rival for change in found)),
        note="The marks may be added to the rival's, taken from the winner's, or both.",
        layout=Layout.COMPACT,
    )


def value_map(result: Result, award: Award) -> LineChart | None:
    """Detection against total cost, or against the price alone where losses have no money."""
    environment, tests = result.study.environment, _tests(result)
    lines = []
    for place, bid in enumerate(award.ranked):
        if (test := tests.get(bid.name)) and not isnan(test.recommended.cid):
            cost = test.standing.money.total if environment.has_money else bid.present_value
            caught, limits = test.recommended.detection, test.recommended.intervals.gamma
            lines.append(
                Line(
                    cells.label(result, bid.name),
                    [cost],
                    [caught],
                    place % len(COLOURS),
                    (Mark(cost, caught),),
                    cells.tags(result)[bid.name],
                    joined=False,
                    whiskers=[cells.flipped(limits)],
                )
            )
    if len(lines) < 2:
        return None
    label = "Total cost a year: price, attacks and analysts"
    gate = award.rules.tender.min_detection
    lowest = min(gate or 1, *(line.whiskers[0][0] for line in lines))
    return LineChart(
        "Value map: higher and further left is better",
        "For each bid, the share of attacks caught with its 95% interval, against its cost.",
        Scale(
            label if environment.has_money else "Present value", Unit.MONEY, environment.currency
        ),
        Scale("Attacks caught", Unit.PERCENT, low=max(lowest - 0.03, 0), high=1.02),
        tuple(lines),
        135,
        keyed=len(lines) <= len(COLOURS),
        limit=gate,
    )
