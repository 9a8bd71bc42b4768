"""Enough of a browser to keep cookies and fill in forms. It knows nothing of a page's words."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urlencode, urlsplit

from harness.client import Http, Reply

Fields = list[tuple[str, str]]
BOUNDARY = "boundary-of-the-form"
UPLOAD = "spreadsheet"


@dataclass
class Browser:
    http: Http
    cookies: dict[str, str] = field(default_factory=dict)

    def get(self, target: str) -> Reply:
        return self._send("GET", target, {}, None)

    def form(self, page: str, action: str, typed: dict[str, str]) -> Fields:
        """What the page's first form for `action` would send, with `typed` in place of its own values."""
        reply = self.get(page)
        assert reply.status == 200, f"{page} got {reply.status}"
        parser = _Forms(page)
        parser.feed(reply.body.decode())
        fields = parser.forms.get(urlsplit(action).path)
        assert fields is not None, f"{page} has no form for {action}, only for {list(parser.forms)}"
        return [pair for pair in fields if pair[0] not in typed] + list(typed.items())

    def post(self, target: str, fields: Fields) -> Reply:
        if UPLOAD not in dict(fields):
            return self._send("POST", target, {"Content-Type": "application/x-www-form-urlencoded"}, urlencode(fields))
        parts = [f"--{BOUNDARY}\r\n{_disposition(name)}\r\n\r\n{value}\r\n" for name, value in fields]
        headers = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
        return self._send("POST", target, headers, "".join(parts) + f"--{BOUNDARY}--\r\n")

    def sign_in(self, site: str, key: str) -> None:
        page = f"{site}/sign-in"
        reply = self.post(page, self.form(page, page, {"key": key}))
        assert reply.status == 303 and self.cookies, f"{page} got {reply.status}"

    def _send(self, method: str, target: str, headers: dict[str, str], body: str | None) -> Reply:
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        reply = self.http.send(method, target, headers | {"Cookie": cookie}, None if body is None else body.encode())
        for line in reply.cookies:
            name, _, value = line.partition(";")[0].partition("=")
            self.cookies[name] = value
        return reply


def _disposition(name: str) -> str:
    return f'Content-Disposition: form-data; name="{name}"' + ('; filename="rows.csv"' if name == UPLOAD else "")


class _Forms(HTMLParser):
    """The posted forms of a page, by the path of their action."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.page = page
        self.forms: dict[str, Fields] = {}
        self._fields: Fields = []
        self._open_tag = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        kind = given.get("type")
        if tag == "form":
            self._fields = []
            if given.get("method") == "post":
                self.forms.setdefault(urlsplit(given.get("action", self.page)).path, self._fields)
        elif tag == "input" and "name" in given and kind != "file":
            if kind not in ("checkbox", "radio"):
                self._fields.append((given["name"], given.get("value", "")))
            elif "checked" in given:
                self._fields.append((given["name"], given.get("value", "on")))
        elif tag in ("select", "textarea") and "name" in given:
            self._fields.append((given["name"], ""))
            self._open_tag = tag
        elif tag == "option" and self._open_tag and ("selected" in given or not self._fields[-1][1]):
            self._fields[-1] = (self._fields[-1][0], given.get("value", ""))

    def handle_data(self, data: str) -> None:
        if self._open_tag == "textarea":
            self._fields[-1] = (self._fields[-1][0], self._fields[-1][1] + data)

    def handle_endtag(self, tag: str) -> None:
        if tag == "form":
            self._fields = []
        elif tag == self._open_tag:
            self._open_tag = ""
