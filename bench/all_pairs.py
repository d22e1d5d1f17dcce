"""The benchmarks of the distances between all pairs, and of the k shortest paths."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import scipy.sparse  # type: ignore
from scipy.sparse import csgraph

from harness import Bench, Benchmark, Row, at_least, at_most, require
from matrix_contest import compared, milliseconds, ours
from peer_driver import read_tuples

PEERS = {
    "peak": "the program of the CMake target min_plus_peak",
    "small-graphs": "a folder that has Walshaw's 4elt.graph and DIMACS's rome99.gr",
}
DENSE = ["floyd-warshall", "recursive"]


def random_graph(size: int, density: float = 1) -> str:
    return f"random:rows={size},columns={size},density={density}"


def whole(bench: Bench, graph: object, *words: object, device: str = "cpu") -> Any:
    """From the graph on its grid to rows of distances in the host's memory."""
    run = ours(bench, "apsp", graph, "--device", device, *words)
    return {**run, "seconds": run["prepare"] + run["run"] + run["fetch"], "sum": run["diameter"]}


def lightest(bench: Bench, graph: object) -> Any:
    raw = bench.scratch / "raw.skb"
    bench.skerry("generate" if ":" in str(graph) else "convert", graph, "--output", raw)
    tuples, is_symmetric = read_tuples(raw)
    order = np.argsort(tuples.data)
    cells = tuples.row.astype(np.int64) * tuples.shape[0] + tuples.col
    kept = order[np.unique(cells[order], return_index=True)[1]]
    entries = tuples.data[kept], (tuples.row[kept], tuples.col[kept])
    matrix = scipy.sparse.csr_matrix(entries, tuples.shape)
    return matrix.maximum(matrix.T) if is_symmetric else matrix


def with_scipy(method: Callable[[Any], Any], matrix: Any) -> Any:
    start = time.perf_counter()
    distances = method(matrix)
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "sum": np.max(distances, where=np.isfinite(distances), initial=0)}


def against_peak(bench: Bench, size: int, kind: str, bound: float, *words: object) -> Iterator[Row]:
    device = "gpu" if kind == "gpu" else "cpu"

    def peak() -> float:
        threads = {"OMP_NUM_THREADS": str(bench.cores), "OMP_PROC_BIND": "true"}
        return float(bench.run(bench.peers["peak"], kind, env=threads)) / 1e9

    def rate(variant: str) -> float:
        run = whole(bench, random_graph(size), "--variant", variant, *words, device=device)
        return float(size**3 / run["run"] / 1e9)

    rates: dict[str, Callable[[], float]] = {name: partial(rate, name) for name in DENSE}
    runs = bench.in_turn({"peak": peak} | rates)
    for variant in DENSE:
        yield Row(f"n = {size}, {kind}, {variant}", "G terms/s", runs[variant], "peak",
                  runs["peak"], at_least(bound))


def dense(bench: Bench) -> Iterator[Row]:
    """a complete graph of 4,096 vertices, against the CPU's peak"""
    for kind in ["double", "single"] if "peak" in bench.peers else []:
        yield from against_peak(bench, 4096, kind, 0.6, "--precision", kind, "--repeat", 3)


def dense_scipy(bench: Bench) -> Iterator[Row]:
    """the same against SciPy's `floyd_warshall`"""
    graph = random_graph(4096)
    theirs = partial(with_scipy, csgraph.floyd_warshall, lightest(bench, graph))
    runs = bench.in_turn({"Skerry": partial(whole, bench, graph), "SciPy": theirs})
    yield compared("n = 4096", runs.pop("Skerry"), runs, at_least(10))


def dense_gpu(bench: Bench) -> Iterator[Row]:
    """16,384 vertices on a GPU against its peak, and through a quarter of their size in memory"""
    if "peak" not in bench.peers:
        return
    if not any(device["gpu"] for device in bench.skerry("devices")["result"]["nodes"][0]["opencl"]):
        print("apsp-gpu: left out, since there is no OpenCL GPU", file=sys.stderr)
        return
    size, words = 16384, ["--precision", "single", "--repeat", "2"]
    yield from against_peak(bench, size, "gpu", 0.5, *words)
    job = partial(whole, bench, random_graph(size), *words, "--variant", "recursive", device="gpu")
    runs = bench.in_turn({"streamed": partial(job, "--device-memory", size**2), "resident": job})
    streamed, resident = runs.values()
    require(streamed[0]["streamed_tiles"], "the tiles were not streamed")
    require(abs(streamed[0]["sum"] / resident[0]["sum"] - 1) < 1e-5, "the diameters differ")
    copying = streamed[0]["bytes_copied"] / float(bench.run(bench.peers["peak"], "copy"))
    floors = [one["run"] + copying for one in resident]
    yield Row("copies, timed apart", "s", [copying], "in the run", [streamed[0]["copy_seconds"]])
    yield Row(f"streamed, with {streamed[0]['bytes_copied'] / 1e9:.3g} GB copied", "s",
              [one["run"] for one in streamed], "computing and copying", floors, at_most(1.5))


def sparse(bench: Bench) -> Iterator[Row]:
    """a mesh and a road network, against SciPy's `dijkstra` from all sources"""
    for name in ["4elt.graph", "rome99.gr"] if "small-graphs" in bench.peers else []:
        graph = bench.peers["small-graphs"] / name
        theirs = partial(with_scipy, csgraph.dijkstra, lightest(bench, graph))
        runs = bench.in_turn({"Skerry": partial(whole, bench, graph), "SciPy": theirs})
        yield compared(f"`{name}`", runs.pop("Skerry"), runs, at_least(3))


def regret(bench: Bench) -> Iterator[Row]:
    """`auto` against the best variant, on 3,000 vertices at densities from 0.01% to 100%"""
    for density in (1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 1):
        job = partial(whole, bench, random_graph(3000, density))
        variants = [*DENSE, "min-plus", "sssp"]
        runs = bench.in_turn({name: partial(job, "--variant", name) for name in variants})
        chosen = job()["plan"].split(",")[0]
        best = min(runs, key=lambda name: np.median(milliseconds(runs[name])))
        yield Row(f"{100 * density:g}%, {chosen}", "ms", milliseconds(runs[chosen]), best,
                  milliseconds(runs[best]), at_most(1.25))


def paths(bench: Bench) -> Iterator[Row]:
    """100 paths from a road network's first vertex to its last, against NetworkX"""
    if "roads" not in bench.peers:
        return
    import networkx  # type: ignore

    matrix = lightest(bench, bench.peers["roads"])
    network = networkx.from_scipy_sparse_array(matrix, create_using=networkx.DiGraph)
    last = matrix.shape[0]

    def mine() -> Any:
        run = ours(bench, "paths", bench.peers["roads"], "--source", 1, "--target", last, "-k", 100)
        return {**run, "sum": sum(run["lengths"])}

    def theirs() -> Any:
        start = time.perf_counter()
        found = list(islice(networkx.shortest_simple_paths(network, 0, last - 1, "weight"), 100))
        seconds = time.perf_counter() - start
        lengths = [networkx.path_weight(network, path, "weight") for path in found]
        return {"seconds": seconds, "sum": sum(lengths)}

    runs = bench.in_turn({"Skerry": mine, "NetworkX": theirs})
    yield compared("100 paths", runs.pop("Skerry"), runs, at_least(50))


BENCHMARKS: dict[str, Benchmark] = {
    "apsp-peak": dense,
    "apsp-dense": dense_scipy,
    "apsp-sparse": sparse,
    "apsp-regret": regret,
    "apsp-gpu": dense_gpu,
    "paths": paths,
}
