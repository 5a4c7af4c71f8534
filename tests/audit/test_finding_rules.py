"""The rules of findings and test plans, on measurements that are given outright."""

from dataclasses import replace
from datetime import date, timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidesxl.audit.judging.judgement import judgement_of
from sidesxl.audit.judging.rolling import Pool
from sidesxl.audit.pages.charts import trend_chart
from sidesxl.audit.pages.first_page_tables import exceptions
from sidesxl.audit.pages.remarks import needed, remarks
from sidesxl.audit.pages.wording import shifts
from sidesxl.audit.record import (
    ARCHIVE_FORMAT,
    AlarmCount,
    AttackTest,
    Failure,
    Grade,
    Measurement,
    PastPeriod,
    RuleDays,
)
from sidesxl.model.period import Period
from sidesxl.model.policy import Limit

ENVIRONMENT = {"attacks_per_year": 2, "miss_cost": 900_000, "false_alarm_cost": 20}
JANUARY = Period.named("2026-01")
_MARKS = {"c": {}, "m": {}, "l": {"luck": 0.8}, "g": {"in_a_gap": True}}


def runs(label, letters, every=7, first=5, **more):
    """From Tuesday 6 January: caught, missed, lucky, missed in a gap, or - for not run."""
    start = JANUARY.bounds("UTC")[0] + timedelta(first)
    return [
        AttackTest(
            label,
            start + timedelta(every * n),
            1,
            int(mark in "cl"),
            name=label,
            **_MARKS[mark],
            **more,
        )
        for n, mark in enumerate(letters)
        if mark != "-"
    ]


def suite(weeks, size=6):
    return [run for n in range(size) for run in runs(f"s{n}", "c" * weeks)]


def judged(tests, months, plan=(), rules=None, skipped=None, **policy):
    """The judgement of each month from January. `rules` gives each rule's days from 1 January."""
    keys = {"environment": ENVIRONMENT, "policy": {"min_detection": 0.3} | policy, "detector": []}
    row = dict.fromkeys(("technique", "category", "tactic"))
    keys["test_plan"] = [{"label": name, "name": name} | row for name in plan]
    history, judgements = [], []
    for period in (Period.named(f"2026-{n:02}") for n in range(1, months + 1) if n != skipped):
        start, end = period.bounds("UTC")
        first, days = (period.first_day - JANUARY.first_day).days, (end - start).days
        found = Measurement(
            "SIEM",
            tests=[test for test in tests if start <= test.at < end],
            false_alarms=AlarmCount(days, days, None, [1] * days, [1] * days, period.first_day),
            rule_days=[RuleDays(k, "", v[first : first + days]) for k, v in (rules or {}).items()],
        )
        evidence = SimpleNamespace(
            rows=[],
            format=ARCHIVE_FORMAT,
            period=period.label,
            date=end.date(),
            zone="UTC",
            start=start,
            end=end,
            measurements=[found],
            history=[*history],
        )
        judgements.append(now := judgement_of(keys, evidence))
        failed = (c for c in now.criteria if c.status is Grade.FAIL)
        past = PastPeriod(period.label, ARCHIVE_FORMAT, [now.status], [found], {}, {})
        failures = [Failure(c.detector, c.criterion, c.category, c.limit) for c in failed]
        history.append(
            replace(past, findings=now.findings + now.accepted_findings, failures=failures)
        )
    return judgements


def kinds(judgement):
    return [str(each.kind) for each in judgement.findings]


@pytest.mark.parametrize(
    ("letters", "since"),
    [
        ("cccccmmm", date(2026, 2, 10)),
        ("ccccccmm", None),
        ("mmmmmmmm", None),
        ("cmcmcmmm", None),
        ("ccccmmmc", None),
        ("ccccmmml", date(2026, 2, 3)),
        ("llllmmmm", None),
        ("cccccmgm", None),
    ],
)
def test_a_test_is_lost_when_its_own_record_cannot_explain_its_misses(letters, since):
    found = judged(suite(8) + runs("x", letters), 2)[-1].findings
    assert [(each.kind, each.since) for each in found] == ([("lost_test", since)] if since else [])


@pytest.mark.parametrize(
    ("before", "now", "is_blind"),
    [("c", "mmm", True), ("c", "mm", False), ("m", "mmm", False), ("c", "cmmm", False)],
)
def test_a_kind_is_blind_after_three_fresh_misses_if_it_used_to_be_caught(before, now, is_blind):
    days = [5, *range(35, 35 + len(now))]
    fresh = [
        runs(f"x{day}", mark, first=day, category="scan")[0]
        for day, mark in zip(days, before + now, strict=True)
    ]
    assert kinds(judged(fresh, 2)[-1]) == ["blind_kind"] * is_blind


@pytest.mark.parametrize(
    ("tests", "count"),
    [
        (suite(8) + runs("x", "ccccc-cc"), 1),
        ([run for n in range(6) for run in runs(f"s{n}", "ccccc-cc")], 0),
        ([run for n in range(6) for run in runs(f"s{n}", "cccc--cc")], 6),
        (suite(8) + runs("new", "-----ccc"), 0),
        (suite(8) + runs("monthly", "cc", every=30), 0),
        (runs("daily", "c" * 50, 1) + runs("weekdays", "cccc--c" * 7 + "c", 1), 0),
        (runs("daily", "c" * 54, 1) + runs("x", "c" * 40 + "-" + "c" * 13, 1), 1),
    ],
    ids=["deleted", "holiday", "stopped", "new", "monthly", "weekends", "daily"],
)
def test_only_a_regular_test_can_be_left_out(tests, count):
    assert kinds(judged(tests, 2)[-1]) == ["not_run"] * count


def test_a_monthly_test_that_stops_stays_open_until_it_is_caught():
    months = judged(suite(30) + runs("x", "ccc--mc", every=30), 7)
    assert [len(each.findings) for each in months] == [0, 0, 0, 1, 1, 1, 0]
    assert months[5].findings[0].since == date(2026, 4, 1)


def test_tests_that_are_drawn_at_random_are_not_a_routine():
    random = np.random.default_rng(1)
    drawn = [
        runs(f"x{n}", "c", first=5 + 30 * month)[0]
        for month in range(12)
        for n in random.choice(24, 8, replace=False)
    ]
    assert not any(each.findings for each in judged(drawn, 12))


@pytest.mark.parametrize(
    ("days", "is_silent"),
    [
        ("1" * 52 + "0" * 7, True),
        ("1" * 53 + "0" * 6, False),
        ("100" * 15 + "0" * 14, False),
        ("0" * 20 + "1" * 10 + "0" * 29, False),
        ("1" * 31 + "?" * 28, False),
    ],
)
def test_a_rule_is_silent_after_a_week_if_it_fired_on_most_days(days, is_silent):
    rules = {"x": days, "other": "1" * 59}
    assert kinds(judged(suite(8), 2, rules=rules)[-1]) == ["silent_rule"] * is_silent
    assert kinds(judged(suite(8), 2, rules={"x": days})[-1]) == []


@pytest.mark.parametrize(
    ("criterion", "subject", "until", "left"),
    [
        ("blind_kind", "Scan", "2026-02-28", 0),
        ("blind_kind", "scan", "2026-02-27", 2),
        ("blind_kind", "worm", "2026-02-28", 2),
        ("lost_test", "t1046", "2026-02-28", 1),
        ("lost_test", "test x", "2026-02-28", 1),
        ("lost_test", None, "2026-02-28", 1),
    ],
)
def test_an_exception_accepts_what_it_names_while_it_lasts(criterion, subject, until, left):
    tests = suite(8) + runs("x", "ccccmmmm", category="scan", technique="T1046")
    accepted = {
        "criterion": criterion,
        "subject": subject,
        "until": until,
        "owner": "A",
        "reason": "B",
    }
    now = judged(tests, 2, exception=[accepted])[-1]
    assert (len(now.findings), now.status) == (left, "pass_with_findings" if left else "pass")
    assert judged(tests, 2, exception=[accepted], min_category_detection=0.1)[-1].status == "fail"


def test_a_failure_stands_until_later_tests_meet_the_limit():
    letters = {5: "mmmmmmmm", 40: "", 65: "cm", 95: "ccc"}
    tests = [
        runs(f"{day} {n}", mark, first=day)[0]
        for day in letters
        for n, mark in enumerate(letters[day])
    ]
    statuses = [each.status for each in judged(tests, 4, min_detection=0.55)]
    assert statuses == ["fail", "fail", "fail", "insufficient"]


@pytest.mark.parametrize(
    ("caught", "missed", "status"),
    [
        (18, 2, "pass"),
        (14, 6, "pass"),
        (13, 7, "fail"),
        (14, 0, "pass_with_findings"),
        (13, 0, "fail"),
    ],
)
def test_a_plan_of_twenty_is_judged_with_no_interval(caught, missed, status):
    tests = [runs(f"p{n}", mark)[0] for n, mark in enumerate("c" * caught + "m" * missed)]
    tests += runs("outside the plan", "mmm")
    (now,) = judged(tests, 1, plan=[f"p{n}" for n in range(20)], min_detection=0.7)
    assert (now.status, now.criteria[0].interval) == (status, pytest.approx((caught / 20,) * 2))


def test_a_planned_test_carries_over_for_as_long_as_the_policy_allows():
    tests = runs("weekly", "c" * 13) + runs("quarterly", "c")
    months = judged(tests, 3, plan=["weekly", "quarterly"], max_evidence_age_days=60)
    assert [(each.criteria[0].value, kinds(each)) for each in months] == [
        (1, []),
        (1, []),
        (0.5, ["not_run"]),
    ]


def test_a_plan_that_matches_no_test_settles_nothing():
    (now,) = judged(suite(4), 1, plan=["misspelt"])
    assert (now.status, now.criteria[-1].lack) == ("insufficient", "not_of_the_plan")


@settings(max_examples=12)
@given(
    st.sampled_from([0.3, 0.5, 0.7]),
    st.booleans(),
    st.booleans(),
    st.text("cm", min_size=5, max_size=5),
)
def test_running_a_lost_test_never_helps_less_than_skipping_it(
    least, by_kind, has_a_plan, outcomes
):
    def rank(march):
        lost = [run for x in "xyz" for run in runs(x, f"ccccmmmm{march}", category="scan")]
        policy = {"min_category_detection": least} if by_kind else {}
        plan = [*"xyz", *(f"s{n}" for n in range(9))] * has_a_plan
        status = judged(suite(13, 9) + lost, 3, plan, min_detection=least, **policy)[-1].status
        return list(Grade).index(status)

    assert rank(outcomes) >= rank("-----")


@pytest.mark.parametrize("plan", [(), ("x", *(f"s{n}" for n in range(30)))])
def test_a_window_that_is_stretched_until_luck_catches_it_is_no_catch(plan):
    tests = suite(4, 30) + [replace(run, controls=20) for run in runs("x", "llll")]
    january = judged(tests, 1, plan, min_detection=0.98)[0]
    caught = january.criteria[0]
    assert (caught.status, caught.value) == (Grade.INSUFFICIENT, pytest.approx(30 / 31))
    assert "does not count 4 runs that a false alarm" in remarks(january)[0]


def stretched(count):
    return [replace(run, controls=20) for n in range(count) for run in runs(f"x{n}", "l")]


def labels(tests):
    return sorted({test.label for test in tests})


def says(judgement, words):
    return any(words in line for line in remarks(judgement))


@pytest.mark.parametrize("lucky", [10, 20, 25])
def test_stretching_most_windows_does_not_pass_a_plan(lucky):
    tests = suite(1, 30 - lucky) + stretched(lucky)
    caught = judged(tests, 1, labels(tests), min_detection=0.9)[0].criteria[0]
    assert (caught.status, caught.value) == (Grade.INSUFFICIENT, pytest.approx(1 - lucky / 30))


def test_lucky_catches_that_carry_over_are_still_named():
    tests = suite(1, 5) + stretched(1)
    february = judged(tests, 2, labels(tests), min_detection=0.9, max_evidence_age_days=90)[-1]
    assert says(february, "does not count 1 run")
    assert "may be luck" in needed(february.criteria[0], february)


def test_luck_is_not_blamed_where_the_tests_are_too_few_anyway():
    january = judged(suite(1, 4) + stretched(1), 1, min_detection=0.7)[0]
    assert "holds 5 different tests" in needed(january.criteria[0], january)


def test_tests_outside_the_plan_are_not_said_to_move_its_result():
    others = stretched(1) + runs("y", "mccccc", every=1)
    assert remarks(judged(suite(4) + others, 1, labels(suite(4)))[0]) == []


def test_an_exception_for_one_kind_accepts_no_other():
    tests = [run for kind in ("Impact", "Discovery") for run in runs(kind, "m", category=kind)]
    accepted = {"owner": "CISO", "until": "2027-01-01", "reason": "Known", "subject": "impact"}
    january = judged(
        tests + suite(1),
        1,
        labels(tests + suite(1)),
        min_category_detection={"Impact": 0.5, "Discovery": 0.5},
        exception=[accepted | {"criterion": "min_category_detection"}],
    )[0]
    owners = {row[1][0]: row[2][0] for row in exceptions(january).shown()}
    assert owners == {"Caught: Impact": "CISO", "Caught: Discovery": "Not assigned"}


def test_a_plan_takes_luck_out_of_the_test_that_had_it():
    blind = [replace(run, luck=0.25, controls=20) for run in runs("x", "cmmm")]
    assert Pool((*suite(4, 3), *blind), is_a_plan=True).miss_rate.value == pytest.approx(1 / 4)


@pytest.mark.parametrize("rerun", [["x"], ["x", *(f"s{n}" for n in range(6))]])
def test_reruns_that_raise_the_result_are_named(rerun):
    tests = suite(13) + runs("x", "ccccmmmmmmmmc")
    extra = [run for label in rerun for run in runs(label, "ccc", every=1, first=55)]
    _, february, march = judged(tests + extra, 3)
    assert "Reruns raised the result. 1 test ran more often" in remarks(february)[0]
    assert not any(says(month, "Reruns") for month in (march, *judged(tests, 3)))


@pytest.mark.parametrize("month", [0, 1, 2])
def test_one_rerun_of_a_monthly_test_is_named(month):
    tests = [run for n in range(6) for run in runs(f"s{n}", "ccc", every=30)]
    tests += runs("x", "c" * month + "m", every=30) + runs("x", "c", first=7 + 30 * month)
    assert says(judged(tests, month + 1)[-1], "0 of 1 usual runs caught and 1 of 1 extra")


@pytest.mark.parametrize(
    "tests",
    [
        pytest.param(suite(17) + runs("x", "c" * 13 + "mcccc", first=0), id="fifth Thursday"),
        pytest.param(
            [run for name in "xyz" for run in runs(name, "-" * 10 + "ccmcccc", first=8)],
            id="begun in the middle of March",
        ),
        pytest.param(
            [run for name in "abcde" for run in runs(name, "c", first=95)]
            + runs("x", "mccc", first=95)
            + runs("y", "cccc", first=95),
            id="new, among tests that run once",
        ),
    ],
)
def test_a_weekly_test_that_keeps_its_day_is_no_rerun(tests):
    assert not says(judged(tests, 4)[-1], "Reruns")


def test_a_skipped_month_does_not_hide_a_test_that_stopped():
    assert kinds(judged(suite(17) + runs("x", "c" * 8), 4, skipped=3)[-1]) == ["not_run"]


def test_variants_of_one_technique_are_not_fresh_tests():
    variants = Pool(
        tuple(
            AttackTest(f"{id} {n}", None, 1, 1, technique=id, variant_of=id)
            for id in ("T1046", "T1047")
            for n in range(10)
        )
    )
    assert variants.miss_rate.high == pytest.approx(1 - 0.05 ** (1 / 2))
    assert variants.of_category("T1046").miss_rate.high == pytest.approx(1 - 0.05 ** (1 / 10))


@pytest.mark.parametrize(
    ("letters", "broken", "since"),
    [
        ("ccccccmm", 6, date(2026, 2, 17)),
        ("ccccccmm", 2, None),
        ("cccccccm", 10, date(2026, 2, 24)),
        ("cccccccm", 3, None),
        ("ccccccgg", 6, None),
        ("cccccmmc", 6, None),
    ],
)
def test_many_tests_that_are_missed_at_once_are_lost_sooner(letters, broken, since):
    tests = suite(8, 12 - broken) + [run for n in range(broken) for run in runs(f"x{n}", letters)]
    found = [(each.kind, each.since) for each in judged(tests, 2)[-1].findings]
    assert found == ([("lost_test", since)] * broken if since else [])


@pytest.mark.parametrize("has_a_plan", [False, True])
def test_the_trend_of_a_plan_has_no_interval(has_a_plan):
    plan = ["s0", "s1", "x"] if has_a_plan else []
    february = judged(suite(8, 2) + runs("x", "ccccmccc"), 2, plan)[-1]
    points = february.trends["SIEM"][Limit.MIN_DETECTION]
    whiskers = trend_chart(Limit.MIN_DETECTION, points, 0.3, ()).lines[0].whiskers
    assert (points[-1].value, bool(whiskers)) == (pytest.approx(11 / 12), not has_a_plan)
    assert ("attacks caught did not change" in " ".join(shifts(february, "SIEM"))) != has_a_plan
