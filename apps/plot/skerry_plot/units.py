"""Numbers as people read them."""

from collections.abc import Sequence


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def percent(share: float) -> str:
    return f"{number(100 * share)}%"


def times(factor: float) -> str:
    return f"{number(factor)}×"


def seconds(value: float) -> str:
    return _scaled(value * 1e12, 1000, ["ps", "ns", "µs", "ms", "s"])


def size(value: float) -> str:
    return _scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"])


def _scaled(value: float, step: int, units: Sequence[str]) -> str:
    power = sum(value >= 0.9995 * step**k for k in range(1, len(units)))
    return f"{number(value / step**power)} {units[power]}" if value else "0"
