"""A red team's sheet: its subheadings and totals, its words and its minutes."""

from math import nan

import pytest
from xlsxwriter import Workbook

from sidesxl import InputError
from sidesxl.present.caveats import caveats
from sidesxl.readers.trials.minutes import minutes_in

from logs import BANK, evidence_of

QUIET = {"false_alarms": 10, "days": 7}
IN_TIME = {"policy": {"max_seconds_to_detect": 900}}


def trial(**keys):
    return {"trial": QUIET | keys}


@pytest.mark.parametrize(
    ("table", "attacks", "set_aside"),
    [
        ("Attack,A,B\nMonday,,\nPhish,yes,no\nWipe,,yes\nAll done,,\n", 2, ["Monday", "All done"]),
        ("Attack,A,B\nPhish,x,\nWipe,,\nDay 2,,\nDump,x,x\n", 3, ["Day 2"]),
        ("Attack,Technique,A,B\nLunch,,,\nPhish,T1566,x,\nWipe,T1485,,\n", 2, ["Lunch"]),
        *(
            (f"Attack,A,B\nPhish,1,0\nWipe,1,0\n{words},{figures}\n", 2, [words])
            for words in ("Coverage", "Overall", "% detected", "Total (of 2)")
            for figures in (",", "1,0", "100%,0%")
        ),
    ],
)
def test_subheadings_and_totals_are_set_aside_and_named(tmp_path, table, attacks, set_aside):
    (tmp_path / "t.csv").write_text(table)
    detectors = {name: trial(file="t.csv", caught_words=["x"]) for name in "AB"}
    card = evidence_of(tmp_path, detectors).scorecards["B"]
    assert (len(card.attacks), [words for _, words in card.headings]) == (attacks, set_aside)


def test_page_1_counts_what_was_left_out_of_any_detector(judge, tmp_path):
    (tmp_path / "t.csv").write_text("Attack,A,B\nDay 1,,\nPhish,yes,no\nWipe,yes,n/a\n")
    assert caveats(judge({name: trial(file="t.csv") for name in "AB"}, BANK))[-1] == (
        "Detection leaves out 1 test that did not run (B); 1 row taken for a subheading or total "
        "(“Day 1” in row 2)."
    )


def test_common_words_are_known_dashes_do_not_matter_and_the_rest_come_at_once(tmp_path):
    rows = ["No alert,Alert – High", "Not—detected,alert-high", *["Meh,Meh"] * 30, "Hm,Odd"]
    (tmp_path / "t.csv").write_text("\n".join(["A,B", *rows]), encoding="utf-8")
    detectors = {name: trial(file="t.csv", caught_words=["Alert - High"]) for name in "AB"}
    with pytest.raises(InputError) as refusal:
        evidence_of(tmp_path, detectors)
    assert [problem.split("'")[3] for problem in refusal.value.problems] == ["Meh", "Hm", "Odd"]
    (tmp_path / "t.csv").write_text("\n".join(["A,B", *rows[:2]]), encoding="utf-8")
    cards = evidence_of(tmp_path, detectors).scorecards.values()
    assert [card.caught.tolist() for card in cards] == [[False, False], [True, True]]


def test_minutes_as_people_type_them():
    right = {"12": 12, "2,5": 2.5, "0.5 H": 30, "45 min": 45, "45m": 45, "90 secs": 1.5}
    right |= {"1 h 30": 90, "1h30m": 90, "1 hour, 5 mins.": 65, "1:30": 90, "0:01:30": 1.5}
    right |= {"1 day, 2:00:00": 1560, "2 days": 2880, "": nan, "N/A": nan, "0": 0}
    right |= {"<1": 1, "< 30 s": 0.5, "~5": 5, "about 2 h": 120}
    found = {text: minutes_in(text, None) for text in right}
    assert found == pytest.approx(right, nan_ok=True)


@pytest.mark.parametrize(
    "text",
    ["soon", "<2 h", ">5", "5-10", "-3", "1,500", "1:75", "50%", "2 weeks", "1:30 PM", "1e999"],
)
def test_unclear_minutes_are_refused(tmp_path, text):
    (tmp_path / "t.csv").write_text(f'A,Took\nyes,5\nyes,"{text}"\n')
    with pytest.raises(InputError, match="row 3: 'Took' is"):
        evidence_of(tmp_path, {"A": trial(file="t.csv", minutes="Took")})


def test_a_workbooks_durations(tmp_path):
    with Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["A", *["yes"] * 6])
        sheet.write_column(0, 1, ["Took", 1.125, "2 h"])
        sheet.write(3, 1, 1 / 16, book.add_format({"num_format": "h:mm"}))
        sheet.write(4, 1, 1.25, book.add_format({"num_format": "[h]:mm"}))
        sheet.write(5, 1, "=B4/2", book.add_format({"num_format": "h:mm:ss"}))
    card = evidence_of(tmp_path, {"A": trial(file="t.xlsx", minutes="Took")}).scorecards["A"]
    assert card.minutes == pytest.approx([1.125, 120, 90, 1800, 45, nan], nan_ok=True)


def test_the_time_to_detect_is_checked_from_the_minutes(judge):
    outcomes = ["yes", "yes", "blocked", "no", "yes", "n/a", "n/a"]
    delays = {
        "Quick": [5, "10 min", "", "", "", "", ""],
        "Slow": [20, "2 h", "", "", "", "", ""],
        "Vague": [5, "", "", "", "", "", ""],
    }
    detectors = {name: trial(outcomes=outcomes, delays=each) for name, each in delays.items()}
    result = judge(detectors | {"Bare": trial(caught=4, tried=5)}, BANK, **IN_TIME)
    assert [bool(d.standing.broken_limits) for d in result.detectors] == [False, True, False, False]
    assert result.detector("Slow").counts["late"] == 1
    assert any("not checked for Vague and Bare" in line for line in caveats(result))


def test_a_limit_that_no_evidence_can_show_is_refused(judge):
    with pytest.raises(InputError, match=r"max_seconds_to_detect cannot be checked.*minutes ="):
        judge({"A": trial(caught=4, tried=5), "B": trial(outcomes=["yes"])}, BANK, **IN_TIME)
    with pytest.raises(InputError, match="A: delay 1 is 'soon'"):
        judge({"A": trial(outcomes=["yes"], delays=["soon"])}, BANK)
