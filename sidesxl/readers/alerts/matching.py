"""Which alerts match which attacks, without ever listing the pairs.

An attack listens on channels: one for each combination of an attacker, a victim and a port that it
names. An alert is on a few channels at most. With the alerts in order of channel and time, those
that match an attack in any stretch of time are one range for each of its channels. An alert whose
activity is a span, and runs on into that stretch, is a range of its own.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl

from sidesxl.model.evidence import Flags
from sidesxl.model.techniques import ids_in, successor_of, technique
from sidesxl.readers.alerts.ranges import Narrow, highest, highest_cover, highest_of_others
from sidesxl.readers.periods.timeline import Times
from sidesxl.readers.trials.machines import Names, Target, machines_in, stem
from sidesxl.readers.trials.names import techniques_in
from sidesxl.stats.optima import Floats, Indices

_ANY = -1
_NO_SOURCE = -2
"""In place of an attacker: a host's own alert has no other end, so it matches on the victim."""
_NO_TECHNIQUE = "none"
_ENDS = ("attacker", "victim", "port")
_MACHINES = ("source", "destination", "host")
_ALERTS_AT_A_TIME = 500_000


class Matches:
    """The alerts on each channel. Times are given for each attack, and both ends are included."""

    def __init__(
        self, listeners: pl.DataFrame, heard: list[pl.DataFrame], alerts: pl.DataFrame
    ) -> None:
        """`listeners` has attack and channel; `heard`, channel and a position in `alerts`.

        `heard` comes in parts, and is emptied to free its memory.
        """
        self.times, self._stride = alerts["time"].to_numpy(), alerts.height + 1
        self._active_until = self.until = self.times
        if "last_activity" in alerts:
            self._active_until = alerts.select(pl.max_horizontal("time", "last_activity"))[
                "time"
            ].to_numpy()
            # An alert cannot be the catch of an attack that began after it was raised.
            raised = alerts["raised" if "raised" in alerts else "last_activity"]
            self.until = np.clip(raised.fill_null(0).to_numpy(), self.times, self._active_until)
        listeners = listeners.sort("attack")
        self._attack, self._channel = (
            listeners[key].to_numpy().astype(np.intp) for key in ("attack", "channel")
        )
        # A long log has many keys, so they are no wider than they need be.
        width = np.min_scalar_type((int(self._channel.max(initial=0)) + 1) * self._stride)
        self._keys = np.concatenate(
            [
                part["channel"].to_numpy().astype(width) * self._stride + part["alert"].to_numpy()
                for part in heard
            ],
            dtype=width,
        )
        heard.clear()
        self._keys.sort()
        self.alert = (self._keys % self._stride).astype(np.uint32, copy=False)

    def channel_of(self, keys: Indices) -> Indices:
        """The channel of each of these keys. A key is one alert on one channel."""
        return (self._keys[keys] // self._stride).astype(np.intp)

    def only(self, keys: Flags) -> "Matches":
        """The matches with just these keys."""
        kept = copy(self)
        kept._keys, kept.alert = self._keys[keys], self.alert[keys]
        return kept

    def channels_of(self, attacks: Indices) -> tuple[Indices, Indices]:
        """Every pair of a position in `attacks` and a channel on which that attack listens."""
        row, listener = rows_of(self._attack, attacks)
        return row, self._channel[listener]

    def latest(self, firsts: Times, lasts: Times) -> Narrow:
        """For each alert, the highest attack that it matches in that attack's time; or -1."""
        attack, low, high = self._ranges(np.arange(len(firsts)), firsts, lasts)
        cover = highest_cover(len(self._keys), low, high, attack)
        found, is_held = np.full(len(self.times), -1, np.int32), cover >= 0
        np.maximum.at(found, self.alert[is_held], cover[is_held])
        return found

    def has_any(self, among: Flags, attacks: Indices, firsts: Times, lasts: Times) -> Flags:
        """For each of `attacks`, which may repeat, whether one of these alerts matches."""
        row, low, high = self._ranges(attacks, firsts, lasts)
        _, low, high = self._among(among, low, high)
        return np.bincount(row[high > low], minlength=len(attacks)) > 0

    def highest(
        self, scores: Floats, among: Flags, attacks: Indices, firsts: Times, lasts: Times
    ) -> Floats:
        """For each of `attacks`, which may repeat, the highest score of these that match."""
        row, low, high = self._ranges(attacks, firsts, lasts)
        alert, low, high = self._among(among, low, high)
        return _highest_by(row, highest(scores[alert], low, high), len(attacks))

    def highest_of_others(
        self, scores: Floats, among: Flags, owners: Narrow, firsts: Times, lasts: Times
    ) -> Floats:
        """For each attack, the highest score of these that match and that another attack owns.

        An incident that was raised earlier counts too, as it may have taken in the attack's alerts.
        """
        attack, low, high = self._ranges(np.arange(len(firsts)), firsts, lasts, self._active_until)
        alert, low, high = self._among(among, low, high)
        found = highest_of_others(scores[alert], owners[alert], low, high, attack)
        return _highest_by(attack, found, len(firsts))

    def first(self, attacks: Indices, firsts: Times, lasts: Times) -> Indices:
        """The first matching alert of each of `attacks` that has one."""
        row, low, high = self._ranges(attacks, firsts, lasts)
        is_hit: Flags = high > low
        found = np.full(len(attacks), self._stride)
        np.minimum.at(found, row[is_hit], self.alert[low[is_hit]])
        return found[found < self._stride]

    def _ranges(
        self, attacks: Indices, firsts: Times, lasts: Times, until: Times | None = None
    ) -> tuple[Indices, Indices, Indices]:
        row, channel = self.channels_of(attacks)
        offset = channel * self._stride
        low = offset + np.searchsorted(self.times, firsts)[row]
        high = offset + np.searchsorted(self.times, lasts, "right")[row]
        low, high = (np.searchsorted(self._keys, at.astype(self._keys.dtype)) for at in (low, high))
        until = self.until if until is None else until
        if until is self.times:
            return row, low, high
        asked = np.flatnonzero((firsts <= lasts)[row])
        question, key = self._running_at(channel[asked], firsts[row[asked]], until)
        return np.r_[row, row[asked[question]]], np.r_[low, key], np.r_[high, key + 1]

    def _running_at(
        self, channels: Indices, moments: Times, until: Times
    ) -> tuple[Indices, Indices]:
        """Each pair of a moment and a key on its channel whose span began earlier and holds it."""
        keys = np.flatnonzero((until > self.times)[self.alert])
        in_order, stride = np.sort(moments), len(moments) + 1
        places = channels * stride + np.searchsorted(in_order, moments)
        order = np.argsort(places)
        offset = self.channel_of(keys) * stride
        low, high = (
            np.searchsorted(
                places[order], offset + np.searchsorted(in_order, ends[self.alert[keys]], "right")
            )
            for ends in (self.times, until)
        )
        span, place = _spread(low, high)
        return order[place], keys[span]

    def _among(self, among: Flags, low: Indices, high: Indices) -> tuple[Indices, Indices, Indices]:
        """These alerts in the order of the keys, and where the ranges lie in them."""
        is_kept = among[self.alert]
        before = np.zeros(len(is_kept) + 1, np.int32)
        before[1:] = is_kept
        np.cumsum(before, dtype=np.int32, out=before)
        return self.alert[is_kept], before[low].astype(np.intp), before[high].astype(np.intp)


def rows_of(keys: Indices, wanted: Indices) -> tuple[Indices, Indices]:
    """Every pair of a position in `wanted` and one in the sorted `keys` that hold the same."""
    return _spread(np.searchsorted(keys, wanted), np.searchsorted(keys, wanted, "right"))


def _spread(low: Indices, high: Indices) -> tuple[Indices, Indices]:
    """Every pair of a range and a position in it."""
    row = np.repeat(np.arange(len(low)), high - low)
    return row, np.arange(len(row)) + (high - np.cumsum(high - low))[row]


def _highest_by(row: Indices, scores: Floats, size: int) -> Floats:
    found = np.full(size, -np.inf)
    np.maximum.at(found, row, scores)
    return found


class Channels:
    """The channels of a truth's attacks, which are numbered as `targets` are."""

    def __init__(self, targets: Sequence[Target], has_hosts: bool) -> None:
        """Without hosts, techniques take their place, so an alert on another does not match."""
        self._has_hosts = has_hosts
        if not has_hosts:
            targets = [
                replace(t, victims=(*ids, _NO_TECHNIQUE))
                if (ids := _parents_in(" ".join(t.techniques)))
                else t
                for t in targets
            ]
        self._machines = Names(name for t in targets for name in (*t.attackers, *t.victims))
        self._techniques = Names(name for t in targets for name in t.techniques)
        listed = _frame(
            ((attack, *ends) for attack, t in enumerate(targets) for ends in self._ends_of(t)),
            ("attack", *_ENDS),
        )
        self._channels = _numbered(listed.select(_ENDS), "channel")
        self._listeners = listed.join(self._channels, on=_ENDS).select("attack", "channel")
        techniques = _frame(
            (
                (attack, self._techniques.numbers[name])
                for attack, target in enumerate(targets)
                for name in target.techniques
            ),
            ("attack", "technique"),
        )
        self._by_technique = self._listeners.join(techniques, on="attack")

    def matches(self, alerts: pl.DataFrame) -> tuple[Matches, Matches]:
        """Two sets of matches of alerts in order of time: all, and those of the same technique."""
        if self._has_hosts:
            machines = _numbers_of(alerts, _MACHINES, self._machines, machines_in)
        else:
            named = pl.col("technique") if "technique" in alerts else pl.lit(None, pl.Categorical)
            alerts = alerts.drop(_MACHINES, strict=False).with_columns(
                host=named.fill_null(_NO_TECHNIQUE), source=pl.lit(None, pl.Categorical)
            )
            machines = _numbers_of(
                alerts, ("host",), self._machines, lambda text: _parents_in(text) or [_NO_TECHNIQUE]
            )
        techniques = _numbers_of(alerts, ("technique",), self._techniques, techniques_in)
        keys = ("channel", "technique")
        narrow = _numbered(self._by_technique.select(keys), "narrow")

        def narrowed(frame: pl.DataFrame) -> pl.DataFrame:
            return frame.join(narrow, on=keys).with_columns(channel="narrow")

        heard, heard_by_technique = [], []
        # Joins take many times the memory of their result, so they get a part at a time.
        for first in range(0, max(alerts.height, 1), _ALERTS_AT_A_TIME):
            part = alerts.slice(first, _ALERTS_AT_A_TIME).with_row_index("alert", first)
            on_channels = self._heard(part, machines)
            tagged = _answering(part, "technique", techniques).rename({"name": "technique"})
            heard.append(on_channels)
            heard_by_technique.append(
                narrowed(tagged.collect().join(on_channels, on="alert")).select("alert", "channel")
            )
        return (
            Matches(self._listeners, heard, alerts),
            Matches(narrowed(self._by_technique), heard_by_technique, alerts),
        )

    def _ends_of(self, target: Target) -> list[tuple[int, ...]]:
        attackers, victims = (
            [self._machines.numbers[name] for name in names]
            for names in (target.attackers, target.victims)
        )
        ends: list[tuple[int, ...]] = [
            *product(attackers or [_ANY], victims or [_ANY], target.ports or [_ANY])
        ]
        if attackers or target.ports:
            ends += [(_NO_SOURCE, victim, _ANY) for victim in victims]
        return ends

    def _heard(self, alerts: pl.DataFrame, machines: pl.DataFrame) -> pl.DataFrame:
        """Each alert with each channel that it is on."""
        has_ports = (self._channels["port"] != _ANY).any()
        if not (self._machines.numbers or has_ports):
            return alerts.select("alert", channel=pl.lit(0, pl.Int32))
        sides = pl.concat(self._sides(alerts, machines))
        ports = [sides.with_columns(port=pl.lit(_ANY, pl.Int32))]
        if has_ports:
            ports += [
                sides.join(alerts.lazy().select("alert", port=key), on="alert")
                for key in ("source_port", "destination_port")
            ]
        channels = self._channels.lazy()
        return pl.concat(ports).join(channels, on=_ENDS).select("alert", "channel").collect()

    def _sides(self, alerts: pl.DataFrame, machines: pl.DataFrame) -> list[pl.LazyFrame]:
        """Each way to see an attacker and a victim in an alert, of those that a channel asks for.

        Either direction will do, because a signature often fires on the victim's reply.
        """

        def seen(frame: pl.LazyFrame, attacker: str | int, victim: str | int) -> pl.LazyFrame:
            return frame.select("alert", attacker=attacker, victim=victim).cast(
                {"attacker": pl.Int32, "victim": pl.Int32}
            )

        named = pl.concat(
            _answering(alerts, key, machines).with_columns(field=number)
            for number, key in enumerate(_MACHINES)
        )
        two = named.join(named, on="alert").filter(pl.col("field") != pl.col("field_right"))
        sourceless = alerts.lazy().filter(pl.col("source").is_null())
        ways = {
            (_ANY, _ANY): seen(alerts.lazy(), _ANY, _ANY),
            (_ANY, 0): seen(named, _ANY, "name"),
            (0, _ANY): seen(named, "name", _ANY),
            (0, 0): seen(two, "name", "name_right"),
            (_NO_SOURCE, 0): seen(named.join(sourceless, "alert", "semi"), _NO_SOURCE, "name"),
        }
        asked = self._channels.select(pl.col("attacker", "victim").clip(upper_bound=0)).unique()
        return [ways[way] for way in asked.rows()]


def _parents_in(text: str) -> list[str]:
    """The ATT&CK techniques that a text names, with T1003.001 as t1003 and T1086 as t1059.

    An id that is newer than the catalogue, or has no successor, may stand for any technique, and
    is left out. Those of industrial systems start with T0, and are taken as they stand.
    """
    parents = {stem(each) for id in ids_in(text) for each in (id, successor_of(id))}
    return sorted(
        id.lower() for id in parents if technique(id).status == "current" or id.startswith("T0")
    )


def _frame(rows: Iterable[tuple[int, ...]], columns: Sequence[str]) -> pl.DataFrame:
    numbers = np.array(list(rows), np.int32).reshape(-1, len(columns))
    return pl.DataFrame(dict(zip(columns, numbers.T, strict=True)))


def _numbered(frame: pl.DataFrame, name: str) -> pl.DataFrame:
    return frame.unique(maintain_order=True).with_columns(
        pl.int_range(pl.len(), dtype=pl.Int32).alias(name)
    )


def _numbers_of(
    alerts: pl.DataFrame,
    keys: Sequence[str],
    names: Names,
    values_in: Callable[[str], Iterable[str]],
) -> pl.DataFrame:
    """Each text in these columns with the number of each name that it answers to."""
    columns = [alerts[key] for key in keys if key in alerts and names.numbers]
    found = [
        (text, number)
        for text in {text for cells in columns for text in cells.unique().drop_nulls()}
        for value in values_in(text)
        for number in names.answering_to(value)
    ]
    return pl.DataFrame(found, {"text": pl.Categorical, "name": pl.Int32}, orient="row")


def _answering(alerts: pl.DataFrame, key: str, numbers: pl.DataFrame) -> pl.LazyFrame:
    """Each alert with the number of each name that its cell in this column answers to."""
    if key not in alerts:
        return pl.LazyFrame(schema={"alert": pl.UInt32, "name": pl.Int32})
    return alerts.lazy().select("alert", text=key).join(numbers.lazy(), on="text").drop("text")
