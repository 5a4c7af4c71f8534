"""The controls that a period's judgement supports, and what a report does not show."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from sidesxl.audit.judging.criteria import Check
from sidesxl.audit.judging.judgement import Judgement, worst
from sidesxl.audit.pages import wording
from sidesxl.audit.pages.findings import NAMES
from sidesxl.audit.pages.first_page_tables import tallied
from sidesxl.audit.record import Grade
from sidesxl.model.policy import FindingKind, Limit
from sidesxl.present.document import Bullets, Paragraph, Section, joined
from sidesxl.present.table import Layout, Table, column
from sidesxl.text.figures import counted, listed

_SUPPORT = {
    Grade.PASS: "Supported",
    Grade.PASS_WITH_FINDINGS: "FINDING OPEN",
    Grade.FAIL: "SHORTFALL",
    Grade.INSUFFICIENT: "Not shown",
}
_MOST_RESULTS = 4
_NOT_SHOWN = (
    "That no real attack happened, or that attacks unlike those tested would be caught.",
    "That the sensors see all relevant traffic and hosts, or that their signatures are current.",
    "That alerts reached a person, that anyone responded well, or that any advice was followed.",
    "That the raw files, the test records or the assumptions are true and complete.",
    "That the limits are the right ones.",
)


@dataclass(frozen=True)
class _Shown:
    grade: Grade
    text: str


def _tested(judgement: Judgement) -> _Shown:
    results, older, untested = [], [], []
    for name, record in judgement.records.items():
        tests = record.latest_tests
        if name in judgement.unusable or tests.shows_nothing or not record.last_tested:
            untested.append(name)
        elif record.since(judgement.period).runs:
            results.append(f"{name} caught {tests.caught:,} of {tests.attacks:,}")
        else:
            older.append(f"{name} on {wording.last_test_day(record)}")
    if len(results) > _MOST_RESULTS:
        results = [f"this report lists them for {len(results)} detectors"]
    text = joined(
        f"Attack tests were run and their results kept: {listed(results)}." if results else None,
        f"Earlier tests carry over: those of {listed(older)}." if older else None,
        f"There is no usable attack test of {listed(untested)}." if untested else None,
    )
    return _Shown(Grade.INSUFFICIENT if untested else Grade.PASS, text)


def _limits(judgement: Judgement) -> _Shown:
    judged = [c for c in judgement.criteria if c.is_binding and c.criterion is not Check.EVIDENCE]
    checks = counted(len(judged), "check")
    text = f"Of {checks} against the policy, {tallied(judged) or 'none passed'}."
    return _Shown(worst({c.status for c in judgement.shortfalls}), text)


def _tested_and_effective(judgement: Judgement) -> _Shown:
    tested, limits = _tested(judgement), _limits(judgement)
    return _Shown(worst({tested.grade, limits.grade}), joined(tested.text, limits.text))


def _measured(judgement: Judgement) -> _Shown:
    found = judgement.evidence.measurements
    if lacking := [m.name for m in found if m.fault or not (m.tests or m.false_alarms)]:
        return _Shown(Grade.INSUFFICIENT, f"Nothing could be measured for {listed(lacking)}.")
    return _Shown(
        Grade.PASS,
        "The period was measured by a stated, repeatable method, and the results are retained.",
    )


def _running(judgement: Judgement) -> _Shown:
    found, coverage = judgement.evidence.measurements, (Limit.MIN_COVERAGE, Grade.PASS)
    covered = {c.detector for c in judgement.criteria if (c.criterion, c.status) == coverage}
    dated = [m.name for m in found if not m.fault and m.false_alarms and m.false_alarms.first_day]
    running = [name for name in dated if name in covered]
    if others := [m.name for m in found if m.name not in running]:
        return _Shown(
            Grade.INSUFFICIENT,
            f"The evidence does not show that {listed(others)} ran through the period.",
        )
    return _Shown(
        Grade.PASS,
        f"The dated evidence of {listed(running)} covers as much of the period as the policy asks.",
    )


def _analysed(judgement: Judgement) -> _Shown:
    if names := [m.name for m in judgement.evidence.measurements if m.rules and not m.fault]:
        return _Shown(
            Grade.PASS,
            f"The false alarms of {listed(names)} were counted by rule, to show what to tune.",
        )
    return _Shown(Grade.INSUFFICIENT, "No false alarms were counted by rule.")


_CONTROLS: dict[str, Callable[[Judgement], _Shown]] = {
    "NIST SP 800-53 SI-4(9)": _tested,
    "NIST SP 800-53 CA-7": _limits,
    "SOC 2 CC7.2": _tested_and_effective,
    "ISO/IEC 27001 clause 9.1": _measured,
    "ISO/IEC 27001 A.8.16": _running,
    "DORA article 10": _tested_and_effective,
    "NIST SP 800-53 SI-4(13) (in support only)": _analysed,
    "CIS Controls 13.11 (in support only)": _analysed,
    "NIST CSF DE.CM-01 (in support only)": _running,
    "PCI DSS 11.5.1 (in support only)": _tested_and_effective,
}


_UNDERMINED_BY: dict[Callable[[Judgement], _Shown], tuple[FindingKind, ...]] = {
    _tested: (
        FindingKind.BLIND_KIND,
        FindingKind.LOST_TEST,
        FindingKind.UNCONFIRMED,
        FindingKind.NOT_RUN,
    ),
    _measured: (FindingKind.UNCONFIRMED, FindingKind.REAL_INCIDENTS, FindingKind.NOT_RUN),
    _running: (FindingKind.BLIND_KIND, FindingKind.SILENT_RULE),
    _analysed: (FindingKind.REAL_INCIDENTS,),
}
"""The findings that bear on each kind of evidence. All of them bear on any other."""


def _with_findings(evidence: Callable[[Judgement], _Shown], judgement: Judgement) -> _Shown:
    shown, kinds = evidence(judgement), _UNDERMINED_BY.get(evidence, tuple(FindingKind))
    if not (counts := Counter(each.kind for each in judgement.findings if each.kind in kinds)):
        return shown
    named = (f"{n} {NAMES[kind][n > 1].lower()}" for kind, n in counts.items())
    return _Shown(
        worst({shown.grade, Grade.PASS_WITH_FINDINGS}),
        f"{shown.text} Open findings: {listed(named, len(NAMES))}.",
    )


def controls(judgement: Judgement) -> Section:
    """The section on controls. Those that rest on the same evidence share a row."""
    rows: dict[_Shown, list[str]] = {}
    for control, shown in _CONTROLS.items():
        rows.setdefault(_with_findings(shown, judgement), []).append(control)
    content = (
        Paragraph(
            "Each line follows from this period's results and open findings. Whether a control is "
            "met is the auditor's judgement, and rests on more than this report."
        ),
        Table.of(
            "Controls",
            column("Control", "text", map("; ".join, rows.values())),
            column("What this period shows", "text", (row.text for row in rows)),
            column("Result", "text", (_SUPPORT[row.grade] for row in rows)),
            layout=Layout.COMPACT,
            shows_title=False,
        ),
        Bullets(_NOT_SHOWN, "What this report does not show"),
    )
    return Section("controls", "Controls", content, keep_together=True)
