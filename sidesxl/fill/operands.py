"""The references and constants in a formula, written as the engine gets them."""

from functools import cache, lru_cache
from itertools import count, product
from typing import NamedTuple

from xlsxwriter.utility import xl_col_to_name

from sidesxl.fill.kinds import has_one_spelling
from sidesxl.fill.sheet_xml import Key, Position

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
_SHEET_NUMBERS, _COLUMN_NUMBERS = count(), count()
_SIGNS = {m: [("$", "")[each] for each in m] for m in product((False, True), repeat=4)}
_letters = cache(xl_col_to_name)


class Area(NamedTuple):
    """A rectangle of cells on one sheet. Its edges count from 1."""

    sheet: str
    top: int
    left: int
    bottom: int
    right: int

    @property
    def first(self) -> Position:
        return self.top, self.left

    @property
    def last(self) -> Position:
        return self.bottom, self.right

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    @property
    def text(self) -> str:
        return self.written()

    def overlaps(self, other: "Area") -> bool:
        """Whether the two have a cell in common."""
        shares_rows = self.top <= other.bottom and other.top <= self.bottom
        shares_columns = self.left <= other.right and other.left <= self.right
        return self.sheet == other.sheet and shares_rows and shares_columns

    def written(self, moves: tuple[bool, ...] = ()) -> str:
        """Its address for the engine, with $ on each edge that does not move when copied."""
        sheet, top, left, bottom, right = self
        at_top, at_left, at_bottom, at_right = _SIGNS[moves or (False,) * 4]
        first = f"{engine_sheet(sheet)}!{at_left}{_letters(left - 1)}{at_top}{top}"
        if top == bottom and left == right:
            return first
        return f"{first}:{at_right}{_letters(right - 1)}{at_bottom}{bottom}"


class OperandForm(NamedTuple):
    """All that the translation of a formula depends on, beside the text around its operands."""

    is_text: bool = False
    has_one_spelling: bool = False
    has_digits: bool = False
    """It is, or holds, text with a digit in it."""
    is_reference: bool = False
    is_many: bool = False
    is_block: bool = False
    """It has several rows and several columns."""
    is_endless: bool = False
    """It runs to the foot of the sheet, as A:A does."""
    has_fixed_top: bool = False
    """It starts in the same row when its formula is copied down."""
    spans_sheets: bool = False
    shape: tuple[int, int] | None = None
    """Its rows and columns, unless they may differ from one copy of its formula to the next."""


class Operand(NamedTuple):
    """A reference or a constant in a formula."""

    text: str
    form: OperandForm
    areas: tuple[Area, ...] = ()
    moves: tuple[bool, ...] = ()
    """Whether its top, left, bottom and right move when its formula is copied."""

    @property
    def area(self) -> Area:
        return self.areas[0]

    def shifted(self, down: int, across: int) -> "Operand":
        (sheet, top, left, bottom, right), moves = self.areas[0], self.moves
        top, left = top + down * moves[0], left + across * moves[1]
        bottom, right = bottom + down * moves[2], right + across * moves[3]
        sheets = tuple(area.sheet for area in self.areas) if self.form.spans_sheets else (sheet,)
        return reference(sheets, (top, left, bottom, right), moves)


@lru_cache(maxsize=100_000)
def reference(
    sheets: tuple[str, ...], edges: tuple[int, ...], moves: tuple[bool, ...] = ()
) -> Operand:
    """The operand for these edges (top, left, bottom and right) on each of the sheets."""
    (top, bottom), (left, right) = sorted(edges[::2]), sorted(edges[1::2])
    areas = tuple(Area(sheet, top, left, bottom, right) for sheet in sheets)
    is_many = top < bottom or left < right
    keeps_shape = moves[:2] == moves[2:]
    form = OperandForm(
        is_reference=True,
        is_many=is_many,
        is_block=top < bottom and left < right,
        is_endless=top < bottom == LAST_ROW,
        has_fixed_top=is_many and not any(moves[:1]),
        spans_sheets=len(sheets) > 1,
        shape=(bottom - top + 1, right - left + 1) if keeps_shape else None,
    )
    return Operand(",".join(area.written(moves) for area in areas), form, areas, moves)


def constant(text: str) -> Operand:
    """The operand for text in quotes, an error value, or an array in braces."""
    is_text, is_array = text.startswith('"'), text.startswith("{")
    has_digits = '"' in text and any(map(str.isdigit, text))
    form = OperandForm(is_text, is_text and has_one_spelling(text), has_digits, is_many=is_array)
    return Operand(text, form)


@cache
def engine_sheet(name: str) -> str:
    """A short name for the sheet, which needs no quotes."""
    return f"S_{next(_SHEET_NUMBERS)}"


def cell_number(key: Key) -> int:
    """A number that no other cell has, by which a formula tells Python where it is."""
    return _column_start(key[0], key[2]) + key[1]


def cell_number_formula(key: Key) -> str:
    """A formula for `cell_number` that is the same down a column, so the engine parses it once."""
    return f"ROW()+{_column_start(key[0], key[2])}"


@cache
def _column_start(sheet: str, column: int) -> int:
    return next(_COLUMN_NUMBERS) * LAST_ROW
