"""How a new reading of a period differs from the report that it would replace."""

from collections import defaultdict
from collections.abc import Sequence

from sidesxl.audit.archive.stored_report import StoredReport, changed_terms
from sidesxl.audit.judging.judgement import Judgement
from sidesxl.audit.judging.rolling import Pool
from sidesxl.audit.measuring.raw_files import Fate, fates
from sidesxl.audit.record import RESULT, Changed, Measurement, agrees
from sidesxl.model.strict_json import plain
from sidesxl.model.study import Source
from sidesxl.text.figures import counted, figure, listed


def changes_since(
    before: StoredReport, now: Judgement, sources: Sequence[Source]
) -> dict[Changed, list[str]]:
    """What differs from the stored report, by kind. Empty if a revision would say nothing new."""
    changed: dict[Changed, list[str]] = {}
    evidence: list[str] = []
    if before.record:
        evidence += _in_the_counts(before.measurements, now.evidence.measurements)
    else:
        changed[Changed.METHOD] = ["attacks and days are now counted, not minutes"]
    changed |= changed_terms(before.keys, now.keys)
    # Format 1's counts cannot be compared, so there a file that has only grown is a change too.
    harmless = (Fate.SAME, Fate.GROWN, Fate.NOT_NEEDED) if before.record else (Fate.SAME,)
    if altered := sum(fate not in harmless for fate in fates(before.cover, sources).values()):
        evidence.append(f"{counted(altered, 'raw file')} changed")
    elif not before.record and len(sources) > len(before.cover.files):
        evidence.append("there are more raw files")
    if before.record and not (changed or evidence):
        stored = [each["status"] for each in before.json(RESULT)["policy"]["criteria"]]
        if stored != [each.status for each in now.criteria]:
            evidence.append("earlier periods were added or revised")
    if evidence:
        changed[Changed.EVIDENCE] = evidence
    is_alike = before.keys == now.keys and before.cover.is_signed == now.evidence.is_signed
    if not (is_alike or changed.keys() - {Changed.METHOD}):
        changed[Changed.DETAILS] = ["a text, an exception or the signature, but no figure"]
    return changed


def _in_the_counts(then: Sequence[Measurement], now: Sequence[Measurement]) -> list[str]:
    earlier, names = {found.name: found for found in then}, defaultdict(list)
    for found in now:
        if (old := earlier.get(found.name)) and not agrees(plain(found), plain(old)):
            pairs = zip(_main_counts(old), _main_counts(found), strict=True)
            lines = [f"{what} from {a} to {b}" for (what, a), (_, b) in pairs if a != b]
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
