"""A year's losses against a simulation, Poisson's own quantiles and the published table."""

import numpy as np
import pytest
from scipy.special import ndtri
from scipy.stats import lognorm, norm, poisson

import sidesxl
from sidesxl.stats.losses import YearOfLosses, costs_are_in_order, lognormal_moment_below

CHANCES = (0.05, 0.01)


def simulated(year, years, seed=0):
    """The years' counts are stratified, which leaves less noise in a quantile."""
    random, (low, high) = np.random.default_rng(seed), year.miss_range

    def counts(rate):
        below = poisson.cdf(np.arange(rate + 10 * rate**0.5 + 20), rate)
        return np.searchsorted(below, (random.permutation(years) + 0.5) / years)

    misses = counts(year.missed)
    totals = counts(year.caught) * float(year.caught_cost)
    if low == high:
        return totals + misses * low
    sigma = np.log(high / low) / (2 * norm.ppf(0.95))
    for nth in range(misses.max()):
        hit = misses > nth
        size = np.count_nonzero(hit)
        scores = ndtri((random.permutation(size) + random.random(size)) / size)
        totals[hit] += np.sqrt(low * high) * np.exp(sigma * scores)
    return totals


@pytest.mark.parametrize(
    ("year", "years"),
    [
        (YearOfLosses(0.05, 0, (1e4, 1e7), 0), 2_000_000),
        (YearOfLosses(0.3, 1.7, (2e5, 5e6), 5e4), 1_000_000),
        (YearOfLosses(2, 0, (1e4, 1e7), 0), 1_000_000),
        (YearOfLosses(0.02, 6, (1e6, 1e6), 3e4), 200_000),
        (YearOfLosses(4, 36, (9e5, 1.1e6), 2e5), 200_000),
        (YearOfLosses(50, 950, (1e3, 1e5), 300), 300_000),
        (YearOfLosses(20_000, 0, (1e3, 2e4), 0), 500),
        (YearOfLosses(30, 19_970, (5e4, 5e4), 20), 100_000),
    ],
)
def test_against_a_simulation(year, years):
    totals = simulated(year, years)
    assert year.mean == pytest.approx(totals.mean(), rel=0.01)
    for chance in CHANCES:
        wanted = np.quantile(totals, 1 - chance, method="inverted_cdf")
        assert year.quantile(chance) == pytest.approx(wanted, rel=0.01)
    amounts = np.quantile(totals, [0.96, 0.99]) * 1.004
    passed = [(totals > amount).mean() for amount in amounts]
    assert year.exceedance(amounts) == pytest.approx(passed, abs=0.002 + 5 / years)


@pytest.mark.parametrize("missed", [0.05, 0.06, 0.3, 2, 90, 5000, 20_000, 1e6, 1e9])
def test_a_fixed_cost_gives_poissons_quantiles(missed):
    year = YearOfLosses(missed, 3, (2_600_000, 2_600_000), 0)
    for chance in CHANCES:
        wanted = 2_600_000 * poisson.ppf(1 - chance, missed)
        assert year.quantile(chance) == pytest.approx(wanted, rel=1e-9 if missed < 1e4 else 0.001)


def test_the_table_of_losses():
    found = sidesxl.annual_loss(2, [[0], [0.75], [0.85]], 200_000, 5_000_000, [20, 100])
    table = [[10_107_000, 16_769_000], [4_002_000, 8_411_000], [2_769_000, 6_525_000]]
    assert found == pytest.approx(np.array(table), rel=1e-3)
    assert sidesxl.annual_loss(2, 0, 2_600_000) == pytest.approx(13_000_000)
    assert sidesxl.annual_loss(2, 1, 2_600_000) == 0


def test_the_banks_costs():
    detectors = [34 / 40, 30 / 40, 37 / 40, 0], [100, 30, 350, 0]
    bank = (2, *detectors, 2_600_000, 17.5, [250_000, 140_000, 400_000, 0])
    assert sidesxl.annual_cost(*bank) == pytest.approx([1_668_750, 1_631_625, 3_025_625, 5_200_000])
    limited = sidesxl.annual_cost(*bank, max_alerts_per_day=128)
    assert limited == pytest.approx([1_668_750, 1_631_625, 4_658_500, 5_200_000], rel=1e-5)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("annual_loss", (2, 85, 1e5), "detection is 85.*Did you mean 85%"),
        ("annual_loss", (2, 0.85, 5e6, 2e5), "loss_high must be"),
        ("annual_loss", (2, 0.85, 2e5, 5e6, 0.05), "one_in_years is 0.05"),
        ("annual_cost", (2, 0.85, -1, 1e6, 17.5), "false_alarms_per_day is -1"),
        ("annual_cost", (2, 0.85, 1, 1e3, 17.5, 0, 1e4), "caught_cost must not be above"),
    ],
)
def test_bad_input_is_named(name, arguments, words):
    with pytest.raises(sidesxl.InputError, match=words):
        getattr(sidesxl, name)(*arguments)


@pytest.mark.parametrize("power", [1, 2])
def test_the_moments_of_the_smaller_losses_are_their_integrals(power):
    wanted = lognorm(0.7, scale=3).expect(lambda cost: cost**power, ub=5)
    assert lognormal_moment_below(power, 5, np.log(3), 0.7) == pytest.approx(wanted)


def test_caught_attacks_alone_cost_poissons_quantile():
    found = sidesxl.annual_loss(3, 1, 1000, caught_cost=[0, 100])
    assert found == pytest.approx([0, 100 * poisson.ppf(0.95, 3)], rel=0.01)


def test_the_ends_of_the_costs_that_are_in_order():
    assert costs_are_in_order(4.0, 4.0, 4.0) and costs_are_in_order(4.0, 4e6, 0)
    assert not any(costs_are_in_order(4.0, *more) for more in [(3.9, 0), (4.1e6, 0), (4, 4.1)])
    assert sidesxl.annual_cost(2, 0.5, 0, 100, 1, caught_cost=100) == 200
