"""The bridge's configuration, read from the environment."""

import os
import sys
from dataclasses import dataclass, field
from email.headerregistry import Address
from email.utils import parseaddr

from .messages import Unsendable, parse_address

SMTP_PORTS = {"starttls": 587, "tls": 465, "none": 25}


@dataclass(frozen=True)
class Settings:
    secrets: list[str] = field(repr=False)
    port: int
    database: str
    sender: Address
    smtp_host: str
    smtp_port: int
    smtp_security: str
    smtp_user: str
    smtp_password: str = field(repr=False)


def from_environment() -> Settings:
    """Exit with the cause if a setting is missing or wrong."""
    security = _text("SMTP_SECURITY", "starttls").lower()
    if security not in SMTP_PORTS:
        sys.exit("SMTP_SECURITY must be starttls, tls or none.")
    user = os.environ.get("SMTP_USER", "").strip()
    if not (user + os.environ.get("SMTP_PASSWORD", "")).isascii():
        sys.exit("SMTP_USER and SMTP_PASSWORD must be ASCII: smtplib can log in with nothing else.")
    if user and security == "none":
        sys.exit("SMTP_USER needs SMTP_SECURITY=starttls or tls: the password would travel in the clear.")
    return Settings(
        secrets=[_text("WEBHOOK_SECRET"), os.environ.get("WEBHOOK_SECRET_NEXT", "")],
        port=_port("PORT", 8000),
        database=_text("DATABASE", "email-bridge.db"),
        sender=_sender(),
        smtp_host=_text("SMTP_HOST"),
        smtp_port=_port("SMTP_PORT", SMTP_PORTS[security]),
        smtp_security=security,
        smtp_user=user,
        smtp_password=_text("SMTP_PASSWORD") if user else "",
    )


def _text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default or sys.exit(f"Set {name}.")


def _port(name: str, default: int) -> int:
    text = _text(name, str(default))
    if not text.isdecimal() or int(text) > 65535:
        sys.exit(f"{name} must be a port number.")
    return int(text)


def _sender() -> Address:
    name, address = parseaddr(_text("MAIL_FROM"))
    try:
        return Address(name, addr_spec=parse_address(address).addr_spec)
    except (Unsendable, ValueError):
        sys.exit("MAIL_FROM must read alerts@example.com or Alerts <alerts@example.com>.")
