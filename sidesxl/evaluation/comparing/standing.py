"""An option's place in the verdict, and its cost in money."""

from collections.abc import Sequence
from math import nan

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.model.codes import Remark
from sidesxl.model.environment import Environment
from sidesxl.model.result import (
    AnnualLoss,
    BrokenLimit,
    Category,
    Money,
    NoDetector,
    Standing,
    WeakestKind,
)
from sidesxl.rules.costing import CLOSE
from sidesxl.rules.decision import Decision
from sidesxl.stats.annual import Parts
from sidesxl.stats.intervals import UNKNOWN
from sidesxl.stats.losses import YearOfLosses
from sidesxl.stats.optima import Floats
from sidesxl.stats.prices import Contract

FEWEST_OF_A_KIND = 3
"""The independent attacks that a kind needs before it is called the weakest."""
_FREE = Contract(0.0, 0.0, 1.0, 0.0)


def _year(environment: Environment, stopped: float) -> YearOfLosses:
    exposure = environment.exposure
    miss_range = environment.loss_range or (float(exposure.miss), float(exposure.miss))
    return YearOfLosses(
        float(exposure.attacks * (1 - stopped)),
        float(exposure.attacks * stopped),
        miss_range,
        float(exposure.caught),
    )


def loss_amounts(environment: Environment) -> Floats:
    """The amounts at which charts give the chance of a worse year, up to a rare one's loss."""
    if not environment.has_money:
        return np.empty(0)
    worst = _year(environment, 0.0)
    top = 1.1 * max(worst.quantile(1 / 100), worst.miss_range[1])
    return np.linspace(0, top, 81)


def annual_loss(environment: Environment, stopped: float, amounts: Floats) -> AnnualLoss | None:
    """What attacks may cost in a year, if the share `stopped` is caught and acted on."""
    if not environment.has_money:
        return None
    year = _year(environment, stopped)
    rare = (float(f"{year.quantile(chance):.4g}") for chance in (1 / 20, 1 / 100))
    return AnnualLoss(year.mean, next(rare), next(rare), amounts, year.exceedance(amounts))


def no_detector(environment: Environment, decision: Decision, amounts: Floats) -> NoDetector:
    """The option of having none, which acts like a detector that never or always alarms."""
    exposure, checks_all = environment.exposure, bool(environment.exposure.checks_all)
    parts = exposure.parts(float(checks_all), exposure.clean * checks_all, 1)
    return NoDetector(
        float(environment.stakes.blind_cost),
        environment.in_money(exposure.blind_cost),
        "respond_to_all" if checks_all else "ignore_all",
        _money(environment, parts, _FREE),
        Remark(decision.remark[0]),
        annual_loss(environment, float(checks_all), amounts),
    )


def standing_of(
    option: Option,
    row: int,
    decision: Decision,
    incumbent: Option | None,
    broken: tuple[BrokenLimit, ...],
    categories: Sequence[Category],
) -> Standing:
    """An option's standing, from its `row` of the decision. An incomplete test gives no cost."""
    environment, profile = option.environment, option.profile
    costing, seen = option.costing, option.performance
    exposure, blind = environment.exposure, float(environment.exposure.blind_cost)
    is_known = not profile.has_one_class
    cost = option.cost if is_known else nan
    interval = (
        (float(costing.low), float(costing.high)) if is_known and profile.is_measured else UNKNOWN
    )
    parts = (
        exposure.parts(seen.corrected, seen.false_alarms, costing.share_read)
        if is_known
        else Parts(nan, nan, nan)
    )

    def of_an_event(total: float) -> float:
        return float(exposure.of_an_event(total - option.charge))

    limit_cost = (
        max(capacity_cost(option), 0.0) if environment.value_of("max_alerts_per_day") > 0 else nan
    )
    on_incumbent = (
        incumbent.cost - cost if incumbent and not incumbent.profile.has_one_class else nan
    )
    alerts = (
        environment.a_day(exposure.alerts(seen.detection, seen.false_alarms)) if is_known else nan
    )
    return Standing(
        rank=int(decision.rank[row]),
        eligible=is_known and not broken and not option.is_worse_than_chance,
        pays=cost < blind * (1 - CLOSE) and not option.is_worse_than_chance,
        expected_cost=of_an_event(cost),
        interval=(of_an_event(interval[0]), of_an_event(interval[1])),
        optimism=of_an_event(option.cost) - of_an_event(costing.as_tested),
        extra_misses=option.choice.extra_misses,
        money=_money(environment, parts, option.contract),
        annual_interval=(environment.in_money(interval[0]), environment.in_money(interval[1])),
        saving_share=float(exposure.of_an_event(blind) - exposure.of_an_event(cost))
        / float(exposure.of_an_event(blind)),
        annual_saving=environment.in_money(blind - cost),
        annual_saving_on_incumbent=environment.in_money(on_incumbent),
        analyst_hours_per_day=alerts * (environment.minutes_per_alert or nan) / 60,
        capacity_cost=of_an_event(option.cost) - of_an_event(option.cost - limit_cost),
        annual_capacity_cost=environment.in_money(limit_cost),
        share_read=float(costing.share_read) if is_known else nan,
        remark=Remark(decision.remark[row]),
        broken_limits=broken,
        weakest_kind=_weakest_kind(option, categories),
    )


def capacity_cost(option: Option) -> float:
    """What it would save if every alert could be read. Negative if they are not worth reading."""
    exposure, free = option.environment.exposure.unlimited(), option.unlimited
    saving = option.cost - option.charge - float(exposure.cost(free.corrected, free.false_alarms))
    return saving if abs(saving) > CLOSE * option.cost else 0.0


def _weakest_kind(option: Option, categories: Sequence[Category]) -> WeakestKind | None:
    kinds = [category for category in categories if category.trials >= FEWEST_OF_A_KIND]
    if len(categories) < 2 or not kinds or option.profile.has_one_class:
        return None
    environment, seen = option.environment, option.performance
    detection = min(max(kinds[0].detection - option.choice.extra_misses, 0), seen.corrected)
    cost = environment.exposure.cost(detection, seen.false_alarms)
    return WeakestKind(
        kinds[0].name,
        kinds[0].detection,
        float(environment.exposure.of_an_event(cost)),
        environment.in_money(cost + option.charge),
    )


def _money(environment: Environment, parts: Parts, contract: Contract) -> Money:
    price, setup = float(contract.mean_price), float(contract.yearly_setup)
    false_alarms, missed, caught = map(
        environment.in_money, (parts.false_alarms, parts.missed, parts.caught)
    )
    total = price + setup + false_alarms + missed + caught
    if not environment.contract_years:
        return Money(price, setup, false_alarms, missed, caught, total)
    paid = (float(contract.present_value(rate)) for rate in (0.0, environment.discount_rate))
    return Money(price, setup, false_alarms, missed, caught, total, *paid)
