import pytest

from sidesxl import InputError, load_study

from studies import PAPER, counts, rates, write_study

STUDY = """title = "Müller's tender"

[environment]
base_rate = 6.52e-5
cost_ratio = 1000

[[detector]]
name = "A"
rates = { alpha = 0.001, gamma = 0.1 }
"""


@pytest.fixture
def load(tmp_path):
    def loaded(content):
        (tmp_path / "study.toml").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        study = load_study(tmp_path / "study.toml")
        return study.title, study.environment, study.detectors[0].rates.setting.alpha

    return loaded


@pytest.mark.parametrize(
    "content",
    [
        STUDY.encode("utf-8-sig"),
        STUDY.encode("utf-16"),
        STUDY.encode("cp1252"),
        STUDY.replace("\n", "\r\n"),
        STUDY.replace("base_rate", "Base-Rate").replace("[environment]", "[Environment]"),
        STUDY.replace("0.001", '"0.1%"')
        .replace("6.52e-5", '"6,52E-05"')
        .replace("1000", '"1 000"'),
        STUDY.replace("gamma = 0.1", "detection = 0.9"),
    ],
    ids=range(7),
)
def test_as_people_type_it(load, content):
    assert load(content) == load(STUDY)


def test_all_problems_are_listed_with_their_lines(load):
    text = STUDY.replace("cost_ratio", "cost_ration").replace("0.1 }", "97.78 }")
    text += '\n[[detector]]\nname = "a"\ncounts = { tp = 1.5, fn = 1, fp = 1 }\n'
    with pytest.raises(InputError) as raised:
        load(text)
    assert raised.value.problems == (
        "study.toml, line 5: environment.cost_ration is not a known key. "
        "Did you mean 'cost_ratio'?",
        "study.toml, line 9: detector 1, rates.gamma is 97.78, but must be from 0 to 1. "
        "Did you mean 97.78%?",
        "study.toml, line 13: detector 2, counts.tp is 1.5, but must be a whole number, 0 or more.",
        "study.toml, line 13: detector 2, counts.tn is missing.",
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1000", "1.000", "which could be 1000 or 1.0000"),
        ("0.001,", "0,001,", "no thousands separator"),
        ("0.001", "0.1%", "percentage in quotes"),
        ("6.52e-5", "0", "above 0 and below 1"),
        ("6.52e-5", "nan", "above 0 and below 1"),
        ("6.52e-5", "true", "must be a number"),
        ("base_rate = 6.52e-5", "", "attacks_per_year is missing. Give it, or base_rate"),
        ("cost_ratio = 1000", "miss_cost = 5", "analyst_hourly_cost is missing"),
        (
            "cost_ratio = 1000",
            "cost_ratio = 9\nmiss_cost = 5\nfalse_alarm_cost = 1",
            "Remove one of the three",
        ),
        ("cost_ratio = 1000", "cost_ratio = 9\nmax_alerts_per_day = 5", "needs events_per_day"),
        (
            "cost_ratio = 1000",
            "cost_ratio = 9\ncaught_cost = 5",
            "needs the cost of a missed attack",
        ),
        (
            "[[detector]]",
            "[ranges]\ncost_ratio = [1, 10]\n[[detector]]",
            "include the study's own value",
        ),
        ("[[detector]]", "[detector]", r"written \[\[detector\]\]"),
        ("[[detector]]", "[[detectors]]", "Did you mean 'detector'"),
        ('"A"', '"A"\nsetup_cost = 5', "needs contract_years"),
        ('"A"', '"A"\nthreshold = 5', "needs scores, points"),
        (
            '"A"',
            '"A"\ncounts = { tp = 1, fn = 1, fp = 1, tn = 1 }',
            "more than one kind of evidence",
        ),
        ("rates = { alpha = 0.001, gamma = 0.1 }", "", "has no evidence"),
        ("rates = { alpha = 0.001, gamma = 0.1 }", "rates = 3", "must be a table"),
        (
            "rates = { alpha = 0.001, gamma = 0.1 }",
            "points = { alpha = [0.1], detection = [] }",
            "has 0 values",
        ),
        (
            "rates = { alpha = 0.001, gamma = 0.1 }",
            'curve = { form = "weibull", a = 69, b = 1, c = 1 }',
            "at most 1",
        ),
        (
            "rates = { alpha = 0.001, gamma = 0.1 }",
            'curve = { form = "polynomial", a = 1, b = -1 }',
            "must rise",
        ),
    ],
)
def test_refusals(load, old, new, message):
    with pytest.raises(InputError, match=message):
        load(STUDY.replace(old, new))


def test_at_most_twenty_detectors(tmp_path):
    with pytest.raises(InputError, match="from 1 to 20"):
        load_study(write_study(tmp_path, {f"d{n}": rates(0.1, 0.1) for n in range(21)}, PAPER))


def test_a_threshold_must_be_among_the_points(judge):
    points = {"alpha": [0.01, 0.1], "detection": [0.5, 0.9], "threshold": [9, 3]}
    with pytest.raises(
        InputError, match=r"threshold is 5, but must be one that its points list \(9 and 3\)"
    ):
        judge({"p": {"points": points, "threshold": 5}, "c": counts(1, 1, 1, 1)})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("caught = 41, tried = 40, false_alarms = 1, days = 1", "caught cannot be more than tried"),
        ("caught = 1, false_alarms = 1, days = 1", "tried is missing"),
        ("caught = 1, tried = 2, days = 7", "false_alarms is missing. Give 0 if there were none"),
        ("caught = 1, tried = 2, false_alarms = 5", "false_alarms needs days"),
        (
            "caught = 1, tried = 2, false_alarms = [5, 6], days = 3",
            "differs from the number of daily",
        ),
        ('caught = 1, file = "a.csv", false_alarms = [5]', "say the same thing in two ways"),
    ],
)
def test_a_trial_that_does_not_add_up_is_refused(load, keys, message):
    text = "[environment]\nattacks_per_year = 2\ncost_ratio = 1000\n[[detector]]\nname = 'A'\n"
    with pytest.raises(InputError, match=message):
        load(f"{text}trial = {{ {keys} }}")


def test_names_that_differ_only_in_their_separators_are_repeats(load):
    second = '[[detector]]\nname = "Vendor-A"\nrates = { alpha = 0.1, gamma = 0.1 }\n'
    with pytest.raises(InputError, match="'vendor a' is repeated"):
        load(f"{STUDY}\n{second}{second.replace('Vendor-A', 'vendor a')}")
