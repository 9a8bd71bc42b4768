"""Makes text and links from a feed safe to put in a mail."""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

# A host and a port. A login is refused, because `https://shop.example@other.example` misleads.
_AUTHORITY = re.compile(r"([\w.-]+|\[[0-9a-f:.]+\])(:[0-9]*)?", re.ASCII | re.IGNORECASE)
_URL_PUNCTUATION = "%:/?#[]@!$&'()*+,;="


@dataclass(frozen=True)
class Link:
    url: str  # ASCII with no spaces or angle brackets, so that it stays one link in a header or in the text.
    host: str


def one_line(value: object) -> str:
    """So that a name cannot add a header or a paragraph, or reverse the text after it."""
    if value is None:
        return ""
    visible = (c for c in str(value) if unicodedata.category(c) != "Cf")
    return " ".join("".join(c if c.isprintable() else " " for c in visible).split())


def web_link(value: object) -> Link | None:
    """Gives nothing for what is not an HTTP or HTTPS URL."""
    if not isinstance(value, str) or not value.strip().isprintable():
        return None
    try:
        parts = urlsplit(value.strip())
        authority = parts.netloc.encode("idna").decode()
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname or not _AUTHORITY.fullmatch(authority):
        return None
    return Link(quote(parts._replace(netloc=authority).geturl(), safe=_URL_PUNCTUATION), parts.hostname)
