"""Alerts as lines of text: the fast, full and syslog formats, and CSV with no headings.

The patterns follow the sensors' own writers:
https://github.com/snort3/snort3/tree/HEAD/src/loggers
https://github.com/OISF/suricata/blob/HEAD/src/alert-fastlog.c
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import polars as pl

from sidesxl.readers.alerts.ends import PORTLESS
from sidesxl.readers.table import ROW, Wanted
from sidesxl.readers.table.request import NOT_AN_ALERT, Request
from sidesxl.readers.table.stream import HALF_WRITTEN, SYSLOG, SYSLOG_TIME, numbered_lines
from sidesxl.readers.table.threads import in_parallel

_LINE_START = r"^[\s\x00]*"
_TIME = r"(?<time>[\d/]{5,10}-[\d:.]{8,18})\s*"
_RULE = r"\[(?<rule>\d+:\d+:\d+)\] (?:<\S+> )?\"?(?<message>.*?)\"?"
_ACTION = r"(?:\[(?<blocked>\w+)\] +)?"
_PRIORITY = r".*?(?:\[Priority: (?<severity>\d+)\].*?)?"
_ENDS = r"(?<source_and_port>\S*) -> ?(?<destination_and_port>\S*)"
_PACKET = r"\{(?<protocol>[^}]*)\} " + _ENDS
_FAST = (
    rf"{_TIME}{_ACTION}\[\*\*\] {_RULE} \[\*\*\]{_PRIORITY}"
    rf"(?:{_PACKET}|\[Raw pkt: .*\]|\]|)\s*$"
)
_USUAL_FAST = (
    r"^(?<time>[0-9/]{5,10}-[0-9:.]{8,18}) +\[(?:(?<blocked>[A-Za-z_]+)\] \[)?\*\*\] "
    r"\[(?<rule>[0-9]+:[0-9]+:[0-9]+)\] "
    r"(?<message>[^\[<][^\[]*)\[\*\*\] \[(?:Classification: [^\[\]{]*\] \[)?"
    r"Priority: (?<severity>[0-9]+)\] \{(?<protocol>[^}]*)\} "
    r"(?<source_and_port>[!-~]*) -> (?<destination_and_port>[!-~]*)$"
)
"""Most lines of _FAST. Each character leaves only one way to go on, which is five times as fast."""
_SNORT_3_CSV = (
    _TIME + r", *\d+, *(?<protocol>[^,]*),(?:[^,]*,){3} *(?<source_and_port>[^,]*),"
    r" *(?<destination_and_port>[^,]*), *(?<rule>\d+:\d+:\d+), *(?<blocked>\w+)"
)
_SNORT_2_CSV = (
    _TIME + r",(?<rule>\d+,\d+,\d+),\"(?<message>.*)\",(?<protocol>[^,]*),(?<source>[^,]*),"
    r"(?<source_port>\d*),(?<destination>[^,]*),(?<destination_port>\d*),"
    # pfSense goes on with the packet's id, the class, the priority, the action and its result.
    r"(?:\d*,[^,:]*,(?<severity>\d+)(?:,[^,]*(?:,(?<blocked>[^,]*))?)?$)?"
)
_OF_SYSLOG = (
    rf"^(?:<\d+>\d? ?)?(?<time>{SYSLOG_TIME}) .*?{_ACTION}{_RULE}"
    r"(?: \[Classification: [^\]]*\])?"
    rf"(?: \[Priority: (?<severity>\d+)\]:?)?(?: <\S+>)?(?: {_PACKET})?\s*$"
)
_FULL = (
    rf"^\[\*\*\] {_RULE} \[\*\*\]\s*\n(?:.*\[Priority: (?<severity>\d+)\].*\n|\[.*\n)?{_TIME}"
    rf"(?:\S+ -> \S+ type:.*\n)?(?:{_ENDS}\s*\n(?<protocol>\S+))?"
)


@dataclass(frozen=True)
class LineForm:
    """One way in which a sensor writes an alert, as a pattern with a group for each field."""

    pattern: str
    ports_go_by_protocol: bool = False
    """Snort writes no port after the address of a ping. Suricata and CSV always write one."""


def line_form_of(opening: str, sensor: str) -> LineForm | None:
    """The form of the first alerts in a log; None if it has none."""
    lines, is_snort = pl.Series(opening.split("\n")[:200]), sensor == "snort"
    if is_snort and lines.str.starts_with("[**] [").any():
        return LineForm(_FULL, ports_go_by_protocol=True)
    bodies = {_FAST: is_snort, _SNORT_3_CSV: False, _SNORT_2_CSV: False}
    forms = [
        LineForm(start + body, by_protocol)
        for start in (_LINE_START, SYSLOG + r".*?\s")
        for body, by_protocol in bodies.items()
    ]
    forms.append(LineForm(_OF_SYSLOG, is_snort))
    return next((form for form in forms if lines.str.contains(form.pattern).any()), None)


def read_lines(request: Request, form: LineForm, only: list[Wanted]) -> Iterator[pl.DataFrame]:
    """Reads the alerts. Any other line counts as damaged, unless another program wrote it."""
    request.numbers.presumed = "."
    frames = numbered_lines(request.path, request.advance)
    batches = _paragraphs(frames) if form.pattern == _FULL else frames
    line = pl.col("line")
    reasons = {
        "empty": line.str.strip_chars() == "",
        HALF_WRITTEN: pl.col("unended"),
        NOT_AN_ALERT: line.str.contains(SYSLOG) & ~line.str.contains(r"\[\d+:\d+:\d+\]"),
    }
    for frame, others in in_parallel(partial(_parsed, form=form), batches):
        request.account_for(others, reasons, "is not an alert in the form that the others have.")
        yield frame.with_columns(pl.col(c.names[0]).alias(c.key) for c in only).with_columns(
            pl.col("rule").str.replace_all(",", ":", literal=True)
        )


def _parsed(lines: pl.DataFrame, form: LineForm) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The alerts' fields, and the lines that are no alerts."""
    frame = _with_fields(lines, form.pattern)
    is_cut_short = frame["unended"] & frame["protocol"].is_null()
    is_alert = frame["time"].is_not_null() & ~is_cut_short
    alerts = frame.filter(is_alert).drop("line", "unended")
    if form.ports_go_by_protocol:
        is_bare = pl.col("protocol").str.to_lowercase().is_in(PORTLESS)
        is_bare &= ~pl.col("source_and_port").str.contains(r"^[\d.]+:\d+$")
        no_port = pl.when(is_bare).then(pl.lit(":0")).otherwise(pl.lit(""))
        alerts = alerts.with_columns(pl.col("source_and_port", "destination_and_port") + no_port)
    return alerts, frame.filter(~is_alert)


def _with_fields(frame: pl.DataFrame, pattern: str) -> pl.DataFrame:
    def extracted(lines: pl.DataFrame, groups: str) -> pl.DataFrame:
        return lines.hstack(lines["line"].str.extract_groups(groups).struct.unnest())

    if pattern != _LINE_START + _FAST:
        return extracted(frame, pattern)
    found, message = extracted(frame, _USUAL_FAST), pl.col("message")
    is_usual = found["message"].str.ends_with(" ").fill_null(False)
    found = found.with_columns(message.str.head(-1).str.strip_prefix('"').str.strip_suffix('"'))
    if is_usual.all():
        return found
    return pl.concat([found.filter(is_usual), extracted(frame.filter(~is_usual), pattern)]).sort(
        ROW
    )


def _paragraphs(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Joins the lines of each alert in the full format, whose first line starts with [**]."""

    def joined(lines: pl.DataFrame) -> pl.DataFrame:
        return lines.group_by("alert", maintain_order=True).agg(
            pl.col(ROW).first(), pl.col("line").str.join("\n"), pl.col("unended").any()
        )

    held: list[pl.DataFrame] = []
    for frame in frames:
        number = pl.col("line").str.starts_with("[**]").cum_sum()
        lines = pl.concat([*held, frame], how="diagonal").with_columns(alert=number)
        is_last = pl.col("alert") == pl.col("alert").max()
        held = [lines.filter(is_last)]
        yield joined(lines.filter(~is_last))
    yield from map(joined, held)
