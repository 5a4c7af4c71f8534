"""Names as people type them."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=1 << 14)
def folded(text: str) -> str:
    """A name with letter case, width, spacing and word separators made alike."""
    words = re.split(r"[\s_\-\ufeff\u200b]+", unicodedata.normalize("NFKC", text).casefold())
    return "_".join(filter(None, words))


def letters_of(text: str) -> str:
    """The letters and digits of a text, in one case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
