"""One run of the engine over some of a workbook's formulas."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property
from itertools import groupby
from typing import Any, NamedTuple

from sidesxl.errors import InputError
from sidesxl.fill.book import Book
from sidesxl.fill.callbacks import Arrays, Callbacks
from sidesxl.fill.engine import new_engine
from sidesxl.fill.graph import DigitCells
from sidesxl.fill.kinds import (
    ERROR_TEXTS,
    ERRORS,
    MAX_ARRAY_CELLS,
    MAX_RANGE_CELLS,
    NAME,
    DoubtError,
    refuse_large,
)
from sidesxl.fill.operands import (
    LAST_ROW,
    Area,
    Operand,
    cell_number,
    cell_number_formula,
    engine_sheet,
)
from sidesxl.fill.references import ParsedFormula
from sidesxl.fill.sheet_xml import ErrorValue, Key, Position, StoredFormula, positions_from
from sidesxl.fill.translation import translated

_HELD = "Held"
"""A sheet with a cell for each range that is handed to Python once."""
_SHORT = 100
"""Up to this many rows, a running range is as quickly copied as shared."""
_IS_SUBTOTAL = re.compile(r"(?i)(?:SUBTOTAL|AGGREGATE)\(").search
_ENGINE_FAULTS = {
    "Circ": "is part of a circular reference, or reads one",
    "Calc": "has a FILTER that lets nothing through",
}


class Run:
    """Translates the formulas, hands them to the engine, and collects values and doubts."""

    def __init__(
        self,
        book: Book,
        formulas: Mapping[Key, StoredFormula],
        readings: Mapping[Key, ParsedFormula],
        extents: Mapping[Key, Position],
        digits: DigitCells,
    ) -> None:
        """Calculates the formulas that have `readings`. Every other cell keeps what it stores."""
        self.doubts: dict[Key, str] = {}
        self.values: dict[Key, Any] = {}
        self.natural_ends: dict[Key, Position] = {}
        """Where each spill would end if it were free to."""
        self.book, self.formulas, self.extents = book, formulas, extents
        self._readings = readings
        self._arrays, self.held = Arrays(), dict[str, int]()
        self._sheets = {key[0] for key in readings} | {
            area.sheet
            for reading in readings.values()
            for operand in reading.operands
            for area in operand.areas
        }
        self.subtotals = cache(self._subtotals)
        self._digits = digits
        for sheet in self._sheets:
            digits.add_sheet(sheet, book.values(sheet))
        self._templates = {key: self._template(key) for key in readings}
        self.shares_running_ranges = True
        if (texts := self._translations()) and not self._evaluate(texts):
            self.shares_running_ranges, self.held = False, {}
            self._evaluate(self._translations())

    def has_misread_digits(self) -> bool:
        """Whether a formula met a result such as "1,000" unchecked. The next run will check it."""
        found = [self._digits.add(key, value) for key, value in self.values.items()]
        return any(found) and any(
            self._template(key) != was for key, was in self._templates.items()
        )

    @cached_property
    def last_row(self) -> int:
        """The last row that holds a value on any sheet that the formulas read."""
        ends = [max(self.book.values(sheet), default=(1, 1)) for sheet in self._sheets]
        return max(*ends, *self.extents.values())[0]

    def _subtotals(self, sheet: str) -> set[Position]:
        return {each.first for each in self.book.formulas(sheet) if _IS_SUBTOTAL(each.text)}

    def _template(self, key: Key) -> str | DoubtError:
        reading, is_array = self._readings[key], self.formulas[key].kind == "array"
        if reading.doubt:
            return DoubtError(reading.doubt)
        forms = tuple([operand.form for operand in reading.operands])
        return translated(reading.outline, forms, is_array, self._digits.are_read_by(reading))

    def _translations(self) -> dict[Key, str]:
        texts = {}
        for key, template in self._templates.items():
            if isinstance(template, DoubtError):
                self.doubts[key] = str(template)
                continue
            operands = self._readings[key].operands
            site, longer = Site(self, key, operands, 1), Site(self, key, operands, 2)
            number = cell_number_formula(key)
            try:
                texts[key] = template.format(*operands, cell=number, site=site, longer=longer)
            except DoubtError as reason:
                self.doubts[key] = str(reason)
        return texts

    def _evaluate(self, texts: dict[Key, str]) -> bool:
        """Runs the engine. False if sharing a running range may have made a circular reference."""
        engine, callbacks = new_engine(), Callbacks(self.book.day_zero)
        callbacks.plug_into(engine)
        self._arrays.plug_into(engine)
        cells: dict[str, dict[Position, str]] = defaultdict(dict)
        for key, text in texts.items():
            if (formula := self.formulas[key]).kind == "array":
                # What a spill stored beyond its new end is gone.
                for position in positions_from(key[1:], formula.last):
                    cells[key[0]].setdefault(position, "")
                cells[key[0]] |= self._arrays.spread(key, text, self.extents[key])
            else:
                cells[key[0]][key[1:]] = text
        for name in (_HELD, *map(engine_sheet, self._sheets)):
            engine.add_sheet(name)
        for sheet in self._sheets:
            name = engine_sheet(sheet)
            for row, column, values in _columns(self.book.values(sheet), cells[sheet]):
                engine.set_values_batch(name, row, column, values)
            for (row, column), text in cells[sheet].items():
                if text:
                    engine.set_formula(name, row, column, "=" + text)
        for reference, row in self.held.items():
            engine.set_formula(_HELD, row, 1, f"=SIDESXL.HOLD({reference})")
        try:
            engine.evaluate_all()
        except Exception as error:
            message = f"{self.book.file}: cannot be calculated without Excel ({error})."
            raise InputError(message) from error
        is_circular = any(type(engine.get_value(_HELD, n, 1)) is dict for n in self.held.values())
        if is_circular and self.shares_running_ranges:
            return False
        numbered = {cell_number(key): key for key in texts}
        self.doubts |= {numbered[number]: why for number, why in callbacks.doubts.items()}
        self._collect(engine, texts)
        return True

    def _collect(self, engine: Any, keys: Collection[Key]) -> None:
        for key in keys:
            sheet, name = key[0], engine_sheet(key[0])
            for row, column in positions_from(key[1:], self.extents[key]):
                value = engine.get_value(name, row, column)
                if type(value) is dict:
                    kind = value.get("kind", "")
                    if kind == "Name" or kind not in ERROR_TEXTS:
                        fault = _ENGINE_FAULTS.get(kind, "needs something that only Excel has")
                        self.doubts.setdefault(key, fault)
                    value = ErrorValue(ERROR_TEXTS.get(kind, "#N/A"))
                elif type(value) not in (str, bool):
                    value = (value or 0) + 0.0
                self.values[sheet, row, column] = value
            if self.formulas[key].spills and key not in self.doubts:
                self.natural_ends[key] = self._arrays.natural_end(key)


def _columns(
    values: Mapping[Position, Any], skipped: Collection[Position]
) -> Iterator[tuple[int, int, list[list[Any]]]]:
    """Unbroken runs of values down a column, which the engine takes far quicker than cells."""
    places = sorted((column, row) for row, column in values if (row, column) not in skipped)
    for _, run in groupby(enumerate(places), lambda item: (item[1][0], item[1][1] - item[0])):
        positions = [(row, column) for _, (column, row) in run]
        cells = (values[position] for position in positions)
        rows = [[ERRORS.get(c.text, NAME) if type(c) is ErrorValue else c] for c in cells]
        yield *positions[0], rows


class Site(NamedTuple):
    """Fills in what a template asks about its own cell: {site:cut 2} is `cut(operands[2])`."""

    run: Run
    key: Key
    operands: list[Operand]
    empty_rows: int
    """How many are left at the foot of a whole column."""

    def __format__(self, request: str) -> str:
        method, number = request.split()
        if method in ("row", "column"):
            formula = self.run.formulas[self.key]
            if formula.first != formula.last and not formula.spills:
                raise DoubtError(f"uses {method.upper()}() in an array formula of several cells")
            return str(self.key[1 if method == "row" else 2])
        return str(getattr(self, method)(self.operands[int(number)]))

    def _cut(self, area: Area) -> Area:
        if area.bottom < LAST_ROW:
            return area
        foot = max(self.run.last_row, area.top) + self.empty_rows
        return area._replace(bottom=min(foot, LAST_ROW))

    def any_size(self, operand: Operand) -> str:
        """The range, with whole columns cut short below their last value."""
        if not operand.form.is_endless:
            return operand.text
        return ",".join(self._cut(area).text for area in operand.areas)

    def cut(self, operand: Operand) -> str:
        """As `any_size`, for a range that is read cell by cell and so must not be too large."""
        refuse_large(self.height(operand) * operand.area.width, MAX_RANGE_CELLS)
        return self.any_size(operand)

    def height(self, operand: Operand) -> int:
        return self._cut(operand.area).height

    def held(self, operand: Operand) -> str:
        """A range that Python takes in once. The copies of $A$1:A500 share all that is below A1."""
        if not any(operand.moves[2:3]):
            return self._held(self.cut(operand))
        below = operand.area._replace(bottom=self.run.last_row)
        is_long = _SHORT < operand.area.height <= below.height <= MAX_ARRAY_CELLS / below.width
        if is_long and self.run.shares_running_ranges:
            return f'({self._held(below.text)}&":{operand.area.height}")'
        return self.cut(operand)

    def _held(self, text: str) -> str:
        return f"{_HELD}!$A${self.run.held.setdefault(text, len(self.run.held) + 1)}"

    def crossing(self, operand: Operand) -> str:
        """The cell of the range that is in the formula's own row or column."""
        area, (_, row, column) = operand.area, self.key
        row, column = row if area.height > 1 else area.top, column if area.width > 1 else area.left
        is_inside = area.top <= row <= area.bottom and area.left <= column <= area.right
        if not is_inside or operand.form.is_block:
            raise DoubtError("gives several values but is not an array formula")
        return Area(area.sheet, row, column, row, column).written(moves=(True,) * 4)

    def spill(self, operand: Operand) -> str:
        first = operand.area[:3]
        if first not in self.run.formulas or not self.run.formulas[first].spills:
            raise DoubtError("refers with # to a cell that does not spill")
        return Area(*first, *self.run.extents[first]).text

    def visible(self, operand: Operand) -> str:
        return self._without(operand, self.run.book.sheet(operand.area.sheet).hidden_rows)

    def unfiltered(self, operand: Operand) -> str:
        """The range without its filtered rows. On a filtered sheet, that is every hidden row."""
        if self.run.book.is_filtered(operand.area.sheet):
            return self.visible(operand)
        return self._without(operand, set())

    def _without(self, operand: Operand, hidden: set[int]) -> str:
        """The pieces of the range that are neither in these rows nor subtotals themselves."""
        area, pieces = self._cut(operand.area), []
        subtotals = self.run.subtotals(area.sheet)
        for column in range(area.left, area.right + 1):
            gaps = hidden | {row for row, its_column in subtotals if its_column == column}
            top = area.top
            for gap in [*sorted(g for g in gaps if area.top <= g <= area.bottom), area.bottom + 1]:
                if top < gap:
                    pieces.append(Area(area.sheet, top, column, gap - 1, column).text)
                top = gap + 1
        return ",".join(pieces) or f"{_HELD}!B1"
