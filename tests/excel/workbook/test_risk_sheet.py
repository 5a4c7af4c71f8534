"""The printed pages Result and Risk, against Python's figures and as LibreOffice prints them."""

import io
import re
from collections import Counter

import pypdf
import pytest

import sidesxl
from sidesxl.examples.shipped import example_files
from sidesxl.excel.workbook.build import build_workbook
from sidesxl.files import write_files
from sidesxl.files.package import with_parts
from sidesxl.present import board
from sidesxl.present.cells import chance
from sidesxl.text.figures import money, rounded

from books import (
    PLAIN_BANK,
    Shown,
    calculated_with,
    defined_names,
    edited,
    error_cells,
    example_book,
    libreoffice,
    needs_libreoffice,
    parts,
    position,
    recalculated_by_libreoffice,
    typed,
)


def tried(caught, price, of=40, **more):
    trial = {"caught": caught, "tried": of, "false_alarms": 280, "days": 14}
    return {"trial": trial, "annual_price": price, **more}


ANALYSTS = {"minutes_per_alert": 15, "analyst_hourly_cost": 70, "contract_years": 2}
BANK = PLAIN_BANK | ANALYSTS
RANGED = ANALYSTS | {"attacks_per_year": 2, "loss_range": [2e5, 5e6]}
PAIR = {"Old": tried(30, 9e4, incumbent=True), "New": tried(38, 1.5e5, setup_cost=2e5)}
CASES = {
    "one cost": (PAIR, PLAIN_BANK | {"contract_years": 3, "discount_rate": 0.05}, {}),
    "a clean-up": (PAIR, RANGED | {"caught_cost": 47_000, "attacks_per_year": 12}, {}),
    "unsure": (
        PAIR,
        BANK,
        {"ranges": {"attacks_per_year": [0.5, 6], "miss_cost": [1e6, 6e6]}},
    ),
    "many": (PAIR, ANALYSTS | {"attacks_per_year": 9000, "loss_range": [100, 9000]}, {}),
    "rare": (PAIR, RANGED | {"attacks_per_year": 0.5}, {}),
}


def assert_prints_as_python(shown, result):
    names = None, result.today.detector, result.verdict.leader
    for row, name in zip(shown.table("Risk", "Option"), names, strict=False):
        loss = (result.detector(name) if name else result.no_detector).annual_loss
        rare = [rounded(each, 2) or "no loss" for each in (loss.one_in_20, loss.one_in_100)]
        assert row[2:] == [
            chance(loss.chance_of_a_loss),
            rounded(loss.cost_of_a_loss, 2),
            rounded(loss.mean),
            *rare,
        ]
    (_, name, *_), *rows = shown.printed()[-1]
    case = result.detector(name).standing.business_case
    estimates = map(rounded, (case.extra_work, case.loss_avoided, case.present_value))
    amounts = [
        money(each, result.study.environment.currency)
        for each in (case.setup, case.extra_price, *estimates)
    ]
    assert [row[1] for row in rows] == [*amounts, board.payback(case)]
    assert any(board.inputs_imply(result) in str(text) for text in shown.cells["Result"].values())


@pytest.mark.parametrize("case", CASES)
def test_the_pages_print_the_reports_figures(judge, case):
    detectors, environment, top = CASES[case]
    shown = calculated_with(typed(detectors, environment, **top))
    assert_prints_as_python(shown, judge(detectors, environment, **top))


@needs_libreoffice
def test_so_they_do_in_libreoffice(judge):
    cases = CASES["a clean-up"], CASES["unsure"]
    changes = [typed(*case[:2], **case[2]) for case in cases]
    books = recalculated_by_libreoffice(*(edited(example_book(), each) for each in changes))
    for content, (detectors, environment, top) in zip(books, cases, strict=True):
        assert error_cells(content, but="Functions") == []
        assert_prints_as_python(Shown.of(content), judge(detectors, environment, **top))


def test_a_year_in_20_with_no_loss_is_no_headline_and_the_appetite_is_judged():
    changes = typed(*CASES["rare"][:2])
    changes["Risk"][defined_names(example_book())["risk_appetite"][1]] = 100_000
    shown = calculated_with(changes)
    # 0.5 × 2.5 / 41 a year get through, and the range's mean is 1,614,000.
    assert re.fullmatch(
        r"With New, the chance .* is 3%, and one would cost about 1,600,000. One year in 100 .*",
        shown.cells["Risk"][6, 1],
    )
    assert re.fullmatch(
        r"Today we are outside it: .* With New we are within it: such a year has no loss.",
        shown["risk_appetite_finding"],
    )


@pytest.mark.parametrize(("pick", "words"), [("old", "With Old, "), ("Gone", "There are no fig")])
def test_another_detector_can_be_picked(pick, words):
    changes = typed(PAIR, BANK)
    row, column = position(Shown.of(example_book()).cells["Risk"], "Detector to show")
    changes["Risk"][row + 2, column] = pick
    assert calculated_with(changes).cells["Risk"][6, 1].startswith(words)


def test_the_hospitals_page(tmp_path):
    write_files(example_files("hospital", tmp_path / "hospital.toml"))
    result = sidesxl.evaluate(sidesxl.load_study(tmp_path / "hospital.toml"))
    shown = Shown.of(build_workbook(result, tmp_path))
    assert_prints_as_python(shown, result)
    options, threats, *_ = shown.printed()
    assert [row[2:6] for row in options[1:3]] == [
        ["82%", 10, 120_000, 395_000],
        ["44%", 10, 95_000, 820_000],
    ]
    # 0.2 × 1,500,000 with no detector, and half of that with Halcyon.
    theft = ["Data theft", "0.2 at £1,500,000", "6 of 12", "50%", 300_000, 150_000, "12 of 12"]
    assert threats[2][:7] == theft


def test_with_no_threats_it_shows_the_weakest_kind_and_a_detector_that_stays():
    def sheet(caught):
        outcomes = ["caught" if number in caught else "missed" for number in range(40)]
        kinds = ["Execution"] * 34 + ["Impact"] * 6
        names = [f"Test {number}" for number in range(40)]
        trial = {"attacks": names, "categories": kinds, "outcomes": outcomes}
        return {"trial": trial | {"false_alarms": 140, "days": 14}, "annual_price": 1e5}

    detectors = {"EDR": sheet(range(28)) | {"stays": True}, "Other": sheet(range(20, 35))}
    shown = calculated_with(typed(detectors, PLAIN_BANK))
    options, kinds, *_ = shown.printed()
    row, column = position(shown.cells["Result"], "EDR plus Other")
    assert shown.cells["Result"][row + 1, column] == "Caught 88% of 40 attacks"
    assert [(row[0], *row[2:5]) for row in options[1:]] == [
        ("EDR plus Other", "88%", 20, 200_000),
        ("EDR alone", "70%", 10, 100_000),
    ]
    assert kinds[1][5:7] == ["1 of 6", "Impact"]


def many(count):
    return {f"Detector {n}": tried(20 + n, 5e4 + 7e3 * n) for n in range(count)}


def test_past_ten_detectors_result_says_where_the_rest_are(judge, tmp_path):
    shown = Shown.of(build_workbook(judge(many(13), PLAIN_BANK), tmp_path))
    names = [row[0] for row in shown.printed()[0]]
    assert names[9:] == ["Detector 4", "4 more are on Start", "No detector"]
    assert len(shown.table("Start", "Option")) == 14


def only_the_two_pages(content):
    """LibreOffice prints every sheet that is visible or has a print area."""
    xml = parts(content)["xl/workbook.xml"].decode()
    xml = re.sub(
        r'(<sheet name="(?!Result|Risk")\w+" sheetId="\d+") r:', r'\1 state="hidden" r:', xml
    )
    xml = re.sub(
        r'<definedName name="_xlnm.Print_Area"[^>]*>(?!Result|Risk).*?</definedName>', "", xml
    )
    return with_parts(content, {"xl/workbook.xml": xml.encode()})


@needs_libreoffice
def test_each_fills_one_page_in_type_of_nine_points(judge, tmp_path):
    files = []
    for count, paper in ((2, "A4"), (10, "Letter")):
        result = judge(many(count), PLAIN_BANK, report={"paper": paper})
        files.append(tmp_path / f"{count}.xlsx")
        files[-1].write_bytes(only_the_two_pages(build_workbook(result, tmp_path)))
    libreoffice("pdf", tmp_path, *files)
    for file in files:
        pages = pypdf.PdfReader(io.BytesIO(file.with_suffix(".pdf").read_bytes())).pages
        assert len(pages) == 2
        for page in pages:
            letters, heights = Counter(), []

            def note(text, outer, inner, _, size, letters=letters, heights=heights):
                if text.strip() and inner[0] and "Printed on" not in text:
                    letters[round(size * inner[0] * outer[0], 1)] += len(text)
                    heights.append(inner[5] * outer[3] + outer[5])

            page.extract_text(visitor_text=note)
            assert min(letters) >= 9
            bands = {int(8 * height / float(page.mediabox.height)) for height in heights}
            assert bands >= set(range(1, 8))
