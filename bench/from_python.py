"""The benchmarks of the Python package, against SciPy, igraph and NetworkX."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from harness import Bench, Benchmark, Row, Target, at_least, at_most
from matrix_contest import geometric_mean
from operators import real_graphs

PEERS = {"package": "a Python that has the package skerry, igraph and NetworkX"}
TIMED_IMPORT = "import time; t = time.perf_counter(); import skerry; print(time.perf_counter() - t)"


def drive(bench: Bench, *words: object) -> Any:
    driver = Path(__file__).parent / "python_driver.py"
    text = bench.run(bench.peers["package"], "-B", driver, *words,
                     env={"OMP_NUM_THREADS": str(bench.cores)})
    return json.loads(text.splitlines()[0])


def contests(bench: Bench, peer: str, kernels: list[str]) -> Iterator[tuple[str, Any]]:
    graphs = real_graphs(bench) if "package" in bench.peers else []
    for kernel in kernels:
        for graph in graphs:
            yield f"{kernel}, {graph.stem}", drive(bench, peer.lower(), kernel, graph, bench.rounds)


def row_of(what: str, seconds: Any, side: str, peer: str, target: Target | None = None) -> Row:
    ours, theirs = ([1e3 * each for each in seconds[name]] for name in (side, peer))
    return Row(what, "ms", ours, peer, theirs, target, speedup=True)


def against_scipy(bench: Bench) -> Iterator[Row]:
    """from a SciPy array to a NumPy result, against scipy.sparse.csgraph"""
    rows = [row_of(what, seconds, "Skerry", "SciPy", at_least(1))
            for what, seconds in contests(bench, "SciPy", ["bfs", "sssp", "components"])]
    yield from rows
    yield from geometric_mean("from SciPy", rows, at_least(2))


def against_igraph(bench: Bench) -> Iterator[Row]:
    """from a pandas frame of names to PageRank and communities, against igraph"""
    rows = [row_of(what, seconds, "Skerry", "igraph", at_least(3))
            for what, seconds in contests(bench, "igraph", ["pagerank", "communities"])]
    yield from rows
    yield from geometric_mean("from a frame", rows, at_least(3))


def against_networkx(bench: Bench) -> Iterator[Row]:
    """NetworkX with Skerry as its backend, at the first call and at later ones"""
    found = list(contests(bench, "NetworkX", ["pagerank", "betweenness", "louvain"]))
    for side, when, target in [("Skerry", "first", 20), ("cached", "cached", 100)]:
        rows = [row_of(f"{what}, {when}", seconds, side, "NetworkX") for what, seconds in found]
        yield from rows
        yield from geometric_mean(f"through NetworkX, {when}", rows, at_least(target))


def overheads(bench: Bench) -> Iterator[Row]:
    """importing the package, and calls on a graph of ten edges"""
    if "package" not in bench.peers:
        return
    runs = bench.in_turn({"import": partial(bench.run, bench.peers["package"], "-c", TIMED_IMPORT),
                          "calls": partial(drive, bench, "small")})
    yield Row("`import skerry`", "s", list(map(float, runs["import"])), target=at_most(0.2))
    rounds: list[Any] = runs["calls"]
    for call in rounds[0]:
        yield Row(call, "ms", [1e3 * each[call] for each in rounds], target=at_most(1))


BENCHMARKS: dict[str, Benchmark] = {
    "python-scipy": against_scipy,
    "python-igraph": against_igraph,
    "python-networkx": against_networkx,
    "python-overheads": overheads,
}
