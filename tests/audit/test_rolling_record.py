"""Detection with few tests a month."""

from datetime import timedelta
from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import sidesxl
from sidesxl.audit.judging.criteria import AuditCriterion
from sidesxl.audit.judging.rolling import Pool
from sidesxl.audit.measuring.attack_tests import bundled
from sidesxl.audit.pages.wording import shown
from sidesxl.audit.record import AttackTest, Grade
from sidesxl.model.policy import Limit

from audits import (
    LOG,
    arguments,
    criteria,
    days_of,
    first_page,
    leave_pages_blank,
    pages,
    steady,
    stored,
    write_log,
    write_plain_study,
)


@pytest.fixture
def months(run, tmp_path, monkeypatch):
    """Audits a month for each count of five tests caught, and gives the statuses."""

    def statuses(*caught, policy="min_detection = 0.7", tried=5, **more):
        write_plain_study(tmp_path, policy)
        labels = [f"2026-{month:02}" for month in range(1, len(caught) + 1)]
        for label, count in zip(labels, caught, strict=True):
            write_log(tmp_path, label, count or 0, 0 if count is None else tried, **more)
        with monkeypatch.context() as patch:
            leave_pages_blank(patch)
            outcome = run(*arguments(f"{labels[0]}..{labels[-1]}"))
        assert outcome.status in (0, 3, 4), outcome.err
        return "".join(stored(tmp_path, label)["policy"]["status"][0] for label in labels)

    return statuses


def test_a_healthy_team_passes_once_its_record_is_long_enough(months, tmp_path):
    assert months(5, 5, 5, 4, 5, 4) == "ippppp"
    found = criteria(tmp_path, "2026-06")["min_detection"]
    assert (found["own"], found["trials"]) == (pytest.approx(0.8), 30)
    assert found["interval"] == pytest.approx(binomtest(28, 30).proportion_ci(), abs=1e-3)


def test_a_young_record_is_not_said_to_be_a_year_long(months, tmp_path):
    months(4, 4, 4, 4)
    labels = ("2026-01", "2026-02", "2026-04")
    assert [criteria(tmp_path, label)["min_detection"]["periods"] for label in labels] == [1, 2, 4]


def test_a_good_record_does_not_carry_a_bad_month(months):
    assert months(5, 5, 5, 5, 5, 2, 0) == "ippppif"


def test_a_perfect_month_is_not_blamed_for_a_bad_one_before_it(run, months):
    assert months(*[8] * 7, 1, 6, 8, tried=8)[-1] == "i"
    said = run(*arguments("2026-10")).out
    assert "the results of the last 3 months taken together do not" in said


def test_repeats_are_not_fresh_evidence(months, tmp_path):
    assert months(5, 5, 5, 5, name="the same") == "iiii"
    assert criteria(tmp_path, "2026-04")["min_detection"]["trials"] == 5


def test_tests_without_names_are_fresh_each_month(run, months, tmp_path):
    months(5, 5, 5)
    for path in tmp_path.glob("tests-*"):
        path.write_text("\n".join(row.partition(",")[2] for row in path.read_text().splitlines()))
    run(*arguments("2026-01..2026-03"))
    assert criteria(tmp_path, "2026-03")["min_detection"]["trials"] == 15


def test_a_test_carries_over_while_it_is_young_enough(months):
    policy = "min_detection = 0.7\nmax_false_alarms_per_day = 30\nmax_evidence_age_days = 100"
    assert months(20, None, None, None, policy=policy, tried=20) == "pppf"


def test_a_test_carries_over_only_where_the_policy_allows(months):
    assert months(20, None, tried=20) == "pi"


@pytest.mark.parametrize(("caught", "status"), [(20, 0), (5, 3)])
def test_a_test_carries_over_from_a_month_that_was_not_audited(run, tmp_path, caught, status):
    write_plain_study(tmp_path, "min_detection = 0.7\nmax_evidence_age_days = 100")
    write_log(tmp_path, "2026-10", caught)
    write_log(tmp_path, "2026-11", 0, 0)
    assert run(*arguments("2026-11")).status == status
    assert "That of 20 October 2026 carries over" in first_page(tmp_path, "2026-11")
    assert run("verify", "archive", "--study", "study.toml").status == 0
    write_log(tmp_path, "2026-10", 12)
    assert run("verify", "archive", "--study", "study.toml").status == 3


def test_a_dated_trial_carries_over_and_counts_once(run, tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    trial = (
        "tested_on = 2026-10-12\ntrial = { caught = 9, tried = 10, false_alarms = 9, days = 30 }"
    )
    write_plain_study(tmp_path, "min_detection = 0.5\nmax_evidence_age_days = 100", trial)
    assert run(*arguments("2026-10..2026-12")).status == 0
    assert criteria(tmp_path, "2026-12")["min_detection"]["trials"] == 10


@pytest.mark.parametrize("limit", ["min_detection = 0.6", "max_seconds_to_detect = 3000"])
@pytest.mark.parametrize("a_day", [30, 100])
def test_a_siem_that_alerts_at_random_never_passes(run, tmp_path, monkeypatch, limit, a_day):
    leave_pages_blank(monkeypatch)
    write_plain_study(tmp_path, limit)
    random = np.random.default_rng(a_day)
    for period in ("2026-01", "2026-02"):
        days = days_of(period)
        write_log(
            tmp_path,
            period,
            0,
            0,
            [days[0] + timedelta(t) for t in random.uniform(0, 28, 28 * a_day)],
        )
        rows = [
            f"{day},{day + timedelta(hours=n % 20)},{day + timedelta(hours=n % 20 + 1)}"
            for n, day in enumerate(days[:25])
        ]
        (tmp_path / f"tests-{period}.csv").write_text("\n".join(["name,start,end", *rows]))
        assert run(*arguments(period)).status in (3, 4)
        assert stored(tmp_path, period)["detectors"][0]["counts"]["tp"] >= 13


def test_capability_and_cost_are_those_of_the_report(months, tmp_path):
    policy = "min_cid = 0.1\nmin_ppv = 0.0001\nmax_annual_cost = 900000"
    assert months(36, policy=policy, tried=40) == "p"
    found = criteria(tmp_path, "2026-01")
    a_day = 31 * 12 / (31 - 40 * 20 / 1440)  # Each test takes 20 minutes out of the month.
    wanted = {
        "max_annual_cost": 2 * 0.1 * 900_000 + 365 * a_day * 20,
        "min_ppv": 1.8 / (1.8 + 365 * a_day),
        "min_cid": sidesxl.cid(2 / 365 / 86_400, a_day / 86_400, 0.1),
    }
    assert {key: found[key]["value"] for key in wanted} == pytest.approx(wanted)


KINDS = [f"T1{n:03}" for n in range(1, 41)]


def test_forty_techniques_neither_drown_the_page_nor_hold_a_healthy_team_back(run, tmp_path):
    write_plain_study(tmp_path, "min_category_detection = 0.6")
    write_log(tmp_path, "2026-01", 37, 40, kinds=KINDS)
    assert run(*arguments("2026-01")).status == 0
    first, *others = pages(tmp_path, "2026-01")
    assert ("40 had too few tests" in first, "Reviewed by" in first, first.count("T10")) == (
        True,
        True,
        3,
    )
    assert "Every test of T1038, T1039 and T1040 was missed" in first
    assert all(kind in " ".join(others) for kind in KINDS)


def test_thin_kinds_do_not_let_a_blind_detector_pass(months):
    assert months(4, policy="min_category_detection = 0.6", tried=40, kinds=KINDS) == "f"


def test_a_named_kind_must_be_shown_and_a_blind_one_fails(months):
    policy = "min_category_detection = { Exfiltration = 0.6 }"
    assert months(20, policy=policy, tried=20) == "i"
    kinds = ["scan"] * 30 + ["exfiltration"] * 6
    assert months(30, policy="min_category_detection = 0.6", tried=36, kinds=kinds) == "f"


def test_every_test_is_listed_and_the_advice_is_in_money(run, tmp_path):
    write_plain_study(
        tmp_path, "min_detection = 0.1", LOG.replace(" }", ', disposition = "closed" }')
    )
    write_log(tmp_path, "2026-01", 2, 3, kinds=["T1003.001"])
    path, days = tmp_path / "alerts-2026-01.csv", days_of("2026-01")
    rows = [f"{row},False Positive" for row in path.read_text().splitlines()[1:]]
    rows += [f"{time.isoformat()},mail,Ransomware,True Positive" for time in steady(days, 20)]
    rows += [
        f"{day.isoformat()},mail,Port scan,{'True' if day.day < 5 else 'False'} Positive"
        for day in days
    ]
    path.write_text("\n".join(["time,host,rule,closed", *rows]))
    run(*arguments("2026-01"))
    text = " ".join(pages(tmp_path, "2026-01"))
    for test in (
        "01-01 09:16 T1003.001 LSASS Memory Caught 60 s",
        "01-02 09:16 T1003.001 LSASS Memory Caught 60 s",
        "01-03 09:16 T1003.001 LSASS Memory Missed",
    ):
        assert test in text
    assert "would save about 87,700 a year" in text  # 372 in 31 days less an hour, at 20 each.
    (found,) = stored(tmp_path, "2026-01")["detectors"]
    assert found["counts"]["fp"] == 12 * 31 + 27
    assert [(r["rule"], r["attacks_lost"], r["real_incidents"]) for r in found["noisy_rules"]] == [
        ("Rule 1: Unusual user agent", 0, 0),
        ("Rule 2: Port scan", 2, 4),
    ]


def timed(delays):
    return Pool(
        tuple(
            AttackTest(str(n), None, 1, int(s != inf), seconds=None if s == inf else s)
            for n, s in enumerate(delays)
        )
    )


def test_the_median_delay_has_the_tabulated_ranks():
    assert timed(range(1, 21)).median_delay() == (11, (6, 15))
    assert timed([1, 2, inf]).median_delay() == (2, (0, inf))
    # Eight catches with no delay on record are like the two that have one.
    assert timed([5, 7, *[None] * 8, inf, inf]).median_delay()[0] == 7


@given(st.lists(st.booleans(), min_size=1, max_size=12), st.integers(0, 11), st.integers(1, 30))
def test_repeating_a_test_changes_nothing(outcomes, which, times):
    runs = tuple(AttackTest(str(n), None, 1, int(caught)) for n, caught in enumerate(outcomes))
    assert Pool(runs + (runs[which % len(runs)],) * times).miss_rate == Pool(runs).miss_rate


def test_tests_that_are_too_many_to_list_keep_their_figures():
    runs = [
        AttackTest(str(n // 2), None, 1, int(n % 7 > 0), category=f"{n % 3}") for n in range(4200)
    ]
    few = Pool(tuple(bundled(runs)))
    assert (len(few.runs), few.caught, few.trials) == (6, 3600, pytest.approx(2100))
    assert few.miss_rate.high == pytest.approx(Pool(tuple(runs)).miss_rate.high)


def test_a_pass_that_rests_on_earlier_months_says_so(run, months):
    assert months(5, 5, 5, 5, 5, 3)[-1] == "p"
    assert "This month alone gave 60%, which misses the limit" in run(*arguments("2026-06")).out
    assert "alone" not in run(*arguments("2026-05")).out


def test_a_fail_gives_its_figure_and_the_months_own(run, months):
    assert months(0, 2, 4)[-1] == "f"
    said = run(*arguments("2026-03")).out
    assert "over 3 months is 40%, and the policy asks for at least 70%" in said
    assert "This month alone gave 80%" in said


@pytest.mark.parametrize(
    ("value", "text"), [(0.834, "83%"), (0.6957, "69.6%"), (0.70003, "70.003%"), (0.7, "70%")]
)
def test_a_figure_never_reads_as_the_limit_that_it_misses(value, text):
    criterion = AuditCriterion("SIEM", Limit.MIN_DETECTION, None, 0.7, Grade.PASS)
    assert shown(criterion, value) == text
