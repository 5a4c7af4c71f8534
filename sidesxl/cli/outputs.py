"""One Result into the files that were asked for."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from importlib import import_module
from multiprocessing import get_context, parent_process
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Self

from sidesxl.cli.debrief_folder import write_debrief, write_full_report
from sidesxl.cli.options import FORMATS
from sidesxl.cli.tuning import tune_process
from sidesxl.errors import InputError, MachineError
from sidesxl.files import refuse_overwriting, require_folder
from sidesxl.model.strict_json import as_json
from sidesxl.model.technique_results import LAYER_FILE
from sidesxl.pipeline import further_documents, render_html, report_document

if TYPE_CHECKING:
    from sidesxl.model.annotations import Annotations
    from sidesxl.model.result import Result
    from sidesxl.model.study import Study
    from sidesxl.present.document import Document
    from sidesxl.progress import Progress
    from sidesxl.tender.debrief import Debrief
    from sidesxl.tender.letter import Letter

_WORKBOOKS = ("xlsx", "xlsm")


def _end_with_the_parent() -> None:
    # A parent that is killed, as by a second click on Excel's ribbon, cannot stop its helper.
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _warm_up() -> None:
    tune_process()
    Thread(target=_end_with_the_parent, daemon=True).start()
    import_module("sidesxl.excel.workbook.build")


def _workbook(
    result: "Result", folder: Path, flavour: str, annotations: "Annotations | None"
) -> bytes:
    from sidesxl.excel.workbook.build import build_workbook

    return build_workbook(result, folder, flavour == "xlsm", annotations=annotations)


def page_files(
    html: str, formats: list[str], folder: Path, stem: str = "report"
) -> tuple[dict[str, bytes], MachineError | None]:
    """The pages by format, and why the PDF is missing if it is. The HTML then stands in."""
    from sidesxl.report.pdf import render_pdf

    contents = {"html": html.encode()} if "html" in formats else {}
    try:
        return contents | ({"pdf": render_pdf(html)} if "pdf" in formats else {}), None
    except MachineError as error:
        old = folder / f"{stem}.pdf"
        stale = f" {old} is from an earlier run." if old.exists() else ""
        word = f"open {stem}.docx" if "docx" in formats else "use --formats docx, open that file"
        remedy = (
            f"{error} Or {word} in Word and save it as a PDF, or print {stem}.html from a "
            f"browser.{stale}"
        )
        return {"html": html.encode()}, MachineError(remedy)


def bidders_docx(document: "Document", study: "Study", bidder: str = "") -> bytes:
    """A Word file for one bidder, or for all. Refuses a template whose letterhead names another."""
    from sidesxl.report.word import study_docx
    from sidesxl.report.word.template import letterhead_text
    from sidesxl.tender.rivals import names_a_rival

    if name := study.report.word_template:
        template = study.path(name)
        if names_a_rival(letterhead_text(template), study, bidder):
            raise InputError(
                f"{template.name}: its header or footer names a bidder, whom other bidders must "
                "not learn of. Take the name out, or use another template."
            )
    return study_docx(document, study)


class Outputs:
    """The writer of a report's files. A second process builds the workbook beside the pages."""

    def __init__(self, folder: Path, formats: list[str], is_full: bool = True) -> None:
        require_folder(folder)
        self.folder, self.formats = folder, formats
        self.failure: MachineError | None = None
        """Why the PDF or the workbook is missing. The other files are still written."""
        self._helper = None
        if is_full and {"pdf", "html"} & set(formats) and set(_WORKBOOKS) & set(formats):
            self._helper = ProcessPoolExecutor(1, get_context("spawn"))
            self._helper.submit(_warm_up)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._helper:
            self._helper.shutdown(cancel_futures=True)

    def write(
        self, result: "Result", progress: "Progress", annotations: "Annotations | None" = None
    ) -> list[Path]:
        """Write the full report, and return its paths. `annotations` go into its workbook."""
        self._check_inputs(result)
        flavours = [name for name in _WORKBOOKS if name in self.formats]
        pending: dict[str, Future[bytes]] = {
            name: self._helper.submit(_workbook, result, self.folder, name, annotations)
            for name in flavours
            if self._helper
        }
        contents = self._pages(partial(render_html, result), progress)
        if "docx" in self.formats:
            progress("Writing the Word file", 0.6)
            from sidesxl.report.word import study_docx

            contents["docx"] = study_docx(report_document(result), result.study)
        further = self._further_papers(result)
        for name in flavours:
            progress("Writing the workbook", 0.8)
            try:
                contents[name] = (
                    pending[name].result()
                    if pending
                    else _workbook(result, self.folder, name, annotations)
                )
            except MachineError as error:
                self.failure = error
        files = self._files(contents, result.to_dict) | further
        from sidesxl.present.navigator import navigator_layers

        if layers := navigator_layers(result):
            files[self.folder / LAYER_FILE] = as_json(layers)
        write_full_report(self.folder, files, (each.name for each in result.study.listed))
        return list(files)

    def drafted_debrief(
        self, own: "Debrief | Letter", document: "Document", result: "Result", progress: "Progress"
    ) -> Callable[[], list[Path]]:
        """Make a debrief or a letter, and return the step that writes it and gives its paths.

        `result` gives only the buyer's look and its inputs.
        """
        from sidesxl.report.html import debrief_html

        if "xlsm" in self.formats:
            raise InputError("--formats: a debrief holds no macros. Use xlsx.")
        inputs = self._check_inputs(result)
        contents = self._pages(partial(debrief_html, document, result.study), progress)
        if "docx" in self.formats:
            contents["docx"] = bidders_docx(document, result.study, own.name)
        if "xlsx" in self.formats:
            from sidesxl.excel.workbook.pages.report_sheet import document_workbook

            contents["xlsx"] = document_workbook(document)
        files = self._files(contents, own.to_dict)
        # An earlier letter in another format may hold other marks, or name the winner.
        earlier = [path for path in map(self._path, FORMATS) if result.tender and path.is_file()]

        def write() -> list[Path]:
            write_debrief(self.folder, {**dict.fromkeys(earlier), **files}, own.name, inputs)
            return list(files)

        return write

    def _further_papers(self, result: "Result") -> dict[Path, bytes]:
        """The papers that go beside the report, in those of its formats that have pages."""
        files, study = dict[Path, bytes](), result.study
        has_pages = {"pdf", "html", "docx"} & set(self.formats)
        for stem, document in further_documents(result).items() if has_pages else ():
            contents: dict[str, bytes] = {}
            if has_pages != {"docx"}:
                from sidesxl.report.html import document_html

                html = document_html(document, study=study)
                contents, _ = page_files(html, self.formats, self.folder, stem)
            if "docx" in self.formats:
                from sidesxl.report.word import study_docx

                contents["docx"] = study_docx(document, study)
            files |= {self.folder / f"{stem}.{name}": content for name, content in contents.items()}
        return files

    def _check_inputs(self, result: "Result") -> list[Path]:
        inputs = [result.study.source.path, *(source.path for source in result.inputs)]
        if template := result.study.report.word_template:
            inputs.append(result.study.path(template))
        refuse_overwriting([*map(self._path, self.formats), self.folder / LAYER_FILE], inputs)
        return inputs

    def _files(self, contents: dict[str, bytes], data: Callable[[], object]) -> dict[Path, bytes]:
        if "json" in self.formats:
            contents = contents | {"json": as_json(data())}
        return {self._path(name): contents[name] for name in FORMATS if name in contents}

    def _path(self, name: str) -> Path:
        return self.folder / f"report.{name}"

    def _pages(self, html: Callable[[], str], progress: "Progress") -> dict[str, bytes]:
        if not {"pdf", "html"} & set(self.formats):
            return {}
        progress("Drawing the charts", 0.1)
        text = html()
        progress("Setting the pages", 0.4)
        contents, self.failure = page_files(text, self.formats, self.folder)
        return contents
