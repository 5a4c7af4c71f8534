"""Where the tables on Attacks and Days stand, and what each of their columns is."""

from dataclasses import dataclass
from functools import cached_property

from sidesxl.excel.formula.cell import Cell, as_array, between, joined, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.texts import folded, matched, replaced
from sidesxl.excel.workbook.workings.frame import position
from sidesxl.model.outcomes import DELAY_WORDS, MINUTE_WORDS
from sidesxl.readers.study import layout

PASTED_COLUMNS, PASTED_ROWS = 60, 9000
HEADING_ROW = 5
COLUMNS_READ = Cell("columns_read")
"""What is read of a table that is pasted in its place on Attacks. That sheet shows it."""


@dataclass(frozen=True)
class Pasted:
    """A sheet with a column for each detector. Its table may be pasted anywhere near the top."""

    area: Cell
    heading_row: Cell
    headings: GridColumn
    """Folded, from left to right."""

    @cached_property
    def minutes_of(self) -> GridColumn:
        """The name in each heading such as "Acme minutes". Any other heading gives no name."""
        ended = replaced(joined(self.headings, "|"), (f" {each}|" for each in MINUTE_WORDS), "§")
        name = replaced(ended, (*(f" {each}§" for each in DELAY_WORDS), "§"), "")
        return self.headings.table.add_at_once("Whose minutes", name, "left")

    def below(self, column: Cell | int, rows: Cell | int, skipping: int = 0) -> Cell:
        """So many cells under a heading."""
        first = self.heading_row + (skipping + 1)
        last = self.heading_row + (rows + skipping if skipping else rows)
        return between(xl.INDEX(self.area, first, column), xl.INDEX(self.area, last, column))

    def cells(self, column: Cell | int, rows: Cell | int) -> Cell:
        """So many cells under a heading, in a form that allows arithmetic in an array formula."""
        return as_array(self.below(column, rows))

    @property
    def typed_headings(self) -> Cell:
        """In an array formula: the headings as they are typed, down a column."""
        return joined(xl.TRANSPOSE(xl.INDEX(self.area, self.heading_row, 0)), "")

    def entries(self, column: Cell) -> Cell:
        """How many cells under a heading hold anything."""
        return xl.COUNTA(self.below(column, xl.ROWS(self.area) - self.heading_row))


def pasted_area(name: str, top: int = 1) -> Cell:
    """The range of Attacks or Days in which a pasted table is looked for."""
    return Sheet(name, "").ref(top, 1, PASTED_ROWS, PASTED_COLUMNS)


def _found(name: str, top: int, detectors: Grid, figures: Figures, columns: Grid) -> Pasted:
    """The table whose headings are the first row, from `top` on, that names a detector."""
    area, names = pasted_area(name, top), detectors["typed_name"].rows(1, detectors.rows - 1)
    holds_a_name = []
    for row in range(top, 2 * HEADING_ROW + 1):
        matches = (joined(xl.INDEX(area, row - top + 1, 0), "") == names) * (names != "")
        has_one = xl.IFERROR(xl.SUMPRODUCT(matches) > 0, False)
        holds_a_name.append((f"{name}: row {row} has a detector's name", has_one))
    found, _ = figures.first_true(f"{name}: first such row", holds_a_name)
    at = figures.add(f"{name}: row of headings", xl.IF(found > 0, found, HEADING_ROW - top + 1))
    texts = xl.IFERROR(folded(joined(xl.TRANSPOSE(xl.INDEX(area, at, 0)), "")), "")
    return Pasted(area, at, columns.add_at_once(f"Heading on {name}", texts, "left"))


def pasted_table(name: str, detectors: Grid, figures: Figures, columns: Grid) -> Pasted:
    """Find a pasted table's headings, and add each detector's column there, or 0."""
    pasted, key = _found(name, 1, detectors, figures, columns), detectors["typed_key"]
    headed = detectors.where(key != "", 0).add(
        f"Its heading on {name}", position(pasted.headings.all == key)
    )
    column = xl.IF(pasted.entries(headed) > 0, headed, 0)
    detectors.where(headed > 0, 0).add(f"Its column on {name}", column, key=name)
    repeated = xl.SUMPRODUCT(1 * (pasted.headings.all == key)) > 1
    detectors.where(headed > 0, False).add(f"Twice on {name}", repeated, key=f"twice on {name}")
    return pasted


def twice(sheet: str, detectors: Grid) -> tuple[str, Cell]:
    """The refusal of two columns for one detector, and when it holds."""
    message = f"A detector has two columns on {sheet}. Keep one."
    return message, xl.COUNTIF(detectors[f"twice on {sheet}"].all, True) > 0


def descriptions(pasted: Pasted, figures: Figures) -> dict[str, Cell]:
    """For each key of ATTACK_HEADINGS, the number of the column that gives it, or 0."""
    columns = {}
    for key, choices in layout.ATTACK_HEADINGS.items():
        found: Cell | int = 0
        for text in reversed(choices):
            found = xl.IFERROR(xl.MATCH(matched(text), pasted.headings.all, 0), found)
        columns[key] = figures.add(f"Column of '{layout.input_of(key).label}'", found)
    return columns


def what_is_read(
    pasted: Pasted, described: dict[str, Cell], detectors: Grid, figures: Figures, name: str = ""
) -> Cell:
    """A sentence that says which columns of Attacks are used as what, and which are not."""
    table, keys = pasted.headings.table, detectors["typed_key"]
    heading, across = pasted.headings, xl.TRANSPOSE(keys.all)
    typed = table.add_at_once("As typed", xl.IFERROR(xl.TRIM(pasted.typed_headings), ""), "left")
    is_named = (heading == across) + (pasted.minutes_of == across)
    is_own = xl.MMULT(is_named * (across != ""), 1 + 0 * detectors["row"].all)
    is_own = table.add_at_once("Is a detector's", is_own)
    role: Cell | str = ""
    for key, at in described.items():
        label = layout.input_of(key).label.lower()
        role = xl.IF(table["column"] == at, xl.IF(heading == label, " ", f" as the {label}"), role)
    role = table.add_at_once("Its use", xl.IF(is_own > 0, " ", role), "left")
    lists = []
    for title, applies in (("Read", role != ""), ("Not read", (role == "") * (typed != ""))):
        item = xl.IF(applies, joined(", ", xl.TRIM(joined(typed, role))), "")
        items = table.add_at_once(title, item, "left")
        every = joined(*map(items.at, range(table.rows)))
        lists.append(figures.add(f"{title}: the list", xl.MID(every, 3, 2000)))
    unread = xl.IF(lists[1] == "", "", joined(" Not read: ", lists[1], "."))
    has_entries = xl.COUNTA(pasted.below(1, 20), pasted.below(2, 20), pasted.below(3, 20)) > 0
    no_name = f"No column is headed by the name of a detector on {layout.START}, so none is read."
    sentence = xl.IF(
        xl.SUM(is_own.all) > 0,
        joined("Read: ", lists[0], ".", unread),
        xl.IF(has_entries, no_name, ""),
    )
    return figures.add(f"What is read of {layout.ATTACKS}", sentence, name)


def define_columns_read(detectors: Grid, figures: Figures, columns: Grid) -> None:
    """Define COLUMNS_READ. It reads no row above the headings, lest it depend on itself."""
    pasted = _found(layout.ATTACKS, HEADING_ROW, detectors, figures, columns)
    what_is_read(pasted, descriptions(pasted, figures), detectors, figures, COLUMNS_READ.text)
