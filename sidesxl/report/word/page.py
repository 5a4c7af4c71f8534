"""The paper, and what stands at the head and foot of every page."""

from docx.document import Document as WordFile
from docx.shared import Mm

from sidesxl.present.document import Document, Span
from sidesxl.report.word.markup import TWIPS, Element, field, run, tab, w
from sidesxl.report.word.styles import Style, Styles

_PAPERS_MM = {"A4": (210, 297), "Letter": (215.9, 279.4)}
_MARGINS_MM = {
    "top_margin": 19,
    "bottom_margin": 18,
    "left_margin": 17,
    "right_margin": 17,
    "header_distance": 9,
    "footer_distance": 9,
    "gutter": 0,
}
_SMALLEST_AREA = 200
_LONGEST_RUNNING_TITLE = 90


def text_area(file: WordFile, paper: str) -> tuple[float, float]:
    """The width and height in points of a page's text. Sets any measure that the file lacks."""
    section = file.sections[0]
    if not (section.page_width and section.page_height):
        section.page_width, section.page_height = map(Mm, _PAPERS_MM[paper])
    for name, size in _MARGINS_MM.items():
        if getattr(section, name) is None:
            setattr(section, name, Mm(size))

    def left_of(whole: str, *margins: str) -> float:
        room = getattr(section, whole).pt - sum(abs(getattr(section, m).pt) for m in margins)
        return max(room, _SMALLEST_AREA)

    return (
        left_of("page_width", "left_margin", "right_margin", "gutter"),
        left_of("page_height", "top_margin", "bottom_margin"),
    )


def add_header_and_footer(file: WordFile, styles: Styles, document: Document, width: float) -> None:
    """Adds the classification to every page, and the title and page number unless it has one."""
    section = file.sections[0]
    pairs = [(section.header, section.footer)]
    if section.different_first_page_header_footer:
        pairs.append((section.first_page_header, section.first_page_footer))
    if file.settings.odd_and_even_pages_header_footer:
        pairs.append((section.even_page_header, section.even_page_footer))
    for pair in pairs:
        header, footer = map(_content, pair)
        if marking := document.options.classification:
            header.insert(0, styles.text(Style.MARGIN, (Span(marking),), "center"))
        if not any(map(_numbers_pages, (header, footer))):
            footer.append(_running_foot(styles, document.title, width))
        for margin in (header, footer):
            if not len(margin):
                margin.append(styles.paragraph(Style.MARGIN))


def _content(margin: Element) -> Element:
    is_new = margin.is_linked_to_previous
    root = margin.part.element
    if is_new:
        del root[:]
    return root


def _numbers_pages(margin: Element) -> bool:
    codes = margin.xpath(".//w:instrText/text() | .//w:fldSimple/@w:instr")
    return any("PAGE" in code.upper().split() for code in codes)


def _running_foot(styles: Styles, title: str, width: float) -> Element:
    if len(title) > _LONGEST_RUNNING_TITLE:
        title = title[: _LONGEST_RUNNING_TITLE - 1] + "…"
    count = [run("Page "), *field("PAGE", "1"), run(" of "), *field("NUMPAGES", "1")]
    line = styles.paragraph(Style.MARGIN, run(title), tab(), *count)
    line.pPr.append(w("tabs", w("tab", val="right", pos=round(width * TWIPS))))
    return line
