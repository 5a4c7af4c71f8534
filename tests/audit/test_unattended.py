"""Signing, delivery to a mail server on loopback, and schedules."""

import email
import email.policy
import io
import plistlib
import shutil
import socket
import ssl
import subprocess
import sys
from datetime import UTC, datetime, time, timedelta
from xml.etree import ElementTree

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from test_archive import append_an_update, flip_a_byte
from test_audit import is_pdf_a

from sidesxl.audit.archive.seal import sealed_length
from sidesxl.audit.unattended.schedule import schedule_files
from sidesxl.errors import InputError, MachineError

from audits import arguments, leave_pages_blank, snapshot, write_month, write_policy
from parts import found_in, parts_in, parts_of


def write_key(folder, name):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    certificate = (
        x509.CertificateBuilder(
            subject, subject, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
        )
        .add_extension(x509.KeyUsage(True, True, *[False] * 7), critical=True)
        .sign(key, hashes.SHA256())
    )
    locked = serialization.BestAvailableEncryption(b"key phrase")
    (folder / f"{name}.p12").write_bytes(
        pkcs12.serialize_key_and_certificates(b"", key, certificate, None, locked)
    )
    (folder / f"{name}.pem").write_bytes(certificate.public_bytes(serialization.Encoding.PEM))


def test_signing(run, tmp_path, monkeypatch):
    write_policy(tmp_path, 'signing_key = "ours.p12"')
    write_month(tmp_path, "2026-01")
    write_key(tmp_path, "ours")
    write_key(tmp_path, "theirs")
    refusal = run(*arguments("2026-01"))
    assert (refusal.status, "SIDESXL_KEY_PASSWORD" in refusal.err) == (2, True)
    monkeypatch.setenv("SIDESXL_KEY_PASSWORD", "key phrase")
    assert run(*arguments("2026-01")).status == 0
    assert "which anyone could have made" in run("verify", "archive").out
    assert "which you trust" in run("verify", "archive", "--trust", "ours.pem").out
    assert run("verify", "archive", "--trust", "theirs.pem").status == 3
    signed, copy = tmp_path / "archive/2026-01/report.pdf", tmp_path / "copy.pdf"

    def strip(path):
        path.write_bytes(path.read_bytes()[: sealed_length(path.read_bytes())])

    for edit in (flip_a_byte, append_an_update, strip):
        edit(shutil.copy(signed, copy))
        assert run("verify", copy).status == 3
    assert is_pdf_a(signed)


def test_a_certificate_without_the_non_repudiation_bit_verifies(run, tmp_path, monkeypatch):
    authority = trustme.CA()
    issued = authority.issue_cert("audit.example")
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
    certificate = x509.load_pem_x509_certificate(issued.cert_chain_pems[0].bytes())
    assert not certificate.extensions.get_extension_for_class(
        x509.KeyUsage
    ).value.content_commitment
    (tmp_path / "ours.p12").write_bytes(
        pkcs12.serialize_key_and_certificates(
            b"", key, certificate, None, serialization.NoEncryption()
        )
    )
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    leave_pages_blank(monkeypatch)
    write_policy(tmp_path)
    write_month(tmp_path, "2026-01")
    assert run(*arguments("2026-01", "--sign", "ours.p12")).status == 0
    assert "which you trust" in run("verify", "archive", "--trust", "authority.pem").out


@pytest.fixture
def server(tmp_path):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(
                email.message_from_binary_file(
                    io.BytesIO(envelope.content), policy=email.policy.default
                )
            )
            return "250 OK"

    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    controller = Controller(
        Inbox(),
        "127.0.0.1",
        port,
        tls_context=tls,
        require_starttls=True,
        auth_required=True,
        authenticator=lambda *given: AuthResult(
            success=given[-1].password == b"mail phrase", handled=False
        ),
    )
    controller.start()
    yield controller
    controller.stop()


def test_a_failed_delivery_keeps_the_report_and_is_tried_again(run, tmp_path, server, monkeypatch):
    delivery = (
        f'[delivery]\nhost = "127.0.0.1"\nport = {server.port}\nusername = "mailuser"\n'
        'sender = "ids@example.org"\nto = ["risk@example.org"]\n'
    )
    write_month(tmp_path, "2026-01")
    for password, authority, cause in (
        ("mail phrase", "", "CERTIFICATE_VERIFY_FAILED"),
        ("wrong", 'ca_file = "ca.pem"', "535"),
    ):
        write_policy(tmp_path, more=delivery + authority)
        monkeypatch.setenv("SIDESXL_SMTP_PASSWORD", password)
        outcome = run(*arguments("2026-01"))
        assert (outcome.status, cause in outcome.err, server.handler) == (1, True, [])
    monkeypatch.setenv("SIDESXL_SMTP_PASSWORD", "mail phrase")
    assert [run(*arguments("2026-01")).status for _ in range(2)] == [0, 0]
    (message,) = server.handler
    files = snapshot(tmp_path / "archive")
    assert message["Subject"] == "Pass: Monthly review, 2026-01"
    assert next(message.iter_attachments()).get_content() == files["2026-01/report.pdf"]
    settings = ["phrase", "127.0.0.1", "ca.pem", "private folder", "mailuser", str(tmp_path)]
    assert found_in(parts_in(tmp_path / "archive"), [*settings, "example.org"]) == []
    assert found_in(parts_of("mail.eml", message.as_bytes()), settings) == []


def test_a_line_break_in_an_address_is_refused(run, tmp_path):
    more = (
        '[delivery]\nhost = "127.0.0.1"\nsender = "a@example.org\\nBcc: '
        'b@example.org"\nto = "c@example.org"'
    )
    write_policy(tmp_path, more=more)
    assert "one plain mail address" in run(*arguments("2026-01")).err


@pytest.fixture
def awkward(tmp_path):
    folder = tmp_path / "R&D's $HOME audits"
    folder.mkdir()
    write_policy(folder)
    return folder


def scheduled(run, folder, system):
    return run(
        "schedule",
        folder / "study.toml",
        "--archive",
        folder / "archive",
        "--system",
        system,
        "--at",
        "05:30",
    )


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_units(run, tmp_path, awkward):
    assert scheduled(run, awkward, "systemd").status == 0
    units = sorted(tmp_path.glob("sidesxl-audit.*"))
    done = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, check=False)
    assert (done.returncode, b"sidesxl" in done.stderr) == (0, False)
    assert "R&D's $$HOME audits/study.toml\"" in units[0].read_text()


def test_the_cron_line_runs(run, tmp_path, awkward):
    scheduled(run, awkward, "cron")
    *when, command = (tmp_path / "sidesxl-audit.cron").read_text().splitlines()[-1].split(" ", 5)
    assert when == ["30", "5", "*", "*", "*"]
    assert subprocess.run(["sh", "-c", command], capture_output=True, check=False).returncode == 4
    assert run("verify", awkward / "archive").status == 0
    assert "missing or empty" in (awkward / "sidesxl-audit.log").read_text()
    assert (awkward / "sidesxl-audit-INSUFFICIENT.txt").exists()


def test_the_windows_task(run, tmp_path, awkward):
    scheduled(run, awkward, "windows")
    task = ElementTree.parse(tmp_path / "sidesxl-audit.xml")
    assert task.findtext(".//{*}Command").strip('"') == sys.executable
    assert task.findtext(".//{*}StopIfGoingOnBatteries") == "false"
    assert f'"{awkward / "study.toml"}"' in task.findtext(".//{*}Arguments")
    assert f'--log "{awkward / "sidesxl-audit.log"}"' in task.findtext(".//{*}Arguments")


def test_windows_gets_no_path_that_it_would_take_for_a_variable():
    def files(*command):
        return schedule_files("windows", "audit", command, time(5), "log")

    assert files("C:/100%/python.exe", "study.toml")
    with pytest.raises(InputError, match="Rename it"):
        files("python.exe", "5%/study.toml", "9%/archive")


def test_the_launchd_job(run, tmp_path, awkward):
    assert "launchctl bootstrap" in scheduled(run, awkward, "launchd").out
    job = plistlib.loads((tmp_path / "sidesxl-audit.plist").read_bytes())
    assert job["StartCalendarInterval"] == {"Hour": 5, "Minute": 30}
    assert job["ProgramArguments"][5] == str(awkward / "study.toml")
    assert job["ProgramArguments"][-2:] == ["--log", job["StandardErrorPath"]]


def daily(run, day, *more):
    return run("audit", "study.toml", "--archive", "archive", "--date", day, *more)


def test_a_run_catches_up_on_the_periods_that_it_missed(run, tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    write_policy(tmp_path)
    for month in range(1, 6):
        write_month(tmp_path, f"2026-{month:02}", seen=20 if month == 2 else 90)
    assert daily(run, "2026-02-01").status == 0
    run(*arguments("2026-03"))
    outcome = daily(run, "2026-06-03")
    assert (outcome.status, outcome.out.count("Wrote")) == (3, 3)
    ledger, _, since = run("verify", "archive").out.partition("The archive ends at 2026-05.")
    assert ("No report" in ledger, since.startswith(" No report covers 2026-06")) == (False, True)
    assert "Wrote" not in daily(run, "2026-06-04").out


def test_a_rotated_log_does_not_replace_a_report(run, tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    write_policy(tmp_path)
    raw = write_month(tmp_path, "2026-01", seen=20)
    daily(run, "2026-02-01")
    before = snapshot(tmp_path / "archive")
    raw.unlink()
    outcome = daily(run, "2026-02-02")
    assert (outcome.status, "Raw files are gone" in outcome.out) == (3, True)
    assert snapshot(tmp_path / "archive") == before


def test_a_fail_and_a_break_are_seen_without_opening_the_archive(
    run, tmp_path, server, monkeypatch
):
    def notices():
        return [path.name for path in tmp_path.glob("job-*")]

    leave_pages_blank(monkeypatch)
    monkeypatch.setenv("SIDESXL_SMTP_PASSWORD", "mail phrase")
    write_policy(
        tmp_path,
        more=f'[delivery]\nhost = "127.0.0.1"\nport = {server.port}\nusername = "mailuser"\n'
        'sender = "ids@example.org"\nto = "risk@example.org"\nca_file = "ca.pem"',
    )
    write_month(tmp_path, "2026-01")
    outcome = daily(run, "2026-02-01", "--log", "job.log")
    assert (outcome.out, outcome.err, notices()) == ("", "", ["job-PASS.txt"])
    write_month(tmp_path, "2026-02", seen=20)
    outcome = daily(run, "2026-03-01", "--log", "job.log")
    assert (outcome.status, "2026-02: Fail" in outcome.err, notices()) == (
        3,
        True,
        ["job-FAIL.txt"],
    )
    write_month(tmp_path, "2026-03").write_text("label,score\n1,jsmith")
    assert (daily(run, "2026-04-01", "--log", "job.log").status, notices()) == (
        2,
        ["job-BROKEN.txt"],
    )
    log = (tmp_path / "job.log").read_text()
    assert (log.count("--- Run of"), "jsmith" in log) == (3, True)
    subjects = [message["Subject"].partition(":")[0] for message in server.handler]
    assert subjects == ["Pass", "Fail", "The audit did not finish"]
    assert found_in(parts_of("mail.eml", server.handler[-1].as_bytes()), ["jsmith", ".csv"]) == []
    assert daily(run, "2026-04-01", "--log", "archive/job.log").status == 2


def test_without_pango_periods_are_judged_now_and_stored_later(run, tmp_path, monkeypatch):
    def missing():
        raise MachineError("No PDF: the Pango library is missing. Run 'install it'.")

    leave_pages_blank(monkeypatch)
    write_policy(tmp_path)
    write_month(tmp_path, "2026-01")
    write_month(tmp_path, "2026-02", seen=20)
    with monkeypatch.context() as patch:
        patch.setattr("sidesxl.audit.pages.render.load_weasyprint", missing)
        daily(run, "2026-02-01")
        outcome = daily(run, "2026-03-01")
    assert (
        outcome.status,
        "Fail. In February 2026" in outcome.out,
        "install it" in outcome.err,
    ) == (
        1,
        True,
        True,
    )
    assert len(list(tmp_path.glob("archive/waiting/*.html"))) == 2
    assert daily(run, "2026-03-02").status == 3
    assert run("verify", "archive").out.startswith("Verified 2 reports")
    assert list(tmp_path.glob("archive/waiting/*.html")) == []
