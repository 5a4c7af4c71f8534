"""The manual's commands and examples run, its links lead somewhere, and it names every key."""

import re
import shlex

import pytest

import sidesxl
from sidesxl.functions.catalogue import FUNCTIONS
from sidesxl.model import environment, fetch_keys, kinds, policy, study, tender
from sidesxl.model.fields import StudySection

from studies import ROOT, flows

PAGES = {path.name: path for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}
TEXTS = {name: path.read_text(encoding="utf-8") for name, path in PAGES.items()}


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", TEXTS[page])


def commands(page):
    return re.findall(r"(?m)^sidesxl (.*)", "".join(blocks(page, "sh")))


@pytest.mark.parametrize("page", sorted(filter(commands, PAGES)))
def test_commands(run, tmp_path, page):
    flows(3000).select("size", "rate", "label").write_csv(tmp_path / "train.csv")
    flows(seed=1).write_csv(tmp_path / "test.csv")
    for line in commands(page):
        outcome = run(*shlex.split(line, comments=True))
        assert outcome.status == int(line.partition("# exits")[2] or 0), (line, outcome.err)


def test_the_study_and_the_python_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.toml").write_text(blocks("study.md", "toml")[0])
    exec(blocks("functions.md", "python")[0])
    assert sidesxl.evaluate(sidesxl.load_study("study.toml")).verdict.leader == "Bolt"


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links():
    for path in (*PAGES.values(), ROOT / "CHANGELOG.md"):
        text = re.sub(r"(?s)```.*?```", "", path.read_text(encoding="utf-8"))
        for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
            target = path.parent / file if file else path
            assert target.exists(), (path.name, file)
            assert not anchor or anchor in anchors(target), (path.name, file, anchor)


def test_every_key_and_function_is_named():
    sections = {
        value
        for module in (environment, fetch_keys, kinds, policy, study, tender)
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, StudySection)
    }
    names = {key for section in sections for key in section.model_fields}
    named = set(re.findall(r"(?m)(?:^|`\[*)(\w+)", "".join(TEXTS.values())))
    assert (names | {function.name for function in FUNCTIONS}) - named == set()
