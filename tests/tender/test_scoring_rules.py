"""A tender's gates, points and tie rule, on figures that are given outright."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from sidesxl.rules.workings import ArrayWorkings
from sidesxl.tender.scoring import (
    Offers,
    ScoringScale,
    Terms,
    admitted,
    in_hundredths,
    near_a_gate,
    scored,
)

TERMS = Terms(
    min_detection=0.7,
    max_false_alarms_per_day=50,
    max_price=1000,
    needs_a_test=np.True_,
    price_points=40,
    is_linear=False,
)
ON_EVERY_GATE = {
    **{
        "is_a_bid": True,
        "is_tested": True,
        "is_rejected": False,
        "has_detection": True,
        "has_false_alarms": True,
        "unmet": 0,
    },
    **{"present_value": 1000, "detection": 0.7, "false_alarms": 50},
}
MARKS = ScoringScale(points=60, worst=0, best=60)


def admission(terms=TERMS, **changes):
    offers = Offers(**{key: np.array([value]) for key, value in (ON_EVERY_GATE | changes).items()})
    return admitted(ArrayWorkings(1), terms, offers)


def award(*bids, terms=TERMS, excluded=()):
    """Each bid is its price and its mark. Bids count from 1."""
    prices, marks = np.array([(0, 0), *bids], float).T
    is_admitted = np.array([row not in (0, *excluded) for row in range(len(prices))])
    return scored(ArrayWorkings(len(prices)), terms, [(MARKS, marks)], prices, is_admitted)


@pytest.mark.parametrize(
    ("changes", "failed"),
    [
        ({}, []),
        ({"present_value": 1000.004}, []),
        ({"present_value": 1000.005}, ["max_price"]),
        ({"present_value": 0, "detection": 1, "false_alarms": 0}, []),
        ({"is_rejected": True, "is_tested": False}, ["rejected"]),
        ({"has_false_alarms": False, "detection": 0}, ["min_detection"]),
        ({"unmet": 1}, ["requirements"]),
        ({"detection": 0.6999}, ["min_detection"]),
        ({"false_alarms": 50.001}, ["max_false_alarms_per_day"]),
        ({"is_tested": False, "detection": 0, "false_alarms": 99}, ["tested"]),
        (
            {"has_detection": False, "has_false_alarms": False, "detection": 0, "false_alarms": 99},
            [],
        ),
        ({"unmet": 2, "present_value": 2000}, ["requirements", "max_price"]),
    ],
)
def test_a_bid_on_a_gate_passes_and_one_beyond_it_is_excluded(changes, failed):
    found = admission(**changes)
    assert [gate for gate, fails in found.fails.items() if fails[0]] == failed
    assert found.is_admitted[0] == (not failed)


def test_an_empty_row_neither_fails_nor_is_admitted():
    assert not admission(is_a_bid=False).is_admitted[0]
    assert not np.any(list(admission(is_a_bid=False, unmet=1).fails.values()))


def test_a_test_counts_as_missing_or_incomplete_only_where_one_is_needed():
    no_test = replace(TERMS, needs_a_test=np.False_)
    assert admission(no_test, is_tested=False).is_admitted[0]
    assert admission(has_detection=False).is_incomplete[0]
    assert admission(has_false_alarms=False).is_incomplete[0]
    assert not admission().is_incomplete[0]
    assert not admission(no_test, has_detection=False).is_incomplete[0]
    assert not admission(has_detection=False, unmet=1).is_incomplete[0]


def test_points_run_in_a_line_from_the_worst_to_the_best_and_no_further():
    falling = ScoringScale(points=20, worst=100, best=20)
    assert falling.earned(np.array([np.inf, 100, 80, 20, 0])) == approx([0, 0, 5, 20, 20])
    assert ScoringScale(30, 0.5, 0.9).earned(np.array([0.4, 0.8, 1])) == approx([0, 22.5, 30])


def test_halves_round_upwards():
    assert list(in_hundredths(np.array([1.005, 2.675, 0.125, 1.00499, 0]))) == [
        101,
        268,
        13,
        100,
        0,
    ]


def test_price_points_follow_the_lowest_admitted_price():
    found = award((400, 10), (500, 30), (100, 60), (800, 35), excluded=[3])
    assert found.price_points[[1, 2, 4]] == approx([40, 32, 20])
    assert found.total[[1, 2, 4]] == approx([50, 62, 55])
    assert list(found.rank[[1, 2, 4]]) == [3, 1, 2]


def test_a_free_bid_takes_all_the_points_for_price():
    assert list(award((0, 0), (1, 0)).price_points[1:]) == [40, 0]


def test_linear_price_points_fall_to_none_at_the_highest_price():
    bids = (0, 0), (250, 0), (1000, 0), (1000.004, 0)
    found = award(*bids, terms=replace(TERMS, is_linear=True))
    assert list(found.price_points[1:]) == [40, 30, 0, 0]


@pytest.mark.parametrize(
    ("bids", "excluded", "outcome", "leader"),
    [
        ([(400, 10), (500, 18.005)], [], "most_points", 2),
        ([(500, 18.004), (400, 10)], [], "lower_price", 2),
        ([(400.01, 10), (400, 10)], [], "lower_price", 2),
        ([(900, 0), (400.004, 10), (400, 10)], [], "tie", 2),
        ([(400, 10), (400, 10), (400, 10)], [], "tie", 1),
        ([(400, 10), (400, 10), (400, 11)], [], "most_points", 3),
        ([(100, 60), (1000, 0)], [1], "only_bid", 2),
        ([(100, 60)], [1], "none_admitted", 0),
    ],
)
def test_totals_count_to_two_decimals_and_then_prices_to_the_cent(bids, excluded, outcome, leader):
    found = award(*bids, excluded=excluded)
    assert (found.outcome, found.leader) == (outcome, leader)


def test_a_bid_with_no_points_still_beats_an_excluded_one():
    found = award((0, 60), (1000, 0), (1000, 1), terms=replace(TERMS, is_linear=True), excluded=[1])
    assert (list(found.rank[2:]), found.outcome) == ([2, 1], "most_points")


@pytest.mark.parametrize(
    ("limit", "as_floor", "as_ceiling"), [(1, 0, 0), (2, 0, 1), (3, 1, 1), (4, 1, 0), (5, 0, 0)]
)
def test_an_interval_is_near_a_gate_if_it_holds_passing_and_failing_figures(
    limit, as_floor, as_ceiling
):
    assert near_a_gate(limit, 2, 4, is_a_floor=True) == as_floor
    assert near_a_gate(limit, 2, 4, is_a_floor=False) == as_ceiling
