"""What page 1 and the memo tell a board."""

import html
import io
import re
from dataclasses import replace

import docx
import pytest

import sidesxl
from sidesxl.examples.shipped import example_files
from sidesxl.pipeline import render_html, report_document
from sidesxl.present import board, sentences
from sidesxl.present.caveats import caveats
from sidesxl.present.sections.attack_tests import attack_tests
from sidesxl.present.sections.decision import cost_parts
from sidesxl.present.sections.losses import losses
from sidesxl.present.sections.summary import summary_table
from sidesxl.report.html import document_html
from sidesxl.report.word import document_docx

from studies import BANK, BANK_VENDORS, trial

WEEK = {"false_alarms": [9, 12, 8, 11, 14, 7, 9]}
NO_LOSSES = {k: v for k, v in BANK.items() if k not in ("attacks_per_year", "miss_cost")}


def words_of(page):
    page = re.sub(r"(?s)<(style|svg).*?</\1>", "", page)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def page_1(result):
    return words_of(document_html(replace(report_document(result), sections=())))


def cells(table):
    """Each row's texts by their headings, under the option's name."""
    headings = [each.heading for each in table.columns]
    rows = [dict(zip(headings, (text for text, _ in row), strict=True)) for row in table.shown()]
    return {row.get("Detector") or row["Option"]: row for row in rows}


def sheet(price, outcomes, noise=WEEK, **keys):
    names = [f"Test {number}" for number in range(len(outcomes))]
    return {"annual_price": price, "trial": {"outcomes": outcomes, "attacks": names} | noise | keys}


def catching(first, last):
    return ["alerted" if first <= number <= last else "missed" for number in range(1, 41)]


def hospital(folder, edit=str):
    for path, content in example_files("hospital", study := folder / "h.toml").items():
        path.write_bytes(content)
    study.write_text(edit(study.read_text(encoding="utf-8")), encoding="utf-8")
    return sidesxl.evaluate(sidesxl.load_study(study))


def test_the_hospital_is_told_what_each_product_stops_of_each_threat(tmp_path):
    result = hospital(tmp_path)
    norvik = cells(summary_table(result))["Norvik"]
    # 26 of 36 tests; (800,000 × 2 / 12 + 400,000) / 1,200,000 of the loss.
    assert (norvik["Attacks caught"], norvik["Loss stopped"]) == ("72%", "44%")
    assert norvik["Total cost a year"] == "£820,000"
    page = page_1(result)
    for words in (
        "Ransomware 0.1 £8,000,000 100% (12 of 12) 17% (2 of 12)",
        "costs £120,000 a year more in price and £58,400 a year more in false alarms",
        "It avoids £983,000 of loss a year",
        # 924,933 × (1/1.035 + 1/1.035² + 1/1.035³) − 120,000 × (1 + 1/1.035 + 1/1.035²)
        "Over 3 years its present value is £2,240,000",
        "an attack gets through about 2.3 times a year today",
        "rests on the tests of Ransomware",
        "Likely winner The best choice is probably Halcyon, and the choice need not wait.",
        "Total cost a year Price and set-up False alarms Attacks",
    ):
        assert words in page
    sought = "Approve buying Halcyon for 3 years at £120,000 a year."
    assert board.decision_sought(result) == sought


def test_the_hospitals_second_sheet_shows_blocks_and_late_alerts(tmp_path):
    def timed(study):
        return study.replace('"red-team.csv"', '"red-team-timed.csv"').replace(
            "# minutes", "minutes"
        )

    result = hospital(tmp_path, timed)
    rows, page = cells(summary_table(result)), page_1(result)
    # (800,000 × 2 × 0.2 / 12 + 400,000) / 1,200,000
    assert (rows["Norvik"]["Caught late"], rows["Norvik"]["Loss stopped"]) == ("6%", "36%")
    assert rows["Halcyon"]["Attacks blocked"] == "17%"
    assert "An alert is late after 60 minutes A late catch saves 20% of the loss" in page
    assert "Nobody counted how often Halcyon blocked" in page


def test_a_study_of_counts_stays_plain(judge):
    result = judge(BANK_VENDORS, BANK)
    assert len(summary_table(result).columns) == 8
    assert not re.search("(?i)block|late|threat|stopped|weakest", page := page_1(result))
    assert re.search(r"160 more attacks are worth about €1[34]0,000 a year", page)
    assert "are one total" in page
    assert board.decision_sought(result).startswith("Approve a larger test before choosing.")


def test_page_1_shows_the_weakest_kind(judge):
    outcomes = ["alerted", *["missed"] * 5, *["alerted"] * 34]
    kinds = ["Ransomware"] * 6 + ["Phishing"] * 34
    result = judge({"A": sheet(90_000, outcomes, categories=kinds)}, BANK)
    assert cells(summary_table(result))["A"]["Weakest kind"] == "Ransomware: 1 of 6"


@pytest.mark.parametrize(
    ("least", "opening"), [(0.85, "Of those that meet your limits, the"), (0.5, "The")]
)
def test_a_cheaper_detector_that_breaks_a_limit_qualifies_the_verdict(judge, least, opening):
    detectors = {
        "Cheap": trial(800, 1000, 140, 14) | {"annual_price": 10_000},
        "Dear": trial(900, 1000, 140, 14) | {"annual_price": 1_500_000},
    }
    result = judge(detectors, BANK, policy={"min_detection": least})
    assert sentences.verdict(result).startswith(f"{opening} best choice is")


def test_a_step_after_a_catch_is_no_weakness(judge):
    steps = {
        "categories": ["Initial Access", "Execution", "Impact"] * 10,
        "incidents": [f"Campaign {number // 3}" for number in range(30)],
    }
    early = ["blocked", "missed", "missed"] * 8 + ["missed", "alerted", "missed"] * 2
    late = ["missed", "missed", "alerted"] * 10
    result = judge({"Early": sheet(9e4, early, **steps), "Late": sheet(9e4, late, **steps)}, BANK)
    rows = cells(summary_table(result))
    assert rows["Early"]["Weakest kind"] == "Initial Access: 8 of 10"
    assert (rows["Late"]["Caught late"], rows["Late"]["Loss stopped"]) == ("100%", "20%")
    weak = [line for line in caveats(result) if "of all attacks" in line]
    assert weak == [
        "Late catches 100% of all attacks, but none of 10 in Execution and none of 10 in "
        "Initial Access."
    ]
    listed = [[text for text, _ in row[-2:]] for row in attack_tests(result).blocks[0].shown()[:3]]
    assert listed == [
        ["blocked", "MISSED"],
        ["already caught", "MISSED"],
        ["already caught", "caught LATE"],
    ]


def test_a_new_detector_is_an_addition_to_the_one_that_stays(judge):
    kept = {"EDR": sheet(100_000, catching(1, 28)) | {"stays": True}}
    result = judge(kept | {"Other": sheet(150_000, catching(21, 40))}, BANK)
    both = cells(summary_table(result))["EDR plus Other"]
    assert (both["Attacks caught"], both["False alarms a day"]) == ("100%", "20")
    # 1,723,875 − 377,750
    assert "would save €1,350,000 a year against EDR alone" in page_1(result)
    assert not re.search("(?i)no detector|n/a", words_of(render_html(result)))
    assert board.decision_sought(result) == "Approve adding Other to EDR at €150,000 a year."
    useless = judge(kept | {"Twin": sheet(2_000_000, catching(1, 28))}, BANK)
    assert sentences.verdict(useless) == "No new detector adds enough to EDR to pay for itself."
    assert board.decision_sought(useless) == "Keep EDR and buy nothing new."


@pytest.mark.parametrize("noise", [{}, WEEK])
def test_detection_alone_compares_no_costs(judge, noise):
    detectors = {"A": sheet(9e4, catching(1, 36), noise), "B": sheet(9e4, catching(1, 18), {})}
    text = words_of(render_html(judge(detectors, BANK)))
    assert "A would stop 90% of the loss, which is the most." in text
    assert not re.search(r"n/a|\bnan\b|Total cost|[Cc]heapest|costs least|clean event", text)


def test_a_perfect_test_gives_the_chance_of_a_loss_and_no_bare_zero(judge):
    result = judge({"A": trial(40, 40, 140, 14)}, BANK)
    row = cells(losses(result).blocks[1].blocks[0])["A"]
    # Two attacks a year, of which ½ in 41 gets through.
    assert (row["Chance of a loss"], row["One year in 20"]) == ("2.4%", "no loss")
    assert "is 2.4%, and one would cost about €2,600,000. One year in 100" in page_1(result)


def test_the_check_on_inputs_allows_for_the_size_of_a_perfect_test(judge):
    result = judge({"A": trial(40, 40, 140, 14, incumbent=True)}, BANK)
    assert "about once in 41 years" in board.inputs_imply(result)


def test_an_unbelievable_break_even_is_left_out(judge):
    dear = trial(901, 1000, 14, 14, annual_price=2_000_000)
    result = judge({"A": trial(900, 1000, 14, 14, annual_price=1), "B": dear}, BANK)
    assert any(end.side == "above" and not end.priced for end in result.what_if.break_evens)
    lines = sentences.changes_if(result, everything=True)
    assert not [line for line in lines if re.search("(face|attack costs) more", line)]


def test_a_business_case_says_that_today_breaks_a_limit(judge):
    detectors = {"Old": trial(20, 40, 140, 14, incumbent=True), "New": trial(36, 40, 140, 14)}
    result = judge(detectors, BANK, policy={"min_detection": 0.8})
    assert board.business_case(result).startswith("Against Old, which breaks your limits, New")


def test_a_dearer_rival_to_the_detector_in_use_is_only_a_comparison(judge):
    detectors = {
        "Ours": trial(900, 1000, 140, 14) | {"annual_price": 100_000, "incumbent": True},
        "New": trial(800, 1000, 140, 14) | {"annual_price": 60_000, "setup_cost": 30_000},
    }
    result = judge(detectors, BANK | {"contract_years": 1})
    assert board.business_case(result) == (
        "For comparison, against Ours, New costs €30,000 to set up and €40,000 a year less in "
        "price. It adds €520,000 of loss a year, which is an average and not cash. Over 1 year "
        "its present value is −€510,000, and it never pays back."
    )
    assert "about once in 5 years" in board.inputs_imply(result)


def test_false_blocks_are_costed(judge):
    blocker = {"A": sheet(9e4, ["blocked"] * 40, false_blocks=7)}
    costed = judge(blocker, BANK | {"false_block_cost": 2000})
    assert cells(cost_parts(costed))["A"]["False blocks"] == "€730,000"
    assert "harmless" not in page_1(costed)


def test_every_kind_of_warning_reaches_page_1(judge):
    kinds = {"categories": ["Ransomware"] * 20 + ["Phishing"] * 20}
    variants = kinds | {"techniques": [f"T{1003 + number // 8}" for number in range(40)]}
    stormy = {"false_alarms": [30, 28, 2000, 31, 25, 9, 11]}
    detectors = {f"Storm {n}": sheet(9e4, catching(1, 24), stormy, **variants) for n in range(8)}
    detectors["Total"] = sheet(9e4, ["blocked"] * 40, {"false_alarms": 90, "days": 10}, **variants)
    threats = [
        {
            "name": "Extortion",
            "attacks_per_year": 1,
            "miss_cost": 2e6,
            "tests": ["Ransomware", "Wiper"],
        },
        {"name": "Insider", "attacks_per_year": 1, "miss_cost": 1e5},
    ]
    page = page_1(judge(detectors, NO_LOSSES, threat=threats))
    for words in (
        "No test stands for Insider",
        "The tests for Extortion are said to include “Wiper”",
        "None of your threats names “Phishing” (20 tests)",
        "Nobody counted how often Total blocked",
        "that your analysts can read on 1 of 7 days",
        "Variants of one technique",
        "The false alarms of Total are one total",
        "The false alarms of Total were not counted for whole weeks",
        "Weakest threat",
    ):
        assert words in page


def test_a_logs_severity_is_named_and_its_false_blocks_questioned(judge, tmp_path):
    attacks = [f"a{n},lab,2026-03-0{2 + n}T12:00:00Z,2026-03-0{2 + n}T12:05:00Z" for n in range(7)]
    alerts = [f"2026-03-0{2 + n}T12:01:00Z,lab,r1,High,allowed" for n in range(7)]
    alerts += [
        f"2026-03-0{2 + n % 7}T{n % 24:02}:{n % 59:02}:00Z,pc{n},r2,Low,allowed"
        for n in range(2100)
    ]
    alerts += [f"2026-03-0{2 + n}T03:00:00Z,pc1,r3,High,blocked" for n in range(3)]
    (tmp_path / "attacks.csv").write_text("\n".join(["name,host,start,end", *attacks]))
    (tmp_path / "alerts.csv").write_text("\n".join(["time,host,rule,severity,action", *alerts]))
    loud = {"Loud": {"alerts": {"file": "alerts.csv", "format": "table"}}}
    truth = {
        "windows": "attacks.csv",
        "start": "2026-03-02T00:00:00Z",
        "end": "2026-03-09T00:00:00Z",
    }
    page = page_1(judge(loud, BANK, truth=truth))
    assert "It is judged on those of severity “High” or worse" in page
    assert "Loud blocked something 3 times, and nobody has said whether it was harmless" in page


def test_the_memo_opens_with_the_decision_and_repeats_no_table(tmp_path):
    file = docx.Document(io.BytesIO(document_docx(report_document(hospital(tmp_path)))))
    texts = [paragraph.text for paragraph in file.paragraphs]
    assert texts[2].startswith("Decision sought: Approve buying Halcyon")
    assert texts.index("Losses from attacks in one year") < texts.index("Contents")
    tables = [tuple(cell.text for row in t.rows for cell in row.cells) for t in file.tables]
    assert len(tables) == len(set(tables))
