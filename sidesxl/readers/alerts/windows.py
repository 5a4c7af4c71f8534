"""Truth as attack windows. An attack is one trial, and an alert belongs to one at most."""

from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
import polars as pl

from sidesxl.errors import InputError
from sidesxl.model.evidence import (
    OUTSIDE_THE_PERIOD,
    AlertTrail,
    Controls,
    Flags,
    RareRules,
    Recorded,
    RowAccount,
    Sightings,
)
from sidesxl.model.log_keys import Alerts
from sidesxl.model.outcomes import NOT_RUN, Ending
from sidesxl.model.period import zone_of_study
from sidesxl.model.study import Study
from sidesxl.readers.alerts.clock import ATTACKS_TO_TRY, likely_shift, with_lost_seconds
from sidesxl.readers.alerts.controls import ControlWindows
from sidesxl.readers.alerts.floods import floods_in
from sidesxl.readers.alerts.formats import Detail
from sidesxl.readers.alerts.log import Log
from sidesxl.readers.alerts.matching import Channels, Matches
from sidesxl.readers.alerts.ranges import Narrow
from sidesxl.readers.alerts.refusals import unmatchable
from sidesxl.readers.alerts.routine import Routine
from sidesxl.readers.alerts.tallies import judged_false_alarms, number_of, sightings_of
from sidesxl.readers.periods.coverage import Pulse, coverage_of, thinned
from sidesxl.readers.periods.timeline import (
    HOUR,
    MINUTE,
    Calendar,
    Spans,
    Times,
    duration,
    microseconds,
    moment_of,
)
from sidesxl.readers.tickets.dispositions import Closed, tally_of
from sidesxl.readers.trials.attack_tests import Tests, reason_to_set_aside
from sidesxl.readers.trials.machines import Target
from sidesxl.readers.trials.runs import CLEAN_UPS, PERHAPS_A_CLEAN_UP
from sidesxl.stats.optima import Floats, Indices

UNLOGGED = "outside the time that the log covers"
UNSEEN = "on a machine that the log cannot show"
UNTIMED = "in the hour that repeats when clocks go back"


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

    def __init__(self, tests: Tests, study: Study, uses_outcomes: bool) -> None:
        truth, zone, is_audit = study.truth, zone_of_study(study), bool(study.period)
        assert truth and truth.period
        start, end = map(microseconds, truth.period)
        self._calendar = Calendar(start, end, zone, "truth")
        windows = [w if uses_outcomes else replace(w, ending=None) for w in tests.windows]
        reasons = [reason_to_set_aside(window, truth.period, is_audit) for window in windows]
        # Whether a test that failed counts is for the log to say.
        reasons = [
            None if why == NOT_RUN and w.has_failed else why
            for w, why in zip(windows, reasons, strict=True)
        ]
        self._tests, self._reasons, self._is_tender = tests, reasons, bool(study.tender)
        self._is_formal = self._is_tender or is_audit
        self._unrun = [w.attack for w, why in zip(windows, reasons, strict=True) if why == NOT_RUN]
        self._outside = 0 if is_audit else reasons.count(OUTSIDE_THE_PERIOD)
        self._trials = [w for w, reason in zip(windows, reasons, strict=True) if not reason]
        self._failed = np.array([window.has_failed for window in self._trials], bool)
        self._is_matched = np.array([window.ending is None for window in self._trials], bool)
        dated = [window for window in windows if window.attack.start]
        self._targets = [window.target for window in dated]
        self._starts, self._ends = (
            np.array([microseconds(getattr(w.attack, key)) for w in dated], np.int64)
            for key in ("start", "end")
        )
        self._possible_clean_ups = tuple(
            window.attack.name
            for window, began in zip(dated, self._starts, strict=True)
            if window.set_aside == PERHAPS_A_CLEAN_UP and start <= began < end
        )
        self._reach_ends = self._ends + duration(truth.detect_within_seconds)
        self._ran = np.array([w.set_aside not in (NOT_RUN, *CLEAN_UPS) for w in dated], bool)
        self._began = self._ran | np.array([window.has_failed for window in dated], bool)
        # The position among `dated` of each test that counts. Tests with no time come last.
        self._own = np.flatnonzero([not reason for reason in reasons[: len(dated)]])
        # The last entry answers for an alert that has no attack.
        self._trial_of = np.full(len(dated) + 1, -1, np.int32)
        self._trial_of[self._own] = np.arange(len(self._own))
        self._has_hosts = truth.match_machines
        self._channels = Channels(self._targets, truth.match_machines)
        matches_all = np.array([not target.is_named for target in self._targets], bool)
        # Any alert matches an attack that names nothing, so its reach shows no false alarm.
        self._blind = Spans.of(self._starts[matches_all], self._reach_ends[matches_all] + 1)
        self._uncounted = self._time_under_attack()
        self.needs = _details_needed(self._targets)

    def _time_under_attack(self) -> Spans:
        """The time that is not normal traffic, as an attack may stir machines it does not name.

        Where attacks fill most of the period, too little would be left. Only those that name
        nothing are then taken out, and an alert that matches no attack is a false alarm.
        """
        reach = Spans.of(self._starts[self._ran], self._reach_ends[self._ran] + 1) | self._blind
        is_ample = 2 * self._time_outside(reach) >= self._calendar.end - self._calendar.start
        return reach if is_ample else self._blind

    def _time_outside(self, spans: Spans) -> int:
        return int(np.ptp(spans.free_clock(np.array([self._calendar.start, self._calendar.end]))))

    def accounts(self, trail: AlertTrail, detector: str) -> list[RowAccount]:
        """What became of the tests' rows. The accounts name the detector if its log had a say."""
        assert trail.counted is not None
        named = dict.fromkeys(trail.oversights.tests_untimed, UNTIMED)
        named |= dict.fromkeys(trail.oversights.tests_unseen, UNSEEN)
        why = [named.get(attack.name, UNLOGGED) for attack in trail.attacks]
        own = iter(np.where(trail.counted, "", np.where(self._failed, NOT_RUN, why)).tolist())
        accounts = self._tests.accounts([reason or next(own) for reason in self._reasons])
        is_shared = trail.counted.all() and not self._failed.any()
        return accounts if is_shared else [replace(a, detector=detector) for a in accounts]

    def trail(self, log: Log, spec: Alerts) -> AlertTrail:
        """Holds a log against the tests. Alerts that count neither way are set aside in it."""
        calendar, own = self._calendar, self._own
        log.put_in_order()
        alerts = log.alerts = with_lost_seconds(log.alerts, self._starts[self._began])
        to_match, is_unseen = self._is_matched & ~self._failed, np.zeros(len(self._trials), bool)
        is_unseen[to_match] = unmatchable(log, [*compress(self._trials, to_match)], self._is_formal)
        is_untimed = self._in_a_repeated_hour(log, to_match & ~is_unseen)
        times, scores = alerts["time"].to_numpy(), alerts["score"].to_numpy()
        if "blocked" in alerts:
            # A block counts at any threshold, and so does one that came by luck.
            scores = np.where(alerts["blocked"].to_numpy(), np.inf, scores)
        matches, same_technique = self._channels.matches(alerts)
        owners, is_settled = self._owners(matches, same_technique)

        raised = alerts["raised"].to_numpy() if "raised" in alerts else times
        in_period = (raised >= calendar.start) & (raised < calendar.end)
        is_flood = self._floods(alerts, in_period & (owners < 0))
        owners[is_flood] = -1
        trial, is_stray = self._trial_of[owners], in_period & (owners < 0)
        self._account_for(log, in_period, owners, trial >= 0)
        is_apart = log.apart_from_merged(is_stray)
        is_real = np.zeros(len(times), bool)
        if "closed" in alerts:
            is_real = is_apart & (alerts["closed"] == Closed.TRUE_POSITIVE.value).to_numpy()
        is_beside = is_apart & ~is_real & ~is_flood & self._uncounted.hold(times)
        log.count_as_unused(
            pl.Series(is_beside),
            "during an attack, but on other machines"
            if self._has_hosts
            else "during an attack, but of another technique",
        )
        is_false = is_apart & ~is_real & ~is_beside
        false_alarms, is_false = judged_false_alarms(log, is_false, calendar, spec)
        alarms, signs_of_life = thinned(raised, is_stray), thinned(raised, in_period)
        pulse = Pulse(calendar, alarms, signs_of_life, self._blind)
        gaps = pulse.outages(spec.file, spec.complete)
        closed, reach = gaps | self._blind, (self._starts, self._reach_ends)
        moved = ControlWindows(self._targets, reach, calendar, closed).of(
            own[self._is_matched[: len(own)]], matches, is_stray
        )
        lucky = matches.highest(scores, is_stray, *moved)
        sightings, recorded = self._sightings(alerts, trial)
        doubts = partial(self._doubts, matches, same_technique, scores, owners, is_settled)
        in_doubt, rare = doubts(owners >= 0), None
        if (lucky > -np.inf).any():
            lengths, clean_time = self._reach_ends - self._starts, self._time_outside(closed)
            routine = Routine(matches, alerts["rule"], is_stray, lengths, clean_time)
            is_rare = owners >= 0
            is_rare[is_rare] = ~routine.holds(owners[is_rare], alerts["rule"].to_numpy()[is_rare])
            is_routine = routine.holds(own[sightings.attack], sightings.rule)
            rare = RareRules(
                ~(is_routine & self._is_matched[sightings.attack]),
                routine.highest_of_the_rest(scores, *moved),
                np.where(self._is_matched, doubts(is_rare), -np.inf),
                routine.leaves_any or not is_routine.all(),
            )
            del routine
        unconfirmed = (
            self._unconfirmed(recorded, matches, in_period, in_doubt) if recorded else None
        )
        shift_hours = self._likely_shift(times, matches)
        del doubts, matches, same_technique, owners, trial  # They are as long as the log.
        is_unlogged = self._unlogged(gaps, sightings.attack) & ~is_unseen & ~is_untimed
        is_shown = np.zeros(len(self._trials), bool)
        is_shown[sightings.attack[rare.sightings] if rare else sightings.attack] = True
        trail = AlertTrail(
            attacks=tuple(window.attack for window in self._trials),
            period=(moment_of(calendar.start), moment_of(calendar.end)),
            coverage=coverage_of(calendar, gaps, self._uncounted),
            rules=log.rules,
            sightings=sightings,
            in_doubt=np.where(self._is_matched, in_doubt, -np.inf),
            controls=Controls(self._trial_of[moved[0]].astype(np.intp), lucky),
            false_alarms=false_alarms,
            clean_flows=None,
            alerts=number_of(alerts),
            in_period=number_of(alerts, pl.Series(in_period)),
            unrelated=0,
            logged=(moment_of(times[0]), moment_of(times[-1])) if len(times) else None,
            shift_hours=shift_hours,
            recorded=recorded,
            not_run=len(self._unrun),
            unrun=(
                *self._unrun,
                *(w.attack for w in compress(self._trials, self._failed & ~is_shown)),
            ),
            unconfirmed=unconfirmed,
            failed=self._failed,
            counted=np.where(self._failed, is_shown, ~(is_unlogged | is_unseen | is_untimed)),
            rare=rare,
            oversights=replace(
                log.oversights,
                tests_outside=self._outside,
                tests_unlogged=self._names(is_unlogged),
                tests_unseen=self._names(is_unseen),
                tests_untimed=self._names(is_untimed),
                possible_clean_ups=self._possible_clean_ups,
                flood_rules=tuple(
                    log.rules[i] for i in alerts["rule"].filter(is_flood).unique().sort()
                ),
                flood_alerts=number_of(alerts, pl.Series(is_flood & is_false)),
            ),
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

    def _names(self, which: Flags) -> tuple[str, ...]:
        return tuple(window.attack.name for window in compress(self._trials, which))

    def _with_undated(self, flags: Flags) -> Flags:
        """The flags of the tests that have a time, and then False for each that has none."""
        return np.pad(flags, (0, len(self._trials) - len(flags)))

    def _in_a_repeated_hour(self, log: Log, among: Flags) -> Flags:
        """Which of these tests may be an hour off their alerts. A tender with any is refused."""
        repeated = np.array([*self._tests.repeated_times, *log.repeated_times], np.int64)
        unsure = Spans.of(repeated, repeated + HOUR + MINUTE)
        starts, ends = self._starts[self._own], self._reach_ends[self._own]
        found = among & self._with_undated(
            unsure.overlap(starts, starts) | unsure.overlap(ends, ends)
        )
        if self._is_tender and found.any():
            raise InputError(
                f"{self._trials[found.argmax()].place} ran {UNTIMED}. Give the times of that hour "
                f"an offset, there and in {log.accounts[0].file}, or take the test out."
            )
        return found

    def _floods(self, alerts: pl.DataFrame, is_stray: Flags) -> Flags:
        if Detail.MACHINES not in self.needs:
            return np.zeros(alerts.height, bool)
        firsts, lasts = self._starts[self._began], self._reach_ends[self._began]
        quiet_time = self._time_outside(Spans.of(firsts, lasts))
        attackers = (name for target in self._targets for name in target.attackers)
        return floods_in(alerts, is_stray, (firsts, lasts), quiet_time, attackers)

    def _unlogged(self, gaps: Spans, sighted: Indices) -> Flags:
        """Which tests ran before the log starts or after it stops. A tender excuses none."""
        if self._is_tender:
            return np.zeros(len(self._trials), bool)
        is_an_end = (gaps.starts <= self._calendar.start) | (gaps.ends >= self._calendar.end)
        ends, starts = Spans(gaps.starts[is_an_end], gaps.ends[is_an_end]), self._starts[self._own]
        is_unlogged = self._with_undated(ends.overlap(starts, starts))
        is_unlogged[sighted] = False
        return is_unlogged & self._is_matched & ~self._failed

    def _account_for(self, log: Log, in_period: Flags, owners: Narrow, is_true: Flags) -> None:
        """Sets aside the alerts of other periods, and those of tests that do not count."""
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
        own = self._own
        whole = (np.full(len(own), at) for at in (self._calendar.start, self._calendar.end))
        is_named = matches.has_any(in_period, own, *whole)
        is_checked = self._with_undated(is_named) & (in_doubt == -np.inf)
        return is_checked & recorded.is_caught_unlogged & (recorded.endings == Ending.ALERTED)

    def _owners(self, matches: Matches, same_technique: Matches) -> tuple[Narrow, Flags]:
        """Each alert's attack, or -1; and whether its technique settled that."""
        starts, ran = self._starts, self._ran

        def chosen(among: Matches, *turns: Flags) -> Narrow:
            found = np.full(len(among.times), -1, np.int32)
            for which in filter(np.any, turns):
                for lasts in (self._ends, self._reach_ends):
                    latest = among.latest(starts, np.where(which, lasts, starts - 1))
                    np.copyto(found, latest, where=found < 0)
            return found

        # A step that failed or tidied up gets only what is left, which is then no false alarm.
        failed = self._began & ~ran
        by_technique = chosen(same_technique, ran, failed)
        is_settled = by_technique >= 0
        by_machine = chosen(matches, ran, failed, ~self._began)
        return np.where(is_settled, by_technique, by_machine), is_settled

    def _doubts(
        self,
        matches: Matches,
        same_technique: Matches,
        scores: Floats,
        owners: Narrow,
        is_settled: Flags,
        among: Flags,
    ) -> Floats:
        """Each test's highest score, of these alerts, that is in its reach but went to another."""
        reach = self._starts, self._reach_ends
        # A technique settles nothing between two attacks that both have it.
        found = np.maximum(
            matches.highest_of_others(scores, among & ~is_settled, owners, *reach),
            same_technique.highest_of_others(scores, among, owners, *reach),
        )
        return np.r_[found[self._own], np.full(len(self._trials) - len(self._own), -np.inf)]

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
