"""The study as a report embeds it."""

import json
from collections.abc import Iterator

from sidesxl.audit.measuring.plan import read_plan
from sidesxl.audit.measuring.uptime import planned_outages
from sidesxl.audit.privacy import code, detector_labels, shown_keys
from sidesxl.audit.record import Keys
from sidesxl.model.fields import StudySection
from sidesxl.model.strict_json import plain
from sidesxl.model.study import FILE_KEYS, Study

_EVIDENCE_ITSELF = (
    *(*FILE_KEYS, "start", "end", "outcomes", "attacks", "categories", "techniques", "incidents"),
    *("delays", "by_day"),
)


def embedded_study(study: Study) -> Keys:
    """The study as a report embeds it. `for_period` must have narrowed it."""
    assert study.policy
    policy = study.policy.model_dump(exclude_unset=True, exclude={"outage"})
    if outages := planned_outages(study):
        policy["outage"] = [outage.model_dump() for outage in outages]
    given = {
        "title": study.title,
        "environment": study.environment.model_dump(exclude_unset=True),
        "report": study.report.model_dump(exclude_unset=True),
        "policy": policy,
        "detector": [detector.model_dump(exclude_unset=True) for detector in study.detectors],
        "truth": study.truth and study.truth.model_dump(exclude_unset=True, warnings=False),
    }
    keys = shown_keys(plain(given)) | {"reading": _reading(study)}
    return keys | {"test_plan": plain(list(plan))} if (plan := read_plan(study)) else keys


def _reading(study: Study) -> dict[str, str]:
    """A short hash of each key that says how evidence is read, since its value may be private."""
    labels = detector_labels(d.name for d in study.detectors)
    sections = [(labels[d.name], getattr(d, d.kind)) for d in study.detectors if d.reads_a_file]
    sections += [(f"fetching {labels[d.name]}", d.fetch) for d in study.detectors if d.fetch]
    sections += [("the attack tests", study.truth)] if study.truth else []
    return {f"{key}: {whose}": mark for whose, section in sections for key, mark in _marks(section)}


def _marks(section: StudySection) -> Iterator[tuple[str, str]]:
    for key, value in plain(section.model_dump(exclude_defaults=True, warnings=False)).items():
        # Figures are archived as they are.
        if key not in _EVIDENCE_ITSELF and type(value) not in (int, float):
            yield key, code(json.dumps(value, sort_keys=True))
