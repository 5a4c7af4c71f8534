"""JSON that is not a record a line: an array, indented records, or the pages of an API's answer."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sidesxl.errors import InputError, NoEvidenceError
from sidesxl.readers.table.stream import whole_text

Record = dict[str, Any]
Unpack = Callable[[Record], Iterator[Record]]
"""Gives the rows of a record that holds several."""

MAX_DOCUMENT_BYTES = 300 << 20
_PAGES = ("value", "hits", "results", "tables")
_LISTS = ("data", "items", "affected_items", "alerts", "incidents", "events", "records", "rows")
_GAP = re.compile(r"[\s\0]*")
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
    """The JSON object that a line holds, or None. JSON has no NaN, so `int` refuses one."""
    with suppress(ValueError, RecursionError):
        return record if isinstance(record := json.loads(line, parse_constant=int), dict) else None
    return None


def is_document(opening: str) -> bool:
    """Whether the text must be read whole, rather than line by line."""
    first, _, rest = opening.lstrip("\0 \t\r\n").partition("\n")
    if not first.startswith("{"):
        return bool(re.match(r"\[\s*([{\]]|$)", first))
    if (record := record_in(first)) is None:
        return not rest.lstrip("\r\n").startswith('{"')
    return _wrapped(record, is_alone=not rest.strip()) is not None


def records_of(path: Path, pages: list[Page]) -> Iterator[Record]:
    """The records of every document in the file, out of their wrappers, which join `pages`."""
    text, documents, end = whole_text(path, MAX_DOCUMENT_BYTES), [], 0
    decoder = json.JSONDecoder(parse_constant=str)
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        try:
            document, end = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{path.name}: is not valid JSON ({error}). It may have been cut short."
            ) from error
        documents.append(document)
    for document in documents:
        inside = _wrapped(document, is_alone=len(documents) == 1)
        if inside is not None and isinstance(document, dict):
            pages.append(Page.of(document))
        for record in [document] if inside is None else inside:
            if not isinstance(record, dict):
                raise InputError(f"{path.name}: must hold JSON objects, one for each row.")
            yield record


def _wrapped(document: Any, is_alone: bool) -> list[Any] | None:
    """The list that a document wraps; None if it is itself a record."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    if isinstance(rows := document.get("rows"), list) and "columns" in document:
        # Log Analytics gives the headings once, and each row as a list:
        # https://learn.microsoft.com/en-us/azure/azure-monitor/logs/api/response-format
        with suppress(TypeError, KeyError):
            names = [column["name"] for column in document["columns"]]
            return [dict(zip(names, row, strict=False)) for row in rows]
    keys: tuple[str, ...] = _PAGES
    if is_alone:
        keys = tuple(document) if len(document) == 1 else _PAGES + _LISTS
    if "meta" in document:
        # CrowdStrike's answer. In OCSF, `resources` is part of one record.
        keys = ("resources", *keys)
    for key in keys:
        inside = _wrapped(document.get(key), is_alone)
        if inside is not None and all(isinstance(item, dict) for item in inside):
            if key == "tables" and inside:
                return _wrapped(inside[0], is_alone)
            return inside
    return None


def refuse_missing_pages(pages: Sequence[Page], file: str) -> None:
    """Refuses a log whose pages, from all its files, show that the export stopped early."""
    remedy = "Export every page, and name them all with a pattern such as pages/*.json."
    if pages and all(page.has_next for page in pages):
        raise NoEvidenceError(f"{file}: links to a further page of alerts. {remedy}")
    # Alerts may arrive between two pages, so the smallest total is the one that must be met.
    total = min((page.total for page in pages if page.total is not None), default=0)
    if (hits := sum(page.hits for page in pages)) < total:
        raise NoEvidenceError(
            f"{file}: holds {hits:,} alerts, but its search found at least {total:,}. {remedy}"
        )
