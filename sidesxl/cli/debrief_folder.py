"""Keeping full reports out of a debrief's folder, which gets sent to a vendor."""

import sys
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from sidesxl.cli.options import FORMATS
from sidesxl.errors import InputError
from sidesxl.files import write_files
from sidesxl.files.checksums import LIST_NAME, is_ours
from sidesxl.model.technique_results import LAYER_FILE
from sidesxl.pipeline import NOTE
from sidesxl.text.names import folded

_MOST_NAMED = 5


def _purpose(vendor: str) -> str:
    return f"debrief for {folded(vendor)}"


def reports_in(folder: Path) -> list[Path]:
    """The files in a folder that are named as a report or a buyer's note is."""
    return sorted(path for stem in ("report", NOTE) for path in folder.glob(f"{stem}.*"))


def write_full_report(folder: Path, files: Mapping[Path, bytes], vendors: Iterable[str]) -> None:
    """Write the files, and warn if the folder held a debrief for one of these vendors."""
    earlier = list(folder.glob("report.*"))
    debriefed = [name for name in vendors if any(is_ours(p, _purpose(name)) for p in earlier)]
    # A layer from an earlier run would pass for this report's.
    stale = [folder / LAYER_FILE] if is_ours(folder / LAYER_FILE, "report") else []
    write_files({**dict.fromkeys(stale), **files}, "report")
    for name in debriefed:
        print(
            f"Do not send {folder} to {name}: it now holds the full report, beside the debrief.",
            file=sys.stderr,
        )


def write_debrief(
    folder: Path, files: Mapping[Path, bytes | None], vendor: str, inputs: Collection[Path]
) -> None:
    """Write the files, and move any report but this vendor's own to a folder beside this one."""
    purpose = _purpose(vendor)
    others = [
        path
        for path in reports_in(folder)
        if path.suffix[1:].lower() in FORMATS and path.is_file() and not is_ours(path, purpose)
    ]
    for path in others:
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(
                f"{path} is an input and shows rivals. Give the debrief its own folder."
            )
    real = folder.resolve()
    beside = real.parent / f"{real.name}.not-for-vendors"
    kept = write_files({**dict.fromkeys(others), **files}, purpose, keep_in=beside)
    if kept:
        print(
            f"What was in {folder} may show rivals, and a debrief needs its own folder. "
            f"Do not send {beside}.",
            file=sys.stderr,
        )
    sent = {*files, folder / LIST_NAME}
    rest = sorted(p.name for p in folder.iterdir() if p not in sent and not is_ours(p, purpose))
    if rest:
        names = rest if len(rest) <= _MOST_NAMED else [*rest[:_MOST_NAMED], "and more"]
        print(
            f"Send only the debrief's files, not the whole of {folder}. "
            f"It also holds {', '.join(names)}.",
            file=sys.stderr,
        )
