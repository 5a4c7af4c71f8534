"""The Python functions that translated formulas call while the engine runs.

A doubt is noted here, under the number of its cell, and not in the cell's value. So no IFERROR
can hide it.
"""

import math
from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from typing import Any

from xlsxwriter.utility import xl_rowcol_to_cell

from sidesxl.fill.engine import ask_engine, new_engine
from sidesxl.fill.kinds import (
    DAY_ZERO,
    ERROR_TEXTS,
    ERRORS,
    FIRST_SURE_DAY,
    LAST_DAY,
    MANY,
    MAX_RANGE_CELLS,
    NOT_AVAILABLE,
    NUM,
    Converter,
    DoubtError,
    ResultError,
    ValueGrid,
    ValueKind,
    common_shape,
    each,
    furthest_equal,
    has_one_spelling,
    is_number,
    refuse_large,
    spread_shape,
)
from sidesxl.fill.mends import MAX_TEXT
from sidesxl.fill.operands import cell_number, cell_number_formula
from sidesxl.fill.sheet_xml import Key, Position, positions_from
from sidesxl.fill.trusted import OPERATORS, TRUSTED

_NUMERIC = (ValueKind.NUMBER, ValueKind.WHOLE)
_HELD = "\0range "
_CHECKS: dict[str, tuple[Callable[[ValueGrid], Any], str]] = {
    "LINE": (lambda grid: min(grid.shape) > 1, "gives INDEX a row but no column"),
    # AVERAGE skips an empty cell in a range, but counts it as 0 once IF has handed it on.
    "FILLED": (lambda grid: None in grid.cells, "takes an empty cell from another function"),
    # Excel then gives #REF! or #N/A, depending on the search.
    "COLUMN": (lambda grid: grid.types - {int, float}, "has no number for a table's column"),
}


@cache
def our_functions() -> dict[str, Any]:
    """Our worksheet functions by name, loaded only when a formula needs them."""
    from sidesxl.functions.catalogue import FUNCTIONS

    return {function.name: function for function in FUNCTIONS}


class Callbacks:
    """The functions for one run of the engine. `doubts` gathers the reasons by cell number."""

    def __init__(self, day_zero: datetime) -> None:
        self.doubts: dict[int, str] = {}
        self._convert = Converter(day_zero)
        self._held: dict[str, ValueGrid] = {}
        self._shapes: dict[tuple[float, ...], list[tuple[int, int]]] = {}
        self._prepared = cache(self._prepare)

    def plug_into(self, engine: Any) -> None:
        guarded: dict[str, Callable[..., Any]] = {
            "CALL": self.call,
            "OURS": call_ours,
            "ONE": _only_value,
            "AGREE": _agreed,
            "NUMBERS": self._among_numbers,
            "SHAPE": self._shape,
            "FITS": _fitting,
            "LOGICALS": _among_logicals,
            **{name: partial(_unless, *check) for name, check in _CHECKS.items()},
        }
        for name, function in guarded.items():
            engine.register_function(f"SIDESXL.{name}", self._guarded(function))
        for kind, convert in self._convert.to.items():
            engine.register_function(f"AS.{kind.name}", self._guarded(partial(_converted, convert)))
        engine.register_function("SIDESXL.CELLS", _as_cells)
        engine.register_function("SIDESXL.WAY", _way_to_compare)
        engine.register_function("SIDESXL.EDGE", furthest_equal)
        engine.register_function("SIDESXL.HOLD", self._hold)
        engine.register_function("SIDESXL.EMPTY", lambda: None)

    def _guarded(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(cell: float, *arguments: Any) -> Any:
            try:
                return function(*arguments)
            except DoubtError as reason:
                self.doubts.setdefault(int(cell), str(reason))
            except Exception as fault:  # The engine would make it a #VALUE! like any other.
                self.doubts.setdefault(int(cell), f"met a fault of sidesxl's own ({fault!r})")
            return NOT_AVAILABLE

        return call

    def _shape(self, value: Any, *operation: float) -> Any:
        """Hands on one side of an operation, unless its size does not suit the other sides'."""
        if type(value) is list:
            shapes = self._shapes.setdefault(operation, [])
            shapes.append((len(value), len(value[0])))
            common_shape(shapes)
        return value

    def _hold(self, cells: Any) -> str:
        """Takes in a range once for all the formulas that search it, and gives a name for it."""
        name = f"{_HELD}{len(self._held)}"
        self._held[name] = ValueGrid(cells)
        return name

    def _among_numbers(self, value: Any, is_typed: bool) -> Any:
        """SUM counts "7" and TRUE when they are typed, but not when it finds them in a cell."""
        if is_number(value) or type(value) in (list, dict):
            return value
        if is_typed and value is not None:
            return self._convert.number(value)
        raise DoubtError("adds up a result that is not a number")

    def call(self, name: str, *arguments: Any) -> Any:
        compute, wholes = self._prepared(name, len(arguments))
        values = list(arguments)
        for place, kind in wholes:
            if type(values[place]) is dict:
                return values[place]
            try:
                values[place] = self._grid(values[place], kind)
            except ResultError as error:
                return error.args[0]
        results = each(compute, values)
        is_spread = any(type(value) is list for value in values)
        if is_spread and any(type(cell) is list for row in results for cell in row):
            raise DoubtError("asks for several values for each of several values")
        return results

    def _grid(self, cells: Any, kind: ValueKind) -> ValueGrid:
        if type(cells) is str and cells.startswith(_HELD):
            name, _, height = cells.partition(":")
            grid = self._held[name]
            grid = ValueGrid(grid.rows[: int(height)], grid) if height else grid
        else:
            grid = ValueGrid(cells)
        if kind is ValueKind.SERIES and not all(map(is_number, grid.cells)):
            raise DoubtError("has something other than a number in a series of numbers")
        if kind is ValueKind.DATES:
            if str in grid.types:
                raise DoubtError("has text among its holidays")
            days = [
                self._convert.to[ValueKind.DATE](day) for day in grid.sound_cells if day is not None
            ]
            # The engine takes no empty list, and this day lies before all that are trusted.
            return ValueGrid([[*ValueGrid([days]).sound_cells, 1.0]])
        return grid

    def _prepare(
        self, name: str, count: int
    ) -> tuple[Callable[..., Any], list[tuple[int, ValueKind]]]:
        """The function for single values, and which of its arguments are whole ranges."""
        trusted = TRUSTED.get(name) or OPERATORS[name]
        kinds, compute = trusted.kinds(count) or (), trusted.compute or partial(ask_engine, name)
        if trusted.needs_day_zero:
            compute = partial(compute, self._convert.day_zero)
        steps = [
            (place, self._convert.to[kind], not trusted.spreads and kind in _NUMERIC)
            for place, kind in enumerate(kinds)
            if kind not in MANY and kind is not ValueKind.VALUE_OR_ERROR
        ]
        counts_letters = name in ("LEN", "LEFT", "RIGHT", "MID", "FIND", "SEARCH", "REPLACE")

        def for_one(*arguments: Any) -> Any:
            values = list(arguments)
            for place, convert, refuses_true in steps:
                if refuses_true and type(values[place]) is bool:
                    raise DoubtError("gives TRUE or FALSE to a function that needs a number")
                value = values[place] = convert(values[place])
                if type(value) is dict:
                    return value
                if counts_letters and type(value) is str and max(value, default="") > "\uffff":
                    raise DoubtError("counts the letters of a text that holds an emoji")
            try:
                return self._checked(compute(*values), trusted.gives)
            except ResultError as error:
                return error.args[0]
            except OverflowError:
                return NUM

        return for_one, [(place, kind) for place, kind in enumerate(kinds) if kind in MANY]

    def _checked(self, result: Any, gives: ValueKind) -> Any:
        if type(result) is str and len(result) > MAX_TEXT:
            raise DoubtError("gives more text than a cell holds")
        if type(result) is list:
            return [[self._checked(cell, gives) for cell in row] for row in result]
        if not is_number(result):
            return result
        if gives is ValueKind.DATE:
            if not FIRST_SURE_DAY + self._convert.days_added <= result <= LAST_DAY:
                raise DoubtError("gives a date outside the calendar")
            result -= self._convert.days_added
        return float(result) if math.isfinite(result) else NUM


class Arrays:
    """Spreads array formulas over their cells, as the engine's spills stop at 10,000 cells.

    The first cell hands its whole result to Python, and the others each fetch their part.
    """

    def __init__(self) -> None:
        self._results: dict[int, list[list[Any]]] = {}

    def plug_into(self, engine: Any) -> None:
        engine.register_function("SIDESXL.WHOLE", self._whole, min_args=2, max_args=2)
        engine.register_function("SIDESXL.PART", self._part, min_args=4, max_args=4)

    def spread(self, key: Key, formula: str, last: Position) -> dict[Position, str]:
        """A plain formula for each of its cells."""
        (_, top, left), number = key, cell_number(key)
        # Naming the first cell makes the engine calculate it before the others.
        first = xl_rowcol_to_cell(top - 1, left - 1, row_abs=True, col_abs=True)
        return {
            (row, column): f"SIDESXL.PART({number},{first},ROW()-{top},{column - left})"
            for row, column in positions_from((top, left), last)
        } | {(top, left): f"SIDESXL.WHOLE({cell_number_formula(key)},{formula})"}

    def natural_end(self, key: Key) -> Position:
        """Where its result would end if it were free to spill."""
        rows = self._results.get(cell_number(key), [[None]])
        return key[1] + len(rows) - 1, key[2] + len(rows[0]) - 1

    def _whole(self, number: float, result: Any) -> Any:
        self._results[int(number)] = result if isinstance(result, list) else [[result]]
        return self._part(number, None, 0, 0)

    def _part(self, number: float, first: Any, down: float, across: float) -> Any:
        """Excel repeats a single row or column to fill an array formula's range."""
        try:
            rows = self._results[int(number)]
            cells = rows[int(down) * (len(rows) > 1)]
            value = cells[int(across) * (len(cells) > 1)]
        except LookupError:
            return NOT_AVAILABLE
        return 0.0 if value is None else value


def _converted(convert: Callable[[Any], Any], value: Any) -> Any:
    if type(value) is not list:
        return convert(value)
    if len(value[0]) == 1:
        return [[convert(cell)] for (cell,) in value]  # Twice as quick, for the usual column.
    return [list(map(convert, row)) for row in value]


def _way_to_compare(value: Any, is_equality: bool) -> int:
    """With many cells: 1 as the engine does, 2 by the edges of its 15 digits, or 3 in Python."""
    if is_number(value):
        return 2 if 1e-300 < abs(value) < 1e300 else 1
    is_plain_text = type(value) is str and (not value or (is_equality and has_one_spelling(value)))
    return 1 if is_plain_text or value is None or type(value) is bool else 3


def _as_cells(value: Any) -> Any:
    """What INDEX or OFFSET found, as a range. Their own errors would end the whole formula."""
    return value if type(value) is list else [[value], [None]]


def _only_value(value: Any) -> Any:
    if type(value) is not list:
        return value
    if len(value) == len(value[0]) == 1:
        return value[0][0]
    raise DoubtError("has several values where only one is taken, outside an array formula")


def _fitting(width: Any, height: Any) -> Any:
    """Hands on the width of a range that is found as the engine runs, unless it is too large."""
    if is_number(width) and is_number(height):
        refuse_large(width * height, MAX_RANGE_CELLS)
    return width


def _unless(is_unsure: Callable[[ValueGrid], Any], reason: str, value: Any) -> Any:
    if is_unsure(ValueGrid(value)):
        raise DoubtError(reason)
    return value


def _among_logicals(value: Any) -> Any:
    if value is None or type(value) is str:
        raise DoubtError("takes text or an empty result for TRUE or FALSE")
    return value


def _agreed(shorter: Any, longer: Any) -> Any:
    """Doubts a result that depends on where a whole column was cut short."""
    if shorter != longer:
        raise DoubtError("depends on the empty rows of a whole column")
    return shorter


def call_ours(name: str, *arguments: Any) -> Any:
    """Calls one of our worksheet functions, in which an error value is its text."""

    def inward(cell: Any) -> Any:
        if type(cell) is dict:
            return ERROR_TEXTS.get(cell["kind"], "#VALUE!")
        return float(cell) if type(cell) is int else cell

    if shapes := [(len(rows), len(rows[0])) for rows in arguments if type(rows) is list]:
        spread_shape(shapes)
    answer = our_functions()[name].call(*(_converted(inward, cells) for cells in arguments))
    return _converted(lambda cell: ERRORS.get(cell, cell), answer)


def load_engine(content: bytes) -> Any:
    """An engine with no guards, for a workbook that sidesxl built from its own formulas."""
    engine = new_engine(content)
    for name in our_functions():
        engine.register_function(name, partial(call_ours, name))
    mended = Callbacks(DAY_ZERO).call
    for name in ("BETA.INV", "GAMMA.INV", "MMULT"):
        engine.register_function(name, partial(mended, name), allow_override_builtin=True)
    return engine
