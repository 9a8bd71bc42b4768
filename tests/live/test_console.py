"""The console in headless Chromium, against a real server and a real receiver."""

import socket

import pytest
from dashboard_support import PHONE, browser_page, follow, press, sees, sign_in_to_console, too_wide
from harness.listener import LOOPBACK
from harness.waiting import until
from playwright.sync_api import expect
from watchpost_sdk import verify_webhook

SECTIONS = ("Overview", "Workspaces", "Event types", "Sources", "Operator keys", "Audit log")


@pytest.fixture
def console(server):
    with browser_page(server.port) as page:
        sign_in_to_console(page, server.admin.key)
        yield page


def publish_order(server, number):
    """Returns the event's id once its tag can be found."""
    event = server.publish({"order": number}, tags=[f"order:{number}"])
    until(lambda: server.admin.get(f"/v1/admin/events?workspace_id=acme&tag=order:{number}"))
    return event


def search(page, text):
    page.get_by_role("searchbox", name="Search", exact=True).fill(text)
    page.keyboard.press("Enter")


def test_support_finds_why_order_1234_did_not_arrive_and_sends_it_again(console, server, api, receiver):
    server.admin.patch("/v1/admin/settings", {"keep_private_replies": True})
    endpoint = api.subscribe(receiver.url, description="ERP", keep_replies=True)
    publish_order(server, 1233)
    api.delivery(endpoint, status="delivered")
    receiver.status, receiver.reply = 422, b"<b>unknown currency</b>"
    event = publish_order(server, 1234)
    api.delivery(endpoint, status="failed")

    search(console, "Order #1234")
    for text in ("ERP", "Failed", "Request rejected", "HTTP 422", "<b>unknown currency</b>", '"order": 1234'):
        sees(console, text)

    receiver.status = 200
    press(console, "Send again")
    # The refusal began a cooldown. From here on, the page keeps itself up to date.
    sees(console, "This delivery is being held")
    press(console, "Resume the endpoint")
    sees(console, "HTTP 200")
    request = receiver.received(3)[-1]
    arrived = verify_webhook(request.body, request.headers["X-Webhook-Signature"], endpoint["secret"])
    assert (arrived["id"], arrived["data"]) == (event, {"order": 1234})

    follow(console, "Audit log")
    sees(console, "Sent events again")


def test_an_order_that_reached_no_endpoint_has_its_reason_and_can_still_be_sent(console, server, api, receiver):
    api.subscribe(receiver.url, "refund.*", description="ERP")
    event = publish_order(server, 1234)

    search(console, "acme order:1234")
    sees(console, "It has no delivery")
    sees(console, "The endpoint was not subscribed to the event's type.")

    follow(console, receiver.url)
    press(console, "View as this customer")
    follow(console, "Edit")
    console.get_by_label("invoice.paid").check()
    press(console, "Save")
    press(console, "Save and cancel the queue")
    press(console, "Back to the console")
    sees(console, "Plan and details")
    search(console, event)
    press(console, "Send now")
    sees(console, "HTTP 200")
    assert receiver.received(1)[0].json["id"] == event


def test_a_reader_on_a_phone_sees_the_cause_and_has_nothing_to_press(server, api):
    reader = server.admin.post("/v1/admin/keys", {"scopes": ["read"]})["key"]
    with socket.socket() as not_listening, browser_page(server.port, viewport=PHONE) as page:
        not_listening.bind((LOOPBACK, 0))
        endpoint = api.subscribe(f"http://{LOOPBACK}:{not_listening.getsockname()[1]}/hook")
        for number in (1232, 1233, 1234):
            publish_order(server, number)
        until(lambda: server.admin.get("/v1/admin/incidents"))
        api.delivery(endpoint, status="pending", attempts=1)

        sign_in_to_console(page, reader)
        sees(page, "Connection refused")
        for section in SECTIONS:
            follow(page, section)
            expect(page.get_by_role("heading", level=1)).to_have_text(section)
            assert too_wide(page) == [], section
        search(page, "order 1234")
        sees(page, "nothing accepts connections on that port")
        assert too_wide(page) == []
        expect(page.locator("main .button")).to_have_count(0)
