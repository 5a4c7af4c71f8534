"""A Document as a Word file: a memo, the contents and the sections. It needs no Pango.

The format is WordprocessingML, in part 1 of ECMA-376:
https://ecma-international.org/publications-and-standards/standards/ecma-376/
"""

import io
import zipfile
from contextlib import nullcontext
from dataclasses import replace
from datetime import date, datetime, time
from pathlib import Path

import docx
from docx.document import Document as WordFile
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from sidesxl.model.study import Study
from sidesxl.present.document import Document, Paragraph, Section, SmallPrint, Span
from sidesxl.present.table import Table
from sidesxl.report.missing_fonts import report_missing
from sidesxl.report.word.markup import (
    TWIPS,
    Element,
    field,
    field_end,
    field_start,
    legal,
    run,
    tab,
    w,
)
from sidesxl.report.word.measure import height_of
from sidesxl.report.word.page import add_header_and_footer, text_area
from sidesxl.report.word.pictures import Pictures
from sidesxl.report.word.styles import Style, Styles
from sidesxl.report.word.template import empty_file, refusing_damage
from sidesxl.report.word.walk import ContentsEntry, Walker
from sidesxl.text.figures import listed

_LONGEST_PROPERTY = 255
_MEMO_PAGES = 1.75
"""Short of two, since heights are estimates and a table that would be split moves on whole."""
_FOR_WORD = (
    '<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:w15="http://schemas.microsoft.com/office/word/2012/wordml">'
    '<mc:Choice Requires="w15"/><mc:Fallback/></mc:AlternateContent>'
)


def document_docx(
    document: Document, template: Path | None = None, logo: Path | None = None
) -> bytes:
    """A Document as a .docx. `template` is the user's Word file, which gives a look but no text."""
    # A template may also be damaged in ways that show only when its styles and page are read.
    with refusing_damage(template) if template else nullcontext():
        file = docx.Document(io.BytesIO(empty_file(template, document.has_contents)))
        styles, pictures = Styles(file), Pictures(file)
        width, height = text_area(file, document.options.paper)
        add_header_and_footer(file, styles, document, width)
    for element in _body(document, Walker(styles, pictures, width), height, logo):
        file.element.body.sectPr.addprevious(element)
    _set_properties(file, document)
    report_missing(pictures.missing_characters, "the Word file's charts")
    return _saved(file)


def study_docx(document: Document, study: Study) -> bytes:
    """A Document as a .docx, with the study's Word template and logo."""
    template, logo = (
        study.path(name) if name else None
        for name in (study.report.word_template, study.report.logo)
    )
    return document_docx(document, template, logo)


def _set_properties(file: WordFile, document: Document) -> None:
    about = file.core_properties
    about.title = legal(document.title)[:_LONGEST_PROPERTY]
    about.author = legal(document.options.organisation or "")
    about.last_modified_by = "sidesxl"
    about.created = about.modified = datetime.combine(document.issued or date.today(), time())


def _saved(file: WordFile) -> bytes:
    """The file's bytes, with no time on its parts, so that the same Document gives the same."""
    dated, undated = io.BytesIO(), io.BytesIO()
    file.save(dated)
    with zipfile.ZipFile(dated) as source, zipfile.ZipFile(undated, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return undated.getvalue()


def _body(document: Document, walker: Walker, height: float, logo: Path | None) -> list[Element]:
    """The memo, the contents and the sections. `height` is that of a page's text, in points."""
    memo, sections = _memo(document, replace(walker, entries=None), height, logo)
    rest = [each for part in sections for each in walker.section(part, False)]
    if document.has_contents and walker.entries:
        rest = [walker.styles.text(Style.CONTENTS_HEADING, "Contents"), *_contents(walker), *rest]
    for opening in rest[:1]:
        next(opening.iter(qn("w:p"))).get_or_add_pPr().pageBreakBefore_val = True
    return memo + rest


def _memo(
    document: Document, walker: Walker, height: float, logo: Path | None
) -> tuple[list[Element], list[Section]]:
    """The memo, with as many of the parts marked for it as fit, and the sections without those."""
    styles, mark = walker.styles, walker.pictures.logo(logo) if logo else None
    kicker = " · ".join(filter(None, (document.kicker, document.options.organisation)))
    sought = document.decision_sought
    memo = [
        *([] if mark is None else [styles.paragraph(Style.PICTURE, mark, align="right")]),
        styles.text(Style.KICKER, kicker),
        styles.text(Style.TITLE, document.title),
        *walker.blocks((Paragraph((Span("Decision sought: "), sought)),) if sought else ()),
        *walker.section(document.first_page),
    ]
    sections = []
    for section in document.sections:
        left = list(section.blocks)
        for place, part in enumerate(left):
            if isinstance(part, Section) and part.in_memo and part.blocks:
                longer = memo + walker.section(replace(part, heading=section.heading))
                if height_of(longer, styles, walker.width) <= _MEMO_PAGES * height:
                    memo, left[place] = longer, _pointer_to(part)
        sections.append(replace(section, blocks=tuple(left)))
    return memo, sections


def _pointer_to(moved: Section) -> SmallPrint:
    titles = [f"“{block.title}”" for block in moved.blocks if isinstance(block, Table)]
    return SmallPrint(f"The memo at the start has {listed(titles) or 'more on this'}.")


def _contents(walker: Walker) -> list[Element]:
    """A field that already lists every heading. The page numbers are left for Word to fill in,
    so that none is ever wrong."""
    lines, number = [], 0
    for entry in walker.entries or ():
        number += not entry.is_subsection
        lines.append(_contents_line(walker, entry, "" if entry.is_subsection else f"{number}. "))
    lines[0][1:1] = map(_only_in_word, field_start(r'TOC \o "1-2" \h \z'))
    lines[-1].append(_only_in_word(field_end()))
    return lines


def _only_in_word(skipped: Element) -> Element:
    """A run that LibreOffice skips. It would not fill in the page numbers inside a TOC field."""
    choice = parse_xml(_FOR_WORD)
    choice[0].extend(list(skipped))
    return w("r", choice)


def _contents_line(walker: Walker, entry: ContentsEntry, number: str) -> Element:
    page = field(rf"PAGEREF {entry.bookmark} \h")
    line = walker.styles.paragraph(
        Style.CONTENTS_SUBSECTION if entry.is_subsection else Style.CONTENTS_SECTION,
        w("hyperlink", run(number + entry.text), tab(), *page, anchor=entry.bookmark),
    )
    stop = w("tab", val="right", leader="dot", pos=round(walker.width * TWIPS))
    line.pPr.append(w("tabs", stop))
    return line
