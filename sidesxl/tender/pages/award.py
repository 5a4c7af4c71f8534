"""Page 1 of a tender's report, and the sections that bear it out."""

from sidesxl.model.result import Result
from sidesxl.model.tender import Criterion, Measure, Tender
from sidesxl.present import sentences
from sidesxl.present.caveats import caveats
from sidesxl.present.document import (
    Bullets,
    Caveat,
    Facts,
    FactsLayout,
    Figure,
    Heading,
    Paragraph,
    Section,
    SideBySide,
    SmallPrint,
    Span,
    Together,
    Tone,
    VerdictBox,
    blocks,
    joined,
)
from sidesxl.present.sections.summary import HOW_TO_READ_INTERVALS, MOST_ROOMY_ROWS, assumptions
from sidesxl.tender.pages import award_sentences, award_tables
from sidesxl.tender.pages.rules import fingerprint_note, rule_blocks
from sidesxl.tender.pages.words import HEADLINES, shown
from sidesxl.tender.records import Award, TenderResult
from sidesxl.text.figures import percent


def award_pages(result: TenderResult) -> tuple[Section, ...]:
    """Page 1 of a tender's report, and the sections that come before those of any report."""
    award, rules = result.tender, result.tender.rules
    sections = (
        _first_page(result, award),
        _scores(rules.tender, award),
        _firmness(award),
        _cash_and_risk(result, award),
        Section("rules", "The rules", (fingerprint_note(award.fingerprint), *rule_blocks(rules))),
    )
    return tuple(section for section in sections if section.blocks)


def _first_page(result: Result, award: Award) -> Section:
    """The award, the bids side by side, and whether the award will stand."""
    is_firm = award.award and not award.firmness.sampling_could_change_it
    answers = award_sentences.will_it_stand(result, award)
    chart = award_tables.value_map(result, award)
    main, *others = award_sentences.caveats(result, award)
    content = blocks(
        VerdictBox(
            HEADLINES[award.outcome],
            award_sentences.verdict(award),
            (Paragraph(award_sentences.advice(result, award)),),
            Tone.PLAIN if is_firm else Tone.DOUBTFUL,
        ),
        award_tables.summary(result, award),
        _how_to_read(result, award),
        Heading("Will it stand?") if answers else None,
        Facts(tuple(answers), FactsLayout.TERMS) if answers else None,
        Figure((chart,), _map_note(chart.limit)) if chart else None,
        Caveat("Bear in mind", joined(main, *others)),
        fingerprint_note(award.fingerprint),
    )
    return Section("award", "", content, is_dense=len(award.bids) > MOST_ROOMY_ROWS)


def _how_to_read(result: Result, award: Award) -> SmallPrint:
    bidders = {bid.name for bid in award.bids}
    is_tested = any(each.tested for each in result.detectors if each.name in bidders)
    of_the_tests = (
        HOW_TO_READ_INTERVALS,
        "Gates and points use the figures as measured.",
        sentences.capability_note(result.study),
        None if award.rules.tender.measures(Measure.CID) else "C_ID earns no points.",
    )
    present_value = "The present value is all that the contract would pay, in today's money."
    return SmallPrint(joined(present_value, *(of_the_tests if is_tested else ())))


def _map_note(gate: float | None) -> str:
    return joined(
        "Each bid has its number from the table, and its upright line is a 95% interval.",
        f"The dashed line is the gate: a bid must catch {percent(gate)}." if gate else None,
    )


def _scores(tender: Tender, award: Award) -> Section:
    excluded = (
        joined(f"{bid.name}:", *bid.excluded, *map(bid.reasons.get, tender.requirements))
        for bid in award.bids
        if bid.excluded
    )
    scores = blocks(Bullets(tuple(excluded), "Excluded"), *award_tables.scores(tender, award))
    content = blocks(
        Section("points", "", scores, in_memo=True),
        *(_reasons(criterion, award) for criterion in tender.criterion),
    )
    return Section("scores", "The scores", content)


def _reasons(criterion: Criterion, award: Award) -> Bullets:
    name = criterion.name
    items = (
        (Span(f"{bid.name}, {shown(criterion, bid.figures[name].value)}: "), bid.reasons[name])
        for bid in award.admitted
        if name in bid.reasons
    )
    return Bullets(tuple(items), f"The panel's reasons: {name}")


def _firmness(award: Award) -> Section:
    near = (award_sentences.near_gate(b.name, each) for b in award.ranked for each in b.near_gates)
    content = blocks(
        award_tables.leads(award),
        Bullets(tuple(near), "Bids near a gate"),
        award_tables.weight_changes(award),
        award_tables.mark_changes(award),
    )
    return Section("firmness", "What could change the award", content)


def _cash_and_risk(result: Result, award: Award) -> Section:
    first, *more = award_tables.cash(result, award)
    opening = Paragraph(
        "The points for price count only the cash that you would pay. The losses and the "
        "analysts' work are estimates, from the tests and your own assumptions. They earn no "
        "points, and bidders are not told them."
    )
    amounts = blocks(Together((opening, first)), *more, award_tables.risk(result, award))
    content = blocks(
        Section("money", "", amounts, in_memo=True),
        SideBySide(
            blocks(Heading("What you assumed"), Facts(tuple(assumptions(result)))),
            blocks(Bullets(tuple(caveats(result)), "Bear in mind")),
        ),
    )
    return Section("cash", "Cash and risk", content)
