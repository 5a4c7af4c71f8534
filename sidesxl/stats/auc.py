"""The area under all or part of an ROC: its intervals, and tests between two detectors."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy.special import betainc, ndtr, ndtri

from sidesxl.stats.intervals import LEVEL, SEED, UNKNOWN, Interval
from sidesxl.stats.optima import Floats, Indices
from sidesxl.stats.roc import THREADS, Roc, Sample

_CACHE_ROWS = 1 << 16


def _attack_placements(roc: Roc) -> Floats:
    """At each level, the share of clean events outscored, less the AUC."""
    return 1 - (roc.clean_from + roc.clean_above) / (2 * roc.clean) - roc.auc


def _clean_placements(roc: Roc) -> Floats:
    """In each run, the share of attacks that outscore it, less the AUC."""
    attacks, _ = roc.runs()
    return (np.cumsum(attacks) - attacks / 2) / roc.attacks - roc.auc


def _mean_variance(squares: Floats, events: float, units: float) -> Floats:
    return squares * (units / (units - 1) / events**2 if units > 1 else np.nan)


def delong_variance(roc: Roc) -> float:
    """The variance of the AUC, for independent events.

    DeLong, DeLong and Clarke-Pearson 1988, https://doi.org/10.2307/2531595.
    """
    from_attacks = roc.attacks_at @ _attack_placements(roc) ** 2
    from_clean = roc.runs()[1] @ _clean_placements(roc) ** 2
    return float(
        _mean_variance(from_attacks, roc.attacks, roc.attacks)
        + _mean_variance(from_clean, roc.clean, roc.clean)
    )


def delong_covariance(
    rocs: Sequence[Roc], attacks: Sample, clean: Iterable[Sample], incidents: Indices | None = None
) -> Floats:
    """The covariance of the AUCs of detectors on the same events. Samples hold a row a detector.

    Attacks of one incident count as one unit (Obuchowski 1997, https://doi.org/10.2307/2533958).
    """
    scores, weights = attacks
    placed = np.empty_like(scores)
    for out, roc, row in zip(placed, rocs, scores, strict=True):
        order = np.argsort(row)
        out[order] = _attack_placements(roc)[::-1][np.searchsorted(roc.levels[::-1], row[order])]
    weighted, units = placed if weights is None else placed * weights, rocs[0].attacks
    if incidents is not None:
        placed = weighted = np.array([np.bincount(incidents, row) for row in weighted])
        units = placed.shape[1]
    covariance = _mean_variance(weighted @ placed.T, rocs[0].attacks, units)

    lookups = [RunLookup(roc.levels[::-1], _clean_placements(roc)[::-1]) for roc in rocs]

    def products(sample: Sample, start: int) -> Floats:
        scores, weights, part = *sample, slice(start, start + _CACHE_ROWS)
        placed = np.array([lookup(row[part]) for lookup, row in zip(lookups, scores, strict=True)])
        return np.einsum("ik,jk", placed if weights is None else placed * weights[part], placed)

    squares = np.zeros_like(covariance)
    with ThreadPoolExecutor(THREADS) as pool:
        for sample in clean:
            squares += sum(
                pool.map(partial(products, sample), range(0, sample[0].shape[1], _CACHE_ROWS))
            )
    return covariance + _mean_variance(squares, rocs[0].clean, rocs[0].clean)


def delong_interval(auc: float, variance: float) -> Interval:
    """The normal 95% interval of an AUC, kept between 0 and 1."""
    margin = ndtri((1 + LEVEL) / 2) * np.sqrt(variance)
    low, high = np.clip([auc - margin, auc + margin], 0, 1)
    return float(low), float(high)


def delong_test(difference: float, variance: float) -> tuple[float, float]:
    """z and the two-sided p of a difference in AUC."""
    if not variance > 1e-30:
        return (0.0, 1.0) if difference == 0 else (np.nan, np.nan)
    z = difference / np.sqrt(variance)
    return float(z), float(2 * ndtr(-abs(z)))


def mcnemar_p(only_a: float, only_b: float) -> float:
    """The exact two-sided p, from the events on which just one of two detectors is right.

    McNemar 1947, https://doi.org/10.1007/BF02295996.
    """
    fewer, more = sorted((only_a, only_b))
    return min(1.0, float(2 * betainc(more, fewer + 1, 0.5))) if more else 1.0


_DRAWS = 2000
_MAX_RUNS = 128


def mean_detection(attacks: Floats, clean: Floats, max_alpha: float) -> Floats:
    """The partial AUC up to `max_alpha`, divided by it. `Roc.runs` lie along the last axis.

    McClish 1989, https://doi.org/10.1177/0272989X8900900307.
    """
    attacks = attacks / attacks.sum(axis=-1, keepdims=True)
    clean = clean / clean.sum(axis=-1, keepdims=True)
    width = np.clip(max_alpha - (np.cumsum(clean, axis=-1) - clean), 0, clean)
    covered = width / np.maximum(clean, 1e-300)
    height = np.cumsum(attacks, axis=-1) - attacks * (1 - covered / 2)
    return (width * height).sum(axis=-1) / max_alpha


def cautious_interval(roc: Roc, max_alpha: float, independent_attacks: float) -> Interval:
    """An interval for `mean_detection` that holds in small tests, where DeLong's is too narrow.

    It is a Bayesian bootstrap over runs (Rubin 1981, https://doi.org/10.1214/aos/1176345338), with
    one more attack and clean event placed where they hurt most for the lower limit and help most
    for the upper. For a single rate this is Clopper-Pearson.
    """
    if not (roc.attacks and roc.clean):
        return UNKNOWN
    exact = mean_detection(*roc.runs(), max_alpha)
    attacks, clean = _merged_runs(roc, max_alpha)
    shift = exact - mean_detection(attacks, clean, max_alpha)
    generator = np.random.default_rng(SEED)

    def draw(counts: Floats) -> tuple[Floats, Floats]:
        """Resampled runs with the extra event on top of the ranking, and at its bottom."""
        drawn = generator.standard_gamma(counts, (_DRAWS, len(counts)))
        extra, none = generator.standard_exponential(_DRAWS), np.zeros(_DRAWS)
        return np.c_[extra, drawn, none], np.c_[none, drawn, extra]

    top_attack, bottom_attack = draw(attacks * independent_attacks / roc.attacks)
    top_clean, bottom_clean = draw(clean)
    low = np.quantile(mean_detection(bottom_attack, top_clean, max_alpha), (1 - LEVEL) / 2)
    high = np.quantile(mean_detection(top_attack, bottom_clean, max_alpha), (1 + LEVEL) / 2)
    return float(np.clip(low + shift, 0, exact)), float(np.clip(high + shift, exact, 1))


def _merged_runs(roc: Roc, max_alpha: float) -> tuple[Floats, Floats]:
    """Neighbouring runs joined into steps of about equal length along the curve's relevant part."""
    attacks, clean = roc.runs()
    reach = min(roc.clean, 2 * max_alpha * roc.clean + 20)
    clean_before = np.cumsum(clean) - clean
    along = (np.cumsum(attacks) - attacks) / roc.attacks + clean_before / reach
    step = np.where(clean_before < reach, np.floor(along * _MAX_RUNS / 2), -1)
    starts = np.flatnonzero(np.diff(step, prepend=np.inf))
    return np.add.reduceat(attacks, starts), np.add.reduceat(clean, starts)


_BUCKETS_A_LEVEL = 8
_MOST_BUCKETS = 1 << 22


class RunLookup:
    """Looks up a value for each of very many scores, by where it falls among an ROC's levels.

    Binary search would miss the cache at every step, so most scores use a table of buckets. A
    bucket that holds a level is NaN, and only its scores are searched for.
    """

    def __init__(self, rising_levels: Floats, by_run: Floats) -> None:
        """`by_run` has a value below the first level, at it, between it and the next, and so on."""
        self._levels = np.ascontiguousarray(rising_levels)
        self._by_run = np.ascontiguousarray(by_run)
        real = rising_levels[np.isfinite(rising_levels)]
        low, high = real[[len(real) // 1000, -1 - len(real) // 1000]] if len(real) else (0.0, 0.0)
        self._buckets = min(max(_BUCKETS_A_LEVEL * len(real), 1024), _MOST_BUCKETS)
        # Half as much again on the low side, where most clean events lie.
        span = min(max(high / 2 - low / 2, 1e-100), 1e100)
        self._origin, self._scale = low - span, self._buckets / (3.1 * span)
        held = self._bucket_of(self._levels)
        self._table = np.repeat(self._by_run[::2], np.diff(held, prepend=0, append=self._buckets))
        self._table[held] = np.nan

    @np.errstate(over="ignore")
    def _bucket_of(self, scores: Floats) -> Indices:
        """Each score's bucket. It never falls as the score rises, which keeps lookups exact."""
        position = scores - self._origin
        position *= self._scale
        return position.clip(0, self._buckets - 1, out=position).astype(np.intp)

    def __call__(self, scores: Floats) -> Floats:
        values = self._table.take(self._bucket_of(scores), mode="clip")
        unsure = np.flatnonzero(np.isnan(values))
        unsure = unsure[np.argsort(scores[unsure])]  # In order, each search finds the cache warm.
        below = np.searchsorted(self._levels, near := scores[unsure])
        values[unsure] = self._by_run[2 * below + (self._levels.take(below, mode="clip") == near)]
        return values
