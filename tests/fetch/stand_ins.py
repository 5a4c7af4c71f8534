"""Servers on loopback that answer as each maker's API reference says. The alerts are synthetic."""

import json
import re
import ssl
import zlib
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

SECRET, TOKEN = "planted+secret/7", "planted-token-9"
NOVEMBER = datetime(2026, 11, 1, tzinfo=UTC)
# Three a day, two of which share their time, from two days before November to four days after.
TIMES = [NOVEMBER + timedelta(day, hours=hour) for day in range(-2, 34) for hour in (3, 3, 10)]


def between(start, end):
    first, last = map(datetime.fromisoformat, (start, end))
    return [(f"id-{n}", t.isoformat()) for n, t in enumerate(TIMES) if first <= t < last]


def search_engine(request, state):
    if request.path.endswith("_field_caps"):
        return {"fields": {"@timestamp": {}} if request.query["fields"] == "@timestamp" else {}}
    if request.method == "DELETE":
        return {"succeeded": True}
    if request.path.endswith("/_search"):
        span = request.json["query"]["bool"]["filter"][0]["range"]["@timestamp"]
        state.left, state.size = between(span["gte"], span["lt"]), request.json["size"]
        state.total = len(state.left)
    page, state.left = state.left[: state.size], state.left[state.size :]
    hits = [{"_source": state.shape(name, time)} for name, time in page]
    return {
        "_scroll_id": "scroll",
        "timed_out": False,
        "_shards": {"total": 3, "successful": 3, "failed": 0},
        "hits": {"total": {"value": state.total, "relation": "eq"}, "hits": hits},
    }


def wazuh_alert(name, time):
    rule = {"id": "5710", "level": 5, "description": "Login by an unknown user"}
    return {"@timestamp": time, "timestamp": time, "id": name, "rule": rule, "agent": {"name": "a"}}


def opensearch(request, state):
    state.shape = wazuh_alert
    return search_engine(request, state)


def elastic(request, state):
    state.shape = lambda name, time: {
        "@timestamp": time,
        "kibana.alert.uuid": name,
        "kibana.alert.rule.name": "Odd login",
    }
    return search_engine(request, state)


def splunk(request, state):
    if request.method == "POST":
        ends = (int(request.form[key]) for key in ("earliest_time", "latest_time"))
        state.found = between(*(datetime.fromtimestamp(end, UTC).isoformat() for end in ends))
        state.polls = 0
        return {"sid": "1796000000.42"}
    if request.path.endswith("/results"):
        # A server sends no more than its own maxresultrows, whatever was asked.
        first = int(request.query["offset"])
        rows = state.found[first : first + min(int(request.query["count"]), 17)]
        return {"results": [{"_time": t, "search_name": "Odd", "event_id": n} for n, t in rows]}
    state.polls += 1
    flags = {"isDone": state.polls > 1, "isFailed": False, "isFinalized": False}
    messages = [{"type": "INFO", "text": "Your timerange was substituted."}]
    return {"entry": [{"content": flags | {"resultCount": len(state.found), "messages": messages}}]}


def sentinel(request, state):
    query = request.json["query"]
    found = between(*re.findall(r"datetime\((.*?)\)", query)[:2])
    names, rows = ["Count"], [[len(found)]]
    if part := re.search(r"hash\(SystemAlertId, (\d+)\) == (\d+)$", query):
        names = ["TimeGenerated", "SystemAlertId", "AlertName", "StartTime", "EndTime"]
        own = [(n, t) for n, t in found if zlib.crc32(n.encode()) % int(part[1]) == int(part[2])]
        rows = [[time, name, "Odd login", time, time] for name, time in own]
    columns = [{"name": name, "type": "string"} for name in names]
    return {"tables": [{"name": "PrimaryResult", "columns": columns, "rows": rows}]}


def defender(request, state):
    if "$filter" in request.query:
        state.found = between(*re.findall(r"\d{4}-\S+Z", request.query["$filter"]))
    skip = int(request.query.get("$skip", 0))
    alerts = [
        {"id": name, "createdDateTime": time, "title": "Odd login", "classification": None}
        for name, time in state.found[skip : skip + 25]
    ]
    more = {"@odata.nextLink": f"{state.url}{request.path}?$skip={skip + 25}"}
    is_last = skip + 25 >= len(state.found)
    return {"@odata.count": len(state.found), "value": alerts} | ({} if is_last else more)


@contextmanager
def serving(api, meddle=None, authority=None):
    """`meddle(request, answer)` may change an answer, or return a status, headers and a body."""
    state = SimpleNamespace(requests=[])

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            address = urlsplit(self.path)
            request = SimpleNamespace(
                method=self.command,
                path=address.path,
                query=dict(parse_qsl(address.query)),
                form=dict(parse_qsl(body)),
                json=json.loads(body) if body.startswith("{") else None,
                authorization=self.headers["Authorization"],
                number=len(state.requests),
            )
            state.requests.append(request)
            reply = meddle and meddle(request, None)
            if not reply:
                is_sign_in = request.path.endswith("/oauth2/v2.0/token")
                answer = {"access_token": TOKEN} if is_sign_in else api(request, state)
                reply = (meddle and meddle(request, answer)) or (200, {}, json.dumps(answer))
            status, headers, text = reply
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(text.encode())}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(text.encode())

        do_GET = do_POST = do_DELETE = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if authority:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        state.url = f"http{'s' * bool(authority)}://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield state
        finally:
            server.shutdown()
