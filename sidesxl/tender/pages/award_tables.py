"""The tables of the award. None holds the buyer's own costs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import isnan, nan

from sidesxl.model.result import DetectorResult, Result
from sidesxl.model.tender import PRICE, Clarification, Criterion, Measure, Tender, entry_for
from sidesxl.present import cells
from sidesxl.present.document import joined
from sidesxl.present.table import Column, Layout, Table, column
from sidesxl.tender.pages.words import (
    EXCLUSIONS,
    NOT_GIVEN,
    TIED,
    WINS,
    amount,
    points,
    rounding_note,
    shown,
    when,
    worth,
)
from sidesxl.tender.records import Award, AwardOutcome, Bid, Gate
from sidesxl.text.figures import figure, percent

_SIDE_BY_SIDE = 5
"""Bids in one table, where each has a column."""


def in_groups(title: str, bids: Sequence[Bid]) -> Iterator[tuple[str, Sequence[Bid]]]:
    """The title and the bids of each table, where a bid has a column."""
    for at in range(0, len(bids), _SIDE_BY_SIDE):
        yield f"{title}, continued" if at else title, bids[at : at + _SIDE_BY_SIDE]


def tests_of(result: Result) -> dict[str, DetectorResult]:
    """The detectors that were tested, by name."""
    return {detector.name: detector for detector in result.detectors if detector.tested}


def _whole(value: float) -> float | str:
    return NOT_GIVEN if isnan(value) else float(round(value))


def _finding(bid: Bid, award: Award) -> str:
    if bid.failed_gates:
        return EXCLUSIONS[bid.failed_gates[0]]
    if bid.rank == 1:
        return TIED if award.outcome is AwardOutcome.TIE else WINS
    return ""


def summary(result: Result, award: Award) -> Table:
    """The table on page 1: each bid's test, price and points."""
    bids = award.ranked

    def scores(heading: str, values: Iterator[float]) -> Column:
        return column(heading, "figure", ("" if isnan(each) else points(each) for each in values))

    def measured(measure: Measure) -> Iterator[str]:
        show = percent if measure.is_a_share else figure
        return ("" if isnan(value := bid.measured[measure]) else show(value) for bid in bids)

    return Table.of(
        "The bids, by their points",
        column("No.", "figure", (bid.rank or cells.tags(result)[bid.name] for bid in bids)),
        column("Bid", "text", (bid.name for bid in bids)),
        column("Attacks caught", "figure", measured(Measure.DETECTION)),
        column("False alarms a day", "figure", measured(Measure.FALSE_ALARMS_PER_DAY)),
        column("Present value", "money", (_whole(bid.present_value) for bid in bids)),
        scores("Points for quality", (bid.total - bid.scores.get(PRICE, nan) for bid in bids)),
        scores("Points for price", (bid.scores.get(PRICE, nan) for bid in bids)),
        scores("Total", (bid.total for bid in bids)),
        column("Finding", "text", (_finding(bid, award) for bid in bids)),
        currency=result.study.environment.currency,
        marked_rows=tuple(row for row, bid in enumerate(bids) if bid.rank == 1),
        shows_title=False,
        note=joined(
            "The present value is all that the contract would pay, in today's money.",
            _rounding(award, lambda b: (b.total - b.scores[PRICE], b.scores[PRICE])),
        ),
    )


def _rounding(award: Award, parts: Callable[[Bid], Iterable[float]]) -> str:
    return max((rounding_note(parts(bid), bid.total) for bid in award.admitted), default="")


def gates(award: Award) -> Iterator[Table]:
    """Every bid against every requirement and gate. What excludes a bid is in capitals."""
    tender, currency = award.rules.tender, award.rules.currency
    limits = {
        Gate.MAX_PRICE: tender.max_price
        and f"Present value at most {amount(tender.max_price, currency)}",
        Gate.TESTED: tender.needs_a_test and "Tested",
        Gate.MIN_DETECTION: tender.min_detection
        and f"Catches at least {percent(tender.min_detection, 12)}",
        Gate.MAX_FALSE_ALARMS_PER_DAY: tender.max_false_alarms_per_day is not None
        and f"At most {figure(tender.max_false_alarms_per_day, 12)} false alarms a day",
    }
    limits = {gate: text for gate, text in limits.items() if text}

    def answers(bid: Bid) -> Iterator[str]:
        clarified = {each.about: each for each in bid.clarifications}
        for name, meets in bid.meets.items():
            word = {True: "yes", False: "NO", None: NOT_GIVEN}[meets]
            yield f"{word}, as clarified" if entry_for(name, clarified) else word
        figures = {
            Gate.MAX_PRICE: bid.present_value,
            Gate.TESTED: bid.measured[Measure.DETECTION],
            Gate.MIN_DETECTION: bid.measured[Measure.DETECTION],
            Gate.MAX_FALSE_ALARMS_PER_DAY: bid.measured[Measure.FALSE_ALARMS_PER_DAY],
        }
        for gate in limits:
            is_unknown = isnan(figures[gate])
            yield "NO" if gate in bid.failed_gates else "not known" if is_unknown else "yes"

    for title, group in in_groups("Each bid against each gate", award.ranked):
        yield Table.of(
            title,
            column("Requirement or limit", "text", [*tender.requirements, *limits.values()]),
            *(column(bid.name, "figure", answers(bid)) for bid in group),
            layout=Layout.COMPACT,
        )


def marks(criterion: Criterion, award: Award, panel: Sequence[str]) -> Table:
    """Each evaluator's mark on one criterion, and the mark that counts."""
    name, bids = criterion.name, award.admitted
    given = [bid.marks.get(name, ()) for bid in bids]
    count = max(map(len, given), default=0)
    evaluators = panel or [f"Evaluator {number + 1}" for number in range(count)]
    return Table.of(
        f"{name}, marked out of {figure(criterion.out_of or 0)}",
        column("Bid", "text", (bid.name for bid in bids)),
        *(
            column(evaluator, "figure", (each[at] if each else "" for each in given))
            for at, evaluator in enumerate(evaluators)
        ),
        column("Mark that counts", "figure", (figure(b.figures[name].value, 4) for b in bids)),
        column(
            "Which is",
            "text",
            ("moderated" if name in b.moderated else "the mean" * (count > 1) for b in bids),
        ),
        layout=Layout.COMPACT,
    )


def clarifications(title: str, records: Sequence[Clarification]) -> Table:
    """What a bid said, the answer that counts, and why."""

    def outcome(each: Clarification) -> str:
        return "The bid is rejected" if each.excludes else each.answer or "No answer changes"

    return Table.of(
        title,
        column("About", "text", (each.about for each in records)),
        column("The bid said", "text", (each.was or "" for each in records)),
        column("What counts", "text", map(outcome, records)),
        column("Date and reason", "text", (f"{when(c.date)}. {c.reason}" for c in records)),
        layout=Layout.PROSE,
    )


def unit_prices(result: Result, award: Award) -> Iterator[Table]:
    """Each bid's price for one unit of each item, and its yearly rise."""
    items, currency = award.rules.tender.item, award.rules.currency
    offers = {each.name: each for each in result.study.listed}
    labels = [f"{item.name}: {figure(item.quantity, 12)}, {item.paid}" for item in items]

    def prices(bid: Bid) -> list[str]:
        own = offers[bid.name]
        given = [entry_for(item.name, own.unit_prices) for item in items]
        has_prices = not isnan(bid.present_value)
        given += [own.setup_cost or (0 if has_prices else None), own.annual_price]
        rise = percent(own.price_escalation, 6) if has_prices else ""
        return [*(amount(nan if p is None else p, currency) for p in given), rise]

    for title, group in in_groups("The prices offered", award.ranked):
        yield Table.of(
            title,
            column(
                "Item", "text", [*labels, "Set-up cost", "Price for the first year", "Yearly rise"]
            ),
            *(column(bid.name, "figure", prices(bid)) for bid in group),
            note="An item's price is that of one unit." if items else "",
            layout=Layout.COMPACT,
        )


def scores(tender: Tender, award: Award) -> Iterator[Table]:
    """A row for each criterion, with the figure or mark that earned the points."""
    names = [*(criterion.name for criterion in tender.criterion), PRICE]
    weights = [*(criterion.weight for criterion in tender.criterion), tender.price_weight]
    bids = award.admitted
    for title, group in in_groups("Points", bids):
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
            note=_rounding(award, lambda bid: bid.scores.values()),
        )
    if not tender.criterion:
        return
    for title, group in in_groups("The figures and marks that earned them", bids):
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
    firm = award.rules.contract_years
    years[firm:] = [f"{year}, optional" for year in years[firm:]]
    for title, group in in_groups("Cash paid to the bidder", bids):
        amounts = [(*bid.payments, bid.contract_value, bid.present_value) for bid in group]
        yield Table.of(
            title,
            column("At the start of", "text", [*years, "Contract value", "Present value"]),
            *(
                column(cells.label(result, bid.name), "money", map(_whole, own))
                for bid, own in zip(group, amounts, strict=True)
            ),
            currency=environment.currency,
            marked_rows=(len(years) + 1,),
            layout=Layout.COMPACT,
        )
