"""What a format's reader is asked for, and what it finds out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from sidesxl.errors import InputError
from sidesxl.readers.table.columns import ROW, Wanted, Where, find_header
from sidesxl.readers.table.json_documents import Page
from sidesxl.readers.table.numbers import NumberReader
from sidesxl.readers.table.stream import Advance

DAMAGED = "damaged"
NOT_AN_ALERT = "not an alert"


@dataclass
class Request:
    """The columns wanted from one file. Its reader fills in the fields from `unreadable` on."""

    path: Path
    columns: Sequence[Wanted]
    sheet: str | None
    """The one to read. The reader of a workbook puts here the one that it chose."""
    numbers: NumberReader
    advance: Advance
    is_a_log: bool = False
    """A log may have a few damaged lines. Any other table must be whole."""
    unreadable: Counter[str] = field(default_factory=Counter)
    """Rows that never became a row of cells, by reason."""
    first_loss: str = ""
    """Where the first damaged line is, and what is wrong with it."""
    tried: list[Sequence[str]] = field(default_factory=list)
    """The rows among which the headings were sought."""
    pages: list[Page] = field(default_factory=list)
    """The answers of an API that the file holds."""
    headings: Sequence[str] = ()
    found: dict[str, str] = field(default_factory=dict)
    """The heading of each column that the file has."""

    @property
    def file(self) -> str:
        return self.path.name

    def locate(
        self, candidates: Iterable[tuple[Where, Sequence[str]]]
    ) -> tuple[Where, dict[str, int]]:
        """The first candidate row that holds every required column, and where each column is."""

        def noted() -> Iterator[tuple[Where, Sequence[str]]]:
            for where, headings in candidates:
                self.tried.append(headings)
                yield where, headings

        self.tried.clear()
        where, positions = find_header(noted(), self.columns, self.file)
        self.headings = self.tried[-1]
        self.found = {key: self.headings[at].strip() for key, at in positions.items()}
        return where, positions

    def account_for(
        self, lines: pl.DataFrame, reasons: Mapping[str, pl.Expr], complaint: str
    ) -> None:
        """Counts each unreadable line under the first reason that fits, or else as damaged."""
        for reason, fits in reasons.items() if lines.height else ():
            self.unreadable[reason] += lines.filter(fits).height
            lines = lines.filter(~fits)
        if lines.height:
            self.first_loss = self.first_loss or f"{self.file}, row {lines[ROW][0]}: {complaint}"
            if not self.is_a_log:
                raise InputError(self.first_loss)
            self.unreadable[DAMAGED] += lines.height
