"""What a reader must be told about a detector or a study."""

from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.notes.evidence import evidence_notes, setting_notes, severity_notes
from sidesxl.evaluation.notes.fitness import fitness_notes
from sidesxl.evaluation.notes.logs import log_notes
from sidesxl.evaluation.notes.study import study_notes
from sidesxl.model.codes import NoteCode
from sidesxl.model.evidence import AlertTrail
from sidesxl.model.policy import Policy
from sidesxl.model.result import DetectorResult, Note

__all__ = ["detector_notes", "study_notes"]


def detector_notes(
    option: Option,
    compared: Option,
    result: DetectorResult,
    trail: AlertTrail | None,
    policy: Policy | None,
) -> tuple[Note, ...]:
    """A detector's warnings, the most serious first. `compared` includes any that stays."""
    notes = [
        *fitness_notes(compared, result, policy),
        *log_notes(result, trail),
        *evidence_notes(option, result),
        *setting_notes(option, result),
        *(severity_notes(option, result, trail) if trail else ()),
    ]
    return tuple(sorted(notes, key=lambda note: list(NoteCode).index(note.code)))
