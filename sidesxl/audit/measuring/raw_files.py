"""The files behind a report: under neutral labels, and known again by their hashes."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto

from sidesxl.audit.measuring.attack_tests import fingerprint
from sidesxl.audit.record import EARLIER_STATE, Cover, Fetched, RawFile
from sidesxl.errors import NoEvidenceError
from sidesxl.fetch import Receipt
from sidesxl.files import sha256
from sidesxl.model.evidence import OUTSIDE_THE_PERIOD, RowAccount
from sidesxl.model.study import FILE_KEYS, Source, Study
from sidesxl.readers.evidence import A_COPY, matching_files

_ENDINGS = (".toml", ".xlsx", ".xlsm", ".csv", ".tsv", ".json", ".log", ".txt", ".parquet", ".gz")
_REASONS = (
    *(OUTSIDE_THE_PERIOD, "belongs to an attack of an earlier period", "left out by 'only'"),
    *("not an alert", "no disposition", "not run", "label ignored", "id has no label", "weight 0"),
    *("empty", "ruled line", "repeated headings", "note", "totals", "totals or a note", A_COPY),
    *(EARLIER_STATE, "unrelated to any labelled flow", "has no time"),
    *("belongs to a test that did not run", "of another round", "has no recorded outcome"),
    *("during an attack, but on other machines", "damaged"),
)
_CHUNK = 1 << 20


class Fate(Enum):
    """What has become of a raw file since its report."""

    SAME = auto()
    GROWN = auto()
    EXPORTED_ANEW = auto()
    """It spanned several periods, and a larger file with another beginning has taken its place."""
    CHANGED = auto()
    NOT_NEEDED = auto()
    """It has gone or changed, but it held only other periods."""


def labelled_files(sources: Sequence[Source]) -> list[RawFile]:
    """Each file under a label such as "File 2 (.csv)". The first is the study."""
    files = []
    for number, source in enumerate(sources):
        label, ending = f"File {number}" if number else "Study", source.path.suffix.lower()
        name = f"{label} ({ending})" if ending in _ENDINGS else label
        files.append(RawFile(name, source.bytes, source.sha256))
    return files


def fetched_files(sources: Sequence[Source]) -> tuple[Fetched, ...]:
    """What the receipts say of the files that are still as they were fetched."""
    receipts = [Receipt.of(source.path) for source in sources]
    return tuple(
        Fetched(file.name, r.system, r.asked, fingerprint(r.index, r.query), r.counted, r.alerts)
        for file, r in zip(labelled_files(sources), receipts, strict=True)
        if r and r.sha256 == file.sha256
    )


def labelled_rows(
    accounts: Iterable[RowAccount], sources: Sequence[Source], detectors: Mapping[str, str]
) -> list[RowAccount]:
    """What became of each file's rows, under labels and with only known reasons."""
    labels: dict[str, str] = {}
    for source, file in zip(sources, labelled_files(sources), strict=True):
        is_namesake = source.name in labels
        labels[source.name] = f"{labels[source.name]} or {file.name}" if is_namesake else file.name
    rows = []
    for account in accounts:
        reasons: Counter[str] = Counter()
        for reason, count in account.set_aside.items():
            reasons[reason if reason in _REASONS else "for other reasons"] += count
        file_label = labels.get(account.file, "A file")
        detector = detectors.get(account.detector or "")
        rows.append(RowAccount(file_label, account.read, account.used, dict(reasons), detector))
    return rows


def files_needed(files: Sequence[RawFile], rows: Sequence[RowAccount]) -> list[RawFile]:
    """The files less those of other periods, which a pattern such as alerts-*.csv also matches."""
    of_other_periods = {row.file for row in rows if OUTSIDE_THE_PERIOD in row.set_aside}
    of_other_periods -= {row.file for row in rows if row.used}
    return [file for file in files if file.name not in of_other_periods]


def fates(cover: Cover, sources: Sequence[Source]) -> dict[RawFile, Fate]:
    """What has become of each raw file of a report. One that spans periods may be exported anew."""
    hashes, stored = {s.sha256 for s in sources}, {file.sha256 for file in cover.files}
    others = [source for source in sources[1:] if source.sha256 not in stored]
    growing = [row.file for row in cover.rows if OUTSIDE_THE_PERIOD in row.set_aside]
    needed = files_needed(cover.files, cover.rows)

    def fate(file: RawFile) -> Fate:
        if file.sha256 in hashes:
            return Fate.SAME
        larger = [source for source in others if source.bytes > file.bytes]
        if any(_begins_with(source, file) for source in larger):
            return Fate.GROWN
        if larger and file.name in growing:
            return Fate.EXPORTED_ANEW
        return Fate.CHANGED if file in needed else Fate.NOT_NEEDED

    return {file: fate(file) for file in cover.files[1:]}


def named_files(study: Study) -> list[Source]:
    """The study and the raw files that it names, hashed but not read."""
    sections = (study.truth, *(getattr(d, d.kind) for d in study.detectors))
    paths = []
    for pattern in (getattr(section, key, None) for section in sections for key in FILE_KEYS):
        with suppress(NoEvidenceError):
            paths += matching_files(study, pattern) if pattern else []
    return [study.source, *(Source(p.name, sha256(p), p.stat().st_size, p) for p in paths)]


def _begins_with(source: Source, file: RawFile) -> bool:
    digest = hashlib.sha256()
    with source.path.open("rb") as stream:
        for done in range(0, file.bytes, _CHUNK):
            digest.update(stream.read(min(_CHUNK, file.bytes - done)))
    return digest.hexdigest() == file.sha256
