"""Headless Chromium, and the few things that the dashboard's tests do with it."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from harness.listener import LOOPBACK
from harness.receiver import Receiver
from playwright.sync_api import ConsoleMessage, FrameLocator, Page, expect, sync_playwright

expect.set_options(timeout=20_000)

# To a browser, each address is a site of its own.
OTHER_SITE = "127.0.0.2"
PHONE = {"width": 360, "height": 740}


@contextmanager
def browser_page(port: int, *other_ports: int, flags: Sequence[str] = (), **options: Any) -> Iterator[Page]:
    """A page that can reach only these ports. All else goes to a proxy of our own, which refuses it."""
    with Receiver() as dead_end, sync_playwright() as playwright:
        reachable = ";".join(f"{host}:{each}" for each in (port, *other_ports) for host in (LOOPBACK, OTHER_SITE))
        flags = [
            *flags,
            f"--proxy-server={dead_end.listener.url}",
            f"--proxy-bypass-list=<-loopback>;{reachable}",
            f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}, EXCLUDE {OTHER_SITE}",
        ]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(base_url=f"http://127.0.0.1:{port}", **options)
        complaints: list[str] = []

        def note_error(line: ConsoleMessage) -> None:
            """Whatever the content security policy blocks is an error here, and so is a refused form's status."""
            if line.type == "error" and "status of 4" not in line.text:
                complaints.append(line.text)

        page.on("console", note_error)
        page.on("pageerror", lambda error: complaints.append(error.message))
        yield page
        browser.close()
    assert not complaints, complaints


def sign_in(page: Page, key: str) -> None:
    page.goto("/dashboard")
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Overview")


def sign_in_to_console(page: Page, operator_key: str) -> None:
    page.goto("/console")
    page.get_by_label("Operator key").fill(operator_key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Overview")


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).first.click()


def follow(page: Page, name: str) -> None:
    page.get_by_role("link", name=name, exact=True).first.click()


def sees(page: Page, text: str) -> None:
    expect(page.get_by_role("main")).to_contain_text(text)


def too_wide(page: Page | FrameLocator) -> list[str]:
    """The start of whatever makes the page scroll sideways, or is cut off by its card."""
    overflowing = "all => all.filter(it => it.scrollWidth > it.clientWidth).map(it => it.innerText.slice(0, 40))"
    return list(page.locator("html, .card:not(:has(.map))").evaluate_all(overflowing))
