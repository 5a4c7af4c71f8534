"""Shipped files, and writes that never leave half a file or touch an input."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from sidesxl.errors import InputError, MachineError

_PACKAGE = Path(__file__).parent
# A wheel holds these folders inside the package; a checkout holds them beside it.
_SHIPPED = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
TEMPLATES, WORKBOOKS = _SHIPPED / "templates", _SHIPPED / "workbooks"


def read_input(path: Path, max_bytes: int) -> bytes:
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path.name}: is larger than the limit of {max_bytes >> 20} MB.")
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be read ({error.strerror or error}).")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def refuse_overwriting(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    sources = [path for path in inputs if path.exists()]
    for target in targets:
        if target.exists() and any(target.samefile(source) for source in sources):
            raise InputError(f"{target} is an input and would be overwritten. Write elsewhere.")


def require_folder(path: Path, role: str = "output") -> None:
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file, but the {role} must be a folder.")


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Replace every file or none, so that a folder never mixes two runs."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.tmp") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists():
                path.open("r+b").close()  # Fails now, before any change, if Excel holds the file.
            with draft.open("wb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise MachineError(
            f"Cannot write {path} ({error.strerror or error}). If it is open in Excel or a PDF "
            "viewer, close it and run again. The earlier file is unchanged."
        ) from error
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()
