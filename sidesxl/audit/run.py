"""One audit: measure a period, judge it, and add it to the archive unless it is there already."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from enum import Enum, auto

from sidesxl.audit.archive import format1
from sidesxl.audit.archive.folders import Archive
from sidesxl.audit.archive.revision import changes_since
from sidesxl.audit.archive.stored_report import (
    StoredReport,
    approved_limits,
    as_history,
    read_evidence_file,
    revisions_of,
)
from sidesxl.audit.judging.judgement import Judgement, judgement_of
from sidesxl.audit.judging.rolling import first_remembered
from sidesxl.audit.measuring.attack_tests import fingerprint
from sidesxl.audit.measuring.embedded import embedded_study
from sidesxl.audit.measuring.period import Measured, Private, measure, tests_of
from sidesxl.audit.measuring.raw_files import fetched_files, files_needed
from sidesxl.audit.pages.result_file import result_file
from sidesxl.audit.privacy import printable
from sidesxl.audit.record import (
    ARCHIVE_FORMAT,
    DOCUMENT,
    EVIDENCE,
    RESULT,
    STUDY,
    AuditRecord,
    Changed,
    Keys,
    PastPeriod,
    Revision,
)
from sidesxl.errors import InputError, MachineError
from sidesxl.model.period import Period, for_period, zone_of_study
from sidesxl.model.strict_json import as_json
from sidesxl.model.study import Study
from sidesxl.progress import Progress, silently

_TEN_YEARS_IN_DAYS = 3660


@dataclass(frozen=True)
class AuditRequest:
    """How the reports of one run are to be made."""

    issued: date
    is_dated_by_hand: bool = False
    formats: Collection[str] = ()
    """Whether to add html and xlsx. The PDF and the JSON are always written."""
    sign: Callable[[bytes], bytes] | None = None
    reason: str | None = None


class Filing(Enum):
    """What a run did with a period."""

    WRITTEN = auto()
    UNCHANGED = auto()
    EARLIER_METHOD = auto()
    """Its report is of an earlier format and its inputs are the same, so it stands."""
    FILES_GONE = auto()
    """Its report had evidence that is no longer there, so it stands."""
    NO_PDF = auto()
    """It was judged, but this computer cannot make the PDF that the archive needs."""


@dataclass(frozen=True)
class Audited:
    """The outcome for one period: the report that now stands, and this run's own judgement."""

    filing: Filing
    report: StoredReport
    judgement: Judgement
    private: Private
    obstacle: MachineError | None = None


@dataclass
class Auditor:
    """Judges periods one after another, the earliest first."""

    study: Study
    archive: Archive
    request: AuditRequest
    _unfiled: dict[str, list[StoredReport]] = field(default_factory=dict)
    """The periods that this run judged but could not store, for want of a PDF."""

    def audit(self, period: Period, progress: Progress = silently) -> Audited:
        """Measure, judge and store one period. Bad evidence leaves the archive as it was."""
        _refuse_if_out_of_bounds(self.study, period)
        study = for_period(self.study, period)
        measured, keys = measure(study, progress), embedded_study(study)
        with self.archive.opened():
            own = self.archive.reports(period.label)
            history = self._history(period, measured, progress)
            record = self._record(study, period, keys, measured, history)
            # Judge what will be stored, exactly as `verify` will.
            stored = read_evidence_file(as_json(record))
            assert isinstance(stored, AuditRecord)
            judgement = judgement_of(keys, stored)
            changes = changes_since(own[-1], judgement, measured.sources) if own else {}
            if own and (filing := self._why_it_stands(own[-1], changes, measured)):
                return Audited(filing, own[-1], judgement, measured.private)
            this = Revision(
                judgement.evidence.revision,
                self.request.issued,
                judgement.status,
                list(changes),
                [line for lines in changes.values() for line in lines],
                printable(self.request.reason or "") or None,
            )
            evidence = replace(judgement.evidence, revisions=[*revisions_of(own), this])
            progress("Writing the report", 0.5)
            return self._file(study, replace(judgement, evidence=evidence), measured, own)

    def _why_it_stands(
        self, before: StoredReport, changes: Collection[Changed], measured: Measured
    ) -> Filing | None:
        """Why the stored report is kept, or None if the period needs a revision.

        A daily run must not replace a report because of an upgrade or a rotated log.
        """
        if not changes:
            return Filing.UNCHANGED
        if self.request.reason:
            return None
        is_same_study = before.cover.files[0].sha256 == measured.files[0].sha256
        if list(changes) == [Changed.METHOD] and (is_same_study or before.record):
            return Filing.EARLIER_METHOD
        then = files_needed(before.cover.files, before.cover.rows)
        has_fewer_files = len(files_needed(measured.files, measured.rows)) < len(then)
        lacks_evidence = measured.is_incomplete or any(m.fault for m in measured.measurements)
        return Filing.FILES_GONE if lacks_evidence and has_fewer_files else None

    def _record(
        self,
        study: Study,
        period: Period,
        keys: Keys,
        measured: Measured,
        history: list[PastPeriod],
    ) -> AuditRecord:
        assert study.period
        head = self.archive.head()
        if head and (every := Period.named(head.period).every) != period.every:
            raise InputError(
                f"{self.archive.folder} holds {every}s. Keep {period.every}s in an archive of "
                "their own."
            )
        own = self.archive.reports(period.label)
        revision = own[-1].cover.revision + 1 if own else 1
        filed_so_far = self.archive.cover(self.archive.folder / head.folder).sequence if head else 0
        earlier = (report for past in history for report in self.archive.reports(past.period))
        mark = fingerprint(keys, measured.measurements, measured.files[1:])[:8]
        return AuditRecord(
            format=ARCHIVE_FORMAT,
            id=f"{period.label}-r{revision}-{mark}",
            period=period.label,
            revision=revision,
            sequence=filed_so_far + 1,
            date=self.request.issued,
            start=study.period[0],
            end=study.period[1],
            previous=head,
            is_signed=bool(self.request.sign),
            files=measured.files,
            rows=measured.rows,
            companions={},
            zone=zone_of_study(study),
            is_dated_by_hand=self.request.is_dated_by_hand,
            measurements=measured.measurements,
            history=history,
            revisions=[],
            fetched=fetched_files(measured.sources),
            approved_limits=approved_limits(keys, [*earlier, *own]),
        )

    def _history(self, period: Period, measured: Measured, progress: Progress) -> list[PastPeriod]:
        """The earlier periods that a report on this one embeds, the oldest first."""
        assert self.study.policy
        oldest = min(self.study.policy.max_evidence_age_days or 0, _TEN_YEARS_IN_DAYS)
        young = Period.around(period.next.first_day - timedelta(oldest), period.every)
        first = min(first_remembered(period), young)
        labels, filed = [p.label for p in first.through(period.previous)], self.archive.revisions()
        history = {
            label: as_history(self._unfiled.get(label) or self.archive.reports(label), period)
            for label in labels
            if label in filed or label in self._unfiled
        }
        untested = {m.name for m in measured.measurements if not (m.tests or m.fault)}
        self._add_unaudited_tests(history, untested, young.through(period.previous), progress)
        return [history[label] for label in labels if label in history]

    def _add_unaudited_tests(
        self,
        history: dict[str, PastPeriod],
        untested: set[str],
        young: Sequence[Period],
        progress: Progress,
    ) -> None:
        """Read from the raw files any test that is young enough to carry over, but unlisted."""
        for earlier in reversed(young):
            past = history.get(earlier.label)
            if untested and not (past and past.format != format1.FORMAT):
                read = tests_of(self.study, earlier, progress)
                if any(m.name in untested for m in read):
                    past = past or PastPeriod(earlier.label, ARCHIVE_FORMAT, [], [], {}, {})
                    past = replace(past, measurements=read, is_read_anew=True)
                    history[earlier.label] = past
            untested -= {m.name for m in (past.measurements if past else ()) if m.tests}

    def _file(
        self, study: Study, judgement: Judgement, measured: Measured, own: Sequence[StoredReport]
    ) -> Audited:
        from sidesxl.audit.pages.render import audit_pdf, companions_of

        # A revision keeps the formats of the report that it replaces.
        kept = [name.partition(".")[2] for report in own[-1:] for name in report.cover.companions]
        html, companions = companions_of(
            study, judgement, measured.results, {*self.request.formats, *kept}
        )
        hashes = {name: hashlib.sha256(content).hexdigest() for name, content in companions.items()}
        evidence = replace(judgement.evidence, companions=hashes)
        embedded = {
            STUDY: as_json(judgement.keys),
            EVIDENCE: as_json(evidence),
            RESULT: as_json(result_file(judgement, measured.results)),
        }
        report = StoredReport.of(embedded)
        try:
            pdf = audit_pdf(html, evidence, embedded)
        except MachineError as error:
            self._unfiled[evidence.period] = [*own, report]
            self.archive.set_waiting(evidence.period, html)
            return Audited(Filing.NO_PDF, report, judgement, measured.private, error)
        files = (
            embedded | companions | {DOCUMENT: self.request.sign(pdf) if self.request.sign else pdf}
        )
        self.archive.add(evidence, files, to_send=bool(study.delivery))
        self.archive.set_waiting(evidence.period, None)
        return Audited(Filing.WRITTEN, report, judgement, measured.private)


def _refuse_if_out_of_bounds(study: Study, period: Period) -> None:
    """Refuse a period outside the truth's dates, which would be stored as having no evidence."""
    start, end = period.bounds(zone_of_study(study))
    if study.truth and (read := study.truth.period) and (read[1] <= start or end <= read[0]):
        raise InputError(
            f"{study.source.name}: {period.label} lies outside the start and end under [truth], so "
            "none of its alerts would be read. Delete those two, and the study serves every period."
        )
