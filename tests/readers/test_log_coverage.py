"""Which silences are outages. March 2026 starts on a Sunday."""

import numpy as np
import pytest

from benchmarks import outages
from sidesxl.errors import InputError

from logs import DAY, HOUR, at, evidence_of, trail_of

NO_ATTACKS = {"start": [], "end": []}


def daily(count, days, hours=(0, 24)):
    within = np.linspace(*hours, count, endpoint=False) * HOUR
    return [day * DAY + second for day in days for second in within]


def office(days, weekend=(6, 0)):
    workdays = [day for day in days if day % 7 not in weekend]
    return daily(42, workdays, (8, 17)) + daily(1, set(days) - set(workdays), (11, 12))


@pytest.mark.parametrize(
    ("times", "gaps"),
    [
        (daily(480, range(5)), [(5, 31)]),
        (daily(24, range(5)), [(5, 31)]),
        (daily(320, range(28)), [(28, 31)]),
        (daily(480, range(10, 15)), [(0, 10), (15, 31)]),
        (daily(100, set(range(31)) - {3, 9, 10, 17}), [(3, 4), (9, 11), (17, 18)]),
        (daily(100, range(9)) + daily(50, [9], (0, 12)), [(9.5, 31)]),
        (daily(19, [0]), [(1, 31)]),
        (daily(19, [0], (9, 17)), [(1, 31)]),
        (daily(1, range(10), (9, 10)), [(10, 31)]),
        (office(range(12)), [(12, 31)]),
        (office(range(31)), []),
        (office(range(31), weekend=(5, 6)), []),
        (daily(42, [day for day in range(31) if day % 7 not in (6, 0)]), []),
        (daily(2100, [12], (3, 15)), [(0, 12), (13, 31)]),
        ([*daily(2000, [12], (3, 15)), 25 * DAY], []),
        (daily(50, [12], (3, 4)), []),
        ([2 * HOUR, 3 * DAY, 9.5 * DAY], []),
        ([HOUR], []),
        ([], []),
    ],
)
@pytest.mark.parametrize("repeats", [1, 5])
def test_gaps(tmp_path, times, gaps, repeats):
    repeated = [time + second for time in times for second in range(repeats)]
    coverage = trail_of(tmp_path, {"time": repeated}, NO_ATTACKS, complete=False).coverage
    found = [(start.isoformat(), end.isoformat()) for start, end in coverage.gaps]
    assert found == [(at(start * DAY), at(end * DAY)) for start, end in gaps]
    assert coverage.days.sum() == pytest.approx(31 - sum(end - start for start, end in gaps))


@pytest.mark.parametrize(("first", "last"), [(0, 28), (140, 168)])
def test_a_busy_log_with_a_weekend_day_of_its_week_is_not_taken_for_the_whole(
    tmp_path, first, last
):
    alerts = {"time": np.arange(first * HOUR, last * HOUR, 600)}
    with pytest.raises(InputError, match="within two of the period's 7 days"):
        trail_of(tmp_path, alerts, NO_ATTACKS, days=7)
    trail = trail_of(tmp_path, alerts, NO_ATTACKS, days=7, complete=False)
    assert trail.coverage.days.sum() == pytest.approx(28 / 24)


def test_a_lone_storm_is_not_guessed_to_be_a_cut_export(tmp_path):
    storm = {"time": daily(200, [12], (3, 15))}
    with pytest.raises(InputError, match=r"alerts\.csv: .* give it complete = true"):
        trail_of(tmp_path, storm, NO_ATTACKS)
    assert trail_of(tmp_path, storm, NO_ATTACKS, complete=True).coverage.days.sum() == 31
    audited = {"d": {"alerts": {"file": "alerts.csv", "format": "table"}}}
    evidence = evidence_of(tmp_path, audited, "2026-03", truth={"windows": "windows.csv"})
    assert evidence.trails["d"].coverage.days.sum() == 1


def test_a_log_of_true_alerts_is_covered_throughout(tmp_path):
    starts = daily(24, range(3))
    tests = {"start": starts, "end": starts, "victim": ["ws01"] * 72}
    trail = trail_of(tmp_path, {"time": starts, "host": ["ws01"] * 72}, tests)
    assert (trail.coverage.gaps, trail.coverage.days.sum()) == ((), pytest.approx(31 - 72 / 96))


def test_no_control_lies_in_a_gap(tmp_path):
    trail = trail_of(tmp_path, {"time": daily(480, range(5))}, {"start": [HOUR], "end": [HOUR]})
    assert trail.controls.score.tolist() == [1] * 4


@pytest.mark.parametrize("log", outages.LOGS)
def test_outages_are_found_and_seldom_invented(log):
    random = np.random.default_rng(2)
    assert sum(outages.invents_one(random, log, rate, 30) for rate in (1, 10, 100) * 20) <= 3
    assert sum(outages.finds_one(random, log, 100, 7) for _ in range(20)) >= 19
