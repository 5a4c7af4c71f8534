"""From a detector's two rates and their limits to the cost of a year and its margins."""

from dataclasses import dataclass

import numpy as np

from sidesxl.model.performance import Performance
from sidesxl.model.policy import Limit
from sidesxl.stats.annual import Exposure
from sidesxl.stats.formulas import Step, Values, inline
from sidesxl.stats.intervals import paired_margin

CLOSE = 1e-9
"""Figures within this relative distance are equal, on any computer."""


@dataclass(frozen=True)
class Costing:
    """A detector's cost a year, price included, and how far each rate's limits could move it."""

    cost: Values
    as_tested: Values
    """The cost before the charge for having chosen the threshold on the test."""
    attack_up: Values
    attack_down: Values
    noise_up: Values
    noise_down: Values
    share_read: Values
    is_within_capacity: Values
    """Whether analysts can read every alert, even at the upper limit of its false alarms."""

    @property
    def low(self) -> Values:
        """The lower 95% limit of the cost. Independent margins add in quadrature (MOVER)."""
        return self.as_tested - np.hypot(self.attack_down, self.noise_down)

    @property
    def high(self) -> Values:
        """The upper 95% limit of the cost."""
        return self.cost + np.hypot(self.attack_up, self.noise_up)


def costed(exposure: Exposure, charge: Values, seen: Performance, step: Step = inline) -> Costing:
    """Cost a detector at its two rates, and at each of their limits.

    `charge` is the price and set-up of a year, or 0 where they cannot count.
    """

    def cost_at(case: str, detection: Values, false_alarms: Values) -> Values:
        read = step(f"Share read, {case}", exposure.share_read(detection, false_alarms))
        return step(
            f"Cost a year, {case}", charge + exposure.parts(detection, false_alarms, read).total
        )

    cost = cost_at("as judged", seen.corrected, seen.false_alarms)
    tested = cost_at("as tested", seen.detection, seen.false_alarms)
    fewest = cost_at("fewest caught", seen.corrected_low, seen.false_alarms)
    most = cost_at("most caught", seen.detection_high, seen.false_alarms)
    loudest = cost_at("most false alarms", seen.corrected, seen.false_alarms_high)
    quietest = cost_at("fewest false alarms", seen.detection, seen.false_alarms_low)
    return Costing(
        cost,
        tested,
        step("Rise if it catches fewer", fewest - cost),
        step("Fall if it catches more", tested - most),
        step("Rise if it is louder", loudest - cost),
        step("Fall if it is quieter", tested - quietest),
        step("Share of alerts read", exposure.share_read(seen.corrected, seen.false_alarms)),
        step(
            "Surely within capacity",
            exposure.alerts(1, seen.false_alarms_high) <= exposure.capacity,
        ),
    )


def catch_margin(
    only_first: Values, only_second: Values, trials: Values, seen_gap: Values, step: Step = inline
) -> Values:
    """How much more of the attacks the second may catch, against the first, than it seems to.

    The shares are of the attacks that both were tested on. `seen_gap` is the second's own
    detection less the first's, which differs from theirs if either sat out some attacks.
    """
    upper = only_second - only_first + paired_margin(only_second, only_first, trials, step)
    return np.maximum(upper - seen_gap, 0)


def breaks(limit: Limit, allowed: Values, measured: Values) -> Values:
    """Whether a measured figure lies on the wrong side of a limit."""
    if limit.is_ceiling:
        return measured > allowed + CLOSE * abs(allowed)
    return measured < allowed - CLOSE * abs(allowed)
