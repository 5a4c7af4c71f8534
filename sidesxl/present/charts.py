"""The line charts that the report and the workbook share, and how the report fills them in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isnan

import numpy as np

from sidesxl.model.point_results import Point, Trace
from sidesxl.model.result import DetectorResult, Result
from sidesxl.present import words
from sidesxl.present.chart_specs import COLOURS, Line, LineChart, Mark, Scale, Shape, Unit

_SHAPES = {"max_capability": Shape.DIAMOND, "min_cost": Shape.DOT, "recommended": Shape.CROSS}


@dataclass(frozen=True)
class Axis:
    """One axis of a shared chart. `column` names the figures that are drawn along it."""

    column: str
    label: str
    log: bool = False
    percent: bool = False


@dataclass(frozen=True)
class Chart:
    """What the report and the workbook both call a chart and its axes."""

    title: str
    alt: str
    x: Axis
    y: Axis
    level: str = ""
    """In a sweep, the symbol of the input that differs from one line to the next."""


_ALPHA = Axis("alpha", "False-positive rate α", log=True, percent=True)
_CID = Axis("cid", "Capability (C_ID)")
_COST = Axis("expected_cost", "Cost per event, in false alarms")

ROC = Chart(
    "Detection against false alarms (ROC)",
    "Detection rate against false-positive rate, on a log axis.",
    _ALPHA,
    Axis("detection", "Attacks caught", percent=True),
)
CAPABILITY = Chart(
    "Capability along the ROC",
    "C_ID against false-positive rate, with the highest C_ID and the least cost marked.",
    _ALPHA,
    _CID,
)
COST = Chart(
    "Cost along the ROC",
    "Expected cost against false-positive rate, with the highest C_ID and the least cost marked.",
    _ALPHA,
    _COST,
)
SAVINGS = Chart(
    "Saving against cost ratio",
    "Each detector's saving on having none, at its best setting for each cost ratio.",
    Axis(
        "cost_ratio", "Cost ratio: how many false alarms cost as much as a missed attack", log=True
    ),
    Axis("saving", "Saving against having no detector", percent=True),
)
SWEEPS = {
    "base_rate": Chart(
        "Effect of the base rate",
        "C_ID against base rate for three false-positive rates.",
        Axis(
            "base_rate", "Base rate B: the share of events that are attacks", log=True, percent=True
        ),
        _CID,
        "α",
    ),
    "alpha": Chart(
        "Effect of false positives",
        "C_ID against false-positive rate for three false-negative rates.",
        _ALPHA,
        _CID,
        "γ",
    ),
    "gamma": Chart(
        "Effect of false negatives",
        "C_ID against false-negative rate for three false-positive rates.",
        Axis("gamma", "False-negative rate γ", percent=True),
        _CID,
        "α",
    ),
    "cost_ratio": Chart(
        "Effect of the cost ratio",
        "Expected cost against false-positive rate for three cost ratios.",
        _ALPHA,
        Axis("expected_cost", _COST.label, log=True),
        "C",
    ),
}


def _scale(axis: Axis) -> Scale:
    return Scale(axis.label, Unit.PERCENT if axis.percent else Unit.NUMBER, log=axis.log)


def line_chart(chart: Chart, lines: Sequence[Line], height: float, now: float = 0) -> LineChart:
    """A shared chart with these lines. `now` puts an upright rule at the study's own value of x."""
    x, y = _scale(chart.x), _scale(chart.y)
    if chart.x.column == "alpha" and max(np.max(line.x) for line in lines) > 0.1:
        x = replace(x, high=1)
    if not y.log:
        y = replace(y, low=0, high=1.03 if chart.y.percent else None)
    rules = (now,) if now > 0 else ()
    return LineChart(chart.title, chart.alt, x, y, tuple(lines), height, x_rules=rules)


def traced(chart: Chart, name: str, trace: Trace, style: int | None, **optima: Point) -> Line:
    """A line through a detector's settings, along the chart's axes, with these optima marked."""
    x, y = chart.x.column, chart.y.column
    marks = tuple(
        Mark(getattr(point, x), getattr(point, y), _SHAPES[key], words.OPTIMA[key])
        for key, point in optima.items()
    )
    return Line(name, getattr(trace, x), getattr(trace, y), style, marks)


def style_of(detector: DetectorResult) -> int | None:
    """The style of a detector's line: a colour for the best few, and None (grey) for the rest."""
    rank = detector.standing.rank
    return rank - 1 if rank <= len(COLOURS) else None


def drawable(result: Result) -> list[DetectorResult]:
    """The detectors whose evidence gives both error rates, best first."""
    return [detector for detector in result.ranked if not isnan(detector.recommended.cid)]
