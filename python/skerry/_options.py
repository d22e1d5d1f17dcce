"""The keywords that say how a call is to run."""

import operator
from collections.abc import Mapping
from typing import Any, Literal, TypedDict

from . import _core

Precision = Literal["double", "single"]

_MOST_THREADS = 1024


class Options(TypedDict, total=False):
    """Each is the command's option of that name. But for `check`, the default is "auto".

    device: "cpu", "gpu", "opencl", "opencl:N" or "hybrid".
    grid: the processor grid, as "2x3" or (2, 3).
    threads: for each rank.
    variant: the algorithm.
    order: "natural", "degree", "rcm" or "partition".
    runs: how many such calls to plan for.
    check: whether to verify the result by a method that shares no code with the kernels.
    """

    device: str
    grid: str | tuple[int, int]
    threads: int | Literal["auto"]
    variant: str
    order: str
    runs: float | Literal["auto"]
    check: bool


def chosen(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are not left to the autotuner, in one spelling."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given = {name: value for name, value in options.items() if value not in ("auto", None)}
    if isinstance(given.get("grid"), tuple | list):
        given["grid"] = "x".join(map(str, given["grid"]))
    for name in given.keys() & {"device", "grid", "variant", "order"}:
        if not isinstance(given[name], str):
            raise TypeError(f"{name} must be a str, not {given[name]!r}")
    if "threads" in given:
        given["threads"] = whole("threads", given["threads"], 1, _MOST_THREADS)
    if not 1 <= given.get("runs", 1) <= 2**62:
        raise ValueError(f"runs must be from 1 to 2**62, not {given['runs']}")
    return given


def settings_of(options: Mapping[str, Any]) -> _core.Settings:
    get = chosen(options).get
    return _core.Settings(get("device"), get("grid"), get("threads"), get("variant"), get("order"),
                          get("runs"), bool(get("check")))


def whole(name: str, value: Any, least: int = 0, most: int = 2**63 - 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number


def count(name: str, value: int | None, least: int = 0) -> int | None:
    """Of iterations, if they are given."""
    return None if value is None else whole(name, value, least, 10**9)


def is_single(precision: Precision) -> bool:
    if precision not in ("double", "single"):
        raise ValueError(f"there is no precision {precision!r}; choose 'double' or 'single'")
    return precision == "single"
