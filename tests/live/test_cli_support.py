"""For the command line's tests: a way to run it, and a relay that fails on purpose between it and the server."""

import json
import os
import subprocess
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import Client


@dataclass
class Cli:
    """Runs `watchpost` against a client's server, with its key."""

    client: Client

    def start(self, *arguments):
        environment = {"WATCHPOST_URL": f"http://127.0.0.1:{self.client.port}", "WATCHPOST_KEY": self.client.key}
        command, pipe = [os.environ["WATCHPOST_BIN"], *map(str, arguments)], subprocess.PIPE
        return subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8")

    def run(self, *arguments, code=0, stdin=""):
        with self.start(*arguments) as process:
            try:
                out, errors = process.communicate(stdin, timeout=60)
            finally:
                process.kill()
        assert process.returncode == code, out + errors
        return out, errors

    def text(self, *arguments, **options):
        return self.run(*arguments, **options)[0]

    def json(self, *arguments, **options):
        return json.loads(self.text(*arguments, "--json", **options))

    def error(self, code, *arguments):
        return self.run(*arguments, code=code)[1]


class Relay(ThreadingHTTPServer):
    """`meddle(number, body, forward)` answers each POST with `(status, json)`, or with None to drop the connection."""

    def __init__(self, client, meddle):
        super().__init__(("127.0.0.1", 0), _Relayed)
        self.upstream, self.meddle = client, meddle
        self.bodies, self.lock = [], threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def cli(self):
        return Cli(Client(self.server_port, self.upstream.key))


class _Relayed(BaseHTTPRequestHandler):
    def forward(self, body=None):
        headers = {name: self.headers[name] for name in ["Idempotency-Key"] if name in self.headers}
        reply = self.server.upstream.call(self.command, self.path, body, headers)
        return reply.status, reply.json

    def answer(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.answer(*self.forward())

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        with self.server.lock:
            self.server.bodies.append(body)
            reply = self.server.meddle(len(self.server.bodies), json.loads(body), self.forward)
        if reply:
            self.answer(*reply)


def problem(status, code):
    return status, {"code": code, "detail": "the relay says no"}
