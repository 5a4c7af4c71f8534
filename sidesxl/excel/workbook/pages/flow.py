"""Lines that close up and spread out on a page. A formula cannot hide a row, so lines move."""

from collections.abc import Mapping, Sequence
from typing import Any

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.workings.frame import READY, TOP


class Flow:
    """Every line that a page may show, listed on a working sheet with the rows that it takes."""

    def __init__(self, sheet: Sheet, left: int, headings: Sequence[str]) -> None:
        """`headings` names the cells of a line."""
        self._sheet, self._left, self._headings = sheet, left, headings
        self._lines: list[tuple[Any, str | Cell, Mapping[str, Any]]] = []

    def add(self, rows: Any, look: str | Cell = "", **cells: Any) -> None:
        """Add a line. It stands in the first of its `rows`, and 0 rows leaves it out."""
        self._lines.append((rows, look, cells))

    def put(self, page: Sheet, top: int, rows: int, styles: Mapping[str, str]) -> Grid:
        """Write the lines, and fill a page's rows with them.

        Cells that have a style are shown. The others, and `look`, follow in hidden columns.
        """
        self.add(1)
        lines = Grid(self._sheet, TOP, len(self._lines), self._left)
        height = lines.values("Rows", [xl.IF(READY, 1 * each, 0) for each, *_ in self._lines])
        start = lines.upcoming
        lines.values("First row", [1, *[start.above + height.above] * (lines.rows - 1)])
        columns = {
            key: lines.values(
                key.capitalize(),
                [
                    _guarded(height, {"look": look, **cells}.get(key))
                    for _, look, cells in self._lines
                ],
            )
            for key in (*self._headings, "look")
        }
        places = Grid(self._sheet, TOP, rows, lines.next_column + 1)
        row = places.values("Row of the page", range(1, rows + 1))
        found = xl.SUMPRODUCT(1 * (start.all <= row))
        line = places.add("Its line", xl.IF(start.of(found) == row, found, lines.rows))
        table = Grid(page, top, rows, subject=places.subject)
        for key, column in columns.items():
            cell = column.of(line)
            # The page's own headings stand above these cells.
            table.add(key, xl.IF(cell == "", "", cell), styles.get(key, ""), key)
            del page.cells[top - 1, table[key].number]
        page.hide_columns(len(styles) + 1, len(columns))
        return table


def _guarded(height: GridColumn, content: Any) -> Any:
    return xl.IF(height > 0, content, "") if isinstance(content, Cell) else content or None
