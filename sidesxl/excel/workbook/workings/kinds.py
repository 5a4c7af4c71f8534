"""Detection by kind of attack, from the Attacks sheet. A campaign's steps count apart."""

from dataclasses import dataclass
from string import ascii_lowercase, digits

from sidesxl.evaluation.comparing.standing import FEWEST_OF_A_KIND
from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.grid import Grid, GridColumn, spanning
from sidesxl.excel.workbook.texts import folded
from sidesxl.excel.workbook.workings.attack_rows import MISSED, NOT_RUN
from sidesxl.excel.workbook.workings.frame import KEPT, TOP, pick
from sidesxl.excel.workbook.workings.scored import Scored
from sidesxl.model.evidence import NO_CATEGORY
from sidesxl.readers.study import layout

FEWEST_KINDS = 20


@dataclass(frozen=True)
class WeakestKind:
    """For each option, the kind that it catches least among those with enough tests.

    Each column is empty text for an option that has none such, or that met only one kind.
    """

    name: GridColumn
    caught: GridColumn
    tried: GridColumn


@dataclass(frozen=True)
class Kinds:
    """The kinds of attack, how many attacks each has, and how each detector did against it."""

    names: GridColumn
    keys: GridColumn
    """The names as they are matched, after an equals sign."""
    attacks: GridColumn
    rates: Cell
    """A row a kind and a column a detector. Empty text where it met none."""
    rates_together: Cell
    """As `rates`, for each detector together with the one that stays, if one does."""
    weakest_kind: WeakestKind
    are_too_many: Cell


def kinds_of(scored: Scored, detectors: Grid, room: int) -> Kinds:
    """Count the outcomes on Attacks by kind, for up to `room` kinds."""
    attacks, kind_of = scored.attacks, scored.kinds.all
    used = attacks["used"].all
    has_kinds = xl.IF(
        scored.rows.any_there, xl.SUMPRODUCT(used * (attacks["category"].all != "")) > 0, False
    )
    has_kinds = scored.figures.add("The attacks have kinds", has_kinds)
    # One row more than is shown tells whether any kind is left over.
    table = Grid(scored.sheet, TOP, room + 1, left=attacks.next_column + 1)
    first = table.upcoming
    following = [xl.IF(has_kinds, xl.MIN(xl.IF(kind_of > 0, kind_of)), 0)]
    for before in map(first.at, range(room)):
        following.append(xl.IF(before > 0, xl.MIN(xl.IF(kind_of > before, kind_of)), 0))
    table.values("First attack of a new kind", following, array=True)
    found, category = table.where(first > 0), attacks["category"].of(first)
    keys = found.add("Kind", joined("=", folded(category)), "left")
    names = found.add("As typed", xl.IF(category == "", NO_CATEGORY, category), "left")
    count = found.add("Attacks", xl.COUNTIF(kind_of, first))
    # `fill` cannot sort text, so a name's first letters are read as the digits of a fraction.
    letters = (xl.MID(joined(keys, "    "), 2 + at, 1) for at in range(4))
    places = (xl.IFERROR(xl.FIND(letter, f" {digits}{ascii_lowercase}"), 0) for letter in letters)
    order = sum(place / 40**power for power, place in enumerate(places, 1))
    order = table.where(first > 0, 0).add("Its place in the alphabet", order)
    is_of_it = (first.all == xl.TRANSPOSE(kind_of)) * (first.all > 0)

    def block(heading: str, formula: Cell, otherwise: Cell | int | str = 0) -> Cell:
        headings = [f"{heading} no. {n}" for n in range(1, detectors.rows)]
        return spanning(table.add_block(headings, xl.IF(has_kinds, formula, otherwise)))

    def flags(codes: Cell) -> tuple[Cell, Cell]:
        return (codes != "") * (codes != NOT_RUN), (codes != "") * (codes > MISSED)

    def counts(heading: str, criterion: str) -> Cell:
        columns = [
            table.where(has_kinds & (detectors[layout.ATTACKS].at(n) > 0), 0).add_at_once(
                f"{heading} no. {n}",
                (first > 0) * xl.COUNTIFS(kind_of, first, codes.all, criterion),
            )
            for n, codes in enumerate(scored.rows.codes, 1)
        ]
        return spanning(columns)

    # MMULT is slow with many kinds, so it serves only where these plain counts do not.
    caught, met = counts("Caught by", f">{MISSED}"), counts("Met by", f"<>{NOT_RUN}")
    rates = block("Share caught by", xl.IFERROR(caught / met, ""), "")
    (meets, catches), stays = flags(scored.rows.outcomes), pick(detectors[layout.ATTACKS], KEPT) > 0
    kept_meets, kept_catches = flags(xl.INDEX(scored.rows.outcomes, 0, KEPT))
    meets = meets * xl.IF(stays, kept_meets, 1)
    catches = catches + xl.IF(stays, kept_catches, 0) > 0
    caught = xl.IF(stays, xl.MMULT(is_of_it, meets * catches), caught)
    caught = block("With any that stays, caught by", caught)
    met = block("With any that stays, met by", xl.IF(stays, xl.MMULT(is_of_it, meets), met))
    together = block("As a share, for", xl.IFERROR(caught / met, ""), "")
    meets = meets * (catches + (spanning(scored.excused) != 1) > 0)
    met = xl.IF(scored.campaigns.applies, xl.MMULT(is_of_it, meets), met)
    met = block("But for misses after a catch, met by", met)
    tests = scored.repeats.first.all * (1 + attacks.rows) + kind_of
    runs = xl.MMULT(1 * (tests == xl.TRANSPOSE(tests)), meets)
    sizes = block(
        "Squared repeats, for", xl.IF(scored.repeats.applies, xl.MMULT(is_of_it, meets * runs), met)
    )

    row = detectors["row"]
    own = xl.INDEX(caught, 0, row) / xl.INDEX(met, 0, row)
    enough = xl.INDEX(met, 0, row) ** 2 > (FEWEST_OF_A_KIND - 1e-9) * xl.INDEX(sizes, 0, row)
    shares = xl.IF(enough, own + order.all * 1e-7, 2)
    has_several = xl.COUNTIF(xl.INDEX(met, 0, row), ">0") > 1
    at = xl.IF((xl.MIN(shares) < 2) & has_several, xl.MATCH(xl.MIN(shares), shares, 0), 0)
    is_there = has_kinds & (detectors[layout.ATTACKS] > 0)
    at = detectors.where(is_there, 0).add("No. of its weakest kind", at, array=True)
    has_one = detectors.where(at > 0)
    weakest = WeakestKind(
        has_one.add("Its weakest kind", names.of(at), "left"),
        has_one.add("Caught of that kind", xl.INDEX(caught, at, row)),
        has_one.add("Tried of that kind", xl.INDEX(met, at, row)),
    )
    return Kinds(names, keys, count, rates, together, weakest, first.at(room) > 0)
