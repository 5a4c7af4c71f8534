"""The policy's limits against one detector's record."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from enum import StrEnum, auto
from functools import cached_property
from math import isnan, nan

import numpy as np

from sidesxl.audit.judging.estimates import OF_TESTS_ALONE, Estimate, Ruling, estimate, ruling
from sidesxl.audit.judging.rolling import Pool, RollingRecord, Span, pooled_alarms
from sidesxl.audit.record import Failure, Grade, Measurement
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
_LOOKS_LOW_LEVEL = 0.6
"""An interval of this level lies below the true rate one time in five."""
_DAY = timedelta(1)


class Check(StrEnum):
    """The criterion that every policy has without saying so."""

    EVIDENCE = auto()


class Lack(StrEnum):
    """Why a criterion is not settled by its interval, or the evidence cannot be used."""

    FAULT = auto()
    """The evidence is faulty, and `Measurement.fault` says how."""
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
    NOT_OF_THE_PLAN = auto()
    IN_DOUBT = auto()
    BLIND = auto()
    """It fails, since its kind of attack is blind."""
    STILL_FAILED = auto()
    """It failed before, and no later tests have met the limit."""


@dataclass(frozen=True)
class AuditCriterion:
    """One limit against one detector. Its field names are stored in report.json."""

    detector: str
    criterion: Limit | Check
    category: str | None
    limit: float | None
    status: Grade
    value: float = nan
    interval: Interval = UNKNOWN
    periods: int = 1
    """The number of periods over which the value was taken."""
    trials: float = nan
    """The independent tests behind it."""
    own: float = nan
    """This period's figure."""
    previous: float = nan
    is_binding: bool = True
    """False for a kind of attack that has too few tests to be judged by itself."""
    lack: Lack | None = None
    deciding_day: date | None = None
    """Without that day's false alarms, the period would have met the limit."""

    @property
    def falls_short(self) -> bool:
        """Whether it keeps the period from passing."""
        return self.is_binding and self.status is not Grade.PASS


@dataclass(frozen=True)
class Judge:
    """Holds one detector's record against every limit of a policy, for one period."""

    policy: Policy
    environment: Environment
    period: tuple[datetime, datetime]
    found: Measurement
    record: RollingRecord
    is_repeat: bool
    """Whether an earlier period listed the same undated tests."""

    def criteria(self) -> list[AuditCriterion]:
        """Every criterion, graded. Unusable evidence passes nothing, and can fail only on age."""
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
    def _spans(self) -> list[Span]:
        return self.record.spans()

    @cached_property
    def _this_period(self) -> Span:
        return replace(self._spans[0], tests=self.record.since(self.record.period))

    @property
    def _days(self) -> float:
        return (self.period[1] - self.period[0]) / _DAY

    @property
    def _age_in_days(self) -> float:
        """The last test's age at the end of the period. NaN if its tests have no date."""
        last = self.record.last_tested
        return nan if self.found.identity or not last else (self.period[1] - last) / _DAY

    def _lack_of_tests(self) -> Lack | None:
        """Why the attack tests cannot be used for this period, or None if they can."""
        oldest = self.policy.max_evidence_age_days
        if self.is_repeat:
            return Lack.SAME_TEST
        is_old = not self._this_period.tests.runs if oldest is None else self._age_in_days > oldest
        if self.record.is_a_plan and self.found.tests and (is_old or not self.record.tests):
            return Lack.NOT_OF_THE_PLAN
        if not self.record.tests or (oldest is None and not self.found.tests):
            return Lack.NO_TEST
        return Lack.OLD_TEST if is_old else None

    def _judged(self, key: Limit, limit: float, category: str | None = None) -> AuditCriterion:
        """One limit, graded on all tests or on those of one kind of attack."""
        spans = self.record.spans(category) if category else self._spans
        found = ruling(key, limit, spans, self.environment, self._is_stormy(key, limit))
        if (
            key not in OF_TESTS_ALONE
            and found.grade is Grade.FAIL
            and self._is_too_short_to_judge(key, limit)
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
            1 if self.record.is_a_plan and key in OF_TESTS_ALONE else found.span.periods,
            nan if key is Limit.MAX_FALSE_ALARMS_PER_DAY else found.span.tests.independent,
            estimate(key, self._this_period.of_category(category), self.environment).value,
            lack=self._lack(key, found) if found.grade is Grade.INSUFFICIENT else None,
            deciding_day=None if found.grade is Grade.PASS else self._deciding_day(key, limit),
        )

    def _is_stormy(self, key: Limit, limit: float) -> bool:
        """Whether a few noisy days have put several earlier periods over the limit."""

        def meets(span: Span) -> bool:
            return estimate(key, span, self.environment).meets(key, limit)

        if key is not Limit.MAX_FALSE_ALARMS_PER_DAY:
            return False
        over = [span for span in self.record.earlier_alarms() if not meets(span)]
        return sum(meets(span.without_storms()) for span in over) >= STORMY_PERIODS

    def _is_too_short_to_judge(self, key: Limit, limit: float) -> bool:
        """Whether false alarms were counted for too short a time to fail the period.

        A few hours are enough only if they alone use up the whole period's allowance.
        """
        count = self.found.false_alarms
        if not count or count.days >= min(FEWEST_DAYS, self.policy.min_coverage * self._days):
            return False
        return not (key is Limit.MAX_FALSE_ALARMS_PER_DAY and count.alarms > limit * self._days)

    def _lack(self, key: Limit, found: Ruling) -> Lack:
        """Why a limit that neither passed nor failed is not settled."""
        if key not in OF_TESTS_ALONE and not found.span.false_alarms:
            return Lack.NO_FALSE_ALARMS
        if key is Limit.MAX_FALSE_ALARMS_PER_DAY:
            return Lack.UNSTEADY if found.span is self._spans[0] else Lack.STORMS
        if not found.span.tests.runs:
            has_kinds = self._spans[-1].tests.categories
            return Lack.UNTESTED_CATEGORY if has_kinds else Lack.NO_CATEGORIES
        if isnan(found.estimate.value):
            return Lack.NO_DELAYS
        if self._spans[0].tests.shows_nothing:
            return Lack.LUCK
        if self.record.is_a_plan:
            return Lack.IN_DOUBT if key in OF_TESTS_ALONE else Lack.UNSTEADY
        return Lack.SLIPPED if found.has_slipped else Lack.MORE_TESTS

    def _deciding_day(self, key: Limit, limit: float) -> date | None:
        """The one noisy day without which the period would have met the limit, if any."""
        count = self.found.false_alarms
        if key in OF_TESTS_ALONE or not (count and count.first_day and count.days >= FEWEST_DAYS):
            return None
        worst = int(np.argmax(count.by_day))
        exposure = [0.0 if day == worst else each for day, each in enumerate(count.exposure)]
        calm = replace(
            self._spans[0], false_alarms=pooled_alarms([replace(count, exposure=exposure)])
        )
        before, after = (estimate(key, span, self.environment) for span in (self._spans[0], calm))
        decides = after.grade(key, limit) is Grade.PASS or (
            after.meets(key, limit) and not before.meets(key, limit)
        )
        stands_out = count.by_day[worst] > 2 * count.alarms / count.days
        return count.first_day + worst * _DAY if decides and stands_out else None

    def _categories(self) -> Iterator[AuditCriterion]:
        """The criteria for the kinds of attack that the policy names, and then for all others."""
        limits, key = self.policy.min_category_detection, Limit.MIN_CATEGORY_DETECTION
        named = {name: least for name, least in limits.items() if name != EVERY_CATEGORY}
        for name, least in named.items():
            yield self._judged(key, least, name)
        if EVERY_CATEGORY not in limits:
            return
        least, tested = limits[EVERY_CATEGORY], self._spans[-1].tests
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
        """One kind of attack under the limit that the policy sets for every kind.

        If unsettled, it holds the period back only if it has had a fair test and looks too low.
        """
        found = self._judged(Limit.MIN_CATEGORY_DETECTION, least, name)
        if found.status is not Grade.INSUFFICIENT:
            return found
        year = tested.of_category(name)
        could_pass = year.runs and rate_low(1.0, year.independent) >= least
        # Among dozens of kinds a few look slightly low by chance.
        looks_low = (
            could_pass
            and rate_high(1 - year.miss_rate.value, year.independent, _LOOKS_LOW_LEVEL) < least
        )
        return found if looks_low else replace(found, is_binding=False, lack=None)

    def _age(self) -> Iterator[AuditCriterion]:
        """The criterion on the last test's age, if the policy limits that."""
        if (oldest := self.policy.max_evidence_age_days) is not None:
            is_undated = self.found.identity and not (self.is_repeat or self.found.fault)
            age = self._without_interval(Limit.MAX_EVIDENCE_AGE_DAYS, oldest, self._age_in_days)
            if self.found.fault:
                age = replace(age, status=Grade.INSUFFICIENT)
            yield replace(age, lack=Lack.NO_DATE if is_undated else None)

    def _coverage(self) -> Iterator[AuditCriterion]:
        """The criterion on how much of the period the evidence covers. It never fails."""
        uptime, keys = self.found.uptime, set(_OVERALL) - set(OF_TESTS_ALONE)
        limits_alarms = any(getattr(self.policy, key) is not None for key in keys)
        if uptime and (limits_alarms or self.found.kind is not Kind.TRIAL):
            due = self._days - min(uptime.planned_days, MOST_PLANNED * self._days)
            covered = self._without_interval(
                Limit.MIN_COVERAGE, self.policy.min_coverage, uptime.days / due
            )
            if covered.status is Grade.FAIL:
                lack = None if self.found.fault else Lack.SHORT_LOG
                covered = replace(covered, status=Grade.INSUFFICIENT, lack=lack)
            yield covered

    def _without_interval(self, key: Limit, limit: float, value: float) -> AuditCriterion:
        grade = Estimate(value, (value, value)).grade(key, limit)
        return AuditCriterion(self.found.name, key, None, limit, grade, value, own=value)


def with_what_broke(
    criteria: list[AuditCriterion], blind: Collection[str], failures: Collection[Failure]
) -> list[AuditCriterion]:
    """One detector's criteria, failed where a kind is `blind` or an earlier failure stands."""
    is_usable = all(c.status is Grade.PASS for c in criteria if c.criterion is Check.EVIDENCE)

    def judged(c: AuditCriterion) -> AuditCriterion:
        if c.criterion not in OF_TESTS_ALONE or not c.limit:
            return c
        key = Limit(c.criterion)
        failed = replace(c, status=Grade.FAIL, is_binding=True)
        if c.category and folded(c.category) in map(folded, blind):
            return replace(failed, value=0.0, interval=UNKNOWN, periods=1, lack=Lack.BLIND)
        has_failed = Failure(c.detector, key, c.category, c.limit) in failures
        is_met = is_usable and Estimate(c.own).meets(key, c.limit)
        stands = has_failed and c.status is Grade.INSUFFICIENT and not is_met
        return replace(failed, lack=Lack.STILL_FAILED) if stands else c

    return list(map(judged, criteria))
