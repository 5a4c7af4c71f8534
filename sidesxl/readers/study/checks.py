"""The model's refusals, applied to a study that has been read."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sidesxl.model.inputs import inputs
from sidesxl.model.refusals import Given, Refusal
from sidesxl.model.refusals.detectors import OF_A_DETECTOR
from sidesxl.model.refusals.environment import (
    OF_A_THREAT,
    OF_THE_ENVIRONMENT,
    OF_WHAT_FOLLOWS,
)
from sidesxl.model.study import Study, StudyKeys
from sidesxl.model.tender import BidKind, Measure
from sidesxl.readers.study.messages import Locate, Place
from sidesxl.readers.study.tender_checks import tender_refused
from sidesxl.stats.annual import Assumed
from sidesxl.text.names import folded
from sidesxl.text.numbers import SIGNS, other_currency

Naming = Callable[[str], str]
"""What the user sees a dotted key called."""
_SUMMARIES: dict[str, Callable[[Any], float]] = {"count": len, "sum": sum}
_AMOUNT = re.compile(rf"[\d\s.,']*[{''.join(SIGNS)}][\d\s.,']*")
_KEY = r"\{(.*?)\}"


@dataclass(frozen=True)
class _Typed:
    """A study's values as the refusals ask for them. `index` is the detector in question."""

    keys: StudyKeys
    assumed: Assumed
    index: int = 0

    def _value(self, key: str) -> Any:
        value: Any = self.keys
        for part in re.sub(r"^(detector|threat)\.", rf"\1.{self.index}.", key).split("."):
            if isinstance(value, tuple):
                summary = _SUMMARIES.get(part)
                value = summary(value) if summary else value[int(part)]
            else:
                value = getattr(value, part, None)
        return value

    def has(self, key: str) -> np.bool_:
        value = self._value(key)
        return np.bool_(value is not False and value not in (None, (), {}))

    def number(self, key: str) -> np.float64:
        return np.float64(self._value(key) or 0)

    def namesakes(self) -> int:
        *earlier, own = (folded(d.name) for d in self.keys.detector[: self.index + 1])
        return earlier.count(own)

    def earlier(self, key: str) -> int:
        return sum(replace(self, index=index).has(key).item() for index in range(self.index))

    def anywhere(self, key: str) -> np.bool_:
        return np.bool_(replace(self, index=len(self.keys.detector)).earlier(key))

    def counts_the_truths_events(self) -> np.bool_:
        truth = self.keys.truth
        return np.bool_(truth and folded(self.keys.environment.unit or "") == truth.unit)


def given_in(study: Study, index: int = 0) -> Given:
    """A loaded study's figures by dotted key, with its detector of this index at hand."""
    keys = StudyKeys.model_construct(environment=study.environment, detector=study.detectors)
    return _Typed(keys, study.environment.assumed, index)


def refused(keys: StudyKeys, assumed: Assumed, locate: Locate, naming: Naming) -> list[str]:
    """Each reason to refuse the study, with its place in the file."""
    typed = _Typed(keys, assumed)
    found = list(_applying(OF_THE_ENVIRONMENT, typed))
    for index in range(len(keys.threat)):
        found += _applying(OF_A_THREAT, replace(typed, index=index))
    if not found:
        found += _applying(OF_WHAT_FOLLOWS, typed)
    for index, detector in enumerate(keys.detector):
        if detector.bid != BidKind.UNTESTED:
            found += _applying(OF_A_DETECTOR, replace(typed, index=index))
    found += tender_refused(keys, lambda index: replace(typed, index=index))
    return _worded(found, keys, locate, naming)


def mixed_currencies(given: dict[str, Any], currency: str, locate: Locate) -> Iterator[str]:
    """A complaint of each amount whose sign is not the study's, or else not that of the first."""
    for place, text in _amounts(given, ()):
        currency = currency or next(sign for sign in SIGNS if sign in text)
        if other_currency(text, currency):
            yield f"{locate(place)} is '{text}', but the study is in {currency}. Convert it."


def _amounts(value: Any, place: Place) -> Iterator[tuple[Place, str]]:
    """The numbers that were typed with a sign of money."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if key != "clarification":  # It quotes what a bidder wrote.
                yield from _amounts(item, (*place, key))
    elif isinstance(value, str) and _AMOUNT.fullmatch(value) and any(map(str.isdigit, value)):
        yield place, value


def rules_refused(keys: StudyKeys, assumed: Assumed, locate: Locate, naming: Naming) -> list[str]:
    """Each reason to refuse a tender's rules. The buyer's risks matter only if C_ID is scored."""
    if keys.tender and keys.tender.measures(Measure.CID):
        return refused(keys, assumed, locate, naming)
    return _worded(tender_refused(keys, lambda _: _Typed(keys, assumed)), keys, locate, naming)


def _applying(rules: Sequence[Refusal[Given]], typed: _Typed) -> Iterator[tuple[Place, str]]:
    for rule in rules:
        if rule.applies(typed):
            section, *rest = rule.key.split(".")
            index = [typed.index] if section in ("detector", "threat") else []
            yield (section, *index, *rest), rule.message


def _worded(
    found: Iterable[tuple[Place, str]], keys: StudyKeys, locate: Locate, naming: Naming
) -> list[str]:
    def named(key: re.Match[str]) -> str:
        # A user's own text may hold braces too.
        return naming(key[1]) if key[1] in inputs() else key[0]

    problems = []
    for place, message in found:
        is_a_name = place[0] == "detector" and place[2:] == ("name",)
        name = f"'{keys.detector[int(place[1])].name}' " if is_a_name else ""
        problems.append(f"{locate(place)} {name}{re.sub(_KEY, named, message)}")
    return problems
