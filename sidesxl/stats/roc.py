"""The exact ROC of scored events.

Only an attack's score can be a useful threshold. So the attacks are sorted once, and the far more
numerous clean events are merely counted between them, a batch at a time.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from sidesxl.errors import InputError
from sidesxl.stats.formulas import Values
from sidesxl.stats.optima import Floats, Indices, Settings

_BATCH_ROWS = 1 << 18
_ROWS_A_LEVEL = 6
THREADS = 2
"""The threads that sort and count. numpy releases the GIL; more would cost more memory than time.
"""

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
        """How many attacks there were."""
        return float(self.attacks_from[-1]) if len(self.levels) else 0.0

    @cached_property
    def attacks_at(self) -> Floats:
        """The attacks that score exactly each level."""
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
    """Count the ROC of these attacks, going through the clean events once, a batch at a time."""
    ranked = _Ranked.of(*attacks)
    levels, attacks_from = ranked.levels()
    batches = (_Ranked.of(*sample) for sample in _at_least(_ROWS_A_LEVEL * len(levels), clean))
    return _roc_of(levels, attacks_from, (batch.around(levels) for batch in batches))


class _Counts(NamedTuple):
    """A batch's events under each level, at the few levels that it ties with, and in all."""

    under: Values
    tied_levels: Indices
    tied: Values
    total: float


@dataclass(frozen=True, eq=False)
class _Ranked:
    """Scores in rising order."""

    scores: Floats
    running: Floats | None = None
    """The weight before each position; None where each score is one event."""

    @classmethod
    def of(cls, scores: Floats, weights: Floats | None) -> Self:
        if weights is None:
            return cls(np.sort(scores))  # Far faster than argsort.
        order = np.argsort(scores)
        return cls(scores[order], np.r_[0, np.cumsum(weights[order])])

    def before(self, positions: Values) -> Values:
        return positions if self.running is None else self.running.take(positions)

    def levels(self) -> tuple[Floats, Floats]:
        """The distinct scores, rising, and the events at or above each."""
        is_first = np.ones(len(self.scores), bool)
        np.not_equal(self.scores[1:], self.scores[:-1], out=is_first[1:])
        firsts = np.flatnonzero(is_first)
        levels = self.scores if is_first.all() else self.scores[firsts]
        return levels, np.subtract(self.before(len(self.scores)), self.before(firsts), dtype=float)

    def around(self, levels: Floats) -> _Counts:
        # An empty batch cannot be indexed, and a NaN ties with nothing.
        scores = self.scores if len(self.scores) else np.array([np.nan])
        starts = np.searchsorted(scores, levels)
        tied = np.flatnonzero(scores.take(starts, mode="clip") == levels)
        ends = np.searchsorted(scores, levels[tied], side="right")
        under = self.before(starts)
        return _Counts(under, tied, self.before(ends) - under[tied], self.before(len(self.scores)))


def _roc_of(levels: Floats, attacks_from: Floats, batches: Iterable[_Counts]) -> Roc:
    under, tied, total = np.zeros(len(levels)), np.zeros(len(levels)), 0.0
    for batch in batches:
        under += batch.under
        tied[batch.tied_levels] += batch.tied
        total += batch.total
    clean_from = np.subtract(total, under, out=under)
    clean_above = np.subtract(clean_from, tied, out=tied)
    return Roc(levels[::-1], attacks_from[::-1], clean_from[::-1], clean_above[::-1], float(total))


def _at_least(rows: int, samples: Iterable[Sample]) -> Iterator[Sample]:
    """Joins small batches, because each batch also costs a pass over all the levels."""
    held: list[Sample] = []
    for sample in samples:
        held.append(sample)
        if sum(len(scores) for scores, _ in held) >= rows:
            yield _joined(held)
            held = []
    if held:
        yield _joined(held)


def _joined(samples: list[Sample]) -> Sample:
    if len(samples) == 1:
        return samples[0]
    scores, weights = zip(*samples, strict=True)
    return np.concatenate(scores), None if weights[0] is None else np.concatenate(weights)


def roc(labels: ArrayLike, scores: ArrayLike) -> Roc:
    """The ROC of events labelled 1 (attack) or 0, where a higher score is more suspicious.

    A NaN score raised no alarm at any threshold.
    """
    marks, values = np.asarray(labels), np.asarray(scores, dtype=float)
    if marks.shape != values.shape or values.ndim != 1:
        raise InputError("labels and scores must be flat and equally long.")
    is_attack = marks if marks.dtype == bool else marks == 1
    if marks.dtype != bool and not np.array_equal(is_attack, marks != 0):
        raise InputError("labels must be 1 or True for an attack, and 0 or False otherwise.")
    attacks = int(np.count_nonzero(is_attack))

    def ranked(part: slice, of_attacks: bool) -> _Ranked:
        # A mask is the quicker way to pick rows only while it seldom changes.
        wanted = is_attack[part] == of_attacks
        is_steady = not of_attacks and 20 * attacks < len(values)
        return _ranked_in_place(
            values[part][wanted] if is_steady else values[part].compress(wanted)
        )

    with ThreadPoolExecutor(THREADS) as pool:
        found = pool.submit(lambda: ranked(slice(None), True).levels())
        rows = max(_BATCH_ROWS, _ROWS_A_LEVEL * attacks)
        parts = (slice(start, start + rows) for start in range(0, len(values), rows))
        batches = pool.map(lambda part: ranked(part, False).around(found.result()[0]), parts)
        return _roc_of(*found.result(), batches)


def _ranked_in_place(scores: Floats) -> _Ranked:
    scores.sort()
    if np.isfinite(scores[:1]).all() and np.isfinite(scores[-1:]).all():
        return _Ranked(scores)
    if np.isinf(scores).any():
        raise InputError("scores must be finite, or NaN for an event with no score.")
    return _Ranked.of(np.where(np.isnan(scores), -np.inf, scores), None)
