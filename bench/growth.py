"""Inputs that invite quadratic time or memory, at two sizes."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from harness import Bench, Benchmark, Row, at_most
from hybrid import has_gpu
from matrix_contest import milliseconds, ours

# Some edges, as their sources, targets and weights. Either of the last two may be one number.
Edges = tuple[Any, Any, Any]
# The edges of a graph of so many vertices, and the command without the file.
Trap = Callable[[int], tuple[list[Edges], list[object]]]


def chain(size: int, near: float, far: float, reach: int = 2) -> list[Edges]:
    i = np.arange(size)
    return [(i[:-1], i[1:], near), (i[:-reach], i[reach:], far)]


def shuffled_search(size: int, parts: list[Edges]) -> tuple[list[Edges], list[object]]:
    new = np.random.default_rng(1).permutation(size)
    return [(new[a], new[b], weight) for a, b, weight in parts], ["sssp", "--source", new[0] + 1]


def huge_weights(size: int) -> tuple[list[Edges], list[object]]:
    ends = np.random.default_rng(2).integers(size, size=(2, 3 * size))
    return [*chain(size, 1, 3), (ends[0], ends[1], 1e9)], ["sssp", "--source", 1]


def negative_chain(size: int) -> tuple[list[Edges], list[object]]:
    return shuffled_search(size, chain(size, -1, -1))


def negative_chain_with_cycles(size: int) -> tuple[list[Edges], list[object]]:
    i = np.arange(size)
    return shuffled_search(size, [*chain(size, -1, -1, 10), (i[1:], i[:-1], 2)])


def masked_star(size: int) -> tuple[list[Edges], list[object]]:
    leaves = np.arange(1, size)
    return [(leaves, 0, 1), (0 * leaves, leaves, 1)], ["spgemm", "FILE", "--mask", "FILE"]


def detours(size: int) -> tuple[list[Edges], list[object]]:
    """From each detour, the shortest way on leads back."""
    stops = size // 2
    i = np.arange(stops - 1)
    aside = stops + i
    parts: list[Edges] = [(i, i + 1, 1), (i, aside, 1), (aside, i, 1), (aside, i + 1, 5)]
    return parts, ["paths", "--source", 1, "--target", stops, "-k", 5]


TRAPS: dict[str, Trap] = {
    "most weights huge": huge_weights,
    "negative weights without a cycle": negative_chain,
    "the same with positive cycles": negative_chain_with_cycles,
    "a star as its own mask": masked_star,
    "a detour at each vertex": detours,
}


def prepared(folder: Path, trap: Trap, size: int) -> list[object]:
    parts, (command, *words) = trap(size)
    sources, targets, weights = np.hstack([np.broadcast_arrays(*part) for part in parts])
    path = folder / f"{size}.mtx"
    with path.open("w") as file:
        file.write(f"%%MatrixMarket matrix coordinate real general\n{size} {size} {len(weights)}\n")
        columns = (sources + 1).tolist(), (targets + 1).tolist(), weights.tolist()
        file.writelines(map("{:.0f} {:.0f} {:.0f}\n".format, *columns))
    return [command, path, *(path if word == "FILE" else word for word in words)]


def growth_on(bench: Bench, device: str, vertices: int) -> Iterator[Row]:
    for name, trap in TRAPS.items():
        large, small = bench.in_turn({
            str(size): partial(ours, bench, *prepared(bench.scratch, trap, size),
                               "--device", device)
            for size in (vertices, vertices // 10)
        }).values()
        yield Row(f"{name}, {device}", "ms", milliseconds(large), "a tenth", milliseconds(small),
                  at_most(15))
        peaks = [[run["peak_bytes"] / 1e6 for run in runs] for runs in (large, small)]
        yield Row("its peak", "MB", peaks[0], "a tenth", peaks[1], at_most(15))


def growth(bench: Bench) -> Iterator[Row]:
    """awkward inputs of a million vertices against a tenth of that, on the CPU"""
    return growth_on(bench, "cpu", 1_000_000)


def growth_gpu(bench: Bench) -> Iterator[Row]:
    """the same with a tenth of the vertices on a GPU, where each round is a wait"""
    if has_gpu(bench):
        yield from growth_on(bench, "gpu", 100_000)


BENCHMARKS: dict[str, Benchmark] = {"growth": growth, "growth-gpu": growth_gpu}
