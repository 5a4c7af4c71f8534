"""Every format shows every kind of block, and any chart is drawn from its data alone."""

import html
import io
import re
import subprocess
import sys
from math import nan
from typing import get_args

import docx
import pytest

from sidesxl.excel.workbook.pages import report_sheet
from sidesxl.model.study import ReportOptions
from sidesxl.present import chart_specs as specs
from sidesxl.present import document as d
from sidesxl.present.table import Table, column
from sidesxl.report.charts.draw import draw
from sidesxl.report.html import document_html
from sidesxl.report.word import document_docx


def word(name):
    return f"<x>{name}</x>"


LINES = specs.LineChart(
    word("chart"),
    'Alt "text"',
    specs.Scale("Analysts"),
    specs.Scale("Cost", specs.Unit.MONEY, "€", low=0),
    (
        specs.Line(
            word("line"), [1, 2, 3], [3e6, 2e6, 1e6], marks=(specs.Mark(2, 2e6, label="Now"),)
        ),
    ),
)
BLOCKS = (
    d.VerdictBox(word("status"), word("sentence"), (d.Paragraph(word("advice")),)),
    d.Caveat(word("caveat heading"), word("caveat")),
    d.Heading(word("heading")),
    d.Paragraph((word("plain"), *(d.Span(word(each), each) for each in d.Emphasis))),
    d.SmallPrint(word("note")),
    d.Bullets((word("item"),), word("list")),
    *(d.Facts(((word(f"{each} label"), word(f"{each} value")),), each) for each in d.FactsLayout),
    Table.of(word("table"), column(word("column"), "text", [word("cell")]), note=word("foot")),
    d.Figure((LINES,), word("caption")),
    d.ShadedGrid(
        word("grid"),
        word("down"),
        word("across"),
        (word("x"),),
        ((word("y"), (d.GridCell(word("square"), 7, True),)),),
        (word("key"),),
    ),
    d.Matrix(
        word("matrix"),
        (0.2, 0.4, 0.4),
        (word("bands"), word("first"), word("second")),
        (d.Band(d.Tile(word("band")), ((d.Tile(word("tile"), word("detail"), d.Shade.BAD),),)),),
        (d.Tile("Shade", shade=d.Shade.BAD),),
        word("matrix note"),
    ),
    d.Signatures((word("signer"),)),
    d.SideBySide((d.SmallPrint(word("left")),), (d.SmallPrint(word("right")),)),
    d.Together((d.SmallPrint(word("together")),)),
    d.Section("inner", word("inner"), (d.SmallPrint(word("within")),)),
)
DOCUMENT = d.Document(
    "Title", "Kicker", d.Section("summary", "", ()), (d.Section("a", "A", BLOCKS),), ReportOptions()
)
WORDS = set(re.findall("<x>.*?</x>", repr(BLOCKS)))


def test_the_html_shows_every_kind_of_block_as_text():
    assert {type(block) for block in BLOCKS} == set(get_args(d.Block))
    page = document_html(DOCUMENT)
    assert "<x>" not in page
    assert set(re.findall("<x>.*?</x>", html.unescape(page))) == WORDS


def test_word_shows_every_kind_of_block_as_text():
    root = docx.Document(io.BytesIO(document_docx(DOCUMENT))).element
    assert set(re.findall("<x>.*?</x>", " ".join(root.xpath("//w:t/text()")))) == WORDS
    assert root.xpath("//wp:docPr/@descr") == [LINES.alt]


def test_the_sheet_shows_all_but_charts_and_signatures(monkeypatch):
    monkeypatch.setattr(report_sheet, "report_document", lambda _: DOCUMENT)
    sheet = report_sheet.report_sheet(None)
    shown = " ".join(str(content) for content, _ in sheet.cells.values())
    assert {w for w in WORDS if w not in shown} == set(
        map(word, ["chart", "line", "caption", "signer"])
    )
    for name in ("status", "sentence", "caveat"):
        row = int(sheet.names[f"report_{name}"].rpartition("$")[2])
        assert sheet.cells[row, 1][0] == word(name)


def test_the_workbook_needs_no_matplotlib():
    code = "import sys, sidesxl.excel.workbook.build; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_document_with_no_chart_needs_no_matplotlib():
    modules = "sidesxl.report.html, sidesxl.report.pdf, sidesxl.report.word"
    code = f"import sys, {modules}; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_new_line_chart_needs_only_its_data():
    drawing = draw(LINES)
    assert {"Analysts", "Cost", "€2m"} <= set(re.findall("<text[^>]*>([^<]*)", drawing.svg))
    assert [mark.label for mark in drawing.marks] == ["Now"]


@pytest.mark.parametrize(("count", "last"), [(3, "Option 2"), (12, "No. 11")])
def test_many_bars_take_their_short_names(count, last):
    bars = specs.StackedBars(
        "Title",
        "Alt",
        specs.Scale(),
        tuple(f"Option {n}" for n in range(count)),
        (specs.Series("Part", [nan, *range(1, count)], "#000000"),),
        tuple(f"No. {n}" for n in range(count)),
    )
    assert last in re.findall("<text[^>]*>([^<]*)", draw(bars).svg)
