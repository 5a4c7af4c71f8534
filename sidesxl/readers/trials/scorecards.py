"""Attack tests whose outcomes are recorded: in the study itself, or in a table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sidesxl.errors import InputError
from sidesxl.model.evidence import Attack, Scorecard
from sidesxl.model.kinds import Trial
from sidesxl.model.outcomes import AttackOutcome, OutcomeWords, outcome_key
from sidesxl.readers.trials.names import spelt_alike
from sidesxl.text.names import folded

_MOST_PROBLEMS = 20


def scorecard_of(attacks: tuple[Attack, ...], cells: Sequence[str], trial: Trial) -> Scorecard:
    """Every cell must hold a known word, or nothing."""
    words = OutcomeWords(trial)
    meanings = {cell: words.meaning(cell) for cell in set(cells)}
    blanks = {cell for cell in meanings if not outcome_key(cell)}
    return Scorecard(
        attacks,
        caught=np.array([meanings[cell] is AttackOutcome.CAUGHT for cell in cells], bool),
        counted=np.array([meanings[cell] is not AttackOutcome.IGNORED for cell in cells], bool),
        blank=sum(cell in blanks for cell in cells),
    )


def inline_scorecard(detector: str, trial: Trial) -> Scorecard:
    """The outcomes that the study itself lists."""
    words, problems = OutcomeWords(trial), dict[str, str]()
    for number, cell in enumerate(trial.outcomes, 1):
        try:
            words.meaning(cell)
        except ValueError as error:
            problems.setdefault(cell, f"{detector}: outcome {number} {error}")
    if problems:
        raise InputError(*list(problems.values())[:_MOST_PROBLEMS])
    names, categories, techniques = (
        spelt_alike(texts or [None] * len(trial.outcomes))
        for texts in (trial.attacks, trial.categories, trial.techniques)
    )
    attacks = tuple(
        Attack(name or f"Attack {number}", kind, None, ids, only_in=None if name else detector)
        for number, (name, kind, ids) in enumerate(
            zip(names, categories, techniques, strict=True), 1
        )
    )
    return scorecard_of(attacks, trial.outcomes, trial)


def paired(scorecards: Mapping[str, Scorecard]) -> dict[str, Scorecard]:
    """Scorecards that name the same attacks, in any order, get equal `attacks`."""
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
            result[detector] = Scorecard(
                attacks, card.caught[order], card.counted[order], card.blank
            )
    return result


def _merged(accounts: tuple[Attack, ...]) -> Attack:
    """What any detector's file says of an attack holds for all."""
    attack = accounts[0]
    for other in accounts[1:]:
        if other != attack:
            attack = replace(
                attack,
                category=attack.category or other.category,
                incident=attack.incident or other.incident,
                technique=attack.technique or other.technique,
            )
    return attack
