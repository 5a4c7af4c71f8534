"""What the report's tables say of bids, claims and settings."""

import sidesxl
from sidesxl.pipeline import further_documents
from sidesxl.present.detector_tables import categories
from sidesxl.present.document import ShadedGrid, plain_text
from sidesxl.present.sections.decision import cost_parts, head_to_head
from sidesxl.present.sections.settings import recommended_table
from sidesxl.present.sections.threats import by_kind
from sidesxl.tender.pages import award_tables

from studies import BANK, MONEY, counts, rates, scores, write_table
from tenders import BIDS, DETECTION, RULES, SUPPORT, bid, write_tender


def texts(table):
    return [[value for value, _ in row] for row in table.shown()]


def test_a_bid_keeps_its_number_and_an_excluded_one_says_so(tmp_path):
    # Echo costs least by far, but does not meet a requirement.
    result = sidesxl.evaluate(sidesxl.load_study(write_tender(tmp_path)))
    numbers = {name: no for no, name, *_ in texts(award_tables.summary(result, result.tender))}
    assert numbers == {"Acme": "1", "Bolt": "2", "Crux": "3", "Dime": "A", "Echo": "B"}
    blocks = further_documents(result)["buyers-note"].section("changes").blocks
    grid = next(block for block in blocks if isinstance(block, ShadedGrid))
    assert plain_text(grid.key[0]) == "B Echo (excluded)"
    assert texts(cost_parts(result))[-2][0] == "Echo (excluded)"


def test_full_marks_do_not_read_as_more_than_a_criterion_is_worth(tmp_path):
    rules = RULES | {"price_weight": 60, "criterion": [DETECTION, SUPPORT | {"weight": 4}]}
    study = sidesxl.load_study(write_tender(tmp_path, BIDS | {"Acme": bid(40, 9000, 5)}, rules))
    table = next(award_tables.scores(study.tender, sidesxl.evaluate(study).tender))
    # 4 of 104 is 3.846 points.
    assert texts(table)[1][:3] == ["Support", "3.85", "3.85"]


def test_no_claim_is_said_to_be_separated_by_a_test(judge):
    tested = {"A": counts(450, 50, 30, 99_970), "B": counts(300, 200, 30, 99_970)}
    result = judge(tested | {"Brochure": rates(0.01, 0.5)}, MONEY)
    assert [row[:2] for row in texts(head_to_head(result))] == [["A", "B"]]


def test_the_settings_section_gives_the_threshold(judge, tmp_path):
    write_table(tmp_path / "events.csv", label=[0] * 90 + [1] * 10, score=[0.1] * 90 + [0.7] * 10)
    result = judge({"Scored": scores()}, BANK | {"events_per_day": 1000})
    assert texts(recommended_table(result))[0][:4] == ["Scored", "0.7", "100%", "0"]


def test_a_long_list_of_kinds_hides_no_blind_spot(judge):
    kinds = [f"Kind {n}" for n in range(30)] + ["Worms"] * 10 + ["Scans"] * 5
    outcomes = ["missed"] * 40 + ["caught"] * 5
    trial = {"outcomes": outcomes, "categories": kinds, "false_alarms": 14, "days": 14}
    result = judge({"A": {"trial": trial}, "B": {"trial": trial}}, BANK)
    own, compared = categories(result.detector("A").categories), by_kind(result)
    assert texts(own)[0] == ["Worms", "10", "0", "0%"]
    assert texts(compared)[0] == ["Worms", "0 of 10", "0 of 10"]
    assert own.note == (
        "These are the weakest 15 of 32 kinds; report.json has them all. It caught nothing in 31 "
        "kinds."
    )
    assert compared.note.startswith("These are 20 of 32 kinds, starting with the weakest of A")
