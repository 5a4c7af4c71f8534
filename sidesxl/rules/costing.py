"""From a detector's rates and their limits to the cost of a year and its margins."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sidesxl.model.performance import Performance
from sidesxl.model.policy import Limit
from sidesxl.stats.annual import Exposure, Parts
from sidesxl.stats.formulas import DAYS_A_YEAR, Step, Values, inline
from sidesxl.stats.intervals import paired_margin

CLOSE = 1e-9
"""Figures within this relative distance are equal, on any computer."""


@dataclass(frozen=True)
class Effect:
    """What a detector brings to an average day, once its busy days have lost what went unread."""

    blocked: Values
    """The share of the loss that it stops with no analyst."""
    alerted: Values
    """The share of the loss that its alerts would stop."""
    late: Values
    """The share of the loss at stake on which it alerts late. Part of that is in `alerted`."""
    false_alarms: Values
    share_kept: Values = 1.0
    """The share of its alerts on attacks that busy days leave."""

    def cost_in(self, situation: Exposure, late_saves: Values) -> Values:
        """What a year costs before any price or false block, under other assumptions.

        `late_saves` is the study's own.
        """
        alerted = self.alerted + (situation.late_saves - late_saves) * self.late
        return situation.cost(alerted, self.false_alarms) - situation.at_stake * self.blocked


def effect_of(
    exposure: Exposure,
    seen: Performance,
    stoppable: Values,
    false_alarms: Values,
    step: Step = inline,
) -> Effect:
    """A detector's effect at these two rates, with its own mix of blocks and of busy days.

    On a busy day, analysts read capacity / alerts. The harmonic mean of those days' alerts makes
    this the mean over all days of min(1, capacity / alerts). More false alarms than were seen, or
    fewer, mean more busy days or fewer, until every day is busy.
    """
    busy, alerted = seen.busy, stoppable * (1 - seen.blocking.share)
    growth = false_alarms / np.maximum(seen.false_alarms, 1e-100)
    days = step("Share of days that are busy", np.minimum(busy.share * growth, 1))
    on_busy_days = busy.share * busy.loudness * false_alarms
    on_each = on_busy_days / np.maximum(days, 1e-100)
    read = step("Share read on a busy day", exposure.share_read(alerted, on_each))
    kept = 1 - days * (1 - read)
    return Effect(
        stoppable * seen.blocking.share,
        step("Share alerted", kept * alerted),
        kept * seen.late,
        step("False alarms", busy.calm_alarms * false_alarms + read * on_busy_days),
        kept,
    )


@dataclass(frozen=True)
class Margins:
    """How far chance in each part of a test could move a cost one way."""

    attacks: Values
    blocks: Values
    """From which of its catches were blocks, where analysts leave alerts unread."""
    false_alarms: Values
    false_blocks: Values

    @property
    def total(self) -> Values:
        """Independent margins add in quadrature (MOVER)."""
        return np.sqrt(
            self.attacks**2 + self.blocks**2 + self.false_alarms**2 + self.false_blocks**2
        )


@dataclass(frozen=True)
class Costing:
    """A detector's cost a year, price included, and how far its test's limits could move it."""

    cost: Values
    as_tested: Values
    """The cost before the charge for having chosen the threshold on the test."""
    up: Margins
    down: Margins
    parts: Parts
    false_blocks: Values
    """What its false blocks cost a year."""
    effect: Effect
    share_read: Values
    acted_on: Values
    """The share of its catches that is blocked or read."""
    stopped: Values
    """The share of the loss that it stops."""
    is_within_capacity: Values
    """Whether analysts can read every alert, even at the upper limit of its false alarms."""

    @property
    def low(self) -> Values:
        """The lower 95% limit of the cost."""
        return self.as_tested - self.down.total

    @property
    def high(self) -> Values:
        """The upper 95% limit of the cost."""
        return self.cost + self.up.total


class _Year(NamedTuple):
    cost: Values
    parts: Parts
    effect: Effect
    share_read: Values
    stopped: Values


def costed(exposure: Exposure, charge: Values, seen: Performance, step: Step = inline) -> Costing:
    """Cost a detector at its rates, and at each of their limits.

    `charge` is the price and set-up of a year, or 0 where they cannot count.
    """
    blocking, a_block = seen.blocking, DAYS_A_YEAR * exposure.false_block
    false_blocks = step("Cost of false blocks", a_block * blocking.false_blocks)

    def year(case: str, stoppable: Values, false_alarms: Values) -> _Year:
        def named(heading: str, values: Values) -> Values:
            return step(f"{heading}, {case}", values)

        effect = effect_of(exposure, seen, stoppable, false_alarms, named)
        read = named("Share read", exposure.share_read(effect.alerted, effect.false_alarms))
        stopped = named("Share of the loss stopped", effect.blocked + read * effect.alerted)
        parts = exposure.parts(stopped, read * effect.false_alarms)
        cost = named("Cost a year", charge + false_blocks + parts.total)
        return _Year(cost, parts, effect, read * effect.share_kept, stopped)

    judged = year("as judged", seen.corrected, seen.false_alarms)
    cost, tested = judged.cost, year("as tested", seen.stoppable, seen.false_alarms).cost
    fewest = year("least stopped", seen.corrected_low, seen.false_alarms).cost
    most = year("most stopped", seen.stoppable_high, seen.false_alarms).cost
    loudest = year("most false alarms", seen.corrected, seen.false_alarms_high).cost
    quietest = year("fewest false alarms", seen.stoppable, seen.false_alarms_low).cost
    read = step("Share of alerts read", judged.share_read)
    unread = exposure.at_stake * seen.corrected * (1 - read)
    up = Margins(
        step("Rise if it stops less", fewest - cost),
        step("Rise if it blocks fewer", unread * (blocking.share - blocking.share_low)),
        step("Rise if it is louder", loudest - cost),
        step("Rise with more false blocks", a_block * blocking.false_blocks_high - false_blocks),
    )
    down = Margins(
        step("Fall if it stops more", tested - most),
        step("Fall if it blocks more", unread * (blocking.share_high - blocking.share)),
        step("Fall if it is quieter", tested - quietest),
        step("Fall with fewer false blocks", false_blocks - a_block * blocking.false_blocks_low),
    )
    fits = (exposure.alerts(1, seen.false_alarms_high) <= exposure.capacity) & (read >= 1)
    return Costing(
        cost,
        tested,
        up,
        down,
        judged.parts,
        false_blocks,
        judged.effect,
        read,
        step("Share of catches acted on", blocking.share + (1 - blocking.share) * read),
        judged.stopped,
        step("Surely within capacity", fits),
    )


def catch_margin(
    only_first: Values, only_second: Values, trials: Values, seen_gap: Values, step: Step = inline
) -> Values:
    """How much more of the loss the second may stop, against the first, than it seems to.

    The shares are what each alone stops, of the attacks that both were tested on. `seen_gap` is
    the second's own share less the first's, which differs if either sat out some attacks.
    """
    upper = only_second - only_first + paired_margin(only_second, only_first, trials, step)
    return np.maximum(upper - seen_gap, 0)


def breaks(limit: Limit, allowed: Values, measured: Values) -> Values:
    """Whether a measured figure lies on the wrong side of a limit."""
    if limit.is_ceiling:
        return measured > allowed + CLOSE * abs(allowed)
    return measured < allowed - CLOSE * abs(allowed)


def break_even_factor(lead: Values, own_losses: Values, rivals_losses: Values) -> Values:
    """By how much one threat's attacks must be multiplied for a rival to close the lead.

    The losses are those of a year from that threat. It is 0 if no number of attacks would do.
    """
    gain = own_losses - rivals_losses
    matters = abs(gain) > CLOSE * (own_losses + rivals_losses)
    return matters * np.maximum(1 + lead / np.where(matters, gain, 1), 0)
