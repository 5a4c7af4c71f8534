"""Does a healthy team pass its audits, and does one that is below a limit not? All is synthetic.

Each team runs five fresh attacks a month, and its second year is scored. Run as:
python benchmarks/audits.py [TEAMS]. Exits 1 if a target is missed.
"""

import sys
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import sidesxl
from sidesxl.audit.judging.criteria import Judge
from sidesxl.audit.judging.judgement import worst
from sidesxl.audit.judging.rolling import RollingRecord
from sidesxl.audit.judging.trends import BASELINE_PERIODS, TRENDS, Shift, trend
from sidesxl.audit.measuring.period import measure
from sidesxl.audit.pages.remarks import misses_by_itself
from sidesxl.audit.record import AlarmCount, AttackTest, Grade, Measurement, Uptime
from sidesxl.model.environment import Environment
from sidesxl.model.period import Period, for_period
from sidesxl.model.policy import Policy
from sidesxl.progress import silently

from outages import bursty, office_hours, storms, uneven_days

A_DAY, ATTACKS, LEAST_DETECTION = 50, 5, 0.7
LEAST_PASSES, MOST_FALSE_PASSES, MOST_FALSE_CHANGES = 0.85, 0.02, 0.05
MONTHS = Period(date(2025, 1, 1), "month").through(Period(date(2026, 12, 1), "month"))
START, DAYS = datetime(2025, 1, 1, tzinfo=UTC), 730
ASSUMED = {"attacks_per_year": 2, "miss_cost": 900_000, "false_alarm_cost": 20}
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
    environment = Environment(**ASSUMED)
    policy = Policy(min_detection=LEAST_DETECTION, max_false_alarms_per_day=limit)
    hours, measured = team.log(random, DAYS, A_DAY), []
    for number, month in enumerate(MONTHS[: 15 if team.later_detection else None]):
        chance = team.later_detection if team.later_detection and number >= 12 else team.detection
        caught = random.random(ATTACKS) < chance
        found = (
            as_read(month, hours, caught, random)
            if team.from_files
            else as_counted(month, hours, caught)
        )
        measured.append((month, found))
        if number >= 12:
            record = RollingRecord.of(measured, "UTC")
            criteria = Judge(
                policy, environment, month.bounds("UTC"), found, record, False
            ).criteria()
            recent = measured[-BASELINE_PERIODS - 1 :]
            shifts = {trend(key, recent, "UTC", environment)[-1].change for key in TRENDS}
            passed = worst({c.status for c in criteria}) is Grade.PASS
            is_warned = any(map(misses_by_itself, criteria))
            yield passed, passed and not is_warned, bool(shifts - {Shift.NOISE, None})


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
    has_missed = False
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
