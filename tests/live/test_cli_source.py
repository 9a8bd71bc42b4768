"""`watchpost source load`."""

import pytest
from cli_support import Cli, Relay, problem

HEADER = "canonical_product_id,price,currency\n"
CLEAN = HEADER + "żel-1,1249.90,PLN\n0012,0.125,PLN\n"
PRICES = {"żel-1": ("1249.90", "PLN"), "0012": ("0.125", "PLN")}


@pytest.fixture
def load(tmp_path):
    """The command that loads this text, or these bytes."""

    def load(content, *options):
        (tmp_path / "prices").write_bytes(content if isinstance(content, bytes) else content.encode())
        return "source", "load", tmp_path / "prices", "--source", "shops", *options

    return load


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
    polish = "Kod produktu;Nazwa;Cena\r\nżel-1;Żel;1\u00a0249,90 zł\r\n0012;Śruba;0,125 zł\r\n"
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
        ("sku,currency,price,\na,EUR,12,50\n", 2, "more cells"),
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
    admin.run(*load(catalogue(40, range(1, 3))))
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
    assert admin.json(*load(cheap, "--label", "again", "--expires", "3h"))["job"]["queued"] == 1

    admin.run(*load(dear))
    assert "1 watchlist fired" in admin.text(*load(cheap))
    assert price(api, "p0") == ("5", "EUR")
