import hashlib
import html
import io
import re

import pytest
from PIL import Image
from pypdf import PdfReader

from sidesxl import InputError
from sidesxl.pipeline import render_html
from sidesxl.present import sentences
from sidesxl.present.caveats import caveats
from sidesxl.report.pdf import render_pdf

from books import parts
from studies import (
    AWKWARD_NAMES,
    BANK,
    BANK_VENDORS,
    IDS1,
    MONEY,
    counts,
    random_study,
    rates,
    scores,
    write_study,
    write_table,
)


def squeezed(text):
    return re.sub(r"\s+", "", text)


def pages_of(content):
    return [squeezed(page.extract_text()) for page in PdfReader(io.BytesIO(content)).pages]


def test_page_1_stands_alone_with_twenty_long_names(judge, caplog):
    detectors, environment = random_study(3, 20)
    names = [
        f"{number:02} Very Long Vendor Name, Enterprise Threat Detection Platform, Ultimate Edition"
        for number in range(20)
    ]
    result = judge(
        dict(zip(names, detectors.values(), strict=True)), environment, report={"paper": "Letter"}
    )
    content = render_pdf(render_html(result))
    first, second, *_ = pages_of(content)
    for text in (*names, "No detector", sentences.verdict(result), caveats(result)[0]):
        assert squeezed(text) in first
    assert "Contents" in second
    assert PdfReader(io.BytesIO(content)).pages[0].mediabox[2:] == [612, 792]
    assert caplog.text == ""


def test_sections_bookmarks_logo_and_hashes(judge, tmp_path, caplog):
    Image.new("RGB", (60, 20), "navy").save(tmp_path / "logo.png")
    options = {
        "logo": "logo.png",
        "classification": 'SECRET "A" </style>',
        "organisation": "Synthetic Ltd",
    }
    page = render_html(
        judge({"IDS1": {"curve": IDS1}, "c": counts(45, 5, 30, 99_970)}, MONEY, report=options)
    )
    reader = PdfReader(io.BytesIO(content := render_pdf(page)))
    titles = [entry.title for entry in reader.outline if not isinstance(entry, list)]
    assert (titles[:2], titles[-2:]) == (["Summary", "Contents"], ["7. Method", "8. Inputs"])
    pages = pages_of(content)
    for number, text in enumerate(pages, 1):
        assert squeezed(options["classification"]) in text
        assert f"Page{number}of{len(pages)}" in text
    assert len(reader.pages[0].images) == 1
    assert hashlib.sha256((tmp_path / "study.toml").read_bytes()).hexdigest() in pages[-1]
    assert all(
        address.startswith(("#", "data:"))
        for address in re.findall(r'(?:src|href)="([^"]*)"', page)
    )
    assert caplog.text == ""


@pytest.mark.parametrize("names", [AWKWARD_NAMES[:4], AWKWARD_NAMES[4:]])
def test_awkward_names_stay_text(judge, names):
    curves = {name: {"curve": IDS1 | {"a": 0.9 - index / 10}} for index, name in enumerate(names)}
    page = render_html(judge(curves, title="<script>alert(1)</script>"))
    assert "<script" not in page
    assert "<NDR>" not in page
    assert page.count('role="img"') == 1 + 3 + 2 * len(names) + 5
    drawn = [html.unescape(text) for text in re.findall(r"<text[^>]*>([^<]*)", page)]
    first = pages_of(render_pdf(page))[0]
    for name in names:
        assert name in drawn
        assert first.count(squeezed(name.removesuffix("🚀"))) >= 2


@pytest.mark.parametrize(
    "detectors",
    [
        {"no attacks": scores(file="clean.csv")},
        {"no clean events": counts(5, 1, 0, 0), "silent": rates(0, 1), "loud": rates(1, 0)},
        {"perfect": rates(0, 0), "wrong": rates(1, 1)},
        {"backwards": scores(), "constant": scores("same"), "blank": scores("blank")},
    ],
    ids=range(4),
)
def test_odd_evidence_still_gets_every_file(run, tmp_path, detectors):
    write_table(tmp_path / "clean.csv", label=[0, 0, 0], score=[0.1, 0.2, 0.7])
    write_table(
        tmp_path / "events.csv",
        label=[0, 0, 1, 1],
        score=[0.9, 0.8, 0.2, 0.1],
        same=[3] * 4,
        blank=[""] * 4,
    )
    outcome = run(
        "report", write_study(tmp_path, detectors, MONEY), "-o", "out", "--formats", "html,xlsx"
    )
    assert outcome.status == 0
    assert not re.search(
        r"\b(nan|inf|None(?! pays))\b",
        re.sub("<[^>]*>", " ", (tmp_path / "out/report.html").read_text()) + outcome.out,
    )
    assert not any(
        b' t="e"' in xml for xml in parts((tmp_path / "out/report.xlsx").read_bytes()).values()
    )


def test_templates_can_be_overridden_but_reach_no_file(judge, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/custom.css").write_text(":root { --accent: maroon }")
    result = judge({"d": rates(0.001, 0.1)}, report={"templates": "mine"})
    method = tmp_path / "mine/method.html"
    method.write_text("Our method for {{ study.detectors[0].name }}")
    assert {"--accent: maroon", "Our method for d"} == set(
        re.findall("--accent: maroon|Our method for d", render_html(result))
    )
    for text in (
        "\n{% if %}",
        "\n{{ nothing.here }}",
        "\n{{ study.source.path.read_text() }}",
        "\n{{ study.environment.model_dump() }}",
    ):
        method.write_text(text)
        with pytest.raises(InputError, match=r"method\.html, line 2"):
            render_html(result)
    with pytest.raises(InputError, match="outside file"):
        render_pdf(f'<img src="{(tmp_path / "study.toml").as_uri()}">')


def test_a_broken_logo_is_refused(judge, tmp_path):
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\r\n\x1a\n broken")
    with pytest.raises(InputError, match="whole PNG"):
        render_html(judge({"d": rates(0.001, 0.1)}, report={"logo": "logo.png"}))


def test_sections_that_say_nothing_of_a_trial_are_left_out(judge):
    page = render_html(judge(BANK_VENDORS, BANK))
    first = pages_of(render_pdf(page))[0]
    for words in (
        "Attacks a year 2",
        "Capability (C_ID)",
        "where an event is one second",
        "€17.50",
    ):
        assert squeezed(words) in first
    for words in ("Where to set each", "Accuracy", "Area under the ROC"):
        assert words not in page
    for words in ("One year in 20", "The chance that a year costs more", "Effect of the base rate"):
        assert words in page
