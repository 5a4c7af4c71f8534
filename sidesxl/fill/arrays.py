"""Array formulas, spread over their cells here.

The engine's own spills stop at 10,000 cells and slow down with every cell that reads them. So the
first cell hands its whole result to Python, and the others each fetch their part.
"""

from typing import Any

from xlsxwriter.utility import xl_rowcol_to_cell

from sidesxl.fill.kinds import NOT_AVAILABLE
from sidesxl.fill.operands import cell_number, cell_number_formula
from sidesxl.fill.sheet_xml import Key, Position, positions_from


class Arrays:
    """Holds the results of one engine's array formulas, for their cells to fetch."""

    def __init__(self) -> None:
        self._results: dict[int, list[list[Any]]] = {}

    def plug_into(self, engine: Any) -> None:
        engine.register_function("SIDESXL.WHOLE", self._whole, min_args=2, max_args=2)
        engine.register_function("SIDESXL.PART", self._part, min_args=4, max_args=4)

    def spread(self, key: Key, formula: str, last: Position) -> dict[Position, str]:
        """A plain formula for each of its cells."""
        (_, top, left), number = key, cell_number(key)
        # Naming the first cell makes the engine calculate it before the others.
        first = xl_rowcol_to_cell(top - 1, left - 1, row_abs=True, col_abs=True)
        return {
            (row, column): f"SIDESXL.PART({number},{first},ROW()-{top},{column - left})"
            for row, column in positions_from((top, left), last)
        } | {(top, left): f"SIDESXL.WHOLE({cell_number_formula(key)},{formula})"}

    def natural_end(self, key: Key) -> Position:
        """Where its result would end if it were free to spill."""
        rows = self._results.get(cell_number(key), [[None]])
        return key[1] + len(rows) - 1, key[2] + len(rows[0]) - 1

    def _whole(self, number: float, result: Any) -> Any:
        self._results[int(number)] = result if isinstance(result, list) else [[result]]
        return self._part(number, None, 0, 0)

    def _part(self, number: float, first: Any, down: float, across: float) -> Any:
        """Excel repeats a single row or column to fill an array formula's range."""
        try:
            rows = self._results[int(number)]
            cells = rows[int(down) * (len(rows) > 1)]
            value = cells[int(across) * (len(cells) > 1)]
        except LookupError:
            return NOT_AVAILABLE
        return 0.0 if value is None else value
