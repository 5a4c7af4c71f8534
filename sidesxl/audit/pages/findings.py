"""An audit's findings in words: for page 1, the terminal and the mail."""

from collections import defaultdict
from collections.abc import Sequence

from sidesxl.audit.pages.wording import titled
from sidesxl.audit.record import Finding
from sidesxl.model.policy import FindingKind
from sidesxl.present.document import Span, Text, joined, plain_text
from sidesxl.text.figures import day, listed

NAMES = {
    FindingKind.BLIND_KIND: ("Blind kind of attack", "blind kinds of attack"),
    FindingKind.LOST_TEST: ("Lost test", "lost tests"),
    FindingKind.UNCONFIRMED: ("Catch with no alert", "catches with no alert"),
    FindingKind.REAL_INCIDENTS: ("Sudden real incidents", "rises in real incidents"),
    FindingKind.NOT_RUN: ("Test not run", "tests not run"),
    FindingKind.SILENT_RULE: ("Silent rule", "silent rules"),
}
"""What one finding of each kind is called, and several."""
_MOST_SINGLY = 2


def subject(finding: Finding) -> str:
    """What a finding is about, with the name of any technique."""
    if finding.kind is FindingKind.SILENT_RULE:
        rule, _, words = finding.subject.partition(": ")
        return f"“{words}” (rule {finding.key})" if words else rule
    technique, comma, rest = finding.subject.partition(",")
    return f"{titled(technique)}{comma}{rest}"


def lines(
    findings: Sequence[Finding], names_detectors: bool, most: int | None = None
) -> list[Text]:
    """A line for each finding, with its cause and since when, the gravest first.

    With `most`, many of one kind share a line that names so many, and a blind kind stands for its
    lost tests.
    """
    blind = {(f.detector, f.category) for f in findings if f.kind is FindingKind.BLIND_KIND}
    groups, within = defaultdict(list), defaultdict(list)
    for each in findings:
        if most and each.kind is FindingKind.LOST_TEST and (each.detector, each.category) in blind:
            within[each.detector, each.category].append(each)
        else:
            groups[each.kind, each.detector].append(each)
    found: list[Text] = []
    for kind, detector in sorted(groups, key=lambda key: list(FindingKind).index(key[0])):
        own, (one, many) = groups[kind, detector], NAMES[kind]
        whose = f" in {detector}" if names_detectors else ""
        if most and len(own) > _MOST_SINGLY:
            first = f" The first is {subject(own[0])}, since {day(own[0].since)}. {own[0].cause}"
            others = f" Then come {listed(map(subject, own[1:]), most)}."
            found.append((Span(f"{len(own)} {many}{whose}."), first + others))
            continue
        for each in own:
            lost = within[detector, each.category] if kind is FindingKind.BLIND_KIND else []
            tests = f"Lost with it: {listed((f.subject.partition(',')[0] for f in lost), 4)}."
            rest = joined(f", since {day(each.since)}.", each.cause, tests if lost else None)
            found.append((Span(f"{one}{whose}: {subject(each)}"), rest))
    return found


def plain_lines(findings: Sequence[Finding], most: int | None = None) -> list[str]:
    """The same lines without emphasis, each naming its detector."""
    return [plain_text(line) for line in lines(findings, True, most)]
