"""The Word file: its structure, the user's template, and what LibreOffice makes of it."""

import io
import json
import re
import subprocess
import sys
import zipfile
from dataclasses import replace

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE as ROLE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader
from test_walkers import DOCUMENT

from sidesxl.errors import InputError
from sidesxl.model.study import ReportOptions
from sidesxl.pipeline import report_document
from sidesxl.present import document as d
from sidesxl.report.word import document_docx

from books import VALIDATOR, needs_libreoffice, needs_validator
from parts import found_in, parts_of
from studies import AWKWARD_NAMES, BANK, BANK_VENDORS, ROOT, trial, write_study

SHORT = d.Document(
    "Title",
    "Kicker",
    d.Section("summary", "", (d.Bullets(("Point",)),)),
    (d.Section("a", "Part", (d.Paragraph("Words"),)),),
    ReportOptions(classification="Restricted"),
    has_contents=True,
)


def opened(content):
    return docx.Document(io.BytesIO(content))


def complex_field(instruction, result):
    marks = [f'<w:r><w:fldChar w:fldCharType="{k}"/></w:r>' for k in ("begin", "separate", "end")]
    code = "".join(f"<w:r><w:instrText>{part}</w:instrText></w:r>" for part in instruction)
    return f"{marks[0]}{code}{marks[1]}<w:r><w:t>{result}</w:t></w:r>{marks[2]}"


def write_letterhead(path, words="Northbank plc"):
    """An old letter with everything in it that must not travel. Each such thing says 'secret'."""
    file, logo = docx.Document(), io.BytesIO()
    Image.new("RGB", (240, 60), "maroon").save(logo, "PNG")
    file.styles["Normal"].font.name = "Georgia"
    file.core_properties.author = "secret author"
    file.add_comment(file.add_paragraph("secret body").runs, "secret comment", "secret reviewer")
    section = file.sections[0]
    section.left_margin, section.different_first_page_header_footer = Mm(30), True
    head = section.first_page_header
    picture = head.paragraphs[0].add_run().add_picture(logo, Mm(40))
    picture._inline.docPr.set("descr", r"C:\Users\secret\logo.png")
    head.add_paragraph(words)
    link = head.part.relate_to("https://secret.example", ROLE.HYPERLINK, is_external=True)
    fetched = head.part.relate_to("file://secret/pixel.png", ROLE.IMAGE, is_external=True)
    (blip,) = head.add_paragraph().add_run().add_picture(logo)._inline.xpath(".//a:blip")
    blip.attrib.clear()
    blip.link = fetched
    traps = (
        f'<w:hyperlink r:id="{link}"><w:r><w:t>Our site</w:t></w:r></w:hyperlink>',
        complex_field(["INCLUDE", "TEXT secret.docx"], "secret result"),
        complex_field(["DDEAUTO secret"], ""),
        r'<w:fldSimple w:instr="FILENAME \p"><w:r><w:t>secret path</w:t></w:r></w:fldSimple>',
        '<w:del w:id="1" w:author="secret"><w:r><w:delText>secret</w:delText></w:r></w:del>',
        '<w:ins w:id="2" w:author="secret"><w:r><w:t>, inserted</w:t></w:r></w:ins>',
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>secret hidden</w:t></w:r>",
    )
    head.part.element.append(parse_xml(f"<w:p {nsdecls('w', 'r')}>{''.join(traps)}</w:p>"))
    number = f"<w:p {nsdecls('w')}>{complex_field(['PAGE'], '2')}</w:p>"
    section.footer.part.element.append(parse_xml(number))
    macros = Part(
        PackURI("/word/vbaProject.bin"), "application/vnd.ms-office.vbaProject", b"secret"
    )
    file.part.relate_to(macros, "http://schemas.microsoft.com/office/2006/relationships/vbaProject")
    file.part.part_related_by(ROLE.SETTINGS).relate_to(
        "file://secret/normal.dotm", f"{ROLE.IMAGE}x", is_external=True
    )
    file.save(path)
    return path


def rewritten(path, change):
    """`change` takes a part's name and content, and gives its new content, or None to drop it."""
    with zipfile.ZipFile(path) as source:
        parts = {name: change(name, source.read(name)) for name in source.namelist()}
    with zipfile.ZipFile(path, "w") as target:
        for name, content in parts.items():
            if content is not None:
                target.writestr(name, content)
    return path


def test_headings_tables_and_charts_are_real(judge):
    document = report_document(judge(BANK_VENDORS, BANK))
    file = opened(content := document_docx(document))
    by_style = {name: [] for name in ("Heading 1", "Heading 2", "toc 1", "Title")}
    for paragraph in file.paragraphs:
        by_style.get(paragraph.style.name, []).append(paragraph.text)
    headings = [heading for _, heading in document.outline]
    assert by_style["Heading 1"] == headings
    assert by_style["toc 1"] == [f"{n}. {heading}\t" for n, heading in enumerate(headings, 1)]
    assert set(by_style["Heading 2"]) == set(BANK_VENDORS)
    root = file.element
    assert root.xpath("//w:hyperlink/@w:anchor") == root.xpath("//w:bookmarkStart/@w:name")
    assert len(root.xpath("//wp:docPr[string-length(@descr) > 20]")) == len(root.xpath("//a:blip"))
    costs = next(t for t in file.tables if "Missed attacks" in [c.text for c in t.rows[0].cells])
    assert ["Bolt", "€140,000", "€192,000"] in [[c.text for c in r.cells[:3]] for r in costs.rows]
    assert costs._tbl.xpath("w:tr[1]/w:trPr/w:tblHeader")
    assert content == document_docx(document)


@settings(max_examples=25)
@given(st.text(max_size=30) | st.sampled_from([*AWKWARD_NAMES, "{ DDEAUTO x }", "\0\x0b\ufffe"]))
def test_any_text_stays_text(text):
    first = d.Section("summary", "", (d.Paragraph(f"[{text}]"),))
    file = opened(document_docx(replace(SHORT, title=text, first_page=first, sections=())))
    assert file.paragraphs[-1].text == "[" + re.sub("[\0-\x1f\ufffe\uffff]", " ", text) + "]"
    assert not file.element.xpath("//w:instrText")


def test_the_memo_takes_marked_sections_while_two_pages_hold_them():
    def marked(word, paragraphs):
        inner = d.Section("inner", "", (d.Paragraph(word),) * paragraphs, in_memo=True)
        return d.Section(word, word.title(), (d.Paragraph("unmarked"), inner))

    sections = (marked("short", 2), marked("long", 200), marked("last", 1))
    texts = [p.text for p in opened(document_docx(replace(SHORT, sections=sections))).paragraphs]
    assert texts[2 : texts.index("Contents")] == [
        "Point",
        "Short",
        "short",
        "short",
        "Last",
        "last",
    ]


def test_a_template_gives_its_look_and_nothing_else(tmp_path):
    content = document_docx(SHORT, write_letterhead(tmp_path / "letter.docx"))
    file = opened(content)
    section = file.sections[0]
    assert (file.styles["Normal"].font.name, round(section.left_margin.mm)) == ("Georgia", 30)
    head = section.first_page_header
    assert [p.text for p in head.paragraphs if p.text] == [
        "Restricted",
        "Northbank plc",
        "Our site, inserted",
    ]
    assert len(head.part.element.xpath(".//a:blip")) == 1
    # Its own page number stands, and ours is added only where it has none.
    assert [p.text for p in section.footer.paragraphs if p.text] == ["2"]
    assert "Page" in section.first_page_footer.paragraphs[-1].text
    assert file.styles["TOC Heading"].element.xpath(".//w:numId/@w:val") == ["0"]
    assert found_in(parts_of("file", content), ["secret", "External", "vba", tmp_path.name]) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda name, xml: xml.replace(b"document.main+xml", b"template.main+xml"),
        lambda name, xml: re.sub(rb"(?s)<w:style .*</w:style>", b"", xml),
        lambda name, xml: re.sub(rb"(?s)<w:sectPr.*</w:sectPr>", b"", xml),
        lambda name, xml: re.sub(
            rb"<Relationship [^>]*(styles|numbering|settings)\.xml./>", b"", xml
        ),
        lambda name, xml: xml.replace(b'"Heading1"', b'"berschrift1"').replace(
            b'"Normal"', b'"Standard"', 1
        ),
    ],
    ids=["dotx", "no styles", "no page", "no parts", "German"],
)
def test_a_template_may_lack_anything(tmp_path, change):
    template = rewritten(write_letterhead(tmp_path / "letter.docx"), change)
    file = opened(document_docx(SHORT, template))
    used = {paragraph.text: paragraph.style.name for paragraph in file.paragraphs}
    assert (used["Part"], used["Point"]) == ("Heading 1", "List Bullet")
    ids = [style.style_id for style in file.styles]
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize(
    "change",
    [
        lambda name, xml: None,
        lambda name, xml: xml[:-40] if name == "word/styles.xml" else xml,
        lambda name, xml: None if "header" in name else xml,
        lambda name, xml: xml.replace(b'w:top="', b'w:top="wide'),
        lambda name, xml: b"<workbook/>" if name == "word/document.xml" else xml,
    ],
)
def test_a_damaged_template_is_refused(tmp_path, change):
    template = rewritten(write_letterhead(tmp_path / "letter.docx"), change)
    with pytest.raises(InputError, match=r"letter\.docx: is not a readable Word file"):
        document_docx(SHORT, template)


def test_the_command_guards_its_template(run, tmp_path):
    study = write_study(tmp_path, BANK_VENDORS, BANK, report={"word_template": "old.docx"})
    write_letterhead(tmp_path / "old.docx", "Letter to ACME, page two")
    debrief = ("report", study, "-o", "out", "--formats", "docx", "--debrief")
    assert "names a bidder" in run(*debrief, "Bolt").err
    assert not (tmp_path / "out").exists()
    assert run(*debrief, "Acme").status == 0
    assert "is an input" in run(*debrief, "Acme", "--word-template", "out/report.docx").err
    assert "Add docx" in run("report", study, "-o", "out", "--word-template", "old.docx").err


def test_it_loads_no_weasyprint(tmp_path):
    code = "import sys; sys.modules['weasyprint'] = None; from sidesxl.cli import main; main()"
    study = write_study(tmp_path, BANK_VENDORS, BANK)
    arguments = ("report", study, "-o", tmp_path, "--formats", "docx")
    subprocess.run([sys.executable, "-c", code, *arguments], check=True, cwd=ROOT)
    assert opened((tmp_path / "report.docx").read_bytes()).tables


@needs_validator
@pytest.mark.parametrize("has_template", [False, True])
def test_the_schema(tmp_path, has_template):
    Image.new("RGB", (60, 20)).save(logo := tmp_path / "logo.jpg")
    template = write_letterhead(tmp_path / "letter.docx") if has_template else None
    document = replace(DOCUMENT, has_contents=True, options=SHORT.options)
    (path := tmp_path / "report.docx").write_bytes(document_docx(document, template, logo))
    checked = subprocess.run([VALIDATOR, path], capture_output=True, check=False)
    assert json.loads(checked.stdout)["errors"] == []


@needs_libreoffice
def test_the_memo_has_two_pages_and_the_contents_are_right(judge, tmp_path):
    crowd = {
        f"Vendor {n} Advanced Network Threat Detection Platform": trial(20 + n, 40, 200 * n, 14)
        for n in range(20)
    }
    paths = [tmp_path / "few.docx", tmp_path / "many.docx"]
    for path, detectors in zip(paths, (BANK_VENDORS, crowd), strict=True):
        path.write_bytes(document_docx(report_document(judge(detectors, BANK))))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ("soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path)
    subprocess.run([*convert, *paths], check=True, capture_output=True)
    for path in paths:
        pages = [page.extract_text() for page in PdfReader(path.with_suffix(".pdf")).pages]
        assert pages[2].startswith("Contents") or "\nContents" in pages[2]
        assert f"Page 3 of {len(pages)}" in pages[2]
        entries = re.findall(r"(?m)^(\d+)\. (.*?)\.{3,} ?(\d+)$", pages[2])
        assert len(entries) >= 7
        for number, heading, page in entries:
            assert re.search(rf"(?m)^{number}\.\s*{heading}$", pages[int(page) - 1])
