"""Checks of one report or a whole archive: seals, signatures, figures, copies and the chain."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sidesxl.audit.archive import format1
from sidesxl.audit.archive.folders import HEAD, UNFINISHED, Archive
from sidesxl.audit.archive.seal import embedded_files, sealed_length
from sidesxl.audit.archive.signature import Signature, checked_signature
from sidesxl.audit.archive.stored_report import (
    MALFORMED,
    StoredReport,
    approved_limits,
    as_history,
    revisions_of,
)
from sidesxl.audit.judging.judgement import judgement_of
from sidesxl.audit.judging.policy_changes import changed_terms
from sidesxl.audit.judging.rolling import first_remembered
from sidesxl.audit.record import (
    DOCUMENT,
    EVIDENCE,
    FIRST_WITH_FINDINGS,
    RESULT,
    STUDY,
    AuditRecord,
    Link,
    agrees,
)
from sidesxl.errors import InputError
from sidesxl.files import read_input, sha256
from sidesxl.model.period import Period
from sidesxl.model.strict_json import plain
from sidesxl.model.study import Study

MAX_REPORT_BYTES = 200 << 20


@dataclass(frozen=True)
class Report:
    """A report whose seal is whole, with its hash and any signature."""

    stored: StoredReport
    link: Link
    signature: Signature | None


@dataclass
class Verification:
    """The checks of one run. It gathers every fault, so that the run shows them all."""

    trusted: Sequence[Path] = ()
    study: Study | None = None
    """Where given, its policy is compared and its raw files are read again."""
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    remarks: dict[str, list[str]] = field(default_factory=dict)
    """Each harmless difference from the study, with the periods that it holds for."""
    reports: list[Report] = field(default_factory=list)

    @property
    def periods(self) -> dict[str, list[StoredReport]]:
        """The reports on each period, the earliest first."""
        found: dict[str, list[StoredReport]] = {}
        for report in self.reports:
            found.setdefault(report.link.period, []).append(report.stored)
        return found

    @property
    def chain(self) -> list[Report]:
        """The reports in the order in which they were made."""
        return sorted(self.reports, key=lambda report: report.stored.cover.sequence)

    def check_pdf(self, path: Path, name: str, against_the_study: bool = True) -> Report | None:
        """Check one report, which problems call `name`. Returns None if it cannot be read."""
        pdf = read_input(path, MAX_REPORT_BYTES)
        if (length := sealed_length(pdf)) is None:
            self.problems.append(
                f"{name}: has been edited, or is no sidesxl audit report: its seal does not match."
            )
            return None
        try:
            stored = StoredReport.of(embedded_files(pdf))
            if not _follows_from_its_evidence(stored):
                self.problems.append(
                    f"{name}: its result does not follow from its embedded evidence."
                )
        except MALFORMED:
            self.problems.append(f"{name}: its embedded evidence is missing or malformed.")
            return None
        cover = stored.cover
        signature = checked_signature(pdf, self.trusted) if cover.is_signed else None
        if cover.is_signed and not signature:
            self.problems.append(
                f"{name}: its signature is broken or gone, or it was changed after signing."
            )
        elif not cover.is_signed and length < len(pdf):
            self.problems.append(f"{name}: has been edited: something was added after its seal.")
        elif self.trusted and not (signature and signature.is_trusted):
            self.problems.append(f"{name}: is not signed with a certificate that you trust.")
        if self.study and against_the_study:
            from sidesxl.audit.verifying.against_study import compared

            problems, notes = compared(stored, self.study)
            self.problems += [f"{name}: {line}" for line in problems]
            for line in notes:
                self.remarks.setdefault(line, []).append(cover.period)
        link = Link(cover.period, cover.revision, hashlib.sha256(pdf).hexdigest())
        self.reports.append(Report(stored, link, signature))
        return self.reports[-1]

    def check_archive(self, archive: Archive) -> None:
        """Check every report, the copies, the chain, and what each says of those before it."""
        folder, revisions = archive.folder, archive.revisions()
        if not revisions and not (folder / HEAD).exists():
            raise InputError(f"{folder}: is not a sidesxl archive.")
        marker = folder / UNFINISHED
        unfinished = marker.read_text() if marker.exists() else None
        for period, paths in revisions.items():
            for path in paths:
                self._check_revision(path, f"{period}/{path.name}", path == paths[-1])
            self._check_copies(archive, paths, unfinished == f"{period}/{paths[-1].name}")
        for path in sorted(folder.glob("[0-9]*")):
            if path.is_dir() and path.name not in revisions:
                self.problems.append(f"{path.name}: has lost its revisions.")
        self._check_chain(archive, unfinished)
        if not self.problems:
            self._check_histories()

    def _check_histories(self) -> None:
        """Check that each report states all that the archive held when it was made."""
        held: dict[str, list[StoredReport]] = {}
        for report in self.chain:
            own, record = held.setdefault(report.link.period, []), report.stored.record
            if record and not _states_its_history(report.stored, record, held):
                self.problems.append(f"{report.link.folder}: misstates the reports before it.")
            own.append(report.stored)

    def _check_revision(self, path: Path, name: str, is_latest: bool) -> None:
        if not (path / DOCUMENT).is_file():
            self.problems.append(f"{name}: has lost its {DOCUMENT}.")
        elif report := self.check_pdf(path / DOCUMENT, f"{name}/{DOCUMENT}", is_latest):
            if report.link.folder != name:
                self.problems.append(f"{name}: holds the report of {report.link.folder}.")
            hashes = {
                file: hashlib.sha256(content).hexdigest()
                for file, content in report.stored.files.items()
            }
            for file, digest in (hashes | report.stored.cover.companions).items():
                if not (path / file).is_file() or sha256(path / file) != digest:
                    self.problems.append(
                        f"{name}/{file}: is missing, or differs from what the PDF records."
                    )

    def _check_copies(self, archive: Archive, revisions: list[Path], may_lag: bool) -> None:
        period = revisions[-1].parent
        if may_lag:
            self.notes.append(
                f"{period.name}: a run was cut short after it stored its report. "
                "The next audit finishes it."
            )
        names = {path.name for revision in revisions for path in archive.originals(revision)}
        self.notes += [
            f"{period.name}/{path.name}: is no part of the archive, and was not checked."
            for path in sorted(period.glob("report.*"))
            if path.name not in names
        ]
        for name in sorted(names):
            copy, *originals = (
                sha256(f / name) if (f / name).is_file() else None for f in (period, *revisions)
            )
            if copy != originals[-1] and not (may_lag and copy in (None, *originals)):
                self.problems.append(
                    f"{period.name}/{name}: is missing, or is not the latest revision's."
                )

    def _check_chain(self, archive: Archive, unfinished: str | None) -> None:
        chain = self.chain
        links: list[Link | None] = [None, *(report.link for report in chain)]
        for before, report in zip(links, chain, strict=False):
            if (wanted := report.stored.cover.previous) != before:
                lost = (
                    f"{wanted.folder}, which is missing or altered"
                    if wanted
                    else "nothing, but is not the first"
                )
                self.problems.append(f"The chain is broken: {report.link.folder} follows {lost}.")
        try:
            head = archive.head()
        except InputError:
            self.problems.append(f"{HEAD}: is missing or altered.")
            return
        may_lag = chain and unfinished == chain[-1].link.folder
        if head != links[-1] and not (may_lag and head == links[-2]):
            self.problems.append(
                f"The chain should end at {head.folder if head else 'its start'}, which is "
                "missing, altered or not last."
            )


def _follows_from_its_evidence(stored: StoredReport) -> bool:
    """Whether judging the embedded evidence again gives the stored result."""
    result = stored.json(RESULT)
    if not (record := stored.record):
        return format1.follows(stored.json(STUDY), stored.json(EVIDENCE), result)
    judgement = plain(judgement_of(stored.keys, record))
    findings = ("findings", "accepted_findings") if record.format >= FIRST_WITH_FINDINGS else ()
    compared = ("status", "criteria", "trends", *findings)
    # The wording of advice and of causes may change between versions.
    for criterion in result["policy"]["criteria"]:
        del criterion["needed"]
    for key in findings:
        for finding in (*judgement[key], *result["policy"][key]):
            del finding["cause"]
    return (
        all(agrees(judgement[key], result["policy"][key]) for key in compared)
        and plain(record.revisions) == result["audit"]["revisions"]
        and (record.revisions[-1].status, len(record.revisions)) == (stored.status, record.revision)
    )


def _states_its_history(
    stored: StoredReport, record: AuditRecord, held: dict[str, list[StoredReport]]
) -> bool:
    """Whether a report gives the true statuses, limits and counts of those `held` before it."""
    own, period = held[record.period], Period.named(record.period)
    first, has_findings = first_remembered(period).label, record.format >= FIRST_WITH_FINDINGS
    told = [(r.status, r.changed, r.reason) for r in record.revisions[:-1]]
    if told != [(r.status, r.changed, r.reason) for r in revisions_of(own)]:
        return False
    if own and changed_terms(own[-1].keys, stored.keys).keys() - record.revisions[-1].changed:
        return False
    listed = {past.period: past for past in record.history if past.grades or not past.is_read_anew}
    due = {label for label in held if first <= label < record.period}
    stated = ["grades", "limits", "measurements"]
    stated += ["findings", "failures", "reading", "rows"] if has_findings else []
    for label in due | listed.keys():
        if label not in listed or not held.get(label):
            return False
        past, kept = listed[label], as_history(held[label], period)
        if past.is_read_anew and kept.format == format1.FORMAT:
            past = replace(past, measurements=kept.measurements)
        if any(getattr(past, key) != getattr(kept, key) for key in stated):
            return False
    earlier = [report for label in listed for report in held[label]]
    return not has_findings or record.approved_limits == approved_limits(stored.keys, earlier + own)
