"""What bidders are told before they bid."""

from dataclasses import replace

from sidesxl.model.study import ReportOptions
from sidesxl.present.document import (
    Blocks,
    Bullets,
    Document,
    Emphasis,
    Facts,
    FactsLayout,
    Heading,
    Paragraph,
    Section,
    Span,
    blocks,
    joined,
)
from sidesxl.present.table import Layout, Table, column
from sidesxl.tender.form_questions import (
    ADDRESSEE,
    CLAIMS,
    prices_of,
    requirements_of,
    written_answers_of,
)
from sidesxl.tender.pages.rules import counting_rules, rule_blocks
from sidesxl.tender.pages.words import when
from sidesxl.tender.plan import planned_test
from sidesxl.tender.published import FORM_FILE, RULES_FILE, PublishedRules
from sidesxl.text.figures import counted

_LINE, _ROOM = 60, 1800
"""In characters: what a further line takes up, and what page 1 has room for."""


def pack_document(rules: PublishedRules, paper: str) -> Document:
    """The rules for bidders. They carry no date, so the same rules always read the same."""
    tender = rules.tender
    opening = Paragraph(
        "This document gives the rules by which bids will be scored. They are fixed before any "
        "bid is opened."
    )
    notice = {
        "Bids are due by": tender.deadline and when(tender.deadline),
        "Contact": tender.contact,
    }
    given = tuple((label, text) for label, text in notice.items() if text)
    scoring = rule_blocks(rules)
    texts = (
        *tender.requirements,
        *(item.name for item in tender.item),
        *(each.description or "" for each in tender.criterion),
    )
    # Page 1 shrinks its type to fit, so long rules get pages of their own.
    is_long = sum(len(text) + _LINE for text in texts) > _ROOM
    content = blocks(
        opening,
        Facts(given, FactsLayout.TERMS) if given else None,
        *(() if is_long else scoring),
        *_fingerprint(rules),
    )
    sections = (
        Section("scoring", "Scoring", scoring) if is_long else None,
        _test(rules),
        _form(rules),
    )
    return Document(
        tender.title,
        "Rules for bidders",
        Section("rules", "", content),
        tuple(section for section in sections if section),
        ReportOptions(paper=paper).model_copy(update={"organisation": tender.buyer}),
    )


def _test(rules: PublishedRules) -> Section | None:
    tender, plan = rules.tender, planned_test(rules.tender)
    if not tender.needs_a_test:
        return None
    content = blocks(
        Paragraph(
            joined(
                f"Every product faces the same {counted(plan.attacks, 'attack')}, each a different "
                f"one. Its false alarms are counted on the same {counted(plan.days, 'day')} of the "
                "buyer's normal traffic.",
                "It runs throughout at one setting, which the bidder names beforehand.",
            )
        ),
        Table.of(
            "Attacks by kind",
            column("Kind", "text", (kind for kind, _ in plan.by_category)),
            column("Attacks", "figure", (count for _, count in plan.by_category)),
            layout=Layout.COMPACT,
        ),
        counting_rules(rules),
        Bullets(plan.sizing, "Why the test is this large"),
    )
    return Section("test", "The test", content)


def _form(rules: PublishedRules) -> Section:
    required = [replace(q, text="Each requirement") for q in requirements_of(rules.tender)]
    questions = (
        *ADDRESSEE,
        *prices_of(rules.tender),
        *required[:1],
        *written_answers_of(rules.tender),
        *CLAIMS,
    )
    currency = rules.currency
    content = blocks(
        Paragraph(
            joined(
                f"Fill in {FORM_FILE} and return it with your bid.",
                f"Give amounts in {currency}." if currency else None,
                "A bid cannot be scored while a required answer is missing. An empty cell is never "
                "taken as a no or as 0.",
                "Add nothing outside the yellow cells, and make your prices cover everything that "
                "you would charge. The buyer will query anything else, and may reject the bid.",
            )
        ),
        Table.of(
            "What the form asks",
            column("Question", "text", (question.text for question in questions)),
            column("How to answer", "text", (question.hint for question in questions)),
            layout=Layout.PROSE,
        ),
    )
    return Section("form", "Your response", content)


def _fingerprint(rules: PublishedRules) -> Blocks:
    return (
        Heading("Fingerprint of the rules"),
        Paragraph((Span(rules.fingerprint, Emphasis.HASH),)),
        Paragraph(
            f"This code is the SHA-256 of the file {RULES_FILE}, which holds these rules. Any "
            "change to a gate, a weight, a formula or what counts as caught would change it. "
            "Your letter will repeat it, so you can see that your bid was judged by these rules."
        ),
    )
