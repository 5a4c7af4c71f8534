"""All that reports of archive format 1 need. They counted a log by the minute.

Their criteria are worked out again as that version did. Their figures go no further: a later
report takes only their statuses and terms. Never change the arithmetic here.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from math import inf, isnan, nan
from typing import Any

import numpy as np
from scipy.special import bdtr

from sidesxl.audit.privacy import detector_labels
from sidesxl.audit.record import Grade, Measurement, agrees
from sidesxl.model.environment import Environment
from sidesxl.model.kinds import Kind
from sidesxl.model.policy import EVERY_CATEGORY, Limit
from sidesxl.model.strict_json import plain
from sidesxl.stats import formulas
from sidesxl.stats.intervals import UNKNOWN, Interval, Rate, ellipse, follow_cost_interval
from sidesxl.text.figures import listed
from sidesxl.text.names import folded

FORMAT = 1
Json = dict[str, Any]
_Figure = tuple[float, Interval]
_NO_TALLY = {"errors": 0, "events": 0, "trials": 0}
_OF_RATES = (
    *(Limit.MIN_DETECTION, Limit.MAX_FALSE_ALARMS_PER_DAY, Limit.MIN_PPV, Limit.MIN_CID),
    *(Limit.MAX_EXPECTED_COST, Limit.MAX_ANNUAL_COST),
)
_COMPARED = ("detector", "criterion", "category", "limit", "value", "interval", "status")


def follows(study: Json, evidence: Json, result: Json) -> bool:
    """Whether the result's counts, criteria and status follow from the study and the evidence."""
    for detector, found in zip(result["detectors"], evidence["measurements"], strict=True):
        attacks, clean = found["attacks"], found["clean"]
        wanted = attacks["errors"], attacks["events"], clean["errors"], clean["events"]
        c = detector["counts"]
        if c and (c["fn"], c["tp"] + c["fn"], c["fp"], c["fp"] + c["tn"]) != wanted:
            return False
    criteria = [
        each for found in evidence["measurements"] for each in _criteria(study, evidence, found)
    ]
    stored = [[each[key] for key in _COMPARED] for each in result["policy"]["criteria"]]
    status = next(grade for grade in Grade if any(each[-1] is grade for each in criteria))
    return agrees(plain(criteria), stored) and status == result["policy"]["status"]


def carried_forward(evidence: Json) -> list[Measurement]:
    """What later reports take of each detector: its label, and the hash of any undated test."""
    labels = detector_labels(found["name"] for found in evidence["measurements"])
    return [
        Measurement(labels[m["name"]], identity=m["identity"]) for m in evidence["measurements"]
    ]


def recount(evidence: Json, measurements: list[Measurement]) -> tuple[list[str], str]:
    """The detectors whose stored counts differ from today's, and a note on what was compared."""
    today = {found.name: found for found in measurements}
    differing, logs, counted = [], [], []
    for label, stored in zip(carried_forward(evidence), evidence["measurements"], strict=True):
        if not (now := today.get(label.name)):
            continue
        if now.kind is Kind.ALERTS:
            logs.append(now.name)
            continue
        attacks, alarms = sum(t.attacks for t in now.tests), 0.0
        if now.false_alarms:
            counted.append(now.name)
            alarms = now.false_alarms.alarms - now.false_alarms.untriaged
        wanted = stored["attacks"]["errors"], stored["attacks"]["events"], stored["clean"]["errors"]
        if (attacks - sum(t.caught for t in now.tests), attacks, alarms) != wanted:
            differing.append(now.name)
    note = "it is of the earlier method. Its limits and the hashes of its raw files were checked."
    if counted:
        note += (
            f" Attacks caught and false alarms were counted again for {listed(counted)}, but not "
            "by kind or by day."
        )
    if logs:
        note += (
            f" The log of {listed(logs)} was counted in minutes, which this version cannot count "
            "again."
        )
    return differing, note


def _criteria(study: Json, evidence: Json, found: Json) -> Iterator[list[Any]]:
    policy, name = study["policy"], found["name"]
    start, end = (datetime.fromisoformat(evidence[key]) for key in ("start", "end"))
    tested = found["tested_at"] and datetime.fromisoformat(found["tested_at"])
    age = max((end - tested) / timedelta(1), 0) if tested else nan
    oldest = policy.get(Limit.MAX_EVIDENCE_AGE_DAYS)
    earlier = [
        m["identity"] for p in evidence["history"] for m in p["measurements"] if m["name"] == name
    ]
    if tested:
        is_stale = tested < start if oldest is None else age > oldest
    else:
        is_stale = bool(found["identity"]) and found["identity"] in earlier
    is_usable = not (found["fault"] or is_stale)
    for key, category, limit, (value, interval) in _figures(study, found):
        grade = _grade(key, limit, interval) if is_usable else Grade.INSUFFICIENT
        yield [name, key, category, limit, value, interval, grade]
    if oldest is not None:
        key = Limit.MAX_EVIDENCE_AGE_DAYS
        yield [name, key, None, oldest, age, UNKNOWN, _grade(key, oldest, (age, age))]
    if found["days_covered"] is not None:
        share = found["days_covered"] / ((end - start) / timedelta(1))
        least = policy.get(Limit.MIN_COVERAGE, 0.9)
        grade = Grade.PASS if share >= least else Grade.INSUFFICIENT
        yield [name, Limit.MIN_COVERAGE, None, least, share, UNKNOWN, grade]
    grade = Grade.PASS if is_usable and found["attacks"]["events"] else Grade.INSUFFICIENT
    yield [name, "evidence", None, None, nan, UNKNOWN, grade]


def _figures(study: Json, found: Json) -> Iterator[tuple[Limit, str | None, float, _Figure]]:
    policy, environment = study["policy"], Environment.model_validate(study["environment"])
    for key in _OF_RATES:
        if (limit := policy.get(key)) is not None:
            yield key, None, limit, _of_rates(key, found["clean"], found["attacks"], environment)
    limits = dict(policy.get(Limit.MIN_CATEGORY_DETECTION, {}))
    if (every := limits.pop(EVERY_CATEGORY, None)) is not None:
        named = set(map(folded, limits))
        limits |= {n: every for n in found["categories"] or ["each kind"] if folded(n) not in named}
    tallies = {folded(name): tally for name, tally in found["categories"].items()}
    for same, name in sorted({folded(name): name for name in limits}.items()):
        figure = _of_rates(
            Limit.MIN_DETECTION, found["clean"], tallies.get(same, _NO_TALLY), environment
        )
        yield Limit.MIN_CATEGORY_DETECTION, name, limits[name], figure
    if (limit := policy.get(Limit.MAX_SECONDS_TO_DETECT)) is not None:
        yield Limit.MAX_SECONDS_TO_DETECT, None, limit, _median(found["delays"] or [])


def _of_rates(key: Limit, clean: Json, attacks: Json, environment: Environment) -> _Figure:
    alpha, gamma = (
        Rate.seen(t["errors"] / t["events"] if t["events"] else nan, t["trials"])
        for t in (clean, attacks)
    )
    stakes = environment.stakes
    if key is Limit.MIN_DETECTION:
        return 1 - gamma.value, (1 - gamma.high, 1 - gamma.low)
    if key is Limit.MAX_FALSE_ALARMS_PER_DAY:
        a_day = (1 - stakes.base_rate) * (environment.events_per_day or nan)
        return alpha.value * a_day, (alpha.low * a_day, alpha.high * a_day)
    if isnan(alpha.value + gamma.value):
        return nan, UNKNOWN
    if key.is_ceiling:
        followed = [
            stakes.follow_cost(alpha.value, gamma.value),
            *follow_cost_interval(stakes, alpha, gamma),
        ]
        costs = np.minimum(followed, stakes.blind_cost)
        value, low, high = (
            environment.exposure.of_a_year(costs) if key is Limit.MAX_ANNUAL_COST else costs
        )
        return value, (low, high)
    alphas, gammas = (
        np.r_[r.value, ring] for r, ring in zip((alpha, gamma), ellipse(alpha, gamma), strict=True)
    )
    if key is Limit.MIN_PPV:
        values = np.nan_to_num(formulas.ppv(stakes.base_rate, alphas, gammas))
    else:
        values = formulas.cid(
            stakes.base_rate, alphas, formulas.no_worse_than_chance(alphas, gammas)
        )
    return values[0], (values.min(), values.max())


def _median(delays: list[float | None]) -> _Figure:
    if not (ranked := sorted(inf if delay is None else delay for delay in delays)):
        return nan, UNKNOWN
    outside = int(np.count_nonzero(bdtr(np.arange(len(ranked)), len(ranked), 0.5) <= 0.025))
    interval = (ranked[outside - 1], ranked[-outside]) if outside else (0.0, inf)
    return ranked[len(ranked) // 2], interval


def _grade(key: Limit, limit: float, interval: Interval) -> Grade:
    sign = 1 if key.is_ceiling else -1
    best, worst = (sign * end for end in interval[::sign])
    if worst <= sign * limit:
        return Grade.PASS
    return Grade.FAIL if best > sign * limit else Grade.INSUFFICIENT
