"""Each bid's figure or mark on each criterion, on cells."""

from functools import reduce
from operator import add

from sidesxl.excel.formula.cell import Cell, joined
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook.tender.bids_tests import Known, OwnTests
from sidesxl.excel.workbook.tender.lists import Criteria, Marks
from sidesxl.excel.workbook.tender.whole_columns import WholeColumns, across, as_number, product
from sidesxl.excel.workbook.texts import matched
from sidesxl.excel.workbook.workings.frame import TOP
from sidesxl.excel.workbook.workings.judged import Judged


def criterion_figures(
    work: WholeColumns, criteria: Criteria, marks: Marks, judged: Judged, tests: OwnTests
) -> Known:
    """Each bid's figures, and whether each is known, with a column for each criterion."""
    row, numbers, is_overall = (
        work.table["row"].spread,
        criteria.listing.row,
        criteria.category == "",
    )

    def marked(cells: Cell) -> Cell:
        return marks.by_bid(row, marks.criterion, numbers, cells)

    sources: list[tuple[Cell, Known]] = [
        (~criteria.has("measure"), (marked(marks.mark), marked(marks.has_mark))),
        *((criteria.measures(m) & is_overall, known) for m, known in tests.figures.items()),
        (~is_overall, _by_kind(work, criteria, judged)),
    ]
    if judged.stored.read:
        # What Python read from files holds only at the threshold that it read them with.
        stands = 1 * judged.options["Stands as stored"].spread
        figure, is_known = _stored_kinds(work, criteria, judged)
        sources.append((~is_overall, (figure, stands * is_known)))
    figure, is_known = (
        work.columns(
            [f"{heading} criterion {n}" for n in range(1, criteria.listing.table.rows + 1)],
            reduce(add, (across(1 * applies) * known[part] for applies, known in sources)),
        )
        for part, heading in enumerate(("Figure or mark on", "Is known on"))
    )
    return figure, is_known


def _by_kind(work: WholeColumns, criteria: Criteria, judged: Judged) -> Known:
    """Each bid's detection of each criterion's kind of attack, from the Attacks sheet."""
    row, kinds = work.table["row"], judged.kinds
    rates, owners = kinds.rates.spreading, row.spread == across(row.rows(1, work.table.rows - 1))
    # A kind's key is its name, as it is matched, after a sign that makes it text.
    is_meant = kinds.keys.spread == across(joined("=", criteria.category))
    figure, is_known = (
        product(owners, product(across(cells), is_meant))
        for cells in (as_number(rates), rates != "")
    )
    return figure, is_known


def _stored_kinds(work: WholeColumns, criteria: Criteria, judged: Judged) -> Known:
    """Each bid's detection of each criterion's kind of attack, from files that Python read."""
    rows = [
        (matched(detector.name), matched(kind.name), kind.detection)
        for detector, found in judged.stored.read
        for kind in found.categories
    ]
    # Two empty rows keep each column a range.
    rows += [("", "", 0.0)] * 2
    table = Grid(work.table.sheet, TOP + work.table.rows + 2, len(rows), work.table.left)
    name, kind, rate = (
        table.values(heading, [each[at] for each in rows]).spread
        for at, heading in enumerate(("Detector", "Kind of attack", "Share caught"))
    )
    owners = judged.detectors["key"].spread == across(joined(name, ""))
    is_meant = (joined(kind, "").spreading == across(criteria.category)) * (kind != "")
    return product(owners, is_meant * rate), product(owners, is_meant)
