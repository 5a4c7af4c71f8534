"""A decision tree: circles are chance, squares are decisions."""

from matplotlib.axes import Axes

from sidesxl.present.chart_specs import DecisionTree, TreeChoice
from sidesxl.report.charts.plot import INK, new_axes

_BEST, _FAINT = "#14507a", "#9aa5b1"
_WIDTH, _HEIGHT = 500, 112


def decision_tree(tree: DecisionTree, width: float) -> Axes:
    """The tree, laid out on a fixed sheet from the top left, and stretched to this width."""
    axes = new_axes(width, _HEIGHT, (0, 0, 0, 0))
    for (label, choices), y in zip(tree.branches.items(), (30, 84), strict=False):
        axes.plot((12, 40, 150), (57, y, y), color=INK, linewidth=0.7)
        axes.text(44, y - 4, label)
        for choice, row in zip(choices, (y - 13, y + 13), strict=True):
            _choice(axes, choice, y, row)
        _node(axes, 154, y, "s")
    _node(axes, 12, 57, "o")
    axes.set(xlim=(0, _WIDTH), ylim=(_HEIGHT, 0))
    axes.set_axis_off()
    return axes


def _choice(axes: Axes, choice: TreeChoice, start: int, y: int) -> None:
    colour, width, weight = (_BEST, 2.0, "bold") if choice.is_best else (_FAINT, 0.7, "normal")
    axes.plot((155, 175, 320), (start, y, y), color=colour, linewidth=width)
    axes.text(179, y - 4, choice.label, weight=weight)
    for outcome, end in zip(choice.outcomes, (y - 6, y + 6), strict=True):
        axes.plot((324, 338, 344), (y, end, end), color=_FAINT, linewidth=0.7)
        axes.text(348, end + 2.5, outcome)
    _node(axes, 324, y, "o")


def _node(axes: Axes, x: float, y: float, marker: str) -> None:
    axes.plot(x, y, marker, mfc="white", mec=INK, ms=8, mew=0.7)
