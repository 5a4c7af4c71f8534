"""The `schedule` command, which writes a daily job for the system's scheduler."""

import re
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sidesxl.errors import InputError, did_you_mean
from sidesxl.files import refuse_overwriting, write_files

_NEXT = {
    "systemd": "Copy both to ~/.config/systemd/user, then run: "
    "systemctl --user enable --now {name}.timer",
    "cron": "Add its line with: crontab -e",
    "launchd": "Copy it to ~/Library/LaunchAgents, then run: "
    "launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/{name}.plist",
    "windows": 'Run: schtasks /Create /TN {name} /XML "{file}"',
}
_USUAL = {"win32": "windows", "linux": "systemd", "darwin": "launchd"}.get(sys.platform, "cron")


def schedule(
    study_file: Annotated[Path, Argument(metavar="STUDY", help="A study with a policy.")],
    archive: Annotated[Path, Option(metavar="DIR", help="The archive's folder.")],
    system: Annotated[
        str, Option(metavar="NAME", help="systemd, cron, launchd or windows.")
    ] = _USUAL,
    at: Annotated[
        datetime, Option(formats=["%H:%M"], metavar="HH:MM", help="The time of day.")
    ] = "06:00",  # type: ignore[assignment]
    name: Annotated[
        str, Option("--name", metavar="NAME", help="What the job is called.")
    ] = "sidesxl-audit",
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="Where to write.")
    ] = Path(),
    log: Annotated[
        Path | None,
        Option(metavar="FILE", help="The job's log. Default: NAME.log beside the study."),
    ] = None,
) -> None:
    """Write a job for the system's scheduler that runs the audit every day. Installs nothing.

    Example: sidesxl schedule study.toml --archive archive --system cron
    """
    from sidesxl.audit.unattended.log import check_log_path
    from sidesxl.audit.unattended.schedule import SYSTEMS, schedule_files
    from sidesxl.cli.audit import study_with_a_policy

    if (system := system.lower()) not in SYSTEMS:
        raise InputError(f"--system: '{system}' is not known. {did_you_mean(system, SYSTEMS)}")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name):
        raise InputError("--name may hold only letters, digits, - and _.")
    study_with_a_policy(study_file)
    log = (log or study_file.with_name(f"{name}.log")).absolute()
    check_log_path(log, archive)
    paths = [str(study_file.absolute()), "--archive", str(archive.absolute()), "--log", str(log)]
    command = [sys.executable, "-P", "-m", "sidesxl", "audit", *paths]
    files = {
        output / file: content
        for file, content in schedule_files(system, name, command, at.time(), str(log)).items()
    }
    refuse_overwriting(files, [study_file])
    write_files(files, "schedule")
    print(
        f"Wrote {', '.join(map(str, files))}\n"
        f"{_NEXT[system].format(name=name, file=next(iter(files)))}\n"
        f"Each run adds to {log}, and leaves a notice beside it, such as {log.stem}-FAIL.txt."
    )
