"""The kinds of evidence that a detector can have. The keys of logs are in `log_keys`."""

from enum import StrEnum, auto
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from sidesxl.model.fields import (
    RATE_HINT,
    Amount,
    Count,
    FileName,
    Flag,
    KeyedError,
    Name,
    Number,
    Positive,
    Rate,
    StudySection,
    ask,
    one_of,
)
from sidesxl.model.table_keys import (
    CATEGORY_HINT,
    INCIDENT_HINT,
    ROUND_HINT,
    Labelled,
    OwnOutcomeWords,
    TableFile,
    TimedFile,
)
from sidesxl.stats.curves import FORMS, Curve
from sidesxl.stats.optima import Setting
from sidesxl.text.names import folded

FALSE_SHARE = (
    "A share of alerts that were false, such as 90%, is not the false-positive rate. It depends on "
    "how rare attacks are; the rate is false alarms divided by all clean events."
)
_SHARES_OF_ALERTS = ("false_share", "false_alerts", "false_alert_share", "precision", "ppv")


class Kind(StrEnum):
    """The kinds of evidence. Each is a key of a detector."""

    TRIAL = auto()
    RATES = auto()
    COUNTS = auto()
    CURVE = auto()
    POINTS = auto()
    SCORES = auto()
    ALERTS = auto()
    TICKETS = auto()


CLAIMS = (Kind.RATES, Kind.CURVE, Kind.POINTS)
"""The kinds that are figures with no test behind them."""
BY_EVENT = (*CLAIMS, Kind.COUNTS, Kind.SCORES)
"""The kinds whose false alarms are a share of the clean events, not a number a day."""


class Rates(StudySection):
    """Two rates that no test backs."""

    alpha: Rate = ask(
        "False-positive rate", f"The share of clean events that raise an alarm. {RATE_HINT}", ...
    )
    gamma: Rate | None = ask(
        "False-negative rate", "The share of attacks missed, in place of the detection rate."
    )
    detection: Rate | None = ask("Detection rate", f"The share of attacks caught. {RATE_HINT}")

    @model_validator(mode="before")
    @classmethod
    def _is_no_share_of_alerts(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if folded(key) in _SHARES_OF_ALERTS:
                raise KeyedError(
                    key, f"cannot stand in for alpha. {FALSE_SHARE} Give tickets instead."
                )
        return given

    @property
    def setting(self) -> Setting:
        return Setting(self.alpha, 1 - (self.detection or 0) if self.gamma is None else self.gamma)


class Claimed(StudySection):
    """What a vendor promises, to be held against its test."""

    detection: Rate | None = ask(
        "Claimed detection", "The share of attacks that the vendor says it catches."
    )
    gamma: Rate | None = ask("Claimed false-negative rate", "In place of the claimed detection.")
    false_alarms_per_day: Amount | None = ask(
        "Claimed false alarms a day", "How many the vendor says it raises."
    )
    alpha: Rate | None = ask(
        "Claimed false-positive rate", "The share of clean events that the vendor says it flags."
    )

    @property
    def miss_rate(self) -> float | None:
        return self.gamma if self.detection is None else 1 - self.detection


class Counts(StudySection):
    """A confusion matrix."""

    tp: Count = ask("Attacks caught", "True positives (TP).", ...)
    fn: Count = ask("Attacks missed", "False negatives (FN).", ...)
    fp: Count = ask("False alarms", "False positives (FP).", ...)
    tn: Count = ask(
        "Clean and quiet", "Clean events that raised no alarm: true negatives (TN).", ...
    )
    unclassified: Count = ask("No verdict", "Further events that it did not judge.", 0.0)


class CurveFormula(StudySection):
    """An ROC curve in one of the forms of `stats.curves`."""

    form: Annotated[str, one_of(*FORMS)] = ask("Curve form", "The shape of the ROC curve.", ...)
    a: Number = ask("Curve a", "The first parameter.", ...)
    b: Number = ask("Curve b", "The second parameter.", ...)
    c: Number | None = ask("Curve c", "The third parameter, for weibull and polynomial only.")

    @model_validator(mode="after")
    def _is_an_roc(self) -> Self:
        if fault := self.curve.fault():
            raise KeyedError(*fault)
        return self

    @property
    def curve(self) -> Curve:
        return Curve(self.form, self.a, self.b, self.c or 0.0)


class Points(TableFile):
    """ROC points, listed in the study or in a file."""

    file: FileName | None = ask(
        "Points file", "A table of ROC points, with the columns alpha and detection."
    )
    alpha: tuple[Rate, ...] = ask("False-positive rate", RATE_HINT, ())
    detection: tuple[Rate, ...] = ask("Detection rate", RATE_HINT, ())
    threshold: tuple[Number, ...] = ask(
        "Threshold", "The setting that gives this point, if you know it.", ()
    )

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        if bool(self.file) == bool(self.alpha or self.detection):
            raise KeyedError(
                "file", "or the lists alpha and detection must be given, but not both."
            )
        for key, values in (
            ("detection", self.detection),
            ("threshold", self.threshold or self.alpha),
        ):
            if len(values) != len(self.alpha):
                raise KeyedError(key, f"has {len(values)} values, but alpha has {len(self.alpha)}.")
        return self


class Scores(TimedFile, Labelled):
    """A table with a label and a score for each event."""

    file: FileName = ask("Scores file", "A table with a row for each event.", ...)
    column: Name = ask("Score column", "The heading of this detector's scores.", ...)
    weight: Name | None = ask("Weight column", "How many events each row stands for.")
    time: Name | None = ask(
        "Time column", "With it, the intervals allow for false alarms that come in bursts."
    )
    higher_is_attack: Flag = ask(
        "Higher is attack", "Whether a higher score is more suspicious. Default: yes.", True
    )
    id: Name | None = ask("Event id column", "Joins the vendors' separate files.")
    labels: FileName | None = ask(
        "Labels file", "With an event id, if the labels are in a file of their own."
    )

    @model_validator(mode="after")
    def _can_be_joined(self) -> Self:
        if self.labels and not self.id:
            raise KeyedError("id", "is missing. It names the column that joins scores to labels.")
        return self


def _text_or_empty(value: Any) -> str:
    return " ".join(str("" if value is None else value).split())[:100]


Texts = tuple[Annotated[str, BeforeValidator(_text_or_empty)], ...]


class Trial(OwnOutcomeWords, TimedFile):
    """An attack test, as two counts or as an outcome for each attack, and the false alarms."""

    caught: Count | None = ask(
        "Attacks caught", "How many of the test attacks it caught, such as 34."
    )
    tried: Count | None = ask("Attacks tried", "How many test attacks were run, such as 40.")
    blocked: Count | None = ask("Of those caught, blocked", "How many it stopped by itself.")
    late: Count | None = ask("Of those caught, late", "How many it alerted on too late.")
    false_alarms: Count | None = ask(
        "False alarms", "How many false alarms it raised in all, such as 1,400."
    )
    false_blocks: Count | None = ask(
        "False blocks", "How many of its false alarms blocked something harmless."
    )
    days: Positive | None = ask("Days", "Over how many days it raised them, such as 14.")
    by_day: tuple[Count, ...] = ask(
        "False alarms by day", "A count for each day, in place of the total.", ()
    )
    file: FileName | None = ask(
        "Trial file", "A table with a row for each attack and a column for each detector."
    )
    format: Annotated[str, one_of("vectr", "table")] | None = ask(
        "Trial format", "vectr for VECTR's export. Default: known by the file's headings."
    )
    round: Name | None = ask("Round", ROUND_HINT)
    column: Name | None = ask(
        "Outcome column", "The heading of this detector's outcomes. Default: its name."
    )
    category: Name | None = ask("Category column", CATEGORY_HINT)
    incident: Name | None = ask("Incident column", INCIDENT_HINT)
    minutes: Name | None = ask(
        "Minutes column", "The heading of the minutes that this detector took to alert."
    )
    technique: Name | None = ask(
        "Technique column",
        "The heading of the ATT&CK ids. Default: a usual one, such as Technique.",
    )
    outcomes: Texts = ask(
        "Outcome", "In place of a file: a word for each attack, such as detected or missed.", ()
    )
    attacks: Texts = ask(
        "Attack", "The name of each attack. Repeats of one name are not independent tests.", ()
    )
    categories: Texts = ask("Category", "The kind of each attack, such as its tactic.", ())
    techniques: Texts = ask("Technique", "The ATT&CK ids of each attack, such as T1003.001.", ())
    incidents: Texts = ask("Campaign", "The attack of which each row is a step.", ())
    delays: Texts = ask("Minutes", "The minutes until each attack's first alert.", ())

    @property
    def counts_false_alarms(self) -> bool:
        """False for a trial of attacks alone, as public evaluations are."""
        return self.false_alarms is not None or bool(self.by_day)

    @model_validator(mode="before")
    @classmethod
    def _list_is_by_day(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {
            "by_day" if folded(key) == "false_alarms" and isinstance(value, list) else key: value
            for key, value in given.items()
        }

    @model_validator(mode="after")
    def _lists_match(self) -> Self:
        for key in ("attacks", "categories", "techniques", "incidents", "delays"):
            if (texts := getattr(self, key)) and len(texts) != len(self.outcomes):
                raise KeyedError(
                    key, f"has {len(texts)} values, but outcomes has {len(self.outcomes)}."
                )
        return self
