"""The kinds of value in a study, and how typed text becomes each."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from sidesxl.errors import did_you_mean
from sidesxl.stats import ranges
from sidesxl.text.names import folded
from sidesxl.text.numbers import AmbiguousNumberError, WrittenFloat, parse_number
from sidesxl.text.zones import zone_name

YES_NO = {"true": True, "yes": True, "y": True, "1": True, "false": False, "no": False}
YES_NO |= {"n": False, "0": False}
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]+")
_SPELT_DAYS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%Y", "%d.%m.%Y", "%Y/%m/%d")
YES_OR_NO = ("yes", "no")
RATE_HINT = "A fraction from 0 to 1, or a percentage with its % sign."


@dataclass(frozen=True)
class Accepts(BeforeValidator):
    """A conversion that also says what it accepts, so that a workbook can check a cell."""

    allowed: ranges.Range | tuple[str, ...] | None = None


def ask(label: str, hint: str, default: Any = None) -> Any:
    """A field with the words that every form shows for it. A default of ... makes it required."""
    return Field(default, title=label, description=hint)


def _number(allowed: ranges.Range, in_thousands: bool = False) -> Accepts:
    def convert(value: Any) -> float:
        if in_thousands and isinstance(value, WrittenFloat) and value.text[-1].isdigit():
            value = value.text
        if isinstance(value, str):
            try:
                value = parse_number(value)
            except AmbiguousNumberError as error:
                raise ValueError(f"{error} Write the one you mean.") from error
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise ValueError(f"is '{value}', but must be {allowed.noun}.")
        number = float(min(max(value, -1e308), 1e308))
        if not allowed.holds(number):
            raise ValueError(allowed.complaint(number))
        return number

    return Accepts(convert, allowed=allowed)


def _text(longest: int) -> BeforeValidator:
    def convert(value: Any) -> str:
        if isinstance(value, dict | list):
            raise ValueError("must be text.")
        text = _INVISIBLE.sub(" ", unicodedata.normalize("NFC", str(value))).strip()
        if not 0 < len(text) <= longest:
            raise ValueError(f"has {len(text)} characters, but must have from 1 to {longest}.")
        return text

    return BeforeValidator(convert)


def _flag(value: Any) -> bool:
    if (flag := YES_NO.get(folded(str(value)))) is None:
        raise ValueError(f"is '{value}', but must be true or false.")
    return flag


def _moment(value: Any) -> datetime:
    text = " ".join(str(value).split())
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    # Only spellings that leave no doubt about the day and the month.
    plain = re.sub(r"(?i)(?<=\d)(st|nd|rd|th)\b|,", "", text)
    for day, clock in product(_SPELT_DAYS, ("", " %H:%M", " %H:%M:%S")):
        with suppress(ValueError):
            return datetime.strptime(plain, day + clock)
    raise ValueError(f"is '{value}', but must be a time such as 2026-12-01T00:00:00Z.")


def as_list(value: Any) -> Any:
    """A list as it is, and a single value as a list of one."""
    return value if isinstance(value, list | tuple) else [value]


def _one_or_more(value: Any) -> Any:
    convert: Any = _number(ranges.FINITE).func
    if value == []:
        raise ValueError("is an empty list. Give a number, or leave it out.")
    return tuple(map(convert, value)) if isinstance(value, list | tuple) else convert(value)


def one_of(*choices: str) -> Accepts:
    """A conversion that accepts these words in any letter case, and suggests the nearest."""

    def convert(value: Any) -> str:
        for choice in choices:
            if folded(choice) == folded(str(value)):
                return choice
        raise ValueError(f"'{value}' is not known. {did_you_mean(str(value), choices)}")

    return Accepts(convert, allowed=choices)


Rate = Annotated[float, _number(ranges.RATE)]
BaseRate = Annotated[float, _number(ranges.BASE_RATE)]
Positive = Annotated[float, _number(ranges.POSITIVE, in_thousands=True)]
Amount = Annotated[float, _number(ranges.AMOUNT, in_thousands=True)]
Count = Annotated[float, _number(ranges.COUNT, in_thousands=True)]
Number = Annotated[float, _number(ranges.FINITE)]
Numbers = Annotated[float | tuple[float, ...], BeforeValidator(_one_or_more)]
Year = Annotated[int, _number(ranges.YEAR)]
Moment = Annotated[datetime, BeforeValidator(_moment)]
Zone = Annotated[str, BeforeValidator(zone_name)]
Flag = Annotated[bool, Accepts(_flag, allowed=YES_OR_NO)]
Symbol = Annotated[str, _text(8)]
Name = Annotated[str, _text(100)]
Line = Annotated[str, _text(200)]
Prose = Annotated[str, _text(2000)]
FileName = Annotated[str, _text(1000)]
FileNames = Annotated[
    FileName, BeforeValidator(lambda v: "; ".join(map(str, v)) if isinstance(v, list) else v)
]
"""One file name or several, held as a cell holds them, with semicolons between."""
Words = Annotated[tuple[Name, ...], BeforeValidator(as_list)]


class KeyedError(ValueError):
    """A problem that involves several keys, to be reported at the one named."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


class StudySection(BaseModel):
    """A table of a study. Letter case in keys is ignored, and an empty value is a missing one."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        keys: dict[str, Any] = {}
        for key, value in given.items():
            if folded(key) in keys:
                raise KeyedError(key, "is given twice.")
            keys[folded(key)] = value
        return {key: value for key, value in keys.items() if value != ""}
