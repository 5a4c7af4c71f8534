"""Which formulas read which cells."""

import re
from bisect import bisect_left, insort
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np

from sidesxl.fill.kinds import may_be_number
from sidesxl.fill.operands import LAST_COLUMN, LAST_ROW, Area
from sidesxl.fill.references import GAP, ParsedFormula
from sidesxl.fill.sheet_xml import Key, Position

_ARGUMENT = r"(?:[^(),]|\((?:[^()]|\([^()]*\))*\))*"
_OFFSET = re.compile("(?i)OFFSET\\(")
_DOWN_ONE_COLUMN = re.compile(rf"(?i)OFFSET\({GAP},{_ARGUMENT},0?(?:,{_ARGUMENT}(?:,1?)?)?\)")
_STRETCHING = re.compile(rf"(?i)(?:SUM|AVERAGE)IF(?=(\(\s*{GAP},{_ARGUMENT},\s*{GAP}))")


def areas_read(reading: ParsedFormula) -> list[Area]:
    """Every area that the formula may read, whichever way its IFs go."""
    areas = [area for operand in reading.operands for area in operand.areas]
    moves, moves_across, joins, stretched = _reach(reading.outline)
    for model, corner in ((reading.operands[a], reading.operands[b]) for a, b in stretched):
        if model.areas and corner.areas:
            bottom, right = corner.area.top + model.area.height, corner.area.left + model.area.width
            areas.append(corner.area._replace(bottom=bottom - 1, right=right - 1))
    if joins:
        for sheet in {area.sheet for area in areas}:
            _, tops, lefts, bottoms, rights = zip(
                *(a for a in areas if a.sheet == sheet), strict=True
            )
            areas.append(Area(sheet, min(tops), min(lefts), max(bottoms), max(rights)))
    if moves_across:
        return [Area(sheet, 1, 1, LAST_ROW, LAST_COLUMN) for sheet in {a.sheet for a in areas}]
    return [area._replace(top=1, bottom=LAST_ROW) for area in areas] if moves else areas


@cache
def _reach(outline: str) -> tuple[bool, bool, bool, list[tuple[int, int]]]:
    """The ways in which a formula reads past the areas that it names.

    They are: OFFSET; OFFSET into other columns; a colon between two results; and the pairs of
    operands of which SUMIF stretches the second to the size of the first.
    """
    offsets = [match.start() for match in _OFFSET.finditer(outline)]
    moves_across = not all(_DOWN_ONE_COLUMN.match(outline, start) for start in offsets)
    stretched = [
        (outline.count(GAP, 0, match.start()), outline.count(GAP, 0, match.end(1)) - 1)
        for match in _STRETCHING.finditer(outline)
    ]
    return bool(offsets), moves_across, ":" in outline, stretched


class Graph:
    """Finds the formulas that depend on given cells."""

    def __init__(
        self, readings: Mapping[Key, ParsedFormula], cells_of: Callable[[Key], Iterable[Key]]
    ) -> None:
        """`cells_of` gives the cells that a formula fills."""
        self._cells_of = cells_of
        self._read_anything = [key for key, reading in readings.items() if reading.reads_anything]
        self._readers: dict[Area, list[Key]] = defaultdict(list)
        for key, reading in readings.items():
            for area in areas_read(reading):
                self._readers[area].append(key)
        self._ranges: dict[str, list[Area]] = defaultdict(list)
        for area in self._readers:
            if area.first != area.last:
                self._ranges[area.sheet].append(area)
        self._edges = {
            sheet: np.array([area[1:] for area in areas]).T.copy()
            for sheet, areas in self._ranges.items()
        }

    def reached(
        self, origins: Iterable[Key], passes: Callable[[Key], bool] = lambda key: True
    ) -> dict[Key, Key]:
        """Each formula that reads one of these cells, however indirectly, and which one it is.

        The search goes on beyond a formula only where it `passes`.
        """
        found: dict[Key, Key] = {}
        waiting = deque((cell, origin) for origin in origins for cell in self._cells_of(origin))
        unseen = {sheet: np.ones(len(areas), bool) for sheet, areas in self._ranges.items()}
        readers = list(self._read_anything)
        while waiting:
            (sheet, row, column), origin = waiting.popleft()
            readers += self._readers.get(Area(sheet, row, column, row, column), ())
            if sheet in unseen:
                top, left, bottom, right = self._edges[sheet]
                hit = (top <= row) & (row <= bottom) & (left <= column) & (column <= right)
                for number in np.flatnonzero(hit & unseen[sheet]):
                    readers += self._readers[self._ranges[sheet][number]]
                    unseen[sheet][number] = False
            for reader in readers:
                if reader not in found:
                    found[reader] = origin
                    if passes(reader):
                        waiting.extend((cell, origin) for cell in self._cells_of(reader))
            readers = []
        return found


class DigitCells:
    """The cells that hold text such as "1,000" or "1/2", which Excel reads as a number.

    The engine reads such text in its own way. Only the formulas that can meet it pay for a check.
    """

    def __init__(self) -> None:
        self._rows: dict[str, dict[int, list[int]]] = {}
        """By sheet and column, in order."""

    def add_sheet(self, sheet: str, values: Mapping[Position, Any]) -> None:
        """Notes those among a sheet's stored values, the first time that it is given."""
        if sheet not in self._rows:
            self._rows[sheet] = defaultdict(list)
            for (row, column), value in values.items():
                if may_be_number(value):
                    insort(self._rows[sheet][column], row)

    def add(self, key: Key, value: Any) -> bool:
        """Notes a formula's result. Gives whether it is such text, in a cell not yet noted."""
        if is_new := may_be_number(value) and not self._holds_any(Area(*key, *key[1:])):
            insort(self._rows[key[0]][key[2]], key[1])
        return is_new

    def are_read_by(self, reading: ParsedFormula) -> bool:
        """Whether the formula may read any of them."""
        return reading.reads_anything or any(
            self._holds_any(area) for area in areas_read(reading) if self._rows.get(area.sheet)
        )

    def _holds_any(self, area: Area) -> bool:
        return any(
            (place := bisect_left(rows, area.top)) < len(rows) and rows[place] <= area.bottom
            for column, rows in self._rows[area.sheet].items()
            if area.left <= column <= area.right
        )
