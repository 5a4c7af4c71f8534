"""The cells that hold text such as "1,000" or "1/2", which Excel's arithmetic reads as a number.

The engine reads such text in its own way. Only the formulas that can meet it pay for a check.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from sidesxl.fill.graph import areas_read
from sidesxl.fill.kinds import may_be_number
from sidesxl.fill.operands import Area
from sidesxl.fill.references import ParsedFormula
from sidesxl.fill.sheet_xml import Key, Position


class DigitCells:
    def __init__(self) -> None:
        self._rows: dict[str, dict[int, list[int]]] = {}
        """By sheet and column, in order."""

    def add_sheet(self, sheet: str, values: Mapping[Position, Any]) -> None:
        if sheet not in self._rows:
            self._rows[sheet] = defaultdict(list)
            for (row, column), value in values.items():
                if may_be_number(value):
                    insort(self._rows[sheet][column], row)

    def add_results(
        self, values: Mapping[Key, Any], readings: Mapping[Key, ParsedFormula]
    ) -> list[Key]:
        """Gives those of the formulas that turn out to have read such text unchecked."""
        found = DigitCells()
        for (sheet, row, column), value in values.items():
            if may_be_number(value) and not self._holds_any(Area(sheet, row, column, row, column)):
                insort(found._rows.setdefault(sheet, defaultdict(list))[column], row)
        if not found._rows:
            return []
        unchecked = [
            key
            for key, reading in readings.items()
            if found.are_read_by(reading) and not self.are_read_by(reading)
        ]
        for sheet, columns in found._rows.items():
            for column, rows in columns.items():
                self._rows[sheet][column] = sorted(self._rows[sheet][column] + rows)
        return unchecked

    def are_read_by(self, reading: ParsedFormula) -> bool:
        return reading.reads_anything or any(
            self._holds_any(area) for area in areas_read(reading) if self._rows.get(area.sheet)
        )

    def _holds_any(self, area: Area) -> bool:
        return any(
            (place := bisect_left(rows, area.top)) < len(rows) and rows[place] <= area.bottom
            for column, rows in self._rows[area.sheet].items()
            if area.left <= column <= area.right
        )
