"""A tender's scores against sums done by hand, and "Will it stand?" against scoring again."""

import json
from datetime import date, timedelta
from math import inf

import numpy as np
import pytest

import sidesxl
from sidesxl.errors import InputError
from sidesxl.pipeline import further_documents, render_html
from sidesxl.report.html import document_html
from sidesxl.tender.letter import letter_of
from sidesxl.tender.pages import note_sentences
from sidesxl.tender.pages.award import verdict
from sidesxl.tender.pages.letter import letter_document
from sidesxl.tender.records import AwardOutcome, Gate

from parts import parts_of
from studies import counts, rates, trial, write_table
from tenders import (
    BIDS,
    COUNCIL,
    COUNCIL_BIDS,
    COUNCIL_TOTALS,
    COUNCIL_VALUES,
    DETECTION,
    EU,
    FIVE_YEARS,
    NOISE,
    POINTS,
    PRESENT_VALUES,
    QUERY,
    REFUSED,
    RULES,
    SUPPORT,
    THREE_YEARS,
    bid,
    without,
    write_tender,
)


@pytest.fixture
def tender(tmp_path):
    def result_of(*arguments, **keys):
        return sidesxl.evaluate(sidesxl.load_study(write_tender(tmp_path, *arguments, **keys)))

    return result_of


def text_of(page):
    return " ".join(parts_of("page", page.replace("<", " <").encode())["page: text"].split())


def page_1(result):
    assert further_documents(result)["buyers-note"].first_page.key == "stand"
    answers = dict(note_sentences.will_it_stand(result, result.tender))
    return answers | {"Bear in mind": " ".join(note_sentences.caveats(result, result.tender))}


def test_scores_and_present_values_match_sums_done_by_hand(tender):
    found = json.loads(json.dumps(tender().to_dict()))["tender"]
    bids = {each["name"]: each for each in found["bids"]}
    assert found["award"] == "Acme"
    assert {n: b["present_value"] for n, b in bids.items()} == pytest.approx(
        PRESENT_VALUES, abs=0.01
    )
    assert bids["Acme"]["contract_value"] == pytest.approx(580_913.58, abs=0.01)
    assert bids["Acme"]["payments"] == pytest.approx(
        [150_000, 103_000, 106_090, 109_272.7, 112_550.881]
    )
    for name, points in POINTS.items():
        expected = dict(zip(("Detection", "Support", "Price"), points, strict=True))
        assert bids[name]["scores"] == pytest.approx(expected, abs=1e-4)
        assert bids[name]["total"] == pytest.approx(sum(points), abs=1e-4)
    # Bolt and Crux both have 72 points, and Bolt is cheaper.
    assert [each["rank"] for each in bids.values()] == [1, 2, 3, None, None]
    assert bids["Dime"]["excluded"] == [
        "It caught 72.5% of the attacks, and the least allowed is 75%."
    ]
    assert bids["Echo"]["excluded"] == [f"It does not meet the requirement “{EU}”."]
    assert (bids["Echo"]["scores"], bids["Echo"]["total"]) == ({}, None)


def test_weights_are_shares_and_a_linear_price_runs_to_the_ceiling(tender):
    rules = RULES | {"price_formula": "linear", "max_price": 900_000, "price_weight": 30}
    award = tender(
        BIDS, rules | {"criterion": [DETECTION, SUPPORT, NOISE | {"weight": 110}]}
    ).tender
    assert award.bid("Crux").failed_gates == (Gate.MAX_PRICE,)
    assert award.bid("Acme").scores == pytest.approx(
        {"Detection": 14, "Support": 8, "Noise": 27.5, "Price": 15 * (1 - 531_311.75 / 900_000)}
    )
    assert award.bid("Bolt").scores["Noise"] == 55


@pytest.mark.parametrize(
    ("bids", "outcome", "winner", "ranks"),
    [
        ({"A": bid(34, 100), "B": bid(34, 100), "C": bid(33, 100)}, "tie", None, [1, 1, 3]),
        ({"A": bid(37, 200, 5), "B": bid(30, 90, 3)}, "lower_price", "B", [2, 1]),
        ({"A": bid(34, 100), "B": bid(20, 1)}, "only_bid", "A", [1, None]),
        ({"A": bid(34, 100)}, "only_bid", "A", [1]),
        ({"A": bid(10, 100), "B": bid(40, 1, meets=False)}, "none_admitted", None, [None, None]),
        ({"A": bid(40, 0), "B": bid(39, 0), "C": bid(40, 1)}, "most_points", "A", [1, 2, 3]),
    ],
)
def test_each_outcome(tender, bids, outcome, winner, ranks):
    result = tender(bids)
    award = result.tender
    assert (award.outcome, award.award) == (AwardOutcome(outcome), winner)
    assert [each.rank for each in award.bids] == ranks
    assert " nan" not in " ".join(
        [verdict(award), text_of(render_html(result)), *page_1(result).values()]
    )


def test_a_free_bid_takes_all_the_points_for_price_and_is_questioned(tender):
    result = tender({"Free": bid(31, 0), "Paid": bid(40, 1000)})
    assert [each.scores["Price"] for each in result.tender.bids] == [40, 0]
    assert "Free asks no price" in page_1(result)["Bear in mind"]


def test_a_claim_or_an_untested_bid_is_excluded_and_a_detector_in_use_need_not_bid(tender):
    answers = {"annual_price": 1, "meets": {EU: True}}
    bids = {
        "Late": answers | {"bid": "untested"},
        "Brochure": rates(1e-6, 0.01, **answers),
        "Old": without(bid(20, 60_000, None, incumbent=True, bid="none"), "meets"),
        "Acme": bid(34, 100_000, setup_cost=445_000),
    }
    award = tender(bids, RULES, FIVE_YEARS | {"events_per_day": 1e6}).tender
    assert {each.name: each.failed_gates for each in award.bids} == {
        "Brochure": (Gate.TESTED,),
        "Acme": (),
        "Late": (Gate.TESTED,),
    }
    # It misses 35% fewer of 2 attacks at 2,600,000. Set-up and 40,000 more are paid at the start.
    assert award.bid("Acme").payback_years == pytest.approx((445_000 + 40_000) / 1_820_000)


def test_a_kind_of_attack_and_the_time_to_detect_are_scored(tender, tmp_path):
    starts = 1_772_323_200 + 40_000 * np.arange(12)
    kinds = ["Impact"] * 4 + ["Discovery"] * 8
    write_table(tmp_path / "a.csv", name=range(12), start=starts, end=starts + 9, category=kinds)
    write_table(tmp_path / "quick.csv", time=starts[1:] + 10 * np.arange(1, 12))
    write_table(tmp_path / "blind.csv", time=starts[:5] + 1)
    criteria = [
        DETECTION | {"category": "impact", "weight": 50},
        {"name": "Speed", "weight": 50, "measure": "seconds_to_detect", "worst": 100, "best": 0},
    ]
    award = tender(
        {
            name: {"alerts": {"file": f"{name}.csv", "format": "table"}, "annual_price": 1}
            for name in ("quick", "blind")
        },
        {"price_weight": 0, "criterion": criteria},
        truth={"windows": "a.csv", "start": "2026-03-01T00:00Z", "end": "2026-03-07T00:00Z"},
    ).tender
    assert award.bid("quick").scores == pytest.approx({"Detection": 25, "Speed": 15, "Price": 0})
    assert award.bid("quick").figures["Speed"].interval == (30, 100)
    assert award.bid("blind").figures["Speed"].value == inf
    assert award.bid("blind").scores == pytest.approx({"Detection": 50, "Speed": 0, "Price": 0})


@pytest.mark.parametrize("words", REFUSED)
def test_what_is_refused(tender, words):
    with pytest.raises(InputError, match=words):
        tender(*REFUSED[words])


def test_a_refusal_names_its_line(tender, tmp_path):
    with pytest.raises(InputError) as refusal:
        tender(BIDS, RULES | {"criterion": [DETECTION, SUPPORT | {"weight": -1}]})
    line = (tmp_path / "tender.toml").read_text().splitlines().index("weight = -1") + 1
    assert str(refusal.value).startswith(f"tender.toml, line {line}: tender.criterion 2, weight")
    with pytest.raises(InputError, match="is only for a study with a tender"):
        tender(BIDS, {})
    with pytest.raises(InputError, match="must be a whole number"):
        tender(BIDS, RULES, FIVE_YEARS | {"contract_years": 2.5})


def test_the_buyers_private_costs_cannot_set_a_bids_threshold(tender):
    keys = without(BIDS["Acme"], "trial") | {"scores": {"file": "e.csv", "column": "s"}}
    with pytest.raises(InputError, match="the setting that the bidder named"):
        tender({"Acme": keys}, RULES, FIVE_YEARS | {"events_per_day": 1e6})


def random_bids(seed):
    random = np.random.default_rng(seed)
    return {
        f"B{n}": bid(*(int(random.integers(*r)) for r in ((30, 41), (50_000, 150_000), (1, 6))))
        for n in range(5)
    }


@pytest.mark.parametrize("seed", range(4))
def test_the_award_changes_just_past_each_weight_and_mark_that_is_named(tender, seed):
    bids = random_bids(seed)
    award = tender(bids).tender
    weights = {"Detection": 40, "Support": 20, "Price": 40}
    assert award.firmness.weights
    for change in award.firmness.weights:
        for step, winner in ((-0.2, award.award), (0.2, change.rival)):
            own = change.points + step * np.sign(change.points - change.now)
            new = {name: w * (100 - own) / (100 - change.now) for name, w in weights.items()}
            new = {name: 100 * float(w) for name, w in (new | {change.criterion: own}).items()}
            criteria = [each | {"weight": new[each["name"]]} for each in (DETECTION, SUPPORT)]
            moved = RULES | {"price_weight": new["Price"], "criterion": criteria}
            assert tender(bids, moved).tender.award == winner
    for change in award.firmness.marks:
        own, other = (bids[name]["marks"]["Support"] for name in (award.award, change.rival))
        for step, is_overtaken in ((-0.01, False), (0.01, True)):
            rise = min(change.marks + step, 5 - other)
            marks = {change.rival: other + rise, award.award: own - (change.marks + step - rise)}
            moved = {n: bids[n] | {"marks": {"Support": mark}} for n, mark in marks.items()}
            again = tender(bids | moved).tender
            assert (again.bid(change.rival).rank < again.bid(award.award).rank) == is_overtaken


def test_a_hopeless_bid_that_decides_the_award_is_named(tender):
    bids = {"Good": bid(40, 200, 4), "Cheap": bid(32, 100, 4), "Decoy": bid(30, 50, 0)}
    rules = RULES | {"criterion": [DETECTION | {"weight": 30}, SUPPORT | {"weight": 40}]}
    result = tender(bids, rules | {"price_weight": 30})
    assert result.tender.award == "Good"
    assert "Without Decoy's bid, Cheap would have won." in page_1(result)["Losing bids"]
    assert tender(without(bids, "Decoy"), rules | {"price_weight": 30}).tender.award == "Cheap"


def test_a_bid_near_a_gate_is_flagged_with_what_it_would_do(tender):
    firm = {"Acme": bid(380, 100, tried=400), "Bolt": bid(330, 150, tried=400)}
    result = tender(firm | {"Dud": bid(200, 10, tried=400)})
    assert not result.tender.firmness.sampling_could_change_it
    assert "Gates" not in page_1(result)
    result = tender(firm | {"Near": bid(299, 10, tried=400)})
    assert result.tender.firmness.sampling_could_change_it
    assert "Near failed the gate of 75%" in page_1(result)["Gates"]
    assert "Had it passed, it would have won." in page_1(result)["Gates"]
    assert (
        "It has not been marked"
        in page_1(tender(firm | {"Near": bid(299, 10, None, tried=400)}))["Gates"]
    )


def test_a_gate_is_not_called_harmless_where_a_better_result_would_win(tender):
    result = tender({"Acme": bid(33, 100), "Near": bid(29, 100)})
    assert "With a better result in the test, it could have won." in page_1(result)["Gates"]
    tied = tender({"A": bid(31, 100), "B": bid(31, 100)})
    assert "does not turn" not in page_1(tied)["Gates"]


def test_the_same_attacks_separate_bids_that_two_tests_would_not(tender):
    def on_one_sheet(caught):
        outcomes = ["caught"] * caught + ["missed"] * (100 - caught)
        names = [f"attack {n}" for n in range(100)]
        test = {"outcomes": outcomes, "attacks": names, "false_alarms": 14, "days": 14}
        return bid(0, 100) | {"trial": test}

    rules = without(RULES, "min_detection")
    apart = tender({"A": bid(88, 100, tried=100), "B": bid(78, 100, tried=100)}, rules)
    together = tender({"A": on_one_sheet(88), "B": on_one_sheet(78)}, rules)
    assert "too small to separate A from B" in page_1(apart)["Chance"]
    assert "still leads every admitted bid" in page_1(together)["Chance"]


def test_page_1_says_when_the_rules_and_least_total_cost_disagree(tender):
    result = tender({"Cheap": bid(30, 50_000), "Able": bid(38, 100_000)})
    assert (result.tender.award, result.tender.firmness.least_cost) == ("Cheap", "Able")
    # It misses 20% fewer of 2 attacks at 2,600,000, for 50,000 a year more.
    assert "Able would cost €990,000 a year less than Cheap" in page_1(result)["Total cost"]


def test_a_perfect_test_does_not_settle_a_gate_of_perfection(tender):
    # A product that catches 95% would catch all of 40 attacks in one test of eight.
    rules = RULES | {"min_detection": 1.0, "max_false_alarms_per_day": 0}
    award = tender({"Acme": bid(40, 1000, noise=0)}, rules).tender
    assert [near.passed for near in award.bid("Acme").near_gates] == [True, True]
    assert award.firmness.sampling_could_change_it


def test_a_schedule_optional_years_and_a_panel_match_sums_done_by_hand(tender):
    result = tender(COUNCIL_BIDS, COUNCIL, THREE_YEARS)
    bids = {each.name: each for each in result.tender.admitted}
    assert {n: b.present_value for n, b in bids.items()} == pytest.approx(COUNCIL_VALUES, abs=0.01)
    assert {n: b.total for n, b in bids.items()} == pytest.approx(COUNCIL_TOTALS)
    assert result.tender.bid("Crux").excluded == (
        "It was rejected on 2 March 2026. The bidder confirmed it by letter.",
    )
    text = text_of(render_html(result))
    for words in (
        "€343,817 over 3 years, or €583,387 over 5 years if every option is taken",
        "Bid Chair IT Finance Mark that counts Which is Acme 4 3 4 3.667 the mean",
        "Bolt 1 2 5 2 moderated",
        f"{EU} yes yes yes NO",
        "Year 4, optional",
        "Approved for the buyer",
    ):
        assert words in text
    assert "Will it stand?" in document_html(further_documents(result)["buyers-note"])


def on_a_sheet(*outcomes, **more):
    test = {"outcomes": list(outcomes), "attacks": [f"Attack {c}" for c in "abcd"]}
    return bid(0, 100) | {"trial": test | {"false_alarms": 28, "days": 14} | more}


def test_an_attack_is_set_aside_for_all_bids_or_for_none(tender):
    fair = on_a_sheet("Blocked", "Alerted", "Alerted", "n/a")
    for outcomes in (("yes", "yes", "yes", "no"), ("yes", "yes", "n/a", "no")):
        with pytest.raises(InputError, match=r"only one was on .*'Attack d'"):
            tender({"Acme": fair, "Bolt": on_a_sheet(*outcomes)})
    result = tender({"Acme": fair, "Bolt": on_a_sheet("late", "no", "yes", "n/a")})
    assert [each.rank for each in result.tender.bids] == [1, None]
    assert (
        "Attack a blocked alerted Attack b alerted MISSED Attack c alerted alerted "
        "Attack d set aside set aside"
    ) in text_of(render_html(result))


def signed_page(result):
    return text_of(render_html(result)).partition("Approved for the buyer")[0]


def letter_to(bidder, result):
    """The letter's signed page, and what follows it."""
    document = letter_document(letter_of(result, bidder, False, False), "A4")
    return text_of(document_html(document)).split("Yours faithfully")


@pytest.mark.parametrize(
    ("planned", "counted"),
    [(4, "Only 2 of the 4 attacks in the test plan counted."), (2, "The test counted 2 attacks.")],
)
def test_page_1_and_the_letters_say_that_attacks_were_set_aside(tender, planned, counted):
    names = ["Phish", "Worm", "Dump", "Evade Acme"]
    bids = {
        "Acme": on_a_sheet("yes", "n/a", "yes", "n/a", attacks=names),
        "Bolt": on_a_sheet("yes", "n/a", "no", "n/a", attacks=names),
    }
    result = tender(bids, RULES | {"test_attacks": planned})
    said = f"{counted} 2 attacks were set aside"
    letter, enclosed = letter_to("Bolt", result)
    assert f"Every tested bid: {said}" in signed_page(result)
    assert said in letter
    assert "that it missed Dump The attacks that were set aside Worm Attack 4" in enclosed
    assert "Acme" not in enclosed


def test_a_test_that_is_short_of_its_plan_says_so_although_nothing_was_set_aside(tender):
    whole, short = (tender(BIDS, RULES | {"test_attacks": planned}) for planned in (40, 50))
    for page in (signed_page(short), letter_to("Bolt", short)[0]):
        assert "Only 40 of the 50 attacks in the test plan counted." in page
        assert "set aside" not in page
    assert "attacks in the test plan" not in signed_page(whole) + letter_to("Bolt", whole)[0]


@pytest.mark.parametrize(
    ("more", "empty", "caught"),
    [({}, "2 attacks", 1 / 4), ({"incidents": list("xxyz")}, "2 attack steps", 1 / 3)],
)
def test_empty_outcomes_are_misses_and_both_papers_say_that_none_was_recorded(
    tender, more, empty, caught
):
    bids = {
        "Acme": on_a_sheet("yes", "yes", "yes", "yes", **more),
        "Bolt": on_a_sheet("yes", "", "", "no", **more),
    }
    result, said = tender(bids), f"No outcome was recorded for {empty}"
    assert result.tender.bid("Bolt").measured["detection"] == pytest.approx(caught)
    assert f"Bolt: {said}" in signed_page(result)
    assert f"MISSED Bolt: {said}" in text_of(render_html(result))
    assert all(said in page for page in letter_to("Bolt", result))
    assert not any("No outcome" in page for page in letter_to("Acme", result))


def test_a_clarification_dated_after_tomorrow_is_refused(tender):
    def dated(days_ahead):
        moment = f"{date.today() + timedelta(days_ahead)}T23:59:00Z"
        query = QUERY | {"about": "Support hours", "date": moment}
        return tender(BIDS | {"Bolt": BIDS["Bolt"] | {"clarification": [query]}})

    assert len(dated(1).tender.bid("Bolt").clarifications) == 1
    with pytest.raises(InputError, match=r"'Bolt' about 'Support hours' is dated .* the future"):
        dated(2)


def test_a_bid_is_not_judged_on_a_rivals_column(tender, tmp_path):
    write_table(tmp_path / "red.csv", Attack=["a", "b"], Acme=["no", "no"], Bolt=["yes", "yes"])
    own = {"file": "red.csv", "column": "Bolt", "false_alarms": 1, "days": 7}
    with pytest.raises(InputError, match="'Acme' is given the column 'Bolt'"):
        tender({name: bid(0, 1) | {"trial": own} for name in ("Acme", "Bolt")})


def test_blocks_and_false_blocks_are_scored_and_never_taken_as_none(tender):
    criteria = [
        {"name": "Blocks", "weight": 60, "measure": "blocked", "worst": 0, "best": 1},
        {"name": "Harm", "weight": 40, "measure": "false_blocks_per_day", "worst": 2, "best": 0},
    ]
    rules, buyer = (
        RULES | {"price_weight": 0, "criterion": criteria},
        FIVE_YEARS | {"false_block_cost": 9},
    )
    counted = trial(4, 4, 28, 14)["trial"] | {"blocked": 3, "false_blocks": 14}
    bids = {
        "Sheet": on_a_sheet("Blocked", "Alerted", "late", "no", false_blocks=7),
        "Counts": bid(0, 100) | {"trial": counted},
    }
    bids = {name: without(keys, "marks", "reasons") for name, keys in bids.items()}
    award = tender(bids, rules, buyer).tender
    assert [list(each.scores.values()) for each in award.bids] == [[15, 30, 0], [45, 20, 0]]
    for key, name in (("blocked", "Blocks"), ("false_blocks", "Harm")):
        with pytest.raises(InputError, match=f"has no figure for '{name}'"):
            tender({"Counts": bids["Counts"] | {"trial": without(counted, key)}}, rules, buyer)


def test_false_alarms_that_nobody_counted_pass_no_gate_and_earn_no_points(tender):
    bids = {
        name: bid(0, 100) | {"trial": {"caught": n, "tried": 40}}
        for name, n in (("Acme", 36), ("Bolt", 20))
    }
    result = tender(bids)
    assert [(b.rank, b.failed_gates) for b in result.tender.bids] == [
        (1, ()),
        (None, (Gate.MIN_DETECTION,)),
    ]
    assert " nan" not in text_of(document_html(further_documents(result)["buyers-note"]))
    for rules, message in (
        ({"max_false_alarms_per_day": 50}, "needs both attacks and normal traffic"),
        ({"criterion": [NOISE, SUPPORT]}, "has no figure for 'Noise'"),
        ({"criterion": [DETECTION | {"measure": "cid"}, SUPPORT]}, "has no figure for 'Detection'"),
    ):
        with pytest.raises(InputError, match=message):
            tender(bids, RULES | rules)


def test_a_detector_that_stays_changes_no_gate_point_or_lead(tender):
    bids = {
        "Acme": on_a_sheet("yes", "yes", "yes", "yes"),
        "Bolt": on_a_sheet("yes", "no", "yes", "yes"),
    }
    bids["Crux"] = on_a_sheet("no", "no", "yes", "yes")
    kept = {
        "trial": on_a_sheet("yes", "yes", "no", "no", false_alarms=9000)["trial"],
        "stays": True,
    }
    rules = RULES | {"max_false_alarms_per_day": 5, "criterion": [DETECTION, NOISE, SUPPORT]}
    alone, beside = (
        tender(each, rules).tender for each in (bids, bids | {"EDR": kept | {"bid": "none"}})
    )
    assert [(b.failed_gates, b.scores) for b in beside.bids] == [
        (b.failed_gates, b.scores) for b in alone.bids
    ]
    assert beside.firmness.leads == alone.firmness.leads
    with pytest.raises(InputError, match="must be none for a detector that stays"):
        tender(bids | {"EDR": bid(0, 1) | kept}, rules)


def test_a_test_of_events_is_scored_on_the_published_traffic(tender):
    bids = {"Acme": without(bid(0, 1), "trial") | counts(36, 4, 8, 9992)}
    rules = RULES | {"criterion": [NOISE, SUPPORT], "clean_events_per_day": 100_000}
    award = tender(bids, rules, FIVE_YEARS | {"events_per_day": 5000}).tender
    assert award.bid("Acme").figures["Noise"].value == pytest.approx(80)


def test_the_note_is_apart_from_the_award_and_follows_the_winner(tender):
    bids = {"Able": bid(38, 100_000), "Cheap": bid(30, 500, price_escalation=1)}
    result = tender(bids, RULES, FIVE_YEARS | {"miss_cost": 7_654_000})
    assert (result.verdict.leader, result.tender.award) == ("Able", "Cheap")
    award = text_of(render_html(result))
    note = text_of(document_html(further_documents(result)["buyers-note"]))
    for words in ("Will it stand?", "7,654,000", "The decision tree of Cheap", "setting of Cheap"):
        assert (words in note, words in award) == (True, False)
    assert not [text for text in (award, note) if "caught = " in text or "Cheap (" in text]
    doubts = page_1(result)["Bear in mind"]
    assert "Cheap: is its price so low?" in doubts
    assert "The price of Cheap rises by 100% a year." in doubts
