"""The tables and the chart of the buyer's note."""

from math import isinf, isnan, nan

from sidesxl.model.result import Result
from sidesxl.present import cells, words
from sidesxl.present.chart_specs import COLOURS, Line, LineChart, Mark, Scale, Unit
from sidesxl.present.table import Layout, Table, column
from sidesxl.tender.pages.award_tables import tests_of
from sidesxl.tender.pages.note_sentences import as_today, least_lead, marks_needed
from sidesxl.tender.pages.words import points, worth
from sidesxl.tender.records import Award
from sidesxl.text.figures import counted, figure, rounded


def _payback(years: float) -> str:
    if isnan(years) or isinf(years):
        return "never" if isinf(years) else ""
    if years < 1 / 12:
        return "under a month" if years else "at once"
    return counted(round(12 * years), "month") if years < 2 else f"{figure(years, 2)} years"


def risk(result: Result, award: Award) -> Table | None:
    """What the study expects each choice to cost besides its price."""
    environment, tests = result.study.environment, tests_of(result)
    if not environment.has_money:
        return None
    paybacks = {bid.name: bid.payback_years for bid in award.ranked}
    found = [tests[name] for name in dict.fromkeys([*paybacks, *tests]) if name in tests]
    options = [(d.standing.money, d.annual_loss) for d in found]
    options.append((result.no_detector.money, result.no_detector.annual_loss))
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
        note="Payback is the time until the losses that a bid avoids have covered all that it has "
        f"cost by then, against {as_today(result)}.",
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
    environment, tests = result.study.environment, tests_of(result)
    lines = []
    for place, bid in enumerate(award.ranked):
        if (test := tests.get(bid.name)) and not isnan(test.recommended.cid + bid.present_value):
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
