"""Estimates of the room that text takes, in points. Only Word knows the true figures."""

from collections.abc import Iterable, Sequence
from math import ceil

from docx.oxml.ns import qn
from docx.shared import Emu

from sidesxl.report.widths import ems
from sidesxl.report.word.markup import TWIPS, Element
from sidesxl.report.word.styles import Style, Styles

CELL_PADDING = 7
"""Left and right together, as in the table styles."""
_LONGEST_WORD_EMS = 11
"""A longer word is broken, rather than widen its column."""
_LONGEST_UNBROKEN = 16
_ARIAL_ALLOWANCE, _OTHER_ALLOWANCE = 1.1, 1.28
"""For bold type, and for a font as wide as Verdana. A word that does not fit is broken in two."""
_LINE_HEIGHT = 1.2
_SINGLE_SPACING = 240


def type_size(styles: Styles, style: Style | str) -> float:
    """The size in points of the type of one of our styles, or of the style with this id."""
    id = styles.id(style) if isinstance(style, Style) else style
    return _number(styles.inherited(id, "w:rPr/w:sz/@w:val"), 20) / 2


def column_needs(heading: str, cells: Sequence[str], em: float) -> tuple[float, float]:
    """The least width that breaks no word or short cell, and the width that wraps no cell."""
    unbroken = heading.split()
    for text in cells:
        unbroken += [text] if len(text) <= _LONGEST_UNBROKEN else text.split()
    least = min(max(map(ems, unbroken), default=1), _LONGEST_WORD_EMS)
    most = max(least, *map(ems, cells), min(ems(heading) * 0.6, _LONGEST_WORD_EMS))
    return least * em + CELL_PADDING, most * em + CELL_PADDING


def roomy_em(styles: Styles, style: Style) -> float:
    """The points to allow for each em of text in a style."""
    is_arial = styles.inherited(styles.id(Style.CELL), "w:rPr/w:rFonts/@w:ascii") == "Arial"
    return type_size(styles, style) * (_ARIAL_ALLOWANCE if is_arial else _OTHER_ALLOWANCE)


def shared_out(needs: Sequence[tuple[float, float]], width: float) -> list[float]:
    """The columns' widths: each gets its least, then a share of the rest by what it could use."""
    least, most = (sum(ends) for ends in zip(*needs, strict=True))
    if most <= width:
        return [high + (width - most) / len(needs) for _, high in needs]
    if least >= width:
        return [low * width / least for low, _ in needs]
    return [low + (high - low) * (width - least) / (most - least) for low, high in needs]


def height_of(elements: Iterable[Element], styles: Styles, width: float) -> float:
    """The height in points of these paragraphs and tables, set one under another."""
    total = 0.0
    for element in elements:
        if element.tag == qn("w:p"):
            total += _paragraph_height(element, styles, width)
        elif element.tag == qn("w:tbl"):
            total += sum(
                3 + max(height_of(c, styles, c.width.pt - CELL_PADDING) for c in row.tc_lst)
                for row in element.tr_lst
            )
    return total


def _paragraph_height(paragraph: Element, styles: Styles, width: float) -> float:
    def spacing(name: str, default: float) -> float:
        return _number(styles.inherited(paragraph.style, f"w:pPr/w:spacing/@w:{name}"), default)

    size = type_size(styles, paragraph.style)
    lines = ceil(0.95 * ems(paragraph.text) * size / max(width, size)) or 1
    text = lines * size * _LINE_HEIGHT * max(spacing("line", 0) / _SINGLE_SPACING, 1)
    pictures = [Emu(int(high)).pt for high in paragraph.xpath(".//wp:extent/@cy")]
    return max([text, *pictures]) + (spacing("before", 0) + spacing("after", 0)) / TWIPS


def _number(text: str | None, default: float) -> float:
    return float(text) if text and text.isdecimal() else default
