"""The worksheet functions as named LAMBDAs, for Excel 365 and 2024.

Each one spreads its arguments to a common shape and maps the arithmetic over single values. So
MIN and AND cannot collapse a range, and a bad cell spoils only its own answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sidesxl.excel.formula.cell import Cell, as_cell, first_of, xl
from sidesxl.functions.catalogue import FUNCTIONS
from sidesxl.functions.cell_formulas import IDS_LOSS
from sidesxl.functions.cells import NUM, VALUE
from sidesxl.functions.definition import Argument, Arithmetic, EveryWord
from sidesxl.stats.formulas import Step, Values
from sidesxl.stats.ladder import Year, climbed
from sidesxl.stats.losses import year_of
from sidesxl.stats.ranges import Range

_NUM, _VALUE = Cell(NUM), Cell(VALUE)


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
        name = _local(f"{self._stem}{len(self._bindings) // 2 + 1}")
        self._bindings += [name, value]
        return name

    def giving(self, result: Cell) -> Cell:
        return _new("LET", *self._bindings, result) if self._bindings else result


def _named_lambda(arithmetic: Arithmetic, optional: tuple[str, ...]) -> Cell:
    let, arguments = _Let("r"), arithmetic.arguments
    ranges = [
        let.step("", _filled(argument, arithmetic.every_word, optional)) for argument in arguments
    ]
    zeros = [xl.IFERROR(0 * cells, 0) for cells in ranges]
    ones = let.step("", xl.IFERROR(sum(zeros, Cell("{1}")), 1))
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
    shape = sum((xl.IFERROR(0 * cells, 0) for cells in others), Cell("{0}"))
    if arithmetic.every_word is EveryWord.ACROSS:
        return xl.IF(xl.COLUMNS(shape) > 1, _VALUE, answers)
    table = _checked(arithmetic.arguments[:-1], others, _new("HSTACK", words, answers))
    return xl.IF(xl.ROWS(shape) * xl.COLUMNS(shape) > 1, _VALUE, table)


def _one_answer(arithmetic: Arithmetic) -> Cell:
    """The LAMBDA that checks one set of arguments and calculates its answer."""
    let, arguments = _Let("s"), arithmetic.arguments
    values = [_local(f"a{number}") for number in range(len(arguments))]
    numbers = [
        let.step("", _position(value, argument.allowed))
        if isinstance(argument.allowed, tuple)
        else value
        for argument, value in zip(arguments, values, strict=True)
    ]
    work = _Let("")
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


def _loss_by_ladder(*arguments: Cell, step: Step) -> Values:
    """Excel has no FFT, so IDS_LOSS takes the Risk sheet's way to the same figure."""
    is_sound, found, chance = year_of(*arguments, step=step)
    others = found.dispersion, step("", found.caught.a_year), found.caught.mean
    (miss,) = found.missed
    year = Year.of(miss.a_year, miss.mean, miss.sigma, others, step)
    return xl.IF(is_sound, climbed(year, chance, _InLambda(step)).loss, _NUM)


class _InLambda:
    """The protocol `ladder.Rungs` in a LAMBDA, for one threat."""

    rungs = 600
    """A ladder holds up to about one loss a rung, and EXP underflows past 700 of them."""

    def __init__(self, step: Step) -> None:
        self._step = step

    def step(self, label: str, value: Values) -> Values:
        return self._step(label, value)

    def column(self, label: str, last: int, entry: Callable[[Values], Values]) -> Values:
        place, places = _local("k"), _new("SEQUENCE", as_cell(last + 1)) - 1
        return self.step(label, _new("MAP", places, _new("LAMBDA", place, entry(place))))

    def before(self, column: Values, place: Values, by: Values) -> Values:
        if isinstance(by, int) and by == 0:
            return xl.INDEX(column, place + 1)
        return xl.IF(place < by, 0, xl.IFERROR(xl.INDEX(column, place - by + 1), 0))

    def weighted(self, of_threats: Values, weights: Values) -> Values:
        return of_threats * weights

    def most(self, values: Values) -> Values:
        return xl.MAX(values)

    def total(self, values: Values) -> Values:
        return xl.SUM(values)

    def recursion(self, first: Values, q0: Values, q: Values, b: Values) -> Values:
        # The newest total goes on top, so that each meets its own weight.
        earlier, n = _local("g"), _local("n")
        q, b = (self.step("", _new("DROP", each, as_cell(1))) for each in (q, b))
        total = xl.SUMPRODUCT(earlier * (_new("TAKE", b, n) / n - _new("TAKE", q, n))) / q0
        climb = _new("LAMBDA", earlier, n, _new("VSTACK", total, earlier))
        return self.step("", _new("REDUCE", first, _new("SEQUENCE", as_cell(self.rungs)), climb))

    def at(self, totals: Values, place: Values) -> Values:
        return xl.INDEX(totals, self.rungs + 1 - place)
