"""PAdES signatures through pyHanko, which comes with the [sign] extra.

PAdES is ETSI EN 319 142-1: https://www.etsi.org/deliver/etsi_en/319100_319199/31914201/
"""

import io
import logging
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sidesxl.errors import InputError, MachineError
from sidesxl.files import read_input

PASSWORD_VARIABLE = "SIDESXL_KEY_PASSWORD"
_MAX_KEY_BYTES = 1 << 20


@contextmanager
def _pyhanko() -> Iterator[None]:
    logging.disable()  # It logs a traceback for every untrusted certificate.
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except ImportError as error:
        raise MachineError(
            'Signatures need pyHanko. In the sidesxl folder, run: pip install ".[sign]"'
        ) from error
    finally:
        logging.disable(logging.NOTSET)


def signer(key: Path) -> Callable[[bytes], bytes]:
    """A function that signs a PDF. The key is opened now, so a wrong password stops all work."""
    with _pyhanko():
        from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
        from pyhanko.sign import fields, signers

        password = os.environ.get(PASSWORD_VARIABLE, "").encode() or None
        try:
            opened = signers.SimpleSigner.load_pkcs12_data(
                read_input(key, _MAX_KEY_BYTES), [], password
            )
        except InputError:
            raise
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(
                f"{key.name}: must be a PKCS#12 file, with its password in {PASSWORD_VARIABLE}."
            ) from error

    def sign(pdf: bytes) -> bytes:
        about = signers.PdfSignatureMetadata("Signature", subfilter=fields.SigSeedSubFilter.PADES)
        return signers.sign_pdf(IncrementalPdfFileWriter(io.BytesIO(pdf)), about, opened).getvalue()

    return sign


@dataclass(frozen=True)
class Signature:
    """Who signed, and whether under a certificate that the user gave as trusted."""

    signer: str
    fingerprint: str
    is_trusted: bool


def checked_signature(pdf: bytes, trusted: Sequence[Path]) -> Signature | None:
    """The signature, if it is whole and is the only thing added after the seal."""
    with _pyhanko():
        from pyhanko.keys import load_certs_from_pemder_data
        from pyhanko.pdf_utils.misc import PdfError
        from pyhanko.pdf_utils.reader import PdfFileReader
        from pyhanko.sign.diff_analysis import DEFAULT_DIFF_POLICY, DiffResult
        from pyhanko.sign.validation import SignatureCoverageLevel, validate_pdf_signature
        from pyhanko.sign.validation.settings import KeyUsageConstraints
        from pyhanko_certvalidator import ValidationContext

        roots = []
        for path in trusted:
            try:
                roots += load_certs_from_pemder_data(read_input(path, _MAX_KEY_BYTES))
            except ValueError as error:
                raise InputError(f"{path.name}: must be a certificate in PEM or DER.") from error
        try:
            reader = PdfFileReader(io.BytesIO(pdf))
            (embedded,) = reader.embedded_signatures
            # Judged at the time of signing, or every report would fail once its key expires.
            context = ValidationContext(trust_roots=roots, moment=embedded.self_reported_timestamp)
            # Many certificates that may sign lack the non-repudiation bit.
            may_sign = KeyUsageConstraints(key_usage={"digital_signature", "non_repudiation"})
            status = validate_pdf_signature(embedded, context, key_usage_settings=may_sign)
            added = DEFAULT_DIFF_POLICY.review_file(reader, 0)
        except (PdfError, ValueError, LookupError, TypeError):
            return None
    is_whole = (
        status.intact and status.valid and status.coverage == SignatureCoverageLevel.ENTIRE_FILE
    )
    if not (is_whole and isinstance(added, DiffResult) and reader.total_revisions == 2):
        return None
    certificate = status.signing_cert
    return Signature(certificate.subject.human_friendly, certificate.sha256.hex(), status.trusted)
