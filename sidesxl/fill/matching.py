"""Lookups and criteria, mended.

The engine's own take numbers within 1e-12 for equal, skip errors, and misread criteria such as
"<0.1%".
"""

import operator
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from datetime import datetime
from itertools import pairwise
from typing import Any

import numpy as np

from sidesxl.fill.kinds import (
    DIV_0,
    ERRORS,
    NOT_AVAILABLE,
    REF,
    VALUE,
    DoubtError,
    ResultError,
    ValueGrid,
    fifteen_digits,
    is_number,
    number_in,
    refuse_unsure_order,
    sort_key,
    spelt_out,
)

Reduction = Callable[[list[float]], Any]
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_NUMBER, _TEXT = sort_key(0.0)[0], sort_key("")[0]
_MAX_PATTERN = 255
_WILDCARD = re.compile(r"[*?~]")


def compare(sign: str, left: Any, right: Any) -> bool:
    """Compares as Excel does. The engine takes 17 digits, and knows case only from A to Z."""
    # An empty cell is 0, "" or FALSE, whichever it is compared with.
    if left is None:
        left = 0.0 if right is None else type(right)()
    if right is None:
        right = type(left)()
    if is_number(left) and is_number(right):
        if left != right and abs(left - right) < 1e-13 * abs(left):
            left, right = fifteen_digits(left), fifteen_digits(right)
        return COMPARISONS[sign](left, right)
    left, right = sort_key(left), sort_key(right)
    are_words = left[0] == right[0] == _TEXT and left[1] and right[1]
    if are_words and left != right:
        if sign not in ("=", "<>"):
            refuse_unsure_order(left[1], right[1])
        elif spelt_out(left[1]) == spelt_out(right[1]):
            raise _spelt_otherwise(left[1])
    return COMPARISONS[sign](left, right)


def _spelt_otherwise(text: str) -> DoubtError:
    return DoubtError(f"compares '{text[:40]}' with another spelling of it, as only Excel can")


def wildcard_pattern(text: str) -> str:
    """The regular expression for text in which * and ? are wildcards and ~ disarms them."""
    if len(text) > _MAX_PATTERN or "~" in re.sub(r"~[*?]", "", text) or text.count("*") > 6:
        raise DoubtError("matches a pattern that only Excel can calculate")
    wild = {"*": ".*", "?": "."}
    parts = re.findall(r"~?.", text.lower(), re.DOTALL)
    return "(?s)" + "".join(wild.get(part) or re.escape(part[-1]) for part in parts)


def places_equal(grid: ValueGrid, value: Any, wildcards: bool = True) -> list[int]:
    """The places, from 0, of the cells that equal this value."""
    if wildcards and type(value) is str and (_WILDCARD.search(value) or len(value) > _MAX_PATTERN):
        if (key := ("fitting", value)) not in grid.memory:
            fits = re.compile(wildcard_pattern(value)).fullmatch
            grid.memory[key] = sorted(_where(grid, _TEXT, fits))
        return list(grid.memory[key])
    if type(value) is str and grid.spellings.get(spelt_out(value), set()) - {value.lower()}:
        raise _spelt_otherwise(value)
    return grid.places.get(sort_key(value), [])


def _where(grid: ValueGrid, sort: int, holds: Callable[[Any], Any]) -> list[int]:
    return [
        place
        for (its_sort, value), places in grid.places.items()
        if its_sort == sort and holds(value)
        for place in places
    ]


def _of_its_sort(grid: ValueGrid, value: Any) -> tuple[list[Any], list[int], bool]:
    """The values that a search for this one looks at, their places, and whether they ascend."""
    sort = sort_key(value)[0]
    if value is None:
        raise DoubtError("looks for the nearest match to an empty cell")
    if sort not in grid.memory:
        places = sorted(_where(grid, sort, lambda _: True))
        values = [sort_key(grid.cells[place])[1] for place in places]
        grid.memory[sort] = values, places, all(a <= b for a, b in pairwise(values))
    if sort == _TEXT:
        refuse_unsure_order(value, *grid.memory[sort][0])
    return grid.memory[sort]


def _place(value: Any, grid: ValueGrid, order: float) -> int:
    """From 0. `order` is 0 for an exact match, or 1 or -1 for a list that ascends or descends."""
    if min(grid.shape) > 1:
        raise ResultError(NOT_AVAILABLE)
    if not order:
        if value is None and (places_equal(grid, 0.0) or places_equal(grid, "")):
            raise DoubtError('looks for an empty cell in a list that holds 0 or ""')
        found = [] if value is None else places_equal(grid, value)[:1]
    else:
        values, places, ascends = _of_its_sort(grid, value)
        wanted = sort_key(value)[1]
        if order > 0 and (ascends or wanted > max(values)):
            count = bisect_right(values, wanted) if ascends else len(values)
        elif order < 0 and all(a > b for a, b in pairwise(values)):
            count = sum(each >= wanted for each in values)
        else:
            raise DoubtError("looks for the nearest match in a list that is not in order")
        found = places[count - 1 : count]
    if not found:
        raise ResultError(NOT_AVAILABLE)
    return found[0]


def match(value: Any, grid: ValueGrid, order: float = 1) -> float:
    """MATCH."""
    return _place(value, grid, order) + 1.0


def vlookup(value: Any, grid: ValueGrid, column: float, is_sorted: bool = True) -> Any:
    """VLOOKUP."""
    is_inside = 1 <= column <= grid.shape[1]
    try:
        row = grid.rows[_place(value, grid.first_column, is_sorted)]
    except ResultError as error:
        if is_inside:
            raise
        raise DoubtError("looks up a column that its table does not have") from error
    if is_inside:
        return row[int(column) - 1]
    return VALUE if column < 1 else REF


def hlookup(value: Any, grid: ValueGrid, row: float, is_sorted: bool = True) -> Any:
    """HLOOKUP."""
    return vlookup(value, grid.transposed, row, is_sorted)


def lookup(value: Any, grid: ValueGrid, results: ValueGrid | None = None) -> Any:
    """LOOKUP, in a line or in a table."""
    if results is None:
        upright = grid.transposed if grid.shape[1] > grid.shape[0] else grid
        return vlookup(value, upright, upright.shape[1])
    if min(grid.shape) > 1 or sorted(grid.shape) != sorted(results.shape):
        raise DoubtError("gives LOOKUP ranges of different sizes")
    return results.cells[_place(value, grid, 1)]


def xmatch(value: Any, grid: ValueGrid, mode: float = 0, direction: float = 1) -> float:
    """XMATCH, without its binary searches."""
    if min(grid.shape) > 1 or mode not in (-1, 0, 1, 2) or direction not in (1, -1):
        raise DoubtError("searches in a way that only Excel can calculate")
    found = places_equal(grid, value, wildcards=mode == 2)
    if not found and mode in (-1, 1):
        values, places, ascends = _of_its_sort(grid, value)
        if len(places) + len(places_equal(grid, None)) < len(grid.cells):
            raise DoubtError("looks for the nearest match among both numbers and text")
        values = values if ascends else sorted(values)
        above = bisect_left(values, sort_key(value)[1])
        nearest = values[above : above + 1] if mode == 1 else values[above - 1 : above]
        if not nearest and places_equal(grid, None):
            raise DoubtError("looks for the nearest match among empty cells")
        found = places_equal(grid, nearest[0], wildcards=False) if nearest else []
    if not found:
        raise ResultError(NOT_AVAILABLE)
    return found[0 if direction == 1 else -1] + 1.0


def xlookup(
    value: Any, grid: ValueGrid, results: ValueGrid, otherwise: Any = NOT_AVAILABLE, *how: float
) -> Any:
    """XLOOKUP. `how` are the match mode and the search mode."""
    is_upright = grid.shape[1] == 1 and grid.shape[0] == results.shape[0]
    if not is_upright and (grid.shape[0] > 1 or grid.shape[1] != results.shape[1]):
        return VALUE
    try:
        place = int(xmatch(value, grid, *how)) - 1
    except ResultError:
        return otherwise
    line = (results if is_upright else results.transposed).rows[place]
    if len(line) == 1:
        return line[0]
    return [line] if is_upright else [[cell] for cell in line]


def _refuse_near_miss(grid: ValueGrid, number: float) -> None:
    """Whether a criterion looks at 15 digits or at all of them is not documented."""
    if "numbers" not in grid.memory:
        grid.memory["numbers"] = sorted(value for sort, value in grid.places if sort == _NUMBER)
    numbers = grid.memory["numbers"]
    below, above = bisect_left(numbers, number), bisect_right(numbers, number)
    neighbours = numbers[max(below - 1, 0) : below] + numbers[above : above + 1]
    if fifteen_digits(number) in map(fifteen_digits, neighbours):
        raise DoubtError("has a criterion that differs from a cell only beyond its 15th digit")


def _numbers_in_text(grid: ValueGrid, day_zero: datetime) -> dict[float | None, list[int]]:
    """The places of its texts, by the number that each spells."""
    if "spelt" not in grid.memory:
        found: dict[float | None, list[int]] = {}
        for (sort, value), places in grid.places.items():
            if sort == _TEXT:
                found.setdefault(number_in(value, day_zero), []).extend(places)
        grid.memory["spelt"] = found
    return grid.memory["spelt"]


def _meeting(grid: ValueGrid, criterion: Any, day_zero: datetime) -> Any:
    """Whether each cell meets a criterion such as ">5"."""
    sign, value = "", 0.0 if criterion is None else criterion
    if type(criterion) is str:
        sign = next((sign for sign in COMPARISONS if criterion.startswith(sign)), "")
        text = criterion.removeprefix(sign)
        words = {"TRUE": True, "FALSE": False, **ERRORS}
        value = words.get(text.upper(), number_in(text, day_zero))
        value = text if value is None else value
    if is_number(value):
        _refuse_near_miss(grid, value)
    if sign not in ("", "=", "<>"):
        if value == "" or type(value) in (dict, bool):
            raise DoubtError(f"has the criterion '{criterion}', which only Excel can calculate")
        if is_number(value):
            return grid.are_numbers & COMPARISONS[sign](grid.factors, value)
        _of_its_sort(grid, value)
        sort, limit = sort_key(value)
        return grid.marked(_where(grid, sort, lambda text: COMPARISONS[sign](text, limit)))
    if value == "":
        equal = places_equal(grid, None) + ([] if sign else places_equal(grid, ""))
    else:
        equal = places_equal(grid, value)
    if is_number(value) and (spelt := _numbers_in_text(grid, day_zero).get(value)):
        if sign == "<>":
            raise DoubtError("leaves out a number that its range holds as text")
        equal = equal + spelt
    return grid.marked(equal) != (sign == "<>")


def _meeting_all(day_zero: datetime, shape: tuple[int, int], *pairs: Any) -> Any:
    """Whether each cell meets every criterion."""
    meets = np.ones(shape[0] * shape[1], bool)
    for grid, criterion in zip(pairs[::2], pairs[1::2], strict=True):
        if grid.shape != shape:
            raise ResultError(VALUE)
        meets &= _meeting(grid.whole, criterion, day_zero)[: len(meets)]
    return meets


def countifs(day_zero: datetime, *pairs: Any) -> float:
    """COUNTIF and COUNTIFS. `pairs` are ranges, each followed by its criterion."""
    grid, question = pairs[0], ("count", *pairs[2::2], *map(repr, pairs[1::2]))
    if question not in grid.memory:
        grid.memory[question] = np.count_nonzero(_meeting_all(day_zero, grid.shape, *pairs))
    return float(grid.memory[question])


def over_matches(reduce: Reduction, day_zero: datetime, grid: ValueGrid, *pairs: Any) -> Any:
    """SUMIFS and its like. `pairs` are ranges, each followed by its criterion."""
    # Down a long table, many rows ask for the total of the same group.
    question = (reduce, *pairs[::2], *map(repr, pairs[1::2]))
    if question not in grid.memory:
        places = np.flatnonzero(_meeting_all(day_zero, grid.shape, *pairs)).tolist()
        cells = grid.whole.cells
        grid.memory[question] = reduce(ValueGrid([[cells[p] for p in places]]).numbers)
    return grid.memory[question]


def over_one_match(
    reduce: Reduction, day_zero: datetime, grid: ValueGrid, criterion: Any, values: Any = None
) -> Any:
    """SUMIF and AVERAGEIF."""
    if values and values.shape != grid.shape:
        raise DoubtError("takes its criterion and its values from ranges of different sizes")
    return over_matches(reduce, day_zero, values or grid, grid, criterion)


def mean(numbers: list[float]) -> Any:
    """The average, or #DIV/0! of no numbers."""
    return sum(numbers) / len(numbers) if numbers else DIV_0
