"""The rows of Attacks as they are typed: their texts, their outcomes, and which are attacks."""

from dataclasses import dataclass
from itertools import product
from string import digits

from sidesxl.excel.formula.cell import Cell, as_typed, between, joined, sum_of, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid, GridColumn, spanning
from sidesxl.excel.workbook.texts import replaced, squeezed
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.frame import RUN_REPORT, catalogue, looked_up, position
from sidesxl.excel.workbook.workings.pasted_tables import PASTED_COLUMNS, Pasted, twice
from sidesxl.excel.workbook.workings.techniques import add_techniques
from sidesxl.model.outcomes import USUAL_WORDS, AttackOutcome, outcome_key
from sidesxl.model.techniques import TACTICS
from sidesxl.readers.study import layout
from sidesxl.text.names import letters_of

UNKNOWN, EMPTY, NOT_RUN, MISSED, LATE, ALERTED, BLOCKED = range(-2, 5)
"""From MISSED on, a better outcome has a higher code."""
_OWN_WORDS = 10
"""How many words of each of the user's lists are read."""
_SUBHEADING, _TOTAL = 1, 2
_NO_MINUTES = ("", "-", "–", "—", "?", "n/a", "na", "none", "never", "unknown", "tbd")


@dataclass(frozen=True)
class AttackRows:
    """The table on Scored that has a row for each row of Attacks."""

    table: Grid
    """With the columns number, used, name, category, campaign, technique and tactic."""
    pasted: Pasted
    codes: list[GridColumn]
    """Each detector's outcomes as they are typed, or empty text if it is not on Attacks."""
    any_there: Cell
    set_aside: Cell
    """How many rows hold something that is no attack, such as a subheading or a total."""

    @property
    def outcomes(self) -> Cell:
        """`codes` as one area."""
        return spanning(self.codes)

    def minutes(self, column: Cell) -> Cell:
        """The minutes in a column of Attacks, with -1 for a cell that gives none."""
        cells = joined(self.pasted.cells(column, self.table.rows), "")
        return xl.IF(column > 0, xl.IFERROR(1 * cells, -1), -1)


def attack_rows(
    table: Grid,
    pasted: Pasted,
    described: dict[str, Cell],
    detectors: Grid,
    basis: Basis,
    figures: Figures,
) -> AttackRows:
    """Fill the table, and add each detector's column of minutes on Attacks, or 0."""
    column_of = detectors[layout.ATTACKS]
    any_there = figures.add("Some are on Attacks", xl.SUM(column_of.all) > 0)
    timed = position(pasted.minutes_of.all == detectors["typed_key"])
    timed = detectors.where(column_of > 0, 0).add("Its heading of minutes", timed)
    timed = detectors.where(timed > 0, 0).add(
        "Its column of minutes", xl.IF(pasted.entries(timed) > 0, timed, 0), key=layout.MINUTES
    )
    words = _words(table, basis)
    table.values("Attack no.", range(1, table.rows + 1), key="number")
    codes = []
    for option in range(1, detectors.rows):
        word = _word(joined(pasted.cells(column_of.at(option), table.rows), ""))
        codes.append(
            table.where(column_of.at(option) > 0).add_at_once(
                f"Outcome of no. {option}", looked_up(word, words, UNKNOWN)
            )
        )
    live = table.where(any_there)

    def text(heading: str, at: Cell | int) -> GridColumn:
        cells = xl.IFERROR(xl.TRIM(joined(pasted.cells(at, table.rows), "")), "")
        return live.add_at_once(heading, xl.IF(at > 0, cells, ""), "left")

    name, category, technique, campaign = (
        text(f"{layout.input_of(key).label}, as typed", at) for key, at in described.items()
    )
    label = xl.IF(name == "", xl.IF(category == "", text("First column", 1), category), name)
    label = live.add_at_once("Label", label, "left")
    outcomes = spanning(codes)
    details = sum_of((each != "") * (each != label) for each in (category, technique, campaign))
    is_described = live.add_at_once("Has details", 1 * (details > 0))
    used = _add_used(live, pasted, detectors, figures, outcomes, label, is_described)
    holds_something = (label.all != "") + table["answers"].all > 0
    set_aside = xl.IF(any_there, xl.SUMPRODUCT(holds_something * (1 - used.all)), 0)

    found, tactic = add_techniques(live, figures, technique, joined(category, " ", name))
    table.columns |= {"name": name, "campaign": campaign, "technique": found, "tactic": tactic}
    live.add_at_once("Category", xl.IF(category == "", tactic, category), "left", "category")
    return AttackRows(table, pasted, codes, any_there, figures.add("Rows set aside", set_aside))


def _word(text: Cell) -> Cell:
    """An outcome as it is looked up. The full stop keeps a digit, and nothing at all, as text."""
    return joined(squeezed(text, "–—."), ".")


def _code(outcome: AttackOutcome) -> int:
    return NOT_RUN if outcome is AttackOutcome.IGNORED else MISSED + outcome.ending


def _words(beside: Grid, basis: Basis) -> Cell:
    """The list of outcome words and their codes: the user's own first, then the usual ones."""
    own = [
        (xl.MID(xl.SUBSTITUTE(basis.typed[key], ";", xl.REPT(" ", 200)), 1 + 200 * n, 200), key)
        for key in reversed(layout.WORD_LISTS)
        for n in range(_OWN_WORDS)
    ]
    words: list[tuple[Cell | str, int]] = [(".", EMPTY)]
    words += [(_word(text), _code(AttackOutcome(layout.cell_name(key)))) for text, key in own]
    words += [
        (f"{outcome_key(word)}.", _code(outcome))
        for outcome, usual in USUAL_WORDS.items()
        for word in usual
    ]
    return catalogue(beside, words, "Word", "Meaning")


def _labels_of_no_attack() -> dict[str, int]:
    """The letters of a subheading's or a total's label, as `readers.trials.table` knows them."""
    tactics = product(("", "phase", "stage", "tactic", "ta"), map(letters_of, TACTICS), ("", "ta"))
    numbered = ("day", "week", "phase", "stage", "round", "part", "section")
    notes = ("note:", "notes:", "source:", "legend:", "key:")
    counts = ("caught", "detected", "missed", "blocked")
    totals = product(
        (
            *("total", "totals", "grandtotal", "subtotal", "sum", "count", "average", "score", "%"),
            *("overall", "coverage", "percent", "percentage", "rate", "detectionrate", "catchrate"),
            *counts,
        ),
        ("", *counts, "attacks", "tests", "coverage", "score", "rate"),
    )
    subheadings = (*map("".join, tactics), *numbered, *notes, "")
    labels = {f"{label}.": _SUBHEADING for label in subheadings}
    return labels | {f"{first}{second}.": _TOTAL for first, second in totals}


def _add_used(
    live: Grid,
    pasted: Pasted,
    detectors: Grid,
    figures: Figures,
    outcomes: Cell,
    label: GridColumn,
    is_described: GridColumn,
) -> GridColumn:
    """Add whether each row is an attack, and not a subheading, a total or the headings again."""
    number, column_of, columns = live["number"], detectors[layout.ATTACKS], pasted.headings.table
    ones = 1 + 0 * detectors["row"].rows(1, detectors.rows - 1)
    answers = xl.MMULT((outcomes != "") * (outcomes != EMPTY), ones)
    answers = live.add_at_once("Outcomes given", answers, key="answers")
    unknown = live.add_at_once("Unknown outcomes", xl.MMULT(1 * (outcomes == UNKNOWN), ones))
    is_theirs = xl.MMULT(
        1 * (columns["column"] == xl.TRANSPOSE(column_of.all)), 1 + 0 * column_of.all
    )
    is_theirs = columns.add_at_once("Holds outcomes", is_theirs)
    first, last = (pasted.heading_row + row for row in (1, live.rows))
    cells = between(xl.INDEX(pasted.area, first, 1), xl.INDEX(pasted.area, last, PASTED_COLUMNS))
    cells = joined(xl.TRANSPOSE(cells), "")

    def count(heading: str, condition: Cell) -> GridColumn:
        found = xl.MMULT(xl.TRANSPOSE(is_theirs.all), xl.IFERROR(1 * condition, 0))
        return live.add_at_once(heading, xl.TRANSPOSE(found))

    in_digits = count("Outcomes of 1", cells == "1") + count("Outcomes of 0", cells == "0")
    starts_with_a_digit = xl.FIND(xl.MID(joined(cells, "."), 1, 1), digits) > 0
    in_figures = count("Outcomes that are figures", starts_with_a_digit)
    worded = live.add_at_once("Outcomes in known words", answers - unknown - in_digits)
    repeated = count("Headings again", cells == pasted.typed_headings)

    labels = _labels_of_no_attack().items()
    known = catalogue(live, labels, "Label of no attack", "1 subheading, 2 total")
    letters = joined(squeezed(label, f"{digits}.:()[]/=#–—"), ".")
    letters = live.add_at_once("Its letters", replaced(letters, ("outof.", "of."), "."), "left")
    note = joined(squeezed(xl.MID(label, 1, xl.FIND(":", joined(label, ":")))), ".")
    kind = live.add_at_once("Its sort", looked_up(letters, known, looked_up(note, known, 0)))

    def figure(heading: str, value: Cell) -> Cell:
        return figures.add(heading, xl.IF(xl.SUM(column_of.all) > 0, value, 0), array=True)

    last_row = figure("Last row with an outcome", xl.MAX(number.all * (answers.all > 0)))
    sums_up = (label == "") * (number == last_row) * (unknown > 0)
    is_total = (in_figures == answers) * ((kind == _TOTAL) + sums_up)
    is_answered = (answers.all > 0) * (worded.all + (unknown.all == 0) > 0) * (kind.all != _TOTAL)
    all_described = (xl.SUM(is_answered * (1 - is_described.all)) == 0) & (last_row > 0)
    # Where misses are left empty, or there is one detector, an empty row may well be a miss.
    spells_misses = (xl.COUNTIF(outcomes, MISSED) > 0) & (xl.SUM(is_theirs.all) > 1)
    is_telling = figure("A bare row is no attack", 1 * (all_described | spells_misses))
    is_subheading = (answers == 0) * ((kind == _SUBHEADING) + is_telling * (1 - is_described))
    is_none = is_total + is_subheading + (repeated == xl.SUM(is_theirs.all))
    return live.add_at_once("Is an attack", 1 * (is_none == 0), key="used")


def problem_on_attacks(rows: AttackRows, detectors: Grid, figures: Figures) -> Cell:
    """The first reason to refuse what is on Attacks, or empty text."""
    pasted, table, column_of = rows.pasted, rows.table, detectors[layout.ATTACKS]
    number, used = table["number"].all, table["used"].all
    is_unknown = used * (rows.outcomes == UNKNOWN)
    row = xl.IF(rows.any_there, xl.MIN(xl.IF(is_unknown, number)), 0)
    row = figures.add("First attack with an unknown outcome", row, array=True)
    option = xl.IF(row > 0, position(xl.INDEX(rows.outcomes, row, 0) == UNKNOWN), 0)
    option = figures.add("The detector that has it: no.", option, array=True)
    cell = xl.INDEX(pasted.area, pasted.heading_row + row, column_of.of(option + 1))
    word = figures.add("That outcome", xl.IF(row > 0, as_typed(cell), ""))
    place = joined("In row ", pasted.heading_row + row, f" of {layout.ATTACKS}, '", word, "' ")
    beyond = pasted.entries(column_of) - xl.COUNTA(pasted.below(column_of, table.rows))
    beyond = detectors.where(column_of > 0, 0).add("Outcomes past the last row", beyond)

    timed = detectors[layout.MINUTES]
    texts, minutes = joined(pasted.cells(timed, table.rows), ""), rows.minutes(timed)
    blanks = catalogue(table, ((text, 1) for text in _NO_MINUTES), "Minutes that are not known", "")
    is_blank = xl.MMULT(1 * (texts == xl.TRANSPOSE(xl.INDEX(blanks, 0, 1))), xl.INDEX(blanks, 0, 2))
    # A time such as 1:30 is a fraction of a day.
    most = detectors.where(timed > 0, 0).add("Most minutes", xl.MAX(minutes), array=True)
    is_odd = xl.SUM(used * (minutes < 0) * (is_blank == 0)) + (most > 0) * (most < 1) > 0
    is_odd = detectors.where(timed > 0, False).add(
        "Its minutes are no numbers", xl.IFERROR(is_odd, True), array=True
    )
    odd = detectors["label"].of(xl.IFERROR(xl.MATCH(True, is_odd.all, 0), 1))
    in_minutes = " must be plain numbers, such as 90 for an hour and a half, or empty."
    _, message = figures.first_true(
        f"Problem on {layout.ATTACKS}",
        [
            (f"A cell on {layout.ATTACKS} holds an error.", word == "error"),
            (joined(place, layout.UNKNOWN_OUTCOME), row > 0),
            twice(layout.ATTACKS, detectors),
            (
                f"Only {table.rows} rows of {layout.ATTACKS} count here. {RUN_REPORT}, to make "
                "room for more.",
                xl.SUM(beyond.all) > 0,
            ),
            (
                joined(f"On {layout.ATTACKS}, the minutes of ", odd, in_minutes),
                xl.COUNTIF(is_odd.all, True) > 0,
            ),
        ],
    )
    return message
