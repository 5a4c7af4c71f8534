"""The user's logo, checked first: a broken image would vanish silently."""

import base64
import io
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image, ImageOps

from sidesxl.errors import InputError
from sidesxl.files import read_input

MAX_LOGO_BYTES = 5 << 20
SVG = "image/svg+xml"
_SVG = "{http://www.w3.org/2000/svg}"
_OF_A_DRAWING = (_SVG, "{http://www.w3.org/1999/xlink}", "{http://www.w3.org/XML/1998/namespace}")
_MOST_PIXELS = (1200, 1200)


def logo_address(path: Path) -> str:
    """The logo as a data: address, which a page can show without loading a file."""
    content, kind = checked_logo(path)
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def checked_logo(path: Path) -> tuple[bytes, str]:
    """The logo's bytes and media type, without the metadata where editors keep names and paths."""
    content = read_input(path, MAX_LOGO_BYTES)
    try:
        if path.suffix.lower() == ".svg":
            return _drawing_alone(ElementTree.fromstring(content)), SVG
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as image:
            return _pixels_alone(image), "image/png"
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path.name}: the logo must be a whole PNG, JPEG or SVG file.") from error


def _pixels_alone(image: Image.Image) -> bytes:
    upright, content = ImageOps.exif_transpose(image).convert("RGBA"), io.BytesIO()
    upright.thumbnail(_MOST_PIXELS)
    upright.info.clear()
    upright.save(content, "PNG")
    return content.getvalue()


def _drawing_alone(root: ElementTree.Element) -> bytes:
    def is_foreign(name: str) -> bool:
        is_about = name.removeprefix(_SVG) in ("metadata", "title", "desc")
        return is_about or (name.startswith("{") and not name.startswith(_OF_A_DRAWING))

    if not root.tag.endswith("svg"):
        raise ValueError
    for element in list(root.iter()):
        element[:] = [child for child in element if not is_foreign(child.tag)]
        element.attrib = {name: text for name, text in element.items() if not is_foreign(name)}
    return ElementTree.tostring(root)
