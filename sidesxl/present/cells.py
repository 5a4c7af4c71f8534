"""A detector's main figures as cells, so that every table shows them alike."""

from collections.abc import Iterable
from math import isnan
from string import ascii_uppercase

from sidesxl.model.point_results import Point
from sidesxl.model.result import DetectorResult, Result
from sidesxl.present.table import Column, Entry, Kind, column
from sidesxl.stats.intervals import Interval
from sidesxl.text.figures import percent, rounded

UNKNOWN_FIGURE = "unknown"


def flipped(interval: Interval) -> Interval:
    """The interval of the share caught, given that of the share missed."""
    return 1 - interval[1], 1 - interval[0]


def label(result: Result, name: str) -> str:
    """A detector's name, marked if its bid is excluded, so that its low cost misleads nobody."""
    ranks = result.tender.ranks if result.tender else {}
    return f"{name} (excluded)" if name in ranks and not ranks[name] else name


def names(result: Result, detectors: Iterable[DetectorResult], *more: str) -> Column:
    """The first column of a table with a row for each of these detectors, and any further rows."""
    return column("Detector", "text", [*(label(result, d.name) for d in detectors), *more])


def tags(result: Result) -> dict[str, str]:
    """What stands for each detector in a chart: its number on page 1.

    In a tender that is its rank by points, and those with no rank get letters.
    """
    if not result.tender:
        return {detector.name: str(detector.standing.rank) for detector in result.detectors}
    ranks = dict(result.tender.ranks)
    ranks |= {d.name: None for d in result.detectors if d.name not in ranks}
    letters = iter(ascii_uppercase)
    return {name: str(rank or next(letters)) for name, rank in ranks.items()}


def estimate(value: float, interval: Interval) -> Entry:
    """A figure and its interval, rounded to the three digits that an estimate deserves."""
    return Entry(rounded(value), (rounded(interval[0]), rounded(interval[1])))


def cost_heading(result: Result) -> tuple[str, Kind]:
    """The heading and the kind of a column of `total_cost`."""
    if result.study.environment.has_money:
        return "Total cost a year", "money"
    return "Cost, against no detector", "whole_percent"


def total_cost(detector: DetectorResult, result: Result) -> Entry:
    """A detector's cost: in money a year if the study has money, else as a share of having none."""
    standing, blind = detector.standing, result.no_detector.expected_cost
    if result.study.environment.has_money:
        return estimate(standing.money.total, standing.annual_interval)
    return Entry(
        standing.expected_cost / blind, (standing.interval[0] / blind, standing.interval[1] / blind)
    )


def shows_nothing(detector: DetectorResult) -> bool:
    """Whether a detector's log is so noisy that luck would explain every attack that it caught."""
    return bool(detector.attacks and detector.attacks.shows_nothing)


def detection(detector: DetectorResult) -> Entry:
    """The share of attacks caught at the recommended setting."""
    point = detector.recommended
    if shows_nothing(detector) or isnan(point.gamma):
        return Entry(UNKNOWN_FIGURE)
    return Entry(point.detection, flipped(point.intervals.gamma), "whole_percent")


def false_alarms(detector: DetectorResult) -> Entry:
    """The false alarms a day at the recommended setting."""
    point = detector.recommended
    return estimate(point.false_alarms_per_day, point.intervals.false_alarms_per_day)


def real_alerts(point: Point) -> Entry:
    """The share of alerts that are real (PPV), or its lower limit if no false alarm was seen."""
    if point.is_beyond_the_test:
        return Entry(f"at least {percent(point.intervals.ppv[0], 2)}")
    return Entry(point.ppv, kind="percent")
