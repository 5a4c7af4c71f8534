"""Charts as data. `sidesxl.report.draw` draws any of them, and knows nothing of what they show.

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
DASHES = ("solid", "dash", "dash_dot", "round_dot")

Numbers = Sequence[float] | NDArray[np.number]
GREY = "#c3cad2"
_DASH_PATTERNS = {"solid": (), "dash": (4, 2), "dash_dot": (5, 1.5, 1, 1.5), "round_dot": (1, 1.5)}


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
        """As #rrggbb."""
        return GREY if self.style is None else line_style(self.style)[0]

    @property
    def dashes(self) -> tuple[float, ...]:
        """Lengths of ink and gap, in line widths. Empty for a solid line."""
        return _DASH_PATTERNS[line_style(self.style or 0)[1]]


@dataclass(frozen=True)
class LineChart:
    """Lines against two axes, with any straight rules across them."""

    title: str
    alt: str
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
class StackedBars:
    """A bar for each name, in parts, with a whisker where its interval is known."""

    title: str
    alt: str
    scale: Scale
    names: tuple[str, ...]
    short_names: tuple[str, ...]
    """Used where the bars are too many to carry their names."""
    series: tuple[Series, ...]
    whiskers: tuple[Interval, ...] = ()


@dataclass(frozen=True)
class GroupedBars:
    """For each name, a bar of each series."""

    title: str
    alt: str
    scale: Scale
    names: tuple[str, ...]
    series: tuple[Series, ...]


@dataclass(frozen=True)
class Tornado:
    """For each name, bars from `centre` to its value in the low and in the high series."""

    title: str
    alt: str
    scale: Scale
    names: tuple[str, ...]
    series: tuple[Series, Series]
    centre: float


@dataclass(frozen=True)
class Moments:
    """Times that are marked above a timeline."""

    name: str
    times: tuple[datetime, ...]


@dataclass(frozen=True)
class TimelineChart:
    """Counts in equal steps of a period, stacked, with hits and misses marked above them."""

    title: str
    alt: str
    x_label: str
    y_label: str
    start: datetime
    end: datetime
    series: tuple[Series, ...]
    hits: Moments
    misses: Moments


@dataclass(frozen=True)
class TreeChoice:
    """A decision, and the two ways that it can turn out."""

    label: str
    is_best: bool
    outcomes: tuple[str, str]


@dataclass(frozen=True)
class TreeBranch:
    """What chance brings, and the two decisions that are then open."""

    label: str
    choices: tuple[TreeChoice, ...]


@dataclass(frozen=True)
class DecisionTree:
    """Two branches of chance, each with two decisions."""

    title: str
    alt: str
    branches: tuple[TreeBranch, ...]


ChartSpec = LineChart | StackedBars | GroupedBars | Tornado | TimelineChart | DecisionTree


def line_style(index: int) -> tuple[str, str]:
    """Colour and dash. Neighbours differ in both, so that greyscale tells them apart too."""
    return COLOURS[index % len(COLOURS)], DASHES[(index + index // 12) % len(DASHES)]
