"""What users stored with a released version still opens, verifies and grows."""

import hashlib
import json
import shutil
import tarfile
from datetime import datetime
from functools import cache
from html import unescape

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12

import sidesxl
from sidesxl.model.strict_json import plain

from audits import arguments, first_page, snapshot, stored
from studies import ROOT

STORED = ROOT / "tests" / "stored"
RELEASES = ("0.1.0", "0.2.0")
TENDERS = {"tender.toml": "pack", "tender.xlsx": "pack", "linear.toml": "linear-pack"}
"""Each tender of 0.2.0, and the folder of its published pack."""
STUDIES = [
    *((v, f"studies/study.{ending}") for v in RELEASES for ending in ("toml", "xlsx", "xlsm")),
    ("0.1.0", "studies/flows.toml"),
    *(("0.2.0", f"tenders/{name}") for name in TENDERS),
]
JUDGED = (0, 3, 4)
"""The exit statuses of an audit that wrote its report."""


@pytest.fixture(scope="module")
def written_by(tmp_path_factory):
    """Gives the folder of a release's files."""

    @cache
    def unpacked(version):
        folder = tmp_path_factory.mktemp("released")
        with tarfile.open(STORED / f"{version}.tar.xz") as packed:
            packed.extractall(folder, filter="data")
        return folder

    return unpacked


@pytest.fixture(scope="module")
def released(written_by):
    """The files of 0.1.0."""
    return written_by("0.1.0")


def given_in(study):
    """From 0.2.0 on, a release's own file lists the keys that its studies give."""
    if (own := study.parents[1] / "given.json").exists():
        return json.loads(own.read_bytes())[study.name]
    return json.loads((STORED / "given.json").read_bytes())[study.stem]


def leaves(value, place=()):
    if not isinstance(value, dict | list):
        return {place: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, item in items for at, leaf in leaves(item, (*place, key)).items()}


def write_next_key(folder):
    """The stored archive's key is gone, as if it had expired."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=next")
    lifetime = datetime(2020, 1, 1), datetime(2120, 1, 1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *lifetime)
    usage = x509.KeyUsage(True, True, *[False] * 7)
    certificate = builder.add_extension(usage, critical=True).sign(key, hashes.SHA256())
    unlocked = serialization.NoEncryption()
    bundle = pkcs12.serialize_key_and_certificates(b"", key, certificate, None, unlocked)
    (folder / "next.p12").write_bytes(bundle)
    (folder / "next.pem").write_bytes(certificate.public_bytes(serialization.Encoding.PEM))


@pytest.mark.parametrize(("version", "name"), STUDIES)
def test_a_stored_study_opens_whole(written_by, version, name):
    study = written_by(version) / name
    wanted, found = leaves(given_in(study)), leaves(plain(sidesxl.load_study(study)))
    assert {place: found.get(place) for place in wanted} == wanted


@pytest.mark.parametrize(("version", "name"), STUDIES)
def test_a_stored_study_gives_a_report(run, written_by, tmp_path, version, name):
    study = written_by(version) / name
    formats = "pdf,xlsx,json" if (version, study.name) == ("0.1.0", "study.xlsx") else "json"
    outcome = run("report", study, "-o", "out", "--formats", formats)
    assert outcome.status == 0, outcome.err
    result = json.loads((tmp_path / "out/report.json").read_bytes())
    given = given_in(study)["detectors"]
    assert {d["name"] for d in result["detectors"]} == {d["name"] for d in given}


@pytest.mark.parametrize("name", TENDERS)
def test_a_stored_tender_keeps_its_fingerprint_points_and_award(run, written_by, tmp_path, name):
    study = written_by("0.2.0") / "tenders" / name
    wanted = json.loads(study.with_name("awards.json").read_bytes())[study.stem]
    outcome = run("report", study, "-o", "out", "--formats", "json")
    assert outcome.status == 0, outcome.err
    tender = json.loads((tmp_path / "out/report.json").read_bytes())["tender"]
    assert (tender["fingerprint"], tender["award"]) == (wanted["fingerprint"], wanted["award"])
    keys = "present_value", "scores", "total", "rank"
    bids = {bid["name"]: {key: bid[key] for key in keys} for bid in tender["bids"]}
    assert leaves(bids) == pytest.approx(leaves(wanted["bids"]), abs=1e-6)


@pytest.mark.parametrize(("name", "pack"), TENDERS.items())
def test_a_stored_tender_publishes_the_same_rules(run, written_by, tmp_path, name, pack):
    folder = written_by("0.2.0") / "tenders"
    outcome = run("pack", folder / name, "-o", "out", "--formats", "html")
    assert outcome.status == 0, outcome.err
    published = (folder / pack / "rules.json").read_bytes()
    assert (tmp_path / "out/rules.json").read_bytes() == published
    assert hashlib.sha256(published).hexdigest() in outcome.out


@pytest.mark.parametrize("proof", ["forms", "published", "a pack nearby"])
def test_a_stored_pack_keeps_its_fingerprint_with_words_that_it_did_not_fix(
    run, written_by, tmp_path, proof
):
    shutil.copytree(written_by("0.2.0") / "tenders", tmp_path, dirs_exist_ok=True)
    study, wanted = tmp_path / "tender.toml", json.loads((tmp_path / "awards.json").read_bytes())
    text = study.read_text("utf-8").replace("trial = {", 'trial = { missed_words = ["Partial"],')
    if proof == "forms":
        shutil.rmtree(tmp_path / "pack")
    else:
        bids = text.split("[[detector]]")
        text = "[[detector]]".join(bid for bid in bids if "\nresponse =" not in bid)
    if proof == "published":
        text = text.replace("\n[tender]", '\n[tender]\npublished = "pack/rules.json"')
    study.write_text(text, "utf-8")
    for command, paper in (("report", "report.html"), ("letters", "Cedar/report.html")):
        outcome = run(command, study, "-o", command, "--formats", "html")
        assert outcome.status == 0, outcome.err
        page = unescape((tmp_path / command / paper).read_text("utf-8"))
        assert wanted["tender"]["fingerprint"] in page
        assert "did not fix the testers' own words for outcomes." in page
    study.write_text(text.replace("min_detection = 0.7", "min_detection = 0.6"), "utf-8")
    outcome = run("report", study, "-o", "changed", "--formats", "json")
    assert ("rules differ" in outcome.err) == (proof != "a pack nearby")
    assert "0.2.0" not in outcome.out


def test_stored_response_forms_are_still_read(written_by):
    folder = written_by("0.2.0") / "tenders"
    bids = {d.name: d for d in sidesxl.load_study(folder / "tender.toml").detectors}
    fingerprint = hashlib.sha256((folder / "pack/rules.json").read_bytes()).hexdigest()
    for name, prices, answers in [
        ("Alder", (90_000, 265_000, 0.03), [True, True]),
        ("Birch", (60_000, 170_000, 0.02), [True, True]),
        ("Damson", (150_000, 310_000, 0.04), [False, True]),
    ]:
        bid = bids[name]
        assert (bid.setup_cost, bid.annual_price, bid.price_escalation) == prices
        assert (list(bid.meets.values()), bid.fingerprint) == (answers, fingerprint)
    claimed = bids["Birch"].claimed
    assert (claimed.detection, claimed.false_alarms_per_day) == (0.98, 20)


@pytest.mark.parametrize("kind", ["unsigned", "signed"])
@pytest.mark.parametrize("version", RELEASES)
def test_a_stored_archive_verifies_and_takes_a_further_period(
    run, written_by, tmp_path, version, kind
):
    def verified(*options):
        outcome = run("verify", "archive", *options)
        assert outcome.status == 0, outcome.out + outcome.err
        return outcome.out

    shutil.copytree(written_by(version) / kind, tmp_path, dirs_exist_ok=True)
    trust, sign = [], []
    if kind == "signed":
        write_next_key(tmp_path)
        assert "which you trust" in verified("--trust", "certificate.pem")
        assert run("verify", "archive", "--trust", "next.pem").status == 3
        trust, sign = ["--trust", "certificate.pem", "--trust", "next.pem"], ["--sign", "next.p12"]
    assert verified().startswith("Verified 3 reports")
    assert "and from the raw files" in verified("--study", "study.toml", *trust)
    assert run("verify", "archive/2026-02/revision-1/report.pdf", *trust).status == 0

    before = snapshot(tmp_path / "archive")
    outcome = run(*arguments("2026-03", *sign))
    assert outcome.status in JUDGED, outcome.err
    assert "Kept" not in outcome.err
    assert verified("--study", "study.toml", *trust).startswith("Verified 4 reports")
    after = snapshot(tmp_path / "archive")
    assert [name for name in before if after[name] != before[name]] == ["archive.json"]


def test_the_change_of_method_is_marked_and_old_figures_are_not_pooled(run, released, tmp_path):
    shutil.copytree(released / "unsigned", tmp_path, dirs_exist_ok=True)
    run(*arguments("2026-03"))
    assert "Since 2026-02: The method changed" in first_page(tmp_path, "2026-03")
    policy = stored(tmp_path, "2026-03")["policy"]
    assert max(c["trials"] or 0 for c in policy["criteria"]) <= 24
    points = policy["trends"]["Suricata"]["max_false_alarms_per_day"]
    assert [point["value"] is None for point in points] == [True, True, False]
    assert run("summary", "archive", "-o", "out").out.startswith("Of 3 months")
    assert "counted in minutes" in run("verify", "archive", "--study", "study.toml").out


def test_a_period_of_0_2_0_that_is_audited_again_gets_no_revision(run, written_by, tmp_path):
    shutil.copytree(written_by("0.2.0") / "unsigned", tmp_path, dirs_exist_ok=True)
    before = snapshot(tmp_path / "archive")
    assert run(*arguments("2026-01..2026-02")).out.count("Nothing has changed") == 2
    assert snapshot(tmp_path / "archive") == before


def test_a_stored_period_stands_until_a_reason_is_given(run, released, tmp_path):
    shutil.copytree(released / "unsigned", tmp_path, dirs_exist_ok=True)
    before = snapshot(tmp_path / "archive")
    outcome = run(*arguments("2026-02"))
    assert (outcome.status, "judged by the earlier method" in outcome.out) == (0, True)
    assert snapshot(tmp_path / "archive") == before

    assert "Kept" not in run(*arguments("2026-02", "--reason", "Upgrade")).err
    revisions = stored(tmp_path, "2026-02")["audit"]["revisions"]
    assert [each["changed"] for each in revisions] == [[], ["evidence"], ["method"]]
    after = snapshot(tmp_path / "archive")
    assert all(after[name] == before[name] for name in before if "revision-" in name)
    assert before.keys() < after.keys()
    assert run("verify", "archive", "--study", "study.toml").status == 0


@pytest.mark.parametrize(
    ("version", "kind", "file", "old", "new", "complaint"),
    [
        *((v, "unsigned", "study.toml", "= 0.6", "= 0.7", "the limits differ") for v in RELEASES),
        *(
            (v, "unsigned", "raw/attacks-2026-01.csv", "scan", "worm", "has changed since")
            for v in RELEASES
        ),
        ("0.1.0", "signed", "study.toml", '"Noise"', '"Noise", "Real"', "other counts for Tickets"),
        ("0.2.0", "signed", "study.toml", '"Noise"', '"Noise", "Real"', "other counts"),
    ],
)
def test_a_stored_archive_is_held_against_its_study(
    run, written_by, tmp_path, version, kind, file, old, new, complaint
):
    shutil.copytree(written_by(version) / kind, tmp_path, dirs_exist_ok=True)
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    outcome = run("verify", "archive", "--study", "study.toml")
    assert (outcome.status, complaint in outcome.out) == (3, True)


def test_stored_templates_that_use_the_document_render(run, written_by, tmp_path):
    study = written_by("0.2.0") / "studies/study.toml"
    outcome = run("report", study, "-o", "out", "--formats", "html")
    assert outcome.status == 0, outcome.err
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    marks = [
        "--accent: #7a1f3d",
        "Stored masthead of Synthetic Müller &amp; Co",
        "Our procurement rules apply to Every kind of evidence (synthetic).",
        "[method: Method]",
    ]
    assert [mark for mark in marks if mark not in page] == []
    kept_blocks = page.partition("rules apply to")[2].partition("<p>Our stored outline")[0]
    assert kept_blocks.partition("</p>")[2].strip()


@pytest.mark.parametrize("folder", ["house-style", "whole-copy"])
def test_a_stored_template_folder_restyles_a_report_or_says_what_to_do(
    run, released, tmp_path, folder
):
    ours = shutil.copytree(released / "studies" / folder, tmp_path / "ours")
    options = "-o", "out", "--formats", "html", "--templates", ours
    marks = ["--accent: #7a1f3d", "Stored masthead of Synthetic Müller &amp; Co"]
    if folder == "whole-copy":
        outcome = run("report", released / "studies/study.toml", *options)
        follow_the_upgrade_step(outcome, ours)
        marks = ["Typed points"]
    outcome = run("report", released / "studies/study.toml", *options)
    assert outcome.status == 0, outcome.err
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert [mark for mark in marks if mark not in page] == []


@pytest.mark.parametrize(
    ("folder", "mark"), [("house-style", "Stored masthead"), ("whole-copy", "March 2026")]
)
def test_a_stored_template_folder_restyles_an_audit_or_says_what_to_do(
    run, released, tmp_path, folder, mark
):
    shutil.copytree(released / "unsigned", tmp_path, dirs_exist_ok=True)
    ours = shutil.copytree(released / "studies" / folder, tmp_path / "ours")
    with (tmp_path / "study.toml").open("a") as study:
        study.write('[report]\ntemplates = "ours"\n')
    if folder == "whole-copy":
        follow_the_upgrade_step(run(*arguments("2026-03", "--formats", "html")), ours)
        assert not (tmp_path / "archive/2026-03").exists()
    outcome = run(*arguments("2026-03", "--formats", "html"))
    assert outcome.status in JUDGED, outcome.err
    assert mark in (tmp_path / "archive/2026-03/report.html").read_text(encoding="utf-8")


def follow_the_upgrade_step(refusal, folder):
    assert refusal.status == 2
    assert "0.1.0, keep only custom.css and masthead.html" in " ".join(refusal.err.split())
    for path in list(folder.iterdir()):
        if path.name not in ("custom.css", "masthead.html"):
            path.unlink()
