"""The best setting, against trying every one."""

from dataclasses import astuple
from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.spatial import ConvexHull

from sidesxl.stats.optima import Setting, Settings, Stakes, first_best

import exact


def staircase(seed, steps=25):
    random = np.random.default_rng(seed)
    alpha, caught = np.sort(random.random((2, steps)))
    return Settings.on_offer(alpha**2, 1 - caught)


def cost_by_hand(alpha, gamma, base_rate, ratio, limit):
    """Alarms that cost more than they save are ignored."""
    true, false = base_rate * (1 - gamma), (1 - base_rate) * alpha
    read = 1 if true + false <= limit else limit / (true + false)
    return min(read * false + ratio * (base_rate - read * true), ratio * base_rate)


def test_only_settings_that_can_help_are_on_offer():
    points = [(0.05, 1), (0.1, 0.5), (0.2, 0.6), (0.3, 0.5), (0.75, 0.25), (0.9, 0.2)]
    offered = Settings.on_offer(*np.array(points).T, np.arange(6.0))
    assert list(offered.alpha) == [0, 0.1, 0.3, 0.75]
    assert list(offered.gamma) == [1, 0.5, 0.5, 0.25]
    assert offered[1] == Setting(0.1, 0.5, 1)


def test_a_setting_that_exactly_fills_the_capacity_is_within_it():
    offered = Settings.of(Setting(0, 1), Setting(0.1, 0.3), Setting(0.1001, 0.3))
    assert len(offered.within(Stakes(0.1, 5, 0.16))) == 2


@pytest.mark.parametrize(
    ("stakes", "cost"),
    [
        (Stakes(0.2, 10), 0.8),
        (Stakes(0.2, 3), 0.6),
        (Stakes(0.2, 10, 0.99), 2),
        (Stakes(0.2, 10, has_base_rate=False), 2),
    ],
)
def test_with_no_detector_all_or_no_events_are_checked(stakes, cost):
    assert stakes.blind_cost == approx(cost)
    assert stakes.cost(0.0, 1.0) == approx(cost)


@pytest.mark.parametrize(("seed", "steps"), [(1, 25), (2, 25), (3, 30_000)])
def test_the_hull_is_scipys(seed, steps):
    offered = staircase(seed, steps)
    points = np.c_[np.r_[offered.alpha, offered.alpha[-1]], np.r_[offered.gamma, 1]]
    assert list(offered.hull) == sorted(ConvexHull(points).vertices)[:-1]


@pytest.mark.parametrize("seed", range(6))
def test_the_cheapest_setting_within_and_beyond_capacity(seed):
    offered = staircase(seed)
    situations = list(product((0.02, 0.3), (2, 300), (0.001, 0.01, 0.05, 0.2, 0.5, 1)))
    least = [
        min(cost_by_hand(*point, *each) for point in zip(offered.alpha, offered.gamma, strict=True))
        for each in situations
    ]
    assert offered.least_cost(Stakes(*np.array(situations).T)) == approx(least)
    chosen = [offered.min_cost(Stakes(*each, has_base_rate=False)) for each in situations]
    costs = [
        cost_by_hand(s.alpha, s.gamma, *each) for s, each in zip(chosen, situations, strict=True)
    ]
    assert costs == approx(least)


def test_the_most_capable_setting():
    offered = staircase(1)
    best = max(offered, key=lambda setting: exact.cid(0.02, setting.alpha, setting.gamma))
    assert offered.max_capability(Stakes(0.02, 10)).alpha == best.alpha


def test_a_tie_in_one_measure_is_settled_by_the_other():
    mirrored = Settings.of(Setting(0, 1), Setting(0.1, 0.3, 2), Setting(0.3, 0.1, 1))
    assert mirrored.max_capability(Stakes(0.5, 0.5)).threshold == 2
    assert mirrored.max_capability(Stakes(0.5, 2)).threshold == 1
    as_dear = Settings.of(Setting(0, 1), Setting(0.1, 0.3, 2), Setting(0.4, 0, 1))
    assert astuple(as_dear.min_cost(Stakes(0.5, 1))) == (0.4, 0, 1)


def test_only_rounding_is_a_tie():
    later = np.array([2.0, 1.0, 0.0])
    assert first_best(np.array([0.3, 0.1 + 0.2, 0.3001]), later) == 1
    assert first_best(np.array([-0.1 - 0.2, -0.3, -0.2999]), later) == 1
    assert first_best(np.zeros(3), np.zeros(3)) == 0
