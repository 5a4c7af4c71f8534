"""A report as the archive holds it, in any format."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property
from typing import Any

from pydantic import TypeAdapter

from sidesxl.audit.archive import format1
from sidesxl.audit.judging.criteria import AuditCriterion, Check
from sidesxl.audit.judging.findings import RULE_MEMORY
from sidesxl.audit.judging.policy_changes import approved_on, changed_terms, limits_of, terms_of
from sidesxl.audit.privacy import category_label, shown_keys, without_claims
from sidesxl.audit.record import (
    ARCHIVE_FORMAT,
    EVIDENCE,
    RESULT,
    STUDY,
    AuditRecord,
    Changed,
    Cover,
    Failure,
    Finding,
    Grade,
    Keys,
    Measurement,
    PastPeriod,
    Revision,
)
from sidesxl.errors import MachineError
from sidesxl.model.period import Period
from sidesxl.model.policy import Limit

MALFORMED = (ValueError, LookupError, TypeError, AttributeError)
"""What reading an altered file may raise."""


@cache
def _adapter(shape: type[Any]) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def read_evidence_file(content: bytes) -> Cover:
    """Parse evidence.json: an AuditRecord, or only a Cover for format 1. See MALFORMED."""
    version = json.loads(content)["format"]
    if version > ARCHIVE_FORMAT:
        raise MachineError(f"A report has archive format {version}. Upgrade sidesxl.")
    return _adapter(Cover if version == format1.FORMAT else AuditRecord).validate_json(content)


@dataclass(frozen=True)
class StoredReport:
    """An archived report: the three files that its PDF embeds, and their main contents."""

    cover: Cover
    keys: Keys
    status: Grade
    files: Mapping[str, bytes]

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> "StoredReport":
        """Parse the embedded files, by name. Raises one of MALFORMED."""
        cover, keys = read_evidence_file(files[EVIDENCE]), json.loads(files[STUDY])
        status = Grade(json.loads(files[RESULT])["policy"]["status"])
        # Earlier versions kept more of the study, and that must not look like a change to it.
        shown = without_claims(keys) if isinstance(cover, AuditRecord) else shown_keys(keys)
        return cls(cover, shown, status, files)

    def json(self, name: str) -> Any:
        """One of its files, as it is stored."""
        return json.loads(self.files[name])

    @property
    def record(self) -> AuditRecord | None:
        """Its evidence, or None if it is of format 1."""
        return self.cover if isinstance(self.cover, AuditRecord) else None

    @cached_property
    def measurements(self) -> list[Measurement]:
        if self.record:
            return self.record.measurements
        return format1.carried_forward(self.json(EVIDENCE))

    @property
    def is_of_this_method(self) -> bool:
        """Whether today's audit would have judged it in the same way."""
        return self.cover.format == ARCHIVE_FORMAT

    @cached_property
    def _judged(self) -> Any:
        return self.json(RESULT)["policy"]

    @cached_property
    def findings(self) -> list[Finding]:
        """Its open findings."""
        return self._findings_under("findings")

    @cached_property
    def accepted_findings(self) -> list[Finding]:
        return self._findings_under("accepted_findings")

    def _findings_under(self, key: str) -> list[Finding]:
        return [_adapter(Finding).validate_python(each) for each in self._judged.get(key, ())]

    @cached_property
    def criteria(self) -> list[AuditCriterion]:
        """Its criteria without their figures. Format 1's names may be private, so get labels."""
        stored = (each["name"] for each in self.json(RESULT)["detectors"])
        labels = dict(zip(stored, (found.name for found in self.measurements), strict=True))
        return [
            AuditCriterion(
                labels[c["detector"]],
                Check.EVIDENCE if c["criterion"] == Check.EVIDENCE else Limit(c["criterion"]),
                category_label(c["category"])
                if c["category"] and not self.record
                else c["category"],
                c["limit"],
                Grade(c["status"]),
                is_binding=c.get("is_binding", True),
            )
            for c in self._judged["criteria"]
        ]

    @property
    def failures(self) -> list[Failure]:
        """The criteria that it failed. Format 1's are not carried forward."""
        failed = (c for c in self.criteria if self.record and c.status is Grade.FAIL)
        return [Failure(c.detector, Limit(c.criterion), c.category, c.limit or 0.0) for c in failed]


def as_history(revisions: Sequence[StoredReport], later: Period | None = None) -> PastPeriod:
    """A period's reports, as a `later` period embeds them."""
    latest = revisions[-1]
    cover = latest.cover
    is_recent = later and later.first_day - cover.end.date() < RULE_MEMORY
    return replace(
        terms_of(latest.keys, cover.period, cover.format),
        grades=[report.status for report in revisions],
        measurements=[
            replace(found, rules=[], uptime=None, rule_days=found.rule_days if is_recent else [])
            for found in latest.measurements
        ],
        findings=[*latest.findings, *latest.accepted_findings],
        failures=latest.failures,
        rows=cover.rows,
    )


def approved_limits(keys: Keys, earlier: Iterable[StoredReport]) -> dict[str, Any] | None:
    """The limits that a study's approval covered, unless it is newer than all earlier ones."""

    def date_in(study: Keys) -> date:
        return approved_on(study) or date.min

    def is_recorded(study: Keys) -> bool:
        return bool({"approved_on", "approved_by"} & study["policy"].keys())

    # A date that lay in the future approved nothing, and must not hold up later approvals.
    alike = [
        r
        for r in earlier
        if is_recorded(r.keys) and date_in(keys) <= date_in(r.keys) <= r.cover.date
    ]
    if not (alike and is_recorded(keys)):
        return None
    first = min(alike, key=lambda report: report.cover.sequence)
    return (first.record and first.record.approved_limits) or limits_of(first.keys)


def revisions_of(reports: Sequence[StoredReport]) -> list[Revision]:
    """What each of a period's reports found and changed. For format 1 it is inferred."""
    if reports and (record := reports[-1].record):
        return record.revisions
    revisions = []
    for before, report in zip([None, *reports], reports, strict=False):
        changed = changed_terms(before.keys, report.keys) if before else {}
        if (
            before
            and before.json(EVIDENCE)["measurements"] != report.json(EVIDENCE)["measurements"]
        ):
            changed[Changed.EVIDENCE] = []
        changes = [line for lines in changed.values() for line in lines]
        cover = report.cover
        revisions.append(
            Revision(cover.revision, cover.date, report.status, list(changed), changes, None)
        )
    return revisions
