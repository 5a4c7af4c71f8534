"""Why a study is refused although each value is valid by itself.

The conditions are branch-free, so Python and the workbook's cells apply the very same ones. A
message continues from the name of its key, and names other keys in braces.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Generic, Protocol, TypeVar

from sidesxl.stats.annual import Assumed
from sidesxl.stats.formulas import Values

SAME = 1e-9
"""Two figures that differ by less than this share are one."""
_Facts = TypeVar("_Facts")


class Given(Protocol):
    """A study as typed, by dotted key. For a key under `detector`, the detector at hand."""

    @property
    def assumed(self) -> Assumed:
        """What follows from the environment."""

    def has(self, key: str) -> Values:
        """Whether the key, or any key under it, was given. It must allow ~, & and |."""

    def number(self, key: str) -> Values:
        """Its value; 0 if it was left out, and 1 for yes. `key.0` is the first of two ends."""

    def namesakes(self) -> Values:
        """How many earlier detectors have this one's name, letter case and separators aside."""

    def earlier(self, key: str) -> Values:
        """How many earlier detectors say yes to this key."""

    def anywhere(self, key: str) -> Values:
        """Whether any detector says yes to this key."""

    def counts_the_truths_events(self) -> Values:
        """Whether `unit` names the truth's slots or flows."""


@dataclass(frozen=True)
class Refusal(Generic[_Facts]):
    """One reason to refuse a study: the key at fault, the message, and when it holds."""

    key: str
    message: str
    applies: Callable[[_Facts], Values]


def has_any(given: Given, *keys: str) -> Values:
    """Whether any of these keys was given."""
    return reduce(or_, map(given.has, keys))


def one_or_other(key: str, other: str) -> Refusal[Given]:
    """The refusal of two keys that give one figure."""
    message = f"and {{{other}}} say the same thing in two ways. Remove one of them."
    return Refusal(key, message, lambda given: given.has(key) & given.has(other))


def needs(key: str, other: str, why: str) -> Refusal[Given]:
    """The refusal of a key that is given without the other."""
    return Refusal(
        key, f"needs {{{other}}}, {why}.", lambda given: given.has(key) & ~given.has(other)
    )
