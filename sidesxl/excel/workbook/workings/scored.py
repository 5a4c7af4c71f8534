"""The pasted tables, counted: each detector's outcomes on Attacks, and its counts on Days."""

from dataclasses import dataclass

from sidesxl.excel.formula.cell import Cell, as_typed, joined, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.texts import folded
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.frame import RUN_REPORT, TOP, position, working_sheet
from sidesxl.excel.workbook.workings.given import between
from sidesxl.model.outcomes import USUAL_WORDS, AttackOutcome
from sidesxl.readers.study import layout

UNKNOWN, CAUGHT, MISSED, NOT_RUN, EMPTY = range(5)
_CODES = {
    AttackOutcome.CAUGHT: CAUGHT,
    AttackOutcome.BLOCKED: CAUGHT,
    AttackOutcome.LATE: CAUGHT,
    AttackOutcome.MISSED: MISSED,
    AttackOutcome.IGNORED: NOT_RUN,
}
PASTED_COLUMNS, PASTED_ROWS = 40, 9000
HEADING_ROW = 5
_OWN_WORDS = 10
"""How many words of each of the user's lists are read."""


@dataclass(frozen=True)
class Pasted:
    """A sheet with a column for each detector. Its table may be pasted anywhere near the top."""

    area: Cell
    heading_row: Cell
    headings: GridColumn
    """Folded, from left to right."""

    def below(self, column: Cell, rows: Cell | int, skipping: int = 0) -> Cell:
        """So many cells under a heading."""
        first, last = (self.heading_row + skipping + offset for offset in (1, rows))
        return between(xl.INDEX(self.area, first, column), xl.INDEX(self.area, last, column))

    def entries(self, column: Cell) -> Cell:
        """How many cells under a heading hold anything."""
        return xl.COUNTA(self.below(column, xl.ROWS(self.area) - self.heading_row))


@dataclass(frozen=True)
class Scored:
    """The sheet Scored: each outcome on Attacks as a code, and where the pasted tables stand."""

    attacks: Grid
    """With the columns used, cluster, category and number."""
    outcomes: Cell
    """A row an attack and a column a detector. Empty text for one that is not on Attacks."""
    columns: list[GridColumn]
    """The columns of `outcomes`, one by one."""
    has_repeats: Cell
    pasted: Pasted
    category_column: Cell
    days: Pasted
    problems: list[Cell]
    checksums: list[Cell]

    def counted(self, outcomes: Cell) -> Cell:
        """For each row of Attacks, 1 if it is an attack that was run."""
        return self.attacks["used"].all * (outcomes != NOT_RUN)

    def outcomes_of(self, option: Cell) -> Cell:
        """One detector's column of outcomes."""
        return xl.INDEX(self.outcomes, 0, option)

    def independent(self, count: Cell, which: Cell) -> Cell:
        """How many independent attacks these are worth, since repeats may share one fate.

        It is Kish's effective sample size: (Σ m)² / Σ m², where m counts the runs of one attack.
        """
        sizes = xl.FREQUENCY(xl.IF(which, self.attacks["cluster"].all), self.attacks["number"].all)
        return xl.IF(self.has_repeats & (count > 0), count**2 / xl.SUMSQ(sizes), count)


def pasted_area(name: str) -> Cell:
    """The range of Attacks or Days in which a pasted table is looked for."""
    return Sheet(name, "").ref(1, 1, PASTED_ROWS, PASTED_COLUMNS)


def scored_of(detectors: Grid, basis: Basis, attack_rows: int) -> Scored:
    """Write the sheet Scored, and add each detector's counts to the detectors' table."""
    sheet = working_sheet("Scored")
    figures = Figures(sheet, TOP)
    headings = Grid(sheet, TOP, PASTED_COLUMNS, left=4)
    headings.values("Column", range(1, PASTED_COLUMNS + 1), key="column")
    attacks, days = (
        _pasted(name, detectors, figures, headings) for name in (layout.ATTACKS, layout.DAYS)
    )
    words = _words(sheet, headings.next_column + 1, basis)
    table = Grid(sheet, TOP, attack_rows, left=words.next_column + 1)
    number = table.values("Attack no.", range(1, attack_rows + 1), key="number")
    column_of, columns = detectors[layout.ATTACKS], []
    for option in range(1, detectors.rows):
        cells = joined(xl.TRANSPOSE(attacks.below(column_of.at(option), attack_rows)), "")
        codes = xl.MMULT(xl.TRANSPOSE(words["code"].all), 1 * (words["word"].all == cells))
        in_use = table.where(column_of.at(option) > 0)
        columns.append(in_use.add_at_once(f"Outcome of no. {option}", xl.TRANSPOSE(codes)))
    outcomes = sheet.ref(TOP, columns[0].number, TOP + attack_rows - 1, columns[-1].number)
    category_column = _describe(table, attacks, figures, columns[0].through(columns[-1]))

    any_there = figures.add("Some are on Attacks", xl.SUM(column_of.all) > 0)
    cluster = table["cluster"]
    repeats = xl.SUMPRODUCT(table["used"].all * (cluster.all != number.all)) > 0
    problems = [_attack_problem(table, attacks, outcomes, detectors, figures)]
    problems.append(_count_days(detectors, days, figures))
    # Whole numbers, so that every computer gets the same.
    weighted = xl.IF(outcomes == "", 0, outcomes) * number.all
    weighted *= xl.TRANSPOSE(number.rows(0, len(columns) - 1))
    kinds = xl.SUMPRODUCT((table["category"].all == table["category"].rows(0, 0)) * number.all)
    checksums = [xl.IF(any_there, xl.SUM(weighted) + xl.SUM(cluster.all) + kinds, 0)]
    checksums.append(xl.SUMPRODUCT(detectors["day_checksum"].all, detectors["row"].all))
    scored = Scored(
        table,
        outcomes,
        columns,
        figures.add("Some attacks are repeated", repeats),
        attacks,
        category_column,
        days,
        problems,
        checksums,
    )
    _count_attacks(detectors, scored)
    return scored


def _pasted(name: str, detectors: Grid, figures: Figures, headings: Grid) -> Pasted:
    """Find a pasted table's headings, and add each detector's column there, or 0."""
    area, names = pasted_area(name), detectors[layout.NAME].rows(1, detectors.rows - 1)
    holds_a_name = [
        (f"{name}: row {row} has a detector's name", xl.IFERROR(xl.SUMPRODUCT(matches) > 0, False))
        for row in range(1, 2 * HEADING_ROW + 1)
        for matches in [(joined(xl.INDEX(area, row, 0), "") == joined(names, "")) * (names != "")]
    ]
    found, _ = figures.first_true(f"{name}: first such row", holds_a_name)
    row = figures.add(f"{name}: row of headings", xl.IF(found > 0, found, HEADING_ROW))
    texts = xl.IFERROR(folded(xl.INDEX(area, row, headings["column"])), "")
    pasted = Pasted(area, row, headings.add(f"Heading on {name}", texts, "left"))
    key = detectors["key"]
    headed = detectors.where(key != "", 0).add(
        f"Its heading on {name}", position(pasted.headings.all == key)
    )
    column = xl.IF(pasted.entries(headed) > 0, headed, 0)
    detectors.where(headed > 0, 0).add(f"Its column on {name}", column, key=name)
    repeated = xl.SUMPRODUCT(1 * (pasted.headings.all == key)) > 1
    detectors.where(headed > 0, False).add(f"Twice on {name}", repeated, key=f"twice on {name}")
    return pasted


def _words(sheet: Sheet, left: int, basis: Basis) -> Grid:
    """The table of outcome words and their codes: the user's own first, then the usual ones."""
    words: list[tuple[Cell | str, int]] = []
    for key in layout.WORD_LISTS:
        spaced = xl.SUBSTITUTE(basis.typed[key], layout.LIST_SEPARATOR, xl.REPT(" ", 200))
        code = _CODES[AttackOutcome(layout.cell_name(key))]
        words += [(xl.TRIM(xl.MID(spaced, 1 + 200 * n, 200)), code) for n in range(_OWN_WORDS)]
    own = len(words)
    spellings = {"": EMPTY} | {
        word.replace(" ", gap): _CODES[outcome]
        for outcome, usual in USUAL_WORDS.items()
        for word in usual
        for gap in (" ", "", "-", "_")
    }
    words += [(word + end, code) for word, code in spellings.items() for end in ("", " ")]
    table = Grid(sheet, TOP, len(words), left)
    word = table.values("Word", [word for word, _ in words], "left", "word")
    meaning = table.values("Meaning", [code for _, code in words])
    place = table.values("Place", range(len(words)))
    earlier = xl.TRANSPOSE(word.rows(0, own - 1))
    outranked = (
        (word.all == earlier) * (earlier != "") * (xl.TRANSPOSE(place.rows(0, own - 1)) < place.all)
    )
    is_new = xl.MMULT(outranked, 1 + 0 * place.rows(0, own - 1)) == 0
    counts = is_new * ((word.all != "") + (place.all >= own) > 0)
    table.add_at_once("Meaning, unless an earlier row has it", meaning * counts, key="code")
    return table


def _describe(table: Grid, pasted: Pasted, figures: Figures, outcomes: Cell) -> Cell:
    """Add each attack's name and kind, and return the number of the pasted column of kinds."""
    columns = []
    for key, choices in layout.ATTACK_HEADINGS.items():
        found: Cell | int = 0
        for text in reversed(choices):
            found = xl.IFERROR(xl.MATCH(text.lower(), pasted.headings.all, 0), found)
        columns.append(figures.add(f"Column of '{layout.input_of(key).label}'", found))
    number, live = table["number"], table.where(xl.COUNT(outcomes) > 0)
    name, category = (
        live.add(
            heading,
            xl.IF(at > 0, folded(xl.INDEX(pasted.area, pasted.heading_row + number, at)), ""),
            "left",
            heading.lower(),
        )
        for heading, at in zip(("Name", "Category"), columns, strict=True)
    )
    is_used = (joined(name, category) != "") | (xl.COUNTIF(outcomes, EMPTY) < xl.COUNT(outcomes))
    first = xl.IF(name == "", number, position(name.all == name))
    cluster = live.add("First with its name", xl.IF(is_used, first, ""), key="cluster")
    table.add_at_once("Is an attack", 1 * (cluster != ""), key="used")
    return columns[1]


def _attack_problem(
    table: Grid, pasted: Pasted, outcomes: Cell, detectors: Grid, figures: Figures
) -> Cell:
    number = table["number"].all
    row = figures.add(
        "First attack with an unknown outcome",
        xl.IFERROR(xl.MIN(xl.IF((outcomes != "") * (outcomes == UNKNOWN), number)), -1),
        array=True,
    )
    option = xl.IF(row > 0, position(xl.INDEX(outcomes, row, 0) == UNKNOWN), 0)
    option = figures.add("The detector that has it: no.", option, array=True)
    column = detectors[layout.ATTACKS].of(option + 1)
    word = as_typed(xl.INDEX(pasted.area, pasted.heading_row + row, column))
    place = joined("In row ", pasted.heading_row + row, f" of {layout.ATTACKS}, '", word, "' ")
    beyond = detectors.where(detectors[layout.ATTACKS] > 0, 0).add(
        "Outcomes past the last row",
        pasted.entries(detectors[layout.ATTACKS])
        - xl.COUNTA(pasted.below(detectors[layout.ATTACKS], table.rows)),
    )
    _, message = figures.first_true(
        f"Problem on {layout.ATTACKS}",
        [
            (f"A cell on {layout.ATTACKS} holds an error.", row < 0),
            (xl.IF(row > 0, joined(place, layout.UNKNOWN_OUTCOME), ""), row > 0),
            (_twice(layout.ATTACKS), xl.COUNTIF(detectors["twice on Attacks"].all, True) > 0),
            (
                f"Only {table.rows} rows of {layout.ATTACKS} count here. {RUN_REPORT}, to make "
                "room for more.",
                xl.SUM(beyond.all) > 0,
            ),
        ],
    )
    return message


def _twice(sheet: str) -> str:
    return f"A detector has two columns on {sheet}. Keep one."


def _count_attacks(detectors: Grid, scored: Scored) -> None:
    table = detectors.where(detectors[layout.ATTACKS] > 0, 0)
    own = scored.outcomes_of(detectors["row"])
    table.add("Caught on Attacks", xl.COUNTIF(own, CAUGHT), key="caught")
    tried = xl.IFERROR(xl.SUMPRODUCT(scored.counted(own)), 0)
    tried = table.add("Tried on Attacks", tried, key="tried", array=True)
    trials = xl.IFERROR(scored.independent(tried, scored.counted(own)), 0)
    table.add("Independent attacks", trials, key="trials", array=True)


def _count_days(detectors: Grid, days: Pasted, figures: Figures) -> Cell:
    """Add the totals of each detector's daily counts, and return the first problem on Days."""
    column = detectors[layout.DAYS]
    table = detectors.where(column > 0, 0)
    count = table.add("Days counted", days.entries(column), key="day_count")
    own = days.below(column, count)
    total = table.add("False alarms on them", xl.IFERROR(xl.SUM(own), 0), key="day_total")
    squares = xl.IFERROR(xl.MAX(xl.SUMSQ(own) - total**2 / count, 0), 0)
    squares = table.add("Squared distances from their mean", squares, key="day_squares")
    earlier, later = (days.below(column, count - 1, skipping) for skipping in (0, 1))
    # The sum of (earlier - mean) * (later - mean), multiplied out: see `between`.
    mean = total / count
    together = xl.SUMPRODUCT(earlier, later) - mean * xl.SUM(earlier, later) + (count - 1) * mean**2
    likeness = xl.IFERROR(together / squares, 0)
    table.add("Likeness of each day to the next", likeness, key="day_likeness")
    table.add("Worst day", xl.IFERROR(xl.MAX(own), 0), key="worst_day")
    table.add("Checksum of the days", xl.IFERROR(xl.SUMSQ(own) + count, 0), key="day_checksum")
    is_sound = (xl.COUNT(own) == count) & (xl.MIN(own) >= 0) & (total == xl.INT(total))
    faulty = table.add("Its days are faulty", 1 - xl.IFERROR(is_sound, False))
    labels = xl.INDEX(days.area, 0, 1)
    first, *rest = (xl.COUNTIF(labels, text) for text in layout.TOTAL_ROWS)
    name = detectors["label"].of(xl.IFERROR(xl.MATCH(1, faulty.all, 0), 1))
    needs = "needs a whole number for each day. Start in the first row, and give 0 for a quiet day."
    _, message = figures.first_true(
        f"Problem on {layout.DAYS}",
        [
            (joined(f"On {layout.DAYS}, ", name, f" {needs}"), xl.SUM(faulty.all) > 0),
            (f"On {layout.DAYS}, {layout.TOTAL_ROW}", sum(rest, first) * xl.SUM(count.all) > 0),
            (_twice(layout.DAYS), xl.COUNTIF(detectors["twice on Days"].all, True) > 0),
        ],
    )
    return message
