"""The test that would separate a leader at 1,000 from a rival at 1,100."""

from dataclasses import astuple

import numpy as np
import pytest
from scipy.stats import norm

from sidesxl.rules.further_testing import Sizes, further_test, worth_of_testing
from sidesxl.rules.workings import ArrayWorkings

ALLOWED = 100 * norm.ppf(0.975) / (norm.ppf(0.975) + norm.ppf(0.8))
"""The margin at which a gap of 100 shows four times in five."""


def planned(sizes, variances, regret=50, rival=1100, at_stake=0):
    """`variances` are those from attacks and from false alarms, as multiples of what is allowed."""
    columns = Sizes(*(np.array([0, size, 3 * size]) for size in sizes))
    margins = np.zeros((2, 3))
    margins[:, 2] = ALLOWED * np.sqrt(variances)
    costs = np.array([9000, 1000, rival])
    return further_test(ArrayWorkings(3), columns, costs, (1, 2), tuple(margins), regret, at_stake)


@pytest.mark.parametrize(
    ("sizes", "variances", "needed"),
    [
        ((40, 14, 0), (0.3, 0.3), (40, 14, 0)),
        ((40, 14, 0), (1, 1.5), (80, 42, 0)),
        ((40, 14, 0), (1.5, 0.25), (80, 14, 0)),
        ((40, 14, 0), (0.25, 1.5), (40, 28, 0)),
        ((40, 14, 0), (1.005, 4), (81, 126, 0)),
        ((10, 2, 0), (0.3, 0.3), (30, 7, 0)),
        ((0, 0, 12_345), (0, 2), (0, 0, 25_000)),
        ((1, 1, 1), (0, 0), (30, 7, 1)),
        # No practical test would settle these, so the largest practical one is advised.
        ((40, 14, 0), (100, 24), (200, 14, 0)),
        ((40, 14, 0), (100, 26), (200, 70, 0)),
        ((40, 14, 0), (24, 100), (40, 70, 0)),
        ((200, 60, 0), (100, 100), (500, 182, 0)),
        ((400, 140, 0), (100, 100), (800, 280, 0)),
    ],
)
def test_the_two_sources_share_the_variance_and_sizes_round_up_to_two_digits(
    sizes, variances, needed
):
    assert astuple(planned(sizes, variances).advised) == needed


@pytest.mark.parametrize(
    ("sizes", "variances", "is_impractical"),
    [
        ((50, 14, 0), (9.99, 0), False),
        ((50, 14, 0), (10.01, 0), True),
        ((400, 14, 0), (4.99, 0), False),
        ((400, 14, 0), (5.01, 0), True),
        ((40, 18, 0), (0, 9.99), False),
        ((40, 18, 0), (0, 10.01), True),
        ((40, 90, 0), (0, 4.99), False),
        ((40, 90, 0), (0, 5.01), True),
        ((40, 0, 5000), (0, 999.5), False),
        ((40, 0, 5000), (0, 1000.5), True),
    ],
)
def test_the_largest_practical_test(sizes, variances, is_impractical):
    assert planned(sizes, variances).is_impractical == is_impractical


def test_no_test_is_worth_running_for_two_percent_of_the_cost():
    assert [planned((40, 14, 0), (1, 1), regret).is_impractical for regret in (19, 20, 20.1)] == [
        1,
        1,
        0,
    ]


def test_no_test_separates_equal_costs():
    assert planned((40, 14, 0), (0.01, 0), rival=1000).is_impractical


@pytest.mark.parametrize(
    ("attacks", "variances", "are_few"),
    [
        (1, (2, 1), 1),
        (29, (2, 1), 1),
        (30, (2, 1), 0),
        (0, (2, 1), 0),
        (9, (1, 2), 0),
        (9, (0, 0), 0),
    ],
)
def test_attacks_are_few_below_thirty_if_they_cause_most_of_the_doubt(attacks, variances, are_few):
    assert planned((attacks, 14, 0), variances).attacks_are_few == are_few


@pytest.mark.parametrize(("gap", "sigma"), [(0, 10), (30, 400), (-500, 200)])
def test_the_worth_of_a_test_is_the_average_gain_from_changing_sides(gap, sigma):
    wanted = norm(abs(gap), sigma).expect(lambda later: -later, ub=0)
    assert worth_of_testing(gap, sigma) == pytest.approx(wanted)


@pytest.mark.parametrize(("at_stake", "error"), [(4000, 10 * ALLOWED - 100), (1e6, 5 * ALLOWED)])
def test_the_worth_rests_on_the_new_share_of_the_attacks_and_of_the_days(at_stake, error):
    sigma = np.sqrt(0.8 * (error**2 + 50 * ALLOWED**2)) / norm.ppf(0.975)
    found = planned((40, 14, 0), (100, 50), at_stake=at_stake)
    assert found.worth == pytest.approx(worth_of_testing(100, sigma))


@pytest.mark.parametrize(("variance", "is_a_tie"), [(2.4, True), (2.6, False)])
def test_a_tie_needs_the_test_to_be_worth_under_two_percent(variance, is_a_tie):
    # With no gap a test is worth 0.399 sigma, which is 20 at a variance of 2.467.
    assert planned((40, 14, 0), (variance, 0), rival=1000).is_a_tie == is_a_tie
