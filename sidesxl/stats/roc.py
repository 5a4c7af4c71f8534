"""The exact ROC of scored events.

Only an attack's score can be a useful threshold. So the attacks are sorted once, and the far more
numerous clean events are merely counted between them, a batch at a time.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from sidesxl.errors import InputError
from sidesxl.stats.optima import Floats, Settings

_BATCH_ROWS = 1 << 18
THREADS = 2
"""numpy sorts and looks up without the GIL. More threads would cost more memory than time."""

Sample = tuple[Floats, Floats | None]
"""Scores, and how many events each stands for. An empty score is -inf: it never alarms."""


@dataclass(frozen=True, eq=False)
class Roc:
    """Counts at each distinct attack score (a level), from the highest level down."""

    levels: Floats
    attacks_from: Floats
    """Attacks scoring at or above each level."""
    clean_from: Floats
    clean_above: Floats
    clean: float

    @property
    def attacks(self) -> float:
        return float(self.attacks_from[-1]) if len(self.levels) else 0.0

    @cached_property
    def attacks_at(self) -> Floats:
        return np.diff(self.attacks_from, prepend=0)

    @cached_property
    def auc(self) -> float:
        """The chance that an attack outscores a clean event, ties counting half.

        From 0 to 1 (best); 0.5 is a coin toss. NaN unless both classes occur.
        """
        if not (self.attacks and self.clean):
            return np.nan
        outscoring = self.attacks_at @ self.clean_from + self.attacks_at @ self.clean_above
        return float(1 - outscoring / (2 * self.attacks * self.clean))

    @cached_property
    def settings(self) -> Settings:
        """The thresholds worth setting."""
        return Settings.on_offer(*self.points())

    def points(self) -> tuple[Floats, Floats, Floats]:
        """Alpha, gamma and threshold at each level. Having no score is no threshold."""
        real = slice(len(self.levels) - int(self.levels[-1] == -np.inf))
        gamma = (self.attacks - self.attacks_from[real]) / self.attacks
        return self.clean_from[real] / self.clean, gamma, self.levels[real]

    def runs(self) -> tuple[Floats, Floats]:
        """Attacks and clean events in each stretch of the ranking, from the top down.

        Even stretches lie between levels and hold only clean events; odd ones are the levels.
        """
        bounds = np.r_[0, np.c_[self.clean_above, self.clean_from].ravel(), self.clean]
        attacks = np.zeros(len(bounds) - 1)
        attacks[1::2] = self.attacks_at
        return attacks, np.diff(bounds)


def count_roc(attacks: Sample, clean: Iterable[Sample]) -> Roc:
    scores, below = _ranked(*attacks)
    firsts = np.flatnonzero(np.r_[True, scores[1:] != scores[:-1]][: len(scores)])
    levels = scores[firsts]
    attacks_from = _weight_from(firsts, len(scores), below)
    clean_from, clean_above, total = np.zeros(len(levels)), np.zeros(len(levels)), 0.0
    for sample in _at_least(4 * len(levels), clean):
        scores, below = _ranked(*sample)
        if len(scores):
            ends = starts = np.searchsorted(scores, levels)
            if (tied := np.flatnonzero(scores.take(starts, mode="clip") == levels)).size:
                ends = starts.copy()
                ends[tied] = np.searchsorted(scores, levels[tied], side="right")
            clean_from += _weight_from(starts, len(scores), below)
            clean_above += _weight_from(ends, len(scores), below)
            total += len(scores) if below is None else below[-1]
    return Roc(levels[::-1], attacks_from[::-1], clean_from[::-1], clean_above[::-1], float(total))


def _at_least(rows: int, samples: Iterable[Sample]) -> Iterator[Sample]:
    """Joins small batches, because each batch also costs a pass over all the levels."""
    held: list[Sample] = []
    for sample in chain(samples, [None]):
        held += [sample] if sample else []
        if held and (sample is None or sum(len(scores) for scores, _ in held) >= rows):
            scores, weights = zip(*held, strict=True)
            yield (
                held[0]
                if len(held) == 1
                else (
                    np.concatenate(scores),
                    None if weights[0] is None else np.concatenate(weights),
                )
            )
            held = []


def _ranked(scores: Floats, weights: Floats | None) -> Sample:
    """Sorted scores, and the weight before each position. np.sort is far faster than argsort."""
    if weights is None:
        return np.sort(scores), None
    order = np.argsort(scores)
    return scores[order], np.r_[0, np.cumsum(weights[order])]


def _weight_from(positions: ArrayLike, length: int, below: Floats | None) -> Floats:
    if below is None:
        return np.subtract(length, positions, dtype=float)
    return below[-1] - below.take(positions)  # type: ignore[arg-type]


def roc(labels: ArrayLike, scores: ArrayLike) -> Roc:
    """The ROC of events labelled 1 (attack) or 0, where a higher score is more suspicious.

    A NaN score raised no alarm at any threshold.
    """
    marks, values = np.asarray(labels), np.asarray(scores, dtype=float)
    if marks.shape != values.shape or values.ndim != 1:
        raise InputError("labels and scores must be flat and equally long.")
    is_attack = marks if marks.dtype == bool else marks == 1
    is_clean = ~is_attack
    if marks.dtype != bool and not np.array_equal(is_clean, marks == 0):
        raise InputError("labels must be 1 or True for an attack, and 0 or False otherwise.")
    if not np.isfinite(values).all():
        if np.isinf(values).any():
            raise InputError("scores must be finite, or NaN for an event with no score.")
        values = np.where(np.isnan(values), -np.inf, values)
    attacks = values[is_attack], None

    parts = [slice(start, start + _BATCH_ROWS) for start in range(0, len(values), _BATCH_ROWS)]

    def against(own: list[slice]) -> Roc:
        return count_roc(attacks, ((values[part][is_clean[part]], None) for part in own))

    # Each thread sorts the attacks again, which pays only while they are few.
    if len(parts) < 2 or 4 * len(attacks[0]) > len(values):
        return against([slice(None)])
    with ThreadPoolExecutor(THREADS) as pool:
        a, b = pool.map(against, (parts[::2], parts[1::2]))
    return Roc(
        a.levels,
        a.attacks_from,
        a.clean_from + b.clean_from,
        a.clean_above + b.clean_above,
        a.clean + b.clean,
    )
