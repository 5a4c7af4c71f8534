"""The size of a tender's test, which follows from its rules."""

from dataclasses import dataclass
from math import ceil, isnan

from sidesxl.evaluation.plans import GOOD_SHARE, Counted, Goal, planned
from sidesxl.model.tender import Measure, Tender
from sidesxl.rules.further_testing import ENOUGH_ATTACKS, ENOUGH_DAYS, MOST_ATTACKS, MOST_DAYS
from sidesxl.stats.samplesize import USUAL_POWER
from sidesxl.text.figures import counted, figure, percent
from sidesxl.text.names import folded

FEWEST_OF_A_SCORED_KIND = 10
"""With fewer, one attack moves a criterion by more than a tenth."""


@dataclass(frozen=True)
class PlannedTest:
    """The attacks and days that every bid will face. They follow from the rules."""

    attacks: int
    days: int
    by_category: tuple[tuple[str, int], ...]
    sizing: tuple[str, ...]
    """Why it is this large, in sentences."""


def planned_test(tender: Tender) -> PlannedTest:
    """The test: as large as the buyer says, or else enough to show that a good product passes."""
    scored = [criterion.category for criterion in tender.criterion if criterion.category]
    spellings: dict[str, str] = {}
    for kind in (*tender.categories, *scored):
        spellings.setdefault(folded(kind), kind)
    # Kinds that only a criterion names do not make up the whole test.
    if scored and not tender.categories:
        spellings[""] = "Other kinds"
    kinds = list(spellings.values())
    least = _limit(tender, tender.min_detection, Measure.DETECTION)
    most = _limit(tender, tender.max_false_alarms_per_day, Measure.FALSE_ALARMS_PER_DAY)
    needed_attacks, needed_days = _needed(Counted.ATTACKS, least), _needed(Counted.DAYS, most)

    attacks = min(max(ENOUGH_ATTACKS, needed_attacks or 0), MOST_ATTACKS)
    if kinds:
        each = max(ceil(attacks / len(kinds)), FEWEST_OF_A_SCORED_KIND if scored else 1)
        attacks = each * len(kinds)
    attacks = int(tender.test_attacks or attacks)
    days = int(tender.test_days or min(max(ENOUGH_DAYS, needed_days or 0), MOST_DAYS))

    sizing = []
    often = f"In at least {percent(USUAL_POWER)} of tests,"
    if least and needed_attacks and needed_attacks <= attacks:
        sizing.append(
            f"Suppose that a product truly catches {percent(1 - GOOD_SHARE * (1 - least))} of "
            f"attacks. {often} this many attacks will show, beyond chance, that it catches "
            f"{percent(least)} or more."
        )
    if most and needed_days and needed_days <= days:
        sizing.append(
            f"Suppose that a product truly raises {counted(GOOD_SHARE * most, 'false alarm')} a "
            f"day. {often} this many days will show, beyond chance, that it raises "
            f"{figure(most)} a day or fewer."
        )
    shares = tuple(
        (kind, attacks // len(kinds) + (place < attacks % len(kinds)))
        for place, kind in enumerate(kinds)
    )
    return PlannedTest(attacks, days, shares, tuple(sizing))


def _limit(tender: Tender, gate: float | None, measure: Measure) -> float | None:
    """The gate, or with none the figure that earns no points."""
    ends = (c.worst for c in tender.criterion if c.measure == measure and not c.category)
    return gate or next(ends, None)


def _needed(events: Counted, limit: float | None) -> int | None:
    """The attacks or days that show a limit. None with no limit, or if no test could show it."""
    if not limit:
        return None
    size = next(planned(Goal(events, limit))).size
    return None if isnan(size) else int(size)
