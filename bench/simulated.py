"""The benchmarks on simulated clusters: the autotuner's regret, and weak scaling."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from autotune import Sweep, judge
from harness import Bench, Benchmark, Row, at_least, at_most, require

SIMULATE = Path(__file__).parent.parent / "scripts/simulate"
NETWORKS = {"fast": "100 Gb/s", "slow": "1 Gb/s"}
# Every level takes long to simulate, so the meshes are shallow ones.
INPUTS = [
    "kronecker:scale=17", "kronecker:scale=20", "uniform:scale=16", "uniform:scale=19",
    "ssca2:scale=16", "ssca2:scale=19", "mesh:32x32x32", "mesh:72x72x72,points=27",
]


def simulate(bench: Bench, ranks: int, network: str, *words: object) -> Any:
    return bench.report(SIMULATE, ranks, network, *words)


def some_source(bench: Bench, spec: str) -> str:
    """`plan` ends with a command line, whose source has edges."""
    words: list[str] = bench.skerry("plan", "bfs", spec)["result"]["mpirun"].split()
    return words[words.index("--source") + 1]


def sweep_all(bench: Bench, ranks: int, network: str) -> dict[str, Sweep]:
    """Past 16 ranks, only the grid varies: the variant and the order are the chosen ones."""
    profile = bench.scratch / network
    simulate(bench, ranks, network, "tune", "--output", profile)
    sweeps = {}
    for spec in INPUTS:
        print(f"{ranks} ranks, {network}: {spec}", file=sys.stderr, flush=True)
        words = ["plan", "bfs", spec, "--profile", profile, "--cores-per-node", 1]
        if ranks > 16:
            chosen = bench.skerry(*words)["result"]["candidates"][0]
            words += ["--variant", chosen["variant"], "--order", chosen["order"]]
        sources = 1 if ranks > 64 else 3
        report = simulate(bench, ranks, network, *words, "--measure", "--repeat", sources)
        sweeps[spec] = Sweep.of(report, [report])
        print(f"{ranks} ranks, {network}: {sweeps[spec]}", file=sys.stderr, flush=True)
    return sweeps


def grid_of(plan: str) -> str:
    return plan.split()[0]


def regret(bench: Bench, ranks: int) -> Iterator[Row]:
    simulate(bench, 1, "fast", "devices")  # Builds, before the two simulations run side by side.
    with ThreadPoolExecutor() as pool:
        both = list(pool.map(partial(sweep_all, bench, ranks), NETWORKS))
    where = f"simulated, {ranks} ranks{', grids only' if ranks > 16 else ''}"
    for name, sweeps in zip(NETWORKS.values(), both, strict=True):
        yield from judge(f"{where}, {name}", sweeps)

    # A change counts if one network's best grid would lose a tenth on the other.
    changes = []
    for pair in zip(*(sweeps.values() for sweeps in both), strict=True):
        if any(
            min(time for plan, time in one.measured.items() if grid_of(plan) == grid_of(other.best))
            > 1.1 * one.measured[one.best]
            for one, other in (pair, pair[::-1])
        ):
            changes.append(grid_of(pair[0].chosen) != grid_of(pair[1].chosen))
    yield Row(f"{where}: picks that change, of {len(changes)} best grids that do", "",
              [sum(changes)], target=at_least(len(changes)) if changes else None)


def regret_16(bench: Bench) -> Iterator[Row]:
    """regret over grids, variants and orders on 16 simulated nodes, on both networks"""
    return regret(bench, 16)


def regret_64(bench: Bench) -> Iterator[Row]:
    """regret over grids on 64"""
    return regret(bench, 64)


def regret_256(bench: Bench) -> Iterator[Row]:
    """the same on 256, which takes two hours or more"""
    return regret(bench, 256)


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
    "regret-16": regret_16,
    "regret-64": regret_64,
    "regret-256": regret_256,
    "weak-scaling": weak_scaling,
    "ranks-1024": ranks_1024,
}
