"""The kinds of argument. Each turns a value into what Excel would make of it, or doubts it.

Values are as the engine hands them over: an empty cell is None, an error is a dict, and a range
is a list of rows.
"""

import math
import re
from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Context, Decimal
from enum import StrEnum, auto
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import numpy as np

Error = dict[str, str]
ERROR_TEXTS = {
    "Null": "#NULL!",
    "Div": "#DIV/0!",
    "Value": "#VALUE!",
    "Ref": "#REF!",
    "Name": "#NAME?",
    "Num": "#NUM!",
    "Na": "#N/A",
}
ERRORS = {text: {"type": "Error", "kind": kind} for kind, text in ERROR_TEXTS.items()}
VALUE, NUM, NOT_AVAILABLE = ERRORS["#VALUE!"], ERRORS["#NUM!"], ERRORS["#N/A"]
DIV_0, REF, NAME = ERRORS["#DIV/0!"], ERRORS["#REF!"], ERRORS["#NAME?"]

DAY_ZERO = datetime(1899, 12, 30)
FIRST_SURE_DAY, LAST_DAY = 61, 2_958_465
"""Excel counts a 29 February 1900, so that programs differ on the days before."""
MAX_ARRAY_CELLS, MAX_RANGE_CELLS = 2_000_000, 10_000_000
"""The most cells in an array that a formula makes, and in a range that it reads one by one."""
_LAST_HALF_SECOND = 1 - 0.5 / 86_400

_NUMBER = re.compile(
    r" *([-+]?(?:(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)\.?[0-9]*|\.[0-9]+)"
    r"(?:[eE][-+]?[0-9]{1,2})?)(%?) *"
)
_ISO_DATE = re.compile(r"(?:19[1-9]|[2-9][0-9]{2})[0-9]-[0-9]{2}-[0-9]{2}")
_WORD_IN_NUMBER = re.compile(
    r"(?i)[aep]|[ap]m|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
)
_LIGATURES = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ĳ": "ij", "þ": "th"})
_SORTS_PLAINLY = re.compile(r"[a-z0-9 ]*").fullmatch


class DoubtError(Exception):
    """Excel's answer is not known for sure. Completes the sentence "This cell …"."""


class ResultError(Exception):
    """The function's result is the error value that this carries."""


class ValueKind(StrEnum):
    """What a function takes as an argument, or gives as its result."""

    # One value. A function is applied to each cell of a range that is given instead.
    NUMBER = auto()
    WHOLE = auto()
    POSITION = auto()
    DATE = auto()
    DATE_OR_EMPTY = auto()
    TEXT = auto()
    LOGICAL = auto()
    VALUE = auto()
    VALUE_OR_ERROR = auto()
    # Any number of cells.
    RANGE = auto()
    NUMBERS = auto()
    """What is not a number is left out."""
    LOGICALS = auto()
    DATES = auto()
    SERIES = auto()
    """All must be numbers."""


MANY = {ValueKind.RANGE, ValueKind.NUMBERS, ValueKind.LOGICALS, ValueKind.DATES, ValueKind.SERIES}


def fifteen_digits(number: float) -> float:
    """The number to 15 digits, by which Excel shows, compares and rounds it."""
    return float(f"{number:.15g}")


@lru_cache(maxsize=10_000)
def furthest_equal(number: float, direction: float) -> float:
    """The last number in this direction, 1 or -1, that has the same 15 digits."""
    digits = Decimal(f"{number:.15g}")
    outward = math.copysign(math.inf, direction)
    edge = float((digits + digits.next_toward(Decimal(outward), Context(prec=15))) / 2)
    return edge if fifteen_digits(edge) == float(digits) else math.nextafter(edge, -outward)


def is_number(value: Any) -> bool:
    """Whether the value is a number. TRUE and FALSE are not."""
    return type(value) is float or type(value) is int


@lru_cache(maxsize=100_000)
def number_in(text: str, day_zero: datetime) -> float | None:
    """The number that Excel reads in this text, if any."""
    if match := _NUMBER.fullmatch(text):
        number = Decimal(match[1].replace(",", ""))
        if len(number.normalize().as_tuple().digits) <= 15:
            return float(number.scaleb(-2) if match[2] else number)
    elif _ISO_DATE.fullmatch(text):
        try:
            return float((date.fromisoformat(text) - day_zero.date()).days)
        except ValueError:
            return None
    words = re.findall(r"[^\W\d]+", text)
    if re.search(r"\d", text) and all(map(_WORD_IN_NUMBER.fullmatch, words)):
        raise DoubtError(f"reads the text '{text[:40]}' as a number or date, as only Excel can")
    return None


def may_be_number(value: Any) -> bool:
    """Whether this is text that the engine's arithmetic could read otherwise than Excel."""
    try:
        return type(value) is str and number_in(value, DAY_ZERO) is not None
    except DoubtError:
        return True


def as_text(value: Any) -> Any:
    """The value as Excel writes it in text. An error stays one."""
    if type(value) is str:
        return value
    if type(value) is bool:
        return "TRUE" if value else "FALSE"
    if not is_number(value):
        return "" if value is None else value
    digits = Decimal(f"{value + 0.0:.15g}")
    if value and not (1e-9 <= abs(value) < 1e15 and len(f"{abs(digits):f}") <= 20):
        raise DoubtError(f"writes {value:.3g} as text, which only Excel can calculate")
    return f"{digits:f}"


def as_logical(value: Any) -> Any:
    """The value as TRUE or FALSE, or an error."""
    if type(value) is str:
        return {"true": True, "false": False}.get(value.lower(), VALUE)
    return value if type(value) is dict else bool(value)


def sort_key(value: Any) -> tuple[int, Any]:
    """Orders numbers, then text in any case, then FALSE and TRUE, errors and empty cells."""
    if type(value) is str:
        return 1, value.lower()
    if type(value) is bool:
        return 2, value
    if type(value) is dict:
        return 3, value["kind"]
    return (4, None) if value is None else (0, value)


def spelt_out(text: str) -> str:
    """In lower case, with ss for ß and so on. Some of Excel's comparisons take the two as equal."""
    return text.lower() if text.isascii() else text.lower().translate(_LIGATURES)


def has_one_spelling(text: str) -> bool:
    """Whether it equals only itself in another case. The engine then compares it as Excel does."""
    return text.isascii() and not any(pair in text.lower() for pair in _LIGATURES.values())


def refuse_unsure_order(*texts: str) -> None:
    """Doubts text with accents or punctuation, whose order depends on the user's language."""
    for text in texts:
        if not _SORTS_PLAINLY(text.lower()):
            raise DoubtError(f"puts '{text[:40]}' in alphabetical order, as only Excel can")


def each(compute: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Applies a function cell by cell. As in Excel, a row against a column is a grid."""
    ranges = [argument for argument in arguments if type(argument) is list]
    if not ranges:
        return compute(*arguments)
    height, width = common_shape([(len(rows), len(rows[0])) for rows in ranges])
    spread = []
    for argument in arguments:
        rows = argument if type(argument) is list else [[argument]]
        rows = rows if len(rows[0]) == width else [row * width for row in rows]
        spread.append(rows if len(rows) == height else rows * height)
    return [list(map(compute, *rows)) for rows in zip(*spread, strict=True)]


def common_shape(shapes: Sequence[tuple[int, int]]) -> tuple[int, int]:
    """The rows and columns of a result worked out cell by cell. Doubts sizes that clash."""
    heights, widths = ({*sizes} for sizes in zip(*shapes, strict=True))
    if len(heights - {1}) > 1 or len(widths - {1}) > 1:
        raise DoubtError("combines ranges of different sizes")
    return spread_shape(shapes)


def spread_shape(shapes: Sequence[tuple[int, int]]) -> tuple[int, int]:
    """The shape that holds them all. Doubts a row against a column that makes too many cells."""
    height, width = map(max, zip(*shapes, strict=True))
    if (height, width) not in shapes:
        refuse_large(height * width)
    return height, width


def refuse_large(cells: float, most: int = MAX_ARRAY_CELLS) -> None:
    """Doubts an array that would fill the memory, or that the engine would turn into #NUM!."""
    if cells > most:
        raise DoubtError(f"works on more than {most:,} cells at once")


class ValueGrid:
    """A range that a function takes whole. What is worked out about it is remembered."""

    def __init__(self, cells: Any, whole: "ValueGrid | None" = None) -> None:
        self.rows: list[list[Any]] = cells if type(cells) is list else [[cells]]
        self.shape = len(self.rows), len(self.rows[0])
        self.memory: dict[Any, Any] = {}
        self._whole = whole

    @property
    def whole(self) -> "ValueGrid":
        """The range of which it is the first rows, as in a running total, or else itself."""
        return self._whole or self

    @cached_property
    def cells(self) -> list[Any]:
        return list(chain.from_iterable(self.rows))

    @cached_property
    def types(self) -> set[type]:
        return {*map(type, self.cells)}

    def raise_any_error(self) -> None:
        """Makes the first error among its cells the function's result."""
        if dict in self.types:
            raise ResultError(next(cell for cell in self.cells if type(cell) is dict))

    @cached_property
    def sound_cells(self) -> list[Any]:
        """Its cells, unless one is an error: that is then the result."""
        self.raise_any_error()
        return self.cells

    @cached_property
    def numbers(self) -> list[float]:
        if self.types == {float}:
            return self.cells
        return [cell for cell in self.sound_cells if type(cell) in (float, int)]

    @cached_property
    def are_numbers(self) -> Any:
        return np.fromiter(map(is_number, self.cells), bool)

    @cached_property
    def factors(self) -> Any:
        """An array in which what is not a number is 0."""
        if self.types == {float}:
            return np.array(self.cells)
        return np.array([cell if is_number(cell) else 0.0 for cell in self.cells], float)

    def marked(self, places: list[int]) -> Any:
        """An array that is true at these places, which count from 0."""
        marks = np.zeros(len(self.cells), bool)
        marks[places] = True
        return marks

    @cached_property
    def ascending(self) -> list[float]:
        return sorted(self.numbers)

    @cached_property
    def places(self) -> dict[tuple[int, Any], list[int]]:
        """Where each value stands, by its sort key."""
        places: dict[tuple[int, Any], list[int]] = {}
        for place, cell in enumerate(self.cells):
            places.setdefault(sort_key(cell), []).append(place)
        return places

    @cached_property
    def spellings(self) -> dict[str, set[str]]:
        """Its texts in lower case, by how each is spelt out."""
        found: dict[str, set[str]] = {}
        for _, value in self.places:
            if type(value) is str:
                found.setdefault(spelt_out(value), set()).add(value)
        return found

    @cached_property
    def first_column(self) -> "ValueGrid":
        return ValueGrid([row[:1] for row in self.rows])

    @cached_property
    def transposed(self) -> "ValueGrid":
        return ValueGrid([list(column) for column in zip(*self.rows, strict=True)])


class Converter:
    """The conversions of one workbook. Its dates may count from 1904."""

    def __init__(self, day_zero: datetime) -> None:
        self.day_zero = day_zero
        self.days_added = (day_zero - DAY_ZERO).days
        """Functions get every date as counted from 1900."""
        self.to: dict[ValueKind, Callable[[Any], Any]] = {
            ValueKind.NUMBER: self.number,
            ValueKind.WHOLE: self._whole,
            ValueKind.POSITION: self._position,
            ValueKind.DATE: self._date,
            ValueKind.DATE_OR_EMPTY: self._date_or_empty,
            ValueKind.TEXT: as_text,
            ValueKind.LOGICAL: as_logical,
            ValueKind.VALUE: lambda value: value,
            ValueKind.VALUE_OR_ERROR: lambda value: value,
        }

    def number(self, value: Any) -> Any:
        if type(value) is float or type(value) is dict:
            return value
        if type(value) is str:
            return VALUE if (number := number_in(value, self.day_zero)) is None else number
        return float(value or 0)

    def _whole(self, value: Any) -> Any:
        number = self.number(value)
        if type(number) is dict or number.is_integer():
            return number
        if abs(number - round(number)) < 1e-6:
            raise DoubtError(f"needs a whole number and gets {number!r}, which is nearly one")
        if number < 0:  # DATE rounds it down, and other functions cut it off.
            raise DoubtError(f"needs a whole number and gets {number:g}")
        return float(int(number))

    def _position(self, value: Any) -> Any:
        number = self._whole(value)
        if type(number) is not dict and number < 1:
            raise DoubtError("asks for a row or column before the first")
        return number

    def _date(self, value: Any) -> Any:
        number = self.number(value)
        if type(number) is dict:
            return number
        if number % 1 >= _LAST_HALF_SECOND:
            raise DoubtError("takes a time just before midnight, which Excel may round up")
        day = number // 1 + self.days_added
        if type(value) is bool or number < 0 or not FIRST_SURE_DAY <= day <= LAST_DAY:
            raise DoubtError("takes an empty cell, or a number outside the calendar, for a date")
        return day

    def _date_or_empty(self, value: Any) -> Any:
        return float(self.days_added) if value is None or value == 0 else self._date(value)
