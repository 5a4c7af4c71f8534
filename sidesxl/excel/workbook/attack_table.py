"""The outcomes of a study's trials, as the columns of the Attacks sheet."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import isnan

import numpy as np

from sidesxl.evaluation.measuring.outcomes import Outcomes
from sidesxl.model.evidence import Attack, Scorecard
from sidesxl.model.kinds import Trial
from sidesxl.model.outcomes import Ending, OutcomeWords
from sidesxl.model.result import Result
from sidesxl.model.study import Study
from sidesxl.model.techniques import ids_in, techniques_of
from sidesxl.readers.study import layout
from sidesxl.readers.study.pasted import rows_of_attacks

_NOT_RUN = "not run"


@dataclass(frozen=True)
class AttackTable:
    """The columns of the Attacks sheet, with a row for each attack or step of a campaign."""

    names: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    techniques: list[str] = field(default_factory=list)
    incidents: list[str] = field(default_factory=list)
    outcomes: dict[str, list[str]] = field(default_factory=dict)
    """Each detector's column, by its name. So are `minutes`."""
    minutes: dict[str, list[float | None]] = field(default_factory=dict)
    own_words: dict[str, tuple[str, ...]] = field(default_factory=dict)


def attack_table(result: Result) -> AttackTable:
    """Every trial's outcomes: as typed where they form one table, or else in the usual words."""
    trials = {
        found.name: (detector.trial, found.scorecard)
        for detector, found in zip(result.study.detectors, result.detectors, strict=True)
        if detector.trial and found.scorecard
    }
    shapes = {
        (t.attacks, t.categories, t.techniques, t.incidents, *_own_words(t).items())
        for t, _ in trials.values()
    }
    if len(shapes) != 1 or not (first := next(iter(trials.values()))[0]).attacks:
        return _in_the_usual_words({name: card for name, (_, card) in trials.items()}, result.study)
    table = AttackTable(
        list(first.attacks),
        list(first.categories),
        list(first.techniques),
        list(first.incidents),
        own_words=_own_words(first),
    )
    outcomes = {name: trial.outcomes for name, (trial, _) in trials.items()}
    keeps_blanks = all(map(any, outcomes.values())) and _are_all_attacks(first, outcomes)
    for name, (_, card) in trials.items():
        table.outcomes[name] = [
            word or ("" if keeps_blanks else "missed") for word in outcomes[name]
        ]
        if card.minutes is not None:
            table.minutes[name] = _minutes(card)
    return table


def _are_all_attacks(trial: Trial, outcomes: dict[str, tuple[str, ...]]) -> bool:
    """False if a row with no outcome would be read back as a subheading."""
    if all(map(any, zip(*outcomes.values(), strict=True))):
        return True
    details = {"name": trial.attacks, "category": trial.categories}
    details |= {"technique": trial.techniques, "incident": trial.incidents}
    details = {use: texts for use, texts in details.items() if texts}
    return len(rows_of_attacks(details, outcomes, OutcomeWords(trial))) == len(trial.attacks)


def _own_words(trial: Trial) -> dict[str, tuple[str, ...]]:
    return {name: getattr(trial, name) for name in map(layout.cell_name, layout.WORD_LISTS)}


def _in_the_usual_words(cards: dict[str, Scorecard], study: Study) -> AttackTable:
    """A block of rows for each test. A detector has not run the attacks of another block."""
    tests: dict[tuple[Attack, ...], dict[str, Scorecard]] = defaultdict(dict)
    for name, card in cards.items():
        tests[card.attacks][name] = card
    table = AttackTable(outcomes={name: [] for name in cards})
    table.minutes.update({name: [] for name, card in cards.items() if card.minutes is not None})
    for number, (attacks, sat) in enumerate(tests.items(), 1):
        # The campaigns of two tests must not pass for one.
        own = f" (test {number})" if number > 1 else ""
        table.names.extend(attack.name for attack in attacks)
        table.categories.extend(attack.category or "" for attack in attacks)
        table.techniques.extend(map(_technique, attacks))
        table.incidents.extend(a.incident + own if a.incident else "" for a in attacks)
        for name, words in table.outcomes.items():
            words += _words(sat[name], study) if name in sat else [_NOT_RUN] * len(attacks)
        for name, minutes in table.minutes.items():
            minutes += _minutes(sat[name]) if name in sat else [None] * len(attacks)
    return table


def _technique(attack: Attack) -> str:
    """The attack's own text if it has an id, or else the ids that Python found for it."""
    if ids_in(attack.technique):
        return attack.technique or ""
    return ", ".join(each.id for each in techniques_of(attack)) or attack.technique or ""


def _has_times(card: Scorecard) -> bool:
    return any(attack.start or attack.end for attack in card.attacks)


def _minutes(card: Scorecard) -> list[float | None]:
    """None where the attacks have times, which the sheet lacks. The words then say what is late."""
    if card.minutes is None or _has_times(card):
        return [None] * len(card.attacks)
    return [None if isnan(each) else each for each in card.minutes.tolist()]


def _words(card: Scorecard, study: Study) -> list[str]:
    endings = card.endings
    if _has_times(card):
        seen = Outcomes.recorded(card, study)
        endings = np.minimum((seen.steps or seen).endings, seen.endings[seen.test.judged_as])
    return [
        Ending(ending).name.lower() if counted else _NOT_RUN
        for ending, counted in zip(endings.tolist(), card.counted, strict=True)
    ]
