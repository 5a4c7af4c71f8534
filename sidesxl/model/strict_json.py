"""Results as JSON that has no NaN, no Infinity and no local path."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel


def plain(value: Any) -> Any:
    """A record as lists, dictionaries and values that JSON can hold, without local paths."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, BaseModel):
        value = dict(value)
    elif is_dataclass(value):
        value = {f.name: getattr(value, f.name) for f in fields(value) if f.metadata.get("json", 1)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items() if not isinstance(item, Path)}
    if isinstance(value, list | tuple):
        items = [plain(item) for item in value]
        is_unknown_interval = items == [None, None] and isinstance(value[0], float)
        return None if is_unknown_interval else items
    return None if isinstance(value, float) and not isfinite(value) else value


def as_json(value: Any) -> bytes:
    """A record as indented JSON in ASCII."""
    return json.dumps(plain(value), indent=1, allow_nan=False).encode() + b"\n"
