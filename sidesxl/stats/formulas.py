"""The formulas for one operating point, each written once.

They are branch-free and do not check their arguments. B is the base rate, α the false-positive
rate, γ the false-negative rate and C the cost ratio. Equation numbers are those of Imoize et al.
2018, https://doi.org/10.4236/cn.2018.104017.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Values: TypeAlias = Any
"""A number, a truth value, an array of them, or a workbook cell.

It is Any because numpy's stubs accept no cell, and a union would need a cast at most uses.
"""

Step: TypeAlias = Callable[[str, Values], Values]
"""Sees each named intermediate result. A workbook uses it to give each one a cell."""

ACTIONS = ("ignore_all", "follow_alarms", "invert", "respond_to_all")
DAYS_A_YEAR = 365
TIE = 1e-12
"""Costs or capabilities within this relative distance are equal."""

_TINY = 1e-300


def inline(name: str, value: Values) -> Values:
    """The Step that keeps nothing, for Python's own use."""
    return value


def share(part: Values, whole: Values) -> Values:
    """part / whole, or NaN where there is no whole."""
    return np.where(whole > 0, part / np.maximum(whole, _TINY), np.nan)


def alarm_rate(base_rate: Values, alpha: Values, gamma: Values) -> Values:
    """Probability that an event raises an alarm (eq. 10)."""
    return base_rate * (1 - gamma) + (1 - base_rate) * alpha


def silence_rate(base_rate: Values, alpha: Values, gamma: Values) -> Values:
    """Probability that an event raises no alarm (eq. 9)."""
    return base_rate * gamma + (1 - base_rate) * (1 - alpha)


def ppv(base_rate: Values, alpha: Values, gamma: Values) -> Values:
    """Probability that an alarm is an attack (eq. 6)."""
    return share(base_rate * (1 - gamma), alarm_rate(base_rate, alpha, gamma))


def npv(base_rate: Values, alpha: Values, gamma: Values) -> Values:
    """Probability that a silence is clean (eq. 7)."""
    return share((1 - base_rate) * (1 - alpha), silence_rate(base_rate, alpha, gamma))


def informedness(alpha: Values, gamma: Values) -> Values:
    """1 - alpha - gamma, in the order that rounds once. Negative means worse than chance."""
    larger, smaller = np.maximum(alpha, gamma), np.minimum(alpha, gamma)
    exact = np.where(larger >= 0.5, (1 - larger) - smaller, (0.5 - alpha) + (0.5 - gamma))
    # 0.3 and 0.7 mean a coin toss, though their binary forms miss 1 by 6e-17.
    return np.where(alpha + gamma == 1, 0.0, exact)


def no_worse_than_chance(alpha: Values, gamma: Values) -> Values:
    """Gamma, capped at a coin toss's, so that being wrong earns nothing."""
    return np.minimum(gamma, 1 - alpha)


def _surprise(r: Values) -> Values:
    """(1 + r) ln(1 + r) - r, by its series where the two terms would cancel."""
    series = r * r * (1 / 2 - r * (1 / 6 - r * (1 / 12 - r * (1 / 20 - r * (1 / 30 - r / 42)))))
    return np.where(abs(r) < 0.01, series, np.where(r > -1, (1 + r) * np.log1p(r) - r, 1.0))


def entropy(base_rate: Values) -> Values:
    """H(X) = -B ln B - (1 - B) ln(1 - B), in nats (eq. 3).

    This form needs no log1p of a tiny number, which Excel lacks.
    """
    return base_rate * (1 - np.log(base_rate)) - _surprise(-base_rate)


@np.errstate(all="ignore")  # Both sides of np.where are computed; only the valid one is kept.
def cid(base_rate: Values, alpha: Values, gamma: Values, step: Step = inline) -> Values:
    """C_ID = I(X;Y) / H(X) (eq. 2), as four terms that are never negative, so nothing cancels."""
    alarm = step("P(alarm)", np.maximum(alarm_rate(base_rate, alpha, gamma), _TINY))
    silence = step("P(silence)", np.maximum(silence_rate(base_rate, alpha, gamma), _TINY))
    skill = step("1 - α - γ", informedness(alpha, gamma))
    caught = step("Lift: caught", (1 - base_rate) * skill / alarm)
    missed = step("Lift: missed", (base_rate - 1) * skill / silence)
    false = step("Lift: false alarm", -base_rate * skill / alarm)
    quiet = step("Lift: quiet", base_rate * skill / silence)
    attacks = step("Attack term", alarm * _surprise(caught) + silence * _surprise(missed))
    clean = step("Clean term", alarm * _surprise(false) + silence * _surprise(quiet))
    information = base_rate * attacks + (1 - base_rate) * clean
    return np.minimum(information / step("H(X), nats", entropy(base_rate)), 1)


def effective_base_rate(base_rate: Values, cost_ratio: Values) -> Values:
    """CB / (CB + 1 - B): the share of the money at stake that attacks carry."""
    return cost_ratio * base_rate / (cost_ratio * base_rate + (1 - base_rate))


def branch_costs(
    base_rate: Values, alpha: Values, gamma: Values, cost_ratio: Values
) -> tuple[Values, Values, Values, Values]:
    """Cost per event of ignoring alarms, responding to them, ignoring silence, responding to it."""
    return (
        cost_ratio * base_rate * (1 - gamma),
        alpha * (1 - base_rate),
        cost_ratio * base_rate * gamma,
        (1 - alpha) * (1 - base_rate),
    )


def expected_cost(base_rate: Values, alpha: Values, gamma: Values, cost_ratio: Values) -> Values:
    """C_EX = min(CγB, (1 - α)(1 - B)) + min(C(1 - γ)B, α(1 - B)), for one event (eq. 16)."""
    ignore_alarm, respond_alarm, ignore_silence, respond_silence = branch_costs(
        base_rate, alpha, gamma, cost_ratio
    )
    return np.minimum(ignore_silence, respond_silence) + np.minimum(ignore_alarm, respond_alarm)


def action_index(base_rate: Values, alpha: Values, gamma: Values, cost_ratio: Values) -> Values:
    """The best response, as a position in ACTIONS.

    If the detector never alarms, or is never silent, one response serves for both.
    """
    ignore_alarm, respond_alarm, ignore_silence, respond_silence = branch_costs(
        base_rate, alpha, gamma, cost_ratio
    )
    on_alarm, on_silence = ignore_alarm > respond_alarm, ignore_silence > respond_silence
    return np.where(
        np.minimum(ignore_alarm + respond_alarm, ignore_silence + respond_silence) > 0,
        1 * on_alarm + 2 * on_silence,
        3 * (cost_ratio * base_rate > 1 - base_rate),
    )


def follow_cost(base_rate: Values, alpha: Values, gamma: Values, cost_ratio: Values) -> Values:
    """Cost per event of responding to every alarm and to nothing else."""
    return cost_ratio * base_rate * gamma + (1 - base_rate) * alpha


def unlimited_blind_cost(base_rate: Values, cost_ratio: Values) -> Values:
    """Cost per event of ignoring every event, or of responding to all, whichever is less."""
    return np.minimum(cost_ratio * base_rate, 1 - base_rate)


def blind_cost(base_rate: Values, cost_ratio: Values, can_check_all: Values = True) -> Values:
    """Cost per event with no detector. Responding to every event needs the capacity for it."""
    unlimited = unlimited_blind_cost(base_rate, cost_ratio)
    return np.where(can_check_all, unlimited, cost_ratio * base_rate)


def break_even_cost_ratio(
    base_rate: Values, alpha_a: Values, gamma_a: Values, alpha_b: Values, gamma_b: Values
) -> Values:
    """The cost ratio at which following either of two operating points costs the same."""
    return (1 - base_rate) * (alpha_b - alpha_a) / (base_rate * (gamma_a - gamma_b))


def capability_slope(base_rate: Values, alpha: Values, gamma: Values) -> Values:
    """The ROC slope above which one more false alarm still raises C_ID."""
    alarm = alarm_rate(base_rate, alpha, gamma)
    skill = informedness(alpha, gamma)
    odds = (1 - alarm) / alarm
    per_detection = base_rate * np.log(odds * (1 - gamma) / np.maximum(gamma, _TINY))
    per_false_alarm = (1 - base_rate) * np.log(1 + base_rate * skill / (alpha * (1 - alarm)))
    return per_false_alarm / per_detection
