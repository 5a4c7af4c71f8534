"""Formulas copied down a long table, which share their ranges, against LibreOffice."""

import io
import random

import pytest
import xlsxwriter
from differential import agrees

from sidesxl.fill.book import Book
from sidesxl.fill.fill import filled_workbook

from books import edited, needs_libreoffice, recalculated_by_libreoffice

ROWS = 160
COPIED_DOWN = [
    "COUNTIF($A$1:A#,A#)",
    'COUNTIF($C$1:C#,">"&B#)',
    'COUNTIFS($A$1:A#,"ac*",$C$1:C#,"<>")',
    "SUMIF($A$1:A#,A#,$C$1:C#)",
    "SUMIF($A$1:A#,A#,$D$1:D#)",
    "COUNTIF($B$1:C#,B#)",
    "MEDIAN($B$1:B#)",
    "MATCH(A#,$A$1:A#,0)",
    "SUMPRODUCT(($A$1:A#=A#)*$B$1:B#)",
    "SUMPRODUCT(($A$1:A#=A#)*$D$1:D#)",
    "SUMPRODUCT(--($A$1:$A$160<>A#),$B$1:$B$160)",
    "SUMPRODUCT(--($A$1:$A$160=A#),$C$1:$C$160)",
    "SUMPRODUCT(-($A$1:$A$160=A#)*$B$1:$B$160)",
    "SUMPRODUCT(($C$1:$C$160=0)*1)",
    "SUMPRODUCT(($B$1:$B$160=B#*3/3)*1,$B$1:$B$160)",
    *(
        f"SUMPRODUCT(($C$1:$C$160{sign}B#)*($A$1:$A$160=A#))"
        for sign in ["<", "<=", ">", ">=", "=", "<>"]
    ),
]


def ledger(formulas, seed=0):
    """Names in A, numbers in B, some of those with text and gaps in C, and a late error in D."""
    chance, file = random.Random(seed), io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet("Ledger")
        for row in range(ROWS):
            name, amount = chance.choice(["Acme", "ACME", "Bolt", "Crux"]), chance.randint(-9, 30)
            mixed = chance.choice([amount / 10, amount / 10, "none", None])
            sheet.write_row(row, 0, [name, amount / 10, mixed, "=NA()" if row == 140 else amount])
            sheet.write_row(row, 4, [f"={each}".replace("#", str(row + 1)) for each in formulas])
    return edited(file.getvalue(), {})


def filled(content):
    copy, calculation = filled_workbook(content, "book.xlsx")
    return Book(copy, "book.xlsx").values("Ledger"), calculation.failures


@needs_libreoffice
@pytest.mark.parametrize("seed", [1, 2])
def test_running_and_conditional_totals_agree_with_libreoffice(seed):
    content = ledger(COPIED_DOWN, seed)
    (ours, failures), (theirs,) = filled(content), recalculated_by_libreoffice(content)
    expected = Book(theirs, "book.xlsx").values("Ledger")
    wrong = [cell for cell, value in expected.items() if not agrees(ours[cell], value)]
    assert (failures, wrong) == ({}, [])


def test_a_running_range_may_have_its_own_readers_below_it():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        numbered = (f'=COUNTIF($A$1:A{row},">0")+1' for row in range(1, ROWS))
        book.add_worksheet("Ledger").write_column(0, 0, [1, *numbered])
    values, failures = filled(edited(file.getvalue(), {}))
    assert (failures, [values[row + 1, 1] for row in range(ROWS)]) == ({}, [*range(1, ROWS + 1)])


def test_a_condition_that_nothing_multiplies_adds_nothing():
    values, _ = filled(ledger(["SUMPRODUCT($A$1:$A$160=A#,$B$1:$B$160)"]))
    assert values[1, 5] == 0
