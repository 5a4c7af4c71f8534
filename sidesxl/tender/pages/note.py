"""The note for the buyer alone: whether the award will stand, and what each bid would cost."""

from dataclasses import replace
from datetime import date

from sidesxl.model.result import Result
from sidesxl.present.document import (
    Bullets,
    Document,
    Facts,
    FactsLayout,
    Figure,
    Heading,
    Paragraph,
    Section,
    Tone,
    VerdictBox,
    blocks,
    joined,
)
from sidesxl.present.outline import study_document
from sidesxl.present.sections.summary import MOST_ROOMY_ROWS, assumptions
from sidesxl.tender.pages import award_tables, note_sentences, note_tables
from sidesxl.tender.pages.award import verdict
from sidesxl.tender.records import Award, TenderResult
from sidesxl.text.figures import day, percent

_IN_THE_AWARD = ("inputs", "tests")
"""The sections of any report that the award has in its own words."""


def note_document(result: TenderResult) -> Document:
    """The note, followed by the specialists' sections of any report."""
    award = result.tender
    opening = (_first_page(result, award), _firmness(award), _risk(result, award))
    document = study_document(result, tuple(section for section in opening if section.blocks))
    marking = " · ".join(filter(None, (document.options.classification, "Not for bidders")))
    return replace(
        document,
        kicker=f"Note for the buyer alone · {day(date.today())}",
        options=document.options.model_copy(update={"classification": marking}),
        sections=tuple(each for each in document.sections if each.key not in _IN_THE_AWARD),
    )


def _first_page(result: Result, award: Award) -> Section:
    could_change = award.firmness.sampling_could_change_it
    answers = note_sentences.will_it_stand(result, award)
    chart = note_tables.value_map(result, award)
    scope = joined(
        "Another test of the same products could give a different award." if could_change else None,
        "Nothing here changes the award, which follows the rules alone. This note shows where a "
        "challenge would aim. It holds your own costs, so keep it from bidders.",
    )
    tone = Tone.DOUBTFUL if could_change or not award.award else Tone.PLAIN
    content = blocks(
        VerdictBox("Will it stand?", verdict(award), (Paragraph(scope),), tone),
        Facts(tuple(answers), FactsLayout.TERMS) if answers else None,
        Bullets(tuple(note_sentences.caveats(result, award)), "Bear in mind"),
        award_tables.summary(result, award),
        Figure((chart,), _map_note(chart.limit)) if chart else None,
    )
    return Section("stand", "", content, is_dense=len(award.bids) > MOST_ROOMY_ROWS)


def _map_note(gate: float | None) -> str:
    return joined(
        "Each bid has its number from the table, and its upright line is a 95% interval.",
        f"The dashed line is the gate: a bid must catch {percent(gate)}." if gate else None,
    )


def _firmness(award: Award) -> Section:
    near = (note_sentences.near_gate(b.name, each) for b in award.ranked for each in b.near_gates)
    content = blocks(
        note_tables.leads(award),
        Bullets(tuple(near), "Bids near a gate"),
        note_tables.weight_changes(award),
        note_tables.mark_changes(award),
    )
    return Section("firmness", "What could change the award", content)


def _risk(result: Result, award: Award) -> Section:
    opening = Paragraph(
        "The points for price count only the cash that you would pay. The losses and the "
        "analysts' work are estimates, from the tests and your own assumptions. They earn no "
        "points, and bidders are not told them."
    )
    amounts = blocks(opening, note_tables.risk(result, award))
    content = blocks(
        Section("money", "", amounts),
        Heading("What you assumed"),
        Facts(tuple(assumptions(result))),
    )
    return Section("cash", "Losses and work", content)
