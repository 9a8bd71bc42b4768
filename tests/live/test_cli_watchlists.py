"""`watchpost watchlists`."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from cli_support import Cli
from harness.client import Client
from harness.server import Server
from openpyxl import Workbook

Importer = Callable[..., tuple[object, ...]]

CLEAN = """product,condition,target_price,percent,currency,label,email,language
żel-1,,1249.90,,PLN,Żel do włosów,ola@example.com,pl
0012,,,15,,,,
tv,back_in_stock,,,,,,
"""


@pytest.fixture
def cli(server: Server, api: Client, tmp_path: Path) -> Cli:
    """For `acme`, with three products on sale."""
    (tmp_path / "prices.csv").write_text("product_id,price,currency\nżel-1,1500,PLN\n0012,80,EUR\ntv,300,EUR\n")
    Cli(server.admin).run("source", "load", tmp_path / "prices.csv", "--source", "shops")
    return Cli(api)


@pytest.fixture
def importing(tmp_path: Path) -> Importer:
    """The command that imports this text, or these bytes."""

    def command(content: str | bytes, *options: str) -> tuple[object, ...]:
        (tmp_path / "wanted").write_bytes(content if isinstance(content, bytes) else content.encode())
        return "watchlists", "import", tmp_path / "wanted", *options

    return command


def workbook(*rows: list[Any]) -> bytes:
    """A cell is a value, or a value and its number format."""
    book = Workbook()
    for number, row in enumerate(rows, 1):
        for column, cell in enumerate(row, 1):
            value, code = cell if isinstance(cell, tuple) else (cell, "General")
            book.active.cell(number, column, value).number_format = code
    book.create_sheet("Notes").append(["Ask Ola"])
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_watchlist_is_created_listed_changed_and_deleted(cli: Cli, server: Server) -> None:
    assert [source["id"] for source in Cli(server.admin).json("source", "list")] == ["shops"]
    out, warning = cli.run("watchlists", "create", "tv", "--below", "249,90 €", "--label", "Hall")
    assert "249.90" in out and "warning: no_subscription" in warning
    drop = cli.json("watchlists", "create", "0012", "--drop", "10%")
    assert cli.json("watchlists", "create", "żel-1", "--back-in-stock")["condition"] == "back_in_stock"
    assert "--below" in cli.error(2, "watchlists", "create", "tv")
    assert "could be thousands" in cli.error(2, "watchlists", "create", "tv", "--below", "1.249")
    assert "source_unavailable" in cli.error(1, "watchlists", "create", "gone", "--below", "1")

    assert len(cli.text("watchlists", "list").splitlines()) == 4
    assert cli.json("watchlists", "list", "--product", "0012") == [drop]
    [hall] = cli.json("watchlists", "list", "--search", "hall")
    assert "is in EUR, not in PLN" in cli.error(2, "watchlists", "update", hall["id"], "--below", "200 zł")
    assert cli.json("watchlists", "update", hall["id"], "--below", "200")["target_price"] == "200"
    assert [cli.json("watchlists", verb, hall["id"])["enabled"] for verb in ("pause", "resume")] == [False, True]
    cli.run("watchlists", "delete", hall["id"], "--yes")
    cli.error(5, "watchlists", "show", hall["id"])


def test_files_as_spreadsheets_save_them_read_the_same(cli: Cli, importing: Importer) -> None:
    clean = cli.json(*importing(CLEAN, "--dry-run"))
    assert [row["condition"] for row in clean["watchlists"]] == ["target_price", "percent_drop", "back_in_stock"]
    polish = (
        "Lista życzeń;;\r\n\r\nKod produktu;Nazwa;Cena docelowa (zł);Spadek %;Warunek;Adres e-mail;Język\r\n"
        "żel-1;Żel do włosów;1\u00a0249,90;;;Ola <ola@example.com>;polski\r\n0012;;-;15%;;;polski\r\n"
        "tv;;;;Znów dostępny;;\r\n;;;;;;\r\n"
    )
    finnish = (
        "Tuote\tOtsikko\tHinta\tTavoitehinta\tProsentti\tEhto\tSähköposti\tKieli\n"
        "żel-1\tŻel do włosów\t1500\t1 249,90 zł\t\t\tola@example.com\tPL\n0012\t\t80\t\t-15 %\n"
        "tv\t\t300\t\t\tTakaisin varastossa\n"
    )
    english = workbook(
        ["SKU", "Product", "Label", "Target price", "Drop (%)", "Condition", "E-mail", "Language"],
        ["żel-1", "Gel", "Żel do\nwłosów", "PLN 1,249.90", None, None, "ola@example.com", "Polish"],
        ["0012", "Screw", None, None, 15],
        ["tv", "Telly", None, None, None, "Back in stock"],
    )
    for content in [polish.encode("cp1250"), finnish.encode("utf-16"), english]:
        assert cli.json(*importing(content, "--dry-run")) == clean
    assert 'not read: column B ("Product") of Sheet, the sheet Notes' in cli.run(*importing(english, "--dry-run"))[1]


def test_a_workbooks_number_formats_count(cli: Cli, importing: Importer) -> None:
    zloty = '# ##0.00\\ "zł"'
    headings = ["Product", "Target", "Percent", "Currency"]
    formatted = workbook(
        headings,
        ["żel-1", (1249.9, zloty)],
        ["tv", (1.249, "0.000 [$€-40B]")],
        [(12, "0000"), None, (0.07, "0%")],
        ["tv", None, (0.005, "0.00%")],
        ["tv", None, (10, '0"%"')],
    )
    typed = "product;target;percent;currency\nżel-1;1249.90;;PLN\ntv;1.2490;;EUR\n0012;;7\ntv;;0.5%\ntv;;10\n"
    assert cli.json(*importing(formatted))["created"] == 5
    assert cli.json(*importing(typed))["existing"] == 5
    assert "PLN" in cli.run(*importing(workbook(headings, ["tv", (200, zloty)])), code=3)[1]

    causes = {
        "both EUR and PLN": ["tv", (5, zloty), None, "EUR"],
        "could be in USD": ["tv", (5, '"$"0.00')],
        "no currency": ["tv", (0.1, "0%")],
        "not a percentage": ["tv", None, (5, zloty)],
        "could be 10% or 0.1%": ["tv", None, 0.1],
        "may show otherwise": [(12, '"SKU-"0000'), 5],
    }
    lines = cli.error(3, *importing(workbook(headings, *causes.values()))).splitlines()
    for number, cause in enumerate(causes, 2):
        assert any(f"row {number} " in line and cause in line for line in lines), cause


def test_ids_are_unwrapped_and_labels_are_not(cli: Cli, importing: Importer) -> None:
    for content in [
        """product,target,label\n="0012",5,'90s\n'0012,="5",'90s\n"=""0012\""",5,'90s\n""",
        workbook(["Product", "Target", "Label"], ["'0012", 5, "'90s"]),
    ]:
        rows = cli.json(*importing(content, "--dry-run"))["watchlists"]
        read = {(row["canonical_product_id"], row["target_price"], row["label"]) for row in rows}
        assert read == {("0012", "5", "'90s")}


def test_an_unknown_column_that_may_change_the_meaning_is_refused(cli: Cli, importing: Importer) -> None:
    for content, words in [
        ("EAN;Cena docelowa;Kontakt\ntv;5;ola@example.com\n", "holds e-mail addresses"),
        ("Tuote;Hinta;Oma raja\ntv;300;249,90\n", "head the column of the targets"),
    ]:
        assert words in cli.run(*importing(content, "--dry-run"), code=3)[1]


def test_every_bad_row_is_named_and_nothing_is_sent(cli: Cli, importing: Importer) -> None:
    causes = {
        "tv,1.249,,,": "target: 1.249 could be thousands",
        "tv,5,10,,": "both a target price and a percent",
        "tv,,,,": "no target price or percent",
        ",5,,,": "no product",
        "tv,5 zł,,EUR,": "both EUR and PLN",
        "tv,$5,,,": "could be in USD or CAD",
        "tv,500 GBp,,,": "whole units",
        '="",5,,,': "no product",
        "tv,,0.15,,": "could be 15% or 0.15%",
        "tv,,ten,,": "not a percentage",
        "tv,5,,,a@example.com b@example.com": "not one address",
        "tv,249,90,,,a@example.com": "column F, which has no heading",
        'tv,5,,,"a@example.com\ntv,6,,,"': "runs on over further rows",
    }
    file = "product,target,percent,currency,email\ntv,5,,,\n" + "\n".join(causes)
    lines = cli.error(3, *importing(file)).splitlines()
    for number, (line, cause) in enumerate(zip(lines[:-1], causes.values(), strict=True), 3):
        assert f"row {number}: " in line and cause in line
    assert cli.json("watchlists", "list") == []
    assert cli.json(*importing(file, "--skip-bad-rows"))["created"] == 1


def test_importing_again_adds_only_what_is_new(cli: Cli, importing: Importer) -> None:
    file = "product;target\n" + "".join(f"tv;{target}\n" for target in range(1, 102))
    out, errors = cli.run(*importing(file + "gone;5\n"), code=3)
    assert "Created 101 watchlists" in out and "row 103: " in errors and "no current source" in errors
    summary = cli.json("watchlists", "import", "-", stdin=file + "0012;5\n0012;5,00\n")
    assert summary == {"created": 1, "existing": 102, "skipped": 0, "refused": 0}
