"""Does a healthy team pass its audits, and does one that is below a limit not? All is synthetic.

Some teams rerun twelve tests each week. The others run five fresh attacks a month, and their
second year is scored. Run as:
python benchmarks/audits.py [TEAMS]. Exits 1 if a target is missed.
"""

import sys
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import sidesxl
from sidesxl.audit.judging.criteria import Judge
from sidesxl.audit.judging.findings import Finder
from sidesxl.audit.judging.judgement import plan_of, with_findings
from sidesxl.audit.judging.rolling import RollingRecord
from sidesxl.audit.judging.trends import BASELINE_PERIODS, TRENDS, Shift, trend
from sidesxl.audit.measuring.period import measure
from sidesxl.audit.pages.remarks import misses_by_itself
from sidesxl.audit.record import (
    ARCHIVE_FORMAT,
    AlarmCount,
    AttackTest,
    Failure,
    Grade,
    Measurement,
    PastPeriod,
    PlannedTest,
    RuleDays,
    Uptime,
)
from sidesxl.model.environment import Environment
from sidesxl.model.period import Period, for_period
from sidesxl.model.policy import FindingKind, Policy
from sidesxl.model.strict_json import plain
from sidesxl.progress import silently

from outages import bursty, office_hours, storms, uneven_days

A_DAY, ATTACKS, LEAST_DETECTION = 50, 5, 0.7
LEAST_PASSES, MOST_FALSE_PASSES, MOST_FALSE_CHANGES = 0.85, 0.02, 0.05
MONTHS = Period(date(2025, 1, 1), "month").through(Period(date(2026, 12, 1), "month"))
START, DAYS = datetime(2025, 1, 1, tzinfo=UTC), 730
ENVIRONMENT = Environment(attacks_per_year=2, miss_cost=900_000, false_alarm_cost=20)
KINDS, RULES = list("aaabbccddefg"), 40
WEEKLY_TARGETS = (0.85, 0.99, 0.9)
STUDY = """
environment = { attacks_per_year = 2, miss_cost = 900000, false_alarm_cost = 20 }
truth = { windows = "tests.csv" }
policy = { min_detection = 0.7 }
detector = [{ name = "SIEM", alerts = { file = "alerts.csv", format = "table" } }]
"""


@dataclass(frozen=True)
class Team:
    """`load` is its true false alarms as a share of their limit."""

    log: object
    detection: float = 0.9
    load: float = 0.5
    later_detection: float | None = None
    """From the start of the scored year, of which only three months then count."""
    from_files: bool = False


def true_rate(log):
    return len(log(np.random.default_rng(0), 14_000, A_DAY)) / 14_000


def as_counted(month, hours, caught):
    start, end = month.bounds("UTC")
    first, days = (start - START).days, (end - start).days
    by_day = np.bincount((hours // 24).astype(int), minlength=DAYS)[first : first + days]
    tests = [AttackTest(f"{month.label} {n}", start, 1, int(hit)) for n, hit in enumerate(caught)]
    count = AlarmCount(by_day.sum(), days, None, by_day.tolist(), [1.0] * days, start.date())
    return Measurement("SIEM", tests=tests, false_alarms=count, uptime=Uptime(days))


def as_read(month, hours, caught, random):
    """Through the readers, so that luck and the search for outages play their part."""
    start, end = month.bounds("UTC")
    times = [START + timedelta(hours=hour) for hour in hours.tolist()]
    alerts = [f"{t.isoformat()},pc{random.integers(200)}" for t in times if start <= t < end]
    tests = []
    for n, hit in enumerate(caught):
        begins, host = start + timedelta(days=5 * n + 2, hours=10), f"pc{random.integers(200)}"
        tests.append(f"{month.label} {n},{host},{begins},{begins + timedelta(minutes=10)}")
        if hit:
            alerts.append(f"{(begins + timedelta(minutes=2)).isoformat()},{host}")
    with TemporaryDirectory() as scratch:
        Path(scratch, "study.toml").write_text(STUDY)
        Path(scratch, "tests.csv").write_text("\n".join(["name,host,start,end", *tests]))
        Path(scratch, "alerts.csv").write_text("\n".join(["time,host", *alerts]))
        study = for_period(sidesxl.load_study(Path(scratch, "study.toml")), month)
        return measure(study, silently).measurements[0]


def second_year(team, limit, random):
    """For each month: whether it passed, passed with no warning, and showed a change of trend."""
    policy = {"min_detection": LEAST_DETECTION, "max_false_alarms_per_day": limit}
    hours, history = team.log(random, DAYS, A_DAY), []
    for number, month in enumerate(MONTHS[: 15 if team.later_detection else None]):
        chance = team.later_detection if team.later_detection and number >= 12 else team.detection
        caught = random.random(ATTACKS) < chance
        found = (
            as_read(month, hours, caught, random)
            if team.from_files
            else as_counted(month, hours, caught)
        )
        if number < 11:
            history.append(PastPeriod(month.label, ARCHIVE_FORMAT, [], [found], {}, {}))
            continue
        criteria, findings = audited({"policy": policy}, month, found, history)
        if number >= 12:
            recent = [(Period.named(p.period), p.measurements[0]) for p in history]
            recent = recent[-BASELINE_PERIODS - 1 :]
            shifts = {trend(key, recent, "UTC", ENVIRONMENT)[-1].change for key in TRENDS}
            passed = is_clean(criteria, findings)
            is_warned = any(map(misses_by_itself, criteria))
            yield passed, passed and not is_warned, bool(shifts - {Shift.NOISE, None})


def audited(keys, month, found, history):
    """A month's criteria and findings, without the trends. It adds the month to `history`."""
    measured = [*((Period.named(p.period), p.measurements[0]) for p in history), (month, found)]
    policy, record = Policy(**keys["policy"]), RollingRecord.of(measured, "UTC")
    judge = Judge(policy, ENVIRONMENT, month.bounds("UTC"), found, record, False)
    finder = Finder(policy, plan_of(keys), record, measured, history)
    criteria, findings, _ = with_findings(judge, finder, history[-1].failures if history else [])
    failed = (c for c in criteria if c.status is Grade.FAIL)
    failures = [Failure(c.detector, c.criterion, c.category, c.limit) for c in failed]
    past = PastPeriod(month.label, ARCHIVE_FORMAT, [Grade.PASS], [found], {}, {})
    history.append(replace(past, findings=findings, failures=failures))
    return criteria, findings


def is_clean(criteria, findings):
    return not findings and all(c.status is Grade.PASS for c in criteria if c.is_binding)


def weekly_month(month, random, habits, broken=()):
    """Twelve tests each Tuesday, and rules that each fire on their own share of days."""
    start, end = month.bounds("UTC")
    days = (end - start).days
    tests = [
        AttackTest(f"t{n}", at, 1, int(random.random() < 0.88 and n not in broken), category=kind)
        for day in range(days)
        if (at := start + timedelta(day)).weekday() == 1
        for n, kind in enumerate(KINDS)
    ]
    rules = [
        RuleDays(f"r{n}", "", "".join(np.where(random.random(days) < share, "1", "0")))
        for n, share in enumerate(habits)
    ]
    by_day, real = random.poisson(A_DAY * random.gamma(8, 1 / 8, days)), random.gamma(4, 3)
    count = AlarmCount(by_day.sum(), days, None, by_day.tolist(), [1.0] * days, start.date())
    count = replace(count, real_incidents=int(random.poisson(real)))
    return Measurement("SIEM", tests=tests, false_alarms=count, rule_days=rules)


def weekly_team(keys, random):
    """Its share of clean months in a year, and whether a break in one of them is found at once."""
    habits, history, clean = random.random(RULES), [], []
    breaks_in, lost = random.integers(1, 12), random.integers(len(KINDS))
    for number, month in enumerate(MONTHS[:12]):
        if number == breaks_in:
            named = [
                any(
                    (each.kind, each.key) == wanted
                    for each in audited(
                        keys, month, weekly_month(month, random, habits, broken), [*history]
                    )[1]
                )
                for broken, wanted in (
                    ((0, 1, 2), (FindingKind.BLIND_KIND, KINDS[0])),
                    ((lost,), (FindingKind.LOST_TEST, f"t{lost}")),
                )
            ]
        clean.append(is_clean(*audited(keys, month, weekly_month(month, random, habits), history)))
    return np.mean(clean), *named


def weekly_teams(teams):
    """Prints the figures of teams that rerun a suite, and gives whether a target is missed."""
    plan = [plain(PlannedTest(f"t{n}", f"t{n}", None, None, None)) for n in range(len(KINDS))]
    limits = {"min_detection": LEAST_DETECTION, "max_false_alarms_per_day": 2 * A_DAY}
    studies = {
        "With a plan, limit 70%": {"policy": limits, "test_plan": plan},
        "With no plan, limit 40%": {"policy": limits | {"min_detection": 0.4}},
    }
    has_missed = False
    print(f"{'12 weekly tests, 88% caught':42}  teams   clean  blind kind named  lost test named")
    for name, keys in studies.items():
        random = np.random.default_rng(2026)
        found = np.mean([weekly_team(keys, random) for _ in range(teams)], axis=0)
        is_miss = bool((found < WEEKLY_TARGETS).any())
        has_missed |= is_miss
        row = f"{name:42} {teams:6} {found[0]:7.1%} {found[1]:17.1%} {found[2]:16.1%}"
        print(row + ("  MISSED" if is_miss else ""), flush=True)
    return has_missed


def shares(team, teams):
    random, limit = np.random.default_rng(2026), true_rate(team.log) / team.load
    months = [each for _ in range(teams) for each in second_year(team, limit, random)]
    return *np.mean(months, axis=0), len(months)


def main(teams=100):
    logs = (bursty, uneven_days, office_hours, storms)
    healthy = {f"90% caught, {log.__name__}": Team(log) for log in logs}
    healthy["90% caught, bursty, read from files"] = Team(bursty, from_files=True)
    below = {f"{rate:.0%} caught, bursty": Team(bursty, rate) for rate in (0.69, 0.6)}
    over = {log: {f"10% over the alarm limit, {log.__name__}": Team(log, load=1.1)} for log in logs}
    below |= over[bursty] | over[uneven_days] | over[office_hours]
    # No target: three months with few storms really are within the limit, and five tests a month
    # cannot show a fall at once.
    others = over[storms] | {
        "A fall from 90% to 40%, next 3 months": Team(bursty, later_detection=0.4)
    }
    has_missed = weekly_teams(2 * teams)
    print(f"{'':42} months  passed  with no warning  called changed")
    for name, team in (healthy | below | others).items():
        count = 4 * teams if team.later_detection else teams
        if team.from_files:
            count = max(teams // 5, 1)
        passed, unwarned, changed, months = shares(team, count)
        is_miss = (
            (name in healthy and passed < LEAST_PASSES)
            or (name in below and passed > MOST_FALSE_PASSES)
            or (not team.later_detection and changed > MOST_FALSE_CHANGES)
        )
        has_missed |= is_miss
        row = f"{name:42} {months:6} {passed:7.1%} {unwarned:16.1%} {changed:15.1%}"
        print(row + ("  MISSED" if is_miss else ""), flush=True)
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
