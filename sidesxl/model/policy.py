"""What an audit holds detection to, and whom it tells."""

import re
from enum import StrEnum, auto
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from sidesxl.model.fields import (
    Amount,
    FileName,
    KeyedError,
    Line,
    Moment,
    Name,
    Number,
    Positive,
    Rate,
    StudySection,
    Zone,
    as_list,
    ask,
    one_of,
)
from sidesxl.model.table_keys import pairs_in_a_cell

FREQUENCIES = ("day", "week", "month", "quarter")
EVERY_CATEGORY = "*"


class Limit(StrEnum):
    """The keys of a policy that set a limit."""

    MIN_DETECTION = auto()
    MIN_CATEGORY_DETECTION = auto()
    MAX_FALSE_ALARMS_PER_DAY = auto()
    MIN_PPV = auto()
    MIN_CID = auto()
    MAX_EXPECTED_COST = auto()
    MAX_ANNUAL_COST = auto()
    MAX_SECONDS_TO_DETECT = auto()
    MAX_EVIDENCE_AGE_DAYS = auto()
    MIN_COVERAGE = auto()

    @property
    def is_ceiling(self) -> bool:
        return self.startswith("max_")


class FindingKind(StrEnum):
    """What an audit can find broken, the gravest first."""

    BLIND_KIND = auto()
    LOST_TEST = auto()
    UNCONFIRMED = auto()
    REAL_INCIDENTS = auto()
    NOT_RUN = auto()
    SILENT_RULE = auto()


def _by_category(value: Any) -> Any:
    is_one_rate = not isinstance(value, dict) and "=" not in str(value)
    return {EVERY_CATEGORY: value} if is_one_rate else pairs_in_a_cell(value)


class Exemption(StudySection):
    """An accepted shortfall or finding. It is printed; it never turns a failure into a pass."""

    criterion: Annotated[str, one_of(*map(str, Limit), *map(str, FindingKind))]
    detector: Name | None = None
    owner: Name
    until: Moment
    reason: Line
    subject: Name | None = None
    """The finding's test, technique, kind or rule, as a report names it. None is any."""


class PlannedOutage(StudySection):
    """Time in which a log was meant to be silent. Times without a zone are the policy's."""

    detector: Name | None = None
    start: Moment
    end: Moment
    reason: Line

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if bool(self.start.tzinfo) != bool(self.end.tzinfo):
            raise KeyedError("end", "and start must both have a time zone, or both have none.")
        if self.end <= self.start:
            raise KeyedError("end", "must be after the start.")
        return self


def _one_a_line(model: type[StudySection]) -> BeforeValidator:
    """A validator that reads entries from a cell: one on each line, with | between its values."""

    def entries(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        rows = (line.split("|") for line in value.splitlines() if line.strip())
        return [dict(zip(model.model_fields, map(str.strip, row), strict=False)) for row in rows]

    return BeforeValidator(entries)


class Policy(StudySection):
    """The limits that every detector must meet, and what a report says about them."""

    scope: Line | None = ask("Scope", "What an audit covers, in your words.")
    every: Annotated[str, one_of(*FREQUENCIES)] = ask(
        "Audit period", "How often you audit. Default: month.", "month"
    )
    timezone: Zone | None = ask(
        "Period time zone",
        "The zone in which periods begin and end. Default: that of the attack tests, or UTC.",
    )
    min_detection: Rate | None = ask(
        "Least detection", "The share of attacks that a detector must catch, such as 80%."
    )
    min_category_detection: Annotated[dict[Name, Rate], BeforeValidator(_by_category)] = ask(
        "Least detection by category",
        "One share for every kind of attack, or: scan = 90%; malware = 60%",
        {},
    )
    max_false_alarms_per_day: Amount | None = ask(
        "Most false alarms a day", "The limit for each detector."
    )
    min_ppv: Rate | None = ask(
        "Least share of real alarms", "The share of alerts that must be real attacks, such as 1%."
    )
    min_cid: Rate | None = ask("Least capability", "C_ID, from 0 (a coin toss) to 1 (never wrong).")
    max_expected_cost: Number | None = ask(
        "Most expected cost", "The cost of one event. One unit is the cost of a false alarm."
    )
    max_annual_cost: Amount | None = ask(
        "Most annual cost", "What attacks and false alarms may cost a year, before prices."
    )
    max_seconds_to_detect: Positive | None = ask(
        "Most seconds to detect",
        "Most of the attacks must be caught within this time. It needs minutes or an alert log.",
    )
    max_evidence_age_days: Amount | None = ask(
        "Oldest test, in days",
        "How old the last attack test may be at the end of a period. Default: each period needs "
        "its own.",
    )
    min_coverage: Rate = ask(
        "Least coverage", "The share of a period that a log must cover. Default: 90%.", 0.9
    )
    test_plan: FileName | None = ask(
        "Test plan file",
        "The approved tests, which the limits are then about: a table with the columns name, and "
        "technique or category.",
    )
    owner: Name | None = ask("Exception owner", "Who answers for a shortfall or a finding.")
    exception: Annotated[tuple[Exemption, ...], _one_a_line(Exemption)] = ask(
        "Accepted exceptions",
        "One on each line, as: criterion | detector | owner | until | reason | subject",
        (),
    )
    outage: Annotated[tuple[PlannedOutage, ...], _one_a_line(PlannedOutage)] = ask(
        "Planned outages",
        "One on each line, as: detector | start | end | reason. No detector means all.",
        (),
    )
    approved_by: Name | None = ask("Policy approved by", "The role or body that set these limits.")
    approved_on: Moment | None = ask("Policy approved on", "The date of that approval.")
    signing_key: FileName | None = ask(
        "Signing key file", "A PKCS#12 file. Its password goes in SIDESXL_KEY_PASSWORD."
    )

    @model_validator(mode="after")
    def _sets_a_limit(self) -> Self:
        if all(getattr(self, key) in (None, {}) for key in set(Limit) - {Limit.MIN_COVERAGE}):
            raise KeyedError(
                "min_detection", "or another limit is needed: with none, anything would pass."
            )
        return self


def _address(text: Any) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._%+'-]+@[A-Za-z0-9.-]+", address := str(text).strip()):
        raise ValueError(f"is {address!r}, but must be one plain mail address.")
    return address


Address = Annotated[str, BeforeValidator(_address)]


class Delivery(StudySection):
    """Where each new report is mailed or announced. None of it is archived."""

    host: Name | None = ask("Mail server", "Give it to have each audit report mailed.")
    port: Annotated[int, Field(gt=0, lt=65536)] = ask("Mail port", "Default: 587.", 587)
    sender: Address | None = ask("Mail from", "One address.")
    to: Annotated[tuple[Address, ...], BeforeValidator(as_list)] = ask(
        "Mail to", "One or more addresses.", ()
    )
    username: Name | None = ask("Mail user name", "Its password goes in SIDESXL_SMTP_PASSWORD.")
    ca_file: FileName | None = ask(
        "Mail certificate file", "Only if the server's certificate comes from your own authority."
    )
    webhook: Annotated[str, one_of("teams", "slack")] | None = ask(
        "Webhook", "Posts each status there. Its address goes in SIDESXL_WEBHOOK_URL."
    )
