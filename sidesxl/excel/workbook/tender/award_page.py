"""Tender: the award, each bid's gates and present value, and its points on each criterion."""

from sidesxl.excel.formula.cell import Cell, first_of, joined, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import ACCENT, REVERSED, RULED_ROW, SOFT
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.tender.scoring import IS_SCORED, TenderCells
from sidesxl.excel.workbook.tender.whole_columns import across, as_number, product
from sidesxl.excel.workbook.texts import in_currency, money
from sidesxl.excel.workbook.workings.frame import FAR, FRESH, HAS_TENDER, KEPT, TENDER_PROBLEM, pick
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.model.tender import MAX_CRITERIA
from sidesxl.readers.study import layout
from sidesxl.tender.pages.words import EXCLUSIONS, HEADLINES, SENTENCES, TIE_RULE, TIED, WINS
from sidesxl.tender.records import AwardOutcome, TenderResult
from sidesxl.tender.scoring import in_hundredths

_TOP = 12
_FIRST_CRITERION = 8
_LAST = _FIRST_CRITERION + MAX_CRITERIA - 1
_ACROSS = (1, 12)
_NO_TENDER = (
    f"For a tender, fill in {layout.RULES}, {layout.CRITERIA} and {layout.MARKS}. The detectors on "
    f"{layout.START} are its bids."
)


def tender_sheet(tendered: TenderCells, judged: Judged, values: StudyValues) -> Sheet:
    """The sheet Tender: the award, a table of points, and the figures that earned them."""
    sheet = Sheet(layout.TENDER, "Who wins the tender?", tab=ACCENT)
    sheet.put(2, 1, joined(judged.basis.typed["tender.name"], ""), "note")
    headline, sentence = _words(tendered, judged)
    sheet.put_across(4, _ACROSS, headline, "headline tint indent")
    sheet.put_across(5, _ACROSS, sentence, "lead tint indent")
    sheet.names |= {"award_status": sheet.ref(4, 1).text, "award": sheet.ref(5, 1).text}
    sheet.highlight(
        sheet.ref(4, 1, 6, _ACROSS[1]), HAS_TENDER & ~IS_SCORED, {"bg_color": "#fdf0e3"}
    )
    firmness = (
        "Only sidesxl report checks these rules against the pack, and says whether chance, a "
        "weight or a mark could change the award."
    )
    sheet.put_across(6, _ACROSS, _cheaper_bid(tendered, judged), "tint top indent")
    sheet.put_across(7, _ACROSS, f"{TIE_RULE} {firmness}", "note top indent")
    if isinstance(values.result, TenderResult) and not values.is_blank:
        award = values.result.tender
        fingerprint = f"Fingerprint of the rules: {award.fingerprint}"
        sheet.put(8, 1, xl.IF(FRESH, fingerprint, ""), "note indent")

    order = _order(tendered, judged)
    second = _TOP + order.rows + 4
    is_admitted = order["is_admitted"].spread

    def by_criterion(top: int, title: str, matrix: Cell, style: str) -> None:
        names = across(tendered.criteria.listing.cells["name"])
        sheet.put(top - 3, 1, title, "lead")
        area = sheet.put_array(
            top - 1, _FIRST_CRITERION, (1, MAX_CRITERIA), names, "wrap right bold"
        )
        sheet.highlight(area, Cell(f"H{top - 1}") != "", REVERSED)
        shown = _sorted(order, tendered, matrix, is_admitted * (names != ""))
        size = (order.rows, MAX_CRITERIA)
        sheet.put_array(top, _FIRST_CRITERION, size, shown, style)
        sheet.heights(46, start=top - 1)

    _points(sheet, tendered, order)
    first, *_, last = (column.text for column in tendered.scoring.points)
    points = Cell(f"{first.partition(':')[0]}:{last.partition(':')[2]}")
    by_criterion(_TOP, "Points", points, "hundredths")
    _figures(sheet, second, tendered, judged, order)
    by_criterion(second, "The figures and marks that earned them", tendered.figures, "measured")
    sheet.widths(5.5, 30, 22, 14, 14, 13, 8, *[11] * MAX_CRITERIA)
    sheet.heights(26, 15, 6, 24, 36, 31, 28, 15)
    _set_pages(sheet, second, order.rows)
    return sheet


def _set_pages(sheet: Sheet, second: int, room: int) -> None:
    """Break the pages after five criteria, since twelve on one would be too small to read."""
    sheet.call("print_area", 0, 0, second + room - 2, _LAST - 1)
    sheet.call("set_print_scale", 72)
    sheet.call("set_v_pagebreaks", [_ACROSS[1]])
    sheet.call("set_h_pagebreaks", [second - 4])
    sheet.call("repeat_columns", 0, 1)


def _cheaper_bid(tendered: TenderCells, judged: Judged) -> Cell:
    """A sentence, if another admitted bid would cost less in all than the winner."""
    work, winner = tendered.work, tendered.scoring.leader
    is_compared = tendered.admission.is_admitted & tendered.offers.is_tested
    cost = as_number(judged.prices.costing.cost.spread)
    cost = work.column("Cost a year, if admitted and tested", xl.IF(is_compared, cost, FAR))
    least = work.figure("The least of those", work.least(cost))
    cheapest = work.figure("The bid that has it: no.", work.first(cost == least))
    more = work.figure("The winner costs more by", xl.INDEX(cost, winner + 1) - least)
    sentence = joined(
        "With attacks and analysts' time counted, ",
        pick(judged.detectors["label"], cheapest),
        " would cost an estimated ",
        money(more),
        " a year less. That does not change the award. The sheet Result compares those costs.",
    )
    is_won = tendered.scoring.outcome != str(AwardOutcome.TIE)
    applies = judged.basis.assumed.has_money & is_won & (more > 0) & (more < FAR / 2)
    return work.figure("A cheaper bid, in words", xl.IF(applies, sentence, ""))


def _words(tendered: TenderCells, judged: Judged) -> tuple[Cell, Cell]:
    """The award's headline and its sentence, or why there is no award yet."""
    work, scoring = tendered.work, tendered.scoring
    work.figures.add("Outcome, for programs", scoring.outcome, "award_outcome")

    def chosen(texts: dict[AwardOutcome, str]) -> Cell:
        return first_of(*((scoring.outcome == str(key), text) for key, text in texts.items()))

    total = xl.FIXED(in_hundredths(xl.INDEX(scoring.total, scoring.leader + 1)) / 100, 2)
    sentence = xl.SUBSTITUTE(work.figure("Its words", chosen(SENTENCES)), "{total}", total)
    sentence = xl.SUBSTITUTE(sentence, "{winner}", pick(judged.detectors["label"], scoring.leader))
    waiting = xl.IF(HAS_TENDER, "No award yet", "No tender")
    return (
        xl.IF(IS_SCORED, work.figure("Headline", chosen(HEADLINES)), waiting),
        xl.IF(
            IS_SCORED,
            work.figure("Sentence", sentence),
            xl.IF(HAS_TENDER, TENDER_PROBLEM, _NO_TENDER),
        ),
    )


def _order(tendered: TenderCells, judged: Judged) -> Grid:
    """Add a table to Scoring with the bids by rank, and then the excluded ones."""
    work, scoring, admission = tendered.work, tendered.scoring, tendered.admission
    is_a_bid, row = tendered.offers.is_a_bid, work.table["row"].spread
    group = xl.IF(admission.is_admitted, scoring.rank, 100 + 100 * ~is_a_bid)
    place = work.column("Place on the page", work.rank(work.column("Group", group), row))
    first = xl.IF(scoring.outcome == str(AwardOutcome.TIE), TIED, WINS)
    cases = [(EXCLUSIONS[gate], fails) for gate, fails in admission.fails.items()]
    findings = work.first_message("Finding", [*cases, (first, scoring.rank == 1)])

    table = Grid(work.table.sheet, work.table.top, work.table.rows - 1, work.table.next_column + 1)
    number = table.values("Place", range(1, table.rows + 1))
    listed = table.where(IS_SCORED, 0)
    is_there = number.spread == across(place)
    option = listed.add_at_once("Bid: no.", product(is_there, row * is_a_bid), key="option")
    listed.add_at_once("Is admitted", product(is_there, admission.is_admitted), key="is_admitted")
    table.where(option > 0).add("Name", pick(judged.detectors["label"], option), key="name")
    table.where(option > 0).add("Finding", xl.INDEX(findings, option + 1), key="finding")
    return table


def _sorted(order: Grid, tendered: TenderCells, column: Cell, where: Cell) -> Cell:
    """Numbers with a row for each option, in the page's order. Empty unless `where` is above 0."""
    chosen = order["option"].spread == across(tendered.work.table["row"].spread)
    return xl.IF(IS_SCORED, xl.IF(where > 0, product(chosen, column), ""), "")


def _table(sheet: Sheet, top: int, order: Grid, tendered: TenderCells) -> Grid:
    table = Grid(sheet, top, order.rows)
    rank = _sorted(order, tendered, tendered.scoring.rank, order["is_admitted"].spread)
    first = table.add_at_once("Rank", rank, "centre")
    table.add_at_once("Bid", order["name"].all, "left shrink")
    rows = sheet.ref(top, 1, top + order.rows - 1, _LAST)
    is_ruled = (table["Bid"].first != "") & (Cell(f"A${top - 1}") != "")
    sheet.highlight(rows, is_ruled & (first.first == 1), RULED_ROW | {"bold": True})
    sheet.highlight(rows, is_ruled, RULED_ROW)
    return table


def _points(sheet: Sheet, tendered: TenderCells, order: Grid) -> None:
    table, scoring = _table(sheet, _TOP, order, tendered), tendered.scoring
    is_a_bid, is_admitted = order["option"].spread, order["is_admitted"].spread
    is_priced = xl.IF(_sorted(order, tendered, tendered.is_priced, is_a_bid) == 1, 1, 0)
    table.add_at_once("Finding", order["finding"].all, "left")
    for heading, column, where, style in (
        ("Contract value", tendered.contract_value, is_priced, "money"),
        ("Present value", tendered.offers.present_value, is_priced, "money"),
        ("Total", scoring.total, is_admitted, "hundredths bold"),
        ("Price", scoring.price_points, is_admitted, "hundredths"),
    ):
        title = in_currency(heading) if style == "money" else f"{heading} points"
        table.add_at_once(title, _sorted(order, tendered, column, where), style, heading)
    out_of = f"hundredths {SOFT}"
    sheet.put(_TOP - 2, table["Present value"].number, xl.IF(IS_SCORED, "Out of", ""), out_of)
    sheet.put(_TOP - 2, table["Total"].number, xl.IF(IS_SCORED, 100, ""), out_of)
    sheet.put(
        _TOP - 2, table["Price"].number, xl.IF(IS_SCORED, tendered.terms.price_points, ""), out_of
    )
    worth = xl.IF(IS_SCORED, across(xl.IF(tendered.worth > 0, tendered.worth, "")), "")
    sheet.put_array(_TOP - 2, _FIRST_CRITERION, (1, MAX_CRITERIA), worth, out_of)


def _figures(sheet: Sheet, top: int, tendered: TenderCells, judged: Judged, order: Grid) -> None:
    table = _table(sheet, top, order, tendered)
    offers, is_a_bid = tendered.offers, order["option"].spread

    def column(cells: Cell) -> Cell:
        return _sorted(order, tendered, cells, is_a_bid)

    near = xl.IF(column(tendered.is_near_a_gate) == 1, "Near a gate", "")
    table.add_at_once("Could chance matter?", near, "left")
    was_tested = xl.IF(column(offers.is_tested) == 1, 1, 0)
    has_days = was_tested * xl.IF(column(offers.has_false_alarms) == 1, 1, 0)
    table.add_at_once(
        "Attacks caught", _sorted(order, tendered, offers.detection, was_tested), "share"
    )
    table.add_at_once(
        "False alarms a day", _sorted(order, tendered, offers.false_alarms, has_days), "figure"
    )
    table.add_at_once("Requirements not met", column(offers.unmet), "money")
    cid = xl.IF(offers.has_false_alarms, as_number(judged.options["cid"].spread), 0)
    # Where a detector stays, the workings have only the C_ID of the two together.
    cid = _sorted(order, tendered, cid, was_tested * (KEPT == 0))
    table.add_at_once("C_ID", cid, "hundredths")
