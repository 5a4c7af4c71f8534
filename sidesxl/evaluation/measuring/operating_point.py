"""A chosen setting, restated in the user's environment. Every output's rates come through here."""

from math import isnan, nan

import numpy as np

from sidesxl.evaluation.measuring.settings import Choice, capability
from sidesxl.model.environment import Environment
from sidesxl.model.point_results import Branch, Intervals, Point
from sidesxl.stats import formulas
from sidesxl.stats.formulas import ACTIONS, TIE, share
from sidesxl.stats.intervals import (
    UNKNOWN,
    Interval,
    Rate,
    cid_interval,
    cost_interval,
    ellipse,
    follow_cost_interval,
)
from sidesxl.stats.optima import Stakes

EXACT = "95%: Clopper-Pearson for rates (one-sided at 0 or 100%), MOVER for C_ID and cost"
BY_DAY = (
    "95%: Clopper-Pearson for detection, days as the trials for false alarms, MOVER for C_ID and "
    "cost"
)
CROSS_FITTED = "; widened to cover the cross-fitted figures"


def point_of(choice: Choice, environment: Environment, sign: float = 1, price: float = 0) -> Point:
    """Restate a choice as a Point. `sign` turns the threshold back to the user's own direction."""
    stakes, exposure = environment.stakes, environment.exposure
    gamma, is_known = choice.gamma.value, not isnan(choice.alpha.value + choice.gamma.value)
    # Counted by the day, false alarms may outnumber the events.
    alpha = float(np.minimum(choice.alpha.value, 1))
    measure = capability if choice.observed else formulas.cid
    cost, action = _best_response(choice, stakes) if is_known else (nan, None)
    false_alarms = choice.alpha.value * exposure.clean
    return Point(
        threshold=sign * choice.threshold + 0.0,
        alpha=alpha,
        gamma=gamma,
        cid=float(measure(stakes.base_rate, alpha, gamma)),
        cost_weighted_capability=float(
            measure(formulas.effective_base_rate(stakes.base_rate, stakes.cost_ratio), alpha, gamma)
        ),
        ppv=float(formulas.ppv(stakes.base_rate, choice.alpha.value, gamma)),
        npv=float(formulas.npv(stakes.base_rate, alpha, gamma)),
        expected_cost=cost,
        action=action,
        alerts_per_day=environment.a_day(exposure.alerts(1 - gamma, false_alarms)),
        false_alarms_per_day=environment.a_day(false_alarms),
        annual_cost=_annual(cost, environment, price),
        intervals=_intervals(choice, environment, price),
        tree=_tree(stakes, alpha, gamma, action) if action and choice.alpha.value <= 1 else {},
        is_beyond_the_test=alpha == 0 and gamma < 1 and choice.alpha.high > 0,
    )


def _annual(expected_cost: float, environment: Environment, price: float) -> float:
    return environment.in_money(environment.exposure.of_a_year(expected_cost) + price)


def _best_response(choice: Choice, stakes: Stakes) -> tuple[float, str]:
    point = (stakes.base_rate, choice.alpha.value, choice.gamma.value, stakes.cost_ratio)
    action = ACTIONS[int(formulas.action_index(*point))]
    if choice.observed or (action == "respond_to_all" and not stakes.can_check_all):
        follow, ignore = stakes.follow_cost(*point[1:3]), stakes.follow_cost(0, 1)
        if follow < ignore * (1 - TIE):
            return float(follow), "follow_alarms"
        return float(ignore), "ignore_all"
    return float(formulas.expected_cost(*point)), action


def _union(intervals: list[Interval]) -> Interval:
    return min(low for low, _ in intervals), max(high for _, high in intervals)


def _intervals(choice: Choice, environment: Environment, price: float) -> Intervals:
    """The intervals of a Point. Each covers both the test's figure and the cross-fitted one."""
    if isnan(choice.alpha.high) and isnan(choice.gamma.high):
        return Intervals()
    stakes, exposure = environment.stakes, environment.exposure
    both = [(choice.alpha, choice.gamma), *([choice.unseen] if choice.unseen else [])]
    alpha = _union([(alpha.low, alpha.high) for alpha, _ in both])
    extra, gamma = choice.extra_misses, choice.gamma
    corrected = Rate(gamma.value + extra, gamma.low, min(gamma.high + extra, 1))
    gammas = [gamma for _, gamma in both]
    if choice.observed:
        gammas.append(corrected)
        ignored = stakes.follow_cost(0, 1)
        costs = [
            tuple(np.minimum(follow_cost_interval(stakes, choice.alpha, g), ignored))
            for g in (gamma, corrected)
        ]
        capabilities = capability(stakes.base_rate, *ellipse(choice.alpha, gamma))
        cid = float(capabilities.min()), float(capabilities.max())
    else:
        costs = [cost_interval(stakes, choice.alpha, g) for g in (gamma, corrected)]
        cid = _union([cid_interval(stakes.base_rate, *rates) for rates in both])
    low, high = map(float, _union(costs))
    method = BY_DAY if choice.observed or choice.by_day else EXACT
    return Intervals(
        alpha=(float(np.minimum(alpha[0], 1)), float(np.minimum(alpha[1], 1))),
        gamma=_union([(each.low, each.high) for each in gammas]),
        cid=cid,
        expected_cost=(low, high),
        annual_cost=(_annual(low, environment, price), _annual(high, environment, price)),
        false_alarms_per_day=(
            environment.a_day(alpha[0] * exposure.clean),
            environment.a_day(alpha[1] * exposure.clean),
        ),
        ppv=_ppv_interval(stakes, choice.alpha, gamma),
        method=method + CROSS_FITTED if choice.unseen else method,
    )


def _ppv_interval(stakes: Stakes, alpha: Rate, gamma: Rate) -> Interval:
    if isnan(alpha.high + gamma.high):
        return UNKNOWN
    # The ellipse stops at 1, but false alarms that were counted by the day may pass it.
    scale = max(alpha.high, 1)
    within_one = Rate(alpha.value / scale, alpha.low / scale, alpha.high / scale)
    alphas, gammas = ellipse(within_one, gamma)
    values = np.nan_to_num(formulas.ppv(stakes.base_rate, alphas * scale, gammas))
    return float(values.min()), float(values.max())


def _tree(stakes: Stakes, alpha: float, gamma: float, action: str) -> dict[str, Branch]:
    rates = (stakes.base_rate, alpha, gamma)
    costs = formulas.branch_costs(*rates, stakes.cost_ratio)

    def branch(probability: float, ignore: float, respond: float, bit: int) -> Branch:
        to_ignore = float(share(ignore, probability))
        to_respond = float(share(respond, probability))
        attack = float(to_ignore / stakes.cost_ratio)
        return Branch(
            float(probability), attack, to_respond, to_ignore, bool(ACTIONS.index(action) & bit)
        )

    return {
        "alarm": branch(formulas.alarm_rate(*rates), costs[0], costs[1], 1),
        "silence": branch(formulas.silence_rate(*rates), costs[2], costs[3], 2),
    }
