"""Secrets from the environment. Each variable is named after the one server that may get it."""

import os
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from sidesxl.errors import InputError, MachineError
from sidesxl.fetch.connection import Connection, connected
from sidesxl.fetch.systems import SYSTEMS
from sidesxl.model.fetch_keys import NEEDS, Fetch, is_loopback
from sidesxl.model.study import Study

# https://learn.microsoft.com/graph/deployments
_MICROSOFT = {
    "https://api.loganalytics.io": "https://login.microsoftonline.com",
    "https://graph.microsoft.com": "https://login.microsoftonline.com",
    "https://api.loganalytics.us": "https://login.microsoftonline.us",
    "https://graph.microsoft.us": "https://login.microsoftonline.us",
}
"""Each of Microsoft's services, and where an application signs in to it."""


def secret_variable(owner: str) -> str:
    """The variable for a host or an application. No two owners share one.

    A study whose url was changed therefore finds no secret to send to the new host.
    """
    spelt = owner.upper().replace("_", "_U_").replace("-", "__").replace(".", "_").replace(":", "_")
    return f"SIDESXL_SECRET_{spelt}"


@contextmanager
def signed_in(keys: Fetch, study: Study) -> Iterator[Connection]:
    """A connection that may read alerts. With no secret and no user name, it is anonymous."""
    url = keys.url or SYSTEMS[keys.system].url
    is_microsoft = "tenant" in NEEDS[keys.system]
    variable = secret_variable((keys.client_id if is_microsoft else urlsplit(url).hostname) or "")
    secret = os.environ.get(variable, "").strip("\r\n")
    if not secret and (is_microsoft or keys.username):
        raise MachineError(f"{variable} is not set. Put the secret for {url} in it.")
    hint = f"Check the secret in {variable}, and that its account may read alerts."
    ca_file = study.path(keys.ca_file) if keys.ca_file else None
    with connected(url, ca_file, hint) as server:
        server.keep_secret(secret)
        if is_microsoft:
            if url not in _MICROSOFT and not is_loopback(url):
                raise InputError(f"url must be left out, or be one of {', '.join(_MICROSOFT)}.")
            with connected(_MICROSOFT.get(url, url), ca_file, hint) as directory:
                server.authorise("Bearer", _token(directory, keys, url, secret))
        elif keys.username:
            server.authorise("Basic", b64encode(f"{keys.username}:{secret}".encode()).decode())
        elif not (secret.isascii() and secret.isprintable() and secret == secret.strip()):
            raise MachineError(f"{variable} holds letters that no token has. Give username too?")
        elif secret:
            server.authorise(SYSTEMS[keys.system].scheme, secret)
        yield server


def _token(directory: Connection, keys: Fetch, url: str, secret: str) -> str:
    """https://learn.microsoft.com/entra/identity-platform/v2-oauth2-client-creds-grant-flow"""
    directory.keep_secret(secret)
    grant = {
        "grant_type": "client_credentials",
        "client_id": keys.client_id,
        "client_secret": secret,
        "scope": f"{url}/.default",
    }
    return directory.ask("POST", f"{keys.tenant}/oauth2/v2.0/token", data=grant)["access_token"]
