"""The pack: its fingerprint, its test plan, and the form that a study reads back."""

import hashlib
import json

import docx
import openpyxl
import pytest

import sidesxl
from sidesxl.errors import InputError
from sidesxl.model.inputs import inputs
from sidesxl.readers.study import load_rules
from sidesxl.tender.plan import planned_test
from sidesxl.tender.published import PublishedRules

from tenders import BIDS, DETECTION, EU, FIVE_YEARS, RULES, SUPPORT, without, write_tender

CID = {"name": "Capability", "weight": 10, "measure": "cid", "worst": 0, "best": 1}
OTHER_VALUES = {
    "name": "Sensors",
    "buyer": "A bank",
    "min_detection": 0.76,
    "max_false_alarms_per_day": 0,
    "max_price": 1e6,
    "requirements": [EU, "Open formats"],
    "price_weight": 41,
    "price_formula": "linear",
    "categories": ["Impact"],
    "test_attacks": 50,
    "test_days": 21,
    "detect_within_seconds": 0,
    "criterion.name": "Catches",
    "criterion.weight": 39,
    "criterion.measure": "cid",
    "criterion.worst": 0.51,
    "criterion.best": 0.99,
    "criterion.category": "Impact",
    "criterion.description": "More is better.",
    "criterion.out_of": 10,
}
ANSWERS = {
    "Name of the bidder": "Acme Networks Ltd",
    "Set-up cost": 50_000,
    "Price for the first year": "€ 100,000.00",
    "Yearly price rise": 0.03,
    f"Requirement: {EU}": "Yes",
    "Share of attacks that you expect to catch": "99%",
}


@pytest.fixture
def published(tmp_path):
    def rules_of(rules=RULES, environment=FIVE_YEARS, bids=None, **top):
        study = load_rules(write_tender(tmp_path, bids or {}, rules, environment, **top))
        return PublishedRules.of(study.tender, study.environment)

    return rules_of


def test_a_pack_needs_no_bid_and_the_award_repeats_its_fingerprint(run, tmp_path):
    public = {key: FIVE_YEARS[key] for key in ("contract_years", "discount_rate", "currency")}
    outcome = run(
        "pack", write_tender(tmp_path, {}, RULES, public), "-o", "pack", "--formats", "html"
    )
    fingerprint = hashlib.sha256((tmp_path / "pack/rules.json").read_bytes()).hexdigest()
    assert outcome.status == 0
    # Packs are published, so no later version may give these rules another.
    assert fingerprint == "028f67bae07aebed0f5f8ac8ab3cc279959a03a3034ebe70b990a56ab9e718e1"
    assert fingerprint in (tmp_path / "pack/pack.html").read_text(encoding="utf-8")
    run("report", write_tender(tmp_path), "-o", "award", "--formats", "html,json")
    assert fingerprint in (tmp_path / "award/report.html").read_text(encoding="utf-8")
    assert (
        json.loads((tmp_path / "award/report.json").read_text())["tender"]["fingerprint"]
        == fingerprint
    )


def test_every_published_key_changes_the_fingerprint(published):
    assert {f"tender.{key}" for key in OTHER_VALUES} == {
        k for k in inputs() if k.startswith("tender.")
    }
    base = RULES | {"max_price": 2e6}
    seen = [published(base)]
    for key, value in OTHER_VALUES.items():
        name = key.removeprefix("criterion.")
        criteria = (
            [DETECTION, SUPPORT | {name: value}]
            if name == "out_of"
            else [DETECTION | {name: value}, SUPPORT]
        )
        seen.append(published(base | ({key: value} if key == name else {"criterion": criteria})))
    for change in ({"contract_years": 4}, {"discount_rate": 0.04}, {"currency": "$"}):
        seen.append(published(base, FIVE_YEARS | change))
    assert len({rules.fingerprint for rules in seen}) == len(seen)


def test_nothing_else_changes_the_fingerprint(published):
    as_shares = [DETECTION | {"weight": "40%", "worst": "50 %"}, SUPPORT | {"weight": 0.2}]
    unread = {"Acme": {"scores": {"file": "absent.csv"}, "marks": {"Support": "to come"}}}
    same = [
        published(),
        published(RULES | {"price_weight": 0.4, "criterion": as_shares, "price_formula": "RATIO"}),
        published(environment=FIVE_YEARS | {"miss_cost": 5, "attacks_per_year": 9}),
        published(bids=BIDS, title="Another", report={"organisation": "Us"}),
        published(bids=unread),
    ]
    assert len({rules.fingerprint for rules in same}) == 1


def test_where_capability_is_scored_its_base_rate_is_published(published):
    rules = RULES | {"criterion": [CID]}
    assert published(rules).base_rate == pytest.approx(2 / 365 / 86_400)
    rarer = published(rules, FIVE_YEARS | {"attacks_per_year": 1})
    assert rarer.fingerprint != published(rules).fingerprint


def test_the_plan_is_that_of_the_plan_command_shared_among_the_kinds(run, published):
    gates = {"min_detection": 0.7, "max_false_alarms_per_day": 3}
    plan = planned_test(published(RULES | gates).tender)
    said = run("plan", "--min-detection", "70%", "--max-false-alarms-per-day", "3").out
    assert f"run {plan.attacks} different attacks" in said
    assert f"for {plan.days} days" in said
    shared = planned_test(published(RULES | gates | {"categories": list("abcd")}).tender)
    assert shared.by_category == (("a", 16), ("b", 16), ("c", 16), ("d", 16))
    own = planned_test(
        published(RULES | gates | {"categories": list("ab"), "test_attacks": 21}).tender
    )
    assert own.by_category == (("a", 11), ("b", 10))
    assert not any("attacks" in sentence for sentence in own.sizing)


def test_a_pack_is_not_written_beside_what_is_private(run, tmp_path):
    study = write_tender(tmp_path)
    run("report", study, "-o", "award", "--formats", "json")
    for folder in (".", "award"):
        assert "bidders must not see" in run("pack", study, "-o", folder).err
    assert not list(tmp_path.rglob("rules.json"))


@pytest.fixture
def answered(run, tmp_path):
    run("pack", write_tender(tmp_path, {}), "-o", "pack", "--formats", "xlsx")

    def study_of(answers=ANSWERS, rules=RULES, **keys):
        book = openpyxl.load_workbook(tmp_path / "pack/response.xlsx")
        for question, answer, *_ in book.active.iter_rows():
            answer.value = answers.get(question.value, answer.value)
        book.save(tmp_path / "acme.xlsx")
        prices = ("annual_price", "setup_cost", "price_escalation", "meets")
        acme = without(BIDS["Acme"], *prices) | {"response": "acme.xlsx"} | keys
        return sidesxl.load_study(write_tender(tmp_path, BIDS | {"Acme": acme}, rules))

    return study_of


def test_a_study_reads_the_form_back(answered):
    result = sidesxl.evaluate(answered())
    assert result.tender.bid("Acme").present_value == pytest.approx(531_311.75, abs=0.01)
    assert result.detector("Acme").claims[0].claimed == 0.99
    assert "acme.xlsx" in [source.name for source in result.inputs]
    assert not any("rules have changed" in warning for warning in result.tender.warnings)
    assert sidesxl.evaluate(answered(meets={EU: False})).tender.bid("Acme").excluded


def test_page_1_says_when_the_rules_changed_after_a_form_was_answered(answered):
    award = sidesxl.evaluate(answered(rules=RULES | {"price_weight": 45})).tender
    assert award.warnings[0].startswith("The rules have changed since Acme answered them")


@pytest.mark.parametrize(
    ("answers", "keys", "message"),
    [
        ({"Set-up cost": None}, {}, "acme.xlsx: 'Set-up cost' has no answer"),
        ({"Set-up cost": "included"}, {}, "row 7: 'Set-up cost' is 'included', but must be a num"),
        ({"Set-up cost": "50.000"}, {}, "could be 50000 or"),
        ({"Yearly price rise": 3}, {}, "Did you mean 3%"),
        ({f"Requirement: {EU}": "partly"}, {}, "row 10: .* is 'partly'"),
        ({"Name of the bidder": "Bolt GmbH"}, {}, "gives this form to 'Acme'"),
        ({}, {"annual_price": 90_000}, "the study gives 'Acme' another value"),
        ({}, {"response": "absent.xlsx"}, "absent.xlsx: cannot be read"),
    ],
)
def test_a_faulty_form_is_refused(answered, answers, keys, message):
    with pytest.raises(InputError, match=message):
        answered(ANSWERS | answers, **keys)


def test_a_pack_is_not_written_on_a_letterhead_that_names_a_bidder(run, tmp_path):
    letter = docx.Document()
    letter.sections[0].header.paragraphs[0].text = "Our letter to Bolt"
    letter.save(tmp_path / "old.docx")
    study = write_tender(tmp_path, report={"word_template": "old.docx"})
    assert "names a bidder" in run("pack", study, "-o", "pack", "--formats", "docx").err
