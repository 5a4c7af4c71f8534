"""What `sidesxl report` does differently for a tender, or for one bidder."""

from sidesxl.cli.console import print_table
from sidesxl.model.result import Result
from sidesxl.present.document import Document
from sidesxl.tender.bidder_records import Debrief, Disclosure, Letter
from sidesxl.tender.debrief import debrief_of
from sidesxl.tender.letter import letter_of
from sidesxl.tender.pages import award_sentences, award_tables
from sidesxl.tender.pages.debrief import debrief_document, debrief_sentence
from sidesxl.tender.pages.letter import OUTCOMES, letter_document, withholds_points
from sidesxl.tender.records import Award, TenderResult


def print_award(result: Result, award: Award) -> None:
    """Page 1 of the award report, for the terminal."""
    print(award_sentences.verdict(award), award_sentences.advice(result, award), sep="\n")
    print_table(award_tables.summary(result, award))
    for question, answer in award_sentences.will_it_stand(result, award):
        print(f"{question}: {answer}")
    for caveat in award_sentences.caveats(result, award):
        print(f"Bear in mind: {caveat}")
    print(f"Fingerprint of the rules: {award.fingerprint}")


def for_a_bidder(
    result: Result, bidder: str, name_winner: bool, price_points: bool
) -> tuple[Debrief | Letter, Document, list[str]]:
    """What it may be told, as a record and as a document, and what to tell the buyer."""
    paper, award = (
        result.study.report.paper,
        result.tender if isinstance(result, TenderResult) else None,
    )
    if not (award and any(bid.name == bidder for bid in award.bids)):
        own = debrief_of(result, bidder)
        return own, debrief_document(own, paper), [debrief_sentence(own)]
    letter = letter_of(result, award, bidder, Disclosure(name_winner, price_points))
    lines = [f"To {bidder}: {OUTCOMES[letter.placing]}"]
    if withholds_points(letter):
        lines.append(
            "The letter withholds points that would give away another bid's price. "
            "--price-points shows them."
        )
    return letter, letter_document(letter, paper), lines
