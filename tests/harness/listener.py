"""An HTTP server inside the test's own process."""

import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

LOOPBACK = "127.0.0.1"


class Listener(ThreadingHTTPServer):
    """Takes a free port, and serves in the background for as long as a `with` block."""

    # The default of 5 drops most of a burst of connections, whose attempts then time out on a busy machine.
    request_queue_size = 1024

    def __init__(self, handler: Callable[..., BaseHTTPRequestHandler], address: str = LOOPBACK) -> None:
        super().__init__((address, 0), handler)
        self.url = f"http://{address}:{self.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
