"""Bytes to text, for everything that a person may have saved from Notepad or Excel."""

from charset_normalizer import from_bytes

from sidesxl.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def encoding_of(sample: bytes, file: str) -> str:
    """The first of UTF-8, UTF-16 and Windows text that fits these bytes.

    The library's own ranking would take a lone − in UTF-8 for Windows text.
    """
    fitting = [match.encoding for match in from_bytes(sample, cp_isolation=_ENCODINGS, threshold=9)]
    if not fitting:
        raise InputError(f"{file}: is not text. Save it as UTF-8.")
    return min(fitting, key=_ENCODINGS.index)
