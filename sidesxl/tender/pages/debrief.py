"""What a bidder is told about its own test."""

from datetime import date
from math import isnan

from sidesxl.model.study import ReportOptions
from sidesxl.present import detector_tables, words
from sidesxl.present.cells import flipped
from sidesxl.present.document import (
    Blocks,
    Document,
    Paragraph,
    Section,
    SmallPrint,
    VerdictBox,
    blocks,
    joined,
)
from sidesxl.present.sentences import false_alarm_rate
from sidesxl.present.table import Entry, Layout, Table, column, laid_out
from sidesxl.tender.debrief import Debrief
from sidesxl.text.figures import day, duration, figure, percent

_MOST_KINDS = 200
"""Kinds of attack to list. A bidder may be sent no report.json, so this is generous."""


def debrief_document(own: Debrief, paper: str) -> Document:
    """A bidder's debrief. The study's title and markings stay out, since they may name rivals."""
    scope = Paragraph(
        "This debrief gives your own results. It says nothing about the award or any other bid."
    )
    content = (VerdictBox("Debrief", debrief_sentence(own), (scope,)), *test_blocks(own))
    return Document(
        own.title,
        f"Intrusion detector evaluation · {day(date.today())}",
        Section("debrief", "", content),
        (),
        ReportOptions(paper=paper, classification="Confidential"),
    )


def test_blocks(own: Debrief) -> Blocks:
    """What the test showed."""
    return blocks(
        Paragraph(_test(own)),
        laid_out(_results(own), Layout.COMPACT),
        detector_tables.categories(own.categories, _MOST_KINDS),
        detector_tables.claims(own.claims),
        laid_out(_rules(own), Layout.COMPACT),
        SmallPrint("Small figures are 95% intervals. They allow for chance in the test.")
        if own.tested
        else None,
    )


def debrief_sentence(own: Debrief) -> str:
    """Its detection and its false alarms, in one sentence."""
    point = own.recommended
    if own.hides_its_setting:
        return f"No setting was named for {own.name}, so this debrief gives no rates for it."
    if isnan(point.gamma):
        return f"The test of {own.name} was incomplete."
    caught = percent(1 - point.gamma, 2)
    if isnan(point.alpha) and isnan(point.false_alarms_per_day):
        return f"In the test, {own.name} caught {caught} of attacks."
    noise = false_alarm_rate(point.alpha, point.false_alarms_per_day)
    if own.attacks and own.attacks.shows_nothing:
        return f"{own.name} raised {noise}, so many that the test could not measure its detection."
    if own.tested:
        return f"In the test, {own.name} caught {caught} of attacks and raised {noise}."
    return (
        f"On the figures that you gave, {own.name} catches {caught} of attacks and raises {noise}."
    )


def _test(own: Debrief) -> str:
    attacks = own.attacks
    return joined(
        f"The figures for {own.name} come from {words.EVIDENCE[own.evidence]}.",
        None
        if not own.tested or own.hides_its_setting
        else detector_tables.test_size(own.tested, (own.counts or {}).get("tp"), own.false_alarms),
        f"By luck alone, false alarms would have coincided with about "
        f"{figure(round(attacks.expected_by_chance, 1))} of the attacks. The share caught is "
        "corrected for that."
        if attacks and attacks.expected_by_chance >= 0.05
        else None,
        "Among the attacks that it caught, the median delay to the first alert was "
        f"{duration(attacks.median_seconds)}."
        if attacks and attacks.median_seconds >= 0
        else None,
    )


def _results(own: Debrief) -> Table:
    point, limits = own.recommended, own.recommended.intervals
    counts_events = not own.tested or own.tested.clean is not None
    rows = {
        "Threshold": Entry(point.threshold, kind="exact"),
        "Attacks caught": Entry(1 - point.gamma, flipped(limits["gamma"]), "whole_percent"),
        "False alarms a day": Entry(point.false_alarms_per_day, limits["false_alarms_per_day"]),
        "Clean events flagged": Entry(point.alpha, limits["alpha"], "percent")
        if counts_events
        else None,
        "Capability (C_ID): 0 is a coin toss, and 1 is never wrong": Entry(
            point.cid, limits["cid"], "capability"
        ),
        "Area under the ROC": Entry(own.auc.value, own.auc.cautious, "area"),
    }
    known = {
        label: entry for label, entry in rows.items() if entry and not isnan(float(entry.value))
    }
    return Table.of(
        "Your results", column("Measure", "text", known), column("Result", "figure", known.values())
    )


def _rules(own: Debrief) -> Table:
    return Table.of(
        "Your noisiest rules",
        column("Rule", "text", (rule.rule for rule in own.noisy_rules)),
        column("False alarms", "figure", (rule.false_alarms for rule in own.noisy_rules)),
    )
