"""A report against the study and raw files that it should have been made from."""

from dataclasses import dataclass, field

from sidesxl.audit.archive import format1
from sidesxl.audit.archive.stored_report import StoredReport, changed_terms
from sidesxl.audit.measuring.period import embedded_study, measure, tests_of
from sidesxl.audit.measuring.raw_files import Fate, fates
from sidesxl.audit.measuring.uptime import in_zone
from sidesxl.audit.record import EVIDENCE, AuditRecord, Changed, Measurement, agrees
from sidesxl.errors import InputError
from sidesxl.model.period import Period, for_period
from sidesxl.model.strict_json import plain
from sidesxl.model.study import Study
from sidesxl.progress import silently
from sidesxl.text.figures import day, listed

_NOT_NEEDED = "a raw file has gone or changed since, but it held only other periods."


@dataclass
class StudyCheck:
    """Each line lacks the report's name."""

    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def compared(report: StoredReport, study: Study) -> StudyCheck:
    """A period that began before the study's policy was approved may have had other terms."""
    assert study.policy
    cover, found = report.cover, StudyCheck()
    narrowed = for_period(study, Period.named(cover.period))
    terms, approved = changed_terms(embedded_study(narrowed), report.keys), study.policy.approved_on
    is_older = approved is not None and cover.start < in_zone(approved, study)
    for kind, changes in terms.items():
        differ = f"the {kind} differ. From the study to the report: {'; '.join(changes)}."
        if approved and is_older:
            found.notes.append(f"it is older than the policy of {day(approved)}, and {differ}")
        else:
            found.problems.append(differ)
    try:
        measured = measure(narrowed, silently)
    except InputError as error:
        found.problems.append(f"its raw files cannot be read: {error}")
        return found
    for file, fate in fates(cover, measured.sources).items():
        if fate is Fate.CHANGED:
            found.problems.append(f"{file.name} is missing or has changed since.")
        elif fate is Fate.GROWN:
            found.notes.append(f"{file.name} has grown since.")
        elif fate is Fate.NOT_NEEDED and _NOT_NEEDED not in found.notes:
            found.notes.append(_NOT_NEEDED)
    if not report.record:
        _recount_format_1(report, measured.measurements, found)
    elif not _recounts(report.record, measured.measurements, study):
        if is_older and Changed.ASSUMPTIONS in terms:
            found.notes.append("its counts could not be taken again under today's assumptions.")
        else:
            found.problems.append("the study and its raw files now give other counts.")
    return found


def _recounts(record: AuditRecord, measurements: list[Measurement], study: Study) -> bool:
    carried = [past for past in record.history if past.is_read_anew]
    again = [tests_of(study, Period.named(past.period), silently) for past in carried]
    return agrees(
        plain([measurements, again]),
        plain([record.measurements, [past.measurements for past in carried]]),
    )


def _recount_format_1(
    report: StoredReport, measurements: list[Measurement], found: StudyCheck
) -> None:
    today, logs, counted = {m.name: m for m in measurements}, list[str](), list[str]()
    for label, stored in zip(
        report.measurements, report.json(EVIDENCE)["measurements"], strict=True
    ):
        if now := today.get(label.name):
            is_same = format1.counts_agree(stored, now)
            if is_same is None:
                logs.append(now.name)
            elif now.false_alarms:
                counted.append(now.name)
            if is_same is False:
                found.problems.append(f"the raw files now give other counts for {now.name}.")
    note = "it is of the earlier method. Its limits and the hashes of its raw files were checked."
    if counted:
        note += (
            f" Attacks caught and false alarms were counted again for {listed(counted)}, but not "
            "by kind or by day."
        )
    if logs:
        note += (
            f" The log of {listed(logs)} was counted in minutes, which this version cannot count "
            "again."
        )
    found.notes.append(note)
