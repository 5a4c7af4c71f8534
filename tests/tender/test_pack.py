"""The pack: its fingerprint, its test plan, and what it says."""

import hashlib
import json
import re

import docx
import pytest
from pypdf import PdfReader

from sidesxl.model.inputs import inputs
from sidesxl.model.outcomes import AttackOutcome
from sidesxl.model.tender import NOT_RULES
from sidesxl.readers.study import load_rules
from sidesxl.tender.plan import planned_test
from sidesxl.tender.published import PublishedRules

from parts import found_in, parts_in
from tenders import (
    BIDS,
    COUNCIL,
    DETECTION,
    EU,
    FIVE_YEARS,
    RULES,
    SCHEDULE,
    SUPPORT,
    THREE_YEARS,
    write_tender,
)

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
    "group_seconds": 300,
    "clean_events_per_day": 1e6,
    "optional_years": [1, 1],
    **{str(outcome): ["Seen"] for outcome in AttackOutcome},
    "item.name": "Probe",
    "item.quantity": 13,
    "item.paid": "once",
    "criterion.name": "Catches",
    "criterion.weight": 39,
    "criterion.measure": "cid",
    "criterion.worst": 0.51,
    "criterion.best": 0.99,
    "criterion.category": "Impact",
    "criterion.description": "More is better.",
    "criterion.out_of": 10,
}


@pytest.fixture
def published(tmp_path):
    def rules_of(rules=RULES, environment=FIVE_YEARS, bids=None, **top):
        study = load_rules(write_tender(tmp_path, bids or {}, rules, environment, **top))
        return PublishedRules.of(study)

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
    assert {f"tender.{key}" for key in (*OTHER_VALUES, *NOT_RULES)} == {
        k for k in inputs() if k.startswith("tender.")
    }
    base = RULES | {"max_price": 2e6, "item": SCHEDULE}
    seen = [published(base)]
    for key, value in OTHER_VALUES.items():
        name = key.removeprefix("criterion.")
        criteria = (
            [DETECTION, SUPPORT | {name: value}]
            if name == "out_of"
            else [DETECTION | {name: value}, SUPPORT]
        )
        change = {key: value} if key == name else {"criterion": criteria}
        if key.startswith("item."):
            change = {"item": [SCHEDULE[0] | {key.removeprefix("item."): value}, SCHEDULE[1]]}
        seen.append(published(base | change))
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
        published(RULES | dict.fromkeys(NOT_RULES, "2027-03-01")),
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


def test_the_pack_says_all_that_decides(run, tmp_path):
    harm = {"name": "Harm", "weight": 5, "measure": "false_blocks_per_day", "worst": 2, "best": 0}
    rules = COUNCIL | {"deadline": "2027-02-12 12:00", "contact": "bids@example.org"}
    rules |= {"caught_words": ["Logged only"], "group_seconds": 300, "criterion": [SUPPORT, harm]}
    run("pack", write_tender(tmp_path, {}, rules, THREE_YEARS), "-o", "pack", "--formats", "html")
    parts = parts_in(tmp_path / "pack")
    said = [
        *("12:00 on 12 February 2027", "bids@example.org", "Your offer on: Support"),
        *("extend it by 1 year and then by 1 year", "counts “Logged only” as caught"),
        *("A block earns the same as an alert", "one false alarm, and also as a false block"),
        *("within 300 seconds of the first count once", "Unit price: Fitting"),
    ]
    assert {text for text, _ in found_in(parts, [*said, "Finance"])} == set(said)
    # A count of attacks would contradict the share once an attack is set aside.
    assert len(re.findall("catch(es)? at least", parts["pack.html: text"])) == 1


def test_a_pack_is_not_written_on_a_letterhead_that_names_a_bidder(run, tmp_path):
    letter = docx.Document()
    letter.sections[0].header.paragraphs[0].text = "Our letter to Bolt"
    letter.save(tmp_path / "old.docx")
    study = write_tender(tmp_path, report={"word_template": "old.docx"})
    assert "names a bidder" in run("pack", study, "-o", "pack", "--formats", "docx").err


def test_a_short_name_of_a_criterion_stays_on_one_line(run, tmp_path):
    rules = RULES | {"criterion": [DETECTION, SUPPORT | {"name": "Social value"}]}
    run("pack", write_tender(tmp_path, {}, rules), "-o", "pack", "--formats", "pdf")
    lines = PdfReader(tmp_path / "pack/pack.pdf").pages[0].extract_text().splitlines()
    assert any(line.startswith("Social value") for line in lines)
