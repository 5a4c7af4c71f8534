"""Scorecards: which attacks each detector caught, paired by the attacks' names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from sidesxl.errors import InputError
from sidesxl.model.evidence import Attack, Scorecard
from sidesxl.model.kinds import Trial
from sidesxl.model.outcomes import AttackOutcome, OutcomeWords, outcome_key
from sidesxl.readers.trials.minutes import minutes_in
from sidesxl.readers.trials.names import spelt_alike
from sidesxl.text.names import folded

_MOST_PROBLEMS = 20


def attacks_described(
    places: Iterable[str], columns: Iterable[Iterable[str | None]], detector: str
) -> tuple[Attack, ...]:
    """Attacks from four columns: name, category, incident and technique.

    One with no name is called by its place, and is paired with no other detector's.
    """
    rows = zip(places, *map(spelt_alike, columns), strict=True)
    return tuple(
        Attack(name or place, category, incident, technique, only_in=None if name else detector)
        for place, name, category, incident, technique in rows
    )


def scorecard_of(attacks: tuple[Attack, ...], cells: Sequence[str], trial: Trial) -> Scorecard:
    """A detector's scorecard from its outcomes, each of which must be a known word or empty."""
    words = OutcomeWords(trial)
    meanings = {cell: words.meaning(cell) for cell in set(cells)}
    endings = {cell: meaning.ending for cell, meaning in meanings.items()}
    blanks = {cell for cell in meanings if not outcome_key(cell)}
    return Scorecard(
        attacks,
        endings=np.array([endings[cell] for cell in cells], np.intp),
        counted=np.array([meanings[cell] is not AttackOutcome.IGNORED for cell in cells], bool),
        blank=sum(cell in blanks for cell in cells),
    )


def inline_scorecard(detector: str, trial: Trial) -> Scorecard:
    """The scorecard of the outcomes that the study itself lists."""
    words, problems = OutcomeWords(trial), dict[str, str]()
    for number, cell in enumerate(trial.outcomes, 1):
        try:
            words.meaning(cell)
        except ValueError as error:
            problems.setdefault(cell, f"{detector}: outcome {number} {error}")
    minutes = []
    for number, cell in enumerate(trial.delays, 1):
        try:
            minutes.append(minutes_in(cell, trial.decimal or "."))
        except ValueError as error:
            problems.setdefault(f"delay {cell}", f"{detector}: delay {number} {error}")
    if problems:
        raise InputError(*list(problems.values())[:_MOST_PROBLEMS])
    places = [f"Attack {number + 1}" for number in range(len(trial.outcomes))]
    lists = trial.attacks, trial.categories, trial.incidents, trial.techniques
    columns = (texts or [None] * len(places) for texts in lists)
    card = scorecard_of(attacks_described(places, columns, detector), trial.outcomes, trial)
    return replace(card, minutes=np.array(minutes) if minutes else None)


def paired(scorecards: Mapping[str, Scorecard]) -> dict[str, Scorecard]:
    """The scorecards, with those that name the same attacks put in one order and sharing them."""
    tests: dict[tuple[tuple[str, str], ...], dict[str, list[int]]] = defaultdict(dict)
    for detector, card in scorecards.items():
        keys = [(folded(attack.name), attack.only_in or "") for attack in card.attacks]
        tests[tuple(sorted(keys))][detector] = sorted(range(len(keys)), key=keys.__getitem__)
    result = dict(scorecards)
    for orders in tests.values():
        as_the_first = np.argsort(next(iter(orders.values())))
        rows = {detector: np.array(order)[as_the_first] for detector, order in orders.items()}
        listed = (
            [scorecards[detector].attacks[row] for row in rows[detector]] for detector in rows
        )
        attacks = tuple(map(_merged, zip(*listed, strict=True)))
        for detector, order in rows.items():
            card = scorecards[detector]
            minutes = None if card.minutes is None else card.minutes[order]
            result[detector] = replace(
                card,
                attacks=attacks,
                endings=card.endings[order],
                counted=card.counted[order],
                minutes=minutes,
            )
    return result


def _merged(versions: tuple[Attack, ...]) -> Attack:
    """One attack, with whatever any detector's file says of it."""
    attack = versions[0]
    for other in versions[1:]:
        if other != attack:
            attack = replace(
                attack,
                category=attack.category or other.category,
                incident=attack.incident or other.incident,
                technique=attack.technique or other.technique,
            )
    return attack
