"""The `summary` command, which sums up a year of audits."""

from datetime import date
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from sidesxl.errors import InputError, MachineError
from sidesxl.files import require_folder, write_files

_PERIODS_A_YEAR = {"day": 365, "week": 52, "month": 12, "quarter": 4}


def summary(
    archive: Annotated[Path, Argument(metavar="ARCHIVE", help="The archive's folder.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where to write.")],
    period: Annotated[
        str | None,
        Option(metavar="FIRST..LAST", help="Default: the year that ends with the latest period."),
    ] = None,
) -> None:
    """Sum up a year of audits on two pages, as DIR/summary.pdf and DIR/summary.xlsx.

    Exits 3, and writes nothing, if the archive does not verify.

    Example: sidesxl summary archive -o out --period 2026-01..2026-12
    """
    from sidesxl.audit.archive.folders import Archive
    from sidesxl.audit.summary.ledger import overdue, span_of
    from sidesxl.audit.summary.outline import headline, summary_document
    from sidesxl.audit.summary.year import Year
    from sidesxl.audit.verifying.reports import Verification
    from sidesxl.excel.workbook.pages.report_sheet import document_workbook
    from sidesxl.model.period import Period, periods_named
    from sidesxl.report.html import document_html
    from sidesxl.report.pdf import render_pdf

    require_folder(output)
    check = Verification()
    check.check_archive(Archive(archive))
    if check.problems:
        print("NOT VERIFIED", *check.problems, sep="\n")
        raise Exit(3)
    span = span_of(check.periods)
    if period:
        span = [each.label for each in periods_named(period)]
    elif span:
        span = span[-_PERIODS_A_YEAR[Period.named(span[0]).every] :]
    if not (year := Year(check.periods, span)).latest:
        raise InputError(f"{archive}: holds no report{f' on {period}' if period else ''}.")
    last = check.chain[-1].link.sha256
    html, obstacle = document_html(summary_document(year, last, in_full=False)), None
    files = {output / "summary.xlsx": document_workbook(summary_document(year, last, in_full=True))}
    try:
        files[output / "summary.pdf"] = render_pdf(html)
    except MachineError as error:
        files[output / "summary.html"], obstacle = html.encode(), error
    write_files(files, "summary")
    missing = [] if period else overdue(check.periods, date.today())
    print(headline(year), *missing, f"Wrote {', '.join(map(str, files))}", sep="\n")
    if obstacle:
        raise MachineError(f"{obstacle} Or print summary.html from a browser.")
