"""`watchpost source load` with sellers, availability and shipping, from CSV, JSON, xlsx and Google Merchant feeds."""

import hashlib
import io
import json
from datetime import datetime

import openpyxl
import pytest
from cli_support import Cli, Relay
from harness.server import Server

EUR = ("--currency", "EUR")
LAMP = {"canonical_product_id": "0012", "currency": "EUR", "price": "1249.90", "seller": "Valo & Co"}
OFFERS = [
    LAMP | {"shipping": "4.90", "name": "Pöytälamppu", "url": "https://valo.example/p?id=12&c=1"},
    LAMP | {"price": "1199.00", "seller": "Żak", "available": False, "shipping": "0"},
]
URL = OFFERS[0]["url"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One for all, since most of these tests send it nothing."""
    with Server(tmp_path_factory.mktemp("offers") / "data") as server:
        yield server


@pytest.fixture
def admin(server):
    return Cli(server.admin)


@pytest.fixture
def version(admin, load):
    return lambda content, *options: admin.json(*load(content, "--dry-run", *options))["version"]


def version_of(*offers):
    """A version is named after its offers as they are sent, so the name shows all that was read."""
    sent = "".join(json.dumps(offer, separators=(",", ":"), ensure_ascii=False) for offer in offers)
    return hashlib.sha256(sent.encode()).hexdigest()[:24]


def offer(product, price="5", **fields):
    return {"canonical_product_id": product, "currency": "EUR", "price": price, **fields}


def workbook(sheets, change=lambda book: None):
    """A cell is a value, or a value and its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                value, code = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(number, column, value)
                written.number_format = code or written.number_format
    change(book)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def rss(*items, encoding="UTF-8"):
    start = f'<?xml version="1.0" encoding="{encoding}"?>\n<rss xmlns:g="http://base.google.com/ns/1.0">'
    body = "".join(f"\n<item>{item}</item>" for item in items)
    return f"{start}<channel><title>Shop</title>{body}\n</channel></rss>".encode(encoding)


def rate(country, cost):
    return f"<g:shipping><g:country>{country}</g:country><g:price>{cost}</g:price></g:shipping>"


FINNISH = (
    "Tuotekoodi;Tuotenimi;Myyjä;Hinta €;Varastosaldo;Toimituskulut;Linkki;Väri\r\n"
    f"0012;Pöytälamppu;Valo & Co;1 249,90;10+;4,90;{URL};musta\r\n0012;;Żak;1 199,00;0;ilmainen;;\r\n"
)
POLISH = (
    "Kod produktu;Nazwa;Sklep;Cena;Dostępność;Koszt dostawy;Link\n"
    f"0012;Pöytälamppu;Valo & Co;1249,90 €;Dostępny;4,90 €;{URL}\n0012;-;Żak;1199,00 €;brak;Darmowa dostawa;\n"
)
EUROS = r"#,##0.00\ [$€-40B]"


def test_every_format_gives_the_same_offers(version):
    escaped = URL.replace("&", "&amp;")
    first = (
        "<g:id>0012</g:id><title>P&#246;ytälamppu</title><g:external_seller_id>Valo &amp; Co</g:external_seller_id>"
        "<g:price>1300.00 EUR</g:price><g:sale_price>1249.90 EUR</g:sale_price><g:availability>in stock"
        "</g:availability><g:loyalty_program><g:price>1 EUR</g:price></g:loyalty_program>"
        + (rate("SE", "20 SEK") + rate("FI", "9.90 EUR") + rate("FI", "4.90 EUR"))
    )
    second = (
        "<g:id>0012</g:id><g:external_seller_id><![CDATA[Żak]]></g:external_seller_id><g:price>1199.00 EUR</g:price>"
        "<g:sale_price>1 EUR</g:sale_price><g:sale_price_effective_date>2001-01-01T00:00Z/2001-02-01T00:00Z"
        "</g:sale_price_effective_date><g:availability>backorder</g:availability>" + rate("FI", "0 EUR")
    )
    atom = (
        '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:m="http://base.google.com/ns/1.0">'
        f'<entry><id>tag:1</id><link rel="enclosure" href="https://valo.example/1.jpg"/><link href="{escaped}"/>'
        f"{first}</entry><entry>{second}</entry></feed>"
    )
    text_feed = (
        "id\ttitle\tlink\tprice\tavailability\texternal_seller_id\t{}\n"
        f"0012\tPöytälamppu\t{URL}\t1249.90 EUR\tin_stock\tValo & Co\t{{}}\n"
        "0012\t\t\t1199.00 EUR\tpreorder\tŻak\t{}\n"
    ).format
    sheet = [
        ["Price list"],
        ["SKU", "Shop", "Price", "In stock?", "Shipping", "Name", "URL"],
        [(12, "0000"), "Valo & Co", (1249.8999999999999, EUROS), True, (4.9, "0.00"), "Pöytälamppu", URL],
        ["0012", "Żak", (1199, EUROS), False, "Free"],
    ]
    to_finland = ("--shipping-country", "fi")
    for content, *options in [
        ["\n".join(map(json.dumps, OFFERS))],
        [FINNISH],
        [FINNISH.replace("Valo & Co", " Valo\u00a0 & Co").replace("Ż", "Z\u0307").encode("utf-16")],
        [POLISH],
        [POLISH.encode("cp1250"), "--encoding", "windows-1250"],
        [text_feed("shipping", "FI::Posti, express:9.90 EUR,FI:::4.90 EUR", "FI:::0 EUR")],
        [text_feed("shipping\tshipping", "SE:::20 SEK\tFI:::4.90 EUR", ":::0 EUR\t"), *to_finland],
        [text_feed("shipping(country:price:max_transit_time)", "FI:4.90 EUR:3", "FI:0 EUR:5")],
        [rss(f"<link>{escaped}</link>{first}", second), *to_finland],
        [rss(f"<link>{escaped}</link>{first}", second, encoding="ISO-8859-2"), *to_finland],
        [atom.replace("<g:", "<m:").replace("</g:", "</m:"), *to_finland],
        [workbook({"Read me": [["Updated daily"]], "Prices": sheet})],
    ]:
        assert version(content, *options) == version_of(*OFFERS), content


def test_a_file_of_prices_alone_keeps_its_versions_name(version):
    expected = version_of({"canonical_product_id": "A", "currency": "EUR", "price": "5.00"})
    assert version("sku,price,vendor,qty\nA,5.00,Acme,3\n", *EUR) == expected
    assert version("sku,price,name\nA,5.00,Lamp\n", *EUR, "--ignore-column", "name") == expected


def test_options_and_other_rows_settle_what_a_heading_leaves_open(version):
    sold_out = {"available": False}
    for content, options, *expected in [
        ("sku;price;delivery\nA;5;3\nB;5;4,90\n", [], offer("A", shipping="3"), offer("B", shipping="4.90")),
        ("sku;price;delivery\nA;5;3\n", ["--shipping-column", "delivery"], offer("A", shipping="3")),
        ("sku;price;delivery\nA;5;2-3 days\n", ["--ignore-column", "Delivery"], offer("A")),
        ("sku,price,shipping\nA,5,2\nB,5,free\n", [], offer("A", shipping="2"), offer("B", shipping="0")),
        ("sku;price;qty\nA;5;0\nB;5;7\n", ["--stock-column", "qty"], offer("A", **sold_out), offer("B")),
        ("sku;price;in stock;stock\nA;5;1;0\nB;;0;0\n", [], offer("A"), offer("B", "0", **sold_out)),
        (
            "Variant SKU,Variant Price,Variant Inventory Tracker,Variant Inventory Qty\nA,5,,0\nB,5,shopify,0\n",
            [],
            offer("A"),
            offer("B", **sold_out),
        ),
        ("sku;price;sold out\nA;5;yes\nB;5;no\n", [], offer("A", **sold_out), offer("B")),
        (
            "sku;price;saatavuus\nA;5;2-3 Päivää\nB;5;\n",
            ["--available", "2-3 päivää", "--sold-out", ""],
            offer("A"),
            offer("B", **sold_out),
        ),
        ("sku;price\nA;5\n", ["--seller", " Valo "], offer("A", seller="Valo")),
        (
            '{"sku": "A", "price": "5 EUR", "by": "X", "what": "Oak\\n desk"}\n{"sku": "B", "price": 5}',
            ["--seller-column", "by", "--name-column", "what"],
            offer("A", seller="X", name="Oak desk"),
            offer("B"),
        ),
    ]:
        assert version(content, *EUR, *options) == version_of(*expected), content


def test_a_workbooks_numbers_are_read_as_they_are_stored(version):
    rows = [
        ["EAN", "Price", "Sale price", "Sale ends", "Seller"],
        [5901234123457, 1.249, None, None, "Valo"],
        [(36000291452, "0000000000000"), 0.1 + 0.2, 0.1, datetime(2001, 1, 1)],
        ["C", (19.99, "0"), 9.5, datetime(2999, 1, 1)],
    ]
    content = workbook({"Old": [["sku", "price"]], "New": rows}, lambda book: book["New"].merge_cells("E2:E3"))
    expected = [offer("5901234123457", "1.249", seller="Valo"), offer("0036000291452", "0.3", seller="Valo")]
    assert version(content, *EUR, "--sheet", "new", "--decimal", "comma") == version_of(*expected, offer("C", "9.5"))


def test_what_could_be_misread_is_refused_with_its_line_and_value(admin, load):
    def row(*cells):
        return workbook({"Prices": [["sku", "price"], [], cells]})

    item = "<g:id>A</g:id><g:price>5 EUR</g:price>"
    for content, line, cause, *options in [
        ("sku;price;availability\nA;5;in stock\nB;5;ask us\n", 3, '"ask us" under "availability"'),
        ("sku;price;dostępność\nA;5;3\n", 2, "items or days"),
        ("sku;price;varastossa\nA;5;\n", 2, '--sold-out ""'),
        ("sku;price;quantity\nA;5;0\n", 2, "may mean sold out"),
        ("sku;price;Saatavuus verkossa\nA;5;loppu\n", 2, "may mean sold out"),
        ("sku;price;Dostępność\nA;5;brak\n".encode("cp1250"), 1, "--encoding"),
        ("sku;price;delivery\nA;5;0\nB;5;3\n", 3, "3 could be the days", "--skip-bad-rows"),
        ("sku;price;wysyłka\nA;5;24h\n", 2, "looks like a delivery time"),
        ("sku;price;Toimitus\nA;5;1-3 arkipäivää\n", 2, 'time, and not a cost; give --ignore-column "Toimitus"'),
        ("sku;price;shipping\nA;5;20 zł\n", 2, "shipping is in PLN, but the price is in EUR"),
        ("sku;price;shipping (USD)\nA;5;2\n", 2, "shipping is in USD"),
        ("sku;price;shipping\nA;5;free over 50\n", 2, "not a price"),
        ("sku;price;shipping\nA;5;FI:::1 EUR,SE:::2 EUR\n", 2, "(FI, SE); give --shipping-country"),
        ("sku;price;shipping\nA;5;SE:::2 EUR\n", 2, "no rate to FI", "--shipping-country", "FI"),
        ("sku;price;Toimituskulut kotiin\nA;5;2\n", 1, "may hold shipping costs"),
        ("sku,price,shipping,note\nA,5.00,4,90\n", 2, "split in two"),
        ("sku,name,stock,price,note\nA,Lamp, 2,3,10.00,\n", 2, "more cells"),
        ("sku;price;shop\nA;5;X\nA;6;Y\nA;7;X\n", 4, '"A" from "X" has another price on line 2'),
        ("sku;price;stock\nA;5;1\nA;5;0\n", 3, "another availability on line 2"),
        ("sku;price;shop\nA;5;X\n", 2, '--seller is "Y"', "--seller", "Y"),
        ("sku;price\nA;5\n", 1, 'no column "shop" for --seller-column', "--seller-column", "shop"),
        ('{"sku": "A", "price": 5, "seller": {"name": "X"}}', 1, "an object or a list"),
        (rss(item, item + "<g:price>6 EUR</g:price>"), 4, "<price> is given twice"),
        (rss(item, item)[:-30], 4, "XML", "--skip-bad-rows"),
        (rss(item).removesuffix(b"</channel></rss>"), 4, "cut short", "--skip-bad-rows"),
        (row(1234567890123456789, 5), 3, "rounded"),
        (row(datetime(2026, 3, 1), 5), 3, "stored as a date"),
        (row("A", "=2+3"), 3, "a formula has no result"),
        (row("A", (0.2, "0%")), 3, '"%", which is no currency'),
    ]:
        error = admin.error(3, *load(content, *EUR, *options))
        assert f": line {line}: " in error and cause in error, (content, error)
    two = workbook({name: [["sku", "price"], ["A", 5]] for name in ["May", "June"]})
    assert '"May", "June" all have prices; choose one with --sheet' in admin.error(3, *load(two, *EUR))


def test_the_loader_says_which_columns_it_used_and_left(admin, load):
    out, notes = admin.run(*load(FINNISH.replace("https://", ""), "--dry-run"))
    assert "Checked 2 offers of 1 product" in out
    assert 'the seller from "Myyjä", the availability from "Varastosaldo", the shipping cost from "Toimit' in notes
    assert 'not using "Väri"' in notes and "2 sellers; 1 not available; left out 1 link" in notes
    objects = '{"sku": "A", "price": 5, "size": 1}\n{"sku": "B", "price": 5, "title": "Desk", "cost_price": 1}'
    columns = admin.json(*load(objects, *EUR, "--dry-run"))["columns"]
    assert (columns["name"], columns["seller"], columns["unused"]) == ("title", None, ["size", "cost_price"])


def test_a_watchlist_follows_the_best_offer_and_a_type_publishes_its_changes(server, admin, api, load):
    server.admin.put("/v1/admin/event-types/price.changed", {"audience": "feed"})
    publishing = ("--type", "price.changed")
    with Relay(admin.client, lambda number, body, forward: forward(body)) as relay:
        first = relay.cli.json(*load(FINNISH, *publishing))
    assert (json.loads(relay.bodies[0])["observations"], first["offers"], first["products"]) == (OFFERS, 2, 1)
    body = {"canonical_product_id": "0012", "condition": "target_price", "target_price": "1", "channel": "webhook"}
    watchlist = api.post("/v1/watchlists", body)
    assert (watchlist["current_price"], watchlist["offer"]["seller"]) == ("1254.80", "Valo & Co")

    restocked = FINNISH.replace(";0;ilmainen", ";2;ilmainen") + "B;;Żak;5;1;;;\r\n"
    assert "Products: 1 added, 1 changed, 0 removed, 0 unchanged." in admin.text(*load(restocked, *publishing))
    assert api.get(f"/v1/watchlists/{watchlist['id']}")["current_price"] == "1199.00"


def test_a_product_that_is_not_for_sale_is_not_available(admin, load, version):
    expected = version_of(offer("A"), offer("B", available=False), offer("C", available=False))
    item = "<g:id>{}</g:id><g:price>5 EUR</g:price><g:expiration_date>{}</g:expiration_date>".format
    for content, *options in [
        ["Handle,Published,Variant SKU,Variant Price\na,TRUE,A,5\nb,FALSE,B,5\nb,,C,5\n"],
        ["Handle,Status,Variant SKU,Variant Price\na,active,A,5\nb,archived,B,5\nc,draft,C,5\n"],
        ["SKU,Published,In stock?,Regular price\nA,1,1,5\nB,0,1,5\nC,'-1,1,5\n"],
        ["ID,SKU,Published,Regular price,Parent\n1,A,1,5,\n2,B,-1,5,\n3,C,1,5,id:2\n"],
        ["sku,product_online,price,is_in_stock\nA,1,5,1\nB,2,5,1\nC,1,5,0\n"],
        ["sku;hinta;Tila\nA;5;Myynnissä\nB;5;Poistunut\nC;5;Tilapäisesti loppu\n"],
        ["sku;price;status;published\nA;5;;2019\nB;5;EOL;2019\nC;5;EOL;\n", "--sold-out", "eol"],
        [rss(item("A", "2999-01-01"), item("B", "2001-01-01T00:00Z"), item("C", "2001-01-01"))],
    ]:
        assert version(content, *EUR, *options) == expected, content
    notes = admin.run(*load("sku,price,status\nA,5,active\nB,,draft\n", *EUR, "--dry-run"))[1]
    assert "1 not available; 1 of those by status or expiry" in notes
    assert '--ignore-column "status"' in admin.error(3, *load("sku,price,status\nA,5,EOL\n", *EUR))


def test_a_price_that_may_be_only_the_first_payment_is_refused(admin, load, version):
    for name in ["subscription_cost", "installment"]:
        feed = rss(f"<g:id>A</g:id><g:price>5 EUR</g:price><g:{name}><g:amount>35 EUR</g:amount></g:{name}>")
        for content in [feed, f"id\tprice\t{name}\nA\t5 EUR\t24:35 EUR\n"]:
            assert "only part of the cost" in admin.error(3, *load(content))
            assert version(content, "--ignore-column", name) == version_of(offer("A"))


def test_finnish_and_polish_shops_words_are_known(admin, load, version):
    for header in [
        "Tuotetunnus (SKU);Alennettu hinta;Normaali hinta;Saatavuus",
        "SKU;Cena promocyjna;Cena;Dostępność",
        "SKU;Cena obniżona;Cena regularna;Dostępność",
    ]:
        content = f"{header}\nA;5;9;na wyczerpaniu\nB;;5;Poistunut valikoimasta\n"
        assert version(content, *EUR) == version_of(offer("A"), offer("B", available=False)), header
    assert "--sale-price-column" in admin.error(3, *load("sku;Cena;Cena po rabacie\nA;9;5\n", *EUR))
