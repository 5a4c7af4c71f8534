"""Closed tickets, counted by how each was closed."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from sidesxl.errors import NoEvidenceError
from sidesxl.model.evidence import RowAccount, TicketDays, TicketTally
from sidesxl.model.log_keys import Tickets
from sidesxl.progress import Progress
from sidesxl.readers.periods.coverage import Pulse, coverage_of
from sidesxl.readers.periods.dated_rows import TimeFrame
from sidesxl.readers.periods.timeline import Calendar, Times, duration, microseconds
from sidesxl.readers.table import TableReader, Wanted
from sidesxl.readers.table.columns import PADDING, FirstColumn, Incidental, only_columns
from sidesxl.readers.table.cut_exports import refuse_at_a_row_limit, refuse_missing_pages
from sidesxl.readers.table.times import TimeReader
from sidesxl.readers.tickets.dispositions import CLOSED, Closed, Dispositions, tally_of
from sidesxl.stats.optima import Floats
from sidesxl.stats.ranges import COUNT

ID_HEADINGS = ("ticket id", "ticket number", "incident id", "case id", "issue key")
_TOTAL_OR_NOTE = (
    r'(?i)^[\s"]*((grand |sub-? ?)?totals?\b|(exported|generated) (by|on|at|from) |notes?:)'
)


def read_tickets(
    files: Sequence[Path], spec: Tickets, when: TimeFrame, progress: Progress
) -> tuple[TicketTally, TicketDays | None, list[RowAccount]]:
    """The tickets by disposition, by day if they have times, and an account of each file's rows."""
    columns = [
        Wanted("disposition", (spec.disposition,), named_by='disposition = "…"'),
        *only_columns(spec.only),
        *([Wanted("weight", (spec.weight,), "number")] if spec.weight else []),
        *([Wanted("time", (spec.time,), "time")] if spec.time else []),
        Wanted("id", (spec.id,)) if spec.id else Incidental("id", ID_HEADINGS, required=False),
        # Any first cell shows that a row is a ticket, though nobody has closed it.
        FirstColumn("first", (spec.disposition,), required=False),
    ]
    times = TimeReader(spec)
    tables = [TableReader(file, columns, spec, progress, times=times) for file in files]
    batches = [
        _classed(when.cut(table.only(frame, spec.only), table), table, spec).with_columns(file=at)
        for at, table in enumerate(tables)
        for frame in table
    ]
    refuse_missing_pages(tables, spec.file)
    if not spec.complete:
        for table in tables:
            refuse_at_a_row_limit(table)
    if not any(batch.height for batch in batches):
        raise NoEvidenceError(f"{spec.file}: has no tickets to count.")
    tickets, accounts = _once_each(pl.concat(batches), [table.account for table in tables])
    days = _by_day(tickets, spec, when) if spec.time else None
    return tally_of(tickets["kind"], tickets["weight"]), days, accounts


def _once_each(
    tickets: pl.DataFrame, accounts: list[RowAccount]
) -> tuple[pl.DataFrame, list[RowAccount]]:
    """One row for each id: its last that is closed, at the time of its first."""
    if tickets["id"].drop_nulls().is_unique().all():
        return tickets, accounts
    has_id, dated = pl.col("id").is_not_null(), ["time"] if "time" in tickets else []
    is_closed = pl.col("kind") != Closed.NOT_CLOSED.value
    tickets = tickets.sort(is_closed, *dated, maintain_order=True).with_columns(
        *(pl.when(has_id).then(pl.col(k).min().over("id")).otherwise(k) for k in dated),
        is_repeat=has_id & ~pl.col("id").is_last_distinct(),
    )
    for file, count in tickets.filter("is_repeat")["file"].value_counts().iter_rows():
        accounts[file] = accounts[file].less(count, "another row of the same ticket")
    return tickets.filter(~pl.col("is_repeat")), accounts


def _classed(frame: pl.DataFrame, table: TableReader, spec: Tickets) -> pl.DataFrame:
    """Each ticket's id, kind and weight, and its time if there is a column for that."""
    if "first" in frame:
        is_no_ticket = pl.col("disposition").is_null() & pl.col("first").str.contains(
            _TOTAL_OR_NOTE
        )
        frame = table.set_aside(frame, is_no_ticket, "totals or a note")
    frame = frame.with_columns(kind=Dispositions(spec).of(frame, table))
    if spec.weight:
        table.require(frame.drop_nulls("kind"), "weight", COUNT)
    if spec.time:
        table.require(frame, "time")
    # A row that stands for several tickets is no single ticket's, unless the study says so.
    has_ids = "id" in frame and (spec.id or not spec.weight)
    ids = pl.col("id").str.strip_chars(PADDING) if has_ids else pl.lit(None, pl.String)
    return frame.select(
        pl.selectors.by_name("time", require_all=False).cast(pl.Int64),
        id=ids.replace(["", "-"], None),
        kind=pl.col("kind").fill_null(pl.lit(Closed.NOT_CLOSED.value, CLOSED)),
        weight=pl.col("weight").fill_null(1) if spec.weight else 1.0,
    )


def _by_day(tickets: pl.DataFrame, spec: Tickets, when: TimeFrame) -> TicketDays:
    """The false alarms and open tickets of each day, and the outages among those days."""
    tickets = tickets.drop_nulls("time")
    times = tickets["time"].to_numpy()
    start, end = map(microseconds, when.period) if when.period else _span(times, spec, when.zone)
    calendar = Calendar(start, end, when.zone, spec.file)
    complete = bool(spec.complete) if when.period else spec.complete
    gaps = Pulse(calendar, times, times).outages(spec.file, complete)

    def daily(*kinds: Closed) -> Floats:
        chosen = tickets.filter(pl.col("kind").is_in([kind.value for kind in kinds]))
        days = calendar.day_of(chosen["time"].to_numpy())
        return np.bincount(days, chosen["weight"].to_numpy(), calendar.days).astype(float)

    return TicketDays(
        coverage_of(calendar, gaps),
        false_alarms=daily(Closed.FALSE_POSITIVE, Closed.BENIGN_POSITIVE, Closed.UNDETERMINED),
        not_closed=daily(Closed.NOT_CLOSED),
    )


def _span(times: Times, spec: Tickets, zone: str) -> tuple[int, int]:
    """The stated days, if they can hold the tickets; else the days from the first to the last."""
    first, end = int(times.min()), int(times.max()) + 1
    midnights = Calendar(first, end, zone, spec.file).midnights
    length = duration((spec.days or 0) * 86_400)
    if end - first <= length:
        start = max(int(midnights[0]), end - length)
        return start, start + length
    whole_days = Calendar(int(midnights[0]), int(midnights[-1]), zone, spec.file)
    return Pulse(whole_days, times, times).without_ragged_ends()
