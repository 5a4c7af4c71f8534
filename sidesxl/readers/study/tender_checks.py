"""The tender's refusals, applied to a study that has been read."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from sidesxl.errors import did_you_mean
from sidesxl.model.refusals import Given, Refusal
from sidesxl.model.refusals import tender as refusals
from sidesxl.model.refusals.tender import (
    BidFacts,
    CriterionFacts,
    EntryFacts,
    TenderFacts,
)
from sidesxl.model.study import Detector, StudyKeys
from sidesxl.model.tender import MAX_EVALUATORS, PRICE, BidKind, PriceFormula, Tender, entry_for
from sidesxl.readers.study.messages import Place
from sidesxl.readers.study.tender_keys import scheduled_prices
from sidesxl.text.names import folded

Found = Iterator[tuple[Place, str]]
"""Each refusal's place, and its message with keys in braces."""
_OF_A_BID = (
    *("response", "fingerprint", "meets", "unit_prices", "marks", "moderated", "reasons"),
    *("clarification", "legal_name", "address"),
)


def tender_refused(keys: StudyKeys, given_for: Callable[[int], Given]) -> Found:
    """The mistakes in a tender and its bids. `given_for` gives a detector's keys by position."""
    if not (tender := keys.tender):
        for index, detector in enumerate(keys.detector):
            used = [key for key in _OF_A_BID if getattr(detector, key)]
            if used or detector.bid != BidKind.TESTED:
                key = used[0] if used else "bid"
                yield ("detector", index, key), "is only for a study with a tender."
        return
    facts = _facts(keys, tender, given_for(0))
    yield from _found(refusals.OF_THE_RULES, facts)
    for index in range(len(tender.criterion)):
        yield from _found(refusals.OF_A_CRITERION, _of_a_criterion(tender, index, facts), index)
    taken = [*tender.requirements, *(each.name for each in tender.criterion)]
    for index, item in enumerate(tender.item):
        if folded(item.name) in map(folded, taken):
            yield ("tender", "item", index, "name"), refusals.REPEATED_ITEM
        taken.append(item.name)
    marks = (bid.marks_on(name) for bid in keys.detector for name in bid.marks)
    evaluators = len(tender.panel) or min(max(map(len, marks), default=1), MAX_EVALUATORS)
    for index, detector in enumerate(keys.detector):
        own = _facts(keys, tender, given_for(index))
        is_a_bid, is_untested = detector.bid != BidKind.NONE, detector.bid == BidKind.UNTESTED
        differs = any(
            abs(getattr(detector, key) - price) >= 0.005
            for key, price in scheduled_prices(tender, detector).items()
        )
        bid = BidFacts(own, *map(np.bool_, (is_a_bid, is_untested, detector.is_ruled_out, differs)))
        yield from _found(refusals.OF_A_BID, bid, index)
        yield from _of_entries(tender, detector, index, evaluators)
    if keys.detector and all(each.bid == BidKind.UNTESTED for each in keys.detector):
        yield ("detector", 0, "bid"), "is untested for every detector. At least one needs evidence."


def _found(rules: Sequence[Refusal[Any]], facts: Any, *index: int) -> Found:
    for rule in rules:
        if rule.applies(facts):
            *groups, name = rule.key.split(".")
            yield (*groups, *index, name), rule.message


def _facts(keys: StudyKeys, tender: Tender, given: Given) -> TenderFacts:
    truth = keys.truth
    allowed = truth.detect_within_seconds if truth and truth.windows else None
    return TenderFacts(
        given=given,
        total_weight=np.float64(tender.total_weight),
        is_linear=np.bool_(tender.price_formula == PriceFormula.LINEAR),
        needs_a_test=np.bool_(tender.needs_a_test),
        has_a_schedule=np.bool_(bool(tender.item)),
        repeats_a_requirement=len(set(map(folded, tender.requirements))) < len(tender.requirements),
        differs_from_the_truth=allowed not in (None, tender.detect_within_seconds),
    )


def _of_a_criterion(tender: Tender, index: int, facts: TenderFacts) -> CriterionFacts:
    criterion = tender.criterion[index]
    taken = (PRICE, *tender.requirements, *(each.name for each in tender.criterion[:index]))
    return CriterionFacts(
        tender=facts,
        has=lambda key: np.bool_(getattr(criterion, key) is not None),
        number=lambda key: np.float64(getattr(criterion, key) or 0),
        measures=lambda measure: np.bool_(criterion.measure == measure),
        name_is_taken=folded(criterion.name) in map(folded, taken),
    )


def _of_entries(tender: Tender, detector: Detector, index: int, evaluators: int) -> Found:
    tops = {each.name: each.out_of for each in tender.criterion if each.out_of}
    criteria = [each.name for each in tender.criterion]
    names = {
        "meets": list(tender.requirements),
        "unit_prices": [item.name for item in tender.item],
        "marks": list(tops),
        "moderated": list(tops),
        "reasons": [*criteria, *tender.requirements],
    }
    for key, known in names.items():
        seen = set()
        for name, value in getattr(detector, key).items():
            is_a_mark = key in ("marks", "moderated")
            marks = np.atleast_1d(value if is_a_mark else 0.0)
            top = np.float64(entry_for(name, tops) or 0)
            entry = EntryFacts(
                is_a_price=np.bool_(key == "unit_prices"),
                names_an_item=np.bool_(folded(name) in map(folded, names["unit_prices"])),
                is_moderated=np.bool_(key == "moderated"),
                has_a_reason=np.bool_(entry_for(name, detector.reasons) is not None),
                lacks_an_evaluator=key == "marks" and len(marks) != evaluators,
                is_a_mark=np.bool_(is_a_mark),
                is_an_answer=np.bool_(key == "meets"),
                names_a_criterion=np.bool_(folded(name) in map(folded, criteria)),
                names_a_requirement=np.bool_(folded(name) in map(folded, tender.requirements)),
                out_of=top,
                is_off_the_scale=(marks.min() < 0) | (marks.max() > top),
                is_repeated=folded(name) in seen,
            )
            seen.add(folded(name))
            is_known = folded(name) in map(folded, known)
            hint = f" {did_you_mean(name, known)}" if known and not is_known else ""
            for _, message in _found(refusals.OF_AN_ENTRY, entry):
                yield ("detector", index, key, name), message + hint
    if detector.bid == BidKind.NONE or detector.is_ruled_out:
        return
    for key, gap in (("meets", refusals.NO_ANSWER), ("unit_prices", refusals.NO_PRICE)):
        for name in names[key]:
            if entry_for(name, getattr(detector, key)) is None:
                yield ("detector", index, "name"), gap.format(name=name)
