"""The figure behind each limit over a span of the record, and the rule that grades it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import isnan, nan

from sidesxl.audit.judging.rolling import Span
from sidesxl.audit.record import Grade
from sidesxl.evaluation.measuring.attacks_and_days import Observed
from sidesxl.evaluation.measuring.operating_point import point_of
from sidesxl.evaluation.measuring.settings import of_observed
from sidesxl.model.environment import Environment
from sidesxl.model.policy import Limit
from sidesxl.rules.costing import breaks
from sidesxl.stats.intervals import UNKNOWN, Interval

OF_TESTS_ALONE = (Limit.MIN_DETECTION, Limit.MIN_CATEGORY_DETECTION, Limit.MAX_SECONDS_TO_DETECT)


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float = nan
    interval: Interval = UNKNOWN

    def grade(self, key: Limit, limit: float) -> Grade:
        """Pass if the whole interval meets the limit, and Fail if none of it does."""
        if isnan(self.interval[0]) or isnan(self.interval[1]):
            return Grade.INSUFFICIENT
        broken = [bool(breaks(key, limit, end)) for end in self.interval]
        return Grade.FAIL if all(broken) else Grade.INSUFFICIENT if any(broken) else Grade.PASS

    def meets(self, key: Limit, limit: float) -> bool:
        """Whether the figure itself meets the limit, whatever its interval."""
        return not isnan(self.value) and not breaks(key, limit, self.value)


def estimate(
    key: Limit, span: Span, environment: Environment, is_lenient: bool = False
) -> Estimate:
    """The figure that a limit is about, over one span. NaN where the span cannot show it.

    `is_lenient` credits half a test more, since a few tests give only a few possible rates.
    """
    if key is Limit.MAX_SECONDS_TO_DETECT:
        return Estimate(*span.tests.median_delay(spare=int(is_lenient)))
    missed = span.tests.miss_rate
    if is_lenient and span.tests.runs:
        missed = replace(missed, value=max(missed.value - 0.5 / span.tests.trials, 0))
    if key in OF_TESTS_ALONE:
        caught = missed.flipped()
        return Estimate(caught.value, (caught.low, caught.high))
    if not span.false_alarms:
        return Estimate()
    choice = of_observed(Observed(0, 1, span.false_alarms), environment)
    if key is Limit.MAX_FALSE_ALARMS_PER_DAY:
        alpha, clean = choice.alpha, environment.a_day(environment.exposure.clean)
        return Estimate(alpha.value * clean, (alpha.low * clean, alpha.high * clean))
    if not span.tests.runs:
        return Estimate()
    point = point_of(replace(choice, gamma=missed), environment)
    within = point.intervals
    return {
        Limit.MIN_PPV: Estimate(0.0 if isnan(point.ppv) else point.ppv, within.ppv),
        Limit.MIN_CID: Estimate(point.cid, within.cid),
        Limit.MAX_EXPECTED_COST: Estimate(point.expected_cost, within.expected_cost),
        Limit.MAX_ANNUAL_COST: Estimate(point.annual_cost, within.annual_cost),
    }[key]


@dataclass(frozen=True)
class Ruling:
    """A limit's grade, with the span of the record that decided it and that span's figure."""

    grade: Grade
    span: Span
    estimate: Estimate
    has_slipped: bool = False
    """The longest span would pass, but this shorter one misses the limit."""


class _Basis(Enum):
    """What a limit is judged on."""

    TESTS = auto()
    ALARMS = auto()
    STORMY_ALARMS = auto()


_DECISIONS = {
    # (basis, whether this period meets the limit): (first span to try, grades that can be given)
    (_Basis.TESTS, True): (0, {Grade.PASS, Grade.FAIL}),
    # An old record cannot carry a bad present.
    (_Basis.TESTS, False): (0, {Grade.FAIL}),
    (_Basis.ALARMS, False): (0, {Grade.FAIL}),
    (_Basis.STORMY_ALARMS, False): (0, {Grade.FAIL}),
    # Every false alarm of the period is counted, so a period within its limit never fails.
    (_Basis.ALARMS, True): (0, {Grade.PASS}),
    # Where storms are a habit, one calm period is not enough.
    (_Basis.STORMY_ALARMS, True): (1, {Grade.PASS}),
}


def ruling(
    key: Limit, limit: float, spans: Sequence[Span], environment: Environment, is_stormy: bool
) -> Ruling:
    """Grade a limit on the shortest of `spans` that gives a grade which `_DECISIONS` allows.

    A span passes only if the shorter ones meet the limit too. `is_stormy` says that storms of false
    alarms have put several earlier periods over the limit.
    """
    latest, basis = spans[0], _Basis.TESTS
    if key is Limit.MAX_FALSE_ALARMS_PER_DAY:
        basis = _Basis.STORMY_ALARMS if is_stormy else _Basis.ALARMS
    meets_now = estimate(key, latest, environment, is_lenient=True).meets(key, limit)
    if basis is _Basis.TESTS and latest.tests.shows_nothing:
        meets_now = False  # Its catches may all be luck.
    first, allowed = _DECISIONS[basis, meets_now]
    tried, short_of_limit = list[Ruling](), list[Ruling]()
    for span in spans[first:]:
        found = estimate(key, span, environment)
        grade = found.grade(key, limit)
        if grade in allowed and not (grade is Grade.PASS and short_of_limit):
            return Ruling(grade, span, found)
        tried.append(Ruling(Grade.INSUFFICIENT, span, found))
        if not (meets_now if span is latest else found.meets(key, limit)):
            short_of_limit.append(tried[-1])
    # Nothing settles it, so show the span that best explains why.
    if basis is not _Basis.TESTS:
        return tried[0]
    return replace(short_of_limit[0], has_slipped=True) if grade is Grade.PASS else tried[-1]
