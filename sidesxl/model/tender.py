"""A tender's keys: the rules as the buyer states them, and what it records of a bid."""

import re
from enum import StrEnum, auto
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from sidesxl.model.fields import (
    Amount,
    Count,
    FileName,
    Flag,
    Line,
    Moment,
    Name,
    Positive,
    Prose,
    Rate,
    StudySection,
    Words,
    as_list,
    ask,
    one_of,
)
from sidesxl.model.table_keys import OwnOutcomeWords
from sidesxl.text.names import folded

MAX_CRITERIA, MAX_REQUIREMENTS, MAX_YEARS = 12, 40, 30
MAX_ITEMS, MAX_EVALUATORS = 30, 7
PRICE = "Price"
"""What the price is called among the criteria."""
HOW_TO_EXTEND = "must give the whole years of each extension, from 1 to 9, such as 1+1."


class Measure(StrEnum):
    """What a test can measure for a criterion."""

    DETECTION = auto()
    FALSE_ALARMS_PER_DAY = auto()
    CID = auto()
    SECONDS_TO_DETECT = auto()
    BLOCKED = auto()
    FALSE_BLOCKS_PER_DAY = auto()

    @property
    def is_a_share(self) -> bool:
        """Whether it runs from 0 to 1, where more is better. Of the others, less is better."""
        return self in (Measure.DETECTION, Measure.CID, Measure.BLOCKED)


class PriceFormula(StrEnum):
    """How a present value earns points: against the lowest bid, or against `max_price`."""

    RATIO = auto()
    LINEAR = auto()


class BidKind(StrEnum):
    """What a detector of the study is to its tender."""

    TESTED = auto()
    UNTESTED = auto()
    NONE = auto()


class Criterion(StudySection):
    """Something that earns points. The test measures it, or the panel marks it."""

    name: Name = ask("Criterion", "What is scored, such as Detection or Support.", ...)
    weight: Positive = ask("Weight", "Weights count as shares of their sum, such as 40.", ...)
    out_of: Positive | None = ask(
        "Marked out of", "For a criterion that the panel marks: the top mark, such as 5."
    )
    measure: Annotated[str, one_of(*map(str, Measure))] | None = ask(
        "Measure", "For a criterion that the test decides: what is measured."
    )
    worst: Amount | None = ask("Worst", "The measured figure that earns no points, such as 50%.")
    best: Amount | None = ask("Best", "The measured figure that earns full points, such as 100%.")
    category: Name | None = ask(
        "Kind of attack", "For detection: counts only the attacks of this category."
    )
    description: Prose | None = ask(
        "What the panel looks for", "It is published, so that bidders know what earns a mark."
    )

    @property
    def ends(self) -> tuple[float, float]:
        """The figures or marks that earn no points and full points."""
        return self.worst or 0.0, self.out_of or self.best or 0.0


class Paid(StrEnum):
    """How often an item of the price schedule is paid for."""

    ONCE = auto()
    YEARLY = auto()


class Item(StudySection):
    """One line of the price schedule. Each bidder gives the price of one unit."""

    name: Name = ask("Item", "What each bidder must price, such as Sensor.", ...)
    quantity: Positive = ask("Quantity", "How many units you will buy, such as 12.", ...)
    paid: Annotated[str, one_of(*map(str, Paid))] = ask(
        "Paid", "once, at the start, or yearly.", ...
    )


class Clarification(StudySection):
    """The buyer's record of a query on a bid, and of how it was settled."""

    about: Prose = ask(
        "About", "The question, requirement or item, or the place that sidesxl names.", ...
    )
    date: Moment = ask("Date", "When it was settled.", ...)
    reason: Prose = ask("How it was settled", "The award and the bidder's letter quote it.", ...)
    was: Prose | None = ask("The bid said", "Only for a bid with no form. A form gives this.")
    answer: Line | None = ask("Answer that counts", "Only if it replaces the bid's own answer.")
    excludes: Flag = ask("Excludes the bid", "Yes if you reject the bid for this.", False)


def _extensions(value: Any) -> str:
    """A list of years, or such text as 1+1, as that text."""
    years = re.split(r"\s*[+;]\s*", "+".join(map(str, as_list(value))).strip("+ "))
    if not all(re.fullmatch("[1-9]", each) for each in years):
        raise ValueError(HOW_TO_EXTEND)
    return "+".join(years)


def _split_at_semicolons(names: tuple[str, ...]) -> Any:
    """The names, split at semicolons as a workbook's cell would split them."""
    parts = (part.strip() for name in names for part in name.split(";"))
    return tuple(filter(None, parts))


NOT_RULES = {"published", "deadline", "contact", "panel", "standstill_ends"}
"""The keys of a tender that can change no score, and so stay out of the fingerprint."""


class Tender(OwnOutcomeWords):
    """The gates, the criteria, the price schedule, and how the test is run and counted."""

    name: Line | None = ask(
        "Name of the tender", "It heads the pack and the letters, so it must name no bidder."
    )
    buyer: Name | None = ask("Buyer", "Your organisation, as bidders know it.")
    min_detection: Rate | None = ask(
        "Gate: least detection", "A bid that catches a smaller share of the attacks is excluded."
    )
    max_false_alarms_per_day: Amount | None = ask(
        "Gate: most false alarms a day", "A bid that raises more in the test is excluded."
    )
    max_price: Positive | None = ask(
        "Gate: highest price", "A bid with a higher present value is excluded. It is published."
    )
    requirements: Annotated[
        tuple[Line, ...], BeforeValidator(as_list), Field(max_length=MAX_REQUIREMENTS)
    ] = ask("Requirement", "A bid that does not meet it is excluded.", ())
    price_weight: Amount = ask(
        "Weight of price", "Beside the weights of the criteria, such as 40. It may be 0.", ...
    )
    price_formula: Annotated[str, one_of(*map(str, PriceFormula))] = ask(
        "Price formula",
        "ratio: the lowest admitted price divided by this one. linear: 1 less this price divided "
        "by the highest price. Default: ratio.",
        PriceFormula.RATIO.value,
    )
    criterion: tuple[Criterion, ...] = Field((), max_length=MAX_CRITERIA)
    categories: Annotated[Words, AfterValidator(_split_at_semicolons)] = ask(
        "Kinds of attack to test", "The test plan shares its attacks equally among them.", ()
    )
    test_attacks: Count | None = ask(
        "Attacks to test", "Default: enough to show that a good product passes the gate."
    )
    test_days: Count | None = ask(
        "Days to test", "Default: enough to show that a quiet product passes the gate."
    )
    detect_within_seconds: Amount = ask(
        "Seconds allowed for an alert",
        "How long after an attack ends its alert may come. Default: 900.",
        900.0,
    )
    group_seconds: Positive | None = ask(
        "Seconds for grouping alerts",
        "For logs: alerts of one rule on one host within this time count once.",
    )
    clean_events_per_day: Positive | None = ask(
        "Clean events a day",
        "For a test that counts events: turns its rate into false alarms a day.",
    )
    item: tuple[Item, ...] = Field((), max_length=MAX_ITEMS)
    optional_years: Annotated[str, BeforeValidator(_extensions)] | None = ask(
        "Optional years", "Extensions after the contract years, such as 1+1. All are scored."
    )
    published: FileName | None = ask(
        "Published rules", "The pack's rules.json. The award is refused if the rules differ."
    )
    deadline: Moment | None = ask("Deadline for bids", "Such as 2027-03-05 12:00.")
    contact: Line | None = ask("Contact", "Whom bidders may ask. The pack and the letters give it.")
    panel: Annotated[
        Words, AfterValidator(_split_at_semicolons), Field(max_length=MAX_EVALUATORS)
    ] = ask("Panel", "The evaluators, in the order of their marks. Bidders are not told.", ())
    standstill_ends: Moment | None = ask(
        "Standstill ends", "The letters say that no contract is signed until this has passed."
    )

    @property
    def title(self) -> str:
        return self.name or "Tender for an intrusion detector"

    @property
    def extensions(self) -> list[int]:
        """The years of each optional extension."""
        return [int(years) for years in (self.optional_years or "").split("+") if years]

    @property
    def counts_false_alarms(self) -> bool:
        """Whether a gate or a criterion rests on false alarms a day."""
        is_gated = self.max_false_alarms_per_day is not None
        return is_gated or self.measures(Measure.FALSE_ALARMS_PER_DAY)

    @property
    def total_weight(self) -> float:
        """The sum of the weights, that of price included."""
        return sum((criterion.weight for criterion in self.criterion), self.price_weight)

    def points(self, weight: float) -> float:
        """A weight as its share of 100 points."""
        return 100 * weight / self.total_weight

    def measures(self, measure: Measure) -> bool:
        """Whether any criterion scores this measure."""
        return any(criterion.measure == measure for criterion in self.criterion)

    @property
    def needs_a_test(self) -> bool:
        """Whether any gate or criterion depends on a test."""
        gates = (self.min_detection, self.max_false_alarms_per_day)
        return gates != (None, None) or any(criterion.measure for criterion in self.criterion)


def entry_for(name: str, entries: dict[str, Any]) -> Any:
    """A bid's mark, reason or answer under this name, however it is spelt. None if it has none."""
    if name in entries:
        return entries[name]
    return next((value for key, value in entries.items() if folded(key) == folded(name)), None)
