"""The dashboard in a frame on another site, in a Chromium that blocks third-party cookies."""

import html
import os
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from dashboard_support import OTHER_SITE, PHONE, browser_page, too_wide
from harness.listener import Listener
from playwright.sync_api import expect
from svix.api import AppPortalAccessIn, EndpointIn, Svix, SvixOptions

ICON = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1" fill="teal"/></svg>'
# The overview's title, a part of the refusal of a URL that is none, and the noon of 5 March 2031 as it is typed.
WORDS = {
    "en": ("Overview", "Give", "2031-03-05 12:00"),
    "pl": ("Przegląd", "Podaj", "05.03.2031 12:00"),
    "fi": ("Yleiskatsaus", "Anna", "5.3.2031 12.00"),
}


class OperatorsPage(BaseHTTPRequestHandler):
    """Frames whatever its query's `src` names."""

    def do_GET(self):
        [source] = parse_qs(urlsplit(self.path).query).get("src", ["about:blank"])
        style = "display: block; width: 100%; height: 100vh; border: 0"
        page = '<!doctype html><meta name="viewport" content="width=device-width"><body style="margin: 0">'
        page += f'<iframe src="{html.escape(source)}" allow="clipboard-write" style="{style}"></iframe>'
        is_icon = self.path == "/icon.svg"
        self.send_response(200)
        self.send_header("Content-Type", "image/svg+xml" if is_icon else "text/html")
        self.end_headers()
        self.wfile.write(ICON if is_icon else page.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site(server, api):
    with Listener(OperatorsPage, OTHER_SITE) as site:
        portal = {"name": "Rahti", "accent": "#ffe600", "frame_ancestors": [site.url]}
        server.admin.patch("/v1/admin/settings", {"portal": portal})
        yield site


@contextmanager
def framed(server, site, link, **options):
    flags = ["--test-third-party-cookie-phaseout"]
    with browser_page(server.port, site.server_port, flags=flags, **options) as page:
        page.goto(f"{site.url}/?{urlencode({'src': link})}")
        yield page, page.frame_locator("iframe")


def new_link(server, **options):
    return server.admin.post("/v1/admin/workspaces/acme/portal-links", options)["url"]


def tab_to(page, control):
    for _ in range(60):
        page.keyboard.press("Tab")
        if control.evaluate("it => it === document.activeElement"):
            return
    pytest.fail(f"the keyboard cannot reach {control}")


def enter(page):
    """Waits for the page that it leads to. Chromium never confirms a key that reaches a frame as it unloads."""
    with page.frames[1].expect_navigation():
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")


def look_at(page, name):
    """Set SCREENSHOTS to a folder to see what the tests saw."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")


@pytest.mark.parametrize("language", WORDS)
def test_a_framed_customer_adds_an_endpoint_by_keyboard_on_a_phone(server, api, site, receiver, language):
    overview, refusal, _ = WORDS[language]
    link = new_link(server, language=language, user="ola@example.com")
    with framed(server, site, link, viewport=PHONE, is_mobile=True) as (page, frame):
        expect(frame.locator("h1")).to_have_text(overview)
        set_cookie = "() => { document.cookie = 'plain=1; SameSite=None; Secure'; return document.cookie }"
        assert frame.locator("html").evaluate(set_cookie) == "", "third-party cookies are not blocked"

        tab_to(page, frame.locator('main a[href$="/endpoints/new"]').first)
        enter(page)
        tab_to(page, frame.locator("#url"))
        page.keyboard.type("ftp://files.example")
        tab_to(page, frame.locator('[name="events"][value="*"]'))
        page.keyboard.press("Space")
        enter(page)
        expect(frame.locator("#url")).to_be_focused()
        expect(frame.locator("#url-note")).to_contain_text(refusal)
        look_at(page, f"{language}-refusal")
        page.keyboard.press("Control+A")
        page.keyboard.type(receiver.url)
        enter(page)

        tab_to(page, frame.locator(".secret [data-copy]"))
        page.keyboard.press("Enter")
        expect(frame.locator("[data-copied]")).to_have_count(1)
        assert api.get("/v1/webhook-audit")[0]["user"] == "ola@example.com"
        frame.locator("main a.primary").focus()
        enter(page)
        page.evaluate("history.back()")
        expect(frame.locator("#url")).to_be_visible()
        page.reload()
        expect(frame.locator(".sidebar")).to_contain_text(overview)


@pytest.mark.parametrize("language", WORDS)
def test_every_section_fits_a_phone_in_each_language(server, api, site, receiver, language):
    server.admin.patch("/v1/admin/workspaces/acme", {"plan": {"watch_item_limit": 5, "event_read_limit": 5}})
    server.admin.put("/v1/admin/event-types/flood.changed", {"audience": "feed"})
    prices = "/v1/admin/sources/shops/versions/1"
    offer = {"canonical_product_id": "tea", "price": 12490.5, "currency": "EUR"}
    server.admin.post(f"{prices}/observations", {"observations": [offer]})
    server.admin.post(f"{prices}/activate", {"expires_at": "2100-01-01T00:00:00Z"})
    rule = {"canonical_product_id": "tea", "condition": "target_price", "target_price": 9999.9, "channel": "webhook"}
    api.post("/v1/watchlists", rule)
    api.post("/v1/watches", {"items": [{"gmina_teryt": "146501_1"}]})
    receiver.status = 404
    endpoint = api.subscribe(receiver.url)
    server.publish()
    api.delivery(endpoint, status="failed")

    link = new_link(server, language=language, return_url=f"{site.url}/back")
    with framed(server, site, link, viewport=PHONE, is_mobile=True) as (page, frame):
        expect(frame.locator(".sidebar nav a")).to_have_count(10)

        def open_and_check(link):
            path = link.get_attribute("href")
            with page.frames[1].expect_navigation():
                link.click()
            look_at(page, language + re.sub(r"\W+|_\w+", "-", path))
            assert too_wide(frame) == [], path

        for position in range(9):
            section = frame.locator(".sidebar nav a").nth(position)
            for inner in ("main .row-link", '.page-head a[href$="/new"]'):
                open_and_check(section)
                if frame.locator(inner).count():
                    open_and_check(frame.locator(inner).first)
        frame.locator(".return").click()
        expect(page).to_have_url(f"{site.url}/back")


@pytest.mark.parametrize("language", WORDS)
def test_the_browser_gives_the_language_and_the_zone_and_its_calendar_writes_in_them(server, site, language):
    overview, _, typed = WORDS[language]
    with framed(server, site, new_link(server), locale=language, timezone_id="Europe/Helsinki") as (page, frame):
        expect(frame.locator("h1")).to_have_text(overview)
        frame.locator('.sidebar [href$="/deliveries"]').click()
        frame.locator(".calendar input").first.fill("2031-03-05T12:00")
        expect(frame.locator("#since")).to_have_value(typed)
        expect(frame.locator("#since")).to_have_attribute("title", "Europe/Helsinki")
        frame.locator("#since").focus()
        enter(page)
        expect(frame.locator("#since")).to_have_value(typed)
        expect(frame.get_by_role("alert")).to_have_count(0)
        look_at(page, f"{language}-filter")


def test_a_link_from_svixs_library_takes_its_options(server, site, receiver):
    svix = Svix(server.admin.key, SvixOptions(server_url=f"http://127.0.0.1:{server.port}"))
    endpoint = svix.endpoint.create("acme", EndpointIn(url=receiver.url, description="Till"))

    def link(**options):
        return f"{svix.authentication.app_portal_access('acme', AppPortalAccessIn()).url}&{urlencode(options)}"

    dark = link(darkMode="true", primaryColorDark="22cc91", icon=f"{site.url}/icon.svg", fontFamily="DejaVu Serif")
    with framed(server, site, dark) as (page, frame):
        expect(frame.locator("body")).to_have_css("background-color", "rgb(13, 15, 20)")
        expect(frame.locator("body")).to_have_css("font-family", re.compile('^"DejaVu Serif"'))
        expect(frame.locator(".brand img")).not_to_have_js_property("naturalWidth", 0)
        frame.locator('.sidebar [href$="/endpoints"]').click()
        expect(frame.locator(".primary")).to_have_css("background-color", "rgb(34, 204, 145)")
        look_at(page, "svix-dark")

    bare = link(next=f"/endpoints/{endpoint.id}", hideNavigation="true", noGutters="true")
    with framed(server, site, bare, color_scheme="dark") as (page, frame):
        expect(frame.locator("h1")).to_have_text("Till")
        expect(frame.locator("body")).to_have_css("background-color", "rgb(247, 247, 249)")
        expect(frame.locator(".sidebar")).to_have_count(0)
        assert frame.locator("h1").bounding_box()["x"] == 0
        look_at(page, "svix-bare")
        server.admin.call("DELETE", "/v1/admin/workspaces/acme/portal-sessions")
        frame.locator(".crumbs a").click()
        expect(frame.locator("main")).to_contain_text("Reload the whole page")


def test_a_site_that_is_not_listed_can_neither_show_a_link_nor_spend_it(server, site):
    link = new_link(server)
    with (
        Listener(OperatorsPage, OTHER_SITE) as stranger,
        pytest.raises(AssertionError, match="frame-ancestors"),
        framed(server, stranger, link),
    ):
        pass
    with framed(server, site, link) as (_, frame):
        expect(frame.locator("h1")).to_have_text("Overview")
