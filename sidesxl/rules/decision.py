"""Rank, leader, rival and verdict, from each option's cost and margins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import numpy as np

from sidesxl.model.codes import Outcome, Remark
from sidesxl.model.performance import Paired
from sidesxl.rules.costing import CLOSE, Costing
from sidesxl.rules.further_testing import FurtherTest, Sizes, further_test
from sidesxl.rules.outcomes import OUTCOMES, OutcomeFacts
from sidesxl.rules.ranges import CaseCosts
from sidesxl.rules.workings import Sides, Workings
from sidesxl.stats.annual import Exposure
from sidesxl.stats.formulas import DAYS_A_YEAR, Values

_FAR = 1e100


@dataclass(frozen=True)
class Options:
    """What the verdict knows of each option: a column for each fact, with a row an option.

    Every row holds a number or a truth value, an empty row of the workbook too. Having no detector
    is present, measurable and tested, with no margins and no test size.
    """

    row: Values
    is_present: Values
    is_measurable: Values
    """False where its test lacked attacks or normal traffic. Its cost is then its best case."""
    is_tested: Values
    breaks_a_limit: Values
    is_worse_than_chance: Values
    shows_nothing: Values
    tested_stake: Values
    """The share of the loss at stake that lies in threats of which it met a test."""
    has_a_price: Values
    stays: Values
    """True for a detector that the user keeps. Every other detector's figures include it."""
    costing: Costing
    sizes: Sizes


@dataclass(frozen=True)
class Decision:
    """The verdict and the figures behind it. An option is named by its row."""

    outcome: Values
    leader: Values
    rival: Values
    """The cheapest option that the leader does not beat; else the one that a range favours."""
    doubted: Values
    """The claim or incomplete test that may be cheaper, or the test that shows too little."""
    assumption: Values
    """The driver whose range changes the cheapest option, or TOGETHER; else empty."""
    baseline: Values
    """The option of buying nothing: the detector that stays, or else row 0."""
    cheaper_breaks_a_limit: Values
    """Whether a detector that costs less than the leader is ruled out by a limit."""
    worst_regret: Values
    test: FurtherTest
    rank: Values
    """A column, with each option's place. `remark`, `runs`, `contends` and `regret` are too."""
    remark: Values
    runs: Values
    """Whether the option takes part in the comparison."""
    contends: Values
    """Whether the option could still be the best."""
    regret: Values
    worst_difference: Values
    """A matrix: the upper limit of the first's cost less the second's."""


def _attack_margin(exposure: Exposure, costs: Costing, paired: Paired, pair: Sides) -> Values:
    """How much chance in the attacks could add to the first option's cost, against the second's.

    Pairing narrows it only on the share of catches that is acted on for both.
    """
    up, down = pair.first(costs.up.attacks), pair.second(costs.down.attacks)
    first, second = pair.first(costs.acted_on), pair.second(costs.acted_on)
    both = np.minimum(first, second)
    together = exposure.at_stake * both * pair.of(paired.stoppable)
    apart = (1 - both / first) * up + (1 - both / second) * down
    caught = np.where(pair.of(paired.stoppable) >= 0, together + apart, np.hypot(up, down))
    return np.hypot(caught, np.hypot(pair.first(costs.up.blocks), pair.second(costs.down.blocks)))


def _noise_margin(exposure: Exposure, costs: Costing, paired: Paired, pair: Sides) -> Values:
    """How much chance in the false alarms could add to the first's cost, against the second's.

    Beyond capacity a false alarm costs each detector differently, so they are not paired.
    """
    is_paired = (
        (pair.of(paired.false_alarms) >= 0)
        & pair.first(costs.is_within_capacity)
        & pair.second(costs.is_within_capacity)
    )
    together = DAYS_A_YEAR * exposure.false_alarm * pair.of(paired.false_alarms)
    apart = np.hypot(pair.first(costs.up.false_alarms), pair.second(costs.down.false_alarms))
    # Apart, each keeps its lopsided limits, which is the narrower where one has storms of its own.
    alarms = np.minimum(apart, np.where(is_paired, together, _FAR))
    blocks = np.hypot(pair.first(costs.up.false_blocks), pair.second(costs.down.false_blocks))
    return np.hypot(alarms, blocks)


class _Decider:
    """The steps of `decide`, with the columns and matrices that they share."""

    def __init__(
        self, work: Workings, options: Options, exposure: Exposure, paired: Paired
    ) -> None:
        self.work, self.options, self.cost = work, options, options.costing.cost
        self.tolerance = work.figure("Costs this close are equal", CLOSE * work.pick(self.cost, 0))
        self.baseline = work.figure("Buying nothing: no.", work.first(options.stays))
        self.is_baseline = work.column("Is buying nothing", options.row == self.baseline)
        unbought = work.figure("Cost of buying nothing", work.pick(self.cost, self.baseline))
        self.pays = work.column("Pays", self.cost < unbought - self.tolerance)
        self.is_detector = work.column("Is a detector", options.is_present & (options.row > 0))
        self.may_win = work.column(
            "May win",
            self.is_baseline
            | (self.is_detector & ~options.breaks_a_limit & ~options.is_worse_than_chance),
        )
        is_proven = work.column(
            "Is a tested detector that may win",
            self.is_detector & self.may_win & options.is_measurable & options.is_tested,
        )
        self.any_tested = work.figure("Some detector is tested", work.count(is_proven) > 0)
        # A claim runs only where nothing was tested.
        self.runs = work.column(
            "Runs", self.may_win & options.is_measurable & (options.is_tested | ~self.any_tested)
        )
        costs = options.costing
        self.attack_margins = work.matrix(
            "Margin from the attacks", lambda pair: _attack_margin(exposure, costs, paired, pair)
        )
        self.noise_margins = work.matrix(
            "Margin from the false alarms",
            lambda pair: _noise_margin(exposure, costs, paired, pair),
        )
        # Only the first is charged for having been tuned on the test.
        self.worst = work.matrix(
            "The most that the first may cost above the second",
            lambda pair: (
                pair.first(self.cost)
                - pair.second(costs.as_tested)
                + np.hypot(pair.of(self.attack_margins), pair.of(self.noise_margins))
            ),
        )
        self.most_saved = work.column(
            "The most that it may save", work.row_of(self.worst, self.baseline)
        )

    def least_among(self, heading: str, values: Values, among: Values) -> Values:
        """The row of the least value. Of equals the first wins, so a detector must beat having
        none.
        """
        work = self.work
        kept = work.column(f"{heading}: candidates", np.where(among, values, _FAR))
        least = work.figure(f"{heading}: least", work.least(kept))
        is_least = work.column(f"{heading}: is least", among & (kept <= least + self.tolerance))
        return work.figure(f"{heading}: no.", work.first(is_least))

    def regrets(self) -> Values:
        """For each option, the far end of its difference from the rival that is worst for it."""
        row = self.options.row
        against = self.work.matrix(
            "The same, against rivals that run",
            lambda pair: np.where(
                pair.second(self.runs) & (pair.first(row) != pair.second(row)),
                pair.of(self.worst),
                -_FAR,
            ),
        )
        return self.work.column("Worst regret", self.work.largest_of_each_row(against))

    def may_lead(self) -> Values:
        """Which options may be the one to choose now."""
        work = self.work
        # A test that shows nothing leaves a detector in doubt, but is no ground for choosing it.
        is_worth_buying = self.runs & self.pays & ~self.options.shows_nothing
        # Doubt between two detectors is no ground for buying neither.
        may_lose = work.column_of(self.worst, self.baseline)
        is_safer = work.column(
            "Is safer than buying nothing", is_worth_buying & (may_lose < self.most_saved)
        )
        any_is_safer = work.figure("Some detector is safer", work.count(is_safer) > 0)
        return is_worth_buying | (self.is_baseline & self.runs & ~any_is_safer)

    def unbeaten(self, leader: Values) -> Values:
        """Which options the leader is not shown to beat.

        A detector must be shown to be cheaper, but buying nothing need only be no dearer.
        """
        work = self.work
        gap = work.column(
            "The most that the leader may cost above it", work.row_of(self.worst, leader)
        )
        is_open = gap > np.where(leader == self.baseline, self.tolerance, -self.tolerance)
        # One that surely costs more than buying nothing cannot be best, whatever the leader costs.
        may_pay = (self.most_saved > -self.tolerance) & (self.options.row != leader)
        return work.column("Not beaten by the leader", self.runs & may_pay & is_open)

    def across_ranges(
        self, leader: Values, cases: Sequence[CaseCosts]
    ) -> tuple[Values, Values, Values]:
        """The assumption whose range changes the cheapest option, and the one that takes over.

        The third is a column of the options that are the cheapest somewhere in the ranges.
        """
        work, cheapest = self.work, self.least_among("Cheapest", self.cost, self.runs)
        assumption: Values = ""
        successor: Values = 0
        takes_over = self.options.row == cheapest
        # Going backwards lets a single assumption be named before several together.
        for number, case in reversed(list(enumerate(cases, 1))):
            changes = work.figure(
                f"Case {number}: changes the cheapest",
                work.pick(case.costs, cheapest) > work.least(case.costs) + self.tolerance,
            )
            assumption = work.figure(
                f"Case {number}: assumption so far", np.where(changes, case.name, assumption)
            )
            successor = work.figure(
                f"Case {number}: successor so far",
                np.where(changes, work.row_of_least(case.costs), successor),
            )
            takes_over = work.column(
                f"Case {number}: has been the cheapest",
                takes_over | (changes & (self.options.row == successor)),
            )
        successor = np.where(successor == leader, cheapest, successor)
        return work.figure("Assumption that changes it", assumption), successor, takes_over

    def regret_in_ranges(
        self, leader: Values, margins: tuple[Values, Values], cases: Sequence[CaseCosts]
    ) -> Values:
        """The most that the leader may cost above a rival in any case, sampling error included."""
        work, costs = self.work, self.options.costing
        is_rival = self.runs & (self.options.row != leader)
        uncharged = work.column(
            "Its charge for tuning, if a rival",
            np.where(is_rival, self.cost - costs.as_tested, -_FAR),
        )
        # Beyond capacity, a false alarm costs the attacks that it keeps analysts from reading.
        fits = costs.is_within_capacity & work.pick(costs.is_within_capacity, leader)
        overflows = work.column("Either may pass the capacity", 1 - 1 * fits)
        regret: Values = 0.0
        for number, case in enumerate(cases, 1):
            noise = np.maximum(case.noise, overflows * case.stake)
            margin = np.hypot(case.stake * margins[0], noise * margins[1])
            best = work.column(f"Case {number}: its best cost", case.costs - uncharged - margin)
            lost = work.pick(case.costs, leader) - work.least(best)
            regret = work.figure(f"Case {number}: regret so far", np.maximum(regret, lost))
        return regret

    def ranks(self) -> Values:
        """Tested detectors by cost, then claims by cost, then those that cannot be measured."""
        options, work = self.options, self.work
        group = 1 * ~options.is_tested + 2 * ~options.is_measurable + 4 * ~self.is_detector
        in_steps = np.floor(self.cost / self.tolerance + 0.5)
        return work.column(
            "Rank",
            work.rank(
                work.column("Group", group), work.column("Cost, rounded", in_steps), options.row
            ),
        )

    def remarks(
        self, outcome: Values, leader: Values, contends: Values, is_unproven: Values
    ) -> Values:
        """For each option, the first Remark that applies to it."""
        options, work, stopped = self.options, self.work, self.options.costing.stopped

        def is_one_of(heading: str, outcomes: list[Outcome]) -> Values:
            return work.figure(heading, reduce(or_, [outcome == str(each) for each in outcomes]))

        has_winner = is_one_of(
            "A winner is named", [o for o in OUTCOMES if OUTCOMES[o].names_a_winner]
        )
        has_leader = ~is_one_of(
            "No leader is named", [o for o in OUTCOMES if not OUTCOMES[o].names_a_leader]
        )
        cases: dict[str, Values] = {
            Remark.NOT_MEASURABLE: ~options.is_measurable,
            Remark.BREAKS_A_LIMIT: options.breaks_a_limit,
            Remark.WORSE_THAN_CHANCE: options.is_worse_than_chance,
            Remark.CHEAPEST: has_winner & (options.row == leader),
            Remark.CHOOSE_NOW: has_leader & (options.row == leader),
            Remark.SHOWS_NOTHING: options.shows_nothing & contends,
            Remark.CONTENDER: has_leader & contends & (self.is_baseline | (stopped > 0)),
            Remark.UNTESTED: is_unproven,
            Remark.DOES_NOT_PAY: self.is_detector & ~self.is_baseline & ~self.pays,
            Remark.NONE: True,
        }
        return work.column_of_cases("Remark", cases)


def decide(
    work: Workings,
    options: Options,
    exposure: Exposure,
    has_money: Values,
    is_on_detection_alone: Values,
    paired: Paired,
    cases: Sequence[CaseCosts] = (),
) -> Decision:
    """Rank the options, choose the leader, and give the verdict.

    `cases` gives the costs in each of `ranges.CASES`, if the study has ranges.
    """
    steps = _Decider(work, options, exposure, paired)
    cost, regrets = steps.cost, steps.regrets()
    leader = steps.least_among("Leader", regrets, steps.may_lead())
    unbeaten = steps.unbeaten(leader)
    has_rival = work.figure("The leader has a rival", work.count(unbeaten) > 0)
    rival = steps.least_among("Rival", cost, unbeaten)
    margins = (
        work.column("The leader's margin from attacks", work.row_of(steps.attack_margins, leader)),
        work.column("The leader's margin from noise", work.row_of(steps.noise_margins, leader)),
    )
    cases = [
        replace(case, costs=work.column(f"Case {n}: cost", np.where(steps.runs, case.costs, _FAR)))
        for n, case in enumerate(cases, 1)
    ]
    assumption, successor, takes_over = steps.across_ranges(leader, cases)
    range_regret = steps.regret_in_ranges(leader, margins, cases)
    regret = work.figure("Worst regret of the leader", np.maximum(work.pick(regrets, leader), 0))
    at_stake = exposure.at_stake * work.pick(options.costing.acted_on, leader)
    test = further_test(work, options.sizes, cost, (leader, rival), margins, regret, at_stake)

    undercuts = cost < work.pick(cost, leader) - steps.tolerance
    is_unproven = work.column(
        "Is untested and may be cheaper", steps.may_win & ~steps.runs & undercuts
    )
    untested = steps.least_among("Cheapest of the untested", cost, is_unproven)
    has_unproven = work.figure("An untested one may be cheaper", work.count(is_unproven) > 0)
    # With no test of any threat, the tests are simply all alike, as in a study with no threats.
    lacks_tests = (options.tested_stake > 0) & (options.tested_stake < 0.5 - CLOSE)
    lacks_tests = work.column("Its main threats are untested", steps.runs & lacks_tests)
    lacking = work.figure("First with its main threats untested: no.", work.first(lacks_tests))
    facts = OutcomeFacts(
        none_qualifies=work.count(
            work.column(
                "Is a detector within the limits", steps.is_detector & ~options.breaks_a_limit
            )
        )
        == 0,
        prices_are_ignored=~has_money & (work.count(options.has_a_price) > 0),
        is_on_detection_alone=is_on_detection_alone,
        one_stays=steps.baseline > 0,
        leader_is_a_purchase=leader != steps.baseline,
        leader_is_tested=work.pick(options.is_tested, leader),
        has_rival=has_rival,
        ranges_change_it=assumption != "",
        claim_is_cheaper=has_unproven & work.pick(options.is_measurable, untested),
        incomplete_may_be_cheaper=has_unproven & ~work.pick(options.is_measurable, untested),
        main_threats_are_untested=lacking > 0,
        luck_masks_it=work.pick(options.shows_nothing, rival),
        attacks_are_few=test.attacks_are_few,
        testing_is_impractical=test.is_impractical,
        is_a_tie=test.is_a_tie,
        need_not_wait=test.need_not_wait,
    )
    outcome = work.figure_of_cases(
        "Outcome", {key: rule.applies(facts) for key, rule in OUTCOMES.items()}
    )
    by_range = outcome == str(Outcome.ASSUMPTIONS)
    named_rival = work.figure("Rival that is named: no.", np.where(by_range, successor, rival))
    contends = work.column("Contends", unbeaten | (by_range & takes_over & (options.row != leader)))
    ruled_out = work.column("Is cheaper but breaks a limit", options.breaks_a_limit & undercuts)
    doubted = np.where(has_unproven, untested, np.where(lacking > 0, lacking, rival))
    return Decision(
        outcome=outcome,
        leader=leader,
        rival=named_rival,
        doubted=work.figure("Doubted: no.", doubted),
        assumption=assumption,
        baseline=steps.baseline,
        cheaper_breaks_a_limit=work.figure("A cheaper one is ruled out", work.count(ruled_out) > 0),
        worst_regret=work.figure("Worst regret, ranges included", np.maximum(regret, range_regret)),
        test=test,
        rank=steps.ranks(),
        remark=steps.remarks(outcome, leader, contends, is_unproven),
        runs=steps.runs,
        contends=contends,
        regret=regrets,
        worst_difference=steps.worst,
    )
