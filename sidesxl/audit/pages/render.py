"""The audit as a tagged PDF/A-3 that carries its own evidence and its own hash."""

import io
from collections.abc import Collection, Mapping
from datetime import UTC, datetime, time
from functools import partial
from typing import Any

from sidesxl.audit.archive.seal import UNSEALED, sealed
from sidesxl.audit.judging.judgement import Judgement
from sidesxl.audit.pages.outline import audit_document
from sidesxl.audit.record import EVIDENCE, RESULT, STUDY, Cover
from sidesxl.model.result import DetectorResult
from sidesxl.model.study import Study
from sidesxl.report.html import document_html
from sidesxl.report.pdf import load_weasyprint, render_pdf

_DESCRIPTIONS = {
    STUDY: "The policy and assumptions",
    EVIDENCE: "The tests, the daily counts, and the hashes of the raw files",
    RESULT: "The result",
}


def companions_of(
    study: Study,
    judgement: Judgement,
    results: Mapping[str, DetectorResult],
    formats: Collection[str],
) -> tuple[str, dict[str, bytes]]:
    """The pages as HTML, and the further files that `formats` asks for, by name."""
    document = audit_document(judgement, results)
    # A user's own templates can read the study, so they get one with nothing private to print.
    look = document.options.model_copy(
        update={"logo": study.report.logo, "templates": study.report.templates}
    )
    shown = Study(
        document.title,
        judgement.environment,
        (),
        study.ranges,
        look,
        study.source,
        policy=judgement.policy,
    )
    html = document_html(document, "audit.html", shown)
    files = {"report.html": html.encode()} if "html" in formats else {}
    if "xlsx" in formats:
        from sidesxl.excel.workbook.pages.report_sheet import document_workbook

        files["report.xlsx"] = document_workbook(audit_document(judgement, results, in_full=True))
    return html, files


def _finish(is_signed: bool, document: Any, pdf: Any) -> None:
    """Prepare the PDF for signing and for quick reading, just before WeasyPrint writes it."""
    import pydyf

    if is_signed:
        # pyHanko can tell that a signature changed nothing else only if a form was there before.
        pdf.catalog["AcroForm"] = "<</Fields [] /SigFlags 3>>"

    class Unpacked(pydyf.Dictionary):  # type: ignore[misc]
        compressible = False

    # Dictionaries are packed into one stream with the tags of every page, and pypdf parses all of
    # it to reach one. Leaving out those that lead to the attachments makes them quick to read.
    for number, each in enumerate(pdf.objects):
        if isinstance(each, pydyf.Dictionary) and ("Names" in each or "EF" in each):
            pdf.objects[number] = Unpacked(each)
            pdf.objects[number].number = number


def audit_pdf(html: str, evidence: Cover, attachments: dict[str, bytes]) -> bytes:
    """The sealed PDF, not yet signed. Raises MachineError where Pango is missing."""
    weasyprint, made = load_weasyprint(), datetime.combine(evidence.date, time(), UTC)
    attached = [
        weasyprint.Attachment(
            file_obj=io.BytesIO(content),
            name=name,
            description=_DESCRIPTIONS[name],
            created=made,
            modified=made,
            relationship="Data" if name == RESULT else "Source",
        )
        for name, content in attachments.items()
    ]
    return sealed(
        render_pdf(
            html,
            partial(_finish, evidence.is_signed),
            pdf_variant="pdf/a-3a",
            attachments=attached,
            pdf_identifier=UNSEALED,
        )
    )
