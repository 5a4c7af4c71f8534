"""KDD Cup 99 and NSL-KDD as published: with no headings, or as ARFF.

NSL-KDD: Tavallaee et al. (2009), doi:10.1109/CISDA.2009.5356528. ARFF:
https://waikato.github.io/weka-wiki/formats_and_processing/arff_stable/
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from sidesxl.errors import InputError
from sidesxl.readers.table.columns import HEADER_SEARCH_ROWS, PADDING
from sidesxl.readers.table.delimited import SEPARATORS, Header, read_delimited
from sidesxl.readers.table.request import Request
from sidesxl.text.names import folded

_RATES = ("serror", "srv_serror", "rerror", "srv_rerror")
FEATURES = (
    *re.split(
        " ",
        "duration protocol_type service flag src_bytes dst_bytes land wrong_fragment urgent hot "
        "num_failed_logins logged_in num_compromised root_shell su_attempted num_root "
        "num_file_creations num_shells num_access_files num_outbound_cmds is_host_login "
        "is_guest_login count srv_count",
    ),
    *(f"{name}_rate" for name in (*_RATES, "same_srv", "diff_srv", "srv_diff_host")),
    "dst_host_count",
    "dst_host_srv_count",
    *(
        f"dst_host_{name}_rate"
        for name in ("same_srv", "diff_srv", "same_src_port", "srv_diff_host", *_RATES)
    ),
)
_NOMINAL = (
    "protocol_type",
    "service",
    "flag",
    "land",
    "logged_in",
    "is_host_login",
    "is_guest_login",
)
_ATTACKS = {
    "DoS": "back land neptune pod smurf teardrop apache2 mailbomb processtable udpstorm",
    "Probe": "satan ipsweep nmap portsweep mscan saint",
    "R2L": "guess_passwd ftp_write imap phf multihop warezmaster warezclient spy xlock xsnoop "
    "snmpguess snmpgetattack sendmail named worm",
    "U2R": "buffer_overflow loadmodule perl rootkit sqlattack xterm httptunnel ps",
}
CATEGORY_OF = {
    name: kind for kind, names in _ATTACKS.items() for name in (kind.lower(), *names.split())
}
_ATTRIBUTE = re.compile(r"""(?i)\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))\s*(\S+)""")


@dataclass(frozen=True)
class KddLayout:
    """The columns of a file that has no row of headings, and which of them hold names."""

    header: Header
    nominal: tuple[str, ...]

    def read(self, request: Request) -> Iterator[pl.DataFrame]:
        text = pl.col(pl.String).str.strip_chars(" '")
        for frame in read_delimited(request, self.header):
            yield frame.with_columns(pl.when(text != "?").then(text))


def is_kdd(columns: Iterable[str]) -> bool:
    """Whether a table with these columns is KDD data, even if some of them were dropped."""
    return len({*map(folded, columns)} & {*FEATURES}) > len(FEATURES) / 2


def layout_of(opening: str, file: str) -> KddLayout | None:
    """The layout of a KDD or ARFF file that opens with this text. None for any other table."""
    lines = opening.splitlines()
    if attributes := [found for line in lines if (found := _ATTRIBUTE.match(line))]:
        top = next((n for n, line in enumerate(lines, 1) if line.strip().lower() == "@data"), None)
        if top is None or "".join(lines[top:]).lstrip().startswith("{"):
            raise InputError(f"{file}: must be dense ARFF, with its rows under @data.")
        names = [found[1] or found[2] or found[3] for found in attributes]
        nominal = (
            name for name, found in zip(names, attributes, strict=True) if found[4][0] == "{"
        )
        return KddLayout(((top, ",", len(names)), names), tuple(nominal))
    for above, line in enumerate(lines[:HEADER_SEARCH_ROWS]):
        for separator in SEPARATORS:
            cells = [
                cell.strip(PADDING).lower() for cell in line.rstrip(separator).split(separator)
            ]
            # The first full row decides: it is either KDD's data or some table's headings.
            if sum(map(bool, cells)) > len(FEATURES) / 2:
                if cells[1] not in ("tcp", "udp", "icmp"):
                    return None
                if len(cells) - len(FEATURES) not in (1, 2):
                    raise InputError(
                        f"{file}, row {above + 1}: has {len(cells)} cells, but a KDD row has "
                        f"{len(FEATURES) + 1} or {len(FEATURES) + 2}. "
                        "Any other table needs headings."
                    )
                names = [*FEATURES, "label", "difficulty"][: len(cells)]
                return KddLayout(((above, separator, len(names)), names), _NOMINAL)
    return None
