"""A part of a translated formula, and the guards that can be put around it.

Its text is a template for str.format, which `Site` fills in for each cell.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from sidesxl.fill.kinds import DoubtError, ValueKind, common_shape, furthest_equal

_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_MAX_REPEATED = 2000


class Mode(Enum):
    """What Excel does with a range where one value is wanted."""

    ARRAY = auto()
    """It works cell by cell, as in an array formula."""
    FORCED = auto()
    """The same inside SUMPRODUCT and its like, but not inside an IF there."""
    CROSSING = auto()
    """It takes the cell in the formula's own row or column."""
    UNSURE = auto()
    """Not known for sure, so several values are doubted."""

    @property
    def spreads(self) -> bool:
        return self in (Mode.ARRAY, Mode.FORCED)

    def for_ranges(self, takes_arrays: bool) -> "Mode":
        """Inside an argument that may be a range."""
        if self.spreads:
            return self
        return Mode.FORCED if takes_arrays else Mode.UNSURE

    def unforced(self) -> "Mode":
        return Mode.UNSURE if self is Mode.FORCED else self


class TermSource(Enum):
    """Whether a term is a reference to cells, a worked-out result, or may be either."""

    CELLS = auto()
    RESULT = auto()
    EITHER = auto()


class Term(NamedTuple):
    """A translated part of a formula, with what is known of its value."""

    text: str
    gives: ValueKind = ValueKind.VALUE
    """NUMBER, TEXT or LOGICAL where it is known. It may always be an error instead."""
    is_many: bool = False
    """Whether it may be several values."""
    source: TermSource = TermSource.RESULT
    is_endless: bool = False
    """Whether it stands for whole columns, which are cut below their last value."""
    operand: int | None = None
    """Its number, if it is one of the formula's operands and nothing more."""
    number: float | None = None
    """Its value, if it is a typed number."""
    shape: tuple[int, int] | None = None
    """Its rows and columns, where known. Either may turn out to be 1 instead."""


EMPTY = Term("SIDESXL.EMPTY()")


def guard(name: str, *arguments: str) -> str:
    """A call to one of `Callbacks`, which notes any doubt under the cell's number."""
    return f"{name}({','.join(['{cell}', *arguments])})"


def combined(text: str, gives: ValueKind, *parts: Term) -> Term:
    """The result of working on these parts cell by cell."""
    is_many, is_endless = any(p.is_many for p in parts), any(p.is_endless for p in parts)
    return Term(text, gives, is_many, TermSource.RESULT, is_endless, shape=shape_of(parts))


def shape_of(parts: Sequence[Term]) -> tuple[int, int] | None:
    """Their common shape, if they are known to fit together."""
    shapes = [part.shape for part in parts if part.is_many]
    if not shapes or None in shapes:
        return None
    try:
        return common_shape([shape for shape in shapes if shape])
    except DoubtError:
        return None


def converted(term: Term, kind: ValueKind) -> Term:
    """The term, turned into this kind of value as Excel would turn it."""
    if term.gives is kind or (kind is ValueKind.POSITION and term.number in range(1, 1000)):
        return term
    return combined(guard(f"AS.{kind.name}", term.text), kind, term)


def single(term: Term, mode: Mode) -> Term:
    """The term for a place that takes one value, or in an array formula each of several."""
    if not term.is_many or mode.spreads:
        return term
    if mode is Mode.CROSSING and term.operand is not None and term.source is TermSource.CELLS:
        return Term(f"{{site:crossing {term.operand}}}", source=TermSource.CELLS)
    # An array in braces needs no array formula.
    is_constant = term.operand is not None and term.source is TermSource.RESULT
    return term if is_constant and mode is Mode.UNSURE else only(term)


def only(term: Term) -> Term:
    """The term, doubted if it turns out to be several values."""
    if not term.is_many:
        return term
    source = TermSource.RESULT if term.source is TermSource.RESULT else TermSource.EITHER
    return Term(guard("SIDESXL.ONE", term.text), term.gives, source=source)


def agreed(term: Term) -> Term:
    """The term, doubted if one more empty row in each whole column would change it."""
    longer = term.text.replace("{site", "{longer")
    return term._replace(text=guard("SIDESXL.AGREE", term.text, longer), is_endless=False)


def compared(sign: str, sides: Sequence[Term], in_python: Term) -> Term:
    """A comparison to 15 digits. The engine makes it where it can, being far quicker."""
    left, right = sides
    if left.number is not None or (right.is_many and not left.is_many):
        left, right, sign = right, left, _MIRRORED.get(sign, sign)
    is_equality, side = sign in ("=", "<>"), 1 if sign in (">", "<=") else -1
    if right.number and 1e-300 < right.number < 1e300 and not is_equality:
        return in_python._replace(text=f"({left.text}{sign}{furthest_equal(right.number, side)!r})")
    if left.is_many == right.is_many or right.is_many or len(in_python.text) > _MAX_REPEATED:
        return in_python
    edges = {direction: f"SIDESXL.EDGE({right.text},{direction})" for direction in (-1, 1)}
    if is_equality:
        by_edges = f"({left.text}>={edges[-1]})*({left.text}<={edges[1]}){sign}1"
    else:
        by_edges = f"{left.text}{sign}{edges[side]}"
    way = f"SIDESXL.WAY({right.text},{str(is_equality).upper()})"
    text = f"CHOOSE({way},{left.text}{sign}{right.text},{by_edges},{in_python.text})"
    return in_python._replace(text=text)


def unsupported(name: str) -> DoubtError:
    """The doubt about a use of this function that has not been tested."""
    return DoubtError(f"uses {name} in a way that only Excel can calculate")
