"""A receiver that records nothing and keeps its connections, since seeding sends it some 100,000 requests."""

from http.server import BaseHTTPRequestHandler

from harness.listener import Listener

# An event with this in its data gets 400.
REFUSE = "please-refuse"
# Every request under this path gets 503.
DOWN = "/down"
_COMPLAINT = b"no such order"


class Receiver(Listener):
    def __init__(self) -> None:
        super().__init__(_Handler)

    def handle_error(self, *_: object) -> None:
        """A server that is killed resets its connections."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    # One write for each answer, or its body would wait for the acknowledgement of its head.
    wbufsize = -1

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = 503 if self.path.startswith(DOWN) else 400 if REFUSE.encode() in body else 200
        reply = b"" if status == 200 else _COMPLAINT
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)
