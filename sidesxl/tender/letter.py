"""One bidder's own part of an award, picked out of the full one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import nan

from sidesxl.errors import InputError
from sidesxl.model.result import Result
from sidesxl.model.tender import PRICE, Measure, PriceFormula, Tender
from sidesxl.stats.intervals import UNKNOWN
from sidesxl.tender.bidder_records import Debrief, DebriefPoints, Disclosure, Letter, Placing
from sidesxl.tender.debrief import debrief_of
from sidesxl.tender.published import PublishedRules
from sidesxl.tender.records import Award, Bid
from sidesxl.tender.scoring import in_hundredths
from sidesxl.text.names import letters_of

_DISTINCT = 6
"""A name of this many letters is unlikely to be part of another word by chance."""
_ANYONE = ("the", "bidder", "vendor", "supplier", "product")
"""First words that tell no bidder from another."""


def letter_of(result: Result, award: Award, bidder: str, asked: Disclosure) -> Letter:
    """Raises InputError if a reason names a rival, since a letter quotes every reason whole."""
    study, bid = result.study, award.bid(bidder)
    assert study.tender
    # An excluded bid is not scored, so only the reasons for its exclusion are its own.
    told = study.tender.requirements if bid.excluded else bid.reasons
    reasons = {name: reason for name, reason in bid.reasons.items() if name in told}
    rivals = [each.name for each in study.listed if each.name != bidder]
    if problems := list(_naming_a_rival(reasons, bidder, rivals)):
        raise InputError(*(f"{study.source.name}: {problem}" for problem in problems))
    winner = None
    if asked.winner and award.award not in (None, bidder):
        shows_price = asked.price_points or not study.tender.price_weight
        winner = _points(award.bid(award.award), shows_price)
    is_tested = any(each.name == bidder and each.tested for each in result.detectors)
    return Letter(
        rules=PublishedRules.of(study.tender, study.environment),
        test=_test(result, bidder, study.tender) if is_tested else None,
        fingerprint=award.fingerprint,
        placing=_placing(bid, award),
        excluded=bid.excluded,
        contract_value=bid.contract_value,
        present_value=bid.present_value,
        figures={} if bid.excluded else {name: each.value for name, each in bid.figures.items()},
        reasons=reasons,
        own=_points(bid, asked.price_points or _tells_no_other_price(bid, award, study.tender)),
        winner=winner,
    )


def _test(result: Result, bidder: str, tender: Tender) -> Debrief:
    """C_ID would give away how often the buyer is attacked, which only some rules publish."""
    own = debrief_of(result, bidder)
    if tender.measures(Measure.CID):
        return own
    limits = replace(own.recommended.intervals, cid=UNKNOWN)
    return replace(own, recommended=replace(own.recommended, cid=nan, intervals=limits))


def _tells_no_other_price(bid: Bid, award: Award, tender: Tender) -> bool:
    """Under the ratio formula, a bidder's own price and its points give the lowest price."""
    if tender.price_formula == PriceFormula.LINEAR or not tender.price_weight:
        return True
    return all(bid.present_value <= other.present_value for other in award.admitted)


def _points(bid: Bid, shows_price: bool) -> DebriefPoints:
    scores = {name: value for name, value in bid.scores.items() if shows_price or name != PRICE}
    return DebriefPoints(bid.name, scores, bid.total if shows_price and not bid.excluded else None)


def _placing(bid: Bid, award: Award) -> Placing:
    if bid.excluded:
        return Placing.EXCLUDED
    if bid.rank == 1:
        return Placing.FIRST if award.award else Placing.TIED_FIRST
    is_level = in_hundredths(bid.total) == in_hundredths(award.admitted[0].total)
    return Placing.DEARER if is_level else Placing.OUTSCORED


def _naming_a_rival(reasons: dict[str, str], bidder: str, rivals: list[str]) -> Iterator[str]:
    for criterion, reason in reasons.items():
        for rival in rivals:
            if _names(reason, rival, bidder):
                yield (
                    f"the reason given to '{bidder}' on '{criterion}' seems to name "
                    f"'{rival}'. The letter quotes it, so reword it to speak of this bid alone."
                )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _names(reason: str, rival: str, bidder: str) -> bool:
    """In full, however it is spelt, or by its first word, as a panel shortens a firm's name."""
    name, own = letters_of(rival), letters_of(bidder)
    if not name:
        return rival in reason
    if name in own:
        # Acme's name is inside that of Acme Cloud, whose own reasons may use it.
        reason = re.sub(re.escape(bidder), " ", reason, flags=re.IGNORECASE)
    # The article that opens a sentence is no bidder called A.
    reason = re.sub(r"(^|[.!?]\s+)A\s", r"\1", reason)
    words = [letters_of(word) for word in _words(reason)]
    if len(name) >= _DISTINCT and any(name in word for word in words):
        return True
    runs = {
        "".join(words[at : at + n]) for at in range(len(words)) for n in range(1, len(name) + 1)
    }
    if len(name) > 1 and runs & {name, f"{name}s"}:
        return True
    first = _words(rival)[0]
    is_shared = letters_of(first) in map(letters_of, _words(bidder))
    return (
        not is_shared
        and first.casefold() not in _ANYONE
        and bool({first, first.upper()} & set(_words(reason)))
    )
