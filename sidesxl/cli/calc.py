"""sidesxl calc: the measures of one setting."""

import json
from math import isnan
from typing import Annotated

from typer import Option

from sidesxl.cli.console import print_pairs
from sidesxl.cli.options import typed_numbers


def calc(
    base_rate: Annotated[str, Option(metavar="B", help="The share of events that are attacks.")],
    alpha: Annotated[
        str, Option(metavar="RATE", help="The share of clean events that alert, as 0.001 or 0.1%.")
    ],
    gamma: Annotated[str, Option(metavar="RATE", help="The share of attacks that are missed.")],
    cost_ratio: Annotated[
        str | None, Option(metavar="C", help="What a missed attack costs, in false alarms.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """The paper's measures for one setting of a detector: its capability (C_ID) and its cost.

    Example: sidesxl calc --base-rate 6.52e-5 --alpha 0.1% --gamma 10% --cost-ratio 1000
    """
    from sidesxl.present.words import ACTIONS, BACKWARDS
    from sidesxl.stats import formulas, point, ranges
    from sidesxl.text.figures import figure, percent

    given = typed_numbers(
        base_rate=(base_rate, ranges.BASE_RATE),
        alpha=(alpha, ranges.RATE),
        gamma=(gamma, ranges.RATE),
        cost_ratio=(cost_ratio, ranges.POSITIVE),
    )
    rates, ratio = (given["base_rate"], given["alpha"], given["gamma"]), given.get("cost_ratio")
    is_backwards = formulas.informedness(*rates[1:]) < 0
    found = {"cid": point.cid(*rates), "ppv": point.ppv(*rates), "npv": point.npv(*rates)}
    lines = {
        "Capability (C_ID)": figure(found["cid"], 6),
        "Alerts that are real attacks (PPV)": percent(found["ppv"], 4),
        "Clean share of events with no alert (NPV)": percent(found["npv"], 4),
    }
    costs = dict.fromkeys(
        ("expected_cost", "no_detector_cost", "cost_weighted_capability", "action")
    )
    if ratio:
        cost, action = point.expected_cost(*rates, ratio), point.action(*rates, ratio)
        blind = float(formulas.blind_cost(rates[0], ratio))
        weighted = point.cost_weighted_capability(*rates, ratio)
        costs = dict(zip(costs, (cost, blind, weighted, action), strict=True))
        lines |= {
            "Expected cost per event": f"{figure(cost, 6)} times the cost of a false alarm",
            "With no detector": f"{figure(blind, 6)} times the cost of a false alarm",
            "Cost-weighted capability": figure(weighted, 6),
            "Best response": ACTIONS[action],
        }

    if as_json:
        defined = {key: None if isnan(value) else value for key, value in found.items()}
        warnings = [{"code": "worse_than_chance", "message": BACKWARDS}] if is_backwards else []
        content = given | {"cost_ratio": ratio} | defined | costs | {"warnings": warnings}
        print(json.dumps(content, indent=2))
    else:
        print_pairs(lines | ({"Warning": BACKWARDS} if is_backwards else {}))
