"""What a log says of blocks and severities without being asked."""

import json

import pytest

from sidesxl import InputError
from sidesxl.model.period import Period, for_period
from sidesxl.pipeline import evaluate, load_study
from sidesxl.present.caveats import caveats

from logs import BANK, DAY, HOUR, alerts_in, as_csv, at, eve, trail_of
from studies import write_study, write_table

TIME, RULE = "03/14/2025-09:26:53.000000", "[1:7:1] Probe"
PACKET = "[Priority: 2] {TCP} 192.0.2.7:4 -> 192.0.2.10:22"
CREATED = "2026-03-10T10:00:00Z"
WRITERS = {
    "suricata eve": lambda word: eve("09:00:00", alert={"signature_id": 1, "action": word}),
    "suricata fast": lambda word: f"{TIME}  [{word}] [**] {RULE} [**] {PACKET}\n",
    "suricata syslog": lambda word: f"Mar 14 09:26:53 h suricata[9]: [{word}] {RULE} {PACKET}\n",
    "snort fast": lambda word: f"{TIME} [{word}] [**] {RULE} [x] [**] {PACKET}\n",
    "snort csv": lambda word: f"{TIME}, 1, TCP, raw, 60, C2S, ::1:4, ::2:22, 1:7:1, {word}\n",
    "snort pfsense": lambda word: f'{TIME},1,7,1,"a",TCP,::1,4,::2,22,9,Misc,2,drop,{word}\n',
    "snort json": lambda word: json.dumps({"timestamp": TIME, "rule": "1:7:1", "action": word}),
    "table csv": lambda word: f"time,rule,Action\n{CREATED},a,{word}\n",
    "ocsf json": lambda word: json.dumps(
        {"class_uid": 2004, "time": CREATED, "finding_info.title": "a", "disposition_id": word}
    ),
    "crowdstrike json": lambda word: json.dumps(
        {"created_timestamp": CREATED, "name": "a", "pattern_disposition_description": word}
    ),
    "defender json": lambda word: json.dumps(
        {"createdDateTime": CREATED, "title": "a", "evidence": [{"detectionStatus": word}]}
    ),
    "elastic json": lambda word: json.dumps(
        {"@timestamp": CREATED, "kibana.alert.rule.name": "a", "message": word}
    ),
}
WOULD = (
    "Detection, process would have been killed if related prevention policy setting was enabled."
)


@pytest.mark.parametrize(
    ("form", "block", "no_block"),
    [
        ("suricata eve", "blocked", "allowed"),
        ("suricata fast", "Drop", "wDrop"),
        ("suricata syslog", "Drop", "wDrop"),
        ("snort fast", "force_block", "would_drop"),
        ("snort csv", "drop", "cant_drop"),
        ("snort pfsense", "Drop", "WDrop"),
        ("snort json", "reset", "would_reset"),
        ("table csv", "reset-both", "Would drop"),
        ("table csv", "Blocked", "Not blocked"),
        ("ocsf json", 6, 15),
        ("crowdstrike json", "Prevention, process killed.", WOULD),
        ("defender json", "prevented", "detected"),
        ("elastic json", "Malware Prevention Alert", "Malware Detection Alert"),
    ],
)
def test_a_block_is_told_from_what_would_have_been_one(tmp_path, form, block, no_block):
    def read(word):
        (tmp_path / "log").write_text(WRITERS[form](word))
        return alerts_in(tmp_path / "log", format=form.split()[0], year=2025, timezone="UTC")[1]

    assert read(block).alerts["blocked"].to_list() == [True]
    assert read(no_block).alerts.height == 1 and "blocked" not in read(no_block).alerts


@pytest.mark.parametrize(("keys", "alarms", "blocks"), [({}, 4, 2), ({"group_seconds": 60}, 2, 1)])
def test_blocks_reach_the_catches_and_the_false_alarms(tmp_path, keys, alarms, blocks):
    alerts = {
        "time": [HOUR + 5, 3 * HOUR + 5, DAY, DAY + 1, DAY + 2, 2 * DAY],
        "action": ["allowed", "blocked", "allowed", "blocked", "blocked", ""],
        "verdict": ["FP"] * 6,
    }
    windows = {"start": [HOUR, 3 * HOUR], "end": [HOUR + 60, 3 * HOUR + 60]}
    trail = trail_of(tmp_path, alerts, windows, days=3, disposition="verdict", **keys)
    assert trail.sightings.blocked.tolist() == [False, True]
    assert (trail.false_alarms.alarms.sum(), trail.false_alarms.blocks.sum()) == (alarms, blocks)


def perimeter(folder, verdicts=(), period=None, top=None, **keys):
    """In 14 days an IPS blocks its one test and 1,400 scans, and lets 14 false alarms pass."""
    write_table(folder / "t.csv", start=[at(HOUR)], end=[at(HOUR)], host=["lab"])
    times = [HOUR + 5, *(2 * HOUR + n * 850 for n in range(1414))]
    write_table(
        folder / "a.csv",
        time=[*map(at, times)],
        host=["lab"] + ["web"] * 1414,
        action=["drop"] + ["pass" if n % 101 == 100 else "drop" for n in range(1414)],
        verdict=["", *verdicts] + [""] * (1414 - len(verdicts)),
    )
    alerts = {"file": "a.csv", "format": "table", "disposition": "verdict"} | keys
    truth = {"windows": "t.csv", "start": at(0), "end": at(14 * DAY)}
    costs = BANK | {"false_block_cost": 500, "contract_years": 1}
    ips = {"IPS": {"alerts": alerts, "annual_price": 0}}
    study = load_study(write_study(folder, ips, costs, truth=truth, **top or {}))
    return evaluate(for_period(study, Period.named(period)) if period else study)


@pytest.mark.parametrize(
    ("verdicts", "keys", "alarms", "blocks", "unjudged"),
    [
        ((), {}, 1414, None, "1,400"),
        (("FP", "benign", "TP", "unknown"), {}, 1413, 2, "1,397"),
        ((), {"false_blocks": 0}, 14, 0, None),
        ((), {"false_blocks": 3}, 17, 3, None),
        (("FP", "FP"), {"false_blocks": 3}, 17, 3, None),
        (("FP", "FP"), {"false_blocks": 1}, 16, 2, None),
        ((), {"false_blocks": 0, "period": "2026-03"}, 1414, None, "1,400"),
    ],
)
def test_a_block_is_false_only_if_somebody_says_so(
    tmp_path, verdicts, keys, alarms, blocks, unjudged
):
    result = perimeter(tmp_path, verdicts, **keys)
    found = result.detectors[0]
    assert (found.counts["fp"], found.counts["false_blocks"]) == (alarms, blocks)
    by_hand = 500 * (blocks or 0) * 365 / 14
    assert found.standing.money.false_blocks == pytest.approx(by_hand, rel=0.01)
    said = [line for line in caveats(result) if "nobody has said" in line]
    assert [f"{unjudged} times" in line for line in said] == [True] * bool(unjudged)


def test_a_tender_does_not_score_blocks_that_nobody_judged(tmp_path):
    harm = {"name": "Harm", "weight": 100, "measure": "false_blocks_per_day", "worst": 2, "best": 0}
    with pytest.raises(InputError, match=r"1,400 blocks outside the tests.*Give false_blocks"):
        perimeter(tmp_path, top={"tender": {"price_weight": 0, "criterion": [harm]}})


def test_a_block_that_comes_every_day_is_luck_at_any_threshold(tmp_path):
    alerts = {
        "time": [day * DAY + HOUR for day in range(9)],
        "level": [1] * 9,
        "action": ["drop"] * 9,
    }
    keys = {"severity": "level", "higher_is_attack": True}
    trail = trail_of(tmp_path, alerts, {"start": [HOUR], "end": [HOUR + 60]}, days=9, **keys)
    assert len(trail.controls.score) and (trail.controls.score > 4).all()


def swamped(folder, severity, sensor=False, **top):
    """Over 14 days, 350 false alarms a day of which 35 are high; 37 of 40 caught, 34 as high."""
    starts = [3 * HOUR + n * 8 * HOUR for n in range(40)]
    hosts = [f"lab{n}" for n in range(40)]
    write_table(folder / "t.csv", start=[*map(at, starts)], end=[*map(at, starts)], host=hosts)
    rows = [(n * DAY / 350, "pc", n % 10 == 0) for n in range(14 * 350)]
    rows += [(starts[n] + 60, hosts[n], n < 34) for n in range(37)]
    keys = ("timestamp", "dest_ip", "alert.severity") if sensor else ("time", "host", "Severity")
    log = [
        dict(
            zip(keys, (at(time), host, severity[is_high]), strict=True), **{"alert.signature": "a"}
        )
        for time, host, is_high in rows
    ]
    (folder / "a.csv").write_text(as_csv(log))
    costs = {"attacks_per_year": 2, "miss_cost": 2_600_000, "minutes_per_alert": 15}
    costs |= {"analyst_hourly_cost": 70, "analyst_hours_per_day": 32}
    alerts = {"file": "a.csv", "format": "suricata" if sensor else "table"}
    truth = {"windows": "t.csv", "start": at(0), "end": at(14 * DAY)}
    detectors = {"Crux": {"alerts": alerts, "annual_price": 400_000}}
    return load_study(write_study(folder, detectors, costs, truth=truth, **top))


@pytest.mark.parametrize(
    ("severity", "sensor", "threshold"), [(("low", "high"), False, 3), ((3, 1), True, 1)]
)
def test_swamped_analysts_read_the_most_severe(tmp_path, severity, sensor, threshold):
    found = evaluate(swamped(tmp_path, severity, sensor)).detectors[0]
    assert (found.recommended.threshold, found.counts["tp"]) == (threshold, 34)
    by_hand = 400_000 + 2 * 2_600_000 * 6 / 40 + 365 * 35 * 17.5
    assert found.recommended.annual_cost == pytest.approx(by_hand, rel=0.01)


@pytest.mark.parametrize("severity", [(3, 1), ("low", "P1"), ("", ""), ("high", "high")])
def test_severities_that_cannot_be_ranked_leave_every_alert_counted(tmp_path, severity):
    assert evaluate(swamped(tmp_path, severity)).detectors[0].counts["tp"] == 37


def test_an_audit_counts_every_alert(tmp_path):
    study = for_period(swamped(tmp_path, ("low", "high")), Period.named("2026-03"))
    assert evaluate(study).detectors[0].counts["tp"] == 37
