"""The keys that several kinds of evidence share, because each reads a table."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BeforeValidator, WrapValidator

from sidesxl.model.fields import (
    Name,
    StudySection,
    Words,
    Year,
    Zone,
    ask,
    one_of,
)
from sidesxl.text.numbers import DecimalMark

OF_THE_PERIOD = "period"
"""The value of `year` that means the year of the period being audited."""
LATEST = "latest"
"""The value of `round` that means the last round of tests to start."""
DATE_ORDERS = ("day_first", "month_first", "year_first")
_IF_ASKED = "Give it only if sidesxl asks for it."
CATEGORY_HINT = "The column that names each attack's kind. It gives detection by kind."
INCIDENT_HINT = "The column that says which rows are steps of one attack."
ROUND_HINT = "Judges one round of a purple team's tests: its name, or latest. Default: all."


class TableFile(StudySection):
    """The keys that settle how any table is read."""

    sheet: Name | None = ask("Sheet", "Which sheet to read, if the file is a workbook.")
    decimal: Annotated[DecimalMark, one_of(".", ",")] | None = ask("Decimal mark", _IF_ASKED)


class Labelled(StudySection):
    """The keys of a table whose rows are labelled as attack or normal."""

    label: Name = ask(
        "Label column", "The column that says which rows are attacks. Default: label.", "label"
    )
    attack: Words = ask("Attack labels", "Your own labels for an attack.", ())
    normal: Words = ask(
        "Normal labels",
        "Your own labels for a clean event. Every other label then means attack.",
        (),
    )
    ignore: Words = ask("Ignored labels", "Labels of rows to set aside, such as Unknown.", ())
    category: Name | None = ask("Category column", CATEGORY_HINT)
    incident: Name | None = ask("Incident column", INCIDENT_HINT)


def _or_period(value: Any, as_year: Callable[[Any], Any]) -> Any:
    return value if value == OF_THE_PERIOD else as_year(value)


class TimedFile(TableFile):
    """The keys that settle how a table's times are read."""

    timezone: Zone | None = ask(
        "Time zone", "For times that give none: UTC, Europe/Berlin or +02:00."
    )
    date_order: Annotated[str, one_of(*DATE_ORDERS)] | None = ask("Date order", _IF_ASKED)
    year: Annotated[Year | None, WrapValidator(_or_period)] = ask(
        "Year", "For a log that writes no year: the year in which it starts."
    )


def pairs_in_a_cell(value: Any) -> Any:
    """Reads a table of names from one cell, as in: name = Suricata:*; host = mail"""
    if not isinstance(value, str):
        return value
    pairs = [part.partition("=") for part in value.split(";") if part.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError(f"is '{value}', but must read: column = pattern")
    return {column.strip(): pattern.strip() for column, _, pattern in pairs}


Conditions = Annotated[dict[Name, Name], BeforeValidator(pairs_in_a_cell)]


class DispositionWords(StudySection):
    """The user's own words for how an alert was closed."""

    true_positive: Words = ask("Words for true positive", "Your own words for a real attack.", ())
    false_positive: Words = ask("Words for false positive", "Your own words for a false alarm.", ())
    benign_positive: Words = ask(
        "Words for benign positive", "Your own words for activity that was real but allowed.", ()
    )
    undetermined: Words = ask(
        "Words for undetermined", "Your own words for a ticket that was never settled.", ()
    )


class OwnOutcomeWords(StudySection):
    """The user's own words for what became of a test attack."""

    caught_words: Words = ask(
        "Words for caught", "Your own words for an attack that was caught.", ()
    )
    blocked_words: Words = ask(
        "Words for blocked", "Your own words for an attack that the product stopped.", ()
    )
    late_words: Words = ask("Words for late", "Your own words for an alert that came too late.", ())
    missed_words: Words = ask(
        "Words for missed", "Your own words for an attack that was missed.", ()
    )
    ignored_words: Words = ask(
        "Words for not run", "Your own words for an attack to set aside.", ()
    )
