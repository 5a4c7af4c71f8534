"""The keys that say where a detector's alerts are fetched from. None of them is a secret."""

import re
from contextlib import suppress
from ipaddress import ip_address
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, model_validator

from sidesxl.model.fields import FileName, KeyedError, Line, Name, Prose, StudySection, ask, one_of

NEEDS = {
    "opensearch": ("url", "index"),
    "elastic": ("url",),
    "splunk": ("url",),
    "sentinel": ("tenant", "client_id", "workspace"),
    "defender": ("tenant", "client_id"),
}
"""Each system, and the keys that it cannot do without."""


def is_loopback(url: str) -> bool:
    """Whether an address is this computer's own."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def secure_url(url: str) -> str:
    """An address to which a secret may be sent, or ValueError. The error never repeats it."""
    parts = urlsplit(url)
    if "@" in parts.netloc:
        raise ValueError("must hold no user name or password. Secrets come from the environment.")
    if not parts.hostname or parts.port == 0 or not (url.isascii() and url.isprintable()):
        raise ValueError("must be an address such as https://indexer.example.org:9200.")
    if parts.scheme != "https" and not (parts.scheme == "http" and is_loopback(url)):
        raise ValueError("must start with https://, unless it is this computer's own address.")
    return url


def _server(url: str) -> str:
    if "?" in url or "#" in url:
        raise ValueError("must be the server's address alone, with no ? or # in it.")
    return secure_url(url).rstrip("/")


def _identifier(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]*", text):
        raise ValueError("must hold only letters, digits, dots and hyphens.")
    return text


Identifier = Annotated[Name, AfterValidator(_identifier)]


class Fetch(StudySection):
    """The server that `sidesxl fetch` asks for a detector's alerts."""

    system: Annotated[str, one_of(*NEEDS)] = ask("System to ask", "Wazuh is opensearch.", ...)
    url: Annotated[Line, AfterValidator(_server)] | None = ask(
        "Its address", "Such as https://indexer.example.org:9200."
    )
    index: Line | None = ask("Index or table", "Such as wazuh-alerts-*, or SecurityIncident.")
    time_field: Name | None = ask("Time field", "For opensearch and elastic. Default: @timestamp.")
    query: Prose | None = ask("Query", "Narrows the alerts, in the system's own language.")
    username: Name | None = ask("User name", "Without it, the secret is a token or an API key.")
    tenant: Identifier | None = ask("Tenant", "For Microsoft: the id of your directory.")
    client_id: Identifier | None = ask("Application id", "For Microsoft: the app that may read.")
    workspace: Identifier | None = ask("Workspace id", "For Sentinel: its Log Analytics workspace.")
    ca_file: FileName | None = ask(
        "Certificate file", "Only if the server's certificate comes from your own authority."
    )

    @model_validator(mode="after")
    def _suits_its_system(self) -> Self:
        for key in NEEDS[self.system]:
            if not getattr(self, key):
                raise KeyedError(key, f"is missing, and {self.system} needs it.")
        return self
