"""Checks must be able to fail."""

import re

import formualizer
import ironcalc
import openpyxl
import pytest

from sidesxl.excel.formula.sheet import Formula

from books import (
    BLANK_TENDER,
    PLAIN_BANK,
    TEMPLATE,
    Shown,
    calculated_with,
    defined_names,
    edited,
    example_book,
    needs_libreoffice,
    parts,
    recalculated_by_libreoffice,
    template_sheets,
    typed,
)

GIVE_ONE_VALUE = "AND COLUMNS COUNT COUNTA COUNTIF MAX MIN OR ROWS SUM SUMPRODUCT SUMSQ"
OPERATORS = {"&": "&", "^": "^", ":": ":"} | dict.fromkeys(("+", "-", "*", "/"), "arithmetic")


def gather(node, is_array, forms):
    """Adds each function and operator, with what it is given. Returns what the node gives."""
    if node["node_type"] == "Reference":
        return "a range" if ":" in node["reference"] else None
    inner = node.get("args") or [node[key] for key in ("left", "right", "operand") if key in node]
    given = [gather(each, is_array, forms) for each in inner]
    name = node.get("name") or OPERATORS.get(node.get("operator"), "comparison")
    several = "an array" if "an array" in given else "a range" if any(given) else None
    if name == ":" or (name == "INDEX" and any(each.get("value") == 0 for each in inner[1:])):
        forms.add((f"{name} that gives a range", is_array))
        return "a range"
    if several:
        forms.add((name, several if "name" in node else "", is_array))
    elif "name" in node:
        forms.add((name,))
    gives_one = name in (*GIVE_ONE_VALUE.split(), "INDEX")
    if name in ("MATCH", "VLOOKUP"):
        gives_one = not given[0]
    return "an array" if several and not gives_one else None


def forms_on(sheets):
    formulas = (f for sheet in sheets for f, _ in sheet.cells.values() if isinstance(f, Formula))
    shapes = {
        (re.sub(r"(?<=\$)\d+|(?<=[A-Z])\d+\b(?!\()", "1", f.text), f.is_array) for f in formulas
    }
    forms = set()
    for text, is_array in shapes:
        gather(formualizer.parse(f"={text}").to_dict(), is_array, forms)
    return forms


def test_checks_tries_every_form_that_the_workbook_uses():
    """Add a probe to pages/probes.py for each form that this lists."""
    sheets = template_sheets(BLANK_TENDER)
    tried = forms_on(sheet for sheet in sheets if sheet.name == "Checks")
    tried |= {form[:1] for form in tried}
    used = forms_on(sheet for sheet in sheets if sheet.name not in ("Checks", "Functions"))
    assert sorted(used - tried, key=str) == []


@needs_libreoffice
def test_they_pass_in_libreoffice():
    (content,) = recalculated_by_libreoffice(edited(example_book(), {}))
    shown = Shown.of(content)
    assert [row for row in shown.table("Checks", "Form") if row[3] != "right"] == []
    assert shown["checks_result"] == "All checks pass."


def test_they_fail_in_ironcalc_if_it_gets_the_verdict_wrong(tmp_path):
    (file := tmp_path / "book.xlsx").write_bytes(content := example_book())
    model = ironcalc.load_from_xlsx(str(file), "en", "UTC", "en")
    model.evaluate()
    shown, names = Shown.of(content), defined_names(content)

    def value(sheet, place):
        return model.get_cell_value(list(shown.cells).index(sheet), *place)

    if value(*names["verdict"]) != shown["verdict"]:
        warning = value(*names["checks_result"])
        assert warning.startswith("A CHECK FAILS")
        assert value("Result", (1, 6)) == warning


def test_a_wrong_answer_to_one_probe_is_told_on_start_and_result():
    cells = Shown.of(example_book()).cells["Checks"]
    row = next(row for (row, _), text in cells.items() if text == "MMULT with TRANSPOSE")
    shown = calculated_with({"Checks": {(row, 3): 3}})
    assert shown["checks_result"].startswith("A CHECK FAILS")
    for page in ("Start", "Result"):
        assert shown["checks_result"] in shown.cells[page].values()


def on_log_axes(content):
    for xml in (part.decode() for name, part in parts(content).items() if "charts/chart" in name):
        axes = re.findall(r"<c:valAx>.*?</c:valAx>", xml)
        for axis, values in zip(axes, ("xVal", "yVal"), strict=False):
            if "logBase" in axis:
                yield from re.findall(rf"<c:{values}><c:\w+><c:f>(\w+)!(.*?)</c:f>", xml)


@pytest.mark.parametrize("environment", [{"attacks_per_year": 2}, PLAIN_BANK])
def test_a_log_axis_meets_only_numbers_above_0_while_inputs_are_missing(environment):
    """Excel raises a message box for anything else."""
    cells, areas = calculated_with(typed({}, environment)).cells, set(on_log_axes(example_book()))
    assert len(areas) > 20
    for sheet, area in areas:
        left, top, _, bottom = openpyxl.utils.range_boundaries(area)
        values = [cells[sheet].get((row, left)) for row in range(top, bottom + 1)]
        assert all(isinstance(value, float | int) and value > 0 for value in values), (sheet, area)


def test_no_formula_of_the_printed_pages_is_too_long_to_read():
    ours = ("Result", "Risk", "Printed", "RiskSteps", "Checks", "Sweeps", "Calculator", "Map")
    for sheet in (each for each in template_sheets(TEMPLATE) if each.name in ours):
        formulas = (f.text for f, _ in sheet.cells.values() if isinstance(f, Formula))
        assert max(map(len, formulas)) <= 1000, sheet.name
