"""The ROC and the areas under it, against comparing every attack with every clean event."""

from math import isnan

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest, norm

from sidesxl.stats.auc import (
    cautious_interval,
    delong_covariance,
    delong_interval,
    delong_test,
    delong_variance,
    mcnemar_p,
    mean_detection,
)
from sidesxl.stats.roc import count_roc, roc

RANDOM = np.random.default_rng(1)
ATTACKS, CLEAN = RANDOM.integers(3, 12, (2, 12)) * 1.0, RANDOM.integers(0, 9, (2, 30)) * 1.0
"""Two detectors' scores, with many ties."""
ROCS = [count_roc((a, None), [(c, None)]) for a, c in zip(ATTACKS, CLEAN, strict=True)]
WINS = (1 + np.sign(ATTACKS[:, :, None] - CLEAN[:, None, :])) / 2
FROM_CLEAN = np.cov(WINS.mean(axis=1)) / 30
COVARIANCE = np.cov(WINS.mean(axis=2)) / 12 + FROM_CLEAN


def test_the_area_and_its_variance_are_delongs():
    assert [each.auc for each in ROCS] == approx(WINS.mean(axis=(1, 2)))
    assert [delong_variance(each) for each in ROCS] == approx(COVARIANCE.diagonal())
    batches = [(CLEAN[:, :7], None), (CLEAN[:, 7:], None)]
    assert delong_covariance(ROCS, (ATTACKS, None), batches) == approx(COVARIANCE)


def test_a_weight_counts_as_so_many_events():
    def weighted(scores):
        distinct, counts = np.unique(scores, axis=1, return_counts=True)
        return distinct, counts * 1.0

    assert delong_covariance(ROCS, weighted(ATTACKS), [weighted(CLEAN)]) == approx(COVARIANCE)


@pytest.mark.parametrize("weights", [None, np.full(10, 2.0)])
def test_small_batches_of_clean_events_add_up(weights):
    curve = count_roc((ATTACKS[0], None), [(batch, weights) for batch in CLEAN[0].reshape(3, 10)])
    assert (curve.auc, curve.clean) == approx((WINS[0].mean(), 30 if weights is None else 60))


def test_the_attacks_of_one_incident_are_one_unit():
    by_incident = WINS.mean(axis=2).reshape(2, 4, 3).mean(axis=2)
    found = delong_covariance(ROCS, (ATTACKS, None), [(CLEAN, None)], np.arange(12) // 3)
    assert found == approx(np.cov(by_incident) / 4 + FROM_CLEAN)


def test_a_variance_needs_two_events_of_each_class():
    assert isnan(delong_variance(roc([1, 0, 0], [2, 1, 3])))
    assert delong_variance(roc([1, 1, 0, 0], [2, 4, 1, 3])) == approx(1 / 8)


def test_the_normal_interval_and_test():
    assert delong_interval(0.8, 0.0004) == approx(norm.interval(0.95, 0.8, 0.02))
    assert delong_interval(0.5, 1) == (0, 1)
    assert delong_test(-0.05, 0.0004) == approx((-2.5, 0.012419), rel=1e-4)
    assert delong_test(0, 0) == (0, 1)
    assert np.isnan([delong_test(0.1, 0), delong_test(-0.1, 0)]).all()


@pytest.mark.parametrize(("a", "b"), [(0, 6), (9, 2), (5, 5), (0, 1), (30, 45)])
def test_mcnemars_test_is_the_sign_test(a, b):
    assert mcnemar_p(a, b) == approx(binomtest(a, a + b).pvalue)


def test_detectors_that_never_differ_show_no_difference():
    assert mcnemar_p(0, 0) == 1


def test_an_event_with_no_score_is_no_threshold():
    alpha, gamma, threshold = roc([1, 1, 1, 1, 0, 0], [9, 5, 5, np.nan, 5, 1]).points()
    assert (list(alpha), list(gamma), list(threshold)) == ([0, 0.5], [0.75, 0.25], [9, 5])


@pytest.mark.parametrize(("max_alpha", "mean"), [(0.25, 0.625), (0.5, 0.75), (1, 0.875)])
def test_the_partial_area_of_a_curve_with_one_slope(max_alpha, mean):
    # The curve rises to 50% at once, and then in a line to 100% at an alpha of 50%.
    assert mean_detection(*roc([1, 1, 0, 0], [9, 5, 5, 1]).runs(), max_alpha) == approx(mean)


@pytest.mark.parametrize("independent", [40, 20])
def test_the_cautious_interval_of_one_detection_rate_is_the_exact_one(independent):
    attacks = np.array([2.0, 0.0]), np.array([30.0, 10.0])
    curve = count_roc(attacks, [(np.ones(1), np.array([1e6]))])
    limits = binomtest(independent * 3 // 4, independent).proportion_ci()
    assert cautious_interval(curve, 0.1, independent) == approx(limits, abs=0.012)


def test_the_cautious_interval_of_one_false_positive_rate_is_the_exact_one():
    clean = np.array([2.0, 0.0]), np.array([10.0, 30.0])
    curve = count_roc((np.ones(1), np.array([1e6])), [clean])
    assert cautious_interval(curve, 1, 1e6) == approx(binomtest(30, 40).proportion_ci(), abs=0.012)


def test_in_a_large_test_the_cautious_interval_is_delongs():
    random = np.random.default_rng(2)
    curve = count_roc((random.normal(1, 1, 1500), None), [(random.normal(0, 1, 3000), None)])
    usual = delong_interval(curve.auc, delong_variance(curve))
    assert cautious_interval(curve, 1, 1500) == approx(usual, abs=0.0015)


@pytest.mark.parametrize("labels", [[1, 1], [0, 0]])
def test_one_class_has_no_area(labels):
    curve = roc(labels, [1, 2])
    assert np.isnan([curve.auc, *cautious_interval(curve, 1, 2)]).all()
