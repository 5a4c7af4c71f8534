"""Sending reports by mail and to a webhook, over verified TLS. What fails is tried again."""

import os
import re
import smtplib
import ssl
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from html import escape
from pathlib import Path
from typing import NamedTuple

from sidesxl.audit.archive.folders import Archive
from sidesxl.audit.archive.stored_report import StoredReport
from sidesxl.audit.pages.findings import plain_lines
from sidesxl.audit.pages.wording import HEADLINES
from sidesxl.audit.privacy import printable
from sidesxl.audit.record import DOCUMENT
from sidesxl.errors import MachineError
from sidesxl.fetch.connection import connected
from sidesxl.files import sha256
from sidesxl.model.fetch_keys import secure_url
from sidesxl.model.study import Study

PASSWORD_VARIABLE = "SIDESXL_SMTP_PASSWORD"
WEBHOOK_VARIABLE = "SIDESXL_WEBHOOK_URL"
_TLS_FROM_THE_START = 465
"""The port of implicit TLS: https://www.rfc-editor.org/rfc/rfc8314"""
_SECONDS = 60
_FAILURES = (OSError, UnicodeError, MachineError)


class _Notice(NamedTuple):
    subject: str
    body: str
    pdf: Path | None = None
    name: str = ""


def deliver(study: Study, archive: Archive) -> Iterator[str]:
    """Send each report in the archive's outbox, and say what was sent.

    If mail works and the webhook fails, or the reverse, only the failed one is tried again.
    """
    failures = []
    with archive.opened():
        for marker, revision in archive.unsent():
            pdf, report = revision / DOCUMENT, archive.report(revision)
            notice = _Notice(*_words_for(report, sha256(pdf)), pdf, f"{report.cover.id}.pdf")
            flags = {way: marker.with_name(f"{marker.name}.{way}") for way in _ways(study)}
            for way, send in _ways(study).items():
                try:
                    if not flags[way].exists():
                        send(study, notice)
                        flags[way].touch()
                        yield f"{way.capitalize()} {marker.name}"
                except _FAILURES as error:
                    failures.append(
                        f"Report {marker.name} is stored, but could not be {way} ({error})."
                    )
            if all(flag.exists() for flag in flags.values()):
                for path in (marker, *flags.values()):
                    path.unlink()
    if failures:
        raise MachineError(f"{' '.join(failures[:2])} The next run tries again.")


def tell_of_a_break(study: Study) -> None:
    """Say that a run broke, if that can be sent, but not why: the reason may name a file."""
    body = "The audit stopped before it could store a report. Its log says why.\n"
    for send in _ways(study).values():
        with suppress(*_FAILURES):
            send(study, _Notice(f"The audit did not finish: {printable(study.title)}", body))


def _ways(study: Study) -> dict[str, Callable[[Study, _Notice], None]]:
    assert study.delivery
    wanted = {"mailed": study.delivery.host and _mail, "posted": study.delivery.webhook and _post}
    return {way: send for way, send in wanted.items() if callable(send)}


def _words_for(report: StoredReport, digest: str) -> tuple[str, str]:
    cover, status = report.cover, HEADLINES[report.status]
    earlier = report.record.revisions[:-1] if report.record else []
    history = "".join(f"Revision {r.revision} was: {HEADLINES[r.status]}.\n" for r in earlier)
    found = "".join(f"- {line}\n" for line in plain_lines(report.findings, most=5))
    return (
        f"{status}: {report.keys['title']}, {cover.period}",
        f"Report {cover.id}: {status}.\n{history}{found}\nKeep this message. "
        f"The hash below shows later that the report is the same.\nSHA-256: {digest}\n",
    )


def _post(study: Study, notice: _Notice) -> None:
    """Post to Teams or Slack in their plain-text blocks, so that no name becomes a link or a ping.

    https://learn.microsoft.com/connectors/teams/ and https://api.slack.com/messaging/webhooks
    """
    assert study.delivery
    try:
        url = secure_url(os.environ.get(WEBHOOK_VARIABLE, "").strip())
    except ValueError:
        raise MachineError(f"{WEBHOOK_VARIABLE} must hold the webhook's https address") from None
    lines = [notice.subject, *filter(None, notice.body.splitlines())]
    if study.delivery.webhook == "slack":
        texts = [{"type": "plain_text", "text": line, "emoji": False} for line in lines]
        blocks = [{"type": "section", "text": text} for text in texts]
        message = {"text": escape(notice.subject, quote=False), "blocks": blocks}
    else:
        runs = [{"type": "TextRun", "text": line} for line in lines]
        body = [{"type": "RichTextBlock", "inlines": [run]} for run in runs]
        card = {"type": "AdaptiveCard", "version": "1.4", "body": body}
        attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
        message = {"type": "message", "attachments": [attachment]}
    with connected(url, hint=f"Check {WEBHOOK_VARIABLE}.") as server:
        # The address is the secret, and a server may repeat any part of it.
        for part in re.findall(r"[^/?&=]{6,}", url.partition(server.host)[2]):
            server.keep_secret(part)
        server.send("POST", url, json=message)


def _mail(study: Study, notice: _Notice) -> None:
    delivery, message = study.delivery, EmailMessage()
    assert delivery and delivery.host and delivery.sender
    message["Subject"], message["Date"] = notice.subject, formatdate()
    message.set_content(notice.body)
    if notice.pdf:
        message.add_attachment(notice.pdf.read_bytes(), "application", "pdf", filename=notice.name)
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
