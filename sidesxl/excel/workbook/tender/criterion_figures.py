"""Each bid's figure or mark on each criterion, on cells."""

from sidesxl.excel.formula.cell import Cell, joined, sum_of
from sidesxl.excel.workbook.tender.bids_tests import Known, OwnTests
from sidesxl.excel.workbook.tender.lists import Criteria, Marks
from sidesxl.excel.workbook.tender.whole_columns import WholeColumns, across, as_number, product
from sidesxl.excel.workbook.workings.judged import Judged


def criterion_figures(
    work: WholeColumns, criteria: Criteria, marks: Marks, judged: Judged, tests: OwnTests
) -> Known:
    """Each bid's figures, and whether each is known, with a column for each criterion."""
    row, numbers = work.table["row"].spread, criteria.listing.row
    is_overall = criteria.category == ""

    def marked(cells: Cell) -> Cell:
        return marks.by_bid(row, marks.criterion, numbers, cells)

    sources: list[tuple[Cell, Known]] = [
        (~criteria.has("measure"), (marked(marks.mark), marked(marks.has_mark))),
        *((criteria.measures(m) & is_overall, known) for m, known in tests.figures.items()),
        (~is_overall, _by_kind(work, criteria, judged)),
    ]
    if judged.stored.read:
        sources.append((~is_overall, _by_stored_kind(criteria, judged)))
    figure, is_known = (
        work.columns(
            [f"{heading} criterion {n}" for n in range(1, criteria.listing.table.rows + 1)],
            sum_of(across(1 * applies) * known[part] for applies, known in sources),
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


def _by_stored_kind(criteria: Criteria, judged: Judged) -> Known:
    """The same, from files. It holds only at the threshold that Python read them with."""
    kinds = judged.stored.kinds
    owners = judged.stored.number.spread == across(kinds["owner"].all)
    is_meant = kinds["key"].spread == across(joined("=", criteria.category))
    stands = 1 * judged.options["Stands as stored"].spread
    return product(owners, is_meant * kinds["rate"].all), stands * product(owners, is_meant)
