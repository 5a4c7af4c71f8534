"""An audit's charts: one figure over the periods, and false alarms day by day."""

from collections.abc import Container, Mapping
from dataclasses import replace
from datetime import timedelta
from math import nan

import numpy as np

from sidesxl.audit.judging.trends import Shift, TrendPoint, without_intervals
from sidesxl.audit.pages.wording import LABELS
from sidesxl.audit.record import AlarmCount
from sidesxl.model.period import Period
from sidesxl.model.policy import Limit
from sidesxl.present.chart_specs import Line, LineChart, Mark, Scale, Shape, Unit
from sidesxl.stats.intervals import UNKNOWN


def trend_chart(
    key: Limit, points: list[TrendPoint], limit: float | None, changed: Container[str]
) -> LineChart:
    """A detector's figure by period. `changed` holds the periods in which an assumption changed."""
    points = _with_gaps(points)
    intervals = [point.interval for point in points]
    has_bars = any(low < high for low, high in intervals)
    if key is Limit.MIN_DETECTION:
        scale = Scale(unit=Unit.PERCENT, low=0, high=1.03)
    else:
        highest = max(np.nan_to_num(intervals).max(), limit or 0)
        scale = Scale(low=0, high=1.1 * highest or 1)
    real_changes = tuple(
        Mark(place, point.value, Shape.DIAMOND)
        for place, point in enumerate(points)
        if point.change in (Shift.BETTER, Shift.WORSE)
    )
    line = Line(
        LABELS[key],
        range(len(points)),
        [point.value for point in points],
        marks=real_changes,
        shows_points=True,
        whiskers=intervals if has_bars else (),
    )
    return LineChart(
        LABELS[key],
        f"{LABELS[key]} by period, with {'95% intervals and ' if has_bars else ''}the limit.",
        Scale(names=tuple(point.period for point in points)),
        scale,
        (line,),
        height=120,
        keyed=False,
        x_rules=tuple(place - 0.5 for place, p in enumerate(points) if p.period in changed),
        limit=limit,
    )


def _with_gaps(points: list[TrendPoint]) -> list[TrendPoint]:
    """The points, with an empty one for each period that has no report, to break the line."""
    known = {point.period: point for point in points}
    periods = Period.named(points[0].period).through(Period.named(points[-1].period))
    return [known.get(p.label) or TrendPoint(p.label, nan, UNKNOWN, None) for p in periods]


def year_chart(
    key: Limit, trends: Mapping[str, list[TrendPoint]], limit: float | None
) -> LineChart:
    """Every detector's own figure by period, with a diamond on each change beyond chance."""
    charts = [trend_chart(key, without_intervals(points), limit, ()) for points in trends.values()]
    # The second style is that of the limit.
    lines = tuple(
        replace(chart.lines[0], name=name, style=place + (place > 0))
        for place, (name, chart) in enumerate(zip(trends, charts, strict=True))
    )
    tallest = max(charts, key=lambda chart: chart.y.high or 0)
    return replace(tallest, alt=f"{LABELS[key]} by period.", lines=lines, keyed=len(lines) > 1)


def daily_chart(count: AlarmCount, limit: float | None) -> LineChart | None:
    """False alarms on each day. A day with no evidence is a break in the line, not a zero."""
    if len(count.by_day) < 2 or not any(count.exposure):
        return None
    alarms = np.where(np.array(count.exposure) > 0, count.by_day, np.nan)
    days, first = range(len(alarms)), count.first_day
    names = (f"{first + timedelta(n):%d %b}".lstrip("0") if first else f"Day {n + 1}" for n in days)
    # A limit on a rate that follows the traffic is not one on these counts.
    limit = limit if count.clean is None else None
    return LineChart(
        "False alarms by day",
        "False alarms on each day of the period.",
        Scale(names=tuple(names)),
        Scale(low=0, high=1.1 * max(*count.by_day, limit or 0) or 1),
        (Line("False alarms", days, alarms, shows_points=True),),
        height=95,
        keyed=False,
        limit=limit,
    )
