import itertools
import runpy
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from string import Formatter

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from sender import SECRET, deliver
from support import BRIDGE, SDK, Mailbox, environment, running

# Only the fields that a price alert must have.
ALERT = {
    "watchlist_id": "wl_1",
    "crossing_id": "crossing_1",
    "canonical_product_id": "słuchawki_xm5",
    "price": "249.90",
    "target_price": "250",
    "currency": "EUR",
    "source": {"id": "shops", "version": "v2"},
}
OFFER = {"seller": "Audio Shop", "price": "1228.6", "shipping": "5.90", "name": "XM5", "url": "https://shop.example/5"}
FULL_ALERT = {
    **ALERT,
    "workspace_id": "acme",
    "language": "en",
    "name": "Sony XM5",
    "label": None,
    "condition": "target_price",
    "price": "1234.50",
    "target_price": "1250",
    "percent": None,
    "previous_price": None,
    "offer": OFFER,
}
CONDITIONS = {
    "target_price": {},
    "percent_drop": {"target_price": None, "percent": "12.5", "previous_price": "1500.00"},
    "back_in_stock": {"target_price": None},
}
UNSUBSCRIBE = "https://hooks.example/unsubscribe/abc"
INCIDENT = {"workspace_id": "acme", "endpoint_id": "wh_1", "incident_id": "wi_1", "error_code": "timeout"}
SENT, DUPLICATE = (200, "sent"), (200, "duplicate")


@pytest.fixture
def mailbox():
    with Mailbox() as mailbox:
        yield mailbox


@pytest.fixture
def start(tmp_path):
    def start(mailbox, **settings):
        settings = {**mailbox.bridge_settings, **settings}
        return running(BRIDGE, WEBHOOK_SECRET=SECRET, DATABASE=tmp_path / "bridge.db", **settings)

    return start


@pytest.fixture
def port(start, mailbox):
    with start(mailbox) as port:
        yield port


def request(port, id="evt_1", to="owner@example.com", template="watchlist.triggered", data=ALERT, **signing):
    return deliver(port, id, "email.requested", {"to": to, "template": template, "data": data}, **signing)


def lines(mail):
    return mail.get_content().splitlines()


def test_mails_a_price_alert_that_has_no_optional_field(port, mailbox):
    assert request(port) == SENT
    (mail,) = mailbox.messages
    assert mailbox.recipients == ["owner@example.com"]
    assert (mail["From"], mail["To"]) == ("Alerts <alerts@example.com>", "owner@example.com")
    assert mail["Subject"] == "słuchawki_xm5 is now €249.90"
    assert lines(mail) == ["słuchawki_xm5 is now €249.90, below your target of €250.", "", "Watchlist: wl_1"]
    assert (mail["Content-Language"], mail["List-Unsubscribe"], mail["List-Unsubscribe-Post"]) == ("en", None, None)


def test_each_notice_of_one_incident_is_a_mail_of_its_own(port, mailbox):
    templates = ["incident.opened", "incident.reminder", "incident.reminder", "endpoint.disabled", "incident.resolved"]
    for n, template in enumerate(templates):
        data = {**INCIDENT, "error_code": None} if template == "incident.resolved" else INCIDENT
        assert request(port, f"evt_{n}", template=template, data=data) == SENT
    assert all("wh_1" in mail["Subject"] and "wi_1" in mail.get_content() for mail in mailbox.messages)
    assert len({mail["Subject"] for mail in mailbox.messages}) == 4
    assert len({mail["Message-ID"] for mail in mailbox.messages}) == 5


@pytest.mark.parametrize(
    ("reason", "cause", "remedy"),
    [("plan_expired", "plan expired", "Renew"), ("watch_item_limit", "more items", "Remove"), ("new", "suspended", "")],
)
def test_mails_the_start_and_the_end_of_a_suspension(port, mailbox, reason, cause, remedy):
    gap = {"workspace_id": "acme", "reason": reason, "from": "2026-03-01T12:00:00Z", "until": None}
    assert request(port, "evt_1", template="watchpost.workspace.suspended", data=gap) == SENT
    gap["until"] = "2026-03-04T08:00:00Z"
    assert request(port, "evt_2", template="watchpost.workspace.resumed", data=gap) == SENT
    assert [mail["Subject"] for mail in mailbox.messages] == ["Your watches have stopped", "Your watches work again"]
    start, end = (mail.get_content() for mail in mailbox.messages)
    assert all(text in start for text in (gap["from"], cause, remedy, "acme"))
    assert all(text in end for text in (gap["from"], gap["until"], cause, "acme"))


def test_mails_once_per_event_and_per_crossing_across_a_restart(start, mailbox):
    for alert_id, answer in (("evt_1", SENT), ("evt_2", DUPLICATE)):
        with start(mailbox) as port:
            assert request(port, alert_id) == answer
            assert request(port, "evt_3", template="incident.opened", data=INCIDENT) == answer
            assert request(port, "evt_4", data={**ALERT, "crossing_id": "crossing_2"}) == answer
    assert len(mailbox.messages) == 3


def test_mails_once_for_racing_duplicates(port, mailbox):
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda n: request(port, f"evt_{n}"), range(16)))
    assert answers.count(SENT) == len(mailbox.messages) == 1
    assert {status for status, _ in answers} <= {200, 409}


@pytest.mark.parametrize(
    ("step", "reply", "status"),
    [
        ("RCPT", "550 5.1.1 No such user", 422),
        ("DATA", "554 Message rejected", 422),
        ("RCPT", "450 4.2.0 Greylisted", 503),
        ("DATA", "451 4.3.0 Try later", 503),
        ("MAIL", "553 Sender not allowed", 503),
        ("RCPT", "554 5.7.1 Relay access denied", 503),
        ("RCPT", "530 Authentication required", 503),
    ],
)
def test_only_a_refusal_of_this_mail_is_permanent(port, mailbox, step, reply, status):
    mailbox.replies[step] = reply
    assert request(port)[0] == status
    assert mailbox.messages == []
    assert request(port) == SENT


def test_an_smtp_server_that_is_down_is_a_passing_failure(start, mailbox):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with start(mailbox, SMTP_PORT=not_listening.getsockname()[1]) as port:
            assert request(port)[0] == 503
    with start(mailbox) as port:
        assert request(port) == SENT


@pytest.mark.parametrize(("death", "copies"), [(Mailbox.LOSE_AND_DIE, 1), (Mailbox.KEEP_AND_DIE, 2)])
def test_a_mail_that_was_never_confirmed_is_sent_again(port, mailbox, death, copies):
    mailbox.replies["DATA"] = death
    assert request(port)[0] == 503
    assert [request(port), request(port)] == [SENT, DUPLICATE]
    assert len(mailbox.messages) == copies
    assert len({mail["Message-ID"] for mail in mailbox.messages}) == 1


def test_a_crash_while_sending_leaves_the_mail_to_the_next_attempt(start, mailbox):
    mailbox.may_confirm.clear()
    with ThreadPoolExecutor() as pool, start(mailbox) as port:
        pool.submit(request, port)
        assert mailbox.has_mail.wait(10)
        assert request(port) == (409, "being sent")
    mailbox.may_confirm.set()
    with start(mailbox) as port:
        assert request(port) == SENT
    assert len(mailbox.messages) == 2


def test_refuses_what_can_never_be_sent(port, mailbox):
    for to in ("", "owner", "a@example.com, b@example.com", "a@example.com\r\nBcc: b@example.com", "a@b..c", None):
        assert request(port, to=to)[0] == 422, to
    assert request(port, template="invoice.paid")[0] == 422
    assert request(port, data={"crossing_id": "crossing_1"})[0] == 422
    for wrong in ({"price": "NaN"}, {"price": None}, {"condition": "new"}, {"condition": "percent_drop"}, {"offer": 1}):
        assert request(port, data={**ALERT, **wrong})[0] == 422, wrong
    assert deliver(port, "evt_1", "email.requested", None)[0] == 422
    assert mailbox.messages == []


def test_takes_addresses_as_people_have_them(port, mailbox):
    for n, to in enumerate((" o'neil+alerts@example.com ", "biuro@łódź.example", "väinö@example.com")):
        assert request(port, f"evt_{n}", to, "incident.opened", INCIDENT) == SENT
    assert mailbox.recipients == ["o'neil+alerts@example.com", "biuro@xn--d-uga0v4h.example", "väinö@example.com"]


def test_mails_nothing_for_a_wrong_signature_or_a_test_event(port, mailbox):
    assert request(port, secret="another") == (401, "signature_mismatch")
    assert deliver(port, "evt_1", "webhook.test", {"test": True}) == (200, "ignored")
    assert mailbox.messages == []


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_logs_in_only_to_a_server_with_a_trusted_certificate(start, tmp_path, security):
    authority, tls, logins = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def authenticate(server, session, envelope, mechanism, credentials):
        logins.append((credentials.login, credentials.password))
        return AuthResult(success=True)

    encryption = {"tls_context" if security == "starttls" else "ssl_context": tls}
    settings = {"SMTP_SECURITY": security, "SMTP_USER": "bridge", "SMTP_PASSWORD": "sesame"}
    with Mailbox(authenticator=authenticate, auth_require_tls=False, **encryption) as mailbox:
        with start(mailbox, **settings) as port:
            assert (request(port)[0], logins) == (503, [])
        with start(mailbox, SSL_CERT_FILE=tmp_path / "ca.pem", **settings) as port:
            assert (request(port), logins) == (SENT, [(b"bridge", b"sesame")])


def test_sends_nothing_in_the_clear_by_default(start, mailbox):
    with start(mailbox, SMTP_SECURITY="") as port:
        assert request(port)[0] == 503
    assert mailbox.messages == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("WEBHOOK_SECRET", ""),
        ("MAIL_FROM", "Alerts"),
        ("SMTP_PORT", "x"),
        ("SMTP_SECURITY", "on"),
        ("SMTP_USER", "me"),
        ("SMTP_PASSWORD", "hasło"),
        ("MAIL_FROM", "väinö@example.com"),
    ],
)
def test_names_a_wrong_setting(mailbox, tmp_path, name, value):
    settings = environment(**{**mailbox.bridge_settings, "WEBHOOK_SECRET": SECRET, name: value})
    result = subprocess.run(BRIDGE, env=settings, cwd=tmp_path, capture_output=True, text=True, timeout=20)
    assert result.returncode == 1
    assert name in result.stderr
    assert "Traceback" not in result.stderr


class WireMailbox(Mailbox):
    """Also keeps the header lines of the last mail as they were sent."""

    async def handle_DATA(self, server, session, envelope):
        self.header_lines = envelope.original_content.partition(b"\r\n\r\n")[0].split(b"\r\n")
        return await super().handle_DATA(server, session, envelope)


@pytest.fixture(scope="module")
def wire():
    with WireMailbox() as mailbox:
        yield mailbox


@pytest.fixture(scope="module")
def alert(wire, tmp_path_factory):
    """Gives the mail for `FULL_ALERT` with some changes. Its tests share one bridge, to be quick."""
    crossings = itertools.count()

    def alert(to="owner@example.com", unsubscribe_url=UNSUBSCRIBE, **changes):
        data = {**FULL_ALERT, "crossing_id": f"crossing_{next(crossings)}", **changes}
        body = {"to": to, "template": "watchlist.triggered", "unsubscribe_url": unsubscribe_url, "data": data}
        assert deliver(port, "evt_1", "email.requested", body) == SENT
        return wire.messages[-1]

    database = tmp_path_factory.mktemp("bridge") / "bridge.db"
    with running(BRIDGE, WEBHOOK_SECRET=SECRET, DATABASE=database, **wire.bridge_settings) as port:
        yield alert


def no_break(text):
    return text.replace("~", "\N{NO-BREAK SPACE}")


def test_an_alert_names_the_product_the_shop_and_the_link(alert):
    mail = alert(label="Gift for Anna")
    assert mail["Subject"] == "Gift for Anna is now €1,234.50"
    assert lines(mail) == [
        "Gift for Anna is now €1,234.50, below your target of €1,250.",
        "",
        "Product: Sony XM5",
        "Shop: Audio Shop",
        "Price: €1,228.60 + €5.90 shipping",
        "See the offer: https://shop.example/5",
        "",
        "Watchlist: wl_1",
        f"Unsubscribe from all these price alerts: {UNSUBSCRIBE}",
    ]


@pytest.mark.parametrize(
    ("language", "condition", "subject", "text"),
    [
        ("en", "target_price", " is now €1,234.50", "€1,234.50, below your target of €1,250."),
        ("en", "percent_drop", " has dropped to €1,234.50", "from €1,500 to €1,234.50, by at least 12.5%."),
        ("en", "back_in_stock", " is back in stock at €1,234.50", "back in stock at €1,234.50."),
        ("fi", "target_price", ": hinta nyt 1~234,50~€", "1~234,50~€ eli alle tavoitehintasi (1~250~€)."),
        ("fi", "percent_drop", ": hinta laski, nyt 1~234,50~€", "vähintään 12,5~%. Se oli 1~500~€, nyt 1~234,50~€."),
        ("fi", "back_in_stock", ": taas saatavilla hintaan 1~234,50~€", "saatavilla hintaan 1~234,50~€."),
        ("pl", "target_price", ": teraz za 1~234,50~€", "1~234,50~€, poniżej Twojej ceny docelowej (1~250~€)."),
        ("pl", "percent_drop", ": cena spadła do 1~234,50~€", "z 1~500~€ do 1~234,50~€, czyli o co najmniej 12,5%."),
        ("pl", "back_in_stock", ": znów w sprzedaży za 1~234,50~€", "znów dostępny w cenie 1~234,50~€."),
    ],
)
def test_each_condition_is_told_in_each_language(alert, language, condition, subject, text):
    mail = alert(language=language, condition=condition, **CONDITIONS[condition])
    assert (mail["Content-Language"], mail["Subject"]) == (language, "Sony XM5" + no_break(subject))
    assert lines(mail)[0].endswith(no_break(text))
    assert all(part in mail.get_content() for part in ("Audio Shop", OFFER["url"], UNSUBSCRIBE))


def test_no_language_lacks_a_key_a_placeholder_or_a_notation():
    def placeholders(words):
        return {key: {field for _, field, _, _ in Formatter().parse(text) if field} for key, text in words.items()}

    package = SDK / "python/examples/email_bridge"
    languages = runpy.run_path(str(package / "price_words.py"))["WORDS"]
    assert languages.keys() == runpy.run_path(str(package / "notation.py"))["NOTATIONS"].keys() >= {"en", "fi", "pl"}
    for language, words in languages.items():
        assert placeholders(words) == placeholders(languages["en"]), language


def test_an_unknown_language_gets_english(alert):
    mail = alert(language="sv")
    assert (mail["Content-Language"], mail["Subject"]) == ("en", "Sony XM5 is now €1,234.50")


@pytest.mark.parametrize(
    ("language", "price", "currency", "written"),
    [
        ("pl", "1234.5", "PLN", "1~234,50~zł"),
        ("fi", "1234567.00", "SEK", "1~234~567~SEK"),
        ("en", "1234.5", "PLN", "PLN~1,234.50"),
        ("en", "100", "USD", "US$100"),
        ("fi", "1.2490", "EUR", "1,249~€"),
        ("en", "0.00000001", "GBP", "£0.00000001"),
        ("en", "249.99999999999999999999999999", "EUR", "€249.99999999999999999999999999"),
    ],
)
def test_money_is_exact_and_written_as_the_language_does(alert, language, price, currency, written):
    assert alert(language=language, price=price, currency=currency)["Subject"].endswith(" " + no_break(written))


def test_the_product_is_its_name_or_the_offers_or_its_id(alert):
    assert alert(label=" ")["Subject"].startswith("Sony XM5 is")
    assert alert(name=None)["Subject"].startswith("XM5 is")
    assert alert(name="", offer={**OFFER, "name": None})["Subject"].startswith("słuchawki_xm5 is")
    assert "Product:" not in alert(label="Sony XM5").get_content()


def test_a_long_name_is_cut_only_in_the_subject(alert):
    mail = alert(name="x" * 2000)
    assert mail["Subject"] == "x" * 59 + "… is now €1,234.50"
    assert lines(mail)[0].startswith("x" * 2000)


def test_a_folded_subject_keeps_its_spaces(alert):
    for length in range(1, 30):
        name = "x" * length + " Słuchawki żółte, łódź ääni ö"
        assert alert(language="pl", name=name)["Subject"] == name + no_break(": teraz za 1~234,50~€")


@pytest.mark.parametrize(
    ("offer", "details"),
    [
        ({"seller": "Audio Shop", "shipping": "0.00"}, ["Shop: Audio Shop", ""]),
        ({"url": "http://shop.example:81/"}, ["Shop: shop.example", "See the offer: http://shop.example:81/", ""]),
        (
            {"url": " HTTPS://łódź.example/ä b?q=%20<x> "},
            ["Shop: łódź.example", "See the offer: https://xn--d-uga0v4h.example/%C3%A4%20b?q=%20%3Cx%3E", ""],
        ),
        ({}, []),
    ],
)
def test_shows_only_what_the_offer_has(alert, offer, details):
    assert lines(alert(offer={**dict.fromkeys(OFFER), "price": "1234.50", **offer}))[2:-2] == details


@pytest.mark.parametrize(
    "url",
    [
        "javascript:alert(1)",
        "ftp://shop.example/",
        "//shop.example/",
        "https:///path",
        "https://[shop.example/",
        "https://shop..example/",
        "https://shop.example@other.example/",
        "https://other.example\\.shop.example/",
        "https://shop.example/\r\nBcc: b@example.com",
        "https://shop.example/\u2028x",
    ],
)
def test_leaves_out_what_is_not_a_web_link(alert, url):
    mail = alert(offer={"price": "1234.50", "url": url}, unsubscribe_url=url)
    assert lines(mail)[1:] == ["", "Watchlist: wl_1"]
    assert (mail["List-Unsubscribe"], mail["List-Unsubscribe-Post"]) == (None, None)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        *((f"x{gap}Bcc: b@example.com", "x Bcc: b@example.com") for gap in ("\r\n", *"\r\n\0\v\f\x85\u2028\u2029")),
        ("=?utf-8?q?x=0D=0ABcc:_b@example.com?=", "=?utf-8?q?x=0D=0ABcc:_b@example.com?="),
        ("=\u200b?utf-8?q?x?=", "=?utf-8?q?x?="),
        ("vasta\u00admelu\u202e", "vastamelu"),
        ("{price}", "{price}"),
    ],
)
def test_a_feeds_text_stays_text(alert, wire, text, shown):
    headers = alert().keys()
    for names in ({"label": text}, {"name": text}, {"name": None}, {"name": None, "canonical_product_id": text}):
        offer_name = None if "canonical_product_id" in names else text
        mail = alert(**names, offer={**OFFER, "seller": text, "name": offer_name})
        assert (mail.keys(), wire.recipients[-1]) == (headers, "owner@example.com")
        assert mail["Subject"] == shown.replace("=?", "= ?") + " is now €1,234.50"
        assert lines(mail)[0].startswith(f"{shown} is now")
        assert f"Shop: {shown}" in lines(mail)


@pytest.mark.parametrize("to", ["owner@example.com", "väinö@example.com"])
@pytest.mark.parametrize("length", [70, 200, 978])
def test_the_unsubscribe_header_is_one_plain_line_on_the_wire(alert, wire, to, length):
    url = f"{UNSUBSCRIBE}?token=a_b-c.d%2B,e&f=".ljust(length, "x")
    mail = alert(to, url, language="pl")
    position = wire.header_lines.index(f"List-Unsubscribe: <{url}>".encode())
    assert wire.header_lines[position + 1] == b"List-Unsubscribe-Post: List-Unsubscribe=One-Click"
    assert lines(mail)[-1].endswith(f" {url}")


def test_an_unsubscribe_link_too_long_for_smtp_is_only_in_the_text(alert):
    url = UNSUBSCRIBE.ljust(979, "x")
    mail = alert(unsubscribe_url=url)
    assert (mail["List-Unsubscribe"], mail["List-Unsubscribe-Post"]) == (None, None)
    assert lines(mail)[-1].endswith(f" {url}")
