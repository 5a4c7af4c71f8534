"""The limits and assumptions of an archived study, and how two sets of them differ."""

from collections.abc import Collection, Iterator, Mapping
from datetime import date
from typing import Any

from sidesxl.audit.record import ARCHIVE_FORMAT, AuditRecord, Changed, Cover, Keys, PastPeriod
from sidesxl.model.inputs import inputs
from sidesxl.model.kinds import Kind
from sidesxl.model.log_keys import Truth
from sidesxl.model.policy import EVERY_CATEGORY, Limit, Policy
from sidesxl.text.figures import counted, day, figure, listed, money, percent

NEW_METHODS = {
    1: "attacks and days are now counted, not minutes",
    2: "what breaks now opens a finding",
}
"""By format of the archive, what is done differently after it."""
SHARES = (Limit.MIN_DETECTION, Limit.MIN_CATEGORY_DETECTION, Limit.MIN_PPV, Limit.MIN_COVERAGE)
_PERCENTAGES = (*SHARES, "discount_rate")
_AMOUNTS = ("miss_cost", "loss_range", "caught_cost", "analyst_hourly_cost", "false_alarm_cost")
PLAN, _EVIDENCE = "test_plan", "evidence"
_SEPARATOR = ": "


def limits_of(keys: Keys) -> dict[str, Any]:
    """A study's limits by key. That of one kind of attack is under `key: kind`."""
    policy = Policy.model_validate(keys["policy"])
    limits = {str(key): getattr(policy, key) for key in Limit}
    kinds = limits.pop(Limit.MIN_CATEGORY_DETECTION)
    limits |= {f"{Limit.MIN_CATEGORY_DETECTION}{_SEPARATOR}{name}": kinds[name] for name in kinds}
    if plan := keys.get(PLAN):
        limits[PLAN] = sorted({f"{r['name']} {r['technique']} {r['category']}" for r in plan})
    return {key: limit for key, limit in limits.items() if limit is not None}


def assumptions_of(keys: Keys) -> dict[str, Any]:
    """All that can move a figure in an archived study, other than its limits and its evidence."""
    assumed = dict(keys["environment"])
    if "truth" in keys:
        usual = Truth.model_fields["detect_within_seconds"].default
        assumed["detect_within_seconds"] = keys["truth"].get("detect_within_seconds", usual)
        assumed["tolerance_seconds"] = keys["truth"].get("tolerance_seconds")
    assumed["timezone"] = keys["policy"].get("timezone")
    for detector in keys["detector"]:
        own = {
            _EVIDENCE: next(str(kind) for kind in Kind if kind in detector),
            "threshold": detector.get("threshold"),
            "group_seconds": detector.get("alerts", {}).get("group_seconds"),
        }
        assumed |= {f"{key}{_SEPARATOR}{detector['name']}": value for key, value in own.items()}
    return {key: value for key, value in assumed.items() if value is not None}


def terms_of(keys: Keys, period: str = "", version: int = ARCHIVE_FORMAT) -> PastPeriod:
    """A period with nothing but the terms on which it is judged, in that format of the archive."""
    limits, assumptions = limits_of(keys), assumptions_of(keys)
    return PastPeriod(period, version, [], [], limits, assumptions, reading=keys.get("reading"))


def changed_terms(then: Keys, now: Keys) -> dict[Changed, list[str]]:
    """The limits, assumptions and ways of reading that differ between two archived studies."""
    return {kind: lines for kind, lines in _changes(terms_of(then), terms_of(now)).items() if lines}


def changes_between(then: PastPeriod, now: PastPeriod) -> list[str]:
    """A line for each change of method, limit, assumption or reading between two periods."""
    lines = [line for lines in _changes(then, now).values() for line in lines]
    if then.format != now.format:
        lines.insert(0, f"The method changed: {NEW_METHODS[min(then.format, now.format)]}")
    return lines


def _changes(then: PastPeriod, now: PastPeriod) -> dict[Changed, list[str]]:
    return {
        Changed.LIMITS: differences(then.limits, now.limits),
        Changed.ASSUMPTIONS: differences(then.assumptions, now.assumptions),
        Changed.READING: list(_reading_differences(then, now)),
    }


def _differing(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    return [term for term in {**then, **now} if then.get(term) != now.get(term)]


def differences(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """A line for each limit or assumption that differs, as: Least detection from 80% to 60%"""
    return [_difference(term, then, now) for term in _differing(then, now)]


def _reading_differences(then: PastPeriod, now: PastPeriod) -> Iterator[str]:
    """A line for each changed key on how evidence is read, unless its detector came or went."""
    if then.reading is None or now.reading is None:
        return
    added_or_removed = then.assumptions.keys() ^ now.assumptions.keys()
    for term in _differing(then.reading, now.reading):
        key, _, whose = term.partition(_SEPARATOR)
        how = (
            "added" if term not in then.reading else "changed" if term in now.reading else "removed"
        )
        if f"{_EVIDENCE}{_SEPARATOR}{whose}" not in added_or_removed:
            yield f"The {'filter' if key == 'only' else 'key'} '{key}' was {how} for {whose}"


def approved_on(keys: Keys) -> date | None:
    """The day on which an archived study says that its policy was approved."""
    moment = Policy.model_validate(keys["policy"]).approved_on
    return moment.date() if moment else None


def lack_of_approval(keys: Keys, record: Cover) -> str | None:
    """The warning for a report whose recorded approval does not cover its limits, or None."""
    when = approved_on(keys)
    if when and when > record.date:
        return f"NOT APPROVED: the date of approval, {day(when)}, is later than the report"
    approved = record.approved_limits if isinstance(record, AuditRecord) else None
    if approved is not None and _differing(approved, limits_of(keys)):
        on = f" on {day(when)}" if when else ""
        return f"NOT APPROVED: the limits changed after the approval{on}"
    return None


def _plan_difference(then: Collection[str], now: Collection[str]) -> str:
    if not (then and now):
        tests = counted(len(then or now), "test")
        return f"A test plan of {tests} was {'adopted' if now else 'dropped'}"
    moves = {"gained": len({*now} - {*then}), "lost": len({*then} - {*now})}
    moved = listed(f"{how} {counted(n, 'test')}" for how, n in moves.items() if n)
    # A row is its name's hash, its technique and its kind.
    rows = (row.split(" ", 2)[1:] for row in {*then} - {*now})
    lost = {kind if technique == "None" else technique for technique, kind in rows} - {"None"}
    return f"The test plan {moved}" + (f" ({listed(sorted(lost))})" if lost else "")


def _difference(term: str, then: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    key, _, detector = term.partition(_SEPARATOR)
    if key == PLAN:
        return _plan_difference(then.get(PLAN, ()), now.get(PLAN, ()))
    if key == _EVIDENCE and not (term in then and term in now):
        return f"{detector} was {'added' if term in now else 'removed'}"
    old, new = (_value(term, each.get(term), each.get("currency", "")) for each in (then, now))
    return f"{_name(term)} from {old} to {new}"


def labelled_assumptions(keys: Keys) -> list[tuple[str, str]]:
    """The study's assumptions as they are printed: a label and a value for each."""
    terms = assumptions_of(keys)
    currency = terms.pop("currency", "")
    return [
        (_name(term), _value(term, value, currency))
        for term, value in terms.items()
        if not term.startswith(_EVIDENCE)
    ]


def _name(term: str) -> str:
    """What the workbook's forms call a limit or an assumption."""
    key, _, subject = term.partition(_SEPARATOR)
    if key == Limit.MIN_CATEGORY_DETECTION:
        return f"Least detection of {'every kind' if subject == EVERY_CATEGORY else subject}"
    sections = ("policy", "environment", "truth", "detector", "detector.alerts")
    labels = (inputs()[path].label for s in sections if (path := f"{s}.{key}") in inputs())
    name = next(labels, key.capitalize())
    return f"{name} for {subject}" if subject else name


def _value(term: str, value: Any, currency: str = "") -> str:
    key = term.partition(_SEPARATOR)[0]
    if isinstance(value, list):
        return "\N{EN DASH}".join(_value(term, end, currency) for end in value)
    if value is None or isinstance(value, str):
        return value or "none"
    if currency and key in _AMOUNTS:
        return money(value, currency)
    return percent(value, 6) if key in _PERCENTAGES else figure(value, 7)
