"""A user's formula, rewritten so that the engine either gives Excel's answer or is doubted."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate, count

from sidesxl.fill.callbacks import our_functions
from sidesxl.fill.expressions import OMITTED, OPERAND, Expressions, Node, done
from sidesxl.fill.kinds import DoubtError, ValueKind
from sidesxl.fill.library import parsed
from sidesxl.fill.operands import OperandForm
from sidesxl.fill.references import GAP, OUR_FUNCTION
from sidesxl.fill.terms import (
    EMPTY,
    Mode,
    Term,
    TermSource,
    agreed,
    combined,
    converted,
    guard,
    single,
    unsupported,
)
from sidesxl.fill.trusted import TRUSTED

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
        tree = parsed(re.sub(GAP, lambda _: f"{OPERAND}{next(numbers)}", outline))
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


class _Translator(Expressions):
    """Adds the functions that branch, or that need a reference rather than its values."""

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
        skipped = done(Term("0", ValueKind.NUMBER) if test.is_many else EMPTY)
        branches = [self._term(skipped if node == OMITTED else node, mode) for node in nodes]
        if mode is Mode.CROSSING and any(branch.is_many for branch in branches):
            branches = [single(branch, mode) for branch in branches]
        parts = [test, *branches]
        texts = self._aligned(parts) if test.is_many else [part.text for part in parts]
        kinds = {branch.gives for branch in branches}
        gives = kinds.pop() if len(kinds) == 1 else ValueKind.VALUE
        result = combined(f"{name}({','.join(texts)})", gives, *parts)
        if not test.is_many and any(branch.source is not TermSource.RESULT for branch in branches):
            return result._replace(source=TermSource.EITHER)
        return result

    def _if(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        branches = [*nodes[1:], done(Term("FALSE", ValueKind.LOGICAL))][:2]
        mode = mode.unforced()
        return self._branching(name, self._as(ValueKind.LOGICAL, nodes[0], mode), branches, mode)

    def _ifs(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        rest = _call("IFS", *nodes[2:]) if nodes[2:] else _call("NA")
        return self._if("IF", [*nodes[:2], rest], mode)

    def _switch(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        value, cases = done(self._one(nodes[0], mode)), []
        for case, result in zip(nodes[1::2], nodes[2::2], strict=False):
            cases += [done(self._binary("=", value, case, mode)), result]
        otherwise = [_call("TRUE"), nodes[-1]] if len(nodes) % 2 == 0 else []
        return self._ifs("IFS", cases + otherwise, mode)

    def _choose(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        number = converted(self._only(nodes[0], mode), ValueKind.WHOLE)
        return self._branching(name, number, nodes[1:], mode.unforced())

    def _if_error(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        parts = [self._one(node, mode.unforced()) for node in nodes]
        gives = parts[0].gives if parts[0].gives is parts[1].gives else ValueKind.VALUE
        return combined(f"{name}({','.join(self._aligned(parts))})", gives, *parts)

    def _hyperlink(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        return self._one(nodes[-1], mode)

    def _crossing(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        return self._one(nodes[0], Mode.CROSSING)

    def _step(self, kind: ValueKind, node: Node, mode: Mode) -> str:
        return converted(self._only(node, mode), kind).text

    def _index(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        cells = self._uncut(nodes[0], mode.for_ranges(takes_arrays=True))
        takes_all = [node == OMITTED or node.get("value") == 0 for node in nodes[1:]]
        steps = [
            "0" if is_all else self._step(ValueKind.POSITION, node, mode)
            for node, is_all in zip(nodes[1:], takes_all, strict=True)
        ]
        if len(steps) == 1 and not any(takes_all):
            if self._form(cells).is_block:
                raise DoubtError("gives INDEX a row but no column")
            if not self._form(cells).is_reference:
                source = (
                    TermSource.RESULT if cells.source is TermSource.RESULT else TermSource.EITHER
                )
                cells = cells._replace(text=guard("SIDESXL.LINE", cells.text), source=source)
        text = f"INDEX({cells.text},{','.join(steps)})"
        result = Term(text, cells.gives, any(takes_all), cells.source, cells.is_endless)
        return agreed(result) if result.is_endless and not result.is_many else result

    def _offset(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        start = self._uncut(nodes[0], mode)
        if not self._form(start).is_reference or start.is_endless:
            raise unsupported(name)
        steps = [self._step(ValueKind.WHOLE, node, mode) for node in nodes[1:3]]
        for side, node in zip(("height", "width"), [*nodes[3:], OMITTED, OMITTED], strict=False):
            own = f"{{{start.operand}.area.{side}}}"
            steps.append(own if node == OMITTED else self._step(ValueKind.POSITION, node, mode))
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
            done(Term(f"{{site:{rows} {term.operand}}}", is_many=True, source=TermSource.CELLS))
            for term in ranges
        ]
        return self._trusted(_SUBTOTALS.split()[int(code) % 100 - 1], shown, mode)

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
        return self._trusted(_SUBTOTALS.split()[int(code) - 1], [done(sound), *nodes[3:]], mode)

    def _let(self, name: str, nodes: list[Node], mode: Mode) -> Term:
        outer = self._locals
        for local, value in zip(nodes[:-1:2], nodes[1::2], strict=True):
            term = self._term(value, mode.for_ranges(takes_arrays=False))
            self._locals = self._locals | {local.get("reference", "").lower(): term}
        result, self._locals = self._term(nodes[-1], mode.for_ranges(takes_arrays=False)), outer
        return result

    def _lambda(self, definition: list[Node], nodes: list[Node], mode: Mode) -> Term:
        if len(definition) != len(nodes) + 1 or OMITTED in nodes:
            raise unsupported("a LAMBDA")
        values = [done(self._term(node, mode.for_ranges(takes_arrays=False))) for node in nodes]
        pairs = [node for pair in zip(definition, values, strict=False) for node in pair]
        return self._let("LET", [*pairs, definition[-1]], mode)


_SPECIAL: dict[str, tuple[Callable[[_Translator, str, list[Node], Mode], Term], range]] = {
    "IF": (_Translator._if, range(2, 4)),
    "IFS": (_Translator._ifs, range(2, 255, 2)),
    "SWITCH": (_Translator._switch, range(3, 255)),
    "CHOOSE": (_Translator._choose, range(2, 255)),
    "INDEX": (_Translator._index, range(2, 4)),
    "OFFSET": (_Translator._offset, range(3, 6)),
    "LET": (_Translator._let, range(3, 255, 2)),
    "SUBTOTAL": (_Translator._subtotal, range(2, 255)),
    "AGGREGATE": (_Translator._aggregate, range(3, 5)),
    "HYPERLINK": (_Translator._hyperlink, range(1, 3)),
    "SINGLE": (_Translator._crossing, range(1, 2)),
    "ANCHORARRAY": (_Translator._spill, range(1, 2)),
    **dict.fromkeys(("IFERROR", "IFNA"), (_Translator._if_error, range(2, 3))),
    **dict.fromkeys(("ROW", "COLUMN"), (_Translator._position, range(2))),
    **dict.fromkeys(("ROWS", "COLUMNS"), (_Translator._size, range(1, 2))),
}
"""How each of these functions is translated, and the numbers of arguments that it takes."""
