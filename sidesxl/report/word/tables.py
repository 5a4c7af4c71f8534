"""Word's tables, and the blocks that are set as one."""

from collections.abc import Sequence
from dataclasses import dataclass

from sidesxl.present.document import (
    Facts,
    FactsLayout,
    GridCell,
    Matrix,
    Shade,
    ShadedGrid,
    Span,
    Text,
    Tile,
    plain_text,
)
from sidesxl.report.word.markup import TWIPS, Element, colour, keep_with_next, run, shading, w
from sidesxl.report.word.measure import column_needs, roomy_em, shared_out
from sidesxl.report.word.styles import Style, Styles

TINT = "eef3f7"
_TINTS = ("a9c9e2", "fbe3d3", "c6e5d8", "eee4f5", "ecdca0", "dde1e6")
_SHADES = {Shade.GOOD: "d9eee3", Shade.MIXED: "ecbd5e", Shade.BAD: "8c1d18"}
_SIDES = ("top", "left", "bottom", "right")
_MOST_ROWS_TOGETHER = 12


@dataclass(frozen=True)
class WordCell:
    """One cell of a table. Its content is paragraphs and tables, and ends with a paragraph."""

    content: Sequence[Element]
    fill: str = ""
    borders: Sequence[Element] = ()
    span: int = 1
    merge: str = ""
    """Down a column, "restart" and then "continue" join cells."""


def border(side: str, points: float, ink: str, line: str = "single") -> Element:
    """The line along one side of a cell."""
    return w(side, val=line, sz=round(8 * points), space=0, color=ink)


def table_of(
    styles: Styles,
    style: Style,
    widths: Sequence[float],
    rows: Sequence[Sequence[WordCell]],
    headings: int = 0,
    may_split_rows: bool = False,
) -> Element:
    """A table with these widths in points. Its first `headings` rows repeat on every page."""
    twips = [round(width * TWIPS) for width in widths]
    look = w(
        "tblPr",
        w("tblStyle", val=styles.id(style)),
        w("tblW", w=sum(twips), type="dxa"),
        w("tblLayout", type="fixed"),
        w("tblLook", val="0620" if headings else "0600"),
    )
    table = w("tbl", look, w("tblGrid", *(w("gridCol", w=each) for each in twips)))
    for number, cells in enumerate(rows):
        whole = None if may_split_rows else w("cantSplit")
        row, left = w("tr", w("trPr", whole, w("tblHeader") if number < headings else None)), 0
        for cell in cells:
            row.append(_cell(cell, sum(twips[left : left + cell.span])))
            left += cell.span
        table.append(row)
    if not may_split_rows:
        is_short = len(rows) <= _MOST_ROWS_TOGETHER + headings
        keep_with_next(table.tr_lst[: -1 if is_short else headings + 1])
    return table


def _cell(cell: WordCell, twips: int) -> Element:
    look = w(
        "tcPr",
        w("tcW", w=twips, type="dxa"),
        w("gridSpan", val=cell.span) if cell.span > 1 else None,
        w("vMerge", val=cell.merge) if cell.merge else None,
        w("tcBorders", *cell.borders) if cell.borders else None,
        shading(cell.fill) if cell.fill else None,
    )
    return w("tc", look, *cell.content)


def facts_table(styles: Styles, facts: Facts, width: float) -> Element:
    """A Facts block as a table of labels beside their values."""
    are_figures = facts.layout is FactsLayout.FIGURES
    across = 2 if facts.layout is FactsLayout.HEADER else 1
    texts: list[Text] = [
        text
        for label, value in facts.rows
        for text in (label if are_figures else (Span(label),), value)
    ]
    texts += [""] * (-len(texts) % (2 * across))
    rows = [texts[start : start + 2 * across] for start in range(0, len(texts), 2 * across)]
    size = roomy_em(styles, Style.CELL)
    needs = [column_needs("", [*map(plain_text, each)], size) for each in zip(*rows, strict=True)]
    if not are_figures:
        needs[1::2] = [(low, max(high, width / across)) for low, high in needs[1::2]]
    cells = [
        [
            WordCell([styles.text(Style.CELL, text, "right" if are_figures and place else "")])
            for place, text in enumerate(row)
        ]
        for row in rows
    ]
    style = Style.TABLE if are_figures else Style.PLAIN_TABLE
    return table_of(styles, style, shared_out(needs, width), cells)


def grid_table(styles: Styles, grid: ShadedGrid, width: float) -> Element:
    """A ShadedGrid as a table of tinted cells of equal width."""

    def label(text: str, align: str = "center") -> list[Element]:
        return [styles.text(Style.SMALL_CELL, (Span(text),), align)]

    def square(cell: GridCell) -> WordCell:
        return WordCell(
            [styles.text(Style.SMALL_CELL, cell.text, "center")],
            "" if cell.tint is None else _TINTS[cell.tint % len(_TINTS)],
            [border(side, 1.5, "1f2933") for side in _SIDES if cell.is_boxed],
        )

    count = len(grid.column_names)
    rows = [
        [
            WordCell([styles.text(Style.SMALL_CELL, grid.rows_label, "right")], merge="restart"),
            WordCell([styles.text(Style.SMALL_CELL, grid.columns_label, "center")], span=count),
        ],
        [WordCell(label(""), merge="continue"), *(WordCell(label(n)) for n in grid.column_names)],
        *([WordCell(label(name, "right")), *map(square, cells)] for name, cells in grid.rows),
    ]
    return table_of(styles, Style.TABLE, [width / (count + 1)] * (count + 1), rows, headings=2)


def matrix_table(styles: Styles, matrix: Matrix, width: float) -> Element:
    """A Matrix as a table, in which a rule parts the bands and white lines part the tiles."""

    def cell(tile: Tile, is_first: bool, merge: str = "") -> WordCell:
        lines = [tile.text, *([tile.detail] if tile.detail else [])]
        content = [styles.text(Style.SMALL_CELL, line) for line in lines]
        for each in (r for paragraph in content for r in paragraph.r_lst):
            each.get_or_add_rPr().extend(_ink(tile.shade))
        top = border("top", 0.5, "9aa5b1") if is_first else border("top", 1, "ffffff")
        return WordCell(
            content, _SHADES.get(tile.shade, ""), [top, border("left", 1, "ffffff")], 1, merge
        )

    names = [WordCell([styles.text(Style.SMALL_CELL, (Span(n),))]) for n in matrix.column_names]
    rows, band_ends = [names] if names else [], set()
    for band in matrix.bands:
        label = Tile((Span(plain_text(band.label.text)),), band.label.detail)
        for number, tiles in enumerate(band.rows):
            blanks = [Tile("")] * (len(matrix.widths) - 1 - len(tiles))
            first = cell(Tile(""), False, "continue") if number else cell(label, True, "restart")
            rows.append([first, *(cell(tile, not number) for tile in (*tiles, *blanks))])
        band_ends.add(len(rows) - 1)
    widths = [share * width for share in matrix.widths]
    table = table_of(styles, Style.PLAIN_TABLE, widths, rows, headings=1 if names else 0)
    keep_with_next(row for number, row in enumerate(table.tr_lst) if number not in band_ends)
    return table


def shade_key(tiles: Sequence[Tile]) -> list[Element]:
    """Runs that show each shade behind its meaning."""
    runs = []
    for tile in tiles:
        fill = shading(_SHADES[tile.shade]) if tile.shade in _SHADES else None
        runs += [run(f" {plain_text(tile.text)} ", *_ink(tile.shade), fill), run("  ")]
    return runs


def _ink(shade: Shade) -> list[Element]:
    if shade is Shade.EMPTY:
        return [w("i"), colour("52606d")]
    return [colour("ffffff")] if shade is Shade.BAD else []
