"""How a worksheet function is declared. Its docstring and annotations are the help in Excel."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from inspect import Parameter, Signature, signature
from typing import Any

import numpy as np

from sidesxl.functions.cells import VALUE, Allowed, CellError, Cells, cell_by_cell, read, single
from sidesxl.stats.formulas import Values, inline


class EveryWord(Enum):
    """The default of a last argument that takes a word: answer for each of its words."""

    ACROSS = auto()
    """Side by side. The other arguments may be columns."""
    LABELLED = auto()
    """In a table of word and answer. The other arguments must be single cells."""


@dataclass(frozen=True)
class Argument:
    """What one argument allows."""

    name: str
    allowed: Allowed
    blank: float | None
    """What stands in when it is left out or its cell is empty. None makes that an error."""


@dataclass(frozen=True)
class Arithmetic:
    """A branch-free computation, from which both the Python function and the LAMBDA are made."""

    arguments: tuple[Argument, ...]
    compute: Callable[..., Values]
    """Takes a number for each argument (for a word, its position) and the keyword `step`."""
    words: tuple[str, ...]
    """If there are any, the result is a position among them."""
    every_word: EveryWord | None

    def answer(self, *cells: Cells) -> Cells:
        """The function's value in Python."""
        given = [
            read(cell, argument.allowed, argument.blank)
            for cell, argument in zip(cells, self.arguments, strict=True)
        ]
        choices = self.arguments[-1].allowed
        if not (self.every_word and cells[-1] is None and isinstance(choices, tuple)):
            return cell_by_cell(self._value, *given)
        if self.every_word is EveryWord.LABELLED:
            for cell, argument in zip(cells[:-1], self.arguments, strict=False):
                single(cell, argument.allowed, argument.blank)
        elif any(values.shape[1] > 1 for values, _ in given):
            raise CellError(VALUE)
        rows = cell_by_cell(self._value, *given[:-1], read(choices, choices))
        if self.every_word is EveryWord.ACROSS:
            return rows
        return [[word, value] for word, value in zip(choices, rows[0], strict=True)]

    def _value(self, *numbers: Values) -> Values:
        result = self.compute(*numbers, step=inline)
        return np.array(self.words)[result] if self.words else result


@dataclass(frozen=True)
class Function:
    """A worksheet function. `arguments` holds each one's help, and `call` takes cells."""

    name: str
    help: str
    arguments: dict[str, str]
    optional: tuple[str, ...]
    call: Callable[..., Cells]
    arithmetic: Arithmetic | None
    """None if only Python can work it out."""


def _cell_parameters(entry: Callable[..., Any]) -> list[Parameter]:
    return [p for p in signature(entry).parameters.values() if p.kind is not p.KEYWORD_ONLY]


def python_function(entry: Callable[..., Cells]) -> Function:
    """Declares a function that reads its cells itself. Each annotation holds the help."""
    return _function(entry, entry, None)


def formula_function(entry: Callable[..., Values], words: tuple[str, ...] = ()) -> Function:
    """Declares a branch-free function. Each annotation holds the help and what is allowed.

    With `words`, its result is a position among them.
    """
    parameters = _cell_parameters(entry)
    arguments = tuple(
        Argument(
            p.name,
            p.annotation.__metadata__[1],
            p.default if isinstance(p.default, float) else None,
        )
        for p in parameters
    )
    has_steps = "step" in signature(entry).parameters
    last = parameters[-1].default
    arithmetic = Arithmetic(
        arguments,
        entry if has_steps else lambda *values, step: entry(*values),
        words,
        last if isinstance(last, EveryWord) else None,
    )
    return _function(entry, arithmetic.answer, arithmetic)


def _function(
    entry: Callable[..., Any], answer: Callable[..., Cells], arithmetic: Arithmetic | None
) -> Function:
    parameters = _cell_parameters(entry)
    optional = tuple(p.name for p in parameters if p.default is not p.empty)
    # xlwings would take annotations for converters, and passes an argument's default if left out.
    bare = Signature(
        [
            p.replace(annotation=p.empty, default=None if p.name in optional else p.empty)
            for p in parameters
        ]
    )

    def call(*cells: Cells, **named: Cells) -> Cells:
        bound = bare.bind(*cells, **named)
        bound.apply_defaults()
        try:
            return answer(*bound.args)
        except CellError as error:
            return str(error)

    call.__name__ = call.__qualname__ = entry.__name__
    call.__doc__ = " ".join(str(entry.__doc__).split())
    call.__signature__ = bare  # type: ignore[attr-defined]
    helps = {p.name: p.annotation.__metadata__[0] for p in parameters}
    return Function(call.__name__, call.__doc__, helps, optional, call, arithmetic)
