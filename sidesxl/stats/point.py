"""The public measures of one operating point. Arguments are checked, and broadcast as arrays.

`base_rate` is the share of events that are attacks, `alpha` the false-positive rate and `gamma` the
false-negative rate. `cost_ratio` is the cost of a miss divided by the cost of a false alarm.
"Imoize et al. 2018" is https://doi.org/10.4236/cn.2018.104017.
"""

import numpy as np
from numpy.typing import ArrayLike

from sidesxl.errors import InputError
from sidesxl.stats import formulas
from sidesxl.stats.annual import LATE_SAVES, Exposure
from sidesxl.stats.formulas import Values
from sidesxl.stats.ranges import AMOUNT, BASE_RATE, POSITIVE, RATE

UNLIMITED_ALERTS = POSITIVE.high


def cid(base_rate: ArrayLike, alpha: ArrayLike, gamma: ArrayLike) -> Values:
    """Intrusion detection capability, I(X;Y) / H(X): the share of uncertainty that alarms remove.

    From 0 (a coin toss) to 1 (perfect). Also called the uncertainty coefficient or homogeneity.
    Imoize et al. 2018, eq. 2.
    """
    return _plain(formulas.cid(*_rates(base_rate, alpha, gamma)))


def ppv(base_rate: ArrayLike, alpha: ArrayLike, gamma: ArrayLike) -> Values:
    """Positive predictive value, P(attack | alarm), from 0 to 1 (best); NaN if it never alarms.

    Also called precision or the Bayesian detection rate. Imoize et al. 2018, eq. 6.
    """
    return _plain(formulas.ppv(*_rates(base_rate, alpha, gamma)))


def npv(base_rate: ArrayLike, alpha: ArrayLike, gamma: ArrayLike) -> Values:
    """Negative predictive value, P(clean | silence), from 0 to 1 (best); NaN if it always alarms.

    Imoize et al. 2018, eq. 7.
    """
    return _plain(formulas.npv(*_rates(base_rate, alpha, gamma)))


def expected_cost(
    base_rate: ArrayLike, alpha: ArrayLike, gamma: ArrayLike, cost_ratio: ArrayLike
) -> Values:
    """Cost of one event under the best response, in units of one false alarm.

    From 0 (best) to the cost of having no detector. Imoize et al. 2018, eq. 16.
    """
    ratio = POSITIVE.check("cost_ratio", cost_ratio)
    return _plain(formulas.expected_cost(*_rates(base_rate, alpha, gamma), ratio))


def action(
    base_rate: ArrayLike, alpha: ArrayLike, gamma: ArrayLike, cost_ratio: ArrayLike
) -> Values:
    """The decision tree's best response: follow_alarms, ignore_all, respond_to_all or invert."""
    ratio = POSITIVE.check("cost_ratio", cost_ratio)
    index = formulas.action_index(*_rates(base_rate, alpha, gamma), ratio)
    return _plain(np.array(formulas.ACTIONS)[index])


def cost_weighted_capability(
    base_rate: ArrayLike, alpha: ArrayLike, gamma: ArrayLike, cost_ratio: ArrayLike
) -> Values:
    """C_ID at the effective base rate CB / (CB + 1 - B), from 0 to 1 (best).

    Each event counts by the money at stake on it, so one figure joins capability and cost.
    """
    base, *rates = _rates(base_rate, alpha, gamma)
    weighted = formulas.effective_base_rate(base, POSITIVE.check("cost_ratio", cost_ratio))
    return _plain(formulas.cid(weighted, *rates))


def annual_cost(
    attacks_per_year: ArrayLike,
    detection: ArrayLike,
    false_alarms_per_day: ArrayLike,
    miss_cost: ArrayLike,
    false_alarm_cost: ArrayLike,
    price: ArrayLike = 0,
    caught_cost: ArrayLike = 0,
    max_alerts_per_day: ArrayLike | None = None,
    blocked: ArrayLike = 0,
    late: ArrayLike = 0,
    late_saves: ArrayLike = LATE_SAVES,
) -> Values:
    """What a year costs with a detector: its price a year, its false alarms and the attacks.

    `detection` is the share of attacks that it catches. Beyond `max_alerts_per_day`, analysts read
    only a share of the alerts, true and false alike. `blocked` and `late` are shares of all
    attacks, within `detection`: a block needs no analyst, and a late alert saves `late_saves`.
    """
    capacity = UNLIMITED_ALERTS if max_alerts_per_day is None else max_alerts_per_day
    cost = cost_of_a_year(
        AMOUNT.check("attacks_per_year", attacks_per_year),
        RATE.check("detection", detection),
        AMOUNT.check("false_alarms_per_day", false_alarms_per_day),
        AMOUNT.check("miss_cost", miss_cost),
        AMOUNT.check("false_alarm_cost", false_alarm_cost),
        AMOUNT.check("price", price),
        AMOUNT.check("caught_cost", caught_cost),
        POSITIVE.check("max_alerts_per_day", capacity),
        RATE.check("blocked", blocked),
        RATE.check("late", late),
        RATE.check("late_saves", late_saves),
    )
    if np.isnan(cost).any():
        raise InputError(
            "caught_cost must not be above miss_cost, nor blocked plus late above detection."
        )
    return _plain(cost)


def cost_of_a_year(
    attacks: Values,
    detection: Values,
    false_alarms: Values,
    miss: Values,
    false_alarm: Values,
    price: Values,
    caught: Values,
    capacity: Values,
    blocked: Values,
    late: Values,
    late_saves: Values,
) -> Values:
    """`annual_cost`, unchecked and branch-free. NaN where the arguments are out of order."""
    exposure = Exposure(attacks, miss, caught, false_alarm, capacity)
    alerted = detection - blocked - late * (1 - late_saves)
    cost = exposure.cost(alerted, false_alarms) - exposure.at_stake * blocked
    is_sound = (caught <= miss) & (blocked + late <= detection + 1e-9)
    return np.where(is_sound, price + cost, np.nan)


def _rates(
    base_rate: ArrayLike, alpha: ArrayLike, gamma: ArrayLike
) -> tuple[Values, Values, Values]:
    return (
        BASE_RATE.check("base_rate", base_rate),
        RATE.check("alpha", alpha),
        RATE.check("gamma", gamma),
    )


def _plain(values: Values) -> Values:
    return values.item() if np.ndim(values) == 0 else values
