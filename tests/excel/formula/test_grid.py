"""Tables of formulas, and how they are stored."""

import io

import numpy as np
import openpyxl
import pytest

from sidesxl.excel.formula.cell import Cell
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.write import written
from sidesxl.fill.fill import filled_workbook
from sidesxl.model.study import ReportOptions

from books import edited, parts, stored_values


def sheet_of_tables():
    sheet = Sheet("Own", "Title", tab="#000000")
    prices = Grid(sheet, 4, 2, subject="vendor")
    price = prices.values("Price", [10, 20])
    years = Grid(sheet, 10, 4, belongs_to={"vendor": [0, 0, 1, 1]})
    year = years.values("Year", [1, 2, 1, 2])
    paid = years.add("Paid", price * year)
    years.where(paid > 15).add("Large", paid)
    years.add("Always", paid + 1)
    years.add_at_once("Capped", np.minimum(paid.spreading, 25))
    years.first_true("First", [("dear", paid > 30), ("late", (year > 1).spreading)])
    return sheet


def test_a_condition_holds_only_for_its_own_view():
    cells = stored_values(written([sheet_of_tables()], "T", ReportOptions(), "Own", {}, None))[
        "Own"
    ]
    columns = {cells[9, c]: [cells.get((row, c)) for row in range(10, 14)] for c in range(1, 9)}
    assert columns["Paid"] == [10, 20, 20, 40]
    assert columns["Large"] == [None, 20, 20, 40]
    assert columns["Always"] == [11, 21, 21, 41]
    assert columns["Capped"] == [10, 20, 20, 25]
    assert columns["First"] == [None, "late", None, "dear"]


def test_a_column_is_stored_once_and_reads_back_the_same():
    content = written([sheet_of_tables()], "T", ReportOptions(), "Own", {}, None)
    assert b'<f t="shared" si=' in parts(content)["xl/worksheets/sheet1.xml"]
    assert openpyxl.load_workbook(io.BytesIO(content))["Own"]["B13"].value == "=$A$5*$A13"
    again, _ = filled_workbook(edited(content, {}), "own.xlsx")
    assert stored_values(again) == stored_values(content)


def test_conditions_spread_without_collapsing():
    a, b = Cell("A1:A3", spreads=True), Cell("B1")
    assert ((a > 0) | ~(a > b)).text == "(A1:A3>0)+(1-(A1:A3>B1))>0"
    assert ((b > 0) & (b < 2) & (b != 1)).text == "AND(B1>0,B1<2,B1<>1)"


@pytest.mark.parametrize(
    "write",
    [
        lambda sheet: sheet.put(5, 1, None),
        lambda sheet: sheet.put_array(3, 1, (2, 2), Cell("1")),
        lambda sheet: Grid(sheet, 3, 2).add("Overlaps", 1),
    ],
)
def test_writing_a_cell_twice_is_an_error(write):
    with pytest.raises(ValueError, match=r"Own!\$A\$[35] is written twice"):
        write(sheet_of_tables())
