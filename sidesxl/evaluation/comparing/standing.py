"""An option's place in the verdict, its cost in money, and its business case."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from math import inf, nan

from sidesxl.evaluation.comparing.bad_years import Defence
from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.comparing.verdict import costing_of_none
from sidesxl.model.codes import Remark
from sidesxl.model.cost_results import (
    BrokenLimit,
    BusinessCase,
    Money,
    Standing,
    Today,
    WeakestKind,
)
from sidesxl.model.environment import Environment
from sidesxl.model.performance import BusyDays
from sidesxl.model.result import Category, NoDetector
from sidesxl.model.study import Study
from sidesxl.rules.business_case import NEVER, Running, business_case
from sidesxl.rules.costing import CLOSE, Costing, costed
from sidesxl.rules.decision import Decision
from sidesxl.stats.intervals import UNKNOWN
from sidesxl.stats.optima import Floats
from sidesxl.stats.prices import Contract

FEWEST_OF_A_KIND = 3
"""The different tests that a kind of attack needs before it is called the weakest."""
_FREE = Contract(0.0, 0.0, 1.0, 0.0)


def in_use_today(options: Sequence[Option]) -> Option | None:
    """The option that the user runs now: the one in use, or else the one that stays."""
    marked = [o for o in options if o.profile.detector.incumbent and not o.profile.detector.stays]
    return next(iter(marked or [o for o in options if o.profile.detector.stays]), None)


def today_of(in_use: Option | None, study: Study) -> Today:
    """What the user runs now, and how many attacks the inputs imply get past it."""
    defence = Defence.of(in_use) if in_use else Defence.of_none(study)
    is_known = not (in_use and in_use.profile.has_one_class)
    through = study.environment.a_day(defence.attacks_through) if is_known else nan
    return Today(in_use.name if in_use else None, through)


def no_detector(study: Study, decision: Decision, amounts: Floats) -> NoDetector:
    """The option of having no detector."""
    environment, defence = study.environment, Defence.of_none(study)
    return NoDetector(
        float(environment.stakes.blind_cost),
        environment.in_money(environment.exposure.blind_cost),
        "respond_to_all" if environment.exposure.checks_all else "ignore_all",
        _money(environment, costing_of_none(environment.exposure), [_FREE]),
        Remark(decision.remark[0]),
        defence.annual_loss(amounts),
        defence.threats(),
    )


def standing_of(
    option: Option,
    row: int,
    decision: Decision,
    in_use: Option | None,
    broken: tuple[BrokenLimit, ...],
    categories: Sequence[Category],
) -> Standing:
    """An option's standing, from its `row` of the decision. An incomplete test gives no cost."""
    environment, profile = option.environment, option.profile
    costing, seen = option.costing, option.performance
    exposure, blind = environment.exposure, float(environment.exposure.blind_cost)
    is_known, is_tested = option.has_a_cost, profile.is_measured and not profile.has_one_class
    cost = option.cost if is_known else nan
    low, high = (float(costing.low), float(costing.high)) if is_known and is_tested else UNKNOWN
    money = _money(environment, costing, option.contracts)
    if not is_known:
        money = replace(money, false_alarms=nan, false_blocks=nan, total=nan)
    if profile.has_one_class:
        money = replace(money, missed=nan, caught=nan)

    def of_an_event(total: float) -> float:
        return float(exposure.of_an_event(total - option.charge))

    has_capacity = environment.value_of("max_alerts_per_day") > 0
    limit_cost = max(capacity_cost(option), 0.0) if has_capacity else nan
    alerted = seen.stoppable * (1 - seen.blocking.share)
    alerts = environment.a_day(exposure.alerts(alerted, seen.false_alarms)) if is_known else nan
    acted_on = float(costing.acted_on)
    return Standing(
        rank=int(decision.rank[row]),
        eligible=is_known and not broken and not option.is_worse_than_chance,
        pays=cost < (option.kept.cost if option.kept else blind) * (1 - CLOSE)
        and not option.is_worse_than_chance,
        expected_cost=of_an_event(cost),
        interval=(of_an_event(low), of_an_event(high)),
        optimism=of_an_event(option.cost) - of_an_event(costing.as_tested),
        extra_misses=option.choice.extra_misses,
        money=money,
        annual_interval=(environment.in_money(low), environment.in_money(high)),
        saving_share=float(exposure.of_an_event(blind) - exposure.of_an_event(cost))
        / float(exposure.of_an_event(blind)),
        annual_saving=environment.in_money(blind - cost),
        annual_saving_on_incumbent=environment.in_money(
            in_use.cost - cost if in_use and in_use.has_a_cost else nan
        ),
        analyst_hours_per_day=alerts * (environment.minutes_per_alert or nan) / 60,
        capacity_cost=of_an_event(option.cost) - of_an_event(option.cost - limit_cost),
        annual_capacity_cost=environment.in_money(limit_cost),
        share_read=float(costing.share_read) if is_known else nan,
        stopped=nan if profile.has_one_class else float(costing.stopped),
        stopped_interval=(acted_on * seen.corrected_low, acted_on * seen.stoppable_high)
        if is_tested
        else UNKNOWN,
        business_case=_business_case(option, in_use),
        remark=Remark(decision.remark[row]),
        broken_limits=broken,
        weakest_kind=_weakest_kind(option, categories),
    )


def capacity_cost(option: Option) -> float:
    """What it would save if every alert could be read. Negative if they are not worth reading."""
    free = replace(option.unlimited, busy=BusyDays())
    unlimited = costed(option.environment.exposure.unlimited(), option.charge, free)
    saving = option.cost - float(unlimited.cost)
    return saving if option.has_a_cost and abs(saving) > CLOSE * option.cost else 0.0


def _business_case(option: Option, in_use: Option | None) -> BusinessCase | None:
    environment = option.environment
    have_costs = option.has_a_cost and (not in_use or in_use.has_a_cost)
    if option is in_use or not (environment.has_money and have_costs):
        return None

    def running(costing: Costing, contracts: Sequence[Contract]) -> Running:
        return Running(
            sum(each.mean_price for each in contracts),
            sum(each.present_value(environment.discount_rate) - each.setup for each in contracts),
            costing.parts.false_alarms + costing.false_blocks,
            costing.parts.missed + costing.parts.caught,
        )

    today = running(costing_of_none(environment.exposure), [])
    case = business_case(
        running(option.costing, option.contracts),
        running(in_use.costing, in_use.contracts) if in_use else today,
        0.0 if option.profile.detector.stays else option.contract.setup,
        option.contract.years,
        environment.discount_rate,
    )
    return BusinessCase(*(inf if figure == NEVER else float(figure) for figure in astuple(case)))


def _weakest_kind(option: Option, categories: Sequence[Category]) -> WeakestKind | None:
    kinds = [category for category in categories if category.trials >= FEWEST_OF_A_KIND]
    if len(categories) < 2 or not kinds or option.profile.has_one_class:
        return None
    environment, seen, weakest = option.environment, option.performance, kinds[0]
    stoppable = min(max(weakest.detection - option.choice.extra_misses, 0), seen.corrected)
    costing = costed(environment.exposure, option.charge, replace(seen, corrected=stoppable))
    cost = float(costing.cost) if option.has_a_cost else nan
    return WeakestKind(
        weakest.name,
        weakest.attacks,
        weakest.detected,
        weakest.detection,
        float(environment.exposure.of_an_event(cost - option.charge)),
        environment.in_money(cost),
    )


def _money(environment: Environment, costing: Costing, contracts: Sequence[Contract]) -> Money:
    """A year's cost in parts. The contract's value is that of the first, the option's own."""
    parts = costing.parts
    costs = parts.false_alarms, costing.false_blocks, parts.missed, parts.caught
    price = float(sum(each.mean_price for each in contracts))
    setup = float(sum(each.yearly_setup for each in contracts))
    alarms, blocks, missed, caught = map(environment.in_money, costs)
    total = price + setup + alarms + blocks + missed + caught
    money = Money(price, setup, alarms, blocks, missed, caught, total)
    if not environment.contract_years:
        return money
    value, present = (
        float(contracts[0].present_value(r)) for r in (0.0, environment.discount_rate)
    )
    return replace(money, contract_value=value, present_value=present)
