"""What a user's own audit.html may call besides `document`: the names of version 0.1."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from sidesxl.audit.judging.judgement import Findings
from sidesxl.audit.judging.limits import assumed
from sidesxl.audit.pages import advice, evidence_tables, first_page, history, wording
from sidesxl.audit.pages import first_page_tables as tables
from sidesxl.audit.pages.charts import trend_chart
from sidesxl.audit.pages.remarks import remarks
from sidesxl.report.draw import draw


def audit_names(findings: Findings, thresholds: Mapping[str, str | None]) -> dict[str, Any]:
    """Each gives today's content, and only what may be shown."""
    evidence, found = findings.evidence, findings.evidence.measurements
    # Such a page has no place for the history but its list of needs.
    earlier = filter(None, [history.earlier_statuses(evidence), *history.earlier_periods(findings)])
    needs = [
        *earlier,
        *remarks(findings),
        *wording.outages(findings.policy, evidence.zone),
    ]
    counted = [SimpleNamespace(name=m.name, counts=bool(m.tests or m.false_alarms)) for m in found]
    return {
        "evidence": evidence,
        "findings": findings,
        "result": SimpleNamespace(detectors=counted),
        "policy": findings.policy,
        "days": first_page.first_and_last_day(evidence),
        "zone": evidence.zone,
        "trend_chart": lambda *given: draw(trend_chart(*given), half=True),
        "tables": SimpleNamespace(
            HEADLINES=wording.HEADLINES,
            sentence=lambda *_: wording.sentence(findings),
            needs=lambda _: needs,
            criteria=tables.criteria,
            completeness=lambda *_: tables.completeness(findings),
            exceptions=lambda *_: tables.exceptions(findings),
            changes=wording.shifts,
            gaps=lambda _: [line for m in found for line in evidence_tables.gaps(m, evidence.zone)],
            tuning=lambda detector: thresholds.get(detector.name),
            masked=lambda table: table,
        ),
        "alert_tables": SimpleNamespace(rules=lambda d, _: advice.rules(findings, d.name)),
        "detector_tables": SimpleNamespace(
            categories=lambda d: evidence_tables.kinds(findings, d.name)
        ),
        "sentences": SimpleNamespace(
            assumptions=lambda _: assumed(findings.keys), attack_units=lambda _: "attacks"
        ),
    }
