"""How a new reading of a period differs from the report that it would replace."""

from collections import defaultdict
from collections.abc import Sequence

from sidesxl.audit.archive.stored_report import StoredReport
from sidesxl.audit.judging.judgement import Judgement
from sidesxl.audit.judging.policy_changes import NEW_METHODS, changed_terms
from sidesxl.audit.judging.rolling import Pool
from sidesxl.audit.measuring.raw_files import Fate, fates
from sidesxl.audit.record import Changed, Measurement, agrees
from sidesxl.model.strict_json import plain
from sidesxl.model.study import Source
from sidesxl.text.figures import counted, figure, listed


def changes_since(
    before: StoredReport, now: Judgement, sources: Sequence[Source]
) -> dict[Changed, list[str]]:
    """What differs from the stored report, by kind. Empty if a revision would say nothing new."""
    changed, evidence = changed_terms(before.keys, now.keys), list[str]()
    fate_of_each = fates(before.cover, sources).values()
    has_more_files = len(sources) > len(before.cover.files)
    is_same_input = (
        before.cover.files[0].sha256 == sources[0].sha256
        and not has_more_files
        and all(fate is Fate.SAME for fate in fate_of_each)
    )
    if not before.is_of_this_method:
        changed = {Changed.METHOD: [NEW_METHODS[before.cover.format]]} | changed
    # Where nothing else differs, other counts come from the new method's reading.
    if before.is_of_this_method or (before.record and not is_same_input):
        evidence += in_the_counts(
            before.measurements, now.evidence.measurements, before.is_of_this_method
        )
    # Format 1's counts cannot be compared, so there a file that has only grown is a change too.
    harmless = set(Fate) - {Fate.CHANGED} if before.record else {Fate.SAME}
    if altered := sum(fate not in harmless for fate in fate_of_each):
        evidence.append(f"{counted(altered, 'raw file')} changed")
    elif not before.record and has_more_files:
        evidence.append("there are more raw files")
    is_unexplained = not (changed or evidence) and before.keys == now.keys
    if is_unexplained and _conclusions(before) != _conclusions(now):
        evidence.append("earlier periods were added or revised")
    if evidence:
        changed[Changed.EVIDENCE] = evidence
    keys = now.keys if before.is_of_this_method else {k: now.keys.get(k) for k in before.keys}
    is_alike = before.keys == keys and before.cover.is_signed == now.evidence.is_signed
    if not (is_alike or changed.keys() - {Changed.METHOD}):
        changed[Changed.DETAILS] = ["a text, an exception or the signature, but no figure"]
    return changed


def _conclusions(report: StoredReport | Judgement) -> list[object]:
    findings = [(each.kind, each.detector, each.key) for each in report.findings]
    return [*(criterion.status for criterion in report.criteria), *findings]


def in_the_counts(
    then: Sequence[Measurement], now: Sequence[Measurement], in_detail: bool
) -> list[str]:
    """A line for each way in which the main counts differ, or with `in_detail` anything else."""
    earlier, names = {found.name: found for found in then}, defaultdict(list)
    for found in now:
        if (old := earlier.get(found.name)) and not agrees(plain(found), plain(old)):
            pairs = zip(_main_counts(old), _main_counts(found), strict=True)
            lines = [f"{what} from {a} to {b}" for (what, a), (_, b) in pairs if a != b]
            if lines or in_detail:
                names[listed(lines) or "details of the tests or alerts"].append(found.name)
    return [f"{change} for {listed(alike, 3)}" for change, alike in names.items()]


def _main_counts(found: Measurement) -> list[tuple[str, str]]:
    tests, count, uptime = Pool(tuple(found.tests)), found.false_alarms, found.uptime
    return [
        ("tests caught", f"{tests.caught:,} of {tests.attacks:,}"),
        ("false alarms", figure(count.alarms) if count else "none counted"),
        ("days covered", figure(uptime.days) if uptime else "none"),
        ("days of planned outage", figure(uptime.planned_days if uptime else 0)),
    ]
