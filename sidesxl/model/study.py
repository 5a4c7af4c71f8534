"""A study: one environment and the detectors to judge in it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from sidesxl.model.environment import MAX_THREATS, Environment, Ranges, Threat
from sidesxl.model.fetch_keys import Fetch
from sidesxl.model.fields import (
    Amount,
    FileName,
    Flag,
    Line,
    Moment,
    Name,
    Number,
    Numbers,
    Prose,
    Rate,
    StudySection,
    as_list,
    ask,
    one_of,
)
from sidesxl.model.kinds import Claimed, Counts, CurveFormula, Kind, Points, Rates, Scores, Trial
from sidesxl.model.log_keys import Alerts, Tickets, Truth
from sidesxl.model.policy import Delivery, Policy
from sidesxl.model.tender import BidKind, Clarification, Tender, entry_for
from sidesxl.stats.prices import Contract

MAX_DETECTORS = 20
PAPERS = ("A4", "Letter")
EXAMPLE_MARK = "EXAMPLE: synthetic figures, not yours"
"""The classification of a workbook in which nothing is typed."""
ANY_EVENT = "event"
"""The unit of a study that does not say what its events are."""
ADDED, ALONE = "{kept} plus {name}", "{kept} alone"
"""What the options are called where a detector stays."""
FILE_KEYS = ("file", "labels", "windows", "flows")


class Detector(StudySection):
    """One product: its evidence, of exactly one kind, its price and any bid."""

    name: Name = ask("Name", "The product or vendor.", ...)
    trial: Trial | None = None
    rates: Rates | None = None
    counts: Counts | None = None
    curve: CurveFormula | None = None
    points: Points | None = None
    scores: Scores | None = None
    alerts: Alerts | None = None
    tickets: Tickets | None = None
    fetch: Fetch | None = None
    threshold: Number | None = ask(
        "Threshold in use", "For scores, points or severities. Default: the cheapest."
    )
    claimed: Claimed | None = None
    annual_price: Amount | None = ask(
        "Price a year", "Licence and upkeep in the first year, such as 250,000."
    )
    setup_cost: Amount | None = ask("Set-up cost", "What is paid once, at the start.")
    price_escalation: Rate = ask(
        "Yearly price rise", "How much the price rises each year, such as 3%. Default: 0.", 0.0
    )
    incumbent: Flag = ask("In use today", "Yes for the detector that you run now.", False)
    stays: Flag = ask("Stays", "Yes for a detector that you keep whatever you buy.", False)
    tested_on: Moment | None = ask(
        "Tested on", "For an audit: the date of a test that has no dates of its own."
    )
    bid: Annotated[str, one_of(*map(str, BidKind))] = ask(
        "Bid",
        "In a tender: untested for a bid that never reached the test, and none for a detector "
        "that is only there to compare with. Default: tested.",
        BidKind.TESTED.value,
    )
    response: FileName | None = ask(
        "Response form", "The form of the pack, as the bidder filled it in."
    )
    fingerprint: Name | None = ask(
        "Fingerprint on its form", "The rules that the bidder answered. Its form gives this."
    )
    meets: dict[Line, Flag] = ask("Meets it", "Yes or no, for each requirement of the tender.", {})
    unit_prices: dict[Line, Amount] = ask("Unit price", "For each item of the schedule.", {})
    marks: dict[Line, Numbers] = ask("Mark", "Each evaluator's mark. Their mean counts.", {})
    moderated: dict[Line, Number] = ask(
        "Moderated mark", "The mark that the panel agreed, in place of the mean.", {}
    )
    reasons: dict[Line, Prose] = ask(
        "Reason", "Why the panel gave the mark or the answer. The bidder's letter quotes it.", {}
    )
    clarification: tuple[Clarification, ...] = ()
    legal_name: Line | None = ask("Legal name", "For the bidder's letter. Its form gives this.")
    address: Prose | None = ask("Address", "For the bidder's letter. Its form gives this.")

    def marks_on(self, criterion: str) -> tuple[float, ...]:
        """Each evaluator's mark on a criterion. Empty if it has none."""
        marks = entry_for(criterion, self.marks)
        return () if marks is None else tuple(as_list(marks))

    @property
    def is_ruled_out(self) -> bool:
        """Whether its bid answers no to a requirement, or the buyer has rejected it."""
        return not all(self.meets.values()) or any(each.excludes for each in self.clarification)

    @property
    def higher_is_attack(self) -> bool:
        if self.alerts:
            return self.alerts.higher_is_worse
        return self.scores is None or self.scores.higher_is_attack

    @property
    def reads_a_file(self) -> bool:
        return bool(getattr(getattr(self, self.kind), "file", None))

    @property
    def kind(self) -> Kind:
        """The kind of evidence that it has."""
        return next(kind for kind in Kind if getattr(self, kind))


class ReportOptions(StudySection):
    """How the report looks. None of it changes a figure."""

    paper: Annotated[str, one_of(*PAPERS)] = ask(
        "Paper", "The size of the pages. Default: A4.", "A4"
    )
    organisation: Name | None = ask("Organisation", "It is printed on page 1.")
    classification: Name | None = ask("Classification", "It is printed at the top of every page.")
    assumed_on: Name | None = ask(
        "Date of the assumptions", "When they were agreed, such as 4 March 2027. It is printed."
    )
    logo: FileName | None = ask("Logo", "A PNG, JPEG or SVG file, relative to the study.")
    templates: FileName | None = ask(
        "Template folder", "A folder with your own versions of the report's templates."
    )
    word_template: FileName | None = ask(
        "Word template", "Your own .docx, whose letterhead, fonts and margins a Word report takes."
    )


class StudyKeys(StudySection):
    """What a study file holds."""

    title: Line = ask("Title", "It is printed on the report.", "Intrusion detector study")
    environment: Environment
    threat: tuple[Threat, ...] = Field((), max_length=MAX_THREATS)
    ranges: Ranges = Ranges()
    report: ReportOptions = ReportOptions()
    truth: Truth | None = None
    policy: Policy | None = None
    delivery: Delivery | None = None
    tender: Tender | None = None
    detector: tuple[Detector, ...] = Field(min_length=1, max_length=MAX_DETECTORS)


class RulesKeys(StudyKeys):
    """A study before any bid has come."""

    detector: tuple[Detector, ...] = ()


@dataclass(frozen=True)
class Source:
    """A file that went into a result."""

    name: str
    sha256: str
    bytes: int
    path: Path


@dataclass(frozen=True)
class Study:
    """What `load_study` returns: every value is checked, and no evidence has been read."""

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
    tender: Tender | None = None
    untested: tuple[Detector, ...] = ()
    """The bids that have no evidence. They are not among `detectors`."""
    responses: tuple[Source, ...] = ()
    threats: tuple[Threat, ...] = ()
    """If there are any, `environment` holds their total attacks a year and their mean loss."""

    @property
    def is_on_detection_alone(self) -> bool:
        """Whether a trial leaves out its false alarms, so that no costs can be compared."""
        return any(d.trial and not d.trial.counts_false_alarms for d in self.detectors)

    @property
    def kept(self) -> str | None:
        """The name of the detector that stays whatever is bought, if there is one."""
        return next((detector.name for detector in self.detectors if detector.stays), None)

    def option_name(self, name: str) -> str:
        """What choosing a detector is called, which includes any detector that stays."""
        if not (kept := self.kept):
            return name
        return (ALONE if name == kept else ADDED).format(kept=kept, name=name)

    @property
    def listed(self) -> tuple[Detector, ...]:
        """Every detector that the study names."""
        return *self.detectors, *self.untested

    def evidence_of(self, kind: Kind) -> dict[str, Any]:
        """The keys of this kind of evidence, by the name of each detector that has it."""
        return {d.name: getattr(d, kind) for d in self.detectors if d.kind == kind}

    @property
    def unit(self) -> str:
        """What one event is. The base rate, alpha, C_ID, PPV and NPV depend on it."""
        environment, truth = self.environment, self.truth
        if environment.base_rate and truth and truth.flows:
            return "flow"
        if environment.base_rate and truth and environment.events_per_day == truth.slots_a_day:
            return f"{truth.slot_seconds:g}-second slot"
        if environment.attacks_per_year and not environment.events_per_day:
            return "second"
        return environment.unit or ANY_EVENT

    def path(self, name: str) -> Path:
        """Where a file that the study names is. Either kind of slash may be written."""
        return self.source.path.parent / name.replace("\\", "/")

    def contract(self, detector: Detector) -> Contract:
        """What the vendor is paid. The set-up of the one in use is spent, unless it bids anew."""
        return Contract(
            detector.annual_price or 0.0,
            0.0 if detector.incumbent and not self.tender else detector.setup_cost or 0.0,
            self.environment.contract_years or 1.0,
            detector.price_escalation,
        )
