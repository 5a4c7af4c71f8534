"""TEXT and FIXED, for the common formats. The engine's own give 0.00 for 0.00E+00."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from sidesxl.fill.kinds import FIRST_SURE_DAY, LAST_DAY, DoubtError, number_in

_LITERAL = r'"[^"]*"|\\.|[-+$£€ ()]'
_NUMBER_FORMAT = re.compile(
    rf"(?P<before>(?:{_LITERAL})*)(?P<whole>#,##0|#,###|#*0+|#+)(?:\.(?P<places>0+#*|#+))?"
    rf"(?P<thousands>,*)(?P<exponent>E\+00)?(?P<percent> ?%)?(?P<after>(?:{_LITERAL})*)"
)
_DATE_PART = re.compile(rf"(?i)am/pm|y+|m+|d+|h+|s+|{_LITERAL}|[/:,.]")
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_WIDE = Context(prec=700)


def rounded(number: float | Decimal, places: float, rounding: str = ROUND_HALF_UP) -> Decimal:
    """Excel rounds the 15 digits that it shows, so that 1.005 becomes 1.01."""
    step = Decimal(1).scaleb(-int(min(max(places, -308), 340)))
    return Decimal(f"{number:.15g}").quantize(step, rounding, _WIDE)


def fixed(number: float, places: float = 2, no_commas: bool = False) -> str:
    shown = rounded(number, places)
    if places > 15 or (number < 0 and not shown):
        raise DoubtError("uses FIXED in a way that only Excel can calculate")
    return f"{shown:f}" if no_commas else f"{shown:,f}"


def text(day_zero: datetime, value: Any, pattern: str) -> str:
    number = number_in(value, day_zero) if type(value) is str else float(value or 0)
    sections = pattern.split(";")
    shown = None
    if type(value) is bool or len(sections) > 3 or "@" in pattern:
        pass
    elif number is None:
        shown = value
    elif len(sections) == 1 and "".join(parts := _DATE_PART.findall(pattern)) == pattern:
        shown = _date(number, parts, day_zero)
    else:
        shown = _signed_number(number, sections)
    if shown is None:
        raise DoubtError(f"uses the format '{pattern[:40]}', which only Excel can calculate here")
    return shown


def _plain(literals: str) -> str:
    return re.sub(r'"([^"]*)"|\\(.)', lambda match: match[1] or match[2] or "", literals)


def _signed_number(number: float, sections: list[str]) -> str | None:
    has_own = len(sections) > (1 if number < 0 else 2) and number <= 0
    section = sections[(1 if number < 0 else 2) if has_own else 0]
    if has_own and re.fullmatch(f"(?:{_LITERAL})*", section):
        return _plain(section)
    if not (form := _NUMBER_FORMAT.fullmatch(section)):
        return None
    digits = _digits(Decimal(f"{abs(number):.15g}"), form)
    # Versions of Excel differ on the sign, and the section, of a number that rounds to nothing.
    if digits is None or (number < 0 and not re.search("[1-9]", digits)):
        return None
    sign = "-" if number < 0 and not has_own else ""
    return f"{sign}{_plain(form['before'])}{digits}{form['percent'] or ''}{_plain(form['after'])}"


def _digits(number: Decimal, form: re.Match[str]) -> str | None:
    places, exponent = form["places"] or "", ""
    number = number.scaleb((2 if form["percent"] else 0) - 3 * len(form["thousands"]))
    if form["exponent"]:
        if form["whole"] != "0":
            return None
        power = rounded(number, len(places) - number.adjusted()).adjusted() if number else 0
        number, exponent = number.scaleb(-power), f"E{power:+03d}"
    grouping = "," if "," in form["whole"] else ""
    whole, _, decimals = f"{rounded(number, len(places)):{grouping}f}".partition(".")
    whole = whole.lstrip("0").rjust(form["whole"].count("0"), "0")
    decimals = decimals.rstrip("0").ljust(places.count("0"), "0")
    return f"{whole}.{decimals}{exponent}" if places else whole + exponent


def _date(number: float, parts: list[str], day_zero: datetime) -> str | None:
    codes = [part.lower() for part in parts if part[0].isalpha()]
    is_clock = not any(code[0] in "yd" or len(code) in (3, 4) for code in codes) and len(codes) > 1
    if not codes or not (0 if is_clock else FIRST_SURE_DAY) <= number < LAST_DAY - 1462:
        return None
    moment = day_zero + timedelta(seconds=round(number * 86_400))
    hour = (moment.hour - 1) % 12 + 1 if "am/pm" in codes else moment.hour
    month, day = _MONTHS.split()[moment.month - 1], _DAYS.split()[moment.weekday()]
    words = {"mmm": month[:3], "mmmm": month, "ddd": day[:3], "dddd": day}
    words |= {"yy": f"{moment.year % 100:02}", "yyyy": str(moment.year)}
    words["am/pm"] = "AM" if moment.hour < 12 else "PM"
    figures = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    shown, at = "", 0
    for part in parts:
        if not part[0].isalpha():
            shown += _plain(part)
            continue
        code, neighbours = codes[at], ["", *codes, ""]
        # m is minutes after hours or before seconds.
        is_minute = code[0] == "m" and (neighbours[at][:1] == "h" or neighbours[at + 2][:1] == "s")
        if code in words and (code != "am/pm" or part == "AM/PM"):
            shown += words[code]
        elif len(code) <= 2 and code[0] in figures:
            shown += f"{moment.minute if is_minute else figures[code[0]]:0{len(code)}}"
        else:
            return None
        at += 1
    return shown
