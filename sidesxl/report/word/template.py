"""An empty Word file, with the look of the user's own if there is one.

Only what is listed here is taken from a template. Its text, macros, comments, properties and links
stay behind, since the report may go to people outside the organisation.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from docx.opc.constants import CONTENT_TYPE as TYPE
from docx.opc.constants import RELATIONSHIP_TYPE as ROLE
from docx.opc.oxml import serialize_part_xml
from docx.opc.package import OpcPackage
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsmap, qn
from docx.oxml.parser import parse_xml
from lxml import etree
from lxml.etree import LxmlError

from sidesxl.errors import InputError
from sidesxl.files import read_input
from sidesxl.report.word.markup import Element, w
from sidesxl.report.word.styles import OUR_STYLES

MAX_TEMPLATE_BYTES = 20 << 20
MAX_UNPACKED_BYTES = 100 << 20
_LOOK = (ROLE.STYLES, ROLE.NUMBERING, ROLE.THEME, ROLE.FONT_TABLE)
_MEDIA = (ROLE.IMAGE, ROLE.FONT)
_PAGE = ("pgSz", "pgMar", "pgBorders", "titlePg")
_SETTINGS = ("embedTrueTypeFonts", "mirrorMargins", "evenAndOddHeaders")
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError, LookupError, ValueError),
    *(TypeError, AttributeError, RuntimeError, LxmlError),
)
_LINK = f"{{{nsmap['r']}}}"
_REMOVED = (
    *("w:del", "w:moveFrom", "w:altChunk", "w:subDoc", "w:control", "w:dataBinding"),
    *("w:placeholder", "w:bookmarkStart", "w:bookmarkEnd", "w:permStart", "w:permEnd"),
    *("w:commentRangeStart", "w:commentRangeEnd", "w:commentReference", "w:footnoteReference"),
    *("w:endnoteReference", "w:r[w:rPr/w:vanish]", "w:object", "a:hlinkClick", "a:hlinkHover"),
)
_UNWRAPPED = ("w:hyperlink", "w:ins", "w:moveTo")
_ADDRESSES = ("href", "althref", "src")
_LABELS = ("name", "descr", "title", "alt")
_PATH = re.compile(r"\\|\S/\S|\w\.(png|jpe?g|gif|svg|emf|wmf|bmp|tiff?)\b", re.IGNORECASE)
_HARMLESS_FIELDS = {"PAGE", "NUMPAGES", "SECTIONPAGES", "DATE", "TIME"}
_FIELDS_KEPT_AS_TEXT = {"HYPERLINK", "DOCPROPERTY"}


def empty_file(template: Path | None, updates_fields: bool) -> bytes:
    """A .docx with no text. It has styles, numbering and settings, whatever the template had."""
    section, settings = w("sectPr"), w("settings")
    parts: list[tuple[str, Part, str]] = []
    if template:
        with refusing_damage(template):
            source = _main_part(template)
            section = _page_of(source)
            used = set(section.xpath("*/@r:id"))
            copies: dict[Part, Part] = {}
            for id, link in source.rels.items():
                if not link.is_external and (link.reltype in _LOOK or _is_margin(link, used)):
                    parts.append((link.reltype, _copied(link.target_part, copies), id))
            settings.extend(_settings_of(source))
    if updates_fields:
        settings.append(w("updateFields", val="true"))
    current = {"name": "compatibilityMode", "uri": "http://schemas.microsoft.com/office/word"}
    settings.append(w("compat", w("compatSetting", **current, val=15)))
    return _packed(section, settings, parts)


def letterhead_text(template: Path) -> str:
    """Every word that a report would take from the template's headers and footers."""
    links = _opened(empty_file(template, updates_fields=False)).rels.values()
    margins = [link for link in links if link.reltype in (ROLE.HEADER, ROLE.FOOTER)]
    roots = [parse_xml(link.target_part.blob) for link in margins]
    return "\n".join(
        "".join(each.xpath(".//w:t/text() | .//@descr | .//@alt | .//@string"))
        for root in roots
        for each in root.iter(qn("w:p"))
    )


@contextmanager
def refusing_damage(template: Path) -> Iterator[None]:
    """Whatever a damaged file makes a parser raise inside this block becomes one clear error."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{template.name}: is not a readable Word file. It may be damaged, locked with a "
            "password or in another format. Save it from Word as a Word Document (.docx)."
        ) from error


def _opened(content: bytes) -> Part:
    return OpcPackage.open(io.BytesIO(content)).main_document_part


def _main_part(template: Path) -> Part:
    content = read_input(template, MAX_TEMPLATE_BYTES)
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        if sum(part.file_size for part in packed.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{template.name}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB."
            )
    return _opened(content)


def _is_margin(link: Element, used: set[str]) -> bool:
    return link.reltype in (ROLE.HEADER, ROLE.FOOTER) and link.rId in used


def _page_of(source: Part) -> Element:
    """The paper, margins and headers of the last section, since an earlier one may be a cover."""
    root = parse_xml(source.blob)
    if root.tag != qn("w:document"):
        raise ValueError("It is another kind of Office file.")
    sections = root.xpath("w:body/w:p/w:pPr/w:sectPr | w:body/w:sectPr")
    references = {
        (each.tag, each.get(qn("w:type"))): each
        for section in sections
        for each in section.xpath("w:headerReference | w:footerReference")
    }
    for each in references.values():
        if source.rels[each.rId].is_external:
            raise ValueError("A header lies outside the file.")
    page = [section.find(qn(f"w:{name}")) for section in sections[-1:] for name in _PAGE]
    section = w("sectPr", *references.values(), *page)
    _clean(section, {each.rId for each in references.values()})
    return section


def _settings_of(source: Part) -> list[Element]:
    links = [link for link in source.rels.values() if link.reltype == ROLE.SETTINGS]
    roots = [parse_xml(link.target_part.blob) for link in links if not link.is_external]
    return [each for root in roots for name in _SETTINGS for each in root.findall(qn(f"w:{name}"))]


def _copied(part: Part, copies: dict[Part, Part]) -> Part:
    """A clean copy of a part, with the pictures and fonts that it still uses."""
    media = {
        id: link
        for id, link in part.rels.items()
        if link.reltype in _MEDIA and not link.is_external
    }
    root = parse_xml(part.blob)
    used = _clean(root, set(media))
    copy = Part(part.partname, part.content_type, serialize_part_xml(root))
    for id in sorted(used):
        target = media[id].target_part
        name = PackURI(f"/word/media/own{len(copies)}.{target.partname.ext}")
        copies.setdefault(target, Part(name, target.content_type, target.blob))
        copy.load_rel(media[id].reltype, copies[target], id)
    return copy


def _packed(section: Element, settings: Element, parts: list[tuple[str, Part, str]]) -> bytes:
    """The bytes of an empty .docx. `parts` are the template's, each with its role and its id."""
    body = serialize_part_xml(w("document", w("body", section)))
    main = Part(PackURI("/word/document.xml"), TYPE.WML_DOCUMENT_MAIN, body)
    for role, part, id in parts:
        main.load_rel(role, part, id)
    for role, name, kind, root in (
        (ROLE.STYLES, "styles", TYPE.WML_STYLES, parse_xml(OUR_STYLES.read_bytes())),
        (ROLE.NUMBERING, "numbering", TYPE.WML_NUMBERING, w("numbering")),
        (ROLE.SETTINGS, "settings", TYPE.WML_SETTINGS, settings),
    ):
        if not any(role == own for own, _, _ in parts):
            main.relate_to(Part(PackURI(f"/word/{name}.xml"), kind, serialize_part_xml(root)), role)
    package, content = OpcPackage(), io.BytesIO()
    package.relate_to(main, ROLE.OFFICE_DOCUMENT)
    package.save(content)
    return content.getvalue()


def _clean(root: Element, media: Collection[str]) -> set[str]:
    """Takes out of a part whatever runs, fetches, or tells of its author's computer.

    `media` are the ids of what it may refer to. Returns those that it still refers to.
    """
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    _remove(_found(root, " | ".join(f".//{path}" for path in _REMOVED)))
    for element in _found(root, " | ".join(f".//{path}" for path in _UNWRAPPED)):
        _unwrap(element)
    _remove(_found(root, ".//*[@w:author] | .//w:moveFromRangeEnd | .//w:moveToRangeEnd"))
    _flatten_fields(root)
    for element in list(root.iter(etree.Element)):
        _clean_attributes(element, media)
    return {
        value
        for element in root.iter(etree.Element)
        for key, value in element.items()
        if key.startswith(_LINK) and value in media
    }


def _found(root: Element, path: str) -> list[Element]:
    return etree.XPath(path, namespaces=nsmap)(root)


def _remove(elements: Iterable[Element]) -> None:
    for element in elements:
        if (parent := element.getparent()) is not None:
            parent.remove(element)


def _unwrap(element: Element) -> None:
    for child in list(element):
        element.addprevious(child)
    _remove([element])


def _clean_attributes(element: Element, media: Collection[str]) -> None:
    for key, value in element.items():
        name = etree.QName(key).localname
        if key.startswith(_LINK) and value and value not in media:
            is_also_inside = any(each in media for each in element.values())
            if is_also_inside:
                del element.attrib[key]
            else:
                _remove([next(element.iterancestors(qn("w:r")), element)])
        elif name in _ADDRESSES and not key.startswith(_LINK):
            del element.attrib[key]
        elif name in _LABELS and not element.tag.startswith(qn("w:")) and _PATH.search(value):
            element.set(key, "Picture")


@dataclass
class _Field:
    instruction: str = ""
    code: list[Element] = field(default_factory=list)
    result: list[Element] | None = None

    def flatten(self) -> None:
        kind = _kind(self.instruction)
        if kind not in _HARMLESS_FIELDS:
            _remove(self.code if kind in _FIELDS_KEPT_AS_TEXT else self.code + (self.result or []))


def _kind(instruction: str) -> str:
    return "".join(instruction.upper().split()[:1])


def _flatten_fields(root: Element) -> None:
    """Removes all fields but page numbers and dates, since one can run code or print a path."""
    for simple in _found(root, ".//w:fldSimple"):
        kind = _kind(simple.get(qn("w:instr"), ""))
        if kind in _FIELDS_KEPT_AS_TEXT:
            _unwrap(simple)
        elif kind not in _HARMLESS_FIELDS:
            _remove([simple])
    open_fields: list[_Field] = []
    for piece in _found(root, ".//w:r/*[not(self::w:rPr)]"):
        mark = piece.get(qn("w:fldCharType"))
        if mark == "begin":
            open_fields.append(_Field())
        if not open_fields:
            continue
        *outer, inner = open_fields
        for each in outer if mark else open_fields:
            (each.code if each.result is None else each.result).append(piece)
        if mark:
            inner.code.append(piece)
        if piece.tag == qn("w:instrText"):
            inner.instruction += piece.text or ""
        elif mark == "separate":
            inner.result = []
        elif mark == "end":
            open_fields.pop().flatten()
    for unfinished in open_fields:
        _remove(unfinished.code)
