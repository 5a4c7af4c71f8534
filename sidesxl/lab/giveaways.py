"""Columns that give the label away, and so would make any forest look perfect."""

import re

import polars as pl

from sidesxl.lab import kdd
from sidesxl.lab.feature_table import LABELS
from sidesxl.text.names import folded

_BY_NAME = {
    "a second label": "|".join(LABELS)
    + r"|.*_label|label_.*|attack_(cat|category|type|name)|category|subcategory",
    "a difficulty score": "difficulty.*",
    "an identifier": r"u?id|.*_id|index|row|unnamed.*",
    "a time": "ts|time|timestamp|date|datetime",
    "an address": r"(src|dst|source|destination)_?(ip|addr|address)|id\.(orig|resp)_h",
}
_FEW_VALUES = 50


def giveaways(features: pl.DataFrame, is_attack: pl.Series) -> dict[str, str]:
    """The columns that give the label away or tell nothing, each with the reason."""
    has_all_of_kdd = set(kdd.FEATURES) <= set(map(folded, features.columns))
    reasons = {}
    for column in features:
        name = folded(column.name)
        named = (reason for reason, pattern in _BY_NAME.items() if re.fullmatch(pattern, name))
        if has_all_of_kdd and name in kdd.FEATURES:
            continue
        fallback = "not one of KDD's features" if has_all_of_kdd else None
        if reason := next(named, fallback) or _by_values(column, is_attack):
            reasons[column.name] = reason
    return reasons


def _by_values(column: pl.Series, is_attack: pl.Series) -> str | None:
    levels = (
        pl.DataFrame({"value": column, "attack": is_attack})
        .group_by("value")
        .agg(attacks=pl.sum("attack"), clean=(~pl.col("attack")).sum())
    )
    rows, is_text = len(column), column.dtype == pl.String
    if levels.height == 1:
        return "the same in every row"
    if is_text and levels.height > rows / 2:
        return "an identifier"
    if not is_text and levels.height == rows:
        is_counter = (column.sort().diff().drop_nulls() == 1).all()
        if is_counter or column.is_sorted() or column.is_sorted(descending=True):
            return "an identifier"
    if levels.height <= (rows / 10 if is_text else min(_FEW_VALUES, rows / 10)):
        mistakes = levels.select(pl.min_horizontal("attacks", "clean").sum()).item()
        if mistakes <= min(levels["attacks"].sum(), levels["clean"].sum()) / 1000:
            return "the label follows from it"
    if not is_text:
        sides = levels.sort("value").select(
            side=(pl.col("attacks") > 0).cast(pl.Int8) - (pl.col("clean") > 0)
        )["side"]
        if (sides != 0).all() and sides.rle_id().max() == 1:
            return "the label follows from it"
    return None
