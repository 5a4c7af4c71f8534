"""How one file of alerts is to be read: which columns, and by which reader."""

import re
from dataclasses import dataclass
from enum import Flag, auto
from functools import partial
from pathlib import Path

from sidesxl.errors import InputError, NoEvidenceError
from sidesxl.model.log_keys import SIEMS, Alerts
from sidesxl.readers.alerts.lines import LineForm, line_form_of, read_lines
from sidesxl.readers.alerts.products import ECS, PRODUCTS, WAZUH_5, Product
from sidesxl.readers.table import Reader, Wanted, is_text, possible_headings
from sidesxl.readers.table.columns import only_columns
from sidesxl.readers.table.fields import Fields, columns_for, has_all
from sidesxl.readers.table.json_documents import is_json
from sidesxl.readers.table.json_rows import read_json
from sidesxl.readers.table.stream import opening_text


class Detail(Flag):
    """What to read of an alert beside its time, rule and severity. Each costs time and memory."""

    NONE = 0
    MACHINES = auto()
    PORTS = auto()
    TECHNIQUE = auto()


DETAILS = {
    "source": Detail.MACHINES,
    "destination": Detail.MACHINES,
    "host": Detail.MACHINES,
    "source_and_port": Detail.MACHINES,
    "destination_and_port": Detail.MACHINES,
    "source_port": Detail.PORTS,
    "destination_port": Detail.PORTS,
    "technique": Detail.TECHNIQUE,
}
_RENAMED = re.compile(
    r'"(_source|result|fields|wazuh|@timestamp|rule\.id|alert\.signature_id)"\s*:'
)
"""Signs that a sensor's JSON has passed through another product."""
_NATIVE = {
    "suricata": re.compile(r'^[^{]*\{[^{]*"event_type"'),
    "wazuh": re.compile(r'^[^{]*\{[^{]*"rule"\s*:\s*\{[^{]*"level"'),
}


@dataclass(frozen=True)
class LogLayout:
    """The columns to ask a file for, and how they make up an alert's fields."""

    columns: list[Wanted]
    reader: Reader | None
    """The reader of a sensor's own format, or None for an ordinary table."""
    fields: Fields


def layout_of(path: Path, spec: Alerts, needs: Detail) -> LogLayout:
    """How to read this log. Raises InputError if its form does not suit the study's keys."""
    product = PRODUCTS[spec.format]
    if spec.format in SIEMS and not path.stat().st_size:
        raise NoEvidenceError(f"{path.name}: is empty, as a failed export is. Export it again.")
    if spec.format in ("table", *SIEMS):
        return _by_headings(product, spec, needs)
    opening = opening_text(path).lstrip() if is_text(path) else "a workbook"
    # A log that was cut while it was written may start in the middle of a line.
    has_json = not opening or is_json(opening) or is_json(opening.partition("\n")[2])
    native = _NATIVE.get(spec.format)
    if has_json and ((native and native.match(opening)) or not _RENAMED.search(opening)):
        return _of_native_json(product, spec, needs, opening)
    may_be_lines = spec.format in ("suricata", "snort") and not has_json
    if may_be_lines and (form := line_form_of(opening, spec.format)):
        return _of_lines(path, spec, form)
    headings = possible_headings(path, spec.sheet)
    for known in (product, WAZUH_5, ECS):
        if has_all(headings, known.marks):
            return _by_headings(known, spec, needs)
    if spec.format == "zeek":
        return _by_headings(product, spec, needs)
    raise InputError(
        f"{path.name}: has none of the keys or lines that {spec.format} writes. Check the format. "
        'For a file with other columns, use format = "table".'
    )


def _by_headings(product: Product, spec: Alerts, needs: Detail) -> LogLayout:
    fields = {
        role: sources
        for role, sources in product.fields.items()
        if DETAILS.get(role, Detail.NONE) in needs and (spec.severity or role != "severity")
    }
    named = spec.headings
    required = {"severity", "raised" if "raised" in fields and "time" not in named else "time"}
    if spec.format not in ("table", "snort"):
        required.add("rule")
    columns = columns_for(
        fields, named, required, Alerts.model_fields, may_be_rare=spec.format != "table"
    )
    return LogLayout([*columns, *only_columns(spec.only)], None, fields)


def _of_native_json(product: Product, spec: Alerts, needs: Detail, opening: str) -> LogLayout:
    layout = _by_headings(product, spec, needs)
    paths = {
        column.key: [column.names[:1] if spec.format == "zeek" else (*column.names[0].split("."),)]
        for column in layout.columns
    }
    has_seconds = spec.format == "snort" and '"seconds"' in opening and "time" not in spec.headings
    if has_seconds and not ('"timestamp"' in opening and spec.timezone):
        paths["time"] = [("seconds",)]
    return LogLayout(layout.columns, partial(read_json, paths=paths), layout.fields)


def _of_lines(path: Path, spec: Alerts, form: LineForm) -> LogLayout:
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
    return LogLayout([*columns, *only], partial(read_lines, form=form, only=only), {})
