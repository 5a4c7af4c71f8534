"""The verdict and its supporting statements, in plain words."""

from math import isnan

from sidesxl.model.changes import BreakEven
from sidesxl.model.codes import NoteCode, Outcome
from sidesxl.model.environment import Environment
from sidesxl.model.result import DetectorResult, Result
from sidesxl.model.study import ANY_EVENT, Study
from sidesxl.present.cells import label, stops_differ
from sidesxl.present.verdict_words import (
    ASSUMPTIONS,
    BREAK_EVENS,
    HAVING_NONE,
    MORE_TESTS,
    REGRETS,
    ROUGH_DIGITS,
    SIDES,
    WITHIN_LIMITS,
    WORDINGS,
)
from sidesxl.text.figures import counted, exact, figure, listed, money, one_in, percent, rounded

RARE_ATTACKS = 0.9
"""Below so many a year, attacks are worded as one in so many years."""
NEAR, BELIEVABLE = 10, 100
"""A break-even within these factors of the study's value belongs on page 1, and in the report."""


def status(result: Result) -> str:
    """The verdict in a word or two."""
    return WORDINGS[result.verdict.outcome].headline


def cost_text(cost: float, result: Result, digits: int = 3) -> str:
    """A cost in words: money a year, or a share of the cost with no detector."""
    environment = result.study.environment
    amount = percent(cost / result.no_detector.expected_cost, 2)
    if environment.has_money:
        amount = money(rounded(cost, digits), environment.currency)
    return REGRETS[environment.has_money].format(amount=amount)


def option_name(result: Result, name: str | None) -> str:
    """What choosing a detector, or none, is called in a sentence."""
    return result.study.option_name(name) if name else HAVING_NONE


def _filled(template: str, result: Result) -> str:
    found, blanks = result.verdict, {}
    if more := found.more_testing:
        blanks = {key: figure(getattr(more, key)) for key in ("attacks", "days", "clean")}
        blanks["worth"] = cost_text(more.worth, result, ROUGH_DIGITS)
        blanks["more"] = MORE_TESTS[more.more_attacks > 1, more.more_days > 1].format(
            attacks=figure(more.more_attacks), days=figure(more.more_days)
        )
    return template.format(
        leader=option_name(result, found.leader),
        rival=option_name(result, found.rival),
        doubted=found.doubted,
        kept=result.study.kept,
        assumption=ASSUMPTIONS.get(found.assumption or ""),
        regret=cost_text(found.worst_regret, result),
        **WITHIN_LIMITS[found.cheaper_breaks_a_limit],
        **blanks,
    )


def verdict(result: Result) -> str:
    """The verdict in one sentence."""
    return _filled(WORDINGS[result.verdict.outcome].sentence, result)


def first_choice(result: Result) -> DetectorResult:
    """The leader, or where there is none the detector that ranks first."""
    return result.detector(result.verdict.leader) if result.verdict.leader else result.ranked[0]


def advice(result: Result) -> list[str]:
    """What follows from the verdict: the next step, and what the first choice would do."""
    found, first = result.verdict, first_choice(result)
    wording, has_days = WORDINGS[found.outcome], found.more_testing and found.more_testing.days > 0
    template = wording.advice if has_days else wording.advice_by_event or wording.advice
    lines = [_filled(template, result)] if template else []
    if found.outcome == Outcome.DETECTION_ALONE:
        return [*_most_stopped(result), *lines]
    if found.leader:
        saving = [] if found.leader == result.study.kept else [_saving(first, result)]
        return [*lines, *saving, _setting(first, result)]
    if found.outcome in (Outcome.NONE_QUALIFIES, Outcome.PRICES_IGNORED):
        return lines
    why = [note.message for note in first.warnings if note.code == NoteCode.DOES_NOT_PAY]
    return [*why, *lines]


def _most_stopped(result: Result) -> list[str]:
    """Which option stopped most, where only the attacks are compared."""
    contenders = [d for d in result.ranked if d.name in result.verdict.contenders and d.tested]
    if not contenders:
        return []
    first, *others = contenders
    share = percent(first.standing.stopped, 2)
    text = f"{option_name(result, first.name)} would stop {share} of the loss"
    if others:
        rivals = listed(option_name(result, other.name) for other in others)
        return [f"{text}, but the test does not separate it from {rivals}."]
    among = "" if all(detector.tested for detector in result.detectors) else " of those tested"
    return [f"{text}, which is the most{among}." if len(result.detectors) > 1 else f"{text}."]


def _saving(leader: DetectorResult, result: Result) -> str:
    environment, standing, kept = result.study.environment, leader.standing, result.study.kept
    name, against = option_name(result, leader.name), option_name(result, kept)
    if not environment.has_money:
        unbought = (result.detector(kept).standing if kept else result.no_detector).expected_cost
        return (
            f"{name} would cut the cost of missed attacks and false alarms by "
            f"{percent(1 - standing.expected_cost / unbought, 2)}, against {against}."
        )
    text = f"{name} would save {cost_text(saving_of(leader, result), result)} against {against}"
    if standing.annual_saving_on_incumbent > 0 and result.today.detector != kept:
        text += (
            f", and {money(rounded(standing.annual_saving_on_incumbent), environment.currency)} "
            "a year against the detector in use"
        )
    return f"{text}."


def saving_of(detector: DetectorResult, result: Result) -> float:
    """What an option saves a year against buying nothing."""
    kept = result.study.kept
    unbought = result.detector(kept).standing.annual_saving if kept else 0
    return detector.standing.annual_saving - unbought


def false_alarm_rate(alpha: float, per_day: float) -> str:
    """A rate in words, as "30 false alarms a day", or by the event where the study has no days."""
    if not isnan(per_day):
        return f"{counted(rounded(per_day), 'false alarm')} a day"
    return f"a false alarm on {one_in(alpha)} clean events" if alpha else "no false alarm"


def _setting(leader: DetectorResult, result: Result) -> str:
    point, where = leader.as_option.point, leader.name if leader.name == result.study.kept else "It"
    if leader.severity:
        where = f"At severity “{leader.severity}” or worse, it"
    elif not isnan(point.threshold):
        where = f"At threshold {exact(point.threshold)} it"
    elif not leader.has_one_setting:
        where = f"Set to a false-positive rate of {percent(point.alpha)}, it"
    noise = f"raises {false_alarm_rate(point.alpha, point.false_alarms_per_day)}"
    if point.is_beyond_the_test:
        noise = "raised no false alarm in its test"
    caught, stopped = percent(point.detection, 2), percent(leader.standing.stopped, 2)
    stops = f", stops {stopped} of the loss," if stops_differ(result) and stopped != caught else ""
    return f"{where} catches {caught} of attacks{stops} and {noise}."


def disagreement(result: Result) -> str | None:
    """The warning that the highest C_ID and the least cost point to different detectors, if any."""
    return next((n.message for n in result.warnings if n.code == NoteCode.MEASURES_DISAGREE), None)


def changes_if(result: Result, everything: bool = False) -> list[str]:
    """A sentence for each believable break-even. Without `everything`, only those of page 1."""
    environment, what_if, lines = result.study.environment, result.what_if, []
    reach = BELIEVABLE if everything else NEAR
    for end in what_if.break_evens:
        if end.priced:
            is_shown = everything or end.priced == what_if.cheapest
        else:
            is_shown = 1 / reach < end.value / _assumed(end, result.study) < reach
        if is_shown:
            option = label(result, end.cheapest) if end.cheapest else _no_detector(end, environment)
            lines.append(_break_even(end, option, environment))
    return lines


def _assumed(end: BreakEven, study: Study) -> float:
    """The study's own value of the figure that would have to move."""
    if end.threat:
        return next(each.attacks_per_year for each in study.threats if each.name == end.threat)
    is_ratio, environment = end.parameter == "cost_ratio", study.environment
    return environment.stakes.cost_ratio if is_ratio else environment.value_of(end.parameter)


def _no_detector(end: BreakEven, environment: Environment) -> str:
    overwhelmed = end.side == "above" and not end.priced and environment.stakes.can_check_all
    return "Checking every event" if overwhelmed else "Having no detector"


def _break_even(end: BreakEven, option: str, environment: Environment) -> str:
    def worded(key: str, **blanks: str) -> str:
        return BREAK_EVENS[key].format(option=option, **SIDES[end.side], **blanks)

    def amount(value: float) -> str:
        return money(rounded(value), environment.currency)

    match end.parameter:
        case "base_rate":
            return worded("base_rate", odds=one_in(end.value))
        case "attacks_per_year" if end.threat:
            often = {"attacks": figure(rounded(end.value)), "years": figure(rounded(1 / end.value))}
            key = "rare_threat" if end.value < RARE_ATTACKS else "threat"
            return worded(key, threat=end.threat, **often)
        case "attacks_per_year" if end.value < RARE_ATTACKS:
            return worded("rare_attacks", years=figure(rounded(1 / end.value)))
        case "attacks_per_year":
            return worded("attacks", attacks=counted(rounded(end.value), "attack"))
        case "annual_price":
            whose = (
                "its price"
                if option.removesuffix(" (excluded)") == end.priced
                else f"the price of {end.priced}"
            )
            return worded("price", price=whose, amount=amount(end.value))
        case "miss_cost":
            return worded("miss", amount=amount(end.value))
    if environment.has_money:
        cost = end.value * environment.exposure.false_alarm + environment.caught_cost
        return worded("miss", amount=amount(cost))
    return worded("miss", amount=f"{figure(rounded(end.value))} false alarms")


def capability_note(study: Study) -> str:
    """Two sentences that say what C_ID measures, and what an event is in this study."""
    unit = "" if study.unit == ANY_EVENT else f", where an event is one {study.unit}"
    if study.unit == ANY_EVENT and (events := study.environment.events_per_day):
        unit = f", at {figure(events)} events a day"
    return (
        f"Capability (C_ID) measures how much the alerts tell you about each event{unit}. "
        "A coin toss scores 0, and a detector that is never wrong scores 1."
    )
