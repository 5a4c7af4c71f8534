import numpy as np
import pytest
from scipy.stats import gamma, norm, t

from sidesxl.stats.bursts import DailyCounts, Totals, bursty_rate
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


def test_a_total_assumes_that_days_vary_by_half():
    rate = bursty_rate(Totals(1400, 14, 14))
    effective = 100**2 / (100 / 14 + 50**2 / 14)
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
