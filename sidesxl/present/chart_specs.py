"""Charts as data. `report.charts` draws any of them, and knows nothing of what they show.

Heights are in points. A chart's width follows from its place in a `Figure`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from sidesxl.stats.intervals import Interval

COLOURS = ("#14507a", "#c8551b", "#2e8b6b", "#7a3e9d", "#a07c00", "#4b5563")
GREY = "#c3cad2"
_DASHES = {"solid": (), "dash": (4, 2), "dash_dot": (5, 1.5, 1, 1.5), "round_dot": (1, 1.5)}
"""By XlsxWriter's name for each: lengths of ink and gap, in line widths."""
Numbers = Sequence[float] | NDArray[np.number]


class Unit(StrEnum):
    """How the numbers along an axis are written."""

    NUMBER = "number"
    PERCENT = "percent"
    MONEY = "money"


@dataclass(frozen=True)
class Scale:
    """One axis. An end that is None follows the data."""

    label: str = ""
    unit: Unit = Unit.NUMBER
    currency: str = ""
    log: bool = False
    low: float | None = None
    high: float | None = None
    names: tuple[str, ...] = ()
    """Written at 0, 1, 2 and so on, in place of numbers."""


class Shape(StrEnum):
    """The symbol of a marked point."""

    DIAMOND = "diamond"
    DOT = "dot"
    CROSS = "cross"


@dataclass(frozen=True)
class Mark:
    """A point that is picked out on a line. It stands in the key if it has a label."""

    x: float
    y: float
    shape: Shape = Shape.DOT
    label: str = ""


@dataclass(frozen=True)
class Line:
    """One series of a line chart."""

    name: str
    x: Numbers
    y: Numbers
    style: int | None = 0
    """Chooses the colour and the dashes. None draws it in the background."""
    marks: tuple[Mark, ...] = ()
    tag: str = ""
    """A short text, such as a rank, that is written in its marks and in the key."""
    joined: bool = True
    shows_points: bool = False
    """A dot at every point, however many there are."""
    band: Sequence[Interval] = ()
    whiskers: Sequence[Interval] = ()

    @property
    def colour(self) -> str:
        """Its colour, as #rrggbb."""
        return GREY if self.style is None else line_style(self.style)[0]

    @property
    def dashes(self) -> tuple[float, ...]:
        """Lengths of ink and gap, in line widths. Empty for a solid line."""
        return _DASHES[line_style(self.style or 0)[1]]


@dataclass(frozen=True)
class _Described:
    title: str
    alt: str
    """What the chart shows, for a reader who cannot see it."""


@dataclass(frozen=True)
class LineChart(_Described):
    """Lines against two axes, with any straight rules across them."""

    x: Scale
    y: Scale
    lines: tuple[Line, ...]
    height: float = 150
    keyed: bool = True
    """Whether a key names the lines."""
    x_rules: tuple[float, ...] = ()
    """Dotted upright rules."""
    limit: float | None = None
    """A dashed level line."""
    baseline: float | None = None
    """A grey level line."""


@dataclass(frozen=True)
class Series:
    """Bars or steps of one colour. It stands in the key if it has a name."""

    name: str
    values: Numbers
    colour: str


@dataclass(frozen=True)
class _Bars(_Described):
    scale: Scale
    names: tuple[str, ...]
    series: tuple[Series, ...]


@dataclass(frozen=True)
class StackedBars(_Bars):
    """A bar for each name, in parts, with a whisker where its interval is known."""

    short_names: tuple[str, ...]
    """Used where the bars are too many to carry their names."""
    whiskers: tuple[Interval, ...] = ()


class GroupedBars(_Bars):
    """For each name, a bar of each series, side by side."""


@dataclass(frozen=True)
class Tornado(_Bars):
    """For each name, bars from `centre` to its value in the low and in the high series."""

    centre: float


@dataclass(frozen=True)
class TimelineChart(_Described):
    """Alerts in equal steps of a period, stacked, under the times of attacks caught and missed."""

    x_label: str
    y_label: str
    start: datetime
    end: datetime
    series: tuple[Series, ...]
    caught: tuple[datetime, ...]
    missed: tuple[datetime, ...]


@dataclass(frozen=True)
class TreeChoice:
    """A decision, and the two ways that it can turn out."""

    label: str
    is_best: bool
    outcomes: tuple[str, str]


@dataclass(frozen=True)
class DecisionTree(_Described):
    """Two branches of chance by their labels, each with the two decisions that are then open."""

    branches: dict[str, tuple[TreeChoice, ...]]


ChartSpec = LineChart | StackedBars | GroupedBars | Tornado | TimelineChart | DecisionTree


def line_style(index: int) -> tuple[str, str]:
    """The colour and dash of the nth line. Neighbours differ in both, for a greyscale printer."""
    return COLOURS[index % len(COLOURS)], list(_DASHES)[(index + index // 12) % len(_DASHES)]
