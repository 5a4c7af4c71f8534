"""Bounded samples of a detector's settings: for drawing, and for a workbook to stay live."""

import numpy as np

from sidesxl.evaluation.measuring.profile import Profile
from sidesxl.evaluation.measuring.settings import Choices, of_observed
from sidesxl.model.environment import Environment
from sidesxl.model.point_results import Trace
from sidesxl.stats import formulas
from sidesxl.stats.curves import Curve
from sidesxl.stats.optima import Floats, Indices, Setting, Settings, Stakes

TRACE_POINTS = 160
DIGEST_POINTS = 60
MAX_DIGEST_CORNERS = 500


def trace_of(profile: Profile, choices: Choices, environment: Environment) -> Trace:
    """A few hundred of a detector's settings at most, with the chosen ones among them."""
    marked, stakes = [choice.setting for choice in choices.each], environment.stakes
    if profile.is_observed:
        levels = Settings.of(
            *([of_observed(seen, environment).setting for seen in profile.levels] or marked[:1])
        )
        return _trace(np.minimum(levels.alpha, 1), levels.gamma, stakes, len(levels))
    if isinstance(profile.offered, Curve):
        return curve_trace(profile.offered, marked, stakes)
    if profile.offered is None:
        return _trace(np.array([marked[0].alpha]), np.array([marked[0].gamma]), stakes, 1)
    if profile.table:
        alpha, gamma = profile.table.alpha, 1 - profile.table.detection
    else:
        assert profile.roc
        alpha, gamma, _ = profile.roc.points()
    # Of the settings with one false-positive rate, only the best is worth drawing.
    tops = np.flatnonzero(np.diff(alpha, append=np.inf) > 0)
    keep = np.union1d(
        tops[_spread(alpha[tops], gamma[tops], TRACE_POINTS)], _nearest(alpha, marked)
    )
    return _trace(alpha[keep], gamma[keep], stakes, len(alpha))


def curve_trace(curve: Curve, marked: list[Setting], stakes: Stakes) -> Trace:
    """Points on a log axis, which pass through the `marked` settings."""
    optima = [setting.alpha for setting in marked if setting.alpha > 0]
    lowest = min([1e-5, *(alpha / 100 for alpha in optima)])
    alpha = np.union1d(np.geomspace(lowest, 1, TRACE_POINTS), optima)
    return _trace(alpha, curve.gamma(alpha), stakes, None)


def _trace(alpha: Floats, gamma: Floats, stakes: Stakes, settings: int | None) -> Trace:
    fair = formulas.no_worse_than_chance(alpha, gamma)
    cost = formulas.expected_cost(stakes.base_rate, alpha, fair, stakes.cost_ratio)
    return Trace(alpha, 1 - gamma, formulas.cid(stakes.base_rate, alpha, fair), cost, settings)


def digest_of(profile: Profile, choices: Choices, stakes: Stakes) -> Settings | None:
    """The settings that a workbook stores: the hull, the chosen ones and a few more."""
    offered = profile.offered
    if offered is None and profile.fixed and not profile.has_one_class:
        return Settings.of(Setting(profile.fixed.alpha, profile.fixed.gamma))
    if not isinstance(offered, Settings):
        return None
    keep = _spread(offered.alpha, offered.gamma, DIGEST_POINTS)
    for hull in (offered.hull, offered.contenders(stakes)):
        keep = np.union1d(
            keep, hull[_spread(offered.alpha[hull], offered.gamma[hull], MAX_DIGEST_CORNERS)]
        )
    settings = {offered[int(index)] for index in keep[1:]}
    settings |= {choice.setting for choice in choices.each}
    # NaN thresholds never compare equal, so the set alone would keep repeats.
    distinct = {(s.alpha, -s.gamma, str(s.threshold)): s for s in settings}
    distinct.pop((0.0, -1.0, "nan"), None)
    digest = Settings.of(*(distinct[key] for key in sorted(distinct)))
    return Settings(digest.alpha, digest.gamma, digest.threshold * profile.sign + 0.0)


def _spread(alpha: Floats, gamma: Floats, most: int) -> Indices:
    """Positions about evenly spaced along the curve as it looks on a log axis."""
    if len(alpha) <= most:
        return np.arange(len(alpha))
    stride = len(alpha) // 100_000 + 1
    pool = np.union1d(
        np.arange(0, len(alpha), stride), [*range(min(most, len(alpha))), len(alpha) - 1]
    )
    smallest = alpha[alpha > 0].min(initial=1)
    across = np.log(np.maximum(alpha[pool], smallest) / smallest) / max(-np.log(smallest), 1)
    length = np.r_[0, np.hypot(np.diff(across), np.diff(gamma[pool])).cumsum()]
    return np.unique(pool[np.searchsorted(length, np.linspace(0, length[-1], most))])


def _nearest(alpha: Floats, marked: list[Setting]) -> Indices:
    last_at = np.searchsorted(alpha, [setting.alpha for setting in marked], side="right") - 1
    return last_at[last_at >= 0]
