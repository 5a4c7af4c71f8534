"""Options that several commands read in the same way."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sidesxl.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from sidesxl.stats.ranges import Range

FORMATS = ("pdf", "xlsx", "json", "html", "docx", "xlsm")
WordTemplate = Annotated[
    Path | None,
    Option(metavar="FILE", help="Your own .docx, for its letterhead, fonts and margins."),
]
NameWinner = Annotated[
    bool, Option("--name-winner", help="Add the winner's name and points to a letter.")
]
PricePoints = Annotated[
    bool,
    Option(
        "--price-points",
        help="Add the points for price to a letter. They may reveal another bid's price.",
    ),
]


def chosen_formats(text: str) -> list[str]:
    """The file endings that --formats lists, each once."""
    names = [name.lstrip(".") for name in text.lower().replace(",", " ").split()]
    for name in names or [""]:
        if name not in FORMATS:
            raise InputError(f"--formats: '{name}' is not known. {did_you_mean(name, FORMATS)}")
    return list(dict.fromkeys(names))


def word_template_for(formats: list[str], given: Path | None) -> str | None:
    """The path that --word-template gives, as a study's key would hold it."""
    if given and "docx" not in formats:
        raise InputError("--word-template changes only the Word file. Add docx to --formats.")
    return str(given.absolute()) if given else None


def typed_numbers(**options: "tuple[str | None, Range]") -> dict[str, float]:
    """The options that were given, read as a study's values are: 0.1% and 0,001 both work."""
    from sidesxl.text.numbers import parse_number

    numbers, problems = {}, []
    for name, (text, allowed) in options.items():
        try:
            if text is not None:
                numbers[name] = parse_number(text)
                if not allowed.holds(numbers[name]):
                    raise ValueError(allowed.complaint(numbers[name]))
        except ValueError as error:
            problems.append(f"--{name.replace('_', '-')} {error}")
    if problems:
        raise InputError(*problems)
    return numbers
