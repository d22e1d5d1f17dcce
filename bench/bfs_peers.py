"""Runs the other programs for Graph500, and reads what they print."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness import Bench, numbers_after, require


@dataclass(frozen=True)
class Graph500Run:
    """A run's searches of the largest component."""

    edges: float
    gteps: float
    construction_seconds: float

    @staticmethod
    def of(searches: Sequence[tuple[float, float]], construction_seconds: float) -> "Graph500Run":
        """From each search's seconds and edges."""
        edges = max(count for _, count in searches)
        times = [seconds for seconds, count in searches if count > edges / 2]
        return Graph500Run(edges, edges * len(times) / sum(times) / 1e9, construction_seconds)


def _graph500_log(text: str, kernel: str = "BFS") -> Graph500Run:
    require("invalid run" not in text, "a peer failed its own validation")
    seconds = numbers_after(rf"Time for {kernel} \d+ is", text)
    rates = numbers_after(rf"TEPS for {kernel} \d+ is", text)
    searches = [(time, time * rate) for time, rate in zip(seconds, rates, strict=True)]
    return Graph500Run.of(searches, numbers_after("construction_time:", text)[0])


def riken(bench: Bench, scale: int, grid_rows: int) -> Graph500Run:
    """With its tuning and its forest pruning. Validating only the first tree keeps its caches
    warm, which gives its best rate."""
    words = [bench.peers["riken"], scale, "-A", "-C", "-n", 64, "-v", 1]
    launcher = bench.mpirun(bench.cores, 1)
    return _graph500_log(bench.run(*launcher, *words, env={"TWOD_R": str(grid_rows)}))


def reference(bench: Bench, scale: int) -> Graph500Run:
    return _graph500_log(bench.run(*bench.mpirun(bench.cores, 1), bench.peers["reference"], scale))


def reference_sssp(bench: Bench, scale: int) -> Graph500Run:
    words = [*bench.mpirun(bench.cores, 1), bench.peers["reference-sssp"], scale]
    return _graph500_log(bench.run(*words, env={"SKIP_BFS": "1"}), "SSSP")


def combblas(bench: Bench, scale: int) -> Graph500Run:
    """On one rank, since it needs a square grid. It reports no time for construction."""
    text = bench.run(*bench.mpirun(1, bench.cores), bench.peers["combblas"], scale)
    edges = numbers_after("Number of edges traversed:", text)
    searches = zip(numbers_after("BFS time:", text), edges)
    return Graph500Run.of(list(searches), float("nan"))
