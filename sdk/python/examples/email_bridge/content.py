"""What a template gives, before it is made into a message."""

from dataclasses import dataclass

from .untrusted import Link


@dataclass(frozen=True)
class Content:
    subject: str
    text: str
    language: str = "en"
    unsubscribe: Link | None = None
