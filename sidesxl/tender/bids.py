"""A tender's bids as the columns that its rules take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, isnan, nan
from statistics import fmean

import numpy as np

from sidesxl.evaluation.measuring.outcomes import Outcomes
from sidesxl.model.outcomes import Ending
from sidesxl.model.result import DetectorResult, Result
from sidesxl.model.study import Detector, Study
from sidesxl.model.tender import BidKind, Criterion, Measure, PriceFormula, Tender, entry_for
from sidesxl.rules.workings import ArrayWorkings
from sidesxl.stats.bursts import Totals, bursty_rate
from sidesxl.stats.formulas import Values
from sidesxl.stats.intervals import Rate, median_interval
from sidesxl.stats.prices import Contract
from sidesxl.tender.records import AwardOutcome, BidFigure, Fate, Gate, TriedAttack
from sidesxl.tender.scoring import (
    NO_GATE,
    Admission,
    Offers,
    Scoring,
    ScoringScale,
    Terms,
    admitted,
    scored,
)
from sidesxl.text.names import folded


@dataclass(frozen=True)
class Bidder:
    """One bid's inputs and its test, before it is scored."""

    row: int
    """Its row in the workings, and in the result's paired margins."""
    detector: Detector
    test: DetectorResult | None
    """None where it was not tested, whatever it claims."""
    study: Study

    @property
    def name(self) -> str:
        return self.detector.name

    @cached_property
    def contract(self) -> Contract:
        """Its prices over every year that is scored. They are NaN if it gave none."""
        assert self.study.tender
        own = self.study.contract(self.detector)
        price = nan if self.detector.annual_price is None else own.price
        return replace(own, price=price, years=own.years + sum(self.study.tender.extensions))

    @cached_property
    def attacks(self) -> tuple[TriedAttack, ...]:
        """Each attack of its test. Empty where the test gives only counts."""
        if self.test and self.test.attacks:
            fates = {"blocked": Fate.BLOCKED, "missed": Fate.MISSED}
            each = self.test.attacks.each
            return tuple(
                TriedAttack(a.name, a.category, fates.get(a.outcome, Fate.CAUGHT)) for a in each
            )
        if not (self.test and self.test.scorecard):
            return ()
        seen = Outcomes.recorded(self.test.scorecard, self.study)
        endings = {Ending.BLOCKED: Fate.BLOCKED, Ending.MISSED: Fate.MISSED}
        return tuple(
            TriedAttack(
                attack.name,
                attack.category,
                endings.get(ending, Fate.CAUGHT) if counts else Fate.SET_ASIDE,
                not attack.only_in,
            )
            for attack, ending, counts in zip(
                seen.test.attacks, seen.endings, seen.counted, strict=True
            )
        )

    def measured(self, measure: str, category: str | None = None) -> BidFigure:
        """A figure from its test, for all attacks or one kind. NaN if the test gives none."""
        if not self.test:
            return BidFigure()
        if category:
            kinds = (k for k in self.test.categories if folded(k.name) == folded(category))
            return next((BidFigure(k.detection, k.interval) for k in kinds), BidFigure())
        point, limits = self.test.recommended, self.test.recommended.intervals
        match measure:
            case Measure.DETECTION:
                return BidFigure(point.detection, (1 - limits.gamma[1], 1 - limits.gamma[0]))
            case Measure.FALSE_ALARMS_PER_DAY:
                # The buyer's own traffic and attacks are not published, so they play no part.
                traffic = self.study.tender and self.study.tender.clean_events_per_day
                if traffic and self.test.is_by_event:
                    low, high = limits.alpha
                    return BidFigure(traffic * point.alpha, (traffic * low, traffic * high))
                return BidFigure(point.false_alarms_per_day, limits.false_alarms_per_day)
            case Measure.CID:
                return BidFigure(point.cid, limits.cid)
            case Measure.BLOCKED | Measure.FALSE_BLOCKS_PER_DAY:
                return self._blocking(self.test, measure)
        return _median_delay(self.test)

    def _blocking(self, test: DetectorResult, measure: str) -> BidFigure:
        """The share blocked, or false blocks a day. A count that was left out is never 0."""
        assert test.tested
        counts, size, trial = test.counts or {}, test.tested, self.detector.trial
        if measure == Measure.BLOCKED:
            if not (size.attacks and (self.attacks or (trial and trial.blocked is not None))):
                return BidFigure()
            rate = Rate.seen((counts["blocked"] or 0) / size.attacks, size.independent_attacks)
        else:
            # A log would say so if it had blocked anything.
            blocks = counts.get("false_blocks") or 0 if test.attacks else counts.get("false_blocks")
            if blocks is None or not size.days > 0:
                return BidFigure()
            rate = bursty_rate(Totals(blocks, size.days, size.days))
        return BidFigure(float(rate.value), (float(rate.low), float(rate.high)))

    def figure(self, criterion: Criterion) -> BidFigure:
        """Its measured figure, its moderated mark, or the mean of its evaluators' marks."""
        if criterion.measure:
            return self.measured(criterion.measure, criterion.category)
        agreed = entry_for(criterion.name, self.detector.moderated)
        marks = self.detector.marks_on(criterion.name) or [nan]
        return BidFigure(fmean(marks) if agreed is None else agreed)

    def unmet(self, tender: Tender) -> list[str]:
        """The requirements to which it answered no."""
        return [
            each for each in tender.requirements if entry_for(each, self.detector.meets) is False
        ]

    @property
    def is_rejected(self) -> bool:
        """Whether a clarification excludes it."""
        return any(each.excludes for each in self.detector.clarification)


def _median_delay(test: DetectorResult) -> BidFigure:
    """The median delay, with a miss as infinitely late, and the sign test's interval for it."""
    each = test.attacks.each if test.attacks else ()
    delays = sorted(a.seconds_to_detect if a.detected else inf for a in each)
    if not delays or any(map(isnan, delays)):
        return BidFigure()
    return BidFigure(delays[len(delays) // 2], median_interval(delays))


class Contest:
    """The bids under the rules. It can score them again with others admitted."""

    def __init__(self, result: Result, tender: Tender) -> None:
        study, tests = result.study, {d.name: d for d in result.detectors if d.tested}
        self.result, self.tender, self.rows = result, tender, len(study.listed) + 1
        self.bidders = [
            Bidder(row, detector, tests.get(detector.name), study)
            for row, detector in enumerate(study.listed, 1)
            if detector.bid != BidKind.NONE
        ]
        self.scales = [ScoringScale(tender.points(c.weight), *c.ends) for c in tender.criterion]
        most_noise = tender.max_false_alarms_per_day
        self.terms = Terms(
            min_detection=tender.min_detection or 0.0,
            max_false_alarms_per_day=NO_GATE if most_noise is None else most_noise,
            max_price=tender.max_price or NO_GATE,
            needs_a_test=tender.needs_a_test,
            price_points=tender.points(tender.price_weight),
            is_linear=tender.price_formula == PriceFormula.LINEAR,
        )
        discount = study.environment.discount_rate
        self.prices = self._column([b.contract.present_value(discount) for b in self.bidders])

    def _column(self, values: Sequence[float]) -> Values:
        column = np.zeros(self.rows)
        column[[bidder.row for bidder in self.bidders]] = np.nan_to_num(values, posinf=NO_GATE)
        return column

    @cached_property
    def admission(self) -> Admission:
        """Which bids fail which gates."""
        bidders = self.bidders
        caught, noise = (
            [bidder.measured(measure).value for bidder in bidders]
            for measure in (Measure.DETECTION, Measure.FALSE_ALARMS_PER_DAY)
        )
        offers = Offers(
            is_a_bid=self._column([1] * len(bidders)) > 0,
            present_value=self.prices,
            unmet=self._column([len(bidder.unmet(self.tender)) for bidder in bidders]),
            is_rejected=self._column([bidder.is_rejected for bidder in bidders]) > 0,
            is_tested=self._column([bool(bidder.test) for bidder in bidders]) > 0,
            has_detection=self._column([not isnan(each) for each in caught]) > 0,
            detection=self._column(caught),
            has_false_alarms=self._column([not isnan(each) for each in noise]) > 0,
            false_alarms=self._column(noise),
        )
        return admitted(ArrayWorkings(self.rows), self.terms, offers)

    @property
    def admitted(self) -> list[Bidder]:
        """The bids that pass every gate."""
        return [bidder for bidder in self.bidders if self.admission.is_admitted[bidder.row]]

    @cached_property
    def _criteria(self) -> list[tuple[ScoringScale, Values]]:
        return [
            (scale, self._column([bidder.figure(criterion).value for bidder in self.bidders]))
            for scale, criterion in zip(self.scales, self.tender.criterion, strict=True)
        ]

    def failed_gates(self, bidder: Bidder) -> tuple[Gate, ...]:
        """The gates that exclude this bid, if any."""
        return tuple(gate for gate, fails in self.admission.fails.items() if fails[bidder.row])

    def scoring(self, among: Sequence[Bidder]) -> Scoring:
        """The points and ranks if exactly these bids were admitted."""
        is_admitted = np.isin(np.arange(self.rows), [bidder.row for bidder in among])
        return scored(
            ArrayWorkings(self.rows), self.terms, self._criteria, self.prices, is_admitted
        )

    def winner(self, scoring: Scoring) -> Bidder | None:
        """The winning bid. None where no bid is admitted, or lots must be drawn."""
        if scoring.outcome in (AwardOutcome.NONE_ADMITTED, AwardOutcome.TIE):
            return None
        return next(bidder for bidder in self.bidders if bidder.row == scoring.leader)

    def points_of(self, bidder: Bidder, scoring: Scoring) -> list[float]:
        """A bid's points on each criterion, and last on price."""
        return [float(column[bidder.row]) for column in (*scoring.points, scoring.price_points)]

    def lacking(self, bidder: Bidder) -> list[Criterion]:
        """The criteria on which it has no figure or mark."""
        return [each for each in self.tender.criterion if isnan(bidder.figure(each).value)]
