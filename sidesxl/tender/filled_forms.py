"""Bidders' response forms and the buyer's clarifications, read into the study that names them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sidesxl.errors import InputError, Problems, did_you_mean
from sidesxl.files import sha256, unreadable
from sidesxl.model.kinds import CLAIMS
from sidesxl.model.result import Result
from sidesxl.model.study import Detector, Source, StudyKeys
from sidesxl.model.tender import Clarification, Tender, entry_for
from sidesxl.tender import form_cells
from sidesxl.tender.form_cells import Form
from sidesxl.tender.form_questions import (
    ADDRESSEE,
    BIDDER,
    FINGERPRINT,
    WRITTEN,
    Question,
    questions_of,
)
from sidesxl.text.figures import percent
from sidesxl.text.names import folded, letters_of
from sidesxl.text.numbers import other_currency

STEEP_RISE = 0.2
"""A yearly rise above this is more likely a slip, such as 1 for 1%."""
_MOST_QUOTED, _MOST_KEPT = 120, 1900
_NO_ANSWER, _ADDED = "(no answer)", "the bidder added or changed"


def with_responses(keys: StudyKeys, folder: Path) -> tuple[StudyKeys, list[Source]]:
    """The keys with each bid's answers as they count, and the forms that were read."""
    if not (tender := keys.tender):
        return keys, []
    problems, detectors, sources = Problems(), list(keys.detector), []
    currency = keys.environment.currency
    for index, detector in enumerate(keys.detector):
        with problems.gathering():
            if not detector.response:
                _check_typed_clarifications(detector, tender, currency)
                continue
            path = folder / detector.response.replace("\\", "/")
            try:
                sources.append(Source(path.name, sha256(path), path.stat().st_size, path))
            except OSError as error:
                raise unreadable(Path(detector.response), error) from error
            response = _Response(
                form_cells.read_form(path, tender, currency), detector, tender, currency, path.name
            )
            response.check_the_name(keys.detector)
            detectors[index] = response.answered()
    if any(_ADDED in problem for problem in problems):
        problems.append("If it is you who changed the rules since the pack, put them back.")
    problems.raise_any()
    return keys.model_copy(update={"detector": tuple(detectors)}), sources


def unlinked_forms(result: Result, tender: Tender) -> Iterator[str]:
    """The names of the filled forms that lie beside the bids' own, but that no bid links."""
    study = result.study
    endings = {".xlsx", *(form.path.suffix.lower() for form in study.responses)}
    beside = {path.resolve() for form in study.responses for path in form.path.parent.glob("*")}
    known = {source.path.resolve() for source in (study.source, *result.inputs)}
    for path in sorted(path for path in beside - known if path.suffix.lower() in endings):
        with suppress(InputError, OSError):  # It is some other file.
            form = form_cells.read_form(path, tender, study.environment.currency)
            if form.answers.keys() - {FINGERPRINT}:
                yield path.name


def _question_about(about: str, tender: Tender) -> Question | None:
    questions = questions_of(tender)
    return next((q for q in questions if folded(about) in map(folded, (q.text, q.subject))), None)


def _typed(question: Question, bid: Detector) -> Any:
    """What the study itself gives for a question, or None."""
    keys, (group, *rest) = bid.model_dump(exclude_unset=True), question.path
    return entry_for(rest[0], keys.get(group, {})) if rest else keys.get(group)


def _check_typed_clarifications(bid: Detector, tender: Tender, currency: str) -> None:
    """Without a form, the bid's own keys hold the answers that count."""
    for each in (each for each in bid.clarification if each.answer):
        where = f"The clarification of '{bid.name}' about '{each.about}'"
        question = _question_about(each.about, tender)
        if not (
            question
            and each.was
            and _typed(question, bid) == _value(question, where, each.answer or "", currency)
        ):
            raise InputError(
                f"{where} changes an answer, but the bid has no form. Type the answer that counts "
                "in the bid itself, and have the clarification say what the bid said first (was)."
            )


class _Response:
    """One bid's form, with the clarifications that the buyer has recorded on it."""

    def __init__(self, form: Form, bid: Detector, tender: Tender, currency: str, file: str) -> None:
        self.form, self.bid, self.tender = form, bid, tender
        self.currency, self.file = currency, file
        self.settled: dict[Question | str, Clarification] = {}
        """By the question, or by the place of an addition that is beside no question."""
        self._at = {place: question for question, place in form.places.items()}
        for each in bid.clarification:
            subject = self._subject_of(each)
            if self.settled.setdefault(subject, each) is not each:
                raise InputError(f"'{bid.name}' has two clarifications about '{each.about}'.")

    def _subject_of(self, clarification: Clarification) -> Question | str:
        about = clarification.about
        places = [*self._at, *self.form.additions, form_cells.WHOLE_FILE]
        where = f"The clarification of '{self.bid.name}' about '{about}'"
        place = entry_for(about, dict(zip(places, places, strict=True)))
        if question := _question_about(about, self.tender) or self._at.get(place):
            return question
        if not place:
            known = [*(q.subject for q in questions_of(self.tender)), *self.form.additions]
            raise InputError(f"{where} fits nothing in {self.file}. {did_you_mean(about, known)}")
        if clarification.answer:
            raise InputError(
                f"{where} has an answer, but that is no question. To change a price, add a "
                "clarification about that price."
            )
        return str(place)

    def _where(self, question: Question) -> str:
        place = self.form.places.get(question)
        return f"{self.file}{f', {place}' if place else ''}: '{question.text}'"

    def _how_to_settle(self, about: str) -> str:
        return f"Ask {self.bid.name}, and record a clarification about '{about}'."

    def check_the_name(self, detectors: Sequence[Detector]) -> None:
        """Refuse a form that is signed with another bidder's name. A longer name is fine."""
        name, own = self.form.answers.get(BIDDER, ""), self.bid.name
        named = [
            d.name for d in detectors if letters_of(name).startswith(letters_of(d.name) or " ")
        ]
        is_anothers = named and own not in named and letters_of(own) not in letters_of(name)
        if is_anothers and BIDDER not in self.settled:
            raise InputError(
                f"{self._where(BIDDER)} is '{name}', but the study gives this form to '{own}'."
            )

    def answered(self) -> Detector:
        """The bid with its answers. Raises InputError with all that needs a clarification."""
        bid, problems, missing = self.bid, Problems(list(self._unsettled_additions())), []
        keys = {key: getattr(bid, key) for key in bid.model_fields_set - {"response"}}
        is_a_claim = any(getattr(bid, kind) for kind in CLAIMS)
        for question in questions_of(self.tender):
            group, name = question.path[0], question.path[-1]
            # A claim is only held against a test.
            if question is BIDDER or (group == "claimed" and is_a_claim):
                continue
            with problems.gathering():
                if (value := self._counted(question)) is None:
                    missing += [question] * question.is_required
                elif group == name:
                    keys[name] = value
                elif group != WRITTEN:
                    others = dict(keys.get(group, {})).items()
                    keys[group] = {k: v for k, v in others if folded(k) != folded(name)}
                    keys[group][name] = value
        keys["clarification"] = tuple(map(self._with_what_was_said, self.settled))
        bid = Detector.model_validate(keys)
        if not bid.is_ruled_out:
            problems += [
                f"{self._where(q)} has no answer. {self._how_to_settle(q.subject)}" for q in missing
            ]
        if not any(each.excludes for each in bid.clarification):
            problems.raise_any()
        return bid

    def _unsettled_additions(self) -> Iterator[str]:
        for place, texts in self.form.additions.items():
            if self._at.get(place, place) not in self.settled:
                yield (
                    f"{self.file}, {place}: {_ADDED} "
                    f"'{_cut(texts, _MOST_QUOTED)}'. {self._how_to_settle(place)}"
                )

    def _counted(self, question: Question) -> Any:
        """The answer that counts, or None. The study may repeat it, but not contradict it."""
        settled, typed = self.settled.get(question), _typed(question, self.bid)
        where, text = self._where(question), self.form.answers.get(question)
        if settled and settled.answer:
            where = f"The clarified answer of '{self.bid.name}' to '{question.text}'"
            text = settled.answer
        if question in ADDRESSEE:
            text = typed or (text and re.sub(r",?\s*\n\s*", ", ", text))
        try:
            value = text and _value(question, where, text, self.currency)
            if not settled and (doubt := self._doubt(question, value)):
                raise InputError(f"{where} {doubt}")
            if value is None and not question.is_required:
                value = typed
            if typed is not None and typed != value:
                raise InputError(
                    f"{where} is '{text or ''}', but the study gives '{self.bid.name}' another "
                    "value. Remove it there."
                )
        except InputError as error:
            how = self._how_to_settle(question.subject)
            raise InputError(*(f"{each} {how}" for each in error.problems)) from None
        return value

    def _doubt(self, question: Question, value: Any) -> str | None:
        if question.path[0] == "price_escalation" and (value or 0) > STEEP_RISE:
            return f"would raise the price by {percent(value)} each year."
        is_prose = question.path[0] == WRITTEN or question in ADDRESSEE
        if is_prose and form_cells.mentions_money(value or "", self.currency):
            return "names an amount of money, which the prices may not cover."
        return None

    def _with_what_was_said(self, subject: Question | str) -> Clarification:
        if isinstance(subject, str):
            about, said = subject, self.form.additions.get(subject)
        else:
            beside = self.form.additions.get(self.form.places.get(subject, ""), [])
            about, said = subject.subject, [self.form.answers.get(subject, _NO_ANSWER), *beside]
        was = _cut(said, _MOST_KEPT) if said else None
        return self.settled[subject].model_copy(update={"about": about, "was": was})


def _cut(texts: list[str], most: int) -> str:
    text = " ".join("; ".join(texts).split())
    return text if len(text) <= most else f"{text[:most]}…"


def _value(question: Question, where: str, text: str, currency: str) -> Any:
    """The answer as the study's own key would read it."""
    if question.path[0] == WRITTEN:
        return text
    if question.is_a_price and other_currency(text, currency):
        raise InputError(f"{where} is '{text}', but the tender is in {currency}.")
    given: Any = text
    if question.is_a_price and (bare := form_cells.without_currency(text, currency)) != text:
        # With a currency before it, 104,000 is no decimal.
        given = f"${bare.strip()}"
    for key in reversed(question.path):
        given = {key: given}
    try:
        value: Any = Detector.model_validate({"name": "Bidder", **given}).model_dump()
    except ValidationError as failure:
        complaints = (e.get("ctx", {}).get("error") or e["msg"] for e in failure.errors())
        quoted = (re.sub("^is '.*?'", lambda _: f"is '{text[:40]}'", str(c)) for c in complaints)
        raise InputError(*(f"{where} {each}" for each in quoted)) from None
    for key in question.path:
        value = value[key]
    return value
