import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

import sidesxl
from sidesxl.stats import formulas

import exact
from studies import B0, EXAMPLES

base_rates = st.floats(-12, -0.302).map(lambda power: 10**power)
some_rates = st.integers(0, 10**6).map(lambda n: n / 10**6)


@pytest.mark.parametrize(
    ("point", "known"),
    [
        ((B0, 0, 0), 1),
        ((B0, 0, 1), 0),
        ((B0, 1, 0), 0),
        ((B0, 0.3, 0.7), 0),
        ((B0, 0, 0.1), 0.878355407501),
        ((1e-12, 0.001, 0.1), 0.205790663332),
        ((B0, 0.999, 0.9), 0.551430072499),
        ((B0, 0.001, 0.1), 0.551430072499),
    ],
)
def test_edges_of_capability(point, known):
    assert sidesxl.cid(*point) == pytest.approx(known, rel=1e-11, abs=0)


def test_the_papers_sections_5_5_to_5_7():
    alpha = [0.1, 0.01, 0.1, 0.01, 0.02, 0.03, 0.001, 0.001, 0.001]
    gamma = [0.1, 0.1, 0.01, 0.01, 0.01, 0.01, 0.1, 0.15, 0.2]
    known = [
        0.172123,
        0.373798,
        0.217836,
        0.440573,
        0.373614,
        0.334389,
        0.573216,
        0.530243,
        0.489199,
    ]
    assert sidesxl.cid(1e-4, alpha, gamma) == pytest.approx(known, abs=6e-7)


def test_capability_is_within_1e_12_of_mpmath():
    random = np.random.default_rng(1)
    base_rate = 10 ** random.uniform(-12, np.log10(0.5), 3000)
    alpha = np.where(
        random.random(3000) < 0.5, 10 ** random.uniform(-12, 0, 3000), random.random(3000)
    )
    nearly_useless = (1 - alpha) * (1 - 10 ** random.uniform(-13, 0, 3000))
    gamma = np.where(random.random(3000) < 0.6, nearly_useless, 10 ** random.uniform(-9, 0, 3000))
    keep = alpha + gamma != 1
    points = base_rate[keep], alpha[keep], gamma[keep]
    known = [exact.cid(*point) for point in zip(*points, strict=True)]
    np.testing.assert_allclose(sidesxl.cid(*points), known, rtol=1e-12, atol=0)


def test_capability_is_scikit_learns_homogeneity():
    truth, said = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [8, 2, 5, 85], axis=1)
    assert sidesxl.cid(0.1, 5 / 90, 0.2) == pytest.approx(sk.homogeneity_score(truth, said))
    assert sidesxl.cid(0.1, 5 / 90, 0.2) == pytest.approx(0.440635886837)


@given(base_rates, some_rates, some_rates, st.floats(0.01, 1e7))
def test_the_action_is_the_cheapest_of_the_four(base_rate, alpha, gamma, ratio):
    costs = {
        "ignore_all": ratio * base_rate,
        "respond_to_all": 1 - base_rate,
        "follow_alarms": ratio * base_rate * gamma + (1 - base_rate) * alpha,
        "invert": ratio * base_rate * (1 - gamma) + (1 - base_rate) * (1 - alpha),
    }
    point = base_rate, alpha, gamma, ratio
    assert sidesxl.expected_cost(*point) == pytest.approx(exact.expected_cost(*point), rel=1e-12)
    assert costs[sidesxl.action(*point)] == pytest.approx(min(costs.values()), rel=1e-12)


@given(base_rates, some_rates, some_rates)
def test_capability_is_bounded_and_blind_to_inversion(base_rate, alpha, gamma):
    capability = sidesxl.cid(base_rate, alpha, gamma)
    assert 0 <= capability <= 1
    assert capability == pytest.approx(sidesxl.cid(base_rate, 1 - alpha, 1 - gamma), abs=1e-9)


def test_predictive_values_and_weighted_capability():
    assert sidesxl.ppv(0.1, 5 / 90, 0.2) == pytest.approx(8 / 13)
    assert sidesxl.npv(0.1, 5 / 90, 0.2) == pytest.approx(85 / 87)
    assert np.isnan(sidesxl.ppv(B0, 0, 1))
    weighted = exact.cid(1000 * B0 / (1000 * B0 + 1 - B0), 0.001, 0.1)
    assert sidesxl.cost_weighted_capability(B0, 0.001, 0.1, 1000) == pytest.approx(weighted)


def test_arrays_broadcast_and_scalars_stay_plain():
    assert type(sidesxl.cid(B0, 0.001, 0.1)) is float
    grid = sidesxl.expected_cost(B0, [0.001, 0.01], [[0.1], [0.2], [0.3]], 1000)
    assert grid.shape == (3, 2)
    assert grid[2, 1] == sidesxl.expected_cost(B0, 0.01, 0.3, 1000)


@pytest.mark.parametrize(
    ("point", "message"),
    [
        ((0, 0.1, 0.1), "base_rate is 0"),
        ((1, 0.1, 0.1), "base_rate is 1"),
        ((B0, [0.1, -0.2], 0.1), "alpha is -0.2"),
        ((B0, 0.1, 97.78), "Did you mean 97.78%"),
        ((B0, np.nan, 0.1), "alpha is nan"),
        ((B0, "x", 0.1), "alpha must be a number"),
    ],
)
def test_an_error_names_the_argument(point, message):
    with pytest.raises(ValueError, match=message):
        sidesxl.cid(*point)


def test_metrics_are_scikit_learns():
    truth, said = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [45, 5, 30, 920], axis=1)
    assert sidesxl.metrics(tp=45, fn=5, fp=30, tn=920, unclassified=250) == pytest.approx(
        {
            "accuracy": sk.accuracy_score(truth, said),
            "precision": sk.precision_score(truth, said),
            "tpr": sk.recall_score(truth, said),
            "fpr": 1 - sk.recall_score(truth, said, pos_label=0),
            "f1": sk.f1_score(truth, said),
            "f2": sk.fbeta_score(truth, said, beta=2),
            "mcc": sk.matthews_corrcoef(truth, said),
            "nullity_rate": 0.2,
        }
    )


def test_the_training_size_papers_table():
    result = sidesxl.evaluate(sidesxl.load_study(EXAMPLES / "training-size.toml"))
    printed = {
        "accuracy": [0.923, 0.935, 0.942, 0.95, 0.959, 0.963, 0.962, 0.973, 0.978, 0.98],
        "precision": [0.916, 0.943, 0.954, 0.962, 0.964, 0.966, 0.963, 0.979, 0.984, 0.986],
        "f1": [0.945, 0.951, 0.961, 0.969, 0.974, 0.976, 0.976, 0.982, 0.986, 0.987],
        "fpr": [0.188, 0.115, 0.126, 0.144, 0.118, 0.116, 0.121, 0.066, 0.052, 0.05],
        "nullity_rate": [0.001, 0.001, 0.002, 0.001, 0.001, 0.001, 0.001, 0.001, 0, 0],
    }
    for name, values in printed.items():
        assert [round(d.metrics[name], 3) for d in result.detectors] == values
    last = result.detectors[-1].recommended
    assert (last.cid, last.expected_cost) == pytest.approx((0.27234861, 0.050698541), rel=1e-7)
    assert [d.standing.pays for d in result.detectors] == [False] * 8 + [True] * 2


def test_the_cost_ratio_at_which_two_settings_cost_the_same():
    # 0.8 × 0.3 more false alarms are worth 0.2 × 0.4 fewer misses at a ratio of 3.
    assert formulas.break_even_cost_ratio(0.2, 0.1, 0.5, 0.4, 0.1) == pytest.approx(3)


def test_capability_is_level_along_its_slope():
    slope = formulas.capability_slope(0.2, 0.1, 0.3)
    before, after = (exact.cid(0.2, 0.1 + step, 0.3 - slope * step) for step in (-1e-5, 1e-5))
    assert after == pytest.approx(before, abs=1e-11)


def test_being_worse_than_chance_counts_as_chance():
    assert list(formulas.no_worse_than_chance(0.25, np.array([0.5, 0.9]))) == [0.5, 0.75]


@pytest.mark.parametrize(("alpha", "gamma"), [(0, 1), (1, 0)])
def test_a_detector_that_never_varies_leaves_the_choice_to_the_stakes(alpha, gamma):
    found = sidesxl.action(0.2, alpha, gamma, [3.9, 4, 4.1])
    assert list(found) == ["ignore_all", "ignore_all", "respond_to_all"]


def test_an_alarm_that_only_breaks_even_is_ignored():
    assert list(sidesxl.action(0.5, 0.25, 0.5, [0.5, 0.51])) == ["ignore_all", "follow_alarms"]
