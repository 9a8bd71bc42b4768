import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from sender import SECRET, deliver
from support import BRIDGE, Mailbox, environment, running

ALERT = {
    "watchlist_id": "wl_1",
    "crossing_id": "crossing_1",
    "canonical_product_id": "słuchawki_xm5",
    "price": "249.90",
    "target_price": "250",
    "currency": "EUR",
    "source": {"id": "shops", "version": "v2"},
}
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


def test_mails_a_price_alert(port, mailbox):
    assert request(port) == SENT
    (mail,) = mailbox.messages
    assert mailbox.recipients == ["owner@example.com"]
    assert (mail["From"], mail["To"]) == ("Alerts <alerts@example.com>", "owner@example.com")
    assert mail["Subject"] == "słuchawki_xm5 is now 249.90 EUR"
    assert "słuchawki_xm5 is now 249.90 EUR, below your target of 250 EUR" in mail.get_content()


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
    assert deliver(port, "evt_1", "email.requested", None)[0] == 422
    assert mailbox.messages == []


def test_takes_addresses_as_people_have_them(port, mailbox):
    for n, to in enumerate((" o'neil+alerts@example.com ", "biuro@łódź.example", "väinö@example.com")):
        assert request(port, f"evt_{n}", to, "incident.opened", INCIDENT) == SENT
    assert mailbox.recipients == ["o'neil+alerts@example.com", "biuro@xn--d-uga0v4h.example", "väinö@example.com"]


@pytest.mark.parametrize("product", ["x\r\nBcc: b@example.com", "=?utf-8?q?x=0D=0ABcc:_b@example.com?=", "{price}"])
def test_a_products_name_stays_text(port, mailbox, product):
    assert request(port, data={**ALERT, "canonical_product_id": product}) == SENT
    (mail,) = mailbox.messages
    assert (mail["Bcc"], mailbox.recipients) == (None, ["owner@example.com"])
    assert mail.get_content().startswith(product.replace("\r\n", "  "))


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
