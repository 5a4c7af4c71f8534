"""The workbook as a file: valid, small and complete."""

import io
import json
import re
import subprocess
from collections import Counter
from functools import cache
from html import unescape

import formualizer
import openpyxl
import pytest
from lxml import etree

from sidesxl.examples import shipped as examples
from sidesxl.excel.addin.project import build_addin
from sidesxl.excel.formula.calculate import calculated
from sidesxl.excel.formula.sheet import Formula
from sidesxl.excel.workbook.build import build_workbook, workbook_sheets
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.model.annotations import Annotations
from sidesxl.model.inputs import inputs
from sidesxl.readers.study import layout

from books import (
    ACME,
    BLANK_TENDER,
    PLAIN_BANK,
    VALIDATOR,
    Shown,
    calculated_with,
    differences,
    example_book,
    needs_validator,
    parts,
    position,
    stored_values,
    typed,
)
from studies import (
    MONEY,
    rates,
    scores,
    synthetic_events,
    write_table,
)

EXCEL_2016 = """ABS AND CHAR CHOOSE COUNT COUNTA COUNTIF COUNTIFS EXP FIND FIXED FREQUENCY IF
IFERROR INDEX INT ISLOGICAL ISNUMBER LEN LN LOG10 LOWER MATCH MAX MID MIN MMULT MOD N NOT OR REPT
RIGHT ROUND ROW ROWS SQRT SUBSTITUTE SUM SUMPRODUCT SUMSQ TRANSPOSE TRIM VLOOKUP _xlfn.BETA.INV
_xlfn.GAMMA.INV _xlfn.NORM.S.DIST _xlfn.NORM.S.INV _xlfn.T.INV"""
built_afresh = cache(examples.built)
TAKE_RANGES = "AND COUNT COUNTA COUNTIF MATCH MAX MIN OR ROWS SMALL SUM SUMIF SUMPRODUCT SUMSQ"


@needs_validator
def test_the_schema_check_passes(tmp_path):
    files = {
        "a.xlsx": example_book(),
        "b.xlsm": example_book(with_macros=True),
        "c.xlam": build_addin(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        report = subprocess.run(
            [VALIDATOR, tmp_path / name], capture_output=True, text=True, check=False
        )
        assert json.loads(report.stdout)["errors"] == []


@pytest.mark.parametrize("with_macros", [False, True])
def test_what_the_schema_check_misses(with_macros):
    package = parts(example_book(with_macros=with_macros, blank=BLANK_TENDER))
    book = etree.fromstring(package["xl/workbook.xml"])
    defined = book.findall(".//{*}definedName")
    names = {name.get("name") for name in defined if not name.get("name").startswith("_xlnm")}
    counted = Counter((name.get("name").lower(), name.get("localSheetId")) for name in defined)
    assert max(counted.values()) == 1
    assert not [name for name in names if re.fullmatch(r"(?i)[a-z]{1,3}\d+|[rc]|r\d*c\d*", name)]
    assert ("CID" in names) != with_macros
    titles = [sheet.get("name") for sheet in book.iterfind(".//{*}sheet")]
    assert set(layout.ON_PAGES) <= names
    assert titles == [name for name in layout.SHEETS if name in titles]

    functions, shapes = set(), set()
    for number, title in enumerate(titles, 1):
        sheet = etree.fromstring(package[f"xl/worksheets/sheet{number}.xml"])
        cells = sheet.findall(".//{*}c")
        assert len({cell.get("r") for cell in cells}) == len(cells)
        for formula in sheet.iterfind(".//{*}c/{*}f") if title != "Functions" else ():
            cell, value = formula.getparent(), formula.getnext()
            assert cell.get("t") in ("str", "b") or abs(float(value.text)) < float("inf")
            shapes.add(re.sub(r"(\$[A-Z]+\$?)\d+", r"\g<1>1", formula.text or "0"))
    for shape in shapes:
        formualizer.parse(f"={shape}")
        assert len(shape) < 8000
        assert all(len(text) <= 255 for text in re.findall(r'"([^"]*)"', shape))
        bare = re.sub(r'"[^"]*"', "", shape)
        functions |= set(re.findall(r"([\w.]+)\(", bare))
        assert set(re.findall(r"(?<![\w.])[a-z_]+(?![\w.(])", bare)) <= names
    ours = {"CID", "EXPCOST", "IDS_STATUS"} if with_macros else set()
    assert functions - set(EXCEL_2016.split()) == ours
    charts = [xml for part, xml in package.items() if part.startswith("xl/charts/chart")]
    assert len(charts) == 11
    assert all(b"<c:numCache>" in xml for xml in charts)


def test_the_template_is_small():
    formulas = sum(len(re.findall(rb"<f[ >]", xml)) for xml in parts(example_book()).values())
    assert formulas <= 20_000
    assert len(example_book()) <= 500_000
    book = openpyxl.load_workbook(io.BytesIO(example_book()), read_only=True)
    assert sum(sheet.sheet_state == "visible" for sheet in book) <= 18


@pytest.mark.parametrize("name", sorted(examples.READY_MADE))
def test_an_auditor_can_read_the_formulas(name):
    """Each cell of a shared formula counts."""
    lengths = []
    for xml in parts(built_afresh(name)).values():
        for area, text in re.findall(
            rb'<f(?: t="shared" ref="(.*?)"| t="array")?[^>/]*>(.*?)</f>', xml
        ):
            first, last = map(int, re.findall(rb"\d+", area) or (1, 1))
            lengths += [len(unescape(text.decode()))] * (last - first + 1)
    assert len(lengths) > 5000
    assert sum(length > 1000 for length in lengths) <= 20


def test_the_xlsm_calls_python_a_whole_range_at_a_time():
    xml = b"".join(parts(example_book(with_macros=True)).values())
    calls = re.findall(rb"<f( [^>]*)?>[^<]*\b(?:CID|EXPCOST)\(", xml)
    assert 10 < len(calls) < 25
    assert not any(b"shared" in attributes for attributes in calls)


@pytest.mark.parametrize("name", sorted(examples.READY_MADE))
def test_the_committed_workbooks_have_not_drifted(name):
    """Run 'make workbooks' to renew them."""
    built, committed = built_afresh(name), examples.READY_MADE[name].read_bytes()

    def without_values(content):
        return {
            part: re.sub(rb"<(c:)?v>[^<]*</(c:)?v>", b"", xml)
            for part, xml in parts(content).items()
        }

    old, new = without_values(committed), without_values(built)
    assert [part for part in old.keys() | new.keys() if old.get(part) != new.get(part)] == []
    values = stored_values(built)
    assert differences(stored_values(committed), values, values.keys() - {"Search"}, 1e-5) == []


def test_every_key_has_one_place():
    tables = [key for keys in layout.TABLES.values() for key in keys if key != layout.NAME]
    placed = [
        *(key for key in layout.FORM_KEYS if key not in layout.RANGES),
        *tables,
        *layout.POINT_COLUMNS,
        *(*layout.ATTACK_HEADINGS, layout.OUTCOMES, layout.BY_DAY, layout.DELAYS),
        *{key.rstrip(".01") for key in layout.THREAT_COLUMNS},
        *layout.FILE_KEYS.values(),
        *(*layout.CRITERION_COLUMNS, layout.REQUIREMENTS, *layout.MARK_KEYS),
        *(*layout.TENDER_WORDS, *layout.ITEM_COLUMNS, *layout.CLARIFICATION_COLUMNS),
    ]
    assert sorted(placed) == sorted(inputs())
    for keys in (layout.FORM_KEYS, *layout.TABLES.values()):
        assert len({layout.label_of(key) for key in keys}) == len(keys)


def test_no_input_sheet_needs_scrolling_sideways():
    """On a laptop of 1536 pixels, LibreOffice shows 183 characters, and Excel more."""
    book = openpyxl.load_workbook(io.BytesIO(example_book(blank=BLANK_TENDER)))
    for name in (*layout.INPUT_SHEETS, "Result"):
        columns = [c for c in book[name].column_dimensions.values() if not c.hidden]
        assert sum(c.width * (c.max - c.min + 1) for c in columns) < 183, name
    assert book.sheetnames[0] == "Start"


def test_the_guide_says_what_every_sheet_is_for():
    cells = stored_values(example_book(blank=BLANK_TENDER))
    assert cells.keys() - set(cells["Guide"].values()) == {"Guide"}


def test_all_that_may_be_typed_is_printed():
    book = openpyxl.load_workbook(io.BytesIO(example_book(blank=BLANK_TENDER)))
    for sheet in (book[name] for name in layout.INPUT_SHEETS):
        yellow = [cell for row in sheet for cell in row if not cell.protection.locked]
        if sheet.title in (layout.ATTACKS, layout.DAYS):
            assert not sheet.print_area
        else:
            assert int(sheet.print_area.rpartition("$")[2]) >= yellow[-1].row, sheet.title


def test_a_long_typed_table_gets_room(judge, tmp_path):
    alpha = [n / 1000 for n in range(1, 301)]
    points = {"alpha": alpha, "detection": [a**0.1 for a in alpha]}
    result = judge({"long": {"points": points}, "r": rates(0.1, 0.5)}, MONEY)
    shown = Shown.of(build_workbook(result, tmp_path))
    assert (shown["checks_result"], shown["report_is_current"]) == ("All checks pass.", True)


@pytest.mark.parametrize("caught", [{"caught": 3, "tried": 4}, {"outcomes": ["yes", "no", "yes"]}])
def test_skipping_idle_formulas_changes_no_value(judge, tmp_path, caught):
    result = judge({"A": ACME, "B": {"trial": caught | {"false_alarms": 9, "days": 3}}}, PLAIN_BANK)
    sheets = workbook_sheets(StudyValues(result, tmp_path, Annotations()))
    assert any(sheet.idle for sheet in sheets)
    assert calculated(sheets, skips_idle=True) == calculated(sheets)


def test_stated_rates_have_no_interval_and_a_saving_with_no_money_is_a_share():
    stated = {"rates": {"alpha": 0.001, "gamma": 0.2}}
    shown = calculated_with(typed({"A": stated}, {"base_rate": 0.001, "cost_ratio": 100}))
    trace = shown.cells["Trace"]
    assert trace[position(trace, "It can stop at least")[0], 3] == "not tested"
    # 0.1 with no detector, and 0.1 x 0.2 + 0.999 x 0.001 with it.
    assert shown["verdict_saving"] == "A would save 79% of the cost with no detector."


def test_a_loss_keeps_its_sign():
    cells = calculated_with(typed({"Acme": ACME | {"annual_price": 9e6}}, PLAIN_BANK)).cells[
        "Trace"
    ]
    row, _ = position(cells, "Saving on having no detector")
    assert cells[row, 3] == pytest.approx(5.2e6 - 9e6 - 780_000 - 638_750)
    shown = openpyxl.load_workbook(io.BytesIO(example_book()), read_only=True)["Trace"].cell(row, 3)
    assert shown.number_format == "#,##0"


def array_needs(node, in_sumproduct=False):
    """Whether a part of a formula is a range, and whether it needs to be an array formula."""
    if node["node_type"] == "Reference":
        return ":" in node["reference"], False
    name = node.get("name", "")
    parts = node.get("args") or [node[key] for key in ("left", "right", "operand") if key in node]
    found = [array_needs(part, in_sumproduct or name == "SUMPRODUCT") for part in parts]
    has_range, needs = any(is_range for is_range, _ in found), any(need for _, need in found)
    if name == "INDEX":
        return any(part.get("value") == 0 for part in parts[1:]), needs
    if node.get("operator") == ":":
        return True, needs
    if name in TAKE_RANGES.split():
        return False, needs
    return has_range, needs or (has_range and (bool(name) or not in_sumproduct))


def test_excel_need_not_guess_which_formulas_are_arrays(judge, tmp_path):
    """Excel would read one cell of a range, where other engines may read them all."""
    labels, (a, b) = synthetic_events(1, 50, 500, [3, 2])
    write_table(tmp_path / "events.csv", label=labels, a=a, b=b)
    result = judge({"a": scores("a"), "b": scores("b")}, MONEY)
    shapes = {
        (sheet.name, content.pattern or content.text): content.text
        for sheet in workbook_sheets(StudyValues(result, tmp_path, Annotations()))
        for content, _ in sheet.cells.values()
        if isinstance(content, Formula) and not content.is_array and sheet.name != "Functions"
    }
    trees = {at: formualizer.parse(f"={text}").to_dict() for at, text in shapes.items()}
    assert [at for at, tree in trees.items() if any(array_needs(tree))] == []


def test_an_input_added_to_start_moves_the_answer_aside(monkeypatch, judge, tmp_path):
    key, tables = "detector.setup_cost", layout.TABLES
    monkeypatch.setitem(tables, "Start", (*tables["Start"], key))
    monkeypatch.setitem(tables, "Detectors", tuple(k for k in tables["Detectors"] if k != key))
    monkeypatch.setitem(layout.QUESTIONS, "title", "What is this study called?")
    report = ("report.organisation", "report.classification")
    monkeypatch.setitem(layout.FORMS["Environment"], "The report", report)
    result = judge({"Acme": ACME | {"setup_cost": 9e4}}, PLAIN_BANK | {"contract_years": 3})
    shown = calculated_with({}, workbook_sheets(StudyValues(result, tmp_path, Annotations())))
    assert shown["verdict_outcome"] == result.verdict.outcome
    # 250,000 + 90,000 / 3 + 2 × 15% × 2,600,000 + 365 × 100 × 17.50 = 1,698,750
    (row,) = shown.table("Start", "Detector")
    assert row[6:11] == [90_000, None, 1, "Acme", 1_700_000]


def test_new_makes_room_for_twenty_bids_in_a_blank_tender(run, tmp_path):
    assert run("new", "bids.xlsx", "--example", "blank-tender", "--detectors", "20").status == 0
    book = openpyxl.load_workbook(tmp_path / "bids.xlsx")
    assert {"Tender", "Rules", "Criteria", "Marks"} <= set(book.sheetnames)
    assert sum(not cell.protection.locked for cell in book["Start"]["A"]) == 20
    assert "Rules" not in stored_values(example_book())
