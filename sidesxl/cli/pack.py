"""sidesxl pack: write what a buyer publishes."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sidesxl.cli.options import chosen_formats
from sidesxl.errors import InputError
from sidesxl.files import require_folder, write_files
from sidesxl.files.checksums import LIST_NAME
from sidesxl.text.figures import counted, listed

if TYPE_CHECKING:
    from sidesxl.model.study import Study

_FORMATS = ("pdf", "docx", "html")


def pack(
    study_file: Annotated[Path, Argument(metavar="STUDY", help="A study with a tender.")],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="DIR", help="An empty folder for the files to publish."),
    ],
    formats: Annotated[
        str, Option(metavar="LIST", help="Any of pdf, docx and html, separated by commas.")
    ] = "pdf,docx",
) -> None:
    """Write what a buyer publishes: the scoring rules, the test plan and a response form.

    It needs no bid, and it holds none of your costs. Example: sidesxl pack tender.xlsx -o pack
    """
    from sidesxl.cli.outputs import bidders_docx, page_files
    from sidesxl.excel.workbook.tender.response_form import response_form
    from sidesxl.readers.study import load_rules
    from sidesxl.report.html import debrief_html
    from sidesxl.tender.pages.pack import pack_document
    from sidesxl.tender.plan import planned_test
    from sidesxl.tender.published import (
        FORM_FILE,
        RULES_FILE,
        PublishedRules,
        changes_since_publication,
    )

    wanted = chosen_formats(formats)
    if others := [name for name in wanted if name not in (*_FORMATS, "json", "xlsx")]:
        raise InputError(f"--formats: a pack cannot be {others[0]}. Use {', '.join(_FORMATS)}.")
    study = load_rules(study_file)
    assert study.tender
    _require_its_own_folder(output, study)
    rules = PublishedRules.of(study)
    published = study.path(study.tender.published or "")
    is_there = published.is_file() and published.parent.resolve() == output.resolve()
    if is_there and (changed := changes_since_publication(rules, study)):
        raise InputError(
            f"{output} holds the rules that you published, and the study now differs in "
            f"{listed(changed, 8)}. Give a new pack a folder of its own, "
            "and send it to every bidder."
        )
    document = pack_document(rules, study.report.paper)
    pages, failure = page_files(debrief_html(document, study), wanted, output, "pack")
    if "docx" in wanted:
        pages["docx"] = bidders_docx(document, study)
    files = {output / f"pack.{name}": content for name, content in pages.items()}
    files[output / FORM_FILE] = response_form(rules)
    files[output / RULES_FILE] = rules.to_json()
    # A pack in a format that is not asked for again would keep the old rules.
    stale = [path for name in _FORMATS if (path := output / f"pack.{name}").exists()]
    write_files({**dict.fromkeys(stale), **files}, "pack")

    if study.tender.needs_a_test:
        test = planned_test(study.tender)
        print(f"The test needs {counted(test.attacks, 'attack')} and {counted(test.days, 'day')}.")
    print(f"Fingerprint of the rules: {rules.fingerprint}")
    print(f"Wrote {', '.join(map(str, files))}")
    if published.resolve() != (output / RULES_FILE).resolve():
        print(f"When you send it out, name {output / RULES_FILE} under 'published' in the rules.")
    if lacking := [key for key in ("deadline", "contact") if not getattr(study.tender, key)]:
        print(f"The pack has no {' and no '.join(lacking)}, because the rules give none.")
    if rest := sorted(p.name for p in output.iterdir() if p not in {*files, output / LIST_NAME}):
        print(f"Publish only these files. {output} also holds {listed(rest)}.", file=sys.stderr)
    if failure:
        raise failure


def _require_its_own_folder(folder: Path, study: "Study") -> None:
    from sidesxl.cli.debrief_folder import reports_in

    require_folder(folder)
    private = [path.name for path in reports_in(folder)]
    if study.source.path.resolve().is_relative_to(folder.resolve()):
        private.insert(0, study.source.name)
    if private:
        raise InputError(
            f"{folder} holds {private[0]}, which bidders must not see. Give the pack its own "
            "folder."
        )
