"""The benchmarks of more ranks: against as many threads, and on simulated clusters."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from analytics import AS_GAP, RANDOM, run
from harness import MANY_RUNS, Bench, Benchmark, Row, at_least, at_most
from matrix_contest import geometric_mean, milliseconds
from peer_driver import read_tuples
from real_graphs import networks
from simulated import simulate, some_source


def commands_on(graph: object, source: object) -> dict[str, list[object]]:
    search = [graph, "--source", source]
    return {"bfs": search, "sssp": search, "pagerank": [graph, *AS_GAP], "components": [graph],
            "color": [graph], "mis": [graph], "cores": [graph]}


def ranks_over_threads(bench: Bench) -> Iterator[Row]:
    """each graph algorithm with a rank for each core, against a thread for each"""
    inputs = {f"`{spec}`": commands_on(spec, some_source(bench, spec)) for spec in RANDOM}
    inputs |= {net.name: commands_on(net.path, net.source) for net in networks(bench)}
    rows = []
    for name, commands in inputs.items():
        for command, words in commands.items():
            job = partial(run, bench, command, *words)
            runs = bench.in_turn({"ranks": partial(job, ranks=bench.cores), "threads": job})
            rows.append(Row(f"{command}, {name}", "ms", milliseconds(runs["ranks"]), "threads",
                            milliseconds(runs["threads"]), at_most(1.6)))
            yield rows[-1]
    yield from geometric_mean(f"{bench.cores} ranks", rows, at_most(1.25))


def scaling_of(bench: Bench, commands: dict[str, list[object]], target: float) -> Iterator[Row]:
    sizes = (4, 64)
    for ranks in sizes:
        simulate(bench, ranks, "fast", "tune", "--output", bench.scratch / f"{ranks}.json")

    def on(ranks: int, *words: object) -> Any:
        return simulate(bench, ranks, "fast", *words, "--profile", bench.scratch / f"{ranks}.json",
                        *MANY_RUNS, "--repeat", 3)

    for command, words in commands.items():
        few, many = (on(ranks, command, *words) for ranks in sizes)
        yield Row(f"simulated {command}, {sizes[1]} ranks", "ms", [1e3 * many["seconds"]["run"]],
                  f"{sizes[0]} ranks", [1e3 * few["seconds"]["run"]], at_least(target),
                  speedup=True)
        for ranks, report in zip(sizes, (few, many), strict=True):
            where = f"on {ranks}, as {'x'.join(map(str, report['plan']['grid']))}"
            yield Row(f"its bytes {where}", "MB", [report["traffic"]["bytes"] / 1e6])
            yield Row("and its messages", "", [report["traffic"]["messages"]])


def strong_scaling(bench: Bench) -> Iterator[Row]:
    """Kronecker 22 on 4 and on 64 simulated ranks at 100 Gb/s, each with its own profile"""
    spec = "kronecker:scale=22"
    commands = commands_on(spec, some_source(bench, spec))
    return scaling_of(bench, dict(list(commands.items())[:4]), 8)


def strong_scaling_mesh(bench: Bench) -> Iterator[Row]:
    """the same for products of a mesh in a scattered numbering"""
    large, small = (f"mesh:{n}x{n}x{n},points=27,scatter=1" for n in (160, 100))
    return scaling_of(bench, {"spmv": [large], "spgemm": [small, small]}, 12)


def hub_ghosts(bench: Bench) -> Iterator[Row]:
    """the ghosts of Kronecker 20 on square grids, and how many the 1.5D layout would have"""
    bench.skerry("generate", "kronecker:scale=20", "--output", bench.scratch / "g.skb")
    tuples, _ = read_tuples(bench.scratch / "g.skb")
    size = tuples.shape[0]
    sources, targets = (np.concatenate(ends) for ends in
                        ((tuples.row, tuples.col), (tuples.col, tuples.row)))
    place = np.argsort(np.argsort(-np.bincount(sources, minlength=size)))

    def ghosts(side: int, hubs: int) -> float:
        """An edge between a hub and another vertex lies with the other's owner."""
        ranks = side * side
        holders = targets % ranks // side * side + sources % side
        for hub, other in ((sources, targets), (targets, sources)):
            moves = (place[hub] < hubs) & (place[other] >= hubs)
            holders[moves] = other[moves] % ranks
        count = 0
        for ends in (sources, targets):
            is_held = np.zeros((size, ranks), bool)
            is_held[ends, holders] = True
            is_held[np.arange(size), np.arange(size) % ranks] = False
            count += int(np.count_nonzero(is_held))
        return count / ranks

    for side in (4, 8, 16):
        fewest, hubs = min((ghosts(side, hubs), hubs) for hubs in (256, 2048, 16384, 131072))
        yield Row(f"{side}x{side}, ghosts for each rank with {hubs} hubs", "", [fewest], "without",
                  [ghosts(side, 0)])


BENCHMARKS: dict[str, Benchmark] = {
    "ranks-over-threads": ranks_over_threads,
    "hub-ghosts": hub_ghosts,
    "strong-scaling": strong_scaling,
    "strong-scaling-mesh": strong_scaling_mesh,
}
