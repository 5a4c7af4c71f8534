"""sidesxl report: judge a study, for the buyer or for one bidder."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sidesxl.cli.console import print_table, progress
from sidesxl.cli.letters import for_a_bidder
from sidesxl.cli.options import (
    NameWinner,
    PricePoints,
    WordTemplate,
    chosen_formats,
    word_template_for,
)
from sidesxl.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from sidesxl.model.result import Result
    from sidesxl.model.study import Study
    from sidesxl.tender.records import TenderResult

_FORMATS_HELP = "Any of pdf, docx, xlsx, json, html and xlsm, separated by commas."


def report(
    study_file: Annotated[Path, Argument(metavar="STUDY", help="A .xlsx, .xlsm or .toml study.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="The folder to write to.")
    ],
    formats: Annotated[str, Option(metavar="LIST", help=_FORMATS_HELP)] = "pdf,xlsx,json",
    paper: Annotated[
        str | None, Option(metavar="SIZE", help="A4 or Letter. Default: as the study says.")
    ] = None,
    templates: Annotated[
        Path | None, Option(metavar="DIR", help="Your own versions of the report's templates.")
    ] = None,
    word_template: WordTemplate = None,
    period: Annotated[
        str | None,
        Option(metavar="NAME", help="Stands for {period} in file names, such as 2026-12."),
    ] = None,
    debrief: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Only this bidder's own results: no rival, and none of your costs.",
        ),
    ] = None,
    name_winner: NameWinner = False,
    price_points: PricePoints = False,
) -> None:
    """Judge a study's detectors and write DIR/report.pdf, .xlsx and .json.

    Example: sidesxl report study.xlsx -o out
    """
    from sidesxl.cli.outputs import Outputs
    from sidesxl.model.study import PAPERS
    from sidesxl.pipeline import load_study
    from sidesxl.readers.study.annotations import annotations_in
    from sidesxl.tender.records import TenderResult
    from sidesxl.text.figures import listed

    wanted = chosen_formats(formats)
    if paper and paper.capitalize() not in PAPERS:
        raise InputError(f"--paper is '{paper}', but must be A4 or Letter.")
    with progress() as advance, Outputs(output, wanted, not debrief) as outputs:
        from sidesxl.pipeline import evaluate

        study = load_study(study_file)
        options = {
            "paper": paper and paper.capitalize(),
            "templates": templates and str(templates.absolute()),
            "word_template": word_template_for(wanted, word_template),
        }
        options = {key: value for key, value in options.items() if value}
        study = replace(study, report=study.report.model_copy(update=options))
        if period:
            from sidesxl.model.period import Period, for_period

            study = for_period(study, Period.named(period))
        bidder = debrief and _bidder_named(study, debrief)
        if (name_winner or price_points) and not (bidder and study.tender):
            raise InputError("--name-winner and --price-points need --debrief and a tender.")
        result = evaluate(study, advance, for_bidders=bool(bidder))
        notes = None
        if bidder:
            own, document, lines = for_a_bidder(result, bidder, name_winner, price_points)
            written = outputs.drafted_debrief(own, document, result, advance)()
        else:
            if {"xlsx", "xlsm"} & set(wanted):
                notes = annotations_in(study_file)
            written = outputs.write(result, advance, notes)

    if bidder:
        print(*lines, sep="\n")
    elif isinstance(result, TenderResult):
        _print_award(result)
    else:
        _print_verdict(result)
    if notes and notes.left_behind:
        left = listed(notes.left_behind, 8)
        print(f"Kept only in {study_file.name}, and not in the new workbook: {left}.")
    print(f"Wrote {', '.join(map(str, written))}")
    if outputs.failure:
        raise outputs.failure


def _print_verdict(result: "Result") -> None:
    from sidesxl.model.study import EXAMPLE_MARK
    from sidesxl.present import board, sentences
    from sidesxl.present.caveats import caveats
    from sidesxl.present.sections.summary import shows_threats, summary_table
    from sidesxl.present.sections.threats import shares_stopped

    if result.study.report.classification == EXAMPLE_MARK:
        print(f"Nothing is typed in {result.study.source.name}, so this is the synthetic example.")
    print(sentences.verdict(result), *sentences.advice(result), sep="\n")
    print_table(summary_table(result))
    for table in shares_stopped(result) if shows_threats(result) else ():
        print(f"{table.title}:")
        print_table(table)
    for heading, text in (*board.findings(result), ("A check", board.inputs_imply(result))):
        if text:
            print(f"{heading}: {text}")
    print(*(f"Bear in mind: {caveat}" for caveat in caveats(result)), sep="\n")


def _print_award(result: "TenderResult") -> None:
    from sidesxl.tender.pages import award_tables, note_sentences
    from sidesxl.tender.pages.award import commitment, verdict

    award = result.tender
    print(verdict(award), commitment(award), sep="\n")
    print_table(award_tables.summary(result, award))
    for question, answer in note_sentences.will_it_stand(result, award):
        print(f"{question}: {answer}")
    for caveat in note_sentences.caveats(result, award):
        print(f"Bear in mind: {caveat}")
    print(f"Fingerprint of the rules: {award.fingerprint}")


def _bidder_named(study: "Study", name: str) -> str:
    """The detector's name as the study spells it."""
    from sidesxl.text.names import folded

    names = {folded(detector.name): detector.name for detector in study.listed}
    if folded(name) not in names:
        raise InputError(
            f"--debrief: the study has no detector '{name}'. {did_you_mean(name, names.values())}"
        )
    return names[folded(name)]
