"""The file on this PC for a workbook that Excel names by a OneDrive or SharePoint URL."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from python_calamine import CalamineError, CalamineWorkbook

from sidesxl.excel.addin.obstacles import registry_keys, registry_values

_LIBRARIES = r"Software\SyncEngines\Providers\OneDrive"
_SECONDS_TO_SYNC = 15


def synced_files(url: str) -> Iterator[Path]:
    """The files that the URL may stand for, in the folders that OneDrive syncs with its library."""
    for name in registry_keys("HKEY_CURRENT_USER", _LIBRARIES):
        library = registry_values("HKEY_CURRENT_USER", rf"{_LIBRARIES}\{name}")
        root = unquote(library.get("urlnamespace", "")).rstrip("/") + "/"
        for spelling in dict.fromkeys((url, unquote(url))):
            if "mountpoint" in library and spelling.lower().startswith(root.lower()):
                # What is synced may be any folder of the library, and the registry omits which.
                parts = spelling[len(root) :].split("/")
                paths = (Path(library["mountpoint"], *parts[at:]) for at in range(len(parts)))
                yield from filter(Path.is_file, paths)


def synced_workbook(url: str, copy: Path) -> Path | None:
    """The synced file that holds what `copy` holds. A namesake or a stale file is never taken."""
    wanted, files = _cells(copy), list(synced_files(url))
    for _ in range(_SECONDS_TO_SYNC if files else 0):
        for file in files:
            with suppress(OSError, CalamineError):  # OneDrive may be writing it.
                if _cells(file) == wanted:
                    return file
        time.sleep(1)
    return None


def _cells(path: Path) -> dict[str, object]:
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return {sheet.name: (sheet.start, sheet.to_python()) for sheet in sheets}
