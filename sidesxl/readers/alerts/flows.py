"""Truth as labelled flows. An alert names its flow, and each attack flow is an attack."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from sidesxl.errors import InputError
from sidesxl.model.evidence import OUTSIDE_THE_PERIOD, AlertTrail, Attack, Controls, RowAccount
from sidesxl.model.log_keys import Alerts, Truth
from sidesxl.progress import Progress
from sidesxl.readers.alerts.clock import ATTACKS_TO_TRY, likely_shift
from sidesxl.readers.alerts.ends import tidy_ends
from sidesxl.readers.alerts.formats import Detail
from sidesxl.readers.alerts.log import Log
from sidesxl.readers.alerts.products import ENDS, TIME_HEADINGS
from sidesxl.readers.alerts.refusals import refuse_without_machines
from sidesxl.readers.alerts.tallies import false_alarms_of, number_of, sightings_of
from sidesxl.readers.periods.coverage import Pulse, coverage_of
from sidesxl.readers.periods.timeline import (
    SECOND,
    Calendar,
    Times,
    duration,
    microseconds,
    moment_of,
)
from sidesxl.readers.scores.labels import IS_ATTACK, Labeller
from sidesxl.readers.table import Reader, TableReader, is_text, whole_table
from sidesxl.readers.table.delimited import read_delimited
from sidesxl.readers.table.fields import any_of, columns_for
from sidesxl.readers.table.stream import opening_text
from sidesxl.readers.table.times import INSTANT, TimeReader
from sidesxl.readers.trials.names import spelt_alike
from sidesxl.stats.optima import Indices
from sidesxl.stats.ranges import FINITE

MAX_FLOWS = 20_000_000
_LONGEST_SECONDS = 1e9
FLOW_FIELDS = {
    "start": any_of("start", "flow.start", "start time", "stime", *TIME_HEADINGS),
    "end": any_of("end", "flow.end", "end time", "ltime"),
    "duration": any_of("duration", "dur"),
    "microseconds": ("flow duration",),  # https://github.com/ahlashkari/CICFlowMeter
    "protocol": any_of("protocol", "proto"),
    **ENDS,
}
_UNSW_HEADINGS = (
    *("srcip", "sport", "dstip", "dsport", "proto", "state", "dur"),
    *[""] * 21,
    *("stime", "ltime"),
    *[""] * 17,
    *("attack_cat", "label"),
)


def is_bare_unsw(path: Path) -> bool:
    """Whether this is a file of UNSW-NB15's flows, which has 49 columns and no headings.

    See https://research.unsw.edu.au/projects/unsw-nb15-dataset
    """
    row = r"[\d.]{7,15},[^,\n]*,[\d.]{7,15}(,[^,\n]*){46}(\n|$)"
    return is_text(path) and bool(re.match(row, opening_text(path)))


def _reader_of(path: Path) -> Reader | None:
    header = (0, ",", len(_UNSW_HEADINGS)), _UNSW_HEADINGS
    return partial(read_delimited, header=header) if is_bare_unsw(path) else None


def _conversation() -> pl.Expr:
    """A key of a flow's addresses and ports, which is the same in both directions."""
    first, second = (
        pl.concat_str(side, pl.col(f"{side}_port").fill_null(0), separator=" ")
        for side in ("source", "destination")
    )
    return pl.concat_str(
        pl.min_horizontal(first, second), pl.max_horizontal(first, second), separator=" "
    ).alias("key")


class Flows:
    """Reads the flows once, and holds any number of logs against them."""

    needs = Detail.MACHINES | Detail.PORTS

    def __init__(self, files: Sequence[Path], truth: Truth, zone: str, progress: Progress) -> None:
        self._tolerance = duration(truth.tolerance_seconds)
        named = {"label": truth.label} | truth.headings
        columns = columns_for(FLOW_FIELDS, named, ("start", *ENDS))
        labeller, times = Labeller(truth, str(truth.flows)), TimeReader(truth)
        tables = [
            TableReader(file, columns, truth, progress, _reader_of(file), times) for file in files
        ]
        batches = (_flows_in(batch, t, labeller, truth) for t in tables for batch in t)
        refusal = f"{truth.flows}: has more than {MAX_FLOWS:,} flows, the limit."
        flows = whole_table(batches, MAX_FLOWS, refusal)
        labeller.finish(tables)
        self._accounts = [table.account for table in tables]
        flows = flows.sort("start", "key", "end")
        number = pl.col(IS_ATTACK).cast(pl.Int64).cum_sum() - 1
        self._table = flows.select(
            "key", "start", "end", attack=pl.when(IS_ATTACK).then(number).otherwise(-1)
        )
        hostile = flows.filter(IS_ATTACK)
        self._attacks = _attacks_of(hostile)
        self._starts, self._ends = hostile["start"].to_numpy(), hostile["end"].to_numpy()
        self._clean_starts = flows["start"].filter(~flows[IS_ATTACK]).to_numpy()
        if truth.period:
            start, end = map(microseconds, truth.period)
        else:
            start = int(flows["start"].to_numpy().min()) - self._tolerance
            end = int(flows["end"].to_numpy().max()) + self._tolerance + 1
        self._calendar = Calendar(start, end, zone, str(truth.flows))

    def accounts(self, trail: AlertTrail, detector: str) -> list[RowAccount]:
        """What became of the rows of the flows' files, which is the same for every detector."""
        return self._accounts

    def trail(self, log: Log, spec: Alerts) -> AlertTrail:
        """Holds a log against the flows. Alerts that count neither way are set aside in it."""
        calendar = self._calendar
        refuse_without_machines(log)
        log.put_in_order()
        times, attack = log.alerts["time"].to_numpy(), self._attack_of(log.alerts)
        in_period = log.alerts["time"].is_between(calendar.start, calendar.end, closed="left")
        is_true = (attack >= 0).fill_null(False)
        is_false = in_period & (attack < 0).fill_null(False)
        is_unrelated = in_period & attack.is_null()
        log.count_as_unused(~in_period & ~is_true, OUTSIDE_THE_PERIOD)
        log.count_as_unused(is_unrelated, "unrelated to any labelled flow")
        false_alarms = log.alerts.filter(is_false)
        related = times[(in_period & ~is_unrelated).to_numpy()]
        pulse = Pulse(calendar, false_alarms["time"].to_numpy(), related)
        gaps = pulse.outages(spec.file, spec.complete)
        watched = self._clean_starts[~gaps.overlap(self._clean_starts, self._clean_starts)]
        clean_flows = np.bincount(calendar.day_of(watched), minlength=calendar.days)
        return AlertTrail(
            attacks=self._attacks,
            period=(moment_of(calendar.start), moment_of(calendar.end)),
            coverage=coverage_of(calendar, gaps),
            rules=log.rules,
            sightings=sightings_of(
                log.alerts.with_columns(attack=attack).filter(is_true), self._starts
            ),
            in_doubt=np.full(len(self._attacks), -np.inf),
            controls=Controls(np.empty(0, np.intp), np.empty(0)),
            false_alarms=false_alarms_of(false_alarms, calendar, spec.group_seconds),
            clean_flows=clean_flows.astype(float),
            alerts=number_of(log.alerts),
            in_period=number_of(log.alerts, in_period),
            unrelated=number_of(log.alerts, is_unrelated),
            logged=(moment_of(times[0]), moment_of(times[-1])) if len(times) else None,
            shift_hours=self._likely_shift(times),
            oversights=log.oversights,
        )

    def _likely_shift(self, times: Times) -> int:
        starts = self._starts[:ATTACKS_TO_TRY] - self._tolerance
        ends = self._ends[:ATTACKS_TO_TRY] + self._tolerance

        def first_alerts(later: int) -> Indices:
            first = np.searchsorted(times, starts + later)
            return first[first < np.searchsorted(times, ends + later, "right")]

        period = self._calendar.start, self._calendar.end
        return likely_shift(times, period, len(starts), first_alerts)

    def _attack_of(self, alerts: pl.DataFrame) -> pl.Series:
        """For each alert its attack, -1 on a normal flow, and null where it has no flow.

        Its flow is the one that began last before it; failing that, the next within tolerance.
        """
        alerts, flows = alerts.select("time", _conversation()), self._table
        before = alerts.join_asof(
            flows, left_on="time", right_on="start", by="key", check_sortedness=False
        )
        after = alerts.join_asof(
            flows,
            left_on="time",
            right_on="start",
            by="key",
            strategy="forward",
            tolerance=self._tolerance,
            check_sortedness=False,
        )
        running = before.select(
            pl.when(pl.col("time") <= pl.col("end") + self._tolerance).then("attack")
        ).to_series()
        return running.fill_null(after["attack"])


def _flows_in(
    frame: pl.DataFrame, table: TableReader, labeller: Labeller, truth: Truth
) -> pl.DataFrame:
    """A batch of rows as flows: start, end, whether each is an attack, and its two ends."""
    table.require(frame, "start")
    frame = labeller.labelled(frame, table)
    for key in {"duration", "microseconds"}.intersection(frame.columns):
        table.require(frame.drop_nulls(key), key, FINITE)
    if "microseconds" in frame and "duration" not in frame:
        frame = frame.with_columns(duration=pl.col("microseconds") / SECOND)
    if "end" not in frame and "duration" not in frame:
        raise InputError(
            f"{truth.flows}: has no column 'end', nor 'duration' in seconds. "
            'Name its heading with columns = { end = "…" } or { duration = "…" }.'
        )
    start = pl.col("start").cast(pl.Int64)
    end = (
        pl.col("end").cast(pl.Int64)
        if "end" in frame
        else start + (pl.col("duration").clip(0, _LONGEST_SECONDS) * SECOND).cast(pl.Int64)
    )
    frame = tidy_ends(frame).with_columns(start, end=end.fill_null(start))
    if truth.period:
        first, last = map(microseconds, truth.period)
        inside = start.is_between(first, last, closed="left")
        frame = table.set_aside(frame, ~inside, OUTSIDE_THE_PERIOD)
    return frame.select(
        "start",
        "end",
        IS_ATTACK,
        _conversation(),
        *(k for k in ("category", "incident") if k in frame),
    )


def _attacks_of(flows: pl.DataFrame) -> tuple[Attack, ...]:
    """An attack for each flow. There may be millions, so equal values share one object."""

    def shared(key: str, convert: Callable[[pl.Series], list[Any]]) -> Iterable[Any]:
        if key not in flows:
            return repeat(None)
        distinct = flows[key].unique(maintain_order=True)
        return map(dict(zip(distinct, convert(distinct), strict=True)).get, flows[key])

    def moments(micros: pl.Series) -> list[Any]:
        return micros.cast(INSTANT).to_list()

    return tuple(
        map(
            Attack,
            (f"Flow {number}" for number in range(1, flows.height + 1)),
            shared("category", spelt_alike),
            shared("incident", spelt_alike),
            repeat(None),
            shared("start", moments),
            shared("end", moments),
        )
    )
