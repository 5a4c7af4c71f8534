"""Time zones by name or offset."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from sidesxl.errors import did_you_mean

_OFFSET = re.compile(r"(?i)(?:UTC|GMT)?\s*([+-])([01]?\d):?([0-5]\d)?")
_ABBREVIATIONS = {
    **{"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "MDT": -6, "PDT": -7, "JST": 9, "AEST": 10, "AEDT": 11},
    "COORDINATED UNIVERSAL TIME": 0,
}
"""Hours ahead of UTC. Those with two meanings, such as CST, IST and BST, are left out."""
_STATE_IT = 'State it, as timezone = "Europe/Berlin" or "UTC".'


def fixed_offset(text: str) -> timedelta | None:
    """The offset of a zone such as UTC or +02:00. None for a zone with a place's name."""
    if text.upper() in ("Z", "UTC", "GMT"):
        return timedelta()
    if not (found := _OFFSET.fullmatch(text)):
        return None
    return int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0))


def offset_meant(written: str, stated: str | None) -> timedelta | None:
    """The offset that the zone `written` after a time means, or None if the `stated` zone applies.

    Raises ValueError if neither settles it.
    """
    name = written.strip().upper()
    if (offset := fixed_offset(name)) is not None:
        return offset
    for month in (1, 7) if stated and name else ():
        moment = datetime(2025, month, 15, tzinfo=zone_of(stated or ""))
        if moment.tzname() == name:
            return None
    if name in _ABBREVIATIONS:
        return timedelta(hours=_ABBREVIATIONS[name])
    if not stated:
        raise ValueError(f"which has no time zone{' that is certain' if name else ''}. {_STATE_IT}")
    # Windows writes a zone's name in full, in the language of the computer.
    if name and (len(name) <= 5 or fixed_offset(stated) == timedelta()):
        raise ValueError(
            f"but '{written}' is not a time of {stated}. State its own zone, such as "
            'timezone = "America/Chicago".'
        )
    return None


def zone_name(text: object) -> str:
    """The proper name of a zone as a user typed it, or ValueError.

    Abbreviations such as EST are refused, because they leave summer time open.
    """
    if fixed_offset(name := str(text).strip()) is not None:
        return name
    name = name.replace(" ", "_")
    known = {zone.casefold(): zone for zone in available_timezones() if "/" in zone}
    if name.casefold() not in known:
        hint = (
            did_you_mean(name, known.values())
            if "/" in name
            else "Write it as Europe/Berlin, UTC or +02:00."
        )
        raise ValueError(f"'{text}' is not a known time zone. {hint}")
    return known[name.casefold()]


def zone_of(name: str) -> tzinfo:
    """The time zone with a name that `zone_name` has accepted."""
    offset = fixed_offset(name)
    return ZoneInfo(name) if offset is None else timezone(offset) if offset else UTC
