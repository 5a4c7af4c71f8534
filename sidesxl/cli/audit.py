"""The `audit` command, which judges periods and adds their reports to an archive."""

import os
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from sidesxl.cli.console import print_pairs, print_table, progress
from sidesxl.cli.fetch import fetch_missing
from sidesxl.cli.options import chosen_formats
from sidesxl.errors import InputError, MachineError, did_you_mean

if TYPE_CHECKING:
    from sidesxl.audit.archive.folders import Archive
    from sidesxl.audit.run import Audited
    from sidesxl.model.period import Period
    from sidesxl.model.study import Study

_PERIOD_HELP = (
    "2026-12, 2026-Q4, 2026-W52, 2026-12-31 or FIRST..LAST. "
    "Default: the last complete one, and any that were missed."
)
_MOST_REASON = 300


def audit(
    study_file: Annotated[Path, Argument(metavar="STUDY", help="A study with a policy.")],
    archive: Annotated[Path, Option(metavar="DIR", help="The archive's folder.")],
    period: Annotated[str | None, Option(metavar="NAME", help=_PERIOD_HELP)] = None,
    reason: Annotated[
        str | None, Option(metavar="TEXT", help="Why a period is judged again. It is printed.")
    ] = None,
    issued: Annotated[
        datetime | None,
        Option(
            "--date", formats=["%Y-%m-%d"], metavar="DAY", help="The date of issue. Default: today."
        ),
    ] = None,
    formats: Annotated[
        str, Option(metavar="LIST", help="Add html or xlsx. The PDF and JSON are always written.")
    ] = "pdf,json",
    sign: Annotated[Path | None, Option(metavar="KEY", help="A PKCS#12 key to sign with.")] = None,
    labels: Annotated[
        bool,
        Option("--labels", help="Show what the labels of tests, rules and files stand for, too."),
    ] = False,
    log: Annotated[
        Path | None, Option(metavar="FILE", help="Add the output to this file, for a scheduler.")
    ] = None,
) -> None:
    """Judge a period against the study's policy, into DIR/<period>/report.pdf.

    Exits 0 on a pass, 3 on a failure, 4 on insufficient evidence and 5 on a pass with findings.

    Example: sidesxl audit study.toml --archive archive --period 2026-12
    """
    from sidesxl.audit.archive.folders import Archive
    from sidesxl.audit.archive.signature import signer
    from sidesxl.audit.record import Grade
    from sidesxl.audit.run import Auditor, AuditRequest
    from sidesxl.audit.unattended.log import watched
    from sidesxl.model.period import zone_of_study
    from sidesxl.text.zones import zone_of

    with watched(log, archive) as watch:
        if {"xlsm", "docx"} & set(extras := chosen_formats(formats)):
            raise InputError("--formats: an archive holds only pdf, json, html and xlsx.")
        if reason and not (len(reason) <= _MOST_REASON and " ".join(reason.split()).isprintable()):
            raise InputError(f"--reason must be plain text of at most {_MOST_REASON} characters.")
        watch.study = study = study_with_a_policy(study_file)
        assert study.policy
        key = sign or (study.policy.signing_key and study.path(study.policy.signing_key))
        zone, epoch = zone_of(zone_of_study(study)), os.environ.get("SOURCE_DATE_EPOCH", "")
        if not issued and epoch.isdecimal():
            issued = datetime.fromtimestamp(int(epoch), zone)
        today, folder = datetime.now(zone).date(), Archive(archive)
        day = issued.date() if issued else today
        request = AuditRequest(day, day != today, extras, signer(key) if key else None, reason)
        auditor, obstacle = Auditor(study, folder, request), None
        periods = _periods(period, day) if period else _due(study.policy.every, day, folder)
        for each in periods:
            # A server may have forgotten alerts by now, so a stored period is not fetched unasked.
            if reason or each.label not in folder.revisions():
                fetch_missing(study, each)
            with progress() as advance:
                audited = auditor.audit(each, advance)
            watch.reports.append(audited.report)
            obstacle = audited.obstacle or obstacle
            _tell(audited, archive, len(periods) == 1, labels)
        if obstacle:
            raise MachineError(
                f"{obstacle} Then run the audit again, which stores what was judged above."
            )
        if study.delivery:
            from sidesxl.audit.unattended.delivery import deliver

            for line in deliver(study, folder):
                print(line)
    codes = {Grade.FAIL: 3, Grade.INSUFFICIENT: 4, Grade.PASS_WITH_FINDINGS: 5, Grade.PASS: 0}
    raise Exit(codes[watch.worst])


def study_with_a_policy(path: Path) -> "Study":
    """Load a study, and refuse it if it has no policy or its policy names an unknown detector."""
    from sidesxl.pipeline import load_study

    study = load_study(path)
    if not study.policy:
        raise InputError(
            f"{path.name}: has no policy to audit against. Give at least one limit, such as "
            "min_detection = 0.7, under [policy] or on the workbook's Policy sheet."
        )
    names = [detector.name for detector in study.detectors]
    named = [("a planned outage", outage.detector) for outage in study.policy.outage]
    named += [("an exception", exception.detector) for exception in study.policy.exception]
    for entry, name in named:
        if name and name not in names:
            raise InputError(
                f"{path.name}: {entry} names '{name}', but the study has no such detector. "
                f"{did_you_mean(name, names)}"
            )
    return study


def _tell(audited: "Audited", archive: Path, in_full: bool, all_labels: bool) -> None:
    from sidesxl.audit.archive.folders import WAITING
    from sidesxl.audit.pages.wording import HEADLINES
    from sidesxl.audit.run import Filing

    cover, private = audited.report.cover, audited.private
    where = f"{archive / cover.period / 'report.pdf'} ({cover.id})"
    outcome = {
        Filing.WRITTEN: f"Wrote {where}",
        Filing.UNCHANGED: f"Nothing has changed since {where}",
        Filing.NO_PDF: f"Not stored. Its pages are in {archive / WAITING / cover.period}.html",
        Filing.EARLIER_METHOD: f"Nothing has changed since {where}, which was judged by the "
        "earlier method.",
        Filing.FILES_GONE: f"Raw files are gone, so {where} stands.",
    }[audited.filing]
    if audited.filing in (Filing.EARLIER_METHOD, Filing.FILES_GONE):
        status = HEADLINES[audited.report.status]
        print(f"{status}. {outcome} To judge it again, give --reason.", *private.notes, sep="\n")
        return
    _tell_judgement(audited, in_full)
    found = {f"{what} {f.key}" for f in audited.judgement.findings for what in ("Test", "Rule")}
    shown = private.labels | {
        label: text for label, text in private.more_labels.items() if all_labels or label in found
    }
    if shown and (in_full or all_labels):
        print("What the report's labels stand for. This is not in the archive:")
        print_pairs({f"  {label}": _harmless(text) for label, text in shown.items()})
    print(outcome)


def _tell_judgement(audited: "Audited", with_table: bool) -> None:
    from sidesxl.audit.pages import findings, first_page_tables, history, wording
    from sidesxl.audit.pages.remarks import remarks

    judgement = audited.judgement
    print(f"{wording.HEADLINES[judgement.status]}. {wording.sentence(judgement)}")
    if earlier := history.earlier_statuses(audited.report.record or judgement.evidence):
        print(earlier)
    for line in findings.plain_lines(judgement.findings, most=5):
        print(line)
    for line in (*remarks(judgement), *history.earlier_periods(judgement), *audited.private.notes):
        print(line)
    if with_table:
        print_table(first_page_tables.criteria(judgement))


def _harmless(text: str) -> str:
    """The text with any control characters escaped, since a terminal would obey them."""
    return text if text.isprintable() else ascii(text)


def _due(every: str, today: date, archive: "Archive") -> "list[Period]":
    """The last complete period, and those with no report since the archive began."""
    from sidesxl.audit.judging.rolling import first_remembered
    from sidesxl.model.period import Period

    last, filed = Period.around(today, every).previous, archive.revisions()
    begun = [*filed, *archive.waiting()]
    first = Period.named(min(begun)) if begun else last
    if first.every != every:
        return [last]
    missed = max(first, first_remembered(last)).through(last.previous)
    return [*(period for period in missed if period.label not in filed), last]


def _periods(text: str, today: date) -> "list[Period]":
    from sidesxl.model.period import periods_named

    periods = periods_named(text)
    if (last := periods[-1]).next.first_day > today:
        raise InputError(
            f"--period {last.label} has not ended, so its evidence cannot be complete."
        )
    return periods
