"""How large a test must be, against counting upwards."""

from itertools import count
from math import ceil, hypot, isnan, log

import numpy as np
import pytest
from pytest import approx
from scipy.stats import beta, binom

from sidesxl.stats.bursts import DailyCounts, bursty_rate
from sidesxl.stats.samplesize import (
    days_to_separate,
    days_to_show,
    margin_to_detect,
    smallest,
    trials_to_separate,
    trials_to_show,
)


@pytest.mark.parametrize("start", [0, 1, 5])
def test_the_smallest_number_that_is_enough(start):
    for needed in [*range(20), 10**12]:
        assert smallest(lambda n, needed=needed: n >= needed, start) == max(needed, start)
    assert isnan(smallest(lambda n: False, start))


@pytest.mark.parametrize(("limit", "trials"), [(0.1, 29), (0.05, 59), (0.01, 299), (0.96, 1)])
def test_a_flawless_run_needs_the_known_number_of_trials(limit, trials):
    assert trials == ceil(log(0.05) / log(1 - limit))
    assert trials_to_show(limit) == (trials, 0)


@pytest.mark.parametrize("power", [0.8, 0.9])
def test_a_test_with_errors_allowed(power):
    sizes = np.arange(1, 500)
    for errors in count(1):
        trials = sizes[binom.cdf(errors, sizes, 0.2) <= 0.025][0]
        if binom.cdf(errors, trials, 0.08) >= power:
            break
    assert trials_to_show(0.2, 0.08, power) == (trials, errors)


@pytest.mark.parametrize("expected", [0.2, 0.3])
def test_no_test_shows_a_limit_that_is_not_met(expected):
    assert np.isnan(trials_to_show(0.2, expected)).all()


def test_two_rates_are_told_apart_once_the_margin_is_seven_tenths_of_their_gap():
    def margin(n):
        up = beta.ppf(0.975, 0.1 * n + 1, 0.9 * n) - 0.1
        return hypot(up, 0.3 - beta.ppf(0.025, 0.3 * n, 0.7 * n + 1))

    allowed = 0.2 * 1.959964 / (1.959964 + 0.841621)
    assert margin_to_detect(-0.2) == approx(allowed)
    trials = trials_to_separate(0.3, 0.1)
    assert margin(trials) <= allowed < margin(trials - 1)


def test_a_silent_detector_needs_three_days_over_the_limit_in_whole_weeks():
    assert [days_to_show(limit, 0, 0.8) for limit in (0.5, 0.22, 0.21)] == [7, 14, 21]
    assert isnan(days_to_show(0.008, 0, 0.8))


def test_the_planned_days_separate_two_detectors_and_a_week_fewer_do_not():
    random = np.random.default_rng(4)

    def separates(days):
        quiet, loud = (
            bursty_rate(
                *DailyCounts(
                    random.negative_binomial(4, 4 / (4 + rate), days), np.ones(days)
                ).totals()
            )
            for rate in (10, 20)
        )
        return loud.value - quiet.value > hypot(quiet.high - quiet.value, loud.value - loud.low)

    days = days_to_separate(20, 10, 0.7)
    fewer, planned = (np.mean([separates(n) for _ in range(150)]) for n in (days - 7, days))
    assert fewer < 0.7 < planned
