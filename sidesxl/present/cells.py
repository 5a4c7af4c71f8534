"""A detector's main figures as cells, so that every table shows them alike."""

from collections.abc import Iterable
from math import isnan
from string import ascii_uppercase
from typing import TypeVar

from sidesxl.model.point_results import Point
from sidesxl.model.result import DetectorResult, Result
from sidesxl.present.table import Column, Entry, Kind, column
from sidesxl.stats.intervals import Interval
from sidesxl.text.figures import percent, rounded

UNKNOWN_FIGURE = "unknown"
T = TypeVar("T")


def flipped(interval: Interval) -> Interval:
    """The interval of the share caught, given that of the share missed."""
    return 1 - interval[1], 1 - interval[0]


def label(result: Result, name: str) -> str:
    """An option's name, marked if its bid is excluded, so that its low cost misleads nobody."""
    ranks = result.tender.ranks if result.tender else {}
    is_excluded = name in ranks and not ranks[name]
    return result.study.option_name(name) + (" (excluded)" if is_excluded else "")


def names(result: Result, detectors: Iterable[DetectorResult], *more: str) -> Column:
    """The first column of a table with a row for each of these options, and any further rows."""
    heading = "Option" if result.study.kept else "Detector"
    return column(heading, "text", [*(label(result, d.name) for d in detectors), *more])


def own_names(result: Result, detectors: Iterable[DetectorResult]) -> Column:
    """The same, for figures that leave out any detector that stays."""
    if not result.study.kept:
        return names(result, detectors)
    return column("Detector, on its own", "text", (detector.name for detector in detectors))


def if_none_is_an_option(result: Result, cell: T) -> list[T]:
    """The cell of the row for having no detector, which a study with one that stays lacks."""
    return [] if result.study.kept else [cell]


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
    point = detector.as_option.point
    if shows_nothing(detector) or isnan(point.gamma):
        return Entry(UNKNOWN_FIGURE)
    return Entry(point.detection, flipped(point.intervals.gamma), "whole_percent")


def stopped(detector: DetectorResult) -> Entry:
    """The share of the loss that an option stops."""
    standing = detector.standing
    if shows_nothing(detector) or isnan(standing.stopped):
        return Entry(UNKNOWN_FIGURE)
    return Entry(standing.stopped, standing.stopped_interval, "whole_percent")


def ended(detector: DetectorResult, ending: str) -> int:
    """How many attacks an option `blocked`, or caught `late`."""
    return (detector.as_option.counts or {}).get(ending) or 0


def any_ended(result: Result, *endings: str) -> bool:
    """Whether any option has attacks that ended in one of these ways."""
    return any(ended(detector, ending) for detector in result.detectors for ending in endings)


def stops_differ(result: Result) -> bool:
    """Whether threats, late alerts or busy days set the loss stopped apart from attacks caught."""
    has_busy_days = any(d.performance and d.performance.busy.share for d in result.detectors)
    has_a_cause = result.study.threats or has_busy_days or any_ended(result, "blocked", "late")
    return bool(has_a_cause) and any(
        abs(d.standing.stopped - d.as_option.point.detection) > 0.005 for d in result.detectors
    )


def chance(share: float) -> str:
    """A chance in a sentence or a cell. One that is all but certain shows no row of nines."""
    return "over 99%" if share > 0.99 else percent(share, 2)


def false_alarms(detector: DetectorResult) -> Entry:
    """The false alarms a day at the recommended setting."""
    point = detector.as_option.point
    if detector.tested and detector.counts and detector.counts["fp"] is None:
        return Entry("not counted")
    return estimate(point.false_alarms_per_day, point.intervals.false_alarms_per_day)


def real_alerts(point: Point) -> Entry:
    """The share of alerts that are real (PPV), or its lower limit if no false alarm was seen."""
    if point.is_beyond_the_test:
        return Entry(f"at least {percent(point.intervals.ppv[0], 2)}")
    return Entry(point.ppv, kind="percent")
