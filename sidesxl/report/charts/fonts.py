"""The installed fonts that draw names in other scripts."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

USUAL_FAMILIES = ("Arial", "Liberation Sans", "DejaVu Sans")


def families_for(text: str) -> tuple[list[str], set[str]]:
    """The font families that matplotlib needs for a text, and the characters that none has."""
    families = [name for name in USUAL_FAMILIES if name in _known_families()]
    lacking = {c for c in text if c.isprintable()} - _usual_characters()
    while lacking:
        path, font = max(_installed().items(), key=lambda each: len(_drawn(each[1], lacking)))
        if not (drawn := _drawn(font, lacking)):
            break
        # matplotlib's own list is cached, and lacks any font that was installed since.
        font_manager.fontManager.addfont(path)
        families.append(font.family_name)
        lacking -= drawn
    return families, lacking


def _drawn(font: FT2Font, characters: set[str]) -> set[str]:
    return {each for each in characters if font.get_char_index(ord(each))}


@cache
def _known_families() -> frozenset[str]:
    return frozenset(font_manager.fontManager.get_font_names())


@cache
def _usual_characters() -> frozenset[str]:
    paths = (font_manager.findfont(name) for name in USUAL_FAMILIES if name in _known_families())
    return frozenset(chr(code) for path in paths for code in FT2Font(path).get_charmap())


@cache
def _installed() -> dict[str, FT2Font]:
    """By path, plain sans-serif fonts first. matplotlib ships one, so there is always some."""
    fonts = {}
    for path in sorted({*font_manager.findSystemFonts(), font_manager.findfont("DejaVu Sans")}):
        with suppress(OSError, RuntimeError):
            # A font of bitmaps, as coloured emoji are, cannot be set at our sizes.
            if (font := FT2Font(path)).scalable:
                fonts[str(path)] = font

    def plainness(path: str) -> tuple[bool, bool]:
        return fonts[path].style_name != "Regular", "Sans" not in fonts[path].family_name

    return {path: fonts[path] for path in sorted(fonts, key=plainness)}
