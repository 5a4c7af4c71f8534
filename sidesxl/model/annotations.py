"""What a user wrote in a workbook beside its inputs. It plays no part in a result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Anchor(NamedTuple):
    """Names an input by its key, so that a note can follow it to another cell."""

    key: str
    detector: str = ""
    item: int = 0
    """Its place in a list, such as a detector's outcomes."""


@dataclass(frozen=True)
class Annotations:
    """A user's notes and own columns, which are carried over when a report fills the workbook."""

    notes: Mapping[Anchor, str] = field(default_factory=dict)
    columns: Mapping[str, Mapping[str, Sequence[Any]]] = field(default_factory=dict)
    """By sheet and heading, the further columns of a pasted table."""
    left_behind: tuple[str, ...] = ()
    """What has no place in a filled workbook, in words."""
    on_pages: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """By defined name, what is typed on the pages of results, such as a risk appetite."""
