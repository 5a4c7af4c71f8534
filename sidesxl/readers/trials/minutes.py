"""The minutes until an alert, as testers type them: 12, 45 min, 1 h 30, 1:30."""

import re
from math import isfinite, nan

from sidesxl.text.numbers import DecimalMark, parse_number

_UNKNOWN = ("", "-", "–", "—", "?", "n/a", "na", "none", "never", "unknown", "tbd")
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1 / 60),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 1),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 60),
    **dict.fromkeys(("d", "day", "days"), 1440),
}
_CLOCK = re.compile(r"(?:(\d+) days?, )?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
"""Hours and minutes, as Excel reads 1:30. A spreadsheet's durations come in this form too."""
_AT_MOST = re.compile(r"(?:<=?|≤|under) ?(\d.*)")
_PROMPT = 15
_PART = re.compile(r"(\d(?:[\d.,]*\d)?) ?([a-z]+)\.?,? ?")


IN_MINUTES = re.compile(r"(?i)(\b|_)min(ute)?s?\b")
OF_A_DELAY = re.compile(rf"{IN_MINUTES.pattern}|\b(time to|m?ttd|delay|seconds|hours)\b")
"""What a heading says if its column holds times to alert."""


def minutes_in(cell: str, decimal: DecimalMark | None) -> float:
    """The minutes in a cell, or NaN if it gives none. Raises ValueError with a complaint."""
    text = " ".join(cell.lower().split())
    if text in _UNKNOWN:
        return nan
    text = re.sub(r"^([~≈]|about) ?", "", text)
    # "<1" is near enough to 1, but "<2 h" could be in time or late.
    if (bound := _AT_MOST.fullmatch(text)) and (most := minutes_in(bound[1], decimal)) <= _PROMPT:
        return most
    if clock := _CLOCK.fullmatch(text):
        days, hours, minutes, seconds = (float(part or 0) for part in clock.groups())
        return 1440 * days + 60 * hours + minutes + seconds / 60
    text = re.sub(r"(?<=h) ?([0-5]\d)$", r" \1 min", text)
    parts = _PART.findall(text)
    if parts and not _PART.sub("", text) and all(unit in _UNITS for _, unit in parts):
        return sum(parse_number(number, decimal) * _UNITS[unit] for number, unit in parts)
    if re.fullmatch(r"[\d.,' ]+(e[-+]?\d+)?", text) and isfinite(n := parse_number(text, decimal)):
        return n
    raise ValueError(
        f"is '{cell.strip()[:40]}', but must be the minutes until the alert, such as 12, 45 min, "
        "2 h or 1:30. Leave it empty if they are not known."
    )
