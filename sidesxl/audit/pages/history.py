"""What an audit says about the reports before it."""

from collections import defaultdict
from collections.abc import Sequence

from sidesxl.audit.judging.judgement import Judgement
from sidesxl.audit.judging.policy_changes import limits_of
from sidesxl.audit.judging.rolling import SPANS
from sidesxl.audit.pages.wording import HEADLINES, approval, first_few
from sidesxl.audit.record import AuditRecord, Grade, Revision
from sidesxl.model.period import Period
from sidesxl.present.document import Band, Matrix, Shade, Tile
from sidesxl.text.figures import counted, listed

_STATUSES_SHOWN = 12
_TILES = {
    Grade.PASS: Tile("Pass", shade=Shade.GOOD),
    Grade.PASS_WITH_FINDINGS: Tile("Findings", shade=Shade.MIXED),
    Grade.INSUFFICIENT: Tile("Insuff.", shade=Shade.EMPTY),
    Grade.FAIL: Tile("FAIL", shade=Shade.BAD),
    None: Tile("No report"),
}


def last_statuses(judgement: Judgement) -> Matrix | None:
    """A strip of the last twelve statuses, unless this is the first period."""
    period = judgement.period
    grades = {past.period: past.grades[-1] for past in judgement.evidence.history if past.grades}
    if not grades:
        return None
    periods = max(Period.named(min(grades)), period.back(_STATUSES_SHOWN - 1)).through(period)
    grades[period.label], spare = judgement.status, _STATUSES_SHOWN - len(periods)
    # Twelve days or weeks fit only without their year.
    skipped = len("2026-") if period.every in ("day", "week") else 0
    return Matrix(
        f"The last {len(periods)} {period.every}s",
        (0, *[1 / _STATUSES_SHOWN] * _STATUSES_SHOWN),
        ("", *(each.label[skipped:] for each in periods), *[""] * spare),
        (Band(Tile(""), (tuple(_TILES[grades.get(each.label)] for each in periods),)),),
        key=(),
    )


def earlier_statuses(evidence: AuditRecord) -> str | None:
    """A sentence on the statuses of the reports that this one replaces, if there are any."""
    numbers: dict[Grade, list[str]] = defaultdict(list)
    for revision in evidence.revisions[:-1]:
        numbers[revision.status].append(str(revision.revision))
    each = (
        f"revision{'s' if len(own) > 1 else ''} {listed(own, 6)} found {HEADLINES[grade]}"
        for grade, own in numbers.items()
    )
    return f"This is revision {evidence.revision}. Before it, {listed(each)}." if numbers else None


def what_changed(revision: Revision, most: int | None = None) -> str:
    """A sentence on how a revision differs from the one before, with at most `most` changes."""
    kinds = f"The {listed(revision.changed) or 'details'} changed"
    return f"{kinds}: {first_few(revision.changes, most)}." if revision.changes else f"{kinds}."


def was_raised(grades: Sequence[Grade]) -> bool:
    """Whether, among a period's revisions, a Fail was later replaced by something better."""
    return Grade.FAIL in grades and grades[-1] is not Grade.FAIL


def earlier_periods(judgement: Judgement, most_changes: int | None = None) -> list[str]:
    """What has changed since the period before, and which periods were revised or are missing."""
    period, lines = judgement.period, []
    if not (audited := [past for past in judgement.evidence.history if past.grades]):
        return ["The record begins with this period. No earlier result or finding is carried over."]
    before = audited[-1]
    if changes := judgement.changed_assumptions.get(period.label):
        has_new_limits = before.limits != limits_of(judgement.keys)
        approved = f" {approval(judgement.keys, judgement.evidence)}." if has_new_limits else ""
        lines.append(f"Since {before.period}: {first_few(changes, most_changes)}.{approved}")
    names = {found.name for found in judgement.evidence.measurements}
    for name in (found.name for found in before.measurements if found.name not in names):
        counts = {
            "failed limit": sum(failure.detector == name for failure in before.failures),
            "finding": sum(finding.detector == name for finding in before.findings),
        }
        if unmended := listed(counted(n, what) for what, n in counts.items() if n):
            lines.append(f"{name} is no longer audited. It left {unmended} not put right.")
    # A period that was skipped is missing from the record for as long as that reaches back.
    on_record = min(period.back(SPANS[period.every][-1] - 1), Period.named(before.period))
    due = max(on_record, Period.named(audited[0].period)).through(period.previous)
    filed = {past.period for past in audited}
    if missing := [each.label for each in due if each.label not in filed]:
        lines.append(f"No report covers {listed(missing, 6)}.")
    if raised := [past for past in reversed(audited) if was_raised(past.grades)]:
        each = (f"{past.period} (was Fail, now {HEADLINES[past.grades[-1]]})" for past in raised)
        lines.append(f"Earlier periods that were revised upwards: {listed(each, 3)}.")
    return lines
