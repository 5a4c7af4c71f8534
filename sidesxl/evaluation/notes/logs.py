"""Notes on what a log or a sheet of outcomes does and does not show."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from math import sqrt

from sidesxl.model.codes import NoteCode
from sidesxl.model.evidence import AlertTrail, Oversights, TicketTally
from sidesxl.model.log_results import Attacks, Noise, Round
from sidesxl.model.result import DetectorResult, Note
from sidesxl.text.figures import counted, day, figure, listed, percent

NOTABLY_UNRELATED = 0.2
NOTABLE_LUCK = 0.1
NOTABLE_CHANGE = 0.1
_MOST_NAMED = 20


def log_notes(result: DetectorResult, trail: AlertTrail | None) -> Iterator[Note]:
    """Warnings about outages, clocks, luck and whatever was set aside."""
    name = result.name
    if result.false_alarms and result.false_alarms.gaps:
        yield _short_log(name, result.false_alarms, result.attacks)
    if result.scorecard and (blank := result.scorecard.blank):
        yield Note(
            NoteCode.BLANK_OUTCOMES,
            f"{name} has no outcome for {counted(blank, 'attack')}. An empty outcome counts as a "
            "miss.",
        )
    if trail and result.attacks:
        yield from _on_the_clock(name, trail)
        yield from _on_luck(name, result.attacks)
        yield from _on_oversights(name, trail.oversights)
        if recorded := result.attacks.recorded:
            yield Note(
                NoteCode.RECORDED_OUTCOMES,
                f"For {counted(recorded, 'attack')}, the outcome of {name} is the one that the "
                "testers recorded, whatever its log shows.",
            )
        if trail.dispositions:
            yield from _on_dispositions(name, trail.dispositions)
    if rows := result.unjudged.rows:
        yield Note(
            NoteCode.ROWS_SET_ASIDE,
            f"In the sheet of {name}, these were taken for subheadings or totals, and left out: "
            f"{listed(rows, _MOST_NAMED)}. If one is an attack, give its outcome.",
        )
    if not_run := result.unjudged.not_run:
        yield Note(
            NoteCode.TESTS_NOT_RUN,
            f"{counted(not_run, 'test')} of {name} did not run or did not finish, and "
            f"{'is' if not_run == 1 else 'are'} counted neither as caught nor as missed.",
        )
    if len(result.rounds) > 1:
        yield from _on_rounds(name, result.rounds)


def _on_rounds(name: str, rounds: tuple[Round, ...]) -> Iterator[Note]:
    """A warning if the latest round of tests differs from the earlier ones pooled with it."""
    *earlier, last = rounds
    caught, tried = sum(r.detected for r in earlier), sum(r.attacks for r in earlier)
    change = abs(last.detected / last.attacks - caught / tried)
    pooled = (caught + last.detected) / (tried + last.attacks)
    error = sqrt(pooled * (1 - pooled) * (1 / tried + 1 / last.attacks))
    if change > max(NOTABLE_CHANGE, 2 * error):
        yield Note(
            NoteCode.ROUNDS_DIFFER,
            f"{name} caught {percent(last.detected / last.attacks, 2)} in the latest round of "
            f"tests and {percent(caught / tried, 2)} before it. This report pools all "
            f'{len(rounds)} rounds. To judge it as it is now, add round = "latest".',
        )


def _on_dispositions(name: str, closed: TicketTally) -> Iterator[Note]:
    if closed.not_closed:
        yield Note(
            NoteCode.OPEN_TICKETS,
            f"{name} has {counted(closed.not_closed, 'alert')} that nobody has triaged. Such "
            "alerts count as false alarms, and make up "
            f"{percent(closed.not_closed / closed.false_alarms, 2)} of its total.",
        )
    if closed.true_positive:
        yield Note(
            NoteCode.REAL_INCIDENTS,
            f"Outside the tests, {name} found {counted(closed.true_positive, 'real incident')}. "
            "Those are not false alarms, and they do not raise its detection, since nobody knows "
            "how many it missed.",
        )


def _named_once(tests: Iterable[str]) -> str:
    return listed(dict.fromkeys(tests), _MOST_NAMED)


def _on_oversights(name: str, passed_over: Oversights) -> Iterator[Note]:
    for headings, where, how in (
        (passed_over.truth_headings, "the table of attacks", "with the key truth.columns"),
        (
            passed_over.log_headings,
            f"the log of {name}",
            "as its time, source, destination or host",
        ),
    ):
        if headings:
            names = listed(f"“{heading}”" for heading in headings)
            yield Note(
                NoteCode.UNUSED_COLUMN,
                f"In {where}, a column that may matter was not used: {names}. "
                f"If it does matter, name it {how}.",
            )
    for key, meant in passed_over.idle_keys:
        hint = f"Did you mean {meant}?" if meant else "Remove it."
        yield Note(NoteCode.IDLE_KEY, f"The key {key} has no effect in this study. {hint}")
    if outside := passed_over.tests_outside:
        yield Note(
            NoteCode.TESTS_OUTSIDE_PERIOD,
            f"{counted(outside, 'test')} ran outside the period of the logs, and "
            f"{'is' if outside == 1 else 'are'} left out.",
        )
    if unlogged := passed_over.tests_unlogged:
        yield Note(
            NoteCode.TESTS_OUTSIDE_PERIOD,
            f"{counted(len(unlogged), 'test')} ran before the log of {name} starts or after it "
            f"stops, and {'is' if len(unlogged) == 1 else 'are'} not judged: "
            f"{_named_once(unlogged)}. Check that the export was not cut short.",
        )
    if unseen := passed_over.tests_unseen:
        yield Note(
            NoteCode.TESTS_UNSEEN,
            f"{name} is not judged on {counted(len(unseen), 'test')} whose victim its log cannot "
            f"show: {_named_once(unseen)}. Give each victim both its host name and its address.",
        )
    if untimed := passed_over.tests_untimed:
        yield Note(
            NoteCode.TESTS_UNSEEN,
            f"{name} is not judged on {counted(len(untimed), 'test')} in the hour that repeats "
            f"when clocks go back: {_named_once(untimed)}. Give the times "
            "of that hour an offset, in the tests and in the log.",
        )
    if steps := passed_over.possible_clean_ups:
        yield Note(
            NoteCode.TESTS_UNSEEN,
            f"Caldera's log does not say whether the last run of "
            f"{_named_once(steps)} was a clean-up or a further test, so it "
            "is not judged. If it was a test, add it in a table of attack windows.",
        )
    if flood := passed_over.flood_alerts:
        rules = listed((f"“{rule}”" for rule in passed_over.flood_rules if rule), 3)
        yield Note(
            NoteCode.FLOOD,
            f"During the attacks, {name} fired {f'{rules} ' if rules else ''}on many machines that "
            f"nobody attacked. Those {counted(flood, 'alert')} are false alarms, and catch "
            "nothing. If the tests did reach those machines, name them as victims.",
        )
    if damaged := passed_over.damaged_lines:
        yield Note(
            NoteCode.DAMAGED_LINES,
            f"The log of {name} has {counted(damaged, 'damaged line')}, which could not be read.",
        )


def _short_log(name: str, noise: Noise, attacks: Attacks | None) -> Note:
    start, end = max(noise.gaps, key=lambda gap: gap[1] - gap[0])
    silent = sum((last - first for first, last in noise.gaps), timedelta()) / timedelta(1)
    more = f", and at {counted(len(noise.gaps) - 1, 'other time')}" if len(noise.gaps) > 1 else ""
    unseen = sum(
        any(first <= a.start < last for first, last in noise.gaps)
        for a in (attacks.each if attacks else ())
        if not a.detected
    )
    missed = (
        f" {counted(unseen, 'attack')} in that time {'counts' if unseen == 1 else 'count'} as "
        "missed."
        if unseen
        else ""
    )
    return Note(
        NoteCode.SHORT_LOG,
        f"The log of {name} is silent from {day(start)} to "
        f"{day(end - timedelta(seconds=1))}{more}. Those {figure(silent, 2)} days are not counted "
        "as quiet: "
        f"its false alarms are measured over the other {figure(noise.days, 2)}.{missed}",
    )


def _on_the_clock(name: str, trail: AlertTrail) -> Iterator[Note]:
    if trail.logged and not trail.in_period:
        first, last = (f"{moment:%Y-%m-%d %H:%M}" for moment in trail.logged)
        yield Note(
            NoteCode.OUTSIDE_PERIOD,
            f"All {counted(trail.alerts, 'alert')} of {name} lie outside the period: they run from "
            f"{first} to {last} UTC. Check the file, year and time zone.",
        )
    if hours := trail.shift_hours:
        yield Note(
            NoteCode.TIME_SHIFT,
            f"The alerts of {name} would fit if they were {counted(abs(hours), 'hour')} "
            f"{'later' if hours > 0 else 'earlier'}. Check the time zones of its log and of the "
            "attack tests.",
        )
    if not trail.alerts:
        yield Note(
            NoteCode.EMPTY_LOG, f"The log of {name} holds no alerts. Check that it was running."
        )
    if trail.unrelated:
        is_notable = trail.unrelated > NOTABLY_UNRELATED * trail.in_period
        yield Note(
            NoteCode.MOSTLY_UNRELATED if is_notable else NoteCode.UNRELATED_ALERTS,
            f"Of the alerts of {name}, {figure(trail.unrelated)} "
            f"({percent(trail.unrelated / trail.in_period, 2)}) match no labelled flow, and count "
            "neither way.",
        )


def _on_luck(name: str, attacks: Attacks) -> Iterator[Note]:
    seen = f"{name} alerted on {attacks.detected:,} of {counted(attacks.total, 'attack')}"
    luck = (
        "at the same hours of other days its false alarms would hit "
        f"{figure(round(attacks.expected_by_chance, 1))}"
    )
    if attacks.shows_nothing:
        yield Note(
            NoteCode.SHOWS_NOTHING,
            f"{seen}, but {luck}. The test shows nothing about its detection, so none is credited.",
        )
    elif attacks.luck >= NOTABLE_LUCK and attacks.detected:
        yield Note(
            NoteCode.HITS_BY_CHANCE, f"{seen}, but {luck}. That luck is taken out of its detection."
        )
    if attacks.in_doubt and not attacks.shows_nothing:
        yield Note(
            NoteCode.SHARED_ALERTS,
            f"{name} missed {counted(attacks.in_doubt, 'attack')} in reach of an alert that went "
            "to another attack. The upper end of its interval counts "
            f"{'it' if attacks.in_doubt == 1 else 'them'} as caught.",
        )
