"""Each alert's score, from the severity that the study names or else from the log's own."""

from collections.abc import Collection
from math import nan

import polars as pl

from sidesxl.errors import InputError
from sidesxl.model.log_keys import Alerts
from sidesxl.readers.table.columns import PADDING
from sidesxl.readers.table.numbers import NO_VALUE, WORDS

_ALL_ALIKE = pl.lit(1, pl.UInt8)


def scores_of(
    alerts: pl.DataFrame, spec: Alerts, no_severity: Collection[int]
) -> tuple[pl.Expr, float, dict[float, str]]:
    """The scores, in which higher is worse and no severity is lowest of all.

    Also the sign that turned them, where they are the log's own and the study named none; else NaN.
    Then the log's own word for each such severity.
    """
    severity, levels = pl.col("severity"), dict[str, float]()
    if spec.severity:
        sign = 1 if spec.higher_is_worse else -1
    elif "severity" in alerts and (levels := levels_of(alerts["severity"], spec.format == "table")):
        severity = severity.replace_strict(levels, default=None, return_dtype=pl.Float64)
        sign = -1 if spec.format in ("suricata", "snort") else 1
    else:
        return _ALL_ALIKE, nan, {}
    score = sign * pl.when(~severity.is_in([*map(float, no_severity)])).then(severity)
    if spec.severity and alerts.height and not alerts.select(score.count()).item():
        raise InputError(f"{spec.file}: no alert has a severity. Remove 'severity', or log it.")
    distinct = alerts.select(pl.col("severity").unique())
    if not spec.severity and distinct.select(score.drop_nulls().n_unique()).item() < 2:
        return _ALL_ALIKE, nan, {}
    words = {number: text.strip(PADDING + "[]") for text, number in sorted(levels.items())}
    return score.fill_null(score.min() - 1), nan if spec.severity else sign, words


def levels_of(cells: pl.Series, words_only: bool) -> dict[str, float]:
    """The number of each text that has one. Empty if any text cannot be read.

    A plain table's numbers do not say whether 1 is the worst or the least.
    """
    texts = cells.unique().drop_nulls().cast(pl.String)
    bare = texts.str.strip_chars(PADDING + "[]").str.to_lowercase()
    words = WORDS["severity"] | dict.fromkeys(NO_VALUE, nan)
    numbers = bare.replace_strict(words, default=None, return_dtype=pl.Float64)
    if not words_only:
        numbers = numbers.fill_null(bare.cast(pl.Float64, strict=False))
    if numbers.null_count():
        return {}
    return dict(pl.DataFrame({"text": texts, "number": numbers}).filter(numbers.is_finite()).rows())
