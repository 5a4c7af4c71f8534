"""Control windows: how often a false alarm would have passed for a catch where no attack was."""

from collections.abc import Sequence

import numpy as np

from sidesxl.model.evidence import Flags
from sidesxl.readers.alerts.matching import Matches, rows_of
from sidesxl.readers.periods.timeline import SECOND, Calendar, Spans, Times
from sidesxl.readers.trials.machines import Target, stem
from sidesxl.stats.optima import Indices

_MOST_DAYS = 28
_MOST_RANGES = 2_000_000
_Moved = tuple[Indices, Times, Times]
"""Attacks, which repeat, and the first and last moment of each moved reach."""


class ControlWindows:
    """Moves each attack's reach to times that are open and have no attack on the same machine."""

    def __init__(
        self,
        targets: Sequence[Target],
        reach: tuple[Times, Times],
        calendar: Calendar,
        closed: Spans,
    ) -> None:
        """`closed` is the time in which no false alarm would have been counted."""
        self._firsts, self._lasts = reach
        self._calendar, self._closed = calendar, closed
        combinations = sum(target.combinations for target in targets)
        self._most = int(np.clip(_MOST_RANGES // max(combinations, 1), 2, _MOST_DAYS))
        lanes: dict[str, int] = {}
        pairs = [
            (attack, lanes.setdefault(stem(str(name)), len(lanes)))
            for attack, t in enumerate(targets)
            for name in t.victims or t.attackers or t.ports or [""]
        ]
        self._attack, lane = np.array(pairs, np.int64).reshape(-1, 2).T
        # Each machine has a lane of open seconds, and the lanes are laid end to end.
        self._lane_length = int(self._seconds(np.array([calendar.end]))[0])
        self._lane_start = lane * (self._lane_length + 2)
        self._taken = Spans.of(
            self._lane_start + self._seconds(self._firsts[self._attack]),
            self._lane_start + self._seconds(self._lasts[self._attack] + SECOND),
        )

    def of(self, attacks: Indices, matches: Matches, is_false: Flags) -> _Moved:
        """The control windows of these attacks, in order."""
        same_hour = self._on_other_days(attacks)
        # Attacks that name different things can still match one alert, as a network and a host do.
        is_clear = ~matches.has_any(~is_false, *same_hour)
        other_hours = self._at_other_hours(np.setdiff1d(attacks, same_hour[0][is_clear]))
        attack, firsts, lasts = (
            np.r_[usual[is_clear], other]
            for usual, other in zip(same_hour, other_hours, strict=True)
        )
        order = np.lexsort((firsts, attack))
        return attack[order], firsts[order], lasts[order]

    def _seconds(self, times: Times) -> Times:
        """The open seconds of the period before each time."""
        start, end = self._calendar.start, self._calendar.end
        readings = self._closed.free_clock(np.r_[start, np.clip(times, start, end)])
        return (readings[1:] - readings[0]) // SECOND

    def _time_at(self, seconds: Times) -> Times:
        origin = self._closed.free_clock(np.array([self._calendar.start]))
        return self._closed.time_at(origin + seconds * SECOND)

    def _on_other_days(self, attacks: Indices) -> _Moved:
        """Control windows at each attack's own hour on other days, the nearest days first."""
        calendar, found = self._calendar, []
        own_day, used = calendar.day_of(self._firsts), np.zeros(len(self._firsts), int)
        for away in sorted(range(-2 * _MOST_DAYS, 2 * _MOST_DAYS + 1), key=abs)[1:]:
            day = own_day[attacks] + away
            attack = attacks[(day >= 0) & (day < calendar.days) & (used[attacks] < self._most)]
            # From noon to noon, so that the hour stays the same when the clocks change.
            shift = calendar.noons[own_day[attack] + away] - calendar.noons[own_day[attack]]
            firsts, lasts = self._firsts[attack] + shift, self._lasts[attack] + shift
            is_free = (firsts >= calendar.start) & (lasts < calendar.end)
            is_free &= ~self._closed.overlap(firsts, lasts)
            row, pair = rows_of(self._attack, attack)
            in_lane = (self._lane_start[pair] + self._seconds(t)[row] for t in (firsts, lasts))
            is_free[row[self._taken.overlap(*in_lane)]] = False
            used[attack[is_free]] += 1
            found.append((attack[is_free], firsts[is_free], lasts[is_free]))
        attack, firsts, lasts = map(np.concatenate, zip(*found, strict=True))
        return attack, firsts, lasts

    def _at_other_hours(self, attacks: Indices) -> _Moved:
        """Control windows spread evenly over the time that has no gap and no attack."""
        lane_start = self._lane_start[np.searchsorted(self._attack, attacks)]
        begin = self._taken.free_clock(lane_start)
        room = self._taken.free_clock(lane_start + self._lane_length) - begin
        length = np.minimum((self._lasts - self._firsts)[attacks] // SECOND, room).clip(1)
        count = np.minimum(room // length, self._most)
        row = np.repeat(np.arange(len(attacks)), count)
        turn = np.arange(len(row)) - np.searchsorted(row, row)
        step = room[row] // count[row]
        # Each attack starts at another point, or all would sample the same few moments.
        stagger = (step - length[row]) * row // max(len(attacks), 1)
        first = begin[row] + turn * step + stagger
        firsts, lasts = (
            self._time_at(self._taken.time_at(reading) - lane_start[row])
            for reading in (first, first + length[row] - 1)
        )
        return attacks[row], firsts, lasts + SECOND - 1
