"""Fits of curves to points, which must not hang on the last digits of their arithmetic."""

from dataclasses import astuple

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from sidesxl.stats.fit import fit_curves


@pytest.mark.parametrize("seed", range(10))
def test_a_change_in_the_last_digit_leaves_the_fit(seed):
    random = np.random.default_rng(seed)
    alpha = np.geomspace(1e-4, 0.1, 8)
    detection = ndtr(2.5 + 0.7 * ndtri(alpha) + random.normal(0, 0.03, 8))
    first, second = (fit_curves(each, detection)[0] for each in (alpha, np.nextafter(alpha, 1)))
    assert first.curve.form == second.curve.form
    assert astuple(first.curve)[1:] == pytest.approx(astuple(second.curve)[1:], rel=1e-8)


@pytest.mark.parametrize("rate", [20, 50, 300])
def test_of_two_exact_forms_the_simpler_wins(rate):
    alpha = np.geomspace(1e-4, 0.02, 12)
    assert fit_curves(alpha, 0.8 * (1 - np.exp(-rate * alpha)))[0].curve.form == "exponential"


def test_the_cubic_and_its_error_are_those_of_linear_least_squares():
    alpha, detection = np.linspace(0.1, 0.9, 5), np.array([0.26, 0.55, 0.76, 0.86, 0.95])
    wanted, (squares,), *_ = np.linalg.lstsq(alpha[:, None] ** [1, 2, 3], detection)
    # The ends, and a point that catches nothing, say nothing of the shape.
    fits = fit_curves(np.r_[0, 0.01, alpha, 1], np.r_[0.1, 0, detection, 1])
    (found,) = (fit for fit in fits if fit.curve.form == "polynomial")
    assert astuple(found.curve)[1:] == pytest.approx(wanted, rel=1e-5)
    assert found.rms_error == pytest.approx(np.sqrt(squares / (5 - 3)))


def test_a_form_needs_more_points_than_it_has_parameters():
    alpha = np.array([0.01, 0.1, 0.3])
    forms = {fit.curve.form for fit in fit_curves(alpha, alpha**0.3)}
    assert forms == {"exponential", "power", "binormal"}
    assert fit_curves(alpha[:2], alpha[:2] ** 0.3) == []
