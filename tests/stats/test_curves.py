import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

import sidesxl
from sidesxl.stats.curves import Curve
from sidesxl.stats.fit import fit_curves
from sidesxl.stats.optima import Stakes

from studies import B0, EXAMPLES, IDS1, PAPER

SHAPES = {
    ("weibull", 0.9, 300, 0.8): lambda x: 0.9 * (1 - np.exp(-300 * x**0.8)),
    ("exponential", 0.85, 2000): lambda x: 0.85 * (1 - np.exp(-2000 * x)),
    ("power", 1.0, 0.1): lambda x: x**0.1,
    ("power", 3.3, 0.2): lambda x: np.minimum(1, 3.3 * x**0.2),
    ("polynomial", 3.5, -6.0, 3.5): lambda x: np.minimum(1, 3.5 * x - 6 * x**2 + 3.5 * x**3),
    ("binormal", 3.0, 0.8): lambda x: norm.cdf(3 + 0.8 * norm.ppf(x)),
}


def test_every_row_of_the_papers_example():
    first, second = sidesxl.evaluate(sidesxl.load_study(EXAMPLES / "paper.toml")).detectors
    for point, known in [
        (first.max_capability, (0.00027338396, 0.67504126, 0.45651298, 0.021460676)),
        (first.min_cost, (0.00044272311, 0.6900482, 0.43956621, 0.020651552)),
        (second.max_capability, (0.0010333747, 0.47349804, 0.24037238, 0.035361235)),
        (second.min_cost, (0.0014196388, 0.48714571, 0.23471594, 0.034857646)),
    ]:
        assert (point.alpha, point.detection, point.cid, point.expected_cost) == pytest.approx(
            known, rel=1e-7
        )
    assert first.trade_off.extra_cost == pytest.approx(0.021460676 - 0.020651552, rel=1e-5)
    for curve, alpha, known in [
        (Curve(**IDS1), 0.0003, (0.68069878, 0.45566637, 0.02111842)),
        (Curve("weibull", 0.4909, 11932.6, 1.19), 0.001, (0.4711226, 0.2402995, 0.035482741)),
    ]:
        point = (B0, alpha, curve.gamma(alpha))
        assert (
            1 - point[2],
            sidesxl.cid(*point),
            sidesxl.expected_cost(*point, 1000),
        ) == pytest.approx(known, rel=2e-7)


@pytest.mark.parametrize("parameters", SHAPES)
@pytest.mark.parametrize("environment", [PAPER, {"base_rate": 0.05, "cost_ratio": 10}])
def test_no_point_of_a_fine_grid_beats_the_optima(judge, parameters, environment):
    limited = environment | {
        "events_per_day": 1000,
        "max_alerts_per_day": 1000 * environment["base_rate"] * 2,
    }
    (found,) = judge(
        {"c": {"curve": dict(zip(("form", *"abc"), parameters, strict=False))}}, limited
    ).detectors
    base_rate, ratio = environment.values()
    alpha = np.geomspace(1e-14, 1, 200_000)
    gamma = np.minimum(1 - SHAPES[parameters](alpha), 1 - alpha)
    cost = sidesxl.expected_cost(base_rate, alpha, gamma, ratio)
    fits = base_rate * (1 - gamma) + (1 - base_rate) * alpha <= 2 * base_rate
    assert 0 <= found.max_capability.cid - sidesxl.cid(base_rate, alpha, gamma).max() + 1e-10 < 1e-4
    assert 0 <= cost.min() / found.min_cost.expected_cost - 1 + 1e-9 < 1e-3
    assert 0 <= cost[fits].min() / found.recommended.expected_cost - 1 + 1e-9 < 1e-3
    assert found.recommended.alerts_per_day <= limited["max_alerts_per_day"] * (1 + 1e-9)


def test_the_exponential_optimum_has_a_closed_form(judge):
    (found,) = judge({"c": {"curve": {"form": "exponential", "a": 0.85, "b": 2000}}}).detectors
    assert found.min_cost.alpha == pytest.approx(
        np.log(0.85 * 2000 * 1000 * B0 / (1 - B0)) / 2000, rel=1e-9
    )


def test_the_binormal_area_has_a_closed_form():
    assert Curve("binormal", 2, 0.8).area() == pytest.approx(
        norm.cdf(2 / np.hypot(1, 0.8)), abs=1e-7
    )


def test_a_curve_below_chance_is_never_used(judge):
    result = judge({"c": {"curve": {"form": "power", "a": 1, "b": 2}}})
    assert result.detectors[0].recommended.alpha == 0
    assert "worse_than_chance" in [note.code for note in result.detectors[0].warnings]
    assert result.verdict.status == "none_pays"


@pytest.mark.parametrize("parameters", SHAPES)
def test_a_fit_recovers_its_curve(parameters):
    alpha = (
        np.linspace(0.05, 0.9, 9) if parameters[0] == "polynomial" else np.geomspace(1e-5, 2e-3, 9)
    )
    best = {fit.curve.form: fit for fit in fit_curves(alpha, SHAPES[parameters](alpha))}[
        parameters[0]
    ]
    assert list(vars(best.curve).values())[1 : len(parameters)] == pytest.approx(
        parameters[1:], rel=1e-4
    )


def test_an_optimum_beyond_the_points_is_marked_and_not_used(judge):
    alpha = [1e-6, 3e-6, 1e-5, 3e-5]
    detection = SHAPES["binormal", 3.0, 0.8](np.array(alpha)).tolist()
    (found,) = judge({"p": {"points": {"alpha": alpha, "detection": detection}}}).detectors
    assert found.fit.curve.form == "binormal"
    assert "min_cost" in found.fit.outside_measured_range
    assert found.recommended.alpha == 3e-5


@pytest.mark.parametrize("parameters", SHAPES)
def test_the_slope_is_the_derivative_and_the_area_the_integral(parameters):
    curve, shape, alpha = Curve(*parameters), SHAPES[parameters], np.array([1e-4, 1e-3])
    rise = shape(alpha * 1.0001) - shape(alpha * 0.9999)
    assert curve.slope(alpha) == pytest.approx(rise / (alpha * 0.0002), rel=1e-6)
    assert curve.area(0.01) == pytest.approx(quad(shape, 0, 0.01)[0], rel=1e-5)
    assert curve.fault() is None


@pytest.mark.parametrize(
    ("parameters", "at_fault"),
    [
        (("exponential", 1, 5), None),
        (("exponential", 1.01, 5), "a"),
        (("weibull", 0.9, 5, 0), "c"),
        (("binormal", -1, 0.5), None),
        (("binormal", 1, -0.5), "b"),
        (("power", 1, 0.5, 2), "c"),
        (("polynomial", 2, -1.5, 0), "form"),
        (("polynomial", 0, 0, 0), "form"),
    ],
)
def test_the_parameter_that_makes_a_curve_no_roc_is_named(parameters, at_fault):
    assert (Curve(*parameters).fault() or [None])[0] == at_fault


def test_the_least_cost_on_a_square_root_curve_has_a_closed_form():
    # With C B = 0.4 and 1 - B = 0.8, the cost 0.4 (1 - d) + 0.8 d² is least at d = 0.25.
    # Room for alarms on 2.8% of events, 0.2 d + 0.8 d², stops d at 0.1.
    found = Curve("power", 1, 0.5).least_cost(Stakes(0.2, 2, np.array([1, 0.028])))
    assert found == pytest.approx([0.35, 0.368])


def test_a_sampled_curve_holds_its_optimum_and_the_settings_that_just_meet_the_limits():
    offered = Curve("power", 1, 0.5).sampled(Stakes(0.2, 2), 0.777, 0.1234)
    for alpha in (0.25**2, 0.777**2, 0.1234):
        assert abs(offered.alpha - alpha).min() < 1e-10
