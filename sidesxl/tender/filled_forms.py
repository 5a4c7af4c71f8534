"""Bidders' response forms, read back into the study that names them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sidesxl.errors import InputError, Problems
from sidesxl.files import sha256, unreadable
from sidesxl.model.kinds import CLAIMS
from sidesxl.model.study import Detector, Source, StudyKeys
from sidesxl.model.table_keys import TableFile
from sidesxl.model.tender import Tender, entry_for
from sidesxl.progress import silently
from sidesxl.tender.form_questions import ANSWER, BIDDER, QUESTION, Question, questions_of
from sidesxl.text.names import folded, letters_of

Answers = dict[Question, tuple[str, str]]
"""For each question that was answered, where the answer stands and what it is."""


def with_responses(keys: StudyKeys, folder: Path) -> tuple[StudyKeys, list[Source]]:
    """The keys with each form's answers as its detector's own, and the forms that were read."""
    problems, detectors, sources = Problems(), list(keys.detector), []
    for index, detector in enumerate(keys.detector):
        if not (keys.tender and detector.response):
            continue
        path = folder / detector.response.replace("\\", "/")
        with problems.gathering():
            try:
                sources.append(Source(path.name, sha256(path), path.stat().st_size, path))
            except OSError as error:
                raise unreadable(Path(detector.response), error) from error
            answers = _answers(path, keys.tender)
            _check_the_name(answers, detector, keys.detector)
            detectors[index] = _answered(detector, answers, keys.tender, path.name)
    problems.raise_any()
    return keys.model_copy(update={"detector": tuple(detectors)}), sources


def _answers(path: Path, tender: Tender) -> Answers:
    from sidesxl.readers.table import ROW, TableReader, Wanted

    columns = [Wanted("question", (QUESTION,)), Wanted("answer", (ANSWER, "Answer"))]
    known, answers = {folded(each.text): each for each in questions_of(tender)}, Answers()
    for batch in TableReader(path, columns, TableFile(), silently):
        for row, text, cell in batch.select(ROW, "question", "answer").iter_rows():
            question, answer = known.get(folded(text or "")), (cell or "").strip()
            if question and answer:
                where = f"{path.name}, row {row}: '{question.text}'"
                if question in answers:
                    raise InputError(f"{where} is answered twice.")
                answers[question] = where, answer
    return answers


def _check_the_name(answers: Answers, own: Detector, detectors: Sequence[Detector]) -> None:
    """Refuse a form that is signed with another bidder's name. A longer name of its own is fine."""
    where, name = answers.get(BIDDER, ("", ""))
    named = [d.name for d in detectors if letters_of(name).startswith(letters_of(d.name) or " ")]
    if named and own.name not in named and letters_of(own.name) not in letters_of(name):
        raise InputError(f"{where} is '{name}', but the study gives this form to '{own.name}'.")


def _answered(detector: Detector, answers: Answers, tender: Tender, file: str) -> Detector:
    keys = detector.model_dump(exclude_unset=True, exclude={"response"})
    problems, changes = Problems(), dict[str, Any]()
    is_a_claim = any(getattr(detector, kind) for kind in CLAIMS)
    for question in questions_of(tender):
        group, name = question.path[0], question.path[-1]
        typed = entry_for(name, keys if group == name else keys.get(group, {}))
        # The buyer has the last word on a requirement, and a claim is only held against a test.
        is_settled = group == "meets" and typed is not None
        if question is BIDDER or is_settled or (group == "claimed" and is_a_claim):
            continue
        if question not in answers:
            if question.is_required and typed is None:
                problems.append(f"{file}: '{question.text}' has no answer. {question.hint}")
            continue
        with problems.gathering():
            value = _value(question, *answers[question])
            if typed is not None and typed != value:
                raise InputError(
                    f"{answers[question][0]} is {answers[question][1]}, but the study gives "
                    f"'{detector.name}' another value. Remove it there, or stop naming the form."
                )
            holder = changes if group == name else changes.setdefault(group, keys.get(group, {}))
            holder[name] = value
    problems.raise_any()
    given = {key: getattr(detector, key) for key in keys}
    return Detector.model_validate(given | changes)


def _value(question: Question, where: str, text: str) -> Any:
    """The answer as the study's own key would read it."""
    given: Any = text
    for key in reversed(question.path):
        given = {key: given}
    try:
        value: Any = Detector.model_validate({"name": "Bidder", **given}).model_dump()
    except ValidationError as failure:
        complaints = (e.get("ctx", {}).get("error") or e["msg"] for e in failure.errors())
        raise InputError(*(f"{where} {each}" for each in complaints)) from None
    for key in question.path:
        value = value[key]
    return value
