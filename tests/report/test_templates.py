"""Users' templates: those that walk the Document work, and those of 0.1.0 are told what to do."""

import re
import tarfile
from dataclasses import replace

import pytest

import sidesxl
from sidesxl.model.study import ReportOptions
from sidesxl.pipeline import render_html
from sidesxl.report.charts import draw

from studies import ROOT
from tenders import write_tender

USE_OLD_NAMES = (
    *("report", "contents", "tree", "summary", "decision", "changes", "settings", "detectors"),
    *("effects", "method", "inputs"),
)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """The released templates, and the result of a study with every kind of evidence."""
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(ROOT / "tests/stored/0.1.0.tar.xz") as packed:
        packed.extractall(folder, filter="data")
    study = sidesxl.load_study(folder / "studies/study.toml")
    return folder / "studies/whole-copy", sidesxl.evaluate(study)


@pytest.fixture
def page_with(stored, tmp_path, monkeypatch):
    # Drawing takes most of the time, and has tests of its own.
    monkeypatch.setattr(draw, "_svg", lambda *_: "<svg></svg>")

    def page(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        options = ReportOptions(templates=str(tmp_path))
        study = replace(stored[1].study, report=options)
        return render_html(replace(stored[1], study=study))

    return page


@pytest.mark.parametrize("name", USE_OLD_NAMES)
def test_a_template_with_the_names_of_0_1_0_gets_the_upgrade_step(stored, page_with, name):
    text = (stored[0] / f"{name}.html").read_text(encoding="utf-8")
    with pytest.raises(sidesxl.InputError, match=rf"{name}\.html, line \d+: .* keep only custom"):
        page_with(f"{name}.html", text)


@pytest.mark.parametrize("name", ["base", "masthead", "parts"])
def test_a_template_of_0_1_0_that_only_restyles_still_works(stored, page_with, name):
    text = (stored[0] / f"{name}.html").read_text(encoding="utf-8")
    place = "<thead>" if name == "parts" else None
    page = page_with(
        f"{name}.html", text.replace(place, f"{place}Our edit") if place else f"{text}Our edit"
    )
    assert "Our edit" in page
    assert page.count("<h1>") == page.count("end of page 1") == 1
    assert all(detector.name in page for detector in stored[1].detectors)
    assert "ecision tree" in page


@pytest.mark.parametrize("text", ["{{ 0.5 | percent }}", '{% include "decision.html" %}'])
def test_a_filter_or_a_file_of_0_1_0_gets_the_upgrade_step(page_with, text):
    with pytest.raises(sidesxl.InputError, match=r"method\.html, line 1: .* keep only custom"):
        page_with("method.html", text)


def test_a_copy_of_0_2_0s_blocks_can_still_ask_for_a_sections_detector(page_with):
    page = page_with("method.html", "{{ 'Ours' if not document.section('method').detector }}")
    assert "Ours" in page


def test_a_template_may_be_named_after_a_section_that_this_report_lacks(page_with):
    assert "Ours" not in page_with("controls.html", "Ours")


def test_the_template_in_the_docs_walks_the_document(stored, page_with):
    manual = (ROOT / "docs/reports.md").read_text(encoding="utf-8")
    page = page_with("method.html", re.search(r"(?s)```jinja\n(.*?)```", manual)[1])
    ours = page.partition("Our procurement rules apply to ")[2].partition("</section>")[0]
    assert ours.startswith(stored[1].study.title)
    assert "<table" in ours


def test_a_template_cannot_pass_off_the_least_cost_as_an_award(run, tmp_path):
    (tmp_path / "ours").mkdir()
    (tmp_path / "ours/report.html").write_text("{{ document.section('scores').heading }}")
    study = write_tender(tmp_path)
    outcome = run("report", study, "-o", "out", "--formats", "html", "--templates", "ours")
    assert (outcome.status, "leave out the tender's award" in outcome.err) == (2, True)
