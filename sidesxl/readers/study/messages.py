"""pydantic's complaints about a study, in the user's words and at the user's place."""

from collections.abc import Callable
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from sidesxl.errors import InputError, did_you_mean
from sidesxl.model.fields import KeyedError
from sidesxl.model.study import MAX_DETECTORS, StudyKeys

Place = tuple[str | int, ...]
Locate = Callable[[Place], str]
"""Says where a key is in the file, and what the user sees it called."""


def validated(
    given: dict[str, Any], locate: Locate, model: type[StudyKeys] = StudyKeys
) -> StudyKeys:
    """The keys as a checked model. Raises InputError with every faulty value."""
    try:
        return model.model_validate(given)
    except ValidationError as failure:
        errors = failure.errors()
        # pydantic also calls a list too short when its only items are faulty.
        if any(len(error["loc"]) > 1 and error["loc"][0] == "detector" for error in errors):
            errors = [error for error in errors if error["type"] != "too_short"]
        raise InputError(*(_explained(error, locate) for error in errors)) from None


def _explained(error: ErrorDetails, locate: Locate) -> str:
    place, cause = error["loc"], error.get("ctx", {}).get("error")
    if isinstance(cause, KeyedError):
        place = (*place, cause.key)
    if cause:
        return f"{locate(place)} {cause}"
    if place == ("detector",) and error["type"] != "tuple_type":
        return f"{locate(place)} list must have from 1 to {MAX_DETECTORS} entries."
    match error["type"]:
        case "missing":
            complaint = "is missing."
        case "extra_forbidden":
            complaint = f"is not a known key. {did_you_mean(str(place[-1]), _keys_at(place[:-1]))}"
        case "model_type":
            complaint = f"must be a table with the keys {', '.join(_keys_at(place))}."
        case "tuple_type":
            complaint = f"must be a list, written [[{dotted(place)}]] or in square brackets."
        case "too_long":
            complaint = f"has more than {error.get('ctx', {})['max_length']} entries."
        case "dict_type":
            complaint = "must be a table of names, such as { Support = 4 }."
        case _:
            complaint = f"is not valid: {error['msg']}."
    return f"{locate(place)} {complaint}"


def dotted(place: Place) -> str:
    """A place's keys with dots between them, and without its positions in lists."""
    return ".".join(key for key in place if isinstance(key, str))


def _keys_at(place: Place) -> list[str]:
    model: type[BaseModel] = StudyKeys
    for key in place:
        if isinstance(key, str):
            annotation: Any = model.model_fields[key].annotation
            model = next(iter(get_args(annotation)), annotation)
    return list(model.model_fields)
