"""A Document as one self-contained HTML page, from templates that the user may override."""

import traceback
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any

import numpy as np
from jinja2 import BaseLoader, ChoiceLoader, DictLoader, FileSystemLoader, StrictUndefined
from jinja2.exceptions import TemplateAssertionError, TemplateNotFound, UndefinedError
from jinja2.sandbox import SandboxedEnvironment
from pydantic import BaseModel

from sidesxl import __version__
from sidesxl.errors import InputError, did_you_mean
from sidesxl.files import TEMPLATES
from sidesxl.model.study import Study
from sidesxl.present.document import Document
from sidesxl.report.charts.draw import draw
from sidesxl.report.logo import logo_address
from sidesxl.report.widths import LONG_TEXT, least_ems

REPORT_TEMPLATES = TEMPLATES / "report"
_SECTION_KEYS = (
    *("summary", "decision", "losses", "changes", "settings", "techniques", "detectors"),
    *("effects", "tree", "method", "inputs", "tests", "controls"),
)
"""A template may be named after one of these, even if this report has no such section."""
_UPGRADE = (
    " If you copied these templates from version 0.1.0, keep only custom.css and masthead.html in "
    "their folder. Make your other changes again as “Your own look” in docs/reports.md shows."
)


class _Sandbox(SandboxedEnvironment):
    """A sandbox that gives templates no way to files, since anyone's study may name some."""

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        reaches_files = isinstance(
            obj, PurePath | np.ndarray | np.generic | BaseModel
        ) and callable(value)
        is_code = isinstance(value, ModuleType | type)
        return not (reaches_files or is_code) and super().is_safe_attribute(obj, attr, value)


def debrief_html(document: Document, study: Study) -> str:
    """A page for vendors, with the buyer's logo and CSS but not its templates, which could leak."""
    own = [study.path(study.report.templates)] if study.report.templates else []
    sheets = {
        path.name: path.read_text("utf-8-sig") for folder in own for path in folder.glob("*.css")
    }
    template = _environment(DictLoader(sheets)).get_template("document.html")
    return template.render(_names(document, study), own_templates=set())


def _names(document: Document, study: Study | None) -> dict[str, Any]:
    logo = study and study.report.logo and logo_address(study.path(study.report.logo))
    return {"document": document, "draw": draw, "logo": logo, "version": __version__}


def document_html(
    document: Document, template: str = "document.html", study: Study | None = None
) -> str:
    """Any Document as a page, with the logo and the templates of the study if one is given."""
    own = _own_templates(study, document) if study else []
    jinja = _environment(FileSystemLoader(own, encoding="utf-8-sig"))
    try:
        return jinja.get_template(template).render(
            _names(document, study),
            own_templates={path.name for folder in own for path in folder.iterdir()},
            study=study,
        )
    except Exception as error:
        frames = [
            f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).parent in own
        ]
        if not frames:
            raise
        problem = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}: {error}"
        if isinstance(error, TemplateNotFound):
            problem += " is not in the folder"
        if isinstance(error, UndefinedError | TemplateNotFound | TemplateAssertionError):
            problem = f"{problem.rstrip('.')}.{_UPGRADE}"
        raise InputError(problem) from error


def _environment(own: BaseLoader) -> _Sandbox:
    """Jinja's sandbox, which looks for each template among the user's own before ours."""
    jinja = _Sandbox(
        loader=ChoiceLoader([own, FileSystemLoader(REPORT_TEMPLATES)]),
        autoescape=True,
        undefined=StrictUndefined,
    )
    jinja.filters["kind"] = lambda block: type(block).__name__
    jinja.filters["least_ems"] = least_ems
    jinja.tests["long_text"] = lambda text: len(text) > LONG_TEXT
    return jinja


def _own_templates(study: Study, document: Document) -> list[Path]:
    """The study's template folder in a list, or an empty list. A folder of no use is refused."""
    if not study.report.templates:
        return []
    folder = study.path(study.report.templates)
    if not folder.is_dir():
        raise InputError(f"{study.report.templates}: no such template folder.")
    keys = (*_SECTION_KEYS, document.first_page.key, *(each.key for each in document.sections))
    known = sorted(
        {path.name for path in REPORT_TEMPLATES.iterdir()} | {f"{key}.html" for key in keys}
    )
    names = sorted(path.name for path in folder.iterdir())
    if not set(names) & set(known):
        raise InputError(
            f"{folder.name}: replaces no template. {did_you_mean(''.join(names[:1]), known)}"
        )
    return [folder]
