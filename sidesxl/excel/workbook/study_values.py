"""A study's inputs as cell values, so that the workbook is itself the same study."""

import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from sidesxl.excel.formula.cell import Cell
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.attack_table import AttackTable, attack_table
from sidesxl.fill.sheet_xml import position_of
from sidesxl.model.annotations import Anchor, Annotations
from sidesxl.model.fields import YES_OR_NO
from sidesxl.model.policy import EVERY_CATEGORY
from sidesxl.model.result import Result
from sidesxl.model.study import FILE_KEYS, MAX_DETECTORS, Detector
from sidesxl.readers.study import layout

_PATH_KEYS = (
    *FILE_KEYS,
    "logo",
    "templates",
    "word_template",
    "signing_key",
    "test_plan",
    "ca_file",
    "published",
)

_OF_THREATS = ("environment.attacks_per_year", "environment.miss_cost")
"""A study's environment holds these as the totals of its threats, if it has any."""
USUAL_ROOM = 10
"""The detectors that the template has room for."""


@dataclass(frozen=True)
class Blank:
    """A workbook with empty input cells, which shows its study as an example."""

    room: int = USUAL_ROOM
    has_a_tender: bool = False


class StudyValues:
    """What to write in each input cell. None stands for whatever the user left out."""

    def __init__(
        self, result: Result, folder: Path, annotations: Annotations, blank: Blank | None = None
    ) -> None:
        self.result, self.study, self.is_blank = result, result.study, blank is not None
        self.detectors = () if blank else self.study.listed
        needed = USUAL_ROOM if len(self.detectors) < USUAL_ROOM else MAX_DETECTORS
        self.room = blank.room if blank else needed
        """The detectors that the workbook has rows for."""
        self.has_a_tender = blank.has_a_tender if blank else self.study.tender is not None
        self.own_columns = annotations.columns
        self._on_pages = annotations.on_pages
        self._folder, self._notes = folder, dict(annotations.notes)

    @cached_property
    def attacks(self) -> AttackTable:
        return attack_table(self.result)

    def typed(self, key: str, detector: Detector | None = None) -> Any:
        """What stands in the input's cell."""
        return None if self.is_blank else self.given(key, detector)

    def given(self, key: str, detector: Detector | None = None) -> Any:
        """The value of a key of the study or of one detector. `key.0` is a range's low end."""
        if key in layout.WORD_LISTS and self.study.tender:
            return self._as_cell(key, getattr(self.study.tender, layout.cell_name(key))) or None
        if key in layout.WORD_LISTS:
            return self._as_cell(key, self.attacks.own_words.get(layout.cell_name(key))) or None
        if self.study.threats and key in _OF_THREATS:
            return None
        return self._within(detector or self.study, key)

    def threats(self) -> list[dict[str, Any]]:
        """A row for each threat, by the key of each column."""
        return [
            {key: self._within(threat, key) for key in layout.THREAT_COLUMNS}
            for threat in self.study.threats
        ]

    def _within(self, owner: Any, key: str) -> Any:
        for part in key.removeprefix("detector.").removeprefix("threat.").split("."):
            if owner is None or part not in getattr(owner, "model_fields_set", [part]):
                return None
            owner = owner[int(part)] if part.isdigit() else getattr(owner, part)
        return self._as_cell(key, owner)

    def points(self) -> list[tuple[Any, ...]]:
        """A row for each typed point of an ROC."""
        return [
            (detector.name, *point)
            for detector in self.detectors
            if (p := detector.points)
            for point in zip(
                p.alpha, p.detection, p.threshold or [None] * len(p.alpha), strict=True
            )
        ]

    def files(self) -> list[tuple[str | None, str, Any]]:
        """A row for each key that says how to read a file. A trial's goes onto Attacks instead."""
        return [
            (detector.name if detector else None, name, value)
            for detector in (*self.detectors, None)
            for name, key in layout.FILE_KEYS.items()
            if key.startswith("detector.") == bool(detector) and not name.startswith("trial.")
            if (value := self.typed(key, detector)) not in (None, "")
        ]

    def has_note(self, key: str, detector: Detector) -> bool:
        return Anchor(key, detector.name) in self._notes

    def annotate(self, sheet: Sheet, row: int, column: int, anchor: Anchor) -> None:
        """Puts the user's note on an input, if it had one."""
        if text := self._notes.pop(anchor, None):
            sheet.call("write_comment", row - 1, column - 1, text[:32_000], {"x_scale": 2})

    def annotate_the_rest(self, sheet: Sheet) -> None:
        """Notes whose cells this workbook lacks go on the sheet's title."""
        rest = [f"{at.detector} {at.key}: {text}".strip() for at, text in self._notes.items()]
        self._notes = {Anchor(""): "\n".join(rest)}
        self.annotate(sheet, 1, 1, Anchor(""))

    def retype(self, page: Sheet) -> None:
        """Puts back what the user had typed in the yellow cells of a page of results."""
        for name in self._on_pages.keys() & page.names.keys():
            corners = page.address(Cell(page.names[name])).split(":")
            (top, column), (bottom, _) = position_of(corners[0]), position_of(corners[-1])
            for row, value in zip(range(top, bottom + 1), self._on_pages[name], strict=False):
                page.cells[row, column] = value, page.cells[row, column][1]

    def _as_cell(self, key: str, value: Any) -> Any:
        name = key.rpartition(".")[2]
        if value and name in _PATH_KEYS:
            return self._path(value)
        if isinstance(value, datetime):
            return value.isoformat(" ")
        if key in layout.ONE_A_LINE:
            return "\n".join(" | ".join(str(part or "") for _, part in each) for each in value)
        if isinstance(value, dict) and list(value) == [EVERY_CATEGORY]:
            return value[EVERY_CATEGORY]
        if isinstance(value, dict):
            value = tuple(f"{column} = {item}" for column, item in value.items())
        if isinstance(value, bool):
            return YES_OR_NO[not value]
        return f"{layout.LIST_SEPARATOR} ".join(value) if isinstance(value, tuple) else value

    def _path(self, names: str) -> str:
        """A path from the workbook's folder, or several with semicolons between them."""
        if self.study.path(names).is_file():
            return self._relative(names)
        return "; ".join(self._relative(name.strip()) for name in names.split(";") if name.strip())

    def _relative(self, name: str) -> str:
        target = self.study.path(name).resolve()
        # On Windows no relative path leads to another drive.
        with suppress(ValueError):
            return Path(os.path.relpath(target, self._folder.resolve())).as_posix()
        return str(target)
