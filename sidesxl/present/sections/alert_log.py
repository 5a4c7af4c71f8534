"""The part of "Each detector" that an alert log gives: its rounds, timeline and rules."""

from datetime import timedelta

from sidesxl.model.environment import Environment
from sidesxl.model.result import DetectorResult
from sidesxl.present.chart_specs import Series, TimelineChart
from sidesxl.present.document import Figure, joined
from sidesxl.present.table import Layout, Table, column
from sidesxl.text.figures import day, rounded

_MOST_MARKED_ATTACKS = 300


def rounds_table(detector: DetectorResult) -> Table:
    """The table of what each round of a purple team's tests showed."""
    each = detector.rounds
    return Table.of(
        "Each round of tests, earliest first",
        column("Round", "text", (one.name for one in each)),
        column("Attacks", "figure", (one.attacks for one in each)),
        column("Caught", "figure", (one.detected for one in each)),
        column("Share caught", "whole_percent", (one.detected / one.attacks for one in each)),
        layout=Layout.COMPACT,
    )


def rules_table(detector: DetectorResult, environment: Environment) -> Table:
    """The table of the rules with the most false alarms, and what switching each off would save."""
    noisy = detector.noisy_rules
    has_real = any(rule.real_incidents for rule in noisy)
    if environment.has_money:
        saving = column("Saving a year", "money", (rounded(rule.saving) for rule in noisy))
    else:
        shares = (rule.saving / float(environment.exposure.blind_cost) for rule in noisy)
        saving = column("Saving, as a share of the cost with no detector", "share", shares)
    return Table.of(
        "The noisiest rules, and what switching each off would do",
        column("Rule", "text", (rule.rule for rule in noisy)),
        column("False alarms", "figure", (rule.false_alarms for rule in noisy)),
        column("Attacks only it caught", "figure", (rule.attacks_lost for rule in noisy)),
        column("Real incidents", "figure", (rule.real_incidents for rule in noisy))
        if has_real
        else None,
        saving,
        note=joined(
            "A negative saving means that the rule is worth its false alarms.",
            "The saving leaves out what the real incidents would have cost." if has_real else None,
        ),
        currency=environment.currency,
        layout=Layout.COMPACT,
    )


def timeline(detector: DetectorResult) -> Figure | None:
    """A chart of when a detector raised its alerts, with the attacks marked."""
    if not (detector.timeline and detector.attacks):
        return None
    line, attacks = detector.timeline, detector.attacks.each[:_MOST_MARKED_ATTACKS]
    chart = TimelineChart(
        "Alerts by day",
        "Alerts on each day of the period, with each attack marked as caught or missed.",
        f"{day(line.start)} to {day(line.end - timedelta(seconds=1))}",
        "Alerts a day",
        line.start,
        line.end,
        (
            Series("False alarms", line.false_alarms, "#a9c9e2"),
            Series("Alerts on attacks", line.true_alarms, "#14344f"),
        ),
        tuple(attack.start for attack in attacks if attack.detected),
        tuple(attack.start for attack in attacks if not attack.detected),
    )
    is_cut = len(detector.attacks.each) > len(attacks)
    return Figure((chart,), f"Only the first {len(attacks)} attacks are marked." if is_cut else "")
