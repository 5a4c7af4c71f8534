"""The addresses and ports at the two ends of a connection, spelt one way."""

from collections.abc import Callable

import polars as pl

from sidesxl.readers.table.columns import PADDING
from sidesxl.readers.trials.machines import plain_address

PORTLESS = ("icmp", "ipv6-icmp", "icmpv6", "icmp6", "ip", "1", "58")
_NOTHING = ("", "-", "unknown", "Unknown", "UNKNOWN", "(empty)")
_TEXT = pl.col("text").str.strip_chars(PADDING).replace(_NOTHING, None)
_NAME = _TEXT.str.normalize("NFKC")


def tidy_ends(frame: pl.DataFrame) -> pl.DataFrame:
    """Gives every row source, destination and their ports; a port is null where there is none."""

    def cells(key: str) -> pl.Series:
        return (
            frame[key]
            if key in frame
            else pl.repeat(None, frame.height, dtype=pl.String, eager=True)
        )

    is_portless = _TEXT.str.to_lowercase().is_in(PORTLESS).fill_null(False)
    has_ports = ~_once_each(cells("protocol"), lambda texts: texts.select(is_portless))["text"]
    for side in ("source", "destination"):
        address, port = cells(side), cells(f"{side}_port")
        if f"{side}_and_port" in frame:
            joined = frame.select(text=f"{side}_and_port").select(_TEXT)["text"]
            split = joined.str.extract_groups(r"^(?<host>.*):(?<port>[0-9]+)$").struct.unnest()
            address = address.fill_null(split["host"]).fill_null(joined)
            port = port.fill_null(split["port"])
        found = _once_each(address, _addresses)
        number = pl.lit(port).str.strip_chars(PADDING).cast(pl.Float64, strict=False)
        number = number.cast(pl.Int32, strict=False).fill_null(found["port"])
        frame = frame.with_columns(
            found["address"].alias(side),
            pl.when(has_ports & (number > 0)).then(number).alias(f"{side}_port"),
        )
    return frame


def tidy_host(frame: pl.DataFrame) -> pl.DataFrame:
    """The rows with their hosts trimmed, and with null for a dash or for unknown."""
    if "host" not in frame:
        return frame
    hosts = _once_each(frame["host"], lambda texts: texts.select(_NAME.cast(pl.Categorical)))
    return frame.with_columns(host=hosts["text"])


def _once_each(cells: pl.Series, read: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """Applies `read` to each distinct text only, because a log repeats a few machines."""
    coded = cells.cast(pl.Categorical).to_frame("code")
    distinct = coded.unique()
    found = read(distinct.select(text=pl.col("code").cast(pl.String))).hstack(distinct)
    return coded.join(found, "code", "left", nulls_equal=True, maintain_order="left")


def _addresses(texts: pl.DataFrame) -> pl.DataFrame:
    # Wazuh leaves a port on the address when it decodes Snort's lines.
    with_port = _TEXT.str.extract_groups(r"^(?<host>[\d.]+):(?<port>\d+)$").struct
    found = texts.select(
        address=pl.coalesce(with_port["host"], _NAME).str.to_lowercase(),
        port=with_port["port"].cast(pl.Int32, strict=False),
    )
    address = found["address"]
    plain = {text: plain_address(text) for text in address.filter(address.str.contains(":"))}
    return found.with_columns(address.replace(plain).cast(pl.Categorical))
