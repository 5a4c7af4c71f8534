"""A tender's rules in words. The pack publishes these blocks, and the award report repeats them."""

from sidesxl.model.outcomes import AttackOutcome
from sidesxl.model.tender import PRICE, Criterion, Measure, Paid, PriceFormula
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
from sidesxl.tender.pages.words import MEASURES, TIE_RULE, amount, worth
from sidesxl.tender.published import PublishedRules
from sidesxl.text.figures import counted, figure, listed, percent

_EXACT = 12
"""A rule is printed with every digit that it has."""


def fingerprint_note(rules: PublishedRules, checked_against: tuple[str, ...]) -> SmallPrint:
    """The line by which a reader can match a document to the pack."""
    checked = f"It matches {listed(checked_against)}, so these are the published rules."
    code = Span(rules.fingerprint, Emphasis.HASH)
    said = joined(checked if checked_against else None, rules.caveat)
    return SmallPrint(("Fingerprint of the rules: ", code, said and f". {said}"))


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
        _schedule(rules),
        Heading("The award"),
        Paragraph(f"The admitted bid with the most points wins. {TIE_RULE}"),
    )


def counting_rules(rules: PublishedRules) -> Bullets:
    """What counts as caught, as a block and as a false alarm."""
    tender, seconds = rules.tender, rules.tender.detect_within_seconds
    allowed = counted(seconds, "second") if seconds % 60 else counted(seconds / 60, "minute")
    meanings = ("caught", "blocked", "late", "missed", "set aside")
    own_words = [
        f"{listed((f'“{word}”' for word in words), len(words))} as {meaning}"
        for outcome, meaning in zip(AttackOutcome, meanings, strict=True)
        if (words := getattr(tender, outcome))
    ]
    tolerance, traffic = rules.matching.get("tolerance_seconds"), tender.clean_events_per_day
    lines = (
        "An attack is caught if the product blocks it, or alerts on it between its start and "
        f"{allowed} after its end. It counts once, however many alerts it raises or steps it has.",
        "An attack is blocked if the product stops any step of it, with no analyst's help. "
        + (
            "It then counts both as caught and as blocked."
            if tender.measures(Measure.BLOCKED)
            else "A block earns the same as an alert."
        ),
        "Where testers record an outcome, their record decides, and an alert that they call late "
        "is a catch.",
        "An attack that is only logged is missed. So is one with no recorded outcome.",
        own_words
        and f"Whatever the lines above say, the testers' record counts {'; '.join(own_words)}.",
        "An attack that the testers could not run on every product is set aside for all of them.",
        "Every other alert that would reach an analyst is a false alarm.",
        "A false block stops something harmless. It counts as one false alarm"
        + (
            ", and also as a false block." if tender.measures(Measure.FALSE_BLOCKS_PER_DAY) else "."
        ),
        tender.group_seconds
        and f"False alarms of one rule on one host within "
        f"{counted(tender.group_seconds, 'second')} of the first count once.",
        traffic
        and "Where the test counts events, false alarms a day are the share of clean events that "
        f"were flagged, times {figure(traffic, _EXACT)}.",
        "match_machines" in rules.matching
        and "An alert is matched to an attack by time and technique, whichever machine it names.",
        tolerance is not None
        and f"An alert may fall {counted(tolerance, 'second')} outside its flow.",
        "Where outcomes are read from a log, a false alarm may coincide with an attack. The share "
        "caught is corrected for that luck.",
    )
    return Bullets(tuple(line for line in lines if isinstance(line, str)), "What counts")


def _schedule(rules: PublishedRules) -> Table:
    items = rules.tender.item
    return Table.of(
        "The price schedule",
        column("Item", "text", (item.name for item in items)),
        column("Quantity", "figure", (figure(item.quantity, _EXACT) for item in items)),
        column("Paid", "text", ("Once" if i.paid == Paid.ONCE else "Each year" for i in items)),
        note="Each item costs its quantity times the bid's unit price. Those that are paid once "
        "make up the set-up cost, and the others the first year's price.",
        layout=Layout.COMPACT,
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
        gates.append(
            f"The bid's present value is at most {amount(tender.max_price, rules.currency)}."
        )
    return *gates, *(f"The bid meets the requirement “{each}”." for each in tender.requirements)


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
            "A mark is the mean of the evaluators' marks, unless the panel agrees a moderated mark "
            "and records its reason."
            if any(each.out_of for each in tender.criterion)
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
    if measure in (Measure.DETECTION, Measure.BLOCKED):
        return percent(value, _EXACT)
    units = {Measure.SECONDS_TO_DETECT: " seconds", Measure.CID: ""}
    return figure(value, _EXACT) + units.get(measure, " a day")


def _price_formula(rules: PublishedRules) -> str:
    if rules.tender.price_formula == PriceFormula.LINEAR:
        most = amount(rules.tender.max_price or 0, rules.currency)
        return f"The full points × (1 − this bid's present value ÷ {most})."
    return (
        "The admitted bid with the lowest present value earns all the points, even if it is free. "
        "Any other earns the full points × that lowest value ÷ its own."
    )


def _price(rules: PublishedRules) -> str:
    extensions = " and then by ".join(counted(n, "year") for n in rules.tender.extensions)
    return joined(
        f"The contract runs for {counted(rules.contract_years, 'year')}.",
        f"The buyer may extend it by {extensions}. Bids are priced over all {rules.years} years."
        if extensions
        else None,
        "The set-up cost is paid at the start. Each year's price is paid at the start of that "
        "year, and includes the bid's yearly rise.",
        f"The present value discounts these payments by {percent(rules.discount_rate, _EXACT)} a "
        "year, and adds them up."
        if rules.discount_rate
        else "The present value is the sum of these payments, with no discount.",
    )
