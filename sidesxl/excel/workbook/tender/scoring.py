"""A tender on cells. The rules are in `sidesxl.tender.scoring` and `model.refusals.tender`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from sidesxl.excel.formula.cell import Cell, joined, sum_of, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook.tender.bids_tests import OwnTests
from sidesxl.excel.workbook.tender.criterion_figures import criterion_figures
from sidesxl.excel.workbook.tender.lists import (
    Criteria,
    Listing,
    Lists,
    Marks,
    clarifications_problem,
    offer_items,
    schedule_problem,
)
from sidesxl.excel.workbook.tender.offers import (
    contracts,
    define_scheduled_prices,
    extensions,
    of_each_bid,
    panel_size,
)
from sidesxl.excel.workbook.tender.whole_columns import WholeColumns, across, product, row_sums
from sidesxl.excel.workbook.texts import folded
from sidesxl.excel.workbook.workings.frame import (
    HAS_TENDER,
    PROBLEM,
    READY,
    TENDER_HAS_CHANGED,
    TENDER_PROBLEM,
    TOP,
    option_table,
    position,
    working_sheet,
)
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.excel.workbook.workings.refusals import labelled, worded
from sidesxl.model.refusals import tender as tender_refusals
from sidesxl.model.refusals.tender import BidFacts, TenderFacts
from sidesxl.model.tender import HOW_TO_EXTEND, BidKind, Measure, PriceFormula, Tender
from sidesxl.readers.study import layout
from sidesxl.stats.prices import Contract
from sidesxl.tender.scoring import (
    NO_GATE,
    Admission,
    Offers,
    Scoring,
    ScoringScale,
    Terms,
    admitted,
    scored,
)

IS_SCORED = Cell("tender_is_scored")
_ROOM = 80
"""Columns of Scoring for each list."""


@dataclass(frozen=True)
class TenderCells:
    """What the Tender sheet may show. Columns have a row for each option."""

    work: WholeColumns
    """Its cells are empty until the tender can be scored."""
    criteria: Criteria
    worth: Cell
    """Each criterion's share of the 100 points."""
    terms: Terms
    offers: Offers
    contract_value: Cell
    is_priced: Cell
    figures: Cell
    """A column for each criterion."""
    admission: Admission
    is_near_a_gate: Cell
    scoring: Scoring


def score_tender(typed: Mapping[str, Grid], judged: Judged) -> TenderCells:
    """Write Scoring, and define HAS_TENDER, TENDER_PROBLEM, TENDER_HAS_CHANGED and IS_SCORED."""
    sheet = working_sheet("Scoring")
    figures = Figures(sheet, TOP)
    sheets = (
        layout.CRITERIA,
        layout.REQUIREMENTS,
        layout.ITEMS,
        layout.MARKS,
        layout.CLARIFICATIONS,
    )
    lists = Lists(
        *(Listing(typed[name], figures, 4 + _ROOM * at) for at, name in enumerate(sheets))
    )
    offer_items(lists, 4 + len(lists) * _ROOM)
    table = option_table(sheet, judged.options.rows, left=8 + len(lists) * _ROOM)
    of_bids = [judged.detectors[f"detector.{key}"].spread != "" for key in ("bid", "response")]
    filled = (*of_bids, *(each.is_used for each in lists))
    entries = sum_of(map(WholeColumns(table, figures).count, filled))
    figures.add("There is a tender", judged.given.has("tender") | (entries > 0), HAS_TENDER.text)
    changed = reduce(or_, (each.has_changed for each in lists))
    figures.add("Its lists have changed since the report", changed, TENDER_HAS_CHANGED.text, True)

    criteria, queries = Criteria(lists.criteria), lists.clarifications
    marks = Marks(lists, criteria, judged.detectors)
    queried = queries.owners(judged.detectors)
    always = WholeColumns(table, figures, HAS_TENDER)
    scheduled = define_scheduled_prices(always, lists, marks)
    optional_years, is_misspelt = extensions(always, judged)
    facts = _facts(always, lists, criteria, judged)
    of_the_rules = _first_of(
        always,
        "Problem with the rules",
        _rules_problem(always, facts, is_misspelt),
        criteria.problem(facts, lists),
        lists.requirements.overflow,
        schedule_problem(lists),
        xl.IF(READY, "", PROBLEM),
    )
    work = WholeColumns(
        table, figures, figures.add("The rules hold", HAS_TENDER & (of_the_rules == ""))
    )
    terms, refusals = _terms(work, judged, facts), (marks.requirement > 0) * marks.says_no
    unmet = of_each_bid(work, marks.owner, refusals, "Requirements not met")
    is_rejected = of_each_bid(work, queried, queries.says("excludes", True), "Rejections") > 0
    contract, is_priced, differs = contracts(work, judged, scheduled, optional_years)
    bid = _bid_facts(work, judged, facts, (unmet > 0) | is_rejected, differs)
    tests = OwnTests(work, judged)
    offers = _offers(work, judged, bid, contract, tests, unmet, is_rejected)
    contract_value = work.column("Contract value", contract.present_value())
    admission = admitted(work, terms, offers)
    measured, is_known = criterion_figures(work, criteria, marks, judged, tests)
    gaps = _gaps(work, lists, marks, bid, admission, is_known)
    gaps += tests.problems(criteria, admission, offers, facts)
    of_the_bids = _first_of(
        work,
        "Problem with the bids",
        marks.problem(panel_size(judged)),
        clarifications_problem(queries, queried),
        _bid_problem(work, judged, bid, gaps),
    )
    figures.add("The tender's problem", joined(of_the_rules, of_the_bids), TENDER_PROBLEM.text)
    figures.add("It can be scored", HAS_TENDER & (TENDER_PROBLEM == ""), IS_SCORED.text)

    work = WholeColumns(table, figures, IS_SCORED)
    worth, scales = _scales(criteria, facts)
    columns = [xl.INDEX(measured, 0, number).spreading for number in range(1, len(scales) + 1)]
    pairs = list(zip(scales, columns, strict=True))
    scoring = scored(work, terms, pairs, offers.present_value, admission.is_admitted)
    return TenderCells(
        work,
        criteria,
        worth,
        terms,
        offers,
        contract_value,
        is_priced,
        measured,
        admission,
        work.column("Is near a gate", offers.is_tested & tests.are_near_a_gate(terms)),
        scoring,
    )


def _first_of(work: WholeColumns, heading: str, *problems: Cell) -> Cell:
    """The first of these problems that is not empty text."""
    cells = [work.figure(f"{heading}: candidate", problem) for problem in problems]
    return work.figures.first_true(heading, [(cell, cell != "") for cell in cells])[1]


def _facts(work: WholeColumns, lists: Lists, criteria: Criteria, judged: Judged) -> TenderFacts:
    given, typed, truth = judged.given, judged.basis.typed, judged.given.study.truth
    weight = xl.SUM(criteria.numbers["weight"]) + given.number("tender.price_weight")
    has_gates = given.has("tender.min_detection") | given.has("tender.max_false_alarms_per_day")
    key = "tender.detect_within_seconds"
    allowed = xl.IF(
        given.has(key), given.number(key), Tender.model_fields["detect_within_seconds"].default
    )
    repeats = lists.requirements.repeats(lists.required)
    return TenderFacts(
        given=given,
        total_weight=work.figure("Sum of the weights", weight),
        is_linear=work.figure(
            "Price is linear", folded(typed["tender.price_formula"]) == str(PriceFormula.LINEAR)
        ),
        needs_a_test=work.figure(
            "It needs a test", has_gates | (work.count(criteria.has("measure")) > 0)
        ),
        has_a_schedule=work.figure("It has a schedule", work.count(lists.items.is_used) > 0),
        repeats_a_requirement=work.figure("A requirement is repeated", work.count(repeats) > 0),
        differs_from_the_truth=allowed != truth.detect_within_seconds
        if truth and truth.windows
        else False,
    )


def _rules_problem(work: WholeColumns, facts: TenderFacts, years_are_misspelt: Cell) -> Cell:
    missing = labelled(f"{{tender.price_weight}} is missing. See {layout.RULES}.")
    cases = [(missing, ~facts.given.has("tender.price_weight"))]
    cases.append((labelled(f"{{tender.optional_years}} {HOW_TO_EXTEND}"), years_are_misspelt))
    cases += [(worded(rule), rule.applies(facts)) for rule in tender_refusals.OF_THE_RULES]
    return work.figures.first_true("Refusal of the rules", cases)[1]


def _terms(work: WholeColumns, judged: Judged, facts: TenderFacts) -> Terms:
    given = judged.given

    def ceiling(key: str) -> Cell:
        limit = xl.IF(given.has(key), given.number(key), NO_GATE)
        return work.figure(layout.input_of(key).label, limit)

    price_points = 100 * given.number("tender.price_weight") / facts.total_weight
    return Terms(
        min_detection=given.number("tender.min_detection"),
        max_false_alarms_per_day=ceiling("tender.max_false_alarms_per_day"),
        max_price=ceiling("tender.max_price"),
        needs_a_test=facts.needs_a_test,
        price_points=work.figure("Price is worth", price_points),
        is_linear=facts.is_linear,
    )


def _scales(criteria: Criteria, facts: TenderFacts) -> tuple[Cell, list[ScoringScale]]:
    """Each criterion's points, and its scale. An empty row is a criterion worth nothing."""
    table, numbers = criteria.listing.table.where(IS_SCORED), criteria.numbers
    worth = table.add_at_once("Is worth", 100 * numbers["weight"] / facts.total_weight)
    worst = table.add_at_once("Earns nothing", numbers["worst"])
    best = table.add_at_once(
        "Earns all", numbers["best"] + numbers["out_of"] + 1 - criteria.listing.is_used
    )
    return worth.spread, [
        ScoringScale(worth.at(n), worst.at(n), best.at(n)) for n in range(table.rows)
    ]


def _bid_facts(
    work: WholeColumns, judged: Judged, facts: TenderFacts, is_ruled_out: Cell, differs: Cell
) -> BidFacts:
    detectors = judged.detectors
    kind = work.column("Kind of bid", folded(detectors["detector.bid"].spread))
    is_a_bid = (detectors["key"].spread != "") & (kind != str(BidKind.NONE))
    return BidFacts(
        replace(facts, given=judged.given.at_once),
        work.column("Is a bid", is_a_bid),
        kind == str(BidKind.UNTESTED),
        is_ruled_out,
        differs,
    )


def _offers(
    work: WholeColumns,
    judged: Judged,
    bid: BidFacts,
    contract: Contract,
    tests: OwnTests,
    unmet: Cell,
    is_rejected: Cell,
) -> Offers:
    """What the gates need to know of each bid."""
    discount = judged.given.number("environment.discount_rate")
    detection, has_detection = tests.figures[Measure.DETECTION]
    false_alarms, has_false_alarms = tests.figures[Measure.FALSE_ALARMS_PER_DAY]
    return Offers(
        is_a_bid=bid.is_a_bid,
        present_value=work.column("Present value", contract.present_value(discount)),
        unmet=unmet,
        is_rejected=is_rejected,
        is_tested=work.column("Was tested", judged.options["is_tested"].spread & ~bid.is_untested),
        has_detection=has_detection > 0,
        detection=detection,
        has_false_alarms=has_false_alarms > 0,
        false_alarms=false_alarms,
    )


def _gaps(
    work: WholeColumns,
    lists: Lists,
    marks: Marks,
    bid: BidFacts,
    admission: Admission,
    is_known: Cell,
) -> list[tuple[Cell | str, Cell]]:
    """What a bid lacks. Each message names the first such item of the first bid that lacks one."""
    criteria, requirements, row = lists.criteria, lists.requirements, work.table["row"].spread
    answered = marks.by_bid(row, marks.requirement, requirements.row, marks.has_answer)
    priced = marks.by_bid(row, marks.item, lists.items.row, marks.has_price)
    is_in = bid.is_a_bid * (1 - bid.is_ruled_out)
    unknown = admission.is_admitted * across(criteria.is_used) * (1 - is_known)
    is_marked = across(criteria.cells["measure"] == "")
    gaps = (
        (
            tender_refusals.NO_ANSWER,
            requirements,
            is_in * across(requirements.is_used) * (answered == 0),
        ),
        (
            tender_refusals.NO_PRICE,
            lists.items,
            is_in * across(lists.items.is_used) * (priced == 0),
        ),
        (tender_refusals.NO_MARK, criteria, unknown * is_marked),
        (tender_refusals.NO_FIGURE, criteria, unknown * (1 - is_marked)),
    )
    cases: list[tuple[Cell | str, Cell]] = []
    for message, listing, lacks in gaps:
        count = work.column("Items that it lacks", row_sums(lacks, listing.row))
        first = work.figure("First bid that lacks one: no.", work.first(count > 0))
        own = product(across(row == first), lacks)
        at = work.figure("The item: no.", xl.MAX(position(own > 0), 1))
        name = xl.INDEX(listing.names, at).single
        text = work.figure("The message", xl.SUBSTITUTE(f" {message}", "{name}", name))
        cases.append((text, count > 0))
    cases.insert(2, (f" {tender_refusals.INCOMPLETE_TEST}", admission.is_incomplete))
    return cases


def _bid_problem(
    work: WholeColumns, judged: Judged, bid: BidFacts, gaps: list[tuple[Cell | str, Cell]]
) -> Cell:
    cases = [
        *((worded(rule), rule.applies(bid)) for rule in tender_refusals.OF_A_BID),
        *gaps,
    ]
    messages = work.first_message("Refusal", cases)
    at = work.figure("First bid with a problem", position(messages != ""))
    return xl.IF(at > 0, joined(judged.detectors["label"].of(at), xl.INDEX(messages, at)), "")
