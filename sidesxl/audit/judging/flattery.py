"""Runs that make detection look better than it is: lucky or doubtful catches, and reruns."""

from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from statistics import median

from sidesxl.audit.judging.findings import LIKELY_LUCK
from sidesxl.audit.judging.plan import Plan
from sidesxl.audit.judging.rolling import RollingRecord, Run
from sidesxl.audit.record import AttackTest, Measurement


def with_luck_in_doubt(record: RollingRecord) -> RollingRecord:
    """The record, in which a catch that luck would probably have given is a miss in doubt.

    The usual correction takes out the mean luck, which is too little for a few long tests. It
    serves where luck is likely throughout a sample, but a plan answers for each of its tests.
    """
    tests = record.latest_tests
    if tests.shows_nothing or (tests.luck.value >= LIKELY_LUCK and not record.is_a_plan):
        return record

    def doubted(run: AttackTest) -> AttackTest:
        if run.luck < LIKELY_LUCK:
            return run
        return replace(run, caught=0, luck=0, in_doubt=run.in_doubt or bool(run.caught))

    return replace(record, tests=tuple((when, doubted(run)) for when, run in record.tests))


def lucky_catches(record: RollingRecord) -> int:
    """How many of the latest catches `with_luck_in_doubt` takes away."""
    return record.latest_tests.caught - with_luck_in_doubt(record).latest_tests.caught


def with_silenced_machines(record: RollingRecord) -> RollingRecord:
    """The record, in which a catch on a silent machine is unconfirmed if its test once had alerts.

    An export may never have covered a machine, but an earlier alert shows that this one does.
    """
    first_alert = {
        run.label: when for when, run in reversed(record.in_order) if run.seconds is not None
    }

    def checked(when: datetime, run: AttackTest) -> Run:
        is_silenced = run.is_unheard and first_alert.get(run.label, when) < when
        return when, replace(run, is_unconfirmed=True) if is_silenced else run

    return replace(record, tests=tuple(checked(*each) for each in record.tests))


def newly_caught_by_noise(record: RollingRecord, found: Measurement) -> list[AttackTest]:
    """This period's catches that rest only on near-daily rules which never caught that test."""
    start = record.period.bounds(record.zone)[0]
    days = sum(map(bool, found.false_alarms.exposure)) if found.false_alarms else 0
    daily = {rule.label for rule in found.rule_days if rule.days.count("1") > days / 2}
    catches = []
    for runs in record.by_test.values():
        earlier = [run for when, run in runs if when < start]
        known = {rule for run in earlier for rule in run.rules}
        # Reports of earlier formats do not say which rule caught a test.
        if known or (earlier and all(run.seconds is None for run in earlier)):
            own = (run for _, run in runs[len(earlier) :] if run.rules and run.luck < LIKELY_LUCK)
            catches += [run for run in own if {*run.rules} <= daily - known]
    return catches


def reruns(record: RollingRecord, plan: Plan) -> list[tuple[list[AttackTest], list[AttackTest]]]:
    """The usual and the extra runs of each test whose extra runs in this period raised its result.

    A run is extra if it follows the one before in less than half the test's usual wait. That is
    its wait in the period before, or else that of the tests which began this period with a catch.
    """
    start, end = record.period.bounds(record.zone)
    earlier = record.period.previous.bounds(record.zone)[0]
    # Runs with no time of their own share one, and a rerun would have followed the miss.
    tests = {
        label: sorted((r for r in runs if r[0] >= start), key=lambda r: (r[0], r[1].caught))
        for label, runs in record.by_test.items()
        if runs[-1][0] >= start
    }
    of_others = [
        w for runs in tests.values() if runs[0][1].caught for w in _waits(runs, start, end)
    ]
    typical, found = median(of_others or [(end - start).total_seconds()]), []
    for label, runs in tests.items():
        wait = median(_waits(record.by_test[label], earlier, start) or [typical])
        usual, extra = [runs[0][1]], list[AttackTest]()
        for (before, _), (when, run) in pairwise(runs):
            (extra if (when - before).total_seconds() < wait / 2 else usual).append(run)
        if extra and _share_caught(extra) > _share_caught(usual) and plan.counts(extra[0]):
            found.append((usual, extra))
    return found


def _waits(runs: list[Run], start: datetime, end: datetime) -> list[float]:
    """For each run in that time, the seconds since the one before it."""
    return [(b - a).total_seconds() for (a, _), (b, _) in pairwise(runs) if start <= b < end]


def _share_caught(runs: list[AttackTest]) -> float:
    return sum(run.caught for run in runs) / len(runs)
