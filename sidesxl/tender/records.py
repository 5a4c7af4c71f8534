"""What a tender's rules make of its bids, and how firm that is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from math import nan

from sidesxl.model.result import DetectorResult, Result
from sidesxl.model.tender import Clarification
from sidesxl.stats.intervals import UNKNOWN, Interval
from sidesxl.tender.published import PublishedRules


class Gate(StrEnum):
    """Why a bid can be excluded."""

    REJECTED = auto()
    REQUIREMENTS = auto()
    MAX_PRICE = auto()
    TESTED = auto()
    MIN_DETECTION = auto()
    MAX_FALSE_ALARMS_PER_DAY = auto()


class AwardOutcome(StrEnum):
    """Which rule decided the award."""

    NONE_ADMITTED = auto()
    TIE = auto()
    """Equal points and equal prices, so the rules name no winner."""
    ONLY_BID = auto()
    LOWER_PRICE = auto()
    """Equal points, so the lower price wins."""
    MOST_POINTS = auto()


@dataclass(frozen=True)
class BidFigure:
    """A measured figure or a mark. A median delay is infinite where most attacks were missed."""

    value: float = nan
    interval: Interval = UNKNOWN


@dataclass(frozen=True)
class NearGate:
    """A gate that lies within the 95% interval of a bid's figure."""

    gate: Gate
    limit: float
    figure: BidFigure
    passed: bool


class Fate(StrEnum):
    """What became of a test attack, as far as a tender's rules ask."""

    BLOCKED = "blocked"
    CAUGHT = "alerted"
    MISSED = "missed"
    SET_ASIDE = "set aside"


@dataclass(frozen=True)
class TriedAttack:
    """One attack on one bid. An attack of several steps is one."""

    name: str
    category: str | None
    fate: Fate
    is_named: bool = True
    """False where the name is only its place in a list."""


@dataclass(frozen=True)
class Tally:
    """How much of the planned test a bid was judged on."""

    planned: int
    counted: int
    set_aside: int
    unrecorded: int
    """The outcomes that the testers left empty, which count as misses."""
    has_steps: bool
    """Whether `set_aside` and `unrecorded` count the steps of attacks, and not whole attacks."""


@dataclass(frozen=True)
class Bid:
    """One bid as the rules judged it. An excluded bid has no scores, no total and no rank."""

    name: str
    excluded: tuple[str, ...]
    """The reasons, in words that hold only this bid's figures and the published rules."""
    failed_gates: tuple[Gate, ...]
    near_gates: tuple[NearGate, ...]
    payments: tuple[float, ...]
    """What it is paid at the start of each year, set-up included. NaN if it gave no price."""
    contract_value: float
    present_value: float
    measured: Mapping[str, float]
    """Its detection and its false alarms a day, as the gates took them."""
    figures: Mapping[str, BidFigure]
    reasons: Mapping[str, str]
    """The panel's reasons, by criterion, or by a requirement that it does not meet."""
    scores: Mapping[str, float]
    total: float
    rank: int | None
    payback_years: float
    """That of its business case. Infinite if it never pays back."""
    meets: Mapping[str, bool | None]
    marks: Mapping[str, tuple[float, ...]]
    """Each evaluator's mark. The one that counts is among `figures`."""
    moderated: tuple[str, ...]
    """The criteria on which the panel agreed a mark."""
    clarifications: tuple[Clarification, ...]
    attacks: tuple[TriedAttack, ...] = field(metadata={"json": False})
    tally: Tally | None = field(metadata={"json": False})
    """None where it was not tested, or the rules need no test."""


@dataclass(frozen=True)
class Lead:
    """The winner's points above one rival's, and the least that sampling error allows."""

    rival: str
    points: float
    at_least: float

    @property
    def is_in_doubt(self) -> bool:
        """Whether another test could put the rival ahead. Equal totals may differ by a hair."""
        return self.at_least < min(self.points, 0)


@dataclass(frozen=True)
class WeightChange:
    """`rival` draws level if the criterion is worth `points`, with the rest in proportion."""

    criterion: str
    now: float
    points: float
    rival: str


@dataclass(frozen=True)
class MarkChange:
    """`rival` draws level if its mark rises and the winner's falls by `marks` in all."""

    criterion: str
    out_of: float
    marks: float
    rival: str


@dataclass(frozen=True)
class Turn:
    """Without `bid`, or with it admitted, the award would go to `award`. None is no award."""

    bid: str
    award: str | None


@dataclass(frozen=True)
class Firmness:
    """What could change the award. In each list the nearest danger comes first."""

    leads: tuple[Lead, ...] = ()
    weights: tuple[WeightChange, ...] = ()
    marks: tuple[MarkChange, ...] = ()
    removals: tuple[Turn, ...] = ()
    """Losing bids without which the award would change."""
    admissions: tuple[Turn, ...] = ()
    """Excluded bids that another test might admit, and that would then change the award."""
    unmarked: tuple[str, ...] = ()
    """Bids that another test might admit, and that cannot be scored as they stand."""
    challengers: tuple[str, ...] = ()
    """Bids that another test might admit, and that would lose only by less than its error."""
    sampling_could_change_it: bool = False
    least_cost: str | None = None
    """The admitted bid with the least total cost a year, losses and analysts included."""


@dataclass(frozen=True)
class Award:
    """Who wins a tender and how firmly, with its bids in the order of the study."""

    award: str | None
    """The winner's name."""
    outcome: AwardOutcome
    rules: PublishedRules = field(metadata={"json": False})
    fingerprint: str
    checked_against: tuple[str, ...]
    """What shows that these rules were published. Empty if nothing does."""
    bids: tuple[Bid, ...]
    firmness: Firmness
    warnings: tuple[str, ...]
    unlinked_forms: tuple[str, ...] = field(metadata={"json": False})
    """The filled forms that lie beside the bids' own, but belong to no bid."""

    def bid(self, name: str | None) -> Bid:
        """The bid of this bidder."""
        return next(bid for bid in self.bids if bid.name == name)

    @property
    def ranked(self) -> list[Bid]:
        """The bids by their rank, with the excluded ones last."""
        return sorted(self.bids, key=lambda bid: bid.rank or len(self.bids) + 1)

    @property
    def ranks(self) -> dict[str, int | None]:
        """Each bidder's rank, best first. An excluded bid has None."""
        return {bid.name: bid.rank for bid in self.ranked}

    @property
    def admitted(self) -> list[Bid]:
        """The bids that passed every gate, best first."""
        return [bid for bid in self.ranked if not bid.excluded]


@dataclass(frozen=True)
class TenderResult(Result):
    """The result of a study with a tender."""

    tender: Award = field(kw_only=True)

    @property
    def ranked(self) -> list[DetectorResult]:
        """The detectors in the order of their points, and then those that are not bids."""
        places = {name: place for place, name in enumerate(self.tender.ranks)}
        return sorted(super().ranked, key=lambda each: places.get(each.name, len(places)))
