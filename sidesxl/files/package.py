"""A workbook file as the zip of XML parts that it is.

The format is ECMA-376 Part 2, Open Packaging Conventions:
https://ecma-international.org/publications-and-standards/standards/ecma-376/
"""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sidesxl.errors import InputError

MAX_UNPACKED_BYTES = 1 << 30


def refuse_oversized(package: zipfile.ZipFile, file: str) -> None:
    """Refuse a zip file that would unpack to too much, as even a small one can."""
    if sum(part.file_size for part in package.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{file}: unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB, the limit.")


@contextmanager
def opened_package(content: bytes, file: str) -> Iterator[zipfile.ZipFile]:
    """The zip file, with any damage that is met inside the block as an `InputError`."""
    with read_as_workbook(file), zipfile.ZipFile(io.BytesIO(content)) as package:
        refuse_oversized(package, file)
        yield package


@contextmanager
def read_as_workbook(file: str) -> Iterator[None]:
    """Whatever a damaged file makes a parser raise inside this block becomes one clear error."""
    try:
        yield
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        SyntaxError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        NotImplementedError,
    ) as error:
        raise InputError(
            f"{file}: is not a readable workbook. It may be damaged, locked with a password or in "
            "an older format. Save it from Excel as .xlsx."
        ) from error


def parse(xml: bytes) -> Any:
    """The root element of a part. Entities are not expanded."""
    from lxml import etree

    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))


def links_of(package: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """By its id, the kind and the name of each part that this one uses. "" is the whole file."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    return {
        link.get("Id"): (
            link.get("Type").rpartition("/")[2],
            posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/"),
        )
        for link in (parse(package.read(listing)) if listing in package.namelist() else ())
    }


def main_part(package: zipfile.ZipFile) -> str:
    """The part that lists the sheets and the defined names."""
    return dict(links_of(package, "").values())["officeDocument"]


def sheet_parts(package: zipfile.ZipFile) -> dict[str, str]:
    """Each worksheet's name, and the part that holds it."""
    book = main_part(package)
    links = links_of(package, book)
    found = {}
    for sheet in parse(package.read(book)).iterfind("{*}sheets/{*}sheet"):
        kind, part = links[next(value for key, value in sheet.items() if key.endswith("}id"))]
        if kind == "worksheet":
            found[sheet.get("name")] = part
    return found


def with_parts(content: bytes, parts: Mapping[str, bytes]) -> bytes:
    """A copy of the file in which only these parts differ."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(copy, "w") as target:
        for part in source.infolist():
            data = parts.get(part.filename) or source.read(part)
            target.writestr(part, data, zipfile.ZIP_DEFLATED)
    return copy.getvalue()
