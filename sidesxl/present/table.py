"""The Table block: raw values, and how each column writes them as text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from math import isnan
from typing import Any, Literal

from sidesxl.stats.intervals import UNKNOWN, Interval
from sidesxl.text import figures

Kind = Literal[
    "text",
    "percent",
    "share",
    "whole_percent",
    "area",
    "figure",
    "money",
    "capability",
    "exact",
    "p",
]

_VAST = 1e9
"""A table with an amount this large writes its estimates as €2.6bn, so that it fits the page."""


class Layout(StrEnum):
    """How a table is set on a page."""

    PLAIN = "plain"
    COMPACT = "compact"
    """Low rows, with each interval beside its value and not under it."""
    HASHES = "hashes"
    """The last column holds hashes."""
    PROSE = "prose"
    """Every cell may run over several lines."""


@dataclass(frozen=True)
class Entry:
    """One cell, with its 95% interval if it has one."""

    value: str | float
    interval: Interval = UNKNOWN
    kind: Kind | None = None
    """How it is written, where that differs from the rest of its column."""


@dataclass(frozen=True)
class Column:
    """A heading and its cells. `kind` says how its numbers are written."""

    heading: str
    kind: Kind
    cells: tuple[Entry, ...]

    @property
    def has_intervals(self) -> bool:
        """Whether any cell has an interval."""
        return any(not isnan(cell.interval[0]) for cell in self.cells)

    @property
    def amounts(self) -> list[float]:
        """The sums of money in it."""
        values = (cell.value for cell in self.cells if (cell.kind or self.kind) == "money")
        return [value for value in values if not isinstance(value, str) and not isnan(value)]

    @property
    def is_empty(self) -> bool:
        """Whether every cell is blank or NaN."""
        return all(
            isnan(cell.value) if isinstance(cell.value, float) else cell.value == ""
            for cell in self.cells
        )


def column(heading: str, kind: Kind, values: Iterable[Any]) -> Column:
    """A column of these values, each of which is a text, a number or an Entry."""
    return Column(heading, kind, tuple(v if isinstance(v, Entry) else Entry(v) for v in values))


def _share(value: float) -> str:
    """A share to a tenth of a percent. Nearly all or nearly none never reads as all or none."""
    if 0 < value < 0.0005:
        return "< 0.1%"
    return "> 99.9%" if 0.9995 <= value < 1 else figures.percent(round(value, 3))


def whole_percent(value: float) -> str:
    """A share with no decimals, as a small test deserves, unless it would read as all or none."""
    if 0 < value < 0.005 or 0.99 < value < 1:
        return _share(value)
    if abs(value) < 0.1:
        return figures.percent(round(value + 1e-12, 2))
    return figures.percent(value, 2)


_STYLES: dict[Kind, Callable[[float], str]] = {
    "percent": figures.percent,
    "share": _share,
    "whole_percent": whole_percent,
    "capability": figures.fixed,
    "area": partial(figures.fixed, places=4),
    "exact": figures.exact,
    "p": lambda p: "< 0.0001" if p < 1e-4 else figures.figure(p, 2),
}


@dataclass(frozen=True)
class Table:
    """Columns of equal length under a title. A table with no rows is false, and so left out."""

    title: str
    columns: tuple[Column, ...]
    note: str = ""
    currency: str = ""
    marked_rows: tuple[int, ...] = ()
    layout: Layout = Layout.PLAIN
    shows_title: bool = True

    @classmethod
    def of(cls, title: str, *columns: Column | None, **rest: Any) -> "Table":
        """A table of those columns that have something to show. `rest` sets its other fields."""
        return cls(title, tuple(c for c in columns if c and not c.is_empty), **rest)

    def __len__(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    def with_texts(self, change: Callable[[str], str]) -> "Table":
        """The table with `change` applied to each cell that holds text."""

        def changed(cell: Entry) -> Entry:
            return replace(cell, value=change(cell.value)) if isinstance(cell.value, str) else cell

        return replace(
            self,
            columns=tuple(replace(c, cells=tuple(map(changed, c.cells))) for c in self.columns),
        )

    def without_intervals(self) -> "Table":
        """The table with its figures alone."""
        bare = (
            replace(each, cells=tuple(replace(cell, interval=UNKNOWN) for cell in each.cells))
            for each in self.columns
        )
        return replace(self, columns=tuple(bare))

    def shown(self) -> list[list[tuple[str, str]]]:
        """Row by row, each cell's value and interval as text."""
        is_vast = any(abs(amount) >= _VAST for each in self.columns for amount in each.amounts)
        texts = [self._shown(each, is_vast) for each in self.columns]
        return [list(row) for row in zip(*texts, strict=True)]

    def _shown(self, each: Column, is_vast: bool) -> list[tuple[str, str]]:
        # The short form has three digits, so it is used only where it loses none.
        is_short = is_vast and all(amount == figures.rounded(amount) for amount in each.amounts)
        money = partial(figures.short_money if is_short else figures.money, currency=self.currency)

        def texts(cell: Entry) -> tuple[str, str]:
            if isinstance(cell.value, str):
                return cell.value, ""
            kind = cell.kind or each.kind
            show = money if kind == "money" else _STYLES.get(kind, figures.figure)
            return show(cell.value), figures.span(cell.interval, show)

        return [texts(cell) for cell in each.cells]


def laid_out(table: Table | None, layout: Layout) -> Table | None:
    """The table in another layout, where there is a table."""
    return table and replace(table, layout=layout)
