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
    pairs = attack.astype(np.int64) * len(usual) + beside["rule"].to_numpy()
    expected = usual[beside["rule"].to_numpy()] / max(quiet_time, 1) * (lasts - firsts)[attack]
    _, pair, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    is_surge = (counts[pair] >= FEWEST_MACHINES) & (counts[pair] > TIMES_ITS_USUAL_RATE * expected)
    machines = [pl.col(key).drop_nulls().n_unique() for key in ("host", "destination")]
    wide = (
        beside.with_columns(attack=attack)
        .filter(is_surge)
        .group_by("rule", "attack")
        .agg(
            machines=pl.max_horizontal(machines),
            is_scan=pl.col("source").drop_nulls().n_unique() == 1,
        )
        .filter(pl.col("machines") >= FEWEST_MACHINES)
        # One source is a scan that went wider than the testers wrote, unless most attacks have it.
        .filter(~pl.col("is_scan") | (pl.len().over("rule") > max(len(firsts) / 2, 2)))
    )
    if wide.height:
        # An ordinary burst meets an attack now and then, and would seldom have hit its victim.
        is_everywhere = pl.col("machines") >= alerts.select(pl.max_horizontal(machines)).item() / 2
        wide = wide.filter(is_everywhere | (pl.len().over("rule") > max(len(firsts) / 5, 2)))
    rule, attack = wide["rule"].to_numpy(), wide["attack"].to_numpy()
    is_flood = np.zeros(len(times), bool)
    for each in np.unique(rule):
        flooded = attack[rule == each]
        is_flood |= (rules == each) & Spans.of(firsts[flooded], lasts[flooded] + 1).hold(times)
    return is_flood


def _without(alerts: pl.DataFrame, attackers: Names) -> pl.DataFrame:
    """The alerts that name none of the attackers."""
    for key in ("source", "destination") if attackers.numbers else ():
        texts = alerts[key].unique().drop_nulls()
        named = [text for text in texts if any(map(attackers.answering_to, machines_in(text)))]
        alerts = alerts.filter(~pl.col(key).is_in(named).fill_null(False))
    return alerts
