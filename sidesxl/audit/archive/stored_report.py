"""A report as the archive holds it, in either format."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from pydantic import TypeAdapter

from sidesxl.audit.archive import format1
from sidesxl.audit.judging.policy_changes import assumptions_of, differences, limits_of
from sidesxl.audit.privacy import shown_keys, without_claims
from sidesxl.audit.record import (
    ARCHIVE_FORMAT,
    EVIDENCE,
    RESULT,
    STUDY,
    AuditRecord,
    Changed,
    Cover,
    Grade,
    Keys,
    Measurement,
    PastPeriod,
    Revision,
)
from sidesxl.errors import MachineError

MALFORMED = (ValueError, LookupError, TypeError, AttributeError)
"""What reading an altered file may raise."""


@cache
def _adapter(shape: type[Cover]) -> TypeAdapter[Any]:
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
        return (
            self.record.measurements
            if self.record
            else format1.carried_forward(self.json(EVIDENCE))
        )


def as_history(revisions: Sequence[StoredReport]) -> PastPeriod:
    """A period's reports, as a later period embeds them."""
    latest = revisions[-1]
    return PastPeriod(
        latest.cover.period,
        latest.cover.format,
        [report.status for report in revisions],
        [replace(found, rules=[], uptime=None) for found in latest.measurements],
        limits_of(latest.keys),
        assumptions_of(latest.keys),
    )


def changed_terms(then: Keys, now: Keys) -> dict[Changed, list[str]]:
    """The limits and the assumptions that differ between two archived studies."""
    found = {
        Changed.LIMITS: differences(limits_of(then), limits_of(now)),
        Changed.ASSUMPTIONS: differences(assumptions_of(then), assumptions_of(now)),
    }
    return {kind: changes for kind, changes in found.items() if changes}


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
