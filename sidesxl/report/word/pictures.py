"""Charts and the logo as pictures with alt text, and the charts' keys as text."""

import io
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from docx.document import Document as WordFile
from docx.oxml.shape import CT_Inline
from docx.shared import Pt
from PIL import Image

from sidesxl.present.chart_specs import COLOURS, ChartSpec, Line, Shape
from sidesxl.report.charts.draw import draw_png, key_of
from sidesxl.report.logo import SVG, checked_logo
from sidesxl.report.word.markup import Element, colour, legal, run, shading, w

_LOGO_BOX = (130, 38)
_STROKES = {0: "▬▬", 4: "▬ ▬", 5: "▬ • ▬", 1: "• • •"}
"""By the length of a line's first dash."""
_SHAPES = {Shape.DIAMOND: "◊", Shape.DOT: "●", Shape.CROSS: "×"}
_SPACE, _BETWEEN = "\N{NO-BREAK SPACE}", "\N{EM SPACE} "


class Pictures:
    """Adds pictures to a file. A chart that stands twice is drawn once."""

    def __init__(self, file: WordFile) -> None:
        self.missing_characters: set[str] = set()
        self._file = file
        self._drawn: dict[tuple[int, float], bytes] = {}
        # Well clear of the ids of a letterhead's own pictures.
        self._ids = count(900_001)

    def chart(self, chart: ChartSpec, width: float) -> Element:
        """A run that holds a chart as a picture of this width, in points."""
        if (id(chart), width) not in self._drawn:
            self._drawn[id(chart), width], missing = draw_png(chart, width)
            self.missing_characters |= missing
        return self._picture(self._drawn[id(chart), width], width, chart.title, chart.alt)

    def logo(self, path: Path) -> Element | None:
        """A run that holds the logo, or None for an SVG, which Word needs a bitmap to show."""
        content, kind = checked_logo(path)
        if kind == SVG:
            print(f"The Word file has no logo: give {path.name} as PNG or JPEG.", file=sys.stderr)
            return None
        image = Image.open(io.BytesIO(content))
        width = min(_LOGO_BOX[0], _LOGO_BOX[1] * image.width / image.height)
        return self._picture(content, width, "Logo", "Logo")

    def _picture(self, png: bytes, width: float, title: str, alt: str) -> Element:
        link, image = self._file.part.get_or_add_image(io.BytesIO(png))
        size = image.scaled_dimensions(Pt(width), None)
        inline = CT_Inline.new_pic_inline(next(self._ids), link, "picture.png", *size)
        inline.docPr.set("title", legal(title))
        inline.docPr.set("descr", legal(alt))
        for side in "TBLR":
            inline.set(f"dist{side}", "0")
        return w("r", w("drawing", inline))


def key_runs(chart: ChartSpec) -> list[Element]:
    """A chart's key as runs: a coloured sign and a name for each entry, which stay text."""
    return [
        each for sign, name in _entries(chart) for each in (sign, run(f"{_SPACE}{name}{_BETWEEN}"))
    ]


def _entries(chart: ChartSpec) -> Iterator[tuple[Element, str]]:
    key = key_of(chart)
    for line in key.lines:
        if line.style is not None:
            yield _stroke(line), f"{line.tag}.{_SPACE}{line.name}" if line.tag else line.name
    if others := [line for line in key.lines if line.style is None]:
        yield _stroke(others[0]), f"The other {len(others)}"
    for name, fill in key.fills.items():
        yield run(_SPACE * 5, shading(fill)), name
    for label, shape in {mark.label: mark.shape for mark in key.marks}.items():
        yield run(_SHAPES[shape], colour(COLOURS[0])), label
    for sign in key.signs:
        yield run(""), sign


def _stroke(line: Line) -> Element:
    sign = _STROKES[round(line.dashes[0]) if line.dashes else 0] if line.joined else "■"
    return run(sign.replace(" ", _SPACE), colour(line.colour))
