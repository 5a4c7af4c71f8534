"""Which labels mean attack. A label that is not understood is never guessed."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from enum import IntEnum

from sidesxl.text.names import folded

ATTACK_WORDS = (
    "1",
    "true",
    "yes",
    "y",
    "t",
    "attack",
    "attacks",
    "anomaly",
    "anomalous",
    "abnormal",
    "malicious",
    "intrusion",
    "positive",
)
NORMAL_WORDS = ("0", "false", "no", "n", "f", "normal", "benign", "clean", "legitimate", "negative")


class Meaning(IntEnum):
    """What a label says of its row."""

    NORMAL = 0
    ATTACK = 1
    IGNORED = 2


_USUAL = dict.fromkeys(ATTACK_WORDS, Meaning.ATTACK) | dict.fromkeys(NORMAL_WORDS, Meaning.NORMAL)


def plain_label(text: str) -> str:
    """A label without what does not change its meaning, as in ' Attack ', 'normal.' or '1.0'."""
    text = re.sub(r"[.,]0*$", "", text.strip().strip('"').strip())
    return text if re.fullmatch(r"-[0-9]*", text) else folded(text)


@dataclass(frozen=True)
class LabelRule:
    """A study's own labels. If it lists only attack or only normal, the rest mean the opposite."""

    attack: frozenset[str]
    normal: frozenset[str]
    ignore: frozenset[str]

    @classmethod
    def of(cls, *lists: tuple[str, ...]) -> "LabelRule":
        return cls(*(frozenset(map(plain_label, words)) for words in lists))

    def meaning(self, text: str) -> Meaning:
        """What a label says of its row. Raises ValueError with a complaint if that is unsure."""
        label = plain_label(text)
        listed = {
            Meaning.IGNORED: self.ignore,
            Meaning.ATTACK: self.attack,
            Meaning.NORMAL: self.normal,
        }
        for meaning, words in listed.items():
            if label in words:
                return meaning
        usual = _USUAL.get(label)
        if not label:
            raise ValueError("is empty. Fill it in or delete the row.")
        if bool(self.attack) != bool(self.normal):
            return self._opposite(text, label, usual)
        if usual is None:
            raise ValueError(
                f"is '{text.strip()[:40]}', but must be attack or normal (or 1/0, yes/no, "
                "true/false). If it is no slip, list it under attack, normal or ignore."
            )
        return usual

    def _opposite(self, text: str, label: str, usual: Meaning | None) -> Meaning:
        opposite = Meaning.NORMAL if self.attack else Meaning.ATTACK
        near = get_close_matches(label, self.attack | self.normal, 1, 0.8)
        slip = near and re.sub(r"\d", "", label) != re.sub(r"\d", "", near[0]) and usual is None
        if slip or label in ("total", "grand_total", "sum", "unknown", "n/a", "na", "null", "nan"):
            raise ValueError(
                f"is '{text.strip()[:40]}', which would count as {opposite.name.lower()}. "
                "Correct it, or list it under attack, normal or ignore."
            )
        return opposite
