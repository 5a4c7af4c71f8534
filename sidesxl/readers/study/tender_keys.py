"""The keys that follow from a tender's others: one way of counting, and each bid's prices."""

from typing import Any, TypeVar

from pydantic import BaseModel

from sidesxl.errors import InputError
from sidesxl.model.kinds import Kind
from sidesxl.model.outcomes import AttackOutcome, outcome_key
from sidesxl.model.study import Detector, StudyKeys
from sidesxl.model.tender import BidKind, Paid, Tender, entry_for

_Section = TypeVar("_Section", bound=BaseModel | None)


def with_one_way_of_counting(keys: StudyKeys, file: str) -> StudyKeys:
    """The keys, with what any of them says of counting made a rule of the tender for every bid.

    So a word for "caught" enters the fingerprint, wherever the study gives it.
    """
    if not (tender := keys.tender):
        return keys
    words = _own_words([tender, keys.truth, *(each.trial for each in keys.detector)], file)
    bids = [each for each in keys.detector if each.bid != BidKind.NONE]
    groupings = {each.alerts.group_seconds or tender.group_seconds for each in bids if each.alerts}
    if len(groupings := groupings | ({tender.group_seconds} - {None})) > 1:
        raise InputError(
            f"{file}: the bids' alerts are not all grouped alike. Give group_seconds once, in the "
            "tender's rules."
        )
    grouping = {"group_seconds": next(iter(groupings), None)}
    traffic = tender.clean_events_per_day
    if tender.counts_false_alarms and any(_counts_events(each, keys) for each in bids):
        traffic = traffic or keys.environment.events_per_day

    def counted(detector: Detector) -> Detector:
        alerts = detector in bids and _with(detector.alerts, grouping)
        return _with(detector, {"trial": _with(detector.trial, words), "alerts": alerts})

    return _with(
        keys,
        {
            "tender": _with(tender, words | grouping | {"clean_events_per_day": traffic}),
            "truth": _with(keys.truth, words),
            "detector": tuple(map(counted, keys.detector)),
        },
    )


def _with(section: _Section, changes: dict[str, Any]) -> _Section:
    """The section, if there is one, with those of the changes that are not empty."""
    if section is None:
        return section
    return section.model_copy(update={key: value for key, value in changes.items() if value})


def _own_words(sections: list[Any], file: str) -> dict[str, Any]:
    found: dict[str, tuple[AttackOutcome, str]] = {}
    for outcome in AttackOutcome:
        for word in sorted(w for each in sections if each for w in getattr(each, outcome)):
            if (other := found.setdefault(outcome_key(word), (outcome, word))[0]) != outcome:
                raise InputError(
                    f"{file}: '{word}' is among both {other} and {outcome}. In a tender, a word "
                    "means the same for every bid."
                )
    return {
        str(outcome): tuple(word for meant, word in found.values() if meant == outcome)
        for outcome in AttackOutcome
    }


def _counts_events(bid: Detector, keys: StudyKeys) -> bool:
    """Whether its test gives false alarms as a share of the clean events."""
    of_flows = bid.alerts and keys.truth and keys.truth.flows and keys.environment.base_rate
    return bool(bid.counts or bid.scores or (bid.tickets and bid.tickets.events) or of_flows)


def scheduled_prices(tender: Tender, bid: Detector) -> dict[str, float]:
    """The set-up cost and the first year's price, by key. Empty unless every item has a price."""
    prices = [(item, entry_for(item.name, bid.unit_prices)) for item in tender.item]
    if not prices or any(price is None for _, price in prices):
        return {}
    return {
        key: float(sum(item.quantity * price for item, price in prices if item.paid == paid))
        for key, paid in (("setup_cost", Paid.ONCE), ("annual_price", Paid.YEARLY))
    }


def with_bids_completed(keys: StudyKeys) -> StudyKeys:
    """The keys with the prices that a schedule gives. A bid that is ruled out needs no test."""
    if not (tender := keys.tender):
        return keys

    def completed(bid: Detector) -> Detector:
        prices = scheduled_prices(tender, bid).items()
        changes: dict[str, Any] = {k: price for k, price in prices if getattr(bid, k) is None}
        if bid.is_ruled_out and not any(getattr(bid, kind) for kind in Kind):
            changes["bid"] = BidKind.UNTESTED.value
        return bid.model_copy(update=changes)

    return _with(keys, {"detector": tuple(map(completed, keys.detector))})
