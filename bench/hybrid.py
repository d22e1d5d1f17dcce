"""The CPU and a GPU together, against each of them alone."""

import statistics
from collections.abc import Iterator
from functools import partial

from harness import MANY_RUNS, Bench, Benchmark, Row, Target, at_least, at_most, require

TAILED = "kronecker:scale=24,tail=30x1000"
SKEWED, ROADS, SMALL = "kronecker:scale=21", "mesh:1000x1000", "kronecker:scale=13"
ANSWERS = ["reached", "depth", "components", "colors", "size", "entries"]


def jobs_on(bench: Bench, spec: str, factor: str) -> Iterator[list[object]]:
    for command in ("bfs", "sssp"):
        yield [command, spec, "--source", source_of(bench, spec)]
    yield ["pagerank", spec, "--unweighted", "--iterations", 10]
    for command in ("components", "color", "mis", "spmv"):
        yield [command, spec]
    yield ["spgemm", factor, factor]


def source_of(bench: Bench, spec: str) -> str:
    """`plan` ends with a command line, whose source has edges."""
    words = bench.skerry("plan", "bfs", spec, "--device", "cpu")["result"]["mpirun"].split()
    return str(words[words.index("--source") + 1])


def has_gpu(bench: Bench) -> bool:
    nodes = bench.skerry("devices")["result"]["nodes"]
    return any(device["gpu"] for device in nodes[0]["opencl"])


def contest(bench: Bench, words: list[object], target: Target) -> Row:
    """The ratio is the hybrid's speed-up if the target is one to reach, and else its time."""
    job = partial(bench.skerry, *words, "--repeat", 9, *MANY_RUNS, "--device")
    runs = bench.in_turn({device: partial(job, device) for device in ("hybrid", "cpu", "gpu")})
    answers = {str([one["result"].get(key) for key in ANSWERS]) for s in runs.values() for one in s}
    require(len(answers) == 1, f"the devices disagree on {words}: {answers}")
    times = {name: [1e3 * one["seconds"]["run"] for one in side] for name, side in runs.items()}
    medians: dict[str, float] = {name: statistics.median(times[name]) for name in ("cpu", "gpu")}
    better, worse = sorted(medians, key=medians.__getitem__)
    peer = f"({worse}: {medians[worse]:.3g}) {better}"
    return Row(f"{words[0]}, `{words[1]}`", "ms", times["hybrid"], peer, times[better], target,
               speedup=target.at_least)


def hybrid(bench: Bench) -> Iterator[Row]:
    """eight kernels on three inputs, against the better of the CPU and a GPU"""
    if not has_gpu(bench):
        return
    bench.skerry("tune")
    for spec, factor in [(SKEWED, "kronecker:scale=15"), (ROADS, ROADS), (SMALL, "mesh:60x60")]:
        for words in jobs_on(bench, spec, factor):
            yield contest(bench, words, at_most(1.1))


def hybrid_tail(bench: Bench) -> Iterator[Row]:
    """searches with wide levels and thin ones, against the same"""
    if not has_gpu(bench):
        return
    bench.skerry("tune")
    source = source_of(bench, TAILED)
    for command in ("bfs", "sssp"):
        yield contest(bench, [command, TAILED, "--source", source], at_least(1.2))


def hybrid_copies(bench: Bench) -> Iterator[Row]:
    """the bytes that a hybrid copies when it must share everything, on unified memory"""
    for words in jobs_on(bench, "kronecker:scale=16", "kronecker:scale=11"):
        splits = words[0] in ("spmv", "pagerank", "spgemm")
        forced = ["--cpu-share", 0.5] if splits else ["--turn-length", 1]
        plan = bench.skerry(*words, *forced, "--check")["plan"]
        shares = plan["hybrid"]
        require(shares["cpu_steps"] > 0 and shares["device_steps"] > 0, "one processor did it all")
        yield Row(f"{words[0]} on {plan['device_name']}", "bytes", [shares["bytes_copied"]],
                  target=at_most(0))


BENCHMARKS: dict[str, Benchmark] = {
    "hybrid": hybrid,
    "hybrid-tail": hybrid_tail,
    "hybrid-copies": hybrid_copies,
}
