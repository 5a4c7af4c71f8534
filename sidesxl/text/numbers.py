"""Numbers as people type them: 0,02 and 0.1% and 660 000."""

import re
import unicodedata
from typing import Literal

DecimalMark = Literal[".", ","]

SIGNS = {"£": "GBP", "€": "EUR", "¥": "JPY CNY", "$": "USD CAD AUD NZD SGD HKD MXN"}
"""The signs of money that may stand beside a number, and the codes that each may mean."""
_NUMBER = re.compile(r"(?P<sign>[+-]?)(?P<digits>[0-9.,]*[0-9][.,]?)(?P<power>[eE][+-]?[0-9]+)?")
_GROUPING_SPACE = re.compile(r"(?<=[0-9])[ '’_](?=[0-9]{3}(?![0-9]))")
_EITHER = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_THOUSANDS_OF_MONEY = re.compile(r"\s*[$€£¥]\s*[0-9]+,")
"""Nobody who writes £150,000 means 150 pounds."""
_WRITTEN_WITH: dict[DecimalMark, re.Pattern[str]] = {
    ".": re.compile(r"([0-9]*|[1-9][0-9]{0,2}(,[0-9]{2,3})*,[0-9]{3})(\.[0-9]*)?"),
    ",": re.compile(r"([0-9]*|[1-9][0-9]{0,2}(\.[0-9]{3})+)(,[0-9]*)?"),
}


class AmbiguousNumberError(ValueError):
    """The mark in this number could separate either thousands or decimals."""


def parse_number(text: str, decimal: DecimalMark | None = None) -> float:
    """Read a number as people type it, or raise ValueError with the reason.

    `decimal` is the decimal mark to assume where the text could have either.
    """
    match, percent = _split(text)
    marks = _possible_marks(match) if match else []
    if not (match and marks):
        raise ValueError(f"is '{text.strip()[:40]}', but must be a number.")
    digits = match["digits"]
    if len(marks) == 2 and _EITHER.fullmatch(digits):
        if decimal is None and _THOUSANDS_OF_MONEY.match(text):
            decimal = "."
        if decimal is None:
            whole, fraction = digits[:-4], digits[-3:]
            raise AmbiguousNumberError(
                f"is '{text.strip()}', which could be {whole}{fraction} or {whole}.{fraction}0."
            )
        marks = [decimal]
    plain = digits.replace("," if marks[0] == "." else ".", "").replace(",", ".")
    power = int((match["power"] or "e0")[1:]) - 2 * percent
    return float(f"{match['sign']}{plain}e{power}")


def decimal_mark_shown(text: str) -> DecimalMark | None:
    """The decimal mark that this text proves its author uses, if it proves one."""
    match, _ = _split(text)
    marks = _possible_marks(match) if match else []
    return marks[0] if len(marks) == 1 else None


def _split(text: str) -> tuple[re.Match[str] | None, bool]:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").strip(" \t\r\n$€£¥")
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    bare = _GROUPING_SPACE.sub("", text.removesuffix("%").rstrip())
    return _NUMBER.fullmatch(bare), text.endswith("%")


def _possible_marks(match: re.Match[str]) -> list[DecimalMark]:
    digits = match["digits"]
    if match["power"] and _EITHER.fullmatch(digits):
        return ["." if "." in digits else ","]
    return [mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(digits)]


class WrittenFloat(float):
    """A float from TOML that remembers its spelling, so that a price of 40.000 can be queried."""

    text: str

    def __new__(cls, text: str) -> "WrittenFloat":
        number = super().__new__(cls, text)
        number.text = text
        return number


def other_currency(text: str, currency: str) -> str | None:
    """A currency's sign in the text that does not belong to this currency."""
    own = currency.upper()
    others = (sign for sign, codes in SIGNS.items() if sign not in own and own not in codes)
    return next((sign for sign in others if sign in text), None)
