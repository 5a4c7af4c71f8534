"""Each formula of a user's workbook: kept as Excel stored it, calculated, or failed."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any

from sidesxl.errors import InputError
from sidesxl.fill.book import Book, Pivot
from sidesxl.fill.graph import DigitCells, Graph, areas_read
from sidesxl.fill.kinds import MAX_ARRAY_CELLS
from sidesxl.fill.operands import LAST_COLUMN, LAST_ROW, Area
from sidesxl.fill.references import OUR_FUNCTION, ParsedFormula, References
from sidesxl.fill.run import Run
from sidesxl.fill.sheet_xml import (
    ErrorValue,
    Key,
    Position,
    StoredFormula,
    label_of,
    positions_from,
)

_MAX_ROUNDS = 20
_MAX_NAMED = 3
_REMEDY = "Open the file in Excel and save it, or type the value."
_UNCALCULATED = ErrorValue("#N/A")
# Today is another day, and Excel may have had no add-in to call.
_GOES_STALE = re.compile(rf"(?i)(?<![\w])(?:TODAY|NOW|{OUR_FUNCTION})\(").search


class _FormulaIndex:
    """One sheet's formulas, in order of their rows."""

    def __init__(self, formulas: Iterable[StoredFormula]) -> None:
        self._formulas = sorted(formulas, key=lambda each: each.first)
        self._rows = [each.first[0] for each in self._formulas]
        self._tallest = max((each.last[0] - each.first[0] for each in self._formulas), default=0)

    def filling(self, area: Area) -> Iterator[StoredFormula]:
        """Those that fill any cell of the area."""
        start = bisect_left(self._rows, area.top - self._tallest)
        for each in self._formulas[start : bisect_right(self._rows, area.bottom)]:
            if area.overlaps(Area(area.sheet, *each.first, *each.last)):
                yield each


class Calculation:
    """The outcome of a workbook's formulas, cell by cell, in `values` and `failures`."""

    def __init__(
        self, book: Book, changed: Collection[Key] = (), wanted: Collection[Key] | None = None
    ) -> None:
        """`changed` are inputs that have been set. With `wanted`, only those cells are needed."""
        self.values: dict[Key, Any] = {}
        """Of the cells whose stored values do not stand."""
        self.failures: dict[Key, str] = {}
        self.stale_pivots: list[Pivot] = []
        """Those whose figures are out of date until Excel refreshes them."""
        self._book, self._references = book, References(book)
        self._readings: dict[Key, ParsedFormula] = {}
        every = (((sheet, *f.first), f) for sheet in book.parts for f in book.formulas(sheet))
        self.formulas = dict(every) if wanted is None else self._behind(wanted)
        self.extents = {key: self._checked(key, each.last) for key, each in self.formulas.items()}
        """Where each formula's values end."""
        self._changed = set(changed)
        self._unknown = {key for key in self.formulas if not self._has_excels_value(key)}
        self._left_alone: dict[Key, str] = {}
        """Formulas that the engine is not given again, with the reason."""
        if book.rounds_as_shown:
            reason = "is in a workbook that is set to 'Precision as displayed'"
            self._left_alone = dict.fromkeys(self.formulas, reason)
        self._calculate(refreshes=wanted is None)

    @property
    def kept(self) -> int:
        """How many formulas keep the values that Excel stored."""
        return len(self.formulas.keys() - self.values.keys())

    def error_cells(self) -> list[str]:
        """The cells whose right answer is an error value, each with that value."""
        return [
            f"{label_of(key)} {value.text}"
            for key, value in self.values.items()
            if isinstance(value, ErrorValue) and key not in self.failures
        ]

    def failure_lines(self) -> list[str]:
        """A line for each reason. Causes come before the cells that merely depend on them."""
        failed: dict[str, list[Key]] = defaultdict(list)
        for key, why in self.failures.items():
            if key in self.formulas:
                failed[why].append(key)
        return [f"{label_of(keys[0])} {why}.{_likewise(keys[1:])}" for why, keys in failed.items()]

    def _behind(self, wanted: Iterable[Key]) -> dict[Key, StoredFormula]:
        """The formulas that these cells depend on. No other sheet is even read."""
        found: dict[Key, StoredFormula] = {}
        index = cache(lambda sheet: _FormulaIndex(self._book.formulas(sheet)))
        waiting = [Area(*key, *key[1:]) for key in wanted]
        seen = set(waiting)
        while waiting:
            area = waiting.pop()
            for formula in index(area.sheet).filling(area):
                if (key := (area.sheet, *formula.first)) not in found:
                    found[key] = formula
                    self._readings[key] = self._references.reading(area.sheet, formula)
                    new = {*areas_read(self._readings[key])} - seen
                    waiting += new
                    seen |= new
        return found

    def _checked(self, key: Key, last: Position) -> Position:
        if (last[0] - key[1] + 1) * (last[1] - key[2] + 1) > MAX_ARRAY_CELLS:
            raise InputError(
                f"{self._book.file}, {label_of(key)}: covers more than {MAX_ARRAY_CELLS:,} cells."
            )
        return last

    def _has_excels_value(self, key: Key) -> bool:
        if not self._book.saved_by_excel or (stored := self._stored(key)) is None:
            return False
        # That is how an earlier fill marks its failures.
        return not (stored == _UNCALCULATED and self.formulas[key].element.get("ca"))

    def _stored(self, key: Key) -> Any:
        return self._book.values(key[0]).get(key[1:])

    def _reading(self, key: Key) -> ParsedFormula:
        if key not in self._readings:
            self._readings[key] = self._references.reading(key[0], self.formulas[key])
        return self._readings[key]

    def _cells(self, key: Key) -> Iterator[Key]:
        """The cells that a formula fills or used to fill. Any other cell stands for itself."""
        last = max(key[1:], self.formulas[key].last) if key in self.formulas else key[1:]
        if last == self.extents.get(key, last) == key[1:]:
            return iter([key])
        filled = [*positions_from(key[1:], self.extents[key]), *positions_from(key[1:], last)]
        return ((key[0], *position) for position in dict.fromkeys(filled))

    @cached_property
    def _graph(self) -> Graph:
        return Graph({key: self._reading(key) for key in self.formulas}, self._cells)

    def _gone_stale(self) -> set[Key]:
        """The formulas that may give another value today, even on the same inputs."""
        named = [name for (_, name), text in self._book.names.items() if _GOES_STALE(text)]
        return {
            key
            for key, formula in self.formulas.items()
            if _GOES_STALE(formula.text) or any(name in formula.text.lower() for name in named)
        }

    def _calculate(self, refreshes: bool) -> None:
        stale = set(self._unknown)
        if refreshes and len(stale) < len(self.formulas):
            stale |= self._gone_stale()
        if not self.formulas or not (stale or self._changed):
            return
        for pivot in self._book.pivots:
            if pivot.cache.get("refreshOnLoad") in ("1", "true"):
                self._leave_alone(self._readers_of(pivot))
        digits = DigitCells()
        # One spill's new size can change another's, so go on until nothing moves.
        for round_number in range(2 * _MAX_ROUNDS):
            if self._run_settles(stale, digits, gives_up_spills=round_number >= _MAX_ROUNDS):
                if not (readers := self._outdate_pivots()):
                    return
                self._leave_alone(readers)
                self._unknown.update(readers)
                stale.update(readers)
                self.values, self.failures = {}, {}
        raise InputError(f"{self._book.file}: cannot be calculated without Excel.")

    def _outdate_pivots(self) -> dict[Key, str]:
        """Notes the pivot tables whose sources have changed, and gives the formulas that fail."""
        readers: dict[Key, str] = {}
        for pivot in self._book.pivots:
            source = self._references.named_area(pivot.source)
            results = (key for key, new in self.values.items() if not _same(new, self._stored(key)))
            cells = (Area(*key, *key[1:]) for key in chain(self._changed, results))
            if pivot not in self.stale_pivots and any(
                not source or source.overlaps(c) for c in cells
            ):
                self.stale_pivots.append(pivot)
                readers |= self._readers_of(pivot)
        return readers

    def _readers_of(self, pivot: Pivot) -> dict[Key, str]:
        """The formulas that read a pivot table, or empty cells that it could grow into."""
        held = self._book.values(pivot.area.sheet)
        return {
            key: f"reads the pivot table at {label_of(pivot.area[:3])}, which Excel must refresh"
            for key in self.formulas
            for area in areas_read(self._reading(key))
            if area.overlaps(pivot.area) or (area.overlaps(pivot.room) and area.first not in held)
        }

    def _run_settles(self, stale: set[Key], digits: DigitCells, gives_up_spills: bool) -> bool:
        """Runs the engine once. False if that showed something that calls for another run."""
        pending = stale
        if len(stale) < len(self.formulas):
            pending = stale | self._graph.reached(stale | self._changed).keys()
        given = [key for key in self.formulas if key in pending and key not in self._left_alone]
        readings = {key: self._reading(key) for key in given}
        run = Run(self._book, self.formulas, readings, self.extents, digits)
        has_misread = run.has_misread_digits()
        if self._resize_spills(run, gives_up_spills) or has_misread:
            return False
        doubts = {key: why for key, why in self._left_alone.items() if key in pending} | run.doubts
        affected = self._affected(run, stale, doubts)
        # Where the engine departs from a stored value that stands, others must read that one.
        misleading = {
            key: doubts.get(key, "is calculated otherwise by Excel")
            for key in given
            if key not in affected and key in run.values and self._differs(key, run, doubts)
        }
        if misleading:
            self._leave_alone(misleading)
        else:
            self._settle(run, affected, doubts)
        return not misleading

    def _leave_alone(self, reasons: Mapping[Key, str]) -> None:
        self._left_alone |= reasons
        self.extents |= {key: self.formulas[key].last for key in reasons}

    def _resize_spills(self, run: Run, give_up: bool) -> bool:
        moved = {key: end for key, end in run.natural_ends.items() if end != self.extents[key]}
        for key, last in moved.items():
            if give_up:
                self._leave_alone({key: "keeps changing its size"})
            elif self._has_room(key, self._checked(key, last)):
                self.extents[key] = last
            else:
                self._leave_alone({key: "has no room for its values"})
                self._unknown.add(key)
        return bool(moved)

    def _has_room(self, key: Key, last: Position) -> bool:
        own = {*positions_from(key[1:], self.formulas[key].last)}
        taken = self._book.values(key[0]).keys() | {
            position
            for other, end in self.extents.items()
            if other[0] == key[0] and other != key
            for position in positions_from(other[1:], end)
        }
        is_on_sheet = last[0] <= LAST_ROW and last[1] <= LAST_COLUMN
        return is_on_sheet and taken.isdisjoint({*positions_from(key[1:], last)} - own)

    def _differs(self, key: Key, run: Run, doubts: Mapping[Key, str]) -> bool:
        return key in doubts or not all(
            _same(run.values.get(cell), self._stored(cell)) for cell in self._cells(key)
        )

    def _affected(self, run: Run, stale: set[Key], doubts: Mapping[Key, str]) -> set[Key]:
        """The formulas whose stored values do not stand, as something behind them has changed."""
        if len(self._unknown) == len(self.formulas):
            return self._unknown
        differs = partial(self._differs, run=run, doubts=doubts)
        origins = self._unknown | {key for key in stale if key not in doubts and differs(key)}
        return origins | self._graph.reached(origins | self._changed, differs).keys()

    def _settle(self, run: Run, affected: set[Key], doubts: Mapping[Key, str]) -> None:
        causes = {key: doubts[key] for key in self.formulas if key in doubts and key in affected}
        reasons = dict(causes)
        # IFERROR could turn a failure into a number, so whatever reads one fails too.
        for key, origin in self._graph.reached(causes).items() if causes else ():
            reasons.setdefault(key, f"depends on {label_of(origin)}")
        for key in self.formulas:
            if key in affected and key not in reasons:
                self.values |= {cell: run.values.get(cell) for cell in self._cells(key)}
        for key, why in reasons.items():
            self.extents[key] = self.formulas[key].last
            for cell in self._cells(key):
                self.values[cell], self.failures[cell] = _UNCALCULATED, why


def _likewise(keys: list[Key]) -> str:
    if not keys:
        return ""
    more = f" and {len(keys) - _MAX_NAMED:,} more" if len(keys) > _MAX_NAMED else ""
    return f" The same goes for {', '.join(map(label_of, keys[:_MAX_NAMED]))}{more}."


def _same(value: Any, stored: Any) -> bool:
    if type(value) is type(stored) is float:
        return math.isclose(value, stored, rel_tol=2e-15)
    return type(value) is type(stored) and value == stored


def formula_values(book: Book, cells: Collection[Key]) -> tuple[dict[Key, Any], dict[Key, str]]:
    """Calculates cells of a study or of evidence, under the same rule as `fill`.

    Gives new values where the stored ones do not stand, with an error as its text, and the reason
    for each cell that has no value at all.
    """
    calculation = Calculation(book, wanted=cells)
    values, failures = {}, {}
    for key in cells:
        value, stored = calculation.values.get(key), book.values(key[0]).get(key[1:])
        if key not in calculation.failures:
            if key in calculation.values:
                values[key] = value.text if isinstance(value, ErrorValue) else value
        # LibreOffice's users have no Excel to turn to. It hands on a script's 0, though.
        elif not (book.saved_by_libreoffice and stored):
            failures[key] = (
                f"has no value that Excel stored, and {calculation.failures[key]}. {_REMEDY}"
            )
    return values, failures
