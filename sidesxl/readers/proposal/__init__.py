"""A study for the user's files. What only the user can know is left empty, never guessed."""

import glob
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from sidesxl.errors import InputError
from sidesxl.model.log_keys import Alerts, Truth
from sidesxl.progress import silently
from sidesxl.readers.alerts.formats import Detail
from sidesxl.readers.alerts.log import Log, read_log
from sidesxl.readers.alerts.refusals import names_machines
from sidesxl.readers.periods.timeline import moment_of
from sidesxl.readers.proposal.recognise import TO_FILL_IN, Recognised, Use, recognise
from sidesxl.readers.table import sheets_of
from sidesxl.readers.trials.attack_tests import Tests, read_tests
from sidesxl.text.figures import counted, listed

Keys = dict[str, Any]
Read = TypeVar("Read")
_COSTS = ("attacks_per_year", "miss_cost", "minutes_per_alert", "analyst_hourly_cost")
_STAND_INS = {"timezone": "UTC", "year": 2000, "date_order": "month_first", "complete": True}
"""Stand-ins with which a file can be looked at. They never reach the study."""
_LONGEST_NAME = 1000
_NUMBERING = re.compile(r"\d([\d_.T-]*\d)?(?=[^/]*$)")
_NEAR = timedelta(days=1)
_NAMES = {
    **{"splunk": "Splunk ES", "defender": "Defender XDR", "thehive": "TheHive"},
    **{"crowdstrike": "CrowdStrike", "guardduty": "GuardDuty", "ocsf": "OCSF findings"},
}


@dataclass
class Proposal:
    """The keys of a study, with TO_FILL_IN for what the files cannot tell."""

    environment: Keys = field(default_factory=lambda: dict.fromkeys(_COSTS, TO_FILL_IN))
    truth: Keys = field(default_factory=dict)
    detectors: list[Keys] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What each file was taken for, and what the user should check."""


def propose_study(paths: Sequence[Path], folder: Path) -> Proposal:
    """A study of these files, to be saved in `folder`. Raises InputError on one that is no use."""
    files = [recognise(path) for path in dict.fromkeys(paths)]
    proposal = Proposal(remarks=_what_was_read(files))
    of = {use: [file for file in files if file.use is use] for use in Use}
    tests = _add_truth(proposal, of, folder)
    has_outcomes = bool(tests and tests.has_outcomes)
    logs = [_add_log(proposal, same, folder) for same in _by_detector(of[Use.ALERTS])]
    for file in of[Use.TICKETS]:
        _add_tickets(proposal, file, folder, has_outcomes)
    if tests and logs:
        _add_period(proposal, tests, logs)
    if has_outcomes:
        _ask_whose_outcomes(proposal.detectors)
    if proposal.truth and not proposal.detectors:
        _as_a_trial(proposal, of[Use.WINDOWS] + of[Use.FLOWS])
    for file in of[Use.TRIAL] + of[Use.SCORES]:
        _add_columns(proposal, file, folder)
    proposal.remarks += dict.fromkeys(remark for file in files for remark in file.remarks)
    return proposal


def _what_was_read(files: Sequence[Recognised]) -> list[str]:
    sheets = {file.path.name: sheets_of(file.path) for file in files}
    return [
        f"Read {listed(file.path.name for file in files if file.title == title)} as {title}."
        for title in dict.fromkeys(file.title for file in files)
    ] + [
        f"Read only one sheet of {file}, which has: {', '.join(names)}."
        for file, names in sheets.items()
        if names[1:]
    ]


def _ask_whose_outcomes(detectors: Sequence[Keys]) -> None:
    if len(detectors) > 1:
        for detector in detectors:
            (detector.get("alerts") or detector["tickets"])["use_outcomes"] = TO_FILL_IN


def _file_key(files: Sequence[Recognised], folder: Path) -> str:
    """The value of a key that names these files: a pattern if one fits them, or else a list."""

    def relative(path: Path) -> str:
        # Windows has no path from one drive to another.
        is_near = path.absolute().drive == folder.absolute().drive
        return Path(os.path.relpath(path, folder) if is_near else path.absolute()).as_posix()

    names = [relative(file.path) for file in files]
    patterns = dict.fromkeys(_NUMBERING.sub("*", name) for name in names)
    matched = {
        (folder / match).resolve()
        for pattern in patterns
        for match in glob.glob(pattern, root_dir=folder)  # noqa: PTH207
    }
    # A pattern also reads next month's export, which a list would pass over.
    is_a_series = len(patterns) < len(names) and matched == {f.path.resolve() for f in files}
    text = "; ".join(patterns if is_a_series else names)
    if len(text) > _LONGEST_NAME:
        raise InputError(
            f"{len(files)} files are too many to list. Give one of them, and then put a pattern "
            "such as logs/*.json in its place in the study."
        )
    return text


def _with_stand_ins(read: Callable[[Keys], Read]) -> tuple[Read, Keys]:
    """Reads a file, and gives the keys without which it is ambiguous."""
    keys: Keys = {}
    while True:
        try:
            return read(keys), dict.fromkeys(keys, TO_FILL_IN)
        except InputError as error:
            asked = {k: v for k, v in _STAND_INS.items() if f"{k} = " in str(error)}
            if asked.keys() <= keys.keys():
                raise
            keys |= asked


def _add_truth(proposal: Proposal, of: dict[Use, list[Recognised]], folder: Path) -> Tests | None:
    """Adds the attack tests or the labelled flows, and returns the tests if there are any."""
    files, flows = of[Use.WINDOWS], of[Use.FLOWS]
    if files and flows:
        raise InputError("Give either attack tests or labelled flows, but not both.")
    if of[Use.ALERTS] and not (files or flows):
        raise InputError(
            f"{of[Use.ALERTS][0].path.name}: alerts alone cannot show what was missed. "
            "Add the file of your attack tests, or a table with each attack's start and end."
        )
    if flows:
        proposal.truth = {"flows": _file_key(flows, folder)}
    if not files:
        return None
    proposal.truth = {"windows": _file_key(files, folder)}
    if all(file.keys == files[0].keys for file in files):
        proposal.truth |= files[0].keys
    paths = [file.path for file in files]
    tests, open_keys = _with_stand_ins(
        lambda keys: read_tests(paths, Truth.model_validate(proposal.truth | keys), silently)
    )
    proposal.truth |= open_keys
    return tests


def _by_detector(files: Sequence[Recognised]) -> list[list[Recognised]]:
    """Groups files into logs: those of one format whose names differ only in their numbers."""
    logs: dict[tuple[Path, str, str], list[Recognised]] = {}
    for file in files:
        name = re.sub(r"[\d\W_]+|gz$", "", file.path.name)
        logs.setdefault((file.path.parent, name, file.keys["format"]), []).append(file)
    return list(logs.values())


def _bare_name(path: Path) -> str:
    return path.name.partition(".")[0] or path.name


def _add_detector(proposal: Proposal, name: str, use: Use, keys: Keys) -> None:
    taken = {detector["name"].casefold() for detector in proposal.detectors}
    names = (f"{name[:90]} {n}" if n > 1 else name[:90] for n in range(1, len(taken) + 2))
    free = next(name for name in names if name.casefold() not in taken)
    proposal.detectors.append({"name": free, use.value: keys, "annual_price": TO_FILL_IN})


def _add_log(proposal: Proposal, files: Sequence[Recognised], folder: Path) -> tuple[Log, bool]:
    """Adds a log's detector. Returns the log, and whether its times are beyond doubt."""
    spec, paths = {"file": _file_key(files, folder), **files[0].keys}, [f.path for f in files]
    # The user may yet have to say which way its severities run.
    known = {
        key: value for key, value in spec.items() if key not in ("severity", "higher_is_attack")
    }
    needs = Detail.MACHINES | Detail.BLOCKS
    log, open_keys = _with_stand_ins(
        lambda keys: read_log(paths, Alerts.model_validate(known | keys), needs, silently)
    )
    proposal.remarks += [
        f"Left out {counted(rows, 'row')} of {account.file}: {reason}."
        for account in log.accounts
        for reason, rows in account.set_aside.items()
    ]
    if "blocked" in log.alerts:
        spec["false_blocks"] = TO_FILL_IN
    product = str(spec["format"])
    name = _bare_name(paths[0]) if product == "table" else _NAMES.get(product, product.title())
    _add_detector(proposal, name, Use.ALERTS, spec | open_keys)
    if len(files) > 1:
        proposal.remarks.append(f"Read {spec['file']} as parts of one log.")
    return log, not open_keys


def _add_period(proposal: Proposal, tests: Tests, logs: Sequence[tuple[Log, bool]]) -> None:
    proposal.truth |= dict.fromkeys(("start", "end"), TO_FILL_IN)
    filled = [log for log, _ in logs if log.alerts.height]
    if filled and all(is_certain for _, is_certain in logs):
        times = [log.alerts["raised" if "raised" in log.alerts else "time"] for log in filled]
        first = (moment_of(t.to_numpy().min()) for t in times)
        last = (moment_of(t.to_numpy().max()) for t in times)
        start, end = _period_around(min(first), max(last), tests)
        proposal.truth |= {
            "start": f"{start:%Y-%m-%dT%H:%M:%SZ}",
            "end": f"{end:%Y-%m-%dT%H:%M:%SZ}",
        }
        proposal.remarks.append(
            f"Took the period from the alerts: {start:%Y-%m-%d %H:%M} to "
            f"{end:%Y-%m-%d %H:%M} UTC. Correct it if the export covers more. "
            "To audit later periods, delete the truth's start and end."
        )
    if any(w.target.is_named for w in tests.windows) and not all(map(names_machines, filled)):
        proposal.truth["match_machines"] = False
        proposal.remarks.append(
            "The alerts name no machine, so they are matched by time and technique alone. "
            "An export with a column of hosts would give a surer answer."
        )


def _period_around(first: datetime, last: datetime, tests: Tests) -> tuple[datetime, datetime]:
    """The period that holds these alerts, in whole days, or in whole hours for a short log."""
    # A test just before the first alert or after the last was missed, and must not drop out.
    starts = [window.attack.start for window in tests.windows if window.attack.start]
    near = [start for start in starts if first - _NEAR <= start <= last + _NEAR]
    first, last = min([first, *near]), max([last, *near])
    step = timedelta(days=1) if last - first > timedelta(days=2) else timedelta(hours=1)
    origin = moment_of(0)
    return first - (first - origin) % step, last - (last - origin) % step + step


def _add_tickets(proposal: Proposal, file: Recognised, folder: Path, has_outcomes: bool) -> None:
    keys = {"file": _file_key([file], folder), **file.keys}
    wanted = [] if "time" in keys else ["days"]
    wanted += [] if has_outcomes else ["attacks_caught", "attacks_missed"]
    _add_detector(
        proposal, _bare_name(file.path), Use.TICKETS, keys | dict.fromkeys(wanted, TO_FILL_IN)
    )


def _as_a_trial(proposal: Proposal, files: Sequence[Recognised]) -> None:
    """Makes a trial of VECTR's own outcomes, which alone can tell what was caught with no log."""
    if other := next((file for file in files if file.keys.get("format") != "vectr"), None):
        raise InputError(
            f"{other.path.name}: says what the attacks were, but not which were caught. "
            "Add the export of your alerts."
        )
    keys = {"file": proposal.truth["windows"], "format": "vectr"}
    noise = dict.fromkeys(("false_alarms", "days"), TO_FILL_IN)
    proposal.truth = {}
    _add_detector(proposal, "Current set-up", Use.TRIAL, keys | noise)


def _add_columns(proposal: Proposal, file: Recognised, folder: Path) -> None:
    proposal.remarks.append(f"Read these columns as detectors: {', '.join(file.detectors)}.")
    for heading in file.detectors:
        keys = {"file": _file_key([file], folder), "column": heading, **file.keys}
        if heading in file.minutes:
            keys["minutes"] = file.minutes[heading]
        if file.use is Use.TRIAL:
            keys |= dict.fromkeys(("false_alarms", "days"), TO_FILL_IN)
        else:
            proposal.environment["events_per_day"] = TO_FILL_IN
        _add_detector(proposal, heading, file.use, keys)
