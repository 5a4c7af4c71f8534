"""An audit's report.json: the judgement, and what was measured at each detector's setting in use.

It names what it takes from a Result, and takes nothing else. The rest of a Result compares products
to buy, and would give away prices and vendors' claims that no page shows and no limit needs.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import StrEnum
from typing import Any

from sidesxl.audit.judging.judgement import Judgement
from sidesxl.audit.pages import wording
from sidesxl.audit.pages.remarks import needed
from sidesxl.audit.privacy import category_label
from sidesxl.audit.record import Measurement
from sidesxl.model.result import FORMAT, DetectorResult
from sidesxl.model.strict_json import plain

_MEASURED = ("tested", "counts", "metrics", "recommended", "attacks", "tickets", "false_alarms")
_SINGLE_ATTACKS = ("each", "steps")
_WORDED_BY_SIDESXL = ("action", "method", "spread", "counts", "metrics", "tree")
"""The fields whose texts, or whose keys, never come from the user."""


def result_file(judgement: Judgement, results: Mapping[str, DetectorResult]) -> dict[str, Any]:
    """The content of report.json. `results` goes by each detector's label."""
    evidence, policy = judgement.evidence, plain(judgement)
    about = ("id", "period", "revision", "date", "is_dated_by_hand", "previous", "revisions")
    for stored, criterion in zip(policy["criteria"], judgement.criteria, strict=True):
        stored["needed"] = needed(criterion, judgement)
    return {
        "format": FORMAT,
        "title": judgement.keys["title"],
        "environment": plain(judgement.environment) | judgement.environment.derived(),
        "detectors": [_detector(m, results.get(m.name)) for m in evidence.measurements],
        "inputs": evidence.files,
        "rows": evidence.rows,
        "audit": {key: getattr(evidence, key) for key in about},
        "policy": policy,
    }


def _detector(kept: Measurement, found: DetectorResult | None) -> dict[str, Any]:
    fault = {"code": kept.fault, "message": wording.FAULTS.get(kept.fault)}
    # With no counts there was no test, and every figure is the vendor's claim.
    tested = found if found and found.counts else None
    return {
        "name": kept.name,
        "evidence": kept.kind,
        "basis": found and found.basis,
        **{key: _figures(getattr(tested, key, None), key) for key in _MEASURED},
        "unjudged": kept.unjudged,
        "warnings": [fault] if kept.fault else [],
        "categories": [
            _figures(each, "") | {"name": category_label(each.name)}
            for each in (tested.categories if tested else ())
        ],
        "noisy_rules": [
            {
                "rule": rule.name,
                "false_alarms": rule.alarms,
                "attacks_lost": rule.found_alone,
                "real_incidents": rule.real_incidents,
            }
            for rule in kept.rules
        ],
    }


def _figures(value: Any, key: str) -> Any:
    """The value of the field `key`, with null for any text that could be the user's."""
    if is_dataclass(value):
        names = [f.name for f in fields(value) if f.metadata.get("json", True)]
        return {n: _figures(getattr(value, n), n) for n in names if n not in _SINGLE_ATTACKS}
    if isinstance(value, list | tuple):
        return [_figures(item, key) for item in value]
    is_text = isinstance(value, str | Mapping) and not isinstance(value, StrEnum)
    return None if is_text and key not in _WORDED_BY_SIDESXL else value
