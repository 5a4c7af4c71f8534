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
    is_on_detection_alone: Values
    one_stays: Values
    leader_is_a_purchase: Values
    """False if the leader is having no detector, or the detector that stays."""
    leader_is_tested: Values
    has_rival: Values
    """The leader does not beat some option by more than sampling error."""
    ranges_change_it: Values
    claim_is_cheaper: Values
    incomplete_may_be_cheaper: Values
    main_threats_are_untested: Values
    luck_masks_it: Values
    attacks_are_few: Values
    testing_is_impractical: Values
    is_a_tie: Values
    need_not_wait: Values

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
    may_pay = may_pay | facts.main_threats_are_untested
    return ~facts.leader_is_a_purchase & facts.lead_holds & ~may_pay


OUTCOMES = {
    Outcome.NONE_QUALIFIES: Rule(
        lambda f: f.none_qualifies, Status.NONE_PAYS, names_a_leader=False
    ),
    Outcome.DETECTION_ALONE: Rule(
        lambda f: f.is_on_detection_alone, Status.UNVERIFIED, names_a_leader=False
    ),
    Outcome.NOTHING_ADDS: Rule(
        lambda f: f.one_stays & _none_pays(f), Status.NONE_PAYS, names_a_winner=True
    ),
    Outcome.NONE_PAYS: Rule(_none_pays, Status.NONE_PAYS, names_a_winner=True),
    Outcome.PRICES_IGNORED: Rule(
        lambda f: f.prices_are_ignored, Status.UNVERIFIED, names_a_leader=False
    ),
    Outcome.INCOMPLETE: Rule(lambda f: f.incomplete_may_be_cheaper, Status.UNVERIFIED),
    Outcome.WINNER_BUT_FOR_A_CLAIM: Rule(
        lambda f: f.claim_is_cheaper & f.leader_is_a_purchase & f.lead_holds,
        Status.UNVERIFIED,
        names_a_winner=True,
    ),
    Outcome.CLAIM_IS_CHEAPER: Rule(lambda f: f.claim_is_cheaper, Status.UNVERIFIED),
    Outcome.THREAT_UNTESTED: Rule(lambda f: f.main_threats_are_untested, Status.UNVERIFIED),
    Outcome.SHOWS_NOTHING: Rule(lambda f: f.has_rival & f.luck_masks_it, Status.UNVERIFIED),
    Outcome.PROBABLY_BEST: Rule(
        lambda f: f.has_rival & f.need_not_wait & ~f.ranges_change_it,
        Status.TOO_CLOSE,
        Reason.SAMPLING,
    ),
    Outcome.TOO_FEW_ATTACKS: Rule(
        lambda f: f.has_rival & f.testing_is_impractical & f.attacks_are_few,
        Status.TOO_CLOSE,
        Reason.SAMPLING,
    ),
    Outcome.TIE: Rule(lambda f: f.has_rival & f.is_a_tie, Status.TOO_CLOSE, Reason.TIE),
    Outcome.ASSUMPTIONS: Rule(lambda f: f.ranges_change_it, Status.TOO_CLOSE, Reason.ASSUMPTIONS),
    Outcome.UNSETTLED: Rule(
        lambda f: f.has_rival & f.testing_is_impractical, Status.TOO_CLOSE, Reason.SAMPLING
    ),
    Outcome.SAMPLING: Rule(lambda f: f.has_rival, Status.TOO_CLOSE, Reason.SAMPLING),
    Outcome.CLAIMS_ONLY: Rule(
        lambda f: ~f.leader_is_tested, Status.UNVERIFIED, names_a_winner=True
    ),
    Outcome.CLEAR: Rule(lambda f: True, Status.CLEAR, names_a_winner=True),
}
"""The first row that applies is the verdict. Where none pays, buying nothing wins."""
