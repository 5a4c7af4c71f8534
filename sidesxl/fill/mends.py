"""Functions that the engine lacks or gets wrong, and checks before those that it gets right."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from functools import reduce
from itertools import compress, pairwise
from typing import Any

import numpy as np

from sidesxl.fill.engine import ask_engine
from sidesxl.fill.formats import rounded
from sidesxl.fill.kinds import (
    DAY_ZERO,
    DIV_0,
    NOT_AVAILABLE,
    NUM,
    VALUE,
    DoubtError,
    KindGrid,
    ResultError,
    as_logical,
    as_text,
    fifteen_digits,
    is_number,
    number_in,
    refuse_unsure_order,
    sort_key,
)
from sidesxl.fill.matching import wildcard_pattern

NOTHING_LEFT = {"type": "Error", "kind": "Calc"}
MAX_TEXT = 32_767
MAX_ARRAY_CELLS = 2_000_000


def only_if(holds: Callable[..., Any], name: str) -> Callable[..., Any]:
    """The engine's function, for the arguments on which it has been proved."""

    def compute(*arguments: Any) -> Any:
        if not holds(*arguments):
            raise DoubtError(f"gives {name} values that only Excel can calculate")
        return (found_rate if name in ("IRR", "RATE", "XIRR") else ask_engine)(name, *arguments)

    return compute


def last_addition(left: float, right: float) -> float:
    """When the last step of a formula or a sum all but cancels, Excel makes it 0."""
    return 0.0 if abs(left + right) < 8 * math.ulp(left) else left + right


def total(numbers: list[float]) -> float:
    running = 0.0
    for number in numbers[:-1]:  # Python's own sum is more exact than Excel's.
        running += number
    return last_addition(running, numbers[-1]) if numbers else 0.0


def power(base: float, exponent: float) -> Any:
    if base == 0 and exponent <= 0:
        return DIV_0 if exponent else NUM
    if base < 0 and not exponent.is_integer():
        raise DoubtError("takes a root of a negative number")
    if (result := base**exponent) == 0 and base:
        raise DoubtError("gives a number too small for Excel")
    return result


def rounding(mode: str) -> Callable[..., float]:
    return lambda number, places=0: float(rounded(number, places, mode))


def to_multiple(mode: str, signs_must_agree: bool = False) -> Callable[..., Any]:
    def compute(number: float, step: float = 1.0) -> Any:
        if step <= 0 or (signs_must_agree and number < 0):
            raise DoubtError("rounds to a multiple of a number that is not above 0")
        steps = number / step
        # Excel documents no direction for a half that binary fractions cannot hold.
        if mode == ROUND_HALF_UP and fifteen_digits(steps) % 1 == 0.5 and step * 64 % 1:
            raise DoubtError("rounds a number that lies halfway between two multiples")
        return float(rounded(steps, 0, mode) * Decimal(f"{step:.15g}"))

    return compute


ceiling, floor = to_multiple(ROUND_CEILING), to_multiple(ROUND_FLOOR)


def remainder(number: float, divisor: float) -> Any:
    if not divisor:
        return DIV_0
    rest = number % divisor
    if abs(number / divisor) > 1e12 or (rest and fifteen_digits(number / divisor).is_integer()):
        raise DoubtError("takes a remainder that depends on a number's last digit")
    return rest


def nth(is_from_top: bool) -> Callable[[KindGrid, float], Any]:
    def compute(grid: KindGrid, place: float) -> Any:
        if not place.is_integer():
            raise DoubtError("asks for a place that is not a whole number")
        if not 1 <= place <= len(grid.ascending):
            return NUM
        return grid.ascending[-int(place) if is_from_top else int(place) - 1]

    return compute


def rank(number: float, grid: KindGrid, is_ascending: bool = False) -> Any:
    try:
        below, up_to = bisect_left(grid.ascending, number), bisect_right(grid.ascending, number)
    except ResultError as error:
        raise DoubtError("ranks among error values") from error
    if below == up_to:
        return NOT_AVAILABLE
    return 1.0 + (below if is_ascending else len(grid.ascending) - up_to)


def changes_sign_once(flows: list[float]) -> bool:
    """Then there is only one rate of return to find."""
    return sum(a * b < 0 for a, b in pairwise(filter(None, flows))) == 1


def is_schedule(flows: KindGrid, days: KindGrid) -> bool:
    are_whole = all(day % 1 == 0 and day > 0 for day in days.numbers)
    return flows.shape == days.shape and are_whole and days.numbers == days.ascending


def over_all(name: str, *grids: KindGrid) -> Any:
    """A statistic of all the numbers in these ranges."""
    whole = grids[0] if len(grids) == 1 else KindGrid([[n for g in grids for n in g.numbers]])
    if whole.numbers:
        return ask_engine(name, whole)
    return {"MEDIAN": NUM, "PRODUCT": 0.0}.get(name, DIV_0)


def found_rate(name: str, *arguments: Any) -> Any:
    """Whether the search for a rate succeeds depends on the program."""
    if not is_number(rate := ask_engine(name, *arguments)):
        raise DoubtError(f"asks {name} for a rate that only Excel can find")
    return rate


def sum_of_products(*grids: KindGrid) -> Any:
    if any(grid.shape != grids[0].shape for grid in grids):
        raise DoubtError("gives SUMPRODUCT ranges of different sizes")
    if grids[0].shape == (1, 1) and not all(grid.numbers for grid in grids):
        raise DoubtError("gives SUMPRODUCT a single value that is not a number")
    with np.errstate(all="ignore"):
        return float(reduce(np.multiply, [grid.factors for grid in grids]).sum())


def sum_of_squares(*grids: KindGrid) -> float:
    return sum([number * number for grid in grids for number in grid.numbers], 0.0)


def recased(change: Callable[[str], str]) -> Callable[[str], str]:
    """The engine changes only A to Z."""

    def compute(text: str) -> str:
        letters = {letter for letter in text if letter.lower() != letter.upper()}
        if change(text) != text and any(c > "\u017e" or c in "ßµİıŉ" for c in letters):
            raise DoubtError("changes the case of letters that only Excel can change")
        return change(text)

    return compute


def trim(text: str) -> str:
    """The engine's own also drops tabs, line breaks and no-break spaces."""
    return " ".join(filter(None, text.split(" ")))


def count_blank(grid: KindGrid) -> float:
    return float(sum(cell is None or cell == "" for cell in grid.cells))


def joined(separator: str, skips_empty: bool, *grids: KindGrid) -> Any:
    texts = [as_text(cell) for grid in grids for cell in grid.sound_cells]
    return separator.join(filter(None, texts) if skips_empty else texts)


def search(wanted: str, text: str, start: float = 1) -> Any:
    if len(text.lower()) != len(text) or not wanted:
        raise DoubtError("searches text in a way that only Excel can calculate")
    found = re.compile(wildcard_pattern(wanted)).search(text.lower(), int(start) - 1)
    return found.start() + 1.0 if found and 1 <= start <= len(text) else VALUE


def value_of(day_zero: datetime, value: Any) -> Any:
    number = number_in(value, day_zero) if type(value) is str else value or 0.0
    return VALUE if number is None or type(value) is bool else number


def date_value(day_zero: datetime, text: str) -> Any:
    is_date = re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text)
    number = number_in(text, day_zero)
    if number is not None and not is_date:
        raise DoubtError(f"reads the text '{text[:40]}' as a date, as only Excel can")
    return VALUE if number is None else number


def now() -> float:
    return (datetime.now() - DAY_ZERO) / timedelta(days=1)


def clock(seconds_in_unit: int, units: int) -> Callable[[float], Any]:
    return lambda time: NUM if time < 0 else round(time * 86_400) // seconds_in_unit % units


def filtered(grid: KindGrid, wanted: KindGrid, *otherwise: Any) -> Any:
    is_upright = wanted.shape == (grid.shape[0], 1)
    keeps = KindGrid([[as_logical(cell) for cell in wanted.cells]]).sound_cells
    if not is_upright and wanted.shape != (1, grid.shape[1]):
        return VALUE
    if not (lines := list(compress((grid if is_upright else grid.transposed).rows, keeps))):
        return otherwise[0] if otherwise else NOTHING_LEFT
    return lines if is_upright else KindGrid(lines).transposed.rows


def sort(grid: KindGrid, column: float = 1, order: float = 1) -> Any:
    if not 1 <= column <= grid.shape[1] or order not in (1, -1):
        return VALUE
    keys = KindGrid([[row[int(column) - 1]] for row in grid.rows])
    return sort_by(grid, keys, order)


def sort_by(grid: KindGrid, keys: KindGrid, order: float = 1) -> Any:
    is_plain = all(is_number(key) or type(key) is str for key in keys.cells)
    if not is_plain or keys.shape != (grid.shape[0], 1) or order not in (1, -1):
        raise DoubtError("sorts cells that only Excel can put in order")
    refuse_unsure_order(*(key for key in keys.cells if type(key) is str))
    places = sorted(range(grid.shape[0]), key=lambda n: sort_key(keys.cells[n]), reverse=order < 0)
    return [grid.rows[place] for place in places]


def unique(grid: KindGrid) -> Any:
    rows: dict[Any, list[Any]] = {}
    for row in grid.rows:
        rows.setdefault(tuple(map(sort_key, row)), row)
    return list(rows.values())


def sequence(rows: float, columns: float = 1, start: float = 1, step: float = 1) -> Any:
    if min(rows, columns) < 1 or rows * columns > MAX_ARRAY_CELLS:
        raise DoubtError(f"asks for no values, or for more than {MAX_ARRAY_CELLS:,}")
    return ask_engine("SEQUENCE", rows, columns, start, step)


def frequency(grid: KindGrid, limits: KindGrid) -> Any:
    if limits.sound_cells != sorted({*limits.numbers}):
        raise DoubtError("gives FREQUENCY limits that do not ascend")
    ends = [0, *(bisect_right(grid.ascending, limit) for limit in limits.numbers)]
    return [[float(b - a)] for a, b in pairwise([*ends, len(grid.ascending)])]


def matrix_product(left: KindGrid, right: KindGrid) -> Any:
    is_numeric = all(len(grid.numbers) == len(grid.cells) for grid in (left, right))
    if not is_numeric or left.shape[1] != right.shape[0]:
        return VALUE
    return (np.array(left.rows, float) @ np.array(right.rows, float)).tolist()


def beta_inverse(share: float, a: float, b: float, low: float = 0, high: float = 1) -> Any:
    """The engine's own is off by 1e-6 for billions of events."""
    from scipy.special import betaincinv

    if not 0 < share < 1 or min(a, b) <= 0 or low >= high:
        return NUM
    return low + float(betaincinv(a, b, share)) * (high - low)


def gamma_inverse(share: float, shape: float, scale: float) -> Any:
    from scipy.special import gammaincinv

    if not 0 <= share < 1 or min(shape, scale) <= 0:
        return NUM
    return float(gammaincinv(shape, share)) * scale
