"""A run that nobody watches: its log, and a notice whose name says how it ended."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from sidesxl.audit.judging.judgement import worst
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
    grades: dict[str, Grade] = field(default_factory=dict)
    """By period."""

    @property
    def worst(self) -> Grade:
        return worst(set(self.grades.values()))


@contextmanager
def watched(log: Path | None, archive: Path) -> Iterator[Watch]:
    """With a log, the output goes there, and only bad news is printed, which cron then mails."""
    watch = Watch()
    if not log:
        yield watch
        return
    require_a_place(log, archive)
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
            _mail_the_break(watch.study)
            raise
        _post(log, watch.worst.upper(), f"The run of {started} found:", *_lines(watch))
    if watch.worst is not Grade.PASS:
        print(*_lines(watch), f"See {log}", sep="\n", file=sys.stderr)


def require_a_place(log: Path, archive: Path) -> None:
    """Raises InputError for a log that could be taken for, or land among, other files."""
    if log.suffix.lower() != ".log":
        raise InputError(f"--log {log} must end in .log.")
    if log.resolve().is_relative_to(archive.resolve()):
        raise InputError(
            f"--log {log} must lie outside the archive, since it names your files and rules."
        )


def _lines(watch: Watch) -> list[str]:
    return [f"{period}: {HEADLINES[grade]}" for period, grade in watch.grades.items()]


def _post(log: Path, state: str, *lines: str) -> None:
    """Beside the log, as sidesxl-audit-FAIL.txt. It takes the place of the last notice."""
    notices: dict[Path, bytes | None] = {_notice(log, each): None for each in _NOTICES}
    write_files(notices | {_notice(log, state): "\n".join([*lines, ""]).encode()}, "notice")


def _notice(log: Path, state: str) -> Path:
    return log.with_name(f"{log.stem}-{state}.txt")


def _mail_the_break(study: Study | None) -> None:
    if study and study.delivery:
        from sidesxl.audit.unattended.mail import mail_a_break

        with suppress(OSError, UnicodeError):
            mail_a_break(study)
