"""A copy of a workbook in which only the inputs that were set and the stored values differ."""

from collections.abc import Sequence

from sidesxl.files.package import with_parts
from sidesxl.fill.book import Book
from sidesxl.fill.calculation import Calculation
from sidesxl.fill.inputs import set_inputs
from sidesxl.fill.sheet_xml import positions_from


def filled_workbook(
    content: bytes, file: str, settings: Sequence[str] = ()
) -> tuple[bytes, Calculation]:
    """The copy's content, and how each formula ended. Each setting is NAME=VALUE."""
    book = Book(content, file)
    changed = set_inputs(book, settings)
    calculation = Calculation(book, changed)
    for key, value in calculation.values.items():
        sheet, formula = book.sheet(key[0]), calculation.formulas.get(key)
        if formula is None:
            sheet.store(key[1:], value)
            continue
        sheet.store_result(formula, value)
        if calculation.extents[key] != formula.last:
            sheet.resize(formula, calculation.extents[key])
        if key in calculation.failures:
            formula.element.set("ca", "1")  # Excel then recalculates it on opening.
    edited = {key[0] for key in (*changed, *calculation.values)}
    parts = {book.parts[name]: book.sheet(name).to_bytes() for name in edited}
    return with_parts(content, parts), calculation


def without_results(content: bytes, file: str) -> bytes:
    """A copy whose formulas show nothing until Excel calculates them, rather than old results."""
    book = Book(content, file)
    for name in book.parts:
        for formula in book.formulas(name):
            for position in positions_from(formula.first, formula.last):
                book.sheet(name).store(position, None)
    return with_parts(content, {part: book.sheet(n).to_bytes() for n, part in book.parts.items()})
