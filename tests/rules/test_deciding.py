"""The verdict from costs and margins that are given outright. Having no detector costs 1,000."""

from dataclasses import fields
from math import hypot

import numpy as np
import pytest
from pytest import approx

from sidesxl.model.performance import UNPAIRED, Paired
from sidesxl.rules.costing import Costing, Margins
from sidesxl.rules.decision import Options, decide
from sidesxl.rules.further_testing import Sizes
from sidesxl.rules.ranges import CaseCosts
from sidesxl.rules.workings import ArrayWorkings
from sidesxl.stats.annual import Exposure

YEAR = Exposure(attacks=2, miss=600, caught=100, false_alarm=2)
"""Catching every attack saves 1,000, and a false alarm a day costs 730."""


def option(cost, margin=0, **changes):
    return {
        **dict.fromkeys(("is_present", "is_measurable", "is_tested", "is_within_capacity"), True),
        **dict.fromkeys(
            ("breaks_a_limit", "is_worse_than_chance", "shows_nothing", "stays"), False
        ),
        **{"cost": cost, "as_tested": cost, "has_a_price": False, "acted_on": 1},
        "tested_stake": 0,
        **{"attack_up": margin, "attack_down": margin, "noise_up": 0, "noise_down": 0},
        **dict.fromkeys(("parts", "false_blocks", "effect", "share_read", "blocks"), 0),
        **{"stopped": 0.5, "attacks": 40, "days": 14, "clean": 0},
        **changes,
    }


def claim(cost):
    return option(cost, is_tested=False, attacks=0, days=0)


def decided(*detectors, has_money=True, alone=False, cases=(), paired=(UNPAIRED, UNPAIRED)):
    """`paired` holds the first detector's paired margins against the second."""
    rows = [option(1000, attacks=0, days=0), *detectors]
    columns = {key: np.array([row[key] for row in rows]) for key in rows[0]}

    def record(kind, **more):
        return kind(**{f.name: columns[f.name] for f in fields(kind) if f.name in columns}, **more)

    up, down = (
        Margins(
            columns[f"attack_{way}"], columns["blocks"], columns[f"noise_{way}"], columns["blocks"]
        )
        for way in ("up", "down")
    )
    costing = record(Costing, up=up, down=down)
    options = record(Options, row=np.arange(len(rows)), costing=costing, sizes=record(Sizes))
    matrices = np.full((2, len(rows), len(rows)), UNPAIRED)
    if len(detectors) > 1:
        matrices[:, 1, 2] = paired
    cases = [CaseCosts(name, np.array(costs), *factors) for name, costs, *factors in cases]
    work = ArrayWorkings(len(rows))
    return decide(
        work, options, YEAR, np.bool_(has_money), np.bool_(alone), Paired(*matrices), cases
    )


FIRST = option(100, attack_up=30, attack_down=7, noise_up=36, noise_down=9)
SECOND = option(150, attack_up=11, attack_down=40, noise_up=13, noise_down=48)
"""Apart, the first's margins against the second are 50 from attacks and 60 from false alarms."""


def test_the_worst_case_charges_only_the_first_for_its_tuning():
    worst = decided(FIRST | {"as_tested": 80}, SECOND | {"as_tested": 145}).worst_difference
    assert worst[1, 2] == approx(100 - 145 + hypot(50, 60))
    assert worst[2, 1] == approx(150 - 80 + hypot(11, 7, 13, 9))
    assert worst[0, 1] == approx(1000 - 80 + hypot(7, 9))


@pytest.mark.parametrize(
    ("paired", "first", "second", "margins"),
    [
        ((0.02, UNPAIRED), {}, {}, (20, 60)),
        ((0, 0), {}, {}, (0, 0)),
        ((UNPAIRED, 0.05), {}, {}, (50, 36.5)),
        ((UNPAIRED, 0.1), {}, {}, (50, 60)),
        ((UNPAIRED, 0.05), {"is_within_capacity": False}, {}, (50, 60)),
        ((UNPAIRED, 0.05), {}, {"is_within_capacity": False}, (50, 60)),
        ((0.02, UNPAIRED), {"acted_on": 0.8}, {"acted_on": 0.2}, (4 + 0.75 * 30, 60)),
        ((0.02, UNPAIRED), {"acted_on": 0.2}, {"acted_on": 0.8}, (4 + 0.75 * 40, 60)),
    ],
)
def test_a_shared_test_narrows_the_margin_of_the_alerts_that_are_read(
    paired, first, second, margins
):
    found = decided(FIRST | first, SECOND | second, paired=paired)
    assert found.worst_difference[1, 2] == approx(-50 + hypot(*margins))


@pytest.mark.parametrize(
    ("outcome", "detectors", "remarks"),
    [
        ("clear", [option(300, 10), option(100, 10)], "none none cheapest"),
        ("clear", [option(999)], "none cheapest"),
        ("clear", [option(100), option(1000), claim(100)], "none cheapest does_not_pay none"),
        ("clear", [option(100, 49), option(150)], "none cheapest none"),
        ("sampling", [option(100, 300), option(300, 300)], "none choose_now contender"),
        ("probably_best", [option(100, 60), option(150, 60)], "none choose_now contender"),
        ("probably_best", [option(950, 90)], "contender choose_now"),
        ("probably_best", [option(1100, 150)], "choose_now contender"),
        ("probably_best", [option(100, 50), option(150)], "none choose_now contender"),
        ("tie", [option(100, 6), option(104.9)], "none choose_now contender"),
        ("probably_best", [option(100, 6), option(105.1)], "none choose_now contender"),
        ("tie", [option(1010, 90, stopped=0)], "choose_now does_not_pay"),
        ("nothing_adds", [option(500, stays=True), option(500)], "none cheapest does_not_pay"),
        ("clear", [option(1200, stays=True), option(1100)], "none none cheapest"),
        ("tie", [option(100), option(100 - 1e-8)], "none choose_now contender"),
        ("unsettled", [option(100, 60), option(110, 60)], "none choose_now contender"),
        (
            "too_few_attacks",
            [option(100, 60, attacks=29), option(110, 60)],
            "none choose_now contender",
        ),
        (
            "sampling",
            [option(100, 300, attacks=29), option(300, 300)],
            "none choose_now contender",
        ),
        ("none_pays", [option(1000)], "cheapest does_not_pay"),
        ("none_pays", [option(1100, 100), claim(1200)], "cheapest does_not_pay does_not_pay"),
        ("none_pays", [option(5, is_worse_than_chance=True)], "cheapest worse_than_chance"),
        ("none_qualifies", [option(5, breaks_a_limit=True)], "none breaks_a_limit"),
        ("clear", [option(5, breaks_a_limit=True), option(100)], "none breaks_a_limit cheapest"),
        ("claims_only", [claim(200), claim(100)], "none none cheapest"),
        (
            "claims_only",
            [option(5, breaks_a_limit=True), claim(100)],
            "none breaks_a_limit cheapest",
        ),
        ("winner_but_for_a_claim", [option(100), claim(99)], "none cheapest untested"),
        ("claim_is_cheaper", [option(1100), claim(99)], "choose_now does_not_pay untested"),
        ("claim_is_cheaper", [option(950, 60), claim(99)], "contender choose_now untested"),
        ("incomplete", [option(5, is_measurable=False)], "choose_now not_measurable"),
        ("clear", [option(100), option(200, is_measurable=False)], "none cheapest not_measurable"),
        (
            "shows_nothing",
            [option(100), option(50, shows_nothing=True)],
            "none choose_now shows_nothing",
        ),
        ("clear", [option(100), option(500, shows_nothing=True)], "none cheapest none"),
    ],
)
def test_the_outcome_and_what_is_said_of_each_option(outcome, detectors, remarks):
    found = decided(*detectors)
    assert (found.outcome, " ".join(found.remark)) == (outcome, remarks)


@pytest.mark.parametrize(
    ("has_money", "has_a_price", "outcome"),
    [(False, True, "prices_ignored"), (False, False, "clear"), (True, True, "clear")],
)
def test_prices_need_costs_in_money(has_money, has_a_price, outcome):
    assert decided(option(100, has_a_price=has_a_price), has_money=has_money).outcome == outcome


def test_a_small_lucky_test_does_not_lead():
    found = decided(option(100, attack_up=300), option(120), option(110, attack_up=400))
    assert (found.leader, found.rival, found.worst_regret) == (2, 1, 20)
    assert list(found.regret) == [900, 290, 20, 410]
    assert list(found.contends) == [False, True, False, True]


def test_a_clear_winner_has_nothing_to_regret():
    found = decided(option(100), option(300))
    assert (found.worst_regret, found.regret[1], found.assumption) == (0, -200, "")


def test_a_detector_that_surely_does_not_pay_is_no_rival():
    found = decided(option(990, attack_up=30), option(1020, attack_down=15))
    assert (found.leader, list(found.contends)) == (0, [False, True, False])
    found = decided(option(900, attack_up=150), option(1020, attack_down=15))
    assert (found.leader, list(found.contends)) == (1, [True, False, False])


def test_the_cheapest_untested_one_is_doubted():
    found = decided(option(100), claim(90), claim(80), option(85, is_measurable=False))
    assert (found.outcome, found.doubted) == ("winner_but_for_a_claim", 3)
    assert list(found.runs) == [True, True, False, False, False]


def test_tested_detectors_rank_before_claims_and_incomplete_tests():
    incomplete, empty = option(1, is_measurable=False), option(2000, is_present=False)
    found = decided(
        incomplete, claim(20), option(300), claim(10), option(300 - 1e-8), option(299), empty
    )
    assert list(found.rank) == [7, 6, 5, 2, 4, 3, 1, 8]


def test_the_first_range_that_changes_the_cheapest_is_named():
    cases = [
        ("attacks", [1000, 100, 100, 400, 1]),
        ("miss", [1000, 250, 400, 200, 1]),
        ("together", [1000, 700, 300, 500, 1]),
    ]
    barred = option(1, breaks_a_limit=True)
    found = decided(option(100), option(200), option(300), barred, cases=cases)
    assert (found.outcome, found.assumption, found.rival) == ("assumptions", "miss", 3)
    assert found.worst_regret == 700 - 300
    # Each of the two is the cheapest in one case.
    assert list(found.contends) == [False, False, True, True, False]


def test_where_a_range_favours_the_leader_its_rival_is_the_cheapest():
    detectors = option(110), option(100, attack_up=90)
    found = decided(*detectors, cases=[("traffic", [1000, 100, 900])])
    assert (found.leader, found.rival, found.assumption, found.worst_regret) == (
        1,
        2,
        "traffic",
        10,
    )
    found = decided(*detectors, cases=[("miss", [1000, 300, 200])])
    assert (found.assumption, found.worst_regret) == ("", 100)


def test_the_further_test_is_that_of_the_leader_and_its_rival():
    # Their margin of 84.9 must shrink to 70% of the gap of 50, which takes 5.88 times 40 attacks.
    test = decided(
        option(500, attacks=3), option(100, 60), option(150, 60, attacks=90)
    ).test.advised
    assert (test.attacks, test.days, test.clean) == (240, 14, 0)


def test_the_margins_of_blocks_are_never_paired():
    found = decided(FIRST | {"blocks": 3}, SECOND | {"blocks": 4}, paired=(0, 0))
    assert found.worst_difference[1, 2] == approx(-50 + hypot(5, 5))


def test_an_option_dearer_than_buying_nothing_never_leads():
    found = decided(option(1001, attack_down=40, as_tested=1001), option(990, attack_up=500))
    assert (found.regret.argmin(), found.leader) == (1, 0)


@pytest.mark.parametrize(("fits", "margins"), [(True, (3 * 50, 2 * 60)), (False, (3 * 50, 3 * 60))])
def test_a_range_scales_the_margins_in_the_worst_regret(fits, margins):
    second = SECOND | {"is_within_capacity": fits, "as_tested": 145}
    found = decided(FIRST, second, cases=[("attacks", [3000, 300, 400], 3, 2)])
    assert found.worst_regret == approx(300 - 395 + hypot(*margins))


def test_detection_alone_names_no_leader():
    found = decided(option(100), option(300), alone=True)
    assert (found.outcome, list(found.remark)) == ("detection_alone", ["none"] * 3)
