"""The bids' tests on cells: what they blocked, and whether they were the same for every bid."""

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.workbook.tender.lists import Criteria
from sidesxl.excel.workbook.tender.whole_columns import WholeColumns, as_number
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.model.tender import Measure
from sidesxl.model.tender_refusals import OTHER_ATTACKS, OTHER_DAYS, TenderFacts
from sidesxl.tender.same_test import BY_THE_DAY, ON_PAPER
from sidesxl.tender.scoring import Admission, Offers

Known = tuple[Cell, Cell]
"""Figures, and 1 where each is known. Both have a row for each option."""


def blocking(work: WholeColumns, judged: Judged) -> dict[Measure, Known]:
    """Each bid's share of attacks blocked, and its false blocks a day."""
    return {}


def other_tests(
    work: WholeColumns,
    judged: Judged,
    criteria: Criteria,
    admission: Admission,
    offers: Offers,
    facts: TenderFacts,
) -> list[tuple[Cell | str, Cell]]:
    """The complaints about a bid whose trial is smaller than another's, as in `same_test`."""
    is_out = sum((1 * admission.fails[gate] for gate in ON_PAPER), 0 * offers.unmet) > 0
    counts = work.column(
        "Its test counts", facts.needs_a_test * offers.is_a_bid * offers.is_tested * (1 - is_out)
    )

    def falls_short(key: str) -> Cell:
        is_typed = judged.options["is_counted"].spread
        size = work.column(
            f"Its test's {key}", counts * is_typed * as_number(judged.options[key].spread)
        )
        return (size > 0) & (size <= work.figure("The most", xl.MAX(size)) - 1)

    by_day = sum(
        (work.count(criteria.measures(each)) for each in BY_THE_DAY),
        1 * facts.given.has("tender.max_false_alarms_per_day"),
    )
    by_day = work.figure("The rules count by the day", by_day > 0)
    return [
        (
            f" was not judged on the same attacks as another bid. {OTHER_ATTACKS}",
            falls_short("tried"),
        ),
        (f" has fewer days than another bid. {OTHER_DAYS}", by_day * falls_short("days")),
    ]
