"""Finding a rival's name or price in a text that a bidder is about to be sent."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from sidesxl.model.study import Study
from sidesxl.text.names import letters_of

_LEAST_TELLING_PRICE = 1000
"""A smaller whole number in a reason is more likely a count of hours or of sites."""
_DISTINCT = 6
"""A name of this many letters is unlikely to be a common word, or part of one, by chance."""
_PLAIN = str.maketrans("øæœłđ\N{LATIN SMALL LETTER DOTLESS I}", "oaoldi")
"""Letters that Unicode does not split into a plain letter and an accent."""
_OF_ANY_FIRM = re.compile(
    "the|bidder|vendor|supplier|product|company|group|limited|ltd|plc|llp|llc|inc|gmbh|corp|"
    "corporation|cloud|cyber|data|detection|endpoint|enterprise|managed|networks?|security|"
    "services?|software|solutions?|systems?|technolog(y|ies)"
)


def names_a_rival(text: str, study: Study, bidder: str) -> bool:
    """Whether a label or a letterhead holds another detector's name, even inside a word."""
    without_buyer = text
    for buyer in (study.report.organisation, study.tender.buyer if study.tender else None):
        without_buyer = without_buyer.replace(buyer, " ") if buyer else without_buyer
    return any(
        is_named(rival, without_buyer, bidder)
        or (len(_letters(rival)) >= 3 and re.search(_spellings(rival), _letters(text)))
        for rival in rivals_of(study, bidder)
    )


def rivals_of(study: Study, bidder: str) -> list[str]:
    """The names and legal names of the other detectors. One firm may have made two bids."""
    own = {each.legal_name for each in study.listed if each.name == bidder}
    others = [each for each in study.listed if each.name != bidder]
    return [
        name for each in others for name in (each.name, each.legal_name) if name and name not in own
    ]


def is_named(rival: str, text: str, bidder: str) -> bool:
    """Whether prose about `bidder` names `rival`, in full or as people shorten a firm's name."""
    if not _letters(rival):
        return rival in text
    if _letters(rival) in _letters(bidder):
        # Acme's name is inside that of Acme Cloud, whose own reasons may use it.
        text = re.sub(re.escape(bidder), " ", text, flags=re.IGNORECASE)
    # The article that opens a sentence is no bidder called A.
    words = _words(re.sub(r"(^|[.!?]\s+)A\s", r"\1", text))
    for name, needs_a_capital in _short_names(rival, bidder):
        length = len(_letters(name))
        pattern = re.compile(_spellings(name) + ("s?" if length > 1 else ""))
        is_distinct = length >= _DISTINCT and name == rival
        for at, word in enumerate(words):
            if needs_a_capital and word[0].islower():
                continue
            # The letters may be spread over several words, as in "Zor-blax" or "A.S.H.".
            runs = (_letters("".join(words[at : at + n])) for n in range(1, length + 1))
            if any(map(pattern.fullmatch, runs)):
                return True
            if is_distinct and pattern.search(_letters(word)):
                return True
    return False


def quotes_any(text: str, amounts: Iterable[float], known: Iterable[float]) -> bool:
    """Whether the text gives one of these amounts, in a way that fits none of the known ones."""
    theirs, ours = ({way for each in some for way in _written(each)} for some in (amounts, known))
    patterns = (rf"(?i)(?<!\d)(?<!\d[,.]){way}(?![,.]\d{{3}}|\d)" for way in theirs - ours)
    return any(re.search(pattern, text) for pattern in patterns)


def _written(amount: float) -> Iterator[str]:
    """Patterns for an amount as people write it: 41.17, 520,973, 521,000, 521k or 0.52m."""
    if amount >= _LEAST_TELLING_PRICE:
        for whole in (round(amount), int(amount), *[round(amount, -3)] * (amount >= 1e5)):
            yield f"{whole:,.0f}".replace(",", r"[\s,.'’]?")
    elif round(amount, 2) % 1 > 0:
        yield f"{amount:.2f}".replace(".", "[.,]")
    for size, unit in ((1e3, "k|thousand"), (1e6, "m|mn|million")):
        for short in (f"{amount / size:.{places}f}" for places in range(3)):
            # A single digit, as in 1m, fits too many amounts to tell of any.
            if amount >= size / 10 and len(short.replace(".", "").lstrip("0")) > 1:
                yield rf"{short.replace('.', '[.,]')}\s?({unit})\b"


def _short_names(rival: str, bidder: str) -> Iterator[tuple[str, bool]]:
    """What may stand for the rival, and whether only a capital letter makes that a name."""
    yield rival, len(_letters(rival)) == 1 and rival.isupper()
    words, own = _words(rival), set(map(_letters, _words(bidder)))
    is_telling = [not (w in own or _OF_ANY_FIRM.fullmatch(w)) for w in map(_letters, words)]
    for place, word in enumerate(words):
        if place and any(is_telling[: place + 1]):
            yield "".join(words[: place + 1]), False
        if is_telling[place] and not place:
            yield word, len(word) < _DISTINCT and not word.islower()
        elif is_telling[place] and len(word) > 3:
            yield word, True


def _spellings(name: str) -> str:
    """A pattern for the name's letters, in which ü, u and ue are alike, and so for ä, ö and å."""
    bare = re.sub("(?<=[aou])e|(?<=a)a", "", _letters(name))
    return re.sub("[ou]", r"\g<0>e?", bare).replace("a", "a[ae]*")


def _letters(text: str) -> str:
    return letters_of(text).translate(_PLAIN)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", normalize("NFC", text))
