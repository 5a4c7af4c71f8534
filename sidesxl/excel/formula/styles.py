"""How cells look. A cell's style is a few of these names, separated by spaces."""

from typing import Any

ACCENT, INK, SOFT, RULE, TINT = "#14507a", "#1f2933", "#52606d", "#d3d9df", "#eef3f7"
ALERT: dict[str, Any] = {"font_color": "#9b1c1c", "bg_color": "#fde8e8", "bold": True}
DOUBTFUL: dict[str, Any] = {"font_color": "#7a3d00", "bg_color": "#ffe2b8"}
RULED_ROW: dict[str, Any] = {"bottom": 1, "bottom_color": RULE}
REVERSED: dict[str, Any] = {"font_color": "white", "bg_color": ACCENT}
INPUT_TAB, FURTHER_TAB, PAPER_TAB = "#e0b100", "#efdc94", "#9aa5b1"
FONT: dict[str, Any] = {"font_name": "Arial", "font_size": 10, "valign": "vcenter"}
"""It sets the columns' widths. Every computer has it or its twin, so pages print at one size."""
_ANY_SIZE: dict[str, Any] = {"align": "right", "shrink": True}
"""An amount too long for its column gets smaller type, where it would otherwise show as ###."""

STYLES: dict[str, dict[str, Any]] = {
    "title": {"font_size": 15, "bold": True, "font_color": ACCENT},
    "headline": {"font_size": 11, "bold": True, "font_color": ACCENT},
    "notice": {"font_size": 9, "bold": True, "align": "center"},
    "typed_heading": {"bold": True, "bottom": 2, "bottom_color": ACCENT, "text_wrap": True},
    "small": {"font_size": 9},
    "top": {"valign": "top"},
    "shrink": {"shrink": True},
    "lead": {"font_size": 12, "bold": True},
    "section": {"bold": True, "font_color": ACCENT, "bottom": 1, "bottom_color": ACCENT},
    "heading": {"bold": True, **REVERSED, "text_wrap": True},
    "group": {"bold": True, "font_color": ACCENT, "bg_color": TINT},
    "edge": {"left": 1, "left_color": ACCENT},
    "input": {
        "bg_color": "#fff9e5",
        "font_color": "#0b3fa8",
        "border": 1,
        "border_color": "#d9cda3",
        "locked": False,
    },
    "note": {"font_color": SOFT, "font_size": 9},
    "warning": {"font_color": ALERT["font_color"], "bold": True},
    "tint": {"bg_color": TINT},
    "boxed": {"border": 1, "border_color": RULE},
    "ruled": RULED_ROW,
    "here": {"border": 2, "border_color": INK, "bold": True},
    "bold": {"bold": True},
    "wrap": {"text_wrap": True},
    "left": {"align": "left"},
    "indent": {"align": "left", "indent": 1},
    "right": {"align": "right"},
    "centre": {"align": "center"},
    "text": {"num_format": "@"},
    "rate": {"num_format": "[=0]0%;[<0.000001]0.00E+00;0.0000%", "align": "right"},
    "share": {"num_format": "[>=1]0%;[>0.999]0.000%;0.0%", "align": "right"},
    "capability": {"num_format": "0.0000", "align": "right"},
    "cost": {"num_format": "[=0]0;[<0.00001]0.00E+00;0.000000", "align": "right"},
    "precise": {"num_format": "[=0]0;[<0.0001]0.00000E+00;0.00000000", "align": "right"},
    "amount": {"num_format": "[<10]0.0#;#,##0", "align": "right"},
    "typed": {"num_format": "[<1000]General;#,##0", **_ANY_SIZE},
    "estimate": {"num_format": '[<1000]General;[<1000000000]#,##0;#,##0.0#,,,"bn"', **_ANY_SIZE},
    "figure": {"num_format": "[<0.01]General;[<100]0.0#;#,##0", **_ANY_SIZE},
    "unit_cost": {"num_format": "[<0.01]0.00E+00;[<100]0.00;#,##0", **_ANY_SIZE},
    "measured": {"num_format": "[<1]0.000;[<100]0.0#;#,##0", **_ANY_SIZE},
    "total": {"num_format": "[=0]0;[<10]0.000000;#,##0", **_ANY_SIZE},
    "percent": {"num_format": "[>=1]0%;[>=0.995]0.00%;0%", "align": "right"},
    "small_share": {"num_format": "[<0.01]0.000%;0.0%", "align": "right"},
    "hundredths": {"num_format": "0.00", "align": "right"},
    "change": {"num_format": "+#,##0;\N{MINUS SIGN}#,##0;0", **_ANY_SIZE},
    "money": {"num_format": "#,##0", **_ANY_SIZE},
    "p": {"num_format": '[<0.0001]"< 0.0001";0.0000', "align": "right"},
}


def properties(style: str) -> dict[str, Any]:
    """XlsxWriter's properties of a style. A word that starts with # is a font colour."""
    merged = dict(FONT)
    for name in style.split():
        merged |= {"font_color": name} if name.startswith("#") else STYLES[name]
    return merged
