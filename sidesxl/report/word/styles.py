"""The styles that a report uses. A template's own take the place of ours, by name."""

from enum import StrEnum

from docx.document import Document as WordFile
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from sidesxl.files import TEMPLATES
from sidesxl.present.document import Emphasis, Text
from sidesxl.report.word.markup import Element, run, w

OUR_STYLES = TEMPLATES / "word" / "styles.xml"


class Style(StrEnum):
    """The styles of templates/word/styles.xml, by names that every language of Word shares."""

    BODY = "Body Text"
    TITLE = "Title"
    KICKER = "Report Kicker"
    SECTION = "heading 1"
    SUBSECTION = "heading 2"
    HEADING = "heading 3"
    MEMO_HEADING = "Report Memo Heading"
    CONTENTS_HEADING = "TOC Heading"
    CONTENTS_SECTION = "toc 1"
    CONTENTS_SUBSECTION = "toc 2"
    CAPTION = "caption"
    BULLET = "List Bullet"
    NOTE = "Report Note"
    KEY = "Report Key"
    STATUS = "Report Status"
    VERDICT = "Report Verdict"
    PICTURE = "Report Picture"
    SIGNATURE = "Report Signature"
    GAP = "Report Gap"
    CELL = "Report Table Text"
    SMALL_CELL = "Report Table Small"
    MARGIN = "Report Margin"
    TABLE = "Report Table"
    PLAIN_TABLE = "Report Layout"
    STRONG = "Strong"
    EMPHASIS = "Emphasis"
    HASH = "Report Hash"
    INTERVAL = "Report Interval"


_EMPHASES = {
    Emphasis.BOLD: Style.STRONG,
    Emphasis.ITALIC: Style.EMPHASIS,
    Emphasis.HASH: Style.HASH,
}


class Styles:
    """A file's styles, once those that it lacked have been added."""

    def __init__(self, file: WordFile) -> None:
        self._root = file.styles.element
        self._add_missing()
        self._named = {_name(style): style for style in self._root.style_lst}
        self._by_id = {style.styleId: style for style in self._root.style_lst}
        numbering = file.part.numbering_part.element
        lists = {
            Style.BULLET: _new_list(numbering, "bullet", "•", 240),
            Style.SECTION: _new_list(numbering, "decimal", "%1.", 480),
        }
        for style, number in lists.items():
            if self.inherited(self.id(style), "w:pPr/w:numPr") is None:
                self._number(self.id(style), number)

    def id(self, style: Style) -> str:
        """The id that this file gives a style."""
        return self._named[style.lower()].styleId

    def inherited(self, id: str | None, path: str) -> Element | None:
        """A property of a style, or else of those that it is based on, or of the defaults."""
        # A damaged file's styles may be based on each other in a ring.
        for _ in self._by_id:
            if (style := self._by_id.get(id)) is None:
                break
            if found := style.xpath(path):
                return found[0]
            id = style.basedOn_val
        return next(iter(self._root.xpath(f"w:docDefaults/*/{path}")), None)

    def paragraph(self, style: Style, *content: Element, align: str = "") -> Element:
        """A paragraph in a style, which holds these runs, fields and bookmarks."""
        look = w("pPr", w("pStyle", val=self.id(style)), w("jc", val=align) if align else None)
        return w("p", look, *content)

    def text(self, style: Style, text: Text, align: str = "") -> Element:
        """A paragraph in a style, which holds this text."""
        return self.paragraph(style, *self.runs(text), align=align)

    def runs(self, text: Text) -> list[Element]:
        """A run for each part of a text, in the character style of its emphasis."""
        return [
            run(part) if isinstance(part, str) else self.run(_EMPHASES[part.emphasis], part.text)
            for part in ((text,) if isinstance(text, str) else text)
        ]

    def run(self, style: Style, text: str) -> Element:
        """A run of text in a character style."""
        return run(text, w("rStyle", val=self.id(style)))

    def _number(self, id: str, number: int) -> None:
        """Ties a style to a list, but not those based on it, such as the contents' heading."""
        for style in self._root.style_lst:
            if id in (style.styleId, style.basedOn_val) and not style.xpath("w:pPr/w:numPr"):
                own = w("numId", val=number if style.styleId == id else 0)
                style.get_or_add_pPr().get_or_add_numPr().append(own)

    def _add_missing(self) -> None:
        ids = {_name(style): style.styleId for style in self._root.style_lst}
        ours = parse_xml(OUR_STYLES.read_bytes()).findall(qn("w:style"))
        renamed = {}
        for style in ours:
            id = style.styleId
            while id in ids.values():
                id += "0"
            renamed[style.styleId] = ids.get(_name(style), id)
        for style in ours:
            if _name(style) not in ids:
                style.styleId = renamed[style.styleId]
                for link in style.xpath("w:basedOn | w:next"):
                    link.set(qn("w:val"), renamed[link.get(qn("w:val"))])
                self._root.append(style)


def _name(style: Element) -> str:
    return (style.name_val or "").lower()


def _new_list(numbering: Element, form: str, label: str, indent: int) -> int:
    """Adds a list of one level, and gives its number."""
    taken = numbering.xpath("w:abstractNum/@w:abstractNumId")
    id = 1 + max(map(int, taken), default=0)
    level = w(
        "lvl",
        w("start", val=1),
        w("numFmt", val=form),
        w("lvlText", val=label),
        w("pPr", w("ind", left=indent, hanging=indent)),
        ilvl=0,
    )
    numbering.insert(
        len(numbering.xpath("w:numPicBullet | w:abstractNum")),
        w("abstractNum", level, abstractNumId=id),
    )
    return numbering.add_num(id).numId
