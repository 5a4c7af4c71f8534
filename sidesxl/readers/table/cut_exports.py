"""Refuses an export that stopped early, since what it lacks would pass for quiet and for misses."""

from collections.abc import Sequence
from datetime import datetime

import polars as pl

from sidesxl.errors import NoEvidenceError
from sidesxl.readers.table import TableReader

ROW_LIMITS = (1_000, 10_000, 30_000, 50_000, 65_535, 100_000, 500_000, 1_048_575)
"""Where consoles stop an export, and where Excel's sheets end below their headings."""
_EDGE = 0.01


def refuse_missing_pages(tables: Sequence[TableReader], file: str) -> None:
    """Refuses the answers of an API whose pages, from all the files, show that some are missing."""
    pages = [page for table in tables for page in table.request.pages]
    remedy = "Export every page, and name them all with a pattern such as pages/*.json."
    if pages and all(page.has_next for page in pages):
        raise NoEvidenceError(f"{file}: links to a further page of alerts. {remedy}")
    # Alerts may arrive between two pages, so the smallest total is the one that must be met.
    total = min((page.total for page in pages if page.total is not None), default=0)
    if (hits := sum(page.hits for page in pages)) < total:
        raise NoEvidenceError(
            f"{file}: holds {hits:,} alerts, but its search found at least {total:,}. {remedy}"
        )


def runs_through(times: pl.Series, period: tuple[datetime, datetime] | None) -> bool:
    """Whether the rows go in order of time from one end of the period to the other."""
    if not (period and len(times)):
        return False
    margin = (period[1] - period[0]) * _EDGE
    ends = sorted([times[0], times[-1]])
    is_in_order = times.is_sorted() or times.is_sorted(descending=True)
    return is_in_order and ends[0] <= period[0] + margin and ends[1] >= period[1] - margin


def refuse_at_a_row_limit(table: TableReader) -> None:
    """Refuses a file that is exactly as long as a usual limit, unless it is an API's page.

    No outage need show the cut, which may fall in a storm or in rows sorted by severity.
    """
    account = table.account
    rows = account.read - account.set_aside.get("empty", 0)
    if rows in ROW_LIMITS and not table.request.pages:
        raise NoEvidenceError(
            f"{account.file}: has exactly {rows:,} rows, where many exports are cut off. Export "
            "the period in shorter parts, and name them all with a pattern such as parts/*.csv. "
            "If no row is missing, give it complete = true."
        )
