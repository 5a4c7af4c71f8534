"""A detector's rolling record: its tests and false alarms over a period, a quarter and a year."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from math import inf, nan
from operator import itemgetter

import numpy as np

from sidesxl.audit.record import AlarmCount, AttackTest, Measurement
from sidesxl.evaluation.measuring.attacks_and_days import FalseAlarmCount
from sidesxl.evaluation.measuring.outcomes import numbered
from sidesxl.model.period import Period
from sidesxl.stats.bursts import ASSUMED_SPREAD, DailyCounts, Totals, bursty_rate
from sidesxl.stats.intervals import (
    UNKNOWN,
    Interval,
    Rate,
    clustered_trials,
    median_interval,
    rate_low,
)
from sidesxl.stats.luck import NO_LUCK, shows_nothing, true_miss_rate
from sidesxl.stats.optima import Floats
from sidesxl.text.names import folded
from sidesxl.text.zones import zone_of

SPANS = {"day": (1, 30, 90), "week": (1, 13, 52), "month": (1, 3, 12), "quarter": (1, 2, 4)}
"""The numbers of periods over which a record is judged."""
TREND_PERIODS = 24
_STORMY_SHARE = 0.2
Run = tuple[datetime, AttackTest]
"""A test with its time, or the start of the period that first listed it."""


def first_remembered(period: Period) -> Period:
    """The oldest period that a report on this one must embed."""
    return period.back(max(TREND_PERIODS, SPANS[period.every][-1]) - 1)


@dataclass(frozen=True)
class Pool:
    """Attack tests taken together. Each distinct test counts once, with the mean of its runs."""

    runs: tuple[AttackTest, ...] = ()
    is_a_plan: bool = False
    """They are all that the limits are about, and no sample of other attacks."""
    is_one_technique: bool = False
    """The limit is about one technique, so its variants are the sample."""

    @cached_property
    def distinct(self) -> list[list[AttackTest]]:
        by_label = defaultdict(list)
        for run in self.runs:
            by_label[run.label].append(run)
        return list(by_label.values())

    @cached_property
    def trials(self) -> float:
        """The number of different tests."""
        return sum(runs[-1].trials for runs in self.distinct)

    @cached_property
    def independent(self) -> float:
        """The independent trials that they amount to, where variants of a technique are alike."""
        lasts = [runs[-1] for runs in self.distinct]
        groups = numbered(run.variant_of or run.label for run in lasts)
        if self.is_a_plan or self.is_one_technique or len(set(groups)) == len(lasts):
            return self.trials
        weights = np.array([run.trials for run in lasts])
        shares = np.array([np.mean([r.caught / r.attacks for r in runs]) for runs in self.distinct])
        off, sizes = shares - np.average(shares, weights=weights), np.bincount(groups, weights)
        between, within = (np.bincount(groups, weights * off) ** 2).sum(), weights @ off**2
        # A total stands for so many tests that are each a group of their own.
        alone = sum(run.trials * (run.trials - 1) for run in lasts if run.trials > 1)
        kish = self.trials**2 / (sizes @ sizes - alone)
        return float(clustered_trials(self.trials, len(sizes), between, within, kish))

    @property
    def attacks(self) -> int:
        return sum(run.attacks for run in self.runs)

    @property
    def caught(self) -> int:
        return sum(run.caught for run in self.runs)

    def _mean(self, of_a_run: Callable[[AttackTest], float]) -> float:
        """The mean of a figure over the distinct tests, each of which is the mean of its runs."""
        total = sum(
            runs[-1].trials * sum(map(of_a_run, runs)) / len(runs) for runs in self.distinct
        )
        return total / self.trials

    @cached_property
    def luck(self) -> Rate:
        """The chance that a false alarm would have passed for a catch."""
        if not (self.runs and (controls := self._mean(lambda run: run.controls))):
            return NO_LUCK
        return Rate.seen(self._mean(lambda run: run.luck), controls * self.trials)

    @cached_property
    def miss_rate(self) -> Rate:
        """The share of attacks that were missed, with lucky catches taken out."""
        if not self.runs:
            return Rate(nan, nan, nan)
        is_exact = self.is_a_plan and not self.shows_nothing

        def misses(run: AttackTest) -> float:
            # In a plan, a miss also stands for those of the same test that luck hid.
            return (1 - run.caught / run.attacks) / (max(1 - run.luck, 1e-9) if is_exact else 1)

        share = self._mean(misses)
        beyond_doubt = self._mean(lambda run: 0 if run.in_doubt else misses(run))
        if is_exact:
            return Rate(min(share, 1), min(beyond_doubt, 1), min(share, 1))
        trials = self.independent
        missed = Rate.seen(min(share, 1), trials)
        missed = replace(missed, low=float(rate_low(min(beyond_doubt, 1), trials)))
        return missed if self.luck is NO_LUCK else true_miss_rate(missed, self.luck, trials)

    @property
    def shows_nothing(self) -> bool:
        """Whether false alarms alone would have passed for a catch in most of the tests."""
        return bool(self.runs) and shows_nothing(self.luck, self.trials)

    def of_category(self, name: str) -> "Pool":
        """The tests of one kind of attack, or of one technique."""
        wanted, technique = folded(name), name.upper()
        alike = {each for each in self._spellings if folded(each) == wanted}
        runs = [run for run in self.runs if run.category in alike or run.technique == technique]
        runs += [
            AttackTest(run.label, run.at, tally.attacks, tally.caught, tally.trials)
            for run in self.runs
            for category, tally in run.by_category.items()
            if category in alike
        ]
        return Pool(tuple(runs), self.is_a_plan, all(run.technique == technique for run in runs))

    @cached_property
    def _spellings(self) -> list[str]:
        names = (name for run in self.runs for name in (run.category, *run.by_category) if name)
        return list(dict.fromkeys(names))

    @property
    def categories(self) -> list[str]:
        """The kinds of attack among the tests, each in one spelling."""
        return sorted({folded(name): name for name in self._spellings}.values(), key=folded)

    def median_delay(self, spare: int = 0) -> tuple[float, Interval]:
        """The median time to detect, and its interval. A missed attack is infinitely late.

        With `spare` at 1, the earlier of two middle values is taken.
        """
        delays, weights = self._delays()
        is_timed, is_unknown = np.isfinite(delays), np.isnan(delays)
        if not self.runs or (is_unknown.any() and not is_timed.any()):
            return nan, UNKNOWN
        # Catches that were recorded without a delay are taken to be like those with one.
        known = weights[is_timed].sum() / weights[delays != inf].sum() if is_unknown.any() else 1
        weights = np.where(is_unknown, 0, np.where(is_timed, weights / known, weights))
        order, count = np.argsort(delays), max(round(self.trials * known), 1)
        middles = (np.arange(count) + 0.5) * self.trials / count
        ranked = delays[order][np.searchsorted(weights[order].cumsum(), middles)].tolist()
        low, high = median_interval(ranked)
        if self.is_a_plan:
            low = high = ranked[count // 2]
        if self.luck.value > 0 and self.miss_rate.high > 0.5:
            high = inf  # Its timely alerts may all be luck.
        return ranked[(count - spare) // 2], (low, high)

    def _delays(self) -> tuple[Floats, Floats]:
        """Each run's delay, NaN if it is not known, and its share of its test's weight."""
        pairs = [
            (run.seconds if run.caught else inf, runs[-1].trials / len(runs))
            for runs in self.distinct
            for run in runs
        ]
        delays, weights = np.array(pairs, float).reshape(-1, 2).T
        return delays, weights


@dataclass(frozen=True, eq=False)
class _ArchivedAlarms(FalseAlarmCount):
    """False alarms whose interval assumes the spread between days that their report assumed."""

    assumed_spread: float = ASSUMED_SPREAD

    @cached_property
    def rate(self) -> Rate:
        exposure = self.clean if self.is_by_event else self.days
        totals = self.by_day.totals() if self.by_day else [Totals(self.alarms, exposure, self.days)]
        # The assumed variance goes with spread² / days, so half the spread is four times the days.
        more = (ASSUMED_SPREAD / self.assumed_spread) ** 2
        return bursty_rate(*(replace(each, days=max(each.days, 1) * more) for each in totals))


def pooled_alarms(counts: Sequence[AlarmCount]) -> FalseAlarmCount | None:
    """The false alarms of several periods, by the day where every period has them so."""
    counts = [count for count in counts if count.days > 0 and count.clean != 0]
    counts = [count for count in counts if (count.clean is None) == (counts[-1].clean is None)]
    if not counts:
        return None
    by_day = None
    if all(count.by_day for count in counts):
        by_day = DailyCounts(
            np.concatenate([count.by_day for count in counts]),
            np.concatenate([count.exposure for count in counts]),
        )
    return _ArchivedAlarms(
        sum(count.alarms for count in counts),
        sum(count.days for count in counts),
        sum(nan if count.clean is None else count.clean for count in counts),
        by_day,
        assumed_spread=counts[-1].assumed_spread,
    )


@dataclass(frozen=True)
class Span:
    """A detector's tests and false alarms over a number of periods."""

    periods: int
    tests: Pool
    false_alarms: FalseAlarmCount | None

    def without_storms(self) -> "Span":
        """The span less the noisiest fifth of its days, if false alarms were counted by day."""
        if not (self.false_alarms and (daily := self.false_alarms.by_day)):
            return self
        covered = np.flatnonzero(daily.exposure)
        order = covered[np.argsort(daily.counts[covered] / daily.exposure[covered], kind="stable")]
        kept = order[: len(order) - int(len(order) * _STORMY_SHARE)]
        by_day = DailyCounts(daily.counts[kept], daily.exposure[kept])
        return replace(self, false_alarms=replace(self.false_alarms, by_day=by_day))

    def of_category(self, name: str | None) -> "Span":
        """The span with only the tests of one kind of attack. None keeps them all."""
        return replace(self, tests=self.tests.of_category(name)) if name else self


@dataclass(frozen=True)
class RollingRecord:
    """What is known of one detector, at the setting that it has in the last of its periods."""

    period: Period
    zone: str
    tests: tuple[Run, ...]
    false_alarms: tuple[tuple[Period, AlarmCount], ...]
    is_a_plan: bool = False
    """The tests are those of an approved plan, on which each period is judged by itself."""

    @classmethod
    def of(cls, measured: Iterable[tuple[Period, Measurement]], zone: str) -> "RollingRecord":
        """Build the record from each period's measurement, the oldest first."""
        *earlier, (period, now) = measured
        alike = [(p, m) for p, m in earlier if (m.kind, m.threshold) == (now.kind, now.threshold)]
        usable = [*((p, m) for p, m in alike if not m.fault), (period, now)]
        tests: list[Run] = []
        for filed_in, found in usable:
            # A file of all rounds, or an old `tested_on`, lists the same run again.
            known = {(test.label, test.at, test.caught) for _, test in tests if test.at}
            start = filed_in.bounds(zone)[0]
            tests += [
                (t.at or start, t) for t in found.tests if (t.label, t.at, t.caught) not in known
            ]
        # Undated counts that were handed in again count once, in the latest period.
        counts = {
            (c.alarms, c.clean, c.first_day, *c.by_day): (p, c)
            for p, m in usable
            if (c := m.false_alarms)
        }
        return cls(period, zone, tuple(tests), tuple(sorted(counts.values(), key=itemgetter(0))))

    def day_of(self, moment: datetime) -> date:
        """The day on which a moment falls in the record's time zone."""
        return moment.astimezone(zone_of(self.zone)).date()

    def since(self, first: Period) -> Pool:
        """The tests from that period on."""
        start = first.bounds(self.zone)[0]
        return Pool(tuple(test for when, test in self.tests if when >= start), self.is_a_plan)

    @property
    def latest_tests(self) -> Pool:
        """The tests of this period, or else of the last that had any."""
        return self.since(self.last_tested_in())

    @cached_property
    def in_order(self) -> list[Run]:
        """The runs, the earliest first."""
        return sorted(self.tests, key=itemgetter(0))

    @cached_property
    def by_test(self) -> dict[str, list[Run]]:
        """By label, the runs of each test that is listed by itself, the earliest first."""
        found = defaultdict(list)
        for when, run in self.in_order:
            if run.attacks == 1:
                found[run.label].append((when, run))
        return dict(found)

    @property
    def last_tested(self) -> datetime | None:
        return max((when for when, _ in self.tests), default=None)

    def spans(self, category: str | None = None) -> list[Span]:
        """The record over each length in SPANS, the shortest first, for all tests or one kind.

        With no such test in this period, the tests go back from the last period that had one.
        """
        lengths, tested_in = SPANS[self.period.every], self.last_tested_in(category)
        oldest = min(self.period.back(lengths[-1] - 1), tested_in)
        if self.is_a_plan:
            oldest = tested_in
        return [
            Span(
                min(length, self._length),
                self.since(max(tested_in.back(length - 1), oldest)),
                self._alarms_over(length),
            ).of_category(category)
            for length in lengths
        ]

    def last_tested_in(self, category: str | None = None) -> Period:
        """The latest period with a test of this kind, or the one being judged if none has one."""
        times = (
            when
            for when, test in reversed(self.in_order)
            if not category or Pool((test,)).of_category(category).runs
        )
        if (latest := next(times, None)) is None:
            return self.period
        return min(Period.around(self.day_of(latest), self.period.every), self.period)

    def earlier_alarms(self) -> list[Span]:
        """The false alarms of each earlier period of the longest span, by itself."""
        first = self.period.back(SPANS[self.period.every][-1] - 1)
        return [
            Span(1, Pool(), pooled_alarms([count]))
            for period, count in self.false_alarms
            if first <= period < self.period
        ]

    def _alarms_over(self, length: int) -> FalseAlarmCount | None:
        """The false alarms of the latest periods. None if this period's were not counted."""
        if all(period != self.period for period, _ in self.false_alarms):
            return None
        first = self.period.back(length - 1)
        return pooled_alarms([count for period, count in self.false_alarms if period >= first])

    @cached_property
    def _length(self) -> int:
        """The number of periods since the first that holds anything."""
        starts = [period.bounds(self.zone)[0] for period, _ in self.false_alarms]
        if not (times := [*starts, *(when for when, _ in self.tests)]):
            return 1
        began = self.day_of(min(times))
        return max(len(Period.around(began, self.period.every).through(self.period)), 1)
