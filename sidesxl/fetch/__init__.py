"""Fetching a period's alerts from a SIEM, into the file that the study names.

A file appears only once the answer is known to be whole, and a receipt beside it records what was
asked. A file that is there already is evidence, and is never replaced.
"""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from pydantic import TypeAdapter, ValidationError

from sidesxl.errors import InputError, MachineError
from sidesxl.fetch.connection import Connection
from sidesxl.fetch.sign_in import signed_in
from sidesxl.fetch.systems import MOST_ALERTS, SYSTEMS, Page, Pages
from sidesxl.files import sha256, write_files
from sidesxl.files.drafts import drafted, remove_drafts
from sidesxl.model.fetch_keys import Fetch
from sidesxl.model.period import PLACEHOLDER, Period, for_period
from sidesxl.model.strict_json import as_json
from sidesxl.model.study import Study
from sidesxl.progress import Progress

_A_DAY = 86_400


@dataclass(frozen=True)
class Receipt:
    """What was asked of a server, when, and what it answered."""

    system: str
    host: str
    index: str | None
    query: Any
    asked: datetime
    until: datetime
    """Alerts were asked for up to this time, a little after the period's end."""
    counted: int | None
    """The server's own count, if it gave one."""
    alerts: int
    sha256: str

    @staticmethod
    def beside(export: Path) -> Path:
        """Where the receipt of a fetched file is kept."""
        return export.with_name(f"{export.name}.receipt")

    @classmethod
    def of(cls, export: Path) -> "Receipt | None":
        """The receipt of a file, or None if it has none. Raises InputError on a damaged one."""
        if not (path := cls.beside(export)).is_file():
            return None
        try:
            return TypeAdapter(cls).validate_json(path.read_bytes())
        except ValidationError:
            raise InputError(
                f"{path.name}: is damaged. Delete it and the export, and fetch again."
            ) from None


def fetch_period(
    study: Study, period: Period, progress: Progress
) -> Iterator[tuple[Path, Receipt | None]]:
    """Fetch each missing file of a period. Yields every file, with its receipt if it is new."""
    narrowed, now = for_period(study, period), datetime.now(UTC).replace(microsecond=0)
    assert narrowed.period
    start, end = narrowed.period
    for given, detector in zip(study.detectors, narrowed.detectors, strict=True):
        if not (given.alerts and detector.alerts and (keys := detector.fetch)):
            continue
        _check_the_name(given.alerts.file, detector.name)
        if (path := study.path(detector.alerts.file)).exists():
            if (receipt := Receipt.of(path)) and receipt.sha256 != sha256(path):
                raise InputError(f"{path.name}: has changed since it was fetched. Move it away.")
            yield path, None
            continue
        # A test at the very end of the period may be alerted after it.
        grace = timedelta(seconds=study.truth.detect_within_seconds if study.truth else 0)
        if end + grace > now:
            raise InputError(f"{period.label} has not ended, so its alerts cannot be complete.")
        until = min(end + grace + SYSTEMS[keys.system].lag, now)
        try:
            yield path, _fetched(path, keys, study, (start, until), now, progress)
        except MachineError as error:
            raise MachineError(f"{detector.name}: {error} Nothing was stored.") from None


def _check_the_name(file: str, detector: str) -> None:
    is_one_file = not set(file) & set("*?;") and file.lower().endswith(
        (".ndjson", ".jsonl", ".json")
    )
    if PLACEHOLDER not in file or not is_one_file:
        raise InputError(
            f"{detector}: to be fetched, its file must be one name with {PLACEHOLDER} in it, such "
            f"as siem/alerts-{PLACEHOLDER}.ndjson."
        )


def _fetched(
    path: Path,
    keys: Fetch,
    study: Study,
    span: tuple[datetime, datetime],
    now: datetime,
    progress: Progress,
) -> Receipt:
    path.parent.mkdir(parents=True, exist_ok=True)
    remove_drafts(path.parent, _A_DAY)
    with signed_in(keys, study) as server, drafted(path, b"") as draft:
        with draft.open("wb") as file:
            try:
                pages = SYSTEMS[keys.system].pages(server, keys, *span)
                last, alerts, digest = _written(pages, file, server, progress)
            except (KeyError, IndexError, TypeError):
                raise server.failure(f"did not answer as {keys.system} does. Check url.") from None
            file.flush()
            os.fsync(file.fileno())
        receipt = Receipt(
            keys.system,
            server.host,
            keys.index,
            last.query,
            now,
            span[1],
            last.total,
            alerts,
            digest,
        )
        if path.exists():
            raise MachineError(f"{path} was written by another run meanwhile.")
        write_files({Receipt.beside(path): as_json(receipt)}, "receipt")
        draft.replace(path)
    return receipt


def _written(
    pages: Pages, file: BinaryIO, server: Connection, progress: Progress
) -> tuple[Page, int, str]:
    """Write an alert a line. Returns the last page, the number of alerts, and their SHA-256."""
    alerts, digest = 0, hashlib.sha256()
    for page in pages:
        alerts += len(page.alerts)
        if max(alerts, page.total or 0) >= MOST_ALERTS:
            raise server.failure(f"has {MOST_ALERTS:,} alerts or more. Narrow them with query.")
        # A server keeps the line breaks with which an alert was stored.
        texts = map(msgspec.json.encode, page.alerts)
        lines = b"\n".join([*(msgspec.json.format(text, indent=-1) for text in texts), b""])
        file.write(lines)
        digest.update(lines)
        progress(f"Fetching from {server.host}", alerts / max(page.total or 0, alerts + 1))
    if page.total not in (None, alerts):
        raise server.failure(f"counted {page.total:,} alerts, but sent {alerts:,}. Try again.")
    return page, alerts, digest.hexdigest()
