"""Logs and tables as they are really saved: the right answer, or an error that names the cause."""

import json

import pytest
import xlsxwriter

from sidesxl.errors import InputError
from sidesxl.readers.table import stream

from logs import BANK, alerts_in, as_lines, nested, notes, tally
from studies import scores

CLOCKS = ("10:10:30", "10:25:10", "10:40:30")
SOURCE, VICTIM = "198.51.100.7", "192.0.2.10"
ENDS = f"{SOURCE}:40000 -> {VICTIM}:22"
EVE = [
    {"timestamp": f"2026-03-10T{clock}.000100+0000", "event_type": "alert"}
    | {"src_ip": SOURCE, "dest_ip": VICTIM, "alert": {"signature_id": 7, "severity": 2}}
    for clock in CLOCKS
]
ECS = [
    {"@timestamp": f"2026-03-10T{clock}Z", "event.kind": "alert", "rule.id": "7"}
    | {"source.ip": SOURCE, "destination.ip": VICTIM}
    for clock in CLOCKS
]
WAZUH = [
    {"timestamp": f"2026-03-10T{clock}.000+0000", "rule.id": "7", "rule.level": 9}
    | {"agent.name": "ws01", "data.win.eventdata.ipAddress": SOURCE}
    for clock in CLOCKS
]
SURICATA, TABLE = {"format": "suricata"}, {"timezone": "UTC"}
SNORT = {"format": "snort", "year": 2026, "timezone": "UTC", "severity": True}


def each(line):
    return "".join(line.replace("CLOCK", clock) + "\n" for clock in CLOCKS)


def prefixed(prefix, text):
    return "".join(prefix + line for line in text.splitlines(keepends=True))


FAST = each(f"03/10-CLOCK.000100  [**] [1:7:1] Probe [**] [Priority: 2] {{TCP}} {ENDS}")
FULL = each(
    "[**] [1:7:1] Probe [**]\n[Classification: Misc] [Priority: 2] \n"
    f"03/10-CLOCK.000100 {ENDS}\nTCP TTL:64 TOS:0x0\n[Xref => cve 1]\n"
)
SYSLOG = "Mar 10 10:00:00 fw1 ids[411]: "
LOGS = {
    "array": (json.dumps(EVE, indent=2), SURICATA),
    "array on one line": (json.dumps(EVE), SURICATA),
    "indented records": ("".join(json.dumps(r, indent=2) + "\n" for r in EVE), SURICATA),
    "wrapped": (json.dumps({"count": 3, "data": {"items": EVE}}), SURICATA),
    "zeros after rotation": ("\0" * 300_000 + as_lines(EVE), SURICATA),
    "syslog": (prefixed(SYSLOG, "started\n" + as_lines(EVE)), SURICATA),
    "drop repeats the alert": (as_lines([*EVE, EVE[1] | {"event_type": "drop"}]), SURICATA),
    "zone as Windows names it": (
        as_lines(EVE).replace("T10:", "T06:").replace("+0000", "Eastern Daylight Time"),
        SURICATA | {"timezone": "America/New_York"},
    ),
    "ecs": (as_lines(map(nested, ECS)), SURICATA),
    "ecs dotted": (as_lines(ECS), SURICATA),
    "ecs as a table": (as_lines(map(nested, ECS)), {"rule": "rule.id"}),
    "wazuh indexer": (as_lines({"_source": nested(r)} for r in WAZUH), {"format": "wazuh"}),
    "wazuh 5": (
        as_lines(nested(r | {"wazuh.rule.id": "7", "wazuh.rule.level": "high"}) for r in ECS),
        {"format": "wazuh", "severity": True},
    ),
    "wazuh event time": (
        as_lines(
            nested(r | {"timestamp": "2026-03-10T10:55:00Z", "data.at": r["timestamp"]})
            for r in WAZUH
        ),
        {"format": "wazuh", "time": "data.at"},
    ),
    "fast through syslog": (prefixed(SYSLOG, FAST), SNORT),
    "snort's own syslog": (
        each(
            "Mar 10 CLOCK fw1 snort[4]: [1:7:1] Probe [Classification: Misc] [Priority: 2] "
            f"{{TCP}} {ENDS}"
        ),
        SNORT,
    ),
    "full": (FULL, SNORT),
    "no IP header": (
        FAST.replace(f"[Priority: 2] {{TCP}} {ENDS}\n03/10-10:40", "\n03/10-10:40"),
        SNORT | {"severity": False},
    ),
    "pfSense": (
        each(
            "03/10/26-CLOCK.000100 "
            f',1,7,1,"Probe",TCP,{SOURCE},4,{VICTIM},22,111,Misc,2,alert,Allow'
        ),
        SNORT,
    ),
    "date and time": ("Date,Time,Host\n" + each("10 Mar 2026,CLOCK,WS01"), TABLE),
    "the rows' zone": (
        "_time,host\n" + each("2026-03-10 CLOCK CET,ws01").replace(" 10:", " 11:"),
        TABLE,
    ),
    "empty severity": (
        "time,host,severity\n" + each("2026-03-10 CLOCK,ws01,high").replace("high", "", 1),
        TABLE | {"severity": True, "higher_is_attack": True},
    ),
}


@pytest.mark.parametrize("name", LOGS)
def test_two_caught_and_one_false_alarm(judged, name):
    log, keys = LOGS[name]
    assert tally(judged(log, **keys)) == (2, 0, 1)


@pytest.mark.parametrize("block", [40, 150, 400])
def test_a_full_alert_may_span_two_blocks(judged, monkeypatch, block):
    monkeypatch.setattr(stream, "BLOCK_BYTES", block)
    assert tally(judged(FULL, **SNORT)) == (2, 0, 1)


@pytest.mark.parametrize(("log", "keys"), [(as_lines(EVE), SURICATA), (FAST, SNORT)])
@pytest.mark.parametrize("place", [0, 1])
def test_a_few_damaged_lines_are_counted_and_many_are_refused(judged, log, keys, place):
    lines = log.splitlines(keepends=True)
    torn = lines[0][12:40] + "\n"
    result = judged("".join([*lines[:place], torn, *lines[place:]]), **keys)
    assert (tally(result), result.rows[-1].set_aside) == ((2, 0, 1), {"damaged": 1})
    assert "1 damaged line" in notes(result)["damaged_lines"]
    with pytest.raises(InputError, match=r"row 4: .* 3 of 6 lines cannot be read"):
        judged(log + torn * 3, **keys)


@pytest.mark.parametrize(
    ("log", "keys", "message"),
    [
        (as_lines([{"timestamp": "2026-03-10T10:10:30Z", "x": 1}]), SURICATA, "none of the keys"),
        (as_lines(EVE), {"format": "wazuh"}, "none of the keys"),
        (json.dumps(EVE, indent=1)[:-40], SURICATA, "cut short"),
        (SYSLOG + "started\n", SNORT, "none of the keys or lines"),
        (as_lines(EVE).replace("_ip", "_x"), SURICATA, "cannot be matched to the machines"),
        ("time,source\n" + each(f"2026-03-10 CLOCK,{SOURCE}"), TABLE, "only source addresses"),
        ("time,host\n" + each("2026-03-10 CLOCK CST,ws01"), TABLE, "'CST' is not a time of UTC"),
        ("time,host\n" + each("CLOCK,ws01"), TABLE, "has no date"),
    ],
    ids=range(8),
)
def test_what_would_read_as_nothing_caught_is_refused(judged, log, keys, message):
    with pytest.raises(InputError, match=message):
        judged(log, **keys)


def test_a_sensor_that_logged_flows_and_no_alert_may_have_its_alerts_switched_off(judged):
    flows = as_lines({"timestamp": r["timestamp"], "event_type": "flow"} for r in EVE)
    with pytest.raises(InputError, match=r"all its rows were passed over \(\d+ not an alert\)"):
        judged(flows, **SURICATA)
    assert "empty_log" in notes(judged("", **SURICATA))


@pytest.mark.parametrize(
    ("tests", "right"),
    [
        (
            "Attack,Start Time,End Time\na,2026-03-10 10:10,10:12\nb,2026-03-10 10:40,10:42",
            (2, 0, 1),
        ),
        ("Date,Start,End\n2026-03-10,10:10,10:12\n2026-03-09,23:50,00:10", (1, 0, 2)),
        (json.dumps([{"start": 1773137400, "end": 1773137520}], indent=2), (1, 0, 2)),
        (
            "start,end,Source IP,Destination IP\n2026-03-10 10:10,10:12,203.0.113.5,192.0.2.99",
            (0, 1, 2),
        ),
        (f"start,end,attacker,victim\n2026-03-10 10:10,10:12,{SOURCE},ws01", (1, 0, 2)),
    ],
    ids=range(5),
)
def test_tables_of_attacks(judged, tests, right):
    log = as_lines(nested(record | {"agent.ip": VICTIM}) for record in WAZUH)
    assert tally(judged(log, tests, TABLE, format="wazuh")) == right


def test_what_was_passed_over_is_named(judged):
    log = "time,rule,Detected time,host,Client IP\n" + each("2026-03-10 CLOCK, probe ,x,ws01,y")
    log = log.replace(" probe ", "probe", 2)
    tests = "start,end,victim,Kali IP\n2026-03-10 10:10,10:12,ws01,x\n2026-03-11 10:10,10:12,ws01,x"
    result = judged(log, tests, TABLE | {"tolerance_seconds": 300}, **TABLE)
    said = " ".join(note.message for note in result.detectors[0].warnings)
    for words in ("“Kali IP”", "“Detected time” and “Client IP”", "1 test ran outside the period"):
        assert words in said
    assert "tolerance_seconds has no effect in this study. Did you mean detect_within" in said
    assert [rule.rule for rule in result.detectors[0].noisy_rules] == ["probe"]


@pytest.mark.parametrize(
    ("tool", "line"),
    [
        (
            "suricata",
            "03/14/2025-09:26:53.000000  [**] [1:7:1] Ping [**] [Priority: 3] {IPv6-ICMP} "
            "2001:0db8:0000:0000:0000:0000:0000:0001:128 -> "
            "0000:0000:0000:0000:0000:0000:0000:0001:0",
        ),
        (
            "snort",
            "03/14-09:26:53.000000, 2, ICMP, raw, 84, C2S, 2001:db8::1:0, ::1:0, 1:7:1, allow",
        ),
    ],
    ids=range(2),
)
def test_a_pings_addresses(tmp_path, tool, line):
    (tmp_path / "log").write_text(line + "\n")
    rows, _ = alerts_in(tmp_path / "log", format=tool, year=2025, timezone="UTC")
    assert rows[0][2:] == ("2001:db8::1", None, "::1", None)


def unsw(port, start, label):
    ends = f"{SOURCE},{port},{VICTIM},22,tcp,FIN,5,"
    return f"{ends}{'0,' * 21}{start},{start + 5},{'0,' * 17},{label}\n"


@pytest.mark.parametrize(
    ("flows", "keys"),
    [
        (
            "Flow ID, Source IP, Source Port, Destination IP, Destination Port, Timestamp, "
            f"Flow Duration, Label\na,{SOURCE},4,{VICTIM},22,10/03/2026 10:10:27,5000000,Patator\n"
            f"b,{SOURCE},4,{VICTIM},22,10/03/2026 10:25:00,1000000,BENIGN\n",
            {"date_order": "day_first", "normal": ["BENIGN"]},
        ),
        (
            "StartTime,Dur,Proto,SrcAddr,Sport,Dir,DstAddr,Dport,Label\n"
            f"2026/03/10 10:10:27.000000,5.0,tcp,{SOURCE},4,   ->,{VICTIM},22,flow=Botnet\n"
            f"2026/03/10 10:25:00.000000,1.0,icmp,{SOURCE},0x0303,   ->,{VICTIM},0x1,flow=Normal\n",
            {"attack": ["flow=Botnet"]},
        ),
        (unsw(4, 1773137427, 1) + unsw(5, 1773138300, 0), {}),
    ],
    ids=["CICIDS", "CTU-13", "UNSW"],
)
def test_public_sets_of_flows(judge, tmp_path, flows, keys):
    (tmp_path / "flows.csv").write_text(flows)
    (tmp_path / "eve").write_text(as_lines(r | {"src_port": 4, "dest_port": 22} for r in EVE))
    truth = {"flows": "flows.csv"} | TABLE | keys
    result = judge({"d": {"alerts": {"file": "eve"} | SURICATA}}, truth=truth)
    assert (*tally(result), result.detectors[0].counts["tn"]) == (1, 0, 0, 1)


def test_zeeks_seconds_may_start_at_zero(judge, tmp_path):
    ends = {"id.orig_h": SOURCE, "id.orig_p": 4, "id.resp_h": VICTIM, "id.resp_p": 80}
    flows = ({"ts": ts, "duration": 2, "label": ts < 30} | ends for ts in (21.5, 40_000))
    (tmp_path / "conn").write_text(as_lines(flows))
    (tmp_path / "notice").write_text(as_lines([{"ts": 22.0, "note": "Probe"} | ends]))
    result = judge({"d": {"alerts": {"file": "notice", "format": "zeek"}}}, truth={"flows": "conn"})
    assert tally(result) == (1, 0, 0)


EVENTS = [f"{number % 2},0.{number}," for number in range(1, 41)]


@pytest.mark.parametrize("note", ['"', '"odd'])
def test_stray_quotes_swallow_no_rows(judge, tmp_path, note):
    rows = [row + (note if at in (3, 30) else "fine") for at, row in enumerate(EVENTS)]
    (tmp_path / "events.csv").write_text("\n".join(["label,score,note", *rows, ""]))
    with pytest.raises(InputError, match="row 5: has a quotation mark"):
        judge({"d": scores()})


def test_a_copy_is_read_once(judge, tmp_path):
    for name in ("g.csv", "g - Copy.csv"):
        (tmp_path / name).write_text("\n".join(["label,score,note", *EVENTS]))
    result = judge({"d": scores(file="g*.csv")})
    assert result.detectors[0].tested.attacks == 20
    assert [(account.file, account.used) for account in result.rows] == [
        ("g - Copy.csv", 0),
        ("g.csv", 40),
    ]


@pytest.mark.parametrize("placeholder", [0, "", 7])
def test_scores_that_a_script_left_uncalculated_are_calculated_or_refused(
    judge, tmp_path, placeholder
):
    def judged(formula):
        with xlsxwriter.Workbook(tmp_path / "events.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["label", "score"])
            for row in range(1, 9):
                sheet.write(row, 0, row % 2)
                sheet.write_formula(row, 1, formula.format(row + 1), value=placeholder)
        return judge({"d": scores(file="events.xlsx")})

    assert judged("=A{}/2").detectors[0].auc.value == 1
    with pytest.raises(
        InputError, match="Sheet1!B2: has no value that Excel stored, and uses MINE"
    ):
        judged("=IFERROR(MINE(A{}),0)")


@pytest.mark.parametrize("typed", ["5 Mar 2026", "March 5th, 2026", "05.03.2026"])
def test_a_date_as_people_type_it(judge, typed):
    trial = {"caught": 1, "tried": 2, "false_alarms": 1, "days": 1}
    result = judge({"d": {"trial": trial, "tested_on": typed}}, BANK)
    assert str(result.study.detectors[0].tested_on) == "2026-03-05 00:00:00"


@pytest.mark.parametrize(("second", "right"), [(VICTIM, (2, 0, 1)), ("192.0.2.99", (1, 1, 1))])
def test_a_target_ip_column_names_the_victim(judged, second, right):
    tests = (
        "name,start,end,Target IP\n"
        f"scan,2026-03-10T10:10:00Z,2026-03-10T10:12:00Z,{VICTIM}\n"
        f"brute,2026-03-10T10:40:00Z,2026-03-10T10:42:00Z,{second}\n"
    )
    assert tally(judged(as_lines(EVE), tests, **SURICATA)) == right
