"""Installing and removing the add-in, as a file in the XLSTART folder that Excel always opens."""

import hashlib
import os
import sys
from pathlib import Path

from sidesxl.errors import MachineError
from sidesxl.excel.addin.project import build_addin
from sidesxl.excel.addin.vba import ADDIN_NAME
from sidesxl.files import sha256, write_files

WINDOWS_ONLY = (
    "The Python functions need Excel for Windows. Elsewhere use the .xlsx workbook, which has the "
    "same sheets in plain formulas."
)


def is_windows() -> bool:
    """Whether this is Windows, the only system on which the add-in runs."""
    return sys.platform == "win32"


def installed_path() -> Path:
    """Where the add-in belongs for this user."""
    if not (is_windows() and (profile := os.environ.get("APPDATA"))):
        raise MachineError(WINDOWS_ONLY)
    return Path(profile, "Microsoft", "Excel", "XLSTART", ADDIN_NAME)


def install_addin() -> Path:
    """Writes the add-in into XLSTART, and gives its path. Another's file there is kept."""
    path = installed_path()
    _change(path, build_addin())
    return path


def remove_addin() -> Path | None:
    """Removes the add-in. Gives the path that it had, or None if it was not installed."""
    if not (path := installed_path()).exists():
        return None
    _change(path, None)
    return path


def _change(path: Path, content: bytes | None) -> None:
    # Excel would open a checksum or a kept add-in in XLSTART too, so they go in the folder above.
    above = path.parents[1]
    note = above / f"{ADDIN_NAME}.sha256"

    def is_spare(file: Path) -> bool:
        return file == note or (note.is_file() and note.read_bytes() == sha256(file).encode())

    checksum = content and hashlib.sha256(content).hexdigest().encode()
    write_files({path: content, note: checksum}, is_spare=is_spare, keep_in=above)
