"""A table as people save it gives the clean file's result, or a message that names the cause."""

import bz2
import gzip
import json
import lzma
import zipfile

import openpyxl
import polars as pl
import pytest

from sidesxl import InputError
from sidesxl.readers.table import stream

from books import libreoffice, needs_libreoffice
from studies import scores

ROWS = [("attack", 0.9), ("attack", 0.8), ("normal", 0.85), ("attack", 0.125), ("normal", 0.1)]
CLEAN = "label,score\n" + "".join(f"{label},{score}\n" for label, score in ROWS)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
EVEN = {"base_rate": 0.5, "cost_ratio": 2}


@pytest.fixture
def read(judge, tmp_path):
    def outcome(content=None, file="events.csv", **keys):
        if content is not None:
            (tmp_path / file).write_bytes(content.encode() if isinstance(content, str) else content)
        result = judge({"d": scores(file=file, **keys)}, EVEN)
        found = result.detectors[0]
        outcome.rows = result.rows
        return found.auc.value, found.recommended.threshold, found.counts

    return outcome


COUNTS = {"tp": 3, "fp": 1, "tn": 1, "fn": 0, "unclassified": 0}
RIGHT = (pytest.approx(4 / 6), 0.125, COUNTS | {"blocked": 0, "late": 0, "false_blocks": None})
SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "quoted decimal commas": "label,score\n"
    + "".join(f'{label},"{score}"\n'.replace(".", ",") for label, score in ROWS),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "Excel's sep line": "sep=;\n" + GERMAN,
    "percent signs": "label,score\n"
    + "".join(f"{label},{100 * score:g}%\n" for label, score in ROWS),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "a true minus sign": CLEAN.replace("0.1\n", "−0.1\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": ("Prüfung für Müller\n" + GERMAN).encode("cp1252"),
    "a title": "Bake-off, March\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,\n  \n"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n "),
    "capitals": CLEAN.upper(),
    "all quoted": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "a trailing separator": CLEAN.replace("\n", ",\n"),
    "headings repeated": CLEAN.replace("normal,0.85", "label,score\nnormal,0.85"),
    "a note on several lines": 'note,label,score\n"a\nb, c",' + "\n,".join(CLEAN.split()[1:]),
    "KDD's full stops": CLEAN.replace("normal", "normal.").replace("attack", " Attack "),
    "TRUE and BENIGN": CLEAN.replace("attack", "TRUE").replace("normal", "BENIGN"),
    "yes and no": CLEAN.replace("attack", "yes").replace("normal", "No"),
    "1.0 and 0.0": CLEAN.replace("attack", "1.0").replace("normal", "0.0"),
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("block", [1 << 20, 40])
def test_as_people_save_it(read, name, block, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK_BYTES", block)
    assert read(SAVED[name]) == RIGHT
    (account,) = read.rows
    assert (account.used, account.read) == (5, 5 + sum(account.set_aside.values()))


@pytest.mark.parametrize(("ending", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(read, ending, packer):
    packed = packer.compress(GERMAN.encode())
    assert read(packed, f"events.CSV.{ending}") == RIGHT
    with pytest.raises(InputError, match="cannot be read"):
        read(packed[:-12], f"events.CSV.{ending}")


def test_zip_and_glob(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "events.zip", "w") as archive:
        archive.writestr("events.csv", CLEAN)
    assert read(file="events.zip") == RIGHT
    lines = CLEAN.split()
    (tmp_path / "day-1.csv").write_text("\n".join(lines[:3]))
    (tmp_path / "day-2.csv").write_text(
        "\n".join([lines[0], *lines[3:]]).replace(",", ";").replace(".", ",")
    )
    assert read(file="day-*.csv") == RIGHT
    assert [account.used for account in read.rows] == [2, 3]


def test_workbook(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Events")
    for row in [
        ["Bake-off"],
        [],
        [None, " Label", "SCORE"],
        *([None, *row] for row in ROWS[:4]),
        [],
        [None, False, "0,1"],
    ]:
        sheet.append(row)
    book.save(tmp_path / "events.xlsx")
    assert read(file="events.xlsx") == RIGHT
    book.copy_worksheet(sheet)
    book.save(tmp_path / "events.xlsx")
    with pytest.raises(InputError, match='Choose with sheet = "Events"'):
        read(file="events.xlsx")
    assert read(file="events.xlsx", sheet="events") == RIGHT


def test_nested_json_lines_and_parquet(read, tmp_path):
    records = [{"label": label == "attack", "scores": {"a": score}} for label, score in ROWS]
    lines = "\n\n".join(map(json.dumps, records)) + '\n{"label": true, "sco'
    assert read(lines, "events.jsonl", column="scores.a") == RIGHT
    assert read.rows[0].set_aside == {"empty": 4, "half-written last line": 1}
    with pytest.raises(InputError, match="row 2: must be one JSON object"):
        read(lines.replace("\n\n", "\n{oops\n", 1), "events.jsonl", column="scores.a")
    pl.DataFrame(records).write_parquet(tmp_path / "events.parquet")
    assert read(file="events.parquet", column="scores.a") == RIGHT


def test_the_users_own_labels(read):
    named = CLEAN.replace("attack", "Poor").replace("normal", "Good")
    assert read(named, attack=["poor"]) == RIGHT
    assert read(named + "Unknown,0.5\n", normal=["Good"], ignore=["unknown"]) == RIGHT
    assert read.rows[0].set_aside == {"label ignored": 1}
    with pytest.raises(InputError, match="no row has the attack label 'Bad'"):
        read(named, attack=["Bad"])
    with pytest.raises(InputError, match=r"row 7.*'Pooor', which would count as normal"):
        read(named + "Pooor,0.5\n", attack=["Poor"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("attack,0.8", "atack,0.8"), "row 3: 'label' is 'atack'"),
        ("Title\n\n" + CLEAN.replace("0.85", "high"), "row 6: 'score' is 'high'"),
        (CLEAN.replace("0.85", "\x1b[2J"), r"row 4: 'score' is '\\x1b\[2J'"),
        (CLEAN.replace("0.85", "inf"), "row 4: 'score' is infinite"),
        (CLEAN.replace("0.85", "0,85"), "row 4: has more cells"),
        (CLEAN.replace("normal,0.85", ",0.85"), "row 4: 'label' is empty"),
        (CLEAN + "Total,2.775\n", "row 7: 'label' is 'Total'"),
        (CLEAN.replace("normal,0.85", 'nor"mal,0.85'), "row 4: has a quotation mark"),
        (CLEAN.replace("score", "scor"), "no column 'score'. Did you mean 'scor'"),
        ("label,score,score\nattack,1,2\n", "two columns named 'score'"),
        ("label,score\n", "no rows"),
        ("", "is empty"),
        (bytes(range(256)) * 4, "events.csv: (is not text|has no readable headings)"),
        (
            "label;score\nattack;660.000\nnormal;12\n",
            r"row 2: 'score' is '660.000', which could be 660000 or 660.0000.*decimal =",
        ),
        ("label,score\n" + "x" * (5 << 20), "line longer than"),
    ],
    ids=range(15),
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_doubtful_number_is_settled_by_its_neighbours_or_by_the_key(read):
    doubtful = "label;score\nattack;660.000\nnormal;12\n"
    assert read(doubtful, decimal=",")[1] == 660_000
    assert read(doubtful, decimal=".")[1] == 660
    assert read(doubtful + "normal;0,02\n")[1] == 660_000
    assert read(doubtful + "normal;0.02\n")[1] == 660


def test_points_from_a_file(judge, tmp_path):
    (tmp_path / "roc.csv").write_text(
        "FPR;Detection rate;Threshold\n0,1%;80%;3\n6,52E-05;0,02;9\n0;0;inf\n"
    )
    (found,) = judge({"d": {"points": {"file": "roc.csv"}}}).detectors
    assert found.trace.alpha.tolist() == [0, 6.52e-5, 0.001]
    assert (found.recommended.threshold, found.recommended.detection) == (3, 0.8)
    (tmp_path / "roc.csv").write_text("alpha,detection\n0.001,97.78\n")
    with pytest.raises(InputError, match=r"row 2: 'detection' is 97.78.*Did you mean 97.78%"):
        judge({"d": {"points": {"file": "roc.csv"}}})


def test_an_error_cell_is_not_an_empty_score(judge, tmp_path):
    book = openpyxl.Workbook()
    for row in (["label", "score"], [1, 0.9], [0, None], [1, "#DIV/0!"]):
        book.active.append(row)
    book.save(tmp_path / "events.xlsx")
    with pytest.raises(InputError, match="row 4: 'score' is '#DIV/0!'"):
        judge({"d": {"scores": {"file": "events.xlsx", "column": "score"}}})


@needs_libreoffice
@pytest.mark.parametrize("ending", ["ods", "xls"])
def test_other_workbook_formats(judge, tmp_path, ending):
    for name, last in {"whole": "0.1", "broken": "=1/0"}.items():
        (tmp_path / f"{name}.csv").write_text(f"label,score\n1,0.9\n\n0,{last}\n")
    libreoffice(ending, tmp_path, *tmp_path.glob("*.csv"))

    def auc(name):
        detector = {"scores": {"file": f"{name}.{ending}", "column": "score"}}
        return judge({"d": detector}).detectors[0].auc.value

    assert auc("whole") == 1
    with pytest.raises(InputError, match="row 4: 'score' is"):
        auc("broken")
