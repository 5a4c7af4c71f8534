"""How one file of alerts is to be read: which columns, and by which reader."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import partial
from pathlib import Path

from sidesxl.errors import InputError, NoEvidenceError
from sidesxl.model.log_keys import Alerts
from sidesxl.readers.alerts.lines import LineForm, line_form_of, read_lines
from sidesxl.readers.alerts.products import Product
from sidesxl.readers.alerts.sensors import SENSORS, TABLE
from sidesxl.readers.alerts.siems import EXPORTS
from sidesxl.readers.table import Reader, Wanted, is_text, possible_headings
from sidesxl.readers.table.columns import Incidental, only_columns
from sidesxl.readers.table.fields import columns_for, has_all, shows
from sidesxl.readers.table.json_documents import is_json
from sidesxl.readers.table.json_rows import read_json
from sidesxl.readers.table.stream import opening_text


class Detail(Flag):
    """What to read of an alert beside its time and rule. Each costs time and memory."""

    NONE = 0
    MACHINES = auto()
    PORTS = auto()
    TECHNIQUE = auto()
    BLOCKS = auto()
    SEVERITY = auto()
    """The log's own, where the study names none."""


DETAILS = {
    "source": Detail.MACHINES,
    "destination": Detail.MACHINES,
    "host": Detail.MACHINES,
    "source_and_port": Detail.MACHINES,
    "destination_and_port": Detail.MACHINES,
    "source_port": Detail.PORTS,
    "destination_port": Detail.PORTS,
    "technique": Detail.TECHNIQUE,
    "blocked": Detail.BLOCKS,
    "severity": Detail.SEVERITY,
}
_RENAMED = re.compile(
    r'"(_source|result|fields|wazuh|@timestamp|rule[._]id|alert[._]signature\w*)"\s*:'
)
"""Signs that a sensor's JSON has passed through another product."""
_NATIVE = {
    "suricata": re.compile(r'^(?![\s\S]*"alert[._]signature)[^{]*\{[^{]*"event_type"'),
    "wazuh": re.compile(r'^[^{]*\{[^{]*"rule"\s*:\s*\{[^{]*"level"'),
}


@dataclass(frozen=True)
class LogLayout:
    """The columns to ask a file for, and how they make up an alert's fields."""

    columns: list[Wanted]
    reader: Reader | None
    """The reader of a sensor's own format, or None for an ordinary table."""
    product: Product


def layout_of(path: Path, spec: Alerts, needs: Detail) -> LogLayout:
    """How to read this log. Raises InputError if its form does not suit the study's keys."""
    if spec.severity:
        needs |= Detail.SEVERITY
    if spec.format == "table":
        return _by_headings(TABLE, spec, needs)
    opening = opening_text(path).lstrip() if is_text(path) else "a workbook"
    if spec.format in EXPORTS:
        return _of_an_export(path, spec, needs, opening)
    shapes = SENSORS[spec.format]
    # A log that was cut while it was written may start in the middle of a line.
    has_json = not opening or is_json(opening) or is_json(opening.partition("\n")[2])
    native = _NATIVE.get(spec.format)
    if has_json and ((native and native.match(opening)) or not _RENAMED.search(opening)):
        return _of_native_json(shapes[0], spec, needs, opening)
    may_be_lines = spec.format in ("suricata", "snort") and not has_json
    if may_be_lines and (form := line_form_of(opening, spec.format)):
        return _of_lines(path, spec, form, replace(shapes[0], fields={}))
    rows = possible_headings(path, spec.sheet)
    shape = _shape_of(rows, shapes)
    if spec.format == "zeek" or has_all(rows, [spec.headings.get("rule", shape.fields["rule"][0])]):
        return _by_headings(shape, spec, needs)
    rule = shapes[0].fields["rule"][0].partition("|")[0]
    raise InputError(
        f"{path.name}: has none of the keys or lines that {spec.format} writes, such as {rule}. "
        'Check the format. For a file with other columns, use format = "table".'
    )


def _shape_of(rows: Sequence[Sequence[str]], shapes: Sequence[Product]) -> Product:
    """The first shape whose marks the file has, or else the one with most of its headings."""

    def likeness(shape: Product) -> tuple[int, bool]:
        sources = {source for sources in shape.fields.values() for source in sources}
        most = max((sum(shows(row, source) for source in sources) for row in rows), default=0)
        return most, not shape.unpack

    marked = (shape for shape in shapes if has_all(rows, shape.marks))
    return next(marked, None) or max(shapes, key=likeness)


def _of_an_export(path: Path, spec: Alerts, needs: Detail, opening: str) -> LogLayout:
    if not path.stat().st_size:
        raise NoEvidenceError(f"{path.name}: is empty, as a failed export is. Export it again.")
    shapes = EXPORTS[spec.format]
    shape = _shape_of(possible_headings(path, spec.sheet) if shapes[1:] else [], shapes)
    layout = _by_headings(shape, spec, needs)
    if shape.unpack and is_json(opening) and "id" not in spec.headings:
        return replace(layout, reader=partial(read_json, unpack=shape.unpack))
    return layout


def _by_headings(product: Product, spec: Alerts, needs: Detail) -> LogLayout:
    fields = {
        role: sources
        for role, sources in product.fields.items()
        if DETAILS.get(role, Detail.NONE) in needs
    }
    named = spec.headings
    required = {"raised" if "raised" in fields and "time" not in named else "time"}
    required |= {"severity"} if spec.severity else set()
    required |= {"rule"} if spec.format not in ("table", "snort") else set()
    columns = columns_for(
        fields, named, required, Alerts.model_fields, may_be_rare=spec.format != "table"
    )
    columns = [*_leniently(columns, spec), *only_columns(spec.only)]
    return LogLayout(columns, None, replace(product, fields=fields))


def _leniently(columns: Sequence[Wanted], spec: Alerts) -> list[Wanted]:
    """The columns, with blocks and severities as mere text unless the study asks for them."""
    unasked = {"blocked", "severity"} - {*spec.headings, *(["severity"] if spec.severity else [])}
    return [
        Incidental(c.key, c.names, required=False, may_be_rare=c.may_be_rare)
        if c.key.split()[0] in unasked
        else c
        for c in columns
    ]


def _of_native_json(product: Product, spec: Alerts, needs: Detail, opening: str) -> LogLayout:
    layout = _by_headings(product, spec, needs)
    paths = {
        column.key: [column.names[:1] if spec.format == "zeek" else (*column.names[0].split("."),)]
        for column in layout.columns
    }
    has_seconds = spec.format == "snort" and '"seconds"' in opening and "time" not in spec.headings
    if has_seconds and not ('"timestamp"' in opening and spec.timezone):
        paths["time"] = [("seconds",)]
    return replace(layout, reader=partial(read_json, paths=paths))


def _of_lines(path: Path, spec: Alerts, form: LineForm, product: Product) -> LogLayout:
    only = only_columns(spec.only)
    if spec.headings:
        raise InputError(f"{path.name}: has no headings, so remove '{next(iter(spec.headings))}'.")
    for column in only:
        if f"(?<{column.names[0]}>" not in form.pattern:
            raise InputError(
                f"{path.name}: 'only' can name rule, message or protocol, not '{column.names[0]}'."
            )
    keys = ("time", "rule", "severity") if spec.severity else ("time", "rule")
    columns = columns_for({key: (key,) for key in keys}, {}, ())
    return LogLayout([*columns, *only], partial(read_lines, form=form, only=only), product)
