"""What the bids would be paid, and for how long, on cells."""

from sidesxl.excel.formula.cell import Cell, joined, sum_of, xl
from sidesxl.excel.workbook.tender.lists import Lists, Marks
from sidesxl.excel.workbook.tender.whole_columns import WholeColumns, across, as_number, product
from sidesxl.excel.workbook.workings.frame import SCHEDULED
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.model.tender import Paid
from sidesxl.readers.study import layout
from sidesxl.stats.prices import Contract


def _count_in(text: Cell, sign: str) -> Cell:
    return xl.LEN(text) - xl.LEN(xl.SUBSTITUTE(text, sign, ""))


def panel_size(judged: Judged) -> Cell:
    """How many evaluators the rules name."""
    names = xl.TRIM(joined(judged.basis.typed["tender.panel"], ""))
    return (
        _count_in(names, layout.LIST_SEPARATOR)
        + (names != "")
        - (xl.RIGHT(names, 1) == layout.LIST_SEPARATOR)
    )


def extensions(work: WholeColumns, judged: Judged) -> tuple[Cell, Cell]:
    """The sum of such text as 1+1, and whether the text is of another form."""
    typed = xl.SUBSTITUTE(joined(judged.basis.typed["tender.optional_years"], ""), " ", "")
    text = work.figure("Optional years, as typed", xl.SUBSTITUTE(typed, ";", "+"))
    counts = {digit: _count_in(text, str(digit)) for digit in range(1, 10)}
    digits = work.figure("Extensions", sum_of(counts.values()))
    is_right = (xl.LEN(text) == 2 * digits - 1) & (_count_in(text, "+") == digits - 1)
    years = work.figure("Optional years", sum_of(n * count for n, count in counts.items()))
    return years, (text != "") & ~is_right


def of_each_bid(work: WholeColumns, owners: Cell, values: Cell, heading: str) -> Cell:
    """Add a column with the sum of a list's values for each option."""
    return work.column(heading, product(work.table["row"].spread == across(owners), values))


def define_scheduled_prices(work: WholeColumns, lists: Lists, marks: Marks) -> list[Cell]:
    """Define SCHEDULED, from which the costs take a price that is not typed. Return its columns."""
    items = work.figure("Items", work.count(lists.items.is_used))
    has_all = (items > 0) * (
        of_each_bid(work, marks.owner, marks.has_price, "Items priced") >= items
    )
    columns = []
    for name, paid in zip(SCHEDULED.values(), (Paid.YEARLY, Paid.ONCE), strict=True):
        total = of_each_bid(work, marks.owner, marks.prices[paid], f"Items paid {paid}")
        columns.append(work.column(f"Scheduled, paid {paid}", xl.IF(has_all > 0, total, "")))
        work.table.sheet.names[name.text] = columns[-1].text
    return columns


def contracts(
    work: WholeColumns, judged: Judged, scheduled: list[Cell], optional_years: Cell
) -> tuple[Contract, Cell, Cell]:
    """Each bid's contract, whether it has a price, and whether one that is typed is amiss."""
    given = [judged.detectors[key].spread for key in SCHEDULED]
    is_priced = work.column("Has a price", 1 * (given[0] != ""))
    price, setup = (
        work.column("Price, as a number", is_priced * as_number(each)) for each in given
    )
    gaps = (
        (sums != "") * (own - as_number(sums)) ** 2
        for own, sums in zip((price, setup), scheduled, strict=True)
    )
    differs = work.column("Differs from its schedule", sum_of(gaps) >= 0.005**2)
    rise = work.column(
        "Yearly rise", as_number(judged.detectors["detector.price_escalation"].spread)
    )
    years = work.figure(
        "Years priced", judged.given.number("environment.contract_years") + optional_years
    )
    return Contract(price, setup, years, rise), is_priced, differs
