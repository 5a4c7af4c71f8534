"""Least-squares fits of the parametric curves to a table of ROC points."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from sidesxl.stats.curves import FORMS, SATURATING, Curve
from sidesxl.stats.optima import Floats

_MAX_POINTS = 500
_EXACT = 1e-7
"""An error below this is rounding, which must not decide between forms."""


@dataclass(frozen=True)
class Fit:
    """A fitted curve, and how far the points lie from it."""

    curve: Curve
    rms_error: float
    """The error in detection for each degree of freedom, so an extra parameter must earn its place.
    """


def fit_curves(alpha: Floats, detection: Floats) -> list[Fit]:
    """Fit each form that has fewer parameters than there are points. The best fit comes first."""
    inner = np.flatnonzero((alpha > 0) & (alpha < 1) & (detection > 0))
    inner = inner[:: len(inner) // _MAX_POINTS + 1]
    alpha, detection = alpha[inner], detection[inner]
    distinct = len(np.unique(alpha))
    fits = [
        _fit(name, alpha, detection)
        for name, form in FORMS.items()
        if distinct > len(form.parameters)
    ]
    return sorted((fit for fit in fits if not fit.curve.fault()), key=_rank)


def _rank(fit: Fit) -> tuple[float, int]:
    return max(fit.rms_error, _EXACT), len(FORMS[fit.curve.form].parameters)


def _fit(form: str, alpha: Floats, detection: Floats) -> Fit:
    from scipy.optimize import least_squares

    # Positive parameters span many decades, so they are fitted as logarithms.
    signed = [key not in FORMS[form].positive for key in FORMS[form].parameters]

    def curve(free: Floats) -> Curve:
        values = np.where(signed, free, np.exp(np.clip(free, -200, 200)))
        if form in SATURATING:
            values[0] = min(values[0], 1)
        return Curve(form, *values.tolist())

    start = np.array(_first_guess(form, alpha, np.minimum(detection, 1 - 1e-9)))
    free = np.where(signed, start, np.log(np.maximum(start, 1e-6)))
    # One-sided differences would carry the processor's last digit into the fit's eighth.
    best = least_squares(
        lambda p: 1 - curve(p).gamma(alpha) - detection, free, jac="3-point", x_scale="jac"
    )
    return Fit(curve(best.x), float(np.sqrt(2 * best.cost / (len(alpha) - len(free)))))


def _first_guess(form: str, alpha: Floats, detection: Floats) -> list[float]:
    """Starting parameters, from the straight line that each form becomes on suitable axes."""

    def line(x: Floats, y: Floats) -> Floats:
        return np.linalg.lstsq(np.c_[np.ones_like(x), x], y)[0].astype(float)

    ceiling = min(detection.max() * 1.02, 1 - 1e-12)
    hazard = np.log(-np.log1p(-detection / ceiling))
    match form:
        case "weibull":
            intercept, slope = line(np.log(alpha), hazard)
            return [ceiling, np.exp(min(intercept, 200)), slope]
        case "exponential":
            return [ceiling, np.exp(np.mean(hazard - np.log(alpha)))]
        case "power":
            intercept, slope = line(np.log(alpha), np.log(detection))
            return [np.exp(min(intercept, 200)), slope]
        case "binormal":
            return line(ndtri(alpha), ndtri(detection)).tolist()
    return np.linalg.lstsq(np.c_[alpha, alpha**2, alpha**3], detection)[0].tolist()
