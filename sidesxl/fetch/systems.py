"""How each SIEM is asked for a period's alerts, and how it shows that an answer is partial."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, TypedDict
from urllib.parse import quote

import msgspec

from sidesxl.errors import InputError, MachineError
from sidesxl.fetch.connection import Connection
from sidesxl.model.fetch_keys import Fetch

MOST_ALERTS = 50_000_000
PAGE = 5000
_LONGEST_SEARCH_SECONDS = 3600


class Page(NamedTuple):
    """Some of the alerts, with the query that found them and the server's count of them all."""

    alerts: list[Any]
    query: Any
    total: int | None


Pages = Iterator[Page]


def _utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def _partial(server: Connection, why: object) -> MachineError:
    return server.failure(f"gave only part of the answer: {why}")


class _Hit(msgspec.Struct):
    source: msgspec.Raw = msgspec.field(name="_source")


class _Hits(TypedDict, total=False):
    total: Any
    hits: list[_Hit]


class _ScrollAnswer(TypedDict, total=False):
    """The keys that are read. Alerts stay text, as parsing them takes longer than the search."""

    _scroll_id: str
    _clusters: Any
    _shards: Any
    timed_out: bool
    hits: _Hits


def _scroll(server: Connection, keys: Fetch, start: datetime, end: datetime) -> Pages:
    """OpenSearch and Elasticsearch. A scroll is a snapshot, so shared timestamps lose nothing.

    https://docs.opensearch.org/latest/api-reference/search-apis/scroll/
    """
    index = quote(keys.index or ".alerts-security.alerts-default", safe="*,")
    field = keys.time_field or "@timestamp"
    span = {"gte": _utc(start), "lt": _utc(end), "format": "strict_date_optional_time"}
    narrowed = [{"query_string": {"query": keys.query}}] if keys.query else []
    query = {"bool": {"filter": [{"range": {field: span}}, *narrowed]}}
    if not server.ask("GET", f"{index}/_field_caps", params={"fields": field})["fields"]:
        raise server.failure(f"has no field {field} in {index}. Check index and time_field.")
    search = {"query": query, "size": PAGE, "sort": ["_doc"], "track_total_hits": True}
    options = {"scroll": "5m", "allow_partial_search_results": "false"}
    answer = server.ask("POST", f"{index}/_search", _ScrollAnswer, params=options, json=search)
    total, scroll = answer["hits"]["total"]["value"], {"scroll_id": answer.get("_scroll_id")}
    try:
        with ThreadPoolExecutor(1) as ahead:
            while True:
                clusters = answer.get("_clusters", {})
                lost = sum(clusters.get(key, 0) for key in ("skipped", "partial", "failed"))
                if answer["timed_out"] or answer["_shards"]["failed"] or lost:
                    raise _partial(server, "the search timed out, or some shards failed.")
                if not (hits := answer["hits"]["hits"]):
                    yield Page([], query, total)
                    return
                scroll = {"scroll_id": answer["_scroll_id"]}
                # The server finds the next page while this one is written.
                pending = ahead.submit(
                    server.ask,
                    "POST",
                    "_search/scroll",
                    _ScrollAnswer,
                    json=scroll | {"scroll": "5m"},
                )
                yield Page([hit.source for hit in hits], query, total)
                answer = pending.result()
    finally:
        with suppress(MachineError):
            server.send("DELETE", "_search/scroll", json=scroll)


def _search_job(server: Connection, keys: Fetch, start: datetime, end: datetime) -> Pages:
    """Splunk runs a search as a job, whose results are then read by their offset.

    https://help.splunk.com/en/splunk-enterprise/leverage-rest-apis/rest-api-tutorials/9.0/rest-api-tutorials/creating-searches-using-the-rest-api
    """
    source = f"index={keys.index}" if keys.index else "`notable`"
    narrowed = f" | search {keys.query}" if keys.query else ""
    query = {
        "search": f"search {source}{narrowed} | table *",
        "earliest_time": int(start.timestamp()),
        "latest_time": int(end.timestamp()),
    }
    as_json = {"output_mode": "json"}
    options = {"max_count": MOST_ALERTS, "allow_partial_results": "false"}
    sid = quote(server.ask("POST", "services/search/jobs", data=query | options | as_json)["sid"])
    deadline, wait = time.monotonic() + _LONGEST_SEARCH_SECONDS, 0.05
    while True:
        state = server.ask("GET", f"services/search/jobs/{sid}", params=as_json)
        job = state["entry"][0]["content"]
        if job["isDone"] or job["isFailed"] or time.monotonic() > deadline:
            break
        time.sleep(wait := min(2 * wait, 5))
    troubles = [each["text"] for each in job["messages"] if each["type"] not in ("DEBUG", "INFO")]
    if troubles or job["isFailed"] or job["isFinalized"] or not job["isDone"]:
        raise _partial(server, " ".join(troubles) or "the search was stopped before its end.")
    offset, total = 0, int(job["resultCount"])
    while True:
        options = {"offset": offset, "count": PAGE}
        answer = server.ask(
            "GET", f"services/search/v2/jobs/{sid}/results", params=options | as_json
        )
        yield Page(answer["results"], query, total)
        offset += len(answer["results"])
        if offset >= total or not answer["results"]:
            return


_SENTINEL_TABLES = {
    "SecurityAlert": ("TimeGenerated", "SystemAlertId"),
    "SecurityIncident": ("CreatedTime", "IncidentName"),
}
"""Each table's time and id."""


def _log_analytics(server: Connection, keys: Fetch, start: datetime, end: datetime) -> Pages:
    """Sentinel's API has no pages, so the rows are asked for in parts, by a hash of their id.

    https://learn.microsoft.com/azure/azure-monitor/logs/api/response-format
    """
    if (table := keys.index or "SecurityAlert") not in _SENTINEL_TABLES:
        raise InputError(f"index is '{table}', but must be {' or '.join(_SENTINEL_TABLES)}.")
    when, name = _SENTINEL_TABLES[table]
    query = (
        f"{table} | where {when} >= datetime({_utc(start)}) and {when} < datetime({_utc(end)})"
        # Rows that arrive while the parts are read would upset the count.
        f" | where ingestion_time() < datetime({_utc(datetime.now(UTC))})"
    ) + (f" | where {keys.query}" if keys.query else "")

    def rows(last_step: str) -> list[dict[str, Any]]:
        path = f"v1/workspaces/{keys.workspace}/query"
        answer = server.ask("POST", path, json={"query": f"{query} | {last_step}"})
        if "error" in answer:
            raise _partial(server, answer["error"])
        found = answer["tables"][0]
        headings = [column["name"] for column in found["columns"]]
        return [dict(zip(headings, row, strict=True)) for row in found["rows"]]

    total = int(rows("count")[0]["Count"])
    parts = total // PAGE + 1
    for part in range(parts):
        yield Page(rows(f"where hash({name}, {parts}) == {part}"), query, total)


def _graph(server: Connection, keys: Fetch, start: datetime, end: datetime) -> Pages:
    """Defender XDR, through Microsoft Graph, whose every page links to the next.

    https://learn.microsoft.com/graph/api/security-list-alerts_v2
    """
    query = f"createdDateTime ge {_utc(start)} and createdDateTime lt {_utc(end)}"
    query += f" and ({keys.query})" if keys.query else ""
    options = {"$filter": query, "$count": "true"}
    answer, seen = server.ask("GET", "v1.0/security/alerts_v2", params=options), set[str]()
    total = answer.get("@odata.count")
    while True:
        # Pages shift if an alert changes meanwhile. A repeat must not make up for a lost one.
        ids = [alert["id"] for alert in answer["value"]]
        if seen.intersection(ids):
            raise _partial(server, "its pages shifted while they were read.")
        seen.update(ids)
        yield Page(answer["value"], query, total)
        if not (link := answer.get("@odata.nextLink")):
            return
        answer = server.ask("GET", link)


@dataclass(frozen=True)
class System:
    """How one kind of server is asked."""

    pages: Callable[[Connection, Fetch, datetime, datetime], Pages]
    scheme: str = "Bearer"
    """How it takes a secret that comes with no user name."""
    url: str = ""
    """Its usual address, if it has one."""
    lag: timedelta = timedelta(1)
    """How long after the activity a scheduled rule may raise its alert."""


SYSTEMS = {
    "opensearch": System(_scroll, lag=timedelta()),
    "elastic": System(_scroll, "ApiKey"),
    "splunk": System(_search_job),
    "sentinel": System(_log_analytics, url="https://api.loganalytics.io"),
    "defender": System(_graph, url="https://graph.microsoft.com"),
}
