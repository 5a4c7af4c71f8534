"""What a result says of a detector's settings: one at a time, and as a curve."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import nan

from sidesxl.stats.curves import Curve
from sidesxl.stats.intervals import UNKNOWN, Interval
from sidesxl.stats.optima import Floats


@dataclass(frozen=True)
class Intervals:
    """The 95% intervals of a Point."""

    alpha: Interval = UNKNOWN
    gamma: Interval = UNKNOWN
    cid: Interval = UNKNOWN
    expected_cost: Interval = UNKNOWN
    annual_cost: Interval = UNKNOWN
    false_alarms_per_day: Interval = UNKNOWN
    ppv: Interval = UNKNOWN
    method: str | None = None


@dataclass(frozen=True)
class Branch:
    """One report of the detector in the decision tree. Costs are given that report."""

    probability: float
    attack: float
    cost_to_respond: float
    cost_to_ignore: float
    respond: bool


@dataclass(frozen=True)
class Point:
    """One setting of a detector, before any limit on the alerts that can be read."""

    threshold: float
    alpha: float
    gamma: float
    cid: float
    cost_weighted_capability: float
    ppv: float
    npv: float
    expected_cost: float
    action: str | None
    alerts_per_day: float
    false_alarms_per_day: float
    annual_cost: float
    intervals: Intervals
    tree: Mapping[str, Branch]
    is_beyond_the_test: bool = False
    """Whether its test had too few clean events to show so few false alarms."""

    @property
    def detection(self) -> float:
        return 1 - self.gamma


@dataclass(frozen=True)
class TradeOff:
    """What each optimum gives up against the other."""

    extra_cost: float
    extra_annual_cost: float
    lost_capability: float


@dataclass(frozen=True)
class PartialAuc:
    """The area under the ROC up to `max_alpha`."""

    max_alpha: float
    value: float
    mean_detection: float
    interval: Interval
    """The 95% interval of `mean_detection`."""
    method: str | None


@dataclass(frozen=True)
class Auc:
    """The area under the ROC, with DeLong's interval and one that holds in small tests."""

    value: float = nan
    low: float = nan
    high: float = nan
    method: str | None = None
    cautious: Interval = UNKNOWN
    partial: PartialAuc | None = None


@dataclass(frozen=True)
class Trace:
    """A detector's settings, thinned for drawing."""

    alpha: Floats
    detection: Floats
    cid: Floats
    expected_cost: Floats
    settings: int | None
    """How many settings there were before thinning; None for a formula."""


@dataclass(frozen=True)
class FittedCurve:
    """The formula that best fits a table of points, and its optima."""

    curve: Curve
    rms_error: float
    errors_by_form: Mapping[str, float]
    max_capability: Point
    min_cost: Point
    measured_alpha: Interval
    outside_measured_range: tuple[str, ...]
    trace: Trace
