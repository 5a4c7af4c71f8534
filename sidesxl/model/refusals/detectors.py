"""The refusals of one detector's evidence and prices."""

from sidesxl.model.kinds import BY_EVENT, CLAIMS, FALSE_SHARE, Kind
from sidesxl.model.refusals import SAME, Given, Refusal, has_any, needs, one_or_other
from sidesxl.stats.formulas import Values


def _kinds(given: Given, kinds: tuple[Kind, ...]) -> Values:
    return has_any(given, *(f"detector.{kind}" for kind in kinds))


def _needs_years(key: str, why: str) -> Refusal[Given]:
    message = f"needs {{environment.contract_years}}, {why}."
    return Refusal(
        key, message, lambda g: (g.number(key) > 0) & ~g.has("environment.contract_years")
    )


def _lacks_traffic(given: Given) -> Values:
    by_year = has_any(given, "environment.attacks_per_year", "threat")
    return by_year & ~given.has("environment.events_per_day")


def _kind_count(given: Given) -> Values:
    first, *rest = (1 * given.has(f"detector.{kind}") for kind in Kind)
    return sum(rest, first)


def _adds_up(group: str) -> Refusal[Given]:
    detection, gamma = f"detector.{group}.detection", f"detector.{group}.gamma"
    return Refusal(
        gamma,
        f"and {{{detection}}} must add up to 1. Give only one of them.",
        lambda g: (
            g.has(detection)
            & g.has(gamma)
            & (abs(g.number(detection) + g.number(gamma) - 1) > SAME)
        ),
    )


def _has_outcomes(given: Given) -> Values:
    return has_any(given, "detector.trial.file", "detector.trial.outcomes")


def _count_is_missing(key: str) -> Refusal[Given]:
    return Refusal(
        key, "is missing.", lambda g: g.has("detector.trial") & ~_has_outcomes(g) & ~g.has(key)
    )


def _counted_events(given: Given) -> Values:
    tp, fn, fp, tn = (given.number(f"detector.counts.{key}") for key in ("tp", "fn", "fp", "tn"))
    return tp + fn + fp + tn


_OUTCOME_COUNTS = [f"detector.trial.{key}" for key in ("caught", "tried", "blocked", "late")]
_TRIAL_RULES: tuple[Refusal[Given], ...] = (
    _count_is_missing("detector.trial.caught"),
    _count_is_missing("detector.trial.tried"),
    Refusal(
        "detector.trial.caught",
        "and an outcome for each attack say the same thing in two ways. Remove one of them.",
        lambda g: _has_outcomes(g) & has_any(g, *_OUTCOME_COUNTS),
    ),
    Refusal(
        "detector.trial.blocked",
        "and {detector.trial.late} cannot add up to more than {detector.trial.caught}.",
        lambda g: (
            g.has("detector.trial.caught")
            & (
                g.number("detector.trial.blocked") + g.number("detector.trial.late")
                > g.number("detector.trial.caught")
            )
        ),
    ),
    needs("detector.trial.minutes", "detector.trial.file", "in which it names a column"),
    one_or_other("detector.trial.outcomes", "detector.trial.file"),
    Refusal(
        "detector.trial.caught",
        "cannot be more than {detector.trial.tried}.",
        lambda g: (
            g.has("detector.trial.tried")
            & (g.number("detector.trial.caught") > g.number("detector.trial.tried"))
        ),
    ),
    Refusal(
        "detector.trial.false_alarms",
        "is missing. Give 0 if there were none.",
        lambda g: (
            has_any(g, "detector.trial.days", "detector.trial.false_blocks")
            & ~has_any(g, "detector.trial.false_alarms", "detector.trial.by_day")
        ),
    ),
    Refusal(
        "detector.trial.false_blocks",
        "are a part of the false alarms, and cannot be more than those.",
        lambda g: (
            g.number("detector.trial.false_blocks")
            > g.number("detector.trial.false_alarms") + g.number("detector.trial.by_day.sum")
        ),
    ),
    Refusal(
        "detector.trial.false_blocks",
        "needs {environment.false_block_cost}, and costs in money.",
        lambda g: (
            (g.number("detector.trial.false_blocks") > 0)
            & ~(g.has("environment.false_block_cost") & g.assumed.has_money)
        ),
    ),
    one_or_other("detector.trial.by_day", "detector.trial.false_alarms"),
    needs("detector.trial.false_alarms", "detector.trial.days", "to give false alarms a day"),
    Refusal(
        "detector.trial.days",
        "differs from the number of daily counts. Remove it, or give a count for each day.",
        lambda g: (
            g.has("detector.trial.days")
            & g.has("detector.trial.by_day")
            & (g.number("detector.trial.days") != g.number("detector.trial.by_day.count"))
        ),
    ),
    Refusal(
        "detector.name",
        "counts false alarms by the day. Give {environment.attacks_per_year} in place of "
        "{environment.base_rate}, or add {environment.events_per_day}.",
        lambda g: g.has("detector.trial") & ~g.assumed.has_time,
    ),
)


def _tickets_lack_a_span(given: Given) -> Values:
    by_day = given.assumed.has_time & has_any(
        given, "detector.tickets.days", "detector.tickets.time", "policy"
    )
    by_event = given.has("detector.tickets.events") & has_any(
        given, "environment.base_rate", "environment.events_per_day"
    )
    return given.has("detector.tickets") & ~by_day & ~by_event


OF_A_DETECTOR: tuple[Refusal[Given], ...] = (
    Refusal(
        "detector.name",
        "is repeated. Give each detector a name of its own.",
        lambda g: g.namesakes() > 0,
    ),
    Refusal(
        "detector.name",
        "has no evidence. Give the attacks that it caught in a test and its false alarms, or "
        "another kind of evidence.",
        lambda g: _kind_count(g) == 0,
    ),
    Refusal(
        "detector.name",
        "has more than one kind of evidence. Keep one.",
        lambda g: _kind_count(g) > 1,
    ),
    *_TRIAL_RULES,
    Refusal(
        "detector.tickets.days",
        "is missing, or cannot be used without {environment.attacks_per_year} or "
        "{environment.events_per_day}. With a base rate, {detector.tickets.events} will do "
        "instead. " + FALSE_SHARE,
        _tickets_lack_a_span,
    ),
    Refusal(
        "detector.rates.detection",
        "is missing. Give it, or {detector.rates.gamma}.",
        lambda g: (
            g.has("detector.rates")
            & ~has_any(g, "detector.rates.detection", "detector.rates.gamma")
        ),
    ),
    _adds_up("rates"),
    _adds_up("claimed"),
    Refusal(
        "detector.claimed.alpha",
        "needs {environment.events_per_day} to be held against false alarms a day. Or give "
        "{detector.claimed.false_alarms_per_day}.",
        lambda g: g.has("detector.claimed.alpha") & _lacks_traffic(g),
    ),
    Refusal(
        "detector.counts.tp",
        "and the other counts are all 0, so nothing was tested.",
        lambda g: g.has("detector.counts") & (_counted_events(g) == 0),
    ),
    Refusal(
        "detector.name",
        "has figures for each event, so it needs {environment.events_per_day} to give false "
        "alarms a day.",
        lambda g: _kinds(g, BY_EVENT) & _lacks_traffic(g),
    ),
    Refusal(
        "detector.name",
        "may count other events than the slots or flows of the truth. Give "
        "{environment.events_per_day}; or, if it counts the same, set {environment.unit} to slot "
        "or flow.",
        lambda g: (
            _kinds(g, BY_EVENT)
            & g.has("truth")
            & g.has("environment.base_rate")
            & ~g.has("environment.events_per_day")
            & ~g.counts_the_truths_events()
        ),
    ),
    Refusal(
        "detector.name",
        "has alerts, so the study needs a truth: attack windows or labelled flows.",
        lambda g: g.has("detector.alerts") & ~g.has("truth"),
    ),
    Refusal(
        "detector.name",
        "says where to fetch from, so its evidence must be alerts, with the file to write.",
        lambda g: g.has("detector.fetch") & ~g.has("detector.alerts"),
    ),
    Refusal(
        "detector.threshold",
        "needs scores, points, or alerts with a severity. Remove it.",
        lambda g: (
            g.has("detector.threshold")
            & ~has_any(g, "detector.scores", "detector.points", "detector.alerts.severity")
        ),
    ),
    Refusal(
        "detector.name",
        "has a claim, which needs a test to be compared with.",
        lambda g: g.has("detector.claimed") & _kinds(g, CLAIMS),
    ),
    _needs_years("detector.setup_cost", "over which it is spread"),
    _needs_years("detector.price_escalation", "over which the price rises"),
    Refusal(
        "detector.incumbent",
        "is set for a second detector. Only one can be in use.",
        lambda g: (g.number("detector.incumbent") > 0) & (g.earlier("detector.incumbent") > 0),
    ),
    Refusal(
        "detector.stays",
        "is set for a second detector. Give all that you keep as one, with their better outcome "
        "on each attack and the sum of their false alarms.",
        lambda g: (g.number("detector.stays") > 0) & (g.earlier("detector.stays") > 0),
    ),
    Refusal(
        "detector.name",
        "needs an outcome for each attack, because a detector stays. Counts cannot show which "
        "attacks a new detector adds.",
        lambda g: (
            g.anywhere("detector.stays")
            & ~(_has_outcomes(g) | has_any(g, "detector.alerts", "detector.tickets"))
        ),
    ),
)
"""The refusals to try on each detector."""
