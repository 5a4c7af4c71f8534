"""An audit's report.json: the figures of the Result that may be shown, and the findings."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import StrEnum
from typing import Any

from sidesxl.audit.judging.judgement import Judgement
from sidesxl.audit.pages import wording
from sidesxl.audit.pages.remarks import needed
from sidesxl.audit.privacy import category_label, detector_labels
from sidesxl.audit.record import Measurement
from sidesxl.model.result import FORMAT, DetectorResult, Result
from sidesxl.model.strict_json import plain
from sidesxl.model.study import Study

_OF_THE_RESULT = ("verdict", "no_detector", "comparisons", "what_if", "best_pair")
_OF_A_DETECTOR = (
    *("evidence", "basis", "tested", "counts", "metrics", "auc", "max_capability", "min_cost"),
    *("recommended", "trade_off", "standing", "claims", "attacks", "timeline", "tickets"),
    "false_alarms",
)
_FIXED_WORDS = ("action", "basis", "finding", "method", "parameter", "rate", "side", "spread")
"""Fields whose text sidesxl itself chooses."""
_FIXED_KEYS = ("counts", "metrics", "tree")
_LEFT_OUT = ("each", "annual_loss")


def result_file(study: Study, judgement: Judgement, result: Result | None) -> dict[str, Any]:
    """Any text that is not known to be safe becomes null."""
    evidence, labels = judgement.evidence, detector_labels(d.name for d in study.detectors)
    found = {labels[each.name]: each for each in result.detectors} if result else {}
    about = ("id", "period", "revision", "date", "is_dated_by_hand", "previous", "revisions")
    policy = plain(judgement)
    for stored, criterion in zip(policy["criteria"], judgement.criteria, strict=True):
        stored["needed"] = needed(criterion, judgement)
    return {
        "format": FORMAT,
        "title": judgement.keys["title"],
        "environment": plain(judgement.environment) | judgement.environment.derived(),
        **{key: _figures(getattr(result, key, None), key, labels) for key in _OF_THE_RESULT},
        "detectors": [_detector(m, found.get(m.name), labels) for m in evidence.measurements],
        "warnings": [{"code": note.code} for note in (result.warnings if result else ())],
        "inputs": evidence.files,
        "rows": evidence.rows,
        "audit": {key: getattr(evidence, key) for key in about},
        "policy": policy,
    }


def _detector(
    kept: Measurement, found: DetectorResult | None, labels: Mapping[str, str]
) -> dict[str, Any]:
    codes = [note.code for note in found.warnings] if found else [kept.fault]
    return {
        "name": kept.name,
        **{key: _figures(getattr(found, key, None), key, labels) for key in _OF_A_DETECTOR},
        "warnings": [{"code": code, "message": wording.FAULTS.get(code)} for code in codes if code],
        "categories": [
            _figures(each, "", labels) | {"name": category_label(each.name)}
            for each in (found.categories if found else ())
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


def _figures(value: Any, key: str, labels: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        return value if isinstance(value, StrEnum) or key in _FIXED_WORDS else labels.get(value)
    if is_dataclass(value):
        names = [f.name for f in fields(value) if f.metadata.get("json", True)]
        return {n: _figures(getattr(value, n), n, labels) for n in names if n not in _LEFT_OUT}
    if isinstance(value, Mapping):
        shown = {name: name if key in _FIXED_KEYS else labels.get(name) for name in value}
        return {new: _figures(value[old], key, labels) for old, new in shown.items() if new}
    if isinstance(value, list | tuple):
        return [_figures(item, key, labels) for item in value]
    return value
