"""Figures, and the bounds that they must keep."""


class Report:
    def __init__(self) -> None:
        self.broken: list[str] = []

    def figure(self, name: str, value: object, unit: str = "", note: str = "") -> None:
        text = f"{value:,.1f}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else str(value)
        print(f"{name:<68} {text:>12} {unit:<3} {note}".rstrip(), flush=True)

    def at_most(self, name: str, value: float, bound: float, unit: str = "") -> None:
        self._judge(name, value, unit, value <= bound, f"at most {bound:,}")

    def at_least(self, name: str, value: float, bound: float, unit: str = "") -> None:
        self._judge(name, value, unit, value >= bound, f"at least {bound:,}")

    def equal(self, name: str, value: object, expected: object) -> None:
        self._judge(
            name, str(value), "", value == expected, "as expected" if value == expected else f"expected {expected}"
        )

    def _judge(self, name: str, value: object, unit: str, holds: bool, bound: str) -> None:
        self.figure(name, value, unit, f"({bound})" if holds else f"({bound}) BROKEN")
        if not holds:
            self.broken.append(name)


def p99_ms(seconds: list[float]) -> float:
    return sorted(seconds)[len(seconds) * 99 // 100] * 1000
