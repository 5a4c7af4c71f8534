"""Warnings about thin evidence, about figures that are easily mistaken, and about tuning."""

from collections.abc import Iterator
from math import isnan

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.model.codes import NoteCode
from sidesxl.model.evidence import AlertTrail
from sidesxl.model.kinds import FALSE_SHARE
from sidesxl.model.outcomes import Ending
from sidesxl.model.result import DetectorResult, Note
from sidesxl.rules.further_testing import ENOUGH_ATTACKS, ENOUGH_DAYS
from sidesxl.stats.formulas import TIE
from sidesxl.stats.optima import Settings
from sidesxl.text.figures import counted, exact, figure, listed, percent, rounded

NOTABLE_OPTIMISM = 0.05


def evidence_notes(option: Option, result: DetectorResult) -> Iterator[Note]:
    """Warnings about untested figures, small tests and tickets."""
    name, profile, point = option.name, option.profile, result.recommended
    if profile.detector.rates and point.alpha >= 0.5:
        yield Note(
            NoteCode.ALPHA_OR_SHARE,
            f"{name} is said to flag {percent(point.alpha)} of all clean events. {FALSE_SHARE}",
        )
    if not profile.is_measured:
        yield Note(
            NoteCode.NO_SAMPLE_SIZE,
            f"No test backs the figures for {name}, so nobody can say how far off they are.",
        )
        return
    yield from _on_tickets(result)
    yield from _on_minutes(option, result)
    yield from _on_false_alarms(option, result)
    is_masked = result.attacks and result.attacks.shows_nothing
    trials = result.tested.independent_attacks if result.tested else 0
    if 0 < trials < ENOUGH_ATTACKS and not is_masked:
        low, high = point.intervals.gamma
        tested = f"was tested on only {counted(profile.attacks, 'attack')}"
        if round(trials) < profile.attacks:
            tested = (
                f"was tested on {counted(profile.attacks, 'attack')}, but repeats, variants and "
                f"steps of one incident make them worth only "
                f"{figure(round(trials))}"
            )
        yield Note(
            NoteCode.FEW_ATTACKS,
            f"{name} {tested}, so it may catch anything from {percent(1 - high, 2)} to "
            f"{percent(1 - low, 2)}.",
        )
    if profile.unclassified and result.metrics:
        effect = (
            "They count as events that raised no alert"
            if profile.events
            else "Its rates leave them out"
        )
        yield Note(
            NoteCode.UNCLASSIFIED,
            f"{name} gave no verdict on {counted(profile.unclassified, 'event')} "
            f"({percent(result.metrics['nullity_rate'], 2)}). {effect}.",
        )


def _on_minutes(option: Option, result: DetectorResult) -> Iterator[Note]:
    if not (card := result.scorecard):
        return
    if card.unread_delays:
        yield Note(
            NoteCode.UNUSED_COLUMN,
            f"Every alert of {option.name} is taken to be in time, because "
            f"“{card.unread_delays[0][:40]}” was not read. If it holds the minutes to each alert, "
            "name it with the key minutes.",
        )
    allowed = option.environment.in_time_minutes
    if card.minutes is not None and (
        slow := int(((card.endings == Ending.BLOCKED) & (card.minutes > allowed)).sum())
    ):
        yield Note(
            NoteCode.SLOW_BLOCKS,
            f"{option.name} took over {counted(allowed, 'minute')} on {counted(slow, 'attack')} "
            "that it blocked. A block is taken to stop the whole loss, so mark one as late if the "
            "harm was already done.",
        )


def _on_false_alarms(option: Option, result: DetectorResult) -> Iterator[Note]:
    name, profile, point = option.name, option.profile, result.recommended
    most, capacity = point.intervals.false_alarms_per_day[1], option.environment.exposure.capacity
    if 0 < profile.days < ENOUGH_DAYS - 0.5:  # Attacks take a little out of a week.
        yield Note(
            NoteCode.FEW_DAYS,
            f"The false alarms of {name} were counted over only "
            f"{counted(float(f'{profile.days:.2g}'), 'day')}. A full week or more could look "
            "quite different.",
        )
    if point.is_beyond_the_test:
        span = (
            counted(profile.clean, "clean event")
            if profile.is_by_event
            else counted(round(profile.days, 1), "day")
        )
        could = (
            f"flag {percent(point.intervals.alpha[1], 2)} of them"
            if isnan(most)
            else f"raise {figure(rounded(most, 2))} a day"
        )
        yield Note(
            NoteCode.NO_FALSE_ALARM_SEEN,
            f"{name} raised no false alarm in {span}, but it could still {could}.",
        )
    elif result.max_capability.is_beyond_the_test:
        yield Note(
            NoteCode.BEYOND_THE_TEST,
            f"At its highest C_ID, {name} raised no false alarm in the test. The test is too "
            f"small to show that: as few as {percent(result.max_capability.intervals.ppv[0], 2)} "
            "of its alerts there could be real.",
        )
    if (
        most > capacity
        and not result.together
        and result.standing.share_read == 1
        and point.gamma != 1
    ):
        yield Note(
            NoteCode.CAPACITY_NOT_SHOWN,
            f"{name} stayed within the {figure(capacity)} alerts a day that your analysts can "
            f"read, but its false alarms could reach {figure(rounded(most, 2))}.",
        )


def _on_tickets(result: DetectorResult) -> Iterator[Note]:
    name, tickets = result.name, result.tickets
    if not tickets:
        return
    if tickets.false_alarms and result.is_by_event:
        share = tickets.false_alarms / (tickets.false_alarms + tickets.true_positive)
        yield Note(
            NoteCode.TICKET_SHARE,
            f"{percent(share, 2)} of the tickets of {name} were false alarms, but its "
            f"false-positive rate is {percent(result.recommended.alpha)} of clean events. The "
            "first figure is high because attacks are rare.",
        )
    if tickets.not_closed:
        yield Note(
            NoteCode.OPEN_TICKETS,
            f"{name} has {counted(tickets.not_closed, 'ticket')} that nobody has triaged, and "
            "such tickets count as false alarms. Without them it would have "
            f"{counted(tickets.false_alarms - tickets.not_closed, 'false alarm')}, not "
            f"{figure(tickets.false_alarms)}.",
        )
    if tickets.undetermined:
        yield Note(
            NoteCode.UNDETERMINED_TICKETS,
            f"Of the {counted(tickets.false_alarms, 'false alarm')} of {name}, "
            f"{figure(tickets.undetermined)} are tickets that were closed as undetermined.",
        )


def severity_notes(option: Option, result: DetectorResult, trail: AlertTrail) -> Iterator[Note]:
    """A warning if a loud product is judged on only some of its alerts, without being asked."""
    levels = [trail.severity_sign * level for level in trail.severity_words]
    if result.severity and option.choice.threshold > min(levels):
        capacity = figure(option.environment.exposure.capacity)
        yield Note(
            NoteCode.SEVERITY_CHOSEN,
            f"On some days {option.name} raised more than the {capacity} alerts that your analysts "
            f"can read. It is judged on those of severity “{result.severity}” or worse, which "
            "costs least, so your analysts must pass over the rest.",
        )


def setting_notes(option: Option, result: DetectorResult) -> Iterator[Note]:
    """Warnings about tuning, ties between settings, and tables of points that look wrong."""
    name, standing, profile = option.name, result.standing, option.profile
    if standing.optimism > NOTABLE_OPTIMISM * standing.expected_cost:
        yield Note(
            NoteCode.OPTIMISM,
            f"The threshold of {name} was tuned on the test, which hides "
            f"{percent(standing.optimism / standing.expected_cost, 2)} of its cost. The verdict "
            "adds that back.",
        )
    stakes, best = option.environment.stakes.unlimited(), option.choices.min_cost.setting
    least = stakes.follow_cost(best.alpha, best.gamma)
    if isinstance(offered := profile.offered, Settings) and least < stakes.blind_cost * (1 - TIE):
        tied = np.flatnonzero(stakes.follow_cost(offered.alpha, offered.gamma) <= least * (1 + TIE))
        if len(tied) > 1:
            which = listed(
                f"false-positive rate {percent(s.alpha)}"
                if isnan(s.threshold)
                else f"threshold {exact(s.threshold * profile.sign + 0.0)}"
                for s in (offered[int(index)] for index in tied[:5])
            )
            yield Note(
                NoteCode.TIE,
                f"{name} has the same least cost at {which}. The one with the highest C_ID is "
                "recommended, and after that the one with the fewest alerts.",
            )
    if profile.table and (np.diff(profile.table.detection) < 0).any():
        yield Note(
            NoteCode.FALLING_POINTS,
            f"Some points of {name} detect less while raising more false alarms. Check that the "
            "table gives detection rates, not miss rates.",
        )
    if result.fit and result.fit.outside_measured_range:
        yield Note(
            NoteCode.OUTSIDE_MEASURED_RANGE,
            f"A curve fitted to the points of {name} has an optimum outside their range. Ask for "
            "points there before relying on it.",
        )
