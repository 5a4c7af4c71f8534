"""The cost of a year with its margins, and the cases of the ranges, worked by hand."""

from dataclasses import astuple, replace
from itertools import product
from math import hypot

import pytest
from pytest import approx

from sidesxl.model.performance import Performance
from sidesxl.model.policy import Limit
from sidesxl.rules.costing import breaks, catch_margin, costed
from sidesxl.rules.ranges import CASES, TOGETHER, range_factors
from sidesxl.stats.annual import Driver, Exposure

YEAR = Exposure(attacks=365, miss=120, caught=20, false_alarm=2)
"""A point of detection is worth 365, and a false alarm a day costs 730."""
SEEN = Performance(
    detection=0.8,
    detection_high=0.9,
    corrected=0.75,
    corrected_low=0.6,
    false_alarms=10,
    false_alarms_low=7,
    false_alarms_high=14,
)


def test_each_limit_of_a_rate_moves_the_cost_by_its_own_margin():
    tested = 5000 + 73 * 120 + 292 * 20 + 10 * 730
    margins = (15 * 365, 10 * 365, 4 * 730, 3 * 730)
    assert astuple(costed(YEAR, 5000, SEEN)) == approx((tested + 5 * 365, tested, *margins, 1, 1))


def test_both_limits_of_the_cost_count_attacks_and_false_alarms():
    found = costed(YEAR, 5000, SEEN)
    assert found.low == approx(26_900 - hypot(3650, 2190))
    assert found.high == approx(28_725 + hypot(5475, 2920))


@pytest.mark.parametrize(("capacity", "is_within"), [(16, True), (15, True), (14.99, False)])
def test_sure_capacity_has_room_for_every_attack_and_the_most_false_alarms(capacity, is_within):
    assert costed(replace(YEAR, capacity=capacity), 0, SEEN).is_within_capacity == is_within


def test_unread_alerts_catch_nothing_and_cost_nothing():
    found = costed(replace(YEAR, capacity=10.75 / 2), 0, SEEN)
    assert found.share_read == 0.5
    assert found.cost == approx(365 * 120 - 37.5 * 365 + 5 * 730)


def test_the_margin_between_two_detectors_on_the_same_attacks():
    # With no attack that only the first caught, it is the exact upper limit of 4 in 40: 23.66%.
    assert catch_margin(0.0, 0.1, 40, 0.1) == approx(0.1366, abs=1e-4)
    assert catch_margin(0.0, 0.1, 40, 0.2) == approx(0.0366, abs=1e-4)
    assert catch_margin(0.0, 0.1, 40, 0.3) == 0
    # The other way round, the lower limit of 4 in 40 is 2.79%, and the upper of none 7.22%.
    assert catch_margin(0.1, 0.0, 40, -0.1) == approx(hypot(0.1 - 0.0279, 0.0722), abs=1e-4)


@pytest.mark.parametrize(
    ("limit", "allowed", "passing", "failing"),
    [
        (Limit.MAX_FALSE_ALARMS_PER_DAY, 0.3, [0, 0.3, 0.1 + 0.2], 0.300001),
        (Limit.MAX_FALSE_ALARMS_PER_DAY, 0, [0], 1e-12),
        (Limit.MAX_ANNUAL_COST, 1e9, [1e9 + 0.01], 1e9 + 10),
        (Limit.MIN_DETECTION, 0.1, [1, 0.1, 1 - 0.9], 0.099999),
        (Limit.MIN_DETECTION, 0, [0], -1e-12),
    ],
)
def test_a_figure_on_its_limit_meets_it_whatever_its_last_digit(limit, allowed, passing, failing):
    assert not any(breaks(limit, allowed, figure) for figure in passing)
    assert breaks(limit, allowed, failing)


def test_a_range_becomes_multiples_of_the_studys_value():
    typed = {"attacks_per_year": (0.25, 2), "analyst_hourly_cost": (40, 100)}
    values = {"attacks_per_year": 0.5, "analyst_hourly_cost": 80, "miss_cost": 9000}
    found = range_factors(lambda key, end: typed.get(key, (0, 0))[end], lambda k: values.get(k, 0))
    assert found == {
        Driver.ATTACKS: (0.5, 4),
        Driver.MISS: (1, 1),
        Driver.FALSE_ALARM: (0.5, 1.25),
        Driver.TRAFFIC: (1, 1),
    }


def test_the_cases_are_each_end_alone_and_then_every_corner():
    found = [(case.name, case.factors(dict.fromkeys(Driver, (0.5, 3)))) for case in CASES]
    assert found[:8] == [(driver, {driver: end}) for driver in Driver for end in (0.5, 3)]
    corners = {(name, *factors.values()) for name, factors in found[8:]}
    assert corners == {(TOGETHER, *ends) for ends in product((0.5, 3), repeat=4)}
