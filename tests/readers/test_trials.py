import subprocess
import sys

import pytest
from xlsxwriter import Workbook

from sidesxl import InputError

from logs import BANK, evidence_of
from studies import DATA, ROOT, needs_data, write_study

QUIET = {"false_alarms": 10, "days": 5}
SHEET = """Red team, March 2026,,,

Attack,Tactic,Acme,Bolt
Phish,Access,DETECTED,Not  Detected
Dump,Credentials, blocked ,
,,,
Pivot,access,n/a,Technique
Wipe,Impact,,
Attack,Tactic,Acme,Bolt
dump,Credentials,1.0,logged-only
Total,,3,1
"""


def trial(**keys):
    return {"trial": QUIET | keys}


def outcomes(card):
    return "".join(
        "-" if not n else "ny"[int(c)] for c, n in zip(card.caught, card.counted, strict=True)
    )


def test_a_sheet_as_people_keep_it(tmp_path):
    (tmp_path / "t.csv").write_text(SHEET)
    found = evidence_of(
        tmp_path,
        {"Acme": trial(file="t.csv"), "B": trial(file="t.csv", column="bolt", category="tactic")},
    )
    acme, bolt = found.scorecards.values()
    assert acme.attacks == bolt.attacks
    assert [attack.name for attack in acme.attacks] == ["Phish", "Dump", "Pivot", "Wipe", "Dump"]
    assert acme.attacks[2].category == "Access"
    assert (outcomes(acme), acme.blank, outcomes(bolt), bolt.blank) == ("yy-ny", 1, "nnynn", 2)
    furniture = {"empty": 1, "repeated headings": 1, "totals": 1}
    assert [(r.detector, r.read, r.used, r.set_aside) for r in found.rows] == [
        ("Acme", 8, 4, furniture | {"not run": 1}),
        ("B", 8, 5, furniture),
    ]


@pytest.mark.parametrize(
    ("table", "right"),
    [
        ("Angriff,Acme\nPhish,yes\nWipe,\n,\n", "yn"),
        ("Attack,Acme\nPhish,yes\nKey logger,\n\nNote: run in March,\n```,\n", "yn"),
        (
            "Attack,Acme\n1. Initial access,\nPhish,yes\nImpact (TA0040):,\nWipe,\nImpact,no\n",
            "ynn",
        ),
        ("Acme\nyes\n\nno\n", "yn"),
        ("Attack,Acme\nPhish,1\nWipe,1\n,2\n", "yy"),
        ("Attack,Acme\nPhish,1\nWipe,0\nTotal caught:,1\nDetection rate,50%\n", "yn"),
        ("No.,Attack,Acme\n1,Phish,1\n2,Wipe,0\nTOTAL,,1 of 2\n", "yn"),
        ("Tactic,Attack,Acme\nAccess,,\n,Phish,yes\n,Total wipe,no\n", "yn"),
    ],
)
def test_which_rows_are_attacks(tmp_path, table, right):
    (tmp_path / "t.csv").write_text(table)
    assert (
        outcomes(evidence_of(tmp_path, {"Acme": trial(file="t.csv")}).scorecards["Acme"]) == right
    )


def test_an_unknown_word_is_named_and_can_be_listed(tmp_path):
    (tmp_path / "t.csv").write_text("Attack,Acme\nPhish,Telemetry\nWipe,Partly\n")
    with pytest.raises(InputError, match=r"t.csv, row 3: 'Acme' is 'Partly'.* caught_words"):
        evidence_of(tmp_path, {"Acme": trial(file="t.csv")})
    with pytest.raises(InputError, match=r"Acme: outcome 2 is 'Partly'.* missed_words"):
        evidence_of(tmp_path, {"Acme": trial(outcomes=["yes", "Partly"])})
    own = trial(file="t.csv", caught_words=["telemetry"], ignored_words=["PARTLY"])
    assert outcomes(evidence_of(tmp_path, {"Acme": own}).scorecards["Acme"]) == "y-"


def test_only_the_same_attacks_are_paired(tmp_path):
    (tmp_path / "a.csv").write_text("result\nyes\nno\n")
    (tmp_path / "b.csv").write_text("result\nyes\nno\n")
    (tmp_path / "c.csv").write_text("test,result\nPhish,yes\nWipe,no\n")
    files = {name: trial(file=f"{name}.csv", column="result") for name in "abc"}
    inline = {
        "d": trial(
            outcomes=["yes", ""], attacks=["wipe", "Phish"], categories=["Impact", "Access"]
        ),
        "e": trial(outcomes=["yes", "no"]),
        "f": trial(outcomes=["yes", "no"]),
        "counts": trial(caught=1, tried=2),
    }
    cards = evidence_of(tmp_path, inline | files).scorecards
    assert cards["c"].attacks == cards["d"].attacks
    assert (outcomes(cards["c"]), outcomes(cards["d"]), cards["d"].blank) == ("ny", "yn", 1)
    assert (len(cards), len({card.attacks for card in cards.values()})) == (6, 5)
    assert [attack.name for attack in cards["a"].attacks] == ["Row 2", "Row 3"]


def test_detectors_on_one_sheet_of_a_workbook_sat_one_test(tmp_path):
    with Workbook(tmp_path / "t.xlsx") as book:
        for name, vendors in (("May", "ab"), ("June", "c")):
            sheet = book.add_worksheet(name)
            for column, vendor in enumerate(vendors):
                sheet.write_column(0, column, [vendor, True, 0])
    detectors = {name: trial(file="t.xlsx") for name in "ac"} | {
        "b": trial(file="t.xlsx", sheet="may")
    }
    cards = evidence_of(tmp_path, detectors).scorecards
    assert cards["a"].attacks == cards["b"].attacks != cards["c"].attacks
    assert {outcomes(card) for card in cards.values()} == {"yn"}


@needs_data
def test_vectrs_export(tmp_path):
    file = next((DATA / "vectr").glob("*.csv*"))
    keys = trial(file=str(file), column="Outcome", category="Phase")
    card = evidence_of(tmp_path, {"d": keys}).scorecards["d"]
    assert (card.caught.sum(), card.counted.sum()) == (361, 765)


def test_a_trial_with_no_file_loads_no_polars(tmp_path):
    study = write_study(
        tmp_path, {"a": trial(outcomes=["yes"]), "b": trial(caught=1, tried=2)}, BANK
    )
    program = (
        "import sys, sidesxl; from sidesxl.readers import evidence;"
        "evidence.read_evidence(sidesxl.load_study(sys.argv[1]), print);"
        "sys.exit('polars' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, study], cwd=ROOT).returncode == 0
