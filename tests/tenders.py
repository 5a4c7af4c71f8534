"""Tenders for tests, with the sums that they must give, done by hand."""

import json

from studies import BANK, toml_value, trial

FIVE_YEARS = BANK | {"contract_years": 5, "discount_rate": 0.05}
DETECTION = {"name": "Detection", "weight": 40, "measure": "detection", "worst": 0.5, "best": 1.0}
SUPPORT = {"name": "Support", "weight": 20, "out_of": 5}
NOISE = {"name": "Noise", "weight": 10, "measure": "false_alarms_per_day", "worst": 150, "best": 50}
EU = "Hosted in the EU"
RULES = {
    "min_detection": 0.75,
    "requirements": [EU],
    "price_weight": 40,
    "criterion": [DETECTION, SUPPORT],
}


def without(keys, *names):
    return {key: value for key, value in keys.items() if key not in names}


def bid(caught, price, support=4, noise=420, meets=True, tried=40, **more):
    keys = trial(caught, tried, noise, 14, annual_price=price, meets={EU: meets}, **more)
    if support is None:
        return keys
    return {"marks": {"Support": support}, "reasons": {"Support": "A named engineer."}} | keys


BIDS = {
    "Acme": bid(34, 100_000, 4, 1400, setup_cost=50_000, price_escalation=0.03),
    "Bolt": bid(30, 90_000, 3),
    "Crux": bid(37, 200_000, 5, 4900),
    "Dime": bid(29, 10_000, None),
    "Echo": bid(39, 20_000, 5, meets=False),
}
# Five years' prices in advance, at 5%, are 1 + 1/1.05 + ... + 1/1.05^4 = 4.5459505 times the first.
PRESENT_VALUES = {
    "Acme": 531_311.75,
    "Bolt": 409_135.55,
    "Crux": 909_190.10,
    "Dime": 45_459.51,
    "Echo": 90_919.01,
}
# Detection: 40 x (share - 0.5) / 0.5. Support: 20 x mark / 5. Price: 40 x 409,135.55 / its own.
POINTS = {"Acme": (28, 16, 30.8019), "Bolt": (20, 12, 40), "Crux": (34, 20, 18)}

SCHEDULE = [
    {"name": "Sensor", "quantity": 12, "paid": "yearly"},
    {"name": "Fitting", "quantity": 4, "paid": "once"},
]
QUERY = {"date": "2026-03-02", "reason": "The bidder confirmed it by letter."}
THREE_YEARS = FIVE_YEARS | {"contract_years": 3}
COUNCIL = RULES | {"item": SCHEDULE, "optional_years": "1+1", "panel": ["Chair", "IT", "Finance"]}


def scheduled(caught, sensor, fitting, marks, **more):
    prices = {"Sensor": sensor, "Fitting": fitting}
    return without(bid(caught, 0, marks, unit_prices=prices, **more), "annual_price")


COUNCIL_BIDS = {
    "Acme": scheduled(34, 9000, 2500, [4, 3, 4], price_escalation=0.03),
    "Bolt": scheduled(36, 10_000, 0, [1, 2, 5], moderated={"Support": 2}),
    "Crux": scheduled(
        40, 10, 1, [5, 5, 5], clarification=[QUERY | {"about": "Late", "excludes": True}]
    ),
    "Dime": without(bid(35, 0, None, meets=False), "annual_price"),
}
# Acme: 10,000 + 108,000 x (1 + 1.03/1.05 + ... + (1.03/1.05)^4). Bolt: 120,000 x 4.5459505.
COUNCIL_VALUES = {"Acme": 529_816.69, "Bolt": 545_514.06}
COUNCIL_TOTALS = {"Acme": 28 + 20 * 11 / 15 + 40, "Bolt": 32 + 8 + 40 * 529_816.69 / 545_514.06}


def _quoted(value):
    if isinstance(value, dict):
        return {json.dumps(key, ensure_ascii=False): _quoted(item) for key, item in value.items()}
    return [_quoted(item) for item in value] if isinstance(value, list) else value


def write_tender(folder, bids=BIDS, rules=RULES, environment=FIVE_YEARS, name="tender.toml", **top):
    """`bids` maps each name to its keys."""
    lines = ["[tender]"] if rules else []
    lines += [f"{k} = {toml_value(_quoted(v))}" for k, v in rules.items() if k != "criterion"]
    tables = [("tender.criterion", keys) for keys in rules.get("criterion", ())]
    tables += [("detector", {"name": label, **keys}) for label, keys in bids.items()]
    for heading, keys in tables:
        lines += [f"[[{heading}]]", *(f"{k} = {toml_value(_quoted(v))}" for k, v in keys.items())]
    head = [f"{k} = {toml_value(v)}" for k, v in {**top, "environment": environment}.items()]
    (folder / name).write_text("\n".join([*head, *lines]), encoding="utf-8")
    return folder / name


def _rules(**changes):
    return BIDS, RULES | changes


def _criterion(keys):
    return _rules(criterion=[keys, SUPPORT])


def _acme(keys):
    return BIDS | {"Acme": keys}, RULES


REFUSED = {
    "which needs": _rules(price_formula="linear"),
    "has the same entry twice": _rules(requirements=[EU, EU.upper()]),
    "Write every weight as a percentage": _rules(price_weight="40%"),
    "must be above": _criterion(DETECTION | {"best": 0.5}),
    "must be below": _criterion(NOISE | {"best": 200}),
    "must be from 0 to 1": _criterion(DETECTION | {"best": 100}),
    "Give the figure that earns no points": _criterion(without(DETECTION, "worst")),
    "must be given, but not both": _criterion(DETECTION | {"out_of": 5}),
    "is only for the measure 'detection'": _criterion(NOISE | {"category": "Impact"}),
    "must differ from 'Price'": _criterion(DETECTION | {"name": "price"}),
    "has no figure for 'Detection'": _criterion(DETECTION | {"category": "Impact"}),
    "has no mark for 'Support'": _acme(bid(34, 1000, None)),
    "must be a mark from 0 to": _acme(bid(34, 1000, 6)),
    "is not a criterion that the panel marks": _acme(
        bid(34, 1000, marks={"Support": 4, "Detection": 3})
    ),
    "is given twice": _acme(bid(34, 1000, marks={"Support": 4, "support": 3})),
    "has no answer to the requirement": _acme(without(BIDS["Acme"], "meets")),
    "is not one of the requirements": _acme(BIDS["Acme"] | {"meets": {EU: True, "Cheap": True}}),
    "a bid needs one": _acme(without(BIDS["Acme"], "annual_price")),
    "but the detector has evidence": _acme(BIDS["Acme"] | {"bid": "untested"}),
    "needs both attacks and normal traffic": _acme(bid(0, 1000, tried=0)),
    "Set an attack aside for every bid or for none": _acme(bid(34, 1000, tried=38)),
    "Count the same days for every bid": (
        BIDS | {"Acme": BIDS["Acme"] | trial(34, 40, 10, 7)},
        RULES | {"max_false_alarms_per_day": 500},
    ),
    "needs one mark from each evaluator": _rules(panel=["Chair", "Analyst"]),
    "which needs its reason": _acme(without(bid(34, 1, moderated={"Support": 3}), "reasons")),
    "is not an item of the price schedule": _acme(bid(34, 1, unit_prices={"Sensor": 3})),
    "has no unit price for 'Sensor'": _rules(item=SCHEDULE),
    "must differ from the other items": _rules(item=[SCHEDULE[0] | {"name": "support"}]),
    "follow from the bid's unit prices": (
        {"Acme": bid(34, 1000, unit_prices={"Sensor": 100, "Fitting": 1})},
        RULES | {"item": SCHEDULE},
    ),
    "must give the whole years of each extension": _rules(optional_years="12"),
}
"""Tenders that Python and the workbook must both refuse, by words of the message."""
