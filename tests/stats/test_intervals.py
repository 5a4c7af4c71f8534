"""Intervals of rates, of what follows from two rates, and of detection with luck taken out."""

from dataclasses import astuple
from math import cos, hypot, isnan, pi, sin, sqrt

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest

from sidesxl.stats.intervals import (
    Rate,
    cid_interval,
    cost_interval,
    ellipse,
    follow_cost_interval,
    independent_trials,
    paired_margin,
)
from sidesxl.stats.luck import NO_LUCK, shows_nothing, true_miss_rate
from sidesxl.stats.optima import Stakes

import exact

ALPHA, GAMMA = Rate(0.1, 0.06, 0.2), Rate(0.3, 0.2, 0.45)


@pytest.mark.parametrize(("seen", "trials"), [(1, 2), (1, 29), (15, 148), (28, 29)])
def test_limits_are_those_of_the_exact_binomial_test(seen, trials):
    low, high = binomtest(seen, trials).proportion_ci()
    assert astuple(Rate.seen(seen / trials, trials)) == approx((seen / trials, low, high))


@pytest.mark.parametrize("trials", [1, 59])
def test_none_or_all_seen_puts_the_whole_five_percent_on_one_side(trials):
    edge = 0.05 ** (1 / trials)
    assert astuple(Rate.seen(0, trials)) == approx((0, 0, 1 - edge))
    assert astuple(Rate.seen(1, trials)) == approx((1, edge, 1))


def test_no_trials_give_no_limits():
    rate = Rate.seen(0.0, 0)
    assert rate.value == 0 and isnan(rate.low) and isnan(rate.high)


def test_groups_count_by_kishs_rule():
    assert independent_trials([7, 7, 7]) == 3
    assert independent_trials([1, 1, 8]) == approx(100 / 66)


def test_the_margins_of_a_cost_add_in_quadrature():
    # A point of alpha costs 0.8, and a point of gamma 10 × 0.2.
    low, high = 0.68 - hypot(0.8 * 0.04, 2 * 0.1), 0.68 + hypot(0.8 * 0.1, 2 * 0.15)
    stakes = Stakes(0.2, 10)
    assert follow_cost_interval(stakes, ALPHA, GAMMA) == approx((low, high))
    # Responding to every event costs 0.8, and a detector that is mostly wrong can be inverted.
    assert cost_interval(stakes, ALPHA, GAMMA) == approx((low, 0.8))
    assert cost_interval(stakes, Rate(0.9, 0.8, 0.94), Rate(0.7, 0.55, 0.8)) == approx((low, 0.8))


def test_the_ellipse_touches_each_limit():
    alphas, gammas = ellipse(ALPHA, GAMMA)
    assert (alphas.min(), alphas.max()) == approx((0.06, 0.2))
    assert (gammas.min(), gammas.max()) == approx((0.2, 0.45))
    assert (alphas + gammas).max() == approx(0.4 + hypot(0.1, 0.15), rel=1e-3)


def test_capability_ranges_over_the_ellipse():
    turns = [(cos(angle), sin(angle)) for angle in np.linspace(0, pi / 2, 33)]
    low = min(exact.cid(0.2, 0.1 + 0.1 * x, 0.3 + 0.15 * y) for x, y in turns)
    high = max(exact.cid(0.2, 0.1 - 0.04 * x, 0.3 - 0.1 * y) for x, y in turns)
    assert cid_interval(0.2, ALPHA, GAMMA) == approx((low, high))
    assert cid_interval(0.2, ALPHA.flipped(), GAMMA.flipped()) == approx((low, high))
    assert cid_interval(0.2, ALPHA, Rate(0.8, 0.6, 0.95))[0] == 0


def test_the_margin_of_a_paired_difference():
    # Of 40 attacks, 8 were caught only by one detector and 4 only by the other.
    up, down = binomtest(8, 40).proportion_ci()[1] - 0.2, 0.1 - binomtest(4, 40).proportion_ci()[0]
    link = -np.corrcoef([1] * 8 + [0] * 32, [0] * 36 + [1] * 4)[0, 1]
    assert paired_margin(0.2, 0.1, 40) == approx(sqrt(up**2 + down**2 + 2 * link * up * down))
    assert paired_margin(0.0, 0.0, 40) == approx(1 - 0.05 ** (1 / 40))


@pytest.mark.parametrize(
    ("luck", "trials", "is_masked"),
    # A flawless test may hide misses of 45.1% in 5 trials, 39.3% in 6 and 7.2% in 40.
    [(0.5, 5, True), (0.5, 6, False), (0.49, 1, False), (0.93, 40, True), (0.91, 40, False)],
)
def test_a_test_shows_nothing_where_luck_would_mask_every_miss(luck, trials, is_masked):
    assert shows_nothing(Rate(luck, luck, luck), trials) is is_masked


def test_luck_is_taken_out_of_detection():
    # Half of the true misses are hidden by luck, so 20% seen are 40% in truth.
    found = true_miss_rate(Rate(0.2, 0.15, 0.3), Rate(0.5, 0.2, 0.6), 100)
    assert astuple(found) == approx((0.4, 0.4 - hypot(0.1, 0.15), 0.4 + hypot(0.2, 0.1)))
    assert astuple(true_miss_rate(GAMMA, NO_LUCK, 100)) == approx(astuple(GAMMA))


@pytest.mark.parametrize(
    ("missed", "trials", "limits"),
    [
        (Rate(0.5, 0.4, 0.6), 100, (1, 0.5, 1)),
        (Rate(0.95, 0.9, 0.99), 100, (1, 1, 1)),
        (Rate(0.0, 0.0, 0.45), 5, (1, 0, 1)),
        (Rate(0.2, 0.0, 0.8), 100, (0.4, 0, 1)),
    ],
)
def test_with_luck_taken_out_a_rate_stays_between_none_and_all(missed, trials, limits):
    assert astuple(true_miss_rate(missed, Rate(0.5, 0.2, 0.6), trials)) == approx(limits)
