"""A period's false alarms, and the time over which they were really counted."""

from dataclasses import replace
from datetime import datetime, timedelta
from math import isnan

import numpy as np

from sidesxl.audit.record import AlarmCount, Uptime
from sidesxl.evaluation.measuring.attacks_and_days import FalseAlarmCount
from sidesxl.model.evidence import Coverage
from sidesxl.model.period import zone_of_study
from sidesxl.model.policy import PlannedOutage
from sidesxl.model.study import Study
from sidesxl.readers.periods.timeline import DAY, Calendar, Spans, microseconds, moment_of
from sidesxl.stats.bursts import ASSUMED_SPREAD
from sidesxl.text.zones import zone_of

Stretch = tuple[datetime, datetime]
_FRAGMENT_SHARE, _FRAGMENT_PERIOD = 0.25, timedelta(6)


def count_of(noise: FalseAlarmCount) -> AlarmCount:
    """A detector's false alarms, as the archive keeps them."""
    return AlarmCount(
        float(noise.alarms),
        float(noise.days),
        float(noise.clean) if noise.is_by_event else None,
        noise.by_day.counts.tolist() if noise.by_day else [],
        noise.by_day.exposure.tolist() if noise.by_day else [],
        noise.coverage.first_day if noise.coverage else None,
        None if isnan(noise.ungrouped) else float(noise.ungrouped),
        assumed_spread=ASSUMED_SPREAD,
    )


def in_zone(moment: datetime, study: Study) -> datetime:
    """A time with its zone. One that was typed without a zone is in the policy's."""
    return moment if moment.tzinfo else moment.replace(tzinfo=zone_of(zone_of_study(study)))


def planned_outages(study: Study) -> list[PlannedOutage]:
    """The planned outages that touch the study's period, each with its time zone."""
    assert study.period and study.policy
    outages = (
        o.model_copy(update={"start": in_zone(o.start, study), "end": in_zone(o.end, study)})
        for o in study.policy.outage
    )
    return [o for o in outages if o.start < study.period[1] and o.end > study.period[0]]


def over_real_time(
    count: AlarmCount, coverage: Coverage, heard: Stretch | None, name: str, study: Study
) -> tuple[AlarmCount, Uptime]:
    """The false alarms over the time that the log really covers, and that time.

    Planned outages are taken out, and so is the rest of a period of which the log is only a
    fragment. `heard` runs from the log's first sign of life to its last.
    """
    assert study.period
    start, end = study.period
    unread = _spans([*coverage.gaps, *_outside(_read_for(name, study), study.period)], study)
    gaps = unread | _spans(_beyond_a_fragment(heard, study.period), study)
    planned = _spans(
        [(o.start, o.end) for o in planned_outages(study) if o.detector in (None, name)], study
    )
    midnights = Calendar(microseconds(start), microseconds(end), zone_of_study(study), name)
    skipped = (coverage.first_day - midnights.first_day).days
    edges = midnights.midnights[skipped : skipped + len(coverage.days) + 1]
    was, left = (np.diff(spans.free_clock(edges)) for spans in (unread, gaps | planned))
    share = left / np.maximum(was, 1)
    # A day with alarms was alive, whatever was planned, and its alarms count.
    share = np.where((np.array(count.by_day) > 0) & (share == 0), 1, share)
    if count.clean is None:
        exposure = np.array(count.exposure) * share
        count = replace(count, days=float(exposure.sum()), exposure=exposure.tolist())
    days = (end - start) / timedelta(1) - _days(gaps | planned)
    stretches = list(zip(map(moment_of, gaps.starts), map(moment_of, gaps.ends), strict=True))
    return count, Uptime(days, _days(planned), stretches)


def _read_for(name: str, study: Study) -> Stretch:
    """The time for which a detector's log was read, which the truth's start and end may shorten."""
    assert study.period
    is_a_log = any(detector.alerts for detector in study.detectors if detector.name == name)
    return (study.truth.period if is_a_log and study.truth else None) or study.period


def _outside(inner: Stretch, period: Stretch) -> list[Stretch]:
    return [(period[0], inner[0]), (inner[1], period[1])]


def _beyond_a_fragment(heard: Stretch | None, period: Stretch) -> list[Stretch]:
    """The rest of the period, if a few days of alerts are all that shows the sensor alive."""
    length = period[1] - period[0]
    if heard and length >= _FRAGMENT_PERIOD:
        first, last = max(heard[0], period[0]), min(heard[1], period[1])
        if last - first < _FRAGMENT_SHARE * length:
            hour = timedelta(hours=1)
            return _outside((first - hour, last + hour), period)
    return []


def _spans(stretches: list[Stretch], study: Study) -> Spans:
    assert study.period
    times = np.array([list(map(microseconds, each)) for each in stretches], np.int64).reshape(-1, 2)
    times = times.clip(microseconds(study.period[0]), microseconds(study.period[1]))
    return Spans.of(*times[times[:, 0] < times[:, 1]].T)


def _days(spans: Spans) -> float:
    return float((spans.ends - spans.starts).sum() / DAY)
