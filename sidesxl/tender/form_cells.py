"""A returned form: its answers, and everything else that the bidder put into it."""

import csv
import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sidesxl.files import read_input
from sidesxl.files.package import opened_package
from sidesxl.model.table_keys import TableFile
from sidesxl.model.tender import Tender
from sidesxl.progress import silently
from sidesxl.readers.encoding import encoding_of
from sidesxl.tender import form_questions as form
from sidesxl.tender.form_questions import Question
from sidesxl.text.names import folded
from sidesxl.text.numbers import SIGNS, other_currency

WHOLE_FILE = "the file"
_MOST_BYTES = 20 << 20
_OBJECTS = re.compile(r"xl/(media|embeddings)/")
_SHAPE = re.compile(rb"<(\w+:)?(sp|pic|graphicFrame)[ >]")
Found = Iterator[tuple[str | None, int, str]]
"""Each text, after its sheet and its row. What lies in no cell has no sheet."""


@dataclass(frozen=True)
class Form:
    """What a bidder sent back. A place is such as "row 12", "sheet Terms" or the whole file."""

    answers: dict[Question, str]
    places: dict[Question, str]
    additions: dict[str, list[str]]
    """By place, whatever is neither an answer nor the buyer's own words."""


def read_form(path: Path, tender: Tender, currency: str) -> Form:
    """The form in a workbook or a CSV file."""
    from sidesxl.readers.table import ROW, TableReader, Wanted

    columns = [Wanted("question", (form.QUESTION,)), Wanted("answer", (form.ANSWER, "Answer"))]
    known = {folded(each.text): each for each in form.questions_of(tender)}
    table = TableReader(path, columns, TableFile(), silently)
    found = Form({}, {}, defaultdict(list))
    rows, expected = dict[int, Question](), dict[int, list[str]]()
    for batch in table:
        for row, text, cell in batch.select(ROW, "question", "answer").iter_rows():
            # A question that is there twice is an addition the second time.
            if question := known.pop(folded(text or ""), None):
                found.places[question], answer = f"row {row}", (cell or "").strip()
                rows[row], expected[row] = question, [question.text, question.hint, answer]
                if answer:
                    found.answers[question] = answer
    heads = [form.TITLE, tender.name or "", form.instruction(currency), form.NO_ADDITIONS]
    heads += [form.QUESTION, form.ANSWER, "Answer", form.HINT]
    for sheet, row, text in _contents(path, currency):
        if sheet is None or sheet != (table.request.sheet or ""):
            found.additions[WHOLE_FILE if sheet is None else f"sheet {sheet}"].append(text)
        elif same := [t for t in expected.get(row, heads) if _is_alike(t, text)]:
            expected.get(row, heads).remove(same[0])
        else:
            found.additions[f"row {row}"].append(text)
    # A CSV file may leave out the whole column of hints.
    for row, question in rows.items() if form.HINT not in heads else ():
        if question.hint in expected[row]:
            found.additions[f"row {row}"].append(f"(removed) {question.hint}")
    return found


def _is_alike(ours: str, text: str) -> bool:
    try:
        return float(ours) == float(text)
    except ValueError:
        return folded(ours) == folded(text)


def without_currency(text: str, currency: str) -> str:
    """An amount without the tender's own sign or code."""
    own = [currency, *SIGNS.get(currency, "").split()[:1]]
    return re.sub("|".join(map(re.escape, own)), " ", text, flags=re.I) if currency else text


def mentions_money(text: str, currency: str) -> bool:
    """Whether prose holds an amount with a currency."""
    signs = "|".join(map(re.escape, filter(None, [currency, *SIGNS, "GBP", "EUR", "USD"])))
    return bool(re.search(rf"({signs})\s*\d|\d\s*({signs})", text))


def _contents(path: Path, currency: str) -> Found:
    from python_calamine import CalamineWorkbook

    from sidesxl.readers.table import SHEET_ENDINGS

    content, ending = read_input(path, _MOST_BYTES), path.suffix.lower()
    sheets: dict[str, list[list[Any]]]
    if ending in SHEET_ENDINGS:
        with CalamineWorkbook.from_path(path) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for name in book.sheet_names
            }
    else:
        text = content.decode(encoding_of(content, path.name)).removeprefix("\ufeff")
        marks = re.search(rf'(?i){form.QUESTION}"?([,;\t|])', text)
        sheets = {
            "": list(csv.reader(io.StringIO(text, None), delimiter=marks[1] if marks else ","))
        }
    for sheet, rows in sheets.items():
        for row, cells in enumerate(rows, 1):
            texts = (str(cell).strip() for cell in cells)
            yield from ((sheet, row, re.sub(r"^(\d+)\.0$", r"\1", t)) for t in texts if t)
    if ending in (".xlsx", ".xlsm"):
        yield from _beside_the_cells(content, path.name, currency)
    elif ending in SHEET_ENDINGS:
        yield None, 0, f"(a {ending} file, whose notes and drawings only you can check)"


def _is_struck_out(cell: Any) -> bool:
    parts = cell.value if isinstance(cell.value, list) else ()
    return any(getattr(each, "font", None) and each.font.strike for each in (cell, *parts))


def _beside_the_cells(content: bytes, file: str, currency: str) -> Found:
    """Notes, text struck out, number formats with words or a currency, margins and drawings."""
    from openpyxl import load_workbook

    with opened_package(content, file) as package, warnings.catch_warnings(action="ignore"):
        names = package.namelist()
        drawings = (package.read(n) for n in names if re.fullmatch(r"xl/drawings/[^/]*\.xml", n))
        if any(map(_OBJECTS.match, names)) or any(map(_SHAPE.search, drawings)):
            yield None, 0, "(a picture, a text box or an attachment)"
        book = load_workbook(io.BytesIO(content), rich_text=True)
    for sheet in book.worksheets:
        margins = (sheet.oddHeader, sheet.oddFooter, sheet.firstHeader, sheet.firstFooter)
        for part in (part for each in margins for part in (each.left, each.center, each.right)):
            # LibreOffice adds the sheet's name and the page's number.
            if re.search(r"\w", re.sub(r"(\w+ )?&\w", "", part.text or "")):
                yield None, 0, f"(in the page's margin) {part.text}"
        for cell in sheet._cells.values():
            if cell.value is not None and _is_struck_out(cell):
                yield sheet.title, cell.row, f"(struck out) {cell.value}"
            if cell.comment:
                yield sheet.title, cell.row, f"(a note) {cell.comment.text}"
            shown = re.sub(r"\[\$([^]-]*)[^]]*\]", r'"\1"', cell.number_format)
            words = "".join(map("".join, re.findall(r'"([^"]*)"|\\(.)', shown)))
            has_words = re.search(r"[^\W\d]", without_currency(words, currency))
            if cell.value is not None and (has_words or other_currency(shown, currency)):
                yield sheet.title, cell.row, f"(shown as) {shown}"
