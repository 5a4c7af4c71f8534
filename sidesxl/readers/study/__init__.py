"""A study file, in either form, into a checked Study."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sidesxl.errors import InputError, Problems
from sidesxl.files import read_input
from sidesxl.model.environment import Environment
from sidesxl.model.inputs import inputs
from sidesxl.model.kinds import Kind
from sidesxl.model.study import Detector, RulesKeys, Source, Study, StudyKeys
from sidesxl.model.tender import BidKind
from sidesxl.readers.study.checks import Naming, mixed_currencies, refused, rules_refused
from sidesxl.readers.study.messages import Locate, validated
from sidesxl.readers.study.tender_keys import with_bids_completed, with_one_way_of_counting
from sidesxl.text.names import folded

MAX_STUDY_BYTES = 50 << 20


def read_study(
    path: Path, completed: Callable[[StudyKeys, Path], tuple[StudyKeys, list[Source]]]
) -> Study:
    """The study in a file. Raises InputError with every problem found.

    Before the keys are checked, `completed` adds those that other files in the folder give.
    """
    problems = Problems()
    source, given, locate = _parsed(path, problems)
    with problems.gathering():
        keys, responses = completed(validated(given, locate), path.absolute().parent)
        keys = with_one_way_of_counting(with_bids_completed(keys), path.name)
        environment = _completed_environment(keys)
        problems += list(mixed_currencies(given, environment.currency, locate))
        problems += refused(keys, environment.assumed, locate, _naming(path))
    problems.raise_any()
    return Study(
        keys.title,
        environment,
        tuple(detector for detector in keys.detector if detector.bid != BidKind.UNTESTED),
        keys.ranges,
        keys.report,
        source,
        keys.truth,
        keys.policy,
        keys.delivery,
        tender=keys.tender,
        untested=tuple(detector for detector in keys.detector if detector.bid == BidKind.UNTESTED),
        responses=tuple(responses),
        threats=keys.threat,
    )


def load_rules(path: Path) -> Study:
    """A study with a tender, whose bids are neither checked nor needed."""
    problems = Problems()
    source, given, locate = _parsed(path, problems)
    with problems.gathering():
        rest = {key: value for key, value in given.items() if folded(key) != "detector"}
        keys = validated(rest, locate, RulesKeys)
        if not keys.tender:
            raise InputError(f"{path.name}: has no tender. See 'sidesxl new --example tender'.")
        environment = _completed_environment(keys)
        problems += rules_refused(keys, environment.assumed, locate, _naming(path))
    problems.raise_any()
    keys = keys.model_copy(update={"detector": tuple(_named_in(given))})
    keys = with_one_way_of_counting(keys, path.name)
    return Study(
        keys.title,
        environment,
        (),
        keys.ranges,
        keys.report,
        source,
        keys.truth,
        tender=keys.tender,
        untested=keys.detector,
    )


def _named_in(given: dict[str, Any]) -> Iterator[Detector]:
    """Any bids so far: their names, which no letterhead may show, and how their tests count."""
    lists = (v for key, v in given.items() if folded(key) == "detector" and isinstance(v, list))
    for keys in chain.from_iterable(lists):
        for wanted in ({"name", "bid", *Kind}, {"name"}):
            with suppress(ValidationError, TypeError, AttributeError):
                yield Detector.model_validate({k: keys[k] for k in keys if folded(k) in wanted})
                break


def _parsed(path: Path, problems: Problems) -> tuple[Source, dict[str, Any], Locate]:
    content = read_input(path, MAX_STUDY_BYTES)
    source = Source(path.name, hashlib.sha256(content).hexdigest(), len(content), path.absolute())
    if path.suffix.lower() == ".toml":
        from sidesxl.readers.study.toml import parse_toml

        return source, *parse_toml(content, path.name)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        from sidesxl.readers.study.workbook import parse_workbook

        return source, *parse_workbook(content, path.name, problems)
    raise InputError(f"{path.name}: a study must be a .xlsx, .xlsm or .toml file.")


def _naming(path: Path) -> Naming:
    """A TOML study calls a key by its name, and a workbook by its label."""
    if path.suffix.lower() == ".toml":
        return lambda key: key.rpartition(".")[2]
    return lambda key: f"'{inputs()[key].label}'"


def _completed_environment(keys: StudyKeys) -> Environment:
    """The environment with what the threats give, and with a log's slots as its traffic."""
    environment, truth = keys.environment.facing(keys.threat), keys.truth
    if truth and truth.windows and environment.base_rate and not environment.events_per_day:
        return environment.model_copy(update={"events_per_day": truth.slots_a_day})
    return environment
