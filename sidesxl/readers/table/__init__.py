"""One reader for every table, however it was saved. No row goes missing without a reason."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import isfinite
from pathlib import Path

import polars as pl

from sidesxl.errors import InputError, Problems
from sidesxl.model.evidence import RowAccount
from sidesxl.model.table_keys import TableFile
from sidesxl.progress import Progress, silently
from sidesxl.readers.table.columns import IN_UTC, ROW, Incidental, Wanted, only_columns
from sidesxl.readers.table.delimited import read_delimited
from sidesxl.readers.table.json_documents import is_json
from sidesxl.readers.table.json_rows import read_json
from sidesxl.readers.table.numbers import NumberReader
from sidesxl.readers.table.parquet import read_parquet
from sidesxl.readers.table.request import DAMAGED, Request
from sidesxl.readers.table.stream import format_suffix, opening_text
from sidesxl.readers.table.threads import in_large_batches
from sidesxl.readers.table.times import TimeReader, date_columns, past_midnight, with_dates
from sidesxl.readers.table.zeek import read_zeek
from sidesxl.stats.ranges import COUNT, Range

__all__ = ["ROW", "TableReader", "Wanted"]

Reader = Callable[[Request], Iterator[pl.DataFrame]]

NOT_CHOSEN = "left out by 'only'"
MAX_PROBLEMS_A_FILE = 20
MOST_DAMAGED_SHARE, MOST_DAMAGED_IN_ANY_LOG = 0.01, 2
SHEET_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_ENDINGS = (".parquet", ".pq")


class TableReader:
    """The wanted columns of one file, a batch of rows at a time."""

    def __init__(
        self,
        path: Path,
        columns: Sequence[Wanted],
        options: TableFile,
        progress: Progress,
        reader: Reader | None = None,
        times: TimeReader | None = None,
        is_a_log: bool = False,
    ) -> None:
        self._reader, self._times = reader or _reader(path), times
        self.problems = Problems()
        self._read = 0
        self._set_aside: Counter[str] = Counter()
        self.request = Request(
            path,
            [*columns, *date_columns(columns)],
            options.sheet,
            NumberReader(options.decimal),
            partial(progress, f"Reading {path.name}"),
            is_a_log,
        )

    def __iter__(self) -> Iterator[pl.DataFrame]:
        """Yields the batches, and at the end raises InputError with any problems found."""
        for frame in in_large_batches(self._reader(self.request)):
            self._read += frame.height
            yield self._typed(self._without_decoration(frame))
        damaged = self.request.unreadable[DAMAGED]
        allowed = max(MOST_DAMAGED_IN_ANY_LOG, MOST_DAMAGED_SHARE * (self._read + damaged))
        if damaged > allowed or damaged > self._read:
            self.problems.append(
                f"{self.request.first_loss} {damaged:,} of {self._read + damaged:,} lines cannot "
                f"be read, and at most {MOST_DAMAGED_SHARE:.0%} may be set aside as damaged."
            )
        self.problems.raise_any()

    @property
    def account(self) -> RowAccount:
        """What has become of the rows that were read so far."""
        lost = self.request.unreadable
        used = self._read - self._set_aside.total()
        return RowAccount(
            self.request.file, self._read + lost.total(), used, dict(self._set_aside + lost)
        )

    def set_aside(self, frame: pl.DataFrame, which: pl.Expr, reason: str) -> pl.DataFrame:
        """The rows less those chosen by `which`, which the account lists under `reason`."""
        chosen = frame.select(which.fill_null(False)).to_series()
        if not chosen.any():
            return frame
        self._set_aside[reason] += int(chosen.sum())
        return frame.filter(~chosen)

    def only(self, frame: pl.DataFrame, conditions: Mapping[str, str]) -> pl.DataFrame:
        """Keeps the rows in which each named column matches its pattern."""
        for column, pattern in zip(only_columns(conditions), conditions.values(), strict=True):
            wildcards = ".*".join(
                ".".join(map(pl.escape_regex, part.split("?"))) for part in pattern.split("*")
            )
            matches = pl.col(column.key).str.contains(rf'(?is)^[\s"]*{wildcards}[\s"]*$')
            frame = self.set_aside(frame, ~matches.fill_null(False), NOT_CHOSEN)
        return frame

    def weighed(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Checks the weights, if there are any, and sets aside the rows that weigh nothing."""
        if "weight" not in frame:
            return frame
        self.require(frame, "weight", COUNT)
        return self.set_aside(frame, pl.col("weight") == 0, "weight 0")

    def complain(self, row: int, key: str, complaint: str) -> None:
        """Notes a problem with one cell. Raises InputError once the file has many."""
        name = next(column.names[0] for column in self.request.columns if column.key == key)
        name = self.request.found.get(key, name)
        self.problems.append(f"{self.request.file}, row {row}: '{name}' {complaint}")
        if len(self.problems) >= MAX_PROBLEMS_A_FILE:
            raise InputError(*self.problems, f"{self.request.file}: there may be more problems.")

    def complain_of_text(self, frame: pl.DataFrame, key: str, text: str, complaint: str) -> None:
        """Notes a problem with the first cell of a column that holds this text."""
        self.complain(frame.filter(pl.col(key) == text)[ROW][0], key, complaint)

    def require(self, frame: pl.DataFrame, key: str, allowed: Range | None = None) -> None:
        """Complains of each cell of this column that is empty, or lies outside `allowed`."""
        if frame[key].null_count() and not self.problems:
            for row in frame.filter(pl.col(key).is_null())[ROW]:
                self.complain(row, key, "is empty. Fill it in or delete the row.")
        if allowed:
            filled = frame.select(ROW, key).drop_nulls()
            for row, value in filled.filter(~allowed.holds(filled[key].to_numpy())).iter_rows():
                self.complain(row, key, allowed.complaint(value))

    def _without_decoration(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Sets aside empty rows, ruled lines and repeated headings."""
        columns = [column for column in self.request.columns if column.key in frame.columns]
        columns = [c for c in columns if not isinstance(c, Incidental)] or columns
        for cells in (frame[column.key] for column in columns):
            # One column that starts with a digit in every row shows that there is none.
            if not cells.null_count() and (cells.dtype != pl.String or _has_digits(cells)):
                return frame

        def every(pattern: Callable[[Wanted], str], empty: bool) -> pl.Expr:
            return pl.all_horizontal(
                pl.col(c.key).cast(pl.String).str.contains(pattern(c)).fill_null(empty)
                for c in columns
            )

        def heading(column: Wanted) -> str:
            names = (*column.names, self.request.found.get(column.key, column.names[0]))
            return rf"(?i)^\W*({'|'.join(map(pl.escape_regex, names))})\W*$"

        frame = self.set_aside(frame, every(lambda _: r'^[\s"]*$', True), "empty")
        frame = self.set_aside(frame, every(lambda _: r"^\s*[-=_]{3,}\s*$", True), "ruled line")
        return self.set_aside(frame, every(heading, False), "repeated headings")

    def _typed(self, frame: pl.DataFrame) -> pl.DataFrame:
        numbers = self.request.numbers
        columns = [c for c in self.request.columns if c.is_numeric and c.key in frame]
        texts = [column for column in columns if frame[column.key].dtype == pl.String]
        numbers.learn(frame[column.key] for column in texts)
        frame = frame.with_columns(
            numbers.read(frame[c.key], c.kind, partial(self.complain_of_text, frame, c.key))
            for c in texts
        )
        if self._times:
            frame = self._timed(frame, self._times)
        for column in columns:
            if not isfinite(frame[column.key].sum()):
                frame = frame.with_columns(pl.col(column.key).fill_nan(None))
                if column.kind in ("score", "severity"):
                    for row in frame.filter(pl.col(column.key).is_infinite())[ROW]:
                        self.complain(
                            row, column.key, "is infinite, but must be a number or empty."
                        )
        return frame

    def _timed(self, frame: pl.DataFrame, times: TimeReader) -> pl.DataFrame:
        frame, borrowed = with_dates(frame)
        keys = [c.key for c in self.request.columns if c.kind == "time" and c.key in frame]
        instants = times.read(
            [frame[key] for key in keys],
            lambda key: partial(self.complain_of_text, frame, key),
            [key for key in keys if IN_UTC.search(self.request.found.get(key, ""))],
            is_zeek={"ts", "id.orig_h"} <= {*self.request.headings},
        )
        frame = frame.with_columns(instants)
        return frame if borrowed is None else past_midnight(frame, borrowed)


def whole_table(batches: Iterable[pl.DataFrame], most_rows: int, refusal: str) -> pl.DataFrame:
    """The batches as one frame. Raises InputError with `refusal` as soon as they are too many."""
    frames = []
    for frame in batches:
        frames.append(frame)
        if sum(map(len, frames)) > most_rows:
            raise InputError(refusal)
    return pl.concat(frames)


def possible_headings(path: Path, sheet: str | None = None) -> list[Sequence[str]]:
    """The rows near the top of a table, of which one may be its headings."""
    request = Request(path, [], sheet, NumberReader(None), partial(silently, ""))
    # With no column to find, the reader tries every row and then gives up.
    with suppress(InputError):
        next(_reader(path)(request), None)
    return request.tried


def sheets_of(path: Path) -> list[str]:
    """The names of a workbook's sheets. Any other table has none."""
    if format_suffix(path) not in SHEET_ENDINGS:
        return []
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(path) as book:
        return book.sheet_names


def is_text(path: Path) -> bool:
    """Whether a file is text, rather than a workbook or Parquet."""
    return format_suffix(path) not in (*SHEET_ENDINGS, *PARQUET_ENDINGS)


def _has_digits(cells: pl.Series) -> bool:
    return bool(cells.is_between(pl.lit("0"), pl.lit(":"), closed="left").all())  # ":" follows "9".


def _reader(path: Path) -> Reader:
    suffix = format_suffix(path)
    if suffix in SHEET_ENDINGS:
        from sidesxl.readers.table.sheet import read_sheet

        return read_sheet
    if suffix in PARQUET_ENDINGS:
        return read_parquet
    # Rotated logs end in anything, so text is known by how it starts.
    opening = opening_text(path).lstrip()
    if is_json(opening) or suffix in (".json", ".jsonl", ".ndjson"):
        return read_json
    return read_zeek if opening.startswith(("#separator", "#fields")) else read_delimited
