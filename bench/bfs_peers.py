"""Runs the other breadth-first searches, and reads what they print."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import Bench, require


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


def _numbers(pattern: str, text: str) -> list[float]:
    found = re.findall(pattern + r"\s*([\d.]+(?:e[+-]?\d+)?)", text)
    require(bool(found), f"no '{pattern}' in:\n{text[-2000:]}")
    return [float(number) for number in found]


def _graph500_log(text: str) -> Graph500Run:
    require("invalid run" not in text, "a peer failed its own validation")
    seconds = _numbers(r"Time for BFS \d+ is", text)
    rates = _numbers(r"TEPS for BFS \d+ is", text)
    searches = [(time, time * rate) for time, rate in zip(seconds, rates, strict=True)]
    return Graph500Run.of(searches, _numbers("construction_time:", text)[0])


def riken(bench: Bench, scale: int, grid_rows: int) -> Graph500Run:
    """With its tuning and its forest pruning. Validating only the first tree keeps its caches
    warm, which gives its best rate."""
    words = [bench.peers["riken"], scale, "-A", "-C", "-n", 64, "-v", 1]
    launcher = bench.mpirun(bench.cores, 1)
    return _graph500_log(bench.run(*launcher, *words, env={"TWOD_R": str(grid_rows)}))


def reference(bench: Bench, scale: int) -> Graph500Run:
    return _graph500_log(bench.run(*bench.mpirun(bench.cores, 1), bench.peers["reference"], scale))


def combblas(bench: Bench, scale: int) -> Graph500Run:
    """On one rank, since it needs a square grid. It reports no time for construction."""
    text = bench.run(*bench.mpirun(1, bench.cores), bench.peers["combblas"], scale)
    searches = zip(_numbers("BFS time:", text), _numbers("Number of edges traversed:", text))
    return Graph500Run.of(list(searches), float("nan"))


def gap_graph(bench: Bench, spec: str) -> Path:
    """Skerry's own tuples, in GAP's binary format."""
    tuples, edges, graph = (bench.scratch / name for name in ("g.tsv", "g.el", "g.sg"))
    bench.skerry("generate", spec, "--output", tuples)
    bench.run("sh", "-c", 'grep "^[0-9]" "$0" | cut -f 1,2 > "$1"', tuples, edges)
    bench.run(bench.peers["gap"] / "converter", "-s", "-f", edges, "-b", graph)
    tuples.unlink()
    edges.unlink()
    return graph


def gap(bench: Bench, graph: Path, source: int, trials: int = 1) -> tuple[list[float], int]:
    """Each trial's seconds, and the vertices reached."""
    env = {"OMP_NUM_THREADS": str(bench.cores), "OMP_PROC_BIND": "true"}
    words = ["-f", graph, "-r", source, "-n", trials, "-a"]
    text = bench.run(bench.peers["gap"] / "bfs", *words, env=env)
    return _numbers("Trial Time:", text), int(_numbers("BFS Tree has", text)[0])


def gap_triangles(bench: Bench, graph: Path) -> dict[str, float]:
    env = {"OMP_NUM_THREADS": str(bench.cores), "OMP_PROC_BIND": "true"}
    text = bench.run(bench.peers["gap"] / "tc", "-f", graph, "-n", 1, "-a", env=env)
    count = re.findall(r"(\d+) triangles", text)
    return {"seconds": _numbers("Trial Time:", text)[0], "sum": float(count[0])}
