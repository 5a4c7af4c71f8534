"""How a product's alerts are described: where each field is, and what its words mean.

`time` is that of the activity, and `raised` that of the alert where the product has both.
Where the activity is a span, `time` is its start and `last_activity` its end.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sidesxl.readers.table.fields import Fields, any_of
from sidesxl.readers.table.json_documents import Unpack
from sidesxl.readers.tickets.dispositions import Closed

BLOCKS = (
    r"(force_|f|s)?(block(ed)?|drop(ped)?|deny|denied|reject(ed)?|reset)(-\w+)?"
    r"|prevent(ed)?|quarantined?|killed|terminated|yes|true"
)
"""The usual words for a block. Snort's would_drop and cant_drop and Suricata's wDrop are none."""


@dataclass(frozen=True)
class Product:
    """One shape in which a product writes its alerts."""

    title: str
    marks: tuple[str, ...]
    """Headings that, all together, tell its files from others."""
    fields: Fields
    signs: Mapping[str, str] = field(default_factory=dict)
    """For each field that says yes or no, the pattern of a cell that says yes.

    `is_alert` tells alerts from other records. Analysts never see a `hidden` alert. A `merged` one
    is part of another row's incident. `blocked` goes by BLOCKS unless it is given.
    """
    dispositions: Mapping[Closed, tuple[str, ...]] = field(default_factory=dict)
    no_severity: tuple[int, ...] = ()
    """The numbers that mean that an alert has no severity."""
    unpack: Unpack | None = None
    """Gives the alerts of a JSON record that holds several."""


ENDS = {
    "source": any_of(
        *("source", "source ip", "src", "src_ip", "src_addr", "id.orig_h", "source address"),
        "source ip address",
    ),
    "source_port": any_of("source_port", "src_port", "sport", "id.orig_p"),
    "destination": any_of(
        *("destination", "destination ip", "dst", "dest", "dst_ip", "dest_ip", "dst_addr"),
        *("id.resp_h", "destination address", "destination ip address", "target ip"),
    ),
    "destination_port": any_of(
        "destination_port", "dst_port", "dest_port", "dport", "dsport", "id.resp_p"
    ),
}
"""The headings under which a table may give the two ends of a connection."""
TIME_HEADINGS = (
    *("time", "timestamp", "ts", "@timestamp", "_time", "date time", "date/time", "event time"),
    *("alert time", "date", "TimeGenerated"),
)
ECS_ENDS = {
    "source": ("source.ip",),
    "source_port": ("source.port",),
    "destination": ("destination.ip",),
    "destination_port": ("destination.port",),
}
