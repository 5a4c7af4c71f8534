"""A sheet held in memory: it is calculated first, so that formulas are written with values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_col_to_name

from sidesxl.excel.formula.cell import Cell

Decorate = Callable[[Any, Any], object]
"""A step of writing a sheet, which is given XlsxWriter's worksheet and workbook."""


class Formula(NamedTuple):
    """The content of a cell that calculates."""

    text: str
    is_array: bool = False
    size: tuple[int, int] = (1, 1)
    """The rows and columns that an array formula fills."""
    pattern: str = ""
    """Equal in cells of one column whose formulas differ only as copying down would make them."""


class Frozen(NamedTuple):
    """A formula that is calculated once, and written as its value."""

    text: str


class Filled:
    """A cell that an array formula further up or to the left fills."""


FILLED = Filled()


class Sheet:
    """A sheet's cells and formats. Rows and columns count from 1.

    A sheet with no tab colour holds workings, and is hidden.
    """

    def __init__(
        self, name: str, title: str, note: str = "", tab: str = "", locked: bool = True
    ) -> None:
        self.name, self.tab, self.locked = name, tab, locked
        self.cells: dict[tuple[int, int], tuple[Any, str]] = {}
        self.names: dict[str, str] = {}
        self.merges: dict[tuple[int, int], tuple[int, int]] = {}
        self.decorations: list[Decorate] = []
        self.idle: set[tuple[int, int]] = set()
        """Formulas known to give empty text until an input changes. A build skips them."""
        if title:
            self.put(1, 1, title, "title")
        if note:
            self.put(2, 1, note, "note")
        self.heights(24)

    def ref(self, row: int, column: int, last_row: int = 0, last_column: int = 0) -> Cell:
        """A fixed reference to a cell or an area, for a formula on any sheet."""
        text = f"{self.name}!${xl_col_to_name(column - 1)}${row}"
        if last_row or last_column:
            text += f":${xl_col_to_name((last_column or column) - 1)}${last_row or row}"
        return Cell(text)

    def put(
        self,
        row: int,
        column: int,
        content: Any,
        style: str = "",
        name: str = "",
        array: bool = False,
    ) -> Cell:
        """Write a cell, and return a reference to it, or its defined name if it is given one.

        Only a Cell becomes a formula; text is always stored as text.
        """
        if isinstance(content, Cell):
            content = Formula(self.local(content.text), array)
        self.store(row, column, content, style)
        if name:
            self.names[name] = self.ref(row, column).text
        return Cell(name) if name else self.ref(row, column)

    def store(self, row: int, column: int, content: Any, style: str) -> None:
        """Keep a cell's content as it is. A second write means that two tables overlap."""
        if (row, column) in self.cells:
            raise ValueError(f"{self.ref(row, column).text} is written twice.")
        self.cells[row, column] = content, style

    def put_band(self, row: int, columns: tuple[int, int], title: Any, style: str) -> None:
        """A title whose style runs on from the first column to the last."""
        self.put_row(row, columns[0], [title, *[None] * (columns[1] - columns[0])], style)

    def put_row(self, row: int, column: int, contents: Sequence[Any], style: str = "") -> None:
        """Write cells side by side, all in one style."""
        for offset, content in enumerate(contents):
            self.put(row, column + offset, content, style)

    def put_array(
        self, row: int, column: int, size: tuple[int, int], formula: Cell, style: str = ""
    ) -> Cell:
        """One array formula over several rows and columns."""
        first, *others = product(range(row, row + size[0]), range(column, column + size[1]))
        self.store(*first, Formula(self.local(formula.text), True, size), style)
        for place in others:
            # An empty cell with no style takes no room in the file.
            self.store(*place, FILLED, style if self.tab or style != "left" else "")
        return self.ref(row, column, row + size[0] - 1, column + size[1] - 1)

    def put_across(
        self, row: int, columns: tuple[int, int], content: Any, style: str = "", rows: int = 1
    ) -> Cell:
        """A text that wraps over several cells, from the first column to the last."""
        self.merges[row, columns[0]] = row + rows - 1, columns[1]
        return self.put(row, columns[0], content, f"wrap {style}")

    def put_groups(self, row: int, columns: Iterable[int], titles: Mapping[int, str]) -> None:
        """A band above a table's headings. Each title stands over the first column of its group."""
        for column in columns:
            self.put(row, column, titles.get(column), "group edge" if column in titles else "group")

    def local(self, text: str) -> str:
        """A formula's text without this sheet's own name before its references."""
        return text.replace(f"{self.name}!", "")

    def call(self, method: str, *arguments: Any) -> None:
        """A worksheet method of XlsxWriter's, to be called when the sheet is written."""
        self.decorations.append(lambda sheet, _: getattr(sheet, method)(*arguments))

    def widths(self, *widths: float, start: int = 1) -> None:
        """Set the widths of the columns from `start` on, in characters."""
        for column, width in enumerate(widths, start - 1):
            self.call("set_column", column, column, width)

    def hide_columns(self, first: int, last: int) -> None:
        """Hide the columns from one to another."""
        self.call("set_column", first - 1, last - 1, None, None, {"hidden": True})

    def heights(self, *points: float, start: int = 1) -> None:
        """Set the heights of the rows from `start` on, in points."""
        for row, height in enumerate(points, start - 1):
            self.call("set_row", row, height)

    def address(self, area: Cell) -> str:
        """An area's address as XlsxWriter takes it, such as B4:C9."""
        return self.local(area.text).replace("$", "")

    def highlight(self, area: Cell, condition: Cell, look: dict[str, Any]) -> None:
        """Add a conditional format. `condition` is written for the area's first cell."""
        rule = {"type": "formula", "criteria": f"={self.local(condition.text)}"}
        place = self.address(area)
        self.decorations.append(
            lambda sheet, book: sheet.conditional_format(
                place, rule | {"format": book.add_format(look)}
            )
        )

    def print_in_full(self, last_row: int, last_column: int) -> None:
        """Print one upright page with its date. It is laid out to fit A4 and Letter unscaled."""
        self.print_area(last_row, last_column)
        self.call("set_portrait")
        self.call("center_horizontally")
        self.call("set_margins", 0.4, 0.4, 0.5, 0.5)
        self.call("set_footer", "&L&9&A&R&9Printed on &D", {"margin": 0.25})

    def print_area(self, last_row: int, last_column: int, pages_tall: int = 1) -> None:
        """Print from A1 to this cell, one page wide. `pages_tall` is 0 for as many as it needs."""
        self.call("print_area", 0, 0, last_row - 1, last_column - 1)
        self.call("fit_to_pages", 1, pages_tall)
