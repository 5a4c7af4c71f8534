"""The check that every bid sat the same test, and is judged on evidence of its own."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, islice

from sidesxl.model.evidence import Evidence
from sidesxl.model.refusals.tender import OTHER_ATTACKS, OTHER_DAYS
from sidesxl.model.tender import Measure
from sidesxl.tender.bids import Bidder, Contest
from sidesxl.tender.records import Fate, Gate
from sidesxl.text.figures import counted, listed
from sidesxl.text.names import folded

ON_PAPER = (Gate.REJECTED, Gate.REQUIREMENTS, Gate.MAX_PRICE)
"""A bid that fails one of these is out whatever its test shows."""
BY_THE_DAY = (Measure.FALSE_ALARMS_PER_DAY, Measure.FALSE_BLOCKS_PER_DAY, Measure.CID)
"""The measures that rest on the days of the test."""


def unfair_tests(contest: Contest, evidence: Evidence) -> Iterator[str]:
    """Each way in which the bids' tests differ, or in which the rules do not settle their count."""
    if not contest.tender.needs_a_test:
        return
    tested = [b for b in contest.bidders if b.test and not {*ON_PAPER} & {*contest.failed_gates(b)}]
    yield from filter(None, (_anothers_column(bidder, contest) for bidder in tested))
    differences = (_difference(a, b, contest) for a, b in combinations(tested, 2))
    yield from islice(filter(None, differences), 1)
    if not contest.result.study.environment.attacks_per_year and _has_steps(evidence):
        yield (
            "A tender counts an attack of several steps once, which needs attacks_per_year in "
            "place of base_rate."
        )


def _has_steps(evidence: Evidence) -> bool:
    cards, trails = evidence.scorecards.values(), evidence.trails.values()
    tests = [*(card.attacks for card in cards), *(trail.attacks for trail in trails)]
    return any(attack.incident for attacks in tests for attack in attacks) or any(
        events.incidents is not None for events in evidence.events
    )


def _anothers_column(bidder: Bidder, contest: Contest) -> str | None:
    keys = bidder.detector.trial or bidder.detector.scores
    others = {folded(each.name) for each in contest.result.study.listed} - {folded(bidder.name)}
    if keys and keys.column and folded(keys.column) in others:
        return f"'{bidder.name}' is given the column '{keys.column}', which is another detector's."
    return None


def _names(bidder: Bidder) -> Counter[str]:
    return Counter(folded(a.name) for a in bidder.attacks if a.fate is not Fate.SET_ASIDE)


def _difference(a: Bidder, b: Bidder, contest: Contest) -> str | None:
    assert a.test and a.test.tested and b.test and b.test.tested
    first, second, both = a.test.tested, b.test.tested, f"'{a.name}' and '{b.name}'"
    are_comparable = a.attacks and b.attacks and a.attacks[0].is_named == b.attacks[0].is_named
    if are_comparable and (odd := (_names(a) - _names(b)) + (_names(b) - _names(a))):
        names = dict.fromkeys(f"'{x.name}'" for x in a.attacks + b.attacks if folded(x.name) in odd)
        return (
            f"{both} were not judged on the same attacks: only one was on {listed(names, 6)}. "
            f"{OTHER_ATTACKS}"
        )
    if first.attacks != second.attacks:
        return (
            f"{both} were not judged on the same attacks: they met {first.attacks:,} and "
            f"{second.attacks:,}. {OTHER_ATTACKS}"
        )
    tender = contest.tender
    if not (tender.counts_false_alarms or any(map(tender.measures, BY_THE_DAY))):
        return None
    # Logs share the truth's period, but each may have gaps of its own.
    are_logs = a.detector.alerts or b.detector.alerts
    if not are_logs and abs(first.days - second.days) >= 1:
        return (
            f"{both} had their false alarms counted on {counted(first.days, 'day')} and "
            f"{counted(second.days, 'day')}. {OTHER_DAYS}"
        )
    if not are_logs and first.clean and second.clean and first.clean != second.clean:
        return f"{both} met {first.clean:,} and {second.clean:,} clean events, and not the same."
    return None
