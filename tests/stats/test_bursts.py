from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy.stats import gamma, norm, sem, t

from sidesxl.stats.bursts import DailyCounts, Totals, bursty_rate, unseen_share
from sidesxl.stats.samplesize import days_to_show


def daily(counts, exposure=None):
    counts = np.asarray(counts, float)
    return DailyCounts(counts, np.ones(len(counts)) if exposure is None else np.asarray(exposure))


def limits(counts):
    rate = bursty_rate(*daily(counts).totals())
    return rate.low, rate.high


def test_the_limits_are_those_of_the_method_done_by_hand():
    def by_hand(counts):
        k, mean = len(counts), np.mean(counts)
        variance = max(np.var(counts, ddof=1), mean) / k
        effective = mean**2 / variance * (norm.ppf(0.975) / t.ppf(0.975, k - 1)) ** 2
        return mean * gamma.ppf([0.025, 0.975], [effective, effective + 1]) / effective

    counts = [31, 5, 40, 12, 90, 8, 22]
    assert limits(counts) == pytest.approx((by_hand(counts)[0], by_hand([*counts, 90])[1]))


def test_a_total_assumes_that_days_vary_by_their_average():
    rate = bursty_rate(Totals(1400, 14, 14))
    effective = 100**2 / (100 / 14 + 100**2 / 14)
    assert rate.high == pytest.approx(100 * gamma.ppf(0.975, effective + 1) / effective)


def test_none_seen_still_leaves_a_rate_possible():
    assert limits([0] * 10) == pytest.approx((0, -np.log(0.05) / 10))


def test_days_that_are_alike_give_a_wider_interval():
    counts = np.random.default_rng(0).poisson(np.linspace(10, 50, 30))
    shuffled = np.c_[counts[:15], counts[15:]].ravel()
    assert np.ptp(limits(counts)) > 1.5 * np.ptp(limits(shuffled))


def test_a_part_day_counts_for_its_share():
    assert bursty_rate(*daily([100, 100, 100, 25, 0], [1, 1, 1, 0.25, 0]).totals()).value == 100


def test_shared_bad_days_cancel_out_of_a_difference():
    storms = np.random.default_rng(2).permutation([20] * 27 + [500] * 3)
    assert daily(storms + 3).margin_over(daily(storms)) < 0.1 * np.ptp(limits(storms))


def test_bursty_months_are_covered():
    random = np.random.default_rng(3)
    months = (
        [random.geometric(0.1, random.poisson(2)).sum() for _ in range(30)] for _ in range(300)
    )
    assert np.mean([low <= 20 <= high for low, high in map(limits, months)]) >= 0.93


def test_a_planned_number_of_days_shows_the_limit_as_often_as_promised():
    days, random = int(days_to_show(10, 7, 0.8)), np.random.default_rng(4)
    trials = random.poisson(random.gamma(4, 7 / 4, (400, days)))
    assert np.mean([limits(counts)[1] <= 10 for counts in trials]) >= 0.77


def test_totals_by_hand():
    # At 4 a day the days expect 4, 4, 2 and 4, and so lie -3, -1, 1 and 3 away.
    seen, stormy = daily([1, 3, 9, 3, 7], [1, 1, 0, 0.5, 1]).totals()
    assert astuple(seen) == pytest.approx((14, 3.5, 4, 20, 4, (3 - 1 + 3) / 20, 0))
    assert (stormy.count, stormy.exposure, stormy.likeness) == (21, 4.5, seen.likeness)


def test_one_more_day_gives_the_totals_of_all_the_days():
    more = Totals(12, 3, 3, 14, 3, 0.2).plus_a_day(8)
    assert astuple(more) == pytest.approx((20, 4, 4, 4 * np.var([2, 3, 7, 8]), 4, 0.2, 0))


@pytest.mark.parametrize(
    ("days", "likeness", "worth"),
    [(30, -0.4, 30), (30, 0.2, 20), (20, 0.9, 7), (4, 0.5, 3), (3, 0, 3)],
)
def test_days_that_are_alike_count_as_fewer(days, likeness, worth):
    widening = (t.ppf(0.975, worth - 1) / norm.ppf(0.975)) ** 2
    totals = Totals(100, days, days, 900, days, likeness)
    assert totals.variance(100) == pytest.approx(900 * days / (worth - 1) * widening)
    assert replace(totals, squares=0).variance(100) == pytest.approx(100 * widening)


def test_two_days_vary_as_assumed_or_as_seen_whichever_is_more():
    assert daily([49, 51]).totals()[0].variance(100) == 100 + 100**2 / 2
    assert daily([0, 100]).totals()[0].variance(100) == 2 * np.var([0, 100], ddof=1)
    assert limits([49, 51]) == astuple(bursty_rate(Totals(100, 2, 2)))[1:]


def test_the_margin_of_a_difference_is_students():
    loud, quiet = np.array([90, 10, 70, 20, 60]), np.array([30, 5, 20, 20, 25])

    def upper(days):
        return t.interval(0.95, len(days) - 1, np.mean(days), sem(days))[1]

    wanted = max(upper(loud - quiet), upper([*(loud - quiet), 60])) - 30
    assert daily(loud).margin_over(daily(quiet)) == pytest.approx(wanted)
    assert daily([0] * 5).margin_over(daily([0] * 5)) == pytest.approx(t.ppf(0.975, 4) / 5)


@pytest.mark.parametrize(
    ("first", "second", "are_shared"),
    [
        ([1, 1, 0.5], [1, 1, 0.5], True),
        ([1, 1, 1, 1], [1, 1, 1, 1], True),
        ([1, 1, 0], [1, 1, 0], False),
        ([1, 1, 1], [1, 1, 0.5], False),
        ([1, 1, 1], [1, 1, 1, 1], False),
        ([1, 1, 1, 1], [1, 1, 1], False),
    ],
)
def test_pairing_takes_the_same_three_days_or_more(first, second, are_shared):
    assert daily(first, first).shares_days_with(daily(second, second)) is are_shared


def test_no_time_gives_no_rate():
    assert np.isnan(astuple(bursty_rate(*daily([5], [0]).totals()))).all()


def test_days_that_may_all_be_working_days_allow_for_a_silent_weekend():
    assert [days for days in range(1, 100) if unseen_share(days)] == [1, 2, 3, 4, 5, 10, 15, 20, 25]
    weekdays, quieter = (DailyCounts(np.full(10, n), np.ones(10), 2 / 7) for n in (700.0, 70.0))
    rate, as_whole_weeks = bursty_rate(*weekdays.totals()), limits([700] * 10)
    assert (rate.low, rate.high) == pytest.approx((as_whole_weeks[0] * 5 / 7, as_whole_weeks[1]))
    assert 630 * 2 / 7 < quieter.margin_over(weekdays) < 630 * 2 / 7 + 20
