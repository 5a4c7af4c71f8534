"""The words in which red teams record an attack's outcome. An unknown word is never guessed."""

import re
from enum import IntEnum, StrEnum
from itertools import product

from sidesxl.model.labels import plain_label
from sidesxl.model.table_keys import OwnOutcomeWords


class Ending(IntEnum):
    """How an attack ended, from the worst to the best. All but the first count as caught."""

    MISSED = 0
    LATE = 1
    ALERTED = 2
    BLOCKED = 3


NOT_RUN, AFTER_A_CATCH = "not run", "already caught"
"""What else a report says of a test: it was set aside, or missed after an earlier step's catch."""


class AttackOutcome(StrEnum):
    """What became of a test attack. Each value is the key that lists a user's words for it."""

    CAUGHT = "caught_words"
    BLOCKED = "blocked_words"
    LATE = "late_words"
    MISSED = "missed_words"
    IGNORED = "ignored_words"

    @property
    def ending(self) -> Ending:
        """How such an attack ended. One that is set aside was not caught."""
        return Ending[{"CAUGHT": "ALERTED", "IGNORED": "MISSED"}.get(self.name, self.name)]


_BOTH = tuple(
    joint.join(pair)
    for joint in (" and ", " & ", " + ", " / ", ", ")
    for words in product(("detected", "alerted", "caught"), ("blocked", "prevented"))
    for pair in (words, words[::-1])
)
"""The usual ways to say that an attack was both seen and blocked."""
USUAL_WORDS = {
    AttackOutcome.CAUGHT: (
        *("detected", "alerted", "caught", "alert"),
        *("yes", "y", "true", "1", "✓", "✔"),
        *("technique", "tactic", "general"),
    ),
    AttackOutcome.BLOCKED: ("blocked", "prevented", "block", "stopped", "quarantined", *_BOTH),
    AttackOutcome.LATE: ("late", "delayed", "alerted late", "detected late"),
    AttackOutcome.MISSED: (
        *("missed", "not detected", "logged", "logged only", "telemetry", "none"),
        *("miss", "no alert", "not alerted", "no detection", "undetected", "not caught"),
        *("no", "n", "false", "0", "✗", "✘"),
    ),
    AttackOutcome.IGNORED: ("n/a", "not run", "not tested", "TBD", "not applicable", "skipped"),
}
MINUTE_WORDS = (
    *("minutes", "mins", "min", "(minutes)", "(mins)", "(min)"),
    *("minutes to alert", "minutes to detect"),
)
DELAY_WORDS = ("time to alert", "time to detect", "ttd", "delay")
MINUTES_HEADINGS = (*MINUTE_WORDS, *map(" ".join, product(DELAY_WORDS, MINUTE_WORDS)))
"""After a detector's name, each of these heads the minutes that it took to alert."""


def outcome_key(text: str) -> str:
    """A word in lower case, with no spaces, dashes or underscores."""
    text = re.sub("[\u2010-\u2015\u2212]", "-", text)
    return plain_label(text).replace("_", "") or text.strip().strip('"').strip()


class OutcomeWords:
    """One trial's words. Its own come before the usual ones, and an empty outcome is a miss."""

    def __init__(self, trial: OwnOutcomeWords) -> None:
        own = {outcome: getattr(trial, outcome) for outcome in AttackOutcome}
        self.meanings = {"": AttackOutcome.MISSED} | {
            outcome_key(word): outcome
            for lists in (USUAL_WORDS, own)
            for outcome, words in lists.items()
            for word in words
        }

    def meaning(self, text: str) -> AttackOutcome:
        """The outcome that a word means. Raises ValueError with a complaint if it is unknown."""
        if outcome := self.meanings.get(outcome_key(text)):
            return outcome
        raise ValueError(
            f"is '{text.strip()[:40]}', which is not a known outcome such as detected, missed or "
            f"not run. Correct it, or list it under one of {', '.join(AttackOutcome)}."
        )
