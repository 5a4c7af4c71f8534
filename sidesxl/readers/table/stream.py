"""A text file, plain or compressed, as blocks of whole lines in UTF-8."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from sidesxl.errors import InputError
from sidesxl.readers.encoding import encoding_of
from sidesxl.readers.table.columns import ROW
from sidesxl.readers.table.threads import one_ahead

BLOCK_BYTES = 8 << 20
MAX_LINE_BYTES = 4 << 20
MAX_UNPACKED_BYTES = 100 << 30
MAX_PACKING_RATIO = 1000
HALF_WRITTEN = "half-written last line"
SYSLOG_TIME = r"[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d|\d{4}-\d\d-\d\dT[\d:.]{8,}(?:Z|[+-][\d:]+)"
SYSLOG = rf"^(?:<\d+>\d? ?)?(?:{SYSLOG_TIME}) "
"""How syslog starts a line: https://www.rfc-editor.org/rfc/rfc3164"""
_SAMPLE_BYTES = 1 << 18

Advance = Callable[[float], None]
"""Told what share of the file has been read."""


def _only_member(raw: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(raw)
    members = [m for m in archive.infolist() if not m.is_dir() and "__MACOSX" not in m.filename]
    if len(members) != 1:
        raise zipfile.BadZipFile(f"it holds {len(members)} files, but must hold one")
    return archive.open(members[0])


_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


def format_suffix(path: Path) -> str:
    """The ending that says what the file holds, under any compression."""
    return (Path(path.stem) if path.suffix.lower() in _UNPACKERS else path).suffix.lower()


def _after_hole(file: IO[bytes]) -> int:
    """Skips the zero bytes that a log starts with when it was rotated while it was open."""
    start = 0
    if file.read(2) == b"\0\0":
        start = 2
        while (piece := file.read(BLOCK_BYTES)) and start < MAX_UNPACKED_BYTES:
            rest = piece.lstrip(b"\0")
            start += len(piece) - len(rest)
            if rest:
                break
    file.seek(start)
    return start


@contextmanager
def _opened(path: Path) -> Iterator[tuple[IO[Any], IO[bytes]]]:
    """The content, as bytes if it is UTF-8 with line feeds; and the file, to measure progress."""
    try:
        unpacker = _UNPACKERS.get(path.suffix.lower(), nullcontext)
        with path.open("rb") as raw, unpacker(raw) as file:
            start = _after_hole(file)
            sample = file.read(_SAMPLE_BYTES)
            file.seek(start)
            if len(sample) == _SAMPLE_BYTES:
                # A sample cut inside a character would look like another encoding.
                sample = sample[: sample.rfind(b"\n") & ~1].rstrip(bytes(range(128, 256))) or sample
            encoding = encoding_of(sample, path.name)
            if encoding == "utf_8" and (b"\n" in sample or b"\r" not in sample):
                yield file, raw
            else:
                with io.TextIOWrapper(file, encoding, errors="replace") as text:
                    yield text, raw
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path.name}: cannot be read ({reason}).") from error


def _utf8(piece: bytes | str) -> bytes:
    return piece.encode() if isinstance(piece, str) else piece


def opening_text(path: Path) -> str:
    """Enough of a file's start to tell its format by."""
    with _opened(path) as (file, _):
        return _utf8(file.read(_SAMPLE_BYTES)).decode("utf-8-sig", "replace")


def blocks_of(
    path: Path, advance: Advance, quote: bytes = b"", in_lines: bool = True
) -> Generator[bytes]:
    """The file in blocks. With `in_lines`, each ends with a line and outside any quoted cell."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
    with _opened(path) as (file, raw):
        size, seen = path.stat().st_size, 0
        while block := _utf8(file.read(BLOCK_BYTES)):
            if in_lines:
                block += _rest_of_record(file, block, quote, path.name)
            if not block.isascii():
                block = decoder.decode(block, final=in_lines).encode()
            yield block
            seen += len(block)
            if seen > min(MAX_UNPACKED_BYTES, MAX_PACKING_RATIO * raw.tell() + (1 << 28)):
                raise InputError(
                    f"{path.name}: unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB or "
                    f"{MAX_PACKING_RATIO} times its size. Group its rows and give a weight."
                )
            advance(raw.tell() / size)


def count_of(byte: bytes, block: bytes) -> int:
    """As `block.count(byte)`, but three times as fast, and other threads run meanwhile."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(byte)))


def _rest_of_record(file: IO[Any], block: bytes, quote: bytes, name: str) -> bytes:
    rest = line = _utf8(file.readline(MAX_LINE_BYTES))
    inside_quotes = (
        bool(quote) and quote in block and (count_of(quote, block) + line.count(quote)) % 2
    )
    while inside_quotes and line and len(rest) < MAX_LINE_BYTES:
        line = _utf8(file.readline(MAX_LINE_BYTES))
        rest += line
        inside_quotes ^= line.count(quote) % 2
    if len(rest) + len(block) - block.rfind(b"\n") > MAX_LINE_BYTES:
        raise InputError(
            f"{name}: has a line longer than {MAX_LINE_BYTES >> 20} MB, or a quotation mark "
            "that is never closed."
        )
    return rest


@one_ahead
def numbered_lines(path: Path, advance: Advance) -> Generator[pl.DataFrame]:
    """The lines in batches, as ROW, `line`, and `unended` for one that is still being written."""
    above = 0
    for block in blocks_of(path, advance):
        frame = pl.read_lines(block, name="line").rechunk().with_row_index(ROW, above + 1)
        above += frame.height
        yield frame.with_columns(unended=(pl.col(ROW) == above) & (not block.endswith(b"\n")))
