"""The ordered table that gives the verdict."""

from collections.abc import Callable
from dataclasses import dataclass

from sidesxl.model.codes import Outcome, Reason, Status
from sidesxl.stats.formulas import Values


@dataclass(frozen=True)
class OutcomeFacts:
    """What the verdict turns on. Each is true or false."""

    none_qualifies: Values
    prices_are_ignored: Values
    leader_is_a_detector: Values
    leader_is_tested: Values
    has_rival: Values
    """The leader does not beat some option by more than sampling error."""
    ranges_change_it: Values
    claim_is_cheaper: Values
    incomplete_may_be_cheaper: Values
    luck_masks_it: Values
    attacks_are_few: Values
    testing_is_impractical: Values

    @property
    def lead_holds(self) -> Values:
        """Whether the leader survives both sampling error and the user's ranges."""
        return ~self.has_rival & ~self.ranges_change_it


@dataclass(frozen=True)
class Rule:
    """One row of the table: when it applies, and what the verdict then says."""

    applies: Callable[[OutcomeFacts], Values]
    status: Status
    reason: Reason | None = None
    names_a_winner: bool = False
    names_a_leader: bool = True


def _none_pays(facts: OutcomeFacts) -> Values:
    may_pay = facts.claim_is_cheaper | facts.incomplete_may_be_cheaper
    return ~facts.leader_is_a_detector & facts.lead_holds & ~may_pay


OUTCOMES = {
    Outcome.NONE_QUALIFIES: Rule(
        lambda f: f.none_qualifies, Status.NONE_PAYS, names_a_leader=False
    ),
    Outcome.NONE_PAYS: Rule(_none_pays, Status.NONE_PAYS, names_a_winner=True),
    Outcome.PRICES_IGNORED: Rule(
        lambda f: f.prices_are_ignored, Status.UNVERIFIED, names_a_leader=False
    ),
    Outcome.INCOMPLETE: Rule(lambda f: f.incomplete_may_be_cheaper, Status.UNVERIFIED),
    Outcome.WINNER_BUT_FOR_A_CLAIM: Rule(
        lambda f: f.claim_is_cheaper & f.leader_is_a_detector & f.lead_holds,
        Status.UNVERIFIED,
        names_a_winner=True,
    ),
    Outcome.CLAIM_IS_CHEAPER: Rule(lambda f: f.claim_is_cheaper, Status.UNVERIFIED),
    Outcome.SHOWS_NOTHING: Rule(lambda f: f.has_rival & f.luck_masks_it, Status.UNVERIFIED),
    Outcome.TOO_FEW_ATTACKS: Rule(
        lambda f: f.has_rival & f.testing_is_impractical & f.attacks_are_few,
        Status.TOO_CLOSE,
        Reason.SAMPLING,
    ),
    Outcome.TIE: Rule(
        lambda f: f.has_rival & f.testing_is_impractical, Status.TOO_CLOSE, Reason.TIE
    ),
    Outcome.ASSUMPTIONS: Rule(lambda f: f.ranges_change_it, Status.TOO_CLOSE, Reason.ASSUMPTIONS),
    Outcome.SAMPLING: Rule(lambda f: f.has_rival, Status.TOO_CLOSE, Reason.SAMPLING),
    Outcome.CLAIMS_ONLY: Rule(
        lambda f: ~f.leader_is_tested, Status.UNVERIFIED, names_a_winner=True
    ),
    Outcome.CLEAR: Rule(lambda f: True, Status.CLEAR, names_a_winner=True),
}
"""The first row that applies is the verdict. Where none pays, having no detector wins."""
