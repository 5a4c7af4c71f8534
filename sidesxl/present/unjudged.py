"""The sentence of every page 1 on what moved detection without being a catch or a miss."""

from collections.abc import Iterator, Mapping

from sidesxl.model.log_results import Unjudged
from sidesxl.text.figures import counted, listed

_MOST_NAMES = 3
_LEFT_OUT = {
    "not_run": ("test", "that did not run"),
    "outside": ("test", "outside the time that the log covers"),
}
_UNCLEAR = {
    "ambiguous": ("miss", "that may have been caught, as an alert in reach went to another test"),
    "routine": ("miss", "on which only routine rules fired"),
    "failed": ("test", "that ended in an error, but drew an alert and so counted"),
    "flood": ("alert", "in floods during the tests, which count as false alarms"),
}


def unjudged_lines(found: Mapping[str, Unjudged]) -> list[str]:
    """One line for all these detectors, by name, or none if there is nothing to say."""
    left_out = [*_counts(found, _LEFT_OUT)]
    if rows := dict.fromkeys(row for each in found.values() for row in each.rows):
        kind = "a subheading or total" if len(rows) == 1 else "subheadings or totals"
        left_out.append(
            f"{counted(len(rows), 'row')} taken for {kind} ({listed(rows, _MOST_NAMES)})"
        )
    parts = {"Detection leaves out": left_out, "The results include": [*_counts(found, _UNCLEAR)]}
    line = " ".join(f"{title} {'; '.join(items)}." for title, items in parts.items() if items)
    return [line] if line else []


def _counts(found: Mapping[str, Unjudged], kinds: Mapping[str, tuple[str, str]]) -> Iterator[str]:
    for key, (noun, words) in kinds.items():
        if counts := {name: n for name, each in found.items() if (n := getattr(each, key))}:
            most = max(counts.values())
            amount = f"{most:,} misses" if noun == "miss" and most > 1 else counted(most, noun)
            if len(set(counts.values())) > 1:
                whose = listed((f"{name} {n:,}" for name, n in counts.items()), _MOST_NAMES)
                yield f"up to {amount} {words} ({whose})"
            elif len(counts) < len(found):
                yield f"{amount} {words} ({listed(counts, _MOST_NAMES)})"
            else:
                yield f"{amount} {words}"
