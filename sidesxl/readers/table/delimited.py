"""CSV and its relatives. The separator is whichever one reveals the wanted headings.

Quoting follows https://www.rfc-editor.org/rfc/rfc4180
"""

import csv
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain

import polars as pl

from sidesxl.errors import InputError
from sidesxl.readers.table.columns import HEADER_SEARCH_ROWS, ROW, Wanted
from sidesxl.readers.table.request import Request
from sidesxl.readers.table.stream import blocks_of, count_of
from sidesxl.readers.table.threads import one_ahead

SEPARATORS = ",;\t|"
_OVERFLOW = "overflow"


Header = tuple[tuple[int, str, int], Sequence[str]]
"""The row above the data, the separator and the number of columns; then the headings."""


def read_delimited(request: Request, header: Header | None = None) -> Iterator[pl.DataFrame]:
    """Reads the wanted columns in batches. `header` is for a file with no row of headings."""
    with closing(one_ahead(blocks_of)(request.path, request.advance, quote=b'"')) as blocks:
        lines = next(blocks, b"").split(b"\n", header[0][0] if header else HEADER_SEARCH_ROWS)
        candidates = (
            ((number, separator, len(headings)), headings)
            for number, line in enumerate(lines[:HEADER_SEARCH_ROWS], 1)
            for separator in SEPARATORS
            for headings in csv.reader(
                [_printable(line)], delimiter=separator, skipinitialspace=True
            )
        )
        (row, separator, width), positions = request.locate([header] if header else candidates)
        # One spare column shows up a row with too many cells, such as an unquoted 0,9.
        numbered = (separator.join(map(str, range(width + 1))) + "\n").encode()
        positions[_OVERFLOW] = width
        for block in chain([b"\n".join(lines[row:])], blocks):
            try:
                frame = _parsed(numbered + block, separator, positions, request)
            except pl.exceptions.PolarsError as error:
                raise InputError(
                    f"{request.file}, row {row + _first_open_quote(block)}: has a quotation mark "
                    "that is not closed, or that stands inside a cell."
                ) from error
            if b'"' in block and frame.height < count_of(b"\n", block) + (block[-1:] != b"\n"):
                _refuse_swallowed_rows(block, row, separator, width, request.file)
            frame = frame.with_row_index(ROW, row + 1)
            row += frame.height
            yield _without_overflow(frame, width, separator, request)


def _parsed(
    block: bytes, separator: str, positions: dict[str, int], request: Request
) -> pl.DataFrame:
    def read(numbers: Sequence[Wanted]) -> pl.DataFrame:
        return (
            pl.scan_csv(
                block,
                separator=separator,
                infer_schema=False,
                schema_overrides={str(positions[c.key]): pl.Float64 for c in numbers},
                truncate_ragged_lines=True,
            )
            .select(pl.nth(position).alias(key) for key, position in positions.items())
            .collect()
        )

    # Only where points are decimal for certain may polars read the numbers itself.
    if request.numbers.mark == "." or (separator == "," and request.numbers.mark is None):
        as_text = {positions.get(c.key) for c in request.columns if not c.is_numeric}
        try:
            return read(
                [c for c in request.columns if positions.get(c.key) not in {None, *as_text}]
            )
        except pl.exceptions.ComputeError:
            request.numbers.presumed = "." if separator == "," else None
    return read([])


def _printable(line: bytes) -> str:
    return line[:100_000].decode(errors="replace").replace("\r", " ")


def _first_open_quote(block: bytes) -> int:
    return next((n for n, line in enumerate(block.split(b"\n"), 1) if line.count(b'"') % 2), 1)


def _refuse_swallowed_rows(block: bytes, above: int, separator: str, width: int, file: str) -> None:
    """Refuses two stray quotation marks, between which whole rows would pass for one cell."""
    line = pl.col("line")
    is_open = line.str.count_matches('"', literal=True).cum_sum() % 2 == 1
    cells = line.str.count_matches(separator, literal=True) + 1
    records = (
        pl.read_lines(block, name="line")
        .with_columns(record=(~is_open).shift(1, fill_value=False).cum_sum())
        .filter(line != "")
        .group_by("record")
        .agg(lines=pl.len(), like_rows=(cells >= width).mean(), exact=(cells == width).mean())
        .filter(pl.col("lines") > 1, pl.col("like_rows") > 0.9, pl.col("exact") >= 0.5)
        .sort("record")
    )
    if records.height:
        record, lines, *_ = records.row(0)
        raise InputError(
            f"{file}, row {above + 1 + record}: has a quotation mark that is not closed until "
            f"{lines - 1:,} rows later. Remove it, or save the file again from Excel."
        )


def _without_overflow(
    frame: pl.DataFrame, width: int, separator: str, request: Request
) -> pl.DataFrame:
    if frame[_OVERFLOW].null_count() < frame.height:
        extra = frame.filter(pl.col(_OVERFLOW).str.strip_chars() != "")
        if extra.height:
            raise InputError(
                f"{request.file}, row {extra[ROW][0]}: has more cells than the {width} headings. "
                f"A value that holds '{separator}' must be in quotation marks."
            )
    return frame.drop(_OVERFLOW)
