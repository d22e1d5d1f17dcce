"""The benchmarks of communities, strong components, betweenness, clustering and the forest."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gap
from analytics import Input
from harness import Bench, Benchmark, Contenders, Row, at_least, at_most
from hybrid import has_gpu
from matrix_contest import compared, geometric_mean, milliseconds, ours
from real_graphs import Network, networks

PEERS = {"python": "a Python that has SciPy, igraph and NetworKit"}
SOURCES = 64
# The command, the figure that is its answer, and the least mean ratio to the best peer.
KERNELS: dict[str, tuple[list[object], str, float]] = {
    "communities": (["communities", "--unweighted"], "modularity", 3),
    "strong": (["components", "--strong"], "components", 2),
    "forest": (["forest"], "weight", 2),
    "betweenness": (["betweenness", "--unweighted", "--sample", SOURCES], "sources", 3),
    "clustering": (["clustering", "--undirected"], "average", 3),
}


def inputs(bench: Bench) -> list[Network]:
    made = Input.of(bench, "kronecker:scale=18")
    return [*networks(bench), Network(made.name, made.path, False, made.source, made.heaviest)]


def run(bench: Bench, kernel: str, graph: object, device: str = "cpu", ranks: int = 1) -> Any:
    """`whole` has what is prepared once for a graph too."""
    (command, *options), answer, _ = KERNELS[kernel]
    found = ours(bench, command, graph, *options, "--device", device, "--repeat", 3, ranks=ranks)
    return {**found, "whole": found["seconds"] + found.get("prepare", 0), "answer": found[answer]}


def run_libraries(bench: Bench, kernel: str, graph: Path) -> Any:
    driver = Path(__file__).parent / "peer_structure.py"
    env = {"OMP_NUM_THREADS": str(bench.cores)}
    text = bench.run(bench.peers["python"], "-B", driver, kernel, graph, env=env)
    return json.loads(text.splitlines()[0])


def against_peers(bench: Bench, kernel: str, network: Network) -> Iterator[Row]:
    sides: Contenders = {"Skerry": partial(run, bench, kernel, network.path)}
    if kernel == "betweenness" and "gap" in bench.peers:
        plain, _ = gap.convert_weighted(bench, network.path, network.is_directed)
        sides["peers"] = lambda: {"GAP": gap.betweenness(bench, plain, SOURCES)}
    elif kernel != "betweenness" and "python" in bench.peers:
        stored = bench.scratch / "peers.skb"
        bench.skerry("convert", network.path, "--output", stored)
        sides["peers"] = partial(run_libraries, bench, kernel, stored)
    runs = bench.in_turn(sides)
    mine = [{**each, "seconds": each["whole"], "sum": each["answer"]} for each in runs["Skerry"]]
    theirs: dict[str, list[Any]] = {}
    for figures in runs.get("peers", []):
        for name, each in figures.items():
            must_agree = kernel in ("strong", "forest", "clustering")
            agreed = {"sum": each["answer"]} if must_agree else {}
            theirs.setdefault(name, []).append(each | agreed)
    yield compared(f"{kernel}, {network.name}", mine, theirs, at_least(1))
    if kernel == "communities" and theirs:
        leads = [own["answer"] - each["answer"] for own, each in zip(mine, theirs["NetworKit"])]
        yield Row(f"its modularity of {mine[0]['answer']:.4f}, less PLM's", "", leads,
                  target=at_least(-0.002))


def structure(bench: Bench) -> Iterator[Row]:
    """the five with their preparation, against SciPy, igraph, NetworKit and GAP"""
    graphs = inputs(bench)
    for kernel, (_, _, target) in KERNELS.items():
        rows = [row for network in graphs for row in against_peers(bench, kernel, network)]
        yield from rows
        yield from geometric_mean(kernel, [row for row in rows if row.peer], at_least(target))


def structure_ranks(bench: Bench) -> Iterator[Row]:
    """the same with a rank for each core against a thread for each, and their peaks of memory"""
    graphs = inputs(bench)
    for kernel, ((_, *options), _, _) in KERNELS.items():
        rows = []
        for network in graphs:
            job = partial(run, bench, kernel, network.path)
            ranks, threads = bench.in_turn(
                {"ranks": partial(job, ranks=bench.cores), "threads": job}).values()
            what = f"{kernel}, {network.name}"
            rows.append(Row(what, "ms", milliseconds(ranks), "threads", milliseconds(threads)))
            yield rows[-1]
            # The least that a command does with the graph.
            reading = [word for word in options if str(word).startswith("--un")]
            least = ["sssp", f"--source={network.source}"] if kernel == "forest" else ["degrees"]
            own = bench.skerry(least[0], network.path, *least[1:], *reading)["peak_bytes"]
            yield Row("its peak on one rank", "MB", [threads[0]["peak_bytes"] / 1e6],
                      least[0], [own / 1e6], at_most(3))
        yield from geometric_mean(f"{kernel}, {bench.cores} ranks", rows, at_most(1.4))


def structure_gpu(bench: Bench) -> Iterator[Row]:
    """the five on a GPU against its host's cores, without their preparation"""
    if not has_gpu(bench):
        return
    real = {network.name: network.path for network in networks(bench)}
    for kernel in KERNELS:
        is_real = kernel in ("strong", "forest")
        for name, graph in real.items() if is_real else [("Kronecker 22", "kronecker:scale=22")]:
            job = partial(run, bench, kernel, graph)
            mine, host = bench.in_turn({"gpu": partial(job, device="gpu"), "host": job}).values()
            yield Row(f"{kernel}, {name}", "ms", milliseconds(mine), "the host", milliseconds(host),
                      None if is_real else at_least(5), speedup=True)


BENCHMARKS: dict[str, Benchmark] = {
    "structure": structure,
    "structure-ranks": structure_ranks,
    "structure-gpu": structure_gpu,
}
