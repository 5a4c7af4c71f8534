"""Formulas in a file that is read as a study or as evidence, under the same rule as `fill`."""

from collections.abc import Collection
from typing import Any

from sidesxl.fill.book import Book
from sidesxl.fill.calculation import Calculation
from sidesxl.fill.sheet_xml import ErrorValue, Key

REMEDY = "Open the file in Excel and save it, or type the value."


def formula_values(book: Book, cells: Collection[Key]) -> tuple[dict[Key, Any], dict[Key, str]]:
    """Those of these cells whose stored values do not stand, and why any has no value at all.

    An error value is given as its text.
    """
    calculation = Calculation(book, wanted=cells)
    values, failures = {}, {}
    for key in cells:
        value, stored = calculation.values.get(key), book.values(key[0]).get(key[1:])
        if key not in calculation.failures:
            if key in calculation.values:
                values[key] = value.text if isinstance(value, ErrorValue) else value
        # LibreOffice's users have no Excel to turn to. It hands on a script's 0, though.
        elif not (book.saved_by_libreoffice and stored):
            failures[key] = (
                f"has no value that Excel stored, and {calculation.failures[key]}. {REMEDY}"
            )
    return values, failures
