"""Notes on what the tests leave out: threats, false blocks, whole weeks and fresh techniques.

Each is one note for the study, which names all the detectors that it is about.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from math import isnan

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.measuring.attacks_and_days import FalseAlarmCount, Observed
from sidesxl.evaluation.measuring.outcomes import shares_of_the_stake, stands_for
from sidesxl.evaluation.notes.fitness import finding
from sidesxl.model.codes import NoteCode
from sidesxl.model.evidence import NO_CATEGORY
from sidesxl.model.result import DetectorResult, Note
from sidesxl.model.study import Study
from sidesxl.rules.further_testing import ENOUGH_ATTACKS, ENOUGH_DAYS
from sidesxl.stats.intervals import independent_trials
from sidesxl.text.figures import counted, figure, listed
from sidesxl.text.names import folded

NOTABLY_FEWER = 0.8
"""Variants and uneven threats get a warning where they leave less than this share of the trials."""
_LONGEST_LIST = 80
_LONG_COUNT = 28
"""Over so many days, a part of a week hardly moves the average."""


def coverage_notes(
    options: Sequence[Option], results: Sequence[DetectorResult], study: Study
) -> Iterator[Note]:
    """The notes on these detectors, each taken on its own."""
    observed = {o.name: seen for o in options if (seen := o.choice.observed)}
    if study.threats:
        yield from _on_threats(observed, results, study)
        yield from _on_uneven_threats(options[0], study)
    yield from _on_variants(observed)
    if not study.is_on_detection_alone:
        yield from _on_false_blocks(observed, study)
        yield from _on_days({name: seen.noise for name, seen in observed.items()})


def _named(detectors: Collection[str]) -> str:
    """Detectors by name, or by their number where the names would crowd page 1."""
    is_short = len(detectors) == 1 or sum(map(len, detectors)) <= _LONGEST_LIST
    return listed(detectors, 6) if is_short else counted(len(detectors), "detector")


def _on_threats(
    observed: Mapping[str, Observed], results: Sequence[DetectorResult], study: Study
) -> Iterator[Note]:
    judged = [result for result in results if result.threats]
    untested: dict[tuple[str, ...], list[str]] = {}
    for index, threat in enumerate(study.threats):
        if lacking := tuple(each.name for each in judged if not each.threats[index].tests):
            untested.setdefault(lacking, []).append(threat.name)
    for lacking, threats in untested.items():
        whose = "" if len(lacking) == len(judged) else f" in the evidence of {_named(lacking)}"
        yield finding(NoteCode.THREAT_UNTESTED, threat=listed(threats, 8) + whose)
    tested = {folded(kind.name) for result in results for kind in result.categories}
    for threat in study.threats:
        if tested and (unknown := [kind for kind in threat.tests if folded(kind) not in tested]):
            yield finding(NoteCode.UNKNOWN_KIND, threat=threat.name, kinds=_quoted(unknown))
    spare = (_of_no_threat(observed.get(each.name), each, study) for each in results)
    if kinds := max(spare, key=Counter.total):
        tests = counted(kinds.total(), "test")
        yield finding(NoteCode.TESTS_OF_NO_THREAT, kinds=_quoted(list(kinds)), tests=tests)


def _on_uneven_threats(option: Option, study: Study) -> Iterator[Note]:
    trials, profile = option.stoppable.trials, option.profile
    if trials < min(NOTABLY_FEWER * profile.independent_attacks, ENOUGH_ATTACKS):
        each = zip(study.threats, shares_of_the_stake(study), option.by_threat, strict=True)
        threat, *_ = max(each, key=lambda of: of[1] / of[2].tests if of[2].tests else 0)
        tests = counted(profile.attacks, "test")
        yield finding(
            NoteCode.UNEVEN_THREATS, threat=threat.name, tests=tests, trials=figure(round(trials))
        )


def _quoted(kinds: Sequence[str]) -> str:
    return listed("the tests with no kind" if k == NO_CATEGORY else f"“{k}”" for k in kinds)


def _of_no_threat(seen: Observed | None, result: DetectorResult, study: Study) -> Counter[str]:
    """The tests that stand for no threat, by kind. A campaign stands for one if any step does."""
    if seen and (outcomes := seen.outcomes) and outcomes.steps and result.categories:
        is_spare = outcomes.counted & ~np.any(outcomes.test.of_each_threat, axis=0)
        attacks = outcomes.test.attacks
        return Counter(attacks[at].category or NO_CATEGORY for at in np.flatnonzero(is_spare))
    return Counter(
        {
            kind.name: kind.attacks
            for kind in result.categories
            if not any(stands_for(threat, [kind.name])[0] for threat in study.threats)
        }
    )


def _on_variants(observed: Mapping[str, Observed]) -> Iterator[Note]:
    alike = {name: seen for name, seen in observed.items() if _has_alike_variants(seen)}
    if alike:
        fewest = min(alike.values(), key=lambda seen: seen.trials)
        yield finding(
            NoteCode.VARIANTS,
            name=_named(alike),
            tests=counted(fewest.tried, "test"),
            trials=("as few as " if len(alike) > 1 else "") + figure(round(fewest.trials)),
        )


def _has_alike_variants(seen: Observed) -> bool:
    if not (seen.tried and (outcomes := seen.outcomes)):
        return False
    distinct = independent_trials(np.bincount(outcomes.test.clusters, outcomes.counted))
    return bool(seen.trials < NOTABLY_FEWER * distinct)


def _on_false_blocks(observed: Mapping[str, Observed], study: Study) -> Iterator[Note]:
    unjudged = {n: count for n, seen in observed.items() if (count := seen.noise.unjudged_blocks)}
    if unjudged:
        times = counted(sum(unjudged.values()), "time")
        yield finding(NoteCode.BLOCKS_UNJUDGED, name=_named(unjudged), times=times)
    blocking = {n: seen for n, seen in observed.items() if seen.blocked and n not in unjudged}
    if uncounted := [n for n, seen in blocking.items() if isnan(seen.noise.blocks)]:
        yield finding(NoteCode.FALSE_BLOCKS_UNCOUNTED, name=_named(uncounted))
    blocks = {name: seen.noise.blocks for name, seen in observed.items() if seen.noise.blocks > 0}
    if blocks and study.environment.false_block_cost is None:
        times = counted(sum(blocks.values()), "time")
        yield finding(
            NoteCode.FALSE_BLOCKS_UNCOSTED, name=_named(blocks), times=times, key="false_block_cost"
        )


def _on_days(counts: Mapping[str, FalseAlarmCount]) -> Iterator[Note]:
    if totals := [name for name, noise in counts.items() if noise.alarms > 0 and not noise.by_day]:
        yield finding(NoteCode.ONE_TOTAL, name=_named(totals))
    if partial := [name for name, noise in counts.items() if _has_part_of_a_week(noise)]:
        yield finding(NoteCode.PART_WEEKS, name=_named(partial))


def _has_part_of_a_week(noise: FalseAlarmCount) -> bool:
    """A count of under a week has a warning of its own."""
    if not noise.days >= ENOUGH_DAYS - 0.5:
        return False
    odd_days = abs(noise.days - 7 * round(noise.days / 7))
    # A log's days leave out the time of its attacks.
    is_partial = odd_days > (1.5 if noise.coverage else 0.5)
    return noise.unseen > 0 or (is_partial and noise.days < _LONG_COUNT)
