"""Each named LAMBDA, calculated by ironcalc, against the Python function of its name."""

import io
import re

import ironcalc
import numpy as np
import pytest
import xlsxwriter
from xlsxwriter.utility import xl_range

from sidesxl.excel.workbook.lambdas import named_lambdas
from sidesxl.fill.fill import filled_workbook
from sidesxl.functions.catalogue import FUNCTIONS
from sidesxl.functions.cells import is_error
from sidesxl.stats.curves import FORMS
from sidesxl.stats.metrics import METRICS

from books import stored_values

LAMBDAS = named_lambdas()
BY_NAME = {function.name: function for function in FUNCTIONS}
BAD = [None, "text", "0.5", True, -1.0, 1e16, "#DIV/0!", "#N/A"]
ROWS = 40


def good_columns(name, random):
    def spread(low, high, *edges):
        values = np.exp(random.uniform(np.log(low), np.log(high), ROWS)).tolist()
        return [
            random.choice(edges).item() if edges and random.random() < 0.2 else v for v in values
        ]

    def counts(most):
        return np.floor(spread(0.5, most)).tolist()

    def rate():
        return spread(1e-4, 1, 0.0, 1.0, 0.5)

    def words(*choices):
        return random.choice(choices, ROWS).tolist()

    def parameter(*edges):
        return [v * random.choice([1, 1, 1, -1]).item() for v in spread(0.1, 4, *edges)]

    point = [spread(1e-9, 0.9), rate(), rate()]
    money = [spread(1e4, 1e7), spread(1, 100), spread(1e3, 1e6, 0.0), spread(10, 1e5, 0.0)]
    return {
        "IDS_ANNUALCOST": [
            spread(0.05, 2e4),
            rate(),
            spread(0.1, 1e3, 0.0),
            *money,
            spread(1, 1e3),
            *(spread(1e-5, 0.1, 0.0), spread(1e-5, 0.1, 0.0), rate()),
        ],
        "IDS_LOSS": [
            *(spread(0.05, 2e4, 2.0), rate(), spread(1e4, 1e5), spread(5e4, 1e7, 0.0)),
            *(spread(2, 1000, 20.0, 100.0), spread(10, 2e4, 0.0)),
            *(counts(200), spread(1e-6, 0.1, 0.0), rate()),
        ],
        "CID": point,
        "IDS_PPV": point,
        "IDS_NPV": point,
        "EXPCOST": [*point, spread(0.1, 1e9)],
        "IDS_ACTION": [*point, spread(0.1, 1e9)],
        "IDS_BREAKEVEN": [*point, rate(), rate()],
        "IDS_METRICS": [*(counts(100) for _ in range(5)), words(*METRICS, " Nullity rate", "F*")],
        # ironcalc's BETA.INV does not return for hundreds of millions of trials.
        "IDS_INTERVAL": [counts(30), counts(2000), words("low", "HIGH")],
        "IDS_CURVE": [
            words(*FORMS, "Polynomial"),
            rate(),
            parameter(),
            parameter(),
            parameter(0.0),
        ],
    }[name]


def book_with(arguments, formula=None):
    """Each argument is a list of rows. Returns the file, and the arguments' addresses."""
    file, places = io.BytesIO(), []
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet("Trial")
        for name, text in LAMBDAS.items():
            book.define_name(name, f"={text}")
        # The workbook has names that are spelt like the arguments.
        for name in ("attacks_per_year", "miss_cost", "alpha", "gamma"):
            book.define_name(name, "=Trial!$A$999")
        for number, rows in enumerate(arguments):
            left = 10 * number + 10
            for (row, column), value in np.ndenumerate(np.array(rows, dtype=object)):
                if is_error(value):
                    sheet.write_formula(row, left + column, f"={value}", None, value)
                elif value is not None:
                    sheet.write(row, left + column, value)
            places.append(xl_range(0, left, len(rows) - 1, left + len(rows[0]) - 1))
        if formula:
            sheet.write_dynamic_array_formula(0, 0, 0, 0, formula.format(*places))
    return file.getvalue(), places


@pytest.fixture
def agree(tmp_path):
    def check(name, *arguments):
        wanted = np.array(BY_NAME[name].call(*arguments), dtype=object, ndmin=2)
        content, places = book_with(arguments)
        (tmp_path / "book.xlsx").write_bytes(content)
        model = ironcalc.load_from_xlsx(str(tmp_path / "book.xlsx"), "en", "UTC", "en")
        model.set_user_input(0, 1, 1, f"={name}({','.join(places)})")
        model.evaluate()
        tolerance = 0.01 if name == "IDS_LOSS" else 1e-8
        for (row, column), value in np.ndenumerate(wanted):
            near = value if isinstance(value, str) else pytest.approx(value, tolerance, abs=1e-15)
            given = [rows[min(row, len(rows) - 1)] for rows in arguments]
            assert model.get_cell_value(0, row + 1, column + 1) == near, given
        assert model.get_cell_value(0, len(wanted) + 1, 1) in (None, "")
        return wanted

    return check


def columns_of(name, seed=0):
    return [[[v] for v in column] for column in good_columns(name, np.random.default_rng(seed))]


@pytest.mark.parametrize("name", LAMBDAS)
def test_columns_of_seeded_inputs(agree, name):
    answers = agree(name, *columns_of(name))
    assert sum(not is_error(answer) for answer in answers.flat) > ROWS / 5


@pytest.mark.parametrize("name", LAMBDAS)
def test_bad_cells_give_the_same_errors(agree, name):
    columns, random = columns_of(name), np.random.default_rng(1)
    for row in range(ROWS):
        for argument in random.choice(len(columns), 1 + row % 2):
            columns[argument][row] = [BAD[random.integers(len(BAD))]]
    assert {"#VALUE!", "#NUM!", "#N/A"} <= set(agree(name, *columns).flat)


@pytest.mark.parametrize("name", LAMBDAS)
def test_single_cells_and_arguments_left_out(agree, name):
    columns = columns_of(name, 2)
    for left_out in range(len(BY_NAME[name].optional) + 1):
        given = columns[: len(columns) - left_out]
        for row in range(3):
            agree(name, *([column[row]] for column in given))
        for bad in BAD:
            agree(name, given[0][:1], [[bad]], *(column[:1] for column in given[2:]))


def test_shapes(agree):
    assert agree("CID", [[1e-4]], [[0.001, 0.01]], [[0.1], [0.2], [0.3]]).shape == (3, 2)
    assert agree("CID", [[1e-4]], [[0.1], [0.2]], [[0.1], [0.2], [0.3]])[2, 0] == "#N/A"
    assert agree("IDS_INTERVAL", [[3.0], [30.0]], [[20.0]]).shape == (2, 2)
    assert agree("IDS_INTERVAL", [[3.0, 4.0]], [[20.0]]).item() == "#VALUE!"
    assert agree("IDS_METRICS", [[1.0], [2.0]], *[[[3.0]]] * 3).item() == "#VALUE!"


@pytest.mark.parametrize("name", LAMBDAS)
def test_the_text_is_what_excel_accepts(name):
    text = LAMBDAS[name]
    assert len(text) < 8192
    bare = re.sub(r'"[^"]*"|#\w+!|\d[\d.]*E[-+]\d+', "", text)
    newer = "LAMBDA|LET|MAP|HSTACK|ISOMITTED|BETA.INV|NORM.S.INV|NORM.S.DIST"
    newer += "|DROP|SEQUENCE|VSTACK|TAKE|REDUCE"
    older = "IF|IFERROR|ISERROR|ISNUMBER|NOT|AND|MIN|MAX|ABS|INT|LN|EXP|SQRT|CHOOSE|TRIM|SUBSTITUTE"
    older += "|OR|INDEX|SUM|SUMPRODUCT|ROWS|COLUMNS|TRUE"
    for word in set(re.findall(r"[A-Za-z_][\w.]*", bare)):
        assert re.fullmatch(rf"_xlfn\.({newer})|{older}|_xl(pm|op)\.p_\w+", word)
    declared = re.match(r"_xlfn\.LAMBDA\((.*?),_xlfn", text)[1].split(",")
    function = BY_NAME[name]
    assert declared == [
        f"_xl{'op' if argument in function.optional else 'pm'}.p_{argument}"
        for argument in function.arguments
    ]
    assert text.count("_xlop.") == len(function.optional)
    assert np.cumsum([(c == "(") - (c == ")") for c in bare]).max() <= 64
    assert not re.fullmatch(r"(?i)[a-z]{1,3}\d+|[rc]", name)


def test_there_are_ten():
    assert len(LAMBDAS) >= 10


@pytest.mark.parametrize("name", LAMBDAS)
def test_fill_calculates_a_workbook_that_holds_and_calls_them(name):
    columns = [column[:8] for column in columns_of(name)]
    content, _ = book_with(columns, f"={name}({','.join(['{}'] * len(columns))})")
    filled, calculation = filled_workbook(content, "book.xlsx")
    assert calculation.failure_lines() == []
    cells = stored_values(filled)["Trial"]
    for row, (wanted,) in enumerate(BY_NAME[name].call(*columns), 1):
        assert cells.get((row, 1)) == (None if is_error(wanted) else pytest.approx(wanted))
