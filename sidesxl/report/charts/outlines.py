"""Words of a chart as outlines, for the PDF.

WeasyPrint sets the text of an SVG letter by letter, from the left. That reverses Arabic and Hebrew,
and breaks every script whose letters join or combine.
"""

import html
import re
import unicodedata

from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from sidesxl.report.charts.fonts import families_for
from sidesxl.report.charts.plot import INK, LEFT_TO_RIGHT, chart_style

_TEXT = re.compile(r"<text\b([^>]*)>([^<]*)</text>")
_ANCHORS = {"start": 0.0, "middle": 0.5, "end": 1.0}
_COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}


def with_outlined_words(svg: str) -> str:
    """The SVG with outlines for the texts that need them. The others can still be searched."""
    return _TEXT.sub(_outlined, svg)


def _needs_shaping(text: str) -> bool:
    return any(
        unicodedata.bidirectional(each) in ("R", "AL") or unicodedata.category(each)[0] == "M"
        for each in text
    )


def _outlined(element: re.Match[str]) -> str:
    attributes, text = element[1], html.unescape(element[2])
    if not _needs_shaping(text):
        return element[0]

    def given(pattern: str, default: str) -> str:
        return found[1] if (found := re.search(pattern, attributes)) else default

    font = FontProperties(family=families_for(text)[0], size=float(given(r"([\d.]+)px", "7.5")))
    with chart_style():
        outline = TextPath((0, 0), LEFT_TO_RIGHT + text.replace("$", r"\$"), prop=font)
    shift = outline.get_extents().x1 * _ANCHORS[given(r"text-anchor: (\w+)", "start")]
    x, y = (float(given(rf' {name}="([^"]*)"', "0")) for name in "xy")
    course = "".join(
        _COMMANDS[code] + " ".join(f"{value:.2f}" for value in points) if code in _COMMANDS else "Z"
        for points, code in outline.iter_segments()
    )
    turn = given(r'transform="([^"]*)"', "")
    return (
        f'<path transform="{turn} translate({x - shift:.2f} {y:.2f}) scale(1 -1)" '
        f'fill="{INK}" d="{course}"/>'
    )
