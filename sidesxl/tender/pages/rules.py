"""A tender's rules in words. The pack publishes these blocks, and the award report repeats them."""

from sidesxl.model.tender import PRICE, Criterion, Measure, PriceFormula
from sidesxl.present.document import (
    Blocks,
    Bullets,
    Emphasis,
    Heading,
    Paragraph,
    SmallPrint,
    Span,
    blocks,
    joined,
)
from sidesxl.present.table import Layout, Table, column
from sidesxl.tender.pages.words import MEASURES, TIE_RULE, worth
from sidesxl.tender.published import PublishedRules
from sidesxl.text.figures import counted, figure, money, percent

_EXACT = 12
"""A rule is printed with every digit that it has."""


def fingerprint_note(fingerprint: str) -> SmallPrint:
    """The line by which a reader can match a document to the published pack."""
    return SmallPrint(("Fingerprint of the rules: ", Span(fingerprint, Emphasis.HASH)))


def rule_blocks(rules: PublishedRules) -> Blocks:
    """The gates, the points, the price and the tie rule."""
    gates = _gates(rules)
    return blocks(
        Heading("Gates"),
        Paragraph(
            "The gates are pass-or-fail conditions. A bid that passes them all is admitted, and a "
            "figure that lies exactly on a limit passes. Any other bid is excluded: it is not "
            "scored, and its price affects no other bid."
            if gates
            else "There are no gates."
        ),
        Bullets(gates),
        _criteria(rules),
        Heading("Present value"),
        Paragraph(_price(rules)),
        Heading("The award"),
        Paragraph(f"The admitted bid with the most points wins. {TIE_RULE}"),
    )


def _gates(rules: PublishedRules) -> tuple[str, ...]:
    tender, gates = rules.tender, []
    if tender.needs_a_test:
        gates.append("The buyer tests the product. A claim does not count in place of that test.")
    if tender.min_detection is not None:
        gates.append(
            f"The product catches at least {percent(tender.min_detection, _EXACT)} of the test "
            "attacks."
        )
    if (most := tender.max_false_alarms_per_day) is not None:
        gates.append(
            f"The product raises at most {figure(most, _EXACT)} false alarms a day, on average "
            "over the test."
        )
    if tender.max_price is not None:
        gates.append(f"The bid's present value is at most {_amount(tender.max_price, rules)}.")
    return *gates, *(f"The bid meets the requirement “{each}”." for each in tender.requirements)


def _amount(value: float, rules: PublishedRules) -> str:
    whole, cents = divmod(round(value * 100), 100)
    text = money(whole, rules.currency)
    return f"{text}.{cents:02}" if cents else text


def _criteria(rules: PublishedRules) -> Table:
    tender = rules.tender
    rows = [(c.name, tender.points(c.weight), _earning(c)) for c in tender.criterion]
    if tender.price_weight:
        rows.append((PRICE, tender.points(tender.price_weight), _price_formula(rules)))
    names, most, how = zip(*rows, strict=True)
    events = rules.events_per_day and f", among {figure(rules.events_per_day, _EXACT)} events a day"
    return Table.of(
        "Points, out of 100",
        column("Criterion", "text", names),
        column("Points", "figure", map(worth, most)),
        column("How they are earned", "text", how),
        note=joined(
            "Between no points and full points, the points rise evenly with the result."
            if tender.criterion
            else None,
            "In the median time, a missed attack counts as later than any other."
            if tender.measures(Measure.SECONDS_TO_DETECT)
            else None,
            "C_ID is the share of the uncertainty about an event that the product removes, at a "
            f"base rate of {figure(rules.base_rate, 6)}{events or ''}. The base rate is the share "
            "of events that are attacks."
            if rules.base_rate
            else None,
        ),
        layout=Layout.PROSE,
    )


def _earning(criterion: Criterion) -> str:
    if not criterion.measure:
        marking = f"Marked by the panel from 0 to {figure(criterion.out_of or 0, _EXACT)}."
        return joined(marking, criterion.description)
    measure = Measure(criterion.measure)
    worst, best = (_end(measure, end) for end in criterion.ends)
    worse, better = ("less", "more") if measure.is_a_share else ("more", "less")
    kind = f", of the kind “{criterion.category}”" if criterion.category else ""
    beyond = "" if criterion.best == (1 if measure.is_a_share else 0) else f" or {better}"
    below = f" or {worse}" if criterion.worst else ""
    return joined(
        f"{MEASURES[measure]}{kind}.",
        f"No points at {worst}{below}, and full points at {best}{beyond}.",
        criterion.description,
    )


def _end(measure: Measure, value: float) -> str:
    if measure is Measure.DETECTION:
        return percent(value, _EXACT)
    units = {Measure.SECONDS_TO_DETECT: " seconds", Measure.FALSE_ALARMS_PER_DAY: " a day"}
    return figure(value, _EXACT) + units.get(measure, "")


def _price_formula(rules: PublishedRules) -> str:
    if rules.tender.price_formula == PriceFormula.LINEAR:
        most = _amount(rules.tender.max_price or 0, rules)
        return f"The full points × (1 − this bid's present value ÷ {most})."
    return (
        "The admitted bid with the lowest present value earns all the points, even if it is free. "
        "Any other earns the full points × that lowest value ÷ its own."
    )


def _price(rules: PublishedRules) -> str:
    return joined(
        f"The contract runs for {counted(rules.contract_years, 'year')}. The set-up cost is paid "
        "at the start. Each year's price is paid at the start of that year, and includes the "
        "bid's yearly rise.",
        f"The present value discounts these payments by {percent(rules.discount_rate, _EXACT)} a "
        "year, and adds them up."
        if rules.discount_rate
        else "The present value is the sum of these payments, with no discount.",
    )
