"""The mistakes for which a tender is refused. Python and the workbook apply the same tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from sidesxl.model.kinds import Kind
from sidesxl.model.refusals import Given, Refusal, has_any
from sidesxl.model.tender import MAX_EVALUATORS, MAX_YEARS, PRICE, Measure
from sidesxl.stats.formulas import Values

_YEARS = "environment.contract_years"
_WHOLE_WEIGHTS = 10
"""Where the weights add up to more, one below 1 was typed as a percentage."""


@dataclass(frozen=True)
class TenderFacts:
    """What the refusals ask about the rules as a whole."""

    given: Given
    total_weight: Values
    is_linear: Values
    needs_a_test: Values
    has_a_schedule: Values
    repeats_a_requirement: Values
    differs_from_the_truth: Values
    """Whether the study's logs are read with another time allowed for an alert."""


@dataclass(frozen=True)
class CriterionFacts:
    """What the refusals ask about one criterion."""

    tender: TenderFacts
    has: Callable[[str], Values]
    """Whether the criterion has the key. The next gives its value, or 0."""
    number: Callable[[str], Values]
    measures: Callable[[Measure], Values]
    name_is_taken: Values
    """Whether the price, a requirement or an earlier criterion has its name."""


@dataclass(frozen=True)
class BidFacts:
    """What the refusals ask about one bid. `tender.given` answers for its detector."""

    tender: TenderFacts
    is_a_bid: Values
    is_untested: Values
    is_ruled_out: Values
    """Whether it answers no to a requirement, or was rejected. It then needs no price."""
    differs_from_its_schedule: Values
    """Whether it has a price a year or a set-up cost other than what its unit prices give."""


@dataclass(frozen=True)
class EntryFacts:
    """One mark, unit price, reason or answer of a bid."""

    is_a_price: Values
    names_an_item: Values
    is_moderated: Values
    has_a_reason: Values
    lacks_an_evaluator: Values
    """Whether it has more or fewer marks than the panel, or than another bid, has."""
    is_a_mark: Values
    is_an_answer: Values
    """A reason alone is neither a mark nor an answer."""
    names_a_criterion: Values
    names_a_requirement: Values
    out_of: Values
    """The top mark of the criterion that it names; 0 if it names no marked one."""
    is_off_the_scale: Values
    """Whether any of its marks is below 0 or above the top one."""
    is_repeated: Values


def _is_a_percentage(weight: Values, tender: TenderFacts) -> Values:
    return (weight > 0) & (weight < 1) & (tender.total_weight > _WHOLE_WEIGHTS)


_MIXED_WEIGHTS = "is below 1, unlike the others. Write every weight as a percentage, or none."

OF_THE_RULES: tuple[Refusal[TenderFacts], ...] = (
    Refusal(
        _YEARS,
        f"must be a whole number from 1 to {MAX_YEARS}, because a tender scores the whole "
        "contract.",
        lambda t: (
            (t.given.number(_YEARS) < 1)
            | (t.given.number(_YEARS) > MAX_YEARS)
            | (np.floor(t.given.number(_YEARS)) != t.given.number(_YEARS))
        ),
    ),
    Refusal(
        "tender.price_weight",
        "is 0 and there is no criterion, so nothing would be scored.",
        lambda t: t.total_weight <= 0,
    ),
    Refusal(
        "tender.price_weight",
        _MIXED_WEIGHTS,
        lambda t: _is_a_percentage(t.given.number("tender.price_weight"), t),
    ),
    Refusal(
        "tender.price_formula",
        "is linear, which needs {tender.max_price}: the price that earns no points.",
        lambda t: t.is_linear & ~t.given.has("tender.max_price"),
    ),
    Refusal(
        "tender.max_false_alarms_per_day",
        "needs {environment.events_per_day}.",
        lambda t: (
            t.given.has("tender.max_false_alarms_per_day")
            & t.given.has("environment.base_rate")
            & ~t.given.assumed.has_time
        ),
    ),
    Refusal("tender.requirements", "has the same entry twice.", lambda t: t.repeats_a_requirement),
    Refusal(
        "tender.detect_within_seconds",
        "is published, so the truth must allow the same time. Give both the same value.",
        lambda t: t.differs_from_the_truth,
    ),
)


def _is_a_share(criterion: CriterionFacts) -> Values:
    return reduce(or_, (criterion.measures(each) for each in Measure if each.is_a_share))


def _end_rules(end: str, earns: str) -> tuple[Refusal[CriterionFacts], ...]:
    key = f"tender.criterion.{end}"
    return (
        Refusal(
            key,
            f"is missing. Give the figure that earns {earns}.",
            lambda c: c.has("measure") & ~c.has(end),
        ),
        Refusal(
            key,
            "is only for a criterion with a {tender.criterion.measure}. Remove it.",
            lambda c: c.has(end) & ~c.has("measure"),
        ),
        Refusal(
            key,
            "must be from 0 to 1, or a percentage with its % sign.",
            lambda c: _is_a_share(c) & (c.number(end) > 1),
        ),
    )


def _has_ends(criterion: CriterionFacts) -> Values:
    return criterion.has("measure") & criterion.has("worst") & criterion.has("best")


OF_A_CRITERION: tuple[Refusal[CriterionFacts], ...] = (
    Refusal(
        "tender.criterion.name",
        f"must differ from '{PRICE}', from each requirement and from the other criteria.",
        lambda c: c.name_is_taken,
    ),
    Refusal(
        "tender.criterion.weight",
        _MIXED_WEIGHTS,
        lambda c: _is_a_percentage(c.number("weight"), c.tender),
    ),
    Refusal(
        "tender.criterion.out_of",
        "or {tender.criterion.measure} must be given, but not both.",
        lambda c: c.has("out_of") == c.has("measure"),
    ),
    *_end_rules("worst", "no points"),
    *_end_rules("best", "full points"),
    Refusal(
        "tender.criterion.best",
        "must be above {tender.criterion.worst}, because more of this measure is better.",
        lambda c: _has_ends(c) & _is_a_share(c) & (c.number("best") <= c.number("worst")),
    ),
    Refusal(
        "tender.criterion.best",
        "must be below {tender.criterion.worst}, because less of this measure is better.",
        lambda c: _has_ends(c) & ~_is_a_share(c) & (c.number("best") >= c.number("worst")),
    ),
    Refusal(
        "tender.criterion.category",
        "is only for the measure 'detection'. Remove it.",
        lambda c: c.has("category") & ~c.measures(Measure.DETECTION),
    ),
)


def _is_scored_on_a_test(bid: BidFacts) -> Values:
    return bid.is_a_bid & ~bid.is_untested & bid.tender.needs_a_test


def _has(bid: BidFacts, *keys: str) -> Values:
    return has_any(bid.tender.given, *(f"detector.{key}" for key in keys))


OF_A_BID: tuple[Refusal[BidFacts], ...] = (
    Refusal(
        "detector.annual_price",
        "is missing, but a bid needs one. Give 0 if it is free. If it is not a bid, set "
        "{detector.bid} to none.",
        lambda b: (
            b.is_a_bid & ~b.is_ruled_out & ~b.tender.has_a_schedule & ~_has(b, "annual_price")
        ),
    ),
    Refusal(
        "detector.annual_price",
        "and {detector.setup_cost} follow from the bid's unit prices. Leave both out.",
        lambda b: b.is_a_bid & b.tender.has_a_schedule & b.differs_from_its_schedule,
    ),
    Refusal(
        "detector.bid",
        "must be none for a detector that stays whatever you buy.",
        lambda b: b.is_a_bid & (b.tender.given.number("detector.stays") > 0),
    ),
    Refusal(
        "detector.bid",
        "is untested, but the detector has evidence. Remove one or the other.",
        lambda b: b.is_untested & _has(b, *Kind),
    ),
    Refusal(
        "detector.name",
        "is repeated. Give each detector a name of its own.",
        lambda b: b.is_untested & (b.tender.given.namesakes() > 0),
    ),
    Refusal(
        "detector.threshold",
        "is missing. A tender scores the setting that the bidder named before the test.",
        lambda b: (
            _is_scored_on_a_test(b) & _has(b, "scores", "alerts.severity") & ~_has(b, "threshold")
        ),
    ),
)

OF_AN_ENTRY: tuple[Refusal[EntryFacts], ...] = (
    Refusal(
        "detector.marks",
        "is not a criterion that the panel marks.",
        lambda e: e.is_a_mark & (e.out_of <= 0),
    ),
    Refusal(
        "detector.meets",
        "is not one of the requirements.",
        lambda e: e.is_an_answer & ~e.names_a_requirement,
    ),
    Refusal(
        "detector.reasons",
        "is neither a criterion nor a requirement.",
        lambda e: (
            ~(e.is_a_mark | e.is_an_answer | e.is_a_price)
            & ~(e.names_a_criterion | e.names_a_requirement)
        ),
    ),
    Refusal(
        "detector.unit_prices",
        "is not an item of the price schedule.",
        lambda e: e.is_a_price & ~e.names_an_item,
    ),
    Refusal(
        "detector.moderated",
        "has a moderated mark, which needs its reason.",
        lambda e: e.is_moderated & ~e.has_a_reason,
    ),
    Refusal(
        "detector.marks",
        f"needs one mark from each evaluator. One panel of up to {MAX_EVALUATORS} marks every bid.",
        lambda e: e.lacks_an_evaluator,
    ),
    Refusal(
        "detector.marks",
        "must be a mark from 0 to the criterion's {tender.criterion.out_of}.",
        lambda e: e.is_a_mark & (e.out_of > 0) & e.is_off_the_scale,
    ),
    Refusal("detector.marks", "is given twice.", lambda e: e.is_repeated),
)
"""Each message continues from the name of the criterion or requirement."""
REPEATED_ITEM = "must differ from the other items, the criteria and the requirements."

# These continue from a bid's name. Only the first two apply to one that fails a gate.
NO_ANSWER = "has no answer to the requirement '{name}'. Give yes or no."
NO_PRICE = "has no unit price for '{name}'. Give 0 if it is free."
NO_MARK = "has no mark for '{name}'. A missing mark is never taken as 0."
NO_FIGURE = (
    "has no figure for '{name}'. Check that its test has attacks of that kind, an alert log if "
    "the time to detect is scored, and a count of the false alarms or blocks that are scored."
)
OTHER_ATTACKS = "Set an attack aside for every bid or for none."
OTHER_DAYS = "Count the same days for every bid."
INCOMPLETE_TEST = "cannot be scored, because its test needs both attacks and normal traffic."
