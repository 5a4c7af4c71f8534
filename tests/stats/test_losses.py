"""A year's losses against a simulation, Poisson's own quantiles and the published table."""

import numpy as np
import pytest
from scipy.special import ndtri
from scipy.stats import beta, lognorm, nbinom, norm, poisson

import sidesxl
from sidesxl.stats.ladder import lognormal_moment_below
from sidesxl.stats.losses import (
    Losses,
    YearOfLosses,
    costs_are_in_order,
    dispersion,
    share_through,
)

CHANCES = (0.05, 0.01)


def year_of(missed, caught, miss_range, caught_cost, dispersion=0):
    low, high = miss_range
    sigma = np.log(high / low) / (2 * norm.ppf(0.95))
    misses = Losses(missed, np.sqrt(low * high) * np.exp(sigma**2 / 2), sigma)
    return YearOfLosses((misses,), Losses(caught, caught_cost), dispersion)


def simulated(year, years, seed=0):
    """The years' counts are stratified, which leaves less noise in a quantile."""
    random = np.random.default_rng(seed)

    def counts(rate, dispersion=0):
        count = nbinom(1 / dispersion, 1 / (1 + dispersion * rate)) if dispersion else poisson(rate)
        below = count.cdf(np.arange(rate + 10 * count.std() + 20))
        return np.searchsorted(below, (random.permutation(years) + 0.5) / years)

    totals = counts(year.caught.a_year) * float(year.caught.mean)
    for kind in year.missed:
        misses = counts(kind.a_year, year.dispersion)
        for nth in range(misses.max() if kind.sigma else 0):
            size = np.count_nonzero(hit := misses > nth)
            scores = ndtri((random.permutation(size) + random.random(size)) / size)
            totals[hit] += kind.mean * np.exp(kind.sigma * scores - kind.sigma**2 / 2)
        totals += 0 if kind.sigma else misses * kind.mean
    return totals


@pytest.mark.parametrize(
    ("year", "years"),
    [
        (year_of(0.05, 0, (1e4, 1e7), 0), 2_000_000),
        (year_of(0.3, 1.7, (2e5, 5e6), 5e4), 1_000_000),
        (year_of(0.3, 1.7, (2e5, 5e6), 5e4, dispersion=1.5), 1_000_000),
        (year_of(2, 0, (1e4, 1e7), 0), 1_000_000),
        (year_of(0.02, 6, (1e6, 1e6), 3e4), 200_000),
        (year_of(4, 36, (9e5, 1.1e6), 2e5), 200_000),
        (year_of(50, 950, (1e3, 1e5), 300), 300_000),
        (year_of(20_000, 0, (1e3, 2e4), 0), 500),
        (year_of(30, 19_970, (5e4, 5e4), 20), 100_000),
        (YearOfLosses((Losses(0.08, 8e6, 0.5), Losses(1.3, 5e4)), Losses(1, 0)), 1_000_000),
    ],
)
def test_against_a_simulation(year, years):
    totals = simulated(year, years)
    for chance in CHANCES:
        wanted = np.quantile(totals, 1 - chance, method="inverted_cdf")
        assert year.quantile(chance) == pytest.approx(wanted, rel=0.01)
        assert year.as_printed(chance) == pytest.approx(wanted, rel=0.02)
    amounts = np.quantile(totals, [0.96, 0.99]) * 1.004
    passed = [(totals > amount).mean() for amount in amounts]
    assert year.exceedance(amounts) == pytest.approx(passed, abs=0.002 + 5 / years)


@pytest.mark.parametrize("missed", [0.05, 0.06, 0.3, 2, 90, 5000, 20_000, 1e6, 1e9])
@pytest.mark.parametrize("spread", [0, 1e-4, 0.05, 2])
def test_a_fixed_cost_gives_the_quantiles_of_the_count(missed, spread):
    year = year_of(missed, 3, (2_600_000, 2_600_000), 0, spread)
    count = nbinom(1 / spread, 1 / (1 + spread * missed)) if spread else poisson(missed)
    assert year.chance_of_a_loss == pytest.approx(count.sf(0), rel=1e-6)
    for chance in CHANCES:
        wanted = 2_600_000 * count.ppf(1 - chance)
        # Past a thousand attacks the grid cannot hold every multiple of the cost.
        grain = 1e-9 if missed < 1e3 else 0.001
        assert year.quantile(chance) == pytest.approx(wanted, rel=grain)


def test_the_ladder_is_within_two_percent_of_the_transform():
    random = np.random.default_rng(0)

    def between(low, high):
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    for _ in range(60):
        most, spreads = random.choice([3, 30, 20_000]), [0, between(0.01, 2.1)]
        missed = tuple(
            Losses(between(0.01, most), between(1e4, 1e7), random.choice(spreads))
            for _ in range(random.choice([1, 3, 8]))
        )
        caught = Losses(between(0.1, most), random.choice([0, between(20, 9000)]))
        year = YearOfLosses(missed, caught, random.choice([0, between(0.01, 2)]))
        for chance in CHANCES:
            assert year.as_printed(chance) == pytest.approx(year.quantile(chance), rel=0.02), year


def test_wide_losses_at_an_uncertain_rate_beside_many_small_ones():
    year = YearOfLosses((Losses(25, 1e7, 2), Losses(20, 1.3e5, 0.4)), Losses(0, 0), 1.25)
    assert year.quantile(0.01) == pytest.approx(year.as_printed(0.01), rel=0.01)


def test_the_functions_follow_the_model():
    bank = 2_600_000, 17.5
    # 40 of 40 blocked; and 30 campaigns that are each alerted late.
    blocks = sidesxl.annual_cost(2, 1, 350, *bank, 400_000, max_alerts_per_day=128, blocked=1)
    assert blocks == pytest.approx(1_217_600)
    assert sidesxl.annual_cost(2, 1, 5, *bank, 60_000, late=1) == pytest.approx(4_251_937.5)
    rare = sidesxl.annual_loss(2, [[1], [0.85]], 2e5, 5e6, [20, 100], tests=[[12], [40]])
    assert rare == pytest.approx(np.array([[612e3, 3185e3], [2910e3, 6775e3]]), rel=0.04)
    late = sidesxl.annual_loss(2, 1, 2e5, 5e6, late=0.5, late_saves=0.5)
    assert late == sidesxl.annual_loss(2, 0.75, 2e5, 5e6)


def test_the_share_that_gets_through_has_the_moments_of_jeffreys_beta():
    through, attacks = beta(6.5, 34.5), lognorm(0.4)
    assert share_through(0.85, 40) == pytest.approx(through.mean())
    wanted = through.moment(2) * attacks.moment(2) / (through.mean() * attacks.mean()) ** 2 - 1
    assert dispersion(0.85, 40, 0.4) == pytest.approx(wanted)
    assert (share_through(0.75, 0), dispersion(0.75, 0, 0)) == (0.25, 0)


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
        ("annual_loss", (2, 0.5, 2e5, 5e6, 20, 0, 0, 0.6), "late not above detection"),
        ("annual_cost", (2, 0.5, 1, 1e3, 17.5, 0, 0, 9, 0.3, 0.3), "blocked plus late"),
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
