"""What shows only when a tool's rows are seen together: tidying up, repeats, shared addresses."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from sidesxl.readers.trials.machines import is_address, stem

Row = dict[str, Any]
CLEAN_UP = "cleans up after a test"
PERHAPS_A_CLEAN_UP = "may be a clean-up or a further test"
CLEAN_UPS = CLEAN_UP, PERHAPS_A_CLEAN_UP
LISTED_TWICE = "listed twice"
_GUID = re.compile(r"-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
"""Atomic Red Team's runner adds each test's GUID to the name of its machine."""


def reconcile(rows: list[Row]) -> None:
    """Mends the rows that tools wrote. One that is no test gets the reason under `no_test`."""
    _mark_clean_ups(rows)
    _mark_repeats(rows)
    _drop_shared_addresses(rows)


def _host(row: Row) -> str:
    return _GUID.sub("", stem((row.get("victim") or "").strip().lower()))


def _ability(row: Row) -> str | None:
    return row.get("ability") or row.get("name")


def _mark_clean_ups(rows: list[Row]) -> None:
    """Marks an agent's last steps in Caldera, if they repeat abilities with other commands."""
    agents = defaultdict(list)
    for row in rows:
        if row.get("command") and row["start"]:
            agents[row["file"], row.get("operation"), row.get("agent"), _host(row)].append(row)
    for steps in agents.values():
        steps.sort(key=lambda step: step["start"])
        first = {_ability(step): step for step in reversed(steps)}
        last, repeats = steps[-1], []
        for before, step in zip(steps[-2::-1], steps[:0:-1], strict=True):
            own = first[_ability(step)]
            # An ability runs once for each fact that suits it, but all clean-ups go out together.
            is_a_variant = _ability(before) == _ability(step) and step["end"] < last["start"]
            if is_a_variant or own["command"] == step["command"] or own["start"] == step["start"]:
                break
            repeats.append(step)
        # The log does not tell one ability's clean-up from its run with a further fact.
        reason = CLEAN_UP if len(set(map(_ability, repeats))) > 1 else PERHAPS_A_CLEAN_UP
        for step in repeats:
            step["no_test"] = reason


def _mark_repeats(rows: list[Row]) -> None:
    """One run may be in two files, and an ability that was skipped may have run later."""
    tried = {(_ability(row), _host(row)) for row in rows if row["start"]}
    kept: dict[tuple[object, ...], int] = {}
    # A recorded outcome says most, and then the later file.
    for row in sorted(rows, key=lambda row: (row["outcome"] is None, -row["file"])):
        if row["start"]:
            # Caldera's two files agree on a step's end, and Atomic Red Team's on its start.
            run = row.get("name"), _host(row), row["end" if "command" in row else "start"]
            if kept.setdefault(run, row["file"]) != row["file"]:
                row["no_test"] = LISTED_TWICE
        elif "ability" in row and (_ability(row), _host(row)) in tried:
            row["no_test"] = LISTED_TWICE


def _drop_shared_addresses(rows: list[Row]) -> None:
    """An address that several hosts list is the runner's, or one behind NAT, and names none."""
    hosts = defaultdict(set)
    for row in rows:
        for address in row["addresses"] if _host(row) else ():
            hosts[address].add(_host(row))
    for row in rows:
        target = row["target"]
        own = [v for v in target.victims if not is_address(v) or len(hosts.get(v, ())) < 2]
        row["target"] = replace(target, victims=tuple(own) or target.victims)
