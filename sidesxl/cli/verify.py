"""The `verify` command, which checks a report or an archive."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

if TYPE_CHECKING:
    from sidesxl.audit.verifying.reports import Verification

_UNSIGNED = (
    "An unsigned report cannot prove who made it or when: anyone who can write here could have "
    "made a whole new one. To rule that out, compare the SHA-256 above with one kept elsewhere."
)


def verify(
    target: Annotated[
        Path, Argument(metavar="PDF_OR_ARCHIVE", help="A report, or an archive's folder.")
    ],
    study: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Also compare this study's policy, and read its raw files again."
        ),
    ] = None,
    trust: Annotated[
        list[Path] | None,
        Option(metavar="CERT", help="Require a signature by, or under, this certificate."),
    ] = None,
) -> None:
    """Check that reports are unaltered, and that their results follow from their evidence.

    Exits 3 on any fault.

    Example: sidesxl verify archive --study study.toml
    """
    from sidesxl.audit.archive.folders import Archive
    from sidesxl.audit.summary.ledger import ledger, overdue
    from sidesxl.audit.verifying.reports import Verification
    from sidesxl.cli.audit import study_with_a_policy
    from sidesxl.text.figures import counted

    check = Verification(trust or (), study_with_a_policy(study) if study else None)
    if target.is_dir():
        check.check_archive(Archive(target))
    else:
        check.check_pdf(target, target.name)
    if check.problems:
        print("NOT VERIFIED", *check.problems, "", *ledger(check.periods), sep="\n")
        raise Exit(3)
    print(
        f"Verified {counted(len(check.reports), 'report')}: unaltered, and the results follow "
        "from the embedded evidence. Whether each period passed is listed below."
    )
    missing = overdue(check.periods, date.today()) if target.is_dir() else []
    print("", *ledger(check.periods), *missing, sep="\n")
    print("", *_scope(check, target.is_dir()), *check.notes, sep="\n")
    for remark, periods in check.remarks.items():
        print(f"{', '.join(periods)}: {remark}")
    for last in check.chain[-1:]:
        print(f"The report made last is {last.stored.cover.id}, with SHA-256 {last.link.sha256}")
    for signature in dict.fromkeys(report.signature for report in check.reports):
        if signature:
            trusted = (
                "which you trust"
                if signature.is_trusted
                else "which anyone could have made; give --trust to check it"
            )
            print(f"Signed by {signature.signer}, certificate {signature.fingerprint}, {trusted}.")
        else:
            print(_UNSIGNED)


def _scope(check: "Verification", is_archive: bool) -> list[str]:
    """The lines that say exactly what was and was not checked."""
    done = [
        "that no PDF was edited",
        "every criterion and finding, worked out again from the embedded evidence",
    ]
    left = [
        "that the raw files are true and complete",
        "that the printed pages say what is embedded",
    ]
    if is_archive:
        done += ["the chain of reports, and their copies", "what each report says of earlier ones"]
    else:
        left.append("that this is the latest revision, or that it states the earlier ones truly")
    if check.study:
        done.append(
            "each period's latest revision, against the study's limits and assumptions "
            "and from the raw files"
        )
        if any(len(reports) > 1 for reports in check.periods.values()):
            left.append("the raw files of revisions that were replaced")
    else:
        left.insert(0, "the raw files and the approved policy (give --study)")
    if not all(report.stored.record for report in check.reports):
        left.append("the trends of reports by version 0.1.0")
    return ["Checked:", *(f"  - {x}" for x in done), "Not checked:", *(f"  - {x}" for x in left)]
