"""The award's record of the test: each bid's counts, how its evidence was read, and each attack."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import isnan

from sidesxl.model.outcomes import AttackOutcome
from sidesxl.present import words
from sidesxl.present.document import Blocks, Bullets, Paragraph, Span, blocks, joined
from sidesxl.present.sections.inputs import in_words
from sidesxl.present.table import Layout, Table, column
from sidesxl.tender.pages.award_tables import in_groups, tests_of
from sidesxl.tender.pages.tally import of_each_bid, unrecorded
from sidesxl.tender.plan import planned_test
from sidesxl.tender.records import Bid, Fate, TenderResult, TriedAttack
from sidesxl.text.figures import counted, exact, figure, listed
from sidesxl.text.names import folded

_MOST_ATTACKS = 500
_SHOWN_ELSEWHERE = {
    *("caught", "tried", "blocked", "late", "false_alarms", "false_blocks", "days", "by_day"),
    *("tp", "fn", "fp", "attacks_caught", "attacks_missed", *AttackOutcome),
}


def record_of_test(result: TenderResult) -> Blocks:
    """The record. It is empty where the rules need no test."""
    tender, tests = result.tender.rules.tender, tests_of(result)
    bids = [bid for bid in result.tender.ranked if bid.name in tests]
    if not (tender.needs_a_test and bids):
        return ()
    plan = planned_test(tender)
    planned = f"The plan had {counted(plan.attacks, 'attack')} and {counted(plan.days, 'day')}."
    return blocks(
        Paragraph(f"{planned} Gates and points use the figures as measured."),
        _counts(result, bids),
        Bullets(tuple(_sources(result, bids)), "How the evidence was read"),
        *_each_attack([bid for bid in bids if bid.attacks]),
    )


def _counts(result: TenderResult, bids: Sequence[Bid]) -> Table:
    tests = [result.detector(bid.name) for bid in bids]
    sizes = [test.tested for test in tests if test.tested]

    def counts(key: str) -> list[int | str]:
        found = ((test.counts or {}).get(key) for test in tests)
        return ["" if count is None else count for count in found]

    aside = [test.unjudged.not_run for test in tests]
    has_luck = any(test.attacks and test.attacks.luck for test in tests)
    return Table.of(
        "What was counted",
        column("Bid", "text", (bid.name for bid in bids)),
        column("Attacks", "figure", (size.attacks for size in sizes)),
        column("Set aside", "figure", aside) if any(aside) else None,
        column("Caught", "figure", counts("tp")),
        column("Of those, blocked", "figure", counts("blocked"))
        if any(counts("blocked"))
        else None,
        column("False alarms", "figure", counts("fp")),
        column("Of those, blocks", "figure", counts("false_blocks")),
        column("Days", "figure", ("" if isnan(size.days) else figure(size.days) for size in sizes)),
        note="A log's share caught is corrected for luck, so it may be lower than these counts."
        * has_luck,
        layout=Layout.COMPACT,
    )


def _sources(result: TenderResult, bids: Sequence[Bid]) -> Iterator[tuple[Span, str]]:
    """Each key that says how a bid's evidence is read. Bids that are read alike share a line."""
    detectors, alike = {each.name: each for each in result.study.detectors}, dict[str, list[str]]()
    for detector in (detectors[bid.name] for bid in bids):
        text = joined(
            f"From {words.EVIDENCE[detector.kind]}.",
            *in_words(getattr(detector, detector.kind), _SHOWN_ELSEWHERE),
            None if detector.threshold is None else f"Threshold: {exact(detector.threshold)}.",
        )
        alike.setdefault(text, []).append(detector.name)
    yield from ((Span(f"{listed(names, len(names))}: "), text) for text, names in alike.items())
    if truth := result.study.truth:
        yield Span("The attacks: "), joined(*in_words(truth, _SHOWN_ELSEWHERE))


def _keyed(attacks: Sequence[TriedAttack]) -> dict[tuple[str, int], TriedAttack]:
    """By name, and by how many of that name came before."""
    seen, found = Counter[str](), {}
    for attack in attacks:
        found[folded(attack.name), seen[folded(attack.name)]] = attack
        seen[folded(attack.name)] += 1
    return found


def _each_attack(bids: Sequence[Bid]) -> Iterator[Table]:
    own = {bid.name: _keyed(bid.attacks) for bid in bids}
    rows = {key: attack for attacks in own.values() for key, attack in attacks.items()}
    keys = list(rows)[:_MOST_ATTACKS]

    def fates(bid: Bid) -> Iterator[str]:
        found = (own[bid.name][k].fate if k in own[bid.name] else "" for k in keys)
        return (fate.upper() if fate is Fate.MISSED else str(fate) for fate in found)

    for title, group in in_groups("Each attack", bids):
        yield Table.of(
            title,
            column("Attack", "text", (rows[key].name for key in keys)),
            column("Kind", "text", (rows[key].category or "" for key in keys)),
            *(column(bid.name, "text", fates(bid)) for bid in group),
            note=joined(
                f"These are the first {len(keys):,} of {len(rows):,}." * (len(keys) < len(rows)),
                of_each_bid(unrecorded, bids),
            ),
            layout=Layout.COMPACT,
        )
