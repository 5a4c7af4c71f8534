"""A list of single figures on a sheet, each under the last, with its label."""

from copy import copy
from typing import Any

from sidesxl.excel.formula.cell import Cell, place_of, xl
from sidesxl.excel.formula.sheet import Sheet


class Figures:
    """A column of labels, and a column of their values beside it."""

    def __init__(self, sheet: Sheet, top: int, left: int = 1) -> None:
        self.sheet, self.top, self.left = sheet, top, left
        self._labels: list[Any] = []
        self._condition: Cell | None = None
        sheet.put_row(top - 1, left, ["Figure", "Value"], "heading")
        sheet.widths(58, 24, start=left)

    def where(self, condition: Cell | None) -> "Figures":
        """A view of this list, whose new figures are empty text unless the condition holds."""
        view = copy(self)
        view._condition = condition
        return view

    @property
    def next_row(self) -> int:
        return self.top + len(self._labels)

    def add(self, label: Any, content: Any, name: str = "", array: bool = False) -> Cell:
        """Add a labelled figure, and return its cell, or its defined name if it is given one."""
        row = self.next_row
        self._labels.append(label)
        if self._condition is not None:
            content = xl.IF(self._condition, content, "")
        self.sheet.put(row, self.left, label)
        return self.sheet.put(row, self.left + 1, content, "left", name, array)

    def first_true(self, heading: str, cases: list[tuple[Any, Any]]) -> tuple[Cell, Cell]:
        """Lists labelled conditions. Returns the first true one's place, or 0, and its label."""
        top = self.next_row
        for label, condition in cases:
            self.add(label, condition)
        labels, conditions = (
            self.sheet.ref(top, column, self.next_row - 1) for column in (self.left, self.left + 1)
        )
        place = self.add(f"{heading}: no.", place_of(True, conditions))
        return place, self.add(heading, xl.IF(place > 0, xl.INDEX(labels, place), ""))
