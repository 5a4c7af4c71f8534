"""The Python functions that translated formulas call while the engine runs.

A doubt is noted here, under the number of its cell, and not in the cell's value. So no IFERROR
can hide it.
"""

import math
from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from typing import Any

from sidesxl.fill.engine import ask_engine, new_engine
from sidesxl.fill.kinds import (
    DAY_ZERO,
    ERROR_TEXTS,
    ERRORS,
    FIRST_SURE_DAY,
    LAST_DAY,
    MANY,
    NOT_AVAILABLE,
    NUM,
    Converter,
    DoubtError,
    KindGrid,
    ResultError,
    ValueKind,
    common_shape,
    each,
    furthest_equal,
    has_one_spelling,
    is_number,
)
from sidesxl.fill.mends import MAX_TEXT
from sidesxl.fill.trusted import OPERATORS, TRUSTED

_HELD = "\0range "


@cache
def our_functions() -> dict[str, Any]:
    from sidesxl.functions.catalogue import FUNCTIONS

    return {function.name: function for function in FUNCTIONS}


class Callbacks:
    def __init__(self, day_zero: datetime) -> None:
        self.doubts: dict[int, str] = {}
        self._convert = Converter(day_zero)
        self._held: dict[str, KindGrid] = {}
        self._shapes: dict[tuple[float, float], list[tuple[int, int]]] = {}
        self._prepared = cache(self._prepare)

    def plug_into(self, engine: Any) -> None:
        guarded: dict[str, Callable[..., Any]] = {
            "CALL": self.call,
            "OURS": call_ours,
            "ONE": _only_value,
            "LINE": _line,
            "AGREE": _agreed,
            "NUMBERS": self._among_numbers,
            "LOGICALS": _among_logicals,
            "FILLED": _filled,
            "COLUMN": _table_column,
        }
        for name, function in guarded.items():
            engine.register_function(f"SIDESXL.{name}", self._guarded(function))
        for kind, convert in self._convert.to.items():
            engine.register_function(f"AS.{kind.name}", self._guarded(partial(_converted, convert)))
        engine.register_function("SIDESXL.CELLS", _as_cells)
        engine.register_function("SIDESXL.WAY", _way_to_compare)
        engine.register_function("SIDESXL.EDGE", furthest_equal)
        engine.register_function("SIDESXL.SHAPE", self._shape)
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

    def _shape(self, cell: float, operation: float, value: Any) -> Any:
        """Excel pads the shorter of two ranges with #N/A, where the engine gives up on both."""
        if type(value) is not list:
            return value
        shapes = self._shapes.setdefault((cell, operation), [])
        shapes.append((len(value), len(value[0])))
        self._guarded(common_shape)(cell, shapes)
        return value

    def _hold(self, cells: Any) -> str:
        """Takes in a range once for all the formulas that search it, and gives a name for it."""
        name = f"{_HELD}{len(self._held)}"
        self._held[name] = KindGrid(cells)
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

    def _grid(self, cells: Any, kind: ValueKind) -> KindGrid:
        grid = (self._held.get(cells) if type(cells) is str else None) or KindGrid(cells)
        if kind is ValueKind.SERIES and not all(map(is_number, grid.cells)):
            raise DoubtError("has something other than a number in a series of numbers")
        if kind is ValueKind.DATES:
            if str in grid.types:
                raise DoubtError("has text among its holidays")
            days = [
                self._convert.to[ValueKind.DATE](day) for day in grid.sound_cells if day is not None
            ]
            # The engine takes no empty list, and this day lies before all that are trusted.
            return KindGrid([[*KindGrid([days]).sound_cells, 1.0]])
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
            (place, self._conversion(kind, takes_true=trusted.spreads))
            for place, kind in enumerate(kinds)
            if kind not in MANY and kind is not ValueKind.VALUE_OR_ERROR
        ]
        counts_letters = name in ("LEN", "LEFT", "RIGHT", "MID", "FIND", "SEARCH", "REPLACE")

        def for_one(*arguments: Any) -> Any:
            values = list(arguments)
            for place, convert in steps:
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

    def _conversion(self, kind: ValueKind, takes_true: bool) -> Callable[[Any], Any]:
        convert = self._convert.to[kind]
        if takes_true or kind not in (ValueKind.NUMBER, ValueKind.WHOLE):
            return convert

        def strictly(value: Any) -> Any:
            if type(value) is bool:
                raise DoubtError("gives TRUE or FALSE to a function that needs a number")
            return convert(value)

        return strictly

    def _checked(self, result: Any, gives: ValueKind) -> Any:
        if type(result) is str and len(result) > MAX_TEXT:
            raise DoubtError("gives more text than a cell holds")
        if not is_number(result):
            return result
        if gives is ValueKind.DATE:
            if not FIRST_SURE_DAY + self._convert.days_added <= result <= LAST_DAY:
                raise DoubtError("gives a date outside the calendar")
            result -= self._convert.days_added
        return float(result) if math.isfinite(result) else NUM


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


def _line(value: Any) -> Any:
    if type(value) is list and len(value) > 1 and len(value[0]) > 1:
        raise DoubtError("gives INDEX a row but no column")
    return value


def _agreed(shorter: Any, longer: Any) -> Any:
    """A whole column is cut below its last value, which must make no difference."""
    if shorter != longer:
        raise DoubtError("depends on the empty rows of a whole column")
    return shorter


def _filled(value: Any) -> Any:
    """AVERAGE skips an empty cell in a range, but counts it as 0 once IF has handed it on."""
    if value is None or (type(value) is list and any(None in row for row in value)):
        raise DoubtError("takes an empty cell that another function has handed on")
    return value


def _table_column(value: Any) -> Any:
    """From a cell, text or an error gives #REF! or #N/A in Excel, depending on the search."""
    if not all(map(is_number, KindGrid(value).cells)):
        raise DoubtError("takes the number of a table's column from a cell that holds none")
    return value


def _among_logicals(value: Any) -> Any:
    if value is None or type(value) is str:
        raise DoubtError("takes text or an empty result for TRUE or FALSE")
    return value


def call_ours(name: str, *arguments: Any) -> Any:
    def inward(cell: Any) -> Any:
        if type(cell) is list:
            return [inward(item) for item in cell]
        if type(cell) is dict:
            return ERROR_TEXTS.get(cell["kind"], "#VALUE!")
        return float(cell) if type(cell) is int else cell

    def outward(cell: Any) -> Any:
        if isinstance(cell, list):
            return [outward(item) for item in cell]
        return ERRORS.get(cell, cell)

    return outward(our_functions()[name].call(*map(inward, arguments)))


def load_engine(content: bytes) -> Any:
    """It holds this workbook, and knows our worksheet functions."""
    engine = new_engine(content)
    for name in our_functions():
        engine.register_function(name, partial(call_ours, name))
    mended = Callbacks(DAY_ZERO).call
    for name in ("BETA.INV", "GAMMA.INV", "MMULT"):
        engine.register_function(name, partial(mended, name), allow_override_builtin=True)
    return engine
