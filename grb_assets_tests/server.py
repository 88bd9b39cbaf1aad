"""A loopback stand-in for the Swift services, which serves a mirror folder and can misbehave."""

import hashlib
import json
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", headers=(), length=None):
        self.server.log.append((self.path, status))
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        if length != "none":
            self.send_header("Content-Length", length or len(body))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body)

    def do_GET(self):
        path = self.server.root / self.path.lstrip("/").partition("?")[0]
        faults = self.server.faults[path.name] or self.server.faults[path.parent.name]
        fault, body = faults.pop(0) if faults else self.server.outage, path.read_bytes() if path.is_file() else None
        tag = f'"{hashlib.sha256(body or b"").hexdigest()}"'
        if isinstance(fault, int):
            self.reply(fault, b"no", [("Retry-After", "1")] * (fault == 429))
        elif fault == "page":
            self.reply(200, b"<html><body>Down for maintenance until 10 30 45</body></html>\n")
        elif fault in ("cut", "cut quietly"):
            half = body[: body.index(b"\n", len(body) // 4) + 1]
            self.reply(200, half, length=len(body) if fault == "cut" else "none")
        elif fault == "hang":
            self.server.closing.wait(self.server.hang_s)
        elif body is None:
            self.reply(404)
        elif self.headers.get("If-None-Match") == tag:
            self.reply(304)
        else:
            self.reply(200, body, [("ETag", tag)])

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.reply(200, json.dumps(self.server.api(request)).encode())


@contextmanager
def serve(root):
    """`server.faults[file name or target ID]` lists what the next requests get, and all others get `server.outage`.

    `server.api` answers swifttools.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.root, server.log, server.faults = root, [], defaultdict(list)
        server.outage, server.hang_s, server.closing = None, 1, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
