"""What Python read from files. These are the only workings that are typed in."""

from dataclasses import dataclass
from math import inf, isnan, nan
from typing import Any

import numpy as np

from sidesxl.evaluation.measuring.outcomes import shares_of_the_stake
from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid, GridColumn, spanning
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.texts import folded, matched
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.frame import TOP, position, working_sheet
from sidesxl.model.codes import NoteCode
from sidesxl.model.environment import MAX_THREATS
from sidesxl.model.performance import Performance, Stoppable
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
    kinds: Grid
    """A row for each detector and kind of attack, with the columns owner, key and rate."""
    days: Grid
    """A row for each detector and day, with the columns owner, alarms and exposure."""
    by_threat: Grid
    """MAX_THREATS rows for each detector, with the columns of `Weighed.by_threat`."""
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


def stored_of(values: StudyValues, detectors: Grid, basis: Basis) -> Stored:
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
    kinds, days, by_threat = _lists(settings, read, result)
    if read:
        _follow_the_inputs(table, by_threat, basis, result.study.environment.late_saves)
    own_key = detectors["typed_key"]
    number = detectors.where(own_key != "", 0).add(
        "Its row on Stored", position(key.all == own_key)
    )
    margins = _margins(result, options, Grid(sheet, below, len(read), by_threat.next_column + 1))
    return Stored(table, settings, margins, number, kinds, days, by_threat, read)


def _lists(beside: Grid, read: list[_Read], result: Result) -> list[Grid]:
    """Write the detectors' kinds of attack, their days and their threats, side by side."""
    kinds, days, threats = [], [], []
    shares = shares_of_the_stake(result.study)
    for owner, (_, found) in enumerate(read, 1):
        kinds += [(owner, f"={matched(k.name)}", k.detection) for k in found.as_option.categories]
        if daily := found.daily:
            counts = zip(daily.counts.tolist(), daily.exposure.tolist(), strict=True)
            days += [(owner, *day) for day in counts if day[1] > 0]
        each = [
            (share, s.tests, s.caught, *np.nan_to_num([*_shares(s), s.trials]).tolist())
            for share, s in zip(shares, found.stoppable[1:], strict=True)
        ]
        each += [(0,) * 7] * (MAX_THREATS - len(each))
        threats += [(owner, number, *figures) for number, figures in enumerate(each, 1)]
    tables = [beside]
    for keys, rows in (
        ("owner key rate", kinds),
        ("owner alarms exposure", days),
        ("owner threat share tests caught stoppable blocked late trials", threats),
    ):
        # The gap has room for a column that is added later, and two rows keep a column a range.
        table = Grid(beside.sheet, beside.top, max(len(rows), 2), tables[-1].next_column + 2)
        for at, key in enumerate(keys.split()):
            column = [row[at] for row in rows] + [0] * (table.rows - len(rows))
            table.values(key.capitalize(), column, key=key)
        tables.append(table)
    return tables[1:]


def _shares(stoppable: Stoppable) -> tuple[float, float, float]:
    """The shares of the loss that it can stop, that it blocks, and on which it is late."""
    return stoppable.share.value, stoppable.share.value * stoppable.by_blocks, stoppable.late


def _follow_the_inputs(table: Grid, by_threat: Grid, basis: Basis, late_saves: float) -> None:
    """Move the stored shares as the threats' stakes, and what a late catch saves, have moved."""
    gained = basis.numbers["environment.late_saves"] - late_saves
    now = basis.threats.table["share"].of(by_threat["threat"])
    moved = by_threat.add("Its share has grown by", xl.ROUND(now - by_threat["share"], 12))
    is_its = 1 * (by_threat["owner"].all == table.values("No.", range(1, table.rows + 1)))
    for key in ("late", "blocked", "stoppable"):
        now = table[key] + xl.SUMPRODUCT(is_its, moved.all, by_threat[key].all)
        now = now + gained * table["late"] if key == "stoppable" else now
        table.add(f"{_HEADINGS[key]}, now", now, key=key)
    now = by_threat["stoppable"] + gained * by_threat["late"]
    by_threat.add("Stoppable, now", now, key="stoppable")
    has_moved = (xl.SUMSQ(moved.all) > 0) | (gained * table["late"] != 0)
    table.add("Its shares have moved", has_moved, key="has_moved")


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
    "detection_low": "It catches at least",
    "detection_high": "It catches at most",
    "stoppable": "Share of the loss that it can stop",
    "blocked": "Share that it blocks",
    "late": "Share on which it is late",
    "keeps_its_setting": "Its settings differ in more than their two rates",
    "stoppable_up": "It may stop so much more",
    "hidden": "Misses that tuning hid",
    "stoppable_down": "It may stop so much less",
    "share_down": "Blocks may be so much less of that",
    "share_up": "Blocks may be so much more of that",
    "false_blocks": "False blocks a day",
    "false_blocks_low": "At the least",
    "false_blocks_high": "At the most",
    "daily_days": "Days with a count",
    "noise_down": "It may raise so many fewer",
    "noise_up": "It may raise so many more",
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
    point, blocking, study = found.as_option.point, seen.blocking, result.study
    detection = seen.stoppable if isnan(point.detection) else point.detection
    most_missed = point.intervals.gamma if tested else (1 - detection,) * 2
    is_mixed = blocking.share or seen.late or seen.busy.share or study.threats or study.kept
    is_weighed = study.threats and found.categories
    facts = {
        "is_by_event": found.is_by_event,
        "is_by_attack": found.false_alarms is not None,
        "is_tested": tested is not None,
        "is_measurable": not isnan(found.standing.expected_cost),
        "shows_nothing": bool(found.attacks and found.attacks.shows_nothing),
        "attacks": np.nan_to_num(found.stoppable[0].trials),
        "days": 0 if isnan(days) else days,
        "clean": (tested and tested.clean) or 0,
        "in_use": detector.threshold,
        "threshold": found.recommended.threshold,
        "gamma": 1 - detection,
        "noise": seen.false_alarms / unit,
        "detection_low": np.nan_to_num(1 - most_missed[1]),
        "detection_high": np.nan_to_num(1 - most_missed[0], nan=1),
        "stoppable": seen.stoppable,
        "blocked": seen.stoppable * blocking.share,
        "late": seen.late,
        "keeps_its_setting": bool((found.false_alarms and is_mixed) or is_weighed),
        "share_down": blocking.share - blocking.share_low,
        "share_up": blocking.share_high - blocking.share,
        "false_blocks": blocking.false_blocks,
        "false_blocks_low": blocking.false_blocks_low,
        "false_blocks_high": blocking.false_blocks_high,
        "daily_days": found.daily.exposure.sum() if found.daily else 0,
        "stoppable_up": seen.stoppable_high - seen.stoppable,
        "hidden": seen.stoppable - seen.corrected,
        "stoppable_down": seen.corrected - seen.corrected_low,
        "noise_down": (seen.false_alarms - seen.false_alarms_low) / unit,
        "noise_up": (seen.false_alarms_high - seen.false_alarms) / unit,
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
        columns = [
            table.values(f"{heading}: against no. {number}", column.tolist())
            for number, column in enumerate(matrix.T, 1)
        ]
        areas.append(spanning(columns))
    return areas[0], areas[1]
