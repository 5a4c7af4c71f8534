"""How a threshold, or a pair of them, fares on events that had no part in choosing it.

This is cross-validation (Stone 1974, https://doi.org/10.1111/j.2517-6161.1974.tb00994.x).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sidesxl.stats.formulas import Values
from sidesxl.stats.intervals import SEED
from sidesxl.stats.optima import Floats, Indices, Setting, Settings
from sidesxl.stats.roc import Sample

FOLDS = 10
REPEATS = 20
_MAX_CANDIDATES = 300

Loss = Callable[[Values, Values], Values]
"""What choosing minimises, as a function of alpha and gamma."""


def held_out(
    offered: Settings,
    loss: Loss,
    tested: tuple[float, float],
    attacks: Sample,
    incidents: Indices | None,
) -> Setting:
    """Choose on nine folds, count errors on the tenth, and average over folds and repeats.

    `tested` is the number of attacks and of clean events.
    Folds are drawn over the runs between thresholds, so the work does not grow with the rows and
    their order does not matter. The attacks of one incident always share a fold.
    """
    offered, (all_attacks, all_clean) = _contenders(offered, loss), tested
    generator = np.random.default_rng(SEED)

    def folded(rates: Floats, total: float) -> Floats:
        runs = np.diff(np.rint(np.r_[0, rates, 1] * total)).astype(np.int64)
        drawn = generator.multinomial(runs, [1 / FOLDS] * FOLDS, (REPEATS, len(runs)))
        return drawn.transpose(0, 2, 1).astype(float)

    clean = folded(offered.alpha, all_clean)
    if incidents is None:
        caught = folded(1 - offered.gamma, all_attacks)
    else:
        caught = _folded_by_incident(offered, attacks, incidents, generator)
    # Axes: repeat, fold, setting. The last column counts the fold's events.
    clean, caught = clean.cumsum(axis=2), caught.cumsum(axis=2)

    def rate_in_other_folds(alarms: Floats) -> Floats:
        others = alarms.sum(axis=1, keepdims=True) - alarms
        return others[..., :-1] / np.maximum(others[..., -1:], 1)

    training = loss(rate_in_other_folds(clean), 1 - rate_in_other_folds(caught))
    chosen = training.argmin(axis=2)[..., None]
    alpha = np.take_along_axis(clean, chosen, 2).sum() / (REPEATS * all_clean)
    detection = np.take_along_axis(caught, chosen, 2).sum() / (REPEATS * all_attacks)
    return Setting(float(alpha), float(1 - detection))


def _contenders(offered: Settings, loss: Loss) -> Settings:
    """Never alarming, and the settings good enough for some nine folds to prefer."""
    if len(offered) <= _MAX_CANDIDATES:
        return offered
    best = np.argpartition(loss(offered.alpha, offered.gamma), _MAX_CANDIDATES)[:_MAX_CANDIDATES]
    return offered.take(np.union1d(best, [0]))


def _folded_by_incident(
    offered: Settings, attacks: Sample, incidents: Indices, generator: np.random.Generator
) -> Floats:
    scores, weights = attacks
    runs = len(offered) + 1
    first_alarm = 1 + np.searchsorted(-offered.threshold[1:], -scores)
    folds = [generator.permutation(incidents.max() + 1)[incidents] % FOLDS for _ in range(REPEATS)]
    counts = [np.bincount(fold * runs + first_alarm, weights, FOLDS * runs) for fold in folds]
    return np.reshape(counts, (REPEATS, FOLDS, runs)).astype(float)


RULES: tuple[Literal["either", "both"], ...] = ("either", "both")


@dataclass(frozen=True)
class JointSetting:
    """The thresholds of two detectors, and whether an alarm takes either of them or both."""

    rule: Literal["either", "both"]
    levels: tuple[int, int]
    """Positions among each detector's thresholds, from the lowest."""
    seen: Setting
    unseen: Setting
    """How the same way of choosing fared on events that had no part in it."""


def _alarms(cells: Floats) -> Floats:
    """For each rule and pair of thresholds, the events that alarm, along one last axis."""
    beyond = cells[..., ::-1, ::-1].cumsum(axis=-1).cumsum(axis=-2)[..., ::-1, ::-1]
    both = beyond[..., 1:, 1:]
    either = beyond[..., 1:, :1] + beyond[..., :1, 1:] - both
    return np.stack([either, both], axis=-3).reshape(*cells.shape[:-2], -1)


def best_together(attacks: Floats, clean: Floats, loss: Loss) -> JointSetting:
    """The two thresholds, and the rule, at which a pair of detectors has the least loss.

    Each table counts events by how many of the first's and the second's thresholds they reach.
    """
    generator = np.random.default_rng(SEED)

    def rates(cells: Floats) -> tuple[Floats, Floats, Floats]:
        """On all events; on all but each fold; and each fold's part of the whole."""
        drawn = generator.multinomial(
            np.rint(cells).astype(np.int64), [1 / FOLDS] * FOLDS, (REPEATS, *cells.shape)
        )
        folds = np.moveaxis(drawn, -1, 1).astype(float)
        whole, total = _alarms(cells), cells.sum()
        own, others = _alarms(folds), np.maximum(total - folds.sum(axis=(2, 3))[..., None], 1)
        return whole / total, (whole - own) / others, own / total

    alpha, trained_alpha, held_alpha = rates(clean)
    caught, trained_caught, held_caught = rates(attacks)
    best = int(loss(alpha, 1 - caught).argmin())
    chosen = loss(trained_alpha, 1 - trained_caught).argmin(axis=2)[..., None]
    held = [
        float(np.take_along_axis(part, chosen, 2).sum() / REPEATS)
        for part in (held_alpha, held_caught)
    ]
    rule, first, second = np.unravel_index(best, (2, attacks.shape[0] - 1, attacks.shape[1] - 1))
    seen = Setting(float(alpha[best]), float(1 - caught[best]))
    return JointSetting(RULES[rule], (int(first), int(second)), seen, Setting(held[0], 1 - held[1]))
