"""A year of audits as a Document: two pages, or in full for a workbook."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import isnan

from sidesxl import __version__
from sidesxl.audit.judging.policy_changes import lack_of_approval
from sidesxl.audit.judging.trends import TRENDS
from sidesxl.audit.pages import findings, wording
from sidesxl.audit.pages.charts import year_chart
from sidesxl.audit.pages.first_page import tone
from sidesxl.audit.pages.history import was_raised
from sidesxl.audit.pages.page_fit import LINES_A_PAGE, lines_of
from sidesxl.audit.record import Grade
from sidesxl.audit.summary import tables
from sidesxl.audit.summary.year import Year
from sidesxl.model.period import Period
from sidesxl.model.study import ReportOptions
from sidesxl.present.document import (
    Block,
    Bullets,
    Document,
    Emphasis,
    Figure,
    Section,
    SmallPrint,
    Span,
    VerdictBox,
    blocks,
)
from sidesxl.present.table import Table
from sidesxl.text.figures import counted, listed

_MOST_PERIODS, _MOST_DETECTORS, _LONGEST_TEXT = 14, 4, 170
_MOST_FINDINGS = 2


def summary_document(year: Year, last_sha256: str, in_full: bool) -> Document:
    """The summary. Unless `in_full`, long lists are cut so that it fits two pages."""
    source = (
        f"sidesxl {__version__} checked that the archived reports are unaltered and follow from "
        "their embedded evidence. It did not read the raw files. The report made last has the "
        "SHA-256 ",
        Span(last_sha256, Emphasis.HASH),
    )
    statuses = tables.statuses(year, joins_alike=not in_full and len(year.span) > _MOST_PERIODS)
    if not in_full and len(statuses) > _MOST_PERIODS:
        statuses = _latest_first(statuses)
    first = blocks(
        _verdict(year),
        _fitted(statuses, None if in_full else _MOST_PERIODS),
        None if in_full else _charts(year),
        SmallPrint(source),
    )
    record = [tables.detectors(year)] if len(year.detectors) > 1 else []
    record += [tables.findings(year), tables.revisions(year), tables.changes(year)]
    record += [tables.exceptions(year), tables.gaps(year), tables.lapses(year)]
    most = None if in_full else _rows_that_fit(record)
    details = tuple(_fitted(table, most) for table in record)
    sections = [Section("audit-record", "The record in detail", details, is_dense=True)]
    if in_full:
        sections.append(Section("audit-figures", "Figures by period", blocks(tables.figures(year))))
        sections.append(Section("audit-runs", "Tests", blocks(tables.runs(year))))
    return Document(
        year.last.keys["title"],
        f"Summary of detection audits, {year.span[0]} to {year.span[-1]}",
        Section("audit-summary", "", first),
        tuple(sections),
        ReportOptions.model_validate(year.last.keys["report"]),
        issued=max(report.cover.date for report in year.latest.values()),
    )


def headline(year: Year) -> str:
    """How the periods went, in one sentence."""
    grades = Counter(report.status for report in year.latest.values())
    parts = {
        "passed": grades[Grade.PASS],
        "passed with findings": grades[Grade.PASS_WITH_FINDINGS],
        "failed": grades[Grade.FAIL],
        "had insufficient evidence": grades[Grade.INSUFFICIENT],
        "had no report": len(year.span) - len(year.latest),
    }
    periods = counted(len(year.span), Period.named(year.span[0]).every)
    return f"Of {periods}, {listed(f'{count} {what}' for what, count in parts.items() if count)}."


def _verdict(year: Year) -> VerdictBox:
    points = findings.lines(year.last.findings, len(year.detectors) > 1, most=2)[:_MOST_FINDINGS]
    if unapproved := [p for p, r in year.latest.items() if lack_of_approval(r.keys, r.cover)]:
        periods = f" The recorded approval does not cover the limits of {listed(unapproved, 6)}."
        points.insert(0, (Span("NOT APPROVED."), periods))
    grades = {label: [each.status for each in own] for label, own in year.revisions.items()}
    if raised := [label for label in grades if was_raised(grades[label])]:
        points.append(f"A Fail was later revised away in {listed(raised)}.")
    if year.changes:
        points.append(f"Limits, assumptions or the method changed in {listed(year.changes)}.")
    if lapses := {each.subject for each in year.lapses}:
        points.append(
            f"{counted(len(lapses), 'technique')} that a detector once caught "
            f"{'was' if len(lapses) == 1 else 'were'} missed when last tested."
        )
    if by_hand := [
        label for label, r in year.latest.items() if r.record and r.record.is_dated_by_hand
    ]:
        points.append(f"The date of issue was set by hand for {listed(by_hand)}.")
    status = f"Latest: {wording.HEADLINES[year.last.status]}, {year.last.cover.period}"
    colour = tone(year.last.status, year.last.keys, year.last.cover)
    return VerdictBox(status, headline(year), blocks(Bullets(tuple(points))), colour)


def _rows_that_fit(tables: Sequence[Table]) -> int:
    """The most rows that each table may keep on page 2."""
    for most in range(LINES_A_PAGE, 1, -1):
        if lines_of(_fitted(table, most) for table in tables) <= LINES_A_PAGE:
            return most
    return 1


def _fitted(table: Table, most: int | None) -> Block:
    """A table's first `most` rows, with long texts shortened. None keeps it whole."""
    if not table:
        return SmallPrint((Span(f"{table.title}:"), " none."))
    if most is None:
        return table
    short = table.with_texts(
        lambda text: text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
    )
    if (more := len(table) - most) <= 0:
        return short
    return replace(
        short,
        columns=tuple(replace(each, cells=each.cells[:most]) for each in short.columns),
        note=f"The workbook lists {more} more.",
    )


def _latest_first(table: Table) -> Table:
    columns = tuple(replace(each, cells=each.cells[::-1]) for each in table.columns)
    marked = tuple(len(table) - 1 - row for row in table.marked_rows)
    return replace(table, columns=columns, marked_rows=marked)


def _charts(year: Year) -> Figure:
    charts, policy = [], year.policy(year.last.cover.period)
    for key in TRENDS:
        trends = [
            (name, points)
            for name, points in year.trends(key).items()
            if any(not isnan(point.value) for point in points)
        ]
        if trends:
            charts.append(year_chart(key, dict(trends[:_MOST_DETECTORS]), getattr(policy, key)))
    note = (
        "Each point is one period's own figure. The level dashed line is the latest limit, and a "
        "diamond marks a change that is more than chance."
    )
    if len(year.detectors) > _MOST_DETECTORS:
        note += (
            f" These are the {_MOST_DETECTORS} detectors with the worst record. The workbook has "
            "the others."
        )
    return Figure(tuple(charts), note)
