"""Routine rules: those that fire so often on an attack's machines that they say little of it."""

import numpy as np
import polars as pl

from sidesxl.model.evidence import Flags
from sidesxl.readers.alerts.matching import Matches
from sidesxl.readers.alerts.ranges import Narrow
from sidesxl.readers.periods.timeline import SECOND, Times
from sidesxl.stats.optima import Floats, Indices

ROUTINE_SHARE = 0.05
"""A rule is routine if more than this share of clean windows of an attack's length hold it."""


class Routine:
    """For each channel and rule, the shortest length of window at which the rule is routine."""

    def __init__(
        self, matches: Matches, rules: pl.Series, is_false: Flags, lengths: Times, clean_time: int
    ) -> None:
        """`lengths` are those of the attacks' reaches, and `rules` has each alert's rule."""
        # Lengths that are within a fifth of each other share one pass.
        steps = np.round(2 * np.log2(np.maximum(lengths, SECOND)))
        steps, self._level = np.unique(steps, return_inverse=True)
        self._false, self._is_false = matches.only(is_false[matches.alert]), is_false
        self._rules = int(rules.to_numpy().max()) + 1
        rule = rules.to_numpy()[self._false.alert]
        order = np.argsort(rule, kind="stable")
        rule, channel, alert = rule[order], self._false.channel[order], self._false.alert[order]
        firsts = np.flatnonzero(
            np.r_[True, (rule[1:] != rule[:-1]) | (channel[1:] != channel[:-1])]
        )
        self._series = channel[firsts].astype(np.intp) * self._rules + rule[firsts]

        # A window holds an alert if it starts in the alert's span or at most its length before.
        windows = (2 ** (steps / 2)).astype(np.int64)
        times = matches.times[alert]
        gaps = np.diff(times, append=0)
        gaps[np.r_[firsts[1:], 0] - 1] = np.iinfo(np.int64).max
        spans = 0 if matches.until is matches.times else matches.until[alert] - times
        held = np.add.reduceat(np.minimum(gaps, windows[0] + spans), firsts)
        gaps -= windows[0] + spans
        long = np.flatnonzero(gaps > 0)
        series = np.searchsorted(firsts, long, "right") - 1
        self._rare_below, for_controls = np.zeros((2, len(firsts)), np.uint8)
        for length in windows:
            total = held + np.bincount(series, np.minimum(gaps[long], length - windows[0]))
            self._rare_below += total <= ROUTINE_SHARE * clean_time
            # An attack is judged by other windows than its own, so a control window must be too.
            for_controls += total - length <= ROUTINE_SHARE * clean_time
        self.leaves_any = bool((self._rare_below > self._level.min()).any())
        self._key_is_rare_below = np.empty(len(order), np.uint8)
        self._key_is_rare_below[order] = np.repeat(for_controls, np.diff(np.r_[firsts, len(order)]))

    def holds(self, attacks: Indices | Narrow, rules: Indices) -> Flags:
        """For each pair, whether the rule is routine for the attack."""
        pairs, as_given = np.unique(
            attacks.astype(np.intp) * self._rules + rules, return_inverse=True
        )
        attack, rule = np.divmod(pairs, self._rules)
        row, channel = self._false.channels_of(attack)
        order, wanted = np.argsort(self._series), channel * self._rules + rule[row]
        found = order[np.searchsorted(self._series, wanted, sorter=order) % len(order)]
        is_routine = (self._series[found] == wanted) & (
            self._level[attack[row]] >= self._rare_below[found]
        )
        return np.bincount(row[is_routine], minlength=len(pairs))[as_given] > 0

    def highest_of_the_rest(
        self, scores: Floats, attacks: Indices, firsts: Times, lasts: Times
    ) -> Floats:
        """For each window of an attack, the highest false alarm of a rule that is not routine."""
        found, is_ever_rare = np.full(len(attacks), -np.inf), self._key_is_rare_below > 0
        rare, below = self._false.only(is_ever_rare), self._key_is_rare_below[is_ever_rare]
        for level in np.unique(self._level[attacks]):
            own = self._level[attacks] == level
            found[own] = rare.only(below > level).highest(
                scores, self._is_false, attacks[own], firsts[own], lasts[own]
            )
        return found
