"""Forms as vendors return them, and the clarifications that settle them."""

import io

import openpyxl
import pytest
import xlsxwriter
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font

import sidesxl
from sidesxl.errors import InputError
from sidesxl.excel.workbook.tender.response_form import response_form
from sidesxl.pipeline import render_html
from sidesxl.readers.study import load_rules
from sidesxl.tender.published import PublishedRules

from books import needs_libreoffice, recalculated_by_libreoffice
from parts import found_in, parts_of
from tenders import BIDS, EU, FIVE_YEARS, QUERY, RULES, SCHEDULE, without, write_tender

POUNDS = FIVE_YEARS | {"currency": "£"}
PRICE, RISE, MEETS = "Price for the first year", "Yearly price rise", f"Requirement: {EU}"
ANSWERS = {
    "Name of the bidder": "Acme Networks Ltd",
    "Legal name": "Acme Networks Ltd",
    "Address": "1 High Street\nLeeds",
    "Set-up cost": 50_000,
    PRICE: "£ 100,000.00",
    RISE: 0.03,
    MEETS: "Yes",
    "Your offer on: Support": "An engineer at all hours, within 2 hours.",
    "Share of attacks that you expect to catch": "99%",
}
ACME = without(BIDS["Acme"], "annual_price", "setup_cost", "price_escalation", "meets")


@pytest.fixture
def judged(tmp_path):
    def result_of(answers=(), edit=None, rules=RULES, now=None, saved=bytes, **keys):
        pack = PublishedRules.of(load_rules(write_tender(tmp_path, {}, rules, POUNDS)))
        book = openpyxl.load_workbook(io.BytesIO(response_form(pack)))
        for question, answer, *_ in book.active.iter_rows():
            answer.value = (ANSWERS | dict(answers)).get(question.value, answer.value)
        if edit:
            edit(book.active)
        book.save(content := io.BytesIO())
        (tmp_path / "acme.xlsx").write_bytes(saved(content.getvalue()))
        bids = {"Acme": ACME | {"response": "acme.xlsx"} | keys}
        bids |= {} if "item" in rules else {"Bolt": BIDS["Bolt"]}
        return sidesxl.evaluate(
            sidesxl.load_study(write_tender(tmp_path, bids, now or rules, POUNDS))
        )

    return result_of


def in_the_award(result, *texts):
    parts = parts_of("award", render_html(result).encode())
    return {text for text, _ in found_in({"text": parts["award: text"]}, texts)} == set(texts)


@pytest.mark.parametrize("price", ["£ 100,000.00", "GBP 100,000", "=12*100000/12", 100_000])
def test_a_study_reads_the_form_back(judged, price):
    result = judged({PRICE: price})
    assert result.tender.bid("Acme").present_value == pytest.approx(531_311.75, abs=0.01)
    assert result.detector("Acme").claims[0].claimed == 0.99
    assert "acme.xlsx" in [source.name for source in result.inputs]
    assert in_the_award(result, "Acme Networks Ltd, 1 High Street, Leeds", "the published rules")


def test_a_form_that_is_not_counted_as_a_bid_is_pointed_out(judged):
    result = judged(bid="none")
    assert result.tender.award == "Bolt"
    assert any("A form came from Acme" in each for each in result.tender.warnings)


def test_a_filled_form_that_no_bid_links_is_named_in_the_award(judged, tmp_path):
    before = judged()
    assert not in_the_award(before, "Forms of no bid")
    (tmp_path / "deleted.xlsx").write_bytes((tmp_path / "acme.xlsx").read_bytes())
    (tmp_path / "blank.xlsx").write_bytes(response_form(before.tender.rules))
    (tmp_path / "~$acme.xlsx").write_bytes(b"Excel's lock")
    (tmp_path / "folder.xlsx").mkdir()
    openpyxl.Workbook().save(tmp_path / "notes.xlsx")
    result = judged()
    assert result.tender.unlinked_forms == ("deleted.xlsx",)
    assert result.tender.warnings[0].startswith("deleted.xlsx is a filled form")
    assert in_the_award(result, "Forms of no bid", "deleted.xlsx", "2 counted", "of 1 evaluator")


def test_a_new_form_refuses_words_that_were_added_after_the_pack(judged):
    with pytest.raises(InputError, match="the rules differ from those that Acme answered"):
        judged(trial=ACME["trial"] | {"caught_words": ["Logged only"]})


@needs_libreoffice
def test_saving_a_form_in_libreoffice_adds_nothing(judged):
    result = judged(saved=lambda content: recalculated_by_libreoffice(content)[0])
    assert result.tender.award == "Acme"


def test_a_form_gives_the_unit_prices_of_a_schedule(judged):
    prices = {"Unit price: Sensor": 9000.5, "Unit price: Fitting": "£2,500", RISE: 0}
    result = judged(prices, rules=RULES | {"item": SCHEDULE})
    assert result.tender.bid("Acme").payments[:2] == (118_006, 108_006)


def put(address, **changes):
    return lambda sheet: [setattr(sheet[address], key, value) for key, value in changes.items()]


@pytest.mark.parametrize(
    ("edit", "place", "text"),
    [
        (lambda s: s.append(["Mandatory maintenance", 18000]), "row 17", "maintenance; 18000"),
        (lambda s: s.append([PRICE, 5]), "row 17", f"{PRICE}; 5"),
        (put("D10", value="per sensor"), "row 10", "per sensor"),
        (put("C10", value="Travel is extra."), "row 10", "Travel is extra."),
        (put("C10", value=None), "row 10", "Everything else that is paid"),
        (put("A12", font=Font(strike=True)), "row 12", MEETS),
        (
            put("A12", value=CellRichText(MEETS[:-2], TextBlock(InlineFont(strike=True), "EU"))),
            "row 12",
            MEETS,
        ),
        (put("A3", value="Our terms apply."), "row 3", "Our terms apply."),
        (put("B9", comment=Comment("Per site", "Sales")), "row 9", "Per site"),
        (put("B9", number_format='#,##0 "a month"'), "row 9", "a month"),
        (put("B9", number_format="[$$-409]#,##0"), "row 9", "shown as"),
        (lambda s: s.parent.create_sheet("Terms").append(["Ex VAT"]), "sheet Terms", "Ex VAT"),
        (lambda s: setattr(s.oddFooter.left, "text", "Valid 7 days"), "the file", "Valid 7 days"),
    ],
)
def test_an_addition_stops_the_award_until_it_is_clarified(judged, edit, place, text):
    with pytest.raises(InputError, match=f"acme.xlsx, {place}: the bidder added .*{text}"):
        judged(edit=edit)
    result = judged(edit=edit, clarification=[QUERY | {"about": place.upper()}])
    assert in_the_award(result, text, "2 March 2026. The bidder confirmed it by letter.")


def test_a_text_box_and_a_csv_files_extra_column_are_additions(judged, tmp_path):
    judged()
    rows = list(openpyxl.load_workbook(tmp_path / "acme.xlsx").active.iter_rows(values_only=True))
    with xlsxwriter.Workbook(tmp_path / "boxed.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        sheet.insert_textbox("E2", "Plus 10% a year")
    with pytest.raises(InputError, match=r"the file: .* a text box"):
        judged(response="boxed.xlsx")
    lines = [f'"{question}";"{answer or ""}"' for question, answer, _ in rows[4:]]
    (tmp_path / "plain.csv").write_text("\n".join(lines), encoding="utf-8-sig")
    assert judged(response="plain.csv").tender.award == "Acme"
    (tmp_path / "plain.csv").write_text(
        "\n".join([f"{lines[0]};", *lines[1:4], f"{lines[4]};a site", *lines[5:]]), encoding="utf-8"
    )
    with pytest.raises(InputError, match=r"row 5: .*a site"):
        judged(response="plain.csv")


@pytest.mark.parametrize(
    ("question", "said", "message", "answer"),
    [
        (PRICE, "$104,000", "but the tender is in £", 100_000),
        (PRICE, "100000 per sensor", "must be a number", 100_000),
        ("Set-up cost", None, "'Set-up cost' has no answer", 50_000),
        ("Set-up cost", "50.000", "could be 50000 or", 50_000),
        (RISE, 1, "would raise the price by 100% each year", "3%"),
        (RISE, 3, "Did you mean 3%", "3%"),
        (MEETS, "partly", "row 12: .* is 'partly'", True),
        ("Your offer on: Support", "Nights cost £900.", "names an amount of money", "Withdrawn"),
    ],
)
def test_a_doubtful_answer_is_queried_and_the_award_shows_both(
    judged, question, said, message, answer
):
    with pytest.raises(InputError, match=message):
        judged({question: said})
    result = judged({question: said}, clarification=[QUERY | {"about": question, "answer": answer}])
    assert result.tender.bid("Acme").present_value == pytest.approx(531_311.75, abs=0.01)
    assert in_the_award(result, str(said or "(no answer)"))


def test_the_buyer_overrules_a_no_only_on_the_record(judged):
    with pytest.raises(InputError, match="the study gives 'Acme' another value"):
        judged({MEETS: "No"}, meets={EU: True})
    result = judged({MEETS: "No"}, clarification=[QUERY | {"about": EU, "answer": "yes"}])
    assert result.tender.award == "Acme"
    assert in_the_award(result, f"{EU} No yes 2 March 2026. The bidder", "yes, as clarified")


def test_a_bid_that_answers_no_or_is_rejected_needs_no_price(judged):
    empty = dict.fromkeys(("Set-up cost", PRICE, RISE))
    refusing = judged(empty | {MEETS: "No"}, trial="")
    assert refusing.tender.bid("Acme").excluded == (f"It does not meet the requirement “{EU}”.",)
    assert in_the_award(refusing, "not given")
    rejected = judged(
        {PRICE: "On request"}, clarification=[QUERY | {"about": PRICE, "excludes": True}]
    )
    assert (refusing.tender.award, rejected.tender.award) == ("Bolt", "Bolt")


def test_no_award_follows_rules_other_than_a_forms(judged):
    now = RULES | {"price_weight": 45}
    with pytest.raises(InputError, match="rules differ from those that Acme answered") as refusal:
        judged(now=now)
    accepted = {"about": "Fingerprint of the rules", "answer": str(refusal.value)[-65:-1]}
    assert judged(now=now, clarification=[QUERY | accepted]).tender.checked_against == ()


@pytest.mark.parametrize(
    ("answers", "keys", "message"),
    [
        ({"Name of the bidder": "Bolt GmbH"}, {}, "gives this form to 'Acme'"),
        ({}, {"annual_price": 90_000}, "the study gives 'Acme' another value"),
        ({}, {"response": "absent.xlsx"}, "absent.xlsx: cannot be read"),
        ({}, {"clarification": [QUERY | {"about": "Setup costs"}]}, "Did you mean 'Set-up cost'"),
        ({}, {"clarification": [{"about": PRICE, "reason": "None."}]}, "date.* is missing"),
        ({}, {"clarification": [QUERY | {"about": PRICE}] * 2}, "two clarifications"),
        ({}, {"response": "", "clarification": [QUERY | {"about": PRICE, "answer": 5}]}, "no form"),
    ],
)
def test_a_faulty_form_or_clarification_is_refused(judged, answers, keys, message):
    with pytest.raises(InputError, match=message):
        judged(answers, **keys)
