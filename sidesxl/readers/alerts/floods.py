"""Floods: a rule that fires, just while an attack runs, on many machines that nobody attacked."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from sidesxl.model.evidence import Flags
from sidesxl.readers.alerts.ranges import highest_cover
from sidesxl.readers.periods.timeline import Spans, Times
from sidesxl.readers.trials.machines import Names, machines_in

FEWEST_MACHINES = 5
TIMES_ITS_USUAL_RATE = 10


def floods_in(
    alerts: pl.DataFrame,
    is_stray: Flags,
    reach: tuple[Times, Times],
    quiet_time: int,
    attackers: Iterable[str],
) -> Flags:
    """Which alerts are part of a flood. They are in order of time, and strays match no attack.

    `quiet_time` is how much of the period lies outside every attack's `reach`.
    """
    times, rules, (firsts, lasts) = alerts["time"].to_numpy(), alerts["rule"].to_numpy(), reach
    is_during = Spans.of(firsts, lasts + 1).hold(times)
    usual = np.bincount(rules[is_stray & ~is_during], minlength=rules.max(initial=0) + 1) + 1
    beside = _without(alerts.filter(is_stray & is_during), Names(attackers))
    moments = beside["time"].to_numpy()
    low, high = np.searchsorted(moments, firsts), np.searchsorted(moments, lasts, "right")
    attack = highest_cover(beside.height, low, high, np.arange(len(firsts)))
    machines = [pl.col(key).drop_nulls().n_unique() for key in ("host", "destination")]
    wide = (
        beside.group_by("rule", attack=pl.Series(attack))
        .agg(
            pl.len(),
            machines=pl.max_horizontal(machines),
            is_scan=pl.col("source").drop_nulls().n_unique() == 1,
        )
        .filter(pl.col("machines") >= FEWEST_MACHINES)
        # One source is a scan that went wider than the testers wrote, unless most attacks have it.
        .filter(~pl.col("is_scan") | (pl.len().over("rule") > max(len(firsts) / 2, 2)))
    )
    rule, attack, count = (wide[key].to_numpy() for key in ("rule", "attack", "len"))
    expected = usual[rule] / max(quiet_time, 1) * (lasts - firsts)[attack]
    is_surge, is_flood = count > TIMES_ITS_USUAL_RATE * expected, np.zeros(len(times), bool)
    for each in np.unique(rule[is_surge]):
        flooded = attack[is_surge & (rule == each)]
        is_flood |= (rules == each) & Spans.of(firsts[flooded], lasts[flooded] + 1).hold(times)
    return is_flood


def _without(alerts: pl.DataFrame, attackers: Names) -> pl.DataFrame:
    """The alerts that name none of the attackers."""
    for key in ("source", "destination") if attackers.numbers else ():
        texts = alerts[key].unique().drop_nulls()
        named = [text for text in texts if any(map(attackers.answering_to, machines_in(text)))]
        alerts = alerts.filter(~pl.col(key).is_in(named).fill_null(False))
    return alerts
