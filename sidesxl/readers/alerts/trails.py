"""Every alert detector of a study, held against the same truth."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import inf
from pathlib import Path

import numpy as np

from sidesxl.errors import InputError, NoEvidenceError, Problems
from sidesxl.model.evidence import AlertTrail, RowAccount
from sidesxl.model.log_keys import Alerts
from sidesxl.model.period import zone_of_study
from sidesxl.model.study import Study
from sidesxl.model.tender import Measure
from sidesxl.progress import Progress
from sidesxl.readers.alerts.flows import Flows
from sidesxl.readers.alerts.formats import Detail
from sidesxl.readers.alerts.log import read_log
from sidesxl.readers.alerts.windows import Windows
from sidesxl.readers.trials.attack_tests import Tests
from sidesxl.readers.trials.recorded import uses_outcomes


def read_alerts(
    study: Study,
    known: Tests | Sequence[Path],
    logs: Mapping[str, tuple[Alerts, Sequence[Path]]],
    progress: Progress,
) -> tuple[dict[str, AlertTrail], list[RowAccount]]:
    """Holds each log against `known`, which is the attack tests or the files of labelled flows."""
    assert study.truth
    truth_for, tests = _truths(study, known, progress), known if isinstance(known, Tests) else None
    problems, trails, accounts = Problems(), {}, {}
    for name, (spec, files) in logs.items():
        with problems.gathering():
            truth = truth_for(bool(tests and uses_outcomes(study, name, tests)))
            idle = study.truth.idle_keys | spec.idle_keys
            # One count cannot serve every period, and labelled flows say what was harmless.
            if spec.false_blocks is not None and (study.period or not tests):
                spec = spec.model_copy(update={"false_blocks": None})
                idle["false_blocks"] = None
            if study.period:
                # An audit cannot stop to ask, and calls a log that may be cut short insufficient.
                spec = spec.model_copy(update={"complete": bool(spec.complete)})
            needs = truth.needs | Detail.MACHINES if spec.group_seconds else truth.needs
            needs |= _details_for_costs(study, spec)
            log = read_log(files, spec, needs, progress, study.truth.period)
            trail = truth.trail(log, spec)
            _refuse_uncounted_blocks(study, spec, trail)
            oversights = replace(
                trail.oversights,
                truth_headings=tests.overlooked if tests else (),
                idle_keys=tuple(idle.items()),
            )
            trails[name] = replace(
                trail,
                oversights=oversights,
                severity_sign=log.severity_sign,
                severity_words=log.severity_words,
            )
            accounts[name] = truth, [replace(a, detector=name) for a in log.accounts]
    problems.raise_any()
    if study.tender and tests:
        trails = _with_the_same_tests(trails)
    return trails, [
        account
        for name, (truth, of_log) in accounts.items()
        for account in (*truth.accounts(trails[name], name), *of_log)
    ]


def _refuse_uncounted_blocks(study: Study, spec: Alerts, trail: AlertTrail) -> None:
    """An award that scores false blocks must have a count of them."""
    unjudged = trail.false_alarms.unjudged_blocks
    if unjudged and study.tender and study.tender.measures(Measure.FALSE_BLOCKS_PER_DAY):
        raise InputError(
            f"{spec.file}: the tender scores false blocks, but nobody has said how many of the "
            f"{unjudged:,} blocks outside the tests stopped something harmless. Give false_blocks."
        )


def _with_the_same_tests(trails: dict[str, AlertTrail]) -> dict[str, AlertTrail]:
    """A test that ended in an error counts for every bid, once any bid's alert shows it ran."""
    flags = [(t.attacks, t.counted) for t in trails.values() if t.counted is not None]
    return {
        name: replace(trail, counted=np.any([f for own, f in flags if own == trail.attacks], 0))
        for name, trail in trails.items()
    }


def _details_for_costs(study: Study, spec: Alerts) -> Detail:
    """Blocks, and the log's own severities where they could decide which alerts are read."""
    if study.tender or study.period:
        # These count every alert, or just those at the threshold, which a block would pass by.
        return Detail.NONE if spec.severity else Detail.BLOCKS
    has_a_capacity = study.environment.exposure.capacity < inf
    return Detail.BLOCKS | Detail.SEVERITY if has_a_capacity else Detail.BLOCKS


def _truths(
    study: Study, known: Tests | Sequence[Path], progress: Progress
) -> Callable[[bool], Flows | Windows]:
    """The truth for a detector that uses the recorded outcomes, or for one that does not."""
    truth, zone = study.truth, zone_of_study(study)
    assert truth
    if truth.period and truth.period[0] >= truth.period[1]:
        raise NoEvidenceError("truth: its start and end lie outside the period.")
    if not isinstance(known, Tests):
        flows = Flows(known, truth, zone, progress)
        return lambda _: flows
    if not truth.period:
        raise InputError(
            f"{study.source.name}: truth needs the start and end of the period that the logs cover."
        )
    return cache(lambda recorded: Windows(known, study, recorded))
