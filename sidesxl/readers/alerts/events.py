"""Every alert detector of a study, scored on the same units."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from sidesxl.errors import Problems
from sidesxl.model.evidence import OUTSIDE_THE_PERIOD, AlertTrail, Events, Hits, RowAccount
from sidesxl.model.kinds import Alerts, Truth
from sidesxl.progress import Progress
from sidesxl.readers.alerts.clock import likely_shift
from sidesxl.readers.alerts.flows import Flows
from sidesxl.readers.alerts.log import read_log
from sidesxl.readers.alerts.units import SECOND, moment_of
from sidesxl.readers.alerts.windows import Windows
from sidesxl.readers.labelled import category_numbers


def read_alerts(
    truth: Truth,
    truth_files: Sequence[Path],
    logs: Mapping[str, tuple[Alerts, Sequence[Path]]],
    progress: Progress,
) -> tuple[Events, dict[str, AlertTrail], list[RowAccount]]:
    known = (
        Flows(truth_files, truth, progress)
        if truth.flows
        else Windows(truth_files, truth, progress)
    )
    units, problems, trails, accounts = known.units, Problems(), {}, list(known.accounts)
    start, end = units.period
    scores = np.empty((len(logs), len(units.starts)))
    for row, (name, (spec, files)) in zip(scores, logs.items(), strict=True):
        with problems.gathering():
            log = read_log(files, spec, known.needs_ends, progress)
            times = np.sort(log.alerts["time"].to_numpy())
            log.set_aside(~pl.col("time").is_between(start, end, closed="left"), OUTSIDE_THE_PERIOD)
            in_period = log.alerts.height
            matches = known.match(log)
            in_units = _hits(matches.in_units, "unit", start)
            row[:] = -np.inf if spec.severity else 0
            np.maximum.at(row, in_units.place, in_units.score)
            trails[name] = AlertTrail(
                attacks=units.attacks,
                period=(moment_of(start), moment_of(end)),
                in_slots=bool(truth.windows),
                unit_starts=(units.starts - start) / SECOND,
                is_attack=units.attack_of >= 0,
                rules=log.rules,
                in_units=in_units,
                in_attacks=_hits(matches.in_attacks, "attack", start),
                alerts=len(times),
                in_period=in_period,
                unrelated=in_period - matches.in_units.height,
                logged=(moment_of(times[0]), moment_of(times[-1])) if len(times) else None,
                shift_hours=likely_shift(times, units),
            )
            accounts += [replace(account, detector=name) for account in log.accounts]
    problems.raise_any()

    hostile = units.attack_of >= 0
    owners = units.attack_of[hostile]
    categories, names = None, tuple[str, ...]()
    if units.has_categories:
        categories, names = category_numbers(
            pl.Series([a.category for a in units.attacks], dtype=pl.String)[owners]
        )
    incidents = np.unique(owners, return_inverse=True)[1] if owners.size else None
    attacks, clean = (scores[:, hostile], None), [(scores[:, ~hostile], None)]
    return (
        Events(tuple(logs), attacks, clean, np.zeros(len(logs)), incidents, categories, names),
        trails,
        accounts,
    )


def _hits(alerts: pl.DataFrame, place: str, start: int) -> Hits:
    """Repeated alerts count once."""
    once = alerts.group_by(place, "rule", "score").agg(pl.col("time").min())
    places, rules, scores, times = (column.to_numpy() for column in once)
    return Hits(places, rules.astype(np.intp), scores, (times - start) / SECOND)
