"""A day, week, month or quarter, and a study narrowed to one."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from sidesxl.errors import InputError
from sidesxl.model.study import FILE_KEYS, Study
from sidesxl.model.table_keys import OF_THE_PERIOD
from sidesxl.text.zones import zone_of

PLACEHOLDER = "{period}"
_MONTHS = {"month": 1, "quarter": 3}


@dataclass(frozen=True, order=True)
class Period:
    """A calendar day, week, month or quarter. `every` says which."""

    first_day: date
    every: str

    @classmethod
    def around(cls, day: date, every: str) -> "Period":
        """The period that holds a day. Weeks begin on Monday."""
        if months := _MONTHS.get(every):
            return cls(date(day.year, day.month - (day.month - 1) % months, 1), every)
        return cls(day - timedelta(day.weekday() if every == "week" else 0), every)

    @classmethod
    def named(cls, label: str) -> "Period":
        """The period that a label names, such as 2026-12, 2026-Q4, 2026-W52 or 2026-12-31."""
        text = label.strip().upper()
        with suppress(ValueError):
            if found := re.fullmatch(r"(\d{4})-(\d\d?)", text):
                return cls(date(int(found[1]), int(found[2]), 1), "month")
            if found := re.fullmatch(r"(\d{4})-Q(\d\d?)", text):
                return cls(date(int(found[1]), 3 * int(found[2]) - 2, 1), "quarter")
            if found := re.fullmatch(r"(\d{4})-W(\d\d?)", text):
                return cls(date.fromisocalendar(int(found[1]), int(found[2]), 1), "week")
            if found := re.fullmatch(r"(\d{4})-(\d\d?)-(\d\d?)", text):
                return cls(date(*map(int, found.groups())), "day")
        raise InputError(
            f"The period '{label}' cannot be read. Write it as 2026-12, 2026-Q4, 2026-W52 or "
            "2026-12-31."
        )

    @property
    def label(self) -> str:
        """The period's name in files and folders. Labels of one kind sort by time."""
        if self.every == "quarter":
            return f"{self.first_day.year}-Q{self.first_day.month // 3 + 1}"
        return self.first_day.strftime(
            {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}[self.every]
        )

    @property
    def next(self) -> "Period":
        days = {"day": 1, "week": 7, "month": 31, "quarter": 92}[self.every]
        return Period.around(self.first_day + timedelta(days), self.every)

    @property
    def previous(self) -> "Period":
        return Period.around(self.first_day - timedelta(1), self.every)

    def back(self, periods: int) -> "Period":
        """The period that lies so many periods earlier."""
        earlier = self
        for _ in range(periods):
            earlier = earlier.previous
        return earlier

    def through(self, last: "Period") -> list["Period"]:
        """This period and those that follow, up to and including `last`."""
        periods, each = [], self
        while each <= last:
            periods.append(each)
            each = each.next
        return periods

    def bounds(self, zone: str) -> tuple[datetime, datetime]:
        """The local midnights at which this period and the next begin, in UTC."""
        start, end = (
            datetime.combine(p.first_day, time(), zone_of(zone)).astimezone(UTC)
            for p in (self, self.next)
        )
        return start, end


def periods_named(text: str) -> list[Period]:
    """One period, or those from FIRST..LAST."""
    first, _, last = text.partition("..")
    start, end = Period.named(first), Period.named(last or first)
    if end.every != start.every or end < start:
        raise InputError(f"--period {text} must run from an earlier to a later period of one kind.")
    return start.through(end)


def zone_of_study(study: Study) -> str:
    """The time zone of a study's periods and days: the policy's, else the truth's, else UTC."""
    return (
        (study.policy and study.policy.timezone) or (study.truth and study.truth.timezone) or "UTC"
    )


def for_period(study: Study, period: Period) -> Study:
    """The study narrowed to a period: its file names get the label, and its truth the dates."""

    def filled(section: Any) -> Any:
        names = {key: getattr(section, key, None) for key in FILE_KEYS}
        update: dict[str, Any] = {
            k: name.replace(PLACEHOLDER, period.label) for k, name in names.items() if name
        }
        if getattr(section, "year", None) == OF_THE_PERIOD:
            update["year"] = period.first_day.year
        return section.model_copy(update=update)

    start, end = bounds = period.bounds(zone_of_study(study))
    truth = study.truth and filled(study.truth)
    if truth and truth.period:
        start, end = max(start, truth.period[0]), min(end, truth.period[1])
    truth = truth and truth.model_copy(update={"start": start, "end": max(start, end)})
    detectors = tuple(
        d.model_copy(update={d.kind: filled(getattr(d, d.kind))}) for d in study.detectors
    )
    return replace(study, detectors=detectors, truth=truth, period=bounds)
