"""Whatever the sizes of names and sums, no figure is cut off, broken or run into another."""

import io
import re
from dataclasses import replace
from itertools import pairwise

import docx
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from pypdf import PdfReader

from sidesxl.model.study import ReportOptions
from sidesxl.pipeline import report_document
from sidesxl.present.chart_specs import Line, LineChart, Scale, Unit
from sidesxl.present.document import Document, Section
from sidesxl.present.table import Table, column
from sidesxl.report.charts.lines import line_chart
from sidesxl.report.charts.plot import chart_style
from sidesxl.report.html import document_html
from sidesxl.report.pdf import render_pdf
from sidesxl.report.word import document_docx

from studies import BANK, BANK_VENDORS, trial

AMOUNT = "IDR\N{NO-BREAK SPACE}264,206,812,345"
WIDE = Table.of(
    "Cash",
    column("Year", "text", ["Year 1, with set-up"]),
    *(column(f"Bid {n}", "money", [264_206_812_345.0]) for n in range(6)),
    currency="IDR",
)
DOCUMENT = Document("Title", "", Section("summary", "", (WIDE,)), (), ReportOptions())


def test_a_wide_table_stays_on_the_page():
    page, found = PdfReader(io.BytesIO(render_pdf(document_html(DOCUMENT)))).pages[0], []

    def note(text, page_matrix, text_matrix, _font, size):
        if "264" in text:
            # In Arial the amount is 9.53 ems wide.
            found.append((text_matrix[4] + 9.53 * size * text.count("264")) * page_matrix[0])

    page.extract_text(visitor_text=note)
    assert page.extract_text().count("264,206,812,345") == 6
    assert max(found) < 595 - 40


def test_page_1_of_five_detectors_is_in_9_point_type(judge):
    more = {name: trial(30, 40, 500, 14, annual_price=150_000) for name in ("Dune", "Echo")}
    document = replace(report_document(judge(BANK_VENDORS | more, BANK)), sections=())
    sizes = []

    def note(text, page_matrix, _text_matrix, _font, size):
        if "One year in 20" in text:
            sizes.append(size * page_matrix[0])

    PdfReader(io.BytesIO(render_pdf(document_html(document)))).pages[0].extract_text(
        visitor_text=note
    )
    assert min(sizes) > 8.99


def test_word_gives_a_long_amount_room():
    cell = docx.Document(io.BytesIO(document_docx(DOCUMENT))).tables[0].cell(1, 1)
    assert cell.text == AMOUNT
    assert 9.53 * cell.paragraphs[0].runs[0].font.size.pt < cell.width.pt - 7


@pytest.mark.parametrize(
    ("scale", "x"),
    [
        *((Scale("B", Unit.PERCENT, log=True), np.logspace(-n, -0.3, 40)) for n in (5, 7, 9, 12)),
        (Scale("Loss", Unit.MONEY, "IDR"), np.linspace(0, 12.4e12, 40)),
    ],
)
def test_tick_labels_stand_apart_and_inside_the_chart(scale, x):
    y = Scale("Cost", Unit.MONEY, "IDR")
    with chart_style():
        axes = line_chart(LineChart("", "", scale, y, (Line("", x, 9e11 * x / x.max()),)), 243)
        FigureCanvasAgg(axes.figure).draw()
        labels = axes.get_xticklabels()
        boxes = [label.get_window_extent() for label in labels]
        assert axes.yaxis.label.get_window_extent().x0 >= 0
    assert len(boxes) >= 3
    assert all(left.x1 + 3 < right.x0 for left, right in pairwise(boxes))
    assert not any(re.search(r"\de", label.get_text()) for label in labels)
