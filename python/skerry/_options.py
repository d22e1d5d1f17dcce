"""The keywords that say how a call is to run."""

import operator
import os
from collections.abc import Mapping
from typing import Any, Literal, TypedDict

from . import _core

Precision = Literal["double", "single"]

_MOST_THREADS = 1024
# These choose among the kernels that can run on a matrix as it lies.
_OF_KERNELS = {"variant", "schedule", "partitioner", "part_capacity", "block", "near_diagonals",
               "growth"}


class Options(TypedDict, total=False):
    """Each is the command's option of that name. But for `check`, the default is "auto".

    device: "cpu", "gpu", "opencl", "opencl:N" or "hybrid".
    grid: the processor grid, as "2x3" or (2, 3).
    threads: for each rank.
    variant: the algorithm.
    order: "natural", "degree", "rcm" or "partition".
    runs: how many such calls to plan for.
    check: whether to verify the result by a method that shares no code with the kernels.
    profile: a file with the autotuner's figures, in place of the cached ones.
    device_memory: each rank's budget on an OpenCL device, in bytes or as "2G".
    cpu_share, turn_length: how a hybrid shares its work.
    schedule, partitioner, part_capacity: a cache-fit schedule of spmv, pagerank or sssp.
    block, near_diagonals, group_size, growth: the finer settings of products.
    """

    device: str
    grid: str | tuple[int, int]
    threads: int | Literal["auto"]
    variant: str
    order: str
    runs: float | Literal["auto"]
    check: bool
    profile: str | os.PathLike[str]
    device_memory: int | str
    cpu_share: float | Literal["auto"]
    turn_length: int | Literal["auto"]
    schedule: str
    partitioner: str
    part_capacity: int | str
    block: str | tuple[int, int]
    near_diagonals: int | Literal["auto"]
    group_size: int | Literal["auto"]
    growth: str


def chosen(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are not left to the autotuner, in one spelling."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given = {name: value for name, value in options.items() if value not in ("auto", None)}
    for name in given.keys() & {"grid", "block"}:
        if isinstance(given[name], tuple | list):
            given[name] = "x".join(map(str, given[name]))
    for name in given.keys() & {"device", "grid", "variant", "order"}:
        if not isinstance(given[name], str):
            raise TypeError(f"{name} must be a str, not {given[name]!r}")
    if "profile" in given:
        given["profile"] = os.fsdecode(given["profile"])
    if "threads" in given:
        given["threads"] = whole("threads", given["threads"], 1, _MOST_THREADS)
    if not 1 <= given.get("runs", 1) <= 2**62:
        raise ValueError(f"runs must be from 1 to 2**62, not {given['runs']}")
    return given


def placing(options: Mapping[str, Any]) -> Any:
    """Those that say where and how a matrix lies."""
    return {name: value for name, value in options.items() if name not in _OF_KERNELS}


def settings_of(options: Mapping[str, Any]) -> _core.Settings:
    others = chosen(options)
    threads, variant, runs, check = (others.pop(name, None)
                                     for name in ("threads", "variant", "runs", "check"))
    return _core.Settings(threads, variant, runs, bool(check),
                          {name.replace("_", "-"): str(value) for name, value in others.items()})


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
