"""The tender example's evidence: a synthetic red team's results for five bidders."""

import numpy as np

_BIDDERS = ("Alder", "Birch", "Cedar", "Damson", "Elm")
# How many of each tactic's ten attacks each bidder catches.
_CAUGHT = {
    "Initial access": (9, 9, 8, 10, 7),
    "Discovery": (10, 10, 10, 10, 9),
    "Credential access": (9, 8, 7, 9, 5),
    "Lateral movement": (9, 8, 7, 9, 4),
    "Command and control": (10, 9, 8, 10, 6),
    "Exfiltration": (8, 6, 5, 9, 2),
    "Impact": (9, 9, 8, 9, 6),
}


def evidence() -> dict[str, bytes]:
    """A red team's sheet. An attack that one product misses is likely to be missed by others."""
    random, lines = np.random.RandomState(2018), [f"Attack,Tactic,{','.join(_BIDDERS)}"]
    for tactic, counts in _CAUGHT.items():
        stealth = random.normal(size=(10, 1)) + 0.7 * random.normal(size=(10, len(_BIDDERS)))
        caught = stealth.argsort(axis=0).argsort(axis=0) < counts
        hits = random.choice(["Alerted", "Blocked"], caught.shape, p=[0.8, 0.2])
        misses = random.choice(["Missed", "Logged only"], caught.shape)
        for number, outcomes in enumerate(np.where(caught, hits, misses), 1):
            lines.append(f"{tactic} {number},{tactic},{','.join(outcomes)}")
    return {"tender-red-team.csv": "\n".join([*lines, ""]).encode()}
