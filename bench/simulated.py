"""The benchmarks on simulated clusters: weak scaling."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import Bench, Benchmark, Row, at_most, require

SIMULATE = Path(__file__).parent.parent / "scripts/simulate"


def simulate(bench: Bench, ranks: int, network: str, *words: object) -> Any:
    return bench.report(SIMULATE, ranks, network, *words)


def some_source(bench: Bench, spec: str) -> str:
    """`plan` ends with a command line, whose source has edges."""
    words: list[str] = bench.skerry("plan", "bfs", spec)["result"]["mpirun"].split()
    return words[words.index("--source") + 1]


def scaled_search(bench: Bench, side: int, scale_per_rank: int) -> Iterator[Row]:
    ranks = side * side
    spec = f"kronecker:scale={scale_per_rank + ranks.bit_length() - 1}"
    words = ["--source", some_source(bench, spec), "--grid", f"{side}x{side}"]
    words += ["--variant", "direction-optimizing", "--order", "degree", "--repeat", "1", "--check"]
    words += ["--device", "cpu", "--threads", "1"]  # With no choice left, it probes nothing.
    report = simulate(bench, ranks, "fast", "bfs", spec, *words)
    result = report["result"]
    require(result["checked"] and 3 * result["reached"] > result["vertices"], "a search fell short")
    what = f"simulated, {side}x{side}, `{spec}`"
    yield Row(f"{what}, search", "ms", [1e3 * report["seconds"]["run"]])
    yield Row(f"{what}, bytes", "MB", [report["traffic"]["bytes"] / 1e6])
    yield Row(f"{what}, messages", "", [report["traffic"]["messages"]])
    yield Row(f"{what}, construction", "s", [report["seconds"]["build"]])
    # All ranks live in the simulator's process, and each reports the whole of it.
    yield Row(f"{what}, memory per rank", "MB", [report["peak_bytes"] / ranks**2 / 1e6])


def weak_scaling(bench: Bench) -> Iterator[Row]:
    """a checked search with 2^15 vertices on each of 4 to 256 simulated ranks"""
    memory = {}
    for side in (2, 4, 8, 16):
        rows = list(scaled_search(bench, side, 15))
        memory[side] = rows[-1].ours
        yield from rows
    yield Row("simulated, memory per rank on 256", "MB", memory[16], "on 16", memory[4],
              at_most(1.25))


def ranks_1024(bench: Bench) -> Iterator[Row]:
    """a checked search with 2^12 vertices on each of 1024"""
    return scaled_search(bench, 32, 12)


BENCHMARKS: dict[str, Benchmark] = {
    "weak-scaling": weak_scaling,
    "ranks-1024": ranks_1024,
}
