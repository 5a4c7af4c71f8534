"""A debrief holds the bidder's own results, and nothing of the buyer's or a rival's."""

import json
import re

import docx
import numpy as np
import pytest

import sidesxl
from sidesxl.model.inputs import inputs
from sidesxl.model.outcomes import AttackOutcome
from sidesxl.tender.debrief import debrief_of
from sidesxl.tender.letter import letter_of

from parts import found_in, parts_in
from studies import (
    BANK,
    BANK_VENDORS,
    IDS1,
    counts,
    rates,
    scores,
    synthetic_events,
    trial,
    write_study,
    write_table,
)
from tenders import (
    BIDS,
    DETECTION,
    EU,
    FIVE_YEARS,
    NOISE,
    RULES,
    SCHEDULE,
    SUPPORT,
    bid,
    scheduled,
    without,
    write_tender,
)

RIVAL = "Zorblax"
FORMATS = "pdf,html,docx,json,xlsx"
NOT_TEXT = {
    "policy.timezone",
    "policy.min_category_detection",
    "policy.approved_on",
    "report.assumed_on",
    "delivery.port",
    *("tender.optional_years", "tender.deadline", "tender.standstill_ends"),
}
OF_THE_TEST = {"tender.criterion.category", "tender.item.name"}
OF_THE_BUYER = ("tender.panel", "tender.published")
PLANTED_IN_PARTS = {"policy.exception", "policy.outage"}
OF_THE_MODEL = ("business_case", "payback", "loss stopped", '"stopped"', '"threats"', '"late"')
RIVALS_ALERTS, BUYERS_FIGURES = 3143, (2_612_345, 987_654, 4321)


def secret(key):
    return f"x{re.sub('[^a-z]', '', key)}x"


MAX_PRICE, OUR_PRICE, THIRD_PRICE = 3_456_789, 1_500_000, 876_543
TENDER = {
    "name": secret("tender.name"),
    "buyer": secret("tender.buyer"),
    "contact": secret("tender.contact"),
    "panel": [secret("tender.panel")],
    **{str(outcome): [secret(f"tender.{outcome}")] for outcome in AttackOutcome},
    "max_price": MAX_PRICE,
    "requirements": [secret("tender.requirements")],
    "categories": [secret("tender.categories")],
    "price_weight": 40,
    "criterion": [
        {
            "name": secret("tender.criterion.name"),
            "description": secret("tender.criterion.description"),
            "weight": 59,
            "out_of": 10,
        },
        {"name": "Caught", "weight": 1, "measure": "detection", "worst": 0, "best": 1},
    ],
}
PUBLISHED = [
    *(secret(key) for key in inputs() if key.startswith("tender.") and key not in OF_THE_BUYER),
    "xcurx",
]
_OF_FILES = ("folder", "masthead", "attack", "incident", "log", "rule", "only", "study", "form")
PRIVATE = [
    *(
        secret(key)
        for key in (*inputs(), *_OF_FILES)
        if key in OF_THE_BUYER or not key.startswith("tender.")
    ),
    *("policyexception", "policyoutage", "Zor-blax", "Quuxcorp"),
]


def with_answers(bids, private):
    """The rival wins. A third bid, which was never tested, asks the least and answers on a form."""
    met, marked = secret("tender.requirements"), secret("tender.criterion.name")
    answers = {"Set-up cost": 0, "Price for the first year": THIRD_PRICE, "Yearly price rise": 0}
    answers |= {f"Requirement: {met}": "yes", "Name of the bidder": secret("form")}
    answers |= {"Fingerprint of the rules": secret("detector.fingerprint")}
    answers |= {"Legal name": secret("detector.legal_name"), "Address": secret("detector.address")}
    query = {"about": "Fingerprint of the rules", "date": "2026-01-01", "excludes": True}
    query["reason"] = secret("detector.clarification.reason")
    form = private / f"{secret('detector.response')}.csv"
    write_table(form, Question=answers, Answer=answers.values())

    def panel(mark, reason):
        return {"meets": {met: True}, "marks": {marked: mark}, "reasons": {marked: reason}}

    return {
        "Ours": bids["Ours"] | panel(2, "Own reason.") | {"annual_price": OUR_PRICE},
        RIVAL: bids[RIVAL] | panel(7.77, secret("detector.reasons")),
        "Quuxcorp": {
            "bid": "untested",
            "response": f"{private.name}/{form.name}",
            "clarification": [query],
        },
    }


def readable(parts):
    return {name: parts[name] for name in parts if name.endswith((": pages", ": text", ": values"))}


def figures_in(parts, *numbers):
    texts = "\n".join(readable(parts).values())
    return [n for n in numbers if re.search(rf"(?<![\d.])({n:,}|{n})(?!\d)", texts)]


def write_bake_off(folder, random, is_tender=False, **rules):
    """Every text of the study and of its files is a secret, or names the rival beside something."""

    def beside_the_rival():
        before, after = random.choice(["", " ", "/", "-", "_", "é", "("], 2)
        return f"ours{before}{random.choice([RIVAL, RIVAL.upper(), 'Zor-blax'])}{after}x"

    private = folder / secret("folder")
    (private / secret("report.templates")).mkdir(parents=True)
    (private / secret("report.templates") / "masthead.html").write_text(secret("masthead"))
    (private / secret("report.templates") / "custom.css").write_text("h1 { color: maroon }")
    letter = docx.Document()
    letter.add_paragraph(beside_the_rival())
    letter.core_properties.author = letter.core_properties.title = secret("report.word_template")
    letter.save(private / f"{secret('report.word_template')}.docx")
    starts = 1_772_323_200 + 40_000 * np.arange(12)
    kinds = ["Execution"] * 6 + [beside_the_rival()] * 6
    names = [f"{secret('attack')}{n}" for n in range(12)]
    write_table(
        private / f"{secret('truth.windows')}.csv",
        name=names,
        start=starts,
        end=starts + 9,
        category=kinds,
        incident=[secret("incident") + n for n in names],
    )
    own = np.r_[starts[:9] + 5, starts + 20_000]
    times = np.r_[own, starts[0] + random.integers(500_000, size=RIVALS_ALERTS)]
    write_table(
        private / f"{secret('log')}.csv",
        time=times,
        rule=["Own rule"] * 15 + [beside_the_rival()] * 6 + [secret("rule")] * RIVALS_ALERTS,
        sensor=[secret("only")] * len(own) + [RIVAL] * RIVALS_ALERTS,
    )

    def logged(sensor, **more):
        log = {
            "file": f"{private.name}/{secret('log')}.csv",
            "format": "table",
            "only": {"sensor": sensor},
        }
        return {"alerts": log, **more}

    def texts(section, *keys):
        return {key: secret(f"{section}.{key}") for key in keys}

    exception = {"criterion": "min_detection", "until": "2027-01-01"} | texts(
        "policy.exception", "owner", "reason"
    )
    outage = {"start": "2026-01-01", "end": "2026-01-02"} | texts("policy.outage", "reason")
    miss_cost, price, hourly = BUYERS_FIGURES
    bids = {
        "Ours": logged(secret("only"), annual_price=1000),
        RIVAL: logged(RIVAL, annual_price=price, incumbent=True),
    }
    return write_study(
        folder,
        with_answers(bids, private) if is_tender else bids,
        without(BANK, "attacks_per_year", "miss_cost", "loss_range")
        | ({"contract_years": 1} if is_tender else {})
        | {"analyst_hourly_cost": hourly, "currency": "xcurx"}
        | texts("environment", "unit"),
        f"{secret('study')}.toml",
        **({"tender": TENDER | rules} if is_tender else {}),
        title=secret("title"),
        threat=[texts("threat", "name", "tests") | {"attacks_per_year": 2, "miss_cost": miss_cost}],
        truth={
            "windows": f"{private.name}/{secret('truth.windows')}.csv",
            "start": "2026-03-01T00:00Z",
            "end": "2026-03-07T00:00Z",
        },
        report=texts("report", "organisation", "classification")
        | {"templates": f"{private.name}/{secret('report.templates')}"}
        | {"word_template": f"{private.name}/{secret('report.word_template')}.docx"},
        policy=texts("policy", "scope", "owner", "approved_by", "signing_key", "test_plan")
        | {"min_detection": 0.5, "exception": [exception], "outage": [outage]},
        delivery=texts("delivery", "host", "username", "ca_file")
        | {key: f"{secret(f'delivery.{key}')}@example.org" for key in ("sender", "to")},
    )


@pytest.mark.parametrize("seed", range(3))
def test_no_part_of_a_debrief_holds_a_planted_secret(run, tmp_path, seed):
    study = write_bake_off(tmp_path, np.random.default_rng(seed))
    outcome = run("report", study, "-o", "debrief", "--debrief", "ours", "--formats", FORMATS)
    assert outcome.status == 0
    parts = parts_in(tmp_path / "debrief") | {"terminal": outcome.out}
    assert found_in(parts, [*PRIVATE, *PUBLISHED, RIVAL, tmp_path.name]) == []
    assert figures_in(parts, RIVALS_ALERTS, *BUYERS_FIGURES) == []
    assert not found_in(readable(parts), ["No. 1", "rank", "cheapest", "price", "saving"])
    assert {secret for secret, _ in found_in(parts, ["Execution", "Own rule", "maroon"])} == {
        "Execution",
        "Own rule",
        "maroon",
    }


def test_the_bake_off_plants_a_secret_in_every_text_outside_the_evidence(tmp_path):
    text = write_bake_off(tmp_path, np.random.default_rng(0), is_tender=True).read_text()
    free = {
        key
        for key, each in inputs().items()
        if each.allowed is None and not key.startswith(("detector.", "truth."))
    }
    unplanted = {key for key in free if secret(key) not in text}
    # A logo is the buyer's public face, and a currency is too short for the usual secret.
    assert unplanted - NOT_TEXT - PLANTED_IN_PARTS - OF_THE_TEST - {"tender.published"} == {
        "report.logo",
        "environment.currency",
    }


@pytest.fixture
def sent(run, tmp_path):
    """Every part of what a command writes for the planted tender."""

    def parts_from(command, *options, **rules):
        study = write_bake_off(tmp_path, np.random.default_rng(1), is_tender=True, **rules)
        outcome = run(command, study, "-o", "sent", "--formats", FORMATS, *options)
        assert outcome.status == 0, outcome.err
        parts = parts_in(tmp_path / "sent") | {"terminal": outcome.out}
        if command == "letters":
            parts = parts_in(tmp_path / "sent/Ours")
        # A letter names the attacks that its bid missed, which are the last three.
        missed = [f"{secret('incident')}{secret('attack')}{n}" for n in (9, 10, 11)]
        assert len({text for text, _ in found_in(parts, missed)}) == 3 * (command != "pack")
        caught = [f"{secret('attack')}{n}" for n in (0, *range(2, 9))]
        private = {*PRIVATE, *caught} - {secret("attack"), secret("incident")}
        assert found_in(parts, [*private, *OF_THE_MODEL, tmp_path.name]) == []
        assert figures_in(parts, RIVALS_ALERTS, THIRD_PRICE, *BUYERS_FIGURES) == []
        return parts

    return parts_from


def test_no_part_of_a_pack_holds_a_bid_or_a_planted_secret(sent):
    parts = sent("pack")
    assert found_in(parts, [RIVAL, "Ours", "Own reason", "Execution"]) == []
    assert figures_in(parts, MAX_PRICE, OUR_PRICE) == [MAX_PRICE]
    assert len({text for text, _ in found_in(parts, PUBLISHED)}) == 13


# The rival's price is the lowest admitted. It earns 45.84 for its mark and 40 for its price, and
# our price earns 40 x 987,654 / 1,500,000 = 26.34, from which that price could be worked out.
@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ((), []),
        (("--name-winner",), [45.84]),
        (("--price-points",), [26.34]),
        (("--name-winner", "--price-points"), [45.84, 26.34]),
    ],
)
def test_a_letter_tells_of_other_bids_only_what_the_buyer_asks(sent, tmp_path, options, shown):
    parts = sent("report", "--debrief", "Ours", *options)
    assert bool(found_in(parts, [RIVAL])) == ("--name-winner" in options)
    assert figures_in(parts, 45.84, 26.34, 7.77) == shown
    assert found_in(parts, ["Own reason."])
    letter = json.loads((tmp_path / "sent/report.json").read_text())
    for points in filter(None, (letter["tender"]["own"], letter["tender"]["winner"])):
        has_price = "--price-points" in options
        assert ("Price" in points["scores"], points["total"] is not None) == (has_price, has_price)
    assert letter["detectors"][0]["recommended"]["cid"] is None


def test_each_of_the_letters_holds_no_planted_secret_and_no_rival(sent, tmp_path):
    assert found_in(sent("letters"), [RIVAL]) == []
    assert {path.name for path in (tmp_path / "sent").iterdir()} == {"Ours", RIVAL, "Quuxcorp"}
    assert found_in(parts_in(tmp_path / "sent" / RIVAL), ["Own reason", "Quuxcorp"]) == []


def test_letters_can_be_sent_as_they_are(run, tmp_path):
    firm = {"legal_name": "Bolt Systems plc", "address": "2 Low Road, York"}
    bids = {"A/B": bid(31, 70_001, 1, **firm), "a:b": bid(35, 100_007), "CON": bid(32, 130_000)}
    thirds = [DETECTION | {"weight": 1, "worst": 0.43}, SUPPORT | {"weight": 1}]
    rules = RULES | {"price_weight": 1, "criterion": thirds, "contact": "bids@example.org"}
    study = write_tender(tmp_path, bids, rules | {"standstill_ends": "2099-04-14"})
    outcome = run("letters", study, "-o", "out", "--formats", "html,json", "--price-points")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["A-B", "CON_", "a-b_"]
    assert "No address is given for a:b, CON." in outcome.out
    said = ["Bolt Systems plc, 2 Low Road, York", "bids@example.org", "the end of 14 April 2099"]
    assert {text for text, _ in found_in(parts_in(tmp_path / "out/A-B"), said)} == set(said)
    adds_up = []
    for folder in (tmp_path / "out").iterdir():
        own = json.loads((folder / "report.json").read_text())["tender"]["own"]
        adds_up.append(
            sum(round(100 * p) for p in own["scores"].values()) == round(100 * own["total"])
        )
        assert bool(found_in(parts_in(folder), ["before they are rounded"])) != adds_up[-1]
    assert set(adds_up) == {True, False}


def test_no_letter_is_written_if_one_names_a_rivals_legal_name(run, tmp_path):
    bids = {
        "One": bid(39, 100, legal_name="Harbinger Ltd"),
        "Two": bid(31, 100, reasons={"Support": "Behind Harbinger."}),
    }
    outcome = run("letters", write_tender(tmp_path, bids), "-o", "out", "--formats", "json")
    assert ("seems to name 'Harbinger Ltd'" in outcome.err, (tmp_path / "out").exists()) == (
        True,
        False,
    )


def test_the_buyers_note_does_not_stay_beside_a_letter(run, tmp_path):
    command = ("report", write_tender(tmp_path), "-o", "own", "--formats", "html")
    run(*command)
    assert (tmp_path / "own/buyers-note.html").exists()
    run(*command, "--debrief", "Bolt")
    assert [path.name for path in (tmp_path / "own").glob("*.html")] == ["report.html"]


def test_a_linear_price_tells_no_other_price_so_a_letter_gives_it(sent):
    parts = sent("report", "--debrief", "Ours", "--name-winner", price_formula="linear")
    # 40 x (1 - 1,500,000 / 3,456,789), and the same for the rival's 987,654.
    assert figures_in(parts, 22.64, 28.57) == [22.64]


@pytest.mark.parametrize(
    ("reason", "rival", "is_refused"),
    [
        ("Slower than ZOR-BLAX's desk.", RIVAL, True),
        ("See ours/zorblaxoffer.", RIVAL, True),
        ("Behind Alder on cover.", "Alder Networks Ltd", True),
        ("Unlike a.s.h., it is slow.", "Ash", True),
        ("Worse than A on cover.", "A", True),
        ("A named engineer. A plan too.", "A", False),
        ("The vendor also trains us.", "Vendor A", False),
        ("The first dashboard is clear.", "Ash", False),
        ("Acme Cloud covers all networks.", "Acme", False),
        ("It covers all networks.", "Alder Networks Ltd", False),
        ("Networks are all covered.", "Alder Networks Ltd", False),
        ("Slower than RedKite.", "Red Kite Systems", True),
        ("Slower than red-kite's desk.", "Red Kite Systems", True),
        ("The red lights are clear.", "Red Kite Systems", False),
        ("Behind Goetz on cover.", "Götz IT", True),
        ("Behind GOTZ on cover.", "Götz IT", True),
        ("Behind Götz on cover.", "Goetz IT", True),
        ("It is behind on IT skills.", "Götz IT", False),
        ("Unlike soerensens offer.", "Sørensen Data", True),
        ("Osprey has a better console.", "Northgate Osprey", True),
    ],
)
def test_no_letter_quotes_a_reason_that_names_a_rival(run, tmp_path, reason, rival, is_refused):
    bids = {"Acme Cloud": bid(31, 100, reasons={"Support": reason}), rival: bid(39, 100)}
    study = write_tender(tmp_path, bids)
    outcome = run("report", study, "-o", "own", "--debrief", "acme cloud", "--formats", "json")
    assert (f"seems to name '{rival}'" in outcome.err) == is_refused
    assert (tmp_path / "own").exists() != is_refused


@pytest.mark.parametrize(
    ("bidder", "words"),
    [
        ("Acme", "Your bid ranks first"),
        (
            "Bolt",
            "on “Detection” (20.00 of 40 points lost) and “Support” (8.00 of 20 points lost)",
        ),
        ("Crux", "Your price was not the lowest"),
        ("Dime", "It caught 72.5% of the attacks, and the least allowed is 75%"),
        ("Echo", "Hosted in the EU: Its backups are kept elsewhere."),
        ("Late", "It was not tested"),
    ],
)
def test_a_letter_says_why(run, tmp_path, bidder, words):
    echo = BIDS["Echo"] | {"reasons": {EU: "Its backups are kept elsewhere."}}
    late = without(BIDS["Acme"], "trial") | {"bid": "untested"}
    study = write_tender(tmp_path, BIDS | {"Late": late, "Echo": echo})
    run("report", study, "-o", "own", "--debrief", bidder, "--formats", "html")
    assert found_in(parts_in(tmp_path / "own"), [words])


def test_a_letter_does_not_blame_another_criterion_for_a_loss_on_price(run, tmp_path):
    study = write_tender(tmp_path, {"Dear": bid(40, 200, 4), "Keen": bid(33, 100, 5)})
    run("report", study, "-o", "own", "--debrief", "Dear", "--name-winner", "--formats", "html")
    assert found_in(parts_in(tmp_path / "own"), ["more than yours on “Price” and “Support”."])


def test_an_earlier_letter_that_named_the_winner_does_not_stay(run, tmp_path):
    command = ("report", write_tender(tmp_path), "-o", "own", "--debrief", "Bolt", "--formats")
    run(*command, "html,json", "--name-winner")
    assert found_in(parts_in(tmp_path / "own"), ["Acme"])
    run(*command, "html")
    assert found_in(parts_in(tmp_path / "own"), ["Acme"]) == []


def test_a_debrief_gives_the_figures_of_the_full_report(run, tmp_path):
    study = write_study(tmp_path, BANK_VENDORS, BANK)
    run("report", study, "-o", "full", "--formats", "json")
    outcome = run("report", study, "-o", "own", "--debrief", "CRUX", "--formats", "json")
    full, own = (
        json.loads((tmp_path / name / "report.json").read_text())["detectors"][-1]
        for name in ("full", "own")
    )
    assert (
        "In the test, Crux caught 93% of attacks and raised 350 false alarms a day." in outcome.out
    )
    assert (own["counts"], own["recommended"]["gamma"]) == (
        without(full["counts"], "late"),
        full["recommended"]["gamma"],
    )
    assert "Did you mean 'Crux'" in run("report", study, "-o", "x", "--debrief", "crucks").err


@pytest.mark.parametrize(
    ("reason", "is_refused"),
    [
        ("Another bid came to €409,136.", True),
        ("Another asks 90 000 a year.", True),
        ("Another came to €409k.", True),
        ("Another came to about 409,000.", True),
        ("Another came to 0,41 million.", True),
        ("It asks 200,000 a year.", False),
        ("It asks 200k a year, for 90 kiosks and 0.4m of rack.", False),
        ("It handles 1,090,000 events, or 90,000,000 bytes.", False),
    ],
)
def test_no_letter_quotes_a_rivals_price(tmp_path, reason, is_refused):
    bids = BIDS | {"Crux": bid(37, 200_000, reasons={"Support": reason})}
    result = sidesxl.evaluate(sidesxl.load_study(write_tender(tmp_path, bids)))
    if is_refused:
        with pytest.raises(sidesxl.InputError, match="give the price of 'Bolt'"):
            letter_of(result, "Crux", False, False)
    else:
        assert letter_of(result, "Crux", False, False).reasons == {"Support": reason}


def test_no_letter_quotes_a_rivals_small_unit_price(tmp_path):
    reasons = {"Support": "Its 41.17 would be fair for 12 sensors."}
    bids = {"Acme": scheduled(34, 41.17, 12, 4), "Bolt": scheduled(34, 50, 9, 4, reasons=reasons)}
    study = write_tender(tmp_path, bids, RULES | {"item": SCHEDULE})
    with pytest.raises(sidesxl.InputError, match="give the price of 'Acme'"):
        letter_of(sidesxl.evaluate(sidesxl.load_study(study)), "Bolt", False, False)


def to_nine_digits(record):
    return json.loads(json.dumps(record.to_dict()), parse_float=lambda n: f"{float(n):.9g}")


def test_a_debrief_is_the_same_whatever_the_buyer_assumes(tmp_path):
    labels, (score,) = synthetic_events(1, 60, 900, [2.5])
    write_table(tmp_path / "events.csv", label=labels, score=score, flag=1 * (score > 2))
    write_table(tmp_path / "tickets.csv", disposition=["false positive"] * 28)
    tickets = {"file": "tickets.csv", "disposition": "disposition", "days": 14}
    claimed = {"detection": 0.9, "false_alarms_per_day": 20}
    detectors = {
        "Trial": trial(34, 40, 1400, 14, claimed=claimed),
        "Trial with alpha": trial(34, 40, 1400, 14, claimed={"alpha": 0.001}),
        "Counts": counts(45, 5, 30, 99_970, claimed=claimed),
        "Rates": rates(0.001, 0.1),
        "Fixed": scores(label="label") | {"threshold": 1.5},
        "Tuned": scores(label="label") | {"claimed": claimed},
        "Flag": scores("flag", label="label"),
        "Tickets": {"tickets": tickets | {"attacks_caught": 8, "attacks_missed": 2}},
        "Curve": {"curve": IDS1},
    }
    buyers = [
        BANK | {"events_per_day": 5000},
        BANK | {"events_per_day": 80_000, "attacks_per_year": 37, "miss_cost": 9000},
        # Here a miss costs so little that every alarm is best switched off.
        BANK | {"events_per_day": 5e6, "miss_cost": 30, "in_time_minutes": 1},
    ]
    told = []
    for buyer in buyers:
        study = write_study(tmp_path, detectors, buyer)
        result = sidesxl.evaluate(sidesxl.load_study(study), for_bidders=True)
        told.append({name: to_nine_digits(debrief_of(result, name)) for name in detectors})
    assert told[0] == told[1] == told[2]
    points = {name: each["detectors"][0]["recommended"] for name, each in told[0].items()}
    assert (points["Trial"]["false_alarms_per_day"], points["Counts"]["alpha"]) == ("100", "0.0003")
    assert (points["Fixed"]["threshold"], points["Tuned"]["gamma"]) == ("1.5", None)
    assert float(points["Flag"]["gamma"]) == pytest.approx((score[:60] <= 2).mean())


def test_a_letter_is_the_same_however_often_the_buyer_is_attacked(tmp_path):
    counted = without(BIDS["Acme"], "trial") | counts(36, 4, 7, 9993)
    rules, told = RULES | {"criterion": [*RULES["criterion"], NOISE]}, []
    for attacks in (2, 9):
        buyer = FIVE_YEARS | {"attacks_per_year": attacks, "events_per_day": 100_000}
        study = write_tender(tmp_path, BIDS | {"Acme": counted}, rules, buyer)
        result = sidesxl.evaluate(sidesxl.load_study(study))
        told.append([to_nine_digits(letter_of(result, n, False, False)) for n in ("Acme", "Bolt")])
    assert told[0] == told[1]
    assert told[0][0]["tender"]["figures"]["Noise"] == "70"


def test_a_letter_gives_the_capability_that_the_rules_score(tmp_path):
    rules = RULES | {
        "criterion": [DETECTION | {"measure": "cid", "worst": 0}, RULES["criterion"][1]]
    }
    result = sidesxl.evaluate(sidesxl.load_study(write_tender(tmp_path, BIDS, rules)))
    told = letter_of(result, "Bolt", False, False).test.recommended
    assert told.cid == result.detector("Bolt").recommended.cid > 0


def test_a_debrief_at_a_setting_that_costs_chose_says_how_to_get_its_results(run, tmp_path):
    study = write_study(tmp_path, {"Tuned": {"curve": IDS1}, "Plain": rates(0.001, 0.1)})
    outcome = run("report", study, "-o", "own", "--debrief", "Tuned", "--formats", "html")
    assert "give the detector the threshold" in outcome.out
    parts = readable(parts_in(tmp_path / "own")) | {
        "html": (tmp_path / "own/report.html").read_text()
    }
    assert found_in(parts, ["C_ID", "Attacks caught"]) == []
