"""Parametric ROC curves, and the exact best settings on them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from sidesxl.stats import formulas
from sidesxl.stats.formulas import Values
from sidesxl.stats.optima import Floats, Settings, Stakes

Shape = Callable[[Values, Values, Values, Values], Values]


@dataclass(frozen=True)
class Form:
    """Detection, and its derivative in alpha, as branch-free functions of (alpha, a, b, c)."""

    equation: str
    parameters: str
    positive: str
    """The parameters that must be above 0."""
    detection: Shape
    slope: Shape


FORMS = {
    "weibull": Form(
        "a (1 − exp(−b α^c))",
        "abc",
        "abc",
        lambda x, a, b, c: a * (1 - np.exp(-b * x**c)),
        lambda x, a, b, c: a * b * c * x ** (c - 1) * np.exp(-b * x**c),
    ),
    "exponential": Form(
        "a (1 − exp(−b α))",
        "ab",
        "ab",
        lambda x, a, b, c: a * (1 - np.exp(-b * x)),
        lambda x, a, b, c: a * b * np.exp(-b * x),
    ),
    "power": Form(
        "a α^b",
        "ab",
        "ab",
        lambda x, a, b, c: a * x**b,
        lambda x, a, b, c: a * b * x ** (b - 1),
    ),
    "polynomial": Form(
        "a α + b α² + c α³",
        "abc",
        "",
        lambda x, a, b, c: x * (a + x * (b + x * c)),
        lambda x, a, b, c: a + x * (2 * b + 3 * c * x),
    ),
    "binormal": Form(
        "Φ(a + b Φ⁻¹(α))",
        "ab",
        "b",
        lambda x, a, b, c: np.where(x < 1, ndtr(a + b * ndtri(x)), 1.0),
        lambda x, a, b, c: b * np.exp((ndtri(x) ** 2 - (a + b * ndtri(x)) ** 2) / 2),
    ),
}

SATURATING = ("weibull", "exponential")
"""The forms in which `a` is the highest detection rate."""

SMALLEST_ALPHA = 1e-24
HALVINGS = 44
"""The bisections that narrow any bracket of the search to 1 part in 1e11."""

_GRID = np.r_[np.geomspace(SMALLEST_ALPHA, 0.1, 461)[:-1], np.linspace(0.1, 1, 91)]


def capability_rises(base_rate: Values, alpha: Values, gamma: Values, slope: Values) -> Values:
    """Whether C_ID grows with alpha here. Below the diagonal it is taken to, to climb out."""
    rises = slope > formulas.capability_slope(base_rate, alpha, gamma)
    return np.where(gamma > 0, np.where(alpha + gamma < 1, rises, slope > 1), False)


def cost_falls(base_rate: Values, cost_ratio: Values, gamma: Values, slope: Values) -> Values:
    """Whether the expected cost falls as alpha grows, where the ROC has this slope."""
    return np.where(gamma > 0, cost_ratio * base_rate * slope > 1 - base_rate, False)


@dataclass(frozen=True)
class Curve:
    """An ROC as a formula: detection as a function of alpha, capped at 1."""

    form: str
    a: float
    b: float
    c: float = 0.0

    @np.errstate(all="ignore")
    def gamma(self, alpha: Values) -> Values:
        """The miss rate at this false-positive rate."""
        return 1 - np.clip(FORMS[self.form].detection(alpha, self.a, self.b, self.c), 0, 1)

    @np.errstate(all="ignore")
    def slope(self, alpha: Values) -> Values:
        """The derivative of detection in alpha."""
        return FORMS[self.form].slope(alpha, self.a, self.b, self.c)

    def fault(self) -> tuple[str, str] | None:
        """Why this is no ROC, as the parameter at fault and the complaint."""
        equation = f"the {self.form} curve, detection = {FORMS[self.form].equation}"
        if self.form in SATURATING and self.a > 1:
            return "a", f"is {self.a:g}, but is a detection rate, at most 1, in {equation}."
        for key in FORMS[self.form].positive:
            if getattr(self, key) <= 0:
                return key, f"must be above 0 in {equation}."
        if self.c and "c" not in FORMS[self.form].parameters:
            return "c", f"is no part of {equation}."
        gamma = self.gamma(_GRID)
        if not ((np.diff(gamma) <= 1e-12).all() and gamma[-1] < 1):
            return "form", f"must rise as alpha goes from 0 to 1, but {equation} does not."
        return None

    def area(self, max_alpha: float = 1.0) -> float:
        """The area under the curve, from an alpha of 0 to `max_alpha`."""
        alpha = np.union1d(np.geomspace(1e-12, 1, 12001), np.linspace(0, 1, 4001)) * max_alpha
        return float(np.trapezoid(1 - self.gamma(alpha), alpha))

    @np.errstate(all="ignore")
    def settings(self, stakes: Stakes) -> Settings:
        """The settings that can be best: each optimum, with and without the capacity limit."""
        gamma = self.gamma(_GRID)
        capability = np.where(_GRID + gamma < 1, formulas.cid(stakes.base_rate, _GRID, gamma), 0)
        found = []
        for limits in (stakes, stakes.unlimited()):
            rows = limits.columns()
            found += [self._cheapest(rows), self._refine(rows, -capability, self._capability_rises)]
        alpha = np.unique(found)
        return Settings.on_offer(alpha, self.gamma(alpha))

    def least_cost(self, situations: Stakes) -> Floats:
        """For each situation, the cost of following the cheapest setting within capacity."""
        stakes = situations.columns()
        alpha = self._cheapest(stakes)
        cost = stakes.follow_cost(alpha, self.gamma(alpha))
        never = stakes.follow_cost(0, 1)
        fits = stakes.fits(alpha, self.gamma(alpha))
        return np.minimum(np.where(fits, cost, np.inf), never)[:, 0]

    @np.errstate(all="ignore")
    def sampled(self, stakes: Stakes, least_detection: float, most_alpha: float) -> Settings:
        """A fine grid that holds each optimum, and the settings that just meet two limits."""
        low, high = SMALLEST_ALPHA, 1.0
        for _ in range(2 * HALVINGS):
            middle = np.sqrt(low * high)
            low, high = (
                (low, middle) if 1 - self.gamma(middle) >= least_detection else (middle, high)
            )
        alpha = np.unique(np.r_[_GRID, self.settings(stakes).alpha[1:], high, min(most_alpha, 1)])
        return Settings.on_offer(alpha, self.gamma(alpha))

    def _cheapest(self, stakes: Stakes) -> Floats:
        return self._refine(stakes, stakes.follow_cost(_GRID, self.gamma(_GRID)), self._cost_falls)

    def _capability_rises(self, stakes: Stakes, alpha: Floats, gamma: Floats) -> Values:
        return capability_rises(stakes.base_rate, alpha, gamma, self.slope(alpha))

    def _cost_falls(self, stakes: Stakes, alpha: Floats, gamma: Floats) -> Values:
        return cost_falls(stakes.base_rate, stakes.cost_ratio, gamma, self.slope(alpha))

    def _refine(
        self, stakes: Stakes, loss: Floats, improves: Callable[[Stakes, Floats, Floats], Values]
    ) -> Floats:
        """Bisect on the derivative's sign around the grid's best point, one situation a row.

        Comparing values instead would find a flat optimum to only half the digits.
        """
        best = np.where(stakes.fits(_GRID, self.gamma(_GRID)), loss, np.inf).argmin(axis=1)[:, None]
        low, high = _GRID[np.maximum(best - 1, 0)], _GRID[np.minimum(best + 1, len(_GRID) - 1)]
        for _ in range(HALVINGS):
            middle = np.sqrt(low * high)
            gamma = self.gamma(middle)
            onward = improves(stakes, middle, gamma) & stakes.fits(middle, gamma)
            low, high = np.where(onward, middle, low), np.where(onward, high, middle)
        return low
