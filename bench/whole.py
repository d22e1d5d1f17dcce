"""The benchmarks of whole jobs: everything that a user waits for, and not the kernel alone."""

import json
import lzma
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from harness import Bench, Benchmark, Row, at_least, at_most, require
from hybrid import has_gpu
from matrix_contest import geometric_mean
from operators import real_graphs
from peer_driver import median_seconds, read_tuples
from real_graphs import central_vertex

PEERS = {"from-arrays": "the program of the CMake target from_arrays"}
KERNELS = ["bfs", "sssp", "components"]
HERE = Path(__file__).parent


def waited(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def command(bench: Bench, *words: object) -> tuple[float, Any]:
    """Without a launcher, and timed from outside."""
    return waited(partial(bench.report, bench.skerry_program, *words))


def against_scipy(bench: Bench, what: str, *sides: Callable[[], tuple[float, int]]) -> Row:
    mine, theirs = bench.in_turn(dict(zip(["Skerry", "SciPy"], sides, strict=True))).values()
    require(mine[0][1] == theirs[0][1], f"{what}: SciPy differs")
    ours, peers = ([1e3 * seconds for seconds, _ in side] for side in (mine, theirs))
    return Row(what, "ms", ours, "SciPy", peers, at_least(1), speedup=True)


def scipy_script(bench: Bench) -> list[object]:
    return [bench.peers["scipy"] / "bin/python", "-B", HERE / "peer_scipy.py"]


def timed_within(bench: Bench, *words: object) -> tuple[float, int]:
    found = json.loads(bench.run(*words))
    return found["seconds"], found["sum"]


def from_arrays(bench: Bench) -> Iterator[Row]:
    """from arrays in memory to one answer, against SciPy's `tocsr` and `csgraph`"""
    rows = []
    for stored in real_graphs(bench) if {"from-arrays", "scipy"} <= bench.peers.keys() else []:
        tuples, is_symmetric = read_tuples(stored)
        source, arrays = central_vertex(tuples, is_symmetric), stored.with_suffix(".npz")
        np.savez(arrays, row=tuples.row, col=tuples.col, data=tuples.data, shape=tuples.shape,
                 is_directed=not is_symmetric)
        for kernel in KERNELS:
            mine = partial(timed_within, bench, bench.peers["from-arrays"], kernel, stored, source)
            theirs = partial(timed_within, bench, *scipy_script(bench), kernel, arrays, source)
            rows.append(against_scipy(bench, f"{kernel}, {stored.stem}", mine, theirs))
            yield rows[-1]
    yield from geometric_mean("from arrays", rows, at_least(2))


def file_in_skerry(bench: Bench, kernel: str, graph: Path, source: int) -> tuple[float, int]:
    start = [] if kernel == "components" else ["--source", source + 1]
    seconds, report = command(bench, kernel, graph, *start, "--output", bench.scratch / "ours.tsv")
    return seconds, report["result"]["components" if kernel == "components" else "reached"]


def file_in_scipy(bench: Bench, kernel: str, graph: Path, source: int) -> tuple[float, int]:
    words = *scipy_script(bench), kernel, graph, source, bench.scratch / "theirs.tsv"
    seconds, text = waited(partial(bench.run, *words))
    return seconds, int(text)


def from_files(bench: Bench) -> Iterator[Row]:
    """the whole command from a Matrix Market file to a table, against a SciPy script"""
    rows = []
    for stored in real_graphs(bench) if "scipy" in bench.peers else []:
        source, graph = central_vertex(*read_tuples(stored)), stored.with_suffix(".mtx")
        packed = bench.peers["graphs"] / f"{graph.name}.xz"
        graph.write_bytes(lzma.decompress(packed.read_bytes()))
        for kernel in KERNELS:
            jobs = (partial(side, bench, kernel, graph, source)
                    for side in (file_in_skerry, file_in_scipy))
            rows.append(against_scipy(bench, f"{kernel}, {stored.stem}", *jobs))
            yield rows[-1]
    yield from geometric_mean("from files", rows, at_least(5))


def start(bench: Bench) -> Iterator[Row]:
    """`--version`, and a search of a tiny file"""
    search = ["bfs", str(HERE.parent / "examples/ferries.tsv"), "--source", "Harbour"]
    for what, words, bound in [("`--version`", ["--version"], 20), ("a tiny `bfs`", search, 100)]:
        job = partial(median_seconds, partial(bench.run, bench.skerry_program, *words), 9)
        times = bench.in_turn({what: job})[what]
        yield Row(what, "ms", [1e3 * seconds for seconds in times], target=at_most(bound))


def graph500_runs(bench: Bench, scale: int, device: str) -> tuple[list[float], list[Any]]:
    job = partial(command, bench, "graph500", "--scale", scale, "--device", device)
    runs = bench.in_turn({f"scale {scale}": job})[f"scale {scale}"]
    return [seconds for seconds, _ in runs], [report for _, report in runs]


def graph500_whole(bench: Bench) -> Iterator[Row]:
    """the whole of Graph500 at scale 20, and its construction at 22"""
    yield Row("scale 20, in all", "s", graph500_runs(bench, 20, "cpu")[0], target=at_most(3.3))
    reports = graph500_runs(bench, 22, "cpu")[1]
    yield Row("scale 22, construction", "s", [report["seconds"]["build"] for report in reports],
              target=at_most(3))
    yield Row("its peak", "MB", [report["peak_bytes"] / 1e6 for report in reports])


def graph500_whole_gpu(bench: Bench) -> Iterator[Row]:
    """the same at scale 24 on a GPU, and the speed within those validated runs"""
    if not has_gpu(bench):
        return
    times, reports = graph500_runs(bench, 24, "gpu")
    yield Row("scale 24, in all", "s", times, target=at_most(10))
    yield Row("its construction", "s", [report["seconds"]["build"] for report in reports],
              target=at_most(0.5))
    speeds = [report["result"]["bfs"]["harmonic_mean_teps"] / 1e9 for report in reports]
    yield Row("its searches", "GTEPS", speeds, target=at_least(600))


def device_regret(bench: Bench) -> Iterator[Row]:
    """`auto` against the better of the CPU and the GPU, in whole time"""
    specs = [f"kronecker:scale={scale}" for scale in (6, 13, 19, 23)] + ["mesh:7000x7000"]
    jobs = [[kernel, spec, *more] for spec in specs
            for kernel, *more in [["bfs", "--source", "1"], ["pagerank"]]]
    for words in jobs if has_gpu(bench) else []:
        runs = bench.in_turn({device: partial(command, bench, *words, "--device", device)
                              for device in ("auto", "cpu", "gpu")})
        chosen = runs["auto"][0][1]["plan"]["device"]
        times = {device: [seconds for seconds, _ in side] for device, side in runs.items()}
        best = min("cpu", "gpu", key=lambda device: float(np.median(times[device])))
        yield Row(f"{words[0]}, `{words[1]}` ({chosen})", "s", times["auto"], best, times[best],
                  at_most(1.2))


BENCHMARKS: dict[str, Benchmark] = {
    "from-arrays": from_arrays,
    "from-files": from_files,
    "start": start,
    "graph500-whole": graph500_whole,
    "graph500-whole-gpu": graph500_whole_gpu,
    "device-regret": device_regret,
}
