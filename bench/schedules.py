"""The cache-fit schedules, where x is at least four times the last cache."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse  # type: ignore

import peer_cusparse
from harness import Bench, Benchmark, Contenders, Row, Target, at_least
from matrix_contest import compared, median_of, ours
from peer_driver import read_tuples

SCHEDULES = ["cache-fit", "cache-fit-queue", "split-join", "split-join-queue"]
LARGEST_GPU_CACHE = 64 << 20


def last_cpu_cache() -> int:
    sizes = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    return max(int(size.read_text().strip().removesuffix("K")) << 10 for size in sizes)


def graphs_beyond(cache: int) -> list[str]:
    scale = math.ceil(math.log2(4 * cache / 8))
    return [f"uniform:scale={scale},degree=16,directed=1", f"kronecker:scale={scale},directed=1"]


def contenders_on(bench: Bench, spec: str, device: str) -> Contenders:
    """Each with the order that `auto` gives it. Split-join has settled before the median."""
    words = ["spmv", spec, "--device", device, "--products", 100000, "--repeat", 31]
    return {name: partial(ours, bench, *words, "--schedule", name) for name in SCHEDULES}


def rows_of(
    spec: str, runs: dict[str, list[Any]], theirs: dict[str, list[Any]], target: Target
) -> Iterator[Row]:
    """The target holds the schedule that `auto` takes."""
    for name, mine in runs.items():
        is_judged = name == "cache-fit-queue"
        row = compared(f"`{spec}`, {name}", mine, theirs, target if is_judged else None)
        yield row
        gain = median_of(theirs[row.peer], "seconds") - median_of(mine, "seconds")
        extra = max(0, median_of(mine, "prepare") - median_of(theirs[row.peer], "prepare"))
        repaid = f"repaid after {extra / gain:.0f} products" if gain > 0 else "never repaid"
        yield Row(f"its preparation, {repaid}", "s", [run["prepare"] for run in mine])


def against_csr(bench: Bench, specs: Sequence[str]) -> Iterator[Row]:
    for spec in specs:
        plain = ["spmv", spec, "--device", "cpu", "--variant", "csr", "--repeat", 9]
        baselines: Contenders = {
            f"csr in {order} order": partial(ours, bench, *plain, "--order", order)
            for order in ["natural", "degree"]
        }
        runs = bench.in_turn(contenders_on(bench, spec, "cpu") | baselines)
        theirs = {name: runs.pop(name) for name in baselines}
        yield from rows_of(spec, runs, theirs, at_least(1.5))


def on_cpu(bench: Bench) -> Iterator[Row]:
    """products by each cache-fit schedule, against csr in its better order"""
    return against_csr(bench, graphs_beyond(last_cpu_cache()))


def generated(bench: Bench, spec: str) -> Any:
    """A directed graph as CSR, by bands of rows, since SciPy alone would take minutes."""
    path = bench.scratch / "graph.skb"
    bench.skerry("generate", spec, "--output", path)
    tuples, _ = read_tuples(path)
    path.unlink()
    size = tuples.shape[0]
    height = size // 16

    def band(first: int) -> Any:
        own = np.flatnonzero((tuples.row >= first) & (tuples.row < first + height))
        entries = tuples.data[own], (tuples.row[own] - first, tuples.col[own])
        return scipy.sparse.csr_matrix(entries, (height, size))

    with ThreadPoolExecutor(bench.cores) as pool:
        return scipy.sparse.vstack(list(pool.map(band, range(0, size, height))), "csr")


def cusparse(bench: Bench, matrix: Any) -> Any:
    return dict(peer_cusparse.spmv(str(bench.peers["cusparse"]), matrix))


def on_gpu(bench: Bench) -> Iterator[Row]:
    """the same on a GPU, against cuSPARSE"""
    for spec in graphs_beyond(LARGEST_GPU_CACHE) if "cusparse" in bench.peers else []:
        peer: Contenders = {"cusparse": partial(cusparse, bench, generated(bench, spec))}
        runs = bench.in_turn(contenders_on(bench, spec, "gpu") | peer)
        rounds = runs.pop("cusparse")
        theirs = {f"cusparse, {name}": [run[name] for run in rounds] for name in rounds[0]}
        yield from rows_of(spec, runs, theirs, at_least(1.4))


BENCHMARKS: dict[str, Benchmark] = {"schedules": on_cpu, "schedules-gpu": on_gpu}
