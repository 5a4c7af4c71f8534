"""The model's refusals and doubts on cells: why to give no verdict, and what to question."""

import re
from collections.abc import Sequence
from functools import cached_property, reduce
from operator import or_
from typing import Any

from sidesxl.excel.formula.cell import Cell, as_cell, joined, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook.measures import Measures
from sidesxl.excel.workbook.texts import figure, filled, folded, money, percent
from sidesxl.excel.workbook.validation import complaint, is_wrong
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.frame import KEPT, PROBLEM, READY, RUN_REPORT, position
from sidesxl.excel.workbook.workings.given import FLAGS, Gathered, overflows
from sidesxl.excel.workbook.workings.staleness import Changes
from sidesxl.excel.workbook.workings.stored import Stored
from sidesxl.excel.workbook.workings.threats import THREAT_INPUTS, TYPED
from sidesxl.excel.workbook.workings.weighing import Weighed
from sidesxl.functions.cell_formulas import is_an_roc
from sidesxl.model import warnings
from sidesxl.model.codes import NoteCode
from sidesxl.model.inputs import Input, inputs
from sidesxl.model.policy import Limit
from sidesxl.model.refusals import Given, Refusal
from sidesxl.model.refusals.detectors import OF_A_DETECTOR
from sidesxl.model.refusals.environment import (
    OF_A_THREAT,
    OF_THE_ENVIRONMENT,
    OF_WHAT_FOLLOWS,
)
from sidesxl.model.study import Study
from sidesxl.model.warnings import FINDINGS
from sidesxl.readers.study import layout
from sidesxl.stats.annual import Assumed

PROBLEM_KEY = Cell("input_at_fault")
DOUBT, DOUBTED_KEY = Cell("first_doubt"), Cell("input_in_doubt")
NO_PYTHON = (
    "Python is out of reach, so this workbook cannot calculate. Enable its macros and run "
    "sidesxl doctor, or use the .xlsx, which needs neither."
)
THREATS_RANGE = "threat.loss_range"
_COUNTED = FLAGS | {f"{layout.BY_DAY}.count": "day_count", f"{layout.BY_DAY}.sum": "day_total"}
"""The keys whose number is worked out, and the column that has it."""
Check = tuple[Any, Any]
"""A message, and the condition under which it applies."""


class GivenInCells:
    """The study as typed, in cells: the protocol `refusals.Given` for a formula's own row."""

    def __init__(self, basis: Basis, table: Grid, stored: Stored, study: Study) -> None:
        self.basis, self.detectors, self.stored = basis, table, stored
        self.study = study
        self._groups: dict[str, Cell] = {}
        threats = basis.threats.table
        self._filled = {key: cell != "" for key, cell in basis.typed.items()}
        for key in layout.WORD_LISTS:
            del self._filled[key]
        self._filled |= {key: table[key] != "" for key in table.columns if key in inputs()}
        self._filled |= {
            layout.OUTCOMES: table[layout.ATTACKS] > 0,
            layout.BY_DAY: table[layout.DAYS] > 0,
            "detector.points.alpha": table["listed"] > 0,
            "threat": basis.threats.count > 0,
        }
        self._filled |= {key: threats[key] != "" for key in layout.THREAT_COLUMNS}
        self._filled[THREATS_RANGE] = self.has(f"{THREATS_RANGE}.0") | self.has(
            f"{THREATS_RANGE}.1"
        )
        is_uncounted = self.has("detector.trial") & table["is_present"]
        is_uncounted &= ~(self.has("detector.trial.false_alarms") | self.has(layout.BY_DAY))
        is_uncounted = table.add("Its false alarms are left out", is_uncounted)
        self.is_on_detection_alone = basis.figures.add(
            "The comparison is on detection alone", xl.COUNTIF(is_uncounted.all, True) > 0
        )

    @property
    def assumed(self) -> Assumed:
        return self.basis.assumed

    @cached_property
    def at_once(self) -> "_AtOnce":
        """This study with whole columns in place of one row's cells."""
        return _AtOnce(self)

    def has(self, key: str) -> Cell:
        if key == "truth":
            return as_cell(self.study.truth is not None)
        if key in self._filled:
            return self._filled[key]
        if key not in self._groups:
            under = [cell for each, cell in self._filled.items() if each.startswith(f"{key}.")]
            of_a_detector = key.startswith("detector.")
            if of_a_detector and (in_a_file := self.stored.has(key)) is not False:
                under.append(in_a_file)
            self._groups[key] = self._any(f"Has {key}", under, of_a_detector)
        return self._groups[key]

    def _any(self, heading: str, conditions: list[Cell], of_a_detector: bool) -> Cell:
        if not conditions:
            return as_cell(False)
        add = self.detectors.add if of_a_detector else self.basis.figures.add
        return add(heading, reduce(or_, conditions))

    def number(self, key: str) -> Cell:
        if key in _COUNTED:
            return self.detectors[_COUNTED[key]]
        if key.startswith("threat."):
            return xl.N(self.basis.threats.table[key])
        if key.startswith("detector."):
            return xl.N(self.detectors[key]) if key in self.detectors.columns else as_cell(0)
        return self.basis.numbers[key]

    def _earlier(self, condition: Cell) -> Cell:
        row = self.detectors["row"]
        return xl.SUMPRODUCT((row.all < row) * condition)

    def namesakes(self) -> Cell:
        key = self.detectors["key"]
        return self._earlier(key.all == key)

    def earlier(self, key: str) -> Cell:
        return self._earlier(self.detectors[FLAGS[key]].all)

    def anywhere(self, key: str) -> Cell:
        return self.basis.figures.add(f"Any has {key}", xl.SUM(self.detectors[FLAGS[key]].all) > 0)

    def counts_the_truths_events(self) -> Cell:
        if not (truth := self.study.truth):
            return as_cell(False)
        unit = folded(self.basis.typed["environment.unit"])
        return self.basis.figures.add("The unit is the truth's", unit == truth.unit)


class _AtOnce:
    """`refusals.Given` in whole columns, so that a refusal is one formula for all detectors."""

    def __init__(self, given: GivenInCells) -> None:
        table = given.detectors
        self._given, self._table, self.assumed = given, table, given.assumed
        self._namesakes = table.add("Earlier ones of its name", given.namesakes())
        self._earlier = {key: table.add(f"Earlier: {key}", given.earlier(key)) for key in FLAGS}

    def has(self, key: str) -> Cell:
        return self._given.has(key).spreading

    def number(self, key: str) -> Cell:
        if key in self._table.columns and key not in FLAGS:
            return xl.IF(self._table[key] == "", 0, self._table[key]).spreading
        return self._given.number(key).spreading

    def namesakes(self) -> Cell:
        return self._namesakes.spreading

    def earlier(self, key: str) -> Cell:
        return self._earlier[key].spreading

    def anywhere(self, key: str) -> Cell:
        return self._given.anywhere(key).spreading

    def counts_the_truths_events(self) -> Cell:
        return self._given.counts_the_truths_events()


def _named(key: str) -> str:
    return f"'{layout.input_of(key).label}'"


def _where(key: str) -> str:
    return "" if (sheet := layout.sheet_of(key)) == layout.START else f" See {sheet}."


def labelled(message: str) -> str:
    """A refusal's message, with each key in braces replaced by its label."""
    return re.sub(r"\{(.*?)\}", lambda key: _named(key[1]), message)


def worded(refusal: Refusal[Any]) -> str:
    """A refusal as the workbook words it. One about a detector continues from its name."""
    message = labelled(refusal.message)
    if refusal.key == layout.NAME:
        return f" {message}"
    sentence = f"{_named(refusal.key)} {message}{_where(refusal.key)}"
    return f": {sentence}" if refusal.key.startswith("detector.") else sentence


def _half_a_range(key: str) -> Refusal[Given]:
    return Refusal(key, "needs both its ends.", lambda g: g.has(f"{key}.0") != g.has(f"{key}.1"))


def _missing(key: str) -> Refusal[Given]:
    group = key.rpartition(".")[0]
    return Refusal(key, "is missing.", lambda g: g.has(group) & ~g.has(key))


def _of_the_forms(given: GivenInCells) -> list[tuple[str, Check]]:
    """The checks of the forms' inputs, each after the key that it finds at fault."""
    checks: list[tuple[str, Check]] = []
    for cell_key, wrong in given.basis.wrong.items():
        key = re.sub(r"\.\d$", "", cell_key)
        checks.append((key, (complaint(layout.input_of(key)) + _where(key), wrong)))
    limits = [f"policy.{limit}" for limit in Limit]
    rules = [
        *map(_half_a_range, (layout.LOSS_RANGE, *layout.RANGES)),
        Refusal(
            "policy.min_detection",
            "or another limit is needed: with none, anything would pass.",
            lambda g: (
                g.has("policy")
                & ~reduce(or_, (g.has(key) for key in limits if key != "policy.min_coverage"))
            ),
        ),
        *(
            _missing(key)
            for key in given.basis.typed
            if key in inputs() and inputs()[key].is_required
        ),
        *OF_THE_ENVIRONMENT,
        *OF_WHAT_FOLLOWS,
    ]
    return checks + [(rule.key, (worded(rule), rule.applies(given))) for rule in rules]


def _of_the_threats(given: GivenInCells) -> list[Check]:
    threats = given.basis.threats
    table, number = threats.table, threats.table["number"]
    checks: list[Check] = [
        (complaint(field), is_wrong(table[key], field))
        for key, field in THREAT_INPUTS.items()
        if field.allowed
    ]
    checks += [
        (f"{_named(key)} is missing.", table[key] == "")
        for key, field in THREAT_INPUTS.items()
        if field.is_required
    ]
    checks += [
        (f"{_named(rule.key)} {labelled(rule.message)}", rule.applies(given))
        for rule in (_half_a_range(THREATS_RANGE), *OF_A_THREAT)
    ]
    fault = table.where(number <= threats.count).first_true("Refusal", checks)
    at = given.basis.figures.add(
        "First threat with a problem", position(fault.all != ""), array=True
    )
    name = xl.IF(table["name"].of(at) == "", joined("Threat no. ", at), table["name"].of(at))
    message = joined(name, ": ", fault.of(at), f" See {layout.ENVIRONMENT}.")
    too_many = xl.ROWS(TYPED) > table.rows + 1
    return [
        (xl.IF(at > 0, message, ""), at > 0),
        (f"Only {table.rows} rows of threats count. Delete the others.", too_many),
    ]


def _inputs_of(table: Grid) -> list[Input]:
    return [inputs()[key] for key in table.columns if key in inputs()]


def _wrong_value(table: Grid) -> Cell:
    """For each detector, the complaint about its first cell that holds something wrong."""
    checks: list[Check] = [(" needs a name.", (table["key"] == "").spreading)]
    checks += [
        (f": {complaint(field)}{_where(field.key)}", is_wrong(table[field.key].spreading, field))
        for field in _inputs_of(table)
        if field.allowed
    ]
    # An untested bid has a name, but takes no part in the comparison.
    is_listed = table["is_present"] + (table["key"] != "")
    return table.where(is_listed).first_true("Wrong value", checks)


def _of_a_detector(given: GivenInCells, points: Grid, weighed: Weighed) -> list[Check]:
    table, stored = given.detectors, given.stored
    threshold, own = table["detector.threshold"], points["owner"].all == table["row"]
    is_listed = xl.SUMPRODUCT(own * (points["threshold"].all == threshold) * (threshold != "")) > 0
    curves, form = table.where(table["form"] > 0, True), table["form"] - 1
    a, b, c = (xl.N(table[f"detector.curve.{name}"]) for name in "abc")
    is_sound_curve = xl.IFERROR(is_an_roc(form, a, b, c, curves.add), False)
    is_sound_curve = curves.add("Its curve, if any, is an ROC", is_sound_curve)
    rules = [
        *(_missing(f.key) for f in _inputs_of(table) if f.is_required and f.key != layout.NAME),
        *OF_A_DETECTOR,
        Refusal(
            "detector.curve.form",
            "and its parameters give no ROC curve. The Guide has each form's equation.",
            lambda g: ~is_sound_curve,
        ),
        Refusal(
            "detector.threshold",
            f"must be one that its rows on {layout.POINTS} list.",
            lambda g: (table["listed"] > 0) & (threshold != "") & ~is_listed,
        ),
    ]
    at_once = given.at_once
    unread = f" has a response form, which needs Python. {RUN_REPORT}."
    checks: list[Check] = [(unread, at_once.has("detector.response"))]
    checks += [(worded(rule), rule.applies(at_once)) for rule in rules]
    shares_none = (table[layout.ATTACKS] > 0) & (weighed.table["tried"] == 0) & (KEPT > 0)
    checks.append((" met none of the attacks that the detector that stays met.", shares_none))
    if stored.read:
        place, before = stored.settings["place"].all, stored.of("before")
        in_block = (place > before) * (place <= before + stored.of("count"))
        is_stored = xl.SUMPRODUCT(in_block * (stored.settings["threshold"].all == threshold)) > 0
        is_new = (threshold != "") & (joined(threshold, "") != joined(stored.of("in_use"), ""))
        is_stored &= ~stored.of("keeps_its_setting", False)
        message = f" has a threshold that is not stored here. {RUN_REPORT}."
        checks.append((message, (stored.number > 0) & is_new & ~is_stored))
    return checks


def refuse(
    given: GivenInCells,
    gathered: Gathered,
    changes: Changes,
    weighed: Weighed,
    further: Sequence[Cell],
    start: Grid,
    measures: Measures,
) -> None:
    """Define PROBLEM and READY. `further` holds the problems of other sheets, or empty text."""
    basis, table, figures = given.basis, given.detectors, given.basis.figures
    of_forms, of_a_detector = _of_the_forms(given), _of_a_detector(given, gathered.points, weighed)
    wrong = _wrong_value(table)
    refused = table.where(table["is_present"] * (wrong == "")).first_true("Refusal", of_a_detector)
    fault = table.add_at_once("Problem", joined(wrong, refused), "left")
    at = figures.add("First detector with a problem", position(fault.all != ""), array=True)
    of_sheets = [
        figures.add("Problem on a further sheet", problem, array=True)
        for problem in (*gathered.problems, *further)
    ]
    first: list[Check] = [
        (f"{layout.FILES} has changed. {RUN_REPORT}, to read them.", changes.of_files)
    ]
    first += _of_the_threats(given)
    if measures.with_macros:
        # With macros off, IDS_STATUS is an error too.
        reason = xl.IFERROR(Cell("IDS_STATUS()"), NO_PYTHON)
        first.insert(0, (reason, ~xl.ISNUMBER(xl.CID(0.5, 0.1, 0.1))))
    last: list[Check] = [
        *((problem, problem != "") for problem in of_sheets),
        (f"Only {table.rows - 1} detectors count.", overflows(start)),
        (xl.IF(at > 0, joined(table["label"].of(at), fault.of(at)), ""), at > 0),
        (f"Now add a detector on {layout.START}.", xl.COUNTIF(table["is_present"].all, True) == 0),
    ]
    if given.stored.read:
        as_then = basis.assumed.exposure.has_base_rate == bool(given.study.environment.base_rate)
        last.append((f"The files were read for other kinds of event. {RUN_REPORT}.", ~as_then))
        is_mixed = (KEPT > 0) & (xl.SUM(table[layout.ATTACKS].all) > 0)
        mixed = "The workbook cannot add a detector on Attacks to one from a file"
        last.append((f"{mixed}. {RUN_REPORT}, and read the PDF.", is_mixed))
        was_alone = given.study.is_on_detection_alone
        is_stale = changes.of_the_reading | (~given.is_on_detection_alone & was_alone)
        last.append((f"The files were read for other inputs. {RUN_REPORT}.", is_stale))
    checks = [*first, *(check for _, check in of_forms), *last]
    top = figures.next_row
    place, problem = figures.first_true("First reason to give no verdict", checks)
    for row, (key, _) in enumerate(of_forms, top + len(first)):
        figures.sheet.put(row, figures.left + 2, key)
    keys = figures.sheet.ref(top, figures.left + 2, top + len(checks) - 1)
    figures.add(
        "Its input", xl.IF(place > 0, joined(xl.INDEX(keys, place), ""), ""), PROBLEM_KEY.text
    )
    figures.add("The problem", problem, PROBLEM.text)
    figures.add("The inputs are valid", place == 0, READY.text)


def question_inputs(given: GivenInCells) -> None:
    """Define DOUBT and DOUBTED_KEY, and give the detectors' table the column Doubt."""
    figures, detectors, exposure = given.basis.figures, given.detectors, given.assumed.exposure
    blanks: dict[str, Cell | str] = {
        "attacks": figure(exposure.attacks),
        "losses": money(exposure.attacks * exposure.miss),
        "attacks_input": "that number",
        "base_rate": percent(given.assumed.stakes.base_rate),
    }
    cases = [(filled(d.message, **blanks), d.holds(given)) for d in warnings.OF_THE_ENVIRONMENT]
    place, message = figures.first_true("Doubt", cases)
    keys = xl.CHOOSE(place + 1, "", *(doubt.key for doubt in warnings.OF_THE_ENVIRONMENT))
    figures.add("Its input", keys, DOUBTED_KEY.text)

    prices, tried = detectors["detector.annual_price"], given.number("detector.trial.tried")
    is_tried = tried + detectors[layout.ATTACKS] > 0
    lacks_a_price = (prices == "") & (xl.SUM(prices.all) > 0) & is_tried
    questions = [(doubt.message, doubt.holds(given)) for doubt in warnings.OF_A_DETECTOR]
    questions.append((FINDINGS[NoteCode.PRICE_MISSING], lacks_a_price))
    own = detectors.where(detectors["is_present"]).first_true("Doubt", questions)
    at = figures.add("First detector in doubt", position(own.all != ""), array=True)
    of_a_detector = xl.IF(
        at > 0, xl.SUBSTITUTE(own.of(at), "{name}", detectors["label"].of(at)), ""
    )
    figures.add("The first doubt", xl.IF(place > 0, message, of_a_detector), DOUBT.text)
