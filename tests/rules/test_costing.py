"""The cost of a year with its margins, and the cases of the ranges, worked by hand."""

from dataclasses import astuple, replace
from itertools import product
from math import hypot

import pytest
from pytest import approx

from sidesxl.model.performance import Blocking, BusyDays, Performance
from sidesxl.model.policy import Limit
from sidesxl.rules.costing import Effect, breaks, catch_margin, costed
from sidesxl.rules.ranges import CASES, TOGETHER, range_factors
from sidesxl.stats.annual import Driver, Exposure

YEAR = Exposure(attacks=365, miss=120, caught=20, false_alarm=2)
"""A point of detection is worth 365, and a false alarm a day costs 730."""
SEEN = Performance(
    stoppable=0.8,
    stoppable_high=0.9,
    corrected=0.75,
    corrected_low=0.6,
    false_alarms=10,
    false_alarms_low=7,
    false_alarms_high=14,
)


def test_each_limit_of_a_rate_moves_the_cost_by_its_own_margin():
    tested = 5000 + 73 * 120 + 292 * 20 + 10 * 730
    found = costed(YEAR, 5000, SEEN)
    assert (found.cost, found.as_tested, found.stopped) == approx((tested + 5 * 365, tested, 0.75))
    assert astuple(found.up) == approx((15 * 365, 0, 4 * 730, 0))
    assert astuple(found.down) == approx((10 * 365, 0, 3 * 730, 0))


def test_blocks_need_no_analyst_and_have_margins_of_their_own():
    # Of 0.75 stopped, 0.3 is blocked. The other 0.45 joins 10 false alarms, and half is read.
    seen = replace(SEEN, blocking=Blocking(0.4, 0.3, 0.6, 0.1, 0.05, 0.3))
    found = costed(replace(YEAR, capacity=10.45 / 2, false_block=40), 0, seen)
    assert (found.share_read, found.acted_on, found.stopped) == approx((0.5, 0.7, 0.525))
    assert found.cost == approx(365 * 120 - 52.5 * 365 + 5 * 730 + 4 * 365)
    assert (found.up.blocks, found.down.blocks) == approx((3.75 * 365, 7.5 * 365))
    assert (found.up.false_blocks, found.down.false_blocks) == approx((8 * 365, 2 * 365))


def test_busy_days_lose_only_their_own_alerts():
    # Four days of 5, 5, 30 and 60 false alarms, with room for 15: they read 1, 1, 1/2 and 1/4.
    seen = replace(Performance.certain(1, 25), busy=BusyDays(0.5, 40 / 25, 0.1))
    found = costed(Exposure(1e-6, 1e9, 0, 2, capacity=15), 0, seen)
    assert (found.stopped, found.parts.false_alarms) == approx((2.75 / 4, 10 * 730))
    assert not found.is_within_capacity


def test_other_assumptions_revalue_only_the_late_catches():
    effect = Effect(blocked=0.2, alerted=0.3 + 0.2 * 0.5, late=0.5, false_alarms=10)
    found = effect.cost_in(replace(YEAR, late_saves=0.6), 0.2)
    assert found == approx(365 * 120 - 80 * 365 + 10 * 730)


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
    typed = {
        "attacks_per_year": (0.25, 2),
        "analyst_hourly_cost": (40, 100),
        "late_saves": (0, 0.5),
    }
    values = {
        "attacks_per_year": 0.5,
        "analyst_hourly_cost": 80,
        "miss_cost": 9000,
        "late_saves": 0.25,
    }
    found = range_factors(lambda key, end: typed.get(key, (0, 0))[end], lambda k: values.get(k, 0))
    assert found == {
        Driver.ATTACKS: (0.5, 4),
        Driver.MISS: (1, 1),
        Driver.FALSE_ALARM: (0.5, 1.25),
        Driver.TRAFFIC: (1, 1),
        Driver.LATE_SAVES: (0, 2),
    }


def test_the_cases_are_each_end_alone_and_then_every_corner():
    found = [(case.name, case.factors(dict.fromkeys(Driver, (0.5, 3)))) for case in CASES]
    assert found[:10] == [(driver, {driver: end}) for driver in Driver for end in (0.5, 3)]
    corners = {(name, *factors.values()) for name, factors in found[10:]}
    assert corners == {(TOGETHER, *ends) for ends in product((0.5, 3), repeat=5)}
