"""The elements of WordprocessingML. Users' text only ever becomes the text of a run."""

import re
from collections.abc import Iterable
from typing import Any

from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement

Element = Any
TWIPS = 20
"""Twips, which are Word's unit of length, in a point."""

_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def legal(text: str) -> str:
    """The text with a space for each character that XML cannot hold."""
    return _NOT_IN_XML.sub(" ", text)


def w(tag: str, *children: Element | None, **attributes: object) -> Element:
    """The element w:`tag`. A child that is None is left out."""
    element = OxmlElement(f"w:{tag}", {qn(f"w:{k}"): str(v) for k, v in attributes.items()})
    element.extend(child for child in children if child is not None)
    return element


def _with_text(tag: str, text: str) -> Element:
    element = w(tag)
    element.text = legal(text)
    element.set(qn("xml:space"), "preserve")
    return element


def run(text: str, *properties: Element | None) -> Element:
    """A run, which is Word's name for a stretch of text with one look."""
    look = w("rPr", *properties)
    return w("r", look if len(look) else None, _with_text("t", text))


def tab() -> Element:
    """A run that moves to the next tab stop."""
    return w("r", w("tab"))


def colour(value: str) -> Element:
    """The property that gives a run this colour, from #rrggbb."""
    return w("color", val=value.removeprefix("#"))


def shading(value: str) -> Element:
    """The property that fills a run or a cell with this colour, from #rrggbb."""
    return w("shd", val="clear", color="auto", fill=value.removeprefix("#"))


def field_start(instruction: str) -> list[Element]:
    """The runs before a field's result."""
    begin, separate = (w("r", w("fldChar", fldCharType=kind)) for kind in ("begin", "separate"))
    return [begin, w("r", _with_text("instrText", f" {instruction} ")), separate]


def field_end() -> Element:
    """The run after a field's result."""
    return w("r", w("fldChar", fldCharType="end"))


def field(instruction: str, result: str = "") -> list[Element]:
    """A figure that Word works out, such as a page number."""
    return [*field_start(instruction), run(result), field_end()]


def keep_with_next(elements: Iterable[Element], keep: bool = True) -> None:
    """Forbids a page break after any paragraph in these elements, or allows it."""
    for element in elements:
        for paragraph in element.iter(qn("w:p")):
            paragraph.get_or_add_pPr().keepNext_val = keep
