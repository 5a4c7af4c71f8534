"""The results by technique as layers for ATT&CK Navigator, in its layer format 4.5.

https://github.com/mitre-attack/attack-navigator/blob/master/layers/spec/v4.5/layerformat.md
"""

from typing import Any

from sidesxl.model.result import Result
from sidesxl.model.technique_results import TechniqueResult, TechniqueResults
from sidesxl.present.document import Shade, joined
from sidesxl.present.sections.techniques import SHADES, mapped_detectors, shade_of

_COLOURS = {Shade.BAD: "#c0392b", Shade.MIXED: "#ecbd5e", Shade.GOOD: "#a9dcc0"}


def navigator_layers(result: Result) -> dict[str, Any] | list[dict[str, Any]] | None:
    """One detector's layer, or a list of several, which Navigator opens as tabs."""
    layers = [_layer(*named, result.study.title) for named in mapped_detectors(result).items()]
    return layers[0] if len(layers) == 1 else layers or None


def _layer(name: str, found: TechniqueResults, title: str) -> dict[str, Any]:
    """One detector's layer. A technique's score is the percentage of its tests that were caught."""
    # Navigator drops an id that its matrix lacks, without a word.
    hidden = "; ".join(
        f"{each.technique.id}, {_caught(each)}"
        for each in found.each
        if each.technique.status != "current"
    )
    return {
        "name": name,
        "versions": {"attack": found.version.split(".")[0], "navigator": "5.2.0", "layer": "4.5"},
        "domain": "enterprise-attack",
        "description": joined(
            f"{title}. The score is the percentage of tests caught.",
            f"Retired or unknown, and so not in the matrix: {hidden}." if hidden else None,
        ),
        "layout": {"layout": "side", "showID": True, "expandedSubtechniques": "annotated"},
        "techniques": [
            {
                "techniqueID": each.technique.id,
                "score": round(100 * each.caught / each.tests, 1),
                "color": _COLOURS[shade_of(each)],
                "comment": _caught(each),
            }
            for each in found.each
        ],
        "gradient": {"colors": list(_COLOURS.values()), "minValue": 0, "maxValue": 100},
        "legendItems": [
            {"label": label, "color": _COLOURS.get(shade, "#ffffff")}
            for shade, label in SHADES.items()
        ],
    }


def _caught(result: TechniqueResult) -> str:
    return f"caught {result.caught} of {result.tests}"
