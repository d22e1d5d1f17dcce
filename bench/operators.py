"""The benchmarks of the operator layer: what was ported to it, and what is written on it."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gap
from harness import MANY_RUNS, Bench, Benchmark, Contenders, Row, at_least, at_most, require
from hybrid import has_gpu
from matrix_contest import geometric_mean, milliseconds, ours

PEERS = {
    "previous": "the command `skerry` of the release to compare with",
    "graphs": "a folder of real graphs, as Matrix Market",
    "on-operators": "the program of the CMake target `on_operators`",
    "igraph": "a Python that has the package igraph",
}
KRONECKER = "kronecker:scale=20"
GENERATED = [KRONECKER, "uniform:scale=20", "mesh:1000x1000"]
RUNS = 5
ANSWERS = ["reached", "components", "size", "degeneracy"]

IGRAPH_CORES = """
import igraph, json, scipy.io, statistics, sys, time
entries = scipy.io.mmread(sys.argv[1])
edges = list(zip(entries.row.tolist(), entries.col.tolist()))
graph = igraph.Graph(entries.shape[0], edges).simplify()
seconds = []
for _ in range(6):
    start = time.perf_counter()
    cores = graph.coreness()
    seconds.append(time.perf_counter() - start)
print(json.dumps({"seconds": statistics.median(seconds[1:]), "degeneracy": max(cores)}))
"""


def real_graphs(bench: Bench) -> list[Path]:
    """In the binary format, which every release reads."""
    found = sorted(bench.peers["graphs"].glob("*.mtx*")) if "graphs" in bench.peers else []
    stored = [bench.scratch / (path.name.split(".")[0] + ".skb") for path in found]
    for path, copy in zip(found, stored, strict=True):
        if not copy.exists():
            bench.skerry("convert", path, "--output", copy)
    return stored


def name_of(graph: str | Path) -> str:
    return f"`{graph}`" if isinstance(graph, str) else graph.stem


def source_in(bench: Bench, graph: str | Path) -> str:
    """`plan` ends with a command line, whose source has edges, but may reach few vertices."""
    words: list[str] = bench.skerry("plan", "sssp", graph)["result"]["mpirun"].split()
    return words[words.index("--source") + 1]


def ported_commands(source: str) -> dict[str, list[object]]:
    single: list[object] = ["--precision", "single"]
    return {
        "sssp": ["sssp", "--source", source, "--variant", "delta-stepping", *single],
        "bellman-ford": ["sssp", "--source", source, "--variant", "bellman-ford"],
        "pagerank": ["pagerank", "--tolerance", 1e-4, *single],
        "power": ["pagerank", "--iterations", 10],
        "components": ["components"],
        "label-propagation": ["components", "--variant", "label-propagation"],
    }


def against_previous(bench: Bench, device: str, ranks: int) -> Iterator[Row]:
    if "previous" not in bench.peers:
        return

    def run(program: Path, *words: object) -> Any:
        launcher = bench.mpirun(ranks, bench.cores // ranks)
        report = bench.report(*launcher, program, *words, "--device", device, "--repeat", RUNS)
        return {**report["result"], "seconds": report["seconds"]["run"]}

    # The first release had no weights in PageRank.
    weighs = "--unweighted" in bench.run(bench.peers["previous"], "pagerank", "--help")
    rows: dict[str, list[Row]] = {}
    graphs: list[str | Path] = [*GENERATED, *real_graphs(bench)]
    for graph in graphs:
        for name, (command, *words) in ported_commands(source_in(bench, graph)).items():
            if name in ("bellman-ford", "label-propagation") and graph == GENERATED[-1]:
                continue  # Two thousand rounds over a million vertices.
            plain = ["--unweighted"] if command == "pagerank" and not weighs else []
            sides: Contenders = {
                "Skerry": partial(run, bench.skerry_program, command, graph, *words, *plain,
                                  *MANY_RUNS),
                "previous": partial(run, bench.peers["previous"], command, graph, *words),
            }
            now, before = bench.in_turn(sides).values()
            require(all(now[0].get(key) == before[0].get(key) for key in ANSWERS),
                    f"{name} differs")
            row = Row(f"{name}, {name_of(graph)}", "ms", milliseconds(now), "previous",
                      milliseconds(before), at_most(1.15))
            rows.setdefault(name, []).append(row)
            yield row
    for name, own in rows.items():
        yield from geometric_mean(name, own, at_most(1.05))


def ported(bench: Bench) -> Iterator[Row]:
    """the algorithms on the operators against the previous release, on the CPU"""
    return against_previous(bench, "cpu", 1)


def ported_ranks(bench: Bench) -> Iterator[Row]:
    """the same on two ranks"""
    return against_previous(bench, "cpu", 2)


def ported_gpu(bench: Bench) -> Iterator[Row]:
    """the same on a GPU"""
    if has_gpu(bench):
        yield from against_previous(bench, "gpu", 1)


def cores(bench: Bench) -> Iterator[Row]:
    """core numbers against igraph"""
    if "igraph" not in bench.peers:
        return
    python, text = bench.peers["igraph"], bench.scratch / "graph.mtx"
    graphs: list[str | Path] = [KRONECKER, *real_graphs(bench)]
    for graph in graphs:
        bench.skerry("convert", graph, "--unweighted", "--output", text)
        sides: Contenders = {
            "Skerry": partial(ours, bench, "cores", graph, "--device", "cpu", "--repeat", RUNS),
            "igraph": lambda: json.loads(bench.run(python, "-c", IGRAPH_CORES, text)),
        }
        mine, theirs = bench.in_turn(sides).values()
        require(mine[0]["degeneracy"] == theirs[0]["degeneracy"], "igraph differs")
        yield Row(f"cores, {name_of(graph)}", "ms", milliseconds(mine), "igraph",
                  milliseconds(theirs), at_least(2), speedup=True)


def on_operators(bench: Bench, *words: object) -> Any:
    text = bench.run(*bench.mpirun(1, bench.cores), bench.peers["on-operators"], *words)
    return json.loads(text.splitlines()[0])


def own_search(bench: Bench) -> Iterator[Row]:
    """a user's breadth-first search on the operators, against GAP's"""
    if not {"on-operators", "gap"} <= bench.peers.keys():
        return
    source, graph = source_in(bench, KRONECKER), gap.convert(bench, KRONECKER)
    sides: Contenders = {"Skerry": partial(on_operators, bench, "bfs", KRONECKER, "cpu", source),
                         "GAP": partial(gap.warm_bfs, bench, graph, int(source), RUNS)}
    mine, peer = bench.in_turn(sides).values()
    require(mine[0]["sum"] == peer[0]["sum"], "GAP differs")
    yield Row(f"bfs, `{KRONECKER}`", "ms", milliseconds(mine), "GAP", milliseconds(peer),
              at_least(1), speedup=True)


def fused(bench: Bench) -> Iterator[Row]:
    """each fused kernel against the same algorithm on the operators"""
    if "on-operators" not in bench.peers:
        return
    source, corner = source_in(bench, KRONECKER), 1000 * 1000 - 1
    contests: list[tuple[str, str, list[object], list[object]]] = [
        ("bfs", KRONECKER, [source], ["bfs", "--source", source]),
        ("apsp", "mesh:50x50", [], ["apsp", "--variant", "sssp"]),
    ]
    for spec in GENERATED:
        contests.append(("mis", spec, [], ["mis"]))
    for device in ["cpu", "gpu"] if has_gpu(bench) else ["cpu"]:
        for name, graph, more, (command, *words) in contests:
            sides: Contenders = {
                "operators": partial(on_operators, bench, name, graph, device, *more),
                "fused": partial(ours, bench, command, graph, *words, "--device", device,
                                 "--repeat", RUNS),
            }
            layer, own = bench.in_turn(sides).values()
            yield Row(f"{name} on the operators, `{graph}`, {device}", "ms", milliseconds(layer),
                      "fused", milliseconds(own))

    # Yen's method searches at least once for each further path.
    def a_further_path() -> Any:
        one, many = (ours(bench, "paths", GENERATED[-1], "--source", 0, "--target", corner, "-k",
                          count, "--repeat", RUNS)["seconds"] for count in (1, 101))
        return {"seconds": (many - one) / 100}

    sides = {"operators": partial(on_operators, bench, "spur", GENERATED[-1], "cpu", 0, corner),
             "fused": a_further_path}
    layer, own = bench.in_turn(sides).values()
    yield Row(f"a spur search on the operators, `{GENERATED[-1]}`", "ms", milliseconds(layer),
              "a further path of `paths`", milliseconds(own))


BENCHMARKS: dict[str, Benchmark] = {
    "ported": ported,
    "ported-ranks": ported_ranks,
    "ported-gpu": ported_gpu,
    "cores": cores,
    "own-search": own_search,
    "fused": fused,
}
