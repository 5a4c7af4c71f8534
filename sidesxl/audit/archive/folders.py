"""The archive: a folder a period, and in it a folder for each revision, which never changes.

A revision appears by one rename. The copies of the latest beside it, and the head of the chain,
follow; while they may lag, a marker says so, and the next run finishes the job.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sidesxl.audit.archive.seal import embedded_files
from sidesxl.audit.archive.stored_report import MALFORMED, StoredReport, read_evidence_file
from sidesxl.audit.record import ARCHIVE_FORMAT, DOCUMENT, EVIDENCE, RESULT, Cover, Link
from sidesxl.errors import InputError, MachineError
from sidesxl.files import require_folder, sha256, write_files
from sidesxl.files.checksums import is_ours
from sidesxl.files.drafts import remove_drafts
from sidesxl.files.write import patiently
from sidesxl.model.strict_json import as_json

HEAD, UNFINISHED, OUTBOX = "archive.json", ".unfinished", ".outbox"
WAITING = "waiting"
_STAGING = ".sidesxl-staging"
_LOCK_SECONDS = 600
_REPORT_ID = re.compile(r"[0-9].*-r[0-9]+-[0-9a-f]{8}")
_REVISION = re.compile(r"revision-([1-9][0-9]*)")


class Archive:
    """An archive's folder. It may be read at any time, but changed only inside `opened`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read: dict[Path, StoredReport] = {}

    def revisions(self) -> dict[str, list[Path]]:
        """The folders of each period's revisions, the oldest first."""
        periods = sorted(self.folder.glob("[0-9]*"))
        return {p.name: paths for p in periods if (paths := _in_order(p.glob("revision-*")))}

    def cover(self, revision: Path) -> Cover:
        """What a revision says about itself."""
        try:
            return read_evidence_file((revision / EVIDENCE).read_bytes())
        except (OSError, *MALFORMED) as error:
            raise self._damaged(revision / EVIDENCE) from error

    def reports(self, period: str) -> list[StoredReport]:
        """A period's reports, the oldest revision first."""
        return [self.report(path) for path in _in_order((self.folder / period).glob("revision-*"))]

    def report(self, revision: Path) -> StoredReport:
        """A revision, read from its PDF so that an edit beside it reaches no later report."""
        if revision not in self._read:
            try:
                self._read[revision] = StoredReport.of(
                    embedded_files((revision / DOCUMENT).read_bytes())
                )
            except (OSError, *MALFORMED) as error:
                raise self._damaged(revision / DOCUMENT) from error
        return self._read[revision]

    def originals(self, revision: Path) -> list[Path]:
        """The files of a revision that are copied beside it while it is the latest."""
        names = {DOCUMENT, RESULT}
        with suppress(InputError):
            names |= self.cover(revision).companions.keys()
        return [path for path in sorted(revision.glob("report.*")) if path.name in names]

    def head(self) -> Link | None:
        """The report that was made last, which need not be on the latest period."""
        try:
            about = json.loads((self.folder / HEAD).read_bytes())
            if about["format"] > ARCHIVE_FORMAT:
                raise MachineError(
                    f"{self.folder} has archive format {about['format']}. Upgrade sidesxl."
                )
            return about["head"] and Link(**about["head"])
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise self._damaged(self.folder / HEAD) from error

    def _damaged(self, path: Path) -> InputError:
        return InputError(
            f"{path} is missing or altered. Run 'sidesxl verify' and restore it from a backup."
        )

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Lock the archive, and finish any run that was cut short. A kill releases the lock."""
        require_folder(self.folder, "archive")
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / ".lock", timeout=_LOCK_SECONDS):
                if not (self.folder / HEAD).exists() and not self.revisions():
                    write_files({self.folder / HEAD: _head_file(None)})
                self._finish()
                if (head := self.head()) and not self._holds(head):
                    raise self._damaged(self.folder / head.folder / DOCUMENT)
                yield
        except Timeout as error:
            raise MachineError(
                f"Another audit has held {self.folder} for {_LOCK_SECONDS} seconds."
            ) from error

    def _holds(self, link: Link) -> bool:
        path = self.folder / link.folder / DOCUMENT
        return path.exists() and sha256(path) == link.sha256

    def add(self, evidence: Cover, files: dict[str, bytes], to_send: bool) -> None:
        """Stores a revision whole or not at all. `to_send` also puts it in the outbox."""
        staging, period = self.folder / _STAGING, self.folder / evidence.period
        name = f"revision-{evidence.revision}"
        try:
            write_files({staging / name / file: data for file, data in files.items()})
            markers = [self.folder / UNFINISHED]
            if to_send:
                markers.append(self.folder / OUTBOX / evidence.id)
            write_files(dict.fromkeys(markers, f"{evidence.period}/{name}".encode()))
            if period.exists():
                patiently(lambda: (staging / name).rename(period / name))
            else:
                patiently(lambda: staging.rename(period))
            _sync(period, self.folder)
        finally:
            self._finish()

    def _finish(self) -> None:
        """Bring the copies and the head of the chain up to date, and remove what a run left."""
        shutil.rmtree(self.folder / _STAGING, ignore_errors=True)
        if (marker := self.folder / UNFINISHED).exists():
            revision = self.folder / marker.read_text()
            if revision in self.revisions().get(revision.parent.name, []):
                self._renew_copies(revision)
                self._move_head(revision)
            marker.unlink()
        for folder in (self.folder, self.folder / OUTBOX, *self.folder.glob("[0-9]*")):
            remove_drafts(folder)

    def _renew_copies(self, latest: Path) -> None:
        period = latest.parent
        originals = [
            path for each in self.revisions()[period.name] for path in self.originals(each)
        ]

        def is_a_copy(path: Path) -> bool:
            return sha256(path) in (sha256(each) for each in originals if each.name == path.name)

        copies: dict[Path, bytes | None] = {period / path.name: None for path in originals}
        copies |= {period / path.name: path.read_bytes() for path in self.originals(latest)}
        write_files(copies, is_spare=is_a_copy)

    def _move_head(self, latest: Path) -> None:
        record = self.cover(latest)
        head = Link(record.period, record.revision, sha256(latest / DOCUMENT))
        earlier = [_head_file(record.previous, version) for version in range(1, ARCHIVE_FORMAT + 1)]
        write_files(
            {self.folder / HEAD: _head_file(head)},
            is_spare=lambda path: path.read_bytes() in earlier,
        )

    def waiting(self) -> dict[str, Path]:
        """By period, the pages of those that were judged where no PDF could be made."""
        pages = sorted((self.folder / WAITING).glob("[0-9]*.html"))
        return {path.stem: path for path in pages if is_ours(path, WAITING)}

    def set_waiting(self, period: str, html: str | None) -> None:
        """Keep the pages of a period that has no PDF yet, or remove them if `html` is None."""
        if html or period in self.waiting():
            page = self.folder / WAITING / f"{period}.html"
            write_files({page: html.encode() if html else None}, WAITING)

    def unsent(self) -> list[tuple[Path, Path]]:
        """Each marker in the outbox with its revision. One that never landed is dropped."""
        waiting = []
        known = {path for paths in self.revisions().values() for path in paths}
        for marker in sorted((self.folder / OUTBOX).glob("*")):
            if not _REPORT_ID.fullmatch(marker.name):
                continue
            revision = self.folder / marker.read_text()
            if revision in known and self.cover(revision).id == marker.name:
                waiting.append((marker, revision))
            else:
                marker.unlink()
        return waiting


def _in_order(paths: Iterable[Path]) -> list[Path]:
    numbered = [
        (int(found[1]), path) for path in paths if (found := _REVISION.fullmatch(path.name))
    ]
    return [path for _, path in sorted(numbered)]


def _head_file(head: Link | None, version: int = ARCHIVE_FORMAT) -> bytes:
    return as_json({"format": version, "head": head})


def _sync(*folders: Path) -> None:
    """Makes a rename outlast a power cut. Windows has no such call for folders."""
    for folder in folders if os.name == "posix" else ():
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
