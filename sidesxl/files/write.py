"""Writing that loses nothing.

Only a file that sidesxl wrote, and that is unchanged since, is replaced or deleted. Any other is
kept under a new name, and the user is told.
"""

import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path

from sidesxl.errors import InputError, MachineError
from sidesxl.files.checksums import is_ours, record
from sidesxl.files.drafts import copy_permissions, drafted, remove_drafts

_ABANDONED_SECONDS = 3600
_SHARING_VIOLATION = 32
# On Windows a virus scanner, the search index or OneDrive holds a fresh file for a moment.
_PAUSES_SECONDS = (0.05, 0.15, 0.3, 0.5, 1) if sys.platform == "win32" else ()


def write_files(
    contents: Mapping[Path, bytes | None],
    purpose: str = "",
    is_spare: Callable[[Path], bool] = lambda path: False,
    keep_in: Path | None = None,
) -> list[Path]:
    """Write the files, and take every change back if one fails. None removes a file.

    All are drafted first and then renamed in turn. A kill between two renames leaves each file
    whole, but some from the earlier run, until the call is made again.

    Files that have a `purpose` go on a list of checksums in their folder, by which the next call
    for that purpose knows them. `is_spare` vouches for further files that may go. Any other is kept
    in its folder, or in `keep_in`; the new paths are returned, and printed to standard error.
    """
    change = _Change(purpose, is_spare, keep_in)
    try:
        with change.cleanup, change.undo:
            drafts = {}
            for path, content in contents.items():
                if not _holds(path, content):
                    drafts[path] = change.prepare(path, content)
            for path, draft in drafts.items():
                change.apply(path, draft)
            change.undo.pop_all()
    except OSError as error:
        outcome = "The earlier file is unchanged."
        if change.stuck:
            outcome = f"Until then the files mix two runs: {', '.join(map(str, change.stuck))} "
            outcome += "could not be put back."
        raise MachineError(
            f"Cannot write {path} ({error.strerror or error}). If it is open in Excel or a PDF "
            f"viewer, close it and run again. {outcome}"
        ) from error
    finally:
        for old, new in change.kept.items():
            print(f"Kept the earlier {old} as {new}, in case you need it.", file=sys.stderr)
    for folder in {path.parent for path in contents}:
        remove_drafts(folder, _ABANDONED_SECONDS)
        if purpose:
            here = {p: data for p, data in contents.items() if p.parent == folder}
            record(folder, {p: data for p, data in here.items() if data is not None}, purpose)
    return list(change.kept.values())


def _holds(path: Path, content: bytes | None) -> bool:
    if content is None:
        return not os.path.lexists(path)
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def patiently(step: Callable[[], object]) -> None:
    """Run `step`. On Windows, retry for two seconds while another program holds its file."""
    for seconds in _PAUSES_SECONDS:
        with suppress(PermissionError):
            step()
            return
        time.sleep(seconds)
    step()


def _probe(path: Path) -> None:
    """Fails, before any change, if the file is read-only or another program holds it."""
    path.open("r+b").close()
    if sys.platform == "win32":
        # A reader may let others write to the file, and still not let them replace it.
        try:
            path.rename(path)
        except OSError as error:
            if error.winerror == _SHARING_VIOLATION:
                raise


@dataclass
class _Change:
    """One call's steps, each with the step that takes it back."""

    purpose: str
    is_spare: Callable[[Path], bool]
    keep_in: Path | None
    kept: dict[Path, Path] = field(default_factory=dict)
    stuck: list[Path] = field(default_factory=list)
    cleanup: ExitStack = field(default_factory=ExitStack)
    undo: ExitStack = field(default_factory=ExitStack)

    def prepare(self, path: Path, content: bytes | None) -> Path | None:
        if path.exists() and not path.is_symlink():
            if not path.is_file():
                raise InputError(f"{path} is not a file. Rename it, or write elsewhere.")
            patiently(partial(_probe, path))
        if content is None:
            return None
        path.parent.mkdir(parents=True, exist_ok=True)
        return self._draft(path, content)

    def apply(self, path: Path, draft: Path | None) -> None:
        take_back: Callable[[], object] = path.unlink
        if self._may_go(path):
            take_back = partial(self._draft(path, path.read_bytes()).replace, path)
        elif os.path.lexists(path):
            self._keep(path)
        if draft:
            patiently(partial(draft.replace, path))
        elif path.exists():
            patiently(path.unlink)
        else:
            return
        self.undo.callback(self._take_back, path, take_back)

    def _take_back(self, path: Path, step: Callable[[], object]) -> None:
        try:
            patiently(step)
        except OSError:
            if path not in self.stuck:
                self.stuck.append(path)

    def _draft(self, path: Path, content: bytes) -> Path:
        return self.cleanup.enter_context(drafted(path, content))

    def _may_go(self, path: Path) -> bool:
        is_plain_file = path.is_file() and not path.is_symlink()
        return is_plain_file and (is_ours(path, self.purpose) or self.is_spare(path))

    def _keep(self, path: Path) -> None:
        folder = self.keep_in or path.parent
        if not folder.exists():
            folder.mkdir(0o700)
            self.undo.callback(self._take_back, folder, folder.rmdir)
            copy_permissions(path.parent, folder)
        kept = _reserve_name(folder, path)
        try:
            patiently(partial(path.replace, kept))
        except OSError:
            kept.unlink()
            raise
        self.kept[path] = kept
        self.undo.callback(self._take_back, path, partial(self._put_back, path))

    def _put_back(self, path: Path) -> None:
        self.kept[path].replace(path)
        del self.kept[path]


def _reserve_name(folder: Path, path: Path) -> Path:
    """A free name for a kept file. It is created at once, so that no other run chooses it."""
    numbers = count(1)
    while True:
        kept = folder / f"{path.stem}.kept-{next(numbers)}{path.suffix}"
        with suppress(FileExistsError):
            kept.touch(0o600, exist_ok=False)
            return kept
