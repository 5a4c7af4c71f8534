"""What is kept, what is set, and the references that Excel's own files hold."""

import io
import re
import subprocess
import sys

import pytest
import xlsxwriter

from sidesxl import InputError
from sidesxl.files.package import with_parts
from sidesxl.fill.book import Book
from sidesxl.fill.calculation import Calculation, formula_values
from sidesxl.fill.fill import filled_workbook
from sidesxl.fill.sheet_xml import ErrorValue, position_of

import exact
from books import parts
from studies import B0, DATA, ROOT, needs_data

NA = ErrorValue("#N/A")
SHEET_PART = "xl/worksheets/sheet1.xml"


def book_of(cells, more=lambda book, sheet: None, by_excel=False, **options):
    """A formula is given with the value that is stored for it."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"use_future_functions": True, **options}) as book:
        sheet = book.add_worksheet("My sheet")
        more(book, sheet)
        for address, cell in cells.items():
            if isinstance(cell, tuple):
                sheet.write_formula(address, cell[0], None, cell[1])
            else:
                sheet.write(address, cell)
    content = file.getvalue()
    if by_excel:
        return replaced(content, "xl/workbook.xml", rb"<calcPr.*?>", b'<calcPr calcId="191029"/>')
    return content


def replaced(content, part, pattern, text):
    xml, count = re.subn(pattern, text, parts(content)[part])
    assert count
    return with_parts(content, {part: xml})


def filled(content, addresses, *settings):
    values = Book(filled_workbook(content, "b.xlsx", settings)[0], "b.xlsx").values("My sheet")
    return [values.get(position_of(address)) for address in addresses.split()]


def add_bids(book, sheet):
    columns = [{"header": name} for name in ("Name", "Region", "Price", "Rate #")]
    columns[2]["total_function"] = "sum"
    columns.append({"header": "C ID", "formula": f"=CID({B0},[@[Rate '#]],0.1)"})
    rows = [["a", "South", 900, 0.0005], ["b", "North", 1500, 0.002], ["c", "South", 2000, 0.0002]]
    sheet.add_table("K1:O5", {"name": "Bids", "columns": columns, "data": rows, "total_row": True})
    sheet.set_row(2, options={"hidden": True})
    for number, month in enumerate(("Jan", "Feb", "Mar"), 1):
        book.add_worksheet(month).write("A1", number)
    book.define_name("prices", "=OFFSET('My sheet'!$M$2,0,0,3,1)")
    book.define_name("rates", "='My sheet'!$N$2:$N$4")
    book.define_name("Twice", "=_xlfn.LAMBDA(_xlpm.x,2*_xlpm.x)")


ORDINARY = {
    "IFERROR(SUM(Bids[Price]),0)": 4400,
    "IFERROR(SUM(Jan:Mar!A1),0)": 6,
    "IFERROR(SUM(prices),0)": 4400,
    'IF(SUM(0.7,0.2,0.1)=1,"OK","check")': "OK",
    '"x"&1.1*3': "x3.3",
    'COUNTIF(rates,"<0.1%")': 2,
    'COUNTIF(Bids[Price],">1,000")': 2,
    "SUBTOTAL(109,M2:M4)": 2900,
    "SUBTOTAL(9,M2:M5)": 4400,
    'TEXT(0.0000652,"0.00E+00")': "6.52E-05",
    'LOOKUP(2,1/(Bids[Region]="South"),Bids[Name])': "c",
    "Bids[[#Totals],[Price]]": 2900,
    "COUNTA(Bids[#Headers])&ROWS(Bids[#All])&COLUMNS(Bids[[Name]:[Price]])": "553",
    "MAX(Bids[C ID])": pytest.approx(exact.cid(B0, 0.0002, 0.1)),
    f"SUM(CID({B0},Bids[Rate '#],0.1))=SUM(Bids[C ID])": True,
    "Twice(Twice(M2))": 3600,
    "SUMPRODUCT(--(Bids[Price]*0.1*3=900*0.3))&SUMPRODUCT(--(M2:M4*1.1>990))": "12",
    "P1*2+P2": 2000.5,
}


def test_ordinary_formulas_that_the_engine_alone_gets_wrong():
    cells = {f"A{row}": f"={formula}" for row, formula in enumerate(ORDINARY, 1)}
    texts = {"P1": '="1,"&"000"', "P2": "50%"}
    assert filled(book_of(cells | texts, add_bids), " ".join(cells)) == list(ORDINARY.values())
    assert filled(book_of({"A1": "=YEAR(44700)"}, date_1904=True), "A1") == [2026]


def test_a_range_where_one_value_is_wanted_gives_the_cell_in_its_row():
    content = book_of({"A2": "=rates*2", "A4": "=rates*2", "A9": "=rates*2"}, add_bids)
    assert filled(content, "A2 A4 A9") == [0.001, 0.0004, NA]


def test_a_column_of_this_row_may_be_named_without_brackets():
    parts_asked = ("[#This Row],Price", "[#This Row], [Price]", "[#This Row],Region:Price")
    cells = {f"A{row}": f"=SUM(Bids[{part}])" for row, part in enumerate(parts_asked, 2)}
    cells["B2"] = "=SUM(Bids[[#This Row],Prize])"
    assert filled(book_of(cells, add_bids), " ".join(cells)) == [900, 1500, 2000, NA]


def test_spills_and_shared_formulas_as_excel_writes_them():
    def more(book, sheet):
        sheet.write_dynamic_array_formula("B1:B2", "=SEQUENCE(A1)")

    cells = {"A1": 3, "C1": "=SUM(ANCHORARRAY(B1))", "D1": "=B1*$A$1", "D2": "=8", "D3": "=8"}
    content = replaced(book_of(cells, more), SHEET_PART, b'<c r="B2">', b'<c r="B2"><f ca="1"/>')
    content = replaced(content, SHEET_PART, b"<f>B1", b'<f t="shared" ref="D1:D3" si="0">B1')
    content = replaced(content, SHEET_PART, b"<f>8</f>", b'<f t="shared" si="0"/>')
    assert filled(content, "B2 B3 C1 D3") == [2, 3, 6, 9]


def test_a_doubt_fails_its_own_cell_and_none_of_its_copies():
    cells = {f"A{row}": "1/2/2026" if row == 77 else row for row in range(1, 201)}
    cells |= {f"{to}{row}": f"=IFERROR(A{row}+1,0)" for row in range(1, 201) for to in "BC"}
    calculation = filled_workbook(book_of(cells), "b.xlsx")[1]
    assert list(calculation.failures) == [("My sheet", 77, 2), ("My sheet", 77, 3)]
    assert calculation.values["My sheet", 78, 3] == 79


STORED = {
    "A1": 2,
    "A2": 5,
    "B1": ("=MYMACRO(A1)", 70),
    "B2": ("=B1+A2", 75),
    "B3": ("=IFERROR(B1,0)", 70),
    "B4": ("=MYMACRO(IF(A2>0,1,0))", 11),
    "C1": ("=IF(A2>0,1,0)", 1),
    "C2": ("=MYMACRO(C1)", 12),
    "C3": ("=SUM(OFFSET(A1,1,0))", 5),
    "C4": ('=INDIRECT("A2")', 5),
}


def test_excels_values_are_kept_until_something_behind_them_changes():
    content, shown = book_of(STORED, by_excel=True), "B1 B2 B3 B4 C2 C3 C4"
    assert parts(filled_workbook(content, "b.xlsx")[0]) == parts(content)
    assert filled(content, shown, "My sheet!A2=5") == [70, 75, 70, 11, 12, 5, 5]
    assert filled(content, shown, "My sheet!A2=6") == [70, 76, 70, NA, 12, 6, NA]
    assert filled(content, shown, "'My sheet'!A1=3")[:5] == [NA, NA, NA, 11, 12]


def test_a_scripts_placeholders_and_our_own_failures_are_never_kept():
    assert filled(book_of(STORED), "B1 B2 B3 C1") == [NA, NA, NA, 1]
    once = filled_workbook(book_of(STORED, by_excel=True), "b.xlsx", ["My sheet!A1=3"])[0]
    assert filled_workbook(once, "b.xlsx")[1].failure_lines()[0].startswith("'My sheet'!B1 uses")


def test_what_the_engine_doubts_does_not_mislead_those_that_read_excels_value():
    cells = {"A1": 1, "B1": ('=IF(TODAY()>0,"1/2/2026"+0,0)', 46054), "B2": ("=B1+A1", 46055)}
    assert filled(book_of(cells, by_excel=True), "B1 B2", "My sheet!A1=2") == [46054, 46056]


def test_our_functions_are_calculated_even_if_excel_had_no_addin():
    cells = {"A1": (f"=IFERROR(CID({B0},0.001,0.1),0)", 0), "A2": ("=A1*2", 0)}
    right = exact.cid(B0, 0.001, 0.1)
    assert filled(book_of(cells, by_excel=True), "A1 A2") == pytest.approx([right, 2 * right])


@needs_data
@pytest.mark.parametrize("name", ["inform.xlsx", "samm-1.5-example.xlsx"])
def test_real_workbooks_come_out_as_excel_stored_them(name):
    book = Book((DATA / "excel" / name).read_bytes(), name)
    assert Calculation(book).values == {}
    book.saved_by_excel = False
    values = Calculation(book).values
    assert len(values) > 100
    for key, value in values.items():
        stored = book.values(key[0])[key[1:]]
        assert value == (pytest.approx(stored, rel=1e-13) if type(stored) is float else stored)


def settable():
    def more(book, sheet):
        add_bids(book, sheet)
        book.define_name("price", "='My sheet'!$A$1")

    return book_of({"A1": 10, "A2": "old", "A3": "007", "B1": "=price*2", "B2": '=A2&"!"'}, more)


@pytest.mark.parametrize(
    ("setting", "cells", "right"),
    [
        ("PRICE=2.5", "A1 B1", [2.5, 5]),
        ("price = 5%", "B1", [0.1]),
        ("price=1,250,000", "A1", [1_250_000]),
        ("price=2026-01-01", "A1", [46023]),
        ("price=", "A1 B1", [None, 0]),
        ("My sheet!A2==1+<b> ", "B2", ["=1+<b> !"]),
        ("my sheet!$a$2='007", "A2", ["007"]),
        ("My sheet!A3=120", "A3", ["120"]),
        ("My sheet!Z40=true", "Z40", [True]),
    ],
)
def test_set_puts_in_a_value_and_calculates_what_follows(setting, cells, right):
    assert filled(settable(), cells, setting) == right


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ("price", "must be NAME=VALUE"),
        ("prise=1", "Did you mean 'price'"),
        ("rates=1", "names 3 cells"),
        ("My sheet!B1=1", "holds a formula"),
        ("My sheet!K1=x", "heading of a table"),
        ("Apr!A1=1", "is not a cell"),
        ("price=250k", "must be a number"),
        ("price=012", "would lose its leading 0"),
        ("price=1,500", "could be 1500"),
        ("My sheet!A9=1/2/2026", "must be a number, or a date"),
    ],
)
def test_set_refuses_what_it_could_misread(setting, reason):
    with pytest.raises(InputError, match=reason):
        filled_workbook(settable(), "b.xlsx", [setting])


def test_a_reader_believes_excel_and_calculates_for_a_script():
    cells = [("My sheet", 2, 2), ("My sheet", 1, 3)]
    assert formula_values(Book(book_of(STORED, by_excel=True), "b.xlsx"), cells) == ({}, {})
    values, failures = formula_values(Book(book_of(STORED), "b.xlsx"), cells)
    assert (values, "depends on 'My sheet'!B1" in failures[cells[0]]) == ({cells[1]: 1}, True)


def test_a_reader_falls_back_on_libreoffices_value_unless_it_may_be_a_placeholder():
    content = book_of({"A1": ("=MYMACRO(1)", 7), "A2": ("=MYMACRO(1)", 0)})
    content = replaced(content, "xl/workbook.xml", b'appName="xl"', b'appName="Calc"')
    cells = [("My sheet", 1, 1), ("My sheet", 2, 1)]
    values, failures = formula_values(Book(content, "b.xlsx"), cells)
    assert (values, list(failures)) == ({}, cells[1:])


def test_without_an_engine_only_fill_complains(tmp_path):
    def run(*arguments):
        start = "import sys; sys.modules['formualizer'] = None; import sidesxl.cli as c; c.main()"
        command = [sys.executable, "-c", start, *map(str, arguments)]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    assert run("new", tmp_path / "study.toml").returncode == 0
    report = run("report", tmp_path / "study.toml", "-o", tmp_path, "--formats", "xlsx")
    assert (report.returncode, report.stderr) == (0, "")
    book = Book((tmp_path / "report.xlsx").read_bytes(), "report.xlsx")
    stored = {book.values(name).get(f.first) for name in book.parts for f in book.formulas(name)}
    assert stored == {None}
    refusal = run("fill", tmp_path / "report.xlsx", "-o", tmp_path / "filled.xlsx")
    assert (refusal.returncode, "needs the calculation engine" in refusal.stderr) == (1, True)
