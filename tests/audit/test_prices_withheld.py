"""No file of an audit holds what a buyer pays or what a vendor claims."""

import json

import pytest

from audits import ENVIRONMENT, arguments, leave_pages_blank, snapshot, stored, write_log
from parts import found_in, parts_in

STUDY = """{environment}contract_years = 3
events_per_day = 100000
{sections}
[truth]
windows = "tests-{{period}}.csv"
[policy]
min_detection = 0.6
max_annual_cost = 2000000
[[detector]]
name = "SIEM"
alerts = {{ file = "alerts-{{period}}.csv", format = "table" }}
{siem}
[[detector]]
name = "Trial"
trial = {{ caught = 36, tried = 40, false_alarms = 280, days = 28 }}
{trial}
[[detector]]
name = "Brochure"
{brochure}
"""
PRICED = {
    "siem": "annual_price = 738291\nsetup_cost = 649157\nprice_escalation = 0.0431977\n"
    "incumbent = true",
    "trial": "annual_price = 582713\n"
    "claimed = { detection = 0.9731457, false_alarms_per_day = 3.918273 }",
    "brochure": "annual_price = 467319\nrates = { alpha = 0.0000271829, gamma = 0.1357913 }",
}
TENDER = """
[ranges]
miss_cost = [314159, 2718281]
[tender]
name = "zq7 tender"
buyer = "zq7 buyer"
max_price = 9182736
price_weight = 40
[[tender.criterion]]
name = "zq7 support"
weight = 60
out_of = 5
"""
PLAIN = {"siem": "", "trial": "", "brochure": "rates = { alpha = 0.00001, gamma = 0.5 }"}
SECRETS = (
    *("738291", "649157", "0431977", "582713", "9731457", "918273", "467319", "271829"),
    *("1357913", "314159", "2718281", "zq7"),
)


def write_study(folder, keys, sections=""):
    write_log(folder, "2026-01")
    text = STUDY.format(environment=ENVIRONMENT, sections=sections, **keys)
    (folder / "study.toml").write_text(text)


def write_tender(folder):
    bids = {name: f'{keys}\nmarks = {{ "zq7 support" = 3 }}' for name, keys in PRICED.items()}
    write_study(folder, bids, TENDER)


def test_no_part_of_an_archive_holds_a_price_a_claim_or_a_tenders_key(run, tmp_path):
    write_tender(tmp_path)
    outcome = run(*arguments("2026-01", "--formats", "html,xlsx"))
    assert outcome.status == 4, outcome.err
    parts = parts_in(tmp_path / "archive")
    assert found_in(parts, ["2000000"])  # The search does find a figure that a limit needs.
    assert found_in(parts, SECRETS) == []
    assert run("verify", "archive", "--study", "study.toml").status == 0


def test_no_archived_figure_follows_from_them(run, tmp_path, monkeypatch):
    """A total or a saving would give a price away as surely as the price itself."""

    def archived(name):
        assert run(*arguments("2026-01", archive=name)).status == 4
        files = (tmp_path / name / "2026-01/revision-1").glob("*.json")
        found = {path.name: json.loads(path.read_bytes()) for path in files}
        # The study's own size and hash are printed.
        del found["evidence.json"]["files"][0], found["report.json"]["inputs"][0]
        return found

    leave_pages_blank(monkeypatch)
    write_tender(tmp_path)
    priced = archived("priced")
    write_study(tmp_path, PLAIN)
    assert priced == archived("plain")
    assert priced["report.json"]["detectors"][1]["recommended"]["gamma"] == pytest.approx(0.1)


@pytest.mark.parametrize(
    "claim",
    [
        "rates = { alpha = 0.00001, gamma = 0.1357913 }",
        'curve = { form = "weibull", a = 0.1357913, b = 60, c = 0.6 }',
        "points = { alpha = [0.00001, 0.02], detection = [0.1357913, 0.85] }",
    ],
)
def test_a_report_that_kept_a_claim_still_stands(run, tmp_path, monkeypatch, claim):
    leave_pages_blank(monkeypatch)
    write_study(tmp_path, PRICED | {"brochure": claim})
    with monkeypatch.context() as as_in_0_2_0:
        as_in_0_2_0.setattr("sidesxl.audit.privacy.without_claims", lambda keys: keys)
        run(*arguments("2026-01"))
    before = snapshot(tmp_path / "archive")
    assert b"1357913" in (tmp_path / "archive/2026-01/revision-1/study.json").read_bytes()
    assert "Nothing has changed" in run(*arguments("2026-01")).out
    assert snapshot(tmp_path / "archive") == before
    assert run("verify", "archive", "--study", "study.toml").status == 0

    run(*arguments("2026-01", archive="new"))
    assert not any(b"1357913" in content for content in snapshot(tmp_path / "new").values())


def test_a_new_price_is_no_revision(run, tmp_path, monkeypatch):
    leave_pages_blank(monkeypatch)
    write_study(tmp_path, PLAIN)
    run(*arguments("2026-01"))
    write_study(tmp_path, PRICED)
    assert "Nothing has changed" in run(*arguments("2026-01")).out
    assert stored(tmp_path, "2026-01")["audit"]["revision"] == 1
