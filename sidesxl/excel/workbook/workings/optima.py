"""The two best settings of a detector that has several: from its list, then exact for a curve."""

from collections.abc import Callable

from sidesxl.excel.formula.cell import Cell, of_ranges, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.workbook.measures import curve_gamma
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.frame import FAR, OPTION, TOP, position, working_sheet
from sidesxl.excel.workbook.workings.settings import Tunable, curve_of
from sidesxl.stats.curves import FORMS, capability_rises, cost_falls
from sidesxl.stats.formulas import TIE

_STEPS = 17
"""The steps of a bisection. They fix a curve's α to a few parts in a million."""
Onward = Callable[[Cell, Cell, Cell], Cell]
"""Whether the best α lies above this one, given it, its γ and the slope there."""


def choose_settings(tunable: Tunable, detectors: Grid, basis: Basis) -> Grid:
    """Add each option's recommended (chosen_), cheapest_ and highest-C_ID (ablest_) setting.

    Each has the columns alpha, gamma and threshold. Returns the table on the sheet Search.
    """
    options, settings = tunable.options, tunable.table
    table = options.where(options["count"] > 0, 0)
    own = settings["owner"].all == options["row"]
    threshold, stakes = detectors["detector.threshold"], basis.assumed.stakes

    def best(heading: str, loss: Cell, among: Cell) -> GridColumn:
        losses = loss + FAR * (1 - own * among)
        least = table.add(f"{heading}: best value", of_ranges(xl.MIN(losses)))
        row = xl.IF(least < FAR, position(losses == least), 0)
        return table.add(f"{heading}: row on Settings", row)

    can_meet = 1 * (xl.SUMPRODUCT(own * settings["nearly"].all) > 0)
    can_meet = table.add("Some setting meets the limits", can_meet, key="can_meet")
    allowed = can_meet * settings["nearly"].all + (1 - can_meet) * settings["usable"].all
    cheapest = best("Least cost", settings["cost"].all, allowed)
    ablest = best("Highest C_ID", 0 - settings["cid"].all, settings["usable"].all)
    fixed = position(own * (settings["threshold"].all == threshold))
    fixed = table.add("Row of the threshold in use", xl.IF(threshold == "", 0, fixed))

    search = _Search(tunable, detectors)
    least, most = tunable.least_detection * can_meet, xl.IF(can_meet, tunable.most_alpha, FAR)

    def cheaper_above(alpha: Cell, gamma: Cell, slope: Cell) -> Cell:
        falls = cost_falls(stakes.base_rate, stakes.cost_ratio, gamma, slope)
        return (1 - gamma < least) | (falls & stakes.fits(alpha, gamma) & (alpha < most))

    def abler_above(alpha: Cell, gamma: Cell, slope: Cell) -> Cell:
        return capability_rises(stakes.base_rate, alpha, gamma, slope)

    alpha, gamma = search.bisect("Least cost", cheapest, cheaper_above)
    # The last step may have ended a hair outside a limit.
    nudge = search.last_stride ** (2 * (1 - gamma < least) - 2 * (alpha > most))
    on_curve = {
        "cheapest": alpha * nudge,
        "ablest": search.bisect("Highest C_ID", ablest, abler_above)[0],
    }
    for key, heading, row in (
        ("cheapest", "Least cost", cheapest),
        ("ablest", "Highest C_ID", ablest),
    ):
        _setting(tunable, detectors, key, heading, row, on_curve[key])

    # Where nothing saves, every setting costs the same and the highest C_ID is taken.
    saves = stakes.read_cost(options["cheapest_alpha"], options["cheapest_gamma"])
    has_limits = (least > 0) | (most < FAR)
    is_cheapest = table.add(
        "It takes the least cost", (saves < stakes.blind_cost * (1 - TIE)) | has_limits
    )
    for part, heading in {"alpha": "α", "gamma": "γ", "threshold": "threshold"}.items():
        free = xl.IF(is_cheapest, options[f"cheapest_{part}"], options[f"ablest_{part}"])
        chosen = xl.IF(fixed > 0, settings[part].of(fixed), free)
        table.add(f"Recommended: {heading}", chosen, key=f"chosen_{part}")
    return search.steps


def _setting(
    tunable: Tunable, detectors: Grid, key: str, heading: str, row: Cell, on_curve: Cell
) -> None:
    """Add one setting's α, γ and threshold. With no row that beats chance, it never alarms."""
    options, settings = tunable.options, tunable.table
    is_curve = options["is_curve"] > 0
    alpha = xl.IF(is_curve, xl.MIN(on_curve, 1), settings["alpha"].of(row))
    alpha = options.where(row > 0, 0).add(f"{heading}: α", alpha, key=f"{key}_alpha")
    gamma = curve_gamma(detectors["form"], alpha, *curve_of(options))
    gamma = xl.IF(is_curve, gamma, settings["gamma"].of(row))
    options.where(row > 0, 1).add(f"{heading}: γ", gamma, key=f"{key}_gamma")
    threshold = settings["threshold"].of(row)
    options.where(row > 0).add(f"{heading}: threshold", threshold, key=f"{key}_threshold")


class _Search:
    """The sheet Search: steps of bisection around each curve's best row on Settings."""

    def __init__(self, tunable: Tunable, detectors: Grid) -> None:
        self._tunable, self._form = tunable, detectors["form"]
        detectors_at = range(1, detectors.rows)
        owners = [option for option in detectors_at for _ in range(_STEPS)]
        self.steps = Grid(working_sheet("Search"), TOP, len(owners), belongs_to={OPTION: owners})
        self.steps.values("Detector no.", owners)
        self._step = self.steps.values("Step", list(range(_STEPS)) * len(detectors_at))
        self.last_stride = tunable.stride**0.5 ** (_STEPS - 1)

    def slope(self, alpha: Cell) -> Cell:
        curve = curve_of(self._tunable.options)
        slope = xl.CHOOSE(self._form, *(form.slope(alpha, *curve) for form in FORMS.values()))
        return xl.IF(alpha < 1, slope, 0)

    def bisect(self, name: str, row: Cell, onward: Onward) -> tuple[Cell, Cell]:
        """Add one bisection, and return the α and γ of its last step for each option."""
        options = self._tunable.options
        searches = options.add(f"{name}: is searched", options["is_curve"] * row > 0)
        steps = self.steps.where(searches)
        before = steps.upcoming.above, steps.upcoming.after(1).above, steps.upcoming.after(2).above
        stride = self._tunable.stride ** ((2 * onward(*before) - 1) / 2**self._step)
        alpha = xl.IF(
            self._step == 0, self._tunable.table["alpha"].of(row), xl.MIN(before[0] * stride, 1)
        )
        alpha = steps.add(f"{name}: α", alpha)
        gamma = steps.add(f"{name}: γ", curve_gamma(self._form, alpha, *curve_of(options)))
        steps.add(f"{name}: slope", self.slope(alpha))
        last, found = options["row"] * _STEPS, options.where(searches, 0)
        return found.add("α found", alpha.of(last)), found.add("γ found", gamma.of(last))
