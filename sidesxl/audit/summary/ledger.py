"""An archive at a glance: every period's status and revisions, and the periods that are missing."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import pairwise

from sidesxl.audit.archive.stored_report import StoredReport, as_history, revisions_of
from sidesxl.audit.judging.policy_changes import changes_between, lack_of_approval
from sidesxl.audit.pages.findings import plain_lines
from sidesxl.audit.pages.history import what_changed
from sidesxl.audit.pages.wording import HEADLINES, NO_REASON
from sidesxl.audit.record import Revision
from sidesxl.model.period import Period
from sidesxl.text.figures import listed

_MOST_NAMED = 12
Periods = Mapping[str, Sequence[StoredReport]]


def span_of(periods: Periods) -> list[str]:
    """Every period from the first to the last, whether or not it has a report."""
    if not periods:
        return []
    return [
        period.label for period in Period.named(min(periods)).through(Period.named(max(periods)))
    ]


def changes_by_period(periods: Periods) -> dict[str, list[str]]:
    """By period, the changes of method, limits and assumptions since the period before."""
    history = [as_history(periods[label]) for label in sorted(periods)]
    pairs = pairwise(history)
    return {now.period: found for then, now in pairs if (found := changes_between(then, now))}


def ledger(periods: Periods) -> list[str]:
    """A line for each period, and under it one for each finding, revision and change."""
    lines, changes = [], changes_by_period(periods)
    for label in span_of(periods):
        if not (reports := periods.get(label)):
            lines.append(f"{label}  No report")
            continue
        latest, revisions = reports[-1], revisions_of(reports)
        marks = [f"revision {latest.cover.revision}"] if latest.cover.revision > 1 else []
        if not latest.is_of_this_method:
            marks.append("by the earlier method")
        if latest.record and latest.record.is_dated_by_hand:
            marks.append(f"dated {latest.cover.date} by hand")
        lines.append(", ".join([f"{label}  {HEADLINES[latest.status]}", *marks]))
        lines += [f"    {line}" for line in plain_lines(latest.findings, most=3)]
        if warning := lack_of_approval(latest.keys, latest.cover):
            lines.append(f"    {warning}.")
        if len(revisions) > 1:
            lines += [f"    {_told(revision)}" for revision in revisions]
        if label in changes:
            lines.append(f"    Since the period before: {'; '.join(changes[label])}.")
    return lines


def overdue(periods: Periods, today: date) -> list[str]:
    """A line on the periods that have ended since the archive's last, if any have."""
    last = Period.named(max(periods)) if periods else None
    due = last.next.through(Period.around(today, last.every).previous) if last else []
    if not (labels := [each.label for each in due]):
        return []
    named = (
        listed(labels, _MOST_NAMED) if len(due) <= _MOST_NAMED else f"{labels[0]} to {labels[-1]}"
    )
    return [f"The archive ends at {max(periods)}. No report covers {named}."]


def _told(revision: Revision) -> str:
    line = f"Revision {revision.revision}, {revision.date}: {HEADLINES[revision.status]}."
    if revision.revision == 1:
        return line
    reason = f"Reason: {revision.reason}" if revision.reason else NO_REASON
    return f"{line} {what_changed(revision)} {reason}"
