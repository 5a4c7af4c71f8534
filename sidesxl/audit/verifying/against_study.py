"""A report against the study and raw files that it should have been made from."""

from sidesxl.audit.archive import format1
from sidesxl.audit.archive.revision import in_the_counts
from sidesxl.audit.archive.stored_report import StoredReport
from sidesxl.audit.judging.policy_changes import changed_terms
from sidesxl.audit.measuring.embedded import embedded_study
from sidesxl.audit.measuring.period import measure, tests_of
from sidesxl.audit.measuring.raw_files import Fate, fates, named_files
from sidesxl.audit.measuring.uptime import in_zone
from sidesxl.audit.record import EVIDENCE, AuditRecord, Changed, Cover, Measurement, agrees
from sidesxl.errors import InputError
from sidesxl.model.period import Period, for_period
from sidesxl.model.strict_json import plain
from sidesxl.model.study import Source, Study
from sidesxl.progress import silently
from sidesxl.text.figures import day, listed

_NOT_NEEDED = "a raw file has gone or changed since, but it held only other periods."
_MAIN_COUNTS = (
    "it is of the earlier method. Its limits, the hashes of its raw files and its totals of tests, "
    "false alarms and days were checked."
)
_UNCHANGED = "its study and raw files are as they were, but"
_REMEDY = "That is no sign of an edit. To judge the period anew, audit it with --reason."
_EITHER = (
    "The study or a file is not as it was, and this version also reads some files differently, so "
    "either may be the cause. Give the study as it was then, or audit the period with --reason."
)


def compared(report: StoredReport, study: Study) -> tuple[list[str], list[str]]:
    """The faults that the study and its raw files show in a report, and the harmless differences.

    A period that began before the study's policy was approved may have had other limits.
    """
    assert study.policy
    cover, problems, notes = report.cover, list[str](), list[str]()
    narrowed = for_period(study, Period.named(cover.period))
    terms, approved = changed_terms(embedded_study(narrowed), report.keys), study.policy.approved_on
    is_older = approved is not None and cover.start < in_zone(approved, study)
    reading = terms.pop(Changed.READING, [])
    for kind, changes in terms.items():
        differ = f"the {kind} differ. From the study to the report: {'; '.join(changes)}."
        if approved and is_older:
            notes.append(f"it is older than the policy of {day(approved)}, and {differ}")
        else:
            problems.append(differ)
    try:
        measured = measure(narrowed, silently)
    except InputError as error:
        if report.is_of_this_method or not _has_the_same_inputs(cover, named_files(narrowed)):
            return [*problems, f"its raw files cannot be read: {error}"], notes
        return problems, [*notes, f"{_UNCHANGED} this version refuses them: {error}"]
    for file, fate in fates(cover, measured.sources).items():
        if fate is Fate.CHANGED:
            problems.append(f"{file.name} is missing or has changed since.")
        elif fate in (Fate.GROWN, Fate.EXPORTED_ANEW):
            notes.append(f"{file.name} has grown since.")
        elif fate is Fate.NOT_NEEDED and _NOT_NEEDED not in notes:
            notes.append(_NOT_NEEDED)
    counts, note = _other_counts(report, measured.measurements, study)
    notes += [note] if note else []
    if not counts:
        if reading:
            notes.append(
                "the study now reads its files with other keys, but the counts are the same."
            )
    elif not report.is_of_this_method and _has_the_same_inputs(cover, measured.sources):
        notes.append(
            f"{_UNCHANGED} this version reads them differently, and gives {counts}. {_REMEDY}"
        )
    elif is_older and (reading or Changed.ASSUMPTIONS in terms or not report.is_of_this_method):
        notes.append(
            f"its counts could not be taken again under today's assumptions, which give {counts}."
        )
    else:
        cause = "" if report.is_of_this_method else f" {_EITHER}"
        problems.append(f"the study and its raw files now give {counts}.{cause}")
    return problems, notes


def _has_the_same_inputs(cover: Cover, sources: list[Source]) -> bool:
    """Whether the study is the very one of the report, and its files are the same or added to."""
    is_whole = not {Fate.CHANGED, Fate.EXPORTED_ANEW} & {*fates(cover, sources).values()}
    return is_whole and cover.files[0].sha256 == sources[0].sha256


def _other_counts(report: StoredReport, today: list[Measurement], study: Study) -> tuple[str, str]:
    """How today's counts differ from a report's, if they do, and a note on what was compared."""
    if not report.record:
        differing, note = format1.recount(report.json(EVIDENCE), today)
        return f"other counts for {listed(differing)}" if differing else "", note
    lines = in_the_counts(report.measurements, today, report.is_of_this_method)
    counts = f"other counts ({'; '.join(lines)})" if lines else ""
    if not report.is_of_this_method:
        return counts, _MAIN_COUNTS
    return "" if _recounts(report.record, today, study) else counts or "other counts", ""


def _recounts(record: AuditRecord, measurements: list[Measurement], study: Study) -> bool:
    """Whether the raw files still give the record's counts, and the tests that it carried over."""
    carried = [past for past in record.history if past.is_read_anew]
    again = [tests_of(study, Period.named(past.period), silently) for past in carried]
    return agrees(
        plain([measurements, again]),
        plain([record.measurements, [past.measurements for past in carried]]),
    )
