"""The benchmarks of shortest paths, PageRank, components, colouring and independent sets."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import bfs_peers
import gap
from files import generated, rewritten
from harness import MANY_RUNS, Bench, Benchmark, Contenders, Row, at_least, at_most, require
from hybrid import has_gpu
from matrix_contest import compared, geometric_mean, milliseconds, ours, run_peer, stored
from peer_driver import read_tuples

PEERS = {
    "roads": "a road network in DIMACS format, such as the 9th challenge's Delaware",
    "reference-sssp": "the program `graph500_reference_bfs_sssp`",
}
RANDOM = ["kronecker:scale=20", "uniform:scale=20"]
MESH = "mesh:1000x1000"
WEIGHTED = ["kronecker:scale=22", "uniform:scale=22", "mesh:3000x3000"]
TOLERANCE = 1e-4
AS_GAP: list[object] = ["--unweighted", "--tolerance", TOLERANCE]
RUNS = 5
COUNTS = ["reached", "components", "colors", "size"]


@dataclass(frozen=True)
class Input:
    """An undirected graph without loops in a file, with whole weights and ids from 1. Both sides
    keep the lightest of repeated edges."""

    name: str
    path: Path
    source: int
    heaviest: int

    @staticmethod
    def of(bench: Bench, name: str) -> "Input":
        raw, path = bench.scratch / "raw.skb", bench.scratch / "graph.mtx"
        is_generated = ":" in name
        bench.skerry("generate" if is_generated else "convert", name, "--output", raw)
        tuples, _ = read_tuples(raw)
        size, edges = tuples.shape[0], tuples.row != tuples.col
        ends = tuples.row[edges] + 1, tuples.col[edges] + 1
        weights = tuples.data[edges]
        if is_generated:
            weights = 1 + np.floor(weights * gap.WEIGHT_STEPS)
        with path.open("w") as file:
            file.write("%%MatrixMarket matrix coordinate integer symmetric\n")
            file.write(f"{size} {size} {len(weights)}\n")
            columns = np.maximum(*ends).tolist(), np.minimum(*ends).tolist(), weights.tolist()
            file.writelines(map("{} {} {:.0f}\n".format, *columns))
        return Input(f"`{Path(name).name}`", path, int(ends[0][0]), int(weights.max()))


def inputs(bench: Bench) -> Iterator[Input]:
    roads = [str(bench.peers["roads"])] if "roads" in bench.peers else []
    return (Input.of(bench, name) for name in [*RANDOM, MESH, *roads])


def run(bench: Bench, command: str, *words: object, device: str = "cpu", ranks: int = 1) -> Any:
    """`sum` is the figure that must agree with the peer's."""
    found = ours(bench, command, *words, "--device", device, "--repeat", RUNS, *MANY_RUNS,
                 ranks=ranks)
    return {**found, "sum": sum(found.get(key, 0) for key in COUNTS)}


def against_gap(bench: Bench, given: Input) -> Iterator[tuple[str, Row]]:
    plain, weighted = gap.convert_weighted(bench, given.path)
    delta = gap.best_delta(bench, weighted, given.source - 1, given.heaviest)
    contests: list[tuple[list[object], str, Callable[[], Any], float]] = [
        (["sssp", "--source", given.source], f"GAP -d {delta}",
         partial(gap.sssp, bench, weighted, given.source - 1, delta, RUNS), 0.9),
        (["components"], "GAP", partial(gap.components, bench, plain, RUNS), 0.9),
        (["pagerank", *AS_GAP], "GAP",
         partial(gap.pagerank, bench, plain, TOLERANCE, RUNS), 1.5),
    ]
    for (command, *words), peer, theirs, bound in contests:
        mine = partial(run, bench, str(command), given.path, *words)
        # GAP computes in 32 bits.
        sides: Contenders = {"Skerry": partial(mine, "--precision", "single"), peer: theirs}
        runs = bench.in_turn(sides)
        what = f"{command}, {given.name}"
        yield str(command), compared(what, runs.pop("Skerry"), runs, at_least(bound))
        if command != "components":
            checked = milliseconds([mine("--check")])
            yield "", Row("once in double precision, checked", "ms", checked)


def against_greedy(bench: Bench, given: Input, is_timed: bool) -> Iterator[Row]:
    def loop(command: str) -> Any:
        text = bench.run(*bench.mpirun(1, 1), bench.peers["loops"], command, given.path)
        found = json.loads(text.splitlines()[0])["loop"]
        return {"seconds": found["seconds"], "count": found["sum"]}

    for command in ("color", "mis"):
        mine = partial(run, bench, command, given.path)
        runs = bench.in_turn({"Skerry": mine, "greedy": partial(loop, command)})
        found = runs.pop("Skerry")
        yield compared(f"{command}, {given.name}", found, runs, at_least(1.3) if is_timed else None)
        if is_timed:
            whole = [{**one, "seconds": one["seconds"] + one["prepare"]} for one in found]
            yield compared("with all of its preparation", whole, runs, None)
        if command == "color":
            yield Row("its colours", "", [one["colors"] for one in found], "greedy",
                      [one["count"] for one in runs["greedy"]], at_most(1.25))


def analytics(bench: Bench) -> Iterator[Row]:
    """the five analytics on four graphs, against GAP and a serial greedy pass"""
    rows: dict[str, list[Row]] = {}
    for number, given in enumerate(inputs(bench)):
        for command, row in against_gap(bench, given) if "gap" in bench.peers else []:
            rows.setdefault(command, []).append(row)
            yield row
        if "loops" in bench.peers:
            yield from against_greedy(bench, given, number < len(RANDOM))
    for command in ("sssp", "components"):
        yield from geometric_mean(command, rows.get(command, []), at_least(1.3))


def commands_on(bench: Bench, spec: str) -> Iterator[list[object]]:
    # `plan` ends with a command line, whose source has edges.
    words = bench.skerry("plan", "sssp", spec, "--device", "cpu")["result"]["mpirun"].split()
    yield ["sssp", spec, "--source", words[words.index("--source") + 1]]
    for command in ("components", "color", "mis"):
        yield [command, spec]


def graph500_sssp(bench: Bench) -> Iterator[Row]:
    """Graph500's third kernel at scale 20, against the reference code"""
    if "reference-sssp" not in bench.peers:
        return

    def mine() -> bfs_peers.Graph500Run:
        report = bench.skerry("graph500", "--scale", 20, "--kernels", "sssp", "--device", "cpu")
        series = report["result"]["sssp"]
        require(series["validated"], "a tree is wrong")
        return bfs_peers.Graph500Run.of([(s["seconds"], s["edges"]) for s in series["searches"]], 0)

    sides: Contenders = {"Skerry": mine, "reference": partial(bfs_peers.reference_sssp, bench, 20)}
    runs = bench.in_turn(sides)
    rates = {name: [1e3 * one.gteps for one in side] for name, side in runs.items()}
    yield Row("Kronecker 20", "MTEPS", rates["Skerry"], "reference", rates["reference"],
              at_least(10))


def analytics_gpu(bench: Bench) -> Iterator[Row]:
    """Kronecker 24 on a GPU, against its host's cores and against cuSPARSE's product"""
    if "cusparse" not in bench.peers:
        return
    spec, iterations = "kronecker:scale=24", 20
    for words in commands_on(bench, spec):
        job = partial(run, bench, str(words[0]), *words[1:])
        runs = bench.in_turn({"gpu": partial(job, device="gpu"), "host": job})
        yield compared(f"{words[0]}, `{spec}`", runs.pop("gpu"), runs, at_least(5))

    def iteration() -> Any:
        found = run(bench, "pagerank", spec, "--unweighted", "--iterations", iterations,
                    device="gpu")
        return {**found, "seconds": found["seconds"] / iterations}

    product = partial(run_peer, bench, "cusparse", "spmv", stored(bench, spec)[0])
    sides: Contenders = {"Skerry": iteration, "cusparse": product}
    runs = bench.in_turn(sides)
    theirs = {
        f"cusparse, {setting}": [{"seconds": one[setting]["seconds"]} for one in runs["cusparse"]]
        for setting in runs["cusparse"][0]
    }
    yield compared(f"an iteration of pagerank, `{spec}`", runs["Skerry"], theirs, at_least(1.5))


def with_decimal_weights(bench: Bench, spec: str) -> Path:
    """A generator's weights are floats, which Skerry keeps in half the bytes."""
    decimals = '/^%/ {print; next} {printf "%s %s %.3f\\n", $1, $2, $3 + 0.001}'
    text = rewritten(generated(bench, spec, "floats.tsv"), "decimals.txt", decimals)
    bench.skerry("convert", text, "--output", text.with_suffix(".skb"))
    return text.with_suffix(".skb")


def pagerank_weights(bench: Bench) -> Iterator[Row]:
    """an iteration of PageRank with weights that need doubles, against one without"""

    def iteration(graph: Path, *words: object, device: str) -> Any:
        found = run(bench, "pagerank", graph, *words, device=device)
        return {**found, "seconds": found["seconds"] / found["iterations"]}

    power: list[object] = ["--schedule", "none", "--iterations", 20]
    methods: list[tuple[str, str, list[object]]] = [("cpu", "gauss-seidel", [])]
    methods += [("cpu", "power", power)]
    methods += [("gpu", "power", power)] if has_gpu(bench) else []
    for spec in WEIGHTED:
        graph = with_decimal_weights(bench, spec)
        for device, variant, words in methods:
            job = partial(iteration, graph, "--variant", variant, *words, device=device)
            runs = bench.in_turn({"with": job, "without": partial(job, "--unweighted")})
            yield Row(f"{variant} on the {device}, `{spec}`", "ms", milliseconds(runs["with"]),
                      "unweighted", milliseconds(runs["without"]), at_most(1.5))


BENCHMARKS: dict[str, Benchmark] = {
    "analytics": analytics,
    "graph500-sssp": graph500_sssp,
    "analytics-gpu": analytics_gpu,
    "pagerank-weights": pagerank_weights,
}
