"""A number for each cell, by which its formula tells Python where it is.

The engine parses a formula once for a whole column if every row holds a copy of it. A typed number
would make each row differ, so the formula works its number out from its row.
"""

from sidesxl.fill.operands import LAST_ROW
from sidesxl.fill.sheet_xml import Key


class CellNumbers:
    def __init__(self) -> None:
        self._starts: dict[tuple[str, int], int] = {}
        """By sheet and column, the number before that of its first row."""

    def number(self, key: Key) -> int:
        """No other cell has the same."""
        sheet, row, column = key
        return row + self._starts.setdefault((sheet, column), len(self._starts) * LAST_ROW)

    def formula(self, key: Key) -> str:
        """In that cell it gives the cell's number. It is the same all the way down the column."""
        return f"ROW()+{self.number(key) - key[1]}"
