"""Mailing reports over verified TLS. One that fails stays in the outbox for the next run."""

import os
import smtplib
import ssl
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from pathlib import Path

from sidesxl.audit.archive.folders import Archive
from sidesxl.audit.archive.stored_report import StoredReport
from sidesxl.audit.pages.wording import HEADLINES
from sidesxl.audit.privacy import printable
from sidesxl.audit.record import DOCUMENT
from sidesxl.errors import MachineError
from sidesxl.files import sha256
from sidesxl.model.policy import Delivery
from sidesxl.model.study import Study

PASSWORD_VARIABLE = "SIDESXL_SMTP_PASSWORD"
_TLS_FROM_THE_START = 465
_SECONDS = 60


def deliver(study: Study, archive: Archive) -> list[str]:
    """The ids of the reports that were sent."""
    assert study.delivery
    sent = []
    with archive.opened():
        for marker, revision in archive.unsent():
            try:
                _send(_with_report(archive.report(revision), revision, study.delivery), study)
            except (OSError, UnicodeError) as error:
                raise MachineError(
                    f"Report {marker.name} is stored, but could not be mailed through "
                    f"{study.delivery.host} ({error}). The next run tries again."
                ) from error
            marker.unlink()
            sent.append(marker.name)
    return sent


def mail_a_break(study: Study) -> None:
    """Says only that a run broke: the reason may name a file. Raises OSError."""
    assert study.delivery
    body = "The audit stopped before it could store a report. Its log says why.\n"
    _send(
        _message(f"The audit did not finish: {printable(study.title)}", body, study.delivery), study
    )


def _with_report(report: StoredReport, revision: Path, delivery: Delivery) -> EmailMessage:
    cover, status = report.cover, HEADLINES[report.status]
    earlier = report.record.revisions[:-1] if report.record else []
    history = "".join(f"Revision {r.revision} was: {HEADLINES[r.status]}.\n" for r in earlier)
    message = _message(
        f"{status}: {report.keys['title']}, {cover.period}",
        f"Report {cover.id}: {status}.\n{history}\nKeep this mail. "
        "The hash below shows later that the report is the same.\n"
        f"SHA-256: {sha256(revision / DOCUMENT)}\n",
        delivery,
    )
    pdf = (revision / DOCUMENT).read_bytes()
    message.add_attachment(pdf, "application", "pdf", filename=f"{cover.id}.pdf")
    return message


def _message(subject: str, body: str, delivery: Delivery) -> EmailMessage:
    message = EmailMessage()
    message["Subject"], message["Date"] = subject, formatdate()
    message["From"], message["To"] = delivery.sender, ", ".join(delivery.to)
    message["Message-ID"] = make_msgid(domain=delivery.sender.rpartition("@")[2])
    message.set_content(body)
    return message


def _send(message: EmailMessage, study: Study) -> None:
    delivery = study.delivery
    assert delivery
    if delivery.username and PASSWORD_VARIABLE not in os.environ:
        raise OSError(f"{PASSWORD_VARIABLE} is not set")
    tls = ssl.create_default_context(cafile=delivery.ca_file and study.path(delivery.ca_file))
    # By default the greeting would put this computer's name into the mail's headers.
    address = delivery.host, delivery.port, delivery.sender.rpartition("@")[2]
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
