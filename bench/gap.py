"""Runs the kernels of the GAP suite, and reads what they print."""

import re
import statistics
from pathlib import Path

from harness import Bench, numbers_after

# GAP's weights are whole numbers.
WEIGHT_STEPS = 255


def convert(bench: Bench, spec: str) -> Path:
    """Skerry's own tuples as an undirected graph in GAP's binary format."""
    tuples, edges, graph = (bench.scratch / name for name in ("g.tsv", "g.el", "g.sg"))
    bench.skerry("generate", spec, "--output", tuples)
    bench.run("sh", "-c", 'grep "^[0-9]" "$0" | cut -f 1,2 > "$1"', tuples, edges)
    bench.run(bench.peers["gap"] / "converter", "-s", "-f", edges, "-b", graph)
    tuples.unlink()
    edges.unlink()
    return graph


def convert_weighted(
    bench: Bench, matrix_market: Path, directed: bool = False
) -> tuple[Path, Path]:
    """A file in GAP's binary formats, without weights and with them."""
    plain, weighted = matrix_market.with_suffix(".sg"), matrix_market.with_suffix(".wsg")
    converter: list[object] = [bench.peers["gap"] / "converter", *([] if directed else ["-s"])]
    bench.run(*converter, "-f", matrix_market, "-b", plain)
    bench.run(*converter, "-w", "-f", matrix_market, "-b", weighted)
    return plain, weighted


def _run(bench: Bench, kernel: str, graph: Path, *words: object) -> str:
    env = {"OMP_NUM_THREADS": str(bench.cores), "OMP_PROC_BIND": "true"}
    return bench.run(bench.peers["gap"] / kernel, "-f", graph, "-a", *words, env=env)


def _warm_seconds(text: str) -> float:
    return statistics.median(numbers_after("Trial Time:", text)[1:])


def bfs(bench: Bench, graph: Path, source: int, trials: int = 1) -> tuple[list[float], int]:
    """Each trial's seconds, and the vertices reached."""
    text = _run(bench, "bfs", graph, "-r", source, "-n", trials)
    return numbers_after("Trial Time:", text), int(numbers_after("BFS Tree has", text)[0])


def warm_bfs(bench: Bench, graph: Path, source: int, runs: int) -> dict[str, float]:
    seconds, reached = bfs(bench, graph, source, runs + 1)
    return {"seconds": statistics.median(seconds[1:]), "sum": reached}


def triangles(bench: Bench, graph: Path) -> dict[str, float]:
    text = _run(bench, "tc", graph, "-n", 1)
    count = re.findall(r"(\d+) triangles", text)
    return {"seconds": numbers_after("Trial Time:", text)[0], "sum": float(count[0])}


def sssp(bench: Bench, graph: Path, source: int, delta: int, runs: int) -> dict[str, float]:
    text = _run(bench, "sssp", graph, "-r", source, "-d", delta, "-n", runs + 1)
    return {"seconds": _warm_seconds(text), "sum": numbers_after("SSSP Tree reaches", text)[0]}


def best_delta(bench: Bench, graph: Path, source: int, heaviest: int) -> int:
    deltas = [1 << power for power in range(heaviest.bit_length() + 3)]
    return min(deltas, key=lambda delta: sssp(bench, graph, source, delta, 2)["seconds"])


def components(bench: Bench, graph: Path, runs: int) -> dict[str, float]:
    text = _run(bench, "cc", graph, "-n", runs + 1)
    return {"seconds": _warm_seconds(text), "sum": numbers_after("There are", text)[0]}


def pagerank(bench: Bench, graph: Path, tolerance: float, runs: int) -> dict[str, float]:
    text = _run(bench, "pr", graph, "-t", tolerance, "-i", 1000, "-n", runs + 1)
    return {"seconds": _warm_seconds(text)}


def betweenness(bench: Bench, graph: Path, sources: int) -> dict[str, float]:
    text = _run(bench, "bc", graph, "-i", sources, "-n", 1)
    return {"seconds": numbers_after("Trial Time:", text)[0]}
