"""How each language writes money and percentages."""

import re
from dataclasses import dataclass
from decimal import Decimal

_NBSP = "\N{NO-BREAK SPACE}"
_DECIMAL = re.compile(r"[0-9]+(\.[0-9]+)?")


def parse_decimal(value: object) -> Decimal:
    if not _DECIMAL.fullmatch(str(value)):
        raise ValueError(f"{value!r} is not a decimal")
    return Decimal(str(value))


@dataclass(frozen=True)
class Notation:
    thousands_separator: str
    decimal_mark: str
    money_patterns: dict[str, str]
    other_money_pattern: str  # For a currency whose sign the reader may not know.
    percent_pattern: str

    def money(self, amount: Decimal, currency: str) -> str:
        pattern = self.money_patterns.get(currency, self.other_money_pattern)
        return pattern.format(number=self._number(amount, min_decimals=2), code=currency).replace(" ", _NBSP)

    def percent(self, percent: Decimal) -> str:
        return self.percent_pattern.format(number=self._number(percent, min_decimals=1)).replace(" ", _NBSP)

    def _number(self, number: Decimal, min_decimals: int) -> str:
        """A whole number gets no decimals. None is rounded, or a price just below its target would seem to equal it."""
        whole, _, fraction = f"{number:,f}".partition(".")
        whole = whole.replace(",", self.thousands_separator)
        fraction = fraction.rstrip("0")
        return whole + self.decimal_mark + fraction.ljust(min_decimals, "0") if fraction else whole


NOTATIONS = {
    "en": Notation(
        thousands_separator=",",
        decimal_mark=".",
        money_patterns={"EUR": "€{number}", "GBP": "£{number}", "USD": "US${number}"},
        other_money_pattern="{code} {number}",
        percent_pattern="{number}%",
    ),
    "fi": Notation(
        thousands_separator=" ",
        decimal_mark=",",
        money_patterns={"EUR": "{number} €", "GBP": "{number} £"},
        other_money_pattern="{number} {code}",
        percent_pattern="{number} %",
    ),
    "pl": Notation(
        thousands_separator=" ",
        decimal_mark=",",
        money_patterns={"EUR": "{number} €", "PLN": "{number} zł"},
        other_money_pattern="{number} {code}",
        percent_pattern="{number}%",
    ),
}
