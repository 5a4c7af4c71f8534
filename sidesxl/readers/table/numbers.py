"""Columns of text into numbers, with one decimal mark for the whole file."""

from collections.abc import Callable, Iterable
from math import nan

import polars as pl

from sidesxl.model.labels import ATTACK_WORDS, NORMAL_WORDS
from sidesxl.readers.table.columns import PADDING, Kind
from sidesxl.text.numbers import (
    AmbiguousNumberError,
    DecimalMark,
    decimal_mark_shown,
    parse_number,
)

NO_VALUE = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n")
WORDS = {
    "score": dict.fromkeys(ATTACK_WORDS, 1.0) | dict.fromkeys(NORMAL_WORDS, 0.0),
    "severity": {
        **dict.fromkeys(("informational", "information", "info"), 0.0),
        **{"low": 1.0, "medium": 2.0, "med": 2.0, "moderate": 2.0, "high": 3.0, "critical": 4.0},
        **{"crit": 4.0, "emergency": 5.0, "emer": 5.0, "fatal": 5.0},
        **dict.fromkeys(("unknown", "unknownfuturevalue", "unspecified", "undefined"), nan),
    },
}
"""What each kind of column may hold in place of a number."""
_SEVERITY_HINT = "A severity may also be informational, low, medium, high or critical."
_EVIDENCE_CELLS = 2000


class NumberReader:
    """Reads numbers by the stated decimal mark, or by the one that the file's cells prove."""

    def __init__(self, stated: DecimalMark | None) -> None:
        self.stated = stated
        self.shown: set[DecimalMark] = set()
        self.presumed: DecimalMark | None = None
        """What the format implies: in a comma-separated file, a bare 1.234 has a decimal point."""

    @property
    def mark(self) -> DecimalMark | None:
        return self.stated or (next(iter(self.shown)) if len(self.shown) == 1 else None)

    def learn(self, columns: Iterable[pl.Series]) -> None:
        for texts in columns if self.mark is None else ():
            for mark in ".,":
                marked = texts.filter(texts.str.contains(mark, literal=True))
                telling = marked.filter(~marked.str.contains(r"^\s*-?[1-9]\d{0,2}[.,]\d{3}\s*$"))
                self.shown.update(filter(None, map(decimal_mark_shown, telling[:_EVIDENCE_CELLS])))

    def read(self, texts: pl.Series, kind: Kind, complain: Callable[[str, str], None]) -> pl.Series:
        """A column of text as numbers. Plain cells are cast in bulk, and the rest are parsed."""
        mark, words = self.mark, WORDS.get(kind, {})
        if not (mark or self.shown or texts.str.contains(",", literal=True).any()):
            mark = self.presumed
        text = pl.lit(texts).str.strip_chars(PADDING)
        doubtful = {".": "[,]", ",": "[.]", None: "[.,]"}[mark]
        plain = pl.when(~text.str.contains(doubtful)).then(text.str.replace(",", ".", literal=True))
        numbers = pl.select(plain.cast(pl.Float64, strict=False)).to_series()
        others = texts.filter(numbers.is_null()).drop_nulls().unique(maintain_order=True)
        parsed = {}
        for other in others:
            try:
                bare = other.strip().strip('"[]').casefold()
                if bare in words:
                    parsed[other] = words[bare]
                elif bare not in NO_VALUE:
                    parsed[other] = parse_number(other.strip().strip('"'), mark)
            except AmbiguousNumberError as error:
                complain(other, f'{error} Settle it with decimal = "." or decimal = ",".')
            except ValueError as error:
                complain(other, f"{error} {_SEVERITY_HINT}" if kind == "severity" else str(error))
        if parsed:
            known = texts.replace_strict(parsed, default=None, return_dtype=pl.Float64)
            numbers = numbers.fill_null(known)
        return numbers.alias(texts.name)
