"""A file's next content, whole on the disk beside it and ready to take its name."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_DIGITS = 16
_PATTERN = f".sidesxl-{'[0-9a-f]' * _DIGITS}.draft"
_ACCESS_LIST = 4  # Windows' DACL_SECURITY_INFORMATION.
_MOST_RIGHTS_BYTES = 1 << 17


@contextmanager
def drafted(path: Path, content: bytes) -> Iterator[Path]:
    """A temporary file with this content, beside `path` and open to no more people than it is."""
    draft = path.with_name(f".sidesxl-{secrets.token_hex(_DIGITS // 2)}.draft")
    replaces = path.is_file()
    mode = 0o600 if replaces else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if replaces:
                copy_permissions(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def copy_permissions(old: Path, new: Path) -> None:
    """Give `new` the owner and permissions of `old`, as far as the system allows."""
    if sys.platform == "win32":
        from ctypes import byref, c_ulong, create_string_buffer, windll

        rights, size = create_string_buffer(_MOST_RIGHTS_BYTES), c_ulong()
        if windll.advapi32.GetFileSecurityW(
            str(old), _ACCESS_LIST, rights, len(rights), byref(size)
        ):
            windll.advapi32.SetFileSecurityW(str(new), _ACCESS_LIST, rights)
    else:
        status = old.stat()
        with suppress(OSError):
            if new.stat().st_gid != status.st_gid:
                os.chown(new, -1, status.st_gid)
            shutil.copystat(old, new)
            os.chown(new, status.st_uid, -1)


def remove_drafts(folder: Path, older_than_seconds: float | None = None) -> None:
    """Delete the drafts that killed runs left. Give an age where another run may be at work."""
    for draft in folder.glob(_PATTERN):
        with suppress(OSError):
            age = time.time() - draft.stat().st_mtime
            if older_than_seconds is None or age > older_than_seconds:
                draft.unlink()
