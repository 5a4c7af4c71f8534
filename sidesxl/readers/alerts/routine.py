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
_KEYS_AT_A_TIME = 1 << 16
_NEVER = np.iinfo(np.int64).max


class Routine:
    """For each channel and rule, the shortest length of window at which the rule is routine."""

    def __init__(
        self, matches: Matches, rules: pl.Series, is_false: Flags, lengths: Times, clean_time: int
    ) -> None:
        """`lengths` are those of the attacks' reaches, and `rules` has each alert's rule."""
        # Lengths that are within a fifth of each other share one pass.
        steps = np.round(2 * np.log2(np.maximum(lengths, SECOND)))
        steps, self._level = np.unique(steps, return_inverse=True)
        self._matches, self._is_false = matches, is_false
        self._rules = int(rules.to_numpy().max()) + 1
        windows = (2 ** (steps / 2)).astype(np.int64)
        pieces, series, held = self._time_held(rules.to_numpy(), windows)
        self._series, series_of_piece = np.unique(series, return_inverse=True)
        self._rare_below, for_controls = np.zeros((2, len(self._series)), np.uint8)
        for length, by_piece in zip(windows, held, strict=True):
            total = np.bincount(series_of_piece, by_piece)
            self._rare_below += total <= ROUTINE_SHARE * clean_time
            # An attack is judged by other windows than its own, so a control window must be too.
            for_controls += total - length <= ROUTINE_SHARE * clean_time
        self.leaves_any = bool((self._rare_below > self._level.min()).any())
        self._key_is_rare_below = np.append(for_controls[series_of_piece], np.uint8(0))[pieces]

    def _time_held(self, rules: Indices, windows: Times) -> tuple[Narrow, Indices, Times]:
        """Goes back through the false alarms a part at a time, which cuts each series into pieces.

        A series is one rule on one channel. Gives each key's piece, or -1; each piece's series; and
        for each length of window, the time in which a window that starts then holds the piece.
        """
        matches, found, held, count = self._matches, [], [], 0
        pieces = np.full(len(matches.alert), -1, np.int32)
        next_series, next_time = np.full((2, self._rules), -1)
        for start in reversed(range(0, len(pieces), _KEYS_AT_A_TIME)):
            keys = start + np.flatnonzero(self._is_false[matches.alert[start:][:_KEYS_AT_A_TIME]])
            keys = keys[np.argsort(rules[matches.alert[keys]], kind="stable")]
            alert = matches.alert[keys].astype(np.intp)
            series = matches.channel_of(keys) * self._rules + rules[alert]
            times = matches.times[alert]
            firsts = np.flatnonzero(np.diff(series, prepend=-1))
            sizes, series = np.diff(firsts, append=len(keys)), series[firsts]
            rule, lasts, gaps = series % self._rules, firsts + sizes - 1, np.diff(times, append=0)
            goes_on = next_series[rule] == series
            gaps[lasts] = np.where(goes_on, next_time[rule] - times[lasts], _NEVER)
            rule, lowest = np.unique(rule, return_index=True)
            next_series[rule], next_time[rule] = series[lowest], times[firsts[lowest]]
            # A window holds an alert if it starts in the alert's span or at most its length before.
            spans = 0 if matches.until is matches.times else matches.until[alert] - times
            held.append([np.add.reduceat(np.minimum(gaps, w + spans), firsts) for w in windows])
            pieces[keys] = np.repeat(count + np.arange(len(firsts)), sizes)
            found.append(series)
            count += len(firsts)
        return pieces, np.concatenate(found), np.concatenate(held, axis=1)

    def holds(self, attacks: Indices | Narrow, rules: Indices) -> Flags:
        """For each pair, whether the rule is routine for the attack."""
        pairs, as_given = np.unique(
            attacks.astype(np.intp) * self._rules + rules, return_inverse=True
        )
        attack, rule = np.divmod(pairs, self._rules)
        row, channel = self._matches.channels_of(attack)
        wanted = channel * self._rules + rule[row]
        found = np.searchsorted(self._series, wanted) % len(self._series)
        is_routine = (self._series[found] == wanted) & (
            self._level[attack[row]] >= self._rare_below[found]
        )
        return np.bincount(row[is_routine], minlength=len(pairs))[as_given] > 0

    def highest_of_the_rest(
        self, scores: Floats, attacks: Indices, firsts: Times, lasts: Times
    ) -> Floats:
        """For each window of an attack, the highest false alarm of a rule that is not routine."""
        found, is_ever_rare = np.full(len(attacks), -np.inf), self._key_is_rare_below > 0
        rare, below = self._matches.only(is_ever_rare), self._key_is_rare_below[is_ever_rare]
        for level in np.unique(self._level[attacks]):
            own = self._level[attacks] == level
            found[own] = rare.only(below > level).highest(
                scores, self._is_false, attacks[own], firsts[own], lasts[own]
            )
        return found
