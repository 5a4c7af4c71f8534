"""Mailing reports over verified TLS. One that fails stays in the outbox for the next run."""

import os
import smtplib
import ssl
from contextlib import suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from pathlib import Path

from sidesxl.audit.archive.folders import Archive
from sidesxl.audit.archive.stored_report import StoredReport
from sidesxl.audit.pages.findings import plain_lines
from sidesxl.audit.pages.wording import HEADLINES
from sidesxl.audit.privacy import printable
from sidesxl.audit.record import DOCUMENT
from sidesxl.errors import MachineError
from sidesxl.files import sha256
from sidesxl.model.study import Study

PASSWORD_VARIABLE = "SIDESXL_SMTP_PASSWORD"
_TLS_FROM_THE_START = 465
"""The port of implicit TLS: https://www.rfc-editor.org/rfc/rfc8314"""
_SECONDS = 60


def deliver(study: Study, archive: Archive) -> list[str]:
    """Mail each report in the archive's outbox, and return the ids of those that were sent."""
    assert study.delivery
    sent = []
    with archive.opened():
        for marker, revision in archive.unsent():
            try:
                _send(study, _with_report(archive.report(revision), revision / DOCUMENT))
            except (OSError, UnicodeError) as error:
                raise MachineError(
                    f"Report {marker.name} is stored, but could not be mailed through "
                    f"{study.delivery.host} ({error}). The next run tries again."
                ) from error
            marker.unlink()
            sent.append(marker.name)
    return sent


def mail_a_break(study: Study) -> None:
    """Tell the recipients that a run broke, if mail works, but not why: that may name a file."""
    body = "The audit stopped before it could store a report. Its log says why.\n"
    with suppress(OSError, UnicodeError):
        _send(study, _message(f"The audit did not finish: {printable(study.title)}", body))


def _with_report(report: StoredReport, pdf: Path) -> EmailMessage:
    cover, status = report.cover, HEADLINES[report.status]
    earlier = report.record.revisions[:-1] if report.record else []
    history = "".join(f"Revision {r.revision} was: {HEADLINES[r.status]}.\n" for r in earlier)
    found = "".join(f"- {line}\n" for line in plain_lines(report.findings, most=5))
    message = _message(
        f"{status}: {report.keys['title']}, {cover.period}",
        f"Report {cover.id}: {status}.\n{history}{found}\nKeep this mail. "
        f"The hash below shows later that the report is the same.\nSHA-256: {sha256(pdf)}\n",
    )
    message.add_attachment(pdf.read_bytes(), "application", "pdf", filename=f"{cover.id}.pdf")
    return message


def _message(subject: str, body: str) -> EmailMessage:
    message = EmailMessage()
    message["Subject"], message["Date"] = subject, formatdate()
    message.set_content(body)
    return message


def _send(study: Study, message: EmailMessage) -> None:
    delivery = study.delivery
    assert delivery
    domain = delivery.sender.rpartition("@")[2]
    message["From"], message["To"] = delivery.sender, ", ".join(delivery.to)
    message["Message-ID"] = make_msgid(domain=domain)
    if delivery.username and PASSWORD_VARIABLE not in os.environ:
        raise OSError(f"{PASSWORD_VARIABLE} is not set")
    tls = ssl.create_default_context(cafile=delivery.ca_file and study.path(delivery.ca_file))
    # By default the greeting would put this computer's name into the mail's headers.
    address = delivery.host, delivery.port, domain
    is_implicit = delivery.port == _TLS_FROM_THE_START
    with (
        smtplib.SMTP_SSL(*address, timeout=_SECONDS, context=tls)
        if is_implicit
        else smtplib.SMTP(*address, timeout=_SECONDS) as server
    ):
        if not is_implicit:
            server.starttls(context=tls)
        if delivery.username:
            server.login(delivery.username, os.environ[PASSWORD_VARIABLE])
        if refused := server.send_message(message, delivery.sender, delivery.to):
            raise OSError(f"it refused {', '.join(refused)}")
