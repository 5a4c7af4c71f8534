import io
import re

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from PIL import Image

from sidesxl import InputError
from sidesxl.excel.addin.project import workbook_project
from sidesxl.files.package import with_parts
from sidesxl.fill.fill import filled_workbook

import exact
from books import parts
from studies import B0


def workbook(fill_in):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet("Tom's data")
        sheet.write_column("A1", [0.001, 0.01, 0.1, 0.02, 0.3])
        sheet.write_column("B1", [-4, 2, 7, 1, 3])
        sheet.write_column("C1", ["a", "Bb", "c", "a", "e"])
        fill_in(book, sheet)
    return file.getvalue()


def shown(content):
    return openpyxl.load_workbook(io.BytesIO(content), data_only=True).active


def test_only_the_stored_values_differ(run, tmp_path):
    def fill_in(book, sheet):
        book.add_vba_project(io.BytesIO(workbook_project(2)), is_stream=True)
        book.add_worksheet("Notes").insert_textbox("A1", "Mine")
        Image.new("RGB", (4, 4)).save(logo := io.BytesIO(), "PNG")
        sheet.insert_image("K1", "logo.png", {"image_data": logo})
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": ["Tom's data", 0, 3, 4, 3]})
        sheet.insert_chart("K5", chart)
        sheet.add_sparkline("J1", {"range": "A1:A5"})
        sheet.write_formula("D1", f"=CID({B0},A1,0.1)", None, 99)
        sheet.write_formula("D2", f"=[1]!EXPCOST({B0},A1,0.1,1000)*2")
        sheet.write_formula("D3", f'=IDS_ACTION({B0},A1,0.1,1000)&"!"')
        sheet.write_formula("D4", f"=CID({B0},C1,0.1)")
        sheet.write_formula("D5", "=SUM(E1:E5)>0")
        sheet.write_array_formula("E1:E3", f"{{=CID({B0},A1:A2,0.1)}}")
        sheet.write_dynamic_array_formula("G7", f"=CID({B0},A1:A2,{{0.1,0.2}})")
        sheet.write_formula("D6", "=DATE(2027,1,2)+H8")

    (tmp_path / "mine.xlsm").write_bytes(original := workbook(fill_in))
    outcome = run("fill", "mine.xlsm", "-o", "filled.xlsm")
    assert (outcome.status, "D4 #VALUE!" in outcome.out) == (0, True)
    filled = (tmp_path / "filled.xlsm").read_bytes()
    before, after = parts(original), parts(filled)
    assert list(before) == list(after)
    assert [part for part in before if before[part] != after[part]] == ["xl/worksheets/sheet1.xml"]
    assert b"sparkline" in after["xl/worksheets/sheet1.xml"]
    assert b"[1]!EXPCOST" in after["xl/worksheets/sheet1.xml"]
    with pytest.warns(UserWarning, match="extension"):
        sheet = shown(filled)
    corner = exact.cid(B0, 0.01, 0.2)
    assert [sheet[cell].value for cell in ("D1", "D2", "D3", "D4", "E2", "E3", "H8", "D6")] == [
        pytest.approx(exact.cid(B0, 0.001, 0.1)),
        pytest.approx(2 * exact.expected_cost(B0, 0.001, 0.1, 1000)),
        "follow_alarms!",
        "#VALUE!",
        pytest.approx(exact.cid(B0, 0.01, 0.1)),
        "#N/A",
        pytest.approx(corner),
        pytest.approx(46389 + corner),
    ]


def test_what_cannot_be_calculated_is_named_and_never_looks_fresh(run, tmp_path):
    formulas = {
        "D1": ("=IFERROR(MYMACRO(A1),5)", "uses MYMACRO"),
        "D2": ("=IFERROR(D1,0)+1", "depends on 'Tom''s data'!D1"),
        "D3": ("=IFERROR(SUM(D2:D2),0)", ""),
        "D4": ("=D4+1", "is part of a circular reference"),
        "D5": ("=[2]Sheet1!A1", "reads another workbook"),
        "D6": ("=IFERROR(MATCH(2,B1:B5),0)", "looks for the nearest match in a list that is not"),
        "D7": ("=A1:A5*2", "gives several values"),
        "D8": ("=IFERROR(Endless(2),0)", "uses the name Endless"),
        "D9": ("=IFERROR(Tax*2,0)", "uses the name Tax"),
    }

    def fill_in(book, sheet):
        book.define_name("Endless", "=_xlfn.LAMBDA(_xlpm.x,2*Endless(_xlpm.x))")
        sheet.write_formula("E1", "=B1*2")
        for cell, (formula, _) in formulas.items():
            sheet.write_formula(cell, formula, None, 123)

    (tmp_path / "mine.xlsx").write_bytes(workbook(fill_in))
    outcome = run("fill", "mine.xlsx", "-o", "filled.xlsx")
    sheet = shown((tmp_path / "filled.xlsx").read_bytes())
    assert (outcome.status, sheet["E1"].value) == (1, -8)
    for cell, (_, reason) in formulas.items():
        assert f"'Tom''s data'!{cell} {reason}".strip() in outcome.err
        assert sheet[cell].value == "#N/A"
    assert "!D1. The same goes for 'Tom''s data'!D3.\n" in outcome.err


def test_it_refuses_to_overwrite_or_to_read_junk(run, tmp_path):
    (tmp_path / "mine.xlsx").write_bytes(b"PK junk")
    assert "would be overwritten" in run("fill", "mine.xlsx", "-o", "./mine.xlsx").err
    refusal = run("fill", "mine.xlsx", "-o", "out.xlsx")
    assert (refusal.status, "not a readable workbook" in refusal.err) == (2, True)
    assert not (tmp_path / "out.xlsx").exists()


def test_arrays_of_any_size_and_spills_that_grow_shrink_or_are_blocked():
    rows = 12_000

    def fill_in(book, sheet):
        sheet.write_column("P1", [n / rows / 2 for n in range(rows)])
        sheet.write_array_formula(f"Q1:Q{rows}", f"{{=CID({B0},P1:P{rows},0.1)}}")
        sheet.write_dynamic_array_formula("E1", "=B1:B5*2")
        sheet.write_dynamic_array_formula("F1:F4", "=_xlfn.SEQUENCE(E2/2)")
        sheet.write_dynamic_array_formula("G1", "=B1:B5")
        sheet.write("G3", "in the way")
        sheet.write_array_formula("H1", "{=B1:B5}")
        sums = ("=SUM(E1:E5)", "=SUM(F1:F5)", "=SUM(H1:H5)", f"=Q{rows}", "=IFERROR(G1,0)")
        sheet.write_column("D1", sums)

    filled, calculation = filled_workbook(workbook(fill_in), "mine.xlsx")
    sheet = shown(filled)
    last = pytest.approx(exact.cid(B0, (rows - 1) / rows / 2, 0.1))
    assert [cell.value for cell in sheet["D"][:5]] == [18, 3, -4, last, "#N/A"]
    assert [cell.value for cell in sheet["F"][:4]] == [1, 2, None, None]
    assert (sheet["E5"].value, sheet["G3"].value, sheet["H2"].value) == (6, "in the way", None)
    assert calculation.failure_lines()[0] == "'Tom''s data'!G1 has no room for its values."


def test_statistics_of_a_long_column():
    losses = [n**1.5 / 7 for n in range(12_000)]

    def fill_in(book, sheet):
        sheet.write_column("P1", losses)
        sheet.write_column("D1", ["=MEDIAN(P:P)", "=STDEV(P:P)", "=QUARTILE(P1:P12000,1)"])

    sheet = shown(filled_workbook(workbook(fill_in), "mine.xlsx")[0])
    right = [np.median(losses), np.std(losses, ddof=1), np.quantile(losses, 0.25)]
    assert [cell.value for cell in sheet["D"][:3]] == pytest.approx(right, rel=1e-12)


def test_arrays_keep_each_kind_of_value_and_addresses_may_be_implied():
    def fill_in(book, sheet):
        sheet.write_column("D1", ["=1/0", "=DATE(2027,1,2)", True, "text", "=B1+B2"])
        sheet.write_array_formula("E1:E6", "{=D1:D6}")
        sheet.write_array_formula("F1:F2", "{=F1:F2+1}")

    content, part = workbook(fill_in), "xl/worksheets/sheet1.xml"
    implied = re.sub(rb'<c r="[A-E][1-5]"', b"<c", parts(content)[part])
    filled, calculation = filled_workbook(with_parts(content, {part: implied}), "mine.xlsx")
    assert [cell.value for cell in shown(filled)["E"]] == ["#DIV/0!", 46389, True, "text", -2, 0]
    assert calculation.failure_lines() == [
        "'Tom''s data'!F1 is part of a circular reference, or reads one."
    ]


@pytest.mark.parametrize(
    ("whole", "damaged"), [(b'r="D1"', b'r="D"'), (b'r="A2"', b'r="A"'), (b' ref="D1:D2"', b"")]
)
def test_a_damaged_address_is_bad_input(whole, damaged):
    content = workbook(lambda _, sheet: sheet.write_array_formula("D1:D2", "{=A1:A2}"))
    part = "xl/worksheets/sheet1.xml"
    content = with_parts(content, {part: parts(content)[part].replace(whole, damaged)})
    with pytest.raises(InputError, match="is not a readable workbook"):
        filled_workbook(content, "mine.xlsx")
