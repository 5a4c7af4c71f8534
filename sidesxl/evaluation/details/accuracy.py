"""A detector's confusion matrix, the area under its ROC, and the curve that fits its points."""

from math import isnan

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.details.traces import curve_trace
from sidesxl.evaluation.measuring.operating_point import point_of
from sidesxl.evaluation.measuring.profile import Profile
from sidesxl.evaluation.measuring.settings import choose
from sidesxl.model.environment import Environment
from sidesxl.model.point_results import Auc, FittedCurve, PartialAuc
from sidesxl.stats.auc import cautious_interval, delong_interval, mean_detection
from sidesxl.stats.curves import Curve
from sidesxl.stats.fit import fit_curves
from sidesxl.stats.intervals import UNKNOWN
from sidesxl.stats.metrics import confusion_metrics
from sidesxl.stats.optima import Floats

CAUTIOUS = "95%: Bayesian bootstrap with one adverse event of each class, 2,000 seeded draws"


def auc_of(profile: Profile, variance: float, max_alpha: float) -> Auc:
    """The AUC, and the partial one up to `max_alpha`. Empty unless the evidence is by event."""
    if profile.has_one_class or profile.is_observed:
        return Auc()
    if roc := profile.roc:
        mean = float(mean_detection(*roc.runs(), max_alpha))
        interval = cautious_interval(roc, max_alpha, profile.independent_attacks)
        by_incident = profile.events and profile.events.incidents is not None
        return Auc(
            roc.auc,
            *delong_interval(roc.auc, variance),
            method="95%: DeLong" + (", by incident (Obuchowski)" if by_incident else ""),
            cautious=cautious_interval(roc, 1, profile.independent_attacks),
            partial=PartialAuc(max_alpha, mean * max_alpha, mean, interval, CAUTIOUS),
        )
    if isinstance(profile.offered, Curve):
        whole, part = profile.offered.area(), profile.offered.area(max_alpha)
    else:
        alpha, detection = _corners(profile)
        steps = np.diff(np.r_[0, detection, 1]), np.diff(np.r_[0, alpha, 1])
        whole, part = (float(mean_detection(*steps, limit)) * limit for limit in (1, max_alpha))
    return Auc(whole, partial=PartialAuc(max_alpha, part, part / max_alpha, UNKNOWN, None))


def _corners(profile: Profile) -> tuple[Floats, Floats]:
    if profile.table:
        return profile.table.alpha, profile.table.detection
    assert profile.fixed
    return np.array([profile.fixed.alpha]), np.array([1 - profile.fixed.gamma])


def counts_of(option: Option) -> dict[str, int | None] | None:
    """The confusion matrix at the recommended setting. Days give no true negatives."""
    profile, setting = option.profile, option.choice.setting
    if seen := option.choice.observed:
        noise = seen.noise
        return {
            "tp": round(seen.caught),
            "fp": None if isnan(noise.alarms) else round(noise.alarms),
            "tn": max(round(noise.clean - noise.alarms), 0) if noise.is_by_event else None,
            "fn": round(seen.tried - seen.caught),
            "unclassified": 0,
            "blocked": round(seen.blocked),
            "late": round(seen.late),
            "false_blocks": None if isnan(noise.blocks) else round(noise.blocks),
        }
    if not profile.is_measured or (isnan(setting.alpha) and isnan(setting.gamma)):
        return None
    fn = round(setting.gamma * profile.attacks) if profile.attacks else 0
    fp = round(setting.alpha * profile.clean) if profile.clean else 0
    tp, tn = round(profile.attacks) - fn, round(profile.clean) - fp
    counts = {"tp": tp, "fp": fp, "tn": tn, "fn": fn, "unclassified": round(profile.unclassified)}
    return {**counts, "blocked": 0, "late": 0, "false_blocks": None}


def metrics_of(profile: Profile, counts: dict[str, int | None] | None) -> dict[str, float] | None:
    """Accuracy and the like, which need a count of true negatives."""
    if counts is None or profile.is_observed:
        return None
    figures = confusion_metrics(
        *(float(counts[key] or 0) for key in ("tp", "fn", "fp", "tn", "unclassified"))
    )
    if profile.events:
        # An unscored event is already among the counts, as a silence.
        figures["nullity_rate"] = profile.unclassified / (profile.attacks + profile.clean)
    return {name: float(value) for name, value in figures.items()}


def fitted_curve(profile: Profile, environment: Environment) -> FittedCurve | None:
    """The formula that best fits a table of points. The verdict keeps to the points themselves."""
    table = profile.table
    if not (table and (fits := fit_curves(table.alpha, table.detection))):
        return None
    curve, stakes = fits[0].curve, environment.stakes
    choices = choose(Profile(profile.detector, curve), environment)
    optima = {"max_capability": choices.max_capability, "min_cost": choices.min_cost}
    inner = table.alpha[(table.alpha > 0) & (table.alpha < 1)]
    low, high = float(inner.min()), float(inner.max())
    price = profile.detector.annual_price or 0
    return FittedCurve(
        curve,
        fits[0].rms_error,
        {fit.curve.form: fit.rms_error for fit in fits},
        point_of(choices.max_capability, environment, price=price),
        point_of(choices.min_cost, environment, price=price),
        (low, high),
        tuple(name for name, choice in optima.items() if not low <= choice.setting.alpha <= high),
        curve_trace(curve, [choice.setting for choice in optima.values()], stakes),
    )
