"""What a tender's outcomes, gates and measures are called, in every document and the workbook."""

from collections.abc import Iterable
from datetime import datetime, time
from math import isinf, isnan

from sidesxl.model.tender import Criterion, Measure
from sidesxl.tender.records import AwardOutcome, Gate
from sidesxl.text.figures import counted, day, figure, fixed, money, percent

HEADLINES = {
    AwardOutcome.NONE_ADMITTED: "No award",
    AwardOutcome.TIE: "A tie",
    AwardOutcome.ONLY_BID: "Award",
    AwardOutcome.LOWER_PRICE: "Award, by the tie rule",
    AwardOutcome.MOST_POINTS: "Award",
}
SENTENCES = {
    AwardOutcome.NONE_ADMITTED: "No bid passes the gates, so the rules give no award.",
    AwardOutcome.TIE: (
        "The leading bids have the same {total} points and the same price, so the rules call for "
        "lots to be drawn."
    ),
    AwardOutcome.ONLY_BID: (
        "{winner} is the only bid that passes the gates, and wins with {total} points out of 100."
    ),
    AwardOutcome.LOWER_PRICE: (
        "{winner} shares the highest total, {total} points out of 100, and wins by its lower price."
    ),
    AwardOutcome.MOST_POINTS: "{winner} wins, with {total} points out of 100.",
}
TIE_RULE = (
    "Totals are compared to two decimal places. Among equal totals, the lower present value wins. "
    "If that is equal too, the buyer draws lots."
)
EXCLUSIONS = {
    Gate.REJECTED: "Excluded: rejected",
    Gate.REQUIREMENTS: "Excluded: a requirement",
    Gate.MAX_PRICE: "Excluded: price",
    Gate.TESTED: "Excluded: not tested",
    Gate.MIN_DETECTION: "Excluded: detection",
    Gate.MAX_FALSE_ALARMS_PER_DAY: "Excluded: false alarms",
}
NOT_GIVEN = "not given"
WINS, TIED = "Wins", "Tied first"
MEASURES = {
    Measure.DETECTION: "The share of test attacks caught",
    Measure.FALSE_ALARMS_PER_DAY: "False alarms a day in the test",
    Measure.CID: "Capability (C_ID) in the test",
    Measure.SECONDS_TO_DETECT: "The median time from an attack's start to its first alert",
    Measure.BLOCKED: "The share of test attacks blocked",
    Measure.FALSE_BLOCKS_PER_DAY: "False blocks a day in the test",
}


def points(value: float) -> str:
    """Points as text, to the two decimals at which the rules compare totals."""
    return fixed(value + 1e-8, 2)


def rounding_note(parts: Iterable[float], total: float) -> str:
    """Why the points as printed do not add up to the total, or empty text if they do."""
    if points(sum(float(points(each)) for each in parts)) == points(total):
        return ""
    return "A total is the sum of the points before they are rounded, so it may differ slightly."


def when(moment: datetime) -> str:
    """A date, with its time and zone if it has them."""
    is_a_day = moment.time() == time()
    return day(moment) if is_a_day else f"{moment:%H:%M %Z}".strip() + f" on {day(moment)}"


def amount(value: float, currency: str) -> str:
    """A price to the cent, where it has any."""
    if isnan(value):
        return NOT_GIVEN
    whole, cents = divmod(round(value * 100), 100)
    return money(whole, currency) + (f".{cents:02}" if cents else "")


def worth(value: float) -> str:
    """The most points that a criterion can earn, rounded as earned points are."""
    return figure(float(points(value)), 5)


def shown(criterion: Criterion, value: float) -> str:
    """A figure or a mark on this criterion."""
    match criterion.measure:
        case Measure.DETECTION | Measure.BLOCKED:
            return percent(value, 4)
        case Measure.FALSE_ALARMS_PER_DAY | Measure.FALSE_BLOCKS_PER_DAY:
            return f"{figure(value, 4)} a day"
        case Measure.CID:
            return figure(value, 4)
        case Measure.SECONDS_TO_DETECT:
            return "never" if isinf(value) else counted(value, "second")
    return f"{figure(value, 4)} of {figure(criterion.out_of or 0)}"
