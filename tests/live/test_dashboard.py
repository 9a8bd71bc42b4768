"""The dashboard in headless Chromium, against a real server and a real receiver."""

import json
import os
import re
import subprocess

from dashboard_support import PHONE, browser_page, follow, press, sees, too_wide
from harness.waiting import until
from playwright.sync_api import expect
from processes import free_port
from watchpost_sdk import verify_webhook

SECTIONS = (
    "Overview",
    "Endpoints",
    "Deliveries",
    "Event types",
    "Watches",
    "History",
    "Watchlists",
    "Usage",
    "Audit log",
)


def data_of(request, secret):
    return verify_webhook(request.body, request.headers["X-Webhook-Signature"], secret)["data"]


def test_a_customer_creates_an_endpoint_and_carries_it_through_a_failure(page, server, api, receiver):
    follow(page, "New endpoint")
    page.get_by_label("URL").fill(receiver.url)
    page.get_by_label("Description").fill("Billing")
    page.get_by_label("invoice.paid").check()
    press(page, "Create the endpoint")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    expect(page.locator("[data-copy] svg:visible")).to_have_count(1)
    press(page, "Copy the secret")
    first_secret = until(lambda: page.evaluate("navigator.clipboard.readText()"))

    receiver.status = 404
    server.publish({"invoice": 1})
    assert data_of(receiver.request(1), first_secret) == {"invoice": 1}
    [endpoint] = api.get("/v1/webhooks")
    api.delivery(endpoint, status="failed")
    follow(page, "Deliveries")
    page.get_by_label("Status").select_option("Failed")
    press(page, "Filter")
    follow(page, "invoice.paid")
    for text in ("No such route", "Check the path in the endpoint's URL", "HTTP 404", '"invoice": 1'):
        sees(page, text)
    delivery_page = page.url

    follow(page, "Billing")
    press(page, "Acknowledge")
    sees(page, "Incident acknowledged")
    assert api.get(f"/v1/webhooks/{endpoint['id']}")["incident"]["status"] == "acknowledged"

    press(page, "Rotate")
    second_secret = page.locator(".secret code").inner_text()
    assert second_secret != first_secret
    press(page, "Activate the new secret")
    sees(page, "The new secret is in force")

    receiver.status = 200
    page.goto(delivery_page)
    press(page, "Retry")
    sees(page, "This delivery is being held")
    press(page, "Resume the endpoint")
    sees(page, "HTTP 200")
    assert data_of(receiver.request(2), second_secret) == {"invoice": 1}

    follow(page, "Audit log")
    for action in ("Created an endpoint", "Acknowledged an incident", "Activated a new secret", "Retried a delivery"):
        sees(page, action)


def test_the_controls_take_effect_and_a_pause_is_recovered(page, server, receiver):
    secret = "the secret of another sender"
    follow(page, "New endpoint")
    page.get_by_label("URL").fill(receiver.url)
    page.get_by_label("All events").check()
    page.get_by_text("Filter, rate limit, headers and secret").click()
    page.get_by_label("Filter").fill("event.data.amount >")
    page.get_by_label("Rate limit").fill("50")
    page.get_by_label("Custom headers").fill("Authorization: Bearer opensesame\n\nX-Team: billing\n")
    page.get_by_label("Existing secret").fill(secret)
    press(page, "Create the endpoint")
    expect(page.get_by_label("Filter")).to_be_focused()
    page.get_by_label("Filter").fill("event.data.amount >= 100")
    press(page, "Create the endpoint")
    follow(page, "Go to the endpoint")
    sees(page, "50 a second")
    assert "opensesame" not in page.content()

    press(page, "Pause")
    sees(page, "This endpoint is paused")
    for amount in (5, 500):
        server.publish({"amount": amount})
    press(page, "Resume")
    follow(page, "Recover what it missed")
    press(page, "Start the recovery")
    sees(page, "Done")
    expect(page.locator(".tile", has_text="Queued").locator("strong")).to_have_text("1")
    request = receiver.request(1)
    assert data_of(request, secret) == {"amount": 500}
    assert (request.headers["Authorization"], request.headers["X-Team"]) == ("Bearer opensesame", "billing")


def test_the_picker_searches_as_one_types_and_keeps_what_is_ticked(page, server, api, receiver):
    for number in range(30):
        server.admin.put(f"/v1/admin/event-types/group{number // 10}.type{number}", {"audience": "workspace"})
    follow(page, "New endpoint")
    page.get_by_label("URL").fill(receiver.url)
    for name in ("group2.type25", "invoice.paid"):
        page.get_by_label("Search the event types").fill(name)
        page.get_by_label(name).check()
    expect(page.get_by_label("group2.type25")).to_be_checked()
    press(page, "Create the endpoint")
    sees(page, "Go to the endpoint")
    assert sorted(api.get("/v1/webhooks")[0]["events"]) == ["group2.type25", "invoice.paid"]


def test_an_uploaded_area_is_drawn_and_watched(page, server, receiver):
    server.admin.patch("/v1/admin/workspaces/acme", {"plan": {"watch_item_limit": 5}})
    server.admin.put("/v1/admin/event-types/flood.changed", {"audience": "feed"})
    area = {"type": "Polygon", "coordinates": [[[21.0, 52.2], [21.1, 52.2], [21.05, 52.3], [21.0, 52.2]]]}
    saved = json.dumps({"type": "Feature", "properties": {"name": "Śródmieście"}, "geometry": area}).encode("utf-16")
    page.reload()
    follow(page, "Watches")
    follow(page, "New watch")
    page.get_by_text("Paste or upload an area").click()
    page.get_by_label("GeoJSON file").set_input_files({"name": "area.geojson", "mimeType": "", "buffer": saved})
    press(page, "Preview the outline")
    expect(page.locator(".map g.item")).to_be_visible()
    press(page, "Create the watch")
    sees(page, "About 6.8 km by 11.1 km")

    follow(page, "Add a webhook")
    page.get_by_label("URL").fill(receiver.url)
    press(page, "Add the webhook")
    secret = page.locator(".secret code").inner_text()
    subject = {"geometry": {"type": "Point", "coordinates": [21.05, 52.25]}}
    server.admin.post("/v1/admin/events", {"type": "flood.changed", "subject": subject, "data": "Q100"})
    assert data_of(receiver.request(1), secret) == "Q100"


def test_the_demos_link_opens_on_real_data_and_every_section_fits_a_phone(tmp_path):
    port, output = free_port(), tmp_path / "output"
    command = [os.environ["WATCHPOST_BIN"], "demo", "--listen", f"127.0.0.1:{port}"]
    with output.open("w") as file, subprocess.Popen(command, stdout=file) as demo:
        try:
            link = until(lambda: re.search(r"http\S+/dashboard/link\S+\n", output.read_text()), output.read_text, 120)
            with browser_page(port, viewport=PHONE) as page:
                page.goto(link[0].strip())
                press(page, "Open the dashboard")
                expect(page.get_by_role("img", name=re.compile(r"[\d,]{3,} deliveries over time"))).to_be_visible()
                sees(page, "CRM sync is failing")
                for section in SECTIONS:
                    follow(page, section)
                    expect(page.get_by_role("heading", level=1)).to_have_text(section)
                    expect(page.locator(".empty")).to_have_count(0)
                    assert too_wide(page) == [], section
        finally:
            demo.terminate()
    assert demo.returncode == 0


def test_a_page_follows_its_delivery_without_a_reload(page, server, api, receiver):
    endpoint = api.subscribe(receiver.url)
    receiver.status = 503
    server.publish()
    delivery = api.delivery(endpoint, status="pending", attempts=1)
    page.goto(f"/dashboard/deliveries/{delivery['id']}")
    sees(page, "Next attempt in")
    receiver.status = 200
    server.advance(40)
    sees(page, "HTTP 200")


def test_the_theme_follows_the_system_until_one_is_chosen(page):
    light, dark = "rgb(247, 247, 249)", "rgb(13, 15, 20)"
    expect(page.locator("body")).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    press(page, "Switch between light and dark")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)
