"""Time as whole microseconds since 1970: moments, spans of them, and calendar days."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidesxl.errors import InputError
from sidesxl.stats.optima import Indices
from sidesxl.text.zones import zone_of

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MAX_YEARS = 30
Times = NDArray[np.int64]
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def microseconds(moment: datetime) -> int:
    """A moment with a time zone, as microseconds since 1970."""
    return (moment - _EPOCH) // timedelta(microseconds=1)


def moment_of(micros: int) -> datetime:
    """Microseconds since 1970, as a moment in UTC."""
    return _EPOCH + timedelta(microseconds=int(micros))


def duration(seconds: float) -> int:
    """Seconds as microseconds, cut short at MAX_YEARS so that sums cannot overflow."""
    return round(min(seconds * SECOND, MAX_YEARS * 366 * DAY))


@dataclass(frozen=True, eq=False)
class Spans:
    """Stretches of time, in order and apart. Each holds its start but not its end."""

    starts: Times
    ends: Times

    @classmethod
    def of(cls, starts: ArrayLike = (), ends: ArrayLike = ()) -> "Spans":
        """The time that lies between any of these starts and its end."""
        firsts, lasts = np.sort(np.array([starts, ends], np.int64))
        joined = np.flatnonzero(firsts[1:] <= lasts[:-1])
        return cls(np.delete(firsts, joined + 1), np.delete(lasts, joined))

    def __or__(self, other: "Spans") -> "Spans":
        return Spans.of(np.r_[self.starts, other.starts], np.r_[self.ends, other.ends])

    def free_clock(self, times: Times) -> Times:
        """What a clock that stands still during the spans shows at these times."""
        begun = np.searchsorted(self.starts, times, "right")
        to_come = np.maximum(np.r_[0, self.ends][begun] - times, 0)
        return times - self._lengths()[begun] + np.where(begun > 0, to_come, 0)

    def time_at(self, readings: Times) -> Times:
        """The last time at which `free_clock` shows each reading."""
        lengths = self._lengths()
        return readings + lengths[np.searchsorted(self.starts - lengths[:-1], readings, "right")]

    def overlap(self, firsts: Times, lasts: Times) -> NDArray[np.bool_]:
        """Whether any moment from each first to its last, both included, lies in a span."""
        begun = np.searchsorted(self.starts, lasts, "right")
        return begun > np.searchsorted(self.ends, firsts, "right")

    def hold(self, times: Times) -> NDArray[np.bool_]:
        """Whether each of these times, which are in order, lies in a span."""
        edges = np.searchsorted(times, np.c_[self.starts, self.ends].ravel())
        lengths = np.diff(np.r_[0, edges, len(times)])
        return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)

    def _lengths(self) -> Times:
        return np.r_[0, np.cumsum(self.ends - self.starts)]


class Calendar:
    """The days of a time zone that a period touches. `file` is named if they are too many."""

    def __init__(self, start: int, end: int, zone: str, file: str) -> None:
        if end - start > MAX_YEARS * 366 * DAY:
            raise InputError(
                f"{file}: the period from {moment_of(start):%Y-%m-%d} is longer than "
                f"{MAX_YEARS} years, the limit. Check the dates."
            )
        self.start, self.end, local = start, end, zone_of(zone)
        self.first_day, last_day = (moment_of(t).astimezone(local).date() for t in (start, end - 1))
        self.days = (last_day - self.first_day).days + 1
        dates = [self.first_day + timedelta(day) for day in range(self.days + 1)]
        self.midnights, self.noons = (
            np.array([microseconds(datetime.combine(day, time(hour), local)) for day in dates])
            for hour in (0, 12)
        )

    def days_in_order(self, times: Times) -> NDArray[np.uint16]:
        """As `day_of`, for times that are in order, in a quarter of the memory."""
        ends = np.r_[0, np.searchsorted(times, self.midnights[1:-1]), len(times)]
        return np.repeat(np.arange(self.days, dtype=np.uint16), np.diff(ends))

    def day_of(self, times: Times) -> Indices:
        """Each time's day, counted from the first. One outside the period gets the nearest day."""
        return np.searchsorted(self.midnights[1:-1], times, "right")
