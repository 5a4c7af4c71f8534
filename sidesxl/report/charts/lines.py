"""Line charts."""

import numpy as np
from matplotlib.axes import Axes

from sidesxl.present.chart_specs import COLOURS, GREY, Line, LineChart, Mark, Shape
from sidesxl.report.charts.plot import DOTTED, INK, label_axis, new_axes

_MARKERS = {Shape.DIAMOND: "D", Shape.DOT: "o", Shape.CROSS: "x"}
_MOST_SHOWN_POINTS = 12
_NARROW = 300
"""A chart under this width has room for fewer ticks."""


def line_chart(chart: LineChart, width: float) -> Axes:
    """A line chart of this width in points. Its first line lies on top."""
    margins = (46 if chart.y.label else 38, 28 if chart.x.label else 15, 14, 8)
    axes = new_axes(width, chart.height, margins)
    left, right = _x_range(chart)
    for line in reversed(chart.lines):
        _line(axes, line, left if chart.x.log and left else -np.inf)
    for place in chart.x_rules:
        axes.axvline(place, color=INK, linewidth=0.5, linestyle=DOTTED)
    if chart.limit is not None:
        axes.axhline(chart.limit, color=COLOURS[1], linewidth=1, linestyle=(0, (4, 2)))
    if chart.baseline is not None:
        axes.axhline(chart.baseline, color=GREY, linewidth=1.4)
    if chart.x.log:
        axes.set_xscale("log")
    if chart.y.log:
        axes.set_yscale("log")
    axes.set_xlim(left, right)
    top = chart.y.high
    if top is None and chart.y.low == 0:
        top = max(axes.get_ylim()[1] * 1.04, 1e-300)
    axes.set_ylim(chart.y.low, top)
    # The upright axis comes first, since its labels may narrow the chart.
    label_axis(axes.yaxis, chart.y, 5)
    label_axis(axes.xaxis, chart.x, 5 if width < _NARROW else 9)
    return axes


def _x_range(chart: LineChart) -> tuple[float | None, float | None]:
    scale = chart.x
    if scale.names:
        return -0.6, len(scale.names) - 0.4
    if not scale.log:
        return scale.low, scale.high
    xs = np.concatenate([line.x for line in chart.lines])
    is_sparse = len(xs) < 30
    least = xs[xs > 0].min() if xs.any() else 1e-4
    left = least / 3 if is_sparse or xs.min() == 0 else least
    right = xs.max() * 1.5 if is_sparse else xs.max()
    return scale.low or left, scale.high or right or 1


def _line(axes: Axes, line: Line, edge: float) -> None:
    """Draws a line. What lies left of `edge` is drawn there, since a log axis has no 0."""
    x = np.maximum(line.x, edge)
    if len(line.band):
        low, high = np.array(line.band).T
        axes.fill_between(x, low, high, color=line.colour, alpha=0.18, linewidth=0)
    if len(line.whiskers):
        low, high = np.array(line.whiskers).T
        axes.vlines(x, low, high, color=line.colour, linewidth=0.7)
    marker = "s" if len(x) <= _MOST_SHOWN_POINTS or not line.joined else ""
    stroke = (0, line.dashes) if line.dashes else "-"
    axes.plot(
        x,
        line.y,
        color=line.colour,
        linestyle=stroke if line.joined else "none",
        linewidth=1.4,
        marker="o" if line.shows_points else marker,
        markersize=2.6,
    )
    for mark in line.marks:
        _mark(axes, max(mark.x, edge), mark, line)


def _mark(axes: Axes, x: float, mark: Mark, line: Line) -> None:
    marker, fill, rim, size = _MARKERS[mark.shape], line.colour, INK, 5.0
    if line.tag:
        marker, fill, rim, size = "o", "white", line.colour, 10.5
    elif mark.shape is Shape.DIAMOND:
        fill, size = "white", 7
    axes.plot(x, mark.y, marker, mfc=fill, mec=rim, ms=size, mew=0.9, clip_on=False, zorder=4)
    if line.tag:
        tag = axes.text(x, mark.y, line.tag, ha="center", va="center_baseline", zorder=4)
        tag.set(size=6.5, weight="bold")
