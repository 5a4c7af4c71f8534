import numpy as np
import pytest

from sidesxl.present import sentences
from sidesxl.present.caveats import caveats

from studies import (
    B0,
    IDS1,
    MONEY,
    PAPER,
    counts,
    random_study,
    rates,
    scores,
    synthetic_events,
    write_table,
)

YEAR = 660_000 * 365
GOOD, FAIR = counts(4500, 500, 30, 99_970), counts(4000, 1000, 100, 99_900)


def codes(owner):
    return [note.code for note in owner.warnings]


@pytest.mark.parametrize(
    ("detectors", "status", "winner", "contenders"),
    [
        ({"a": FAIR, "b": GOOD}, "clear", "b", ["b"]),
        ({"a": GOOD}, "clear", "a", ["a"]),
        ({"a": GOOD, "b": GOOD}, "too_close", None, ["a", "b"]),
        (
            {"small": counts(18, 2, 0, 200), "large": counts(450, 50, 30, 99_970)},
            "too_close",
            None,
            ["large", "small"],
        ),
        ({"lucky": counts(2, 0, 0, 10)}, "too_close", None, ["lucky"]),
        ({"claim": rates(1e-5, 0.01), "tested": GOOD}, "unverified", "tested", ["tested", "claim"]),
        (
            {"claim": rates(1e-5, 0.01), "a": GOOD, "b": GOOD},
            "unverified",
            None,
            ["a", "b", "claim"],
        ),
        (
            {"claim": rates(1e-5, 0.01), "loud": counts(9, 1, 500, 500)},
            "unverified",
            None,
            ["claim"],
        ),
        (
            {"claim": rates(0.0003, 0.103), "tested": GOOD},
            "clear",
            "tested",
            ["tested"],
        ),
        ({"claim": rates(0.01, 0.5), "tested": GOOD}, "clear", "tested", ["tested"]),
        ({"a": rates(0.001, 0.1), "b": rates(0.001, 0.1)}, "too_close", None, ["a", "b"]),
        ({"noisy": rates(0.2, 0.1)}, "none_pays", None, []),
        ({"wrong": rates(0.999, 0.9)}, "none_pays", None, []),
        ({"wrong": rates(0.999, 0.9), "weak": rates(0.01, 0.5)}, "unverified", "weak", ["weak"]),
        ({"a": GOOD, "untested": counts(0, 0, 1, 99)}, "unverified", None, ["a", "untested"]),
    ],
)
def test_the_verdict(judge, detectors, status, winner, contenders):
    result = judge(detectors)
    verdict = result.to_dict()["verdict"]
    assert (verdict["status"], verdict["winner"], verdict["contenders"]) == (
        status,
        winner,
        contenders,
    )
    assert (winner or "") in sentences.verdict(result)


def test_always_wrong_keeps_the_papers_figures_and_is_flagged(judge):
    (found,) = judge({"wrong": rates(0.999, 0.9)}).detectors
    assert (found.recommended.cid, found.recommended.action) == (
        pytest.approx(0.551430072499),
        "invert",
    )
    assert "worse_than_chance" in codes(found)
    assert not found.standing.pays


@pytest.mark.parametrize("shrink", [2, 5, 10])
def test_a_smaller_test_of_the_same_rates_does_not_lead(judge, shrink):
    full = [450, 50, 30, 99_970]
    result = judge({"small": counts(*(n // shrink for n in full)), "large": counts(*full)})
    assert result.verdict.leader == "large"


def test_the_advised_testing_settles_it(judge):
    def tested(attacks, clean):
        return {
            name: counts(
                attacks - round(attacks * gamma),
                round(attacks * gamma),
                round(clean * alpha),
                clean - round(clean * alpha),
            )
            for name, (alpha, gamma) in {"a": (0.001, 0.1), "b": (0.001, 0.2)}.items()
        }

    more = judge(tested(100, 10_000)).verdict.more_testing
    assert judge(tested(more.attacks, more.clean)).verdict.winner == "a"
    assert judge(tested(more.attacks // 4, more.clean // 4)).verdict.status == "too_close"


def test_pairing_separates_what_separate_tests_cannot(judge, tmp_path):
    write_table(
        tmp_path / "events.csv",
        label=[1, 1, 1, 0, 0],
        a=[1, 1, 0, 1, 0],
        b=[1, 0, 0, 1, 0],
        n=[300, 15, 185, 50, 99_950],
    )
    assert judge({"a": scores("a", weight="n"), "b": scores("b", weight="n")}).verdict.winner == "a"
    assert (
        judge({"a": counts(315, 185, 50, 99_950), "b": counts(300, 200, 50, 99_950)}).verdict.status
        == "too_close"
    )


def test_money(judge):
    environment = MONEY | {"caught_cost": 2000, "contract_years": 4, "minutes_per_alert": 12}
    detectors = {
        "new": rates(0.001, 0.1, annual_price=40_000, setup_cost=100_000),
        "old": rates(0.002, 0.4, annual_price=10_000, incumbent=True),
    }
    result = judge(detectors, environment)
    new, old = result.detectors

    def errors(alpha, gamma):
        return YEAR * ((1 - B0) * alpha * 20 + B0 * gamma * 20_000 + B0 * (1 - gamma) * 2000)

    total = errors(0.001, 0.1) + 40_000 + 25_000
    assert new.recommended.annual_cost == pytest.approx(errors(0.001, 0.1) + 40_000)
    assert (new.standing.money.total, new.standing.money.contract_value) == pytest.approx(
        (total, 100_000 + 4 * 40_000)
    )
    assert result.no_detector.annual_cost == pytest.approx(errors(0, 1))
    assert new.standing.annual_saving == pytest.approx(errors(0, 1) - total)
    assert new.standing.annual_saving_on_incumbent == pytest.approx(
        errors(0.002, 0.4) + 10_000 - total
    )
    assert old.standing.annual_saving_on_incumbent == 0
    assert new.standing.analyst_hours_per_day == pytest.approx(
        660_000 * (B0 * 0.9 + (1 - B0) * 0.001) / 5
    )


def test_a_price_counts_only_where_errors_are_in_money(judge):
    detectors = {"dear": GOOD | {"annual_price": 1e9}, "cheap": FAIR | {"annual_price": 1000}}
    priced = judge(detectors, MONEY)
    assert priced.verdict.winner == "cheap"
    assert "does_not_pay" in codes(priced.detectors[0])
    unpriced = judge(detectors, PAPER)
    assert "Prices play no part" in caveats(unpriced)[0]


def test_capacity_is_respected_and_priced(judge):
    environment = MONEY | {"max_alerts_per_day": 150}
    result = judge({"curve": {"curve": IDS1}, "loud": GOOD}, environment)
    curve, loud = result.detectors
    assert curve.recommended.alerts_per_day == pytest.approx(150)
    assert curve.standing.annual_capacity_cost == pytest.approx(
        curve.recommended.annual_cost - curve.min_cost.annual_cost
    )
    assert "over_capacity" in codes(loud)
    assert loud.standing.share_read == pytest.approx(150 / loud.recommended.alerts_per_day)


def test_a_limit_rules_out_responding_to_every_event(judge):
    environment = {"base_rate": 0.03, "cost_ratio": 200, "events_per_day": 1440}
    assert judge({"d": rates(0.01, 0.4)}, environment).verdict.status == "none_pays"
    limited = judge({"d": rates(0.01, 0.4)}, environment | {"max_alerts_per_day": 100})
    assert limited.no_detector.expected_cost == pytest.approx(6)
    assert (limited.verdict.winner, limited.detectors[0].recommended.action) == (
        "d",
        "follow_alarms",
    )


def test_the_two_measures_disagree(judge):
    result = judge({"P": rates(1e-5, 0.4), "Q": rates(0.002, 0.05)}, PAPER | {"cost_ratio": 50})
    assert [round(d.recommended.cid, 4) for d in result.detectors] == [0.5298, 0.535]
    (flip,) = (
        b for b in result.what_if.break_evens if (b.parameter, b.side) == ("cost_ratio", "above")
    )
    assert (flip.cheapest, flip.value) == (
        "Q",
        pytest.approx(0.00199 * (1 - B0) / (0.35 * B0), rel=1e-10),
    )
    assert "87.2" in sentences.disagreement(result)


def test_it_says_why_a_detector_does_not_pay(judge):
    result = judge({"noisy": rates(0.2, 0.1)})
    assert "its false alarms alone cost 307%" in " ".join(sentences.advice(result))


@pytest.mark.parametrize("seed", [1, 2, 4, 7, 11])
def test_the_cheapest_changes_exactly_at_each_break_even(judge, seed):
    detectors, environment = random_study(seed, 5)
    environment.pop("caught_cost", None)
    what_if = judge(detectors, environment).what_if
    assert what_if.break_evens

    def cheapest(end, factor):
        if end.priced:
            result = judge(
                detectors
                | {end.priced: detectors[end.priced] | {"annual_price": end.value * factor}},
                environment,
            )
        else:
            result = judge(detectors, environment | {end.parameter: end.value * factor})
        tested = [d for d in result.detectors if d.tested and d.standing.eligible]
        best = max(tested or result.detectors, key=lambda d: d.standing.saving_share)
        return best.name if best.standing.pays else None

    for end in what_if.break_evens:
        step = 1e-6 if end.side == "above" else -1e-6
        assert (cheapest(end, 1 - step), cheapest(end, 1 + step)) == (
            what_if.cheapest,
            end.cheapest,
        )


def test_the_map_and_the_tornado_agree_with_whole_evaluations(judge, tmp_path):
    labels, (values,) = synthetic_events(2, 300, 20_000, [3])
    write_table(tmp_path / "events.csv", label=labels, score=values)
    detectors = {
        "P": counts(600, 400, 1, 99_999),
        "Q": counts(950, 50, 200, 99_800, annual_price=5e6),
        "S": scores() | {"threshold": 3},
    }
    what_if = judge(detectors, MONEY, ranges={"miss_cost": [1000, 90_000]}).what_if
    for row, column in [(0, 0), (2, 3), (4, 4), (6, 5), (8, 8)]:
        changed = {
            "base_rate": what_if.map.base_rates[column],
            "miss_cost": 20 * what_if.map.cost_ratios[row],
        }
        assert (
            judge(detectors, MONEY | changed).what_if.cheapest == what_if.map.cheapest[row][column]
        )
    (swing,) = (swing for swing in what_if.tornado if swing.given)
    for value, lead in zip(swing.values, swing.lead, strict=True):
        result = judge(detectors, MONEY | {"miss_cost": value})
        totals = {d.name: d.standing.money.total for d in result.detectors} | {
            None: result.no_detector.annual_cost
        }
        own = totals.pop(what_if.cheapest)
        assert lead == pytest.approx(min(totals.values()) - own)
    assert np.all(np.diff([abs(s.lead[1] - s.lead[0]) for s in what_if.tornado]) <= 0)
