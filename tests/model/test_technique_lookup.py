"""From what people call an attack to its ATT&CK technique and tactic."""

import pytest

from sidesxl.model.evidence import Attack
from sidesxl.model.techniques import TACTICS, tactic_of, techniques_of, techniques_under


@pytest.mark.parametrize(
    ("attack", "ids", "tactic"),
    [
        (Attack("a", technique="t1003.001"), ["T1003.001"], "Credential Access"),
        (Attack("a", technique='["T1105","t1059/001"]'), ["T1105", "T1059.001"], TACTICS[11]),
        (Attack("a", technique="T1003: T1003.001"), ["T1003.001"], "Credential Access"),
        (Attack("T1053.005-2 Scheduled task"), ["T1053.005"], "Execution"),
        (Attack("T1486 by hand", technique="T1490"), ["T1490"], "Impact"),
        (Attack("a", category="T1078"), ["T1078"], "Initial Access"),
        (Attack("a", technique="kerberoasting"), ["T1558.003"], "Credential Access"),
        (Attack("a", technique="Phishing: Spearphishing Link"), ["T1566.002"], "Initial Access"),
        (Attack("a", technique="Spearphishing Link"), [], None),
        (Attack("a", technique="T1086"), ["T1086"], "Execution"),
        (Attack("a", technique="T1003.999"), ["T1003.999"], "Credential Access"),
        (Attack("a", technique="T9999"), ["T9999"], None),
        (Attack("T0001 on HOST1003 at 2026-03-01T1030"), [], None),
    ],
)
def test_the_lookup(attack, ids, tactic):
    assert ([each.id for each in techniques_of(attack)], tactic_of(attack)) == (ids, tactic)


def test_the_catalogue_has_the_216_techniques_that_mitre_announced():
    assert len(techniques_under()) == 216
    assert set().union(*map(techniques_under, TACTICS)) == techniques_under()
