"""sidesxl plan: the size of a test."""

import json
from dataclasses import asdict
from math import isnan
from typing import Annotated, Any

from typer import Option

from sidesxl.cli.options import typed_numbers
from sidesxl.errors import InputError


def _rate(help: str) -> Any:
    return Option(metavar="RATE", help=help)


def _count(help: str) -> Any:
    return Option(metavar="N", help=help)


def plan(
    min_detection: Annotated[str | None, _rate("Show that detection is at least this.")] = None,
    max_false_alarms_per_day: Annotated[
        str | None, _count("Show that false alarms a day are at most this.")
    ] = None,
    detection: Annotated[
        str | None,
        _rate(
            "The detection of a product that should pass. Default: halfway from the limit to 100%."
        ),
    ] = None,
    false_alarms_per_day: Annotated[
        str | None, _count("Its false alarms a day. Default: half the limit.")
    ] = None,
    rival_detection: Annotated[str | None, _rate("Separate --detection from this.")] = None,
    rival_false_alarms_per_day: Annotated[
        str | None, _count("Separate --false-alarms-per-day from this.")
    ] = None,
    max_alpha: Annotated[
        str | None, _rate("For scored events: show that the false-positive rate is at most this.")
    ] = None,
    alpha: Annotated[
        str | None,
        _rate("The false-positive rate of a product that should pass. Default: half the limit."),
    ] = None,
    rival_alpha: Annotated[str | None, _rate("Separate --alpha from this.")] = None,
    events_per_day: Annotated[
        str | None, _count("Also gives the days as a number of clean events.")
    ] = None,
    power: Annotated[str, _rate("How likely the test should be to succeed.")] = "80%",
    as_json: Annotated[bool, Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """How many attacks and how many days a test needs.

    To show your limits: sidesxl plan --min-detection 80% --max-false-alarms-per-day 100

    To separate two vendors: sidesxl plan --detection 90% --rival-detection 70%
    """
    from sidesxl.evaluation.plans import Counted, Goal, Step, planned
    from sidesxl.stats.ranges import AMOUNT, BASE_RATE, POSITIVE, POWER, RATE

    given = typed_numbers(
        min_detection=(min_detection, BASE_RATE),
        max_false_alarms_per_day=(max_false_alarms_per_day, POSITIVE),
        max_alpha=(max_alpha, BASE_RATE),
        detection=(detection, RATE),
        false_alarms_per_day=(false_alarms_per_day, AMOUNT),
        alpha=(alpha, RATE),
        rival_detection=(rival_detection, RATE),
        rival_false_alarms_per_day=(rival_false_alarms_per_day, AMOUNT),
        rival_alpha=(rival_alpha, RATE),
        events_per_day=(events_per_day, POSITIVE),
        power=(power, POWER),
    )
    traffic = given.get("events_per_day")
    if traffic and "alpha" in given:
        given.setdefault("false_alarms_per_day", given["alpha"] * traffic)
    keys = {
        Counted.ATTACKS: ("min_detection", "detection"),
        Counted.DAYS: ("max_false_alarms_per_day", "false_alarms_per_day"),
        Counted.CLEAN: ("max_alpha", "alpha"),
    }
    steps: list[Step] = []
    for counted, (limit, own) in keys.items():
        if f"rival_{own}" in given and own not in given:
            option = own.replace("_", "-")
            raise InputError(f"--rival-{option} needs --{option}.")
        rates = given.get(limit), given.get(own), given.get(f"rival_{own}")
        steps += planned(Goal(counted, *rates, given["power"]))
    if not steps:
        raise InputError(
            "Give a limit to show or two rates to separate. See 'sidesxl plan --help'."
        )
    if impossible := [step.sentence for step in steps if isnan(step.size)]:
        raise InputError(*impossible)
    sizes = {
        counted: max((s.size for s in steps if s.events == counted), default=None)
        for counted in keys
    }
    lines = [step.sentence for step in steps]
    if traffic and (days := sizes[Counted.DAYS]):
        sizes[Counted.CLEAN] = max(sizes[Counted.CLEAN] or 0, round(days * traffic))
        lines.append(f"Those days hold {days * traffic:,.0f} events.")
    if as_json:
        print(json.dumps({**sizes, "goals": [asdict(step) for step in steps]}, indent=2))
    else:
        print("\n".join(lines))
