"""The benchmarks of breadth-first search and Graph500."""

import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import bfs_peers
import gap
from bfs_peers import Graph500Run
from harness import MANY_RUNS, Bench, Benchmark, Row, at_least, at_most, require

PEERS = {
    "riken": "the program `runnable` of RIKEN's Graph500-BFS",
    "gap": "the folder with the GAP suite's programs",
    "combblas": "the program `dobfs` of CombBLAS",
    "reference": "the program `graph500_reference_bfs`",
}
GAP_ROOTS = 16


def graph500(bench: Bench, scale: int, grid: tuple[int, int], device: str = "cpu") -> Any:
    words = ["--scale", scale, "--grid", "{}x{}".format(*grid), "--device", device]
    report = bench.skerry("graph500", *words, ranks=grid[0] * grid[1])
    require(report["result"]["bfs"]["validated"], "a tree is wrong")
    return report


def searches_of(report: Any) -> list[Any]:
    """Those of the largest component."""
    searches = report["result"]["bfs"]["searches"]
    most = max(search["edges"] for search in searches)
    return [search for search in searches if search["edges"] == most]


def rate_of(report: Any) -> Graph500Run:
    searches = [(search["seconds"], search["edges"]) for search in searches_of(report)]
    return Graph500Run.of(searches, report["seconds"]["build"])


def bytes_per_edge(report: Any) -> float:
    return float(report["peak_bytes"] / (16 << report["result"]["scale"]))


def require_same_edges(runs: dict[str, list[Graph500Run]]) -> None:
    """The peers draw other random numbers, so their components can only be nearly as large."""
    for name, results in runs.items():
        difference = abs(results[0].edges / runs["1x1"][0].edges - 1)
        tolerance = 2e-3 if name.lower() in PEERS else 1e-12
        require(difference < tolerance, f"{name} counts other edges")


def kronecker(bench: Bench, scale: int) -> Iterator[Row]:
    """Skerry's three layouts of one node, beside RIKEN's code on the better of its two."""

    def ours(grid: tuple[int, int]) -> Graph500Run:
        return rate_of(graph500(bench, scale, grid))

    tall, wide = f"{bench.cores}x1", f"1x{bench.cores}"
    contenders: dict[str, Callable[[], Graph500Run]] = {"1x1": partial(ours, (1, 1))}
    for name, grid in ((tall, (bench.cores, 1)), (wide, (1, bench.cores))):
        if "riken" in bench.peers:
            contenders[f"RIKEN {name}"] = partial(bfs_peers.riken, bench, scale, grid[0])
        contenders[name] = partial(ours, grid)
    runs = bench.in_turn(contenders)

    if "riken" in bench.peers:
        both = runs.pop(f"RIKEN {tall}"), runs.pop(f"RIKEN {wide}")
        runs["RIKEN"] = max(both, key=lambda side: statistics.median(run.gteps for run in side))

    require_same_edges(runs)

    rates = {name: [run.gteps for run in results] for name, results in runs.items()}
    builds = {name: [run.construction_seconds for run in results] for name, results in runs.items()}
    what = f"Kronecker {scale}"
    yield Row(f"{what}, 1 rank", "GTEPS", rates["1x1"],
              "RIKEN", rates.get("RIKEN", ()), at_least(4))
    for name, bound in ((tall, 1.3), (wide, 1.6)):
        yield Row(f"{what}, {name}, time over 1 rank's", "GTEPS", rates[name],
                  "1 rank", rates["1x1"], at_most(bound), speedup=True)
    yield Row(f"{what}, construction", "s", builds["1x1"],
              "RIKEN", builds.get("RIKEN", ()), at_least(5), speedup=True)


def kronecker_20(bench: Bench) -> Iterator[Row]:
    """Graph500 at scale 20 on each layout of the cores, against RIKEN"""
    return kronecker(bench, 20)


def kronecker_22(bench: Bench) -> Iterator[Row]:
    """the same at scale 22"""
    return kronecker(bench, 22)


def kronecker_others(bench: Bench) -> Iterator[Row]:
    """Graph500 at scale 18 against CombBLAS and the reference code"""
    others = {"CombBLAS": bfs_peers.combblas, "reference": bfs_peers.reference}
    given = {n: partial(run, bench, 18) for n, run in others.items() if n.lower() in bench.peers}
    if not given:
        return
    runs = bench.in_turn({"1x1": lambda: rate_of(graph500(bench, 18, (1, 1))), **given})
    require_same_edges(runs)
    rates = {name: [run.gteps for run in results] for name, results in runs.items()}
    for name in given:
        yield Row("Kronecker 18, 1 rank", "GTEPS", rates["1x1"], name, rates[name])


def kronecker_gap(bench: Bench) -> Iterator[Row]:
    """Graph500 at scale 20 against GAP, on the same graph and roots"""
    if "gap" not in bench.peers:
        return
    graph = gap.convert(bench, "kronecker:scale=20")
    searches: list[Any] = []

    def ours() -> float:
        searches[:] = searches_of(graph500(bench, 20, (1, 1)))[:GAP_ROOTS]
        return statistics.mean(float(search["seconds"]) for search in searches)

    def theirs() -> float:
        times = []
        for search in searches:
            seconds, reached = gap.bfs(bench, graph, search["root"], trials=2)
            require(reached == search["reached"], f"GAP reaches {reached} from {search['root']}")
            times.append(seconds[-1])
        return statistics.mean(times)

    times = bench.in_turn({"Skerry": ours, "GAP": theirs})
    rates = {name: [searches[0]["edges"] / s / 1e9 for s in times[name]] for name in times}
    yield Row("Kronecker 20, 1 rank", "GTEPS", rates["Skerry"], "GAP", rates["GAP"])


def mesh(bench: Bench) -> Iterator[Row]:
    """mesh:1000x1000 against GAP, from a corner, the centre and a vertex in between"""
    spec, trials = "mesh:1000x1000", 15
    graph = gap.convert(bench, spec) if "gap" in bench.peers else None

    def ours(source: int) -> tuple[float, int]:
        words = ["--source", source, "--device", "cpu", "--repeat", trials, *MANY_RUNS, "--check"]
        report = bench.skerry("bfs", spec, *words)
        return report["seconds"]["run"], report["result"]["reached"]

    def theirs(source: int) -> tuple[float, int]:
        assert graph
        seconds, reached = gap.bfs(bench, graph, source, trials + 1)
        return statistics.median(seconds[1:]), reached

    for source in (0, 500_500, 271_828):
        sides = {"Skerry": ours, "GAP": theirs} if graph else {"Skerry": ours}
        runs = bench.in_turn({name: partial(side, source) for name, side in sides.items()})
        sizes = {reached for side in runs.values() for _, reached in side}
        require(len(sizes) == 1, f"the trees differ in size: {sizes}")
        times = {name: [1e3 * seconds for seconds, _ in side] for name, side in runs.items()}
        yield Row(f"`{spec}` from {source}", "ms", times["Skerry"],
                  "GAP", times.get("GAP", ()), at_least(1.2), speedup=True)


def edges_examined(bench: Bench) -> Iterator[Row]:
    """edges examined at scale 20 on a 4x4 grid against 1x1; counted, so run once"""
    counts = [
        [statistics.mean(s["edges_examined"] for s in searches_of(graph500(bench, 20, grid))) / 1e6]
        for grid in ((4, 4), (1, 1))
    ]
    yield Row("edges examined, scale 20, 4x4", "million", counts[0], "1x1", counts[1], at_most(1.5))


def memory(bench: Bench) -> Iterator[Row]:
    """peak resident memory at scale 22, summed over the ranks; run once"""
    for side, bound in ((1, 32), (2, 40)):
        peak = bytes_per_edge(graph500(bench, 22, (side, side)))
        yield Row(f"peak memory, scale 22, {side}x{side}", "B/edge", [peak], target=at_most(bound))


def gpu(bench: Bench) -> Iterator[Row]:
    """Graph500 at scale 24 on one GPU, against Skerry on the host's cores"""
    (node,) = bench.skerry("devices")["result"]["nodes"]
    if not any(device["gpu"] for device in node["opencl"]):
        print("gpu: left out, since there is no OpenCL GPU", file=sys.stderr)
        return
    runs = bench.in_turn({d: partial(graph500, bench, 24, (1, 1), d) for d in ("gpu", "cpu")})
    rates = {device: [rate_of(report).gteps for report in runs[device]] for device in runs}
    name = runs["gpu"][0]["plan"]["device_name"]
    bound = 600 if "H200" in name else 400 if "H100" in name else None
    yield Row(f"Kronecker 24, {name}", "GTEPS", rates["gpu"],
              target=at_least(bound) if bound else None)
    yield Row(f"Kronecker 24, {bench.cores} cores of its host", "GTEPS", rates["cpu"])


BENCHMARKS: dict[str, Benchmark] = {
    "kronecker-20": kronecker_20,
    "kronecker-22": kronecker_22,
    "kronecker-gap": kronecker_gap,
    "kronecker-others": kronecker_others,
    "mesh": mesh,
    "edges-examined": edges_examined,
    "memory": memory,
    "gpu": gpu,
}
