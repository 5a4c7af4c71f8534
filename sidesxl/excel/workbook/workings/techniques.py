"""The ATT&CK technique that each row of Attacks names, and its tactic, as `model.techniques`."""

from string import digits

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.workbook.texts import replaced, squeezed
from sidesxl.excel.workbook.workings.frame import catalogue, looked_up
from sidesxl.model.techniques import first_tactics, ids_by_name


def add_techniques(
    table: Grid, figures: Figures, technique: GridColumn, others: Cell
) -> tuple[GridColumn, GridColumn]:
    """Add each row's first technique and its tactic. An id may also stand in the `others`."""
    text = table.add_at_once("Its texts", xl.LOWER(joined(" ", technique, " ", others)), "left")
    hints = xl.COUNTIF(technique.all, "?*") + sum(xl.COUNTIF(text.all, f"*t{n}???*") for n in "01")
    live = table.where(figures.add("Some row may name a technique", hints > 0))
    shape = replaced(replaced(text, "([{-_/.,;:'\"#|", " "), digits[1:], "0")
    shape = live.add_at_once("The same, with 0 for a digit", shape, "left")
    at = xl.IFERROR(xl.FIND(" t0000", xl.SUBSTITUTE(shape, "00000", "-----")), 0)
    at = live.add_at_once("Where an id starts", at)
    # In a name, only the ids that MITRE issues count: T2001 is likelier a test's number.
    is_issued = (xl.MID(text, at + 1, 2) == "t1") + (xl.MID(text, at + 1, 3) == "t08")
    is_an_id = (at > 0) * (is_issued + (at <= xl.LEN(technique)) > 0)
    parent = live.add_at_once("Its id", xl.IF(is_an_id, xl.MID(text, at + 1, 5), ""), "left")
    at = xl.IFERROR(xl.FIND(joined(parent, "."), replaced(text, "_/", ".")), 0)
    at = live.add_at_once("Where a longer id starts", at)
    is_longer = (at > 0) * (xl.MID(shape, at + 6, 3) == "000")
    whole = joined(parent, xl.IF(is_longer, joined(".", xl.MID(text, at + 6, 3)), ""))
    names = catalogue(table, ids_by_name().items(), "Name in ATT&CK", "Id")
    by_name = looked_up(squeezed(technique, ":/().&',"), names, "")
    found = live.add_at_once("Technique", xl.LOWER(xl.IF(parent == "", by_name, whole)), "left")
    tactics = catalogue(table, first_tactics().items(), "Id", "Tactic")
    tactic = looked_up(found, tactics, looked_up(xl.MID(found, 1, 5), tactics, ""))
    return found, live.add_at_once("Tactic", tactic, "left")
