"""The keys of alert logs and tickets, and of the truth that alerts are held against."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator

from sidesxl.errors import did_you_mean
from sidesxl.model.fields import (
    YES_NO,
    Amount,
    Count,
    FileName,
    FileNames,
    Flag,
    KeyedError,
    Moment,
    Name,
    Positive,
    StudySection,
    ask,
    one_of,
)
from sidesxl.model.table_keys import (
    ROUND_HINT,
    Conditions,
    DispositionWords,
    Labelled,
    OwnOutcomeWords,
    TimedFile,
)
from sidesxl.text.names import folded
from sidesxl.text.zones import zone_of

SIEMS = ("splunk", "sentinel", "elastic", "defender", "thehive", "crowdstrike", "guardduty", "ocsf")
LOG_FORMATS = ("suricata", "snort", "zeek", "wazuh", *SIEMS, "table")
TEST_FORMATS = ("vectr", "atomic", "attire", "caldera", "table")
_ENDS = ("source", "destination", "source_port", "destination_port")
ALERT_COLUMNS = (
    *("time", "date", "raised", "rule", "severity", *_ENDS, "host", "technique"),
    *("disposition", "id", "updated", "weight", "last_activity", "blocked"),
)
WINDOW_COLUMNS = (
    *("name", "start", "end", "date", "end_date", "attacker", "victim", "port", "category"),
    *("incident", "technique", "outcome", "round", "address"),
)
FLOW_COLUMNS = (
    *("start", "end", "date", "end_date", "duration", "protocol", *_ENDS),
    *("label", "category", "incident"),
)
_ONLY_HINT = "Keeps the rows that match, as: name = Suricata:*"
_COMPLETE_HINT = "Only if sidesxl asks: yes if the export left out no row of the period."
_OUTCOMES_HINT = "Whether the outcomes that the attack tests record are this detector's."


def _check_roles(columns: Mapping[str, str], roles: Sequence[str]) -> None:
    for role in columns:
        if folded(role) not in roles:
            raise KeyedError("columns", f"cannot name '{role}'. {did_you_mean(role, roles)}")


def _headings(section: StudySection, columns: Mapping[str, str], *keys: str) -> dict[str, str]:
    own = {key: value for key in keys if isinstance(value := getattr(section, key), str)}
    return own | {folded(role): heading for role, heading in columns.items()}


class Alerts(DispositionWords, TimedFile):
    """A detector's log, or a SIEM's export. It is held against the `Truth`."""

    file: FileNames = ask("Alerts file", "A log, or a pattern such as logs/eve*.json.", ...)
    format: Annotated[str, one_of(*LOG_FORMATS)] = ask(
        "Log format", "Choose 'table' for any file with a time column.", ...
    )
    severity: Annotated[bool | str, BeforeValidator(lambda v: YES_NO.get(folded(str(v)), v))] = ask(
        "Severity", "Yes to find the best severity to act on. For a table, its column.", False
    )
    higher_is_attack: Flag | None = ask(
        "Higher is worse", "For a table: whether a higher severity is worse."
    )
    group_seconds: Positive | None = ask(
        "Grouping, in seconds",
        "Alerts of one rule on one host within this time of the first count once.",
    )
    only: Conditions = ask("Only these alerts", _ONLY_HINT, {})
    time: Name | None = ask("Time column", "The column that says when the activity took place.")
    rule: Name | None = ask("Rule column", "The column that names the rule.")
    source: Name | None = ask("Source column", "The address that the activity came from.")
    destination: Name | None = ask("Destination column", "The address that it went to.")
    host: Name | None = ask("Host column", "The name of the machine that the alert is about.")
    technique: Name | None = ask("Technique column", "The alert's ATT&CK technique.")
    disposition: Name | None = ask(
        "Disposition column", "How each alert was closed. Real incidents are no false alarms."
    )
    id: Name | None = ask("Incident id column", "Rows with one id count once, at the latest state.")
    columns: Conditions = ask(
        "Other columns", "Names any other column, as: raised = Created; date = Day", {}
    )
    use_outcomes: Flag | None = ask("Use recorded outcomes", _OUTCOMES_HINT)
    complete: Flag | None = ask("Export is complete", _COMPLETE_HINT)
    false_blocks: Count | None = ask(
        "Harmless things blocked",
        "How many of its blocks outside the tests stopped something harmless, such as 3.",
    )

    @model_validator(mode="after")
    def _suits_its_format(self) -> Self:
        if self.format == "zeek" and self.severity:
            raise KeyedError("severity", "cannot be used: Zeek's notices have none.")
        if self.format == "table" and self.severity and self.higher_is_attack is None:
            raise KeyedError(
                "higher_is_attack", "is missing. Say whether a higher severity is worse."
            )
        if self.format != "table" and self.higher_is_attack is not None:
            raise KeyedError(
                "higher_is_attack", f"is only for the format 'table'; {self.format} fixes it."
            )
        _check_roles(self.columns, ALERT_COLUMNS)
        return self

    @property
    def higher_is_worse(self) -> bool:
        """Whether a higher severity is the worse one in this log."""
        return not self.severity or self.format in ("wazuh", *SIEMS) or bool(self.higher_is_attack)

    @property
    def headings(self) -> dict[str, str]:
        """The columns that the study names, by what each holds."""
        keys = (key for key in ALERT_COLUMNS if key in Alerts.model_fields)
        return _headings(self, self.columns, *keys)

    @property
    def idle_keys(self) -> dict[str, str | None]:
        """Keys that were given but have no effect, each with the key that may have been meant."""
        is_idle = self.higher_is_attack is not None and not self.severity
        return {"higher_is_attack": "severity"} if is_idle else {}


class Tickets(DispositionWords, TimedFile):
    """Closed tickets, which give the false alarms, and an attack test beside them."""

    file: FileName = ask("Tickets file", "A table with a row for each ticket.", ...)
    disposition: Name = ask(
        "Disposition column",
        "The column that says how a ticket was closed. Default: disposition.",
        "disposition",
    )
    id: Name | None = ask("Ticket id column", "Rows with one id count as one ticket.")
    weight: Name | None = ask("Ticket count column", "How many tickets each row stands for.")
    time: Name | None = ask("Time column", "With it, false alarms are counted day by day.")
    only: Conditions = ask("Only these tickets", _ONLY_HINT, {})
    events: Positive | None = ask(
        "Events judged", "In place of days: the events in the time that the tickets cover."
    )
    days: Positive | None = ask("Days covered", "How many days the tickets cover.")
    attacks_caught: Count = ask(
        "Test attacks caught", "Tickets cannot show what was missed, so add an attack test.", 0.0
    )
    attacks_missed: Count = ask(
        "Test attacks missed", "The attacks of the same test that raised no ticket.", 0.0
    )
    use_outcomes: Flag | None = ask("Use recorded outcomes", _OUTCOMES_HINT)
    complete: Flag | None = ask("Export is complete", _COMPLETE_HINT)


class Truth(OwnOutcomeWords, TimedFile, Labelled):
    """What really happened while the logs were written: attack windows, or labelled flows."""

    windows: FileNames | None = ask(
        "Attack windows file",
        "The test attacks: a test tool's export, or a table with the columns name, start and end.",
    )
    format: Annotated[str, one_of(*TEST_FORMATS)] | None = ask(
        "Attack test format", "The tool that wrote the file. Default: known by its headings."
    )
    columns: Conditions = ask(
        "Your own headings", "Names the file's columns, as: start = Began; victim = Target", {}
    )
    round: Name | None = ask("Round", ROUND_HINT)
    match_machines: Flag = ask(
        "Match machines",
        "No if the alerts name no machine; time and technique then match them. Default: yes.",
        True,
    )
    flows: FileName | None = ask(
        "Labelled flows file",
        "In place of attack windows: flows that are labelled attack or normal.",
    )
    start: Moment | None = ask("Period start", "When the logs begin, such as 2026-12-01 00:00.")
    end: Moment | None = ask("Period end", "The first moment after the logs.")
    detect_within_seconds: Amount = ask(
        "Seconds allowed to detect",
        "How long after an attack ends its alert may come. Default: 900.",
        900.0,
    )
    slot_seconds: Positive = ask(
        "Slot seconds",
        "With a base rate and no events a day, an event is a slot this long. Default: 60.",
        60.0,
    )
    tolerance_seconds: Count = ask(
        "Flow tolerance seconds", "How far outside a flow its alert may fall. Default: 1.", 1.0
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.windows) == bool(self.flows):
            raise KeyedError("windows", "or flows must be given, but not both.")
        for key in ("start", "end"):
            if (moment := getattr(self, key)) and not (moment.tzinfo or self.timezone):
                raise KeyedError(key, "has no time zone. Add Z or an offset, or give the timezone.")
        if bool(self.start) != bool(self.end):
            raise KeyedError("end" if self.start else "start", "is missing.")
        if self.period and self.period[0] >= self.period[1]:
            raise KeyedError("end", "must be after the start.")
        _check_roles(self.columns, FLOW_COLUMNS if self.flows else WINDOW_COLUMNS)
        return self

    @property
    def headings(self) -> dict[str, str]:
        """The columns that the study names, by what each holds."""
        return _headings(self, self.columns, "category", "incident")

    @property
    def idle_keys(self) -> dict[str, str | None]:
        """Keys that were given but have no effect, each with the key that may have been meant."""
        of_flows = {"tolerance_seconds": "detect_within_seconds", "label": "columns"}
        of_windows = {"detect_within_seconds": "tolerance_seconds"}
        idle: dict[str, str | None] = (
            {**of_windows, **dict.fromkeys(("slot_seconds", "format", "round", "match_machines"))}
            if self.flows
            else {**of_flows, **dict.fromkeys(("attack", "normal", "ignore"))}
        )
        return {
            key: meant
            for key, meant in idle.items()
            if getattr(self, key) != Truth.model_fields[key].default
        }

    @property
    def period(self) -> tuple[datetime, datetime] | None:
        """The start and end of the logs, each with its time zone, if they are given."""
        if not (self.start and self.end):
            return None
        start, end = (
            m if m.tzinfo else m.replace(tzinfo=zone_of(self.timezone or ""))
            for m in (self.start, self.end)
        )
        return start, end

    @property
    def slots_a_day(self) -> float:
        return 86_400 / self.slot_seconds

    @property
    def unit(self) -> str:
        return "flow" if self.flows else "slot"
