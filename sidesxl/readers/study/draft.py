"""A study's keys as they are gathered from a workbook, with the cell that each came from."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sidesxl.errors import InputError, Problems, did_you_mean
from sidesxl.model.annotations import Anchor
from sidesxl.readers.study import layout
from sidesxl.readers.study.input_cells import InputCell, Row, Rows
from sidesxl.readers.study.messages import Place, dotted
from sidesxl.text.names import folded

_NOT_INPUTS = {folded(text) for text in (*layout.OWN_HEADINGS, "No.")}
_FOR_NOTES = {"note", "notes", "remark", "remarks", "comment", "comments"}


class Record(dict[str, InputCell]):
    """One row of a table, by key."""

    remarks: dict[str, str]
    """By address, what the user wrote beside it in columns of their own."""


class Draft:
    """The keys read so far from a workbook, the cell of each, and the user's remarks."""

    def __init__(self, file: str, problems: Problems) -> None:
        self.file, self.problems = file, problems
        self.given: dict[str, Any] = {"environment": {}, "detector": []}
        self.our_sheets: Collection[str] = layout.SHEETS
        self.places: dict[Place, str] = {}
        self.anchors: dict[str, Anchor] = {}
        """What each input's cell stands for, by its address."""
        self.remarks: list[tuple[Anchor, str]] = []
        self.stray_remarks: list[str] = []
        """The addresses of those that stand beside no input."""
        self.own_columns: dict[str, dict[str, list[Any]]] = {}
        """On the sheets that take a pasted table, the columns that are no input."""

    def locate(self, place: Place) -> str:
        """Where a key is typed, in the words of an error message."""
        if place in self.places:
            return f"{self.file}, {self.places[place]}"
        for length in range(len(place) - 1, 0, -1):
            if found := self.places.get(place[:length]):
                rest = dotted(place[length:])
                return f"{self.file}, {found.partition(':')[0]}: {rest or place[-1]}"
        return f"{self.file}: the {dotted(place)}"

    def complain(self, cell: InputCell, complaint: str) -> None:
        self.problems.append(f"{self.file}, {cell.address}: {complaint}")

    @property
    def names(self) -> list[str]:
        return [str(detector.get("name", "")) for detector in self.given["detector"]]

    def detector_named(self, cell: InputCell) -> int | None:
        """The position of the detector that a cell names. Complains if the study has none such."""
        name, names = str(cell.value or ""), self.names
        if name and folded(name) in (known := [folded(each) for each in names]):
            return known.index(folded(name))
        self.complain(cell, f"'{name}' is not a detector. {did_you_mean(name, names)}")
        return None

    def _holder(self, key: str, detector: int | None) -> tuple[dict[str, Any], str]:
        *groups, name = key.removeprefix("detector.").split(".")
        holder = self.given if detector is None else self.given["detector"][detector]
        for group in groups:
            holder = holder.setdefault(group, {})
        return holder, name

    def mark(self, key: str, cell: InputCell, detector: int | None, *item: int) -> None:
        """Remembers where a key, or one item of its list, is typed."""
        group, *rest = key.split(".")
        place: Place = (group, *rest) if detector is None else (group, detector, *rest)
        label = layout.input_of(key).label
        where = f"{cell.address}: {label[0].lower()}{label[1:]}"
        self.places.setdefault(place, where)
        self.places[*place, *item] = where
        name = "" if detector is None else self.names[detector]
        self.anchors[cell.address] = Anchor(key, name, *item)

    def put(self, key: str, cell: InputCell, detector: int | None = None) -> None:
        """Gives a key the value of this cell, if it has one, and remembers the cell."""
        if (value := cell.value) is not None:
            if layout.input_of(key).is_list and key not in layout.ONE_A_LINE:
                value = words_in(cell)
            holder, name = self._holder(key, detector)
            holder[name] = value
        self.mark(key, cell, detector)

    def append(self, key: str, cell: InputCell, value: Any, detector: int | None = None) -> None:
        """Adds one item to a key's list, and remembers its cell."""
        holder, name = self._holder(key, detector)
        self.mark(key, cell, detector, len(items := holder.setdefault(name, [])))
        items.append(value)

    def keep_remarks(self, record: Record, cell: InputCell) -> None:
        """Keeps the remarks beside a row, to become a note on this cell."""
        if anchor := self.anchors.get(cell.address):
            self.remarks += [(anchor, text) for text in record.remarks.values()]
            self.stray_remarks = [at for at in self.stray_remarks if at not in record.remarks]

    def records(self, rows: Rows, headings: Mapping[str, str], sheet: str) -> Iterator[Record]:
        """The rows below a table's headings. `headings` gives the heading of each key."""
        known = {
            folded(text): key
            for key, heading in headings.items()
            for text in (key.removeprefix("detector."), key.rpartition("points.")[2], heading)
        }
        first = next(iter(headings))
        for row in rows:
            keys = [known.get(folded(cell.text)) for cell in row]
            if first in keys and len(set(keys) - {None}) > 1:
                break
        else:
            raise InputError(
                f"{self.file}, {sheet}: has no row of headings with '{headings[first]}'."
            )
        body, missing = rows[row[0].row :], [h for key, h in headings.items() if key not in keys]
        own = self._own_columns(row, keys, body, missing)
        for cells in body:
            record = Record({key: cell for key, cell in zip(keys, cells, strict=True) if key})
            record.remarks = {
                cells[at].address: f"{row[at].text}: {cells[at].text}".removeprefix(": ")
                for at in own
                if cells[at].text and not cells[at].calculate
            }
            self.stray_remarks += record.remarks
            yield record

    def _own_columns(
        self, headings: Row, keys: list[str | None], body: Rows, missing: Collection[str]
    ) -> list[int]:
        """The positions of the user's own columns. Complains of one that may be ours, misspelt."""
        own = []
        for at, (heading, key) in enumerate(zip(headings, keys, strict=True)):
            if key and key in keys[:at]:
                self.complain(heading, f"the heading '{heading.text}' appears twice.")
            if key or folded(heading.text) in _NOT_INPUTS or heading.calculate:
                continue
            own.append(at)
            is_used = any(row[at].text for row in body)
            if is_used and missing and folded(heading.text) not in _FOR_NOTES:
                hint = did_you_mean(heading.text, [*missing, "Notes"])
                self.complain(heading, f"'{heading.text}' is not a known heading. {hint}")
        return own


def words_in(cell: InputCell) -> list[str]:
    """The items of a list that is typed in one cell."""
    words = str("" if cell.value is None else cell.value).split(layout.LIST_SEPARATOR)
    return [word for word in words if word.strip()]


def is_empty(record: Record) -> bool:
    """Whether nothing is typed in any of a row's inputs."""
    return all(cell.value is None for cell in record.values())
