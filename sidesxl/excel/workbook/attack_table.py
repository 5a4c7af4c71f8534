"""The outcomes of every trial as one table, for the Attacks sheet."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field

from sidesxl.evaluation.measuring.outcomes import Outcomes
from sidesxl.model.evidence import Attack
from sidesxl.model.kinds import Trial
from sidesxl.model.result import Result
from sidesxl.readers.study import layout

_NOT_RUN = "not run"


@dataclass(frozen=True)
class AttackTable:
    names: list[str]
    categories: list[str]
    outcomes: dict[str, list[str]]
    """By detector."""
    own_words: dict[str, tuple[str, ...]] = field(default_factory=dict)
    techniques: list[str] = field(default_factory=list)


def attack_table(result: Result) -> AttackTable:
    """As the user typed it where that is one table; else in the usual words."""
    trials = {
        detector.name: detector.trial
        for detector, found in zip(result.study.detectors, result.detectors, strict=True)
        if detector.trial and found.scorecard
    }
    shapes = {
        (t.attacks, t.categories, t.techniques, *_own_words(t).items()) for t in trials.values()
    }
    if len(shapes) == 1 and (first := next(iter(trials.values()))).attacks:
        outcomes = {name: list(trial.outcomes) for name, trial in trials.items()}
        # A column with nothing in it would be no trial at all.
        if all(map(any, outcomes.values())):
            return AttackTable(
                list(first.attacks),
                list(first.categories),
                outcomes,
                _own_words(first),
                list(first.techniques),
            )
    return _as_judged(result, trials)


def _own_words(trial: Trial) -> dict[str, tuple[str, ...]]:
    return {name: getattr(trial, name) for name in map(layout.cell_name, layout.WORD_LISTS)}


def _as_judged(result: Result, names: Container[str]) -> AttackTable:
    """A block of rows for each test. A detector has not run the attacks of another block."""
    tests: dict[tuple[Attack, ...], dict[str, Outcomes]] = defaultdict(dict)
    merges = bool(result.study.environment.attacks_per_year)
    for found in result.detectors:
        if found.name in names and (card := found.scorecard):
            tests[card.attacks][found.name] = Outcomes.recorded(card, merges)
    table = AttackTable([], [], {name: [] for seen in tests.values() for name in seen})
    for seen in tests.values():
        attacks = next(iter(seen.values())).test.attacks
        table.names.extend(attack.incident or attack.name for attack in attacks)
        table.categories.extend(attack.category or "" for attack in attacks)
        table.techniques.extend(attack.technique or "" for attack in attacks)
        for name, column in table.outcomes.items():
            column += _words(seen[name]) if name in seen else [_NOT_RUN] * len(attacks)
    return table


def _words(seen: Outcomes) -> list[str]:
    return [
        ("caught" if caught else "missed") if counted else _NOT_RUN
        for caught, counted in zip(seen.caught, seen.counted, strict=True)
    ]
