"""The Document: what a report says and in what order, as a frozen tree of plain blocks.

Each format walks this tree and only lays it out. A new kind of block needs a case in each walker:
`templates/report/blocks.html`, `report/word/walk.py` and `excel/workbook/pages/report_sheet.py`.
Users' own templates read these fields too, so renaming one breaks them.
"""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from sidesxl.model.study import ReportOptions
from sidesxl.present.chart_specs import ChartSpec
from sidesxl.present.table import Table


class Emphasis(StrEnum):
    """How a span stands out from its sentence."""

    BOLD = "bold"
    ITALIC = "italic"
    HASH = "hash"


@dataclass(frozen=True)
class Span:
    """Words of a sentence that are set in bold, in italics or as a hash."""

    text: str
    emphasis: Emphasis = Emphasis.BOLD


Text = str | tuple[str | Span, ...]


def plain_text(text: Text) -> str:
    """A text as one string, without its emphasis."""
    if isinstance(text, str):
        return text
    return "".join(part if isinstance(part, str) else part.text for part in text)


@dataclass(frozen=True)
class Heading:
    """A small heading, which is in no list of contents."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of running text."""

    text: Text


@dataclass(frozen=True)
class SmallPrint:
    """A note in small, grey type."""

    text: Text


@dataclass(frozen=True)
class Bullets:
    """A list, under its heading if it has one. With no items it is left out, heading and all."""

    items: tuple[Text, ...]
    heading: str = ""
    is_warning: bool = False

    def __bool__(self) -> bool:
        return bool(self.items)


class Tone(StrEnum):
    """The colour of a verdict's box."""

    PLAIN = "plain"
    BAD = "bad"
    DOUBTFUL = "doubtful"


@dataclass(frozen=True)
class VerdictBox:
    """The box that gives the verdict. The workbook's other sheets quote its status and sentence."""

    status: str
    sentence: str
    blocks: "Blocks" = ()
    tone: Tone = Tone.PLAIN


@dataclass(frozen=True)
class Caveat:
    """The one warning that matters most. The workbook's other sheets quote it."""

    heading: str
    text: str


class FactsLayout(StrEnum):
    """How the labels and values of a Facts block are set."""

    FIGURES = "figures"
    """Short values, to the right."""
    TERMS = "terms"
    """Bold terms, each with its explanation."""
    HEADER = "header"
    """Two facts to a line, as at the head of a letter."""


@dataclass(frozen=True)
class Facts:
    """A list of labels, each with its value."""

    rows: tuple[tuple[str, Text], ...]
    layout: FactsLayout = FactsLayout.FIGURES


@dataclass(frozen=True)
class Figure:
    """One chart across the page, or several set two to a row, and a note on how to read them."""

    charts: tuple[ChartSpec, ...]
    note: str = ""

    def __bool__(self) -> bool:
        return bool(self.charts)


@dataclass(frozen=True)
class GridCell:
    """One cell of a ShadedGrid. Cells with the same `tint` have the same colour."""

    text: str
    tint: int | None = None
    is_boxed: bool = False


@dataclass(frozen=True)
class ShadedGrid:
    """A map of tinted cells, with a key to what is written in them."""

    title: str
    rows_label: str
    columns_label: str
    column_names: tuple[str, ...]
    rows: tuple[tuple[str, tuple[GridCell, ...]], ...]
    """Each row's name and cells."""
    key: tuple[Text, ...]
    note: str = ""


class Shade(StrEnum):
    """The fill of a tile. The fills differ in greyscale too."""

    NONE = "none"
    GOOD = "good"
    MIXED = "mixed"
    BAD = "bad"
    EMPTY = "empty"


@dataclass(frozen=True)
class Tile:
    """One cell of a Matrix: a few words, and any smaller ones under them."""

    text: Text
    detail: str = ""
    shade: Shade = Shade.NONE


@dataclass(frozen=True)
class Band:
    """The rows of a Matrix that stand beside one label. A row may be short."""

    label: Tile
    rows: tuple[tuple[Tile, ...], ...]


@dataclass(frozen=True)
class Matrix:
    """Bands of shaded tiles, which may run over several pages."""

    title: str
    widths: tuple[float, ...]
    """Shares of the page: first the labels' and then each tile's."""
    column_names: tuple[str, ...]
    """One for each width, or none."""
    bands: tuple[Band, ...]
    key: tuple[Tile, ...]
    note: str = ""


@dataclass(frozen=True)
class Signatures:
    """Lines to sign on, side by side."""

    labels: tuple[str, ...]


@dataclass(frozen=True)
class SideBySide:
    """A narrow column beside a wider one."""

    left: "Blocks"
    right: "Blocks"


@dataclass(frozen=True)
class Together:
    """Blocks that a page break should not part."""

    blocks: "Blocks"


@dataclass(frozen=True)
class Section:
    """Blocks under a heading. A user's template named `<key>.html` takes the place of the blocks.

    A section inside another is a subsection, which the contents list if it has a heading.
    """

    key: str
    heading: str
    blocks: "Blocks"
    keep_together: bool = False
    is_dense: bool = False
    """Its tables are set small and close."""
    needs_charts: bool = False
    """It says nothing without its charts, so a format that has none leaves it out."""
    in_memo: bool = False
    """A Word file moves it to the memo that opens the file, if two pages can hold it. It has no
    heading, and stands there under that of the section around it."""
    detector = ""  # Users' copies of 0.2.0's blocks.html read this.

    @property
    def subsections(self) -> tuple["Section", ...]:
        """The sections directly inside it that have a heading."""
        return tuple(b for b in self.blocks if isinstance(b, Section) and b.heading)


Block = (
    Heading
    | Paragraph
    | SmallPrint
    | Bullets
    | VerdictBox
    | Caveat
    | Facts
    | Table
    | Figure
    | ShadedGrid
    | Matrix
    | Signatures
    | SideBySide
    | Together
    | Section
)
Blocks = tuple[Block, ...]


def blocks(*candidates: Block | None) -> Blocks:
    """The blocks that have something to show: None and an empty table, list or figure do not."""
    return tuple(block for block in candidates if block)


def joined(*sentences: str | None) -> str:
    """The sentences that are not None or empty, with a space between each two."""
    return " ".join(sentence for sentence in sentences if sentence)


@dataclass(frozen=True)
class Document:
    """A whole report: a first page that stands alone, then numbered sections."""

    title: str
    kicker: str
    """The line above the title."""
    first_page: Section
    sections: tuple[Section, ...]
    options: ReportOptions
    has_contents: bool = False
    issued: date | None = None
    """Goes into the file's properties, where the same inputs must give the same file."""
    decision_sought: str = ""
    """What the memo that opens a Word file asks its reader to approve."""

    @property
    def outline(self) -> tuple[tuple[str, str], ...]:
        """The key and the heading of each numbered section."""
        return tuple((section.key, section.heading) for section in self.sections)

    def section(self, key: str) -> Section | None:
        """The first page or the numbered section with this key, or None."""
        return next((s for s in (self.first_page, *self.sections) if s.key == key), None)
