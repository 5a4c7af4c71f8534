"""Detection and false alarms period by period, and which changes go beyond chance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from math import isnan

from sidesxl.audit.judging.estimates import estimate
from sidesxl.audit.judging.rolling import Pool, Span, pooled_alarms
from sidesxl.audit.record import Measurement
from sidesxl.model.environment import Environment
from sidesxl.model.period import Period
from sidesxl.model.policy import Limit
from sidesxl.stats.intervals import Interval

BASELINE_PERIODS = 6
TRENDS = (Limit.MIN_DETECTION, Limit.MAX_FALSE_ALARMS_PER_DAY)


class Shift(StrEnum):
    """How a period compares with those before it."""

    BETTER = auto()
    WORSE = auto()
    NOISE = auto()


@dataclass(frozen=True)
class TrendPoint:
    """One period's own figure."""

    period: str
    value: float
    interval: Interval
    change: Shift | None
    """None where there is nothing to compare."""


def own_span(period: Period, found: Measurement, zone: str) -> Span:
    """What the period itself showed: no test of an earlier one, and no faulty evidence."""
    if found.fault:
        return Span(1, Pool(), None)
    start = period.bounds(zone)[0]
    tests = Pool(tuple(test for test in found.tests if not test.at or test.at >= start))
    return Span(1, tests, pooled_alarms([found.false_alarms] if found.false_alarms else []))


def trend(
    key: Limit, measured: Sequence[tuple[Period, Measurement]], zone: str, environment: Environment
) -> list[TrendPoint]:
    """A detector's own figure in each period, and whether it changed by more than chance.

    Every period is restated at today's assumptions, so only the evidence moves the line.
    """
    points: list[TrendPoint] = []
    earlier: list[tuple[Span, Measurement]] = []
    for period, found in measured:
        span = own_span(period, found, zone)
        now, change = estimate(key, span, environment), None
        if not isnan(now.value):
            if recent := earlier[-BASELINE_PERIODS:]:
                baseline = Span(
                    len(recent),
                    Pool(tuple(run for each, _ in recent for run in each.tests.runs)),
                    pooled_alarms([m.false_alarms for _, m in recent if m.false_alarms]),
                )
                change = _shift(key, span, baseline, environment)
                # More or fewer storms than usual are no change in the detector.
                calm, calm_before = span.without_storms(), baseline.without_storms()
                if change is not _shift(key, calm, calm_before, environment):
                    change = Shift.NOISE
            earlier.append((span, found))
        points.append(TrendPoint(period.label, now.value, now.interval, change))
    return points


def without_intervals(points: Sequence[TrendPoint]) -> list[TrendPoint]:
    """The same points as exact figures."""
    return [replace(point, interval=(point.value, point.value)) for point in points]


def _shift(key: Limit, span: Span, baseline: Span, environment: Environment) -> Shift:
    """How a period compares with its baseline. A change is real if their intervals lie apart."""
    now, before = estimate(key, span, environment), estimate(key, baseline, environment)
    if now.interval[0] > before.interval[1]:
        return Shift.WORSE if key.is_ceiling else Shift.BETTER
    if now.interval[1] < before.interval[0]:
        return Shift.BETTER if key.is_ceiling else Shift.WORSE
    return Shift.NOISE
