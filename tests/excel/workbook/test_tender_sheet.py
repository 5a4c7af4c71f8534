"""The Tender sheet against sums done by hand and against Python, and a tender's round trip."""

import io
from collections import defaultdict
from functools import cache

import numpy as np
import openpyxl
import pytest

import sidesxl
from sidesxl.errors import InputError
from sidesxl.excel.workbook.build import build_workbook
from sidesxl.model.fields import as_list
from sidesxl.readers.study import layout, load_rules
from sidesxl.tender.pages.award import verdict

from books import (
    BLANK_TENDER,
    Shown,
    calculated_with,
    edited,
    error_cells,
    example_book,
    needs_libreoffice,
    position,
    recalculated_by_libreoffice,
    stored_values,
    typed,
)
from studies import AWKWARD_NAMES, counts, rates, write_table
from tenders import (
    BIDS,
    COUNCIL,
    COUNCIL_BIDS,
    DETECTION,
    EU,
    FIVE_YEARS,
    NOISE,
    POINTS,
    PRESENT_VALUES,
    QUERY,
    REFUSED,
    RULES,
    SCHEDULE,
    SUPPORT,
    bid,
    scheduled,
    without,
    write_tender,
)

LISTED = ("meets", "marks", "moderated", "unit_prices", "reasons", "clarification")


@cache
def blank():
    return stored_values(example_book(blank=BLANK_TENDER))


def typed_tender(bids=BIDS, rules=RULES, environment=FIVE_YEARS):
    """The changes that type a tender into the blank template."""
    changes = typed(
        {name: without(keys, *LISTED) for name, keys in bids.items()},
        environment,
        tender={
            k: "; ".join(v) if k == "panel" else v
            for k, v in rules.items()
            if k not in ("criterion", "requirements", "item")
        },
    )

    def put(sheet, heading, row, value):
        top, column = position(blank()[sheet], heading)
        changes[sheet][top + row, column] = value

    def put_rows(sheet, group, rows):
        for row, keys in enumerate(rows, 1):
            for key, value in keys.items():
                put(sheet, layout.label_of(key if "." in key else f"{group}.{key}"), row, value)

    put_rows(layout.CRITERIA, "tender.criterion", rules.get("criterion", ()))
    put_rows(layout.CRITERIA, "tender.item", rules.get("item", ()))
    put_rows(
        layout.CRITERIA, "tender", ({"requirements": r} for r in rules.get("requirements", ()))
    )
    queries = (
        {layout.NAME: name, **each}
        for name, keys in bids.items()
        for each in keys.get("clarification", ())
    )
    put_rows(layout.CLARIFICATIONS, "detector.clarification", queries)
    rows = defaultdict(dict)
    for name, keys in bids.items():
        for item, answer in keys.get("meets", {}).items():
            rows[name, item]["value"] = "Yes" if answer else "no"
        for item, marks in keys.get("marks", {}).items():
            rows[name, item] |= zip(("value", *layout.FURTHER_MARKS), as_list(marks), strict=False)
        for key, column in (
            ("moderated",) * 2,
            ("unit_prices", "unit_price"),
            ("reasons", "reason"),
        ):
            for item, value in keys.get(key, {}).items():
                rows[name, item][column] = value
    for row, ((name, item), cells) in enumerate(rows.items(), 1):
        for column, value in {layout.NAME: name, "item": item, **cells}.items():
            put(layout.MARKS, layout.MARK_HEADINGS[column], row, value)
    return changes


def tender_shown(changes):
    return calculated_with(changes, BLANK_TENDER)


def rows_of(shown):
    """By bid: finding, contract value, present value, total, price, then each criterion."""
    top, left = position(shown.cells["Tender"], "Bid")
    rows = {row[0]: row[1:] for row in shown.table("Tender", "Bid")}
    ranks = [shown.cells["Tender"].get((top + n, left - 1)) for n in range(1, len(rows) + 1)]
    return rows, ranks


def assert_the_sums_done_by_hand(shown):
    rows, ranks = rows_of(shown)
    assert shown["award"] == "Acme wins, with 74.80 points out of 100."
    assert (list(rows), ranks) == (list(BIDS), [1, 2, 3, None, None])
    assert {name: row[2] for name, row in rows.items()} == pytest.approx(PRESENT_VALUES, abs=0.01)
    assert rows["Acme"][1] == pytest.approx(580_913.58, abs=0.01)
    for name, (detection, support, price) in POINTS.items():
        total = detection + support + price
        assert rows[name][3:] == pytest.approx([total, price, detection, support], abs=1e-4)
    assert [rows[name][0] for name in ("Acme", "Dime", "Echo")] == [
        "Wins",
        "Excluded: detection",
        "Excluded: a requirement",
    ]


def assert_as_python(shown, award):
    rows, ranks = rows_of(shown)
    assert shown["award"] == verdict(award)
    assert (list(rows), ranks) == ([b.name for b in award.ranked], [b.rank for b in award.ranked])
    for each in award.admitted:
        *points, price = each.scores.values()
        wanted = [each.contract_value, each.present_value, each.total, price, *points]
        assert rows[each.name][1:] == pytest.approx(wanted, abs=1e-6)


def test_the_sheet_gives_the_sums_done_by_hand():
    assert_the_sums_done_by_hand(tender_shown(typed_tender()))
    assert Shown.of(example_book(blank=BLANK_TENDER))["award_status"] == "No tender"


def test_it_says_when_another_bid_costs_less_in_all():
    def sentence(bids, rules=RULES):
        return tender_shown(typed_tender(bids, rules)).cells["Tender"].get((6, 1), "")

    assert sentence({"Good": bid(38, 100_000), "Poor": bid(30, 100_000)}) == ""
    said = sentence(
        {"Cheap": bid(30, 10_000), "Good": bid(38, 100_000), "Out": bid(40, 1, meets=False)}
    )
    assert "Good would cost an estimated €950,000 a year less" in said
    # The costs take their prices from a schedule too: 12 sensors at 7,500 more are 90,000.
    bids = {"Cheap": scheduled(30, 100, 0, 4), "Good": scheduled(38, 7600, 0, 4)}
    assert sentence(bids, RULES | {"item": SCHEDULE}) == said


ANSWERS = {"annual_price": 5, "meets": {EU: True}}
CID = {"name": "Capability", "weight": 7, "measure": "cid", "worst": 0.1, "best": 0.9}
CASES = {
    "a tie": ({"A": bid(34, 100), "B": bid(33, 100), "C": bid(34, 100)}, RULES),
    "equal totals": ({"A": bid(37, 200, 5), "B": bid(30, 90, 3)}, RULES),
    "one bid": ({"A": bid(34, 100)}, RULES),
    "none admitted": ({"A": bid(10, 100), "B": bid(40, 1, meets=False)}, RULES),
    "free bids": ({"A": bid(39, 0), "B": bid(40, 0), "C": bid(40, 1)}, RULES),
    "linear, with every gate": (
        BIDS,
        RULES
        | {"price_formula": "linear", "max_price": 900_000, "max_false_alarms_per_day": 100}
        | {"criterion": [DETECTION, NOISE, CID, SUPPORT]},
    ),
    "untested, claimed and not bidding": (
        {
            "Old": without(bid(20, 1, None, incumbent=True, bid="none"), "meets"),
            "Acme": bid(34, 100),
            "Brochure": rates(1e-6, 0.01, **ANSWERS),
            "Late": ANSWERS | {"bid": "untested"},
        },
        RULES,
    ),
    "a council's": (COUNCIL_BIDS, COUNCIL),
    "no false alarms counted": (
        {"A": bid(0, 9) | {"trial": {"caught": 35, "tried": 40}}, "B": bid(31, 8)},
        RULES,
    ),
    "events": (
        {"A": without(bid(0, 9), "trial") | counts(36, 4, 8, 99_992), "B": bid(31, 8)},
        RULES | {"criterion": [NOISE, SUPPORT], "clean_events_per_day": 1_500_000},
    ),
    "twenty bids": ({f"B{n}": bid(28 + n % 13, 90 + n * 7 % 20, n % 6) for n in range(20)}, RULES),
}
WITH_TRAFFIC = FIVE_YEARS | {"events_per_day": 1e6}


@pytest.mark.parametrize("case", CASES)
def test_a_typed_tender_is_scored_as_python_scores_its_toml(tmp_path, case):
    changes = typed_tender(*CASES[case], WITH_TRAFFIC)
    (tmp_path / "typed.xlsx").write_bytes(
        edited(example_book(blank=BLANK_TENDER), changes, strip=False)
    )
    toml, book = (
        sidesxl.evaluate(sidesxl.load_study(path))
        for path in (write_tender(tmp_path, *CASES[case], WITH_TRAFFIC), tmp_path / "typed.xlsx")
    )
    assert book.to_dict()["tender"] == toml.to_dict()["tender"]
    assert_as_python(tender_shown(changes), toml.tender)


@needs_libreoffice
def test_libreoffice_gives_the_same(tmp_path):
    cases = [
        CASES["linear, with every gate"],
        CASES["untested, claimed and not bidding"],
        CASES["a council's"],
    ]
    books = [typed_tender(), *(typed_tender(*case, WITH_TRAFFIC) for case in cases)]
    books.append(typed_tender(*REFUSED["has no mark for 'Support'"]))
    first, *others, refused = recalculated_by_libreoffice(
        *(edited(example_book(blank=BLANK_TENDER), c) for c in books)
    )
    assert_the_sums_done_by_hand(Shown.of(first))
    for case, content in zip(cases, others, strict=True):
        study = sidesxl.load_study(write_tender(tmp_path, *case, WITH_TRAFFIC))
        assert_as_python(Shown.of(content), sidesxl.evaluate(study).tender)
    assert Shown.of(refused)["award"].startswith("Acme has no mark for 'Support'.")
    assert not any(error_cells(book, but="Functions") for book in (first, *others, refused))


@pytest.mark.parametrize("words", REFUSED)
def test_the_sheet_refuses_what_python_refuses(words):
    bids, rules = REFUSED[words]
    if rules["price_weight"] == "40%":
        rules = rules | {"price_weight": 0.4}
    changes = typed_tender(bids, rules)
    shown = tender_shown(changes)
    assert shown["award_status"] == "No award yet"
    assert words in shown["award"]
    assert not [v for v in shown.cells["Tender"].values() if str(v).startswith("#")]


def test_python_names_the_cell_at_fault(tmp_path):
    bids = BIDS | {"Bolt": bid(30, 90_000, 6)}
    changes = typed_tender(bids, RULES | {"criterion": [DETECTION | {"best": 100}, SUPPORT]})
    (tmp_path / "typed.xlsx").write_bytes(
        edited(example_book(blank=BLANK_TENDER), changes, strip=False)
    )
    with pytest.raises(InputError) as refusal:
        sidesxl.load_study(tmp_path / "typed.xlsx")
    assert [problem.partition(" must")[0] for problem in refusal.value.problems] == [
        "typed.xlsx, Criteria!F6: best",
        "typed.xlsx, Marks!C9: 'Support'",
    ]


def test_rules_alone_give_a_pack_with_the_fingerprint_of_their_toml(run, tmp_path):
    public = {key: FIVE_YEARS[key] for key in ("contract_years", "discount_rate", "currency")}
    (tmp_path / "rules.xlsx").write_bytes(
        edited(example_book(blank=BLANK_TENDER), typed_tender({}, RULES, public))
    )
    assert load_rules(tmp_path / "rules.xlsx").tender == load_rules(write_tender(tmp_path)).tender
    for name in ("rules.xlsx", "tender.toml"):
        assert run("pack", name, "-o", f"of {name}", "--formats", "json").status == 0
    assert len({path.read_bytes() for path in tmp_path.glob("of */rules.json")}) == 1


def test_the_filled_workbook_is_the_same_tender(tmp_path):
    starts = 1_772_323_200 + 40_000 * np.arange(12)
    kinds = ["Command-and-control"] * 4 + ["Discovery"] * 8
    write_table(tmp_path / "a.csv", name=range(12), start=starts, end=starts + 9, category=kinds)
    write_table(tmp_path / "log.csv", time=starts[1:] + 10 * np.arange(1, 12))
    sheet = {"attacks": list(range(12)), "categories": kinds, "false_alarms": [3, 9, 4]}
    sheet["outcomes"] = ["missed"] * 2 + ["caught"] * 10
    required = ["=1+1; or *?", "A {brace}"]
    logged = {"alerts": {"file": "log.csv", "format": "table"}}
    panel = {
        "marks": {"Support": 3.5},
        "reasons": {"Support": "=SUM(1); “fine”", required[0]: "Seen."},
    }
    panel |= {"meets": dict.fromkeys(required, True), "annual_price": 10}
    evidence = (logged, {"trial": sheet}, {"bid": "untested"})
    rules = {
        "name": "R&D <1>",
        "requirements": required,
        "categories": ["Discovery", "Impact"],
        "price_weight": 1 / 3,
        "criterion": [
            DETECTION | {"category": "command and control", "weight": 1 / 3},
            SUPPORT | {"weight": 1 / 7, "description": "Two\nlines"},
        ],
    }
    speed = {"name": "Speed", "weight": 1, "measure": "seconds_to_detect", "worst": 99, "best": 0}
    truth = {"windows": "a.csv", "start": "2026-03-01T00:00Z", "end": "2026-03-07T00:00Z"}
    for bids, own in (
        (
            {name: panel | keys for name, keys in zip(AWKWARD_NAMES[1:], evidence, strict=False)},
            rules,
        ),
        (
            {"Logged": panel | logged},
            rules
            | {
                "criterion": [
                    *rules["criterion"],
                    speed,
                    speed | {"name": "Harm", "measure": "false_blocks_per_day"},
                ]
            },
        ),
    ):
        result = sidesxl.evaluate(
            sidesxl.load_study(write_tender(tmp_path, bids, own, truth=truth))
        )
        (tmp_path / "filled.xlsx").write_bytes(content := build_workbook(result, tmp_path))
        again = sidesxl.evaluate(sidesxl.load_study(tmp_path / "filled.xlsx"))
        assert again.tender.fingerprint == result.tender.fingerprint
        assert [(b.name, b.excluded, b.reasons) for b in again.tender.bids] == [
            (b.name, b.excluded, b.reasons) for b in result.tender.bids
        ]
        assert_as_python(shown := Shown.of(content), again.tender)
        assert_as_python(shown, result.tender)
        assert (shown["checks_result"], shown["report_is_current"]) == ("All checks pass.", True)
        assert error_cells(content) == []


def test_a_councils_filled_workbook_holds_all_of_its_tender(run, tmp_path):
    rules = COUNCIL | {"published": "pack/rules.json", "caught_words": ["Seen"], "contact": "Us"}
    rules |= {"deadline": "2027-02-12 12:00", "standstill_ends": "2027-04-14", "group_seconds": 60}
    query = QUERY | {"about": "Sensor", "was": "8000 a site", "answer": "9000"}
    acme = COUNCIL_BIDS["Acme"] | {
        "clarification": [query],
        "legal_name": "Acme plc",
        "address": "York",
    }
    study = write_tender(tmp_path, COUNCIL_BIDS | {"Acme": acme}, rules)
    run("pack", study, "-o", "pack", "--formats", "json")
    assert run("report", study, "-o", "out", "--formats", "xlsx").status == 0
    toml, book = (
        sidesxl.evaluate(sidesxl.load_study(p)) for p in (study, tmp_path / "out/report.xlsx")
    )
    assert book.to_dict()["tender"] == toml.to_dict()["tender"]
    assert book.tender.rules == toml.tender.rules
    assert book.study.detectors[0].address == "York"
    shown = Shown.of(content := (tmp_path / "out/report.xlsx").read_bytes())
    assert_as_python(shown, toml.tender)
    assert (shown["checks_result"], error_cells(content)) == ("All checks pass.", [])


def on_a_sheet(outcomes, **more):
    words = {"b": "Blocked", "a": "Alerted", "l": "Late", "m": "Missed", "x": "n/a"}
    test = {"outcomes": [words[c] for c in outcomes], "attacks": list("uvwxyz")}
    return bid(0, 100) | {"trial": test | {"false_alarms": 28, "days": 14} | more}


@needs_libreoffice
def test_blocks_are_scored_live_and_a_detector_that_stays_changes_nothing(tmp_path):
    criteria = [
        {"name": "Blocks", "weight": 30, "measure": "blocked", "worst": 0, "best": 1},
        {"name": "Harm", "weight": 9, "measure": "false_blocks_per_day", "worst": 2, "best": 0},
        *(DETECTION, NOISE | {"worst": 5, "best": 0}, SUPPORT),
    ]
    bids = {
        "Acme": on_a_sheet("bbalmx", false_blocks=7),
        "Bolt": on_a_sheet("bmaaax", false_blocks=0),
        "Weak": on_a_sheet("mmaaax", false_blocks=0),
    }
    kept = on_a_sheet("bbbbbb", false_alarms=900, false_blocks=50)["trial"]
    bids["EDR"] = {"trial": kept, "stays": True, "bid": "none"}
    # With the EDR, Weak would pass the gate on detection, and every bid fail this one.
    rules = RULES | {"criterion": criteria, "max_false_alarms_per_day": 10}
    study = write_tender(tmp_path, bids, rules, FIVE_YEARS | {"false_block_cost": 9})
    result = sidesxl.evaluate(sidesxl.load_study(study))
    content = build_workbook(result, tmp_path)
    assert [each.value for each in result.tender.bid("Acme").figures.values()] == pytest.approx(
        [0.4, 0.5, 0.8, 2, 4]
    )
    assert {each.name for each in result.tender.admitted} == {"Acme", "Bolt"}
    assert_as_python(Shown.of(content), result.tender)
    row, column = position(stored_values(content)["Attacks"], "Bolt")
    swapped = {"Attacks": {(row + 2, column): "n/a", (row + 6, column): "Alerted"}}
    same, unfair = recalculated_by_libreoffice(edited(content, {}), edited(content, swapped))
    assert_as_python(Shown.of(same), result.tender)
    assert "Set an attack aside for every bid or for none" in Shown.of(unfair)["award"]


@pytest.mark.parametrize("by_day", [False, True])
def test_a_bid_is_near_a_gate_on_its_own_test_though_a_detector_stays(tmp_path, by_day):
    def tested(caught, a_day):
        days = [a_day + day % 3 for day in range(14)]
        trial = {"outcomes": ["yes"] * caught + ["no"] * (40 - caught), "attacks": [*range(40)]}
        trial |= {"false_alarms": days} if by_day else {"false_alarms": sum(days), "days": 14}
        return {"trial": trial}

    bids = {"Safe": tested(39, 5), "Loud": tested(39, 48), "Weak": tested(29, 5)}
    bids = {name: bid(0, 100) | keys for name, keys in bids.items()}
    bids["EDR"] = tested(40, 44) | {"stays": True, "bid": "none"}
    rules = RULES | {"min_detection": 0.7, "max_false_alarms_per_day": 50}
    result = sidesxl.evaluate(sidesxl.load_study(write_tender(tmp_path, bids, rules)))
    shown = Shown.of(build_workbook(result, tmp_path))
    assert_as_python(shown, result.tender)
    cells = shown.cells["Tender"]
    top, column = position(cells, "Could chance matter?")
    near = {cells[row, column - 1] for row in range(top + 1, top + 4) if (row, column) in cells}
    assert near == {b.name for b in result.tender.bids if b.near_gates} == {"Loud", "Weak"}
    assert not any((row, position(cells, "C_ID")[1]) in cells for row in range(top + 1, top + 4))


def test_no_formula_of_a_tender_is_too_long_to_read():
    book = openpyxl.load_workbook(io.BytesIO(example_book(blank=BLANK_TENDER)), read_only=True)
    cells = (
        c for name in ("Scoring", layout.TENDER) for row in book[name].iter_rows() for c in row
    )
    texts = (getattr(cell.value, "text", cell.value) for cell in cells if cell.data_type == "f")
    assert [text for text in texts if len(text) > 1000] == []


def test_a_changed_mark_changes_the_award_and_outdates_the_report(run, tmp_path):
    run("report", write_tender(tmp_path), "-o", "out", "--formats", "xlsx")
    content = (tmp_path / "out/report.xlsx").read_bytes()
    row, column = position(stored_values(content)["Marks"], "Support")
    (tmp_path / "marked.xlsx").write_bytes(edited(content, {"Marks": {(row, column + 1): 3}}))
    assert run("fill", "marked.xlsx", "-o", "filled.xlsx").status == 0
    shown = Shown.of((tmp_path / "filled.xlsx").read_bytes())
    assert shown["award"].startswith("Bolt shares the highest total, 72.00 points")
    assert not shown["report_is_current"]
