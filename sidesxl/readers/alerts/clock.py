"""Signs that a log's clock, zone or year is wrong, or that it has lost its seconds."""

from collections.abc import Callable

import numpy as np
import polars as pl

from sidesxl.readers.periods.timeline import HOUR, MINUTE, Times
from sidesxl.stats.optima import Indices

ATTACKS_TO_TRY = 2000
_SHIFTS = np.array(sorted(range(-14, 15), key=abs))


def likely_shift(
    times: Times, period: tuple[int, int], attacks: int, first_alerts: Callable[[int], Indices]
) -> int:
    """Whole hours that, added to the sorted times, would make the log fit. 0 if none would.

    `first_alerts` gives the first alert in reach of each attack, were the attacks so much later.
    """
    if not len(times):
        return 0
    first, last = np.searchsorted(times, -_SHIFTS[:, None] * HOUR + period).T
    inside = last - first
    # One stray alert can be in reach of a whole chain of attacks, so it counts once.
    hits = np.array([len(np.unique(first_alerts(-shift * HOUR))) for shift in _SHIFTS])
    fitting = np.flatnonzero((inside == len(times)) & (hits >= hits[0]))
    if inside[0] < 0.99 * len(times) and fitting.size:
        return int(_SHIFTS[fitting[hits[fitting].argmax()]])
    # In a long period every shift fits, but the right one stands out by hitting the attacks.
    best, runner_up = np.argsort(-hits, kind="stable")[:2]
    stands_out = hits[best] >= max(hits[runner_up] + 2, 2 * hits[runner_up], 0.6 * attacks)
    return int(_SHIFTS[best]) if stands_out else 0


def with_lost_seconds(alerts: pl.DataFrame, starts: Times) -> pl.DataFrame:
    """The sorted alerts. If they lack seconds, each moves to an attack that began in its minute.

    Excel drops the seconds when it saves a CSV, which puts a prompt alert before its attack.
    """
    times = alerts["time"].to_numpy()
    if (times[:100] % MINUTE).any() or (times % MINUTE).any():
        return alerts
    latest = {start - start % MINUTE: start for start in sorted(starts.tolist())}
    columns = pl.selectors.by_name("time", "raised", "last_activity", require_all=False)
    return alerts.with_columns(columns.replace(latest))
