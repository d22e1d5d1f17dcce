"""The benchmarks of reading files, which have just been written and lie in the page cache."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from harness import Bench, Benchmark, Row, at_least, at_most, require

PEERS = {"scipy": "a virtual environment that has the current SciPy"}
KRONECKER = "kronecker:scale=19,directed=1"

MMREAD = """
import sys, time, scipy.io
start = time.perf_counter()
matrix = scipy.io.mmread(sys.argv[1])
print(time.perf_counter() - start, matrix.tocsr().nnz)
"""

# Wraps each rank, since Skerry reports only the sum of their peaks.
NOTE_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
sys.stdout.write(f"peak {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}\\n")
"""


def generated(bench: Bench, spec: str, name: str) -> Path:
    bench.skerry("generate", spec, "--output", bench.scratch / name)
    return bench.scratch / name


def rewritten(source: Path, name: str, awk_program: str) -> Path:
    path = source.with_name(name)
    with path.open("w") as output:
        subprocess.run(["awk", awk_program, source], stdout=output, check=True)
    return path


def megabytes(path: Path) -> float:
    return path.stat().st_size / 1e6


def read(bench: Bench, path: Path) -> tuple[float, int]:
    """The rate in MB/s from the file's name to numbered entries in memory, and their count."""
    report = bench.skerry("info", path)
    return megabytes(path) / report["seconds"]["read"], report["result"]["entries"]


def mmread(bench: Bench, path: Path) -> tuple[float, int]:
    python = bench.peers["scipy"] / "bin/python"
    seconds, entries = bench.run(python, "-c", MMREAD, path).split()[:2]
    return megabytes(path) / float(seconds), int(entries)


def rates_of(runs: dict[str, list[tuple[float, int]]]) -> dict[str, list[float]]:
    counts = {entries for results in runs.values() for _, entries in results}
    require(len(counts) == 1, f"the counts of entries differ: {runs}")
    return {name: [rate for rate, _ in results] for name, results in runs.items()}


def matrix_market(bench: Bench) -> Iterator[Row]:
    """Matrix Market text, beside SciPy's mmread."""
    real = generated(bench, KRONECKER, "real.mtx")
    drop_values = 'NR == 1 {sub("real", "pattern")} NR <= 2 {print; next} {print $1, $2}'
    for path in (real, rewritten(real, "pattern.mtx", drop_values)):
        contenders = {"Skerry": partial(read, bench, path)}
        if "scipy" in bench.peers:
            contenders["SciPy"] = partial(mmread, bench, path)
        rates = rates_of(bench.in_turn(contenders))
        what = f"read {path.stem} Matrix Market, {megabytes(path):.0f} MB"
        yield Row(what, "MB/s", rates["Skerry"], target=at_least(500))
        yield Row(what, "MB/s", rates["Skerry"], "SciPy", rates.get("SciPy", ()), at_least(1))


def edge_lists(bench: Bench) -> Iterator[Row]:
    """One graph as four kinds of edge list, the numbering of its vertices included."""
    weighted = generated(bench, KRONECKER, "weighted.tsv")
    widen = '{print $1 "00314159265", $2 "00314159265"}'
    name = 'BEGIN {print "from,to"} {print "user" $1 ",user" $2}'
    paths = {
        "weighted edge list": weighted,
        "plain edge list": rewritten(weighted, "plain.txt", "{print $1, $2}"),
        "edge list of scattered 64-bit ids": rewritten(weighted, "wide.txt", widen),
        "edge list of names": rewritten(weighted, "names.csv", name),
    }
    contenders = {what: partial(read, bench, path) for what, path in paths.items()}
    for what, rates in rates_of(bench.in_turn(contenders)).items():
        yield Row(f"read {what}, {megabytes(paths[what]):.0f} MB", "MB/s", rates,
                  target=at_least(500))


def plain_read(path: Path, keep: bool) -> float:
    """The rate of reading a file into new memory, or else over and over into one small buffer."""
    start = time.perf_counter()
    buffer = np.empty(path.stat().st_size if keep else 1 << 20, np.uint8)
    with path.open("rb", buffering=0) as file:
        while file.readinto(buffer.data):
            pass
    return megabytes(path) / (time.perf_counter() - start)


def binary(bench: Bench) -> Iterator[Row]:
    """A .skb, with its checksums and indices checked, beside plain reads of the same file."""
    path = generated(bench, "kronecker:scale=20", "a.skb")
    contenders: dict[str, Callable[[], float]] = {
        "Skerry": lambda: read(bench, path)[0],
        "a read into memory": partial(plain_read, path, True),
        "a read that keeps nothing": partial(plain_read, path, False),
    }
    rates = bench.in_turn(contenders)
    ours = rates.pop("Skerry")
    for peer, theirs in rates.items():
        yield Row(f"read .skb, {megabytes(path):.0f} MB", "MB/s", ours, peer, theirs, at_least(0.5))


def largest_peak(bench: Bench, ranks: int, *words: object) -> float:
    launcher = [*bench.mpirun(ranks, 1), sys.executable, "-c", NOTE_PEAK]
    lines = bench.run(*launcher, bench.skerry_program, *words).splitlines()
    peaks = [int(line.split()[1]) for line in lines if line.startswith("peak ")]
    require(len(peaks) == ranks, "a rank did not report its memory")
    return max(peaks) / 1024


def read_scaling(bench: Bench) -> Iterator[Row]:
    """Time and memory at ten times the input, and memory on four ranks."""
    small = generated(bench, "mesh:1000x400", "small.tsv")
    large = generated(bench, "mesh:1000x4000", "large.tsv")
    reports: dict[str, list[Any]] = bench.in_turn(
        {path.stem: partial(bench.skerry, "info", path) for path in (large, small)}
    )
    seconds = {name: [run["seconds"]["read"] for run in runs] for name, runs in reports.items()}
    peaks = {name: [run["peak_bytes"] / 2**20 for run in runs] for name, runs in reports.items()}
    what = f"edge list of {megabytes(large):.0f} MB"
    tenth = "a tenth of the mesh"
    yield Row(f"{what}, time to read", "s", seconds["large"], tenth, seconds["small"], at_most(13))
    yield Row(f"{what}, peak of info", "MiB", peaks["large"], tenth, peaks["small"], at_most(11))

    for words in (["info", large], ["convert", large, "--output", bench.scratch / "a.skb"]):
        peaks = bench.in_turn({"4 ranks": partial(largest_peak, bench, 4, *words),
                               "1 rank": partial(largest_peak, bench, 1, *words)})
        yield Row(f"{what}, largest peak of 4 ranks in {words[0]}", "MiB", peaks["4 ranks"],
                  "1 rank", peaks["1 rank"], at_most(0.4))


BENCHMARKS: dict[str, Benchmark] = {
    "matrix-market": matrix_market,
    "edge-lists": edge_lists,
    "binary": binary,
    "read-scaling": read_scaling,
}
