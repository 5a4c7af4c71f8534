"""HTML to PDF with WeasyPrint."""

import base64
import contextlib
import io
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from sidesxl.errors import InputError, MachineError
from sidesxl.report.missing_fonts import report_missing

_HOMEBREW_LIBRARIES = "/opt/homebrew/lib"
_LARGEST, _SMALLEST, _LEAST_STEP = 1.12, 0.6, 0.95
"""Scales of the type on page 1."""
_SUMMARY_END = "<!-- end of page 1 -->"
_END_MARK = '<div id="end-mark" style="break-before: avoid !important"></div>'
_DRAWING = re.compile(r'(?s)<svg role="img" aria-label="([^"]*)".*?</svg>')


def _look_for_pango() -> None:
    # A scheduled task does not activate its conda environment, where Windows keeps Pango.
    if any((libraries := Path(sys.prefix, "Library", "bin")).glob("*pango*.dll")):
        os.environ.setdefault("WEASYPRINT_DLL_DIRECTORIES", str(libraries))
        # Names such as pango-1.0-0 are found only by PATH, where another program's would win.
        os.environ["PATH"] = str(libraries)
    # On Apple Silicon, only Homebrew's own Python has Homebrew's folder on this list.
    if sys.platform == "darwin":
        from ctypes.macholib.dyld import DEFAULT_LIBRARY_FALLBACK

        if _HOMEBREW_LIBRARIES not in DEFAULT_LIBRARY_FALLBACK:
            DEFAULT_LIBRARY_FALLBACK.append(_HOMEBREW_LIBRARIES)


def load_weasyprint() -> ModuleType:
    """Imports WeasyPrint. Raises MachineError, with the remedy, where there is no Pango."""
    path = os.environ.get("PATH", os.defpath)
    _look_for_pango()
    try:
        # WeasyPrint prints its own advice before it fails.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            import weasyprint
    except OSError as error:
        remedy = {
            "win32": "conda install -c conda-forge pango",
            "darwin": "brew install pango",
        }.get(sys.platform, "apt install libpango-1.0-0 libpangoft2-1.0-0")
        raise MachineError(f"No PDF: the Pango library is missing. Run '{remedy}'.") from error
    finally:
        os.environ["PATH"] = path
    return weasyprint


def render_pdf(html: str, finisher: Any = None, **options: Any) -> bytes:
    """A page as a PDF, with page 1 kept to one sheet. `finisher` and `options` go to WeasyPrint."""
    weasyprint = load_weasyprint()
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import FatalURLFetchingError, URLFetcher

    fetcher = URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
    fonts = FontConfiguration()

    def laid_out(text: str, scale: float) -> Any:
        sheets = [weasyprint.CSS(string=f":root {{ --fit: {scale} !important }}")]
        page = weasyprint.HTML(string=text, url_fetcher=fetcher)
        return page.render(fonts, stylesheets=sheets, **options)

    html = with_drawings_as_images(html)
    summary, marker, _ = html.partition(_SUMMARY_END)
    try:
        with _reporting_missing_fonts():
            scale = _fitting_scale(summary, laid_out) if marker else _LARGEST
            return laid_out(html, scale).write_pdf(finisher=finisher, **options)
    except FatalURLFetchingError as error:
        raise InputError(
            f"A template or the logo refers to an outside file ({error}). "
            "Embed it as a data: address."
        ) from None


def _fitting_scale(summary: str, laid_out: Callable[[str, float], Any]) -> float:
    """The scale of type at which page 1, which must stand alone, fits on one sheet."""
    scale = _LARGEST
    while scale > _SMALLEST:
        pages = laid_out(summary + _END_MARK, scale).pages
        if len(pages) == 1:
            break
        # Each layout is slow, so the step follows the overflow. It stays short of the square root,
        # because a block that moves over whole makes the overflow look larger than it is. The
        # report's own size of type is not stepped over.
        _, end, *_ = pages[-1].anchors.get("end-mark", (0, 0))
        overflow = len(pages) - 1 + end / pages[-1].height
        least = 1.0 if scale > 1 and len(pages) == 2 else _SMALLEST
        scale = max(round(scale * min(overflow**-0.3, _LEAST_STEP), 2), least)
    return scale


@contextlib.contextmanager
def _reporting_missing_fonts() -> Iterator[None]:
    """Names any font that the PDF lacked. WeasyPrint draws boxes, and says so only in its log."""
    missing: set[str] = set()

    def note(record: logging.LogRecord) -> bool:
        if str(record.msg).startswith(".notdef") and isinstance(record.args, tuple):
            missing.add(str(record.args[0]))
        return True

    log = logging.getLogger("weasyprint")
    log.addFilter(note)
    try:
        yield
    finally:
        log.removeFilter(note)
    report_missing(missing, "the PDF")


def with_drawings_as_images(html: str) -> str:
    """The page with each inline SVG as an image, which WeasyPrint sets in half the time."""
    return _DRAWING.sub(_as_image, html)


def _as_image(drawing: re.Match[str]) -> str:
    from sidesxl.report.charts.outlines import with_outlined_words

    address = base64.b64encode(with_outlined_words(drawing[0]).encode()).decode()
    return f'<img alt="{drawing[1]}" src="data:image/svg+xml;base64,{address}">'
