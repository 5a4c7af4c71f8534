"""Files that make the system's own scheduler run an audit every day.

Daily suits every kind of period: a run with nothing new changes nothing, and late evidence or a
failed delivery is picked up the next morning. The formats are specified at:
https://manpages.ubuntu.com/manpages/xenial/en/man5/systemd.service.5.html
https://man7.org/linux/man-pages/man5/crontab.5.html
https://learn.microsoft.com/en-us/windows/win32/taskschd/task-scheduler-schema
"""

import re
import shlex
import subprocess
from collections.abc import Sequence
from datetime import date, time

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from sidesxl.errors import InputError
from sidesxl.files import TEMPLATES

SYSTEMS = {
    "systemd": (".service", ".timer"),
    "cron": (".cron",),
    "launchd": (".plist",),
    "windows": (".xml",),
}


def _for_systemd(word: str) -> str:
    return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%").replace("$", "$$"))


def _for_cron(word: str) -> str:
    # cron turns a bare % into a new line, and removes the backslash from \% before the shell runs.
    return shlex.quote(word).replace("%", r"\%")


def schedule_files(
    system: str, name: str, command: Sequence[str], at: time, log: str
) -> dict[str, bytes]:
    """One scheduler's files, by name. `log` also takes what Python itself prints."""
    # Windows takes what lies between two % signs for a variable, even in different arguments.
    has_a_variable = system == "windows" and " ".join(command).count("%") > 1
    for word in command:
        if (
            not word.isprintable()
            or (has_a_variable and "%" in word)
            or (system == "cron" and "\\" in word)
        ):
            raise InputError(
                f"{word!r} holds a character that {system} cannot be given. Rename it."
            )
    jinja = Environment(
        loader=FileSystemLoader(TEMPLATES / "schedule"),
        autoescape=select_autoescape(["xml", "plist"]),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
    )
    jinja.filters |= {
        "systemd": _for_systemd,
        "cron": _for_cron,
        "windows": subprocess.list2cmdline,
    }
    return {
        name + ending: jinja.get_template(f"audit{ending}")
        .render(name=name, command=command, at=at, log=log, today=date.today())
        .encode("utf-16" if system == "windows" else "utf-8")
        for ending in SYSTEMS[system]
    }
