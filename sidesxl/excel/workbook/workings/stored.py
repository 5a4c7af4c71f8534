"""What Python read from files. These are the only workings that are typed in."""

from dataclasses import dataclass
from math import inf, isnan, nan
from typing import Any

import numpy as np

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.texts import folded
from sidesxl.excel.workbook.workings.frame import TOP, position, working_sheet
from sidesxl.model.codes import NoteCode
from sidesxl.model.performance import Performance
from sidesxl.model.policy import Limit
from sidesxl.model.result import DetectorResult, Result
from sidesxl.model.study import Detector
from sidesxl.stats.optima import Settings

_Read = tuple[Detector, DetectorResult]


@dataclass(frozen=True)
class Stored:
    """The sheet Stored. False alarms are a day's, or a share where they follow the traffic."""

    table: Grid
    """A row for each detector whose evidence is a file."""
    settings: Grid
    margins: tuple[Cell, Cell] | None
    """The matrices of `Paired` among those detectors, if there are two."""
    number: GridColumn
    """For each option, its row in `table`, or 0."""
    breaks_by_category: GridColumn
    read: list[_Read]

    def of(self, key: str, otherwise: Any = 0) -> Any:
        """A stored figure of the option at hand."""
        if not self.read:
            return otherwise
        return xl.IF(self.number > 0, self.table[key].of(self.number), otherwise)

    def has(self, key: str) -> Any:
        """Whether the option at hand has this key of a file, or any key under it."""
        flags = [_has(detector, key) for detector, _ in self.read]
        if not any(flags):
            return False
        if key not in self.table.columns:
            self.table.values(f"Has {key}", flags, key=key)
        return self.of(key, False)


def _has(detector: Detector, key: str) -> bool:
    value: Any = detector
    for part in key.split(".")[1:]:
        value = getattr(value, part, None)
    return bool(value)


def stored_of(values: StudyValues, detectors: Grid) -> Stored:
    """Write the sheet Stored, from the results of the detectors whose evidence is a file."""
    result, sheet = values.result, working_sheet("Stored")
    pairs = list(zip(result.study.detectors, result.detectors, strict=True))
    options = [n for n, (d, _) in enumerate(pairs, 1) if d.reads_a_file and not d.trial]
    read = [pairs[option - 1] for option in options]
    table = Grid(sheet, TOP, max(len(read), 1))
    name = table.values("Detector", [detector.name for detector, _ in read], "left")
    key = table.add("For matching", folded(name), "left")
    rows: list[tuple[float, float, float]] = []
    facts = []
    for detector, found in read:
        own = _settings(found, result)
        facts.append(_facts(detector, found, result) | {"before": len(rows), "count": len(own)})
        rows += own
    for fact, heading in _HEADINGS.items():
        table.values(heading, [each[fact] for each in facts], key=fact)

    below = TOP + detectors.rows + 2
    settings = Grid(sheet, below, max(len(rows), 1))
    for at, heading in enumerate(("Noise", "Gamma", "Threshold")):
        settings.values(heading, [row[at] for row in rows], key=heading.lower())
    settings.values("Setting no.", range(1, settings.rows + 1), key="place")
    by_option = Grid(sheet, below, detectors.rows, settings.next_column + 1, detectors.subject)
    breaks = [_breaks_by_category(found) for found in result.detectors]
    by_category = by_option.values("Breaks a limit by category", [False, *breaks])
    own_key = detectors["key"]
    number = detectors.where(own_key != "", 0).add(
        "Its row on Stored", position(key.all == own_key)
    )
    margins = _margins(result, options, Grid(sheet, below, len(read), by_option.next_column + 1))
    return Stored(table, settings, margins, number, by_category, read)


def _breaks_by_category(found: DetectorResult) -> bool:
    return any(b.limit == Limit.MIN_CATEGORY_DETECTION for b in found.standing.broken_limits)


def _unit(found: DetectorResult, result: Result) -> float:
    """What false alarms a day are divided by, to be stored."""
    return float(result.study.environment.exposure.clean) if found.is_by_event else 1.0


def _settings(found: DetectorResult, result: Result) -> list[tuple[float, float, float]]:
    """A detector's false alarms, γ and threshold at each setting, unless it has only one."""
    if found.has_one_setting or isnan(found.recommended.cid):
        return []
    offered = found.digest
    if offered is None:
        points = (found.recommended, found.min_cost, found.max_capability)
        known = {(point.alpha, point.detection): point.threshold for point in points}
        trace = found.trace
        thresholds = [known.get(at, nan) for at in zip(trace.alpha, trace.detection, strict=True)]
        offered = Settings(trace.alpha, 1 - trace.detection, np.array(thresholds))
    noise = offered.alpha * (1 if found.is_by_event else result.study.environment.exposure.clean)
    return list(
        zip(noise.tolist(), offered.gamma.tolist(), offered.threshold.tolist(), strict=True)
    )


_HEADINGS = {
    "before": "Settings stored above its own",
    "count": "Settings stored",
    "is_by_event": "False alarms follow the traffic",
    "is_by_attack": "Is judged by attacks and days",
    "is_tested": "Is tested",
    "is_measurable": "Is measurable",
    "shows_nothing": "Luck explains its result",
    "attacks": "Independent attacks",
    "days": "Days",
    "clean": "Clean events",
    "in_use": "Threshold in use",
    "threshold": "Threshold recommended",
    "gamma": "Share of attacks missed",
    "noise": "False alarms",
    "detection_up": "It may catch so much more",
    "hidden": "Misses that tuning hid",
    "detection_down": "It may catch so much less",
    "noise_down": "It may raise so many fewer",
    "noise_up": "It may raise so many more",
    "weakest": "Detection of its weakest kind",
    "delay": "Median seconds to detect",
    "warning": "The most serious warning about its file",
}
_ABOUT_A_FILE = (
    *(NoteCode.OUTSIDE_PERIOD, NoteCode.TIME_SHIFT, NoteCode.EMPTY_LOG, NoteCode.MOSTLY_UNRELATED),
    *(NoteCode.ONE_CLASS, NoteCode.SHORT_LOG, NoteCode.SHOWS_NOTHING, NoteCode.WEAK_CATEGORY),
)


def _facts(detector: Detector, found: DetectorResult, result: Result) -> dict[str, Any]:
    """A detector's figure for each key of _HEADINGS."""
    seen, tested, unit = found.performance, found.tested, _unit(found, result)
    assert isinstance(seen, Performance)
    attacks = found.attacks.each if found.attacks else ()
    delays = sorted(a.seconds_to_detect if a.detected else inf for a in attacks)
    days = tested.days if tested else nan
    facts = {
        "is_by_event": found.is_by_event,
        "is_by_attack": found.false_alarms is not None,
        "is_tested": tested is not None,
        "is_measurable": not isnan(found.standing.expected_cost),
        "shows_nothing": bool(found.attacks and found.attacks.shows_nothing),
        "attacks": tested.independent_attacks if tested else 0,
        "days": 0 if isnan(days) else days,
        "clean": (tested and tested.clean) or 0,
        "in_use": detector.threshold,
        "threshold": found.recommended.threshold,
        "gamma": 1 - seen.stoppable,
        "noise": seen.false_alarms / unit,
        "detection_up": seen.stoppable_high - seen.stoppable,
        "hidden": seen.stoppable - seen.corrected,
        "detection_down": seen.corrected - seen.corrected_low,
        "noise_down": (seen.false_alarms - seen.false_alarms_low) / unit,
        "noise_up": (seen.false_alarms_high - seen.false_alarms) / unit,
        "weakest": min((category.detection for category in found.categories), default=1),
        "warning": next((n.message for n in found.warnings if n.code in _ABOUT_A_FILE), ""),
        "delay": min(delays[len(delays) // 2], 1e100) if delays else 0,
    }
    return {
        key: v.item() if isinstance(v, np.generic | np.ndarray) else v for key, v in facts.items()
    }


def _margins(result: Result, options: list[int], table: Grid) -> tuple[Cell, Cell] | None:
    if len(options) < 2:
        return None
    units = np.array([_unit(result.detectors[option - 1], result) for option in options])
    among = np.ix_(options, options)
    matrices = {
        "Margin on attacks": result.paired.stoppable[among],
        "Margin on false alarms": result.paired.false_alarms[among] / units[:, None],
    }
    areas = []
    for heading, matrix in matrices.items():
        first, *_, last = (
            table.values(f"{heading}: against no. {number}", column.tolist())
            for number, column in enumerate(matrix.T, 1)
        )
        areas.append(
            table.sheet.ref(table.top, first.number, table.top + table.rows - 1, last.number)
        )
    return areas[0], areas[1]
