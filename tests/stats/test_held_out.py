"""How a choice of thresholds fares on other events, in cases whose answer is known."""

from dataclasses import astuple
from itertools import product

import numpy as np
import pytest
from pytest import approx

from sidesxl.stats.crossfit import best_together, held_out
from sidesxl.stats.roc import count_roc


def loss(alpha, gamma):
    """Not a straight line, as a cost is not where analysts are short."""
    return np.hypot(alpha, gamma)


def unseen(attacks, clean, incidents=None):
    curve = count_roc((attacks, None), [(clean, None)])
    found = held_out(curve.settings, loss, (len(attacks), len(clean)), (attacks, None), incidents)
    return found.alpha, found.gamma


@pytest.mark.parametrize("incidents", [None, np.arange(1000) // 2])
def test_a_threshold_that_every_fold_chooses_loses_nothing(incidents):
    attacks, clean = np.repeat([3.0, 2, 0], [300, 500, 200]), np.repeat([2.0, 1], [200, 1800])
    assert unseen(attacks, clean, incidents) == approx((0.1, 0.2))


@pytest.mark.parametrize(
    ("incidents", "missed"), [(np.arange(20), 1), (np.arange(20) // 2, 2), (np.arange(20) // 5, 5)]
)
def test_the_incident_that_set_the_threshold_is_missed_when_it_is_held_out(incidents, missed):
    found = unseen(np.arange(1.0, 21), np.zeros(50), incidents)
    assert found == approx((0, missed / 20), abs=0.01)


def test_among_many_thresholds_the_best_are_kept():
    # The lowest attack is missed, and the next too whenever both fall in one fold.
    assert unseen(np.arange(1.0, 401), np.zeros(50)) == approx((0, 1.1 / 400), abs=0.3 / 400)


@pytest.mark.parametrize("seed", range(6))
def test_the_best_pair_of_thresholds_is_the_best_of_all(seed):
    attacks, clean = np.random.default_rng(seed).integers(1, 40, (2, 3, 4)) ** 2.0

    def alarming(cells, rule, first, second):
        joins = any if rule == "either" else all
        alarms = [n for (a, b), n in np.ndenumerate(cells) if joins((a > first, b > second))]
        return sum(alarms) / cells.sum()

    rates = {
        choice: (alarming(clean, *choice), 1 - alarming(attacks, *choice))
        for choice in product(("either", "both"), range(2), range(3))
    }
    best = min(rates, key=lambda choice: loss(*rates[choice]))
    found = best_together(attacks, clean, loss)
    assert (found.rule, *found.levels) == best
    assert astuple(found.seen)[:2] == approx(rates[best])


def test_a_pair_that_every_fold_chooses_loses_nothing():
    attacks, clean = np.array([[50.0, 25], [25, 400]]), np.array([[300.0, 300], [350, 50]])
    assert astuple(best_together(attacks, clean, loss).unseen)[:2] == approx((0.05, 0.2))
    either = best_together(clean, attacks[::-1, ::-1], loss)
    assert astuple(either.unseen)[:2] == approx((0.2, 0.3))


def test_a_pair_that_one_attack_decided_misses_it_when_it_is_held_out():
    attacks, clean = np.array([[0.0, 1], [0, 9]]), np.array([[950.0, 50], [0, 0]])
    found = best_together(attacks, clean, loss)
    assert (found.rule, found.seen.gamma) == ("either", 0)
    assert found.unseen.gamma == approx(0.1)
