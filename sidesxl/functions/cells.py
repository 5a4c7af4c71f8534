"""Between cells and numbers. A fault in one cell is an error value in that cell alone.

Cells are rows of values. An error is its text, such as "#NUM!"; the VBA wrapper makes it real.
"""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from sidesxl.stats.formulas import Values
from sidesxl.stats.optima import Floats
from sidesxl.stats.ranges import Range
from sidesxl.text.names import folded

Cells: TypeAlias = Any
Allowed = Range | tuple[str, ...]
"""A range of numbers, or words, which are read as their position."""

ERROR_NUMBERS = {
    "#NULL!": 2000,
    "#DIV/0!": 2007,
    "#VALUE!": 2015,
    "#REF!": 2023,
    "#NAME?": 2029,
    "#NUM!": 2036,
    "#N/A": 2042,
}
VALUE, NUM, NOT_AVAILABLE = "#VALUE!", "#NUM!", "#N/A"
# xlwings hands over newer errors, such as #SPILL!, as their COM codes.
_COM_ERRORS = range(-2146826288, -2146826200)


class CellError(Exception):
    """The whole result is this error value."""


def grid(cells: Cells) -> Any:
    """Rows and columns, even of a single cell."""
    return np.array(cells, dtype=object, ndmin=2)


def is_error(cell: Any) -> bool:
    """Whether the cell holds an error value."""
    return isinstance(cell, str) and cell in ERROR_NUMBERS


def read(cells: Cells, allowed: Allowed, blank: float | None = None) -> tuple[Floats, Any]:
    """The numbers, and beside them each cell's error or "". `blank` stands in for an empty cell."""
    given = grid(cells)
    errors = np.zeros(given.shape, dtype="U7")
    if isinstance(allowed, Range) and set(map(type, given.flat)) == {float}:
        values = given.astype(float)
        if given.size == 1 and allowed.holds(given.item()):
            return values, errors
    else:
        values = np.full(given.shape, np.nan)
        for place, cell in np.ndenumerate(given):
            number = blank if cell is None or cell == "" else _number(cell, allowed)
            if number is None:
                errors[place] = cell if is_error(cell) else VALUE
            else:
                values[place] = number
    if isinstance(allowed, Range):
        is_blank = np.isnan(values) & (blank is not None)
        errors[~allowed.holds(values) & (errors == "") & ~is_blank] = NUM
    return values, errors


def _number(cell: Any, allowed: Allowed) -> float | None:
    if not isinstance(allowed, Range):
        return allowed.index(word) if (word := folded(str(cell))) in allowed else None
    if isinstance(cell, bool) or (isinstance(cell, int) and cell in _COM_ERRORS):
        return None
    return float(cell) if isinstance(cell, Real | Decimal) else None


def column(cells: Cells, allowed: Allowed, blank: float | None = None) -> Floats:
    """The numbers in a row or column that is needed whole. Its first error is the result."""
    values, errors = read(cells, allowed, blank)
    if min(values.shape) != 1:
        raise CellError(VALUE)
    if (faults := errors[errors != ""]).size:
        raise CellError(str(faults[0]))
    return values.ravel()


def single(cells: Cells, allowed: Allowed, blank: float | None = None) -> float:
    """The number in one cell. Anything else is the whole result's error."""
    if len(values := column(cells, allowed, blank)) != 1:
        raise CellError(VALUE)
    return float(values[0])


def cell_by_cell(compute: Callable[..., Values], *arguments: tuple[Floats, Any]) -> Cells:
    """Computes for each cell. A row against a column is a grid; a short range ends in #N/A."""
    if all(values.size == 1 for values, _ in arguments):
        # Most calls are for one cell, and numpy is three times as fast on plain numbers.
        fault = next(filter(None, (own.item() for _, own in arguments)), None)
        return fault or _computed(compute, [values[0, 0] for values, _ in arguments]).item()
    shape = tuple(np.max([values.shape for values, _ in arguments], axis=0))
    errors, spread = np.full(shape, "", dtype="U7"), []
    for values, own in reversed(arguments):
        if any(size not in (1, whole) for size, whole in zip(values.shape, shape, strict=True)):
            padding = [
                (0, 0 if n == 1 else whole - n) for n, whole in zip(own.shape, shape, strict=True)
            ]
            values = np.pad(values, padding)
            own = np.pad(own, padding, constant_values=NOT_AVAILABLE)
        np.copyto(errors, own, where=own != "")
        spread.append(np.broadcast_to(values, shape))
    valid = errors == ""
    results = errors.astype(object)
    if valid.any():
        results[valid] = _computed(compute, [values[valid] for values in reversed(spread)])
    return results.tolist()


@np.errstate(all="ignore")
def _computed(compute: Callable[..., Values], arguments: list[Values]) -> Any:
    return answers(np.asarray(compute(*arguments)))


def answers(values: Any) -> Any:
    """The figures as cells. One that does not exist is #NUM!, never an empty cell."""
    cells = values.astype(object)
    if values.dtype.kind == "f":
        cells[~np.isfinite(values)] = NUM
    return cells


def labelled(headings: Sequence[str], rows: Mapping[str, Sequence[float]]) -> Cells:
    """A table to spill, with each row's label in its first column."""
    body = [[label, *answers(np.array(row, dtype=float))] for label, row in rows.items()]
    return [list(headings), *body] if headings else body
