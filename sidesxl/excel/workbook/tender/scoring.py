"""A tender on cells. The rules are in `sidesxl.tender.scoring` and `model.tender_refusals`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from operator import add, or_

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook.tender.bids_tests import Known, blocking, other_tests
from sidesxl.excel.workbook.tender.lists import (
    Clarifications,
    Criteria,
    Listing,
    Lists,
    Marks,
    offer_items,
    schedule_problem,
)
from sidesxl.excel.workbook.tender.whole_columns import (
    WholeColumns,
    across,
    as_number,
    product,
    row_sums,
)
from sidesxl.excel.workbook.texts import folded
from sidesxl.excel.workbook.workings.frame import (
    HAS_TENDER,
    PROBLEM,
    READY,
    RUN_REPORT,
    TENDER_HAS_CHANGED,
    TENDER_PROBLEM,
    TOP,
    option_table,
    position,
    working_sheet,
)
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.excel.workbook.workings.refusals import labelled, worded
from sidesxl.model import tender_refusals
from sidesxl.model.tender import HOW_TO_EXTEND, BidKind, Measure, Paid, PriceFormula, Tender
from sidesxl.model.tender_refusals import BidFacts, TenderFacts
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
from sidesxl.text import names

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
    entries = reduce(
        add,
        map(WholeColumns(table, figures).count, (*of_bids, *(each.is_used for each in lists))),
    )
    figures.add("There is a tender", judged.given.has("tender") | (entries > 0), HAS_TENDER.text)
    changed = reduce(or_, (each.has_changed for each in lists))
    figures.add("Its lists have changed since the report", changed, TENDER_HAS_CHANGED.text, True)

    criteria, required = Criteria(lists.criteria), lists.requirements.key("requirements")
    marks = Marks(lists, criteria, required, judged.detectors)
    queries = Clarifications(lists.clarifications, judged.detectors)
    always = WholeColumns(table, figures, HAS_TENDER)
    optional_years, is_misspelt = _optional_years(always, judged)
    facts = _facts(always, lists, criteria, required, judged)
    of_the_rules = _first_of(
        always,
        "Problem with the rules",
        _rules_problem(always, facts, is_misspelt),
        criteria.problem(facts, required, lists.requirements.row),
        lists.requirements.overflow,
        schedule_problem(lists),
        xl.IF(READY, "", PROBLEM),
    )
    work = WholeColumns(
        table, figures, figures.add("The rules hold", HAS_TENDER & (of_the_rules == ""))
    )
    terms, unmet = (
        _terms(work, judged, facts),
        _of_each_bid(
            work, marks.owner, (marks.requirement > 0) * marks.says_no, "Requirements not met"
        ),
    )
    is_rejected = _of_each_bid(work, queries.owner, queries.excludes, "Rejections") > 0
    contract, is_priced, differs = _contract(work, judged, facts, lists, marks, optional_years)
    bid = _bid_facts(work, judged, facts, (unmet > 0) | is_rejected, differs)
    offers = _offers(work, judged, bid, contract, unmet, is_rejected)
    contract_value = work.column("Contract value", contract.present_value())
    admission = admitted(work, terms, offers)
    measured, is_known = _criterion_figures(work, criteria, marks, judged, offers)
    gaps = _gaps(work, lists, marks, bid, admission, is_known)
    gaps += other_tests(work, judged, criteria, admission, offers, facts)
    of_the_bids = _first_of(
        work,
        "Problem with the bids",
        marks.problem(_panel(judged)),
        queries.problem(),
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
        scoring,
    )


def _first_of(work: WholeColumns, heading: str, *problems: Cell) -> Cell:
    """The first of these problems that is not empty text."""
    cells = [work.figure(f"{heading}: candidate", problem) for problem in problems]
    return work.figures.first_true(heading, [(cell, cell != "") for cell in cells])[1]


def _facts(
    work: WholeColumns, lists: Lists, criteria: Criteria, required: Cell, judged: Judged
) -> TenderFacts:
    given, typed, truth = judged.given, judged.basis.typed, judged.given.study.truth
    weight = xl.SUM(criteria.numbers["weight"]) + given.number("tender.price_weight")
    has_gates = given.has("tender.min_detection") | given.has("tender.max_false_alarms_per_day")
    key = "tender.detect_within_seconds"
    allowed = xl.IF(
        given.has(key), given.number(key), Tender.model_fields["detect_within_seconds"].default
    )
    repeats = lists.requirements.repeats(required)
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


def _count_in(text: Cell, sign: str) -> Cell:
    return xl.LEN(text) - xl.LEN(xl.SUBSTITUTE(text, sign, ""))


def _panel(judged: Judged) -> Cell:
    """How many evaluators the rules name."""
    names = xl.TRIM(joined(judged.basis.typed["tender.panel"], ""))
    return (
        _count_in(names, layout.LIST_SEPARATOR)
        + (names != "")
        - (xl.RIGHT(names, 1) == layout.LIST_SEPARATOR)
    )


def _optional_years(work: WholeColumns, judged: Judged) -> tuple[Cell, Cell]:
    """The sum of such text as 1+1, and whether the text is of another form."""
    typed = xl.SUBSTITUTE(joined(judged.basis.typed["tender.optional_years"], ""), " ", "")
    text = work.figure("Optional years, as typed", xl.SUBSTITUTE(typed, ";", "+"))
    counts = {digit: _count_in(text, str(digit)) for digit in range(1, 10)}
    digits = work.figure("Extensions", reduce(add, counts.values()))
    is_right = (xl.LEN(text) == 2 * digits - 1) & (_count_in(text, "+") == digits - 1)
    years = work.figure("Optional years", reduce(add, (n * count for n, count in counts.items())))
    return years, (text != "") & ~is_right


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


def _of_each_bid(work: WholeColumns, owners: Cell, values: Cell, heading: str) -> Cell:
    """Add a column with the sum of a list's values for each option."""
    return work.column(heading, product(work.table["row"].spread == across(owners), values))


def _contract(
    work: WholeColumns,
    judged: Judged,
    facts: TenderFacts,
    lists: Lists,
    marks: Marks,
    optional_years: Cell,
) -> tuple[Contract, Cell, Cell]:
    """Each bid's contract, whether it has a price, and whether one that is typed is amiss."""
    typed = {
        paid: judged.detectors[f"detector.{key}"].spread
        for paid, key in ((Paid.YEARLY, "annual_price"), (Paid.ONCE, "setup_cost"))
    }
    sums = {p: _of_each_bid(work, marks.owner, marks.prices[p], f"Items paid {p}") for p in typed}
    priced = _of_each_bid(work, marks.owner, marks.has_price, "Items priced")
    has_all = facts.has_a_schedule * (
        priced >= work.figure("Items", work.count(lists.items.is_used))
    )
    is_priced = work.column("Has a price", 1 * (has_all + (typed[Paid.YEARLY] != "") > 0))
    price, setup = (
        work.column(f"Paid {paid}", is_priced * xl.IF(has_all > 0, sums[paid], as_number(cells)))
        for paid, cells in typed.items()
    )
    gaps = ((cells != "") * (as_number(cells) - sums[paid]) for paid, cells in typed.items())
    differs = work.column(
        "Differs from its schedule", has_all * reduce(add, (gap**2 for gap in gaps)) >= 0.005**2
    )
    rise = work.column(
        "Yearly rise", as_number(judged.detectors["detector.price_escalation"].spread)
    )
    years = work.figure(
        "Years priced", judged.given.number("environment.contract_years") + optional_years
    )
    return Contract(price, setup, years, rise), is_priced, differs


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
    unmet: Cell,
    is_rejected: Cell,
) -> Offers:
    """What the gates need to know of each bid."""
    options, given, clean = judged.options, judged.given, judged.basis.assumed.exposure.clean
    traffic: Cell = clean
    for key in ("environment.events_per_day", "tender.clean_events_per_day"):
        traffic = xl.IF(given.has(key), given.number(key), traffic)
    scale = work.figure("Published traffic, against yours", traffic / clean)
    noise = as_number(options["noise"].spread) * xl.IF(options["is_by_event"].spread == 1, scale, 1)
    is_measurable = options["is_measurable"].spread
    return Offers(
        is_a_bid=bid.is_a_bid,
        present_value=work.column(
            "Present value", contract.present_value(given.number("environment.discount_rate"))
        ),
        unmet=unmet,
        is_rejected=is_rejected,
        is_tested=work.column("Was tested", options["is_tested"].spread & ~bid.is_untested),
        has_detection=work.column(
            "Has attacks", is_measurable | (as_number(options["tried"].spread) > 0)
        ),
        detection=work.column("Share caught", as_number(options["detection"].spread)),
        has_false_alarms=is_measurable,
        false_alarms=work.column("False alarms a day", noise),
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
        name = Cell(xl.INDEX(next(iter(listing.cells.values())), at).text)
        text = work.figure("The message", xl.SUBSTITUTE(f" {message}", "{name}", name))
        cases.append((text, count > 0))
    cases.insert(2, (f" {tender_refusals.INCOMPLETE_TEST}", admission.is_incomplete))
    return cases


def _bid_problem(
    work: WholeColumns, judged: Judged, bid: BidFacts, gaps: list[tuple[Cell | str, Cell]]
) -> Cell:
    unread = f" has a response form, which needs Python. {RUN_REPORT}."
    cases = [
        (unread, judged.given.at_once.has("detector.response")),
        *((worded(rule), rule.applies(bid)) for rule in tender_refusals.OF_A_BID),
        *gaps,
    ]
    messages = work.first_message("Refusal", cases)
    at = work.figure("First bid with a problem", position(messages != ""))
    return xl.IF(at > 0, joined(judged.detectors["label"].of(at), xl.INDEX(messages, at)), "")


def _criterion_figures(
    work: WholeColumns, criteria: Criteria, marks: Marks, judged: Judged, offers: Offers
) -> Known:
    """Each bid's figures, and whether each is known, with a column for each criterion."""
    options, row, numbers = judged.options, work.table["row"].spread, criteria.listing.row
    is_overall = criteria.category == ""
    has_figures = 1 * options["is_measurable"].spread
    # What Python read from files holds only at the threshold that it read them with.
    stands = 1 * options["Stands as stored"].spread

    def column(key: str) -> Cell:
        return xl.IF(has_figures > 0, as_number(options[key].spread), 0)

    def marked(cells: Cell) -> Cell:
        return marks.by_bid(row, marks.criterion, numbers, cells)

    sources: list[tuple[Cell, Known]] = [
        (~criteria.has("measure"), (marked(marks.mark), marked(marks.has_mark))),
        (
            criteria.measures(Measure.DETECTION) & is_overall,
            (offers.detection, 1 * offers.has_detection),
        ),
        (~is_overall, _by_kind(work, criteria, judged)),
        (
            criteria.measures(Measure.FALSE_ALARMS_PER_DAY),
            (offers.false_alarms, has_figures * judged.basis.assumed.has_time),
        ),
        (criteria.measures(Measure.CID), (column("cid"), has_figures)),
    ]
    sources += [(criteria.measures(m), known) for m, known in blocking(work, judged).items()]
    if judged.stored.read:
        delay = work.table.add("Median seconds to detect", judged.stored.of("delay"))
        has_log = work.column("Has a log", stands * judged.given.at_once.has("detector.alerts"))
        sources.append((criteria.measures(Measure.SECONDS_TO_DETECT), (delay.spread, has_log)))
        figure, is_known = _stored_kinds(work, criteria, judged)
        sources.append((~is_overall, (figure, stands * is_known)))
    figure, is_known = (
        work.columns(
            [f"{heading} criterion {n}" for n in range(1, criteria.listing.table.rows + 1)],
            reduce(add, (across(1 * applies) * known[part] for applies, known in sources)),
        )
        for part, heading in enumerate(("Figure or mark on", "Is known on"))
    )
    return figure, is_known


def _by_kind(work: WholeColumns, criteria: Criteria, judged: Judged) -> Known:
    """Each bid's detection of each criterion's kind of attack, from the Attacks sheet."""
    row, kinds = work.table["row"], judged.kinds
    rates, owners = kinds.rates.spreading, row.spread == across(row.rows(1, work.table.rows - 1))
    # A kind's key is its name, as it is matched, after a sign that makes it text.
    keys = kinds.names.table["Kind"].spread
    is_meant = keys == across(joined("=", criteria.category))
    figure, is_known = (
        product(owners, product(across(cells), is_meant))
        for cells in (as_number(rates), rates != "")
    )
    return figure, is_known


def _stored_kinds(work: WholeColumns, criteria: Criteria, judged: Judged) -> Known:
    """Each bid's detection of each criterion's kind of attack, from files that Python read."""
    rows = [
        (_matched(detector.name), _matched(kind.name), kind.detection)
        for detector, found in judged.stored.read
        for kind in found.categories
    ]
    # Two empty rows keep each column a range.
    rows += [("", "", 0.0)] * 2
    table = Grid(work.table.sheet, TOP + work.table.rows + 2, len(rows), work.table.left)
    name, kind, rate = (
        table.values(heading, [each[at] for each in rows]).spread
        for at, heading in enumerate(("Detector", "Kind of attack", "Share caught"))
    )
    owners = judged.detectors["key"].spread == across(joined(name, ""))
    is_meant = (joined(kind, "").spreading == across(criteria.category)) * (kind != "")
    return product(owners, is_meant * rate), product(owners, is_meant)


def _matched(name: str) -> str:
    """A name as `texts.folded` gives it in a cell."""
    return names.folded(name).replace("_", " ")
