"""The share of the loss that a detector stops, against sums that were done by hand."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import sidesxl
from sidesxl import InputError

from studies import BANK, write_study

STORMY = [31, 28, 35, 22, 30, 12, 10, 33, 2000, 36, 27, 31, 11, 13]
QUIET = {"false_alarms": 140, "days": 14}
HOSPITAL = {"false_alarm_cost": 16, "currency": "£"}
THREATS = [
    {"name": "Ransomware", "attacks_per_year": 0.1, "miss_cost": 8_000_000},
    {"name": "Data theft", "attacks_per_year": 0.2, "miss_cost": 1_500_000},
    {"name": "Account takeover", "attacks_per_year": 2, "miss_cost": 50_000},
]
WORDS = ("missed", "late", "alerted", "blocked")


def counted(price, **trial):
    return {"annual_price": price, "trial": {"tried": 40} | trial}


def listed(price, outcomes, noise=QUIET, **trial):
    names = [f"Test {number}" for number in range(len(outcomes))]
    return {
        "annual_price": price,
        "trial": {"outcomes": outcomes, "attacks": names} | noise | trial,
    }


def catching(first, last):
    return ["alerted" if first <= number <= last else "missed" for number in range(1, 41)]


def of_the_hospital(price, *caught):
    outcomes = ["alerted" if test < hits else "missed" for hits in caught for test in range(12)]
    return listed(price, outcomes, categories=[t["name"] for t in THREATS for _ in range(12)])


def totals(result):
    return {each.name: each.standing.money.total for each in result.detectors}


@pytest.mark.parametrize(
    ("detector", "cost"),
    [
        (counted(400_000, caught=40, blocked=40, false_alarms=4900, days=14), 1_217_600),
        (counted(400_000, caught=37, blocked=37, false_alarms=4900, days=14), 1_607_600),
        (counted(400_000, caught=37, false_alarms=4900, days=14), 4_658_528),
        (counted(250_000, caught=36, false_alarms=STORMY), 1_286_835),
        (counted(60_000, caught=40, late=40, false_alarms=70, days=14), 4_251_938),
    ],
)
def test_the_banks_costs(judge, detector, cost):
    assert totals(judge({"A": detector}, BANK)) == {"A": approx(cost, rel=1e-4)}


def test_false_blocks_have_their_own_cost_and_widen_the_interval(judge):
    trial = {"caught": 36, "blocked": 30, **QUIET}
    detectors = {"Some": counted(0, false_blocks=7, **trial), "Uncounted": counted(0, **trial)}
    some, uncounted = judge(detectors, BANK | {"false_block_cost": 2000}).detectors
    assert some.standing.money.false_blocks == approx(365 * 0.5 * 2000)
    assert some.standing.money.total - uncounted.standing.money.total == approx(365_000)
    assert np.ptp(some.standing.annual_interval) > np.ptp(uncounted.standing.annual_interval)
    assert [some.counts[key] for key in ("tp", "blocked", "late")] == [36, 30, 0]
    with pytest.raises(InputError, match="false_blocks needs false_block_cost"):
        judge(detectors, BANK)


def test_a_campaign_that_is_seen_only_at_its_impact_is_caught_late(judge):
    steps = {
        "categories": ["Initial Access", "Lateral Movement", "Impact"] * 30,
        "incidents": [f"Campaign {row // 3}" for row in range(90)],
    }
    noise = {"false_alarms": 70, "days": 14}
    result = judge(
        {
            "Late": listed(60_000, ["missed", "missed", "alerted"] * 30, noise, **steps),
            "Blocks": listed(60_000, ["missed", "missed", "blocked"] * 30, noise, **steps),
            "Early": listed(60_000, ["missed", "alerted", "alerted"] * 30, noise, **steps),
        },
        BANK,
    )
    assert totals(result) == approx({"Late": 4_251_938, "Blocks": 91_938, "Early": 91_938}, 1e-5)
    late = result.detector("Late")
    assert (late.counts["tp"], late.counts["late"], late.recommended.detection) == (30, 30, 1)
    assert {c.name: c.detected for c in late.categories}["Initial Access"] == 0


def test_the_set_up_of_the_detector_in_use_is_spent(judge):
    old = counted(100_000, caught=30, **QUIET) | {"incumbent": True, "setup_cost": 900_000}
    new = counted(140_000, caught=30, **QUIET)
    result = judge({"Old": old, "New": new}, BANK | {"contract_years": 3})
    # 2 × 2,600,000 / 4 + 3,650 × 17.5, and the price.
    assert totals(result) == approx({"Old": 1_463_875, "New": 1_503_875})


def test_a_dearer_but_safer_leader_is_worth_testing(judge):
    stormy = counted(100_000, caught=36, false_alarms=[10] * 13 + [3000])
    steady = counted(100_000, caught=30, false_alarms=[30] * 14)
    result = judge({"Stormy": stormy, "Steady": steady}, BANK | {"analyst_hours_per_day": 12})
    costs, verdict = totals(result), result.verdict
    assert (verdict.leader, verdict.more_testing.is_worth_little) == ("Steady", False)
    assert verdict.more_testing.worth >= costs["Steady"] - costs["Stormy"] > 0


def test_a_threshold_is_set_by_the_loss_that_it_stops(judge, tmp_path):
    rows = ["0,,0"] * 990 + ["0,,5"] * 10 + ["1,Ransomware,5"] * 20 + ["1,Fraud,9"] * 980
    (tmp_path / "scores.csv").write_text("\n".join(["label,kind,A", *rows]))
    threats = [THREATS[0], {"name": "Fraud", "attacks_per_year": 1, "miss_cost": 1000}]
    scores = {"scores": {"file": "scores.csv", "column": "A", "category": "kind"}}
    result = judge({"A": scores}, HOSPITAL | {"events_per_day": 1000}, threat=threats)
    # Ten false alarms a day cost 58,400. They buy 2% of the tests, but 800,000 of the loss.
    assert result.detector("A").recommended.threshold == 5
    assert totals(result) == approx({"A": 58_400}, rel=1e-3)


def test_a_new_detector_is_valued_by_what_it_adds_to_the_one_that_stays(judge):
    detectors = {
        "EDR": listed(100_000, catching(1, 28)) | {"stays": True},
        "Twin": listed(150_000, catching(1, 32)),
        "Other": listed(150_000, catching(21, 40)),
    }
    result = judge(detectors, BANK)
    assert totals(result) == approx({"EDR": 1_723_875, "Twin": 1_417_750, "Other": 377_750})
    assert (result.verdict.winner, result.detector("Other").counts["tp"]) == ("Other", 20)
    # Two attacks a year, of which 12½ in 41 get through.
    assert (result.today.detector, result.today.attacks_through) == ("EDR", approx(25 / 41))
    case = result.detector("Other").standing.business_case
    assert (case.extra_price, case.extra_work, case.loss_avoided) == approx((150e3, 63_875, 1.56e6))

    copy = judge({"EDR": detectors["EDR"], "Copy": listed(900_000, catching(1, 28))}, BANK).verdict
    assert (copy.status, copy.leader, copy.outcome) == ("none_pays", "EDR", "nothing_adds")
    with pytest.raises(InputError, match="needs an outcome for each attack"):
        judge(detectors | {"Counted": counted(1, caught=30, **QUIET)}, BANK)
    with pytest.raises(InputError, match="Apart: was not tested on the same attacks as EDR"):
        judge(detectors | {"Apart": listed(1, catching(1, 28)[:30])}, BANK)


def test_threats_weigh_the_tests(judge):
    detectors = {
        "Norvik": of_the_hospital(95_000, 2, 12, 12),
        "Halcyon": of_the_hospital(120_000, 12, 6, 4),
    }
    result = judge(detectors, HOSPITAL, threat=THREATS)
    assert totals(result) == approx({"Norvik": 820_067, "Halcyon": 395_067}, 1e-6)
    ransomware = result.detector("Norvik").threats[0]
    assert (ransomware.tests, ransomware.stopped, ransomware.cost) == approx(
        (12, 1 / 6, 666_667), 1e-6
    )
    assert result.verdict.leader == "Halcyon"
    # Ransomware gets past Norvik about one year in thirteen.
    assert result.detector("Norvik").annual_loss.one_in_20 == approx(8e6, rel=0.02)

    alike = judge(detectors, HOSPITAL | {"attacks_per_year": 2.3, "miss_cost": 1.2e6 / 2.3})
    assert totals(alike) == approx({"Norvik": 486_733, "Halcyon": 645_067}, 1e-6)


def test_a_threat_with_no_test_of_its_own_uses_them_all(judge):
    insider = {"name": "Insider", "attacks_per_year": 1, "miss_cost": 360_000}
    result = judge({"A": of_the_hospital(0, 2, 12, 12)}, HOSPITAL, threat=[*THREATS, insider])
    own = result.detector("A").threats[-1]
    assert (own.tests, own.cost) == (0, approx(100_000))


@pytest.mark.parametrize(
    ("caught", "tried", "chance", "one_in_20", "one_in_100"),
    [
        (12, 12, 0.070, 612e3, 3185e3),
        (34, 40, 0.267, 2910e3, 6775e3),
        (30, 40, 0.395, 4096e3, 8590e3),
    ],
)
def test_bad_years_allow_for_the_size_of_the_test(
    judge, caught, tried, chance, one_in_20, one_in_100
):
    """The right values come from a simulation of the Beta, the Poisson and the lognormal."""
    environment = {"attacks_per_year": 2, "loss_range": [200_000, 5_000_000], "false_alarm_cost": 1}
    found = judge({"A": counted(0, caught=caught, tried=tried, **QUIET)}, environment).detector("A")
    loss = found.annual_loss
    assert (loss.chance_of_a_loss, loss.one_in_20, loss.one_in_100) == approx(
        (chance, one_in_20, one_in_100), rel=0.04
    )
    assert loss.mean == approx(found.standing.money.missed)


def test_bad_years_allow_for_a_range_of_attacks(judge):
    environment = {"attacks_per_year": 20, "miss_cost": 100_000, "false_alarm_cost": 1}
    result = judge(
        {"A": counted(0, caught=20, **QUIET)}, environment, ranges={"attacks_per_year": [10, 40]}
    )
    generator, sigma = np.random.default_rng(1), np.log(4) / (2 * 1.645)
    attacks = 20 * generator.lognormal(-(sigma**2) / 2, sigma, 400_000)
    years = 100_000 * generator.poisson(attacks * generator.beta(20.5, 20.5, len(attacks)))
    assert result.detector("A").annual_loss.one_in_20 == approx(np.quantile(years, 0.95), rel=0.06)


def test_more_testing_has_a_worth_in_money_where_much_is_at_stake(judge):
    acme = counted(250_000, caught=34, false_alarms=1400, days=14)
    bolt = counted(140_000, caught=30, false_alarms=420, days=14)
    verdict = judge({"Acme": acme, "Bolt": bolt}, BANK).verdict
    assert (verdict.status, verdict.reason) == ("too_close", "sampling")
    assert (verdict.more_testing.more_attacks, verdict.more_testing.worth) == approx(
        (160, 130e3), 0.1
    )


def test_it_is_a_tie_where_more_testing_is_worth_little(judge):
    twin = counted(2_000_000, caught=900, tried=1000, false_alarms=[10] * 28)
    verdict = judge({"A": twin, "B": twin}, BANK).verdict
    assert verdict.reason == "tie"
    assert 0 < verdict.more_testing.worth < 0.02 * 2_580_000


def test_an_option_dearer_than_buying_nothing_never_leads(judge):
    dear = counted(1_400_000, caught=3, tried=12, false_alarms=0, days=14)
    assert judge({"Dear": dear}, BANK).verdict.leader is None


def test_the_worst_regret_is_the_worst_over_the_range(judge):
    detectors = {
        "A": counted(250_000, caught=34, **QUIET),
        "B": counted(140_000, caught=32, **QUIET),
    }
    ranged = judge(detectors, BANK, ranges={"attacks_per_year": [1, 4]}).verdict
    at_the_end = judge(detectors, BANK | {"attacks_per_year": 4})
    assert ranged.leader == at_the_end.verdict.leader
    assert ranged.worst_regret == approx(at_the_end.verdict.worst_regret, rel=1e-3)


def test_variants_of_one_technique_are_not_fresh_tests(judge):
    ids = [f"T10{number:02}" for number in (3, 5, 7, 8, 10, 12, 16, 18, 20, 21) for _ in range(8)]

    def trials(outcomes):
        return (
            judge({"A": listed(0, outcomes, techniques=ids)}, BANK)
            .detector("A")
            .tested.independent_attacks
        )

    assert trials(["alerted"] * 56 + ["missed"] * 24) == approx(10)
    assert trials(["alerted"] * 80) == approx(10)
    # One more technique adds 80 / 10² to the design effect, and t(9) is 2.262.
    widening = (2.2622 / 1.96) ** 2
    assert trials((["alerted"] * 6 + ["missed"] * 2) * 10) == approx(80 / (0.8 * widening), 1e-3)
    # Five techniques at 7 of 8 and five at 5 of 8: each one's sum is 1 or -1.
    mixed = (["alerted"] * 7 + ["missed"]) * 5 + (["alerted"] * 5 + ["missed"] * 3) * 5
    assert trials(mixed) == approx(80 / ((10 * 10 / 9 / (80 * 0.1875) + 0.8) * widening), 1e-3)


def test_a_trial_with_no_false_alarms_is_compared_on_detection_alone(judge):
    result = judge(
        {"A": counted(9e6, caught=39), "B": counted(1, caught=20), "C": counted(1, caught=38)}, BANK
    )
    verdict = result.verdict
    assert (verdict.outcome, verdict.winner, verdict.leader) == ("detection_alone", None, None)
    assert (verdict.contenders, [d.name for d in result.ranked]) == (("A", "C"), ["A", "C", "B"])
    assert np.isnan(result.detector("A").standing.money.total)
    assert result.to_dict()["detectors"][0]["standing"]["stopped"] == approx(39 / 40)


def test_the_business_case_against_the_detector_in_use(judge):
    old = counted(100_000, caught=20, **QUIET) | {"incumbent": True, "setup_cost": 9e9}
    new = counted(300_000, caught=28, false_alarms=280, days=14) | {"setup_cost": 1_000_000}
    environment = BANK | {"contract_years": 3, "discount_rate": 0.1}
    result = judge({"Old": old, "New": new}, environment)
    case, gain = result.detector("New").standing.business_case, 1_040_000 - 63_875
    assert (case.setup, case.extra_price, case.extra_work) == approx((1e6, 200_000, 63_875))
    years = [gain / 1.1 ** (year + 1) - 200_000 / 1.1**year for year in range(3)]
    assert case.present_value == approx(sum(years) - 1_000_000)
    assert case.payback_years == approx((1_000_000 + 2 * 200_000) / gain)
    assert result.detector("Old").standing.business_case is None
    assert result.today.attacks_through == approx(1)


def test_the_tornado_swings_detection_and_what_a_late_catch_saves(judge):
    result = judge({"A": counted(100_000, caught=30, late=10, **QUIET)}, BANK)
    swings = {swing.parameter: swing for swing in result.what_if.tornado}
    lead = 5.2e6 * 22 / 40 - 163_875
    assert swings["late_saves"].lead == approx((lead - 130_000, lead + 260_000))
    low, high = swings["detection"].values
    assert swings["detection"].lead == approx((5.2e6 * low - 163_875, 5.2e6 * high - 163_875))


def test_a_range_for_what_a_late_catch_saves_can_unsettle_the_verdict(judge):
    noise = {"tried": 4000, "false_alarms": [10] * 14}
    detectors = {
        "Slow": counted(1, caught=4000, late=4000, **noise),
        "Few": counted(1, caught=1200, **noise),
    }
    assert judge(detectors, BANK).verdict.winner == "Few"
    verdict = judge(detectors, BANK, ranges={"late_saves": [0, 0.5]}).verdict
    assert (verdict.reason, verdict.assumption) == ("assumptions", "late_saves")


def evaluated(folder, detectors, environment, **top):
    return sidesxl.evaluate(sidesxl.load_study(write_study(folder, detectors, environment, **top)))


ENDINGS = st.lists(st.integers(0, 3), min_size=12, max_size=12)
KINDS = [threat["name"] for threat in THREATS] * 4


@settings(max_examples=25)
@given(ENDINGS, st.integers(0, 11), st.booleans(), st.sampled_from([[5] * 7, STORMY, [400] * 7]))
def test_a_better_outcome_never_raises_a_cost(tmp_path_factory, endings, row, in_campaigns, alarms):
    better = [min(ending + (number == row), 3) for number, ending in enumerate(endings)]
    steps = {"categories": KINDS}
    if in_campaigns:
        steps = {"categories": ["Ransomware", "Impact"] * 6, "incidents": list("aabbccddeeff")}
    detectors = {
        name: listed(0, [WORDS[each] for each in own], {"false_alarms": alarms}, **steps)
        for name, own in (("Before", endings), ("After", better))
    }
    environment = HOSPITAL | {"max_alerts_per_day": 128, "caught_cost": 5000}
    costs = totals(
        evaluated(tmp_path_factory.mktemp("better"), detectors, environment, threat=THREATS)
    )
    # One more alert on an attack takes a sliver of the analysts' time from the others.
    assert costs["After"] <= costs["Before"] * (1 + 1e-4)


@settings(max_examples=15)
@given(ENDINGS, ENDINGS, st.floats(0.1, 0.9))
def test_splitting_a_threat_in_two_changes_nothing(tmp_path_factory, first, second, share):
    detectors = {
        name: listed(50_000, [WORDS[each] for each in own], categories=KINDS)
        for name, own in (("A", first), ("B", second))
    }
    halves = [
        THREATS[0] | {"name": name, "attacks_per_year": 0.1 * part, "tests": ["Ransomware"]}
        for name, part in (("One", share), ("Two", 1 - share))
    ]

    def figures(threats):
        result = evaluated(tmp_path_factory.mktemp("split"), detectors, HOSPITAL, threat=threats)
        own = [
            (d.standing.money.total, *d.standing.annual_interval, d.annual_loss.one_in_100)
            for d in result.detectors
        ]
        return [len(result.verdict.contenders), *result.comparisons[0].interval, *own[0], *own[1]]

    assert figures(THREATS) == approx(figures([*halves, *THREATS[1:]]), rel=1e-3)
