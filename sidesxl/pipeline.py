"""The way from a study's file to its report. Only here do a tender's steps join the others.

Each step imports what it needs when it runs, so that no command pays for a step that it skips.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from sidesxl.errors import InputError
from sidesxl.progress import Progress, silently

if TYPE_CHECKING:
    from sidesxl.model.result import Result
    from sidesxl.model.study import Study
    from sidesxl.present.document import Document

NOTE = "buyers-note"


def load_study(path: str | os.PathLike[str]) -> "Study":
    """Read a .toml, .xlsx or .xlsm study. Raises InputError with every problem found."""
    from sidesxl.readers.study import read_study
    from sidesxl.tender.filled_forms import with_responses

    return read_study(Path(path), with_responses)


def evaluate(study: "Study", progress: Progress = silently, for_bidders: bool = False) -> "Result":
    """Read the study's evidence and judge its detectors. Raises InputError on bad evidence.

    `progress` is called with the name of each task and the share of it that is done.
    `for_bidders` judges a yes/no detector on its own answers, whatever they cost.
    """
    from sidesxl.evaluation.study import evaluate_evidence
    from sidesxl.readers.evidence import read_evidence

    evidence = read_evidence(study, progress)
    if for_bidders:
        from sidesxl.tender.debrief import with_flags_followed

        study = with_flags_followed(study, evidence)
    result = evaluate_evidence(study, evidence, progress)
    if not study.tender:
        return result
    from sidesxl.tender.award import with_award

    return with_award(result, study.tender, evidence)


def report_document(result: "Result") -> "Document":
    """What the report says in every format. That of a tender is its award."""
    from sidesxl.present.outline import study_document
    from sidesxl.tender.pages.award import award_document
    from sidesxl.tender.records import TenderResult

    return award_document(result) if isinstance(result, TenderResult) else study_document(result)


def further_documents(result: "Result") -> "dict[str, Document]":
    """The papers that go beside the report, by the stems of their files: a tender's note."""
    from sidesxl.tender.pages.note import note_document
    from sidesxl.tender.records import TenderResult

    return {NOTE: note_document(result)} if isinstance(result, TenderResult) else {}


def render_html(result: "Result") -> str:
    """The report as one HTML page, made with the study's own templates if it names any."""
    from sidesxl.report.html import document_html
    from sidesxl.tender.records import TenderResult

    page = document_html(report_document(result), "report.html", result.study)
    if isinstance(result, TenderResult) and result.tender.fingerprint not in page:
        raise InputError(
            "Your own templates leave out the tender's award. Remove report.html from their "
            "folder, or have it show every section of `document`."
        )
    return page
