"""One builder for the template and the filled report, as .xlsx or .xlsm."""

from pathlib import Path

from sidesxl.errors import MachineError
from sidesxl.excel.formula.cell import xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import DOUBTFUL
from sidesxl.excel.formula.write import written
from sidesxl.excel.workbook.lambdas import named_lambdas
from sidesxl.excel.workbook.measures import Measures
from sidesxl.excel.workbook.pages import forms, pasted, start, tables
from sidesxl.excel.workbook.pages.calculator import calculator_sheet
from sidesxl.excel.workbook.pages.checks import checks_sheet
from sidesxl.excel.workbook.pages.curves import curves_sheet
from sidesxl.excel.workbook.pages.detection import detection_sheet
from sidesxl.excel.workbook.pages.functions import functions_sheet
from sidesxl.excel.workbook.pages.guide import guide_sheet
from sidesxl.excel.workbook.pages.report_sheet import report_sheet
from sidesxl.excel.workbook.pages.result import result_sheet
from sidesxl.excel.workbook.pages.risk import risk_sheet
from sidesxl.excel.workbook.pages.sweeps import sweeps_sheet
from sidesxl.excel.workbook.pages.trace import trace_sheet
from sidesxl.excel.workbook.pages.winner_map import map_sheet
from sidesxl.excel.workbook.study_values import Blank, StudyValues
from sidesxl.excel.workbook.tender import input_pages as tender_inputs
from sidesxl.excel.workbook.tender.award_page import tender_sheet
from sidesxl.excel.workbook.tender.scoring import score_tender
from sidesxl.excel.workbook.workings.bad_years import Losses
from sidesxl.excel.workbook.workings.drawn import drawn_of, lineup_of
from sidesxl.excel.workbook.workings.frame import EXAMPLE, HAS_TENDER, TOP, working_sheet
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.excel.workbook.workings.sentences import put_into_words
from sidesxl.model.annotations import Annotations
from sidesxl.model.result import Result
from sidesxl.readers.study import layout

_FOR_REFERENCE = ("Functions", "Checks")
"""A blank .xlsx hides these, so that a newcomer meets fewer tabs."""

MOST_ATTACK_ROWS = 2000
"""The formulas set each attack against every other, so time and memory grow with the square."""


def build_workbook(
    result: Result,
    folder: Path,
    with_macros: bool = False,
    first_shown: str = "Result",
    annotations: Annotations | None = None,
    blank: Blank | None = None,
) -> bytes:
    """The bytes of a study's workbook. Paths in it are relative to `folder`, where it will go."""
    values = StudyValues(result, folder, annotations or Annotations(), blank)
    if (attacks := len(values.attacks.names)) > MOST_ATTACK_ROWS:
        raise MachineError(
            f"No workbook: the trials have {attacks:,} rows of attacks, and a workbook can "
            f"calculate {MOST_ATTACK_ROWS:,}. Leave it out, as in --formats pdf,json."
        )
    sheets = workbook_sheets(values, with_macros)
    if result.tender and first_shown == "Result":
        first_shown = layout.TENDER
    cover = result.study.title, result.study.report, first_shown
    if not with_macros:
        return written(sheets, *cover, named_lambdas())
    from sidesxl.excel.addin.project import workbook_project

    # A LAMBDA and a VBA function of one name must never share a workbook.
    return written(sheets, *cover, {}, workbook_project(len(sheets)))


def workbook_sheets(values: StudyValues, with_macros: bool = False) -> list[Sheet]:
    """Every sheet, in the order of the tabs."""
    measures = Measures(with_macros)
    typed = {
        layout.START: start.start_table(values),
        layout.DETECTORS: tables.further_table(layout.DETECTORS, values),
        layout.EVIDENCE: tables.further_table(layout.EVIDENCE, values),
        layout.POINTS: tables.points_table(values),
        layout.FILES: tables.files_table(values),
        **(tender_inputs.tender_tables(values) if values.has_a_tender else {}),
    }
    inputs = list(dict.fromkeys(table.sheet for table in typed.values()))
    named = [name for name in layout.FORMS if values.has_a_tender or name != layout.RULES]
    inputs += [forms.form_sheet(name, values) for name in named]
    inputs += [pasted.attacks_sheet(values), pasted.days_sheet(values)]
    values.annotate_the_rest(inputs[0])

    judged = Judged(typed, values, measures)
    lineup = lineup_of(working_sheet("Drawn"), judged)
    drawn = drawn_of(lineup, judged, measures)
    put_into_words(judged)
    start.add_answer(typed[layout.START], judged, lineup)
    tables.explain_files(typed[layout.FILES], lineup.sheet, top=45)
    printed, ladders = Figures(working_sheet("Printed"), TOP), working_sheet("RiskSteps")
    risk = risk_sheet(judged, Losses(ladders, judged), printed)
    pages = [
        result_sheet(judged, lineup, risk, printed),
        risk.page,
        printed.sheet,
        ladders,
        detection_sheet(judged),
        trace_sheet(judged),
        calculator_sheet(judged, measures),
        curves_sheet(judged, lineup, drawn),
        sweeps_sheet(judged, measures),
        map_sheet(judged, drawn),
        functions_sheet(with_macros),
        checks_sheet(judged, values, measures),
    ]
    if values.has_a_tender:
        tendered = score_tender(typed, judged)
        pages += [tender_sheet(tendered, judged, values), tendered.work.table.sheet]
    else:
        judged.basis.figures.add("There is a tender", False, HAS_TENDER.text)
    if values.is_blank:
        for page in pages:
            _mark_as_an_example(page)
            if page.name in _FOR_REFERENCE and not with_macros:
                page.tab = ""
    else:
        for page in pages:
            values.retype(page)
        pages.append(report_sheet(values.result))
    sheets = [*inputs, *pages, *judged.sheets, lineup.sheet]
    sheets.append(guide_sheet(sheets, with_macros))
    return sorted(sheets, key=lambda sheet: layout.SHEETS.index(sheet.name))


def _mark_as_an_example(page: Sheet) -> None:
    """Replace the note under a page's title with a notice, while the example is shown."""
    if page.name in ("Risk", "Trace", "Calculator", "Curves", "Sweeps", "Map"):
        notice = "EXAMPLE. Nothing is typed on Start yet, so these figures are a synthetic bank's."
        note, style = page.cells.pop((2, 1))
        page.put(2, 1, xl.IF(EXAMPLE, notice, note), style)
        page.highlight(
            page.ref(2, 1), EXAMPLE, {"font_color": DOUBTFUL["font_color"], "bold": True}
        )
