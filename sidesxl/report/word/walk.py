"""Each kind of block as Word's paragraphs and tables."""

from dataclasses import dataclass, field, replace
from typing import assert_never

from sidesxl.present.chart_specs import ChartSpec
from sidesxl.present.document import (
    Block,
    Blocks,
    Bullets,
    Caveat,
    Facts,
    Figure,
    Heading,
    Matrix,
    Paragraph,
    Section,
    ShadedGrid,
    SideBySide,
    Signatures,
    SmallPrint,
    Text,
    Together,
    Tone,
    VerdictBox,
)
from sidesxl.present.table import Table
from sidesxl.report.word import tables
from sidesxl.report.word.data_table import data_table
from sidesxl.report.word.markup import Element, colour, keep_with_next, run, w
from sidesxl.report.word.measure import CELL_PADDING, height_of
from sidesxl.report.word.pictures import Pictures, key_runs
from sidesxl.report.word.styles import Style, Styles
from sidesxl.report.word.tables import WordCell

_TONES = {
    Tone.PLAIN: ("14507a", tables.TINT),
    Tone.BAD: ("9b1c1c", "fbeeee"),
    Tone.DOUBTFUL: ("8a6100", "fbf5e4"),
}
"""The ink and the fill of a verdict's box."""
_TEXT_STYLES = {Heading: Style.HEADING, Paragraph: Style.BODY, SmallPrint: Style.NOTE}
_SIDE_BY_SIDE = (0.38, 0.03, 0.59)
_TALLEST_COLUMNS = 350
"""Columns taller than so many points take less room one under the other."""


@dataclass(frozen=True)
class ContentsEntry:
    """A heading, as the contents list it."""

    text: str
    bookmark: str
    is_subsection: bool


@dataclass(frozen=True)
class Walker:
    """Sets blocks in a column of this width, in points."""

    styles: Styles
    pictures: Pictures
    width: float
    is_dense: bool = False
    entries: list[ContentsEntry] | None = field(default_factory=list)
    """The headings so far. None in the memo, whose headings are not listed."""

    def section(self, section: Section, is_subsection: bool = True) -> list[Element]:
        """A section's heading, if it has one, and its blocks."""
        heading = [self._heading(section.heading, is_subsection)] if section.heading else []
        inside = replace(self, is_dense=self.is_dense or section.is_dense)
        content = heading + inside.blocks(section.blocks)
        return _together(content) if section.keep_together else content

    def blocks(self, blocks: Blocks) -> list[Element]:
        """The elements of these blocks, one under another."""
        elements: list[Element] = []
        for block in blocks:
            if isinstance(block, Signatures):
                keep_with_next(elements[-1:])
            elements += self._block(block)
        return elements

    def _block(self, block: Block) -> list[Element]:
        match block:
            case Section():
                return self.section(block)
            case Together():
                return _together(self.blocks(block.blocks))
            case Heading() | Paragraph() | SmallPrint():
                return self._line(_TEXT_STYLES[type(block)], block.text)
            case Caveat():
                return self._line(Style.HEADING, block.heading) + self._line(Style.BODY, block.text)
            case Bullets():
                return self._bullets(block)
            case VerdictBox():
                return self._verdict(block)
            case Facts(rows=()) | Figure(charts=()):
                return []
            case Facts():
                return self._with_gap(tables.facts_table(self.styles, block, self.width))
            case Table():
                return self._table(block) if block else []
            case Figure():
                return self._figure(block)
            case ShadedGrid():
                return self._grid(block)
            case Matrix():
                return self._matrix(block)
            case Signatures():
                lines = [WordCell(self._line(Style.SIGNATURE, label)) for label in block.labels]
                return self._with_gap(self._layout([1 / len(lines)] * len(lines), lines))
            case SideBySide():
                return self._side_by_side(block)
            case _:
                assert_never(block)

    def _line(self, style: Style, text: Text) -> list[Element]:
        return [self.styles.text(style, text)] if text else []

    def _caption(self, text: str) -> list[Element]:
        """A caption that stays with what follows it, whatever the template's style says."""
        keep_with_next(caption := self._line(Style.CAPTION, text))
        return caption

    def _heading(self, text: str, is_subsection: bool) -> Element:
        if self.entries is None:
            return self.styles.text(Style.MEMO_HEADING, text)
        number = len(self.entries) + 1
        self.entries.append(ContentsEntry(text, f"_Toc{900_000 + number}", is_subsection))
        return self.styles.paragraph(
            Style.SUBSECTION if is_subsection else Style.SECTION,
            w("bookmarkStart", id=number, name=self.entries[-1].bookmark),
            run(text),
            w("bookmarkEnd", id=number),
        )

    def _with_gap(self, table: Element, note: Text = "") -> list[Element]:
        """A table and then its note or a gap, since Word joins two tables that touch."""
        if not note:
            return [table, self.styles.paragraph(Style.GAP)]
        keep_with_next(table.tr_lst[-1:])
        return [table, *self._line(Style.NOTE, note)]

    def _layout(
        self, shares: list[float], cells: list[WordCell], may_split: bool = False
    ) -> Element:
        widths = [share * self.width for share in shares]
        return tables.table_of(self.styles, Style.PLAIN_TABLE, widths, [cells], 0, may_split)

    def _narrowed(self, share: float) -> "Walker":
        return replace(self, width=share * self.width - CELL_PADDING)

    def _bullets(self, block: Bullets) -> list[Element]:
        items = [self.styles.text(Style.BULLET, item) for item in block.items]
        if block.is_warning and items:
            items = self._with_gap(
                self._layout([1], [WordCell(items, tables.TINT)], may_split=True)
            )
        return self._line(Style.HEADING, block.heading) + items

    def _verdict(self, block: VerdictBox) -> list[Element]:
        ink, fill = _TONES[block.tone]
        status = self.styles.paragraph(Style.STATUS, run(block.status, colour(ink)))
        content = [
            *([status] if block.status else []),
            self.styles.text(Style.VERDICT, block.sentence),
            *self._narrowed(0.96).blocks(block.blocks),
        ]
        bar, rim = (WordCell([self.styles.paragraph(Style.GAP)], fill) for _ in range(2))
        bar = replace(bar, borders=[tables.border("left", 4, ink)])
        return self._with_gap(self._layout([0.02, 0.96, 0.02], [bar, WordCell(content, fill), rim]))

    def _table(self, table: Table) -> list[Element]:
        title = self._caption(table.title if table.shows_title else "")
        rows = data_table(self.styles, table, self.width, self.is_dense)
        return title + self._with_gap(rows, table.note)

    def _grid(self, grid: ShadedGrid) -> list[Element]:
        key = [each for entry in grid.key for each in (*self.styles.runs(entry), run("    "))]
        return _together(
            [
                *self._caption(grid.title),
                tables.grid_table(self.styles, grid, self.width),
                self.styles.paragraph(Style.KEY, *key),
                *self._line(Style.NOTE, grid.note),
            ]
        )

    def _matrix(self, matrix: Matrix) -> list[Element]:
        key = self.styles.paragraph(Style.KEY, *tables.shade_key(matrix.key))
        keep_with_next([key])
        tiles = tables.matrix_table(self.styles, matrix, self.width)
        return [*self._caption(matrix.title), key, *self._with_gap(tiles, matrix.note)]

    def _chart(self, chart: ChartSpec) -> list[Element]:
        picture = self.styles.paragraph(Style.PICTURE, self.pictures.chart(chart, self.width))
        key = [self.styles.paragraph(Style.KEY, *runs)] if (runs := key_runs(chart)) else []
        return [*self._caption(chart.title), picture, *key]

    def _figure(self, figure: Figure) -> list[Element]:
        if len(figure.charts) == 1:
            return _together(self._chart(figure.charts[0]) + self._line(Style.NOTE, figure.note))
        cells = [WordCell(self._narrowed(0.5)._chart(chart)) for chart in figure.charts]
        cells += [WordCell([self.styles.paragraph(Style.GAP)])] * (len(cells) % 2)
        rows = [cells[start : start + 2] for start in range(0, len(cells), 2)]
        pairs = tables.table_of(self.styles, Style.PLAIN_TABLE, [self.width / 2] * 2, rows)
        # Each row is whole, and a page break may fall between two.
        keep_with_next([pairs], keep=False)
        return self._with_gap(pairs, figure.note)

    def _side_by_side(self, block: SideBySide) -> list[Element]:
        cells = [
            WordCell(self._narrowed(share).blocks(blocks) or [self.styles.paragraph(Style.GAP)])
            for share, blocks in zip(_SIDE_BY_SIDE, (block.left, (), block.right), strict=True)
        ]
        columns = self._layout(list(_SIDE_BY_SIDE), cells, may_split=True)
        if height_of([columns], self.styles, self.width) > _TALLEST_COLUMNS:
            return self.blocks(block.left + block.right)
        return self._with_gap(columns)


def _together(elements: list[Element]) -> list[Element]:
    keep_with_next(elements[:-1])
    return elements
