"""What all charts share: their look, their axes, and saving them as PNG or as SVG with text."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis, YAxis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from sidesxl.present.chart_specs import Scale, Unit
from sidesxl.report.charts.fonts import USUAL_FAMILIES, families_for
from sidesxl.report.widths import ems
from sidesxl.text.figures import figure, percent, rounded, short_money

INK = "#1f2933"
DOTTED = (0, (1, 2))
LEFT_TO_RIGHT = "\N{LEFT-TO-RIGHT MARK}"
"""Put first, it orders the words of a mixed name as the English text around a chart does."""

_DOTS_AN_INCH = 250
_TYPE_SIZE, _GAP = 7.5, 5
_STEPS = [1, 2, 2.5, 5, 10]
_LONGEST_NUMBER = 8
_RARE = 0.9e-6
"""An axis with a smaller share reads "1 in 10m", since nobody can count the zeros of 0.00001%."""
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "sidesxl",
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.sans-serif": list(USUAL_FAMILIES),
    "font.size": _TYPE_SIZE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#7b8794",
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.labelcolor": INK,
    "grid.color": "#e4e7eb",
    "grid.linewidth": 0.5,
    "text.color": INK,
    "xtick.color": "#52606d",
    "ytick.color": "#52606d",
    "xtick.bottom": False,
    "ytick.left": False,
    "xtick.major.pad": 0,
    "ytick.major.pad": 0,
}


@contextmanager
def chart_style() -> Iterator[None]:
    """Our look, whatever the user's matplotlibrc says. Charts are made and saved within it."""
    with mpl.rc_context(mpl.rcParamsDefault | _STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def new_axes(width: float, height: float, margins: tuple[float, float, float, float]) -> Axes:
    """Axes to draw on. All is in points; the margins are left, bottom, right and top."""
    left, bottom, right, top = margins
    box = (left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height)
    return Figure(figsize=(width / 72, height / 72)).add_axes(box)


def svg_of(axes: Axes) -> str:
    """The <svg> element of the axes' figure, the same on every run."""
    text, sheet = io.StringIO(), axes.figure
    assert isinstance(sheet, Figure)
    sheet.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return "<svg" + re.sub(r'<g id="[^"]*"', "<g", text.getvalue().partition("<svg")[2])


def png_of(axes: Axes) -> tuple[bytes, set[str]]:
    """The axes' figure as a PNG, and the characters in it that no installed font has."""
    png, sheet, missing = io.BytesIO(), axes.figure, set[str]()
    assert isinstance(sheet, Figure)
    for text in sheet.findobj(Text):
        if not text.get_text().isascii():
            families, lacking = families_for(text.get_text())
            text.set(fontfamily=families, text=LEFT_TO_RIGHT + text.get_text())
            missing |= lacking
    sheet.savefig(png, format="png", dpi=_DOTS_AN_INCH, metadata={"Software": None})
    return png.getvalue(), missing


def label_axis(axis: Axis, scale: Scale, ticks: int) -> None:
    """Gives an axis its label, up to about `ticks` ticks, and grid lines. Set its limits first."""
    axis.set_label_text(scale.label)
    if scale.names:
        places = range(len(scale.names))[:: -(len(scale.names) // 4 + 1)]
        axis.set_ticks(places, [scale.names[place] for place in places])
        return
    axis.set_minor_locator(NullLocator())
    axis.grid(True)
    for count in range(ticks, 0, -1):
        labels = _ticks(axis, scale, count)
        axis.set_ticks(list(labels), list(labels.values()))
        if isinstance(axis, YAxis):
            _make_room_on_the_left(axis, labels.values(), bool(scale.label))
            break
        # Ticks that lie very close together would round to the same label.
        if len(set(labels.values())) == len(labels) and _stand_apart(axis, labels):
            break


def _ticks(axis: Axis, scale: Scale, count: int) -> dict[float, str]:
    """The label of each tick, by its place on the axis."""
    locator = LogLocator(numticks=count + 1) if scale.log else MaxNLocator(count, steps=_STEPS)
    locator.set_axis(axis)
    low, high = sorted(axis.get_view_interval())
    slack = 1e-9 * (low if scale.log else high - low)
    places = [float(at) for at in locator() if low - slack <= at <= high * (1 + 1e-9) + slack]
    if scale.unit is Unit.MONEY:
        return {at: short_money(at, scale.currency) for at in places}
    if scale.unit is Unit.NUMBER:
        return {at: _short(at) for at in places}
    if scale.log and min(places, default=1) < _RARE:
        return {at: f"1 in {short_money(rounded(1 / at))}" for at in places}
    return {at: percent(at) for at in places}


def _short(value: float) -> str:
    text = figure(value)
    if len(text) <= _LONGEST_NUMBER:
        return text
    return short_money(value) if abs(value) > 1 else f"{value:.2g}".replace("e-0", "e-")


def _stand_apart(axis: Axis, labels: dict[float, str]) -> bool:
    """Whether a gap is left between each two labels of a level axis."""
    axes = axis.axes
    points = [72 * axes.transData.transform((at, 1))[0] / axes.figure.dpi for at in labels]
    halves = [_TYPE_SIZE * ems(text) / 2 for text in labels.values()]
    return all(
        right - left >= first + second + _GAP
        for (left, first), (right, second) in pairwise(zip(points, halves, strict=True))
    )


def _make_room_on_the_left(axis: Axis, labels: Iterable[str], has_title: bool) -> None:
    axes = axis.axes
    needed = _TYPE_SIZE * (max(map(ems, labels), default=0) + (2.3 if has_title else 0.7))
    box, left = axes.get_position(), needed * axes.figure.dpi / 72 / axes.figure.bbox.width
    if left > box.x0:
        axes.set_position((left, box.y0, box.x1 - left, box.height))
