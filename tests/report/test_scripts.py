"""Names in any script are legible, or the command says which font is missing."""

import re

import numpy as np
import pytest

from sidesxl.report.charts.fonts import families_for
from sidesxl.report.charts.outlines import with_outlined_words
from sidesxl.report.missing_fonts import report_missing
from sidesxl.report.pdf import render_pdf


def outline(text, anchor="start"):
    """How far it is moved, and the x and y of its points."""
    element = f'<text style="font-size: 10px; text-anchor: {anchor}" x="100" y="5">{text}</text>'
    shift, course = re.search(r'translate\((\S+).* d="(.*)"', with_outlined_words(element)).groups()
    return float(shift), np.array(re.findall(r"-?[\d.]+", course), float).reshape(-1, 2).T


def test_hebrew_runs_from_the_right():
    # Lamed is the one tall letter, and comes first here.
    _, (x, y) = outline("לםםם")
    assert x[y.argmax()] > 0.7 * x.max()


def test_arabic_letters_join():
    joined, apart = (outline(text)[1][0].max() for text in ("ببب", "ب\u200cب\u200cب"))
    assert joined < 0.7 * apart


def test_an_outline_keeps_its_anchor_and_other_text_stays_text():
    shift, (x, _) = outline("$كاشف$ &amp; co", "end")
    assert shift + x.max() == pytest.approx(100, abs=1)
    assert with_outlined_words(plain := '<text x="1">Müller 侵入</text>') == plain


def test_the_message_names_the_font(capsys):
    report_missing("부산検क", "the PDF")
    first, second = capsys.readouterr().err.splitlines()
    assert "Noto Sans Devanagari (fonts-noto-core" in first
    assert "Korean" in second and "Noto Sans CJK (fonts-noto-cjk" in second


def test_a_pdf_says_so_only_if_a_font_is_missing(capsys):
    render_pdf("<p>Müller α Ж</p>")
    assert capsys.readouterr().err == ""
    render_pdf("<p>\U00016b00</p>")
    said = capsys.readouterr().err
    assert ("U+16B00" in said) == bool(families_for("\U00016b00")[1])
