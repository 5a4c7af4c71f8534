"""A study written as TOML (https://toml.io/en/v1.0.0)."""

import re
import tomllib
from typing import Any

from sidesxl.errors import InputError
from sidesxl.readers.encoding import encoding_of
from sidesxl.readers.study.messages import Locate, Place, dotted
from sidesxl.text.numbers import WrittenFloat

_HINTS = (
    (r"=\s*[-+]?[\d.]+,\d", "Write numbers with a decimal point and no thousands separator."),
    (r"=\s*[\d.]+\s*%", 'Put a percentage in quotes, as "0.1%".'),
    (r"\\", "Write paths with / instead of \\."),
    (r"[“”‘’]", "Use straight quotation marks."),
)


def parse_toml(content: bytes, file: str) -> tuple[dict[str, Any], Locate]:
    """A study's keys, and a function that finds the line of each."""
    text = content.decode(encoding_of(content, file)).removeprefix("\ufeff")
    # Text pasted from a web page brings no-break spaces.
    lines = re.split(r"\r\n?|\n", text.replace("\N{NO-BREAK SPACE}", " "))
    try:
        given = tomllib.loads("\n".join(lines), parse_float=WrittenFloat)
    except (ValueError, RecursionError) as error:
        found = re.search(r"line (\d+)", str(error))
        line = lines[int(found[1]) - 1] if found else ""
        hint = next((hint for pattern, hint in _HINTS if re.search(pattern, line)), "")
        raise InputError(f"{file}: is not valid TOML: {error}. {hint}".strip()) from error

    def locate(place: Place) -> str:
        number = _line_of(place, lines)
        keys = dotted(place)
        if entry := _entry_of(place):
            keys = f"{entry[0]} {entry[1] + 1}, {keys.removeprefix(entry[0] + '.')}"
        item = f" (item {place[-1] + 1})" if len(place) > 2 and isinstance(place[-1], int) else ""
        return f"{file}{f', line {number}' if number else ''}: {keys}{item}"

    return given, locate


def _entry_of(place: Place) -> tuple[str, int] | None:
    """The list of tables that a place lies in, such as detector, and its position there."""
    for heading in (("detector",), ("tender", "criterion"), ("tender", "item")):
        position = place[len(heading) :][:1]
        if place[: len(heading)] == heading and position and isinstance(position[0], int):
            return ".".join(heading), position[0]
    return None


def _line_of(place: Place, lines: list[str]) -> int | None:
    """The line of the innermost key that is present. tomllib keeps no positions."""
    start, end, found = 0, len(lines), None
    if entry := _entry_of(place):
        heading, position = entry
        heads = [
            i for i, line in enumerate(lines) if re.match(rf"(?i)\s*\[\[\s*{heading}\s*\]", line)
        ]
        if position >= len(heads):
            return None
        start, end = [*heads, end][position : position + 2]
    for key in filter(lambda key: isinstance(key, str), place):
        pattern = re.compile(rf"(?i)^[^#]*?(?<![\w-]){re.escape(str(key))}\"?\s*[=.\]]")
        if (line := next((i for i in range(start, end) if pattern.match(lines[i])), None)) is None:
            break
        start, found = line, line + 1
    return found
