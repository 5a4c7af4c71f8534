"""A user's formula, rewritten so that the engine either gives Excel's answer or is doubted."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from itertools import accumulate, chain, count
from operator import lt

from sidesxl.fill.callbacks import our_functions
from sidesxl.fill.engine import parsed
from sidesxl.fill.kinds import MANY, DoubtError, ValueKind
from sidesxl.fill.matching import COMPARISONS
from sidesxl.fill.operands import OperandForm
from sidesxl.fill.products import Node, factors_in
from sidesxl.fill.references import GAP, OUR_FUNCTION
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

_OMITTED: Node = {"node_type": "Omitted"}
_OPERAND = "_operand_"
_MAX_LENGTH = 500_000
_CHAINS = ({"+", "-"}, {"*", "/"}, {"&"})
_COUNT_EMPTY_ROWS = ("COUNTIF", "COUNTIFS", "COUNTBLANK", "TEXTJOIN")
_SKIP_EMPTY_CELLS = (ValueKind.NUMBERS, ValueKind.LOGICALS)
_GIVEN_AS = {ValueKind.DATE: ValueKind.NUMBER, ValueKind.RANGE: ValueKind.VALUE}
_TABLE_COLUMN = 2
"""The place of that argument in VLOOKUP."""
_NO_OPERAND = OperandForm()
_SUBTOTALS = "AVERAGE COUNT COUNTA MAX MIN PRODUCT STDEV STDEVP SUM VAR VARP MEDIAN - LARGE SMALL"


@lru_cache(maxsize=50_000)
def translated(
    outline: str, forms: tuple[OperandForm, ...], is_array: bool, reads_digits: bool
) -> str | DoubtError:
    """A template for all formulas of this outline, or the reason why there is none.

    `reads_digits` says that text such as "1,000" or "1/2" is among what the formula reads.
    """
    numbers = count()
    try:
        tree = parsed(re.sub(GAP, lambda _: f"{_OPERAND}{next(numbers)}", outline))
        mode = Mode.ARRAY if is_array else Mode.CROSSING
        return _Translator(forms, reads_digits).formula(tree, mode, _is_bracketed(outline))
    except DoubtError as reason:
        return reason
    except RecursionError:
        return DoubtError("has a formula that is too long")


def _is_bracketed(outline: str) -> bool:
    """Whether one pair of brackets holds the whole formula. Its tree does not show that."""
    inner = outline.strip()[:-1]
    return inner.startswith("(") and all(accumulate((c == "(") - (c == ")") for c in inner))


def _call(name: str, *arguments: Node) -> Node:
    return {"node_type": "Function", "name": name, "args": list(arguments)}


def _translated(term: Term) -> Node:
    """A node for a part that has been translated already."""
    return {"node_type": "Translated", "term": term}


class _Translator:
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

    def _converted(self, term: Term, kind: ValueKind) -> Term:
        # On every other value, the engine's arithmetic is Excel's.
        is_safe = kind is ValueKind.NUMBER and not self._meets_digits
        return term if is_safe else converted(term, kind)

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
        if not name.startswith(_OPERAND):
            raise DoubtError(f"uses the name {name}, which the workbook does not define")
        form = self._forms[number := int(name.removeprefix(_OPERAND))]
        return Term(
            f"{{site:cut {number}}}" if form.is_endless or form.is_block else f"{{{number}.text}}",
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
        term = self._converted(self._one(operand, mode), ValueKind.NUMBER)
        return combined(
            f"(-{term.text})" if sign == "-" else f"({term.text}/100)", ValueKind.NUMBER, term
        )

    def _binary(self, sign: str, left: Node, right: Node, mode: Mode) -> Term:
        if sign == ":":
            return self._colon(left, right, mode)
        if sign not in (*OPERATORS, "*", "/", "&"):
            raise unsupported("ranges that are joined or intersected")
        sides = [self._one(node, mode) for node in (left, right)]
        if sign in COMPARISONS:
            # With 0, or with plain text, the engine's comparison is Excel's.
            is_equality = sign in ("=", "<>")
            has_plain_text = is_equality and any(self._form(s).has_one_spelling for s in sides)
            if not has_plain_text and not any(side.number == 0 for side in sides):
                return compared(sign, sides, self._trusted(sign, [*map(_translated, sides)], mode))
            gives = ValueKind.LOGICAL
        elif sign == "^" and sides[1].number not in (2, 3):
            return self._trusted(sign, [*map(_translated, sides)], mode)
        else:
            gives = ValueKind.TEXT if sign == "&" else ValueKind.NUMBER
            sides = [self._converted(side, gives) for side in sides]
        first, second = self._aligned(sides)
        is_chain = any({sign, left.get("operator")} <= signs for signs in _CHAINS)
        if is_chain and left["node_type"] == "BinaryOp" and first.startswith("("):
            first = first[1:-1]  # The engine reads only 72 brackets deep.
        return combined(f"({first}{sign}{second})", gives, *sides)

    def _colon(self, left: Node, right: Node, mode: Mode) -> Term:
        ends = [self._uncut(node, mode) for node in (left, right)]
        if any(end.source is not TermSource.CELLS for end in ends):
            raise unsupported("a colon")
        text = f"({ends[0].text}:{ends[1].text})"
        fits = guard("SIDESXL.FITS", f"COLUMNS({text})", f"ROWS({text})")
        text = f"IF(ISNUMBER({fits}),{text},NA())"
        for end in reversed(ends):
            if end.operand is None:
                # An error at either end would otherwise end the whole formula.
                text = f"IF(ISREF({end.text}),{text},{end.text})"
        return Term(text, is_many=True, source=TermSource.CELLS)

    def _aligned(self, terms: Sequence[Term]) -> list[str]:
        if sum(term.is_many for term in terms) < 2 or shape_of(terms):
            return [term.text for term in terms]
        operation = f"{{cell}},{next(self._operations)},{{site.empty_rows}}"
        return [guard("SIDESXL.SHAPE", t.text, operation) if t.is_many else t.text for t in terms]

    def _trusted(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        function = TRUSTED.get(name) or OPERATORS[name]
        if (kinds := function.kinds(len(nodes))) is None:
            raise unsupported(name)
        defaults = dict(enumerate(function.defaults, len(function.required)))
        values, ranges, texts = [], [], []
        for place, (kind, node) in enumerate(zip(kinds, nodes, strict=True)):
            if node == _OMITTED and place in defaults:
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
        lines = (f.is_reference and f.is_many and not f.is_block for f in map(self._form, ranges))
        if gives_range and not (name == "XLOOKUP" and all(lines)):
            result = result._replace(is_many=True)
        if name == "TRANSPOSE" and (shape := ranges[0].shape):
            result = result._replace(shape=(shape[1], shape[0]))
        if name == "XLOOKUP":
            result = result._replace(source=TermSource.EITHER)
        counts_rows = gives_range or name in _COUNT_EMPTY_ROWS
        is_unsure = any(r.is_endless and (counts_rows or r.operand is None) for r in ranges)
        return agreed(result) if is_unsure and not result.is_endless else result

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
            # The engine adds up or counts a range of any size without copying it.
            is_total = term.operand is not None and name != "TRANSPOSE"
            return term.text.replace(":cut", ":any_size") if is_total else term.text
        if form.has_fixed_top:
            return f"{{site:held {term.operand}}}"
        # One cell that holds an error is a range, and not a failure to give one.
        return f"SIDESXL.HOLD({term.text})" if form.is_reference and not form.is_many else term.text

    def _call_text(self, name: str, function: Trusted, texts: list[str], ranges: list[Term]) -> str:
        native, mended = f"{name}({','.join(texts)})", guard("SIDESXL.CALL", f'"{name}"', *texts)
        if name == "SUM" and all(term.operand is not None for term in ranges):
            for n in (term.operand for term in ranges if self._form(term).is_block):
                fits = guard("SIDESXL.FITS", f"{{{n}.area.width}}", f"{{site:height {n}}}")
                mended = f"IF(ISNUMBER({fits}),{mended},NA())"
            # The engine is quicker, and differs only where the sum all but cancels.
            return f"IF(IFERROR(ABS({native})>0.001,FALSE),{native},{mended})"
        return native if function.in_place else mended

    def _function(self, written: str, nodes: list[Node], mode: Mode) -> Term:
        name = re.sub(r"^(_XL(FN|WS)\.)+", "", written.upper())
        if name in _SPECIAL:
            translate, counts = _SPECIAL[name]
            if len(nodes) not in counts:
                raise unsupported(name)
            return translate(self, name, nodes, mode)
        if name in TRUSTED:
            return self._trusted(name, nodes, mode)
        if re.fullmatch(OUR_FUNCTION, name) and name in our_functions():
            return self._ours(name, nodes, mode)
        raise DoubtError(f"uses {name}, which only Excel can calculate")

    def _ours(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        function = our_functions()[name]
        if not 0 <= len(function.arguments) - len(nodes) <= len(function.optional):
            raise DoubtError(f"gives {name} the wrong number of arguments")
        terms = [self._term(node, mode.for_ranges(takes_arrays=False)) for node in nodes]
        result = Term(guard("SIDESXL.OURS", f'"{name}"', *(t.text for t in terms)), is_many=True)
        return agreed(result) if any(term.is_endless for term in terms) else result

    def _branching(self, name: str, test: Term, nodes: list[Node], mode: Mode) -> Term:
        """IF and CHOOSE hand on a reference as it is, unless they work cell by cell."""
        skipped = _translated(Term("0", ValueKind.NUMBER) if test.is_many else EMPTY)
        branches = [self._term(skipped if node == _OMITTED else node, mode) for node in nodes]
        if mode is Mode.CROSSING and any(branch.is_many for branch in branches):
            branches = [single(branch, mode) for branch in branches]
        parts = [reduce(self._stretched, branches, test), *branches]
        texts = self._aligned(parts) if test.is_many else [part.text for part in parts]
        kinds = {branch.gives for branch in branches}
        gives = kinds.pop() if len(kinds) == 1 else ValueKind.VALUE
        result = combined(f"{name}({','.join(texts)})", gives, *parts)
        if not test.is_many and any(branch.source is not TermSource.RESULT for branch in branches):
            return result._replace(source=TermSource.EITHER)
        return result

    def _stretched(self, term: Term, branch: Term) -> Term:
        """The term, repeated to fit a branch. The engine ignores one that it never takes."""
        if not (term.is_many and any(map(lt, term.shape or (1, 1), branch.shape or ()))):
            return term
        ones = branch._replace(text=guard("SIDESXL.CALL", '"ISERROR"', branch.text) + "*0+1")
        return combined(f"IF({','.join(self._aligned([ones, term]))})", term.gives, ones, term)

    def _if(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        branches = [*nodes[1:], _translated(Term("FALSE", ValueKind.LOGICAL))][:2]
        mode = mode.unforced()
        test = converted(self._one(nodes[0], mode), ValueKind.LOGICAL)
        return self._branching(name, test, branches, mode)

    def _ifs(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        rest = _call("IFS", *nodes[2:]) if nodes[2:] else _call("NA")
        return self._if("IF", [*nodes[:2], rest], mode)

    def _switch(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        value, cases = _translated(self._one(nodes[0], mode)), []
        for case, result in zip(nodes[1::2], nodes[2::2], strict=False):
            cases += [_translated(self._binary("=", value, case, mode)), result]
        otherwise = [_call("TRUE"), nodes[-1]] if len(nodes) % 2 == 0 else []
        return self._ifs("IFS", cases + otherwise, mode)

    def _choose(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        number = converted(self._only(nodes[0], mode), ValueKind.WHOLE)
        return self._branching(name, number, nodes[1:], mode.unforced())

    def _if_error(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        parts = [self._one(node, mode.unforced()) for node in nodes]
        parts[0] = self._stretched(*parts)
        gives = parts[0].gives if parts[0].gives is parts[1].gives else ValueKind.VALUE
        return combined(f"{name}({','.join(self._aligned(parts))})", gives, *parts)

    def _step(self, kind: ValueKind, node: Node, mode: Mode) -> str:
        return converted(self._only(node, mode), kind).text

    def _index(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        takes_all = [node == _OMITTED or node.get("value") == 0 for node in nodes[1:]]
        read = self._term if all(takes_all) else self._uncut
        cells = read(nodes[0], mode.for_ranges(takes_arrays=True))
        steps = [
            "0" if is_all else self._step(ValueKind.POSITION, node, mode)
            for node, is_all in zip(nodes[1:], takes_all, strict=True)
        ]
        if len(steps) == 1 and not any(takes_all):
            if self._form(cells).is_block:
                raise DoubtError("gives INDEX a row but no column")
            if not self._form(cells).is_reference:
                source = TermSource.EITHER if cells.source is TermSource.CELLS else cells.source
                cells = cells._replace(text=guard("SIDESXL.LINE", cells.text), source=source)
        text = f"INDEX({cells.text},{','.join(steps)})"
        result = Term(text, cells.gives, any(takes_all), cells.source, cells.is_endless)
        return agreed(result) if result.is_endless and not result.is_many else result

    def _offset(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        start = self._uncut(nodes[0], mode)
        if not self._form(start).is_reference or start.is_endless:
            raise unsupported(name)
        steps = [self._step(ValueKind.WHOLE, node, mode) for node in nodes[1:3]]
        for side, node in zip(("height", "width"), [*nodes[3:], _OMITTED, _OMITTED], strict=False):
            own = f"{{{start.operand}.area.{side}}}"
            steps.append(own if node == _OMITTED else self._step(ValueKind.POSITION, node, mode))
        if nodes[4:] or start.is_many:
            steps[3] = guard("SIDESXL.FITS", steps[3], steps[2])
        is_many = start.is_many or len(nodes) > 3
        return Term(
            f"OFFSET({start.text},{','.join(steps)})", is_many=is_many, source=TermSource.CELLS
        )

    def _position(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        if not nodes:
            return Term(f"{{site:{name.lower()} 0}}", ValueKind.NUMBER)
        cells = self._term(nodes[0], mode)
        if not self._form(cells).is_reference:
            raise unsupported(name)
        area = f"{cells.operand}.area"
        first = f"{{{area}.top}}" if name == "ROW" else f"{{{area}.left}}"
        if not cells.is_many:
            return Term(first, ValueKind.NUMBER)
        size = f"{{site:height {cells.operand}}},1" if name == "ROW" else f"1,{{{area}.width}}"
        is_endless = cells.is_endless and name == "ROW"
        return single(
            Term(f"SEQUENCE({size},{first})", ValueKind.NUMBER, True, is_endless=is_endless), mode
        )

    def _size(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        cells = self._term(nodes[0], mode.for_ranges(takes_arrays=False))
        if self._form(cells).is_reference:
            side = "height" if name == "ROWS" else "width"
            return Term(f"{{{cells.operand}.area.{side}}}", ValueKind.NUMBER)
        result = Term(guard("SIDESXL.CALL", f'"{name}"', cells.text), ValueKind.NUMBER)
        return agreed(result) if cells.is_endless else result

    def _spill(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        first = self._term(nodes[0], mode)
        if not self._form(first).is_reference or first.is_many:
            raise unsupported("#")
        return Term(f"{{site:spill {first.operand}}}", is_many=True, source=TermSource.CELLS)

    def _subtotal(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        code, ranges = nodes[0].get("value", 0), [self._term(node, mode) for node in nodes[1:]]
        if code not in (*range(1, 12), *range(101, 112)):
            raise unsupported(name)
        if not all(self._form(term).is_reference for term in ranges):
            raise unsupported(name)
        rows = "visible" if code > 100 else "unfiltered"
        shown = [
            _translated(
                Term(f"{{site:{rows} {term.operand}}}", is_many=True, source=TermSource.CELLS)
            )
            for term in ranges
        ]
        return self._trusted(_SUBTOTALS.split()[int(code) % 100 - 1], shown, mode)

    def _sum_of_products(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        by_engine, mode = self._trusted(name, nodes, mode), mode.for_ranges(takes_arrays=True)
        parts = []
        for left, sign, right in chain.from_iterable(map(factors_in, nodes)):
            cells, value = self._term(left, mode), self._term(right or _OMITTED, mode)
            is_range = self._form(cells).is_reference and cells.is_many and not cells.is_endless
            if not is_range or value.is_many:
                return by_engine
            parts += [cells, Term(f'"{sign}"'), value]
        quick = self._trusted("FACTORS", [*map(_translated, parts)], mode) if parts else by_engine
        return by_engine._replace(text=f"IFERROR({quick.text},{by_engine.text})")

    def _aggregate(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        code = nodes[0].get("value", 0)
        if code not in (1, 4, 5, 9, 12, 14, 15) or nodes[1].get("value") != 6:
            raise unsupported(name)
        cells = self._term(nodes[2], mode.for_ranges(takes_arrays=code > 13))
        if code < 14 and (cells.source is not TermSource.CELLS or nodes[3:]):
            raise unsupported(name)
        text = cells.text
        if cells.source is TermSource.CELLS:
            text = f'IF({text}="","",{text})'  # As text, an empty cell is skipped like an error.
        sound = combined(f'IFERROR({text},"")', ValueKind.VALUE, cells)._replace(is_many=True)
        return self._trusted(
            _SUBTOTALS.split()[int(code) - 1], [_translated(sound), *nodes[3:]], mode
        )

    def _let(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        outer = self._locals
        for local, value in zip(nodes[:-1:2], nodes[1::2], strict=True):
            term = self._term(value, mode.for_ranges(takes_arrays=False))
            self._locals = self._locals | {local.get("reference", "").lower(): term}
        result, self._locals = self._term(nodes[-1], mode.for_ranges(takes_arrays=False)), outer
        return result

    def _lambda(self, definition: list[Node], nodes: list[Node], mode: Mode) -> Term:
        if len(definition) != len(nodes) + 1 or _OMITTED in nodes:
            raise unsupported("a LAMBDA")
        values = [
            _translated(self._term(node, mode.for_ranges(takes_arrays=False))) for node in nodes
        ]
        pairs = [node for pair in zip(definition, values, strict=False) for node in pair]
        return self._let("LET", [*pairs, definition[-1]], mode)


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


_SPECIAL: dict[str, tuple[Callable[[_Translator, str, list[Node], Mode], Term], range]] = {
    "IF": (_Translator._if, range(2, 4)),
    "IFS": (_Translator._ifs, range(2, 255, 2)),
    "SWITCH": (_Translator._switch, range(3, 255)),
    "CHOOSE": (_Translator._choose, range(2, 255)),
    "INDEX": (_Translator._index, range(2, 4)),
    "OFFSET": (_Translator._offset, range(3, 6)),
    "LET": (_Translator._let, range(3, 255, 2)),
    "SUBTOTAL": (_Translator._subtotal, range(2, 255)),
    "SUMPRODUCT": (_Translator._sum_of_products, range(1, 256)),
    "AGGREGATE": (_Translator._aggregate, range(3, 5)),
    "HYPERLINK": (lambda self, _, nodes, mode: self._one(nodes[-1], mode), range(1, 3)),
    "SINGLE": (lambda self, _, nodes, __: self._one(nodes[0], Mode.CROSSING), range(1, 2)),
    "ANCHORARRAY": (_Translator._spill, range(1, 2)),
    **dict.fromkeys(("IFERROR", "IFNA"), (_Translator._if_error, range(2, 3))),
    **dict.fromkeys(("ROW", "COLUMN"), (_Translator._position, range(2))),
    **dict.fromkeys(("ROWS", "COLUMNS"), (_Translator._size, range(1, 2))),
}
"""How each of these functions is translated, and the numbers of arguments that it takes."""
