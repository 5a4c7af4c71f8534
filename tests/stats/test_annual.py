"""The cost of a year and of a contract. Each expected figure is worked out beside it."""

from dataclasses import astuple, replace

import pytest
from pytest import approx
from scipy.stats import lognorm

from sidesxl.stats.annual import NO_LIMIT, Assumed, Driver, Exposure, loss_sigma, mean_loss
from sidesxl.stats.prices import Contract

YEAR = Exposure(attacks=730, miss=1000, caught=100, false_alarm=5, events=50)
"""Two attacks and 48 clean events a day."""


def assumed(**keys):
    return Assumed.of(lambda key: keys.get(key.replace(".", "_"), 0.0))


def test_a_range_of_losses_is_the_lognormal_with_those_percentiles():
    cost = lognorm(loss_sigma(100, 40_000), scale=2000)
    assert cost.ppf([0.05, 0.95]) == approx([100, 40_000])
    assert mean_loss(100, 40_000) == approx(cost.mean())


def test_a_year_costs_its_false_alarms_misses_and_catches():
    assert astuple(YEAR.parts(0.8, 10)) == approx((3650 * 5, 146 * 1000, 584 * 100))
    assert YEAR.cost(0.8, 10) == approx(222_650)
    assert (YEAR.at_stake, YEAR.clean) == (730 * 900, 48)


def test_beyond_capacity_true_and_false_alerts_go_unread_alike():
    full = replace(YEAR, capacity=6)
    assert full.share_read(0.5, 5) == 1
    assert full.share_read(0.5, 23) == 6 / 24
    assert full.cost(0.5, 23) == approx(365 * 5.75 * 5 + 638.75 * 1000 + 91.25 * 100)
    assert full.unlimited() == YEAR


@pytest.mark.parametrize(
    ("change", "cost"),
    [
        ({}, 365 * 48 * 5 + 73_000),
        ({"capacity": 50}, 365 * 48 * 5 + 73_000),
        ({"capacity": 49}, 730_000),
        ({"has_base_rate": False}, 730_000),
        ({"false_alarm": 37}, 365 * 48 * 37 + 73_000),
        ({"false_alarm": 38}, 730_000),
    ],
)
def test_with_no_detector_every_event_is_checked_only_if_that_is_possible_and_pays(change, cost):
    assert replace(YEAR, **{"has_base_rate": True, **change}).blind_cost == approx(cost)


def test_where_checking_every_event_only_breaks_even_none_is_checked():
    assert not replace(YEAR, has_base_rate=True, false_alarm=37.5).checks_all


def test_the_cost_of_a_year_and_of_an_event_convert_into_each_other():
    assert astuple(replace(YEAR, capacity=10).stakes) == approx((0.04, 180, 0.2, False))
    assert YEAR.stakes.max_alarm_rate == 1
    of_an_event = 180 * 0.04 * 0.2 + 10 / 50
    assert YEAR.of_a_year(of_an_event) == approx(222_650)
    assert YEAR.of_an_event(222_650) == approx(of_an_event)


@pytest.mark.parametrize(("has_base_rate", "attacks"), [(False, 1460), (True, 10_220)])
def test_more_traffic_brings_more_attacks_only_under_a_base_rate(has_base_rate, attacks):
    year = replace(YEAR, has_base_rate=has_base_rate)
    factors = {Driver.ATTACKS: 2, Driver.MISS: 3, Driver.FALSE_ALARM: 4, Driver.TRAFFIC: 7}
    moved = replace(year, attacks=attacks, miss=3000, false_alarm=20, events=350)
    assert year.scaled(factors) == moved
    assert year.scaled({}) == year


def test_a_cheap_miss_still_costs_more_than_a_catch():
    cheap = YEAR.scaled({Driver.MISS: 0.05})
    assert cheap.caught == approx(50)
    assert cheap.caught < cheap.miss


def test_assumptions_given_in_money_and_analysts():
    found = assumed(
        attacks_per_year=2,
        miss_cost=900_000,
        caught_cost=25_000,
        minutes_per_alert=15,
        analyst_hourly_cost=70,
        analyst_hours_per_day=32,
    )
    assert astuple(found.exposure) == approx((2, 900_000, 25_000, 17.5, 128, 86_400, False, 0, 0))
    assert astuple(found.stakes) == approx((2 / 31_536_000, 50_000, 128 / 86_400, False))
    assert found.gross_cost_ratio == approx(900_000 / 17.5)
    assert found.has_money and found.has_time


@pytest.mark.parametrize("cost", [{"miss_cost": 100}, {"false_alarm_cost": 0.25}])
def test_a_cost_ratio_and_one_cost_give_the_other(cost):
    found = assumed(base_rate=0.001, events_per_day=2000, cost_ratio=400, caught_cost=10, **cost)
    assert astuple(found.exposure) == approx((730, 100, 10, 0.25, NO_LIMIT, 2000, True, 0, 0))
    assert astuple(found.stakes) == approx((0.001, 360, 1, True))
    assert found.gross_cost_ratio == 400


def test_without_money_or_days_a_year_costs_what_one_event_does():
    found = assumed(base_rate=0.01, cost_ratio=0.5)
    assert not (found.has_money or found.has_time)
    false_alarms = 0.1 * found.exposure.clean
    assert found.exposure.cost(0.8, false_alarms) == approx(0.5 * 0.01 * 0.2 + 0.99 * 0.1)


def test_days_without_money_are_not_money():
    found = assumed(attacks_per_year=0.5, cost_ratio=50, max_alerts_per_day=40)
    assert found.has_time and not found.has_money
    assert (found.exposure.capacity, found.miss_cost, found.false_alarm_cost) == (40, 0, 0)


def test_a_range_of_losses_stands_for_its_mean():
    found = assumed(attacks_per_year=1, loss_range_0=100, loss_range_1=40_000, false_alarm_cost=1)
    assert found.miss_cost == approx(lognorm(1.821276, scale=2000).mean(), rel=1e-5)


@pytest.mark.parametrize(
    ("escalation", "payments"), [(0.1, [1500, 1100, 1210]), (0.0, [1500, 1000, 1000])]
)
@pytest.mark.parametrize("discount", [0.0, 0.05, 0.1])
def test_a_contract_is_the_sum_of_its_payments(escalation, payments, discount):
    contract = Contract(price=1000, setup=500, years=3, escalation=escalation)
    assert [contract.payment(year) for year in range(3)] == approx(payments)
    assert contract.mean_price == approx((sum(payments) - 500) / 3)
    assert contract.yearly_setup == approx(500 / 3)
    discounted = sum(paid / (1 + discount) ** year for year, paid in enumerate(payments))
    assert contract.present_value(discount) == approx(discounted)
    assert contract.present_value() == approx(sum(payments))
