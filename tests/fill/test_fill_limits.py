"""Huge arrays, overflow, tables that would have to grow, and pivot tables."""

import io
import zipfile

import openpyxl
import pytest
from differential import Refused, by_fill
from test_fill_rules import NA, book_of, filled

from sidesxl import InputError
from sidesxl.fill.fill import filled_workbook
from sidesxl.fill.sheet_xml import ErrorValue

from books import parts


def add_numbers(book):
    sheet = book.add_worksheet("N")
    sheet.write_column("A1", [n % 3 for n in range(3000)])
    sheet.write_column("B1", [2, 5, 7])
    sheet.write_column("C1", [1e200, -1e200])


def test_an_array_past_the_limit_fails_even_inside_iferror():
    column, row = "N!A1:A3000", "TRANSPOSE(N!A1:A3000)"
    huge = [f"{column}{sign}{row}" for sign in ("*", "+", "=", "<", "&", "^")]
    huge += [
        f"{name}({column},{row})" for name in ("IF", "IFERROR", "MMULT", "ROUND", "IDS_INTERVAL")
    ]
    huge += ["N!A:A*N!1:1", "ROW(N!A1:A9000)*COLUMN(N!A1:ZZ1)", "SEQUENCE(3000)*SEQUENCE(1,3000)"]
    huge += [
        "N!A1:ZZ90000*1",
        "N!A:XFD*1",
        "COUNTIF(N!A1:ZZ90000,1)",
        "TRANSPOSE(N!A1:ZZ9000)*N!A:XFD",
    ]
    huge += ["OFFSET(N!A1,0,0,90000,700)*1", "(N!A1:INDEX(N!ZZ:ZZ,90000))*1"]
    huge += ["IFERROR(N!A:A,N!1:1)", "IF(N!1:1>=0,1,N!A:A)"]
    huge += ["N!D1:ZZ90000", "INDEX(N!A1:ZZ90000,0,0)*1"]
    answers = by_fill([f"{{IFERROR(SUM({each}),0)}}" for each in huge], add_numbers)
    assert [
        (formula, answer)
        for formula, answer in zip(huge, answers, strict=True)
        if not (isinstance(answer, Refused) and "cells at once" in answer.reason)
    ] == []


def test_whole_columns_and_small_grids_are_still_calculated():
    right = {
        "SUMPRODUCT((N!A:A=1)*N!B:B)": 5,
        "SUMPRODUCT((N!A:A>0)*(N!B:B>2)*N!B:B)": 12,
        "{SUM(N!B1:B3*TRANSPOSE(N!B1:B3))}": 14**2,
        "{SUM(IFERROR(1/N!A1:B2,N!B1:B2))}": pytest.approx(2 + 1 / 2 + 1 + 1 / 5),
        # A branch that is never taken still gives the result its shape.
        "{SUM(IFERROR(N!B1:B3,N!A1:B1))}": 2 * 14,
        "{SUM(IFERROR(N!B:B,N!A1:B1))}": 2 * 14,
        "{SUM(IFERROR(SEQUENCE(3),N!A1:B1))}": 2 * 6,
        "{SUM(IF(N!B1:B3>0,1,N!A1:B1))}": 6,
        "{SUM(IF(N!B1:B3>2,N!A2:B2,100))}": 2 * 100 + 2 * 6,
        "COUNT(N!A:XFD)": 3005,
        "SUM(N!A4:ZZ90000)": 2997,
        "SUM(OFFSET(N!A1,0,0,3,2))": 17,
    }
    assert by_fill(list(right), add_numbers) == list(right.values())


@pytest.mark.filterwarnings("error")
def test_a_number_too_large_for_excel_is_an_error_in_an_array_too():
    formulas = ["{MMULT(N!C1,N!C1)}", "{MMULT(TRANSPOSE(N!C1:C2),ABS(N!C1:C2))}", "SUMSQ(N!C1)"]
    formulas += ["{INDEX(SEQUENCE(3,1,1E+308,1E+308),3)}", "PRODUCT(N!C1:C2)", "{N!C1:C2^4}"]
    assert by_fill(formulas, add_numbers) == [ErrorValue("#NUM!")] * len(formulas)


def with_table(cells, **options):
    def more(book, sheet):
        columns = [{"header": "Site"}, {"header": "Cost"}]
        sheet.add_table("A1:B4", {"name": "Sites", "columns": columns, **options})

    return book_of({"B2": 4, "B3": 6, "F1": "=SUM(Sites[Cost])"} | cells, more)


@pytest.mark.parametrize("cell", ["A5", "B5", "C1", "C4"])
def test_set_refuses_a_cell_that_excel_would_add_to_a_table(cell):
    with pytest.raises(InputError, match="adjoins a table"):
        filled_workbook(with_table({}), "b.xlsx", [f"My sheet!{cell}=9"])


def test_set_takes_any_other_cell_in_or_near_a_table():
    assert filled(with_table({}), "F1", *(f"My sheet!{c}=9" for c in ("B4", "B6", "C5"))) == [19]
    assert filled(with_table({"B5": 1}), "F1 B5", "My sheet!B5=9") == [10, 9]
    assert filled(with_table({}, total_row=True), "F1 B5", "My sheet!B5=9") == [10, 9]


CACHE = "xl/pivotCache/pivotCacheDefinition1.xml"


def with_pivot(source, by_excel=True):
    """A pivot table in H1:I2 that shows the total of the costs in B2:B3."""

    def more(book, sheet):
        book.define_name("costs", "='My sheet'!$A$1:$B$3")

    def link(kind, target):
        return (
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="rId1" Type="relationships/{kind}" Target="/{target}"/>'
            "</Relationships>"
        )

    cells = {"B2": 4, "B3": ("=D1*2", 6), "D1": 3, "D2": 1, "H2": "Total", "I2": 10, "I9": 7}
    cells |= {"F1": ("=IFERROR(I2,0)", 10), "F2": ("=F1+1", 11), "F3": ("=I3", 0)}
    cells |= {"F4": ("=SUM(B2:B3)", 10), "F5": ("=I9*D2", 7)}
    file, table = io.BytesIO(book_of(cells, more, by_excel)), "xl/pivotTables/pivotTable1.xml"
    with zipfile.ZipFile(file, "a") as package:
        package.writestr("xl/worksheets/_rels/sheet1.xml.rels", link("pivotTable", table))
        package.writestr(
            table, '<pivotTableDefinition><location ref="H1:I2"/></pivotTableDefinition>'
        )
        package.writestr(
            "xl/pivotTables/_rels/pivotTable1.xml.rels", link("pivotCacheDefinition", CACHE)
        )
        package.writestr(
            CACHE,
            f"<pivotCacheDefinition><cacheSource>{source}</cacheSource></pivotCacheDefinition>",
        )
    return file.getvalue()


BY_ADDRESS = '<worksheetSource sheet="My sheet" ref="A1:B3"/>'


@pytest.mark.parametrize("by_excel", [True, False])
@pytest.mark.parametrize("source", [BY_ADDRESS, '<worksheetSource name="costs"/>', ""])
@pytest.mark.parametrize(("setting", "total"), [("My sheet!B2=5", 11), ("My sheet!D1=5", 14)])
def test_formulas_that_read_an_outdated_pivot_table_fail(by_excel, source, setting, total):
    copy = filled_workbook(with_pivot(source, by_excel), "b.xlsx", [setting])[0]
    assert b'refreshOnLoad="1"' in parts(copy)[CACHE]
    shown = openpyxl.load_workbook(io.BytesIO(copy), read_only=True, data_only=True).active
    assert [shown[f"F{row}"].value for row in range(1, 6)] == ["#N/A"] * 3 + [total, 7]
    assert filled(copy, "F1 F2 F4") == [NA, NA, total]


@pytest.mark.parametrize("by_excel", [True, False])
def test_a_pivot_table_whose_source_is_unchanged_is_read_as_it_stands(by_excel):
    content = with_pivot(BY_ADDRESS, by_excel)
    assert filled(content, "F1 F2 F5", "My sheet!D2=2") == [10, 11, 14]
    assert parts(filled_workbook(content, "b.xlsx")[0])[CACHE] == parts(content)[CACHE]
    with pytest.raises(InputError, match="part of a pivot table"):
        filled_workbook(content, "b.xlsx", ["My sheet!I2=1"])
