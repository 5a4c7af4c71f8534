"""Where each attack-test tool writes a test's fields, with a link to the maker's description."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sidesxl.readers.table import possible_headings
from sidesxl.readers.table.fields import Fields, any_of, has_all
from sidesxl.readers.table.json_documents import Record, Unpack, objects_in
from sidesxl.readers.trials.names import TECHNIQUE_HEADINGS


@dataclass(frozen=True)
class Tool:
    """The fields of one tool's file. `unpack` is for JSON with several tests in a record."""

    title: str
    marks: tuple[str, ...]
    """Headings that, all together, tell its files from others."""
    fields: Fields
    required: tuple[str, ...]
    unpack: Unpack | None = None
    logs_the_runner: bool = False
    """Whether `address` is that of the machine that started a test, even if it ran on another."""


def _object(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def _procedures(log: Record) -> Iterator[Record]:
    """One row for each of ATTiRe's procedures, from its first step to its last."""
    target = _object(log.get("execution-data")).get("target")
    for procedure in objects_in(log.get("procedures")):
        steps = objects_in(procedure.get("steps"))
        starts, stops = (
            [str(step[key]) for step in steps if step.get(key)]
            for key in ("time-start", "time-stop")
        )
        codes = ("timeout" if s.get("is-timeout") is True else s.get("exit-code") for s in steps)
        yield procedure | {
            "steps": None,
            "target": target,
            "time-start": min(starts, default=None),
            "time-stop": max(stops, default=None),
            "status": str(next(filter(None, codes), 0)) if starts else "skipped",
        }


def _steps(report: Record) -> Iterator[Record]:
    """Caldera's operation report as the rows of its event log, which passes through as it is."""
    for event in _events(report) if "host_group" in report else [report]:
        # A status below 0 says that the step never came back from an agent.
        yield event | {"status": "skipped"} if str(event.get("status")).startswith("-") else event


def _events(report: Record) -> Iterator[Record]:
    agents = {
        agent.get("paw"): {key: agent.get(key) for key in ("paw", "host", "host_ip_addrs")}
        for agent in objects_in(report["host_group"])
    }
    for paw, work in _object(report.get("steps")).items():
        for step in objects_in(_object(work).get("steps")):
            yield {
                "command": step.get("command"),
                "delegated_timestamp": step.get("delegated"),
                "finished_timestamp": step.get("run"),
                "status": step.get("status"),
                "agent_metadata": agents.get(paw),
                "ability_metadata": {
                    "ability_id": step.get("ability_id"),
                    "ability_name": step.get("name"),
                },
                "operation_metadata": {"operation_start": report.get("start")},
                "attack_metadata": step.get("attack"),
            }
    for by_agent in objects_in(report.get("skipped_abilities")):
        for paw, abilities in by_agent.items():
            for ability in objects_in(abilities):
                yield {
                    "delegated_timestamp": None,
                    "status": "skipped",
                    "agent_metadata": agents.get(paw),
                    "ability_metadata": ability,
                }


TOOLS = {
    # https://github.com/SecurityRiskAdvisors/vectr-tools/tree/HEAD/vectr_tools/csv_import_example
    "vectr": Tool(
        "VECTR's test cases",
        ("Variant", "MitreID", "Outcome"),
        {
            "name": ("Variant",),
            "start": ("Start Time|Start Time Epoch",),
            "end": ("Stop Time|Stop Time Epoch",),
            "category": ("Phase",),
            "technique": ("MitreID",),
            "victim": ("TargetAssets",),
            "outcome": ("Outcome",),
            "status": ("Status",),
            "round": ("AssessmentGroup",),
        },
        required=("name", "outcome"),
    ),
    # https://github.com/redcanaryco/invoke-atomicredteam/blob/HEAD/Public/Default-ExecutionLogger.psm1
    "atomic": Tool(
        "Atomic Red Team's execution log",
        ("Execution Time (UTC)", "Test Name"),
        {
            "name": ("Test Name",),
            "start": ("Execution Time (UTC)",),
            "technique": ("Technique",),
            "victim": ("Hostname",),
            "address": ("IP Address",),
            "status": ("ExitCode",),
        },
        required=("name", "start"),
        logs_the_runner=True,
    ),
    # https://github.com/SecurityRiskAdvisors/ATTiRe/blob/HEAD/attire-1-1-schema.json
    "attire": Tool(
        "an ATTiRe log",
        ("attire-version", "procedures"),
        {
            "name": ("procedure-name",),
            "start": ("time-start",),
            "end": ("time-stop",),
            "technique": ("mitre-technique-id",),
            "victim": ("target.host",),
            "address": ("target.ip",),
            "status": ("status",),
        },
        required=("name", "start"),
        unpack=_procedures,
        logs_the_runner=True,
    ),
    # https://caldera.readthedocs.io/en/3.1.0/Operation-Results.html
    "caldera": Tool(
        "a Caldera operation",
        ("ability_metadata.ability_name|host_group",),
        {
            "name": ("ability_metadata.ability_name",),
            "start": ("collected_timestamp", "delegated_timestamp"),
            "end": ("finished_timestamp",),
            "category": ("attack_metadata.tactic",),
            "technique": ("attack_metadata.technique_id",),
            "victim": ("agent_metadata.host",),
            "address": ("agent_metadata.host_ip_addrs",),
            "status": ("status",),
            "operation": (
                "operation_metadata.operation_start",
                "operation_metadata.operation_name",
            ),
            "agent": ("agent_metadata.paw",),
            "ability": ("ability_metadata.ability_id",),
            "command": ("command",),
        },
        required=("name", "status"),
        unpack=_steps,
    ),
    "table": Tool(
        "a table of attack windows",
        ("start|start time|from|begin", "end|end time|to|stop|stop time"),
        {
            "name": any_of("name", "attack", "attack name", "id", "test"),
            "start": any_of("start", "start time", "from", "begin", "start date"),
            "end": any_of("end", "end time", "to", "stop", "stop time", "end date"),
            "category": ("category",),
            "incident": ("incident",),
            "round": ("round",),
            "technique": any_of(*TECHNIQUE_HEADINGS),
            "attacker": any_of(
                "attacker", "attackers", "attacker ip", "source", "source ip", "src", "src ip"
            ),
            "victim": any_of(
                *("victim", "victims", "target", "destination", "host", "hostname"),
                *("target host", "computer", "device"),
            ),
            "address": any_of(
                *("victim ip", "target ip", "destination ip", "dest ip", "dst ip", "dst", "dest"),
            ),
            "port": any_of("port", "ports", "victim port", "target port", "destination port"),
        },
        required=("start", "end"),
    ),
}
"""Each tool by its name as a `format`. The field `address` is a second column for the victim."""


def tool_of(path: Path, sheet: str | None = None) -> str:
    """The format of a file of tests, going by its headings."""
    headings = possible_headings(path, sheet)
    return next((name for name, tool in TOOLS.items() if has_all(headings, tool.marks)), "table")
