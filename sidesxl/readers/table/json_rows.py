"""JSON as a table, with nested keys named by dots. Every shape is cut into records, as lines.

DuckDB parses the lines, three times as fast as polars does.
"""

import json
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache, reduce
from itertools import chain
from typing import TYPE_CHECKING, Any

import polars as pl

from sidesxl.errors import InputError
from sidesxl.readers.table.columns import ROW, unwrapped
from sidesxl.readers.table.json_documents import (
    Record,
    Unpack,
    is_document,
    not_json,
    record_in,
    records_of,
)
from sidesxl.readers.table.request import NOT_AN_ALERT, Request
from sidesxl.readers.table.stream import HALF_WRITTEN, SYSLOG, numbered_lines, opening_text
from sidesxl.readers.table.threads import in_parallel, one_ahead

if TYPE_CHECKING:
    import duckdb

_KEY_SEARCH_LINES = 2000
_LINES_WITH_A_RARE_KEY = 20
_SINGLE_ITEM = r'^\[(?:"([^"]*)"|([\d.]*))\]$'
_AS_A_KEY = r'["._](?:{})"\s*:'
_BEFORE_THE_RECORD = r'^[^{"]+\{'
_NOT_DAMAGED = {
    "empty": pl.col("line").str.contains(r"^[\s\x00]*$"),
    HALF_WRITTEN: pl.col("unended"),
    NOT_AN_ALERT: pl.col("line").str.contains(SYSLOG)
    & ~pl.col("line").str.contains('{"', literal=True),
}
KeyPath = tuple[str, ...]
Paths = Mapping[str, Sequence[KeyPath]]
"""For each column, the places where a record may have it."""
IS_RECORD = "is_record"


def read_json(
    request: Request, paths: Paths | None = None, unpack: Unpack | None = None
) -> Iterator[pl.DataFrame]:
    """Reads the wanted keys in batches.

    `paths` says where each is, for a log whose first lines need not show them all.
    """
    request.numbers.presumed = "."
    if paths:
        request.headings = [".".join(path) for places in paths.values() for path in places]
    is_one_piece = unpack or is_document(opening_text(request.path))
    batches = (
        _document_lines(request, unpack)
        if is_one_piece
        else numbered_lines(request.path, request.advance)
    )
    finder = _KeyFinder(request)
    with closing(batches):
        jobs = ((lines, paths or finder.paths_in(lines["line"])) for lines in batches)
        for frame, others in in_parallel(lambda job: _parsed(*job), jobs):
            for text in others["line"] if is_one_piece else ():
                _record(text, request.file)  # A damaged record may have swallowed others.
            request.account_for(others, _NOT_DAMAGED, "must be one JSON object on one line.")
            if frame is not None:
                unlisted = pl.col(pl.String).str.replace(_SINGLE_ITEM, "${1}${2}")
                yield frame.with_columns(unlisted) if finder.has_lists_only else frame


@one_ahead
def _document_lines(request: Request, unpack: Unpack | None) -> Generator[pl.DataFrame]:
    batch, above = [], 0
    for texts in chain(records_of(request.path, request.pages, request.advance), [None]):
        if unpack and texts:
            rows = (row for text in texts for row in unpack(_record(text, request.file)))
            texts = [json.dumps(row).encode() for row in rows]
        batch += texts or []
        if len(batch) >= (1 if texts is None else _KEY_SEARCH_LINES):
            lines = pl.DataFrame({"line": pl.Series(batch).cast(pl.String), "unended": False})
            yield lines.with_row_index(ROW, above + 1)
            batch, above = [], above + len(batch)


def _record(text: str | bytes, file: str) -> Record:
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise not_json(file, error) from error


def _parsed(lines: pl.DataFrame, paths: Paths) -> tuple[pl.DataFrame | None, pl.DataFrame]:
    """The records' cells, and the lines that are no records."""
    if not paths:
        return None, lines
    texts = lines["line"]
    if not texts.str.starts_with("{").all():
        texts = texts.str.replace(_BEFORE_THE_RECORD, "{")
    frame = cells_of(texts, paths).with_columns(lines[ROW])
    is_record = frame.drop_in_place(IS_RECORD)
    if is_record.all():
        return frame, lines.clear()
    return frame.filter(is_record), lines.filter(~is_record)


class _KeyFinder:
    """Learns a file's keys from its first lines, and from lines that have a key not yet seen."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._places: dict[str, dict[KeyPath, None]] = {}
        self._paths: Paths = {}
        self.has_lists_only = False
        """Elasticsearch's `fields` puts every value in a list."""

    def paths_in(self, lines: pl.Series) -> Paths:
        """Where each wanted column lies in a record; empty while all lines have been blank."""
        if not self._paths:
            filled = lines.filter(lines.str.contains(r"[^\s\x00]"))
            if filled.is_empty():
                return {}
            self._learn(filled[:_KEY_SEARCH_LINES])
        rare = list(self._with_rare_keys(lines))
        if self._paths and not rare:
            return self._paths
        self._learn(rare)
        if not self._places:
            raise InputError(f"{self._request.file}: must hold JSON objects, one for each row.")
        headings = list(self._places)
        _, positions = self._request.locate([(None, headings)])
        self._paths = {key: [*self._places[headings[at]]] for key, at in positions.items()}
        self.has_lists_only = any(
            path[0] == "fields" for places in self._paths.values() for path in places
        )
        return self._paths

    def _with_rare_keys(self, lines: pl.Series) -> Iterator[str]:
        keys = {
            pl.escape_regex(spelt)
            for column in self._request.columns
            if column.may_be_rare and not column.positions(list(self._places))
            for last in (name.rpartition(".")[2] for name in column.names)
            # One API writes eventLastSeen where another writes EventLastSeen.
            for spelt in (last[:1].lower() + last[1:], last[:1].upper() + last[1:])
        }
        if keys:
            lines = lines.filter(lines.str.contains(_AS_A_KEY.format("|".join(sorted(keys)))))
        for key in sorted(keys) if len(lines) else ():
            yield from lines.filter(lines.str.contains(_AS_A_KEY.format(key)))[
                :_LINES_WITH_A_RARE_KEY
            ]

    def _learn(self, lines: Iterable[str]) -> None:
        records = (record_in(line[max(line.find("{"), 0) :]) or {} for line in lines)
        paths = dict.fromkeys(path for record in records for path in _leaves(record))
        for path in paths:
            self._places.setdefault(unwrapped(".".join(path)), {})[path] = None
        # A key that is null in one record and an object in another is no column.
        for parent in {path[:end] for path in paths for end in range(1, len(path))}:
            heading = unwrapped(".".join(parent))
            self._places.get(heading, {}).pop(parent, None)
            if not self._places.get(heading):
                self._places.pop(heading, None)


def _leaves(record: dict[str, Any], path: KeyPath = ()) -> Iterator[KeyPath]:
    for key, value in record.items():
        yield from _leaves(value, (*path, key)) if isinstance(value, dict) else [(*path, key)]


class _Stream:
    """Hands rows between the two libraries as a bare Arrow stream, which needs no pyarrow."""

    def __init__(self, rows: "pl.DataFrame | duckdb.DuckDBPyRelation") -> None:
        self._rows = rows

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows.__arrow_c_stream__(requested_schema)


@cache
def _database() -> "duckdb.DuckDBPyConnection":
    """A database that sees only the lines that it is handed, and works on the caller's thread."""
    import duckdb

    return duckdb.connect(
        config={
            "enable_external_access": False,
            "threads": 1,
            "arrow_output_version": "1.4",
            "produce_arrow_string_view": True,
        }
    )


def _pointer(path: KeyPath) -> str:
    """A JSON Pointer (https://www.rfc-editor.org/rfc/rfc6901), quoted for SQL."""
    keys = (key.replace("~", "~0").replace("/", "~1").replace("'", "''") for key in path)
    return "'/" + "/".join(keys) + "'"


def cells_of(lines: pl.Series, paths: Paths) -> pl.DataFrame:
    """Each column as text, and IS_RECORD for whether the line is one JSON object."""
    places = [*dict.fromkeys(path for each in paths.values() for path in each)]
    query = f"try(json_extract_string(line, [{', '.join(map(_pointer, places))}])) as found"
    with _database().cursor() as cursor:
        rows = cursor.from_arrow(_Stream(lines.to_frame("line"))).select(query)
        found = pl.DataFrame(_Stream(rows)).to_series()

    def cell(path: KeyPath) -> pl.Series:
        return found.list.get(places.index(path), null_on_oob=True)

    columns = {key: reduce(pl.Series.fill_null, map(cell, each)) for key, each in paths.items()}
    return pl.DataFrame({**columns, IS_RECORD: found.is_not_null() & lines.str.starts_with("{")})
