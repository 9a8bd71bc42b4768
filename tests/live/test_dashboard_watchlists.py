"""Watchlists in headless Chromium, from the form to the unsubscribe link."""

from urllib.parse import urlsplit

from cli_support import Cli
from dashboard_support import follow, press, sees
from harness.client import Client
from harness.receiver import Receiver
from harness.server import Server
from playwright.sync_api import Page, Request, expect


def test_a_shopper_is_alerted_and_unsubscribes(page: Page, server: Server, api: Client, receiver: Receiver) -> None:
    def load(price: int) -> None:
        prices = f"product_id,price,currency\ntv,{price},EUR\n"
        Cli(server.admin).run("source", "load", "-", "--source", "shops", stdin=prices)

    bridge_key = server.admin.post("/v1/admin/workspaces/operator/keys", {"mode": "live"})["key"]
    Client(api.transport, bridge_key).subscribe(receiver.url, "email.requested")
    load(300)
    page.set_viewport_size({"width": 375, "height": 700})
    page.reload()
    follow(page, "Watchlists")
    follow(page, "New watchlist")
    page.get_by_label("Product id").fill("tv")
    expect(page.get_by_label("Drop in percent")).to_be_hidden()
    page.get_by_label("Alert when").select_option("percent_drop")
    expect(page.get_by_label("Target price")).to_be_hidden()
    page.get_by_label("Drop in percent").fill("10")
    page.get_by_label("E-mail address").fill("aino@example.com")
    page.get_by_label("Language").select_option("Finnish")
    press(page, "Create the watchlist")
    sees(page, "A drop of 10%")

    load(250)
    link = urlsplit(receiver.request(1).json["data"]["unsubscribe_url"])
    page.reload()
    expect(page.get_by_role("img", name="lowest 250, highest 300, now 250")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    page.context.clear_cookies()
    requests: list[Request] = []
    page.on("request", lambda request: requests.append(request))
    page.goto(f"{link.path}?{link.query}")
    press(page, "Peru tilaus")
    sees(page, "Tilaus on peruttu")
    assert [watchlist["enabled"] for watchlist in api.get("/v1/watchlists")] == [False]
    assert requests and not any(request.headers.get("referer") for request in requests)
