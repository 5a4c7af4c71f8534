"""The rules of "How a period is judged", on measurements that are given outright.

The month being judged is June 2026, with 30 days. For a limit of 70%, the exact limits make 9 of 9
the smallest test that passes (71.7%), while 0 of 5 fails (45.1%) and 1 of 5 does not (71.6%).
"""

from dataclasses import astuple, replace
from datetime import UTC, date, datetime
from itertools import count
from math import inf, isnan, nan
from types import SimpleNamespace

import pytest
from pytest import approx
from scipy.stats import binomtest

from sidesxl.audit.judging.estimates import Estimate
from sidesxl.audit.judging.judgement import judgement_of
from sidesxl.audit.judging.policy_changes import (
    changes_between,
    differences,
    labelled_assumptions,
    limits_of,
)
from sidesxl.audit.judging.rolling import Pool, RollingRecord, first_remembered, pooled_alarms
from sidesxl.audit.record import (
    ARCHIVE_FORMAT,
    AlarmCount,
    AttackTest,
    Measurement,
    PastPeriod,
    Tally,
    Uptime,
)
from sidesxl.model.codes import NoteCode
from sidesxl.model.kinds import Kind
from sidesxl.model.period import Period
from sidesxl.model.policy import Limit

import exact

JUNE = Period.named("2026-06")
ENVIRONMENT = {"attacks_per_year": 365, "miss_cost": 1000, "false_alarm_cost": 2}
NOISE = "max_false_alarms_per_day"
QUIET, LOUD = [4] * 30, [40] * 30
STORMY = [4] * 10 + [400] + [4] * 19
FAULT = NoteCode.TIME_SHIFT
_LABELS = count()


def attacks(caught, tried=5, **more):
    return [AttackTest(str(next(_LABELS)), None, 1, int(n < caught), **more) for n in range(tried)]


def on(month, day, tests):
    return [replace(test, at=datetime(2026, month, day, tzinfo=UTC)) for test in tests]


def month(tests=None, days=None, **more):
    """`days` holds the false alarms of each day."""
    alarms = days and AlarmCount(sum(days), len(days), None, days, [1.0] * len(days))
    found = Measurement(
        "SIEM", Kind.ALERTS, None, attacks(9, 9) if tests is None else tests, alarms
    )
    return replace(found, **more)


def dated(*months):
    """The months up to June, each with its period."""
    for period, found in zip(JUNE.back(len(months) - 1).through(JUNE), months, strict=True):
        alarms = found.false_alarms and replace(found.false_alarms, first_day=period.first_day)
        yield period, replace(found, false_alarms=alarms)


def judgement(*months, **policy):
    *earlier, (_, now) = dated(*months)
    start, end = JUNE.bounds("UTC")
    history = [PastPeriod(p.label, ARCHIVE_FORMAT, [], [found], {}, {}) for p, found in earlier]
    evidence = SimpleNamespace(
        rows=[],
        format=ARCHIVE_FORMAT,
        period=JUNE.label,
        zone="UTC",
        start=start,
        end=end,
        measurements=[now],
        history=history,
    )
    return judgement_of({"environment": ENVIRONMENT, "policy": policy, "detector": []}, evidence)


def judged(*months, **policy):
    """The criteria, by their kind of attack or else their key."""
    return {c.category or c.criterion: c for c in judgement(*months, **policy).criteria}


def said(criterion):
    return f"{criterion.status} {criterion.lack or ''}".strip()


@pytest.mark.parametrize(
    ("interval", "as_floor", "as_ceiling"),
    [
        ((5, 6), "pass", "insufficient"),
        ((4, 5), "insufficient", "pass"),
        ((3, 4.99), "fail", "pass"),
        ((5.01, 6), "pass", "fail"),
        ((nan, 6), "insufficient", "insufficient"),
        ((4, nan), "insufficient", "insufficient"),
    ],
)
def test_the_whole_interval_must_lie_on_one_side_of_the_limit(interval, as_floor, as_ceiling):
    found = Estimate(5, interval)
    assert found.grade(Limit.MIN_CID, 5) == as_floor
    assert found.grade(Limit.MAX_ANNUAL_COST, 5) == as_ceiling


@pytest.mark.parametrize(
    ("caught", "result", "periods", "value"),
    [
        ([5], "insufficient more_tests", 1, 1),
        ([0], "fail", 1, 0),
        ([1], "insufficient more_tests", 1, 0.2),
        ([1, 1], "fail", 2, 0.2),
        ([0, 5, 5, 5], "pass", 3, 1),
        ([5, 5, 5, 5, 5, 3], "pass", 6, 28 / 30),
        ([5, 5, 5, 5, 5, 2], "insufficient slipped", 1, 0.4),
        ([5] * 9 + [2, 3, 5], "insufficient slipped", 3, 10 / 15),
        ([4, 4, 4, 4], "insufficient more_tests", 4, 0.8),
        ([0] * 9 + [4, 4, 4], "fail", 12, 0.2),
        ([0] + [4] * 12, "insufficient more_tests", 12, 0.8),
    ],
)
def test_the_shortest_span_that_settles_detection_decides(caught, result, periods, value):
    found = judged(*(month(attacks(n)) for n in caught), min_detection=0.7)["min_detection"]
    assert (said(found), found.periods, found.trials) == (result, periods, 5 * periods)
    assert (found.value, found.own) == approx((value, caught[-1] / 5))
    assert found.previous == approx(caught[-2] / 5 if len(caught) > 1 else nan, nan_ok=True)


def test_the_latest_period_may_fall_short_by_half_a_test_and_no_more():
    months = month(attacks(99, 99)), month(attacks(3))
    assert [judgement(*months, min_detection=x).status for x in (0.7, 0.701)] == [
        "pass",
        "insufficient",
    ]


@pytest.mark.parametrize("change", [{"threshold": 3}, {"kind": Kind.TRIAL}, {"fault": FAULT}])
def test_another_setting_or_faulty_evidence_is_no_part_of_the_record(change):
    found = judged(month(**change), month(attacks(5)), min_detection=0.7)["min_detection"]
    assert (found.status, found.trials) == ("insufficient", 5)


def test_catches_that_may_all_be_luck_never_pass():
    lucky = month(attacks(5, luck=0.8, controls=20))
    assert (
        said(judged(month(attacks(99, 99)), lucky, min_detection=0.05)["min_detection"])
        == "insufficient luck"
    )


@pytest.mark.parametrize(
    ("months", "result", "day"),
    [
        ([QUIET], "pass", None),
        ([[4] * 29 + [12]], "pass", None),
        ([LOUD], "fail", None),
        ([[40] * 29 + [100]], "fail", None),
        ([None], "insufficient no_false_alarms", None),
        ([QUIET, None], "insufficient no_false_alarms", None),
        ([LOUD, LOUD, QUIET], "pass", None),
        ([LOUD, LOUD, [10] * 30], "insufficient unsteady", None),
        ([QUIET, QUIET, [11] * 30], "insufficient unsteady", None),
        ([LOUD, LOUD, [11] * 30], "fail", None),
        ([QUIET, QUIET, [10] * 30], "pass", None),
        ([STORMY], "insufficient unsteady", date(2026, 6, 11)),
        ([[100] + [4] * 29], "insufficient unsteady", date(2026, 6, 1)),
        ([[10] * 29 + [21]], "insufficient unsteady", date(2026, 6, 30)),
        ([[10] * 29 + [20]], "insufficient unsteady", None),
        ([[9] * 29 + [30]], "insufficient unsteady", None),
        ([[1, 1, 90]], "insufficient unsteady", date(2026, 6, 3)),
        ([STORMY, QUIET], "pass", None),
        ([STORMY, STORMY, QUIET], "insufficient storms", None),
        ([STORMY, STORMY, STORMY, QUIET], "insufficient storms", None),
        ([STORMY, STORMY, QUIET, QUIET, QUIET], "pass", None),
    ],
)
def test_false_alarms_against_a_limit_of_ten_a_day(months, result, day):
    found = judged(*(month(days=days) for days in months), max_false_alarms_per_day=10)[NOISE]
    assert (said(found), found.deciding_day) == (result, day)
    assert isnan(found.trials)


@pytest.mark.parametrize(
    ("days", "more", "status"),
    [
        ([150, 150], {}, "insufficient"),
        ([150, 151], {}, "fail"),
        ([90, 90, 90], {}, "fail"),
        ([150, 150], {"min_coverage": 0.06}, "fail"),
    ],
)
def test_under_three_days_fail_only_if_they_use_up_the_months_allowance(days, more, status):
    assert judged(month(days=days), max_false_alarms_per_day=10, **more)[NOISE].status == status


def test_under_three_days_fail_no_limit_that_rests_on_false_alarms():
    found = judged(month(attacks(0), [900, 900]), max_annual_cost=1, min_detection=0.7)
    assert (found["max_annual_cost"].status, found["min_detection"].status) == (
        "insufficient",
        "fail",
    )


def test_the_figures_that_join_detection_and_false_alarms():
    limits = {"min_ppv": 0.05, "min_cid": 0.01, "max_annual_cost": 1e4, "max_expected_cost": 1}
    found = judged(month(attacks(15, 20), QUIET), **limits)
    year = 365 * 0.25 * 1000 + 365 * 4 * 2
    assert found["min_ppv"].value == approx(0.75 / 4.75)
    assert found["min_cid"].value == approx(exact.cid(1 / 86_400, 4 / 86_399, 0.25))
    assert found["max_annual_cost"].value == approx(year)
    assert found["max_expected_cost"].value == approx(year / 2 / (365 * 86_400))
    assert [found[key].status for key in limits] == ["pass", "pass", "fail", "pass"]
    assert judged(month(attacks(0), [0] * 30), min_ppv=0.05)["min_ppv"].value == 0


@pytest.mark.parametrize(
    ("months", "evidence", "noise"),
    [
        ([month(days=LOUD)], "pass", "fail"),
        ([month([], LOUD)], "insufficient no_test", "fail"),
        ([month(), month([], LOUD)], "insufficient no_test", "fail"),
        ([month(on(5, 31, attacks(9, 9)), LOUD)], "insufficient old_test", "fail"),
        ([month(on(6, 1, attacks(9, 9)), LOUD)], "pass", "fail"),
        ([month(identity="a"), month(days=LOUD, identity="a")], "insufficient same_test", "fail"),
        ([month(identity="a"), month(days=LOUD, identity="b")], "pass", "fail"),
        ([month(identity="b"), month(days=LOUD, identity="a")], "pass", "fail"),
        ([month(days=LOUD, fault=FAULT)], "insufficient fault", "insufficient"),
        ([month([], LOUD, kind=Kind.COUNTS)], "insufficient no_test", "insufficient"),
    ],
)
def test_unusable_evidence_settles_only_false_alarms_that_were_counted_apart(
    months, evidence, noise
):
    found = judgement(*months, min_detection=0.7, max_false_alarms_per_day=10)
    detection = "pass" if evidence == "pass" else "insufficient"
    assert list(map(said, found.criteria)) == [detection, noise, evidence]
    assert found.status == noise
    assert found.unusable == (set() if evidence == "pass" else {"SIEM"})


@pytest.mark.parametrize(
    ("oldest", "change", "age", "evidence"),
    [
        (41, {}, "pass", "pass"),
        (40, {}, "pass", "pass"),
        (39, {}, "fail", "insufficient old_test"),
        (39, {"fault": FAULT}, "insufficient", "insufficient fault"),
        (39, {"tests": attacks(5), "identity": "a"}, "insufficient no_date", "pass"),
    ],
)
def test_a_test_of_forty_days_ago_carries_over_while_it_is_young_enough(
    oldest, change, age, evidence
):
    months = month(on(5, 22, attacks(9, 9))), replace(month([]), **change)
    found = judged(*months, min_detection=0.7, max_evidence_age_days=oldest)
    assert (said(found["max_evidence_age_days"]), said(found["evidence"])) == (age, evidence)
    assert (found["min_detection"].status == "pass") == (evidence == "pass")


@pytest.mark.parametrize(
    ("uptime", "share", "result"),
    [
        (Uptime(27), 0.9, "pass"),
        (Uptime(24), 0.8, "insufficient short_log"),
        (Uptime(18, planned_days=10), 0.9, "pass"),
        (Uptime(6, planned_days=24), 0.4, "insufficient short_log"),
    ],
)
def test_planned_outages_excuse_up_to_half_of_the_period(uptime, share, result):
    found = judged(month(uptime=uptime), min_detection=0.7)["min_coverage"]
    assert (found.value, said(found)) == (approx(share), result)


def test_a_trial_must_cover_the_period_only_if_false_alarms_are_limited():
    trial = month(days=QUIET, kind=Kind.TRIAL, uptime=Uptime(3))
    assert "min_coverage" not in judged(trial, min_detection=0.7)
    assert "min_coverage" in judged(trial, min_ppv=0.1)


def test_a_kind_that_the_policy_names_must_pass():
    scans = attacks(9, 9, category="Port scan")
    tests = [*scans, *attacks(0, technique="T1003"), *attacks(4, category="phishing")]
    limits = dict.fromkeys(["port-scan", "t1003", "phishing", "worm"], 0.7)
    found = judgement(
        month(attacks(2, category="phishing")), month(tests), min_category_detection=limits
    )
    assert [(c.category, said(c)) for c in found.shortfalls] == [
        ("t1003", "fail"),
        ("phishing", "insufficient more_tests"),
        ("worm", "insufficient untested_category"),
    ]
    assert (found.shortfalls[1].own, found.shortfalls[1].previous) == approx((0.8, 0.4))


@pytest.mark.parametrize("limits", [{"worm": 0.7}, {"*": 0.7}])
def test_kinds_cannot_be_judged_where_the_tests_have_none(limits):
    (found,) = judgement(month(), min_category_detection=limits).shortfalls
    assert said(found) == "insufficient no_categories"


@pytest.mark.parametrize(
    ("caught", "tried", "result", "is_binding"),
    [
        (0, 5, "fail", True),
        (3, 8, "insufficient", False),
        # The upper limit at 80% is 63.4% for 4 of 9, and 73.3% for 5 of 9.
        (4, 9, "insufficient more_tests", True),
        (5, 9, "insufficient", False),
    ],
)
def test_under_one_limit_a_kind_holds_back_only_if_it_fails_or_looks_low_in_a_fair_test(
    caught, tried, result, is_binding
):
    tests = attacks(40, 40, category="scan") + attacks(caught, tried, category="worm")
    named = attacks(0, 30, category="Insider")
    found = judged(month(tests + named), min_category_detection={"*": 0.7, "insider": 0})
    assert list(found) == ["insider", "*", "scan", "worm", "evidence"]
    assert (said(found["worm"]), found["worm"].is_binding) == (result, is_binding)
    assert (found["*"].status, found["*"].value) == ("pass", approx((40 + caught) / (40 + tried)))


def test_a_test_that_is_run_again_counts_once_with_the_mean_of_its_runs():
    runs = [AttackTest("a", None, 1, caught) for caught in (1, 0, 0, 0)]
    totals = AttackTest("b", None, 10, 8, trials=3, by_category={"scan": Tally(4, 3, 2)})
    pool = Pool((*runs, totals))
    assert (pool.trials, pool.attacks, pool.caught) == (4, 14, 9)
    assert pool.miss_rate.value == approx((0.75 + 3 * 0.2) / 4)
    assert (pool.of_category("Scan").trials, pool.of_category("Scan").miss_rate.value) == (2, 0.25)


def test_a_doubtful_miss_lowers_only_the_lower_limit():
    pool = Pool((*attacks(6, 8), *attacks(0, 2, in_doubt=True)))
    limits = binomtest(2, 10).proportion_ci().low, binomtest(4, 10).proportion_ci().high
    assert astuple(pool.miss_rate) == approx((0.4, *limits))


def test_luck_is_measured_on_every_control_window_and_taken_out():
    pool = Pool(tuple(attacks(8, 10, luck=0.2, controls=5)))
    assert astuple(pool.luck) == approx((0.2, *binomtest(10, 50).proportion_ci()))
    assert pool.miss_rate.value == approx(0.25)


def timed(*delays, **more):
    """A delay of None is a catch that was not timed, and an infinite one is a miss."""
    return [attacks(int(delay != inf), 1, seconds=delay, **more)[0] for delay in delays]


@pytest.mark.parametrize(
    ("tests", "median", "limits"),
    [
        # The published ranks of a median's limits: none for 5, 1 and 6 of 6, 5 and 13 of 17.
        (timed(5, 1, 4, 2, 3), 3, (0, inf)),
        (timed(*range(1, 7)), 4, (1, 6)),
        (timed(*range(1, 18)), 9, (5, 13)),
        (timed(1, 2, inf, inf, inf), inf, (0, inf)),
        (timed(1, 2, 3, None, None, None, inf, inf), 3, (0, inf)),
        (timed(*range(1, 7), *[None] * 11), 4, (1, 6)),
        (timed(*range(1, 7), luck=0.3, controls=9), 4, (1, inf)),
        (timed(*range(1, 18), luck=0.01, controls=9), 9, (5, 13)),
        (timed(7) * 5 + timed(1, 2), 2, (0, inf)),
    ],
)
def test_the_median_delay_and_its_limits(tests, median, limits):
    assert Pool(tuple(tests)).median_delay() == (median, limits)


@pytest.mark.parametrize(
    ("delays", "result"),
    [
        ([60] * 6, "pass"),
        ([61] * 6, "fail"),
        ([1] * 5, "insufficient more_tests"),
        ([None] * 6, "insufficient no_delays"),
    ],
)
def test_the_time_to_detect_against_a_limit_of_a_minute(delays, result):
    assert said(judgement(month(timed(*delays)), max_seconds_to_detect=60).criteria[0]) == result


def test_the_latest_period_is_given_the_earlier_of_two_middle_delays():
    months = month(timed(*[1] * 20)), month(timed(1, 2, 99, 99))
    assert judgement(*months, max_seconds_to_detect=60).status == "pass"


def test_only_false_alarms_that_are_counted_like_the_latest_are_pooled():
    by_event, total = AlarmCount(5, 10, clean=1000), AlarmCount(7, 20)
    daily, empty = month(days=[1, 2]).false_alarms, [AlarmCount(9, 0), AlarmCount(9, 1, clean=0)]
    pooled = pooled_alarms([by_event, total, daily, *empty])
    assert (pooled.alarms, pooled.days, pooled.by_day, isnan(pooled.clean)) == (10, 22, None, True)
    assert pooled_alarms([by_event, by_event, total, by_event]).clean == 3000
    assert pooled_alarms([total, AlarmCount(1, 0.5, clean=1)]).clean == 1
    assert pooled_alarms(empty) is None


def test_a_calm_span_leaves_out_the_noisiest_fifth_of_the_covered_days():
    alarms = AlarmCount(28, 4.1, None, [9, 2, 5, 0, 8, 4], [1, 0.1, 1, 0, 1, 1])
    span = RollingRecord.of([(JUNE, month(false_alarms=alarms))], "UTC").spans()[0]
    assert sorted(span.without_storms().false_alarms.by_day.counts) == [4, 5, 8, 9]


def test_the_record_reaches_back_a_year_and_the_trend_two():
    record = RollingRecord.of(dated(*(month(days=[n]) for n in range(14))), "UTC")
    found = [(s.periods, s.tests.trials, s.false_alarms.alarms) for s in record.spans()]
    assert found == [(1, 9, 13), (3, 27, 11 + 12 + 13), (12, 108, sum(range(2, 14)))]
    assert [span.false_alarms.alarms for span in record.earlier_alarms()] == list(range(2, 13))
    assert first_remembered(JUNE).label == "2024-07"
    assert first_remembered(Period.named("2026-03-31")).label == "2026-01-01"


def test_without_a_new_test_the_spans_go_back_from_the_last_but_not_beyond_a_year():
    record = RollingRecord.of(dated(*(month() for _ in range(12)), month([]), month([])), "UTC")
    assert [span.tests.trials for span in record.spans()] == [9, 27, 90]


def test_evidence_that_is_handed_in_again_counts_once():
    same = month(on(5, 22, attacks(5)), false_alarms=AlarmCount(7, 20))
    record = RollingRecord.of([(JUNE.previous, same), (JUNE, same)], "UTC")
    assert (len(record.tests), [period for period, _ in record.false_alarms]) == (5, [JUNE])


def test_a_trend_changes_only_where_the_intervals_lie_apart():
    results = [(40, QUIET), (38, [5] * 30), (10, LOUD), (40, [0] * 30)]
    months = [month(attacks(caught, 40), days) for caught, days in results]
    months.insert(2, month(days=LOUD, fault=FAULT))
    for points in judgement(*months, min_detection=0.7).trends["SIEM"].values():
        assert [point.change for point in points] == [None, "noise", None, "worse", "better"]


@pytest.mark.parametrize(("since", "change"), [(5, "better"), (6, "noise")])
def test_a_trend_compares_with_the_six_periods_before(since, change):
    months = month(attacks(0, 99)), *(month() for _ in range(since + 1))
    assert (
        judgement(*months, min_detection=0.7).trends["SIEM"]["min_detection"][-1].change == change
    )


def test_more_storms_are_no_change_in_the_detector():
    months = month(days=QUIET), month(days=[400, 4, 4, 4, 4] * 6)
    assert judgement(*months, min_detection=0.7).trends["SIEM"][NOISE][-1].change == "noise"


def test_changes_of_method_limits_and_assumptions_are_put_in_words():
    def past(format, assumptions, **policy):
        return PastPeriod("2026-05", format, [], [], limits_of({"policy": policy}), assumptions)

    then = past(1, {"currency": "€", "loss_range": [1000, 5000]}, min_detection=0.8)
    now = past(
        2, {"currency": "€"}, min_detection=0.6, min_category_detection={"*": 0.5, "worm": 1}
    )
    assert changes_between(now, now) == []
    assert changes_between(then, now) == [
        "The method changed: attacks and days are now counted, not minutes",
        "Least detection from 80% to 60%",
        "Least detection of every kind from none to 50%",
        "Least detection of worm from none to 100%",
        "Range of a missed attack's cost from €1,000–€5,000 to none",
    ]
    assert differences(
        {"evidence: A": "trial", "evidence: B": "trial"},
        {"evidence: B": "alerts", "evidence: C": "trial"},
    ) == ["A was removed", "Evidence for B from trial to alerts", "C was added"]


def test_the_assumptions_that_a_report_lists():
    keys = {
        "environment": {"currency": "€", "miss_cost": 900, "attacks_per_year": 1.2345678},
        "policy": {},
        "truth": {"tolerance_seconds": 5, "detect_within_seconds": 60},
        "detector": [{"name": "A", "alerts": {}, "threshold": 3}],
    }
    assert [value for _, value in labelled_assumptions(keys)] == [
        "€900",
        "1.234568",
        "60",
        "5",
        "3",
    ]


def test_an_earlier_periods_kinds_show_that_a_missing_kind_is_only_untested():
    months = month(attacks(5, category="scan")), month()
    found = judged(*months, min_category_detection={"worm": 0.7})
    assert said(found["worm"]) == "insufficient untested_category"


@pytest.mark.parametrize(("earlier", "fault"), [("a", None), ("b", FAULT)])
def test_no_date_is_asked_for_tests_that_are_repeated_or_faulty(earlier, fault):
    months = month(identity=earlier), month(identity="a", fault=fault)
    found = judged(*months, max_evidence_age_days=40)
    assert said(found["max_evidence_age_days"]) == "insufficient"
