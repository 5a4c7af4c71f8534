"""What would have to be different for another option to be the cheapest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sidesxl.evaluation.comparing.bad_years import Defence
from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.comparing.verdict import costs_in
from sidesxl.model.changes import BreakEven, Parameter, Swing, WhatIf, WinnerMap
from sidesxl.model.environment import DRIVERS, Environment
from sidesxl.model.study import Study
from sidesxl.rules.costing import break_even_factor
from sidesxl.stats.annual import Driver, Exposure
from sidesxl.stats.formulas import DAYS_A_YEAR, TIE, Values
from sidesxl.stats.optima import Floats, Indices

MAP_FACTORS = np.array([0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100])
_SCAN = np.geomspace(1, 1e6, 361)
_SECTIONS, _ROUNDS = 256, 5


def _cheapest(costs: Floats) -> Indices:
    """The cheapest column of each row. Of equals the first, so a detector must beat having none."""
    return (costs <= costs.min(axis=1, keepdims=True) * (1 + TIE)).argmax(axis=1)


def _name_of(column: int, options: Sequence[Option]) -> str | None:
    """Column 0 is having no detector, which has no name."""
    return options[column - 1].name if column else None


def _lead(costs: Floats, column: int) -> float:
    """How much less one column costs than the cheapest of the others."""
    return float(np.delete(costs, column).min(initial=np.inf) - costs[column])


def moved(exposure: Exposure, attacks: Values = 1.0, net_cost: Values = 1.0) -> Exposure:
    """The exposure with the attacks, and what a miss costs above a caught attack, multiplied."""
    miss = exposure.caught + (exposure.miss - exposure.caught) * net_cost
    return replace(exposure, attacks=exposure.attacks * attacks, miss=miss)


def what_if(study: Study, running: Sequence[Option], everyone: Sequence[Option]) -> WhatIf:
    """The break-evens, the map and the tornado. Only the `running` options can take over."""
    environment = study.environment
    exposure, stakes = environment.exposure, environment.stakes
    one_stays = any(option.profile.detector.stays for option in running)
    now = np.array([np.inf if one_stays else exposure.blind_cost, *(o.cost for o in running)])
    best = int(_cheapest(now[None])[0])

    across = MAP_FACTORS[MAP_FACTORS * stakes.base_rate < 1]
    grid = moved(exposure, np.tile(across, len(MAP_FACTORS)), np.repeat(MAP_FACTORS, len(across)))
    winners = _cheapest(costs_in(running, grid)).reshape(len(MAP_FACTORS), -1)
    winner_map = WinnerMap(
        across * stakes.base_rate,
        MAP_FACTORS * stakes.cost_ratio,
        [[_name_of(column, running) for column in row] for row in winners],
        across * environment.a_day(exposure.attacks),
        moved(exposure, net_cost=MAP_FACTORS).miss * environment.in_money(1),
    )
    sweep = np.geomspace(0.01, 100, 49)
    dearer, clean_up = moved(exposure, net_cost=sweep), exposure.attacks * exposure.caught
    return WhatIf(
        cheapest=_name_of(best, running),
        lead=_lead(now, best),
        break_evens=(
            *(end for axis in _axes(environment) for end in _break_evens(running, axis, best)),
            *_threat_break_even(study, running, now, best),
            *(_price_break_evens(running, now, best) if environment.has_money and running else ()),
        ),
        map=winner_map,
        tornado=_tornado(running, study, best) if running else (),
        cost_ratios=sweep * stakes.cost_ratio,
        savings={
            o.name: 1 - (o.cost_in(dearer) - clean_up) / (dearer.blind_cost - clean_up)
            for o in everyone
        },
    )


@dataclass(frozen=True)
class _Axis:
    parameter: Parameter
    at: Callable[[Floats], Exposure]
    value: Callable[[Exposure], Values]


def _axes(environment: Environment) -> tuple[_Axis, _Axis]:
    """The cost of a miss and the number of attacks, each in the terms that the study uses."""
    exposure, base_rate = environment.exposure, environment.stakes.base_rate

    def dearer(factor: Floats) -> Exposure:
        return moved(exposure, net_cost=factor)

    def likelier(factor: Floats) -> Exposure:
        # Multiplying the odds keeps a base rate below 1.
        return moved(exposure, factor / (1 - base_rate + base_rate * factor))

    def oftener(factor: Floats) -> Exposure:
        return moved(
            exposure, np.minimum(factor, 0.999 * DAYS_A_YEAR * exposure.events / exposure.attacks)
        )

    by_ratio = _Axis("cost_ratio", dearer, lambda e: e.stakes.cost_ratio)
    if environment.base_rate:
        return by_ratio, _Axis("base_rate", likelier, lambda e: e.stakes.base_rate)
    by_miss = _Axis("miss_cost", dearer, lambda e: e.miss) if environment.has_money else by_ratio
    return by_miss, _Axis("attacks_per_year", oftener, lambda e: e.attacks)


def _break_evens(options: Sequence[Option], axis: _Axis, best: int) -> Iterator[BreakEven]:
    """The nearest value each way, within a factor of a million, at which the cheapest changes."""
    sides: dict[Literal["below", "above"], Floats] = {"below": 1 / _SCAN, "above": _SCAN}
    for side, factors in sides.items():
        running, columns = options, np.arange(len(options) + 1)
        for _ in range(_ROUNDS + 1):
            winners = columns[_cheapest(costs_in(running, axis.at(factors)))]
            if not (changed := np.flatnonzero(winners[1:] != best)).size:
                break
            after = changed[0] + 1
            factors = np.linspace(factors[after - 1], factors[after], _SECTIONS + 1)
            columns = np.unique([0, best, winners[after]])
            running = [options[column - 1] for column in columns[1:]]
        if len(factors) != len(_SCAN):
            successor = columns[columns != best][-1]
            value = float(axis.value(axis.at(factors[-1])))
            yield BreakEven(axis.parameter, side, value, _name_of(successor, options))


def _threat_break_even(
    study: Study, options: Sequence[Option], annual: Floats, best: int
) -> Iterator[BreakEven]:
    """The least change in how often one threat strikes that changes the cheapest option."""
    if len(study.threats) < 2 or not study.environment.has_money:
        return
    defences = [Defence.of_none(study), *map(Defence.of, options)]
    losses = np.array([[threat.cost for threat in each.threats()] for each in defences])
    rivals = np.flatnonzero(np.isfinite(annual))
    factors = break_even_factor(
        (annual[rivals] - annual[best])[:, None], losses[best], losses[rivals]
    )
    nearness = np.minimum(factors, 1 / np.maximum(factors, 1))
    if nearness.any():
        row, column = np.unravel_index(nearness.argmax(), nearness.shape)
        threat, factor = study.threats[column], float(factors[row, column])
        yield BreakEven(
            "attacks_per_year",
            "below" if factor < 1 else "above",
            factor * threat.attacks_per_year,
            _name_of(int(rivals[row]), options),
            threat=threat.name,
        )


def _price_break_evens(options: Sequence[Option], annual: Floats, best: int) -> Iterator[BreakEven]:
    for column, option in enumerate(options, 1):
        if option.profile.detector.stays:
            continue
        # The break-even is a first year's price, which then rises as the contract says.
        price = option.contract.price + _lead(annual, column) / float(
            replace(option.contract, price=1.0).mean_price
        )
        if column == best:
            others = np.where(np.arange(len(annual)) == best, np.inf, annual)
            successor = _name_of(_cheapest(others[None])[0], options)
            yield BreakEven("annual_price", "above", price, successor, option.name)
        elif price > TIE * annual[column]:
            yield BreakEven("annual_price", "below", price, option.name, option.name)


def _tornado(options: Sequence[Option], study: Study, best: int) -> tuple[Swing, ...]:
    """The lead at each end of each input's range, or at half and double if it has none."""
    environment = study.environment
    usual = ["base_rate" if environment.base_rate else "attacks_per_year"]
    usual += ["miss_cost", "false_alarm_cost"] if environment.has_money else ["cost_ratio"]
    if (
        environment.has_money
        and environment.events_per_day
        and any(o.profile.is_by_event for o in options)
    ):
        usual.append("events_per_day")
    if any(option.performance.late for option in options):
        usual.append("late_saves")
    ranged = {DRIVERS[key] for key, given in study.ranges if given}
    swings = []
    for key, given in study.ranges:
        if given or (key in usual and DRIVERS[key] not in ranged):
            value = environment.value_of(key)
            top = {"base_rate": (1 + value) / 2, "late_saves": 1}.get(key, np.inf)
            ends = given or (value / 2, min(2 * value, top))
            costs = costs_in(
                options, environment.exposure.scaled({DRIVERS[key]: np.array(ends) / value})
            )
            costs = np.broadcast_to(costs, (2, len(options) + 1))
            swings.append(Swing(key, bool(given), ends, *_at_both_ends(costs, options, best)))
    swings += _detection_swing(options, study, best)
    return tuple(sorted(swings, key=lambda swing: -abs(swing.lead[1] - swing.lead[0])))


def _detection_swing(options: Sequence[Option], study: Study, best: int) -> list[Swing]:
    """The lead at each 95% limit of what the cheapest detector would stop."""
    costs = costs_in(options, study.environment.exposure.scaled({Driver.MISS: np.ones(2)}))
    column = best or 1 + int(costs[0, 1:].argmin())
    option = options[column - 1]
    if not option.profile.is_measured:
        return []
    costs[:, column] += option.costing.up.attacks, -option.costing.down.attacks
    ends = float(option.performance.corrected_low), float(option.performance.stoppable_high)
    return [Swing("detection", False, ends, *_at_both_ends(costs, options, best), option.name)]


def _at_both_ends(
    costs: Floats, options: Sequence[Option], best: int
) -> tuple[tuple[float, float], tuple[str | None, str | None]]:
    """The lead of the `best` column, and the name of the cheapest, in each of two rows."""
    low, high = (_name_of(column, options) for column in _cheapest(costs))
    return (_lead(costs[0], best), _lead(costs[1], best)), (low, high)
