"""The benchmarks of products of matrices, of their order, and of triangles."""

import json
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io  # type: ignore
import scipy.sparse  # type: ignore

import gap
from harness import Bench, Benchmark, Contenders, Row, Target, at_least, at_most
from matrix_contest import against_peers, compared, geometric_mean, ours, peers_on, stored
from peer_driver import save

SIDE = 64
MESH = f"mesh:{SIDE}x{SIDE}x{SIDE},points=27"
SQUARED = [
    MESH,
    "mesh:30x30x30,points=27,dof=3",
    "kronecker:scale=15,directed=1",
    "uniform:scale=18,degree=8",
]


def aggregates(bench: Bench) -> list[Path]:
    """R and P for aggregates of 2 x 2 x 2, as Matrix Market beside a file for the peers."""
    fine = np.arange(SIDE**3)
    coarse = sum(fine // SIDE**axis % SIDE // 2 * (SIDE // 2) ** axis for axis in range(3))
    p = scipy.sparse.csr_matrix((np.random.default_rng(1).random(len(fine)), (fine, coarse)))
    paths = [bench.scratch / "r.mtx", bench.scratch / "p.mtx"]
    for matrix, path in zip([p.T.tocsr(), p], paths, strict=True):
        scipy.io.mmwrite(path, matrix)
        save(matrix, path.with_suffix(".npz"))
    return paths


def product(bench: Bench, device: str, *words: object, ranks: int = 1, repeat: int = 5) -> Any:
    """On the CPU the estimate counts too, which a chain's runs include anyway."""
    run = ours(bench, "spgemm", *words, "--device", device, "--repeat", repeat, ranks=ranks)
    if device == "cpu" and run["order"] == "(A1 A2)":
        run["seconds"] += run["prepare"]
    return run


def contest(bench: Bench, device: str, each: Target | None, chained: Target) -> Iterator[Row]:
    if device == "gpu" and not peers_on(bench, device):
        return
    rows = []
    files = {spec: stored(bench, spec)[0] for spec in SQUARED}
    r, p = aggregates(bench)
    cases: dict[str, tuple[list[object], list[Path]]] = {
        f"`{spec}` squared": ([spec, spec], [path, path]) for spec, path in files.items()
    }
    cases["R·A·P"] = [r, MESH, p], [r.with_suffix(".npz"), files[MESH], p.with_suffix(".npz")]
    for what, (words, inputs) in cases.items():
        mine = partial(product, bench, device, *words)
        runs, theirs = against_peers(bench, mine, peers_on(bench, device), "spgemm", *inputs)
        rows.append(compared(what, runs, theirs, each if len(words) == 2 else chained))
        yield rows[-1]
    yield from geometric_mean(f"spgemm on the {device}", rows, at_least(1.5))


def spgemm(bench: Bench) -> Iterator[Row]:
    """products of matrices with sorted output and allocation, against MKL and GraphBLAS"""
    return contest(bench, "cpu", at_least(1), at_least(1))


def spgemm_gpu(bench: Bench) -> Iterator[Row]:
    """the same from a card's memory to the card's memory, against cuSPARSE"""
    return contest(bench, "gpu", None, at_least(1.5))


def spgemm_combblas(bench: Bench) -> Iterator[Row]:
    """time and peak memory against CombBLAS, on 1 rank and on 4"""

    def combblas(operation: str, spec: str, ranks: int) -> Any:
        launcher = bench.mpirun(ranks, max(1, bench.cores // ranks))
        text = bench.run(*launcher, bench.peers["combblas-products"], operation, spec)
        return json.loads(text.splitlines()[0])

    for spec in SQUARED if "combblas-products" in bench.peers else []:
        for ranks in (1, 4):
            contenders: Contenders = {
                f"CombBLAS, {name}": partial(combblas, operation, spec, ranks)
                for name, operation in [("plain", "spgemm"), ("buffered", "spgemm-buffered")]
            }
            mine = partial(product, bench, "cpu", spec, spec, ranks=ranks, repeat=1)
            theirs = bench.in_turn(contenders | {"Skerry": mine})
            runs = theirs.pop("Skerry")
            if ranks == 1:
                yield compared(f"`{spec}` squared", runs, theirs, at_least(8))
            peaks = {name: megabytes(figures) for name, figures in theirs.items()}
            least = min(peaks, key=peaks.__getitem__)
            what = f"`{spec}`, peak on {ranks} ranks"
            yield Row(what, "MB", megabytes(runs), least, peaks[least], at_most(0.5))


def megabytes(runs: list[Any]) -> list[float]:
    return [run["peak_bytes"] / 1e6 for run in runs]


def spgemm_memory(bench: Bench) -> Iterator[Row]:
    """the peak of the whole process, against one input and 1.5 results at 12 bytes an entry"""
    for spec in SQUARED:
        entries = bench.skerry("info", spec)["result"]["entries"]
        run = ours(bench, "spgemm", spec, spec, "--device", "cpu")
        bound = 12 * (entries + 1.5 * run["entries"]) / 1e6
        yield Row(f"`{spec}`, peak", "MB", megabytes([run]), "bound", [bound], at_most(1))


def variants_on(bench: Bench, device: str, growths: list[str]) -> Iterator[Row]:
    for spec in reversed(SQUARED):
        square = partial(product, bench, device, spec, spec, repeat=3)
        runs = bench.in_turn(
            {"two-pass": partial(square, "--variant", "two-pass")}
            | {growth: partial(square, "--growth", growth) for growth in growths}
        )
        two_pass = {"two-pass": runs.pop("two-pass")}
        for growth, mine in runs.items():
            rate = mine[0]["flops"] / 2 / mine[0]["entries"]
            what = f"`{spec}`, {rate:.3g} terms an entry, {device}, growth {growth}"
            yield compared(what, mine, two_pass, None)


def spgemm_variants(bench: Bench) -> Iterator[Row]:
    """`progressive`, with both ways of growing, against `two-pass`"""
    return variants_on(bench, "cpu", ["in-place", "copy"])


def spgemm_variants_unified(bench: Bench) -> Iterator[Row]:
    """the same on an OpenCL device that shares the host's memory"""
    return variants_on(bench, "opencl", ["in-place", "copy"])


def spgemm_variants_gpu(bench: Bench) -> Iterator[Row]:
    """the same on a card, which can only copy"""
    if peers_on(bench, "gpu"):
        yield from variants_on(bench, "gpu", ["copy"])


def triangles(bench: Bench) -> Iterator[Row]:
    """triangles of Kronecker 20, against GAP; both sides' ordering by degree counts"""
    if "gap" not in bench.peers:
        return
    spec = "kronecker:scale=20"
    graph = gap.convert(bench, spec)

    def mine() -> Any:
        run = ours(bench, "triangles", spec, "--device", "cpu")
        return {**run, "seconds": run["seconds"] + run["build"], "sum": run["triangles"]}

    sides: Contenders = {"Skerry": mine, "GAP": partial(gap.triangles, bench, graph)}
    runs = bench.in_turn(sides)
    counts = runs.pop("Skerry")
    yield compared(f"`{spec}`, with building the graph", counts, runs, at_least(1.5))
    yield Row("of which counting", "ms", [1e3 * run["run"] for run in counts])


def chain_on(bench: Bench, device: str, target: Target) -> Iterator[Row]:
    draw = random.Random(1)
    dimensions = ",".join(str(draw.randint(1, 5000)) for _ in range(4097))

    def mine() -> Any:
        run = ours(bench, "chain", "--dims", dimensions, "--device", device, "--repeat", 1)
        return {**run, "sum": run["cost"]}

    def textbook() -> Any:
        text = bench.run(*bench.mpirun(1, 1), bench.peers["loops"], "chain", dimensions)
        return json.loads(text.splitlines()[0])["loop"]

    runs = bench.in_turn({"Skerry": mine} | ({"loop": textbook} if "loops" in bench.peers else {}))
    yield compared(f"a chain of 4,096 on the {device}", runs.pop("Skerry"), runs, target)


def chain(bench: Bench) -> Iterator[Row]:
    """the order of a chain, against the textbook loop"""
    return chain_on(bench, "cpu", at_least(5))


def chain_gpu(bench: Bench) -> Iterator[Row]:
    """the same on a GPU, with its transfers, against that loop on its host"""
    if peers_on(bench, "gpu"):
        yield from chain_on(bench, "gpu", at_least(50))


BENCHMARKS: dict[str, Benchmark] = {
    "spgemm": spgemm,
    "spgemm-combblas": spgemm_combblas,
    "spgemm-memory": spgemm_memory,
    "spgemm-variants": spgemm_variants,
    "spgemm-unified": spgemm_variants_unified,
    "triangles": triangles,
    "chain": chain,
    "spgemm-gpu": spgemm_gpu,
    "spgemm-card": spgemm_variants_gpu,
    "chain-gpu": chain_gpu,
}
