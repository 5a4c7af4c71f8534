"""The options laid out for the rules, and the rules' decision as a Verdict."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from math import nan

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.model.codes import Outcome
from sidesxl.model.performance import Paired
from sidesxl.model.result import MoreTesting, Verdict
from sidesxl.model.study import Study
from sidesxl.rules.costing import Costing
from sidesxl.rules.decision import Decision, Options, decide
from sidesxl.rules.further_testing import ENOUGH_ATTACKS, Sizes
from sidesxl.rules.outcomes import OUTCOMES
from sidesxl.rules.ranges import CASES, range_factors
from sidesxl.rules.workings import ArrayWorkings
from sidesxl.stats.annual import Driver, Exposure
from sidesxl.stats.formulas import Values
from sidesxl.stats.optima import Floats


def costs_in(options: Sequence[Option], situations: Exposure) -> Floats:
    """Each option's cost, with a row for each situation. Column 0 is having no detector."""
    columns = np.broadcast_arrays(
        situations.blind_cost, *(option.cost_in(situations) for option in options)
    )
    return np.reshape(columns, (len(columns), -1)).T


def _cases(options: Sequence[Option], study: Study) -> list[tuple[str, Floats]]:
    if not any(ends for _, ends in study.ranges):
        return []
    environment = study.environment
    ranges = range_factors(
        lambda key, end: (getattr(study.ranges, key) or (0, 0))[end], environment.value_of
    )
    factors = {
        driver: np.array([case.factors(ranges).get(driver, 1.0) for case in CASES])
        for driver in Driver
    }
    costs = costs_in(options, environment.exposure.scaled(factors))
    return [(case.name, row) for case, row in zip(CASES, costs, strict=True)]


def decision_of(
    options: Sequence[Option], breaking: Sequence[bool], paired: Paired, study: Study
) -> Decision:
    """Run the rules on the options. `breaking` says which break a limit of the policy."""
    exposure = study.environment.exposure

    def column(of_none: Values, of_an_option: Callable[[Option], Values]) -> Values:
        return np.array([of_none, *map(of_an_option, options)])

    blind = Costing(exposure.blind_cost, exposure.blind_cost, 0.0, 0.0, 0.0, 0.0, 1.0, True)
    costings = [blind, *(option.costing for option in options)]
    table = Options(
        row=np.arange(len(costings)),
        is_present=np.ones(len(costings), bool),
        is_measurable=column(True, lambda o: not o.profile.has_one_class),
        is_tested=column(True, lambda o: o.profile.is_measured),
        breaks_a_limit=np.array([False, *breaking]),
        is_worse_than_chance=column(False, lambda o: o.is_worse_than_chance),
        shows_nothing=column(
            False, lambda o: bool(o.choice.observed and o.choice.observed.shows_nothing)
        ),
        has_a_price=column(False, lambda o: o.yearly_charge > 0),
        costing=Costing(
            *(np.array([getattr(each, f.name) for each in costings]) for f in fields(Costing))
        ),
        sizes=Sizes(
            np.nan_to_num(column(0, lambda o: o.profile.independent_attacks)),
            np.nan_to_num(
                column(0, lambda o: o.profile.days if o.profile.is_observed else _days_of(o))
            ),
            np.nan_to_num(column(0, lambda o: o.profile.clean)),
        ),
    )
    has_money = np.bool_(study.environment.has_money)
    return decide(
        ArrayWorkings(len(costings)), table, exposure, has_money, paired, _cases(options, study)
    )


def _days_of(option: Option) -> float:
    return len(option.choice.by_day.counts) if option.choice.by_day else nan


def verdict_of(decision: Decision, options: Sequence[Option]) -> Verdict:
    """The decision with names in place of row numbers."""
    names = [None, *(option.name for option in options)]
    outcome = Outcome(decision.outcome)
    rule = OUTCOMES[outcome]
    if not rule.names_a_leader:
        return Verdict(rule.status, None, (), None, outcome, None, nan)
    leader, rival = names[decision.leader], names[decision.rival]
    is_doubted = outcome in (
        Outcome.INCOMPLETE,
        Outcome.WINNER_BUT_FOR_A_CLAIM,
        Outcome.CLAIM_IS_CHEAPER,
        Outcome.SHOWS_NOTHING,
    )
    doubted = names[decision.doubted] if is_doubted else None
    others = [names[row] for row in decision.rank.argsort() if decision.contends[row]]
    sizes = decision.test
    tests = {
        Outcome.SAMPLING: (sizes.attacks or nan, sizes.clean or nan, sizes.days or nan),
        Outcome.TOO_FEW_ATTACKS: (ENOUGH_ATTACKS, nan, nan),
        Outcome.TIE: (nan, nan, nan),
    }
    return Verdict(
        status=rule.status,
        winner=leader if rule.names_a_winner else None,
        contenders=tuple(name for name in dict.fromkeys([leader, *others, doubted]) if name),
        leader=leader,
        outcome=outcome,
        reason=rule.reason,
        worst_regret=float(decision.worst_regret),
        rival=rival,
        doubted=doubted,
        assumption=str(decision.assumption) or None,
        no_detector_contends=bool(
            decision.contends[0] or (leader is None and not rule.names_a_winner)
        ),
        more_testing=MoreTesting(rival, *map(float, tests[outcome])) if outcome in tests else None,
    )
