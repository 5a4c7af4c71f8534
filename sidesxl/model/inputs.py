"""A study's keys as a form shows them. Everything here is read off the fields themselves."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from sidesxl.model.fields import Accepts
from sidesxl.model.study import StudyKeys
from sidesxl.stats.ranges import Range


@dataclass(frozen=True)
class Input:
    """One key of a study, with its label and hint."""

    key: str
    """The dotted path in the study, such as environment.miss_cost or detector.trial.caught."""
    label: str
    hint: str
    allowed: Range | tuple[str, ...] | None = None
    """What the value may be, or each value of a list. None for free text."""
    is_list: bool = False
    is_required: bool = False
    """Whether it must be given once any key beside it is."""

    @property
    def path(self) -> tuple[str, ...]:
        return tuple(self.key.split("."))

    @property
    def name(self) -> str:
        return self.path[-1]


@cache
def inputs() -> dict[str, Input]:
    """Every key that has a label, by its dotted path."""
    return {each.key: each for each in _inputs_of(StudyKeys, "")}


def _inputs_of(model: type[BaseModel], prefix: str) -> Iterator[Input]:
    for name, field in model.model_fields.items():
        parts = [*field.metadata, *_parts(field.annotation)]
        if field.title:
            is_table = any(get_origin(part) is dict for part in parts)
            accepts = (p.allowed for p in parts if isinstance(p, Accepts) and not is_table)
            is_list = any(get_origin(part) is tuple for part in parts)
            words = field.title, field.description or ""
            yield Input(prefix + name, *words, next(accepts, None), is_list, field.is_required())
        else:
            for part in parts:
                if isinstance(part, type) and issubclass(part, BaseModel):
                    yield from _inputs_of(part, f"{prefix}{name}.")


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)
