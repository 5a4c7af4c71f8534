"""A run that nobody watches: its log, and a notice whose name says how it ended."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from sidesxl.audit.archive.stored_report import StoredReport
from sidesxl.audit.judging.judgement import worst
from sidesxl.audit.pages.findings import plain_lines
from sidesxl.audit.pages.wording import HEADLINES
from sidesxl.audit.record import Grade
from sidesxl.errors import InputError, MachineError
from sidesxl.files import write_files
from sidesxl.model.study import Study

_BROKEN = "BROKEN"
_NOTICES = (*(grade.upper() for grade in Grade), _BROKEN)


@dataclass
class Watch:
    """What a run has got to so far."""

    study: Study | None = None
    reports: list[StoredReport] = field(default_factory=list)
    """The report that stands, for each period that has been judged."""

    @property
    def worst(self) -> Grade:
        return worst({report.status for report in self.reports})


@contextmanager
def watched(log: Path | None, archive: Path) -> Iterator[Watch]:
    """Run an audit with its output in `log`, if one is given, and leave a notice of how it ended.

    Only bad news is then printed, which cron mails.
    """
    watch = Watch()
    if not log:
        yield watch
        return
    check_log_path(log, archive)
    log.parent.mkdir(parents=True, exist_ok=True)
    log.touch(0o600)
    started = f"{datetime.now().astimezone():%Y-%m-%d %H:%M %z}"
    with (
        log.open("a", encoding="utf-8", buffering=1) as file,
        redirect_stdout(file),
        redirect_stderr(file),
    ):
        print(f"\n--- Run of {started}")
        # A run that is killed leaves this notice behind.
        _post(log, _BROKEN, f"The run of {started} has not finished. See {log.name}.")
        try:
            yield watch
        except Exception as error:
            print(error if isinstance(error, InputError | MachineError | OSError) else repr(error))
            _post(log, _BROKEN, f"The run of {started} broke: {error}", *_lines(watch))
            if watch.study and watch.study.delivery:
                from sidesxl.audit.unattended.delivery import tell_of_a_break

                tell_of_a_break(watch.study)
            raise
        _post(log, watch.worst.upper(), f"The run of {started} found:", *_lines(watch))
    if watch.worst is not Grade.PASS:
        print(*_lines(watch), f"See {log}", sep="\n", file=sys.stderr)


def check_log_path(log: Path, archive: Path) -> None:
    """Refuse a log that could be taken for another kind of file, or that lies in the archive."""
    if log.suffix.lower() != ".log":
        raise InputError(f"--log {log} must end in .log.")
    if log.resolve().is_relative_to(archive.resolve()):
        raise InputError(
            f"--log {log} must lie outside the archive, since it names your files and rules."
        )


def _lines(watch: Watch) -> list[str]:
    statuses = [f"{each.cover.period}: {HEADLINES[each.status]}" for each in watch.reports]
    return statuses + [
        line for each in watch.reports[-1:] for line in plain_lines(each.findings, 3)
    ]


def _post(log: Path, state: str, *lines: str) -> None:
    """Write a notice such as sidesxl-audit-FAIL.txt beside the log, in place of the last one."""
    text = "\n".join([*lines, ""]).encode()
    notices = {log.with_name(f"{log.stem}-{s}.txt"): text if s == state else None for s in _NOTICES}
    write_files(notices, "notice")
