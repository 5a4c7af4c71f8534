"""Detection by kind of attack: the user's categories, and ATT&CK's techniques and tactics."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.measuring.outcomes import Outcomes, numbered
from sidesxl.model.evidence import NO_CATEGORY, Events, Flags
from sidesxl.model.outcomes import AFTER_A_CATCH, NOT_RUN, Ending
from sidesxl.model.result import Category, DetectorResult
from sidesxl.model.technique_results import TacticResult, TechniqueResult, TechniqueResults
from sidesxl.model.techniques import (
    ATTACK_VERSION,
    TACTICS,
    Described,
    Technique,
    techniques_of,
    techniques_under,
)
from sidesxl.stats.intervals import Rate, independent_trials
from sidesxl.text.names import folded

Tally = Counter[tuple[tuple[Technique, ...], bool]]
"""Tests, by the techniques that they name and whether they were caught."""


def technique_results(detector: DetectorResult) -> TechniqueResults | None:
    """A detector's tests by technique and tactic. None unless a test names a technique."""
    return rolled_up(
        Counter((techniques_of(attack), caught) for attack, caught in _tests(detector))
    )


def rolled_up(tests: Tally) -> TechniqueResults | None:
    """Count each test under every technique that it names, and once under each of their tactics."""
    tried, caught = Counter[Technique](), Counter[Technique]()
    for (techniques, is_caught), count in tests.items():
        for each in techniques:
            tried[each] += count
            caught[each] += count if is_caught else 0
    if not tried:
        return None
    tactics = [_tactic(name, tests) for name in (*TACTICS, None)]
    return TechniqueResults(
        ATTACK_VERSION,
        tuple(TechniqueResult(t, tried[t], caught[t]) for t in sorted(tried, key=lambda t: t.id)),
        tuple(tactic for tactic in tactics if tactic.name or tactic.tests),
        tests[(), True] + tests[(), False],
    )


def _tests(detector: DetectorResult) -> Iterator[tuple[Described, bool]]:
    if found := detector.attacks:
        yield from ((attack, attack.detected) for attack in found.tests)
    elif card := detector.scorecard:
        rows = zip(card.attacks, card.caught.tolist(), card.counted, strict=True)
        yield from ((attack, caught) for attack, caught, counts in rows if counts)


def _tactic(name: str | None, tests: Tally) -> TacticResult:
    outcomes, parents = Counter[bool](), set[str]()
    for (techniques, is_caught), count in tests.items():
        if own := [each for each in techniques if name in (each.tactics or (None,))]:
            outcomes[is_caught] += count
            parents.update(each.parent_id for each in own)
    current = techniques_under(name) if name else set()
    return TacticResult(
        name, outcomes.total(), outcomes[True], len(parents & current), len(current)
    )


def categories_of(option: Option) -> tuple[Category, ...]:
    """Detection on each kind of attack, the weakest first. An incident's steps count apart."""
    if outcomes := option.outcomes:
        return _weakest_first(_of_outcomes(outcomes.steps or outcomes))
    if (events := option.profile.events) and not option.profile.has_one_class:
        return _weakest_first(_of_events(option, events))
    return ()


def weak_spots(option: Option, categories: tuple[Category, ...]) -> tuple[Category, ...]:
    """The kinds again, without the steps that were missed in a campaign already caught."""
    outcomes = option.outcomes
    if not (outcomes and (steps := outcomes.steps)):
        return categories
    counted = steps.counted & ~_missed_after_a_catch(outcomes)
    return _weakest_first(_of_outcomes(replace(steps, counted=counted)))


def row_outcomes(option: Option) -> tuple[str, ...]:
    """What became of each row of the test: the name of an `Ending`, NOT_RUN or AFTER_A_CATCH."""
    if not (outcomes := option.outcomes):
        return ()
    rows = outcomes.steps or outcomes
    is_too_late = outcomes.test.endgames & (rows.endings == Ending.ALERTED)
    endings = np.where(is_too_late, Ending.LATE, rows.endings)
    words = np.array([ending.name.lower() for ending in Ending])[endings]
    words = np.where(_missed_after_a_catch(outcomes), AFTER_A_CATCH, words)
    return tuple(np.where(rows.counted, words, NOT_RUN).tolist())


def _missed_after_a_catch(outcomes: Outcomes) -> Flags:
    """Which rows were missed after an earlier step was blocked, or alerted in time."""
    rows, incidents = outcomes.steps or outcomes, outcomes.test.judged_as
    starts = rows.test.times[0]
    # Unless every row has a start, the rows are taken in the order of the sheet.
    place = np.argsort(np.argsort(starts * starts.all(), kind="stable"))
    first_catch = np.full(len(outcomes.endings), len(place))
    is_in_time = rows.endings >= Ending.ALERTED
    np.minimum.at(first_catch, incidents[is_in_time], place[is_in_time])
    return ~rows.caught & (place > first_catch[incidents])


def _weakest_first(categories: Iterable[Category]) -> tuple[Category, ...]:
    return tuple(sorted(categories, key=lambda category: (category.detection, category.name)))


def _of_outcomes(outcomes: Outcomes) -> Iterator[Category]:
    names = [attack.category for attack in outcomes.test.attacks]
    if not any(names):
        return
    kinds = numbered(folded(name or "") for name in names)
    for kind, first in enumerate(np.unique(kinds, return_index=True)[1]):
        if (which := (kinds == kind) & outcomes.counted).any():
            name, rate = names[first] or NO_CATEGORY, outcomes.miss_rate_among(which).flipped()
            tried, caught = int(which.sum()), int(outcomes.caught[which].sum())
            trials = independent_trials(np.bincount(outcomes.test.clusters, which))
            yield Category(name, tried, caught, trials, rate.value, (rate.low, rate.high))


def _of_events(option: Option, events: Events) -> Iterator[Category]:
    if events.categories is None:
        return
    scores, weights = events.attacks_of(option.name)
    weights = np.ones(len(scores)) if weights is None else weights
    totals = np.bincount(events.categories, weights)
    caught = np.bincount(events.categories, weights * (scores >= option.choice.setting.threshold))
    trials = totals.astype(float)
    if events.incidents is not None:
        cells, cell_of = np.unique(
            events.incidents * len(totals) + events.categories, return_inverse=True
        )
        trials = totals**2 / np.bincount(cells % len(totals), np.bincount(cell_of, weights) ** 2)
    for name, total, hits, n in zip(events.category_names, totals, caught, trials, strict=True):
        rate = Rate.seen(float(hits / total), n)
        yield Category(name, round(total), round(hits), float(n), rate.value, (rate.low, rate.high))
