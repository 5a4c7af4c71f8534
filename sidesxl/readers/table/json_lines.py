"""JSON Lines. Nested keys are named with dots, as scores.forest."""

import json
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from sidesxl.errors import InputError
from sidesxl.readers.table.columns import ROW, find_header
from sidesxl.readers.table.request import Request
from sidesxl.readers.table.stream import HALF_WRITTEN, blocks_of, one_ahead

KeyPath = tuple[str, ...]
_KEY_SEARCH_LINES = 2000


def read_json_lines(
    request: Request, paths: dict[str, KeyPath] | None = None
) -> Iterator[pl.DataFrame]:
    """`paths` says where each column is, for a log whose first lines need not show them all."""
    request.numbers.presumed = "."
    return one_ahead(_frames(request, paths))


def _frames(request: Request, paths: dict[str, KeyPath] | None) -> Generator[pl.DataFrame]:
    above = 0
    with closing(blocks_of(request.path, request.advance)) as blocks:
        for block in blocks:
            if not block.endswith(b"\n"):
                whole, feed, last = block.rpartition(b"\n")
                if _parsed(last) is None and (above or whole or last.lstrip().startswith(b"{")):
                    request.unreadable[HALF_WRITTEN if last.strip() else "empty"] += 1
                    block = whole + feed
                else:
                    block += b"\n"
            lines = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            if not block.isspace() and block:
                paths = paths or _find_keys(block, request)
                yield _frame(block, range(above + 1, above + 1 + lines), paths, request)
            above += lines


def _frame(block: bytes, rows: range, paths: dict[str, KeyPath], request: Request) -> pl.DataFrame:
    try:
        frame = pl.read_ndjson(block, schema=_schema(paths.values()))
    except pl.exceptions.PolarsError as error:
        numbered = zip(rows, block.split(b"\n"), strict=False)
        bad = next((n for n, line in numbered if line.strip() and _parsed(line) is None), rows[0])
        raise InputError(
            f"{request.file}, row {bad}: must be one JSON object on one line, shaped as the others."
        ) from error

    def value_at(path: KeyPath) -> pl.Expr:
        return reduce(
            lambda outer, key: outer.struct[key], path[1:], pl.nth(frame.columns.index(path[0]))
        )

    frame = frame.select(value_at(path).alias(key) for key, path in paths.items())
    if frame.height == len(rows):
        return frame.with_row_index(ROW, rows[0])
    request.unreadable["empty"] += len(rows) - frame.height
    filled = [n for n, line in zip(rows, block.split(b"\n"), strict=False) if line.strip()]
    return frame.with_columns(pl.Series(ROW, filled, pl.UInt32))


def _parsed(line: bytes) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        return record if isinstance(record := json.loads(line), dict) else None
    return None


def _find_keys(block: bytes, request: Request) -> dict[str, KeyPath]:
    def leaves(record: dict[str, Any], path: KeyPath = ()) -> Iterator[KeyPath]:
        for key, value in record.items():
            yield from leaves(value, (*path, key)) if isinstance(value, dict) else [(*path, key)]

    lines = block.split(b"\n", _KEY_SEARCH_LINES)[:_KEY_SEARCH_LINES]
    paths = list(dict.fromkeys(path for line in lines for path in leaves(_parsed(line) or {})))
    if not paths:
        raise InputError(f"{request.file}: must have one JSON object on each line (JSON Lines).")
    headings = [".".join(path) for path in paths]
    _, positions = find_header([(None, headings)], request.columns, request.file)
    return {key: paths[position] for key, position in positions.items()}


def _schema(paths: Iterable[KeyPath]) -> dict[str, Any]:
    below: dict[str, list[KeyPath]] = {}
    for key, *rest in paths:
        below.setdefault(key, []).extend([tuple(rest)] if rest else [])
    return {key: pl.Struct(_schema(rest)) if rest else pl.String for key, rest in below.items()}
