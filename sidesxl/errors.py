"""The two failures a user can act on: their input, or their machine."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class InputError(ValueError):
    """Bad input. Each problem says where it is and what was expected."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        # A problem quotes cells, whose control characters a terminal would obey.
        return "\n".join(_CONTROL.sub(lambda m: ascii(m[0])[1:-1], text) for text in self.problems)

    def place_in(self, workbook: str) -> tuple[str, str] | None:
        """The sheet and cell of the first problem that has a place in the workbook of this name.

        Such a problem opens with "book.xlsx, Sheet!B2:", or with "book.xlsx, Sheet:" for no cell.
        """
        opening = re.compile(rf"{re.escape(workbook)}, ([^!:]+)(?:!([A-Z]+\d+))?:")
        found = next(filter(None, map(opening.match, self.problems)), None)
        return (found[1], found[2] or "A1") if found else None


class NoEvidenceError(InputError):
    """A file is missing or holds nothing. An audit reports that instead of stopping."""


class MachineError(RuntimeError):
    """The input is fine but this computer cannot finish. The message gives the remedy."""


class Problems(list[str]):
    """Gathers problems so that the user sees them all in one run."""

    _absences = 0

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Add the problems of any InputError inside this block, and carry on."""
        try:
            yield
        except InputError as error:
            self.extend(error.problems)
            self._absences += len(error.problems) * isinstance(error, NoEvidenceError)

    def raise_any(self) -> None:
        """Raise one error with every problem so far, if there are any."""
        if self:
            kind = NoEvidenceError if self._absences == len(self) else InputError
            raise kind(*dict.fromkeys(self))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence naming the nearest known word, or all of them where none is near."""
    spellings = {name.casefold(): name for name in known}
    if nearest := get_close_matches(word.casefold(), spellings, n=1):
        return f"Did you mean '{spellings[nearest[0]]}'?"
    names = list(spellings.values())
    return f"The choices are: {', '.join(names[:20])}{', …' if len(names) > 20 else ''}."
