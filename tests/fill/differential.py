"""Formulas put to both `fill` and LibreOffice, over the same cells."""

import io
import math
from dataclasses import dataclass, field

import xlsxwriter

from sidesxl.fill.book import Book
from sidesxl.fill.fill import filled_workbook
from sidesxl.fill.sheet_xml import ErrorValue

from books import edited, recalculated_by_libreoffice

SHEET = "Asked"


@dataclass(frozen=True)
class Refused:
    reason: str


@dataclass
class Tally:
    agreed: list = field(default_factory=list)
    refused: list = field(default_factory=list)
    wrong: list = field(default_factory=list)


def workbook_asking(formulas, add_data, **options):
    """One formula a row. One in braces is an array formula."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"use_future_functions": True, **options}) as book:
        sheet = book.add_worksheet(SHEET)
        add_data(book)
        for row, formula in enumerate(formulas):
            if formula.startswith("{"):
                sheet.write_array_formula(row, 0, row, 0, f"{{={formula[1:]}")
            else:
                sheet.write_formula(row, 0, f"={formula}")
    return edited(file.getvalue(), {})


def _answers(content, count):
    values = Book(content, "book.xlsx").values(SHEET)
    return [values.get((row, 1)) for row in range(1, count + 1)]


def by_fill(formulas, add_data, **options):
    content = workbook_asking(formulas, add_data, **options)
    filled, calculation = filled_workbook(content, "book.xlsx")
    return [
        Refused(reason) if (reason := calculation.failures.get((SHEET, row, 1))) else value
        for row, value in enumerate(_answers(filled, len(formulas)), 1)
    ]


def by_libreoffice(formulas, add_data):
    (content,) = recalculated_by_libreoffice(workbook_asking(formulas, add_data))
    return _answers(content, len(formulas))


def agrees(ours, theirs):
    """LibreOffice has error codes of its own, and may store TRUE as 1."""
    if isinstance(ours, ErrorValue) and isinstance(theirs, ErrorValue):
        return (ours.text == "#N/A") == (theirs.text == "#N/A")
    if isinstance(ours, float | bool) and isinstance(theirs, float | bool):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9)
    return ours == theirs


def compared(pairs, add_data):
    """Each pair is a formula, and the same question as LibreOffice is asked it."""
    formulas, twins = zip(*pairs, strict=True)
    answers = by_fill(formulas, add_data), by_libreoffice(twins, add_data)
    tally = Tally()
    for formula, ours, theirs in zip(formulas, *answers, strict=True):
        if isinstance(ours, Refused):
            tally.refused.append((formula, ours.reason))
        elif agrees(ours, theirs):
            tally.agreed.append((formula, ours))
        else:
            tally.wrong.append((formula, ours, theirs))
    return tally
