"""sidesxl plan"""

import json
from math import isnan
from typing import Annotated

from typer import Option

from sidesxl.cli.options import typed_numbers
from sidesxl.errors import InputError


def _rate(help: str) -> object:
    return Option(metavar="RATE", help=help)


def plan(
    min_detection: Annotated[str | None, _rate("Show that detection is at least this.")] = None,
    max_alpha: Annotated[
        str | None, _rate("Show that the false-positive rate is at most this.")
    ] = None,
    max_false_alarms_per_day: Annotated[
        str | None, Option(metavar="N", help="The same limit a day; needs --events-per-day.")
    ] = None,
    events_per_day: Annotated[str | None, Option(metavar="N", help="Events in production.")] = None,
    detection: Annotated[str | None, _rate("The detection you expect. Default: no miss.")] = None,
    alpha: Annotated[
        str | None, _rate("The false-positive rate you expect. Default: none.")
    ] = None,
    rival_detection: Annotated[str | None, _rate("Separate --detection from this.")] = None,
    rival_alpha: Annotated[str | None, _rate("Separate --alpha from this.")] = None,
    power: Annotated[str, _rate("How likely the test should be to succeed.")] = "80%",
    as_json: Annotated[bool, Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """How many attacks and clean events a vendor test needs.

    To show a rate: sidesxl plan --min-detection 90% --max-alpha 0.01%

    To separate two vendors: sidesxl plan --detection 90% --rival-detection 80%
    """
    from sidesxl.evaluation.plans import Goal, planned
    from sidesxl.stats.ranges import BASE_RATE, POSITIVE, POWER, RATE

    given = typed_numbers(
        min_detection=(min_detection, BASE_RATE),
        max_alpha=(max_alpha, BASE_RATE),
        max_false_alarms_per_day=(max_false_alarms_per_day, POSITIVE),
        events_per_day=(events_per_day, POSITIVE),
        detection=(detection, RATE),
        alpha=(alpha, RATE),
        rival_detection=(rival_detection, RATE),
        rival_alpha=(rival_alpha, RATE),
        power=(power, POWER),
    )
    if limit := given.get("max_false_alarms_per_day"):
        if limit >= given.get("events_per_day", 0):
            raise InputError("--max-false-alarms-per-day needs a larger --events-per-day.")
        given["max_alpha"] = min(limit / given["events_per_day"], given.get("max_alpha", 1))
    for rate in ("detection", "alpha"):
        if f"rival_{rate}" in given and rate not in given:
            raise InputError(f"--rival-{rate} needs --{rate}.")
    goals = [
        Goal(
            events,
            given.get(limit_key),
            given.get(rate),
            given.get(f"rival_{rate}"),
            given["power"],
        )
        for events, limit_key, rate in (
            ("attacks", "min_detection", "detection"),
            ("clean", "max_alpha", "alpha"),
        )
    ]
    steps = [step for goal in goals for step in planned(goal)]
    if not steps:
        raise InputError("Give a rate to show or two to separate. See 'sidesxl plan --help'.")
    if impossible := [step.sentence for step in steps if isnan(step.size)]:
        raise InputError(*impossible)
    if as_json:
        sizes = {
            g.events: max((s.size for s in steps if s.events == g.events), default=None)
            for g in goals
        }
        print(json.dumps(sizes | {"goals": [vars(step) for step in steps]}, indent=2))
    else:
        print("\n".join(step.sentence for step in steps))
