"""The tables of a year's summary, each in full and with its most telling rows first."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from sidesxl.audit.judging.trends import TRENDS
from sidesxl.audit.pages import evidence_tables, history, wording
from sidesxl.audit.pages.findings import NAMES
from sidesxl.audit.pages.findings import subject as subject_of
from sidesxl.audit.record import Grade
from sidesxl.audit.summary.year import Year
from sidesxl.model.period import Period
from sidesxl.present.table import Entry, Layout, Table, column
from sidesxl.text.figures import listed

_NO_REPORT = "No report"


def _table(
    title: str, headings: Sequence[str], rows: Sequence[Sequence[str]], note: str = ""
) -> Table:
    columns = (
        column(heading, "text", (row[i] for row in rows)) for i, heading in enumerate(headings)
    )
    return Table.of(title, *columns, note=note, layout=Layout.COMPACT)


def statuses(year: Year, joins_alike: bool) -> Table:
    """A row for each period, or else for each run of periods with the same status."""
    each = {label: _status(year, label) for label in year.span}
    rows, marked = list[tuple[str, ...]](), []
    for _, alike in groupby(year.span, lambda label: each[label][:2] if joins_alike else label):
        labels = list(alike)
        first, last = labels[0], labels[-1]
        if first not in year.latest or year.latest[first].status is not Grade.PASS:
            marked.append(len(rows))
        rows.append((first if first == last else f"{first} to {last}", *each[last]))
    headings = ("Period", "Status", "Before revision", "Detectors passed", "Because of")
    return replace(_table("Each period", headings, rows), marked_rows=tuple(marked))


def _status(year: Year, label: str) -> tuple[str, str, str, str]:
    if not (report := year.latest.get(label)):
        return _NO_REPORT, "", "", ""
    status = wording.STATUSES[report.status] + (
        "" if report.is_of_this_method else " (earlier method)"
    )
    earlier = dict.fromkeys(wording.STATUSES[r.status] for r in year.revisions[label][:-1])
    detectors, short = len(report.measurements), [c for c in report.criteria if c.falls_short]
    passed = f"{detectors - len({c.detector for c in short})} of {detectors}"
    deciding = [c for c in short if c.status is report.status]
    names = listed(dict.fromkeys(c.detector for c in deciding), 2)
    subjects = listed(dict.fromkeys(map(wording.in_a_sentence, deciding)), 2)
    because = f"{names}: {subjects}" if deciding else ""
    if report.findings:
        kinds = listed(dict.fromkeys(NAMES[f.kind][0].lower() for f in report.findings), 2)
        because = f"{because}; {kinds}" if because else kinds.capitalize()
    return status, listed(earlier), passed if len(year.detectors) > 1 else "", because


def detectors(year: Year) -> Table:
    """In how many periods each detector had each status."""
    grades = [year.grades(name) for name in year.detectors]
    periods = f"{Period.named(year.span[0]).every.capitalize()}s"
    return Table.of(
        "Each detector",
        column("Detector", "text", year.detectors),
        column(f"{periods} passed", "figure", (each[Grade.PASS] for each in grades)),
        column(
            f"{periods} with findings",
            "figure",
            (each[Grade.PASS_WITH_FINDINGS] for each in grades),
        ),
        column(f"{periods} insufficient", "figure", (each[Grade.INSUFFICIENT] for each in grades)),
        column(f"{periods} failed", "figure", (each[Grade.FAIL] for each in grades)),
        layout=Layout.COMPACT,
    )


def findings(year: Year) -> Table:
    """Every finding of the year, those still open first."""
    rows = [
        (f.detector, NAMES[f.kind][0], subject_of(f), str(f.since), state)
        for f, state in year.findings()
    ]
    return _table("Findings", ("Detector", "Finding", "About", "Since", "State"), rows)


def runs(year: Year) -> Table:
    """Every run of every test, from which an auditor can sample."""
    rows = [
        (
            label,
            name,
            run.label,
            wording.local_minute(run.at, year.zone) if run.at else "",
            wording.titled(run.technique or ""),
            run.category or "",
            evidence_tables.outcome(run),
        )
        for label in year.latest
        for name in year.detectors
        for run in year.tests(label, name).runs
    ]
    headings = ("Period", "Detector", "Test", "Began", "Technique", "Kind", "Outcome")
    return _table("Every run", headings, rows)


def revisions(year: Year) -> Table:
    """Every revision, with what changed and why, the latest period first."""
    rows = [
        (
            label,
            f"{wording.STATUSES[before.status]} to {wording.STATUSES[now.status]}",
            history.what_changed(now),
            now.reason or wording.NO_REASON,
        )
        for label, own in year.revisions.items()
        for before, now in pairwise(own)
    ]
    return _table("Revisions", ("Period", "Status", "What changed", "Reason"), rows[::-1])


def changes(year: Year) -> Table:
    """Each change of limits, assumptions or method with its policy's approval, the latest first."""
    rows = [
        (
            label,
            "; ".join(lines),
            wording.approval(year.latest[label].keys, year.latest[label].cover),
        )
        for label, lines in reversed(year.changes.items())
    ]
    return _table("Changed limits, assumptions and method", ("From", "Change", "Policy"), rows)


def exceptions(year: Year) -> Table:
    """The exceptions that the policy accepted, the latest first."""
    rows, names = [], {str(key): name for key, name in wording.LABELS.items()}
    names |= {kind: one for kind, (one, _) in NAMES.items()}
    for each, labels in reversed(year.exceptions().items()):
        periods = labels[0] if len(labels) == 1 else f"{labels[0]} to {labels[-1]}"
        what = (
            f"{names[each.criterion]} ({each.subject})" if each.subject else names[each.criterion]
        )
        subject = f"{each.detector or 'Every detector'}: {what}"
        lapsed = "LAPSED " if each.until.date() < year.last.cover.date else ""
        rows.append((periods, subject, each.owner, f"{lapsed}{each.until:%Y-%m-%d}", each.reason))
    return _table("Accepted exceptions", ("Periods", "For", "Owner", "Until", "Reason"), rows)


def gaps(year: Year) -> Table:
    """Missing reports, outages and unusable evidence, the latest period first."""
    rows = []
    for label in reversed(year.span):
        if not (report := year.latest.get(label)):
            rows.append((label, f"{_NO_REPORT} covers this period."))
            continue
        lines = wording.outages(year.policy(label), year.zone)
        for found in report.measurements:
            if found.fault:
                lines.append(f"{found.name}: {wording.FAULTS[found.fault]}")
            else:
                lines += evidence_tables.gaps(found, year.zone)
        rows += [(label, line) for line in lines]
    return _table("Gaps", ("Period", "Gap"), rows)


def lapses(year: Year) -> Table:
    """The techniques that are no longer caught, those missed most often first."""
    rows = [
        (x.detector, x.last_caught, listed(x.missed_in, 3), x.subject)
        for x in sorted(year.lapses, key=lambda lapse: -len(lapse.missed_in))
    ]
    headings = ("Detector", "Last caught", "Missed in", "Technique")
    return _table("Caught once and now missed", headings, rows)


def figures(year: Year) -> Table:
    """What the charts show, with its intervals and for every detector."""
    rows = [(i, label, name) for i, label in enumerate(year.span) for name in year.detectors]
    caught, alarms = (
        [Entry(trends[name][i].value, trends[name][i].interval) for i, _, name in rows]
        for trends in map(year.trends, TRENDS)
    )
    tests = [year.tests(label, name) for _, label, name in rows]
    uptimes = [year.measurement(label, name).uptime for _, label, name in rows]
    return Table.of(
        "Each detector in each period",
        column("Period", "text", (label for _, label, _ in rows)),
        column("Detector", "text", (name for *_, name in rows)),
        column("Tests", "figure", (pool.attacks for pool in tests)),
        column("Caught", "figure", (pool.caught for pool in tests)),
        column("Share caught", "whole_percent", caught),
        column("False alarms a day", "figure", alarms),
        column("Days covered", "figure", (uptime.days if uptime else "" for uptime in uptimes)),
    )
