"""Rows with a time column: the day of each, and whether it lies in an audit's period."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import polars as pl

from sidesxl.model.evidence import OUTSIDE_THE_PERIOD
from sidesxl.readers.periods.timeline import microseconds
from sidesxl.readers.table import TableReader
from sidesxl.text.zones import fixed_offset

DAY = "day"
"""The column that holds each row's calendar day, counted from 1970."""


@dataclass(frozen=True)
class TimeFrame:
    """The study's time zone, and the period being audited if there is one."""

    zone: str
    period: tuple[datetime, datetime] | None

    def is_outside(self) -> pl.Expr:
        """Whether a row's time lies outside the period, which there must be."""
        assert self.period
        start, end = map(microseconds, self.period)
        return ~pl.col("time").dt.epoch("us").is_between(start, end, closed="left")

    def cut(self, frame: pl.DataFrame, table: TableReader) -> pl.DataFrame:
        """Sets aside the rows of other periods. A row with no time stays."""
        if not (self.period and "time" in frame):
            return frame
        return table.set_aside(frame, self.is_outside(), OUTSIDE_THE_PERIOD)

    def dated(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The rows with their calendar day in the column DAY, if they have a time."""
        if "time" not in frame:
            return frame
        offset = fixed_offset(self.zone)
        local = pl.col("time").dt.convert_time_zone(self.zone if offset is None else "UTC")
        day = (local + (offset or timedelta())).dt.date().cast(pl.Int32)
        return frame.with_columns(day.alias(DAY))
