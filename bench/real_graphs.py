"""The benchmarks of real graphs: roads, meshes and web crawls."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse.csgraph  # type: ignore

import gap
from analytics import AS_GAP, RUNS, TOLERANCE, run
from harness import Bench, Benchmark, Contenders, Row, at_least
from hybrid import has_gpu
from matrix_contest import compared, geometric_mean, milliseconds
from operators import real_graphs
from peer_driver import read_tuples


def central_vertex(tuples: Any, is_symmetric: bool) -> int:
    """The first index of the highest degree in the largest strong component."""
    ends = [tuples.row, tuples.col] if is_symmetric else [tuples.row]
    edges = tuples.row != tuples.col
    degrees = sum(np.bincount(end[edges], minlength=tuples.shape[0]) for end in ends)
    parts = scipy.sparse.csgraph.connected_components(
        tuples, directed=not is_symmetric, connection="strong")[1]
    return int(np.argmax(degrees * (parts == np.bincount(parts).argmax())))


@dataclass(frozen=True)
class Network:
    """A graph without loops in a file, with ids from 1. Fractions in its weights are scaled away,
    since GAP's are whole."""

    name: str
    path: Path
    is_directed: bool
    source: int
    heaviest: int

    @staticmethod
    def of(bench: Bench, stored: Path) -> "Network":
        tuples, is_symmetric = read_tuples(stored)
        edges = tuples.row != tuples.col
        rows, columns, weights = tuples.row[edges] + 1, tuples.col[edges] + 1, tuples.data[edges]
        weights = np.round(weights * (1 if np.all(weights % 1 == 0) else 1000))
        path, size = stored.with_suffix(".mtx"), tuples.shape[0]
        with path.open("w") as file:
            symmetry = "symmetric" if is_symmetric else "general"
            file.write(f"%%MatrixMarket matrix coordinate integer {symmetry}\n")
            file.write(f"{size} {size} {len(weights)}\n")
            file.writelines(
                map("{} {} {:.0f}\n".format, rows.tolist(), columns.tolist(), weights.tolist()))
        source = central_vertex(tuples, is_symmetric) + 1
        return Network(stored.stem, path, not is_symmetric, source, int(weights.max()))


def networks(bench: Bench) -> list[Network]:
    return [Network.of(bench, stored) for stored in real_graphs(bench)]


def commands_on(network: Network) -> dict[str, list[object]]:
    """GAP computes in 32 bits."""
    single: list[object] = ["--precision", "single"]
    return {
        "bfs": [network.path, "--source", network.source],
        "sssp": [network.path, "--source", network.source, *single],
        "components": [network.path],
        "pagerank": [network.path, *AS_GAP, *single],
    }


def against_gap(bench: Bench, network: Network) -> Iterator[tuple[str, Row]]:
    plain, weighted = gap.convert_weighted(bench, network.path, network.is_directed)
    source = network.source - 1
    delta = gap.best_delta(bench, weighted, source, network.heaviest)
    peers: dict[str, Callable[[], Any]] = {
        "bfs": partial(gap.warm_bfs, bench, plain, source, RUNS),
        "sssp": partial(gap.sssp, bench, weighted, source, delta, RUNS),
        "components": partial(gap.components, bench, plain, RUNS),
        "pagerank": partial(gap.pagerank, bench, plain, TOLERANCE, RUNS),
    }
    for command, words in commands_on(network).items():
        sides: Contenders = {"Skerry": partial(run, bench, command, *words), "GAP": peers[command]}
        runs = bench.in_turn(sides)
        what = f"{command}, {network.name}"
        yield command, compared(what, runs.pop("Skerry"), runs, at_least(1.1))


def real_graphs_cpu(bench: Bench) -> Iterator[Row]:
    """searches, components and PageRank on real graphs, against GAP"""
    if "gap" not in bench.peers:
        return
    rows: dict[str, list[Row]] = {}
    for network in networks(bench):
        for command, row in against_gap(bench, network):
            rows.setdefault(command, []).append(row)
            yield row
    for command, own in rows.items():
        yield from geometric_mean(command, own, at_least(2))
    if "roads" in bench.peers:
        stored = bench.scratch / f"{bench.peers['roads'].stem}.skb"
        bench.skerry("convert", bench.peers["roads"], "--output", stored)
        yield from (row for _, row in against_gap(bench, Network.of(bench, stored)))


def real_graphs_gpu(bench: Bench) -> Iterator[Row]:
    """the same but for PageRank on a GPU, against its host's cores"""
    for network in networks(bench) if has_gpu(bench) else []:
        for command, words in list(commands_on(network).items())[:-1]:
            job = partial(run, bench, command, *words)
            mine, host = bench.in_turn({"gpu": partial(job, device="gpu"), "host": job}).values()
            yield Row(f"{command}, {network.name}", "ms", milliseconds(mine), "the host",
                      milliseconds(host), speedup=True)


BENCHMARKS: dict[str, Benchmark] = {
    "real-graphs": real_graphs_cpu,
    "real-graphs-gpu": real_graphs_gpu,
}
