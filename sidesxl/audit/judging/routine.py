"""The tests that run every day, week, month or quarter, and the times that they were left out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date

from sidesxl.model.period import Period

_HABITS = {
    "day": (21, 0.55, 0.5),
    "week": (8, 0.7, 0.5),
    "month": (6, 0.8, 0.6),
    "quarter": (4, 1.0, 0.9),
}
"""The rounds that are looked at, the share of them in which a regular test ran, and the least share
of all runs that such tests make up, since a few randomly drawn tests are regular by chance."""
_FEWEST_ROUNDS, _FEWEST_DAILY_ROUNDS = 3, 7
PAUSE_DAYS = 14
"""For so long after its last run, a whole suite may rest, as it does over a holiday."""


@dataclass(frozen=True)
class Routine:
    """When each test ran or failed to start, by its label, up to the end of `period`."""

    period: Period
    ran: Mapping[str, set[date]]
    failed: Mapping[str, set[date]]
    recorded: Collection[Period]
    """The periods whose tests are known."""
    pause_days: float
    is_a_plan: bool

    def left_out(self) -> dict[str, list[Period]]:
        """For each regular test, the days, weeks, months or quarters in which it did not run."""
        found: dict[str, list[Period]] = {}
        tried = {
            label: self.ran.get(label, set()) | self.failed.get(label, set())
            for label in sorted({*self.ran, *self.failed})
        }
        began = min((min(days) for days in tried.values()), default=self.period.first_day)
        for every in _HABITS:
            rounds = {
                label: {Period.around(day, every) for day in days}
                for label, days in tried.items()
                if label not in found
            }
            suite = self._suite(rounds, Period.around(began, every))
            held = {each for label in suite for each in rounds[label]}
            found |= {label: self._missed(label, rounds[label], held) for label in suite}
        return {label: missed for label, missed in found.items() if missed}

    def _suite(self, rounds: Mapping[str, set[Period]], first: Period) -> list[str]:
        """The tests that ran in most of the rounds before this period, or else in this one."""
        length, share, least = _HABITS[first.every]
        fewest = _FEWEST_DAILY_ROUNDS if first.every == "day" else _FEWEST_ROUNDS
        # A period that was skipped must not make a suite look irregular.
        known = max((p for p in self.recorded if p < self.period), default=self.period.previous)
        last = Period.around(known.next.first_day, first.every).previous
        if last.back(fewest - 1) < first:
            last = max((max(own) for own in rounds.values()), default=last)
        due = max(last.back(length - 1), first).through(last)
        counts = {label: len(own.intersection(due)) for label, own in rounds.items()}
        suite = [label for label in rounds if counts[label] >= max(share * len(due), fewest)]
        is_most = sum(counts[label] for label in suite) >= least * sum(counts.values())
        return suite if is_most or self.is_a_plan else []

    def _missed(self, label: str, own: set[Period], held: set[Period]) -> list[Period]:
        """The rounds of this period that a regular test missed. `held` are those of its suite."""
        every, ran = min(own).every, self.ran.get(label, set())
        first, end = Period.around(self.period.first_day, every), self.period.next.first_day
        done, weekdays = {Period.around(d, every) for d in ran}, {d.weekday() for d in ran}
        failed = {Period.around(day, every): day for day in sorted(self.failed.get(label, ()))}

        def is_missed(each: Period) -> bool:
            if each in failed:
                return failed[each] >= self.period.first_day
            if each.next.first_day > end or (
                every == "day" and each.first_day.weekday() not in weekdays
            ):
                return False
            during = Period.around(each.first_day, self.period.every).through(self.period)
            last = max((day for day in ran if day < each.first_day), default=date.min)
            is_a_pause = each not in held and (each.next.first_day - last).days <= self.pause_days
            return not is_a_pause and all(period in self.recorded for period in during)

        rounds = max(first, min(own)).through(Period.around(end, every))
        return [r for r in rounds if r.first_day < end and r not in done and is_missed(r)]
