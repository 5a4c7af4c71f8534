"""The inputs of the forms, and what follows from them."""

from collections.abc import Iterator
from dataclasses import dataclass

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid, spanning
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.texts import CURRENCY, CURRENCY_PREFIX
from sidesxl.excel.workbook.validation import as_entered, is_wrong
from sidesxl.excel.workbook.workings.frame import EXAMPLE, TOP, working_sheet
from sidesxl.excel.workbook.workings.threats import Threats, threats_of
from sidesxl.model.environment import Environment
from sidesxl.model.inputs import Input
from sidesxl.readers.study import layout
from sidesxl.stats.annual import Assumed
from sidesxl.stats.ranges import Range

_BEARS_ON_A_RESULT = ("environment", "ranges", "policy", "detector", "tender")
_DEFAULTS = {
    f"environment.{name}": Environment.model_fields[name].default
    for name in ("in_time_minutes", "late_saves")
}


@dataclass(frozen=True)
class Basis:
    """The forms' inputs by key, and what follows. `key.0` and `key.1` are a range's ends."""

    figures: Figures
    typed: dict[str, Cell]
    """Empty text where nothing is typed."""
    wrong: dict[str, Cell]
    numbers: dict[str, Cell]
    """The default or 0 where nothing is typed, and 0 for something wrong. Threats give theirs."""
    assumed: Assumed
    threats: Threats
    has_changed: Cell
    """Whether any input that bears on a result is not what sidesxl report saw."""


def form_cells(values: StudyValues) -> Iterator[tuple[str, str, str]]:
    """For each cell of the forms: its own key, the key of its input, and its defined name."""
    for key in layout.FORM_KEYS:
        if values.has_a_tender or not key.startswith("tender."):
            yield from ((own, key, name) for own, name in layout.form_cells(key).items())


def basis_of(values: StudyValues) -> Basis:
    """Write the sheet Basis. In a blank workbook, the example stands in until one is typed."""
    sheet = working_sheet("Basis")
    cells = sorted(form_cells(values), key=lambda cell: not cell[0].startswith(_BEARS_ON_A_RESULT))
    fields = [layout.input_of(key) for _, key, _ in cells]
    table = Grid(sheet, TOP, len(cells), left=5)
    table.values("Input", [name for *_, name in cells], "left")

    def fetched(key: str, name: str, field: Input) -> Cell:
        example = values.given(key) if values.is_blank else None
        typed = as_entered(Cell(name), field)
        return typed if example is None else xl.IF(EXAMPLE, example, typed)

    typed = table.values(
        "As typed", [fetched(key, name, f) for (key, _, name), f in zip(cells, fields, strict=True)]
    )
    wrong = table.values("Is wrong", [is_wrong(typed, f) if f.allowed else False for f in fields])
    number = table.values(
        "As a number",
        [
            xl.IF(typed == "", _DEFAULTS.get(f.key, 0), xl.IF(wrong, 0, xl.N(typed)))
            if isinstance(f.allowed, Range)
            else None
            for f in fields
        ],
    )
    then = table.add_frozen("As the report saw it", typed)
    sheet.widths(30, start=table.left)

    rows = {key: row for row, (key, *_) in enumerate(cells)}
    numbers = {key: number.at(row) for key, row in rows.items()}
    figures = Figures(sheet, TOP)
    threats = threats_of(figures, table.next_column + 1, numbers["environment.caught_cost"])
    for name, total in (("attacks_per_year", threats.attacks), ("miss_cost", threats.miss)):
        key = f"environment.{name}"
        label = f"{layout.input_of(key).label}, as typed or of the threats"
        numbers[key] = figures.add(label, numbers[key] + total)
    assumed = Assumed.of(lambda key: numbers[f"environment.{key}"], figures.add)
    figures.add("Currency", typed.at(rows["environment.currency"]), CURRENCY.text)
    # A sign touches its amount, and a code such as CHF has a space.
    prefix = joined(CURRENCY, xl.IF(xl.LEN(CURRENCY) > 1, "\N{NO-BREAK SPACE}", ""))
    figures.add("What stands before an amount", prefix, CURRENCY_PREFIX.text)
    last = sum(key.startswith(_BEARS_ON_A_RESULT) for key in rows) - 1
    now = [threats.table[key] for key in layout.THREAT_COLUMNS]
    frozen = [threats.table.add_frozen("As the report saw it", column) for column in now]
    return Basis(
        figures,
        {key: typed.at(row) for key, row in rows.items()},
        {
            key: wrong.at(row)
            for (key, row), f in zip(rows.items(), fields, strict=True)
            if f.allowed
        },
        numbers,
        assumed,
        threats,
        figures.add(
            "The forms have changed since the report",
            differs(typed.rows(0, last), then.rows(0, last))
            | differs(spanning(now), spanning(frozen)),
        ),
    )


def differs(now: Cell, then: Cell) -> Cell:
    """Whether two areas differ. They are compared as text, so that 0 differs from nothing."""
    return xl.IFERROR(xl.SUMPRODUCT(1 * (joined(now, "") != joined(then, ""))) > 0, True)
