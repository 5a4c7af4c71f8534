"""What was published decides: nothing changes a score but the rules, a bid or its evidence."""

from contextlib import suppress
from copy import deepcopy
from functools import reduce

import numpy as np
import pytest

import sidesxl
from sidesxl.errors import InputError
from sidesxl.model.inputs import inputs
from sidesxl.readers.study import load_rules
from sidesxl.stats.ranges import Range
from sidesxl.tender.published import PublishedRules

from parts import found_in, parts_in
from studies import counts, write_table
from tenders import BIDS, DETECTION, FIVE_YEARS, NOISE, RULES, bid, without, write_tender

OF_A_BID = {
    *("name", "annual_price", "setup_cost", "price_escalation", "unit_prices", "bid", "response"),
    *("meets", "marks", "moderated", "clarification", "threshold"),
}
OF_EVIDENCE = {"trial", "rates", "counts", "curve", "points", "scores", "alerts", "tickets"}
OF_COUNTING = ("_words", "group_seconds", "match_machines", "_seconds")
LEFT_OUT = {"criterion", "item", "threat", "report", "delivery", "fetch"}
"""The first two are tried with the pack, and threats below. The rest bear on no figure."""
WORDS = ("Logged only", "Alerted", "Partial")


def is_a_bid_or_its_evidence(key):
    """The award prints each of these. How evidence is counted is not among them."""
    section, name, *_ = (*key.split("."), "")
    is_evidence = section == "truth" or (section == "detector" and name in OF_EVIDENCE)
    return (section == "detector" and name in OF_A_BID) or (
        is_evidence and not key.endswith(OF_COUNTING)
    )


@pytest.fixture
def study(tmp_path):
    """A sheet, a log and counts of events, each of the same twelve attacks."""
    starts, names = 1_772_323_200 + 40_000 * np.arange(12), list("abcdefghijkl")
    kinds = ["Impact"] * 4 + ["Discovery"] * 8
    write_table(
        tmp_path / "a.csv",
        name=names,
        start=starts,
        end=starts + 9,
        category=kinds,
        victim=["10.0.0.1"] * 12,
    )
    times = np.r_[starts + 60 * np.arange(12), starts + 20_000, starts + 20_005]
    write_table(
        tmp_path / "log.csv",
        time=times,
        rule=["r"] * 36,
        destination=["10.0.0.2"] * 2 + ["10.0.0.1"] * 34,
    )
    outcomes = ["Logged only", "Partial", "late", "Blocked", *["Alerted"] * 8]
    tests = {
        "Sheet": {
            "trial": {
                "outcomes": outcomes,
                "attacks": names,
                "categories": kinds,
                "false_alarms": 600,
                "days": 6,
            }
        },
        "Log": {"alerts": {"file": "log.csv", "format": "table"}},
        "Events": counts(10, 2, 9, 9991),
    }
    return {
        "detector": {name: without(bid(0, 1000), "trial") | test for name, test in tests.items()},
        "tender": RULES
        | {
            "missed_words": ["Partial"],
            "criterion": [DETECTION, NOISE | {"best": 0}, RULES["criterion"][1]],
        },
        "environment": FIVE_YEARS | {"events_per_day": 100_000},
        "truth": {"windows": "a.csv", "start": "2026-03-01T00:00Z", "end": "2026-03-07T00:00Z"},
    }


def changes_of(study, random):
    """The study with each other key set to a few values, and with some larger changes."""
    for key, field in inputs().items():
        section, *path = key.split(".")
        if is_a_bid_or_its_evidence(key) or LEFT_OUT & {section, *path}:
            continue
        values = field.allowed or WORDS
        if isinstance(values, Range):
            values = [
                v
                for v in (random.uniform(0.1, 0.9), int(random.integers(6, 200)))
                if values.holds(v)
            ]
            values = [[v, 1.1 * v] for v in values] if field.is_list else values
        for value in values:
            changed = deepcopy(study)
            if section == "detector":
                bids = [
                    each
                    for each in changed["detector"].values()
                    if path[0] in each or path[0] not in OF_EVIDENCE
                ]
                holder, steps = bids[int(random.integers(len(bids)))], path
            else:
                holder, steps = changed, key.split(".")
            reduce(lambda keys, step: keys.setdefault(step, {}), steps[:-1], holder)[steps[-1]] = (
                value
            )
            yield key, changed
            if not (key.endswith("_words") or isinstance(field.allowed, tuple)):
                break
    rest = without(study["environment"], "attacks_per_year", "miss_cost")
    threats = [
        {"name": k, "attacks_per_year": 1, "miss_cost": c}
        for k, c in (("Impact", 9e6), ("Discovery", 1e4))
    ]
    yield "threats", study | {"environment": rest, "threat": threats}
    yield "base rate", study | {"environment": rest | {"base_rate": 0.01, "miss_cost": 1e5}}
    yield "ranges", study | {"ranges": {"attacks_per_year": [1, 50]}}
    yield "order", study | {"detector": dict(reversed(study["detector"].items()))}
    yield (
        "no bid",
        study | {"detector": study["detector"] | {"Old": {**counts(1, 1, 0, 9), "bid": "none"}}},
    )


def test_no_change_alters_a_score_but_one_to_the_fingerprint_a_bid_or_its_evidence(study, tmp_path):
    def loaded(keys):
        top = without(keys, "detector", "tender", "environment")
        path = write_tender(tmp_path, keys["detector"], keys["tender"], keys["environment"], **top)
        return sidesxl.load_study(path)

    def scores(each):
        bids = sidesxl.evaluate(each).tender.bids
        return {(b.name, name): points for b in bids for name, points in b.scores.items()}

    fingerprint, points = PublishedRules.of(loaded(study)).fingerprint, scores(loaded(study))
    assert PublishedRules.of(load_rules(tmp_path / "tender.toml")).fingerprint == fingerprint
    assert len(points) == 12
    moved, kept = set(), set()
    for key, keys in changes_of(study, np.random.default_rng(27)):
        with suppress(InputError):
            if PublishedRules.of(changed := loaded(keys)).fingerprint != fingerprint:
                moved.add(key)
            else:
                assert scores(changed) == pytest.approx(points, rel=1e-12), key
                kept.add(key)
    assert moved >= {
        *("detector.trial.caught_words", "truth.ignored_words", "detector.alerts.group_seconds"),
        *("truth.match_machines", "environment.events_per_day", "environment.discount_rate"),
    }
    assert kept >= {
        *("environment.attacks_per_year", "environment.in_time_minutes", "policy.min_detection"),
        *("threats", "base rate", "order", "no bid", "detector.incumbent"),
    }


def test_what_no_fingerprint_could_settle_is_refused(study, tmp_path):
    def refused(message, bids, environment=study["environment"]):
        path = write_tender(tmp_path, bids, study["tender"], environment, truth=study["truth"])
        with pytest.raises(InputError, match=message):
            sidesxl.evaluate(sidesxl.load_study(path))

    sheet, log, _ = study["detector"].values()
    refused(
        "a word means the same",
        {"A": sheet | {"trial": sheet["trial"] | {"caught_words": ["partial"]}}},
    )
    refused(
        "not all grouped alike",
        {"A": log, "B": log | {"alerts": log["alerts"] | {"group_seconds": 9}}},
    )
    steps = sheet | {"trial": sheet["trial"] | {"incidents": list("aaabbbcccddd")}}
    by_rate = without(study["environment"], "attacks_per_year") | {"base_rate": 0.01}
    refused("an attack of several steps", {"A": steps}, by_rate)


def test_only_rules_that_match_the_pack_are_called_published(run, tmp_path):
    def papers(rules):
        study = write_tender(tmp_path, BIDS, rules)
        commands = (("report", "out/award"), ("letters", "out/letters"))
        return [run(name, study, "-o", to, "--formats", "html") for name, to in commands]

    assert [outcome.status for outcome in papers(RULES)] == [0, 0]
    parts = parts_in(tmp_path / "out")
    sent = {name: text for name, text in parts.items() if name.endswith("report.html: text")}
    assert (len(sent), found_in(sent, ["published"])) == (6, [])

    rules = RULES | {"published": "pack/rules.json"}
    pack = ("pack", "tender.toml", "-o", "pack", "--formats", "html")
    assert "cannot be read" in papers(rules)[0].err
    assert run(*pack).status == 0
    papers(rules)
    before = parts_in(tmp_path / "out")
    assert len(found_in({name: before[name] for name in sent}, ["the published rules"])) == 6
    for change, key in (
        ({"price_weight": 45}, "price_points"),
        ({"caught_words": ["Logged only"]}, "caught_words"),
    ):
        for outcome in (*papers(rules | change), run(*pack)):
            assert (outcome.status, key in outcome.err) == (2, True)
    assert parts_in(tmp_path / "out") == before


def test_the_policy_does_not_say_that_the_winner_cannot_win(run, tmp_path):
    study = write_tender(tmp_path, policy={"min_detection": 0.99})
    outcome = run("report", study, "-o", "out", "--formats", "json")
    assert ("Acme wins" in outcome.out, "cannot win" in outcome.out) == (True, False)
