"""`watchpost source load`."""

from datetime import UTC, datetime

import pytest
from cli_support import Cli, Relay, problem

HEADER = "canonical_product_id,price,currency\n"
CLEAN = HEADER + "żel-1,1249.90,PLN\n0012,0.125,PLN\n"
PRICES = {"żel-1": ("1249.90", "PLN"), "0012": ("0.125", "PLN")}


@pytest.fixture
def admin(server):
    return Cli(server.admin)


def watch(api, product, target="0.01"):
    body = {"canonical_product_id": product, "condition": "target_price", "target_price": target, "channel": "webhook"}
    return api.call("POST", "/v1/watchlists", body)


def price(api, product):
    reply = watch(api, product)
    return None if reply.status == 409 else (reply.result["current_price"], reply.result["currency"])


def test_files_as_spreadsheets_save_them_load_the_same(admin, api, load):
    version = admin.json(*load(CLEAN))["version"]
    assert {product: price(api, product) for product in PRICES} == PRICES
    polish = "Kod produktu;Opis;Cena\r\nżel-1;Żel;1\u00a0249,90 zł\r\n0012;Śruba;0,125 zł\r\n"
    for content, *options in [
        ["\ufeffHinnasto, 2026;;\r\n;;\r\nTuotekoodi;Hinta;Valuutta\r\nżel-1;1 249,90;PLN\r\n\r\n0012;0,125;pln\r\n;;"],
        [polish],
        [polish.encode("cp1250"), "--encoding", "windows-1250"],
        [CLEAN.replace(",", "\t").encode("utf-16")],
        [CLEAN.replace("\n", "\r")],
        [CLEAN.replace("ż", "z\u0307")],
        [CLEAN + "Yhteensä:,1250.025,\n", "--currency", "PLN"],
        ["sep=;\nSKU;Price\nżel-1;1.249,90\nSKU;Price\n0012;0,125\nżel-1;1249,9\n", "--currency", "pln"],
        ['sku, price, note\nżel-1,"PLN 1,249.90","two\nlines"\n 0012 , 0.125 PLN\n'],
        ["a|b|c\nżel-1|1249.90|zł\n0012|0.125|zł", *["--product-column=A", "--price-column=b", "--currency-column=c"]],
        [
            '{"canonical_product_id": "żel-1", "price": 1249.90, "currency": "PLN", "features": [1]}\n'
            '{"canonical_product_id": "0012", "price": "0.125", "currency": "PLN"}'
        ],
    ]:
        assert admin.json(*load(content, "--dry-run", *options))["version"] == version, content


def test_what_cannot_be_read_for_sure_is_refused_with_its_line(admin, api, load):
    semicolons = "Title\r\n\r\nsku;price;currency\r\n"
    for content, line, cause in [
        (semicolons + "a;1,249;EUR\r\n", 4, "--decimal"),
        (semicolons + "a;1.249;EUR\r\n\r\nb;2,50;EUR\r\n", 4, "--decimal"),
        (HEADER + 'a,2.50,EUR\nb,"1,249",EUR\n', 3, "--decimal"),
        (semicolons + "a;1;EUR\r\n\r\na;2;EUR\r\n", 6, "another price on line 4"),
        (semicolons + "6,41E+12;1;EUR\r\n", 4, "rounded"),
        (semicolons + "a;;EUR\r\n", 4, "empty"),
        (semicolons + "a;-1;EUR\r\n", 4, "negative"),
        (semicolons + "a;12.5.2026;EUR\r\n", 4, "not a price"),
        (semicolons + "a;5 €;PLN\r\n", 4, "in EUR"),
        (semicolons + "a;$5;EUR\r\n", 4, "in USD or"),
        (semicolons + "a;5;\r\n", 4, "--currency"),
        ((semicolons + "żel;5;PLN\r\n").encode("cp1250"), 4, "--encoding"),
        ("sku,currency,price\na,EUR,12,50\n", 2, "more cells"),
        ("sku,currency,price,\na,EUR,12,50\n", 2, "split in two"),
        ('sku,price,currency,name\na,1,EUR,"TV 55\nb,2,EUR,radio\n', 2, "quote"),
        ('{"canonical_product_id": "a", "price": 1, "currency": "EUR"}\n{"canonical_product_id": "b", "pri', 2, "JSON"),
    ]:
        error = admin.error(3, *load(content))
        assert f"line {line}: " in error and cause in error, (content, error)
    for content, cause in [(HEADER, "no prices"), ("x,y\na,1\n", "--price-column"), ("sku,ean,price\n", "both")]:
        assert cause in admin.error(3, *load(content))
    assert price(api, "a") is None


def test_a_doubtful_price_is_settled_by_the_file_or_the_option(admin, api, load):
    for rows, options, expected in [
        ("a;1,799\nb;2,5\n", [], "1.799"),
        ("a;1,799\n", ["--decimal", "point"], "1799"),
        ("a;1.250\n", ["--decimal", "point"], "1.250"),
    ]:
        admin.run(*load("sku;price\n" + rows, "--currency", "EUR", *options))
        assert price(api, "a") == (expected, "EUR")


EUR = ("--currency", "EUR")
SALE = "id\tprice\tsale_price\tsale_price_effective_date\n"
# A file, its options, and every product in it.
READABLE = {
    "dashes and signs": (
        "Kod produktu;Cena (PLN)\nA;1.299,-\nB;12,50 zł.\nC;1 299\n",
        [],
        {"A": "1299 PLN", "B": "12.50 PLN", "C": "1299 PLN"},
    ),
    "accounting format": (
        'SKU, Price \nA," $1,299.00 "\nB, $5.00 \n',
        ["--currency", "cad"],
        {"A": "1299.00 CAD", "B": "5.00 CAD"},
    ),
    "declared thousands": ("sku,price\nA,1.299 €\n", ["--decimal", "comma"], {"A": "1299 EUR"}),
    "float noise": ("sku;price\nA;19,989999999999998\n", EUR, {"A": "19.99 EUR"}),
    "currency in a name": ("productId,price_sek\nA,5\n", [], {"A": "5 SEK"}),
    "currency column": ("sku,price,currency_code\nA,5,PLN\nB,6,\n", EUR, {"A": "5 PLN", "B": "6 EUR"}),
    "sale prices": (
        SALE + "A\t200 EUR\t150 EUR\t\nB\t90 EUR\t\t\nC\t80 EUR\t0\t\n"
        "on\t9 EUR\t8 EUR\t2001-01-01T00:00+0200/2999-01-01T00:00+0200\n"
        "over\t9 EUR\t8 EUR\t2001-01-01T00:00Z/2001-02-01T00:00Z\n",
        [],
        {"A": "150 EUR", "B": "90 EUR", "C": "80 EUR", "on": "8 EUR", "over": "9 EUR"},
    ),
    "a period with a dash": (
        "sku;Cena w zł;Cena promocyjna;Okres promocji\nA;9;8;1.11.2001 - 30.11.2001\nB;9;8;1.11.2001–30.11.2999\n",
        [],
        {"A": "9 PLN", "B": "8 PLN"},
    ),
    "dates that bound no sale": (
        "sku,price,sale price,updated_at,size,launch\nA,9,8,2001-01-01,10.5.2,\nB,9,,2001-01-01,,2001-01-01\n",
        EUR,
        {"A": "8 EUR", "B": "9 EUR"},
    ),
    "the sale's own dates": (
        "sku,price,sale price,valid to,sale start,sale end\nA,9,8,2001-01-01,,2999-01-01\n",
        EUR,
        {"A": "8 EUR"},
    ),
    "commas in thousands": (
        'sku,price\nA,"$1,249"\nB,$12.50\nC,"$2,499.90"\n',
        ["--currency", "USD"],
        {"A": "1249 USD", "B": "12.50 USD", "C": "2499.90 USD"},
    ),
    "points in thousands": ("sku;Preis in €\nA;1.249\nB;2.499,90\n", [], {"A": "1249 EUR", "B": "2499.90 EUR"}),
    "remarks that change nothing": (
        "Thousand Oaks store\nname;sku;price\nEuro pallets;;\nPallet;A;5\n"
        "Free delivery from 1 000 EUR;;\nCeny w zł;;\n",
        ["--currency", "PLN"],
        {"A": "5 PLN"},
    ),
    "sections with their own currencies": (
        "name;sku;price\nCeny w EUR;;\nx;A;5 €\nCeny w PLN;;\ny;B;6 zł\n",
        [],
        {"A": "5 EUR", "B": "6 PLN"},
    ),
    "an invoice's last rows": (
        "sku;price\nVAT-69;100\nVAT 23%;23\nALV 25,5 %;1\nMwSt. 19%;1\nDo zapłaty:;123\nAmount due;123\n",
        EUR,
        {"VAT-69": "100 EUR"},
    ),
    "accounting's zero": ("sku;price;sale price\nA; 5 € ; -   € \n", [], {"A": "5 EUR"}),
    "no sale prices": (SALE + "A\t200\t150\t\n", [*EUR, "--no-sale-prices"], {"A": "200 EUR"}),
    "a chosen sale price": (
        "sku;netto;brutto;akcja\nA;10;12,30;11\n",
        [*EUR, "--price-column", "brutto", "--sale-price-column", "akcja"],
        {"A": "11 EUR"},
    ),
    "WooCommerce": (
        'ID,SKU,"Date sale price starts","Date sale price ends","Sale price","Regular price"\n'
        '1,A,"2999-01-01 0:00:00",,15,20\n2,B,,"2999-01-01 23:59:59",15,20\n',
        EUR,
        {"A": "20 EUR", "B": "15 EUR"},
    ),
    "Shopify": (
        "Handle,Body (HTML),Variant SKU,Variant Price,Variant Compare At Price,Image Src\n"
        'tv,"<p>27"" wide,\nblack, flat, 12, new, a</p>",\'0012,99.00,120.00,a.jpg\ntv,,,,,b.jpg\n',
        EUR,
        {"0012": "99.00 EUR"},
    ),
    "JSON": (
        '{"sku": "A", "price": 19.989999999999998, "currency_code": "PLN"}\n'
        '{"sku": 12, "price": "1.249", "salePrice": 1.1, "currency_code": null}',
        EUR,
        {"A": "19.99 PLN", "12": "1.1 EUR"},
    ),
    "wrapped ids": (
        'ean,price\n="0200000000011",1\n"=""0012""",2\n "B", 3\n\u200bC,4\n12E3,5\n',
        EUR,
        {"0200000000011": "1 EUR", "0012": "2 EUR", "B": "3 EUR", "C": "4 EUR", "12E3": "5 EUR"},
    ),
    "exact ids": ("sku,price\n12.0,1\nTotal,2\n", [*EUR, "--exact-ids"], {"12.0": "1 EUR", "Total": "2 EUR"}),
    "totals": (
        "name,sku,qty,price\nOil,TOTAL-5W30,1,10\nTotal,B,2,20\n,Razem netto:,3,30\nGrand total,,3,30\n",
        EUR,
        {"TOTAL-5W30": "10 EUR", "B": "20 EUR"},
    ),
    "several lines": ('sku,price,description\nA,10.00,"Sizes:\nS,38,40"\n', EUR, {"A": "10.00 EUR"}),
    "inches": ('sku\ttitle\tprice\nA\t27" TV\t1\nB\t"Nordic" lamp\t2\n', EUR, {"A": "1 EUR", "B": "2 EUR"}),
    "numbers after the price": ("sku,price,stock\nA,10,250\nB,5.5,3\n", EUR, {"A": "10 EUR", "B": "5.5 EUR"}),
    "a number for a name": ('sku,price,name\nA,10,300\nB,"5,50",Lamp\n', EUR, {"A": "10 EUR", "B": "5.50 EUR"}),
    "a delimiter after each row": ("name;sku;price\nx;A;1;\ny;B;2;\n", EUR, {"A": "1 EUR", "B": "2 EUR"}),
}


def shown(api, product):
    return " ".join(price(api, product) or ["nothing"])


def test_exports_load_as_they_read_to_a_person(admin, api, load):
    for name, (content, options, expected) in READABLE.items():
        assert admin.json(*load(content, *options))["products"] == len(expected), name
        assert {product: shown(api, product) for product in expected} == expected, name


def test_a_sale_is_bound_by_dates_that_do_not_name_it(admin, api, load):
    rows = "over;9;8;2001-01-01;2001-02-01\non;9;8;2001-01-01;2999-01-01\nlater;9;8;2999-01-01;\n"
    for dates in [
        "Valid from;Valid to",
        "Start date;End date",
        "Data od;Data do",
        "Gültig von;Gültig bis",
        "Voimassa alkaen;Voimassa asti",
    ]:
        admin.run(*load(f"sku;price;sale price;{dates}\n{rows}", *EUR))
        assert [shown(api, product) for product in ["over", "on", "later"]] == ["9 EUR", "8 EUR", "9 EUR"], dates


def test_a_sale_that_ends_at_midnight_includes_that_day_unless_it_is_in_doubt(admin, api, load):
    today = f"sku,price,special_price,special_to_date\nA,9,8,{datetime.now(UTC).date()}"
    admin.run(*load(today + " 00:00:00\n", *EUR))
    assert shown(api, "A") == "8 EUR"
    assert "may or may not include today" in admin.error(3, *load(today + "T00:00:00.000Z\n", *EUR))


def test_prices_in_cents_are_refused_in_a_heading_and_in_the_option(admin, load):
    assert "whole units" in admin.error(3, *load("sku,price_cents\nA,1999\n", *EUR, "--price-column", "price_cents"))
    assert "whole units" in admin.error(3, *load("sku,Price (GBp)\nA,1999\n"))
    assert "whole units" in admin.error(2, *load("sku,price\nA,1999\n", "--currency", "GBp"))


# A file, the line of its fault, and part of the message. Skipping bad rows is no cure for these.
BROKEN_FILES = [
    ('sku\ttitle\tprice\nA\t"Nordic lamp\t10.00\nB\t27" monitor\t20.00\nC\tDesk\t30.00\n', 2, "up to line 3"),
    ('sku\ttitle\tprice\nA\t"Nordic lamp\t10.00\nB\tmonitor 27"\t20.00\n', 2, "up to line 3"),
    ('sku,price,title\nA,10.00,"Nordic lamp\nB,20.00,monitor 27"\n', 2, "up to line 3"),
    ('name;price;sku;note\n"Nordic lamp;8,50;A;new\nmonitor 27";3,99;B\n', 2, "up to line 3"),
    ('sku,price,title\nA,1,a\nB,2,"Nordic', 3, "not closed"),
    ("sku,price\nTV,1.299 €\nRADIO,899 €\n", 2, "could be 1.299 or 1299"),
    ("sku,price\nRADIO,89.90\nTV,1.299\n", 3, "could be 1.299 or 1299"),
    ("sku,price,title\nA,10.00,Lamp\nB,12", 3, "ends in the middle"),
    ("sku;price;cost\nA;2;1\n\nsku;cost;price\nB;1;2\n", 4, "another table"),
    ("sku;Cena (PLN)\nA;1\n", 1, "is in PLN, but --currency is EUR"),
    ("sku;Cena netto;Cena brutto\nA;1;2\n", 1, "give --price-column"),
    ("sku;Cena;Cena w promocji\nA;2;1\n", 1, "--sale-price-column or --no-sale-prices"),
    ("sku;price\nA;1,249 USD\nB;12,5 €\n", 2, "could be 1.249 or 1249"),
    ("sku;price;currency\nA;1,249;JPY\nB;12,5;EUR\n", 2, "could be 1.249 or 1249"),
    ("sku;price\nA;1,249 €\nB;2,499.90 USD\n", 2, "could be 1.249 or 1249"),
    ("sku;price\nA;1,249\nB;2,499.90\nC;12,5\n", 2, "could be 1.249 or 1249"),
    ("Ceny w tys. zł\nsku;cena\nA;12,5\n", 1, "whole units"),
    ("All prices in cents\nsku,price\nA,1999\n", 1, "whole units"),
    ("sku;price\n;k€\nA;12\n", 2, "whole units"),
    ("name;sku;price\nx;A;12\nHinnat sentteinä;;\n", 3, "whole units"),
    ("sku;name;cena\nA;x;1\n;Ceny w PLN;\nB;y;2\n", 3, "says PLN, but prices would be read as EUR"),
    ("sku;cena €\nA;1\nWszystkie ceny w złotych;\n", 3, "says PLN, but prices would be read as EUR"),
    ("sku;cena\n;PLN\nA;1\n", 2, "says PLN, but prices would be read as EUR"),
    ("sku;amount\nA;1\n", 1, 'it has "sku", "amount"'),
]
# The same, where only that row is bad.
BAD_ROWS = [
    ("sku,price,note\nA,1,299.00\nB,5.00,new\n", 2, "split in two"),
    ("sku,price,size\nB,5.00,XL\nA,12,50\n", 3, "split in two"),
    ("sku,price,stock\nB,5.00,3\nA,1,299.00\n", 3, "split in two"),
    ("sku,price,stock\nB,5.00,3\nA,12,50,\n", 3, "split in two"),
    ("sku,type,stock,price,note\nB,Desk,1,5.00,\nA,Lamp, big,3,10.00,\n", 3, "more cells"),
    ('sku,type,size,price,stock\nB,Desk,,5.00,1\nA,"Nordic,27",10.00,3\n', 3, "one cell of several"),
    ("type,sku,price\nDesk,B,5.00\nLamp;A;10\n", 3, '"sku" is empty'),
    ("sku;price\nB;5,00\nA;12,50 SZT\n", 3, '"SZT" is no currency'),
    ("sku;price;currency\nB;5,00;\nA;1;SZT\n", 3, "not a currency"),
    ("sku;price €\nB;5,00\nA;1 zł\n", 3, "the price is in PLN"),
    ("sku;price\nB;5,00\nA;12.maj\n", 3, "not a price"),
    ("sku,price\nB,5.00\n5.90123e+12,1\n", 3, "rounded"),
    ("sku,price\nB,5.00\n123.0,1\n", 3, "formatted as a number"),
    ("sku,price\nB,5.00\n#N/A,1\n", 3, "an error"),
    ("ean,price\nB,5.00\n36000291452,1\n", 3, "leading zeros"),
    ("sku,price\nB,5.00\nLamps total,5\n", 3, "may mark a total"),
    ("type,sku,price\nDesk,B,5.00\nTotal,1,5\n", 3, "may mark a total"),
    (SALE + "B\t5.00\t\t\nA\t5\t6\t\n", 3, "above the price"),
    ("sku,price,sale price,sale ends\nB,5.00,,\nA,5,4,1/2/2027\n", 3, "a sale's date"),
    ("sku,price,sale price,deadline\nB,5.00,,\nA,5,4,30.11.2001\n", 3, "may bound the sale"),
    ("sku,price,sale price,expires\nB,5.00,,\nA,5,4,Nov 30\n", 3, "may bound the sale"),
    ("sku,price,sale price,note\nB,5.00,,\nA,5,4,until 11/30/01\n", 3, "may bound the sale"),
    ("sku,price,currency\nB,5.00,EUR\nA,1999,GBp\n", 3, "whole units"),
    ("sku,price\nB,5.00\nA,1999 GBp\n", 3, "whole units"),
    ('{"sku": "B", "price": "5.00"}\n{"id": "A", "price": 1}', 2, "where earlier objects have"),
]


def test_a_broken_file_is_refused_even_when_rows_may_be_skipped(admin, load):
    for content, line, cause in BROKEN_FILES:
        error = admin.error(3, *load(content, *EUR, "--skip-bad-rows"))
        assert f": line {line}: " in error and cause in error, (content, error)


def test_a_bad_row_refuses_the_file_or_is_skipped(admin, load):
    only_b = admin.json(*load(HEADER + "B,5.00,EUR\n", "--dry-run"))["version"]
    for content, line, cause in BAD_ROWS:
        error = admin.error(3, *load(content, *EUR))
        assert f": line {line}: " in error and cause in error, (content, error)
        loaded = admin.json(*load(content, *EUR, "--skip-bad-rows", "--dry-run"))
        assert (loaded["version"], loaded["skipped"]) == (only_b, 1), content


def test_the_currency_option_is_not_believed_against_the_file(admin, load):
    for content in ["Ceny w zł\nsku;cena\nA;1\n", "sku,price,unit\nA,1,EUR\nB,2,PLN\n"]:
        assert "says PLN, but --currency is EUR" in admin.error(3, *load(content, *EUR))


def test_every_skipped_row_is_listed_and_a_product_with_two_prices_gets_neither(admin, api, load):
    rows = "twice,1,EUR\ngood,2,EUR\ntwice,3,EUR\ntwice,1,EUR\n" + "".join(f"p{n},ask,EUR\n" for n in range(30))
    out, notes = admin.run(*load(HEADER + rows, "--skip-bad-rows"))
    assert [line for line in range(1, 40) if f"skipped line {line}: " in notes] == [2, *range(4, 36)]
    assert "1 product (33 bad rows skipped)" in out
    assert (price(api, "good"), price(api, "twice")) == (("2", "EUR"), None)


def test_the_loader_says_what_it_read(admin, load):
    content = "Tuotekoodi;Ostohinta;Hinta €;Tarjoushinta\nA;1;20,00;15,00\nB;1;1 299,00;\nYhteensä;2;1 319,00;\n"
    notes = admin.run(*load(content))[1]
    assert 'product from "Tuotekoodi", the price from "Hinta €", the sale price from "Tarjoushinta"' in notes
    assert 'not using "Ostohinta"' in notes
    assert "2 prices from 15.00 to 1299.00 EUR; 1 on sale; left out 1 total (line 4)" in notes
    assert admin.json(*load(content))["columns"]["sale_price"] == "Tarjoushinta"


def catalogue(cost, products=range(2100)):
    return HEADER + "".join(f"p{number},{cost},EUR\n" for number in products)


def test_an_interrupted_load_changes_nothing_and_mixes_with_no_other_file(admin, api, load):
    admin.run(*load(catalogue(10, range(1))))

    def meddle(number, body, forward):
        return forward(body) if body["observations"][0]["canonical_product_id"] == "p0" else problem(500, "internal")

    def interrupt(content):
        with Relay(admin.client, meddle) as relay:
            assert "current prices stand" in relay.cli.error(6, *load(content))

    interrupt(catalogue(20))
    assert (price(api, "p0"), price(api, "p1")) == (("10", "EUR"), None)
    assert admin.json(*load(catalogue(20)))["products"] == 2100
    assert price(api, "p0") == price(api, "p2099") == ("20", "EUR")

    interrupt(catalogue(30))
    admin.run(*load(catalogue(40, range(1, 3)), "--allow-shrink"))
    assert (price(api, "p0"), price(api, "p1"), price(api, "p3")) == (None, ("40", "EUR"), None)


def test_a_batch_that_vanished_keeps_the_version_from_activating(admin, api, load):
    def meddle(number, body, forward):
        return (200, {"result": {"accepted": 1000}}) if number == 2 else forward(body)

    with Relay(admin.client, meddle) as relay:
        assert "incomplete_version" in relay.cli.error(1, *load(catalogue(10)))
    assert price(api, "p0") is None


def test_the_same_prices_only_move_the_expiry_and_earlier_ones_can_return(server, admin, api, load):
    cheap, dear = catalogue(5, range(1)), catalogue(9, range(1))
    first = admin.json(*load(cheap, "--expires", "1h"))
    watch(api, "p0", target="7")
    assert admin.json(*load(cheap, "--expires", "3h")) == first | {"new": False, "job": None}
    server.advance(2 * 3600)
    assert price(api, "p0") == ("5", "EUR")
    assert "0 watchlists fired, and 1 had nobody to alert" in admin.text(*load(cheap, "--label", "unheard"))
    api.subscribe("https://receiver.invalid/", "watchlist.triggered")
    assert admin.json(*load(cheap, "--label", "again", "--expires", "3h"))["job"]["queued"] == 1

    admin.run(*load(dear))
    assert "1 watchlist fired" in admin.text(*load(cheap))
    assert price(api, "p0") == ("5", "EUR")


def test_a_price_with_or_without_tax_beside_another_must_be_chosen(admin, load):
    gross = admin.json(*load("sku;price\nA;123\n", *EUR, "--dry-run"))["version"]
    for net, rival in [
        ("Cena netto", "Cena z VAT"),
        ("Cena netto EUR", "Cena brutto (z VAT) EUR"),
        ("Cena", "Cena brutto"),
        ("Hinta", "Verollinen hinta"),
        ("Hinta", "Sis. ALV 25,5 %"),
        ("Preis", "Preis inkl. MwSt."),
        ("price", "price_incl_tax"),
        ("price", "Gross"),
    ]:
        content = f"sku;{net};{rival}\nA;100;123\n"
        assert "with or without tax; give --price-column" in admin.error(3, *load(content, *EUR)), rival
        assert admin.json(*load(content, *EUR, "--dry-run", "--price-column", rival))["version"] == gross
    harmless = "sku;price;VAT;Tax class;Waga netto;Gross weight;Cena zakupu netto\nA;123;23%;a;1;2;80\n"
    assert admin.json(*load(harmless, *EUR, "--dry-run"))["version"] == gross


def test_a_file_that_stops_inside_its_last_amount_is_refused(admin, load):
    def file(above, last):
        return load(f"sku;price\nA;{above}\nB;{last}", *EUR, "--dry-run", "--skip-bad-rows")

    for above, last in [("1249,90", "12"), ("1249,90", "1249,9"), ("1,249.90", "1,24"), ("1249 €", "12")]:
        error = admin.error(3, *file(above, last))
        assert "line 3: " in error and "looks cut off" in error and "line break" in error, (last, error)
    for above, last in [("1249,90", "12\n"), ("1249,90", "12,00"), ("1249,90", '"12"'), ("5,50\nC;7", "12")]:
        assert admin.json(*file(above, last))["skipped"] == 0, last


def test_a_file_of_zeros_is_refused_unless_it_marks_something_sold_out(admin, load):
    assert "every price is zero" in admin.error(3, *load("sku;price\nA;0,00\nB;0\n", *EUR, "--skip-bad-rows"))
    for content in ["sku;price\nA;0\nB;5\n", "sku;price;stock\nA;0;0\nB;0;0\n"]:
        assert admin.json(*load(content, *EUR, "--dry-run"))["offers"] == 2


def test_prices_that_returned_only_move_the_expiry_from_then_on(server, admin, load):
    cheap, dear = catalogue(5, range(1)), catalogue(9, range(1))
    loads = [admin.json(*load(content, "--expires", "1h")) for content in [cheap, dear, cheap, cheap, cheap]]
    assert [loaded["new"] for loaded in loads] == [True, True, True, False, False]
    assert len({loaded["version"] for loaded in loads[2:]}) == 1
    server.advance(2 * 3600)
    after_expiry = admin.json(*load(cheap))
    assert after_expiry["new"] and after_expiry["version"].count("-") <= 1


def test_a_refused_activation_is_not_called_unconfirmed(admin, load):
    error = admin.error(1, *load(CLEAN, "--type", "no.such"))
    assert "the activation was refused" in error and "not confirmed" not in error
