"""A report against the study and raw files that it should have been made from."""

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
from sidesxl.text.figures import day

_NOT_NEEDED = "a raw file has gone or changed since, but it held only other periods."


def compared(report: StoredReport, study: Study) -> tuple[list[str], list[str]]:
    """The faults that the study and its raw files show in a report, and the harmless differences.

    A period that began before the study's policy was approved may have had other limits.
    """
    assert study.policy
    cover, problems, notes = report.cover, list[str](), list[str]()
    narrowed = for_period(study, Period.named(cover.period))
    terms, approved = changed_terms(embedded_study(narrowed), report.keys), study.policy.approved_on
    is_older = approved is not None and cover.start < in_zone(approved, study)
    for kind, changes in terms.items():
        differ = f"the {kind} differ. From the study to the report: {'; '.join(changes)}."
        if approved and is_older:
            notes.append(f"it is older than the policy of {day(approved)}, and {differ}")
        else:
            problems.append(differ)
    try:
        measured = measure(narrowed, silently)
    except InputError as error:
        return [*problems, f"its raw files cannot be read: {error}"], notes
    for file, fate in fates(cover, measured.sources).items():
        if fate is Fate.CHANGED:
            problems.append(f"{file.name} is missing or has changed since.")
        elif fate is Fate.GROWN:
            notes.append(f"{file.name} has grown since.")
        elif fate is Fate.NOT_NEEDED and _NOT_NEEDED not in notes:
            notes.append(_NOT_NEEDED)
    if not report.record:
        differing, note = format1.recount(report.json(EVIDENCE), measured.measurements)
        problems += [f"the raw files now give other counts for {name}." for name in differing]
        notes.append(note)
    elif not _recounts(report.record, measured.measurements, study):
        if is_older and Changed.ASSUMPTIONS in terms:
            notes.append("its counts could not be taken again under today's assumptions.")
        else:
            problems.append("the study and its raw files now give other counts.")
    return problems, notes


def _recounts(record: AuditRecord, measurements: list[Measurement], study: Study) -> bool:
    """Whether the raw files still give the record's counts, and the tests that it carried over."""
    carried = [past for past in record.history if past.is_read_anew]
    again = [tests_of(study, Period.named(past.period), silently) for past in carried]
    return agrees(
        plain([measurements, again]),
        plain([record.measurements, [past.measurements for past in carried]]),
    )
