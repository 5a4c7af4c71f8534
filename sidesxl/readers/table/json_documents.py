"""JSON that is not a record a line: an array, indented records, or the pages of an API's answer."""

import json
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from sidesxl.errors import InputError
from sidesxl.readers.table.json_outline import Outline
from sidesxl.readers.table.stream import Advance, blocks_of

Record = dict[str, Any]
Unpack = Callable[[Record], Iterator[Record]]
"""Gives the rows of a record that holds several."""

MAX_RECORD_BYTES = 300 << 20
_PAGES = ("value", "hits", "results", "tables")
_LISTS = ("data", "items", "affected_items", "alerts", "incidents", "events", "records", "rows")
_START = re.compile(r'[\s\0]*(\[\s*[{\]]|[^{\n",\t]*\{\s*["}])')


@dataclass(frozen=True)
class Page:
    """What one answer of an API says of the whole result.

    https://learn.microsoft.com/en-us/graph/paging
    https://www.elastic.co/docs/reference/elasticsearch/rest-apis/paginate-search-results
    """

    has_next: bool
    """Microsoft's APIs link to the next page."""
    hits: int
    total: int | None
    """Elasticsearch and CrowdStrike count every match, or say that there are at least so many."""

    @classmethod
    def of(cls, answer: dict[str, Any]) -> "Page":
        has_next = bool(answer.get("@odata.nextLink") or answer.get("nextLink"))
        with suppress(KeyError, TypeError):
            return cls(False, len(answer["resources"]), +answer["meta"]["pagination"]["total"])
        found = answer.get("hits")
        if not (isinstance(found, dict) and isinstance(found.get("hits"), list)):
            return cls(has_next, 0, None)
        total = found.get("total")
        if isinstance(total, dict) and isinstance(total.get("value"), int):
            # It stops counting at 10,000, and says "gte" only if there are more.
            total = total["value"] + (total.get("relation") == "gte")
        return cls(has_next, len(found["hits"]), total if isinstance(total, int) else None)


def is_json(opening: str) -> bool:
    """Whether a text starts as JSON does, perhaps behind a syslog prefix."""
    return bool(_START.match(opening))


def record_in(line: str | bytes) -> Record | None:
    """The JSON object that a line holds, or None."""
    with suppress(ValueError, RecursionError):
        return record if isinstance(record := json.loads(line, parse_constant=str), dict) else None
    return None


def objects_in(value: Any) -> list[Record]:
    """The objects of a JSON list. Any other value has none."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def is_document(opening: str) -> bool:
    """Whether the text must be cut into records by its brackets, rather than line by line."""
    first, _, rest = opening.lstrip("\0 \t\r\n").partition("\n")
    if not first.startswith("{"):
        return bool(re.match(r"\[\s*([{\]]|$)", first))
    if (record := record_in(first)) is None:
        return not rest.lstrip("\r\n").startswith('{"')
    return _wrapped(record, not rest.strip(), b"") is not None


def records_of(path: Path, pages: list[Page], advance: Advance) -> Generator[list[bytes]]:
    """The text of each record, in batches and out of their wrappers, which join `pages`."""
    cutter = _Cutter(path.name, pages)
    with closing(blocks_of(path, advance, in_lines=False)) as blocks:
        for block, following in pairwise(chain(blocks, [None])):
            try:
                records = cutter.records(block or b"", is_end=following is None)
            except InputError:
                raise
            except (ValueError, RecursionError) as error:
                raise not_json(path.name, error) from error
            yield records


def not_json(file: str, error: Exception) -> InputError:
    """The refusal of a document that Python's parser cannot read."""
    reason = getattr(error, "msg", error)
    near = f": {error.doc[error.pos :][:30]!r}" if isinstance(error, json.JSONDecodeError) else ""
    return InputError(f"{file}: is not valid JSON ({reason}{near}). It may have been cut short.")


class _Cutter:
    """Takes the records out of a file's text as it arrives, so that a list may be of any length."""

    def __init__(self, file: str, pages: list[Page]) -> None:
        self._file, self._pages = file, pages
        self._rest = b""
        """The last document so far, less the records that were taken out of it."""
        self._taken, self._taken_at = 0, 0
        """How many those were, and where they stood."""
        self._is_first = True

    def records(self, block: bytes, is_end: bool) -> list[bytes]:
        """Those that this block completes."""
        outline = Outline(text := self._rest + block)
        end = len(text) if is_end else outline.last_start
        documents, found = outline.documents(end), []
        is_alone = self._is_first and is_end and len(documents) == 1
        for document, whole in documents:
            inside = _wrapped(document, is_alone, text)
            if inside is not None and isinstance(document, dict):
                page = Page.of(document)
                self._pages.append(replace(page, hits=page.hits and page.hits + self._taken))
            found += self._texts([whole] if inside is None else inside, text)
            self._is_first, self._taken = False, 0
        self._rest = text[end:]
        document, last = (None, None) if is_end else outline.last_so_far()
        if last and (inside := _wrapped(document, self._is_first, text)) and inside[-1] == last:
            # The last stays, so that the rest is still JSON.
            found += self._texts(inside, text)[:-1]
            self._taken, self._taken_at = self._taken + len(inside) - 1, inside[0].start - end
            self._rest = text[end : inside[0].start] + text[last.start :]
        if len(self._rest) > MAX_RECORD_BYTES:
            raise InputError(
                f"{self._file}: has a record or a table of more than {MAX_RECORD_BYTES >> 20} MB, "
                "or a quotation mark that is never closed. Export it in parts, or as CSV."
            )
        return found

    def _texts(self, records: list[Any], text: bytes) -> list[bytes]:
        kinds = {*map(type, records)}
        if kinds - {slice, dict}:
            raise InputError(f"{self._file}: must hold JSON objects, one for each row.")
        if self._taken and getattr(next(iter(records), None), "start", None) != self._taken_at:
            raise InputError(f"{self._file}: holds more than one list. Export the records alone.")
        if dict not in kinds:
            return list(map(text.__getitem__, records))
        written = json.JSONEncoder(default=lambda item: _opened(item, text)).encode
        return [written(record).encode() for record in records]


def _opened(item: Any, text: bytes) -> Any:
    return json.loads(text[item], parse_constant=str) if isinstance(item, slice) else item


def _wrapped(document: Any, is_alone: bool, text: bytes) -> list[Any] | None:
    """The list that a document wraps; None if it is itself a record. Items are slices of `text`."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    if isinstance(rows := document.get("rows"), list) and "columns" in document:
        # Log Analytics gives the headings once, and each row as a list:
        # https://learn.microsoft.com/en-us/azure/azure-monitor/logs/api/response-format
        with suppress(TypeError, KeyError):
            names = [_opened(column, text)["name"] for column in document["columns"]]
            return [dict(zip(names, row, strict=False)) for row in rows]
    keys: tuple[str, ...] = _PAGES
    if is_alone:
        keys = tuple(document) if len(document) == 1 else _PAGES + _LISTS
    if "meta" in document:
        # CrowdStrike's answer. In OCSF, `resources` is part of one record.
        keys = ("resources", *keys)
    for key in keys:
        inside = _wrapped(document.get(key), is_alone, text)
        if inside is not None and {*map(type, inside)} <= {dict, slice}:
            if key == "tables" and inside:
                return _wrapped(_opened(inside[0], text), is_alone, text)
            return inside
    return None
