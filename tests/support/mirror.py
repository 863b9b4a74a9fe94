"""A web server on loopback that stands in for the public addresses."""

import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from fusionmetrics._support.downloads import GITHUB


class Mirror(ThreadingHTTPServer):
    """Serves `files`, by public address. `broken` ones stop halfway; `mute` ones never start.

    `busy` holds, by address, how many requests are first answered with 429.
    """

    request_queue_size = 32

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.broken, self.mute, self.requests = {}, set(), set(), []
        self.busy, self.retry_after = Counter(), 0


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = GITHUB + self.path[1:]
        self.server.requests.append(url)
        if url in self.server.mute:
            return
        if self.server.busy[url]:
            self.server.busy[url] -= 1
            self.send_response(429)
            self.send_header("Retry-After", str(self.server.retry_after))
            self.end_headers()
            return
        if url not in self.server.files:
            self.send_error(404)
            return
        content = self.server.files[url]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if url in self.server.broken else content)

    def log_message(self, *_):
        pass


@contextmanager
def serving(monkeypatch, cache):
    """Send every download to a new `Mirror`, with empty caches under `cache`."""
    with Mirror() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("FUSIONMETRICS_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("FUSIONMETRICS_DATA", str(cache / "data"))
        monkeypatch.setenv("FUSIONMETRICS_WEIGHTS", str(cache / "weights"))
        monkeypatch.delenv("FUSIONMETRICS_OFFLINE", raising=False)
        yield server
        server.shutdown()
