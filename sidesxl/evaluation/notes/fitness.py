"""Notes on whether a detector is fit to be chosen."""

from collections.abc import Callable, Iterator
from math import inf

from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.comparing.standing import FEWEST_OF_A_KIND, capacity_cost
from sidesxl.evaluation.details.kinds import weak_spots
from sidesxl.model.codes import NoteCode
from sidesxl.model.cost_results import BrokenLimit
from sidesxl.model.environment import Environment
from sidesxl.model.policy import Limit, Policy
from sidesxl.model.result import Category, Claim, DetectorResult, Note
from sidesxl.model.warnings import CLAIMS, FINDINGS
from sidesxl.rules.business_case import is_undone_by_discounting
from sidesxl.stats.formulas import TIE
from sidesxl.text.figures import counted, duration, figure, listed, money, percent, rounded


def finding(code: NoteCode, **blanks: str) -> Note:
    """A warning in the words that the workbook uses too."""
    return Note(code, FINDINGS[code].format(**blanks))


def _cost_in_words(cost: float, environment: Environment) -> str:
    """A year's cost in money, or else as a share of the cost with no detector."""
    if environment.has_money:
        return f"{money(rounded(cost), environment.currency)} a year"
    return f"{percent(cost / environment.exposure.blind_cost, 2)} of the cost with no detector"


def _name_of(option: Option) -> str:
    return option.study.option_name(option.name) if option.kept else option.name


def fitness_notes(option: Option, result: DetectorResult, policy: Policy | None) -> Iterator[Note]:
    """Warnings about broken limits, weak kinds of attack, unread alerts and not paying."""
    name, profile, shown = _name_of(option), option.profile, result.as_option
    if broken := result.standing.broken_limits:
        reasons = listed((_breach(each, option.environment) for each in broken), 3)
        yield finding(NoteCode.BREAKS_LIMIT, name=name, reasons=reasons)
    if profile.has_one_class:
        missing, rate = (
            ("attacks", "detection") if profile.attacks == 0 else ("normal traffic", "false alarms")
        )
        yield Note(
            NoteCode.ONE_CLASS,
            f"The test of {name} had no {missing}, so its {rate} and its cost cannot be measured.",
        )
        return
    backwards = result.auc.value < 0.5 - TIE and (profile.events or not result.max_capability.cid)
    if option.is_worse_than_chance or backwards:
        check = (
            "whether a lower score means attack (higher_is_attack)"
            if profile.events
            else "whether its rates are swapped"
        )
        how = ": it flags clean events more readily than attacks"
        if result.standing.pays:
            how = " over all its scores, although its recommended threshold does better"
        yield Note(
            NoteCode.WORSE_THAN_CHANCE, f"{name} does worse than chance{how}. Check {check}."
        )
    elif option.has_a_cost and not result.standing.pays:
        yield _why_it_does_not_pay(option, result)
    if (case := result.standing.business_case) and is_undone_by_discounting(
        case, option.contract.years
    ):
        yield finding(NoteCode.DISCOUNTING_DISAGREES, name=name)
    if option.has_a_cost:
        yield from _capacity(option, result)
    yield from (
        _contradiction(option.name, claim)
        for claim in result.claims
        if claim.finding == "contradicted"
    )
    overall = shown.point.detection
    if weak := [kind for kind in weak_spots(option, shown.categories) if _is_weak(kind, overall)]:
        kinds = listed(
            f"{f'only {c.detected:,}' if c.detected else 'none'} of {c.attacks:,} in {c.name}"
            for c in weak
        )
        yield finding(NoteCode.WEAK_CATEGORY, name=name, overall=percent(overall, 2), kinds=kinds)
    least = policy.min_detection if policy else None
    _, most_missed = shown.point.intervals.gamma
    if least and not broken and 1 - most_missed < least:
        yield Note(
            NoteCode.LIMIT_NOT_SHOWN,
            f"You require {percent(least)} of attacks to be caught. {name} met that in its test, "
            f"but its true rate could be as low as {percent(1 - most_missed, 2)}.",
        )


def _is_weak(category: Category, overall: float) -> bool:
    is_blind = not category.detected and category.trials >= FEWEST_OF_A_KIND and overall >= 0.5
    return is_blind or category.interval[1] < overall * 2 / 3


def _breach(broken: BrokenLimit, environment: Environment) -> str:
    """A broken limit in words, with the measured figure and the allowed one."""

    def in_money(value: float) -> str:
        return money(rounded(value), environment.currency)

    def as_delay(seconds: float) -> str:
        return "never" if seconds == inf else duration(seconds)

    phrases: dict[Limit, tuple[str, Callable[[float], str]]] = {
        Limit.MIN_DETECTION: ("it catches {} of attacks", percent),
        Limit.MIN_CATEGORY_DETECTION: ("it catches {} of the attacks in {kind}", percent),
        Limit.MAX_FALSE_ALARMS_PER_DAY: ("it raises {} false alarms a day", figure),
        Limit.MIN_PPV: ("{} of its alerts are real attacks", percent),
        Limit.MIN_CID: ("its capability (C_ID) is {}", figure),
        Limit.MAX_EXPECTED_COST: (
            "its expected cost per event, counted in false alarms, is {}",
            figure,
        ),
        Limit.MAX_ANNUAL_COST: ("its misses and false alarms cost {} a year", in_money),
        Limit.MAX_SECONDS_TO_DETECT: ("its median time to detect is {}", as_delay),
    }
    phrase, show = phrases[broken.limit]
    side = "allow at most" if broken.limit.is_ceiling else "require at least"
    return (
        f"{phrase.format(show(broken.measured), kind=broken.category)} where you {side} "
        f"{show(broken.allowed)}"
    )


def _contradiction(name: str, claim: Claim) -> Note:
    show = figure if claim.rate == "false_alarms_per_day" else percent
    said, seen = CLAIMS[claim.rate].format(rate=show(claim.claimed)), show(claim.measured)
    return finding(NoteCode.CLAIM_CONTRADICTED, name=name, claim=said, measured=seen)


def _why_it_does_not_pay(option: Option, result: DetectorResult) -> Note:
    environment, costing = option.environment, option.costing
    blind = (option.kept.cost if option.kept else environment.exposure.blind_cost) * (1 - TIE)
    noise = costing.parts.false_alarms
    if option.kept:
        why = f"what it adds to {option.kept.name} is worth less than its price and false alarms"
    elif noise > environment.exposure.at_stake:
        why = (
            f"its false alarms alone cost {_cost_in_words(noise, environment)}, which is more "
            "than catching every attack would save"
        )
    elif result.recommended.action == "respond_to_all":
        why = "it misses so much that it is cheaper to check every event"
    elif option.cost - option.charge < blind:
        why = "it saves less than its price"
    elif costing.as_tested - option.charge < blind:
        why = "it saves money only on the very test that its threshold was tuned on"
    elif option.cost - option.charge - costing.false_blocks < blind:
        why = "its false blocks cost more than it saves"
    else:
        why = "its alerts cost more to check than they save"
    hope = (
        " A larger test could change that."
        if option.profile.is_measured and costing.low < blind
        else ""
    )
    return Note(NoteCode.DOES_NOT_PAY, f"{option.name} does not pay on these figures: {why}.{hope}")


def _capacity(option: Option, result: DetectorResult) -> Iterator[Note]:
    environment, exposure, free = option.environment, option.environment.exposure, option.unlimited
    saving, read = capacity_cost(option), result.standing.share_read
    needed = float(exposure.alerts(free.stoppable, free.false_alarms))
    seen, busy = option.choice.observed, option.performance.busy.share
    staffing = f"Room for {counted(rounded(needed), 'alert')} a day"
    if environment.minutes_per_alert:
        staffing = (
            "With "
            f"{counted(rounded(needed * environment.minutes_per_alert / 60, 2), 'analyst hour')} "
            f"a day, reading {'them all' if read < 1 else 'more'}"
        )
    effect = (
        f"{staffing} would cut its cost by {_cost_in_words(saving, environment)}."
        if saving > 0
        else f"{staffing} would cost more than it saves."
    )
    if seen and seen.blocked:
        effect = f"Its blocks need no analyst. {effect}"
    if seen and seen.noise.by_day and 0 < busy < 1:
        daily = seen.noise.by_day
        yield finding(
            NoteCode.BUSY_DAYS,
            name=_name_of(option),
            capacity=figure(exposure.capacity),
            busy=figure(daily.are_busy(exposure.capacity).sum()),
            days=counted((daily.exposure > 0).sum(), "day"),
        )
    elif read < 1:
        yield finding(
            NoteCode.OVER_CAPACITY,
            name=_name_of(option),
            alerts=counted(rounded(result.as_option.point.alerts_per_day), "alert"),
            capacity=figure(exposure.capacity),
            unread=percent(1 - read, 2) if read > 0.01 else "nearly all",
            remedy=effect,
        )
    elif needed > exposure.capacity and saving > TIE * option.cost:
        yield Note(
            NoteCode.CAPACITY_BINDS,
            f"{option.name} is set to raise fewer alerts than would be best, because your analysts "
            f"have no time for more. {effect}",
        )
