"""Shipped files, and writes that lose nothing and never touch an input."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from sidesxl.errors import InputError
from sidesxl.files.write import write_files as write_files

_PACKAGE = Path(__file__).parents[1]
# A wheel holds these folders inside the package; a checkout holds them beside it.
_SHIPPED = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
TEMPLATES, WORKBOOKS = _SHIPPED / "templates", _SHIPPED / "workbooks"
STARTER = TEMPLATES / "examples" / "starter.toml"


def read_input(path: Path, max_bytes: int) -> bytes:
    """A whole file. Raises InputError if it is too large or cannot be read."""
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path.name}: is larger than the limit of {max_bytes >> 20} MB.")
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: OSError) -> InputError:
    """The error for a file that cannot be read, with the system's reason."""
    return InputError(f"{path}: cannot be read ({error.strerror or error}).")


def sha256(path: Path) -> str:
    """A file's SHA-256 in hexadecimal digits. The file is never held in memory whole."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def refuse_overwriting(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raises InputError if a target is one of the inputs, even by way of a link."""
    sources = [path for path in inputs if path.exists()]
    for target in targets:
        if target.exists() and any(target.samefile(source) for source in sources):
            raise InputError(f"{target} is an input and would be overwritten. Write elsewhere.")


def require_folder(path: Path, role: str = "output") -> None:
    """Raises InputError if a file has this name. The folder need not exist yet."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file, but the {role} must be a folder.")
