"""Bar charts: stacked, grouped, the tornado, and the timeline of alerts."""

from math import isnan
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from sidesxl.present.chart_specs import GroupedBars, StackedBars, TimelineChart, Tornado
from sidesxl.report.charts.plot import DOTTED, INK, label_axis, new_axes

_MOST_NAMED_BARS = 7
_RIM: dict[str, Any] = {"edgecolor": INK, "linewidth": 0.3}


def stacked_bars(chart: StackedBars, width: float) -> Axes:
    """Stacked bars. A few lie flat under their names; many stand over their short names."""
    stacks = np.array([series.values for series in chart.series], float)
    stacks = np.where(np.isnan(stacks.sum(axis=0)), 0, stacks)
    places = np.arange(len(chart.names))
    is_flat = len(places) <= _MOST_NAMED_BARS
    if is_flat:
        axes = new_axes(width, 16 + 22 * len(places), (12, 14, 22, 0))
    else:
        axes = new_axes(width, 96, (42, 15, 4, 6))
    bar, thickness = (axes.barh, 0.42) if is_flat else (axes.bar, 0.7)
    starts = stacks.cumsum(axis=0) - stacks
    for series, values, start in zip(chart.series, stacks, starts, strict=True):
        bar(places, values, thickness, start, color=series.colour, **_RIM)
    for place, interval in enumerate(chart.whiskers):
        if not isnan(interval[0]):
            x, y = (interval, (place, place)) if is_flat else ((place, place), interval)
            axes.plot(x, y, color=INK, lw=1, marker="|" if is_flat else "_", ms=5)
    if is_flat:
        label_axis(axes.xaxis, chart.scale, 6)
        for place, name in enumerate(chart.names):
            axes.annotate(name, (0, place - 0.32), (4, 0), textcoords="offset points", size=8)
        axes.set(yticks=[], ylim=(places[-1] + 0.35, -0.75))
    else:
        label_axis(axes.yaxis, chart.scale, 4)
        axes.set_xticks(places, chart.short_names)
        axes.set_xlim(-0.6, places[-1] + 0.6)
    return axes


def grouped_bars(chart: GroupedBars, width: float) -> Axes:
    """Flat bars in groups, with the first name at the top."""
    places, count = np.arange(len(chart.names)), len(chart.series)
    axes = new_axes(width, 24 + 17 * len(places), (62, 16, 14, 4))
    for index, series in enumerate(chart.series):
        offset = 0.8 * ((index + 0.5) / count - 0.5)
        axes.barh(places + offset, series.values, 0.7 / count, color=series.colour)
    axes.set_yticks(places, chart.names)
    axes.set_ylim(len(places) - 0.5, -0.5)
    label_axis(axes.xaxis, chart.scale, 4)
    return axes


def tornado(chart: Tornado, width: float) -> Axes:
    """A tornado chart, with a solid rule at zero and a dotted one at its centre."""
    places = np.arange(len(chart.names))
    axes = new_axes(width, 38 + 21 * len(places), (88, 28, 16, 4))
    for series, offset in zip(chart.series, (-0.16, 0.16), strict=True):
        lengths = np.subtract(series.values, chart.centre)
        axes.barh(places + offset, lengths, 0.32, chart.centre, color=series.colour, **_RIM)
    axes.axvline(0, color=INK, linewidth=1)
    axes.axvline(chart.centre, color=INK, linewidth=0.5, linestyle=DOTTED)
    axes.use_sticky_edges = False
    axes.set_yticks(places, chart.names)
    axes.set_ylim(places[-1] + 0.6, -0.6)
    label_axis(axes.xaxis, chart.scale, 9)
    return axes


def timeline(chart: TimelineChart, width: float) -> Axes:
    """Stacked steps, under triangles for the attacks caught and crosses for those missed."""
    tops = np.cumsum([series.values for series in chart.series], axis=0)
    edges = np.linspace(dates.date2num(chart.start), dates.date2num(chart.end), tops.shape[1] + 1)
    axes = new_axes(width, 115, (46, 26, 14, 4))
    for heights, series in zip(tops[::-1], chart.series[::-1], strict=True):
        axes.stairs(heights, edges, fill=True, color=series.colour)
    top = max(tops.max(), 1) * 1.2
    for times, marker, level in ((chart.caught, "v", 0.95), (chart.missed, "x", 0.86)):
        axes.plot(
            dates.date2num(times), [top * level] * len(times), marker, color=INK, ms=4, mew=0.9
        )
    locator = dates.AutoDateLocator(maxticks=9)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, show_offset=False))
    axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    axes.set(xlim=edges[[0, -1]], ylim=(0, top), xlabel=chart.x_label, ylabel=chart.y_label)
    axes.yaxis.grid(True)
    return axes
