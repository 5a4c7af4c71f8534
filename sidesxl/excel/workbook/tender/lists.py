"""A tender's typed lists, gathered on Scoring, with the reasons to refuse their rows."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from sidesxl.excel.formula.cell import Cell, joined, sum_of, xl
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
from sidesxl.model.fields import YES_NO, YES_OR_NO
from sidesxl.model.refusals import tender as tender_refusals
from sidesxl.model.refusals.tender import CriterionFacts, EntryFacts, TenderFacts
from sidesxl.model.tender import PRICE, Measure, Paid
from sidesxl.readers.study import layout
from sidesxl.stats.ranges import Range

ITEMS = "tender_items"
"""The defined name of what a row on Marks may be for."""
_NO_DETECTOR = f"it names no detector that is on {layout.START}."


class Listing:
    """A typed table, copied by position, so that deleting or sorting its rows is safe."""

    def __init__(self, typed: Grid, figures: Figures, left: int) -> None:
        self.typed, self.figures, self._keys = typed, figures, dict[str, Cell]()
        self.table = Grid(figures.sheet, TOP, typed.rows, left)
        self.row = self.table.values(
            f"Row on {typed.sheet.name}", range(1, typed.rows + 1), key="row"
        ).spread
        self.overflow = overflow_complaint(typed)
        self.always = WholeColumns(self.table, figures)
        self.work = WholeColumns(self.table, figures, HAS_TENDER)
        self.cells = {key.rpartition(".")[2]: self._copied(key) for key in list(typed.columns)}
        self.names = next(iter(self.cells.values()))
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
        """A column of names in the form in which they are matched. It is added only once."""
        if name not in self._keys:
            self._keys[name] = self.work.column(f"For matching: {name}", folded(self.cells[name]))
        return self._keys[name]

    def repeats(self, keys: Cell) -> Cell:
        """For each row, whether an earlier one has its key."""
        earlier = (across(keys) == keys) * (across(self.row) < self.row) * (keys != "")
        return self.work.column("An earlier row has the same", row_sums(earlier, self.row) > 0)

    def says(self, name: str, answer: bool) -> Cell:
        """Add a column that is 1 where this one holds a word for yes, or for no."""
        word = joined(self.cells[name], "").spreading
        is_said = reduce(or_, (word == each for each in YES_NO if YES_NO[each] == answer))
        return self.work.column(f"Says {YES_OR_NO[not answer]}", 1 * is_said)

    def number_in(self, heading: str, keys: Cell, among: Cell, numbers: Cell) -> Cell:
        """Add a column with the number that stands beside each row's key in another list, or 0."""
        return self.work.column(heading, product((keys == across(among)) * (keys != ""), numbers))

    def owners(self, detectors: Grid) -> Cell:
        """Add a column with the number of each row's detector, or 0."""
        keys, rows = detectors["key"].spread, detectors["row"].spread
        return self.number_in("Detector no.", self.key("name"), keys, rows)

    def faulty_cells(self, keys: Sequence[str]) -> Iterator[tuple[str, Cell]]:
        """The complaints about a required cell that is empty, and one that holds a wrong thing."""
        for field in map(layout.input_of, keys):
            cells = self.cells[field.name]
            if field.is_required:
                yield f"'{field.label}' is missing.", cells == ""
            if isinstance(field.allowed, Range):
                is_right = is_number(cells) & field.allowed.holds(as_number(cells))
            elif field.allowed == YES_OR_NO:
                is_right = self.says(field.name, True) + self.says(field.name, False) > 0
            elif field.allowed:
                word = self.key(field.name)
                is_right = reduce(or_, (word == each.replace("_", " ") for each in field.allowed))
            else:
                continue
            yield complaint(field), (cells != "") & ~is_right

    def problem(self, cases: Iterable[tuple[Any, Cell]], counts: Cell | None = None) -> Cell:
        """The first of these messages that applies to a row which counts, or empty text."""
        used = [
            (text, (self.is_used if counts is None else counts) & holds) for text, holds in cases
        ]
        messages, name = self.work.first_message("Refusal", used), self.typed.sheet.name
        at = self.work.figure(f"First row of {name} with a problem", position(messages != ""))
        found = joined("Row ", at + self.typed.top - 1, f" of {name}: ", xl.INDEX(messages, at))
        return self.work.figure(f"Problem on {name}", xl.IF(at > 0, found, self.overflow))


class Lists(NamedTuple):
    """The typed lists of a tender."""

    criteria: Listing
    requirements: Listing
    items: Listing
    marks: Listing
    clarifications: Listing

    @property
    def required(self) -> Cell:
        """The requirements, as they are matched."""
        return self.requirements.key("requirements")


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

    def problem(self, facts: TenderFacts, lists: Lists) -> Cell:
        """The first reason to refuse a criterion, or empty text."""
        listing = self.listing
        clashes = row_sums(across(lists.required) == self.name, lists.requirements.row) > 0
        is_taken = listing.repeats(self.name) | clashes | (self.name == PRICE.lower())
        own = CriterionFacts(facts, self.has, self.numbers.__getitem__, self.measures, is_taken)
        rules = (
            (labelled(f"{{{rule.key}}} {rule.message}"), rule.applies(own))
            for rule in tender_refusals.OF_A_CRITERION
        )
        return listing.problem([*listing.faulty_cells(layout.CRITERION_COLUMNS), *rules])


def schedule_problem(lists: Lists) -> Cell:
    """The first reason to refuse an item of the price schedule, or empty text."""
    items, name = lists.items, lists.items.key("name")
    is_taken = items.repeats(name)
    for other, key in ((lists.criteria, "name"), (lists.requirements, "requirements")):
        is_taken |= items.number_in("Its namesake: no.", name, other.key(key), other.row) > 0
    repeated = f"'{layout.label_of(layout.ITEM_COLUMNS[0])}' {tender_refusals.REPEATED_ITEM}"
    return items.problem([*items.faulty_cells(layout.ITEM_COLUMNS), (repeated, is_taken)])


def clarifications_problem(listing: Listing, owner: Cell) -> Cell:
    """The first reason to refuse a row of Clarifications, or empty text."""
    cells = listing.faulty_cells(layout.CLARIFICATION_COLUMNS)
    return listing.problem([(_NO_DETECTOR, owner == 0), *cells])


class Marks:
    """The rows of Marks, each with the numbers of its bid and its item, or 0 for an unknown one."""

    def __init__(self, lists: Lists, criteria: Criteria, detectors: Grid) -> None:
        listing = self.listing = lists.marks
        work, cells, number, items = listing.work, listing.cells, listing.number_in, lists.items
        item, self.owner = listing.key("item"), listing.owners(detectors)
        self.criterion = number("Criterion no.", item, criteria.name, lists.criteria.row)
        self.requirement = number("Requirement no.", item, lists.required, lists.requirements.row)
        self.item = number("Item no.", item, items.key("name"), items.row)
        self.out_of = number("Marked out of", item, criteria.name, criteria.numbers["out_of"])
        self.says_yes, self.says_no = (listing.says("value", answer) for answer in (True, False))
        is_a_word = (self.says_yes | self.says_no) & ~is_number(cells["value"])
        self.has_answer = work.column(
            "Has an answer", 1 * ((cells["value"] != "") & ((self.requirement > 0) | is_a_word))
        )

        self._marks = [cells[key] for key in ("value", *layout.FURTHER_MARKS)]
        given = sum_of(1 * (each != "") for each in self._marks)
        self._evaluators = work.column("Marks given", given - self.has_answer)
        self._is_moderated = cells["moderated"] != ""
        self.has_mark = work.column("Has a mark", 1 * ((self._evaluators > 0) | self._is_moderated))
        total = work.column("Sum of the marks", sum_of(map(as_number, self._marks)))
        mean = total / (self._evaluators + (self._evaluators == 0))
        self.mark = work.column(
            "Mark that counts", xl.IF(self._is_moderated, as_number(cells["moderated"]), mean)
        )

        self.has_price = work.column("Has a unit price", 1 * (cells["unit_price"] != ""))
        quantities = as_number(items.cells["quantity"])
        self.prices = {
            paid: as_number(cells["unit_price"])
            * number(
                f"Units paid {paid}",
                item,
                items.key("name"),
                quantities * (items.key("paid") == str(paid)),
            )
            for paid in Paid
        }
        """What each row adds to the set-up cost, and to the first year's price."""
        self._has_value = work.column(
            "Has a value", self.has_answer + self.has_mark + self.has_price
        )
        self._pair = work.column(
            "Detector and item", xl.IF(self._has_value > 0, joined(self.owner, "|", item), "")
        )

    def problem(self, panel: Cell) -> Cell:
        """The first reason to refuse a row of Marks, or empty text. `panel` is its size, or 0."""
        listing, work, cells = self.listing, self.listing.work, self.listing.cells
        most = work.figure("Evaluators", xl.IF(panel > 0, panel, xl.MAX(self._evaluators)))
        marks = (*self._marks, cells["moderated"])
        # Text sorts after every number, so it is out of range too.
        astray = ((each != "") * ((each < 0) + (each > self.out_of)) for each in marks)
        off_the_scale = work.column("Marks off the scale", sum_of(astray))
        facts = EntryFacts(
            is_a_price=self.has_price > 0,
            names_an_item=self.item > 0,
            is_moderated=self._is_moderated,
            has_a_reason=cells["reason"] != "",
            lacks_an_evaluator=(self._evaluators > 0) & (self._evaluators != most),
            is_a_mark=self.has_mark > 0,
            is_an_answer=self.has_answer > 0,
            names_a_criterion=self.criterion > 0,
            names_a_requirement=self.requirement > 0,
            out_of=self.out_of,
            is_off_the_scale=off_the_scale > 0,
            is_repeated=listing.repeats(self._pair),
        )
        price = cells["unit_price"]
        cases = [
            *(
                (labelled(rule.message), rule.applies(facts))
                for rule in tender_refusals.OF_AN_ENTRY
            ),
            ("must be answered yes or no.", self.has_answer & ~(self.says_yes | self.says_no)),
            (
                "needs a unit price of 0 or more.",
                self.has_price & ~(is_number(price) & (price >= 0)),
            ),
        ]
        named = ((joined("'", cells["item"], f"' {text}"), holds) for text, holds in cases)
        counts = work.column("Says anything", self._has_value + (cells["reason"] != ""))
        return listing.problem([(_NO_DETECTOR, self.owner == 0), *named], counts > 0)

    def by_bid(self, option: Cell, items: Cell, numbers: Cell, values: Cell) -> Cell:
        """The sum of `values` for each option (a row) and each of `numbers` (a column)."""
        return product(option == across(self.owner), (items == across(numbers)) * values)


def offer_items(lists: Lists, left: int) -> None:
    """One list of the criteria, the items and the requirements, for the drop-down on Marks."""
    listings = (lists.criteria, lists.items, lists.requirements)
    figures, rows = lists.criteria.figures, sum(each.table.rows for each in listings)
    table = Grid(figures.sheet, TOP, rows, left)
    place = table.values("Item no.", range(1, rows + 1))
    criteria, items = (
        figures.add("Rows of a list in use", xl.MAX(each.is_used * each.row), array=True)
        for each in listings[:2]
    )
    first, second, third = (each.names.single for each in listings)
    later = xl.IF(
        place <= criteria + items,
        xl.INDEX(second, place - criteria),
        xl.INDEX(third, place - criteria - items),
    )
    item = xl.IF(place <= criteria, xl.INDEX(first, place), later)
    table.sheet.names[ITEMS] = table.add("Item", xl.IFERROR(item, ""), "left").all.text
