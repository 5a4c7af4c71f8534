"""Outcomes that a purple team recorded in its own tool, and whose they are."""

from collections.abc import Sequence
from pathlib import Path

from sidesxl.errors import InputError, NoEvidenceError
from sidesxl.model.evidence import RowAccount, Scorecard
from sidesxl.model.kinds import Trial
from sidesxl.model.log_keys import Truth
from sidesxl.model.study import Study
from sidesxl.progress import Progress
from sidesxl.readers.trials.attack_tests import Tests, read_tests, reason_to_set_aside
from sidesxl.readers.trials.tools import tool_of


def is_of_vectr(files: Sequence[Path], trial: Trial) -> bool:
    """Whether a trial's files are VECTR's, rather than a table with a column for each detector."""
    is_vectr = (trial.format or tool_of(files[0], trial.sheet)) == "vectr"
    if trial.round and not is_vectr:
        raise InputError(
            f"{trial.file}: is no export of VECTR, so it has no rounds to choose from."
        )
    if trial.minutes and is_vectr:
        raise InputError(
            f"{trial.file}: minutes cannot be read from VECTR's export. For the time to detect, "
            "give the export under [truth], and the detector its alerts."
        )
    return is_vectr


def read_vectr_trial(
    files: Sequence[Path], trial: Trial, progress: Progress
) -> tuple[Scorecard, list[RowAccount]]:
    """The scorecard of the outcomes in VECTR's export, and an account of its rows."""
    shared = trial.model_dump(include=set(Truth.model_fields), exclude_defaults=True)
    columns = {"outcome": trial.column} if trial.column else {}
    keys = {"windows": trial.file, "format": "vectr", "columns": columns, "match_machines": False}
    # The times only put the rounds in order, so any zone will do.
    tests = read_tests(files, Truth.model_validate({"timezone": "UTC"} | shared | keys), progress)
    if not tests.windows:
        raise NoEvidenceError(f"{trial.file}: has no attacks below its headings.")
    reasons = [window.set_aside for window in tests.windows]
    return tests.scorecard(reasons), tests.accounts(reasons)


def uses_outcomes(study: Study, name: str, tests: Tests) -> bool:
    """Whether the outcomes that the truth records are this detector's."""
    claimants = {
        d.name: spec
        for d in study.detectors
        if (spec := d.alerts or d.tickets)
        and not (d.tickets and d.tickets.attacks_caught + d.tickets.attacks_missed)
    }
    if name not in claimants or not tests.has_outcomes:
        return False
    if claimants[name].use_outcomes is None and len(claimants) > 1:
        raise InputError(
            f"{name}: the attack tests record outcomes, but not which detector they belong to. "
            "Give it use_outcomes = true to take them as they stand, or false to match its alerts."
        )
    return claimants[name].use_outcomes is not False


def scorecard_beside_tickets(study: Study, tests: Tests) -> tuple[Scorecard, list[RowAccount]]:
    """The scorecard of the tests with a recorded outcome, since tickets match no test."""
    if not study.environment.has_time:
        raise InputError(
            f"{study.source.name}: recorded outcomes beside tickets need attacks_per_year, "
            "or events_per_day."
        )
    reasons = [
        reason_to_set_aside(window, study.period, is_audit=True)
        or ("has no recorded outcome" if window.ending is None else None)
        for window in tests.windows
    ]
    return tests.scorecard(reasons), tests.accounts(reasons)
