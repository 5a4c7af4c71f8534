"""A real OpenSearch on loopback, filled with synthetic Wazuh alerts."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

INSTALLED = (Path(__file__).parents[2] / ".tools" / "opensearch").resolve()
HOME = INSTALLED / "libexec" / "opensearch"


@contextmanager
def opensearch():
    """A client of a new, empty server. OpenSearch refuses to run as root."""
    user = "nobody" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for folder in ("plugins", "extensions"):
        (HOME / folder).mkdir(exist_ok=True)  # The package lacks them, and its user cannot write.
    with TemporaryDirectory() as scratch:
        config = shutil.copytree(HOME / "config", Path(scratch, "config"))
        options = (config / "jvm.options").read_text().replace("logs/", f"{scratch}/")
        (config / "jvm.options").write_text(options)
        for path in [Path(scratch), *Path(scratch).rglob("*")] if user else ():
            shutil.chown(path, user)
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "path.data": f"{scratch}/data",
            "path.logs": f"{scratch}/logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(INSTALLED / "lib" / "jvm"),
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_TMPDIR": scratch,
        }
        command = [HOME / "bin" / "opensearch", "-q", *(f"-E{k}={v}" for k, v in settings.items())]
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False)
        with subprocess.Popen(command, env=environment, user=user, cwd=scratch) as server, client:
            try:
                _wait_for(client, server)
                yield client
            finally:
                server.kill()


def _wait_for(client, server):
    for _ in range(300):
        assert server.poll() is None, "OpenSearch stopped. Its own messages are above."
        with suppress(httpx.TransportError):
            if client.get("_cluster/health", params={"wait_for_status": "yellow"}).is_success:
                return
        time.sleep(1)
    raise TimeoutError("OpenSearch did not start in five minutes.")


def wazuh_alert(number, moment, host, rule=5710):
    stamp = f"{moment:%Y-%m-%dT%H:%M:%S}.000"
    return {
        "@timestamp": f"{stamp}Z",
        "timestamp": f"{stamp}+0000",
        "id": f"{int(moment.timestamp())}.{number}",
        "rule": {"id": str(rule), "level": 5, "description": "Login by an unknown user"},
        "agent": {"id": "001", "name": host, "ip": "192.0.2.10"},
        "data": {"srcip": f"198.51.100.{number % 250}", "srcuser": f"user{number % 900}"},
        "full_log": f"sshd[{number}]: Invalid user u{number % 900} from 198.51.100.{number % 250}",
    }


def load(client, index, alerts, shards=3):
    settings = {"number_of_shards": shards, "number_of_replicas": 0}
    client.put(index, json={"settings": settings}).raise_for_status()
    alerts = iter(alerts)
    while batch := list(islice(alerts, 10_000)):
        lines = "".join(f'{{"index":{{}}}}\n{json.dumps(alert)}\n' for alert in batch)
        headers = {"Content-Type": "application/x-ndjson"}
        assert not client.post(f"{index}/_bulk", content=lines, headers=headers).json()["errors"]
    client.post(f"{index}/_refresh").raise_for_status()
