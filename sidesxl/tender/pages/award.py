"""The award: the record that the buyer signs. It holds every bid, and none of the buyer's costs."""

from datetime import date

from sidesxl import __version__
from sidesxl.model.tender import Criterion
from sidesxl.present.document import (
    Blocks,
    Bullets,
    Document,
    Facts,
    FactsLayout,
    Heading,
    Paragraph,
    Section,
    Signatures,
    SmallPrint,
    Span,
    Tone,
    VerdictBox,
    blocks,
    joined,
)
from sidesxl.present.sections.inputs import files_table, rows_table
from sidesxl.present.sections.summary import MOST_ROOMY_ROWS
from sidesxl.tender.pages import award_tables
from sidesxl.tender.pages.record_of_test import record_of_test
from sidesxl.tender.pages.rules import counting_rules, fingerprint_note, rule_blocks
from sidesxl.tender.pages.tally import of_each_bid, uncounted, unrecorded
from sidesxl.tender.pages.words import HEADLINES, SENTENCES, points, when
from sidesxl.tender.records import Award, AwardOutcome, TenderResult
from sidesxl.text.figures import counted, day, listed, money


def award_document(result: TenderResult) -> Document:
    """The award on page 1, and the sections that bear it out."""
    award, rules = result.tender, result.tender.rules
    queries = (award_tables.clarifications(bid.name, bid.clarifications) for bid in award.ranked)
    prices = blocks(*award_tables.unit_prices(result, award), *award_tables.cash(result, award))
    counting = counting_rules(rules) if rules.tender.needs_a_test else None
    made = SmallPrint(f"Made by sidesxl {__version__} from these files.")
    files = blocks(made, files_table(result.inputs), rows_table(result.rows))
    sections = (
        _gates(award),
        Section("clarifications", "Clarifications", blocks(*queries)),
        _scores(result, award),
        Section("prices", "The prices", prices),
        Section("tests", "The test", record_of_test(result), is_dense=True),
        Section("rules", "The rules", blocks(*rule_blocks(rules), counting)),
        Section("inputs", "The files", files, is_dense=True),
    )
    return Document(
        result.study.title,
        f"Record of the award · {day(date.today())}",
        _first_page(result, award),
        tuple(section for section in sections if section.blocks),
        result.study.report,
        has_contents=True,
    )


def verdict(award: Award) -> str:
    """Who wins, or why nobody does."""
    first = next(iter(award.admitted), None)
    total = points(first.total) if first else ""
    return SENTENCES[award.outcome].format(winner=award.award, total=total)


def commitment(award: Award) -> str:
    """What the award commits the buyer to, and who comes next."""
    if award.outcome is AwardOutcome.NONE_ADMITTED:
        return "The reasons for each exclusion are under “The gates”."
    if award.outcome is AwardOutcome.TIE:
        return f"They are {listed((b.name for b in award.admitted if b.rank == 1), 20)}."
    (winner, *others), rules = award.admitted, award.rules

    def paid(years: int) -> str:
        total = money(round(sum(winner.payments[:years])), rules.currency)
        return f"{total} over {counted(years, 'year')}"

    extended = f", or {paid(rules.years)} if every option is taken" * bool(rules.tender.extensions)
    return joined(
        f"The contract would pay it {paid(rules.contract_years)}{extended}.",
        f"{others[0].name} is second, with {points(others[0].total)} points." if others else None,
    )


def _first_page(result: TenderResult, award: Award) -> Section:
    tender = result.study.tender
    assert tender
    winner = next((each for each in result.study.listed if each.name == award.award), None)
    queried = [bid.name for bid in award.ranked if bid.clarifications]
    others = [each.name for each in result.study.listed if each.name not in award.ranks]
    evaluators = max((len(own) for bid in award.admitted for own in bid.marks.values()), default=0)
    facts = {
        "Tender": tender.name,
        "Buyer": tender.buyer,
        "Winner": winner and ", ".join(filter(None, (winner.legal_name, winner.address))),
        "Bids": f"{len(award.bids)} counted, and {len(award.admitted)} admitted",
        "Forms read": str(len(result.study.responses)),
        "Forms of no bid": listed(award.unlinked_forms, len(award.unlinked_forms)),
        "Not counted as bids": listed(others, len(others)),
        "Clarified": listed(queried, len(queried)),
        "Panel": listed(tender.panel, len(tender.panel)),
        "Marks counted": f"Those of {counted(evaluators, 'evaluator')}" if evaluators else None,
        "Standstill ends": tender.standstill_ends and when(tender.standstill_ends),
    }
    remarks = (of_each_bid(remark, award.ranked) for remark in (uncounted, unrecorded))
    content = blocks(
        VerdictBox(
            HEADLINES[award.outcome],
            verdict(award),
            (Paragraph(commitment(award)),),
            Tone.PLAIN if award.award else Tone.DOUBTFUL,
        ),
        award_tables.summary(result, award),
        *map(Paragraph, filter(None, remarks)),
        Facts(tuple((label, text) for label, text in facts.items() if text), FactsLayout.TERMS),
        Heading("Approval"),
        Signatures(("Chair of the panel: name", "Signature", "Date")),
        Signatures(("Approved for the buyer: name", "Signature", "Date")),
        fingerprint_note(award.rules, award.checked_against),
    )
    return Section("award", "", content, is_dense=len(award.bids) > MOST_ROOMY_ROWS)


def _gates(award: Award) -> Section:
    required = award.rules.tender.requirements
    excluded = (
        (Span(f"{bid.name}: "), joined(*bid.excluded)) for bid in award.bids if bid.excluded
    )
    remarks = (
        (Span(f"{bid.name}, on “{name}”: "), reason)
        for bid in award.ranked
        for name, reason in bid.reasons.items()
        if name in required
    )
    content = blocks(
        *award_tables.gates(award),
        Bullets(tuple(excluded), "Excluded"),
        Bullets(tuple(remarks), "The panel's reasons"),
    )
    return Section("gates", "The gates", content)


def _scores(result: TenderResult, award: Award) -> Section:
    tender = result.study.tender
    assert tender
    if not award.admitted:
        return Section("scores", "The scores", ())
    content = blocks(
        Section("points", "", blocks(*award_tables.scores(tender, award))),
        *(block for each in tender.criterion for block in _marking(each, award, tender.panel)),
    )
    return Section("scores", "The scores", content)


def _marking(criterion: Criterion, award: Award, panel: tuple[str, ...]) -> Blocks:
    name = criterion.name
    items = tuple(
        (Span(f"{b.name}: "), b.reasons[name]) for b in award.admitted if name in b.reasons
    )
    # A single mark is in the table of figures already.
    if not any(name in bid.moderated or bid.marks.get(name, ())[1:] for bid in award.admitted):
        return blocks(Bullets(items, f"The panel's reasons: {name}"))
    return blocks(award_tables.marks(criterion, award, panel), Bullets(items))
