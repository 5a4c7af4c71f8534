"""Verdicts on trials, counts and claims as a buyer would expect them."""

from itertools import pairwise
from math import isnan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

import sidesxl
from sidesxl.present import sentences
from sidesxl.present.caveats import caveats
from sidesxl.present.sections.detectors import settings_table
from sidesxl.present.sections.summary import assumptions
from sidesxl.present.sections.threats import by_kind

from studies import (
    BANK,
    BANK_VENDORS,
    DATA,
    PAPER,
    counts,
    needs_data,
    rates,
    scores,
    synthetic_events,
    trial,
    write_study,
    write_table,
)

UNLIMITED = {key: value for key, value in BANK.items() if key != "analyst_hours_per_day"}


def totals(result):
    return {detector.name: detector.standing.money.total for detector in result.detectors}


def page_1(result):
    return " ".join([sentences.verdict(result), *sentences.advice(result), *caveats(result)])


def test_the_bank_example_gives_the_sums_done_by_hand(judge):
    result = judge(BANK_VENDORS, BANK)
    assert totals(result) == pytest.approx(
        {"Acme": 1_668_750, "Bolt": 1_631_625, "Crux": 4_658_500}, rel=1e-5
    )
    assert result.no_detector.annual_cost == 5_200_000
    assert [d.name for d in result.ranked] == ["Bolt", "Acme", "Crux"]
    assert totals(judge(BANK_VENDORS, UNLIMITED))["Crux"] == pytest.approx(3_025_625)
    crux = result.detector("Crux")
    assert (crux.recommended.gamma, crux.recommended.false_alarms_per_day) == pytest.approx(
        (0.075, 350)
    )
    assert crux.standing.annual_capacity_cost == pytest.approx(4_658_500 - 3_025_625, rel=1e-4)
    remedy = "With 88 analyst hours a day, reading them all would cut its cost by €1,630,000"
    assert remedy in page_1(result)


def test_half_a_percent_rounds_up_as_in_the_workbook(judge):
    result = judge({"Crux": BANK_VENDORS["Crux"]}, UNLIMITED)
    assert "catches 93% of attacks" in page_1(result)


def test_noisy_rivals_do_not_crowd_the_leaders_warnings_off_page_1(judge):
    def bid(caught, false_alarms):
        return {"trial": {"caught": caught, "tried": 60, "false_alarms": false_alarms, "days": 14}}

    noisy = {f"Noisy {n}": bid(30 + 3 * n, 3000 + 400 * n) for n in range(9)}
    lines = caveats(judge({"Calm": bid(55, 200), "Near": bid(54, 200), **noisy}, BANK))
    assert [line[:7] for line in lines if "unread" in line] == ["Noisy 8"]
    assert any("separate tests" in line for line in lines)


def test_a_tie_does_not_call_unlike_costs_the_same(judge):
    bids = {
        name: {"trial": {"caught": caught, "tried": 60, "false_alarms": 200, "days": 21}}
        for name, caught in (("Acme", 59), ("Bolt", 58))
    }
    result = judge(bids, BANK | {"attacks_per_year": 40})
    assert totals(result)["Bolt"] > 1.8 * totals(result)["Acme"]
    assert (result.verdict.status, result.verdict.reason) == ("too_close", "sampling")


def test_a_small_gap_gets_a_practical_test_and_no_absurd_one(judge):
    result = judge(BANK_VENDORS, BANK)
    verdict = result.to_dict()["verdict"]
    assert (verdict["status"], verdict["winner"], verdict["leader"]) == ("too_close", None, "Bolt")
    assert verdict["more_testing"]["attacks"] == 200
    assert verdict["worst_regret"] == pytest.approx(-result.comparisons[0].interval[0])


def test_one_alert_over_capacity_costs_one_alerts_worth(judge):
    result = judge({"able": trial(39, 40, [129] * 14, 14), "weak": trial(16, 40, 140, 14)}, BANK)
    read = 128 / (129 + 2 * 0.975 / 365)
    assert totals(result)["able"] == pytest.approx(
        5_200_000 * (1 - read * 0.975) + 365 * read * 129 * 17.5
    )
    assert result.verdict.winner == "able"


def test_a_table_of_points_just_over_capacity_is_still_used(judge):
    points = {"points": {"alpha": [129e-5, 0.01], "detection": [0.9, 0.95]}}
    (found,) = judge({"d": points}, BANK | {"events_per_day": 100_000}).detectors
    assert found.recommended.detection == pytest.approx(0.9)
    assert found.standing.pays


def test_a_winner_that_changes_within_a_range_is_not_clear(judge):
    vendors = {
        "able": trial(1900, 2000, 9000, 180, annual_price=600_000),
        "cheap": trial(1400, 2000, 9000, 180, annual_price=50_000),
    }
    assert judge(vendors, BANK, ranges={"attacks_per_year": [1.5, 4]}).verdict.status == "clear"
    result = judge(
        vendors, BANK, ranges={"attacks_per_year": [0.5, 4], "analyst_hourly_cost": [60, 80]}
    )
    assert (result.verdict.status, result.verdict.reason, result.verdict.winner) == (
        "too_close",
        "assumptions",
        None,
    )
    assert (
        sentences.verdict(result)
        == "Whether able or cheap costs less depends on how often you are attacked."
    )
    corner = judge(vendors, BANK | {"attacks_per_year": 0.5, "analyst_hourly_cost": 80})
    assert result.verdict.worst_regret == pytest.approx(corner.comparisons[0].interval[1], 1e-3)


def test_two_ranges_can_change_it_only_together(judge):
    vendors = {
        "able": trial(1900, 2000, 9000, 180, annual_price=600_000),
        "cheap": trial(1400, 2000, 9000, 180, annual_price=50_000),
    }
    ranges = {"attacks_per_year": [1.2, 4], "miss_cost": [1_500_000, 3_000_000]}
    assert "several of your assumptions together" in sentences.verdict(
        judge(vendors, BANK, ranges=ranges)
    )


def test_ten_attacks_seldom_say_that_a_paying_detector_does_not(judge):
    """It truly catches 60%, and saves 0.9 million."""
    price = 0.6 * 5_200_000 - 365 * 100 * 17.5 - 900_000
    says_none_pays = [
        judge({"d": trial(caught, 10, 1400, 14, annual_price=price)}, BANK).verdict.status
        == "none_pays"
        for caught in range(11)
    ]
    assert says_none_pays[0]
    assert binom.pmf(range(11), 10, 0.6) @ says_none_pays < 0.025


def test_few_attacks_are_never_called_a_tie(judge):
    result = judge({"a": trial(8, 10, 140, 14), "b": trial(8, 10, 140, 14)}, BANK)
    assert result.verdict.reason == "sampling"
    assert "fewer than 30 independent attacks, so add 40 more attacks" in page_1(result)


def test_a_small_lucky_test_does_not_lead(judge):
    result = judge({"lucky": trial(5, 5, 140, 14), "proven": trial(180, 200, 140, 14)}, BANK)
    assert [d.name for d in result.ranked] == ["lucky", "proven"]
    assert (result.verdict.status, result.verdict.leader) == ("too_close", "proven")


def test_the_advised_test_settles_it(judge):
    def tested(attacks, days):
        return {
            name: trial(round(share * attacks), attacks, 30 * days, days)
            for name, share in (("a", 0.9), ("b", 0.75))
        }

    first = judge(tested(40, 14), BANK).verdict
    assert first.reason == "sampling"
    assert (
        judge(
            tested(int(first.more_testing.attacks), int(first.more_testing.days)), BANK
        ).verdict.winner
        == "a"
    )


@pytest.mark.parametrize(("claimed", "status"), [(0.87, "clear"), (0.99, "unverified")])
def test_a_brochure_never_ranks_above_a_test(judge, claimed, status):
    vendors = {"brochure": rates(1e-4, 1 - claimed), "tested": trial(38, 40, 140, 14)}
    result = judge(vendors, BANK | {"events_per_day": 100_000})
    assert [d.name for d in result.ranked] == ["tested", "brochure"]
    assert (result.verdict.status, result.verdict.leader) == (status, "tested")


def test_the_same_outcomes_in_one_file_let_the_cheaper_win(judge, tmp_path):
    outcomes = ["Detected"] * 32 + ["Missed"] * 8
    write_table(tmp_path / "red.csv", attack=range(40), Cheap=outcomes, Dear=outcomes)
    prices, sheet = (
        {"Cheap": 100_000, "Dear": 600_000},
        {"file": "red.csv", "false_alarms": 420, "days": 14},
    )
    apart = judge(
        {name: trial(32, 40, 420, 14, annual_price=price) for name, price in prices.items()}, BANK
    )
    paired = judge(
        {name: {"trial": sheet, "annual_price": price} for name, price in prices.items()}, BANK
    )
    assert (apart.verdict.status, paired.verdict.status, paired.verdict.winner) == (
        "too_close",
        "clear",
        "Cheap",
    )
    assert (paired.comparisons[0].only_a, paired.comparisons[0].only_b) == (0, 0)


def test_vendors_on_one_sheet_are_compared_by_kind_and_a_blind_one_is_on_page_1(judge, tmp_path):
    kinds = ["Execution"] * 30 + ["Exfiltration"] * 10
    write_table(
        tmp_path / "red.csv",
        attack=range(40),
        Tactic=kinds,
        A=["yes"] * 30 + ["no"] * 10,
        B=["yes", "no"] * 20,
    )
    sheet = {"file": "red.csv", "category": "Tactic", "false_alarms": [28, 31, 31]}
    result = judge({"A": {"trial": sheet}, "B": {"trial": sheet}}, BANK)
    assert by_kind(result).shown()[0] == [
        ("Exfiltration", ""),
        ("0 of 10", ""),
        ("5 of 10", ""),
    ]
    assert (result.comparisons[0].only_a, result.comparisons[0].only_b) == (15, 5)
    assert "none of 10 in Exfiltration" in page_1(result)
    weakest = result.detector("A").standing.weakest_kind
    assert (weakest.category, weakest.total) == (
        "Exfiltration",
        pytest.approx(5_200_000 + 365 * 30 * 17.5),
    )


def test_repeats_of_one_test_are_not_fresh_evidence(judge):
    def interval(names):
        listed = {
            "outcomes": ["caught"] * len(names),
            "attacks": names,
            "false_alarms": 10,
            "days": 7,
        }
        return judge({"d": {"trial": listed}}, BANK).detectors[0].recommended.intervals.gamma

    assert interval(list("abcd") * 10) == pytest.approx(interval(list("abcd")))


def test_no_winner_is_named_while_prices_cannot_count(judge):
    bids = {
        "dear": counts(4500, 500, 30, 99_970, annual_price=50_000_000),
        "cheap": counts(4000, 1000, 100, 99_900, annual_price=1000),
    }
    result = judge(bids, PAPER)
    assert (result.verdict.winner, result.verdict.leader) == (None, None)
    assert not any(d.standing.remark == "cheapest" for d in result.detectors)
    assert sentences.verdict(result) == "No winner can be named until the prices can count."


def test_a_detector_below_a_limit_cannot_win_and_page_1_says_why(judge):
    vendors = {
        "low": trial(700, 1000, 140, 14),
        "high": trial(850, 1000, 140, 14, annual_price=2e6),
    }
    assert judge(vendors, BANK).verdict.winner == "low"
    result = judge(vendors, BANK, policy={"min_detection": 0.8})
    assert (result.verdict.winner, result.ranked[0].name) == ("high", "low")
    assert (
        "low cannot win, because it catches 70% of attacks where you require at least 80%."
        in page_1(result)
    )
    assert judge(vendors, BANK, policy={"min_detection": 0.9}).verdict.outcome == "none_qualifies"


def test_a_detector_with_a_dial_is_set_to_meet_the_limits(judge):
    curve = {"d": {"curve": {"form": "binormal", "a": 3, "b": 1}}}
    environment = UNLIMITED | {"events_per_day": 20_000}
    assert judge(curve, environment).detectors[0].recommended.detection < 0.8
    (found,) = judge(curve, environment, policy={"min_detection": 0.8}).detectors
    assert (found.recommended.detection, found.standing.broken_limits) == (pytest.approx(0.8), ())


def test_page_1_shows_the_attacks_that_a_base_rate_implies(judge):
    environment = {
        "base_rate": 6.52e-5,
        "events_per_day": 660_000,
        "miss_cost": 2.6e6,
        "false_alarm_cost": 17.5,
    }
    result = judge({"d": counts(450, 50, 30, 99_970)}, environment)
    assert ("Attacks a year, implied", "15,707") in assumptions(result)
    assert "imply 15,707 attacks a year" in caveats(result)[0]
    assert result.to_dict()["environment"]["attacks_per_year"] == pytest.approx(15_706.68)


def test_a_contradicted_claim_is_on_page_1_whoever_makes_it(judge):
    boast = {"claimed": {"detection": 0.99, "false_alarms_per_day": 5}}
    result = judge(
        {"good": trial(39, 40, 140, 14), "boastful": trial(20, 40, 1400, 14) | boast}, BANK
    )
    assert "boastful claims to catch 99% of attacks, but the test measured 50%." in page_1(result)
    assert "boastful claims to raise 5 false alarms a day, but the test measured 100." in page_1(
        result
    )


def test_no_false_alarm_in_a_test_is_not_shown_as_all_alarms_being_real(judge, tmp_path):
    labels, (values,) = synthetic_events(2, 300, 20_000, [4.5])
    write_table(tmp_path / "events.csv", label=labels, score=values)
    result = judge({"d": scores()}, BANK | {"events_per_day": 200_000})
    (found,) = result.detectors
    assert found.max_capability.is_beyond_the_test
    row = next(
        row for row in settings_table(found, result.study.environment).shown() if "PPV" in row[0][0]
    )
    assert row[1][0].startswith("at least 0.0")


def test_with_attacks_a_year_an_incident_is_one_attack(judge, tmp_path):
    rows = {
        "label": [1] * 22 + [0],
        "case": ["x"] * 20 + ["y", "z", ""],
        "score": [1] + [0] * 19 + [1, 0, 0],
        "n": [1] * 22 + [1000],
    }
    write_table(tmp_path / "events.csv", **rows)
    (found,) = judge(
        {"d": scores(incident="case", weight="n")}, BANK | {"events_per_day": 1000}
    ).detectors
    assert (found.counts["tp"], found.counts["fn"]) == (2, 1)


def test_a_pair_sets_its_thresholds_together_and_is_shown_only_if_it_helps(judge, tmp_path):
    random = np.random.default_rng(4)
    labels = np.r_[np.ones(2000, int), np.zeros(60_000, int)]
    a, b = random.normal(size=(2, len(labels))).round(2) + 3 * labels
    write_table(tmp_path / "events.csv", label=labels, a=a, b=b, copy=a)
    result = judge({"a": scores("a"), "b": scores("b")})
    pair = result.best_pair
    first, second = a >= pair.thresholds[0], b >= pair.thresholds[1]
    alarms = first & second if pair.rule == "both" else first | second
    assert (pair.point.alpha, pair.point.detection) == pytest.approx(
        (alarms[labels == 0].mean(), alarms[labels == 1].mean())
    )
    assert (
        pair.point.expected_cost
        <= pair.cost
        < min(d.standing.expected_cost for d in result.detectors)
    )
    assert judge({"a": scores("a"), "copy": scores("copy")}).best_pair is None


@needs_data
def test_the_best_pair_on_nsl_kdd_is_never_dearer_than_one_detector(judge):
    file = str(DATA / "nsl-kdd" / "scores.csv")
    result = judge(
        {name: scores(name, file) for name in ("forest", "isolation", "tree")},
        PAPER | {"cost_ratio": 300},
    )
    assert not result.best_pair or result.best_pair.cost < min(
        d.standing.expected_cost for d in result.detectors
    )


def test_bad_years_are_those_of_the_method(judge):
    environment = {key: value for key, value in BANK.items() if key != "miss_cost"} | {
        "loss_range": [200_000, 5_000_000]
    }
    result = judge(BANK_VENDORS, environment).to_dict()
    assert result["environment"]["miss_cost"] == pytest.approx(1_613_976)
    years = [owner["annual_loss"] for owner in (result["no_detector"], *result["detectors"][:2])]
    assert [(year["one_in_20"], year["one_in_100"]) for year in years] == [
        pytest.approx(pair, rel=2e-3)
        for pair in [(10_107_000, 16_769_000), (2_910_000, 6_775_000), (4_096_000, 8_590_000)]
    ]


def test_a_rising_price_counts_at_its_average(judge):
    bid = trial(30, 40, 420, 14, annual_price=100_000, setup_cost=50_000, price_escalation=0.03)
    money = (
        judge({"d": bid}, BANK | {"contract_years": 5, "discount_rate": 0.05})
        .detectors[0]
        .standing.money
    )
    assert (money.contract_value, money.present_value) == pytest.approx((580_913.58, 531_311.75))
    assert 5 * (money.price + money.setup) == pytest.approx(money.contract_value)


def test_a_trial_has_no_invented_negatives(judge):
    found = judge(BANK_VENDORS, BANK).to_dict()["detectors"][0]
    assert found["counts"] == {"tp": 34, "fn": 6, "fp": 1400, "tn": None, "unclassified": 0} | {
        "blocked": 0,
        "late": 0,
        "false_blocks": None,
    }
    assert (found["metrics"], found["auc"]["value"]) == (None, None)


_TRIALS = st.tuples(st.integers(0, 40), st.integers(0, 20_000), st.integers(0, 900))


@settings(max_examples=25)
@given(
    vendors=st.lists(_TRIALS, min_size=1, max_size=4),
    events=st.sampled_from([100, 1440, 1e6, 1e10]),
    limited=st.booleans(),
)
def test_money_and_verdict_do_not_move_with_the_unit(tmp_path_factory, vendors, events, limited):
    folder, environment = tmp_path_factory.mktemp("unit"), BANK if limited else UNLIMITED
    detectors = {
        f"d{i}": trial(caught, 40, alarms, 14, annual_price=1000 * price)
        for i, (caught, alarms, price) in enumerate(vendors)
    }
    one, other = (
        sidesxl.evaluate(sidesxl.load_study(write_study(folder, detectors, each)))
        for each in (environment, environment | {"events_per_day": events})
    )
    assert totals(one) == pytest.approx(totals(other))
    assert page_1(one) == page_1(other)
    assert [(d.standing.rank, d.standing.remark) for d in one.detectors] == [
        (d.standing.rank, d.standing.remark) for d in other.detectors
    ]
    costs = [d.standing.money.total for d in one.ranked]
    assert all(first <= second * (1 + 1e-8) for first, second in pairwise(costs))
    assert not any(isnan(cost) for cost in costs)
