"""The policy's limits against one detector's record."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from enum import StrEnum, auto
from functools import cached_property
from math import isnan, nan

import numpy as np

from sidesxl.audit.judging.estimates import OF_TESTS_ALONE, Estimate, Ruling, estimate, ruling
from sidesxl.audit.judging.rolling import Pool, RollingRecord, View, pooled_alarms
from sidesxl.audit.record import Grade, Measurement
from sidesxl.model.environment import Environment
from sidesxl.model.kinds import BY_EVENT, Kind
from sidesxl.model.policy import EVERY_CATEGORY, Limit, Policy
from sidesxl.stats.bursts import FEWEST_DAYS
from sidesxl.stats.intervals import UNKNOWN, Interval, rate_high, rate_low
from sidesxl.text.names import folded

MOST_PLANNED = 0.5
"""The share of a period that planned outages can excuse."""
STORMY_PERIODS = 2
"""One storm is an accident. From so many periods on, storms are the detector's habit."""
_OVERALL = (
    *(Limit.MIN_DETECTION, Limit.MAX_FALSE_ALARMS_PER_DAY, Limit.MIN_PPV, Limit.MIN_CID),
    *(Limit.MAX_EXPECTED_COST, Limit.MAX_ANNUAL_COST, Limit.MAX_SECONDS_TO_DETECT),
)
_LEANING = 0.6
"""An interval of this level lies below the true rate one time in five."""
_DAY = timedelta(1)


class Check(StrEnum):
    """The criterion that every policy has without saying so."""

    EVIDENCE = auto()


class Lack(StrEnum):
    """Why a criterion is not settled, or the evidence cannot be used."""

    FAULT = auto()
    """The measurement says which."""
    NO_TEST = auto()
    OLD_TEST = auto()
    SAME_TEST = auto()
    NO_DATE = auto()
    LUCK = auto()
    MORE_TESTS = auto()
    SLIPPED = auto()
    UNSTEADY = auto()
    STORMS = auto()
    NO_FALSE_ALARMS = auto()
    NO_DELAYS = auto()
    NO_CATEGORIES = auto()
    UNTESTED_CATEGORY = auto()
    SHORT_LOG = auto()


@dataclass(frozen=True)
class AuditCriterion:
    """One limit against one detector."""

    detector: str
    criterion: Limit | Check
    category: str | None
    limit: float | None
    status: Grade
    value: float = nan
    interval: Interval = UNKNOWN
    periods: int = 1
    """Over how many the value was taken."""
    trials: float = nan
    """The distinct tests behind it."""
    own: float = nan
    """This period's figure."""
    previous: float = nan
    is_binding: bool = True
    """False for a kind of attack that has too few tests to be judged by itself."""
    lack: Lack | None = None
    deciding_day: date | None = None
    """Without that day's false alarms, the period would have met the limit."""


@dataclass(frozen=True)
class Judge:
    """`is_repeat` says that an earlier period listed the same undated tests."""

    policy: Policy
    environment: Environment
    period: tuple[datetime, datetime]
    found: Measurement
    record: RollingRecord
    is_repeat: bool

    def criteria(self) -> list[AuditCriterion]:
        """With unusable evidence nothing passes and nothing fails, but for its age."""
        limits = {key: getattr(self.policy, key) for key in _OVERALL}
        judged = [self._judged(key, limit) for key, limit in limits.items() if limit is not None]
        judged += self._categories()
        lack = Lack.FAULT if self.found.fault else self._lack_of_tests()
        # Counts and scores take their false alarms from the test itself.
        has_own_alarms = not self.found.fault and self.found.kind not in BY_EVENT
        criteria = [
            replace(c, status=Grade.INSUFFICIENT, lack=None, deciding_day=None)
            if lack and not (has_own_alarms and c.criterion is Limit.MAX_FALSE_ALARMS_PER_DAY)
            else c
            for c in judged
        ]
        usable = Grade.INSUFFICIENT if lack else Grade.PASS
        evidence = AuditCriterion(self.found.name, Check.EVIDENCE, None, None, usable, lack=lack)
        return [*criteria, *self._age(), *self._coverage(), evidence]

    @cached_property
    def _views(self) -> list[View]:
        return self.record.views()

    @cached_property
    def _own(self) -> View:
        return replace(self._views[0], tests=self.record.since(self.record.period))

    @property
    def _days(self) -> float:
        return (self.period[1] - self.period[0]) / _DAY

    @property
    def _age_in_days(self) -> float:
        """Of the last test at the end of the period. NaN if this period's tests have no date."""
        last = self.record.last_tested
        return nan if self.found.identity or not last else (self.period[1] - last) / _DAY

    def _lack_of_tests(self) -> Lack | None:
        oldest = self.policy.max_evidence_age_days
        if self.is_repeat:
            return Lack.SAME_TEST
        if not self.record.tests or (oldest is None and not self.found.tests):
            return Lack.NO_TEST
        is_old = not self._own.tests.runs if oldest is None else self._age_in_days > oldest
        if is_old:
            return Lack.OLD_TEST
        return None

    def _judged(self, key: Limit, limit: float, category: str | None = None) -> AuditCriterion:
        views = self.record.views(category) if category else self._views
        found = ruling(key, limit, views, self.environment, self._is_stormy(key, limit))
        if (
            key not in OF_TESTS_ALONE
            and found.grade is Grade.FAIL
            and self._is_a_glimpse(key, limit)
        ):
            found = replace(found, grade=Grade.INSUFFICIENT)
        return AuditCriterion(
            self.found.name,
            key,
            category,
            limit,
            found.grade,
            found.estimate.value,
            found.estimate.interval,
            found.view.periods,
            nan if key is Limit.MAX_FALSE_ALARMS_PER_DAY else found.view.tests.trials,
            estimate(key, self._own.of_category(category), self.environment).value,
            lack=self._lack(key, found) if found.grade is Grade.INSUFFICIENT else None,
            deciding_day=None if found.grade is Grade.PASS else self._deciding_day(key, limit),
        )

    def _is_stormy(self, key: Limit, limit: float) -> bool:
        """Whether a few noisy days have put several earlier periods over the limit."""

        def meets(view: View) -> bool:
            return estimate(key, view, self.environment).meets(key, limit)

        if key is not Limit.MAX_FALSE_ALARMS_PER_DAY:
            return False
        over = [view for view in self.record.earlier_alarms() if not meets(view)]
        return sum(meets(view.without_storms()) for view in over) >= STORMY_PERIODS

    def _is_a_glimpse(self, key: Limit, limit: float) -> bool:
        """A few hours of a long period fail it only if they alone use up the whole allowance."""
        count = self.found.false_alarms
        if not count or count.days >= min(FEWEST_DAYS, self.policy.min_coverage * self._days):
            return False
        return not (key is Limit.MAX_FALSE_ALARMS_PER_DAY and count.alarms > limit * self._days)

    def _lack(self, key: Limit, found: Ruling) -> Lack:
        if key not in OF_TESTS_ALONE and not found.view.false_alarms:
            return Lack.NO_FALSE_ALARMS
        if key is Limit.MAX_FALSE_ALARMS_PER_DAY:
            return Lack.UNSTEADY if found.view is self._views[0] else Lack.STORMS
        if not found.view.tests.runs:
            has_kinds = self._views[-1].tests.categories
            return Lack.UNTESTED_CATEGORY if has_kinds else Lack.NO_CATEGORIES
        if isnan(found.estimate.value):
            return Lack.NO_DELAYS
        if self._views[0].tests.shows_nothing:
            return Lack.LUCK
        return Lack.SLIPPED if found.has_slipped else Lack.MORE_TESTS

    def _deciding_day(self, key: Limit, limit: float) -> date | None:
        count = self.found.false_alarms
        if key in OF_TESTS_ALONE or not (count and count.first_day and count.days >= FEWEST_DAYS):
            return None
        worst = int(np.argmax(count.by_day))
        exposure = [0.0 if day == worst else each for day, each in enumerate(count.exposure)]
        calm = replace(
            self._views[0], false_alarms=pooled_alarms([replace(count, exposure=exposure)])
        )
        before, after = (estimate(key, view, self.environment) for view in (self._views[0], calm))
        decides = after.grade(key, limit) is Grade.PASS or (
            after.meets(key, limit) and not before.meets(key, limit)
        )
        stands_out = count.by_day[worst] > 2 * count.alarms / count.days
        return count.first_day + worst * _DAY if decides and stands_out else None

    def _categories(self) -> Iterator[AuditCriterion]:
        limits, key = self.policy.min_category_detection, Limit.MIN_CATEGORY_DETECTION
        named = {name: least for name, least in limits.items() if name != EVERY_CATEGORY}
        for name, least in named.items():
            yield self._judged(key, least, name)
        if EVERY_CATEGORY not in limits:
            return
        least, tested = limits[EVERY_CATEGORY], self._views[-1].tests
        others = [name for name in tested.categories if folded(name) not in map(folded, named)]
        if not tested.categories:
            yield AuditCriterion(
                self.found.name,
                key,
                EVERY_CATEGORY,
                least,
                Grade.INSUFFICIENT,
                lack=Lack.NO_CATEGORIES,
            )
        if others:
            # Kinds that cannot be judged by themselves must at least pass together.
            own = {id(test) for name in others for test in tested.of_category(name).runs}
            tests = tuple(
                (when, t) for when, t in self.record.tests if id(t) in own or t.by_category
            )
            together = replace(self, record=replace(self.record, tests=tests))
            yield replace(together._judged(key, least), category=EVERY_CATEGORY)
        yield from (self._one_of_every_kind(name, least, tested) for name in others)

    def _one_of_every_kind(self, name: str, least: float, tested: Pool) -> AuditCriterion:
        """Left open, it holds the period back only if it has had a fair test and looks too low."""
        found = self._judged(Limit.MIN_CATEGORY_DETECTION, least, name)
        if found.status is not Grade.INSUFFICIENT:
            return found
        year = tested.of_category(name)
        could_pass = year.runs and rate_low(1.0, year.trials) >= least
        # Among dozens of kinds a few look slightly low by chance.
        looks_low = (
            could_pass and rate_high(1 - year.miss_rate.value, year.trials, _LEANING) < least
        )
        return found if looks_low else replace(found, is_binding=False, lack=None)

    def _age(self) -> Iterator[AuditCriterion]:
        if (oldest := self.policy.max_evidence_age_days) is not None:
            is_undated = self.found.identity and not (self.is_repeat or self.found.fault)
            age = self._exact(Limit.MAX_EVIDENCE_AGE_DAYS, oldest, self._age_in_days)
            if self.found.fault:
                age = replace(age, status=Grade.INSUFFICIENT)
            yield replace(age, lack=Lack.NO_DATE if is_undated else None)

    def _coverage(self) -> Iterator[AuditCriterion]:
        uptime, keys = self.found.uptime, set(_OVERALL) - set(OF_TESTS_ALONE)
        limits_alarms = any(getattr(self.policy, key) is not None for key in keys)
        if uptime and (limits_alarms or self.found.kind is not Kind.TRIAL):
            due = self._days - min(uptime.planned_days, MOST_PLANNED * self._days)
            covered = self._exact(Limit.MIN_COVERAGE, self.policy.min_coverage, uptime.days / due)
            if covered.status is Grade.FAIL:
                lack = None if self.found.fault else Lack.SHORT_LOG
                covered = replace(covered, status=Grade.INSUFFICIENT, lack=lack)
            yield covered

    def _exact(self, key: Limit, limit: float, value: float) -> AuditCriterion:
        grade = Estimate(value, (value, value)).grade(key, limit)
        return AuditCriterion(self.found.name, key, None, limit, grade, value, own=value)
