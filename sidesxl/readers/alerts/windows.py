"""Truth as attack windows. An attack is one trial, and an alert belongs to one at most."""

from dataclasses import replace

import numpy as np
import polars as pl

from sidesxl.model.evidence import (
    OUTSIDE_THE_PERIOD,
    AlertTrail,
    Controls,
    Flags,
    Recorded,
    Sightings,
)
from sidesxl.model.log_keys import Truth
from sidesxl.model.outcomes import Ending
from sidesxl.readers.alerts.clock import ATTACKS_TO_TRY, likely_shift
from sidesxl.readers.alerts.controls import ControlWindows
from sidesxl.readers.alerts.formats import Detail
from sidesxl.readers.alerts.log import Log
from sidesxl.readers.alerts.matching import Channels, Matches
from sidesxl.readers.alerts.ranges import Narrow
from sidesxl.readers.alerts.refusals import refuse_unmatchable
from sidesxl.readers.alerts.tallies import as_raised, false_alarms_of, number_of, sightings_of
from sidesxl.readers.periods.coverage import Pulse, coverage_of
from sidesxl.readers.periods.timeline import (
    Calendar,
    Spans,
    Times,
    duration,
    microseconds,
    moment_of,
)
from sidesxl.readers.tickets.dispositions import Closed, tally_of
from sidesxl.readers.trials.attack_tests import NOT_RUN, Tests, reason_to_set_aside
from sidesxl.readers.trials.machines import Target
from sidesxl.stats.optima import Floats


def _details_needed(targets: list[Target]) -> Detail:
    needs = Detail.MACHINES if any(target.is_named for target in targets) else Detail.NONE
    if any(target.ports for target in targets):
        needs |= Detail.PORTS
    if any(target.techniques for target in targets):
        needs |= Detail.TECHNIQUE
    return needs


class Windows:
    """Holds any number of logs against the attack tests.

    Tests that were set aside still take part in the matching, so that no alert counts twice.
    """

    def __init__(
        self, tests: Tests, truth: Truth, zone: str, is_audit: bool, uses_outcomes: bool
    ) -> None:
        assert truth.period
        start, end = map(microseconds, truth.period)
        self._calendar = Calendar(start, end, zone, "truth")
        windows = [w if uses_outcomes else replace(w, ending=None) for w in tests.windows]
        reasons = [reason_to_set_aside(window, truth.period, is_audit) for window in windows]
        self.accounts = tests.accounts(reasons)
        self._unrun = [w.attack for w, why in zip(windows, reasons, strict=True) if why == NOT_RUN]
        self._outside = 0 if is_audit else reasons.count(OUTSIDE_THE_PERIOD)
        self._trials = [w for w, reason in zip(windows, reasons, strict=True) if not reason]
        dated = [window for window in windows if window.attack.start]
        self._targets = [window.target for window in dated]
        self._starts, self._ends = (
            np.array([microseconds(getattr(w.attack, key)) for w in dated], np.int64)
            for key in ("start", "end")
        )
        self._reach_ends = self._ends + duration(truth.detect_within_seconds)
        self._ran = np.array([window.set_aside != NOT_RUN for window in dated], bool)
        self._own = np.flatnonzero([not reason for reason in reasons[: len(dated)]])
        # The last entry answers for an alert that has no attack.
        self._trial_of = np.full(len(dated) + 1, -1, np.int32)
        self._trial_of[self._own] = np.arange(len(self._own))
        self._channels = Channels(self._targets)
        matches_all = np.array([not target.is_named for target in self._targets], bool)
        self._blind = Spans.of(self._starts[matches_all], self._reach_ends[matches_all] + 1)
        self._uncounted = self._time_under_attack()
        self.needs = _details_needed(self._targets)

    def _time_under_attack(self) -> Spans:
        """The time that is not normal traffic, as an attack may stir machines it does not name.

        Where attacks fill most of the period, too little would be left. Only those that name
        nothing are then taken out, and an alert that matches no attack is a false alarm.
        """
        reach = Spans.of(self._starts[self._ran], self._reach_ends[self._ran] + 1) | self._blind
        start, end = self._calendar.start, self._calendar.end
        first, last = reach.free_clock(np.array([start, end]))
        return reach if last - first >= (end - start) / 2 else self._blind

    def trail(self, log: Log, group_seconds: float | None) -> AlertTrail:
        """Holds a log against the tests. Alerts that count neither way are set aside in it."""
        calendar, own = self._calendar, self._own
        log.put_in_order()
        alerts = log.alerts
        refuse_unmatchable(log, [w.target for w in self._trials if w.ending is None])
        times, scores = alerts["time"].to_numpy(), alerts["score"].to_numpy()
        matches, same_technique = self._channels.matches(alerts)
        owners, in_doubt = self._owners(matches, same_technique, scores)

        raised = alerts["raised"].to_numpy() if "raised" in alerts else times
        in_period = (raised >= calendar.start) & (raised < calendar.end)
        trial, is_stray = self._trial_of[owners], in_period & (owners < 0)
        self._account_for(log, in_period, owners, trial >= 0)
        is_apart = log.apart_from_merged(is_stray)
        is_real = np.zeros(len(times), bool)
        if "closed" in alerts:
            is_real = is_apart & (alerts["closed"] == Closed.TRUE_POSITIVE.value).to_numpy()
        is_beside = is_apart & ~is_real & self._uncounted.hold(times)
        log.count_as_unused(pl.Series(is_beside), "during an attack, but on other machines")
        is_false = is_apart & ~is_real & ~is_beside
        gaps = Pulse(calendar, raised[is_stray], raised[in_period], self._blind).outages()
        is_matched = np.array([window.ending is None for window in self._trials], bool)
        controls = ControlWindows(
            self._targets, (self._starts, self._reach_ends), calendar, gaps | self._blind
        ).controls(own[is_matched[: len(own)]], matches, scores, is_stray)
        sightings, recorded = self._sightings(alerts, trial)
        unconfirmed = (
            self._unconfirmed(recorded, matches, in_period, in_doubt) if recorded else None
        )
        shift_hours = self._likely_shift(times, matches)
        del matches, same_technique, owners, trial  # They are as long as the log.
        doubts = np.r_[in_doubt[own], np.zeros(len(is_matched) - len(own))]
        trail = AlertTrail(
            attacks=tuple(window.attack for window in self._trials),
            period=(moment_of(calendar.start), moment_of(calendar.end)),
            coverage=coverage_of(calendar, gaps, self._uncounted),
            rules=log.rules,
            sightings=sightings,
            in_doubt=np.where(is_matched, doubts, -np.inf),
            controls=Controls(self._trial_of[controls.attack].astype(np.intp), controls.score),
            false_alarms=false_alarms_of(
                as_raised(alerts.filter(is_false)), calendar, group_seconds
            ),
            clean_flows=None,
            alerts=number_of(alerts),
            in_period=number_of(alerts, pl.Series(in_period)),
            unrelated=0,
            logged=(moment_of(times[0]), moment_of(times[-1])) if len(times) else None,
            shift_hours=shift_hours,
            recorded=recorded,
            not_run=len(self._unrun),
            unrun=tuple(self._unrun),
            unconfirmed=unconfirmed,
            oversights=replace(log.oversights, tests_outside=self._outside),
        )
        if "closed" not in alerts:
            return trail
        real, triaged = alerts.filter(is_real), alerts.filter(is_false | is_real)
        weights = real["weight"].to_numpy() if "weight" in real else None
        return replace(
            trail,
            dispositions=tally_of(triaged["closed"], triaged.get_column("weight", default=None)),
            real_incidents=np.bincount(real["rule"], weights, len(log.rules)).astype(np.intp),
        )

    def _account_for(self, log: Log, in_period: Flags, owners: Narrow, is_true: Flags) -> None:
        is_spare, ran = in_period & ~is_true & (owners >= 0), np.r_[self._ran, True][owners]
        for which, reason in (
            (~in_period & ~is_true, OUTSIDE_THE_PERIOD),
            (is_spare & ran, "belongs to an attack of an earlier period"),
            (is_spare & ~ran, "belongs to a test that did not run"),
        ):
            log.count_as_unused(pl.Series(which), reason)

    def _sightings(self, alerts: pl.DataFrame, trial: Narrow) -> tuple[Sightings, Recorded | None]:
        """The tests' first alerts, and their recorded outcomes, which no alert overturns."""
        is_known = np.array([window.ending is not None for window in self._trials], bool)
        endings = np.array([window.ending or 0 for window in self._trials], np.intp)
        is_caught, is_missed = endings > 0, is_known & (endings == 0)
        columns = pl.selectors.matches("^(time|raised|rule|score|blocked)$")
        counts = np.r_[~is_missed, False][trial]
        sightings = sightings_of(
            alerts.select(columns).filter(counts).with_columns(attack=trial[counts]),
            self._starts[self._own],
        )
        is_caught[sightings.attack] = False
        return sightings, Recorded(is_known, endings, is_caught) if is_known.any() else None

    def _unconfirmed(
        self, recorded: Recorded, matches: Matches, in_period: Flags, in_doubt: Floats
    ) -> Flags:
        """The tests recorded as alerted with no alert in reach, on machines that the log names."""
        own, is_checked = self._own, np.zeros(len(self._trials), bool)
        whole = (np.full(len(own), at) for at in (self._calendar.start, self._calendar.end))
        is_named = matches.has_any(in_period, own, *whole)
        is_checked[: len(own)] = is_named & (in_doubt[own] == -np.inf)
        return is_checked & recorded.is_caught_unlogged & (recorded.endings == Ending.ALERTED)

    def _owners(
        self, matches: Matches, same_technique: Matches, scores: Floats
    ) -> tuple[Narrow, Floats]:
        """Each alert's attack, or -1; and each attack's highest score in doubt."""
        starts, reach_ends = self._starts, self._reach_ends

        def chosen(among: Matches, which: Flags | bool) -> Narrow:
            in_progress, in_reach = (
                among.latest(starts, np.where(which, lasts, starts - 1))
                for lasts in (self._ends, reach_ends)
            )
            return np.where(in_progress >= 0, in_progress, in_reach)

        by_technique = chosen(same_technique, True)
        owners = np.where(by_technique >= 0, by_technique, chosen(matches, self._ran))
        if not self._ran.all():
            # A test that failed half-way may still raise an alert, which is no false alarm.
            owners = np.where(owners >= 0, owners, chosen(matches, ~self._ran))
        is_unsettled = (by_technique < 0) & (owners >= 0)
        # A technique settles nothing between two attacks that both have it.
        return owners, np.maximum(
            matches.highest_of_others(scores, is_unsettled, owners, starts, reach_ends),
            same_technique.highest_of_others(scores, owners >= 0, owners, starts, reach_ends),
        )

    def _likely_shift(self, times: Times, matches: Matches) -> int:
        is_in_period = self._starts[self._own] >= self._calendar.start
        own = self._own[is_in_period & (self._starts[self._own] < self._calendar.end)]
        tried = own[:ATTACKS_TO_TRY]
        starts, ends = self._starts[tried], self._reach_ends[tried]
        last = int(np.max(self._reach_ends[own] + 1, initial=self._calendar.end))
        return likely_shift(
            times,
            (self._calendar.start, last),
            len(tried),
            lambda later: matches.first(tried, starts + later, ends + later),
        )
