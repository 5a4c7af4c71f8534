"""The area under part or all of an ROC, with an interval that holds in small tests."""

import numpy as np

from sidesxl.stats.intervals import LEVEL, SEED, UNKNOWN, Interval
from sidesxl.stats.optima import Floats
from sidesxl.stats.roc import Roc

_DRAWS = 2000
_MAX_RUNS = 128


def mean_detection(attacks: Floats, clean: Floats, max_alpha: float) -> Floats:
    """Partial AUC up to `max_alpha`, divided by it. Runs lie along the last axis."""
    attacks = attacks / attacks.sum(axis=-1, keepdims=True)
    clean = clean / clean.sum(axis=-1, keepdims=True)
    width = np.clip(max_alpha - (np.cumsum(clean, axis=-1) - clean), 0, clean)
    covered = width / np.maximum(clean, 1e-300)
    height = np.cumsum(attacks, axis=-1) - attacks * (1 - covered / 2)
    return (width * height).sum(axis=-1) / max_alpha


def cautious_interval(roc: Roc, max_alpha: float, independent_attacks: float) -> Interval:
    """Interval for `mean_detection` that holds in small samples, where DeLong's is too narrow.

    A Bayesian bootstrap over runs, with one more attack and clean event placed where they hurt
    most for the lower limit and help most for the upper. For a single rate this is Clopper-Pearson.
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
