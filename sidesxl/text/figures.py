"""Numbers as a reader wants to see them. NaN means that a figure does not exist."""

from collections.abc import Callable, Iterable
from datetime import date
from math import floor, isnan, log10

MISSING = "n/a"


def figure(value: float, digits: int = 3) -> str:
    """A number with at least `digits` significant digits, and a whole number in full."""
    if isnan(value):
        return MISSING
    if value == 0:
        return "0"
    if not 1e-7 <= abs(value) < 1e15:
        return f"{value:.{digits - 1}e}".replace("-", "−")
    text = f"{value:,.{max(0, digits - 1 - floor(log10(abs(value))))}f}"
    return (text.rstrip("0").rstrip(".") if "." in text else text).replace("-", "−")


def percent(rate: float, digits: int = 3) -> str:
    """A rate as a percentage. An imperfect rate is never rounded up to 100%."""
    if isnan(rate):
        return MISSING
    if 0.99 < rate < 1:
        digits = min(15, max(digits, 1 - floor(log10(1 - rate))))
    # 37 of 40 is 93%, as in Excel. Python alone would round the half to the even 92%.
    return f"{figure(100 * rate * (1 + 1e-14), digits)}%"


def fixed(value: float, places: int = 3) -> str:
    """A number with so many decimal places."""
    return MISSING if isnan(value) else f"{value:.{places}f}"


def money(amount: float, currency: str = "", cents: bool = True) -> str:
    """An amount of money, as €1,668,750 or USD 17.50."""
    if isnan(amount):
        return MISSING
    space = "\N{NO-BREAK SPACE}" if currency[-1:].isalpha() else ""
    is_whole_cents = round(amount, 2) == amount
    has_cents = (is_whole_cents or abs(amount) >= 1) and abs(amount) < 100 and round(amount, 2) % 1
    digits = f"{abs(amount):.2f}" if has_cents and cents else figure(abs(amount))
    return f"{'−' if amount < 0 else ''}{currency}{space}{digits}"


def short_money(amount: float, currency: str = "") -> str:
    """An amount of money for an axis or a heading, as €2.6m."""
    sizes = ((1e12, "tn"), (1e9, "bn"), (1e6, "m"), (1e3, "k"))
    size, suffix = next((pair for pair in sizes if abs(rounded(amount)) >= pair[0]), (1, ""))
    return money(amount / size, currency, cents=size == 1) + suffix


def exact(value: float) -> str:
    """A number with every digit, for a threshold that must be typed in as it stands."""
    return MISSING if isnan(value) else repr(float(value)).removesuffix(".0")


def rounded(estimate: float, digits: int = 3) -> float:
    """An estimate rounded to the few significant digits that it deserves in a sentence."""
    # A half goes up, as in Excel, so that the workbook prints the same.
    return float(f"{estimate * (1 + 1e-14):.{digits}g}")


def span(interval: tuple[float, float], show: Callable[[float], str] = figure) -> str:
    """An interval, as 70% to 94%. It is empty where there is no interval."""
    low, high = interval
    return "" if isnan(low) or isnan(high) or low == high else f"{show(low)} to {show(high)}"


def one_in(rate: float, digits: int = 3) -> str:
    """A rate, as 1 in 2,500 if it is small, and as a percentage if it is large."""
    return (
        f"1 in {figure(round(rounded(1 / rate, digits)))}"
        if 0 < rate <= 0.1
        else percent(rate, digits)
    )


def duration(seconds: float) -> str:
    """A length of time, as 45 s, 12 min, 3.5 h or 2 days."""
    size, unit = next(
        (s, u)
        for s, u in ((86_400, "days"), (3600, "h"), (60, "min"), (1, "s"))
        if seconds >= 2 * s or s == 1
    )
    return MISSING if isnan(seconds) else f"{figure(round(seconds / size, 1), 2)} {unit}"


def day(moment: date) -> str:
    """A date, as 5 March 2026."""
    return f"{moment.day} {moment:%B %Y}"


def counted(number: float, noun: str) -> str:
    """A number with its noun, as 1 attack or 40 attacks."""
    return f"{figure(number)} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str], most: int = 4) -> str:
    """Names in a sentence, as A, B and C. A long list ends in a count of the others."""
    items = list(names)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} others"]
    return " and ".join([", ".join(items[:-1]), items[-1]] if len(items) > 1 else items)
