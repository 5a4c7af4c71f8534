"""The worksheet functions as named LAMBDAs, for Excel 365 and 2024.

Each one spreads its arguments to a common shape and maps the arithmetic over single values. So
MIN and AND cannot collapse a range, and a bad cell spoils only its own answer.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add

from sidesxl.excel.formula.cell import Cell, as_cell, first_of, xl
from sidesxl.excel.workbook.loss_ladder import Costs, Ladder
from sidesxl.functions.catalogue import FUNCTIONS
from sidesxl.functions.cell_formulas import IDS_LOSS
from sidesxl.functions.cells import NUM, VALUE
from sidesxl.functions.definition import Argument, Arithmetic, EveryWord
from sidesxl.stats.formulas import Step
from sidesxl.stats.losses import costs_are_in_order
from sidesxl.stats.ranges import Range

_NUM, _VALUE = Cell(NUM), Cell(VALUE)
_RUNGS = 600
"""A ladder holds up to about one loss a rung, and EXP underflows past 700 of them."""


def named_lambdas() -> dict[str, str]:
    """Each name's formula, as a workbook file stores it."""
    formulas = {}
    for function in FUNCTIONS:
        if arithmetic := function.arithmetic:
            if function is IDS_LOSS:
                arithmetic = replace(arithmetic, compute=_loss_by_ladder)
            formulas[function.name] = _named_lambda(arithmetic, function.optional).text
    return formulas


def _new(function: str, *arguments: Cell) -> Cell:
    """A call to a function that files store with a prefix."""
    return Cell(f"_xlfn.{function}({','.join(argument.text for argument in arguments)})")


def _local(name: str) -> Cell:
    """A name inside a LAMBDA. p_ keeps it apart from defined names, and addresses such as F1."""
    return Cell(f"_xlpm.p_{name}")


def _constant(words: Sequence[str], separator: str) -> Cell:
    return Cell(f"{{{separator.join(as_cell(word).text for word in words)}}}")


class _Let:
    """Gathers named steps for one call to LET."""

    def __init__(self, stem: str) -> None:
        self._stem = stem
        self._bindings: list[Cell] = []

    def step(self, _label: str, value: Cell) -> Cell:
        name = _local(f"{self._stem}_{len(self._bindings) // 2 + 1}")
        self._bindings += [name, value]
        return name

    def giving(self, result: Cell) -> Cell:
        return _new("LET", *self._bindings, result) if self._bindings else result


def _named_lambda(arithmetic: Arithmetic, optional: tuple[str, ...]) -> Cell:
    let, arguments = _Let("range"), arithmetic.arguments
    ranges = [
        let.step("", _filled(argument, arithmetic.every_word, optional)) for argument in arguments
    ]
    zeros = [xl.IFERROR(0 * cells, 0) for cells in ranges]
    ones = let.step("", xl.IFERROR(reduce(add, zeros, Cell("{1}")), 1))
    spread = [xl.IF(ones, cells) for cells in ranges]
    result = let.step("", _new("MAP", *spread, _one_answer(arithmetic)))
    if arithmetic.every_word:
        is_for_all = _new("ISOMITTED", _local(arguments[-1].name))
        for_all = _for_every_word(arithmetic, ranges, result)
        result = xl.IF(is_for_all, for_all, result)
    declared = [
        Cell(f"_xlop.p_{argument.name}") if argument.name in optional else _local(argument.name)
        for argument in arguments
    ]
    return _new("LAMBDA", *declared, let.giving(result))


def _filled(argument: Argument, every_word: EveryWord | None, optional: tuple[str, ...]) -> Cell:
    """The argument with its default, or an error, in place of an empty cell."""
    given = _local(argument.name)
    blank = _VALUE if argument.blank is None else argument.blank
    filled = xl.IF(given == "", blank, given)
    if argument.name not in optional:
        return filled
    if isinstance(argument.allowed, Range):
        return xl.IF(_new("ISOMITTED", given), blank, filled)
    words = _constant(argument.allowed, "," if every_word is EveryWord.ACROSS else ";")
    return xl.IF(_new("ISOMITTED", given), words, filled)


def _for_every_word(arithmetic: Arithmetic, ranges: list[Cell], answers: Cell) -> Cell:
    """The answers for every word of the last argument, if the other arguments leave room."""
    *others, words = ranges
    # Adding up the arguments gives their common shape; IFERROR keeps a bad cell from hiding it.
    shape = reduce(add, [xl.IFERROR(0 * cells, 0) for cells in others], Cell("{0}"))
    if arithmetic.every_word is EveryWord.ACROSS:
        return xl.IF(xl.COLUMNS(shape) > 1, _VALUE, answers)
    table = _checked(arithmetic.arguments[:-1], others, _new("HSTACK", words, answers))
    return xl.IF(xl.ROWS(shape) * xl.COLUMNS(shape) > 1, _VALUE, table)


def _one_answer(arithmetic: Arithmetic) -> Cell:
    """The LAMBDA that checks one set of arguments and calculates its answer."""
    let, arguments = _Let("step"), arithmetic.arguments
    values = [_local(f"one_{argument.name}") for argument in arguments]
    numbers = [
        let.step("", _position(value, argument.allowed))
        if isinstance(argument.allowed, tuple)
        else value
        for argument, value in zip(arguments, values, strict=True)
    ]
    work = _Let("work")
    result = work.step("", arithmetic.compute(*numbers, step=work.step))
    if arithmetic.words:
        answer = xl.CHOOSE(result + 1, *arithmetic.words)
    else:
        answer = xl.IF(xl.ISNUMBER(result), result, _NUM)
    return _new("LAMBDA", *values, let.giving(_checked(arguments, numbers, work.giving(answer))))


def _position(value: Cell, words: tuple[str, ...]) -> Cell:
    """A word's place in a list, from 0. Letter case and separators do not matter."""
    word = xl.SUBSTITUTE(xl.TRIM(xl.SUBSTITUTE(value, "-", " ")), " ", "_")
    return first_of(*((word == each, at) for at, each in enumerate(words)), otherwise=_VALUE)


def _checked(arguments: Sequence[Argument], values: Sequence[Cell], answer: Cell) -> Cell:
    """The answer, or the error of the first argument that is at fault."""
    faults: list[tuple[Cell, Cell]] = []
    for argument, value in zip(arguments, values, strict=True):
        faults += [(xl.ISERROR(value), value), (xl.NOT(xl.ISNUMBER(value)), _VALUE)]
        if isinstance(argument.allowed, Range):
            faults.append((xl.NOT(argument.allowed.holds(value)), _NUM))
    return first_of(*faults, otherwise=answer)


def _loss_by_ladder(
    attacks: Cell,
    detection: Cell,
    low: Cell,
    high: Cell,
    years: Cell,
    caught_cost: Cell,
    step: Step,
) -> Cell:
    """The formula of IDS_LOSS, with the recursion of `loss_ladder` in REDUCE."""
    high, chance = step("", xl.IF(high > 0, high, low)), step("", 1 / years)
    costs = Costs.of(low, high, caught_cost, step)
    ladder = Ladder(costs, attacks * (1 - detection), attacks * detection, chance, _RUNGS, step)
    size, earlier, rungs = _local("size"), _local("earlier"), _local("rungs")
    sizes = step("", _RUNGS + 1 - _new("SEQUENCE", as_cell(_RUNGS - 1)))
    weights = step("", _new("MAP", sizes, _new("LAMBDA", size, ladder.weight(size))))
    start = ladder.start(sizes, weights)
    weights = step("", _new("VSTACK", weights, start.weight_of_one))
    total = xl.SUMPRODUCT(earlier * _new("TAKE", weights, -rungs)) / rungs
    climb = _new("LAMBDA", earlier, rungs, _new("VSTACK", earlier, total))
    totals = step(
        "", _new("REDUCE", start.chance_of_none, _new("SEQUENCE", as_cell(_RUNGS)), climb)
    )
    loss = step("", ladder.loss(start, totals, chance))
    is_sound = costs_are_in_order(low, high, caught_cost) & ladder.is_accurate(totals, chance, loss)
    return xl.IF(is_sound, loss, _NUM)
