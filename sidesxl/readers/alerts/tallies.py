"""What is kept of a log's alerts once each is known to be true or false."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from sidesxl.model.evidence import FalseAlarms, Flags, Sightings
from sidesxl.model.log_keys import Alerts
from sidesxl.readers.alerts.log import Log
from sidesxl.readers.periods.timeline import SECOND, Calendar, Times, duration
from sidesxl.readers.tickets.dispositions import Closed
from sidesxl.readers.trials.machines import plain_machine, stem
from sidesxl.stats.optima import Indices

_HARMLESS = Closed.FALSE_POSITIVE.value, Closed.BENIGN_POSITIVE.value


def sightings_of(alerts: pl.DataFrame, starts: Times) -> Sightings:
    """The first alert of each rule and score for each attack.

    The alerts' column `attack` holds positions in `starts`.
    """
    keys = [key for key in ("attack", "rule", "score", "blocked") if key in alerts]
    first = (
        alerts.group_by(keys)
        .agg(pl.col("raised" if "raised" in alerts else "time").min())
        .sort(keys)
    )
    attack, rule, score, *blocked, time = (column.to_numpy() for column in first)
    delay = np.maximum(time - starts[attack], 0) / SECOND
    return Sightings(
        attack.astype(np.intp), rule.astype(np.intp), score.astype(float), delay, *blocked
    )


def number_of(alerts: pl.DataFrame, which: pl.Series | None = None) -> int:
    """How many alerts these rows stand for, or those of them that are chosen."""
    if "weight" not in alerts:
        return alerts.height if which is None else int(which.sum())
    return round((alerts["weight"] if which is None else alerts["weight"].filter(which)).sum())


def as_raised(alerts: pl.DataFrame) -> pl.DataFrame:
    """The alerts, dated and sorted by the time at which each reached the analysts."""
    return alerts.with_columns(time="raised").sort("time") if "raised" in alerts else alerts


def judged_false_alarms(
    log: Log, is_false: Flags, calendar: Calendar, spec: Alerts
) -> tuple[FalseAlarms, Flags]:
    """The false alarms among these alerts, counted and flagged.

    A block is false only if it was closed so, since an IPS drops real scans all day. The study's
    own count of false blocks takes the place of the blocks that nobody judged.
    """
    alerts, unjudged = log.alerts, 0
    if "blocked" in alerts:
        is_harmless = pl.col("closed").is_in(_HARMLESS) if "closed" in alerts else pl.lit(False)
        is_open = alerts.select(pl.col("blocked") & ~is_harmless).to_series() & pl.Series(is_false)
        alerts = alerts.with_columns(pl.col("blocked") & is_harmless)
        if spec.false_blocks is None:
            unjudged = number_of(alerts, is_open)
        else:
            log.count_as_unused(is_open, "a block that false_blocks accounts for")
            is_false = is_false & ~is_open.to_numpy()
    found = false_alarms_of(as_raised(alerts.filter(is_false)), calendar, spec.group_seconds)
    blocks = np.zeros(len(found.day)) if found.blocks is None else found.blocks
    if spec.false_blocks is not None:
        further = max(spec.false_blocks - blocks.sum(), 0.0)
        found = replace(found, blocks=blocks, further_blocks=further)
    elif unjudged:
        found = replace(found, blocks=blocks if blocks.any() else None, unjudged_blocks=unjudged)
    return found, is_false


def false_alarms_of(
    alerts: pl.DataFrame, calendar: Calendar, group_seconds: float | None
) -> FalseAlarms:
    """Counts sorted alerts by day, rule and score. A group counts on its first alert's day."""
    keys = ("day", "rule", "score")
    each = alerts.with_columns(day=calendar.days_in_order(alerts["time"].to_numpy()))
    number = pl.col("weight").sum() if "weight" in alerts else pl.len()
    weight = pl.col("weight") if "weight" in alerts else 1
    blocks = {"blocks": (pl.col("blocked") * weight).sum()} if "blocked" in alerts else {}
    counts = each.lazy().group_by(keys).agg(alerts=number, alarms=number, **blocks).collect()
    if group_seconds and alerts.height:
        order, firsts = _groups(alerts, max(duration(group_seconds), 1))
        leaders = each.select("day", "rule")[order[firsts]].with_columns(
            pl.Series(key, np.maximum.reduceat(alerts[key].to_numpy()[order], firsts))
            for key in ("score", "blocked")
            if key in alerts
        )
        groups = leaders.group_by(keys).agg(
            alarms=pl.len(), **dict.fromkeys(blocks, pl.col("blocked").sum())
        )
        counts = counts.select(*keys, "alerts").join(groups, keys, "full", coalesce=True)
        counts = counts.fill_null(0)
    counts = counts.sort(keys)
    day, rule = (counts[key].to_numpy().astype(np.intp) for key in ("day", "rule"))
    figures = ("score", "alarms", "alerts", *blocks)
    columns: dict[str, Any] = {key: counts[key].to_numpy().astype(float) for key in figures}
    return FalseAlarms(day, rule, **columns)


def _groups(alerts: pl.DataFrame, length: int) -> tuple[Indices, Indices]:
    """The alerts in order of rule, host and time, and where in that order each group starts."""
    hosts = alerts.select(
        pl.coalesce("host", "destination", "source").cast(pl.String).fill_null("")
    ).to_series()
    numbers: dict[str, int] = {}
    host_numbers = {
        text: numbers.setdefault(stem(plain_machine(text)), len(numbers)) for text in hosts.unique()
    }
    host = hosts.replace_strict(host_numbers, return_dtype=pl.Int64)
    series = (alerts["rule"].cast(pl.Int64) * len(numbers) + host).rank("dense").to_numpy()
    times = alerts["time"].to_numpy()
    offset = series.astype(np.int64) * (len(times) + 1)
    keys = np.sort(offset + np.arange(len(times)))
    order = keys % (len(times) + 1)
    after = np.searchsorted(keys, (offset + np.searchsorted(times, times + length))[order]).data
    is_first, at = bytearray(len(times)), 0
    while at < len(is_first):
        is_first[at], at = True, after[at]
    return order, np.flatnonzero(np.frombuffer(is_first, bool))
