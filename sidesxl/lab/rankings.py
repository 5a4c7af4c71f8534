"""Information gain, gain ratio, the Gini index and CFS, from each feature's counts by class.

Section numbers are those of Jyothsna and Rama Prasad (see `papers`), who number no equations.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from heapq import heappop, heappush
from math import log, log2, sqrt

import numpy as np
from scipy.special import xlogy

from sidesxl.lab.data import Array

STALE_EXPANSIONS, LEAST_GAIN = 5, 1e-5


def _bits(counts: Array) -> Array:
    """Entropy, -Σ p log2 p, along the last axis, times the total count."""
    total = counts.sum(-1)
    return (xlogy(total, total) - xlogy(counts, counts).sum(-1)) / log(2)


def _shared_bits(table: Array) -> float:
    """Mutual information between a table's rows and columns, times the total."""
    return max(float(_bits(table.sum(0)) - _bits(table).sum()), 0.0)


def _crossed(first: Array, second: Array, widths: tuple[int, int], weights: Array) -> Array:
    return np.bincount(first * widths[1] + second, weights, widths[0] * widths[1]).reshape(widths)


def _mdl_cuts(counts: Array) -> list[int]:
    """Fayyad and Irani's cuts among ordered values, with a cut coded among the candidates."""
    cuts, parts = [], [(0, len(counts))]
    while parts:
        start, end = parts.pop()
        if end - start < 2:
            continue
        running = counts[start:end].cumsum(0)
        whole, below = running[-1], running[:-1]
        after = _bits(below) + _bits(whole - below)
        best = int(after.argmin())
        sides = whole, below[best], whole - below[best]
        of_whole, *of_sides = (np.count_nonzero(side) * _bits(side) / side.sum() for side in sides)
        price = (
            log2(end - start - 1)
            + log2(3 ** np.count_nonzero(whole) - 2)
            - of_whole
            + sum(of_sides)
        )
        if _bits(whole) - after[best] > max(price, 0):
            cuts.append(cut := start + best + 1)
            parts += [(start, cut), (cut, end)]
    return sorted(cuts)


@dataclass(frozen=True, eq=False)
class Feature:
    """One column of the training rows, sorted into intervals or names."""

    bins: Array
    """Each row's interval or name."""
    counts: Array
    """Clean rows and attacks in each bin."""
    gini: float

    @classmethod
    def of(cls, values: Array, is_nominal: bool, is_attack: Array, weights: Array) -> "Feature":
        """Bins a column's values. Empty cells count as one value above all others."""
        distinct = np.unique(values)
        levels = np.searchsorted(distinct, values)
        counts = _crossed(levels, is_attack, (len(distinct), 2), weights)
        if is_nominal:
            # With two classes, the best split of names is a cut in their order of attack share.
            return cls(levels, counts, _gini_fall(counts[np.argsort(counts[:, 1] / counts.sum(1))]))
        cuts = _mdl_cuts(counts)
        bin_of_level = np.searchsorted(cuts, np.arange(len(distinct)), "right")
        return cls(bin_of_level[levels], np.add.reduceat(counts, [0, *cuts]), _gini_fall(counts))

    @property
    def own_bits(self) -> float:
        return float(_bits(self.counts.sum(1)))

    @property
    def information_gain(self) -> float:
        """Info(D) - Info_A(D): section II b, after Quinlan (1986), doi:10.1007/BF00116251."""
        return _shared_bits(self.counts) / self.counts.sum()

    @property
    def gain_ratio(self) -> float:
        """Gain(A) / SplitInfo(A): section II c, after the same paper of Quinlan's."""
        return _shared_bits(self.counts) / self.own_bits if len(self.counts) > 1 else 0.0


def _gini_fall(counts: Array) -> float:
    """Gini(D) - Gini_A(D) at the best split in two, where Gini = 1 - Σ p²: section II e."""

    def impurity(part: Array) -> Array:
        return 2 * part.prod(-1) / part.sum(-1)

    whole, below = counts.sum(0), counts.cumsum(0)[:-1]
    falls = impurity(whole) - impurity(below) - impurity(whole - below)
    return float(falls.max(initial=0) / whole.sum())


def _symmetric_uncertainty(table: Array) -> float:
    both = float(_bits(table.sum(0)) + _bits(table.sum(1)))
    return 2 * _shared_bits(table) / both if both > 0 else 0.0


def cfs(features: Sequence[Feature], weights: Array) -> tuple[list[int], float]:
    """The features that correlation-based selection chooses, and the merit that it reached.

    It searches forward, best first, for the highest k r_cf / √(k + k (k - 1) r_ff). That is the
    merit of Hall (1999), which section II a misprints.
    """
    relevance = [_symmetric_uncertainty(feature.counts) for feature in features]
    useful = [index for index, value in enumerate(relevance) if value > 0]

    @cache
    def between(a: int, b: int) -> float:
        if a > b:
            return between(b, a)
        widths = len(features[a].counts), len(features[b].counts)
        return _symmetric_uncertainty(_crossed(features[a].bins, features[b].bins, widths, weights))

    best, best_merit, stale = frozenset[int](), 0.0, 0
    waiting, seen = [(0.0, 0, best, 0.0, 0.0)], {best}
    while waiting and stale < STALE_EXPANSIONS:
        _, _, subset, with_class, among = heappop(waiting)
        stale += 1
        for added in useful:
            if (grown := subset | {added}) not in seen:
                seen.add(grown)
                top = with_class + relevance[added]
                bottom = among + 1 + 2 * sum(between(added, other) for other in sorted(subset))
                merit = top / sqrt(bottom)
                heappush(waiting, (-merit, len(seen), grown, top, bottom))
                if merit > best_merit + LEAST_GAIN:
                    best, best_merit, stale = grown, merit, 0

    # Hall's last step: a feature that says more of the class than of any chosen one joins them.
    chosen = set(best)
    for added in sorted(set(useful) - best, key=lambda index: -relevance[index]):
        if all(between(added, other) <= relevance[added] for other in chosen):
            chosen.add(added)
    return sorted(chosen), best_merit
