"""Translating operands, operators and calls to the functions of the trusted list."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import count
from typing import Any

from sidesxl.fill.kinds import MANY, DoubtError, ValueKind
from sidesxl.fill.matching import COMPARISONS
from sidesxl.fill.operands import OperandForm
from sidesxl.fill.terms import (
    EMPTY,
    Mode,
    Term,
    TermSource,
    agreed,
    combined,
    compared,
    converted,
    guard,
    only,
    shape_of,
    single,
    unsupported,
)
from sidesxl.fill.trusted import OPERATORS, TRUSTED, Trusted

Node = dict[str, Any]
OMITTED: Node = {"node_type": "Omitted"}
OPERAND = "_operand_"
_MAX_LENGTH = 500_000
_CHAINS = ({"+", "-"}, {"*", "/"}, {"&"})
_COUNT_EMPTY_ROWS = ("COUNTIF", "COUNTIFS", "COUNTBLANK", "TEXTJOIN")
_SKIP_EMPTY_CELLS = (ValueKind.NUMBERS, ValueKind.LOGICALS)
_GIVEN_AS = {ValueKind.DATE: ValueKind.NUMBER, ValueKind.RANGE: ValueKind.VALUE}
_TABLE_COLUMN = 2
"""The place of that argument in VLOOKUP."""
_NO_OPERAND = OperandForm()


def done(term: Term) -> Node:
    """A node for a part that has been translated already."""
    return {"node_type": "Translated", "term": term}


class Expressions(ABC):
    """Walks a formula's tree, and gives the `Term` for each node."""

    def __init__(self, forms: Sequence[OperandForm], meets_digits: bool) -> None:
        self._forms = forms
        self._meets_digits = meets_digits
        """Whether any part so far may give text that Excel would take for a number."""
        self._locals: dict[str, Term] = {}
        self._operations = count()

    def formula(self, tree: Node, mode: Mode, is_bracketed: bool) -> str:
        """Excel makes a last sum that all but cancels 0, unless the formula is in brackets."""
        if tree["node_type"] == "BinaryOp" and tree["operator"] in ("+", "-") and not is_bracketed:
            term = self._trusted(tree["operator"], [tree["left"], tree["right"]], mode)
        else:
            term = self._one(tree, mode)
        if term.is_endless:
            raise DoubtError("gives a value for every row of a whole column")
        return term.text

    def _one(self, node: Node, mode: Mode) -> Term:
        return single(self._term(node, mode), mode)

    def _only(self, node: Node, mode: Mode) -> Term:
        """For a place where Excel is erratic with several values, even in an array formula."""
        return only(self._one(node, mode.unforced()))

    def _as(self, kind: ValueKind, node: Node, mode: Mode) -> Term:
        return self._converted(self._one(node, mode), kind)

    def _converted(self, term: Term, kind: ValueKind) -> Term:
        # On every other value, the engine's arithmetic is Excel's.
        return (
            term if kind is ValueKind.NUMBER and not self._meets_digits else converted(term, kind)
        )

    def _term(self, node: Node, mode: Mode, may_span_sheets: bool = False) -> Term:
        match node["node_type"]:
            case "Translated":
                term: Term = node["term"]
            case "Omitted":
                term = EMPTY
            case "Literal" if type(node["value"]) is bool:
                term = Term(str(node["value"]).upper(), ValueKind.LOGICAL)
            case "Literal" if type(node["value"]) in (int, float):
                term = Term(repr(node["value"]), ValueKind.NUMBER, number=node["value"])
            case "Reference":
                term = self._reference(node["reference"])
            case "UnaryOp":
                term = self._unary(node["operator"], node["operand"], mode)
            case "BinaryOp":
                term = self._binary(node["operator"], node["left"], node["right"], mode)
            case "Function":
                term = self._function(node["name"], node["args"], mode)
            case "Call" if node["callee"].get("name", "").upper().endswith("LAMBDA"):
                term = self._lambda(node["callee"]["args"], node["args"], mode)
            case _:
                raise DoubtError("has a formula that only Excel can read")
        form = self._form(term)
        if form.has_digits or (term.gives is ValueKind.TEXT and term.operand is None):
            self._meets_digits = True
        if len(term.text) > _MAX_LENGTH:
            raise DoubtError("has a formula that is too long")
        if form.spans_sheets and not may_span_sheets:
            raise unsupported("a run of sheets")
        return term

    def _form(self, term: Term) -> OperandForm:
        return _NO_OPERAND if term.operand is None else self._forms[term.operand]

    def _reference(self, name: str) -> Term:
        if name.lower() in self._locals:
            return self._locals[name.lower()]
        if not name.startswith(OPERAND):
            raise DoubtError(f"uses the name {name}, which the workbook does not define")
        form = self._forms[number := int(name.removeprefix(OPERAND))]
        return Term(
            f"{{site:cut {number}}}" if form.is_endless else f"{{{number}.text}}",
            ValueKind.TEXT if form.is_text else ValueKind.VALUE,
            form.is_many,
            TermSource.CELLS if form.is_reference else TermSource.RESULT,
            form.is_endless,
            number,
            shape=form.shape,
        )

    def _uncut(self, node: Node, mode: Mode) -> Term:
        """For a function that picks from a range without reading all of it."""
        term = self._term(node, mode)
        if term.operand is None:
            return term
        return term._replace(text=f"{{{term.operand}.text}}", is_endless=False)

    def _unary(self, sign: str, operand: Node, mode: Mode) -> Term:
        if sign == "+":
            return self._one(operand, mode)._replace(source=TermSource.RESULT, operand=None)
        if sign in ("@", "#"):
            return self._function("SINGLE" if sign == "@" else "ANCHORARRAY", [operand], mode)
        term = self._as(ValueKind.NUMBER, operand, mode)
        return combined(
            f"(-{term.text})" if sign == "-" else f"({term.text}/100)", ValueKind.NUMBER, term
        )

    def _binary(self, sign: str, left: Node, right: Node, mode: Mode) -> Term:
        if sign == ":":
            ends = [self._uncut(node, mode) for node in (left, right)]
            if any(end.source is not TermSource.CELLS for end in ends):
                raise unsupported("a colon")
            text = f"({ends[0].text}:{ends[1].text})"
            for end in reversed(ends):
                if end.operand is None:
                    # An error at either end would otherwise end the whole formula.
                    text = f"IF(ISREF({end.text}),{text},{end.text})"
            return Term(text, is_many=True, source=TermSource.CELLS)
        if sign not in (*OPERATORS, "*", "/", "&"):
            raise unsupported("ranges that are joined or intersected")
        sides = [self._one(node, mode) for node in (left, right)]
        if sign in COMPARISONS:
            # With 0, or with plain text, the engine's comparison is Excel's.
            is_equality = sign in ("=", "<>")
            has_plain_text = is_equality and any(self._form(s).has_one_spelling for s in sides)
            if not has_plain_text and not any(side.number == 0 for side in sides):
                return compared(sign, sides, self._trusted(sign, [*map(done, sides)], mode))
            gives = ValueKind.LOGICAL
        elif sign == "^" and sides[1].number not in (2, 3):
            return self._trusted(sign, [*map(done, sides)], mode)
        else:
            gives = ValueKind.TEXT if sign == "&" else ValueKind.NUMBER
            sides = [self._converted(side, gives) for side in sides]
        first, second = self._aligned(sides)
        is_chain = any({sign, left.get("operator")} <= chain for chain in _CHAINS)
        if is_chain and left["node_type"] == "BinaryOp" and first.startswith("("):
            first = first[1:-1]  # The engine reads only 72 brackets deep.
        return combined(f"({first}{sign}{second})", gives, *sides)

    def _aligned(self, terms: Sequence[Term]) -> list[str]:
        if sum(term.is_many for term in terms) < 2 or shape_of(terms):
            return [term.text for term in terms]
        operation = str(next(self._operations))
        return [guard("SIDESXL.SHAPE", operation, t.text) if t.is_many else t.text for t in terms]

    @abstractmethod
    def _function(self, written: str, nodes: list[Node], mode: Mode) -> Term: ...

    @abstractmethod
    def _lambda(self, definition: list[Node], nodes: list[Node], mode: Mode) -> Term: ...

    def _trusted(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        function = TRUSTED.get(name) or OPERATORS[name]
        if (kinds := function.kinds(len(nodes))) is None:
            raise unsupported(name)
        defaults = dict(enumerate(function.defaults, len(function.required)))
        values, ranges, texts = [], [], []
        for place, (kind, node) in enumerate(zip(kinds, nodes, strict=True)):
            if node == OMITTED and place in defaults:
                texts.append(defaults[place])
            elif kind in MANY:
                is_total = kind is ValueKind.NUMBERS and bool(function.repeated)
                may_span = is_total or name == "COUNTA"
                ranges.append(self._term(node, mode.for_ranges(function.takes_arrays), may_span))
                texts.append(self._range_text(name, function, kind, ranges[-1]))
            else:
                values.append(self._value_argument(name, function, place, node, mode))
                texts.append(values[-1].text)
        gives = _GIVEN_AS.get(function.gives, function.gives)
        result = combined(self._call_text(name, function, texts, ranges), gives, *values)
        return self._shaped(name, function, result, ranges)

    def _value_argument(
        self, name: str, function: Trusted, place: int, node: Node, mode: Mode
    ) -> Term:
        searches_table = name in ("VLOOKUP", "HLOOKUP")
        spreads = function.spreads and (mode is Mode.ARRAY or not searches_table)
        term = self._one(node, mode) if spreads else self._only(node, mode)
        if searches_table and place == _TABLE_COLUMN and term.source is not TermSource.RESULT:
            return term._replace(text=guard("SIDESXL.COLUMN", term.text))
        return term

    def _shaped(self, name: str, function: Trusted, result: Term, ranges: list[Term]) -> Term:
        """The result of a call, with what its ranges tell of its size."""
        gives_range = function.gives is ValueKind.RANGE
        if gives_range and not self._finds_one(name, ranges):
            result = result._replace(is_many=True)
        if name == "TRANSPOSE" and (shape := ranges[0].shape):
            result = result._replace(shape=(shape[1], shape[0]))
        if name == "XLOOKUP":
            result = result._replace(source=TermSource.EITHER)
        counts_rows = gives_range or name in _COUNT_EMPTY_ROWS
        is_unsure = any(r.is_endless and (counts_rows or r.operand is None) for r in ranges)
        return agreed(result) if is_unsure and not result.is_endless else result

    def _finds_one(self, name: str, ranges: list[Term]) -> bool:
        forms = [self._form(term) for term in ranges]
        return name == "XLOOKUP" and all(
            f.is_reference and f.is_many and not f.is_block for f in forms
        )

    def _range_text(self, name: str, function: Trusted, kind: ValueKind, term: Term) -> str:
        is_cells = term.source is TermSource.CELLS
        may_be_cells = is_cells or (term.source is TermSource.EITHER and kind is ValueKind.RANGE)
        is_looked_up = term.operand is None and not term.text.startswith("{site:")
        is_read_in_place = function.in_place and function.gives is not ValueKind.RANGE
        if is_looked_up and may_be_cells and is_read_in_place:
            return f"SIDESXL.CELLS({term.text})"
        if not is_cells:
            return _results_text(name, kind, term)
        form = self._form(term)
        if function.in_place or name == "SUM" or form.spans_sheets:
            return term.text
        if form.is_fixed:
            return f"{{site:held {term.operand}}}"
        # One cell that holds an error is a range, and not a failure to give one.
        return f"SIDESXL.HOLD({term.text})" if form.is_reference and not form.is_many else term.text

    def _call_text(self, name: str, function: Trusted, texts: list[str], ranges: list[Term]) -> str:
        native, mended = f"{name}({','.join(texts)})", guard("SIDESXL.CALL", f'"{name}"', *texts)
        if name == "SUM" and all(term.operand is not None for term in ranges):
            # The engine is quicker, and differs only where the sum all but cancels.
            return f"IF(IFERROR(ABS({native})>0.001,FALSE),{native},{mended})"
        return native if function.in_place else mended


def _results_text(name: str, kind: ValueKind, term: Term) -> str:
    """Worked-out values in place of a range. Excel skips less among them than among cells."""
    if term is EMPTY and kind is ValueKind.NUMBERS:
        return "0"
    text = term.text
    minds_empty = name == "COUNTA" or (kind in _SKIP_EMPTY_CELLS and name != "SUM")
    if minds_empty and term.gives is ValueKind.VALUE:
        text = guard("SIDESXL.FILLED", text)
    if kind is ValueKind.NUMBERS and term.gives is not ValueKind.NUMBER:
        is_typed = term.source is TermSource.RESULT and not term.is_many
        text = guard("SIDESXL.NUMBERS", text, str(is_typed).upper())
    elif kind is ValueKind.LOGICALS and term.gives is not ValueKind.LOGICAL:
        text = guard("SIDESXL.LOGICALS", text)
    return f'IFERROR({text},"x")' if name == "COUNT" else text
