"""A property developer's work in Chromium: the map, a spreadsheet and the history."""

import base64
import io
import json
import re
from http.server import BaseHTTPRequestHandler

import pytest
from dashboard_support import browser_page, follow, press, sees, sign_in
from harness.listener import Listener
from harness.server import Server
from openpyxl import Workbook
from playwright.sync_api import expect

PARCEL = "060201_1.0001.12/3"
PIXEL = base64.b64decode("R0lGODlhAQABAIAAAP///wAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==")


def square(west, south, side):
    east, north = west + side, south + side
    ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    return {"type": "Polygon", "coordinates": [ring]}


@pytest.fixture
def land(server, api):
    """Two municipalities side by side, a parcel in the western one, and a plan with room for watches."""
    server.admin.patch("/v1/admin/workspaces/acme", {"plan": {"watch_item_limit": 9, "event_read_limit": 100}})
    server.admin.put("/v1/admin/event-types/flood.changed", {"audience": "feed"})
    places = [
        {"gmina_teryt": "0602011", "name": "Biłgoraj", "geometry": square(22.6, 50.5, 0.1)},
        {"gmina_teryt": "0602022", "name": "Aleksandrów", "geometry": square(22.7, 50.5, 0.1)},
        {"parcel_id": PARCEL, "geometry": square(22.65, 50.55, 0.001)},
    ]
    server.admin.wait_for_job(server.admin.post("/v1/admin/places", {"places": places}))


def announce(server, label, geometry):
    subject = {"label": label, "geometry": geometry}
    server.admin.post("/v1/admin/events", {"type": "flood.changed", "subject": subject, "data": None})


def on_map(page, right=0, down=0):
    """A point of the window, in pixels from the middle of the map."""
    surface = page.get_by_role("application")
    surface.scroll_into_view_if_needed()
    box = surface.bounding_box()
    return box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2 + down


def upload(page, rows):
    workbook, file = Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.create_sheet("Uwagi").append(["Stan na marzec"])
    workbook.save(file)
    chosen = {"name": "działki.xlsx", "mimeType": "", "buffer": file.getvalue()}
    page.get_by_label("Import a spreadsheet").set_input_files(chosen)


def test_an_area_is_drawn_with_the_mouse_and_its_match_appears_on_the_map(land, page, server, api, receiver):
    page.goto("/dashboard/watches/new")
    expect(page.locator(".map .names text")).to_have_count(2)
    page.get_by_label("Name", exact=True).fill("Roztocze")
    page.get_by_label("Go to a municipality").fill("aleksandrow")
    page.keyboard.press("Enter")
    expect(page.locator(".map .scale")).to_have_text("2 km")
    press(page, "Draw an area")
    for corner in ((-40, -40), (40, -40), (90, 0)):
        page.mouse.click(*on_map(page, *corner))
    press(page, "Undo")
    for corner in ((40, 40), (-40, 40), (-40, -40)):
        page.mouse.click(*on_map(page, *corner))
    sees(page, "Drag a corner")
    page.get_by_label("Label").fill("By the river")
    press(page, "Create the watch")
    sees(page, "1 item added")

    [watch] = api.get("/v1/watches")
    [item] = watch["items"]
    west, south, east, north = item["bbox"]
    assert 22.7 < west < 22.75 < east < 22.8 and 50.5 < south < 50.55 < north < 50.6
    assert len(item["polygon"]["coordinates"][0]) == 5
    api.put(f"/v1/watches/{watch['id']}/webhook", {"url": receiver.url})
    announce(server, "Far away", square(22.61, 50.51, 0.002))
    announce(server, "Flood zone <Q100>", square(22.749, 50.549, 0.002))
    assert receiver.request(1).json["matched"][0]["label"] == "By the river"

    page.reload()
    pin = page.locator(".map .pin")
    expect(pin).to_have_count(1)
    pin.click()
    expect(page.locator(".map .note")).to_contain_text(re.compile("Flood zone <Q100>.*Matched By the river"))
    before = pin.bounding_box()
    page.mouse.move(*on_map(page, -100, 60))
    page.mouse.down()
    page.mouse.move(*on_map(page, -20, 60), steps=4)
    page.mouse.up()
    assert page.evaluate("document.querySelector('.pin').getBoundingClientRect().x") == pytest.approx(
        before["x"] + 80, abs=5
    )
    assert api.get("/v1/usage")["events_read"] == 0
    follow(page, "Open the delivery")
    sees(page, '"event_id"')


def test_a_phone_pinches_the_map_and_adds_an_area_to_a_watch(land, server, api):
    watch = api.post("/v1/watches", {"items": [{"parcel_id": PARCEL}]})
    with browser_page(server.port, viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True) as page:
        sign_in(page, api.key)
        page.goto(f"/dashboard/watches/{watch['id']}")
        scale = page.locator(".map .scale")
        expect(scale).to_have_text("50 m")
        fingers = page.context.new_cdp_session(page)
        for kind, spread in (("touchStart", 120), ("touchMove", 60), ("touchMove", 30), ("touchEnd", 0)):
            points = [dict(zip("xy", on_map(page, right), strict=True)) for right in (-spread, spread) if spread]
            fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        expect(scale).to_have_text("200 m")

        press(page, "Draw an area")
        for corner in ((-60, 0), (60, 0), (0, 80)):
            page.touchscreen.tap(*on_map(page, *corner))
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        press(page, "Add the area")
        sees(page, "2 items")


def test_a_workbook_is_corrected_imported_and_held_against_the_history(land, page, server, api):
    announce(server, "=Flood zone", square(22.6, 50.5, 0.09))
    page.goto("/dashboard/watches/new")
    headings = ["Nazwa", "Identyfikator działki", "TERYT"]
    upload(page, [headings, ["Łąka", PARCEL], ["Las", "12/4"], ["Gmina", None, 602022]])
    press(page, "Create the watch")
    expect(page.locator(".faults tbody tr")).to_have_text(
        [re.compile("Row 3.*12/4"), re.compile("Row 4.*leading zero")]
    )
    assert api.get("/v1/watches") == []

    upload(page, [headings, ["Łąka", PARCEL], ["Again", PARCEL], ["Gmina", None, "0602022"]])
    press(page, "Create the watch")
    for text in ("2 items added", "1 entry was a repeat", "1 sheet of the workbook"):
        sees(page, text)
    expect(page.locator(".map g.item")).to_have_count(2)
    press(page, "Show Łąka on the map")
    expect(page.locator(".map .note")).to_contain_text(PARCEL)

    press(page, "Count the events")
    sees(page, "1 read of the 99 left this month")
    page.reload()
    with page.expect_download() as download:
        press(page, "Export as GeoJSON")
    assert len(json.loads(download.value.path().read_text())["features"]) == 1
    # The other format straight away, which a guard against double clicks must not swallow.
    with page.expect_download() as download:
        press(page, "Export as CSV")
    assert "'=Flood zone" in download.value.path().read_text(encoding="utf-8-sig")
    assert api.get("/v1/usage")["events_read"] == 2


def test_without_javascript_the_outline_stays(land, server, api):
    watch = api.post("/v1/watches", {"items": [{"parcel_id": PARCEL}]})
    with browser_page(server.port, java_script_enabled=False) as page:
        sign_in(page, api.key)
        page.goto(f"/dashboard/watches/{watch['id']}")
        expect(page.get_by_role("img", name="The outline")).to_be_visible()
        expect(page.get_by_role("button", name="Draw an area")).to_have_count(0)


def test_tiles_come_from_the_operators_url_and_learn_only_the_origin(tmp_path):
    asked = {}

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked[self.path] = self.headers["Referer"]
            self.send_response(200)
            self.send_header("Content-Length", str(len(PIXEL)))
            self.end_headers()
            self.wfile.write(PIXEL)

    with Listener(Tiles) as tiles:
        url = tiles.url + "/{z}/{x}/{y}.gif#© <Our> tiles"
        with Server(tmp_path / "data", "--tile-url", url) as server:
            api = server.workspace("acme", plan={"watch_item_limit": 1})
            watch = api.post("/v1/watches", {"items": [{"polygon": square(21.012, 52.2295, 0.0004)}]})
            with browser_page(server.port, int(tiles.url.rsplit(":")[-1])) as page:
                sign_in(page, api.key)
                policy = page.goto(f"/dashboard/watches/{watch['id']}").headers["content-security-policy"]
                assert f"img-src 'self' {tiles.url};" in policy and policy.count("http") == 1
                sees(page, "© <Our> tiles")
                # The middle of Warsaw.
                expect(page.locator(".map img[src$='/17/73186/43158.gif']")).to_have_js_property("naturalWidth", 1)
                assert set(asked.values()) == {server.url + "/"}


def test_the_history_is_searched_by_an_area_drawn_with_the_keyboard(land, page, server):
    announce(server, "Inside", square(22.699, 50.549, 0.002))
    announce(server, "Outside", square(22.61, 50.51, 0.002))
    follow(page, "History")
    page.get_by_text("Only at a place on the map").click()
    expect(page.locator(".map .names text")).to_have_count(2)
    press(page, "Draw an area")
    for key in (
        "ArrowUp",
        "Enter",
        "ArrowDown",
        "ArrowDown",
        "ArrowLeft",
        "Enter",
        "ArrowRight",
        "ArrowRight",
        "Enter",
    ):
        page.keyboard.press(key)
    press(page, "Count the events")
    press(page, "Show them")
    expect(page.locator(".events strong")).to_have_text(["Inside"])
    expect(page.locator(".map .draft circle")).to_have_count(3)
