"""Chooses what goes into a price alert. Its wording is in `price_words`."""

from typing import Any

from .content import Content
from .notation import NOTATIONS, parse_decimal
from .price_words import WORDS
from .untrusted import Link, one_line, web_link

# Shops write long names, and the price after one must still show in a list of mails.
MAX_SUBJECT_NAME_CHARS = 60


def price_alert(data: dict[str, Any], unsubscribe: Link | None) -> Content:
    language = data["language"] if data.get("language") in WORDS else "en"
    words = WORDS[language]
    condition = data.get("condition") or "target_price"
    offer = data.get("offer") or {}
    product = one_line(data.get("name")) or one_line(offer.get("name")) or one_line(data["canonical_product_id"])
    title = one_line(data.get("label")) or product
    currency = one_line(data["currency"])
    figures = _figures(data, currency, language)

    subject = words[f"{condition}.subject"].format(product=_shortened(title), **figures)
    news = [words[f"{condition}.text"].format(product=title, **figures)]
    details = [words["product"].format(product=product)] if product != title else []
    details += _offer_lines(offer, currency, language)
    footer = [words["watchlist"].format(id=one_line(data["watchlist_id"]))]
    if unsubscribe:
        footer.append(words["unsubscribe"].format(url=unsubscribe.url))
    text = "\n\n".join("\n".join(lines) for lines in (news, details, footer) if lines)
    return Content(subject, text, language, unsubscribe)


def _figures(data: dict[str, Any], currency: str, language: str) -> dict[str, str]:
    """Leaves out those that are null, so that a text that needs one fails instead of showing a gap."""
    notation = NOTATIONS[language]
    figures = {
        name: notation.money(parse_decimal(data[name]), currency)
        for name in ("price", "target_price", "previous_price")
        if data.get(name) is not None
    }
    if data.get("percent") is not None:
        figures["percent"] = notation.percent(parse_decimal(data["percent"]))
    return figures


def _offer_lines(offer: dict[str, Any], currency: str, language: str) -> list[str]:
    words = WORDS[language]
    money = NOTATIONS[language].money
    link = web_link(offer.get("url"))
    shop = one_line(offer.get("seller")) or (link.host if link else "")
    shipping = parse_decimal(offer.get("shipping") or "0")
    lines = []
    if shop:
        lines.append(words["shop"].format(shop=shop))
    if shipping:
        price = parse_decimal(offer["price"])
        lines.append(words["shipping"].format(price=money(price, currency), shipping=money(shipping, currency)))
    if link:
        lines.append(words["link"].format(url=link.url))
    return lines


def _shortened(name: str) -> str:
    return name if len(name) <= MAX_SUBJECT_NAME_CHARS else name[: MAX_SUBJECT_NAME_CHARS - 1].rstrip() + "…"
