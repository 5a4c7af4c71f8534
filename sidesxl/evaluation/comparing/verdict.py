"""The options laid out for the rules, and the rules' decision as a Verdict."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, fields, is_dataclass
from math import nan
from typing import Any

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.measuring.outcomes import shares_of_the_stake
from sidesxl.model.codes import Outcome, Reason
from sidesxl.model.performance import Paired, Performance
from sidesxl.model.result import MoreTesting, Verdict
from sidesxl.model.study import Study
from sidesxl.rules.costing import Costing, costed
from sidesxl.rules.decision import Decision, Options, decide
from sidesxl.rules.further_testing import FurtherTest, Sizes
from sidesxl.rules.outcomes import OUTCOMES
from sidesxl.rules.ranges import CASES, CaseCosts, range_factors
from sidesxl.rules.workings import ArrayWorkings
from sidesxl.stats.annual import Driver, Exposure
from sidesxl.stats.formulas import Values
from sidesxl.stats.optima import Floats


def costs_in(options: Sequence[Option], situations: Exposure) -> Floats:
    """Each option's cost, with a row for each situation.

    Column 0 is having no detector, which costs without limit where a detector stays.
    """
    one_stays = any(option.profile.detector.stays for option in options)
    unguarded = situations.blind_cost * (np.inf if one_stays else 1)
    columns = np.broadcast_arrays(unguarded, *(option.cost_in(situations) for option in options))
    return np.reshape(columns, (len(columns), -1)).T


def _cases(options: Sequence[Option], study: Study) -> list[CaseCosts]:
    if not any(ends for _, ends in study.ranges):
        return []
    environment, exposure = study.environment, study.environment.exposure
    ranges = range_factors(
        lambda key, end: (getattr(study.ranges, key) or (0, 0))[end], environment.value_of
    )
    factors = {
        driver: np.array([case.factors(ranges).get(driver, 1.0) for case in CASES])
        for driver in Driver
    }
    situations = exposure.scaled(factors)
    stakes = situations.at_stake / exposure.at_stake
    noises = factors[Driver.FALSE_ALARM] * factors[Driver.TRAFFIC]
    rows = zip(CASES, costs_in(options, situations), stakes, noises, strict=True)
    return [CaseCosts(case.name, *figures) for case, *figures in rows]


def decision_of(
    options: Sequence[Option], breaking: Sequence[bool], paired: Paired, study: Study
) -> Decision:
    """Run the rules on the options. `breaking` says which break a limit of the policy."""
    exposure = study.environment.exposure

    def column(of_none: Values, of_an_option: Callable[[Option], Values]) -> Values:
        return np.array([of_none, *map(of_an_option, options)])

    costings = [costing_of_none(exposure), *(option.costing for option in options)]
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
        tested_stake=column(0.0, _tested_stake),
        has_a_price=column(False, lambda o: o.yearly_charge > 0),
        stays=column(False, lambda o: o.profile.detector.stays),
        costing=_as_columns(costings),
        sizes=Sizes(
            np.nan_to_num(column(0, lambda o: o.stoppable.trials)),
            np.nan_to_num(column(0, _days_of)),
            np.nan_to_num(column(0, lambda o: o.profile.clean)),
        ),
    )
    facts = np.bool_(study.environment.has_money), np.bool_(study.is_on_detection_alone)
    work = ArrayWorkings(len(costings))
    return decide(work, table, exposure, *facts, paired, _cases(options, study))


def costing_of_none(exposure: Exposure) -> Costing:
    """Having no detector acts like one that never alarms, or always does if that is cheaper."""
    checked = float(exposure.checks_all)
    return costed(exposure.unlimited(), 0.0, Performance.certain(checked, checked * exposure.clean))


def _as_columns(records: Sequence[Any]) -> Any:
    """Records of one kind as one record, whose fields are arrays."""
    if not is_dataclass(records[0]):
        return np.array(records)
    columns = ([getattr(each, field.name) for each in records] for field in fields(records[0]))
    kind: Any = type(records[0])
    return kind(*map(_as_columns, columns))


def _tested_stake(option: Option) -> float:
    shares = zip(shares_of_the_stake(option.study), option.by_threat, strict=True)
    return sum(share for share, stoppable in shares if stoppable.tests)


def _days_of(option: Option) -> float:
    if option.profile.is_observed:
        return option.profile.days
    return len(option.choice.by_day.counts) if option.choice.by_day else nan


def verdict_of(decision: Decision, options: Sequence[Option]) -> Verdict:
    """The decision with names in place of row numbers."""
    names = [None, *(option.name for option in options)]
    outcome = Outcome(decision.outcome)
    rule = OUTCOMES[outcome]
    leader, rival = names[decision.leader], names[decision.rival]
    others = [names[row] for row in decision.rank.argsort() if decision.contends[row]]
    if not rule.names_a_leader:
        may_stop_most = [leader, *others] if outcome == Outcome.DETECTION_ALONE else []
        return Verdict(
            rule.status, None, tuple(filter(None, may_stop_most)), None, outcome, None, nan
        )
    is_doubted = outcome in (
        Outcome.INCOMPLETE,
        Outcome.WINNER_BUT_FOR_A_CLAIM,
        Outcome.CLAIM_IS_CHEAPER,
        Outcome.THREAT_UNTESTED,
        Outcome.SHOWS_NOTHING,
    )
    doubted = names[decision.doubted] if is_doubted else None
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
        cheaper_breaks_a_limit=bool(decision.cheaper_breaks_a_limit),
        more_testing=_more_testing(decision.test, outcome, rival),
    )


def _more_testing(test: FurtherTest, outcome: Outcome, rival: str | None) -> MoreTesting | None:
    worth = float(test.worth), bool(test.is_worth_little)
    if outcome == Outcome.TIE:
        return MoreTesting(rival, nan, nan, nan, *worth)
    if OUTCOMES[outcome].reason != Reason.SAMPLING:
        return None
    attacks, days, clean = (float(size or nan) for size in astuple(test.advised))
    more = np.maximum(np.rint([attacks - test.tested.attacks, days - test.tested.days]), 0)
    return MoreTesting(rival, attacks, clean, days, *worth, *more.tolist())
