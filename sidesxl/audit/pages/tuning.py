"""What to tune first, and what that would save. Advice changes no status."""

from datetime import timedelta
from math import isnan

import numpy as np

from sidesxl.audit.judging.estimates import estimate
from sidesxl.audit.judging.judgement import Judgement
from sidesxl.audit.pages import wording
from sidesxl.audit.record import Measurement, RuleTally
from sidesxl.model.environment import Environment
from sidesxl.model.policy import Limit
from sidesxl.model.result import DetectorResult
from sidesxl.present.table import Layout, Table, column
from sidesxl.stats.bursts import FEWEST_DAYS
from sidesxl.stats.optima import Floats
from sidesxl.text.figures import counted, exact, figure, listed, money, percent, rounded

_SURGE_TIMES, _LEAST_SURGE, _SURGE_SHARE = 4, 30, 0.2


def rules(judgement: Judgement, name: str) -> Table:
    """The noisiest rules, each with its price and with what it is good for."""
    found, environment = judgement.measurement(name), judgement.environment
    count, each = found.false_alarms, found.rules
    if not (count and count.days):
        return Table.of("Rules to tune first")
    return Table.of(
        "Rules to tune first",
        column("Rule", "text", (rule.name for rule in each)),
        column("False alarms a day", "figure", (figure(r.alarms / count.days, 2) for r in each)),
        column("Share", "whole_percent", (rule.alarms / count.alarms for rule in each)),
        column("Tuning saves a year", "money", (_saving(judgement, name, rule) for rule in each)),
        column("Tests that it caught", "text", (listed(rule.tests, 3) or "none" for rule in each)),
        column("Tests that only it caught", "figure", (rule.found_alone for rule in each)),
        column(
            "Real incidents",
            "figure",
            ("" if r.real_incidents is None else r.real_incidents for r in each),
        ),
        note="The saving is for removing a rule's false alarms and keeping what it catches. "
        "Switching it off would also lose the tests that it alone caught.",
        currency=environment.currency,
        layout=Layout.COMPACT,
    )


def _saving(judgement: Judgement, name: str, rule: RuleTally) -> float:
    environment, count = judgement.environment, judgement.measurement(name).false_alarms
    assert count
    now, *_, year = judgement.records[name].spans()
    a_day = estimate(Limit.MAX_FALSE_ALARMS_PER_DAY, now, environment).value
    detection = np.nan_to_num(1 - year.tests.miss_rate.value)
    before, after = (
        environment.exposure.cost(detection, a_day * left)
        for left in (1, 1 - rule.alarms / count.alarms)
    )
    return rounded(environment.in_money(before - after))


def first_rule(judgement: Judgement, name: str) -> str | None:
    """The noisiest rule, in one sentence."""
    found = judgement.measurement(name)
    if not (found.rules and found.false_alarms and found.false_alarms.days):
        return None
    rule = found.rules[0]
    saving, saves = _saving(judgement, name, rule), ""
    if not isnan(saving):
        amount = money(saving, judgement.environment.currency)
        saves = f", and tuning it would save about {amount} a year"
    share = percent(rule.alarms / found.false_alarms.alarms, 2)
    tests = counted(len(rule.tests), "test attack") if rule.tests else "no test attack"
    real = f", and found {counted(n, 'real incident')}" if (n := rule.real_incidents) else ""
    care = ", so tune it with care" if rule.tests or real else ""
    finds = f"It caught {tests}{real}{care}."
    return f"Start with rule 1. It raised {share} of the false alarms{saves}. {finds}"


def surge(found: Measurement) -> str | None:
    """A sentence on the rule whose surge on some days raised the false alarms most, if one did."""
    count = found.false_alarms
    if not (found.rules and count and count.first_day and count.days >= FEWEST_DAYS):
        return None
    covered = np.array(count.exposure) > 0
    calm = np.quantile(np.array(count.by_day)[covered], 0.25)

    def excess(rule: RuleTally) -> Floats:
        own = np.array(rule.by_day)
        usual = np.quantile(own[covered], 0.4)
        return np.where(own > _SURGE_TIMES * usual + max(calm / 2, _LEAST_SURGE), own - usual, 0)

    rule = max(found.rules, key=lambda rule: excess(rule).sum())
    if (extra := excess(rule).sum()) <= _SURGE_SHARE * count.alarms:
        return None
    days = [count.first_day + timedelta(int(n)) for n in np.flatnonzero(excess(rule))]
    when = wording.days(days[0], days[-1])
    if (days[-1] - days[0]).days >= len(days):
        when = f"on {len(days)} days {when}"
    return (
        f"{rule.name} raised {counted(round(extra), 'false alarm')} more than usual {when}. "
        f"Without those there were {figure((count.alarms - extra) / count.days, 2)} a day."
    )


def threshold(detector: DetectorResult | None, environment: Environment) -> str | None:
    """A sentence on whether another threshold would have been clearly cheaper, if there is one."""
    if not detector or detector.has_one_setting:
        return None
    now, best = detector.recommended, detector.min_cost
    if isnan(best.threshold + now.expected_cost):
        return None
    if not best.intervals.expected_cost[1] < now.expected_cost:
        return f"No threshold is clearly cheaper than the {exact(now.threshold)} in use."
    less = f"{percent(1 - best.expected_cost / now.expected_cost, 2)} less"
    if environment.has_money:
        saving = rounded(now.annual_cost - best.annual_cost)
        less = f"about {money(saving, environment.currency)} a year less"
    noise = f"false alarms on {percent(best.alpha, 2)} of harmless events"
    if environment.has_time:
        noise = f"{figure(best.false_alarms_per_day, 2)} false alarms a day"
    return (
        f"Threshold {exact(best.threshold)} would have cost {less} than {exact(now.threshold)}, "
        f"catching {percent(best.detection, 2)} of attacks with {noise}. Check it against the "
        "limits, and try it on fresh events first."
    )
