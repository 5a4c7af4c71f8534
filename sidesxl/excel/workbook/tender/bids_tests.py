"""Each bid's own test on cells, apart from any detector that stays, as `tender.bids` has it."""

from math import isnan

from sidesxl.excel.formula.cell import Cell, sum_of, xl
from sidesxl.excel.formula.grid import GridColumn, spanning
from sidesxl.excel.workbook.tender.lists import Criteria
from sidesxl.excel.workbook.tender.whole_columns import WholeColumns, as_number, product
from sidesxl.excel.workbook.workings.attack_rows import BLOCKED, NOT_RUN
from sidesxl.excel.workbook.workings.false_alarms import alarm_limits
from sidesxl.excel.workbook.workings.frame import KEPT, RUN_REPORT
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.model.refusals.tender import OTHER_ATTACKS, OTHER_DAYS, TenderFacts
from sidesxl.model.tender import Measure
from sidesxl.readers.study import layout
from sidesxl.tender.bids import Bidder
from sidesxl.tender.same_test import BY_THE_DAY, ON_PAPER
from sidesxl.tender.scoring import NO_GATE, Admission, Offers, Terms, near_a_gate

Known = tuple[Cell, Cell]
"""Figures, and 1 where each is known. Both have a row for each option."""


class OwnTests:
    """What each option's own test measured."""

    def __init__(self, work: WholeColumns, judged: Judged) -> None:
        self._work, self._judged = work, judged
        options, alone, given = judged.options, judged.weighed.alone, judged.given.at_once
        tp, fn = (given.number(f"detector.counts.{key}") for key in ("tp", "fn"))
        caught, tried, blocked, false_blocks = (
            given.number(f"detector.trial.{key}")
            for key in ("caught", "tried", "blocked", "false_blocks")
        )
        self._tried = tried = work.column("Attacks tried", tried + tp + fn + alone["tried"].spread)
        self._days = days = work.column("Days of its own", as_number(options["own_days"].spread))
        traffic = clean = given.assumed.exposure.clean
        for key in ("environment.events_per_day", "tender.clean_events_per_day"):
            traffic = xl.IF(given.has(key), given.number(key), traffic)
        self._traffic = work.figure("Published traffic, against yours", traffic / clean)
        is_measurable = 1 * options["is_measurable"].spread

        def known(heading: str, count: Cell, size: Cell, has_it: Cell, otherwise: Known) -> Known:
            is_typed = work.column(f"{heading}: is typed", has_it * (size > 0))
            figure = xl.IF(is_typed > 0, count / (size + (size == 0)), otherwise[0])
            is_known = 1 * (is_typed + otherwise[1] > 0)
            return work.column(heading, figure), work.column(f"{heading}: is known", is_known)

        on_attacks = judged.detectors[layout.ATTACKS]
        endings = judged.scored.ending_of(judged.detectors["row"], alone=True)
        blocks = options.where(on_attacks > 0, 0).add(
            "Blocked on Attacks, alone", xl.SUM(1 * (endings == BLOCKED)), array=True
        )
        # A trial with no days of its own must not take the count of the detector that stays.
        has_noise = is_measurable * options["has_noise"].spread * (1 - options["is_apart"].spread)
        self.figures = {
            Measure.DETECTION: known(
                "Share caught",
                caught + tp + alone["caught"].spread,
                tried,
                tried > 0,
                (as_number(options["detection"].spread), is_measurable),
            ),
            Measure.FALSE_ALARMS_PER_DAY: known(
                "False alarms a day",
                as_number(options["alarms"].spread),
                days,
                days > 0,
                (self._published(options["noise"]), has_noise * judged.basis.assumed.has_time),
            ),
            Measure.BLOCKED: known(
                "Share blocked",
                blocked + blocks.spread,
                tried,
                given.has("detector.trial.blocked") | (on_attacks.spread > 0),
                self._stored(Measure.BLOCKED),
            ),
            Measure.FALSE_BLOCKS_PER_DAY: known(
                "False blocks a day",
                false_blocks,
                days,
                given.has("detector.trial.false_blocks"),
                self._stored(Measure.FALSE_BLOCKS_PER_DAY),
            ),
            Measure.CID: (xl.IF(has_noise > 0, as_number(options["cid"].spread), 0), has_noise),
            Measure.SECONDS_TO_DETECT: self._stored(Measure.SECONDS_TO_DETECT),
        }

    def _published(self, false_alarms: GridColumn) -> Cell:
        """False alarms a day, with a test of events restated at the traffic that is published."""
        is_by_event = self._judged.options["is_by_event"].spread == 1
        return as_number(false_alarms.spread) * xl.IF(is_by_event, self._traffic, 1)

    def are_near_a_gate(self, terms: Terms) -> Cell:
        """For each option, whether the interval of a figure of its own test holds a gate."""
        options, daily = self._judged.options, self._judged.scored.daily
        by_day = options.where(daily.detectors["sound_days"] > 0, 0)
        spread = daily.add_spread(by_day, options["alarms"], shares_days=0)
        of_trials = alarm_limits(options, daily, options["alarms"], spread)
        fewest, most = (
            xl.IF(self._days > 0, own.spread, self._published(options[key]))
            for own, key in zip(of_trials, ("fewest_alarms", "most_alarms"), strict=True)
        )
        low, high = (as_number(options[f"detection_{end}"].spread) for end in ("low", "high"))
        return near_a_gate(terms.min_detection, low, high, is_a_floor=True) | near_a_gate(
            terms.max_false_alarms_per_day, fewest.spreading, most.spreading, is_a_floor=False
        )

    def _stored(self, measure: Measure) -> Known:
        """What Python read from files. It holds only at the threshold that it read them with."""
        stored, study = self._judged.stored, self._judged.given.study
        if not stored.read:
            return 0 * self._tried, 0 * self._tried
        bids = (
            Bidder(0, keys, found if found.tested else None, study) for keys, found in stored.read
        )
        figures = (bid.measured(measure).value for bid in bids)
        stored.table.values(
            f"For a tender: {measure}",
            [-1 if isnan(f) else min(f, NO_GATE) for f in figures],
            key=f"own {measure}",
        )
        figure = self._work.table.add(f"From its file: {measure}", stored.of(f"own {measure}", -1))
        is_known = (as_number(figure.spread) >= 0) * self._judged.options["Stands as stored"].spread
        return is_known * as_number(figure.spread), is_known

    def problems(
        self, criteria: Criteria, admission: Admission, offers: Offers, facts: TenderFacts
    ) -> list[tuple[Cell | str, Cell]]:
        """The complaints about a bid whose test is not another's, or that only Python can score."""
        work, judged = self._work, self._judged
        is_out = sum_of(1 * admission.fails[gate] for gate in ON_PAPER) > 0
        counts = facts.needs_a_test * offers.is_a_bid * offers.is_tested * (1 - is_out)
        column = work.table.add_at_once("Its test counts", counts)
        counts, scored = column.spread, judged.scored

        endings = spanning(scored.alone).spreading
        runs = product((endings != "") * (endings > NOT_RUN), column.rows(1, work.table.rows - 1))
        met = work.figure(
            "Attacks that any bid met", xl.IF(scored.rows.any_there, xl.SUM(1 * (runs > 0)), 0)
        )

        def falls_short(sizes: Cell, least: Cell | int = 0) -> Cell:
            most = work.figure("The most", xl.MAX(counts * sizes, least))
            return (counts * sizes > 0) & (sizes <= most - 1)

        by_day = 1 * facts.given.has("tender.max_false_alarms_per_day")
        by_day += sum_of(work.count(criteria.measures(each)) for each in BY_THE_DAY)
        by_day = work.figure("The rules count by the day", by_day > 0)
        scores_cid = work.figure("They score C_ID", work.count(criteria.measures(Measure.CID)) > 0)
        is_mixed = counts * (KEPT > 0) * (scores_cid | (self._tried == 0))
        return [
            (
                f" was not judged on the same attacks as another bid. {OTHER_ATTACKS}",
                falls_short(self._tried, met),
            ),
            (f" has fewer days than another bid. {OTHER_DAYS}", by_day * falls_short(self._days)),
            (
                f" cannot be scored here, as a detector stays. {RUN_REPORT}, and read the PDF.",
                is_mixed,
            ),
        ]
