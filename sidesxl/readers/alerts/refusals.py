"""Refuses a log that lacks what the truth names, since it would seem to have caught nothing."""

from collections.abc import Sequence

from sidesxl.errors import InputError
from sidesxl.readers.alerts.log import Log
from sidesxl.readers.trials.attack_tests import Window
from sidesxl.readers.trials.machines import is_address, machines_in

MOST_UNSEEN = 0.1
"""The share of the tests that a comparison may leave out, for a victim that a log cannot show."""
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


def unmatchable(log: Log, tests: Sequence[Window], needs_all: bool) -> list[bool]:
    """Which tests give only an address where the log has only host names, or the reverse.

    Refuses a log that has many such, or that lacks the sources, victims or ports that tests name.
    """
    targets = [test.target for test in tests]
    if not (log.alerts.height and any(target.is_named for target in targets)):
        return [False] * len(tests)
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
    kinds = [set(map(is_address, target.victims)) for target in targets]
    lacking = _never_named(log, {min(kind) for kind in kinds if len(kind) == 1})
    is_unseen = [bool(kind) and kind <= lacking for kind in kinds]
    if sum(is_unseen) > (0 if needs_all else MOST_UNSEEN * len(tests)):
        first = is_unseen.index(True)
        given, other = ("address", "host name") if min(kinds[first]) else ("host name", "address")
        raise InputError(
            f"{file}: names machines only by {other}, and {tests[first].place} names its "
            f"victim only by {given}, so no alert could match it. Give each victim both, as: "
            "WS01 192.0.2.7. In a tool's log, an address that several hosts share does not count."
        )
    unsure = [t for t in tests if t.has_runners_address and any(map(is_address, t.target.victims))]
    if unsure and _never_named(log, {False}):
        raise InputError(
            f"{file}: names machines only by address, and {unsure[0].place} gives the address of "
            "the machine that started the test. If the tests ran on another, correct it. Then "
            'confirm it in the truth, with columns = { address = "IP Address" }, or "target.ip" '
            "for ATTiRe."
        )
    return is_unseen


def _never_named(log: Log, ways: set[bool]) -> set[bool]:
    """Those ways of naming a machine that the log never uses. True is by address."""
    for key in ("host", "destination", "source"):
        for value in log.alerts[key].drop_nulls().unique() if ways else ():
            if not (ways := ways - set(map(is_address, machines_in(value)))):
                break
    return ways
