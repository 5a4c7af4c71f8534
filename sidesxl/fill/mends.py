"""The worksheet functions that the engine lacks or gets wrong, and checks on their arguments."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from functools import partial, reduce
from itertools import compress, pairwise
from typing import Any

import numpy as np

from sidesxl.fill.kinds import (
    DAY_ZERO,
    DIV_0,
    FIRST_SURE_DAY,
    LAST_DAY,
    NOT_AVAILABLE,
    NUM,
    VALUE,
    DoubtError,
    ResultError,
    ValueGrid,
    as_logical,
    as_text,
    fifteen_digits,
    is_number,
    number_in,
    refuse_large,
    refuse_unsure_order,
    sort_key,
)
from sidesxl.fill.matching import wildcard_pattern

MAX_TEXT = 32_767
_LITERAL = r'"[^"]*"|\\.|[-+$£€ ()]'
_NUMBER_FORMAT = re.compile(
    rf"(?P<before>(?:{_LITERAL})*)(?P<whole>#,##0|#,###|#*0+|#+)(?:\.(?P<places>0+#*|#+))?"
    rf"(?P<thousands>,*)(?P<exponent>E\+00)?(?P<percent> ?%)?(?P<after>(?:{_LITERAL})*)"
)
_DATE_PART = re.compile(rf"(?i)am/pm|y+|m+|d+|h+|s+|{_LITERAL}|[/:,.]")
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_WIDE = Context(prec=700)


def last_addition(left: float, right: float) -> float:
    """The last step of a formula or a sum, which Excel makes 0 if it all but cancels."""
    return 0.0 if abs(left + right) < 8 * math.ulp(left) else left + right


def total(numbers: list[float]) -> float:
    """SUM, which adds from left to right."""
    running = 0.0
    for number in numbers[:-1]:  # Python's own sum is more exact than Excel's.
        running += number
    return last_addition(running, numbers[-1]) if numbers else 0.0


def power(base: float, exponent: float) -> Any:
    """POWER and ^. The engine's 0^0 is 1."""
    if base == 0 and exponent <= 0:
        return DIV_0 if exponent else NUM
    if base < 0 and not exponent.is_integer():
        raise DoubtError("takes a root of a negative number")
    if (result := base**exponent) == 0 and base:
        raise DoubtError("gives a number too small for Excel")
    return result


def rounding(mode: str, number: float, places: float = 0) -> float:
    """ROUND, INT and their like. `mode` is one of the decimal module's."""
    return float(rounded(number, places, mode))


def to_multiple(mode: str, number: float, step: float = 1.0) -> float:
    """CEILING, FLOOR and MROUND. The engine's FLOOR(0.3, 0.1) is 0.2."""
    is_nearest = mode == ROUND_HALF_UP
    if step <= 0 or (is_nearest and number < 0):
        raise DoubtError("rounds to a multiple of a number that is not above 0")
    # Excel documents no direction for a half that binary fractions cannot hold.
    if is_nearest and fifteen_digits(number / step) % 1 == 0.5 and step * 64 % 1:
        raise DoubtError("rounds a number that lies halfway between two multiples")
    return float(rounded(number / step, 0, mode) * Decimal(f"{step:.15g}"))


ceiling, floor = partial(to_multiple, ROUND_CEILING), partial(to_multiple, ROUND_FLOOR)


def has_sure_remainder(number: float, divisor: float) -> bool:
    """Whether MOD's answer is the same whatever the number's last digit."""
    times = number / divisor if divisor else 0.5
    return abs(times) <= 1e12 and not (fifteen_digits(times).is_integer() and number % divisor)


def nth(grid: ValueGrid, place: float, is_from_top: bool = False) -> Any:
    """SMALL or LARGE. The range is sorted once for all the formulas that ask."""
    if not place.is_integer():
        raise DoubtError("asks for a place that is not a whole number")
    if not 1 <= place <= len(grid.ascending):
        return NUM
    return grid.ascending[-int(place) if is_from_top else int(place) - 1]


def rank(number: float, grid: ValueGrid, is_ascending: bool = False) -> Any:
    """RANK. The engine takes very small numbers for equal."""
    try:
        below, up_to = bisect_left(grid.ascending, number), bisect_right(grid.ascending, number)
    except ResultError as error:
        raise DoubtError("ranks among error values") from error
    if below == up_to:
        return NOT_AVAILABLE
    return 1.0 + (below if is_ascending else len(grid.ascending) - up_to)


def changes_sign_once(flows: list[float]) -> bool:
    """Whether these cash flows change sign once, and so have only one rate of return."""
    return sum(a * b < 0 for a, b in pairwise(filter(None, flows))) == 1


def is_schedule(flows: ValueGrid, days: ValueGrid) -> bool:
    """Whether each cash flow has a whole day, and the days are in order."""
    are_whole = all(day % 1 == 0 and day > 0 for day in days.numbers)
    return flows.shape == days.shape and are_whole and days.numbers == days.ascending


def sum_of_products(*grids: ValueGrid) -> Any:
    """SUMPRODUCT, with each range converted once for all the formulas that read it."""
    if any(grid.shape != grids[0].shape for grid in grids):
        raise DoubtError("gives SUMPRODUCT ranges of different sizes")
    if grids[0].shape == (1, 1) and not all(grid.numbers for grid in grids):
        raise DoubtError("gives SUMPRODUCT a single value that is not a number")
    for grid in grids:
        grid.raise_any_error()
    with np.errstate(all="ignore"):
        return float(reduce(np.multiply, [grid.factors for grid in grids]).sum())


def recased(change: Callable[[str], str], text: str) -> str:
    """LOWER, UPPER and PROPER. The engine changes only A to Z."""
    letters = {letter for letter in text if letter.lower() != letter.upper()}
    if change(text) != text and any(c > "\u017e" or c in "ßµİıŉ" for c in letters):
        raise DoubtError("changes the case of letters that only Excel can change")
    return change(text)


def trim(text: str) -> str:
    """TRIM. The engine's own also drops tabs, line breaks and no-break spaces."""
    return " ".join(filter(None, text.split(" ")))


def joined(separator: str, skips_empty: bool, *grids: ValueGrid) -> Any:
    """TEXTJOIN and CONCAT. The engine writes numbers with 17 digits."""
    texts = [as_text(cell) for grid in grids for cell in grid.sound_cells]
    return separator.join(filter(None, texts) if skips_empty else texts)


def search(wanted: str, text: str, start: float = 1) -> Any:
    """SEARCH. The engine ignores letter case only from A to Z."""
    if len(text.lower()) != len(text) or not wanted:
        raise DoubtError("searches text in a way that only Excel can calculate")
    found = re.compile(wildcard_pattern(wanted)).search(text.lower(), int(start) - 1)
    return found.start() + 1.0 if found and 1 <= start <= len(text) else VALUE


def value_of(day_zero: datetime, value: Any) -> Any:
    """VALUE. The engine does not read "1,000"."""
    number = number_in(value, day_zero) if type(value) is str else value or 0.0
    return VALUE if number is None or type(value) is bool else number


def date_value(day_zero: datetime, text: str) -> Any:
    """DATEVALUE, for dates such as 2026-03-31."""
    is_date = re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text)
    number = number_in(text, day_zero)
    if number is not None and not is_date:
        raise DoubtError(f"reads the text '{text[:40]}' as a date, as only Excel can")
    return VALUE if number is None else number


def now() -> float:
    """NOW, in days since 1900."""
    return (datetime.now() - DAY_ZERO) / timedelta(days=1)


def filtered(grid: ValueGrid, wanted: ValueGrid, *otherwise: Any) -> Any:
    """FILTER. The engine passes over errors and text among the conditions."""
    is_upright = wanted.shape == (grid.shape[0], 1)
    keeps = ValueGrid([[as_logical(cell) for cell in wanted.cells]]).sound_cells
    if not is_upright and wanted.shape != (1, grid.shape[1]):
        return VALUE
    if not (lines := list(compress((grid if is_upright else grid.transposed).rows, keeps))):
        return otherwise[0] if otherwise else {"type": "Error", "kind": "Calc"}
    return lines if is_upright else ValueGrid(lines).transposed.rows


def sort(grid: ValueGrid, column: float = 1, order: float = 1) -> Any:
    """SORT, by one column."""
    if not 1 <= column <= grid.shape[1] or order not in (1, -1):
        return VALUE
    keys = ValueGrid([[row[int(column) - 1]] for row in grid.rows])
    return sort_by(grid, keys, order)


def sort_by(grid: ValueGrid, keys: ValueGrid, order: float = 1) -> Any:
    """SORTBY, for keys whose order does not depend on the user's language."""
    is_plain = all(is_number(key) or type(key) is str for key in keys.cells)
    if not is_plain or keys.shape != (grid.shape[0], 1) or order not in (1, -1):
        raise DoubtError("sorts cells that only Excel can put in order")
    refuse_unsure_order(*(key for key in keys.cells if type(key) is str))
    places = sorted(range(grid.shape[0]), key=lambda n: sort_key(keys.cells[n]), reverse=order < 0)
    return [grid.rows[place] for place in places]


def unique(grid: ValueGrid) -> Any:
    """UNIQUE. The engine tells "a" from "A"."""
    rows: dict[Any, list[Any]] = {}
    for row in grid.rows:
        rows.setdefault(tuple(map(sort_key, row)), row)
    return list(rows.values())


def matrix_product(left: ValueGrid, right: ValueGrid) -> Any:
    """MMULT, which the engine lacks."""
    is_numeric = all(len(grid.numbers) == len(grid.cells) for grid in (left, right))
    if not is_numeric or left.shape[1] != right.shape[0]:
        return VALUE
    refuse_large(left.shape[0] * right.shape[1])
    with np.errstate(all="ignore"):
        return (np.array(left.rows, float) @ np.array(right.rows, float)).tolist()


def beta_inverse(share: float, a: float, b: float, low: float = 0, high: float = 1) -> Any:
    """BETA.INV. The engine's own is far off for billions of events."""
    from scipy.special import betaincinv

    if not 0 < share < 1 or min(a, b) <= 0 or low >= high:
        return NUM
    return low + float(betaincinv(a, b, share)) * (high - low)


def gamma_inverse(share: float, shape: float, scale: float) -> Any:
    """GAMMA.INV. The engine's own is off for billions of events."""
    from scipy.special import gammaincinv

    if not 0 <= share < 1 or min(shape, scale) <= 0:
        return NUM
    return float(gammaincinv(shape, share)) * scale


def rounded(number: float | Decimal, places: float, rounding: str = ROUND_HALF_UP) -> Decimal:
    """The number rounded from the 15 digits that Excel shows, so that 1.005 becomes 1.01."""
    step = Decimal(1).scaleb(-int(min(max(places, -308), 340)))
    return Decimal(f"{number:.15g}").quantize(step, rounding, _WIDE)


def fixed(number: float, places: float = 2, no_commas: bool = False) -> str:
    """FIXED."""
    shown = rounded(number, places)
    if places > 15 or (number < 0 and not shown):
        raise DoubtError("uses FIXED in a way that only Excel can calculate")
    return f"{shown:f}" if no_commas else f"{shown:,f}"


def formatted(day_zero: datetime, value: Any, pattern: str) -> str:
    """TEXT, for common formats of numbers and dates. Any other format is doubted."""
    number = number_in(value, day_zero) if type(value) is str else float(value or 0)
    sections = pattern.split(";")
    shown = None
    if type(value) is bool or len(sections) > 3 or "@" in pattern:
        pass
    elif number is None:
        shown = value
    elif len(sections) == 1 and "".join(parts := _DATE_PART.findall(pattern)) == pattern:
        shown = _date(number, parts, day_zero)
    else:
        shown = _signed_number(number, sections)
    if shown is None:
        raise DoubtError(f"uses the format '{pattern[:40]}', which only Excel can calculate here")
    return shown


def _plain(literals: str) -> str:
    return re.sub(r'"([^"]*)"|\\(.)', lambda match: match[1] or match[2] or "", literals)


def _signed_number(number: float, sections: list[str]) -> str | None:
    has_own = len(sections) > (1 if number < 0 else 2) and number <= 0
    section = sections[(1 if number < 0 else 2) if has_own else 0]
    if has_own and re.fullmatch(f"(?:{_LITERAL})*", section):
        return _plain(section)
    if not (form := _NUMBER_FORMAT.fullmatch(section)):
        return None
    digits = _digits(Decimal(f"{abs(number):.15g}"), form)
    # Versions of Excel differ on the sign, and the section, of a number that rounds to nothing.
    if digits is None or (number < 0 and not re.search("[1-9]", digits)):
        return None
    sign = "-" if number < 0 and not has_own else ""
    return f"{sign}{_plain(form['before'])}{digits}{form['percent'] or ''}{_plain(form['after'])}"


def _digits(number: Decimal, form: re.Match[str]) -> str | None:
    places, exponent = form["places"] or "", ""
    number = number.scaleb((2 if form["percent"] else 0) - 3 * len(form["thousands"]))
    if form["exponent"]:
        if form["whole"] != "0":
            return None
        power = rounded(number, len(places) - number.adjusted()).adjusted() if number else 0
        number, exponent = number.scaleb(-power), f"E{power:+03d}"
    grouping = "," if "," in form["whole"] else ""
    whole, _, decimals = f"{rounded(number, len(places)):{grouping}f}".partition(".")
    whole = whole.lstrip("0").rjust(form["whole"].count("0"), "0")
    decimals = decimals.rstrip("0").ljust(places.count("0"), "0")
    return f"{whole}.{decimals}{exponent}" if places else whole + exponent


def _date(number: float, parts: list[str], day_zero: datetime) -> str | None:
    codes = [part.lower() for part in parts if part[0].isalpha()]
    is_clock = not any(code[0] in "yd" or len(code) in (3, 4) for code in codes) and len(codes) > 1
    if not codes or not (0 if is_clock else FIRST_SURE_DAY) <= number < LAST_DAY - 1462:
        return None
    moment = day_zero + timedelta(seconds=round(number * 86_400))
    hour = (moment.hour - 1) % 12 + 1 if "am/pm" in codes else moment.hour
    month, day = _MONTHS.split()[moment.month - 1], _DAYS.split()[moment.weekday()]
    words = {"mmm": month[:3], "mmmm": month, "ddd": day[:3], "dddd": day}
    words |= {"yy": f"{moment.year % 100:02}", "yyyy": str(moment.year)}
    words["am/pm"] = "AM" if moment.hour < 12 else "PM"
    figures = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    shown, at = "", 0
    for part in parts:
        if not part[0].isalpha():
            shown += _plain(part)
            continue
        code, neighbours = codes[at], ["", *codes, ""]
        # m is minutes after hours or before seconds.
        is_minute = code[0] == "m" and (neighbours[at][:1] == "h" or neighbours[at + 2][:1] == "s")
        if code in words and (code != "am/pm" or part == "AM/PM"):
            shown += words[code]
        elif len(code) <= 2 and code[0] in figures:
            shown += f"{moment.minute if is_minute else figures[code[0]]:0{len(code)}}"
        else:
            return None
        at += 1
    return shown
