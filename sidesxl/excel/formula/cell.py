"""A formula's text that behaves as a number, so that the functions in `stats` write Excel."""

from collections.abc import Callable, Iterable
from functools import reduce
from math import isnan
from operator import add
from typing import Any

import numpy as np

from sidesxl.text.figures import MISSING

_COMPARE, _JOIN, _ADD, _MULTIPLY, _POWER, _ATOM = range(6)
_OPERATORS = {
    "add": ("+", _ADD),
    "subtract": ("-", _ADD),
    "multiply": ("*", _MULTIPLY),
    "divide": ("/", _MULTIPLY),
    "power": ("^", _POWER),
    "less": ("<", _COMPARE),
    "less_equal": ("<=", _COMPARE),
    "greater": (">", _COMPARE),
    "greater_equal": (">=", _COMPARE),
    "equal": ("=", _COMPARE),
    "not_equal": ("<>", _COMPARE),
}


class Cell(np.lib.mixins.NDArrayOperatorsMixin):
    """A formula's text, to which numpy's operators and functions add more text.

    `binding` is how tightly its outermost operator binds, which decides on brackets. `spreads`
    marks text that may meet arrays, where MIN, MAX and AND would collapse them to one value.
    """

    def __init__(self, text: str, binding: int = _ATOM, spreads: bool = False) -> None:
        self.text, self.binding, self.spreads = text, binding, spreads

    @property
    def spreading(self) -> "Cell":
        """This formula, marked for use in an array formula."""
        return Cell(self.text, self.binding, spreads=True)

    @property
    def single(self) -> "Cell":
        """This formula without that mark, for one that gives a single value."""
        return Cell(self.text, self.binding)

    def __bool__(self) -> bool:
        raise TypeError("A cell has no truth value in Python; use np.where.")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **_: Any) -> "Cell":
        if operator := _OPERATORS.get(ufunc.__name__):
            return _infix(*operator, *inputs)
        return _UFUNCS[ufunc.__name__](*inputs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> "Cell":
        if function is np.where:
            return xl.IF(*args)
        if function is np.clip:
            return np.minimum(np.maximum(args[0], args[1]), args[2])
        return NotImplemented


def as_cell(value: Any) -> Cell:
    """A Python value as a formula's constant. A third is written 1/3, and NaN as text."""
    if isinstance(value, Cell):
        return value
    if isinstance(value, bool | np.bool_):
        return Cell(str(value).upper())
    if isinstance(value, str) or isnan(value):
        return Cell(
            '"{}"'.format((value if isinstance(value, str) else MISSING).replace('"', '""'))
        )
    if 0.01 < value < 0.5 and len(repr(float(value))) > 12 and 1 / round(1 / value) == value:
        return Cell(f"1/{round(1 / value)}", _MULTIPLY)
    text = f"{value:.15G}" if float(f"{value:.15G}") == value else repr(float(value)).upper()
    return Cell(text, _ATOM if value >= 0 else _ADD)


def _spreads(*values: Any) -> bool:
    return any(isinstance(value, Cell) and value.spreads for value in values)


def _bound(value: Any, least: int) -> str:
    """A value's text, in brackets if it binds less tightly than `least`."""
    cell = as_cell(value)
    return cell.text if cell.binding >= least else f"({cell.text})"


def _infix(symbol: str, binding: int, left: Any, right: Any) -> Cell:
    """Two values with an operator between. Brackets keep Python's order, and so its rounding."""
    text = (
        _bound(left, binding + (binding in (_POWER, _COMPARE)))
        + symbol
        + _bound(right, binding + 1)
    )
    return Cell(text, binding, _spreads(left, right))


def joined(*parts: Any) -> Cell:
    """The parts joined into one text, with Excel's & operator."""
    return Cell("&".join(_bound(part, _JOIN) for part in parts), _JOIN)


class _Functions:
    """Excel's functions: xl.SUM(a, b) is the text SUM(a,b), and xl.T_INV is _xlfn.T.INV.

    For the prefix, see https://xlsxwriter.readthedocs.io/working_with_formulas.html
    """

    def __getattr__(self, name: str) -> Callable[..., Cell]:
        written = f"_xlfn.{name.replace('_', '.')}" if "_" in name else name

        def call(*arguments: Any) -> Cell:
            text = ",".join(as_cell(argument).text for argument in arguments)
            return Cell(f"{written}({text})", spreads=_spreads(*arguments))

        return call


xl = _Functions()


def first_of(*cases: tuple[Any, Any], otherwise: Any = "") -> Cell:
    """The value beside the first condition that holds. IFS would need Excel 2019."""
    for condition, value in reversed(cases):
        otherwise = xl.IF(condition, value, otherwise)
    return otherwise


def sum_of(cells: Iterable[Cell]) -> Cell:
    """The cells with + between them. Python's own sum would start the formula with 0+."""
    return reduce(add, cells)


def of_ranges(summary: Cell) -> Cell:
    """One figure from arithmetic on ranges, such as MIN(a*b), with no need for an array formula.

    Such a formula is stored and read once for its whole column. It must hold no IF.
    """
    return xl.SUMPRODUCT(summary).single


def place_of(value: Any, cells: Cell) -> Cell:
    """The place of the first cell that holds a value, from 1, or 0 if none does."""
    return xl.IFERROR(xl.MATCH(value, cells, 0), 0)


def between(first: Cell, last: Cell) -> Cell:
    """The range from one cell to another."""
    return Cell(f"{first.text}:{last.text}")


def as_array(area: Cell) -> Cell:
    """The values of a range from `between`. Our engine does arithmetic on it only in TRANSPOSE."""
    return xl.TRANSPOSE(xl.TRANSPOSE(area))


def as_typed(cell: Cell) -> Cell:
    """A cell's value, but empty text for an empty cell and the word "error" for an error."""
    return xl.IFERROR(xl.IF(cell == "", "", cell), "error")


def _all_of(function: str, first: Any, second: Any) -> Cell:
    """AND or OR of two conditions, as AND(a,b,c) in place of AND(AND(a,b),c)."""
    cell = as_cell(first)
    if cell.binding == _ATOM and cell.text.startswith(f"{function}("):
        return Cell(f"{cell.text[:-1]},{as_cell(second).text})")
    return getattr(xl, function)(first, second)


_UFUNCS: dict[str, Callable[..., Cell]] = {
    "absolute": xl.ABS,
    "exp": xl.EXP,
    "floor": xl.INT,
    "log": xl.LN,
    "sqrt": xl.SQRT,
    "ndtri": xl.NORM_S_INV,
    "ndtr": lambda x: xl.NORM_S_DIST(x, True),
    "betaincinv": lambda a, b, probability: xl.BETA_INV(probability, a, b),
    "gammaincinv": lambda shape, probability: xl.GAMMA_INV(probability, shape, 1),
    "stdtrit": lambda freedom, probability: xl.T_INV(probability, freedom),
    "log1p": lambda x: xl.LN(1 + x),
    "hypot": lambda a, b: (a**2 + b**2) ** 0.5 if _spreads(a, b) else xl.SQRT(a**2 + b**2),
    # In Excel a minus sign binds more tightly than a power.
    "negative": lambda x: Cell(f"-{_bound(x, _ATOM)}", _MULTIPLY, x.spreads),
    "minimum": lambda a, b: xl.IF(a < b, a, b) if _spreads(a, b) else xl.MIN(a, b),
    "maximum": lambda a, b: xl.IF(a > b, a, b) if _spreads(a, b) else xl.MAX(a, b),
    "bitwise_and": lambda a, b: a * b if _spreads(a, b) else _all_of("AND", a, b),
    "bitwise_or": lambda a, b: a + b > 0 if _spreads(a, b) else _all_of("OR", a, b),
    "invert": lambda x: 1 - x if x.spreads else xl.NOT(x),
}
