"""`sidesxl fetch` from a real OpenSearch, beside paging through the same alerts and keeping none.

Run `make test-siem` once to install the server, then: python benchmarks/fetch.py [alerts]
"""

import os
import re
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from sidesxl.fetch.systems import PAGE

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "on_opensearch"))
from real_server import load, opensearch, wazuh_alert

STUDY = """
environment = {{ attacks_per_year = 2, miss_cost = 1000000, false_alarm_cost = 10 }}
truth.windows = "tests.csv"
[[detector]]
name = "Wazuh"
alerts = {{ file = "{{period}}.ndjson", format = "wazuh" }}
fetch = {{ system = "opensearch", url = "{url}", index = "alerts" }}
"""


def paging_alone(client, alerts):
    """The pages are not even parsed."""
    started, search = time.perf_counter(), {"size": PAGE, "sort": ["_doc"]}
    page = client.post("alerts/_search", params={"scroll": "5m"}, json=search).content
    for _ in range(alerts // PAGE):
        scroll = re.search(rb'"_scroll_id":"(.*?)"', page)[1].decode()
        page = client.post("_search/scroll", json={"scroll": "5m", "scroll_id": scroll}).content
    return time.perf_counter() - started


def fetching(client):
    with TemporaryDirectory() as folder:
        Path(folder, "study.toml").write_text(STUDY.format(url=client.base_url))
        command = [sys.executable, "-m", "sidesxl", "fetch", "study.toml", "--period", "2026-11"]
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
        assert status == 0
        return time.perf_counter() - started, usage.ru_maxrss / 1024


def main(alerts):
    start, gap = datetime(2026, 11, 1, tzinfo=UTC), timedelta(30) / (alerts + 1)
    with opensearch() as client:
        load(client, "alerts", (wazuh_alert(n, start + n * gap, "mail") for n in range(alerts)))
        rounds = [(paging_alone(client, alerts), *fetching(client)) for _ in range(3)]
    alone, seconds, megabytes = map(min, zip(*rounds, strict=True))
    print(f"Paging alone {alone:.1f} s; fetch {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
