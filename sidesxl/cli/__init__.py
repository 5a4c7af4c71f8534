"""The command line. Each command parses, calls and prints, and imports what it needs when run."""

import io
import sys
from typing import Annotated

import typer

from sidesxl import __version__
from sidesxl.cli import (
    addin,
    audit,
    calc,
    doctor,
    fetch,
    fill,
    lab,
    letters,
    new,
    pack,
    plan,
    report,
    schedule,
    summary,
    verify,
)
from sidesxl.cli.console import explained
from sidesxl.cli.tuning import tune_process
from sidesxl.errors import InputError

app = typer.Typer(
    help="Which intrusion detector to buy and where to set it, by capability and expected cost.\n\n"
    "Start with 'sidesxl new study.xlsx', fill it in, then run 'sidesxl report study.xlsx -o out'.",
    epilog="Exit status: 0 done, 1 the machine or the program failed, 2 bad input, 3 a policy or a "
    "verification failed, 4 insufficient evidence, 5 an audit passed with findings.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    new.new,
    report.report,
    calc.calc,
    plan.plan,
    pack.pack,
    letters.letters,
    fill.fill,
    fetch.fetch,
    audit.audit,
    verify.verify,
    summary.summary,
    schedule.schedule,
    doctor.doctor,
):
    app.command()(command)
app.add_typer(addin.app, name="addin")
app.add_typer(lab.app, name="lab")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"sidesxl {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command line, and turn any failure into a message and an exit status."""
    tune_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="sidesxl")
    except Exception as error:
        print(explained(error), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
