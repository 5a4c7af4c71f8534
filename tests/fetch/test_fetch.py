"""`sidesxl fetch` against stand-ins for each system."""

import hashlib
import json
from base64 import b64encode
from types import SimpleNamespace

import pytest
import trustme

from sidesxl.audit.archive.folders import OUTBOX
from sidesxl.fetch import systems
from sidesxl.fetch.sign_in import secret_variable

import stand_ins
from stand_ins import SECRET, TOKEN, serving
from studies import BANK, write_study

MICROSOFT = {"tenant": "tenant-1", "client_id": "app-1"}
KEYS = {
    "opensearch": {"index": "wazuh-alerts-*", "username": "reader"},
    "elastic": {},
    "splunk": {},
    "sentinel": MICROSOFT | {"workspace": "space-1"},
    "defender": MICROSOFT,
}
EXPORT = "siem/alerts-2026-11.ndjson"
FETCH = ("fetch", "study.toml", "--period", "2026-11")


@pytest.fixture(autouse=True)
def _small_pages_and_secrets(monkeypatch):
    monkeypatch.setattr(systems, "PAGE", 20)
    monkeypatch.setenv("SIDESXL_SECRET_127_0_0_1", SECRET)
    monkeypatch.setenv("SIDESXL_SECRET_APP__1", SECRET)


def study_of(folder, system, url, file="siem/alerts-{period}.ndjson", **keys):
    (folder / "tests.csv").write_text("name,start,end\nOne,2026-11-05T10:00Z,2026-11-05T10:05Z\n")
    alerts = {"file": file, "format": "wazuh" if system == "opensearch" else system}
    detector = {"alerts": alerts, "fetch": {"system": system, "url": url} | KEYS[system] | keys}
    top = {"truth": {"windows": "tests.csv"}, "policy": {"max_false_alarms_per_day": 50}}
    write_study(folder, {"SIEM": detector}, BANK, **top)


def all_text(folder, outcome):
    files = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    return b"".join(files).decode("latin-1") + outcome.out + outcome.err


@pytest.mark.parametrize(
    ("system", "alerts", "authorization"),
    [
        ("opensearch", 90, "Basic " + b64encode(f"reader:{SECRET}".encode()).decode()),
        ("elastic", 93, f"ApiKey {SECRET}"),
        ("splunk", 93, f"Bearer {SECRET}"),
        ("sentinel", 93, f"Bearer {TOKEN}"),
        ("defender", 93, f"Bearer {TOKEN}"),
    ],
)
def test_a_month_is_fetched_whole_and_then_read(run, tmp_path, system, alerts, authorization):
    with serving(getattr(stand_ins, system)) as server:
        study_of(tmp_path, system, server.url)
        outcome = run(*FETCH)
        assert (outcome.status, f"Fetched {alerts} alerts" in outcome.out) == (0, True), outcome.err
        assert server.requests[-1].authorization == authorization
        asked = len(server.requests)
        assert "is there already" in run(*FETCH).out
        report = run(
            "report", "study.toml", "-o", "out", "--period", "2026-11", "--formats", "json"
        )
        assert (report.status, len(server.requests)) == (0, asked), report.err

    content = (tmp_path / EXPORT).read_bytes()
    receipt = json.loads((tmp_path / f"{EXPORT}.receipt").read_bytes())
    assert len(set(content.splitlines())) == receipt["counted"] == receipt["alerts"] == alerts
    assert receipt["sha256"] == hashlib.sha256(content).hexdigest()
    assert "2026-11-01T00:00:00Z" in str(receipt["query"]) or "1793491200" in str(receipt["query"])
    counts = json.loads((tmp_path / "out/report.json").read_bytes())["detectors"][0]["counts"]
    assert (counts["tp"], counts["fp"]) == (1, 89)
    assert not [secret for secret in (SECRET, TOKEN) if secret in all_text(tmp_path, outcome)]


def set_at(answer, path, value):
    for key in path[:-1]:
        answer = answer[key]
    answer[path[-1]] = value


@pytest.mark.parametrize(
    ("system", "number", "path", "value", "words"),
    [
        ("opensearch", 0, ["fields"], {}, "has no field @timestamp"),
        ("opensearch", 1, ["timed_out"], True, "only part"),
        ("opensearch", 3, ["_shards", "failed"], 1, "only part"),
        ("elastic", 1, ["_clusters"], {"skipped": 1}, "only part"),
        ("opensearch", 3, ["hits", "hits"], [], "counted 90 alerts, but sent 40"),
        ("opensearch", 1, ["hits"], {}, "did not answer as opensearch does"),
        ("opensearch", 1, ["hits"], [], "did not answer in the JSON of its API"),
        ("opensearch", 3, ["hits", "hits", 0], {}, "did not answer in the JSON of its API"),
        ("splunk", 2, ["entry", 0, "content", "isFinalized"], True, "stopped before its end"),
        ("splunk", 2, ["entry", 0, "content", "messages", 0, "type"], "WARN", "only part"),
        ("splunk", 4, ["results"], [], "counted 93 alerts, but sent 17"),
        ("sentinel", 3, ["error"], {"code": "PartialError"}, "PartialError"),
        ("sentinel", 3, ["tables", 0, "rows"], [], "counted 93 alerts"),
        ("defender", 2, ["@odata.nextLink"], None, "counted 93 alerts, but sent 50"),
        ("defender", 2, ["value", 0, "id"], "id-6", "pages shifted"),
    ],
)
def test_a_partial_answer_stores_nothing(run, tmp_path, system, number, path, value, words):
    def meddle(request, answer):
        if answer and request.number == number:
            set_at(answer, path, value)

    with serving(getattr(stand_ins, system), meddle) as server:
        study_of(tmp_path, system, server.url)
        outcome = run(*FETCH)
    assert (outcome.status, words in outcome.err) == (1, True), outcome.err
    assert list((tmp_path / "siem").iterdir()) == []


def test_an_alert_that_the_server_spreads_over_lines_is_stored_on_one(run, tmp_path):
    log = 'Zoë said "no",\n  twice'

    def meddle(request, answer):
        if answer and "hits" in answer:
            for hit in answer["hits"]["hits"]:
                hit["_source"]["full_log"] = log
            return 200, {}, json.dumps(answer, indent=2).replace("\n", "\r\n")
        return None

    with serving(stand_ins.opensearch, meddle) as server:
        study_of(tmp_path, "opensearch", server.url)
        run(*FETCH)
    lines = (tmp_path / EXPORT).read_bytes().splitlines()
    assert [json.loads(line)["full_log"] for line in lines] == [log] * 90


def test_it_waits_when_throttled_and_gives_up_in_the_end(run, tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr("sidesxl.fetch.connection.time.sleep", waits.append)
    busy = {2: (429, {"Retry-After": 7}, ""), 3: (503, {}, "")}
    with serving(stand_ins.opensearch, lambda request, _: busy.get(request.number)) as server:
        study_of(tmp_path, "opensearch", server.url)
        assert (run(*FETCH).status, waits) == (0, [7, 4])
    with serving(stand_ins.opensearch, lambda *_: (429, {}, "Slow down")) as server:
        study_of(tmp_path, "opensearch", server.url, file="other-{period}.json")
        assert "429 Too Many Requests. Slow down" in run(*FETCH).err
        assert len(server.requests) == 7


@pytest.mark.parametrize("by_link", [True, False])
def test_no_secret_goes_to_another_server(run, tmp_path, by_link):
    with serving(stand_ins.defender) as other:

        def meddle(request, answer):
            if answer and "value" in answer and by_link:
                answer["@odata.nextLink"] = f"{other.url}/next"
            return None if by_link else (307, {"Location": other.url}, "")

        with serving(stand_ins.defender, meddle) as server:
            study_of(tmp_path, "defender", server.url)
            outcome = run(*FETCH)
    assert (outcome.status, other.requests) == (1, [])
    assert ("pointed to another server" if by_link else "Redirects are not followed") in outcome.err


def test_a_secret_belongs_to_one_host(run, tmp_path):
    with serving(stand_ins.elastic) as server:
        study_of(tmp_path, "elastic", server.url.replace("127.0.0.1", "localhost"))
        assert run(*FETCH).status == 0
    assert {request.authorization for request in server.requests} == {None}
    hosts = ["siem.a-b.example", "siem-a.b.example", "siem.a.b.example", "siem.a_b.example"]
    assert len(set(map(secret_variable, hosts))) == 4


@pytest.mark.parametrize(
    ("status", "words"), [(401, "SIDESXL_SECRET_127_0_0_1"), (400, "bad … key")]
)
def test_a_refusal_never_repeats_the_secret(run, tmp_path, status, words):
    with serving(stand_ins.elastic, lambda *_: (status, {}, f"bad {SECRET} key\x1b[2J")) as server:
        study_of(tmp_path, "elastic", server.url)
        outcome = run(*FETCH)
    assert words in outcome.err and SECRET not in outcome.err and "\x1b" not in outcome.err


def test_the_certificate_is_verified(run, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ours.pem")
    with serving(stand_ins.elastic, authority=authority) as server:
        study_of(tmp_path, "elastic", server.url)
        assert ("give ca_file" in run(*FETCH).err, server.requests) == (True, [])
        study_of(tmp_path, "elastic", server.url, ca_file="ours.pem")
        assert run(*FETCH).status == 0


@pytest.mark.parametrize(
    ("system", "url", "keys", "period", "words"),
    [
        ("elastic", "http://siem.invalid", {}, "2026-11", "must start with https"),
        ("elastic", f"https://me:{TOKEN}@siem.invalid", {}, "2026-11", "no user name or password"),
        ("opensearch", "https://siem.invalid", {"index": ""}, "2026-11", "opensearch needs it"),
        ("defender", "https://siem.invalid", {}, "2026-11", "url must be left out"),
        ("elastic", "https://siem.invalid", {"file": "all.ndjson"}, "2026-11", "{period} in it"),
        ("elastic", "https://siem.invalid", {}, "2199-01", "has not ended"),
    ],
)
def test_bad_keys_are_refused_before_any_request(run, tmp_path, system, url, keys, period, words):
    study_of(tmp_path, system, url, **keys)
    outcome = run("fetch", "study.toml", "--period", period)
    assert (outcome.status, words in outcome.err, TOKEN in outcome.err) == (2, True, False)


AUDIT = ("audit", "study.toml", "--archive", "archive", "--period", "2026-11")


def test_an_audit_fetches_what_is_missing_and_records_how(run, tmp_path):
    with serving(stand_ins.opensearch) as server:
        study_of(tmp_path, "opensearch", server.url, query="agent.name:planted-host")
        assert run(*FETCH).status == 0
        (tmp_path / EXPORT).write_text("{}")
        assert "has changed since it was fetched" in run(*AUDIT).err
        (tmp_path / EXPORT).unlink()
        outcome = run(*AUDIT, "--formats", "html")
        assert (outcome.status, "Fetched 90 alerts" in outcome.out) == (0, True), outcome.err
        assert run("verify", "archive", "--study", "study.toml").status == 0
        asked = len(server.requests)
        (tmp_path / EXPORT).unlink()
        assert ("stands" in run(*AUDIT).out, len(server.requests)) == (True, asked)
    stored = all_text(tmp_path / "archive/2026-11", SimpleNamespace(out="", err=""))
    assert "It holds 90 alerts, and the server counted 90" in stored
    assert not [
        word for word in ("planted", "127.0.0.1", "wazuh-alerts", 'reader"') if word in stored
    ]


@pytest.mark.parametrize("webhook", ["teams", "slack"])
def test_a_webhook_hears_the_status_once(run, tmp_path, monkeypatch, webhook):
    def refuse_the_first(request, _):
        return (500, {}, f"no {request.path}") if request.number < 1 else (202, {}, "")

    with serving(stand_ins.elastic) as siem, serving(None, refuse_the_first) as chat:
        study_of(tmp_path, "elastic", siem.url)
        study = tmp_path / "study.toml"
        study.write_text(
            f'title = "<!channel> [x](y)"\ndelivery.webhook = "{webhook}"\n{study.read_text()}'
        )
        monkeypatch.setenv("SIDESXL_WEBHOOK_URL", f"{chat.url}/hooks/{TOKEN}?sig=planted-signature")
        failed = run(*AUDIT)
        assert (failed.status, "could not be posted" in failed.err) == (1, True)
        assert "planted" not in all_text(tmp_path, failed)
        assert ["Posted 2026-11-r1" in run(*AUDIT).out for _ in range(2)] == [True, False]
    _, posted = chat.requests
    assert (posted.path, posted.query) == (f"/hooks/{TOKEN}", {"sig": "planted-signature"})
    if webhook == "slack":
        assert "<" not in posted.json["text"]
        texts = [block["text"] for block in posted.json["blocks"]]
    else:
        texts = [block["inlines"][0] for block in posted.json["attachments"][0]["content"]["body"]]
    assert {text["type"] for text in texts} <= {"plain_text", "TextRun"}
    digest = hashlib.sha256((tmp_path / "archive/2026-11/report.pdf").read_bytes()).hexdigest()
    assert (texts[0]["text"], texts[-1]["text"]) == (
        "Pass: <!channel> [x](y), 2026-11",
        f"SHA-256: {digest}",
    )
    assert list(tmp_path.glob(f"archive/{OUTBOX}/*")) == []
