"""Run as a script: sidesxl with an audit's PDF left blank, so that the rest runs with no Pango."""

import io
from types import SimpleNamespace

from pypdf import PdfWriter

from sidesxl.audit.pages import render
from sidesxl.cli import main


def blank_pdf(html, finisher, attachments, pdf_identifier, **_):
    writer = PdfWriter()
    writer.add_blank_page(595, 842)
    for each in attachments:
        writer.add_attachment(each.name, each.file_obj.read())
    writer.pdf_header = b"%PDF-1.7\n%" + pdf_identifier
    writer.write(content := io.BytesIO())
    return content.getvalue()


if __name__ == "__main__":
    render.load_weasyprint = lambda: SimpleNamespace(Attachment=SimpleNamespace)
    render.render_pdf = blank_pdf
    main()
