"""sidesxl letters: write to every bidder of a tender."""

import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sidesxl.cli.console import progress
from sidesxl.cli.options import NameWinner, PricePoints, chosen_formats
from sidesxl.errors import InputError, Problems
from sidesxl.files import require_folder

if TYPE_CHECKING:
    from sidesxl.model.result import Result
    from sidesxl.present.document import Document
    from sidesxl.tender.debrief import Debrief
    from sidesxl.tender.letter import Letter
    from sidesxl.tender.records import TenderResult

_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")
"""Names that Windows allows no folder."""


def letters(
    study_file: Annotated[Path, Argument(metavar="STUDY", help="A study with a tender.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="Gets a folder for each bidder.")
    ],
    formats: Annotated[
        str, Option(metavar="LIST", help="Any of pdf, docx, html, xlsx and json, with commas.")
    ] = "pdf,docx",
    name_winner: NameWinner = False,
    price_points: PricePoints = False,
) -> None:
    """Write every bidder's letter, each in a folder of its own. If one is refused, all are.

    Example: sidesxl letters tender.xlsx -o letters
    """
    from sidesxl.cli.outputs import Outputs
    from sidesxl.pipeline import evaluate, load_study
    from sidesxl.tender.records import TenderResult

    wanted, problems, drafts = chosen_formats(formats), Problems(), []
    require_folder(output)
    if not (study := load_study(study_file)).tender:
        raise InputError(f"{study_file.name}: has no tender. Use 'sidesxl report --debrief'.")
    with progress() as advance:
        result = evaluate(study, advance, for_bidders=True)
        assert isinstance(result, TenderResult)
        for bidder, folder in _folders(bid.name for bid in result.tender.bids).items():
            with problems.gathering():
                own, document, lines = for_a_bidder(result, bidder, name_winner, price_points)
                outputs = Outputs(output / folder, wanted, is_full=False)
                write = outputs.drafted_debrief(own, document, result, advance)
                drafts.append((outputs, write, lines))
    problems.raise_any()
    for _, write, lines in drafts:
        print(lines[0], f"Wrote {', '.join(map(str, write()))}", sep="\n")
    remarks = dict.fromkeys(line for *_, lines in drafts for line in lines[1:])
    for line in (*remarks, *_before_sending(result)):
        print(line)
    print("Send each bidder its own folder, and no other.")
    if failure := next((outputs.failure for outputs, *_ in drafts if outputs.failure), None):
        raise failure


def _folders(bidders: Iterable[str]) -> dict[str, str]:
    """For each bidder, a name for its folder that any system allows and no other bidder has."""
    folders: dict[str, str] = {}
    for bidder in bidders:
        name = "-".join(re.findall(r"\w+", bidder))[:60] or "Bidder"
        while _DEVICE.fullmatch(name) or name.casefold() in map(str.casefold, folders.values()):
            name += "_"
        folders[bidder] = name
    return folders


def _before_sending(result: "TenderResult") -> list[str]:
    """What the buyer should know before any letter goes out."""
    tender, award = result.tender.rules.tender, result.tender
    unknown = [b.name for b in result.study.listed if b.name in award.ranks and not b.address]
    lines = [f"Bear in mind: {warning}" for warning in award.warnings]
    if not (ends := tender.standstill_ends):
        lines.append("No standstill period is stated. If one applies, give standstill_ends.")
    elif ends.date() <= date.today():
        lines.append("The standstill period would not outlast today. Check standstill_ends.")
    if unknown:
        lines.append(f"No address is given for {', '.join(unknown)}.")
    return lines


def for_a_bidder(
    result: "Result", bidder: str, name_winner: bool, price_points: bool
) -> "tuple[Debrief | Letter, Document, list[str]]":
    """What it may be told, as a record and as a document, and what to tell the buyer."""
    from sidesxl.tender.debrief import debrief_of
    from sidesxl.tender.letter import letter_of
    from sidesxl.tender.pages.debrief import debrief_document, debrief_sentence
    from sidesxl.tender.pages.letter import OUTCOMES, letter_document, withholds_points
    from sidesxl.tender.records import TenderResult

    paper = result.study.report.paper
    if not (isinstance(result, TenderResult) and bidder in result.tender.ranks):
        own = debrief_of(result, bidder)
        lines = [debrief_sentence(own)]
        if own.hides_its_setting:
            lines.append(
                "Your costs chose its setting, so its results there would give them away. To show "
                "its results, give the detector the threshold or the rates that its vendor named."
            )
        return own, debrief_document(own, paper), lines
    letter = letter_of(result, bidder, name_winner, price_points)
    lines = [f"To {bidder}: {OUTCOMES[letter.placing]}"]
    if withholds_points(letter):
        lines.append(
            "Points that would give away another bid's price are withheld. "
            "--price-points shows them."
        )
    return letter, letter_document(letter, paper), lines
