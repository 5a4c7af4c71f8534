"""A period's evidence, boiled down to the counts that the policy needs."""

import hashlib
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from math import isnan
from pathlib import PureWindowsPath

import numpy as np

from sidesxl.audit.privacy import without_addresses
from sidesxl.audit.record import Measurement, RawFile, Tally
from sidesxl.errors import InputError, NoEvidenceError
from sidesxl.evaluation.study import evaluate_evidence
from sidesxl.model.evidence import AlertTrail, Evidence
from sidesxl.model.result import DetectorResult, Result
from sidesxl.model.strict_json import as_json
from sidesxl.model.study import Detector, Study
from sidesxl.progress import Progress
from sidesxl.readers.evidence import read_evidence

SHORTEST_GAP = timedelta(hours=6)
ALARMS_EXPECTED_IN_A_GAP = 20
"""A silence counts as a gap when the sensor's own rate would have put this many alarms in it."""

_FAULTS = ("outside_period", "time_shift", "empty_log", "no_sample_size")
_DAY = timedelta(1)


@dataclass(frozen=True)
class Measured:
    measurements: list[Measurement]
    files: list[RawFile]
    result: Result | None
    """For the detectors that have evidence."""


def measure(study: Study, progress: Progress) -> Measured:
    """`study` is already narrowed to its period. Missing evidence is a finding, not an error."""
    missing: dict[str, str] = {}
    try:
        evidence = read_evidence(study, progress)
    except NoEvidenceError:
        for detector in study.detectors:
            try:
                read_evidence(replace(study, detectors=(detector,)), progress)
            except NoEvidenceError as error:
                file, _, reason = error.problems[0].partition(": ")
                missing[detector.name] = (
                    f"Its evidence is missing or empty ({PureWindowsPath(file).name}: "
                    f"{reason.partition('.')[0]})."
                )
        present = tuple(d for d in study.detectors if d.name not in missing)
        evidence = read_evidence(replace(study, detectors=present), progress)

    in_use = tuple(_as_in_use(d, evidence) for d in study.detectors if d.name not in missing)
    result = (
        evaluate_evidence(replace(study, detectors=in_use), evidence, progress) if in_use else None
    )
    measurements = [
        _measurement(result.detector(d.name), d, evidence, study)
        if result and d.name not in missing
        else Measurement(d.name, d.threshold, fault=missing[d.name])
        for d in study.detectors
    ]
    return Measured(
        measurements, [RawFile(s.name, s.bytes, s.sha256) for s in evidence.sources], result
    )


def _as_in_use(detector: Detector, evidence: Evidence) -> Detector:
    """An audit never tunes: it would report on a detector that nobody runs."""
    if detector.threshold is not None or not (
        detector.scores or (detector.alerts and detector.alerts.severity)
    ):
        return detector
    events = next(events for events in evidence.events if detector.name in events.detectors)
    sign = 1 if detector.higher_is_attack else -1
    if detector.scores and events.is_yes_or_no(detector.name, sign):
        return detector.model_copy(update={"threshold": float(detector.higher_is_attack)})
    raise InputError(f"{detector.name}: threshold is missing. An audit judges the setting in use.")


def _measurement(
    found: DetectorResult, given: Detector, evidence: Evidence, study: Study
) -> Measurement:
    assert study.period
    fault = next((note.message for note in found.warnings if note.code in _FAULTS), None)
    if not (found.counts and found.tested):
        return Measurement(found.name, given.threshold, fault=fault)
    counts, tested = found.counts, found.tested
    measurement = Measurement(
        found.name,
        None if isnan(found.recommended.threshold) else found.recommended.threshold,
        Tally(counts["fn"], tested.attacks, tested.independent_attacks),
        Tally(counts["fp"], tested.clean, tested.clean),
        {
            without_addresses(c.name): Tally(c.attacks - c.detected, c.attacks, c.trials)
            for c in found.categories
        },
        fault=fault,
    )
    if found.attacks and (trail := evidence.trails.get(found.name)):
        gaps = _silent_gaps(trail)
        covered = min(trail.period[1], study.period[1]) - max(trail.period[0], study.period[0])
        return replace(
            measurement,
            delays=[
                attack.seconds_to_detect if attack.detected else None
                for attack in found.attacks.each
            ],
            tested_at=max((attack.end for attack in trail.attacks), default=None),
            days_covered=(covered - sum((end - start for start, end in gaps), timedelta())) / _DAY,
            gaps=gaps,
        )
    tested_at = given.tested_on and given.tested_on.replace(tzinfo=given.tested_on.tzinfo or UTC)
    if tested_at and tested_at >= study.period[1]:
        measurement = replace(
            measurement, fault=f"Its test is dated {tested_at:%Y-%m-%d}, after the period."
        )
    same: list[object] = [evidence.hashes_of.get(found.name), counts]
    if given.tickets:
        # Fresh tickets say nothing new about the attack test beside them.
        same = [counts["tp"], counts["fn"]]
    return replace(
        measurement, tested_at=tested_at, identity=hashlib.sha256(as_json(same)).hexdigest()
    )


def _silent_gaps(trail: AlertTrail) -> list[tuple[datetime, datetime]]:
    start, length = trail.period[0], (trail.period[1] - trail.period[0]).total_seconds()
    if not (alarms := np.unique(trail.unit_starts[trail.in_units.place])).size:
        return [trail.period]
    edges = np.r_[0, alarms, length]
    silences = np.diff(edges)
    # The rate is taken without the longest silence, which may be the outage itself.
    rate = len(alarms) / max(length - silences.max(), SHORTEST_GAP.total_seconds())
    is_gap = (silences >= SHORTEST_GAP.total_seconds()) & (
        silences * rate >= ALARMS_EXPECTED_IN_A_GAP
    )
    is_gap &= len(alarms) >= ALARMS_EXPECTED_IN_A_GAP
    return [
        (start + timedelta(seconds=edges[i]), start + timedelta(seconds=edges[i + 1]))
        for i in np.flatnonzero(is_gap)
    ]
