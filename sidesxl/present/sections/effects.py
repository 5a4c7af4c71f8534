"""The section "Capability, in the paper's terms": the measures and figures of the paper.

The paper is Imoize, Oyedare, Otuokere and Shetty (2018), https://doi.org/10.4236/cn.2018.104017.
"""

from collections.abc import Mapping

from sidesxl.model.changes import Sweep
from sidesxl.model.environment import Environment
from sidesxl.model.point_results import Branch, Point
from sidesxl.model.result import DetectorResult, Result
from sidesxl.present import charts, sentences
from sidesxl.present.cells import own_names, real_alerts, shows_nothing
from sidesxl.present.chart_specs import DecisionTree, Line, LineChart, TreeChoice
from sidesxl.present.charts import line_chart
from sidesxl.present.document import Figure, Paragraph, Section, Together, blocks, joined
from sidesxl.present.table import Entry, Table, column
from sidesxl.text.figures import figure, one_in, percent, rounded

_REPORTS = {"alarm": "Alert", "silence": "No alert"}
_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"


def effects(result: Result) -> Section | None:
    """Each detector's measures, then the paper's figures 2 and 7 to 10 for the first choice."""
    if not result.effects or result.study.is_on_detection_alone:
        return None
    study, centre = result.study, result.detector(result.effects.detector)
    base_rate = study.environment.stakes.base_rate
    opening = joined(
        "This section is for specialists. It gives the measures of the research paper that is "
        "cited under “Method”.",
        sentences.capability_note(study),
        "The base rate is the share of events that are attacks, which here is "
        f"{one_in(base_rate)}.",
        "Another size of event would change these figures, but not the costs in money or the "
        "verdict."
        if study.unit == "second"
        else None,
    )
    sweeps = blocks(
        Paragraph(
            f"Each chart below starts from the recommended setting of {centre.name}, and changes "
            "one input. Your own case is where the solid curve meets the dotted upright line. "
            "C is the cost ratio: how many false alarms cost as much as one missed attack."
        ),
        Figure(_sweeps(result.effects.sweeps, centre.recommended, base_rate)),
    )
    content = blocks(Paragraph(opening), _measures(result))
    if not shows_nothing(centre):
        swept = Section("sweeps", "", (Together(sweeps),), needs_charts=True)
        content += blocks(_tree(centre, study.environment), swept)
    return Section("effects", "Capability, in the paper's terms", content)


def _measures(result: Result) -> Table:
    """The paper's measures of each detector at its recommended setting."""
    ranked = [detector for detector in result.ranked if not shows_nothing(detector)]
    points = [detector.recommended for detector in ranked]
    return Table.of(
        "The paper's measures, at each recommended setting",
        own_names(result, ranked),
        column("False-positive rate (α)", "percent", (point.alpha for point in points)),
        column("False-negative rate (γ)", "percent", (point.gamma for point in points)),
        column("Capability (C_ID)", "capability", (Entry(p.cid, p.intervals.cid) for p in points)),
        column("Alerts that are real (PPV)", "percent", map(real_alerts, points)),
        column("Expected cost (C_EX)", "figure", (point.expected_cost for point in points)),
        note="α is the share of clean events that raise an alert, and γ the share of attacks that "
        "are missed. Expected cost is per event, and one unit is the cost of a false alarm.",
    )


def _tree(detector: DetectorResult, environment: Environment) -> Section | None:
    """The decision tree of the paper's figure 2, at the recommended setting."""
    if not detector.recommended.tree:
        return None
    chart = DecisionTree(
        f"The decision tree of {detector.name}",
        "The cost of responding and of ignoring, after an alert and with none.",
        {
            f"{_REPORTS[report]}: {_chance(branch.probability)}": tuple(
                _choice(branch, respond, environment) for respond in (True, False)
            )
            for report, branch in detector.recommended.tree.items()
        },
    )
    note = (
        "A circle is chance, and a square is your decision. Costs are per event, and one unit is "
        "the cost of a false alarm."
    )
    return Section("tree", "", (Figure((chart,), note),), needs_charts=True)


def _sweeps(sweeps: Mapping[str, Sweep], point: Point, base_rate: float) -> tuple[LineChart, ...]:
    """How each input moves capability or cost."""
    now = {"base_rate": base_rate, "alpha": point.alpha, "gamma": point.gamma}
    found = []
    for key, sweep in sweeps.items():
        chart = charts.SWEEPS[key]
        show = (lambda ratio: figure(rounded(ratio))) if key == "cost_ratio" else percent
        lines = [
            Line(f"{chart.level}{_EQUALS}{show(level)}", sweep.x, values, style)
            for level, values, style in zip(sweep.levels, sweep.lines, (1, 0, 2), strict=True)
        ]
        found.append(line_chart(chart, lines, 165, now[chart.x.column]))
    return tuple(found)


def _chance(share: float) -> str:
    return "nearly always" if 0.999 < share < 1 else one_in(share)


def _choice(branch: Branch, respond: bool, environment: Environment) -> TreeChoice:
    if respond:
        label, of_attack, of_clean = f"Respond: costs {figure(branch.cost_to_respond)}", 0.0, 1
    else:
        label = f"Ignore: costs {figure(branch.cost_to_ignore)}"
        of_attack, of_clean = environment.stakes.cost_ratio, 0
    is_best = branch.respond == respond
    return TreeChoice(
        f"{label} (best)" if is_best else label,
        is_best,
        (
            f"Attack ({_chance(branch.attack)}): costs {figure(rounded(of_attack))}",
            f"Otherwise: costs {of_clean}",
        ),
    )
