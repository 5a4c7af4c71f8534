"""A PDF's hash of itself, as its file identifier. It shows an edit but cannot stop a forger."""

import hashlib
import io
import logging
import re

from sidesxl.audit.record import EVIDENCE, RESULT, STUDY

_PREFIX = b"sidesxl-sha256-"
UNSEALED = _PREFIX + b"0" * 64
_SEAL = re.compile(re.escape(_PREFIX) + rb"[0-9a-f]{64}")
_END = re.compile(rb"startxref\n\d+\n%%EOF\n")


def sealed(pdf: bytes) -> bytes:
    """The PDF with its own hash in the place of UNSEALED, which has the same length."""
    return pdf.replace(UNSEALED, _PREFIX + hashlib.sha256(pdf).hexdigest().encode())


def sealed_length(pdf: bytes) -> int | None:
    """How much of the file the seal vouches for; a signature may follow. None if it is broken."""
    seal = _SEAL.search(pdf)
    if not (seal and (end := _END.search(pdf, seal.end()))):
        return None
    original = pdf[: end.end()]
    return end.end() if sealed(original.replace(seal[0], UNSEALED)) == original else None


def embedded_files(pdf: bytes) -> dict[str, bytes]:
    """The study, evidence and result under the seal. Raises ValueError or LookupError."""
    from pypdf import PdfReader
    from pypdf.errors import PyPdfError

    if (length := sealed_length(pdf)) is None:
        raise ValueError("The seal does not match.")
    logging.getLogger("pypdf").setLevel(logging.ERROR)
    try:
        attached = PdfReader(io.BytesIO(pdf[:length])).attachments
        return {name: attached[name][0] for name in (STUDY, EVIDENCE, RESULT)}
    except PyPdfError as error:
        raise ValueError("The PDF is malformed.") from error
