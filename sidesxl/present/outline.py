"""The report on a study: its sections, in order."""

from datetime import date

from sidesxl.model.result import Result
from sidesxl.present.board import decision_sought
from sidesxl.present.document import Document, Section
from sidesxl.present.sections.attack_tests import attack_tests
from sidesxl.present.sections.changes import changes
from sidesxl.present.sections.decision import decision
from sidesxl.present.sections.detectors import detectors
from sidesxl.present.sections.effects import effects
from sidesxl.present.sections.inputs import inputs
from sidesxl.present.sections.losses import losses
from sidesxl.present.sections.method import method
from sidesxl.present.sections.settings import settings
from sidesxl.present.sections.summary import summary
from sidesxl.present.sections.techniques import techniques
from sidesxl.text.figures import day

_SECTIONS = (
    decision,
    losses,
    changes,
    settings,
    techniques,
    detectors,
    effects,
    method,
    inputs,
    attack_tests,
)


def study_document(result: Result, opening: tuple[Section, ...] = ()) -> Document:
    """The report on a result. Any `opening` sections take the place of the summary on page 1."""
    first_page, *more = opening or (summary(result),)
    return Document(
        result.study.title,
        f"Intrusion detector evaluation · {day(date.today())}",
        first_page,
        (*more, *(section for build in _SECTIONS if (section := build(result)))),
        result.study.report,
        has_contents=True,
        decision_sought="" if opening else decision_sought(result),
    )
