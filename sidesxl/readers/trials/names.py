"""The names of attacks and of ATT&CK techniques, as files spell them."""

import re
from collections.abc import Iterable

from sidesxl.model.techniques import ids_in, successor_of
from sidesxl.text.names import folded

_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_LONGEST = 100
_MOST_IDS = 30
TECHNIQUE_HEADINGS = (
    *("technique id", "mitre technique id", "mitre id", "mitreid", "att&ck id", "technique"),
    *("techniques", "mitre technique", "mitre", "att&ck"),
)


def spelt_alike(cells: Iterable[str | None]) -> list[str | None]:
    """The texts tidied. Those that differ only in case, spacing or a full stop are spelt alike."""
    texts = [_cut(_BLANKS.sub(" ", cell or "").strip(' "')) for cell in cells]
    first: dict[str, str] = {}
    spelling = {
        text: first.setdefault(folded(text).rstrip(".") or text, text)
        for text in dict.fromkeys(texts)
    }
    return [spelling[text] or None for text in texts]


def _cut(text: str) -> str:
    """Shortens a long text, but keeps the ATT&CK ids that stand at its end."""
    start = text[:_LONGEST]
    if start == text or ids_in(start) == ids_in(text):
        return start
    start = start.rpartition(" ")[0]
    lost = [id for id in ids_in(text) if id not in ids_in(start)]
    return f"{start} … {', '.join(lost[:_MOST_IDS])}".strip()


def techniques_in(cell: str | None) -> tuple[str, ...]:
    """A cell's technique ids, as t1003.001, with their successors; or its words, if it has none."""
    ids = dict.fromkeys(each.lower() for id in ids_in(cell) for each in (id, successor_of(id)))
    words = folded((cell or "").replace(".", " ")).strip('[]"')
    return tuple(ids or ([words] if words not in ("", "n/a", "none") else []))
