"""Refuses a log that lacks what the truth names, since it would seem to have caught nothing."""

from collections.abc import Sequence

from sidesxl.errors import InputError
from sidesxl.readers.alerts.log import Log
from sidesxl.readers.trials.attack_tests import Window
from sidesxl.readers.trials.machines import is_address, machines_in

_BY_TIME = "To match by time and technique alone, give the truth match_machines = false."


def _has(log: Log, *keys: str) -> bool:
    return any(log.alerts[key].null_count() < log.alerts.height for key in keys)


def names_machines(log: Log) -> bool:
    """Whether any alert has an address or a host."""
    return _has(log, "source", "destination", "host")


def refuse_without_machines(log: Log, other_way: str = "") -> None:
    """Refuses a log that has alerts but names no machine. `other_way` ends the message."""
    if log.alerts.height and not names_machines(log):
        raise InputError(
            f"{log.accounts[0].file}: has no column 'source', 'destination' or 'host' that is "
            "filled in, so its alerts cannot be matched to the machines that the truth names. "
            f'Export one, and name its heading with host = "…" or destination = "…". '
            f"{other_way}".strip()
        )


def refuse_unmatchable(log: Log, tests: Sequence[Window]) -> None:
    """Refuses a log that lacks the sources, victims or ports by which these tests are named."""
    targets = [test.target for test in tests]
    if not (log.alerts.height and any(target.is_named for target in targets)):
        return
    refuse_without_machines(log, _BY_TIME)
    file, has_sources = log.accounts[0].file, _has(log, "source")
    if not has_sources and any(t.attackers and not t.victims for t in targets):
        raise InputError(
            f"{file}: gives no source address, but some attacks name only their attacker. "
            f'Name its heading with source = "…", or name the victims too. {_BY_TIME}'
        )
    if has_sources and not _has(log, "destination", "host") and any(t.victims for t in targets):
        raise InputError(
            f"{file}: gives only source addresses, but the attacks name their victims. "
            f'Name its heading with destination = "…" or host = "…". {_BY_TIME}'
        )
    needs_ports = any(t.ports and (has_sources or not t.victims) for t in targets)
    if needs_ports and not _has(log, "source_port", "destination_port"):
        raise InputError(
            f"{file}: gives no ports, but the attacks name some. Name its heading with "
            'columns = { destination_port = "…" }, or take the ports out of the attacks.'
        )
    _refuse_strangers(log, tests)


def _refuse_strangers(log: Log, tests: Sequence[Window]) -> None:
    """Refuses a log that has only host names where a test has only addresses, or the reverse."""
    one_way = {
        kinds.pop(): test
        for test in reversed(tests)
        if len(kinds := set(map(is_address, test.target.victims))) == 1
    }
    for key in ("host", "destination", "source"):
        for value in log.alerts[key].drop_nulls().unique() if one_way else ():
            for machine in machines_in(value):
                one_way.pop(is_address(machine), None)
            if not one_way:
                return
    for by_address, test in one_way.items():
        given, lacking = ("address", "host name") if by_address else ("host name", "address")
        raise InputError(
            f"{log.accounts[0].file}: names machines only by {lacking}, and {test.place} names its "
            f"victim only by {given}, so no alert could match it. Give each victim both, as: "
            "WS01 192.0.2.7. In a tool's log, an address that several hosts share does not count."
        )
