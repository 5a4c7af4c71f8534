"""The time in which a log was alive. docs/alerts.md has the rule and how well it does."""

from collections.abc import Callable

import numpy as np

from sidesxl.errors import InputError
from sidesxl.model.evidence import Coverage, Flags
from sidesxl.readers.periods.timeline import DAY, HOUR, Calendar, Spans, Times, moment_of
from sidesxl.stats.optima import Floats, Indices

EPISODES_OF_AN_OUTAGE = 8
_MOST_OUTAGES = 60
_STORM_DAYS = 2
_BURST_HOURS = {7: 12, 14: 4}
"""In a period of at least so many days, the busy hours that make a lone burst suspect."""
_LONG_SILENCE_DAYS, _LONG_SILENCE_CHANCE = 7, 0.02
_SATURDAY, _WORKDAY = 5, 7
_NO_TIME = Spans.of()


def coverage_of(calendar: Calendar, gaps: Spans, blind: Spans = _NO_TIME) -> Coverage:
    """How much of each day a log covers, less its `gaps` and its `blind` time.

    In blind time the log was alive, but no false alarm could be counted.
    """
    edges = np.clip(calendar.midnights, calendar.start, calendar.end)
    return Coverage(
        calendar.first_day,
        np.diff((gaps | blind).free_clock(edges)) / DAY,
        tuple(zip(map(moment_of, gaps.starts), map(moment_of, gaps.ends), strict=True)),
    )


def thinned(times: Times, which: Flags) -> Times:
    """These of the times, less those in the same minute as the last. `Pulse` needs no more."""
    size = 1 << 16  # A part at a time, so that a long log is not copied.
    chosen = (times[at : at + size][which[at : at + size]] for at in range(0, len(times) + 1, size))
    return np.concatenate([t[np.diff(t // (HOUR // 60), prepend=np.inf) != 0] for t in chosen])


class Pulse:
    """Finds a log's outages from its busy hours. An hour of alarms is one episode at most.

    `alarms` set what is to be expected; `signs_of_life`, which include them, end a silence.
    """

    def __init__(
        self, calendar: Calendar, alarms: Times, signs_of_life: Times, blind: Spans = _NO_TIME
    ):
        self._calendar = calendar
        first = calendar.start - (calendar.start - calendar.midnights[0]) % HOUR
        grid = np.arange(first, calendar.end + HOUR, HOUR)
        self._edges = np.clip(grid, calendar.start, calendar.end)
        self._day = calendar.day_of(grid[:-1])
        self._busy, self._heard = (
            np.histogram(times, grid)[0] > 0 for times in (alarms, signs_of_life)
        )
        self._open = np.where(self._busy, 1.0, np.diff(blind.free_clock(self._edges)) / HOUR)
        hour = np.minimum((grid[:-1] - calendar.midnights[self._day]) // HOUR, 23)
        self._kind = self._kinds_of_day()[self._day] * 24 + hour

    def outages(self, file: str = "", complete: bool | None = False) -> Spans:
        """The silences that the log's own habits cannot explain.

        A log of one burst has no habits, so it is refused unless `complete` is known.
        """
        if self._is_one_burst():
            if complete is None:
                raise InputError(
                    f"{file}: all its rows lie within two of the period's "
                    f"{self._calendar.days} days, as in a storm or an export that was cut short. "
                    "If the other days were truly quiet, give it complete = true. If not, export "
                    "it again, or give complete = false to judge it on that time alone."
                )
            return _NO_TIME if complete else self._silent_ends()
        silences = np.flatnonzero(np.diff(np.r_[True, self._heard, True])).reshape(-1, 2)
        usual = np.r_[0, np.cumsum(self._expected(np.ones_like(self._busy)))]
        order = np.argsort(usual[silences[:, 0]] - usual[silences[:, 1]], kind="stable")
        suspects = [slice(*silence) for silence in silences[order[:_MOST_OUTAGES]]]
        # Of many silences one is long by chance, so the bar rises with their number.
        bar = max(EPISODES_OF_AN_OUTAGE, np.log(200 * max(len(silences), 1)))
        alive, found = np.ones_like(self._busy), list[slice]()
        # One outage makes another look usual, so each is judged without the greater ones.
        for count, suspect in enumerate(suspects, 1):
            alive[suspect] = False
            if count > 1 and not self._outlasts_a_storm(alive):
                break
            missed, raised = self._episodes_missed(alive), bar * (1 + np.log(count) / 2)
            if missed(suspect) >= raised:
                found = [s for s in suspects[:count] if missed(s) >= raised]
        return self._spans(found or [s for s in suspects[:1] if self._is_a_lost_week(s)])

    def _is_a_lost_week(self, silence: slice) -> bool:
        """Whether a week or more is silent, beyond chance, in a log with alarms on most other days.

        Hours cannot show this where a day has only one burst.
        """
        is_left = np.ones_like(self._busy)
        is_left[silence] = False
        left, heard, busy = (
            np.count_nonzero(np.bincount(self._day, hours))
            for hours in (is_left, self._heard, self._busy)
        )
        silent = self._calendar.days - left
        if min(silent, left / 2) < _LONG_SILENCE_DAYS or busy <= left / 2:
            return False
        # The chance that the days with an alert, placed at random, would leave such a run anywhere.
        placed = np.arange(heard)
        chance = (heard + 1) * np.prod((left - placed) / (left + silent - placed))
        return bool(chance < _LONG_SILENCE_CHANCE)

    def without_ragged_ends(self) -> tuple[int, int]:
        """The period, less the parts of its first and last day that an export has cut off."""
        ends, start, end = self._silent_ends(), self._calendar.start, self._calendar.end
        return (
            int(np.max(ends.ends[ends.starts == start], initial=start)),
            int(np.min(ends.starts[ends.ends == end], initial=end)),
        )

    def _silent_ends(self) -> Spans:
        """The silences before the first sign of life and after the last."""
        first, last = np.flatnonzero(self._heard)[[0, -1]]
        return self._spans([slice(0, first), slice(last + 1, len(self._heard))])

    def _is_one_burst(self) -> bool:
        """Whether a week or more holds one burst of alarms and nothing else."""
        days, busy = self._calendar.days, self._busy.sum()
        return bool(
            any(days >= length and busy >= hours for length, hours in _BURST_HOURS.items())
            and np.ptp(np.flatnonzero(self._heard)) < 24 * _STORM_DAYS
        )

    def _kinds_of_day(self) -> Indices:
        """Each day's kind. Workdays are alike, but weekends and quiet weekdays stand alone."""
        weekday = (self._calendar.first_day.weekday() + np.arange(self._calendar.days)) % 7
        busiest = np.zeros(7)
        np.maximum.at(busiest, weekday, np.bincount(self._day, self._busy, len(weekday)))
        is_quiet = (busiest < np.median(busiest) / 2) & (np.bincount(weekday, minlength=7) > 1)
        return np.where(is_quiet[weekday] | (weekday >= _SATURDAY), weekday, _WORKDAY)

    def _by_kind(self, values: Floats | Flags, hours: slice | Flags) -> Floats:
        return np.bincount(self._kind[hours], values[hours], (_WORKDAY + 1) * 24).astype(float)

    def _expected(self, alive: Flags) -> Floats:
        """For each hour, the chance that it holds an alarm, going by the hours in `alive`."""
        busy, hours = self._by_kind(self._busy, alive), self._by_kind(self._open, alive)
        # An hour that was never seen on its own kind of day goes by the other days.
        busy, hours = (
            np.where(hours > 0, sums, np.resize(sums.reshape(-1, 24).sum(axis=0), len(sums)))
            for sums in (busy, hours)
        )
        return (busy / np.maximum(hours, 1e-9))[self._kind] * self._open

    def _hours_an_episode(self, alive: Flags) -> float:
        """How many busy hours count as one episode, since storms and bad days bunch them."""
        busy, expected = self._busy & alive, self._expected(alive) * alive
        seen, due = np.bincount(self._day, busy), np.bincount(self._day, expected)
        days, kinds = np.count_nonzero(due), len(np.unique(self._kind[busy] // 24))
        by_day = ((seen - due) ** 2).sum() / max(due.sum(), 1) * days / max(days - kinds, 1)
        if days < 7:
            # So few days cannot tell a habit from a storm.
            expected = alive * busy.sum() / max(alive.sum(), 1)
        runs_due = (expected[1:] * (1 - expected[:-1])).sum()
        by_run = (runs_due + 1) / (np.count_nonzero(busy[1:] & ~busy[:-1]) + 1)
        return float(max(1, by_day, by_run))

    def _outlasts_a_storm(self, alive: Flags) -> bool:
        """Whether the log is ever alive, with an alarm each day, for longer than a storm lasts."""
        has_alarms = np.bincount(self._day, self._busy)[self._day] > 0
        changes = np.flatnonzero(np.diff(np.r_[False, alive & has_alarms, False]))
        return bool((changes[1::2] - changes[::2] > 24 * _STORM_DAYS).any())

    def _episodes_missed(self, alive: Flags) -> Callable[[slice], float]:
        """What gives the episodes to be expected in a silence, going by the hours in `alive`.

        That is minus the logarithm of the chance that every episode falls outside the silence,
        so it is smaller where the log's habits rest on little time.
        """
        episodes = self._by_kind(self._busy, alive) / self._hours_an_episode(alive)
        hours = np.maximum(self._by_kind(self._open, alive), 1e-9)
        return lambda gap: float(episodes @ np.log1p(self._by_kind(self._open, gap) / hours))

    def _spans(self, silences: list[slice]) -> Spans:
        """These silences as outages, less the usual quiet hours of a day that was alive."""
        alive = np.ones_like(self._busy)
        for silence in silences:
            alive[silence] = False
        expected, bounds = self._expected(alive), []
        for silence in silences:
            first, last = silence.start, silence.stop
            if first > 0:
                day_ends = np.searchsorted(self._day, self._day[first - 1], "right")
                if day_ends <= last and expected[first:day_ends].sum() < 1:
                    first = day_ends
            if last < len(alive):
                day_starts = np.searchsorted(self._day, self._day[last])
                if day_starts >= first and expected[day_starts:last].sum() < 1:
                    last = day_starts
            if first < last:
                bounds.append((first, last))
        return Spans.of(*self._edges[np.array(bounds, int).reshape(-1, 2).T])
