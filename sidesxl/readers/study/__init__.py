"""A study file, in either form, into a checked Study."""

import hashlib
import os
from pathlib import Path

from sidesxl.errors import InputError, Problems
from sidesxl.files import read_input
from sidesxl.model.study import Source, Study, StudyKeys
from sidesxl.readers.study.checks import contradictions, repeated_names, unit_problems
from sidesxl.readers.study.messages import validated

MAX_STUDY_BYTES = 50 << 20


def load_study(path: str | os.PathLike[str]) -> Study:
    """Read a .toml, .xlsx or .xlsm study. Raises InputError with every problem found."""
    path = Path(path)
    content = read_input(path, MAX_STUDY_BYTES)
    problems = Problems()
    if path.suffix.lower() == ".toml":
        from sidesxl.readers.study.toml import parse_toml

        given, locate = parse_toml(content, path.name)
    elif path.suffix.lower() in (".xlsx", ".xlsm"):
        from sidesxl.readers.study.workbook import parse_workbook

        given, locate = parse_workbook(content, path.name, problems)
    else:
        raise InputError(f"{path.name}: a study must be a .xlsx, .xlsm or .toml file.")

    with problems.gathering():
        keys = _with_slots_a_day(validated(given, locate))
        problems += contradictions(keys, locate) + unit_problems(keys, locate)
    problems += repeated_names(given, locate)
    problems.raise_any()
    source = Source(path.name, hashlib.sha256(content).hexdigest(), len(content), path.absolute())
    return Study(
        keys.title,
        keys.environment,
        keys.detector,
        keys.ranges,
        keys.report,
        source,
        keys.truth,
        keys.policy,
        keys.delivery,
    )


def _with_slots_a_day(keys: StudyKeys) -> StudyKeys:
    if not (keys.truth and keys.truth.windows) or keys.environment.events_per_day:
        return keys
    slots = {"events_per_day": keys.truth.slots_a_day}
    return keys.model_copy(update={"environment": keys.environment.model_copy(update=slots)})
