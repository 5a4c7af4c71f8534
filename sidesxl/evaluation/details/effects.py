"""Figures 7 to 10 of Imoize et al. 2018 (https://doi.org/10.4236/cn.2018.104017), around a point.

The sweeps are branch-free, so the workbook draws the same ones in formulas.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sidesxl.model.changes import Effects, Sweep
from sidesxl.model.result import DetectorResult
from sidesxl.stats import formulas
from sidesxl.stats.formulas import Values
from sidesxl.stats.optima import Stakes

POSITIONS = np.linspace(0, 1, 41)


@dataclass(frozen=True)
class Centre:
    """The operating point that the sweeps pass through."""

    base_rate: Values
    alpha: Values
    gamma: Values
    cost_ratio: Values


@dataclass(frozen=True)
class CapabilitySweep:
    """One chart of C_ID: an input along its axis, and a line for each of three levels."""

    x: Callable[[Centre, Values], Values]
    """The swept input at a position from 0 to 1."""
    levels: Callable[[Centre], tuple[Values, Values, Values]]
    rates: Callable[[Centre, Values, Values], tuple[Values, Values, Values]]
    """Base rate, alpha and gamma at an x and a level."""


def up_to_half(centre: Values, position: Values) -> Values:
    """A log scale from well below the centre up to 0.5."""
    lowest = np.where(centre > 0, np.minimum(centre / 100, 1e-5), 1e-7)
    return lowest * (0.5 / lowest) ** position


def _alphas(centre: Centre) -> tuple[Values, Values, Values]:
    return centre.alpha / 10, centre.alpha, np.clip(centre.alpha * 10, 1e-6, 1)


def cost_ratios(centre: Centre) -> tuple[Values, Values, Values]:
    """The cost ratios of the chart's lines: a tenth of the study's, its own, and ten times it."""
    return centre.cost_ratio / 10, centre.cost_ratio, centre.cost_ratio * 10


CAPABILITY_SWEEPS = {
    "base_rate": CapabilitySweep(
        lambda c, position: up_to_half(c.base_rate, position),
        _alphas,
        lambda c, x, level: (x, level, c.gamma),
    ),
    "alpha": CapabilitySweep(
        lambda c, position: up_to_half(c.alpha, position),
        lambda c: (c.gamma / 2, c.gamma, (1 + c.gamma) / 2),
        lambda c, x, level: (c.base_rate, x, level),
    ),
    "gamma": CapabilitySweep(
        lambda c, position: position,
        _alphas,
        lambda c, x, level: (c.base_rate, level, x),
    ),
}


def effects_around(detector: DetectorResult, stakes: Stakes) -> Effects:
    """How C_ID and cost move as each input leaves the detector's recommended point."""
    point, trace = detector.recommended, detector.trace
    centre = Centre(stakes.base_rate, point.alpha, point.gamma, stakes.cost_ratio)
    sweeps = {}
    for name, sweep in CAPABILITY_SWEEPS.items():
        x, levels = sweep.x(centre, POSITIONS), np.array(sweep.levels(centre))
        base_rate, alpha, gamma = sweep.rates(centre, x, levels[:, None])
        lines = formulas.cid(base_rate, alpha, formulas.no_worse_than_chance(alpha, gamma))
        sweeps[name] = Sweep(x, levels, lines)

    alpha, gamma = trace.alpha, 1 - trace.detection
    if len(alpha) == 1:
        alpha, gamma = up_to_half(point.alpha, POSITIONS), point.gamma
    levels, gamma = np.array(cost_ratios(centre)), formulas.no_worse_than_chance(alpha, gamma)
    lines = formulas.expected_cost(stakes.base_rate, alpha, gamma, levels[:, None])
    return Effects(detector.name, sweeps | {"cost_ratio": Sweep(alpha, levels, lines)})
