"""HTTP for secrets: verified TLS, one host, no redirects, and patience when throttled."""

import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote_plus

import msgspec

from sidesxl.errors import MachineError
from sidesxl.model.fetch_keys import is_loopback

if TYPE_CHECKING:
    import httpx

_SECONDS = 300
_BUSY = (429, 503)
"""Too Many Requests, and Service Unavailable: https://www.rfc-editor.org/rfc/rfc6585#section-4"""
_TRIES, _LONGEST_WAIT = 7, 300


class Connection:
    """Requests to one server. No message that it raises holds a secret."""

    def __init__(self, client: "httpx.Client", hint: str) -> None:
        self._client, self._hint, self._secrets = client, hint, list[str]()
        self.host = client.base_url.host

    def keep_secret(self, secret: str) -> None:
        """Blank this out of any message, in case the server repeats it."""
        self._secrets += [secret, quote_plus(secret)]

    def authorise(self, scheme: str, credentials: str) -> None:
        """Send these credentials with every request."""
        self.keep_secret(credentials)
        self._client.headers["Authorization"] = f"{scheme} {credentials}"

    def failure(self, what: str) -> MachineError:
        """The error for something that the server did, in text that is safe to show and log."""
        for secret in filter(None, self._secrets):
            what = what.replace(secret, "…")
        shown = "".join(letter if letter.isprintable() else " " for letter in what[:500])
        return MachineError(f"{self.host} {shown}")

    def ask(self, method: str, path: str, shape: Any = Any, **request: Any) -> Any:
        """The JSON with which the server answers, read as the type `shape`."""
        try:
            return msgspec.json.decode(self.send(method, path, **request), type=shape)
        except (msgspec.DecodeError, UnicodeError):
            raise self.failure("did not answer in the JSON of its API. Check url.") from None

    def send(self, method: str, path: str, **request: Any) -> bytes:
        """The body of a successful answer. `path` may be a whole address on the same server."""
        import httpx

        own, built = self._client.base_url, self._client.build_request(method, path, **request)
        if (built.url.scheme, built.url.netloc) != (own.scheme, own.netloc):
            raise self.failure(f"pointed to another server, {built.url.host}, which was not asked.")
        for tries in range(1, _TRIES + 1):
            try:
                # A response refers to itself, so a body that it held would outlive its page.
                with closing(self._client.send(built, stream=True)) as response:
                    body = b"".join(response.iter_bytes())
            except httpx.HTTPError as error:
                is_untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
                remedy = " If your own authority issued it, give ca_file." if is_untrusted else ""
                raise self.failure(f"could not be reached: {error}.{remedy}") from None
            if response.status_code not in _BUSY or tries == _TRIES:
                break
            asked = response.headers.get("Retry-After", "")
            time.sleep(min(int(asked) if asked.isdecimal() else 2**tries, _LONGEST_WAIT))
        if response.is_success:
            return body
        why = self._hint if response.status_code in (401, 403) else body.decode(errors="replace")
        if response.is_redirect:
            why = "Redirects are not followed, so give the final address."
        raise self.failure(f"answered {response.status_code} {response.reason_phrase}. {why}")


@contextmanager
def connected(url: str, ca_file: Path | None = None, hint: str = "") -> Iterator[Connection]:
    """A connection to the server at `url`. `hint` says what to check if it refuses access."""
    try:
        import httpx

        tls = ssl.create_default_context(cafile=ca_file)
    except ImportError:
        raise MachineError("This needs sidesxl's [fetch] extra, which is not installed.") from None
    except OSError as error:
        raise MachineError(f"{ca_file} cannot be read as certificates: {error}") from None
    # A proxy would see a secret that goes to this computer without TLS.
    may_use_a_proxy = not is_loopback(url)
    with httpx.Client(
        base_url=url, verify=tls, timeout=_SECONDS, trust_env=may_use_a_proxy
    ) as client:
        yield Connection(client, hint)
