"""Formulas that turn figures into words. TEXT's codes change with the language of Windows."""

import re
from collections.abc import Iterable

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.text import names

CURRENCY, CURRENCY_PREFIX = Cell("currency_in_use"), Cell("currency_prefix")
"""The study's currency, and the same as it stands before an amount."""


def filled(template: str, **blanks: Cell | str) -> Cell | str:
    """As `str.format`, with formulas in the blanks. A template with no blank stays text."""
    parts = re.split(r"\{(\w+)\}", template)
    pieces = (blanks[part] if at % 2 else part for at, part in enumerate(parts) if part)
    return joined(*pieces) if len(parts) > 1 else template


def folded(name: Cell) -> Cell:
    """A name with its letter case, spacing and separators made alike, as `text.names.folded`."""
    return xl.TRIM(xl.SUBSTITUTE(xl.SUBSTITUTE(xl.LOWER(name), "-", " "), "_", " "))


def matched(name: str) -> str:
    """A name as `folded` gives it in a cell."""
    return names.folded(name).replace("_", " ")


def replaced(text: Cell, parts: Iterable[str], new: str) -> Cell:
    """A text with another in the place of each of these parts, or letters."""
    for part in parts:
        text = xl.SUBSTITUTE(text, part, new)
    return text


def without_wildcards(text: Cell) -> Cell:
    """A text that can be looked up, with other signs for those that would match any letter."""
    for wildcard, sign in zip("*?~", "¤¿¬", strict=True):
        text = xl.SUBSTITUTE(text, wildcard, sign)
    return text


def squeezed(text: Cell, signs: str = "") -> Cell:
    """A text to look up: in lower case, with no spaces, separators or these further signs."""
    return without_wildcards(replaced(xl.LOWER(text), f" \N{NO-BREAK SPACE}-_{signs}", ""))


def is_one_of(cell: Cell, words: Iterable[str]) -> Cell:
    """Whether a cell holds one of these words, in any letter case."""
    listed = f"|{'|'.join(words).lower()}|"
    return xl.ISNUMBER(xl.FIND(joined("|", xl.LOWER(xl.TRIM(cell)), "|"), listed))


def to_digits(value: Cell, digits: int) -> Cell:
    """A number that is not negative, rounded to so many significant digits."""
    return xl.IF(value > 0, xl.ROUND(value, digits - 1 - xl.INT(xl.LOG10(value))), 0)


def three_digits(value: Cell) -> Cell:
    """A number rounded to three significant digits, which is all that an estimate deserves."""
    return to_digits(value, 3)


def figure(value: Cell) -> Cell:
    """A number to three digits, with separators between its thousands."""
    return xl.IF(value >= 100, xl.FIXED(three_digits(value), 0), three_digits(value))


def counted(value: Cell, noun: str) -> Cell:
    """A number with its noun, as 1 attack or 2.5 attacks."""
    return joined(figure(value), xl.IF(three_digits(value) == 1, f" {noun}", f" {noun}s"))


def in_currency(heading: str) -> Cell:
    """A heading of amounts, as Cost a year (€)."""
    return joined(heading, xl.IF(CURRENCY == "", "", joined(" (", CURRENCY, ")")))


def money(amount: Cell, digits: int = 3) -> Cell:
    """An amount after the study's currency: to so many digits, or with cents if it is under 100."""
    text = xl.IF(amount >= 100, xl.FIXED(to_digits(amount, digits), 0), xl.FIXED(amount, 2))
    return joined(CURRENCY_PREFIX, text)


def whole_money(amount: Cell) -> Cell:
    """An amount after the study's currency, in full. Only a small one keeps its cents."""
    has_cents = (amount < 100) & (amount > xl.INT(amount))
    return joined(CURRENCY_PREFIX, xl.FIXED(amount, xl.IF(has_cents, 2, 0)))


def chance(share: Cell) -> Cell:
    """The chance of a loss in words, as the report has it."""
    return xl.IF(share > 0.99, "over 99%", percent(share, 2))


def percent(share: Cell, digits: int = 3) -> Cell:
    """A share as a percentage, to so many significant digits."""
    return joined(to_digits(100 * share, digits), "%")
