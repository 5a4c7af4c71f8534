"""Page 1 of an audit: the status, its history, and the figures that decided it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise

from sidesxl.audit.judging.judgement import Judgement
from sidesxl.audit.judging.policy_changes import PLAN, lack_of_approval
from sidesxl.audit.pages import findings, first_page_tables, history, wording
from sidesxl.audit.pages.page_fit import LINES_A_PAGE, lines_of
from sidesxl.audit.pages.remarks import remarks
from sidesxl.audit.record import Cover, Grade, Keys, Revision
from sidesxl.present.document import (
    Blocks,
    Bullets,
    Facts,
    FactsLayout,
    Paragraph,
    Section,
    Signatures,
    SmallPrint,
    Span,
    Text,
    Tone,
    VerdictBox,
    blocks,
)
from sidesxl.present.table import Table
from sidesxl.present.unjudged import unjudged_lines
from sidesxl.text.figures import day

_TONES = {
    Grade.PASS: Tone.PLAIN,
    Grade.PASS_WITH_FINDINGS: Tone.DOUBTFUL,
    Grade.FAIL: Tone.BAD,
    Grade.INSUFFICIENT: Tone.DOUBTFUL,
}
_MASTHEAD_LINES = 7
"""The title, and room enough that the smallest type stays at 8.5 points."""
_HOW_TO_READ = SmallPrint(
    "A criterion passes when its whole interval meets the limit, and fails when none of it does. "
    "Where this period alone cannot settle it, earlier periods are added."
)
_HOW_A_PLAN_IS_READ = SmallPrint(
    "The limits on attacks are about the tests of the plan and no others, and one that did not run "
    "is not caught. Any other criterion passes when its whole interval meets the limit."
)
_SIGNATURES = Signatures(
    ("Prepared by: name, signature, date", "Reviewed by: name, signature, date")
)


@dataclass(frozen=True)
class _Room:
    """The most of each thing that is shown. None is no limit."""

    findings: int | None = None
    remarks: int | None = None
    names: int | None = None
    revisions: int | None = None
    changes: int | None = None
    """Also the most outages and exceptions."""
    criteria: int | None = None
    shows_evidence: bool = True


_AMPLE = _Room(findings=7, remarks=5, names=3, revisions=5, changes=4, criteria=18)
_LESS = replace(_AMPLE, shows_evidence=False)
_ROOMS = (
    _AMPLE,
    _LESS,
    replace(_LESS, criteria=12),
    replace(_LESS, criteria=8, remarks=4),
    replace(_LESS, criteria=6, findings=6, remarks=3, revisions=4),
    replace(_LESS, criteria=5, findings=5, remarks=2, revisions=3, changes=3),
    replace(_LESS, criteria=4, findings=4, remarks=2, revisions=3, changes=2),
    replace(_LESS, criteria=3, findings=3, remarks=1, revisions=2, changes=1),
    replace(_LESS, criteria=2, findings=2, remarks=1, revisions=2, changes=1, names=2),
    replace(_LESS, criteria=1, findings=1, remarks=0, revisions=2, changes=1, names=2),
)
"""Ever tighter cuts, which are tried in turn. History is the last thing to go."""


@dataclass(frozen=True)
class _Parts:
    """The parts of page 1 that may have to be cut."""

    findings: Bullets
    remarks: Bullets
    revisions: Table | None
    notices: Bullets
    criteria: Table
    evidence: Table | None
    exceptions: Table


def first_page(judgement: Judgement) -> tuple[Section, Section]:
    """Page 1, cut to fit at full size, and a section with the whole of each part that was cut."""
    for room in _ROOMS:
        shown = _parts(judgement, room)
        if lines_of(page := _page(judgement, shown)) <= LINES_A_PAGE - _MASTHEAD_LINES:
            break
    whole = _parts(judgement, _Room())
    cut = (part for name, part in vars(whole).items() if part != getattr(shown, name))
    return (
        Section("audit-summary", "", page),
        Section("findings", "Page 1 in full", blocks(*cut), is_dense=True),
    )


def _parts(judgement: Judgement, room: _Room) -> _Parts:
    evidence = judgement.evidence
    outages = _first(wording.outages(judgement.policy, evidence.zone), room.changes)
    unjudged = unjudged_lines({found.name: found.unjudged for found in evidence.measurements})
    revisions = _main_revisions(evidence.revisions, room.revisions)
    found = findings.lines(judgement.findings, len(evidence.measurements) > 1, room.names)
    return _Parts(
        Bullets(_first(found, room.findings)),
        Bullets(_first(remarks(judgement, room.names), room.remarks)),
        first_page_tables.revisions(revisions, room.changes) if evidence.revision > 1 else None,
        Bullets(
            (*history.earlier_periods(judgement, room.changes), *outages, *unjudged),
            "Changes and gaps",
        ),
        first_page_tables.criteria(judgement, room.criteria),
        first_page_tables.completeness(judgement) if room.shows_evidence else None,
        first_page_tables.exceptions(judgement, room.changes, room.names),
    )


def _page(judgement: Judgement, parts: _Parts) -> Blocks:
    earlier = history.earlier_statuses(judgement.evidence)
    verdict = VerdictBox(
        wording.HEADLINES[judgement.status] + (", after revision" if earlier else ""),
        wording.sentence(judgement),
        blocks(Paragraph((Span(earlier),)) if earlier else None, parts.findings, parts.remarks),
        tone(judgement.status, judgement.keys, judgement.evidence),
    )
    return blocks(
        Facts(_about(judgement), FactsLayout.HEADER),
        verdict,
        history.last_statuses(judgement),
        parts.revisions,
        parts.notices,
        parts.criteria,
        _HOW_A_PLAN_IS_READ if PLAN in judgement.keys else _HOW_TO_READ,
        parts.evidence,
        parts.exceptions or Paragraph((Span("Exceptions:"), " none.")),
        _SIGNATURES,
    )


def tone(status: Grade, keys: Keys, cover: Cover) -> Tone:
    """The colour of a report's verdict. A Pass on limits that nobody approved is in doubt."""
    is_unapproved = status is Grade.PASS and lack_of_approval(keys, cover)
    return Tone.DOUBTFUL if is_unapproved else _TONES[status]


def _first(lines: Sequence[Text], most: int | None) -> tuple[Text, ...]:
    kept = list(lines[:most])
    if more := len(lines) - len(kept):
        kept.append(f"Section 1 lists {more} more.")
    return tuple(kept)


def _about(judgement: Judgement) -> tuple[tuple[str, str], ...]:
    evidence = judgement.evidence
    first, last = judgement.period.first_day, judgement.period.next.first_day - timedelta(1)
    issued = day(evidence.date)
    if evidence.is_dated_by_hand:
        issued += " (set by hand; made on another day)"
    return (
        ("Period", f"{day(first)} to {day(last)}, {evidence.zone}"),
        ("Report", evidence.id),
        ("Scope", judgement.policy.scope or "The detectors listed below"),
        ("Issued", issued),
        ("Policy", wording.approval(judgement.keys, evidence)),
    )


def _main_revisions(revisions: list[Revision], most: int | None) -> list[Revision]:
    """At most `most` revisions: the first, the last, and the latest that moved the status."""
    if most is None or len(revisions) <= most:
        return revisions
    moved = [now for before, now in pairwise(revisions[:-1]) if now.status is not before.status]
    return [revisions[0], *moved[max(len(moved) - (most - 2), 0) :], revisions[-1]]
