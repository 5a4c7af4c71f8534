"""Studies whose sums are right, but whose plain verdict would mislead a board."""

import pytest
from pytest import approx

from sidesxl import InputError
from sidesxl.present import sentences
from sidesxl.present.caveats import caveats

from studies import write_table

ANALYSTS = {"false_alarm_cost": 20, "currency": "£"}
THREATS = [
    {"name": "Ransomware", "attacks_per_year": 0.2, "miss_cost": 4e6},
    {"name": "Fraud", "attacks_per_year": 1.5, "miss_cost": 80e3},
]
QUIET = {"false_alarms": [0] * 28}


def caught(count, of):
    return ["caught"] * count + ["missed"] * (of - count)


def vendor(ransomware, fraud, price, **more):
    kinds = ["Ransomware"] * len(ransomware) + ["Fraud"] * len(fraud)
    trial = QUIET | {"outcomes": ransomware + fraud, "categories": kinds}
    trial["attacks"] = [f"Test {n}" for n in range(len(kinds))]
    return {"trial": trial, "annual_price": price, **more}


@pytest.mark.parametrize(
    ("ransomware", "fraud", "status"),
    [(["n/a"] * 60, caught(60, 60), "unverified"), (caught(60, 60), ["n/a"] * 60, "clear")],
)
def test_no_winner_is_clear_if_most_of_the_loss_was_not_tested(judge, ransomware, fraud, status):
    detectors = {
        "A": vendor(caught(30, 60), caught(30, 60), 9e4),
        "B": vendor(ransomware, fraud, 8e4),
    }
    verdict = judge(detectors, ANALYSTS, threat=THREATS).verdict
    assert (verdict.status, verdict.doubted) == (status, "B" if status == "unverified" else None)


def test_page_1_names_the_threat_on_which_the_choice_turns(judge):
    detectors = {
        "A": vendor(caught(10, 10), caught(2, 10), 9e4),
        "B": vendor(caught(7, 10), caught(10, 10), 8e4),
    }
    # A costs 186,000. B costs 80,000 and 1,200,000 for each ransomware attack a year.
    result = judge(detectors, ANALYSTS, threat=THREATS)
    (end,) = (end for end in result.what_if.break_evens if end.threat)
    assert end.value == approx(106_000 / 1_200_000)
    line = "B is cheapest if Ransomware strikes less than once in 11.3 years."
    assert line in sentences.changes_if(result)


def test_doubt_between_two_detectors_is_no_reason_to_buy_neither(judge):
    detectors = {
        "A": vendor(caught(0, 1), caught(20, 20), 9e4),
        "B": vendor(caught(1, 1), caught(0, 20), 8e4),
    }
    verdict = judge(detectors, ANALYSTS, threat=THREATS).verdict
    assert (verdict.status, verdict.leader) == ("too_close", "B")


@pytest.mark.parametrize(("rate", "is_said"), [(0.12, True), (0.01, False)])
def test_page_1_says_when_discounting_undoes_the_saving(judge, rate, is_said):
    same = caught(90, 100), caught(90, 100)
    detectors = {
        "Old": vendor(*same, 300e3, incumbent=True),
        "New": vendor(*same, 60e3, setup_cost=1.1e6),
    }
    contract = {"contract_years": 5, "discount_rate": rate}
    result = judge(detectors, ANALYSTS | contract, threat=THREATS)
    assert any("its present value is negative" in line for line in caveats(result)) == is_said


def timed(judge, tmp_path, heading, outcome):
    write_table(tmp_path / "t.csv", **{"Tern": [outcome] * 10, heading: [270] * 10})
    return judge({"Tern": {"trial": QUIET | {"file": "t.csv"}}}, ANALYSTS, threat=THREATS[:1])


@pytest.mark.parametrize("heading", ["Tern minutes", "tern mins", "Tern time to alert (min)"])
def test_a_column_of_minutes_is_read_unasked(judge, tmp_path, heading):
    assert timed(judge, tmp_path, heading, "Detected").detectors[0].standing.stopped == approx(0.2)


@pytest.mark.parametrize(
    ("heading", "outcome", "said"),
    [
        ("Tern TTD", "Detected", "“Tern TTD” was not read"),
        ("Tern minutes", "Detected and blocked", "took over 60 minutes on 10 attacks"),
    ],
)
def test_page_1_questions_times_that_count_for_nothing(judge, tmp_path, heading, outcome, said):
    assert said in " ".join(caveats(timed(judge, tmp_path, heading, outcome)))


@pytest.mark.parametrize("environment", [ANALYSTS, {"false_alarm_cost": "£20"}])
def test_an_amount_in_another_currency_is_refused(judge, environment):
    same = caught(9, 10), caught(9, 10)
    assert judge({"A": vendor(*same, "£80,000")}, environment, threat=THREATS).verdict.leader == "A"
    with pytest.raises(InputError, match=r"is '\$80,000', but the study is in £"):
        judge({"A": vendor(*same, "$80,000")}, environment, threat=THREATS)
