"""Excel's own charts, drawn from the report's chart specifications."""

from collections.abc import Mapping, Sequence
from typing import Any

from sidesxl.excel.formula.cell import Cell
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import FONT, INK, RULE, SOFT
from sidesxl.present.chart_specs import line_style
from sidesxl.present.charts import Axis, Chart
from sidesxl.present.sections.summary import COST_PARTS

PARKED = -1
"""Charts draw text as zero, so an unused series is parked below the axis, out of sight."""

_ON_A_LOG_AXIS = "[<0.001]0E+00;[<1000]General;#,##0"

Series = dict[str, Any]


def _series(chart: Chart, name: Cell | str, columns: Mapping[str, Cell]) -> Series:
    return {
        "name": f"={name.text}" if isinstance(name, Cell) else name,
        "categories": f"={columns[chart.x.column].text}",
        "values": f"={columns[chart.y.column].text}",
    }


def line(chart: Chart, name: Cell | str, columns: Mapping[str, Cell], style: int) -> Series:
    """A series drawn as a line. `columns` holds a range for each of the chart's axes."""
    colour, dash = line_style(style)
    look = {"line": {"color": colour, "dash_type": dash, "width": 1.75}, "marker": {"type": "none"}}
    return _series(chart, name, columns) | look


def points(
    chart: Chart,
    name: Cell | str,
    columns: Mapping[str, Cell],
    shape: str,
    colour: str,
) -> Series:
    """A series drawn as markers, with no line between them."""
    marker = {
        "type": shape,
        "size": 9,
        "fill": {"color": colour},
        "border": {"color": INK},
    }
    return _series(chart, name, columns) | {"line": {"none": True}, "marker": marker}


def gridlines(colour: str = "#e9ecef") -> dict[str, Any]:
    """XlsxWriter's options for thin lines across a chart."""
    return {"visible": True, "line": {"color": colour, "width": 0.5}}


def axis_options(axis: Axis) -> dict[str, Any]:
    """XlsxWriter's options for an axis."""
    font = {"name": FONT["font_name"], "size": 9, "color": SOFT, "bold": False}
    return {
        "name": axis.label,
        "name_font": font,
        "num_font": font,
        "num_format": _ON_A_LOG_AXIS if axis.log else "0%" if axis.percent else "General",
        "line": {"color": RULE},
        "major_gridlines": gridlines(),
        "crossing": "min",
        "label_position": "low",
        **({"log_base": 10} if axis.log else {"min": 0}),
        **({"max": 1} if axis.percent else {}),
    }


def add_chart(
    sheet: Sheet,
    corner: tuple[int, int],
    size: tuple[int, int],
    chart: Chart,
    series: Sequence[Series],
    legend: bool = False,
    offset: tuple[int, int] = (0, 0),
) -> None:
    """Put a scatter chart on a sheet. `corner` is a row and column; sizes are in pixels."""

    def insert(worksheet: Any, book: Any) -> None:
        native = book.add_chart({"type": "scatter", "subtype": "straight_with_markers"})
        for each in series:
            native.add_series(each)
        native.set_title(
            {
                "name": chart.title,
                "name_font": {"name": FONT["font_name"], "size": 12, "color": INK},
            }
        )
        native.set_x_axis(axis_options(chart.x))
        native.set_y_axis(axis_options(chart.y))
        native.set_legend({"position": "bottom"} if legend else {"none": True})
        native.set_chartarea({"border": {"color": RULE}})
        native.set_size({"width": size[0], "height": size[1]})
        options = {
            "description": chart.alt,
            "x_offset": offset[0],
            "y_offset": offset[1],
            "object_position": 3,
        }
        worksheet.insert_chart(corner[0] - 1, corner[1] - 1, native, options)

    sheet.decorations.append(insert)


_ALT = "Each option's cost as a bar in three parts: its price, its false alarms and the attacks."


def add_cost_bars(
    sheet: Sheet,
    parts: Sequence[Cell],
    corner: tuple[int, int],
    size: tuple[float, int, int, int],
    margins: tuple[Cell, Cell] | None = None,
) -> None:
    """Draw each option's cost as a stacked bar, level with its row of a table.

    `size` is the width in characters, the pixels of the legend and of a row, and the rows. An
    unused row draws nothing. `margins` reach down and up to the ends of each cost's interval.
    """
    width, above, row, rows = size
    height = above + rows * row
    interval = margins and {
        "type": "custom",
        "minus_values": f"={margins[0].text}",
        "plus_values": f"={margins[1].text}",
        "end_style": 0,
        "line": {"color": INK, "width": 0.75},
    }
    clear = {"fill": {"none": True}, "border": {"none": True}}
    plot = {"x": 0.02, "y": above / height, "width": 0.97, "height": 1 - above / height}
    legend = {"x": 0.01, "y": 1 / height, "width": 0.98, "height": (above - 2) / height}

    def insert(worksheet: Any, book: Any) -> None:
        chart = book.add_chart({"type": "bar", "subtype": "stacked"})
        for (part, colour), values in zip(COST_PARTS.items(), parts, strict=True):
            series = {
                "name": part,
                "values": f"={values.text}",
                "fill": {"color": colour},
                "border": {"none": True},
                "gap": 45,
                "x_error_bars": interval if values is parts[-1] else None,
            }
            chart.add_series(series)
        chart.set_plotarea(clear | {"layout": plot})
        chart.set_chartarea(clear)
        chart.set_title({"none": True})
        chart.show_hidden_data()
        chart.set_legend(
            {
                "position": "top",
                "layout": legend,
                "font": {"name": FONT["font_name"], "size": 9, "color": INK},
            }
        )
        chart.set_y_axis({"reverse": True, "visible": False})
        chart.set_x_axis({"visible": False, "min": 0, "major_gridlines": {"visible": False}})
        chart.set_size({"width": 7 * width + 4, "height": height})
        options = {"description": _ALT, "object_position": 1}
        worksheet.insert_chart(corner[0] - 1, corner[1] - 1, chart, options)

    sheet.decorations.append(insert)
