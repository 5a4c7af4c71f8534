"""All that a bidder may be told of an award. A letter's files are made from this alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any

from sidesxl.errors import InputError
from sidesxl.model.result import FORMAT
from sidesxl.model.strict_json import plain
from sidesxl.model.tender import PRICE, Clarification, PriceFormula
from sidesxl.tender.debrief import Debrief, debrief_of
from sidesxl.tender.published import PublishedRules
from sidesxl.tender.records import Award, Bid, Fate, Tally, TenderResult
from sidesxl.tender.rivals import is_named, names_a_rival, quotes_any, rivals_of
from sidesxl.tender.scoring import in_hundredths


class Placing(StrEnum):
    """How a bid fared."""

    EXCLUDED = auto()
    FIRST = auto()
    TIED_FIRST = auto()
    DEARER = auto()
    """It had the highest total, but so did a cheaper bid."""
    OUTSCORED = auto()


@dataclass(frozen=True)
class DebriefPoints:
    """A bid's points by criterion. Those for price, and so the total, may be withheld."""

    name: str
    scores: dict[str, float]
    total: float | None


@dataclass(frozen=True)
class Letter:
    """A bidder's own bid under the rules."""

    rules: PublishedRules = field(metadata={"json": False})
    test: Debrief | None = field(metadata={"json": False})
    fingerprint: str
    checked_against: tuple[str, ...]
    legal_name: str
    address: str | None
    placing: Placing
    excluded: tuple[str, ...]
    contract_value: float
    present_value: float
    figures: dict[str, float]
    reasons: dict[str, str]
    clarifications: tuple[Clarification, ...]
    missed: tuple[str, ...]
    """The test attacks that it missed, by name."""
    set_aside: tuple[str, ...]
    """The test attacks that did not count, by name."""
    tally: Tally | None
    own: DebriefPoints
    winner: DebriefPoints | None

    @property
    def name(self) -> str:
        return self.own.name

    def to_dict(self) -> dict[str, Any]:
        """The content of report.json."""
        return {
            "format": FORMAT,
            "title": f"Letter to {self.name}",
            "debrief": True,
            "detectors": [plain(self.test)] if self.test else [],
            "tender": plain(self),
        }


def letter_of(result: TenderResult, bidder: str, name_winner: bool, price_points: bool) -> Letter:
    """The bidder's part of the award. Raises InputError if a reason would tell it of a rival.

    `name_winner` adds the winner's name and points. `price_points` adds the points for price even
    where another bid's price can be worked out from them.
    """
    study, award = result.study, result.tender
    bid, tender = award.bid(bidder), award.rules.tender
    # An excluded bid is not scored, so only the reasons for its exclusion are its own.
    told = tender.requirements if bid.excluded else bid.reasons
    reasons = {name: reason for name, reason in bid.reasons.items() if name in told}
    quoted = [*reasons.items(), *((each.about, each.reason) for each in bid.clarifications)]
    problems = [
        f"{study.source.name}: the reason given to '{bidder}' on '{criterion}' seems to {leak}. "
        "The letter quotes it, so reword it to speak of this bid alone."
        for criterion, reason in quoted
        for leak in _leaks(reason, bid, result)
    ]
    if problems:
        raise InputError(*problems)
    detectors, winner = {each.name: each for each in study.listed}, None
    if name_winner and award.award not in (None, bidder):
        winner = _points(award.bid(award.award), price_points or not tender.price_weight)
        winner = replace(winner, name=detectors[winner.name].legal_name or winner.name)
    test = next((each for each in result.detectors if each.name == bidder and each.tested), None)
    own = _points(bid, price_points or _tells_no_other_price(bid, award))
    figures = {} if bid.excluded else {name: each.value for name, each in bid.figures.items()}

    def attacks(fate: Fate) -> tuple[str, ...]:
        return tuple(
            f"Attack {number}" if names_a_rival(attack.name, study, bidder) else attack.name
            for number, attack in enumerate(bid.attacks, 1)
            if attack.fate is fate
        )

    return Letter(
        rules=award.rules,
        test=debrief_of(result, bidder) if test else None,
        fingerprint=award.fingerprint,
        checked_against=award.checked_against,
        legal_name=detectors[bidder].legal_name or bidder,
        address=detectors[bidder].address,
        placing=_placing(bid, award),
        excluded=bid.excluded,
        contract_value=bid.contract_value,
        present_value=bid.present_value,
        figures=figures,
        reasons=reasons,
        clarifications=bid.clarifications,
        missed=attacks(Fate.MISSED),
        set_aside=attacks(Fate.SET_ASIDE),
        tally=bid.tally,
        own=own,
        winner=winner,
    )


def _leaks(reason: str, bid: Bid, result: TenderResult) -> Iterator[str]:
    detectors = {each.name: each for each in result.study.listed}

    def prices(each: Bid) -> set[float]:
        own = detectors[each.name]
        offered = (own.annual_price or 0, own.setup_cost or 0, *own.unit_prices.values())
        worked_out = (each.contract_value, each.present_value, *each.payments)
        return {amount for amount in (*offered, *worked_out) if amount > 0}

    own_names = f"{bid.name} {detectors[bid.name].legal_name or ''}".strip()
    for rival in rivals_of(result.study, bid.name):
        if is_named(rival, reason, own_names) and is_named(rival, reason, bid.name):
            yield f"name '{rival}'"
    known = prices(bid) | {result.tender.rules.tender.max_price or 0}
    for other in result.tender.bids:
        if quotes_any(reason, prices(other), known):
            yield f"give the price of '{other.name}'"


def _tells_no_other_price(bid: Bid, award: Award) -> bool:
    """Under the ratio formula, a bidder's own price and its points give the lowest price."""
    tender = award.rules.tender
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
