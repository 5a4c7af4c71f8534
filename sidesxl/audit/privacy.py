"""What may leave the building. Nothing is archived or mailed unless it was built here.

Text from logs and attack lists is rebuilt from known words, or replaced by a label: no pattern can
find a user's name. Of the study, only figures, fixed choices and the texts that are written to be
printed are kept.
"""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from sidesxl.audit.record import Keys
from sidesxl.model.evidence import NO_CATEGORY, Attack
from sidesxl.model.inputs import inputs
from sidesxl.model.kinds import Kind
from sidesxl.model.policy import EVERY_CATEGORY
from sidesxl.model.techniques import techniques_of
from sidesxl.text.names import folded

WITHHELD = "[withheld]"
PRINTED_KEYS = frozenset(
    {
        "title",
        "report.organisation",
        "report.classification",
        "environment.currency",
        "environment.unit",
        "policy.scope",
        "policy.owner",
        "policy.approved_by",
        "policy.exception.owner",
        "policy.exception.reason",
        "policy.exception.subject",
        "policy.outage.reason",
    }
)
"""With the detectors' names, these are the texts that a user writes for the auditor to read."""
_CHECKED_KEYS = frozenset(
    {
        "truth.start",
        "truth.end",
        "detector.tested_on",
        "policy.timezone",
        "policy.approved_on",
        "policy.exception.criterion",
        "policy.exception.until",
        "policy.outage.start",
        "policy.outage.end",
    }
)
"""Dates, zones and names of limits, which a study cannot fill with anything else."""
_DETECTOR_KEYS = ("detector.name", "policy.exception.detector", "policy.outage.detector")
_LISTS_OF_ENTRIES = ("policy.exception", "policy.outage")
_SECTIONS = ("title", "environment", "report", "policy", "truth", "detector")
_OF_A_DETECTOR = ("name", "threshold", "tested_on", *Kind)
_CLAIMS = (Kind.RATES.value, Kind.CURVE.value, Kind.POINTS.value)
_PUNCTUATION = ".,:;!?()[]\"'"
_TECHNIQUE = re.compile(r"T\d{4}(\.\d{3})?", re.IGNORECASE)
_MAIL_PATH_OR_ADDRESS = re.compile(r"\S@|\\|(^|[^\w/<])/+\w|/.*\.[A-Za-z]|\d+([.-][\d*x]+){3}")


@cache
def _known_words(of_a_rule: bool) -> frozenset[str]:
    """The words that may be archived.

    known_words.txt is part of the format, since other words would give kinds of attack other
    labels. A rule is known by its hash, so rule_words.txt may grow.
    """
    names = ("known_words.txt", "rule_words.txt") if of_a_rule else ("known_words.txt",)
    return frozenset(
        word for name in names for word in Path(__file__).with_name(name).read_text("utf-8").split()
    )


def _known(token: str, of_a_rule: bool) -> str | None:
    """A token's words if all are known, joined by spaces so that no account's name survives."""
    core = token.strip(_PUNCTUATION)
    if _TECHNIQUE.fullmatch(core) or re.fullmatch(r"[0-9]{0,2}|[-&]", core):
        return core
    parts = re.split(r"[-_:]+|(?<=[a-z]{3})(?=[A-Z][a-z])", core)
    for words in ([core], parts):
        if all(word.lower() in _known_words(of_a_rule) for word in words):
            return " ".join(words)
    return None


def known_part(text: str, of_a_rule: bool = False) -> str:
    """The known words of a text, with … for each run of others. Empty if it has none."""
    words = [_known(token, of_a_rule) for token in text.split()]
    if not any(word and not word.isdecimal() for word in words):
        return ""
    rebuilt = " ".join("…" if word is None else word for word in words if word != "")
    return re.sub(r"…( …)+", "…", rebuilt)[:80]


def code(*texts: str) -> str:
    """A short label that the same texts get in every period."""
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:6].upper()


def category_label(name: str) -> str:
    """What the archive calls a kind of attack: its name if known, its ATT&CK id, or a hash."""
    if name in (EVERY_CATEGORY, NO_CATEGORY):
        return name
    known = known_part(name)
    if known and "…" not in known:
        return known
    named = [each for each in techniques_of(Attack("", technique=name)) if each.tactics]
    return named[0].id if len(named) == 1 else f"kind {code(folded(name))}"


def printable(text: str) -> str:
    """A text that was written to be printed, less any address or path that slipped into it."""
    words = [WITHHELD if _is_private(word) else word for word in text.split()]
    return " ".join(words)[: max(len(text), 100)]


def _is_private(word: str) -> bool:
    for part in re.findall(r"[0-9A-Fa-f:]*:[0-9A-Fa-f]*:[0-9A-Fa-f:]+", word):
        with suppress(ValueError):
            return bool(ip_address(part))
    return bool(_MAIL_PATH_OR_ADDRESS.search(word))


def detector_labels(names: Iterable[str]) -> dict[str, str]:
    """By each detector's name, what the archive calls it."""
    return {
        name: f"Detector {number}" if WITHHELD in printable(name) else name
        for number, name in enumerate(names, 1)
    }


def shown_keys(given: dict[str, Any]) -> Keys:
    """The part of a study, as JSON data, that may be archived."""
    labels = detector_labels(detector["name"] for detector in given["detector"])

    def shown(value: Any, key: str) -> Any:
        if key == "policy.min_category_detection":
            return {category_label(name): least for name, least in value.items()}
        if isinstance(value, dict):
            # Under an input, such as a filter, even the keys are the user's own words.
            is_own = key in inputs() and key not in _LISTS_OF_ENTRIES
            names = [n for n in value if not is_own and (key != "detector" or n in _OF_A_DETECTOR)]
            kept = {name: shown(value[name], f"{key}.{name}") for name in names}
            return {name: item for name, item in kept.items() if item is not None}
        if isinstance(value, list):
            items = [shown(item, key) for item in value]
            return None if None in items else items
        if not isinstance(value, str) or key in _CHECKED_KEYS or _is_a_choice(key):
            return value
        if key in _DETECTOR_KEYS:
            return labels.get(value) or printable(value)
        return printable(value) if key in PRINTED_KEYS else None

    sections = (name for name in _SECTIONS if given.get(name) is not None)
    return without_claims({name: shown(given[name], name) for name in sections})


def without_claims(keys: Keys) -> Keys:
    """An archived study less the figures that no test backs, which an audit never judges."""
    detectors = [d | {kind: {} for kind in _CLAIMS if kind in d} for d in keys["detector"]]
    return keys | {"detector": detectors}


def _is_a_choice(key: str) -> bool:
    return key in inputs() and isinstance(inputs()[key].allowed, tuple)
