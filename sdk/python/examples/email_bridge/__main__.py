"""The bridge's HTTP side."""

from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from watchpost_sdk import WebhookVerificationError, verify_webhook

from .mailer import Answer, Mailer
from .settings import Settings, from_environment

MAX_BODY_BYTES = 1024 * 1024


class Bridge(ThreadingHTTPServer):
    request_queue_size = 128  # Deliveries come in bursts, and the default is 5.

    def __init__(self, settings: Settings) -> None:
        super().__init__(("127.0.0.1", settings.port), Handler)
        self.secrets = settings.secrets
        self.mailer = Mailer(settings)


class Handler(BaseHTTPRequestHandler):
    server: Bridge
    timeout = 15

    def do_POST(self) -> None:
        status, text = self.outcome()
        self.log_message("%s %d %r", self.headers["X-Webhook-Delivery"], status, text)
        body = text.encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def outcome(self) -> Answer:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            return HTTPStatus.LENGTH_REQUIRED, "Content-Length is required"
        if int(length) > MAX_BODY_BYTES:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the body is too large"
        body = self.rfile.read(int(length))
        try:
            event = verify_webhook(body, self.headers["X-Webhook-Signature"], self.server.secrets)
        except WebhookVerificationError as error:
            return HTTPStatus.UNAUTHORIZED, error.code
        if event["type"] != "email.requested":
            return HTTPStatus.OK, "ignored"
        return self.server.mailer.send(event)


if __name__ == "__main__":
    with Bridge(from_environment()) as bridge:
        print(f"listening on http://127.0.0.1:{bridge.server_port}", flush=True)
        bridge.serve_forever()
