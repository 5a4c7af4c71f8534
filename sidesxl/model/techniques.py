"""MITRE ATT&CK (https://attack.mitre.org): the techniques that attacks name, and their tactics."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, Protocol

from sidesxl.text.names import letters_of

ATTACK_VERSION = "18.1"
CREDIT = (
    "© 2025 The MITRE Corporation. This work is reproduced and distributed with the permission of "
    "The MITRE Corporation."
)
TACTICS = (
    *("Reconnaissance", "Resource Development", "Initial Access", "Execution", "Persistence"),
    *("Privilege Escalation", "Defense Evasion", "Credential Access", "Discovery"),
    *("Lateral Movement", "Collection", "Command and Control", "Exfiltration", "Impact"),
)
"""The tactics, in the order of ATT&CK's matrix."""

_CATALOGUE = Path(__file__).with_name("attack_data") / "techniques.csv"
_ID = re.compile(r"(?i)(?<![a-z\d])(t\d{4})(?:[._/](\d{3}))?(?!\d)")
_ISSUED = ("T1", "T08")
"""How MITRE's ids begin. In a name, anything else is likelier a test's number or a machine."""
_RENAMED = {
    "T1021.002": ("T1077",),
    "T1037.004": ("T1163",),
    "T1053": ("T1168",),
    "T1053.002": ("T1053.001",),
    "T1056.002": ("T1141",),
    "T1056.004": ("T1179",),
    "T1072": ("T1017",),
    "T1095": ("T1094",),
    "T1218.002": ("T1196",),
    "T1543.003": ("T1031", "T1050"),
    "T1546.004": ("T1156",),
    "T1547.009": ("T1023",),
    "T1548.003": ("T1169", "T1206"),
    "T1552.003": ("T1139",),
    "T1557.001": ("T1171",),
    "T1560": ("T1002", "T1022"),
    "T1562.001": ("T1089",),
    "T1562.003": ("T1148",),
    "T1571": ("T1065",),
    "T1573": ("T1024", "T1032", "T1079"),
    "T1574.001": ("T1038", "T1073", "T1574.002"),
    "T1574.010": ("T1044",),
    "T1574.011": ("T1058",),
    "T1647": ("T1150", "T1162", "T1547.011"),
}
"""The retired techniques that each current one replaced under another name."""


@dataclass(frozen=True)
class Technique:
    """A technique or sub-technique. An unknown one has no name, and its parent's tactics if any."""

    id: str
    name: str
    tactics: tuple[str, ...]
    status: Literal["current", "retired", "unknown"]

    @property
    def parent_id(self) -> str:
        """T1003 for both T1003 and T1003.001."""
        return self.id.partition(".")[0]

    @property
    def title(self) -> str:
        """Its name, and a word if ATT&CK no longer has it or never had."""
        if self.status == "unknown":
            return f"not in ATT&CK {ATTACK_VERSION} Enterprise"
        return self.name if self.status == "current" else f"{self.name} (retired)"


class Described(Protocol):
    """An attack, as it was read or as a result lists it."""

    @property
    def name(self) -> str: ...
    @property
    def category(self) -> str | None: ...
    @property
    def technique(self) -> str | None: ...


def ids_in(text: str | None) -> tuple[str, ...]:
    """Each id in a text once, as T1003 or T1003.001."""
    found = (".".join(filter(None, parts)).upper() for parts in _ID.findall(text or ""))
    return tuple(dict.fromkeys(found))


def technique(id: str) -> Technique:
    """The technique with an id as `ids_in` gives it. An unknown id gets one with no name."""
    known = _catalogue()
    parent = known.get(id.partition(".")[0])
    return known.get(id) or Technique(id, "", parent.tactics if parent else (), "unknown")


def successor_of(id: str) -> str:
    """The id of the technique that replaced a retired one. Any other id stays as it is."""
    return _successors().get(id, id)


def techniques_of(attack: Described) -> tuple[Technique, ...]:
    """The techniques that an attack names: by ids in any of its texts, or else by name."""
    return _techniques(attack.technique, attack.category, attack.name)


def tactic_of(attack: Described) -> str | None:
    """The one tactic that an attack counts under: the earliest of its first technique's."""
    return next((each.tactics[0] for each in techniques_of(attack) if each.tactics), None)


def is_an_endgame(attack: Described) -> bool:
    """Whether a step is Exfiltration or Impact, by which time the harm is being done."""
    category = letters_of(attack.category or "")
    named = [tactic for tactic in TACTICS if letters_of(tactic) in category]
    return (named[0] if named else tactic_of(attack)) in TACTICS[-2:]


def techniques_under(tactic: str | None = None) -> set[str]:
    """The ids of a tactic's current techniques, or of all, without sub-techniques."""
    return {
        each.parent_id
        for each in _catalogue().values()
        if each.status == "current" and (tactic is None or tactic in each.tactics)
    }


def first_tactics() -> dict[str, str]:
    """Each technique's earliest tactic, and that of each sub-technique whose own is another."""
    first = {id: each.tactics[0] for id, each in _catalogue().items() if each.tactics}
    return {
        id: tactic
        for id, tactic in first.items()
        if "." not in id or tactic != first.get(id.partition(".")[0])
    }


def ids_by_name() -> dict[str, str]:
    """The id of each current technique, by the letters of its name."""
    return {name: each.id for name, each in _by_name().items()}


@lru_cache(maxsize=10_000)
def _techniques(cell: str | None, category: str | None, name: str) -> tuple[Technique, ...]:
    ids = ids_in(cell) or [id for id in ids_in(f"{category} {name}") if id.startswith(_ISSUED)]
    if ids or not cell:
        # "T1003: T1003.001" names one technique, at two depths.
        parents = {id.partition(".")[0] for id in ids if "." in id}
        return tuple(technique(id) for id in ids if id not in parents)
    named = _by_name().get(letters_of(cell))
    return (named,) if named else ()


@cache
def _catalogue() -> dict[str, Technique]:
    def parsed(row: dict[str, str]) -> Technique:
        keys = set(map(letters_of, row["tactics"].split(";")))
        tactics = tuple(tactic for tactic in TACTICS if letters_of(tactic) in keys)
        status: Literal["current", "retired"] = "current" if row["current"] == "1" else "retired"
        return Technique(row["id"], row["name"], tactics, status)

    rows = csv.DictReader(_CATALOGUE.read_text("utf-8").splitlines())
    return {row["id"]: parsed(row) for row in rows}


@cache
def _successors() -> dict[str, str]:
    """Most retired techniques live on under a new id, with their name and one of their tactics."""
    retired = [each for each in _catalogue().values() if each.status == "retired"]
    current = [(letters_of(t.name), t) for t in _catalogue().values() if t.status == "current"]
    namesakes = {
        old.id: new.id
        for old in retired
        for name, new in current
        if name == letters_of(old.name) and set(old.tactics) & set(new.tactics)
    }
    return namesakes | {old: new for new, replaced in _RENAMED.items() for old in replaced}


@cache
def _by_name() -> dict[str, Technique]:
    """Current techniques under "LSASS Memory" and "OS Credential Dumping: LSASS Memory".

    A name that two techniques share is left out.
    """
    current = [each for each in _catalogue().values() if each.status == "current"]
    pairs = [(letters_of(each.name), each) for each in current] + [
        (letters_of(technique(each.parent_id).name + each.name), each)
        for each in current
        if each.id != each.parent_id
    ]
    uses = Counter(name for name, _ in pairs)
    return {name: each for name, each in pairs if uses[name] == 1}
