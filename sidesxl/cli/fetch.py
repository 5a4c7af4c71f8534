"""The `fetch` command, which asks SIEMs for a period's alerts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sidesxl.cli.console import progress
from sidesxl.errors import InputError

if TYPE_CHECKING:
    from sidesxl.model.period import Period
    from sidesxl.model.study import Study


def fetch(
    study_file: Annotated[Path, Argument(metavar="STUDY", help="A study with fetch keys.")],
    period: Annotated[
        str, Option(metavar="NAME", help="2026-12, 2026-Q4, 2026-W52, 2026-12-31 or FIRST..LAST.")
    ],
) -> None:
    """Ask each detector's SIEM for a period's alerts, and write the file that the study names.

    Example: sidesxl fetch study.toml --period 2026-12
    """
    from sidesxl.model.period import periods_named
    from sidesxl.pipeline import load_study

    study = load_study(study_file)
    if not any(detector.fetch for detector in study.detectors):
        raise InputError(
            f"{study_file.name}: no detector says where to fetch from. Give one, as: "
            'fetch = { system = "opensearch", url = "https://…", index = "wazuh-alerts-*" }'
        )
    for each in periods_named(period):
        for path in fetch_missing(study, each):
            print(f"{path} is there already. To fetch it again, move it away first.")


def fetch_missing(study: "Study", period: "Period") -> list[Path]:
    """Fetch a period's missing files, and say so. Returns the files that were there already."""
    from sidesxl.fetch import fetch_period
    from sidesxl.text.figures import counted

    with progress() as advance:
        files = list(fetch_period(study, period, advance))
    for path, receipt in files:
        if receipt:
            print(f"Fetched {counted(receipt.alerts, 'alert')} from {receipt.host} into {path}")
    return [path for path, receipt in files if not receipt]
