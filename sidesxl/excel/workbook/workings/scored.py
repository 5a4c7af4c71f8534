"""How each attack on Attacks ended. `evaluation.measuring.outcomes` has the same rules."""

from dataclasses import dataclass
from typing import Any

from sidesxl.excel.formula.cell import Cell, between, joined, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid, GridColumn, spanning
from sidesxl.excel.workbook.texts import folded, squeezed, without_wildcards
from sidesxl.excel.workbook.workings.attack_rows import (
    ALERTED,
    EMPTY,
    LATE,
    MISSED,
    NOT_RUN,
    AttackRows,
    attack_rows,
    problem_on_attacks,
)
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.daily import Daily
from sidesxl.excel.workbook.workings.frame import KEPT, TOP, catalogue, pick, working_sheet
from sidesxl.excel.workbook.workings.pasted_tables import (
    PASTED_COLUMNS,
    define_columns_read,
    descriptions,
    pasted_table,
    what_is_read,
)
from sidesxl.model.techniques import TACTICS
from sidesxl.readers.study import layout
from sidesxl.text.names import letters_of

_STEPS = 1000
"""More steps than a campaign has, so that a sum of _STEPS ** ending shows the best ending."""


@dataclass(frozen=True)
class Groups:
    """The rows of Attacks in groups, which are numbered from 1 if `applies`."""

    first: GridColumn
    """For each row, the first of its group."""
    number: GridColumn
    count: Cell
    applies: Cell

    @property
    def members(self) -> Cell:
        """A row for each attack and a column for each group, with 1 where it belongs."""
        numbers = self.number.table["number"].all
        groups = between(xl.INDEX(numbers, 1), xl.INDEX(numbers, self.count))
        return 1 * (self.number.all == xl.TRANSPOSE(groups))

    def sums(self, values: Cell) -> Cell:
        """Each group's sum of a column, side by side."""
        return xl.MMULT(xl.TRANSPOSE(values), self.members)

    def shared(self, values: Cell) -> Cell:
        """For each row, its group's sum of each of some columns."""
        return xl.MMULT(self.members, xl.TRANSPOSE(self.sums(values)))


class Scored:
    """The sheet Scored. An attack is a row of Attacks, or the first row of a campaign."""

    def __init__(self, detectors: Grid, basis: Basis, rows: int) -> None:
        """Also adds each detector's totals of Attacks and Days to the detectors' table."""
        self.sheet = sheet = working_sheet("Scored")
        self.figures = figures = Figures(sheet, TOP)
        self._detectors, self._basis = detectors, basis
        columns = Grid(sheet, TOP, PASTED_COLUMNS, left=4)
        columns.values("Column", range(1, PASTED_COLUMNS + 1), key="column")
        pasted = pasted_table(layout.ATTACKS, detectors, figures, columns)
        described = descriptions(pasted, figures)
        self.columns_read = what_is_read(pasted, described, detectors, figures)
        define_columns_read(detectors, figures, columns)
        self.daily = Daily(detectors, figures, columns)

        self.attacks = table = Grid(sheet, TOP, rows, left=columns.next_column + 2)
        self.rows: AttackRows = attack_rows(table, pasted, described, detectors, basis, figures)
        self._live = table.where(self.rows.any_there)
        self._group_the_rows()
        self.steps = self._steps()
        """How each row ended for each detector. An alert past the time allowed is LATE."""
        self.alone = self._endings()
        """How each attack ended for each detector. NOT_RUN in a row that is no attack."""
        self.together = [self._beside_the_kept(n, own) for n, own in enumerate(self.alone, 1)]
        """As `alone`, for each detector together with the one that stays, if one does."""
        self.excused = self._after_a_catch()
        """For each option, 1 in the steps of a campaign after a block, or an alert in time."""
        self.of_threats = self._tests_of_threats()
        """A row for each attack and a column for each threat, with 1 where it stands for it."""
        self.problems = [problem_on_attacks(self.rows, detectors, figures), self.daily.problem]
        self.kinds = self._first_with("Kind", folded(table["category"]))
        """For each row, the first of its kind of attack."""
        self.checksums = [self._checksum(), self.daily.checksum]

    def ending_of(self, option: Any, alone: bool = False) -> Cell:
        """A detector's column of endings, with the detector that stays unless it is `alone`."""
        area = spanning(self.alone + self.together)
        return xl.INDEX(area, 0, option if alone else option + self._shift)

    def _any_step(self, flags: Cell) -> Cell:
        """For each row, 1 if it or another step of its campaign has a flag."""
        return 1 * (xl.IF(self.campaigns.applies, self.campaigns.shared(flags), flags) > 0)

    def _first_with(self, heading: str, key: Cell) -> GridColumn:
        """Add, for each row that is an attack, the first row that has the same text."""
        keys = xl.IF(self.attacks["used"] == 1, joined("of ", xl.MID(key, 1, 200)), "none")
        keys = self._live.add_at_once(heading, without_wildcards(keys), "left")
        first = xl.MATCH(keys.all, keys.all, 0) * self.attacks["used"]
        return self._live.add_at_once(f"{heading}: first row", first)

    def _groups(self, heading: str, key: Cell, unlike: GridColumn | None = None) -> Groups:
        """Group the rows by a text. That applies if it groups any otherwise than `unlike` does."""
        first, row = self._first_with(heading, key), self.attacks["number"]
        differs = self.attacks["used"].all * (first.all != (row if unlike is None else unlike).all)
        applies = xl.IF(self.rows.any_there, xl.SUMPRODUCT(differs) > 0, False)
        applies = self.figures.add(f"{heading}: some rows share one", applies)
        number = xl.MMULT(1 * (first >= xl.TRANSPOSE(row.all)), 1 * (first == row))
        number = self.attacks.where(applies).add_at_once(f"{heading}: no.", number)
        count = self.figures.add(f"{heading}: how many", xl.MAX(number.all))
        return Groups(first, number, count, applies)

    def _group_the_rows(self) -> None:
        table = self.attacks
        name, campaign, technique = table["name"], table["campaign"], table["technique"]
        alone, of_campaign = joined("row ", table["number"]), joined("campaign ", folded(campaign))
        by_year = self._basis.numbers["environment.base_rate"] == 0
        self.campaigns = self._groups(
            "Campaign", xl.IF((campaign != "") * by_year, of_campaign, alone)
        )
        repeats = xl.IF(name == "", alone, joined("name ", folded(name)))
        repeats = self._live.add_at_once(
            "Test", xl.IF(campaign == "", repeats, of_campaign), "left"
        )
        self.repeats = self._groups("Repeats", repeats)
        variants = xl.IF((campaign == "") * (technique != ""), technique, repeats)
        self.variants = self._groups("Variants", variants, self.repeats.first)

    def _endgames(self) -> GridColumn:
        """Add which rows are the Exfiltration or Impact of a campaign that had earlier steps."""
        table = self.attacks
        # A category that names any earlier tactic sums to less than 0.
        places = {
            letters_of(tactic): 1 if tactic in TACTICS[-2:] else -2 * len(TACTICS)
            for tactic in TACTICS
        }
        tactics = catalogue(table, places.items(), "Tactic", "Above 0 if the harm is being done")
        live = table.where(self.campaigns.applies)
        is_named = xl.FIND(xl.TRANSPOSE(xl.INDEX(tactics, 0, 1)), squeezed(table["category"]))
        score = xl.MMULT(xl.IFERROR(1 * (is_named > 0), 0), xl.INDEX(tactics, 0, 2))
        score = live.add_at_once("Tactics in its category", score)
        by_technique = sum(table["tactic"] == tactic for tactic in TACTICS[-2:])
        is_last = live.add_at_once("Is a last step", (score > 0) + (score == 0) * by_technique)
        had_earlier = self.campaigns.shared((1 - is_last) * table["used"]) > 0
        return live.add_at_once("Came after earlier steps", is_last * had_earlier)

    def _of_detector(self, option: int) -> Grid:
        return self.attacks.where(self._detectors[layout.ATTACKS].at(option) > 0)

    def _steps(self) -> list[GridColumn]:
        allowed, steps = self._basis.numbers["environment.in_time_minutes"], []
        for option, code in enumerate(self.rows.codes, 1):
            is_overdue = self.rows.minutes(self._detectors[layout.MINUTES].at(option)) > allowed
            step = code * (code > 0) + MISSED * (code == EMPTY)
            step -= (ALERTED - LATE) * (code == ALERTED) * is_overdue
            steps.append(self._of_detector(option).add_at_once(f"Step for no. {option}", step))
        return steps

    def _endings(self) -> list[GridColumn]:
        campaigns, endgames, endings = self.campaigns, self._endgames(), []
        leads = 1 * (campaigns.first == self.attacks["number"])
        leads = self._live.add_at_once("Stands for its attack", leads)
        for option, step in enumerate(self.steps, 1):
            judged = step - (ALERTED - LATE) * (step == ALERTED) * (endgames == 1)
            # A campaign ends as its best step did.
            best = xl.INT(xl.LOG10(1 + campaigns.shared(_STEPS**judged)) / 3 + 1e-9)
            ending = leads * xl.IF(campaigns.applies, best, step)
            endings.append(
                self._of_detector(option).add_at_once(f"Ending for no. {option}", ending)
            )
        has_one = pick(self._detectors[layout.ATTACKS], KEPT) > 0
        self._shift = self.figures.add(
            "Columns to those with the one that stays", len(endings) * has_one
        )
        return endings

    def _beside_the_kept(self, option: int, own: GridColumn) -> GridColumn:
        kept = xl.INDEX(spanning(self.alone), 0, KEPT)
        applies = (self._shift > 0) & (self._detectors[layout.ATTACKS].at(option) > 0)
        return self.attacks.where(applies).add_at_once(
            f"With the one that stays: no. {option}",
            (own * kept > 0) * xl.IF(own > kept, own, kept),
        )

    def _after_a_catch(self) -> list[GridColumn]:
        table, first, number = self.attacks, self.campaigns.first, self.attacks["number"]
        steps = spanning(self.steps)
        kept = xl.IF(self._shift > 0, xl.INDEX(steps, 0, KEPT), MISSED)
        both_met = (steps != "") * (steps > NOT_RUN) * (kept > NOT_RUN)
        stops = both_met * ((steps >= ALERTED) + (kept >= ALERTED))
        is_earlier = (first == xl.TRANSPOSE(first.all)) * (number > xl.TRANSPOSE(number.all))
        return table.where(self.campaigns.applies).add_block(
            [f"Comes after a catch by no. {n}" for n in range(1, len(self.steps) + 1)],
            1 * (xl.MMULT(is_earlier, stops) > 0),
        )

    def _tests_of_threats(self) -> list[GridColumn]:
        threats, table = self._basis.threats, self.attacks
        live = table.where(self.rows.any_there & (threats.count > 0))
        kind = live.add_at_once("Its kind", joined(";", folded(table["category"]), ";"), "left")
        is_of_it = xl.IFERROR(1 * (xl.FIND(kind, xl.TRANSPOSE(threats.table["kinds"].all)) > 0), 0)
        headings = [f"Stands for threat no. {n}" for n in range(1, threats.table.rows + 1)]
        return live.add_block(headings, self._any_step(is_of_it * (kind != ";;") * table["used"]))

    def _checksum(self) -> Cell:
        """A number that changes with Attacks. It is whole, so that every computer gets the same."""
        number = self.attacks["number"]
        endings = spanning(self.alone)
        codes = xl.IF(endings == "", 0, endings) + xl.IF(endings == "", 0, self.rows.outcomes)
        weighted = codes * number.all * xl.TRANSPOSE(number.rows(0, len(self.alone) - 1))
        groups = xl.SUM(self.repeats.first.all, self.variants.first.all, self.kinds.all)
        return xl.IF(self.rows.any_there, xl.SUM(weighted) + groups, 0)
