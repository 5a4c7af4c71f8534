"""About how much of a page a block takes, in lines of the body text.

Pages are cut to fit before they are set, so that their type need not shrink.
"""

from collections.abc import Iterable
from math import ceil

from sidesxl.present.document import (
    Block,
    Bullets,
    Facts,
    Matrix,
    Paragraph,
    Signatures,
    SmallPrint,
    Text,
    VerdictBox,
    plain_text,
)
from sidesxl.present.table import Table

LINES_A_PAGE = 59
_LETTERS_A_LINE, _LETTERS_A_HEADLINE, _LETTERS_A_ROW = 120, 76, 105
_LONGEST_UNBROKEN_CELL = 18


def lines_of(blocks: Iterable[Block]) -> float:
    """The height of the blocks in lines, erring on the long side."""
    return sum(map(_of_a_block, blocks))


def _of_a_block(block: Block) -> float:
    match block:
        case Table():
            return _of_a_table(block)
        case VerdictBox():
            return 3 + 1.3 * _wrapped(block.sentence, _LETTERS_A_HEADLINE) + lines_of(block.blocks)
        case Bullets():
            return 0.5 + 1.8 * bool(block.heading) + sum(map(_wrapped, block.items))
        case Paragraph() | SmallPrint():
            return 0.5 + _wrapped(block.text)
        case Facts():
            return 1 + sum(_wrapped(text, _LETTERS_A_LINE // 2) for _, text in block.rows) * 0.7
        case Matrix():
            return 5
        case Signatures():
            return 3.5
    raise TypeError(f"The height of a {type(block).__name__} is not known.")


def _wrapped(text: Text, letters: float = _LETTERS_A_LINE) -> int:
    return max(ceil(len(plain_text(text)) / letters), 1)


def _of_a_table(table: Table) -> float:
    """A table's height. Short cells are never broken, and long ones share the width left."""
    rows = [[text for text, _ in row] for row in table.shown()]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    fixed = sum(width for width in widths if width <= _LONGEST_UNBROKEN_CELL)
    share = (_LETTERS_A_ROW - fixed) / max(sum(widths) - fixed, 1)
    room = [max(width * share, _LONGEST_UNBROKEN_CELL) for width in widths]
    # Where even the short cells do not fit side by side, they are broken after all.
    least = 1 + (sum(min(max(w, 6), _LONGEST_UNBROKEN_CELL) + 1.5 for w in widths) > _LETTERS_A_ROW)
    body = sum(0.25 + 0.97 * max(least, *map(_wrapped, row, room)) for row in rows)
    note = _wrapped(table.note) if table.note else 0
    return 1.2 + least + table.shows_title + body + note
