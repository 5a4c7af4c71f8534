"""A study: one environment and the detectors to judge in it."""

from dataclasses import dataclass
from datetime import datetime
from math import isclose, nan
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from sidesxl.model.fields import (
    Amount,
    BaseRate,
    FileName,
    Flag,
    KeyedError,
    Line,
    Moment,
    Name,
    Number,
    Positive,
    Section,
    Symbol,
    one_of,
)
from sidesxl.model.kinds import Alerts, Counts, CurveFormula, Points, Rates, Scores, Tickets, Truth
from sidesxl.model.policy import Delivery, Policy
from sidesxl.stats.formulas import DAYS_A_YEAR
from sidesxl.stats.optima import Stakes

MAX_DETECTORS = 20
PAPERS = ("A4", "Letter")
FILE_KEYS = ("file", "labels", "windows", "flows")
EVIDENCE_KINDS = ("rates", "counts", "curve", "points", "scores", "alerts", "tickets")


class Environment(Section):
    base_rate: BaseRate
    cost_ratio: Positive | None = None
    miss_cost: Positive | None = None
    false_alarm_cost: Positive | None = None
    caught_cost: Amount = 0.0
    events_per_day: Positive | None = None
    max_alerts_per_day: Positive | None = None
    minutes_per_alert: Positive | None = None
    contract_years: Positive | None = None
    currency: Symbol = ""
    unit: Name | None = None
    partial_auc_alpha: BaseRate = 0.01

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        ratio, miss, false_alarm = self.cost_ratio, self.miss_cost, self.false_alarm_cost
        if not ratio and not (miss and false_alarm):
            raise KeyedError(
                "cost_ratio", "is missing. Give it, or miss_cost and false_alarm_cost."
            )
        if ratio and miss and false_alarm and not isclose(ratio, miss / false_alarm):
            raise KeyedError(
                "cost_ratio",
                f"is {ratio:g}, but miss_cost and false_alarm_cost give {miss / false_alarm:g}. "
                "Remove one of the three.",
            )
        if self.caught_cost and not self.caught_cost < self.money_per_miss:
            raise KeyedError("caught_cost", "needs a miss_cost, and must be below it.")
        return self

    @property
    def money_per_false_alarm(self) -> float:
        return self.false_alarm_cost or (self.miss_cost or nan) / (self.cost_ratio or nan)

    @property
    def money_per_miss(self) -> float:
        return self.miss_cost or (self.false_alarm_cost or nan) * (self.cost_ratio or nan)

    @property
    def events_per_year(self) -> float:
        return (self.events_per_day or nan) * DAYS_A_YEAR

    @property
    def clean_per_day(self) -> float:
        return (1 - self.base_rate) * (self.events_per_day or nan)

    @property
    def money_per_cost(self) -> float:
        """Money a year for each unit of expected cost; NaN without costs in money and traffic."""
        return self.money_per_false_alarm * self.events_per_year

    @property
    def has_money(self) -> bool:
        return self.money_per_cost > 0

    @property
    def cost_unit(self) -> float:
        """Options are compared in money a year where possible, else in expected cost."""
        return self.money_per_cost if self.has_money else 1.0

    def annual_cost(self, expected_cost: float) -> float:
        """What errors and intrusions cost a year, before any price."""
        unavoidable = self.base_rate * self.caught_cost * self.events_per_year
        return expected_cost * self.money_per_cost + unavoidable

    def value_of(self, key: str) -> float:
        """An input's value, whether it was given or follows from the others."""
        derived = {
            "cost_ratio": self.money_per_miss / self.money_per_false_alarm,
            "miss_cost": self.money_per_miss,
            "false_alarm_cost": self.money_per_false_alarm,
        }
        return getattr(self, key) or derived.get(key, nan)

    def with_value(self, key: str, value: float) -> "Environment":
        """One input changed. A new cost ratio moves the cost of a miss, not of a false alarm."""
        values = {"miss_cost": self.money_per_miss, "false_alarm_cost": self.money_per_false_alarm}
        if not self.money_per_miss > 0:
            return self.model_copy(update={key: value})
        if key == "cost_ratio":
            key, value = "miss_cost", value * self.money_per_false_alarm
        values[key] = value
        values["caught_cost"] = min(self.caught_cost, values["miss_cost"] * (1 - 1e-9))
        return self.model_copy(update={**values, "cost_ratio": None})

    @property
    def stakes(self) -> Stakes:
        ratio = self.cost_ratio
        if self.caught_cost or not ratio:
            ratio = (self.money_per_miss - self.caught_cost) / self.money_per_false_alarm
        if self.max_alerts_per_day and self.events_per_day:
            return Stakes(self.base_rate, ratio, self.max_alerts_per_day / self.events_per_day)
        return Stakes(self.base_rate, ratio)


class Ranges(Section):
    """The lowest and highest believable values, for the tornado chart."""

    base_rate: tuple[BaseRate, BaseRate] | None = None
    cost_ratio: tuple[Positive, Positive] | None = None
    miss_cost: tuple[Positive, Positive] | None = None
    false_alarm_cost: tuple[Positive, Positive] | None = None
    events_per_day: tuple[Positive, Positive] | None = None


class Detector(Section):
    name: Name
    rates: Rates | None = None
    counts: Counts | None = None
    curve: CurveFormula | None = None
    points: Points | None = None
    scores: Scores | None = None
    alerts: Alerts | None = None
    tickets: Tickets | None = None
    threshold: Number | None = None
    claimed: Rates | None = None
    annual_price: Amount | None = None
    setup_cost: Amount | None = None
    incumbent: Flag = False
    tested_on: Moment | None = None

    @model_validator(mode="after")
    def _has_one_kind_of_evidence(self) -> Self:
        given = [kind for kind in EVIDENCE_KINDS if getattr(self, kind)]
        if len(given) != 1:
            has = " and ".join(given) or "no evidence"
            raise KeyedError(
                "name",
                f"'{self.name}' has {has}. Give exactly one of: {', '.join(EVIDENCE_KINDS)}.",
            )
        if self.threshold is not None and self.alerts and not self.alerts.severity:
            raise KeyedError("threshold", "needs severity = true in its alerts.")
        if self.threshold is not None and not (self.scores or self.points or self.alerts):
            raise KeyedError("threshold", f"has no meaning for {self.kind}. Remove it.")
        if self.claimed and (self.rates or self.curve or self.points):
            raise KeyedError("claimed", "needs a test to be compared with.")
        return self

    @property
    def higher_is_attack(self) -> bool:
        if self.alerts:
            return self.alerts.higher_is_worse
        return self.scores is None or self.scores.higher_is_attack

    @property
    def reads_a_file(self) -> bool:
        return bool(getattr(getattr(self, self.kind), "file", None))

    @property
    def kind(self) -> str:
        return next(kind for kind in EVIDENCE_KINDS if getattr(self, kind))


class ReportOptions(Section):
    paper: Annotated[str, one_of(*PAPERS)] = "A4"
    organisation: Name | None = None
    classification: Name | None = None
    logo: FileName | None = None
    templates: FileName | None = None


class StudyKeys(Section):
    """What a study file holds."""

    title: Line = "Intrusion detector study"
    environment: Environment
    ranges: Ranges = Ranges()
    report: ReportOptions = ReportOptions()
    truth: Truth | None = None
    policy: Policy | None = None
    delivery: Delivery | None = None
    detector: tuple[Detector, ...] = Field(min_length=1, max_length=MAX_DETECTORS)


@dataclass(frozen=True)
class Source:
    """A file that went into a result."""

    name: str
    sha256: str
    bytes: int
    path: Path


@dataclass(frozen=True)
class Study:
    title: str
    environment: Environment
    detectors: tuple[Detector, ...]
    ranges: Ranges
    report: ReportOptions
    source: Source
    truth: Truth | None = None
    policy: Policy | None = None
    delivery: Delivery | None = None
    period: tuple[datetime, datetime] | None = None
    """The period being audited, if one is."""

    def evidence_of(self, kind: str) -> dict[str, Any]:
        return {d.name: getattr(d, kind) for d in self.detectors if d.kind == kind}

    @property
    def unit(self) -> str | None:
        """What every rate in the study is a share of, where that is known."""
        if self.truth and self.truth.windows:
            return f"{self.truth.slot_seconds:g}-second slot"
        return "flow" if self.truth else self.environment.unit

    def path(self, name: str) -> Path:
        """Paths are relative to the study, and may be written with either kind of slash."""
        return self.source.path.parent / name.replace("\\", "/")

    def yearly_charge(self, detector: Detector) -> float:
        """The price, plus set-up spread over the contract."""
        years = self.environment.contract_years or 1
        return (detector.annual_price or 0) + (detector.setup_cost or 0) / years
