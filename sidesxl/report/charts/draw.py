"""Any chart's specification as SVG or PNG, with what its key must show.

Matplotlib is loaded only when a chart is drawn, so a letter or a pack does not wait for it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from sidesxl.present.chart_specs import (
    ChartSpec,
    DecisionTree,
    GroupedBars,
    Line,
    LineChart,
    Mark,
    StackedBars,
    TimelineChart,
    Tornado,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDE, _HALF = 500, 243
"""Widths in points: the page's text column, and one of two charts side by side."""


@dataclass(frozen=True, kw_only=True)
class Key:
    """What a chart's key must show."""

    lines: tuple[Line, ...] = ()
    marks: tuple[Mark, ...] = ()
    fills: Mapping[str, str] = field(default_factory=dict)
    """Colours, by name."""
    signs: tuple[str, ...] = ()


def draw(chart: ChartSpec, half: bool = False) -> SimpleNamespace:
    """For templates: a chart's `title`, `alt` and `svg`, and the fields of its Key."""
    body = _svg(chart, _HALF if half else _WIDE).removeprefix("<svg")
    svg = Markup(f'<svg role="img" aria-label="{escape(chart.alt)}"{body}')
    return SimpleNamespace(title=chart.title, alt=chart.alt, svg=svg, **vars(key_of(chart)))


def draw_png(chart: ChartSpec, width: float) -> tuple[bytes, set[str]]:
    """A chart as a PNG of this width in points, and the characters that no installed font has."""
    from sidesxl.report.charts.plot import chart_style, png_of

    with chart_style():
        return png_of(_axes(chart, width))


def key_of(chart: ChartSpec) -> Key:
    """The key to a chart: those of its lines, marks and colours that have names."""
    if isinstance(chart, DecisionTree):
        return Key()
    if isinstance(chart, LineChart):
        marks = tuple(mark for line in chart.lines for mark in line.marks if mark.label)
        return Key(lines=chart.lines if chart.keyed else (), marks=marks)
    fills = {series.name: series.colour for series in chart.series if series.name}
    if isinstance(chart, TimelineChart):
        return Key(fills=fills, signs=("▼ Attack caught", "× Attack missed"))
    return Key(fills=fills)


def _svg(chart: ChartSpec, width: float) -> str:
    from sidesxl.report.charts.plot import chart_style, svg_of

    with chart_style():
        return svg_of(_axes(chart, width))


def _axes(chart: ChartSpec, width: float) -> "Axes":
    from sidesxl.report.charts import bars, lines, tree

    match chart:
        case LineChart():
            return lines.line_chart(chart, width)
        case StackedBars():
            return bars.stacked_bars(chart, width)
        case GroupedBars():
            return bars.grouped_bars(chart, width)
        case Tornado():
            return bars.tornado(chart, width)
        case TimelineChart():
            return bars.timeline(chart, width)
        case DecisionTree():
            return tree.decision_tree(chart, width)
