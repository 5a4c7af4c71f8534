"""The figure behind each limit, from a view of the record, and the rule that grades it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isnan, nan

from sidesxl.audit.judging.rolling import View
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
        """Whether the figure itself is on the right side."""
        return not isnan(self.value) and not breaks(key, limit, self.value)


def estimate(
    key: Limit, view: View, environment: Environment, is_lenient: bool = False
) -> Estimate:
    """`is_lenient` credits half a test more, since a few tests give only a few possible rates."""
    if key is Limit.MAX_SECONDS_TO_DETECT:
        return Estimate(*view.tests.median_delay(spare=int(is_lenient)))
    missed = view.tests.miss_rate
    if is_lenient and view.tests.runs:
        missed = replace(missed, value=max(missed.value - 0.5 / view.tests.trials, 0))
    if key in OF_TESTS_ALONE:
        caught = missed.flipped()
        return Estimate(caught.value, (caught.low, caught.high))
    if not view.false_alarms:
        return Estimate()
    choice = of_observed(Observed(0, 1, view.false_alarms), environment)
    if key is Limit.MAX_FALSE_ALARMS_PER_DAY:
        alpha, clean = choice.alpha, environment.a_day(environment.exposure.clean)
        return Estimate(alpha.value * clean, (alpha.low * clean, alpha.high * clean))
    if not view.tests.runs:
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
    """A grade, and the view that decided it."""

    grade: Grade
    view: View
    estimate: Estimate
    has_slipped: bool = False
    """The long record would pass, but the latest figures are on the wrong side."""


def ruling(
    key: Limit, limit: float, views: Sequence[View], environment: Environment, is_stormy: bool
) -> Ruling:
    """The shortest view that settles it decides. An old record cannot carry a bad present.

    Where the record `is_stormy`, one calm period is not enough to pass.
    """
    latest = views[0]
    is_of_tests = key is not Limit.MAX_FALSE_ALARMS_PER_DAY
    meets_now = estimate(key, latest, environment, is_lenient=True).meets(key, limit)
    may_pass = meets_now and not (is_of_tests and latest.tests.shows_nothing)
    # Every false alarm of the period is counted, so a period within its limit never fails.
    may_fail = is_of_tests or not meets_now
    slipped = None if may_pass else latest
    for view in views[1:] if is_stormy and meets_now else views:
        found = estimate(key, view, environment)
        grade = found.grade(key, limit)
        if (grade is Grade.FAIL and may_fail) or (grade is Grade.PASS and not slipped):
            return Ruling(grade, view, found)
        if not (slipped or view is latest or found.meets(key, limit)):
            slipped = view
    has_slipped = is_of_tests and grade is Grade.PASS
    if has_slipped and slipped:
        shown = slipped
    elif is_of_tests:
        shown = views[-1]
    else:
        shown = views[1] if is_stormy and meets_now else latest
    return Ruling(Grade.INSUFFICIENT, shown, estimate(key, shown, environment), has_slipped)
