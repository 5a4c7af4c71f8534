"""Detection by kind of attack, from the Attacks sheet."""

from dataclasses import dataclass

from sidesxl.evaluation.comparing.standing import FEWEST_OF_A_KIND
from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.workbook.workings.frame import TOP, position
from sidesxl.excel.workbook.workings.scored import CAUGHT, NOT_RUN, Scored
from sidesxl.model.evidence import NO_CATEGORY
from sidesxl.readers.study import layout

FEWEST_KINDS = 20


@dataclass(frozen=True)
class Kinds:
    """The kinds of attack, how many attacks each has, and how each detector did against it."""

    names: GridColumn
    attacks: GridColumn
    rates: Cell
    """A row a kind and a column a detector. Empty text where it met none."""
    weakest: GridColumn
    """For each option, the least of its rates; 1 if it has none."""
    blind_to: GridColumn
    """For each option, a kind that it met several times and never caught."""
    are_too_many: Cell
    weakest_kind: "WeakestKind"


@dataclass(frozen=True)
class WeakestKind:
    """For each option, the kind that it catches least among those with enough tests.

    Each column is empty text for an option that has none such, or that met only one kind.
    """

    name: GridColumn
    caught: GridColumn
    tried: GridColumn


def kinds_of(scored: Scored, detectors: Grid, room: int) -> Kinds:
    """Count the outcomes on Attacks by kind, for up to `room` kinds."""
    attacks, sheet = scored.attacks, scored.attacks.sheet
    used, kind = attacks["used"].all, joined("=", attacks["category"].all)
    has_kinds = scored.category_column > 0
    # One row more than is shown tells whether any kind is left over.
    table = Grid(sheet, TOP, room + 1, left=attacks.next_column + 1)
    keys, firsts = table.upcoming.after(1), []
    for index in range(table.rows):
        is_new = used * (xl.SUMPRODUCT(1 * (attacks["category"].all != "")) > 0)
        for earlier in range(index):
            is_new *= kind != keys.at(earlier)
        firsts.append(xl.IF(has_kinds, position(is_new), 0))
    first = table.values("First attack of a new kind", firsts, array=True)
    found = table.where(first > 0)
    found.add("Kind", joined("=", attacks["category"].of(first)), "left")
    typed = xl.INDEX(scored.pasted.area, scored.pasted.heading_row + first, scored.category_column)
    names = found.add("As typed", xl.IF(keys == "=", NO_CATEGORY, xl.TRIM(typed)), "left")
    count = found.add("Attacks", xl.SUMPRODUCT(used * (kind == keys)))

    size, left, outcomes = (table.rows, detectors.rows - 1), table.next_column, scored.outcomes
    is_of_it = (keys.all == xl.TRANSPOSE(kind)) * xl.TRANSPOSE(used)
    blocks = []
    for heading, which in (
        ("Met", (outcomes != NOT_RUN) * (outcomes != "")),
        ("Caught", 1 * (outcomes == CAUGHT)),
    ):
        sheet.put_row(
            TOP - 1,
            left,
            [f"{heading} by no. {n}" for n in range(1, detectors.rows)],
            "heading right",
        )
        blocks.append(
            sheet.put_array(TOP, left, size, xl.IF(first.at(0) > 0, xl.MMULT(is_of_it, which), 0))
        )
        left += size[1]
    met, caught = blocks
    sheet.put_row(
        TOP - 1,
        left,
        [f"Share caught by no. {n}" for n in range(1, detectors.rows)],
        "heading right",
    )
    rates = sheet.put_array(TOP, left, size, xl.IF(met > 0, caught / met, ""))

    row, is_there = detectors["row"], detectors[layout.ATTACKS] > 0
    own = xl.INDEX(rates, 0, row)
    weakest = detectors.where(is_there, 1).add("Detection of its weakest kind", xl.MIN(1, own))
    never = position((xl.INDEX(met, 0, row) >= FEWEST_OF_A_KIND) * (xl.INDEX(caught, 0, row) == 0))
    never = detectors.where(is_there, 0).add(
        "No. of a kind that it never caught", never, array=True
    )
    blind_to = detectors.where(never > 0).add("That kind", names.of(never), "left")
    tried, hits = xl.INDEX(met, 0, row), xl.INDEX(caught, 0, row)
    shares = xl.IF(tried >= FEWEST_OF_A_KIND, hits / tried, 2)
    at = xl.IF((xl.MIN(shares) < 2) & (xl.COUNT(own) > 1), xl.MATCH(xl.MIN(shares), shares, 0), 0)
    at = detectors.where(is_there, 0).add("No. of its weakest kind", at, array=True)
    has_one = detectors.where(at > 0)
    least = WeakestKind(
        has_one.add("Its weakest kind", names.of(at), "left"),
        has_one.add("Caught of that kind", xl.INDEX(caught, at, row)),
        has_one.add("Tried of that kind", xl.INDEX(met, at, row)),
    )
    return Kinds(names, count, rates, weakest, blind_to, first.at(room) > 0, least)
