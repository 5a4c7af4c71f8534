"""Estimates of how wide text is, for fitting a table to its page."""

import unicodedata

from sidesxl.present.table import Layout, Table

LONG_TEXT = 18
"""A text of more characters may run over several lines."""
_WRAPPED_EMS, _PADDING_EMS = 9.0, 1.1
_HEADING, _INTERVAL = 0.95, 0.8
"""Their type against a cell's, as in report.css."""


def ems(text: str) -> float:
    """About how wide a text is in a sans-serif font, in multiples of its type size."""
    return sum(map(_ems_of, text))


def _ems_of(character: str) -> float:
    if character in " .,:;'ijlftrI()-/":
        return 0.32
    if character in "mwMW%" or unicodedata.east_asian_width(character) in "WF":
        return 0.95
    return 0.72 if character.isupper() else 0.58


def least_ems(table: Table, is_dense: bool = False) -> float:
    """The least width of a table in the HTML, which breaks no figure and no short text."""
    is_inline = is_dense or table.layout is Layout.COMPACT

    def width(value: str, interval: str, may_wrap: bool) -> float:
        if may_wrap and len(value) > LONG_TEXT:
            return _WRAPPED_EMS
        if is_inline and interval:
            return ems(value) + _INTERVAL * ems(f" ({interval})")
        return max(ems(value), _INTERVAL * ems(interval))

    total = 0.0
    for each, cells in zip(table.columns, zip(*table.shown(), strict=True), strict=True):
        widths = [width(value, interval, each.kind == "text") for value, interval in cells]
        widths += [_HEADING * ems(word) for word in each.heading.split()]
        total += max(widths) + _PADDING_EMS
    return total
