"""The lists on Criteria and Marks, gathered on Scoring, with the reasons to refuse their rows."""

from functools import reduce
from operator import or_
from typing import NamedTuple

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook.tender.whole_columns import (
    WholeColumns,
    across,
    as_number,
    is_number,
    product,
    row_sums,
)
from sidesxl.excel.workbook.texts import folded
from sidesxl.excel.workbook.validation import complaint
from sidesxl.excel.workbook.workings.basis import differs
from sidesxl.excel.workbook.workings.frame import HAS_TENDER, TOP, position
from sidesxl.excel.workbook.workings.given import copied_column, overflow_complaint
from sidesxl.excel.workbook.workings.refusals import labelled
from sidesxl.model import tender_refusals
from sidesxl.model.fields import YES_NO
from sidesxl.model.tender import PRICE, Measure
from sidesxl.model.tender_refusals import CriterionFacts, EntryFacts, TenderFacts
from sidesxl.readers.study import layout
from sidesxl.stats.ranges import Range

ITEMS = "tender_items"
"""The defined name of what a row on Marks may be for."""


class Listing:
    """A typed table, copied by position, so that deleting or sorting its rows is safe."""

    def __init__(self, typed: Grid, figures: Figures, left: int) -> None:
        self.typed, self.figures = typed, figures
        self.table = Grid(figures.sheet, TOP, typed.rows, left)
        self.row = self.table.values(
            f"Row on {typed.sheet.name}", range(1, typed.rows + 1), key="row"
        ).spread
        self.overflow = overflow_complaint(typed)
        self.always = WholeColumns(self.table, figures)
        self.work = WholeColumns(self.table, figures, HAS_TENDER)
        self.cells = {key.rpartition(".")[2]: self._copied(key) for key in list(typed.columns)}
        whole = self.table.add_at_once(
            "The whole row", joined(*(joined(c, "|") for c in self.cells.values())), "left"
        )
        self.is_used = self.always.column(
            "Is filled in", 1 * (whole.spread != "|" * len(self.cells))
        )
        then = self.table.add_frozen("As the report saw it", whole)
        self.has_changed = differs(whole.all, then.all)

    def _copied(self, key: str) -> Cell:
        heading = str(self.typed.sheet.cells[self.typed.top - 1, self.typed[key].number][0])
        return self.always.column(heading, copied_column(self.typed, key))

    def key(self, name: str) -> Cell:
        """Add a column of names in the form in which they are matched."""
        return self.work.column(f"For matching: {name}", folded(self.cells[name]))

    def repeats(self, keys: Cell) -> Cell:
        """For each row, whether an earlier one has its key."""
        earlier = (across(keys) == keys) * (across(self.row) < self.row) * (keys != "")
        return self.work.column("An earlier row has the same", row_sums(earlier, self.row) > 0)

    def first_problem(self, messages: Cell) -> Cell:
        """The first of the rows' messages, after its row and sheet, or empty text."""
        name = self.typed.sheet.name
        at = self.work.figure(f"First row of {name} with a problem", position(messages != ""))
        found = joined("Row ", at + self.typed.top - 1, f" of {name}: ", xl.INDEX(messages, at))
        return self.work.figure(f"Problem on {name}", xl.IF(at > 0, found, self.overflow))


class Lists(NamedTuple):
    """The three typed lists of a tender."""

    criteria: Listing
    requirements: Listing
    marks: Listing


class Criteria:
    """The criteria as typed, in columns with a row for each."""

    def __init__(self, listing: Listing) -> None:
        self.listing, work = listing, listing.work
        self.name, self.category, self._measure = map(listing.key, ("name", "category", "measure"))
        self.numbers = {
            key: work.column(f"As a number: {key}", as_number(listing.cells[key]))
            for key in ("weight", "out_of", "worst", "best")
        }

    def has(self, key: str) -> Cell:
        return self.listing.cells[key] != ""

    def measures(self, measure: Measure) -> Cell:
        return self._measure == measure.replace("_", " ")

    def problem(self, facts: TenderFacts, required: Cell, requirement_rows: Cell) -> Cell:
        """The first reason to refuse a criterion, or empty text."""
        listing = self.listing
        clashes = row_sums(across(required) == self.name, requirement_rows) > 0
        is_taken = listing.repeats(self.name) | clashes | (self.name == PRICE.lower())
        own = CriterionFacts(facts, self.has, self.numbers.__getitem__, self.measures, is_taken)
        cases = []
        for field in map(layout.input_of, layout.CRITERION_COLUMNS):
            cells = listing.cells[field.name]
            if field.is_required:
                cases.append((f"'{field.label}' is missing.", cells == ""))
            if isinstance(field.allowed, Range):
                is_right = is_number(cells) & field.allowed.holds(self.numbers[field.name])
                cases.append((complaint(field), (cells != "") & ~is_right))
            elif field.allowed:
                is_known = reduce(or_, map(self.measures, Measure))
                cases.append((complaint(field), (cells != "") & ~is_known))
        cases += [
            (labelled(f"{{{rule.key}}} {rule.message}"), rule.applies(own))
            for rule in tender_refusals.OF_A_CRITERION
        ]
        used = [(text, listing.is_used & holds) for text, holds in cases]
        return listing.first_problem(listing.work.first_message("Refusal", used))


class Marks:
    """The rows of Marks, each with the numbers of its bid and its item, or 0 for an unknown one."""

    def __init__(self, lists: Lists, criteria: Criteria, required: Cell, detectors: Grid) -> None:
        listing = self.listing = lists.marks
        work, value = listing.work, listing.cells["value"]

        def number(heading: str, keys: Cell, among: Cell, numbers: Cell) -> Cell:
            return work.column(heading, product((keys == across(among)) * (keys != ""), numbers))

        self.has_value = work.column("Has a mark or an answer", 1 * (value != ""))
        self.counts = work.column(
            "Says anything", 1 * (self.has_value | (listing.cells["reason"] != ""))
        )
        item, word = listing.key("item"), joined(value, "").spreading
        self.owner = number(
            "Detector no.", listing.key("name"), detectors["key"].spread, detectors["row"].spread
        )
        self.criterion = number("Criterion no.", item, criteria.name, lists.criteria.row)
        self.requirement = number("Requirement no.", item, required, lists.requirements.row)
        self.out_of = number("Marked out of", item, criteria.name, criteria.numbers["out_of"])
        self.mark = work.column("Mark", as_number(value))
        self.says_yes, self.says_no = (
            work.column(
                heading, 1 * reduce(or_, (word == w for w in YES_NO if YES_NO[w] == answer))
            )
            for heading, answer in (("Says yes", True), ("Says no", False))
        )
        self._pair = work.column(
            "Detector and item", xl.IF(self.has_value > 0, joined(self.owner, "|", item), "")
        )

    def problem(self) -> Cell:
        """The first reason to refuse a row of Marks, or empty text."""
        listing = self.listing
        is_a_number = is_number(listing.cells["value"])
        is_yes_or_no = self.says_yes | self.says_no
        is_an_answer = self.has_value & ((self.requirement > 0) | (is_yes_or_no & ~is_a_number))
        facts = EntryFacts(
            is_a_mark=self.has_value & ~is_an_answer,
            is_an_answer=is_an_answer,
            names_a_criterion=self.criterion > 0,
            names_a_requirement=self.requirement > 0,
            out_of=self.out_of,
            # Text is no mark.
            mark=xl.IF(is_a_number, self.mark, -1),
            is_repeated=listing.repeats(self._pair),
        )
        item = joined("'", listing.cells["item"], "' ")
        cases = [
            (f"it names no detector that is on {layout.START}.", self.owner == 0),
            *(
                (joined(item, labelled(r.message)), r.applies(facts))
                for r in tender_refusals.OF_AN_ENTRY
            ),
            (joined(item, "must be answered yes or no."), is_an_answer & ~is_yes_or_no),
        ]
        used = [(text, self.counts & holds) for text, holds in cases]
        return listing.first_problem(listing.work.first_message("Refusal", used))

    def by_bid(self, option: Cell, items: Cell, numbers: Cell, values: Cell) -> Cell:
        """The sum of `values` for each option (a row) and each of `numbers` (a column)."""
        return product(option == across(self.owner), (items == across(numbers)) * values)


def offer_items(lists: Lists, left: int) -> None:
    """One list of the criteria and the requirements, with no gap, for the drop-down on Marks."""
    criteria, requirements = lists.criteria, lists.requirements
    table = Grid(criteria.table.sheet, TOP, criteria.table.rows + requirements.table.rows, left)
    place = table.values("Item no.", range(1, table.rows + 1))
    count = criteria.figures.add(
        "Rows of Criteria in use", xl.MAX(criteria.is_used * criteria.row), array=True
    )
    names, required = (
        Cell(c.text) for c in (criteria.cells["name"], requirements.cells["requirements"])
    )
    item = xl.IF(place <= count, xl.INDEX(names, place), xl.INDEX(required, place - count))
    table.sheet.names[ITEMS] = table.add("Item", xl.IFERROR(item, ""), "left").all.text
