"""The benchmarks of products and transposition, each against the best setting of the best peer."""

import itertools
import json
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from autotune import name_of
from harness import Bench, Benchmark, Row, Target, at_least, at_most
from matrix_contest import (
    against_peers,
    compared,
    geometric_mean,
    median_of,
    milliseconds,
    ours,
    peers_on,
    stored,
)

MESHES = ["mesh:100x100x100,points=27", "mesh:50x50x50,points=27,dof=3", "mesh:3000x3000"]
GRAPHS = ["kronecker:scale=20,directed=1", "uniform:scale=20,degree=16,directed=1"]
UNSYMMETRIC = [f"{mesh},directed=1" for mesh in MESHES]
MATRICES = [*UNSYMMETRIC, *GRAPHS, "random:rows=4096,columns=9216,density=0.09"]
GPU_MATRICES = [
    "mesh:160x160x160,points=27,directed=1",
    "mesh:80x80x80,points=27,dof=3,directed=1",
    "mesh:5000x5000,directed=1",
    "kronecker:scale=22,directed=1",
    "uniform:scale=22,degree=16,directed=1",
    "random:rows=16384,columns=36864,density=0.09",
]
# As many products as MKL is told to expect.
OFTEN = ["--repeat", 30, "--products", 100000]


def contest(
    bench: Bench,
    operation: str,
    specs: Sequence[str],
    device: str,
    each: Target | None,
    mean: Target | None,
) -> Iterator[Row]:
    peers = peers_on(bench, device)
    if device == "gpu" and not peers:
        return
    words = (
        ["transpose", "--repeat", 5, "--order", "natural"]
        if operation == "transpose"
        else ["spmv", *OFTEN]
    )
    rows = []
    with ThreadPoolExecutor(bench.cores) as pool:
        files = list(pool.map(partial(stored, bench), specs))
    for spec, (path, _) in zip(specs, files, strict=True):
        run = partial(ours, bench, *words, spec, "--device", device)
        mine, theirs = against_peers(bench, run, peers, operation, path)
        rows.append(compared(f"`{spec}`", mine, theirs, each))
        yield rows[-1]
        if operation != "transpose":
            yield Row("its preparation with trials", "s", [run["prepare"] for run in mine])
    if mean:
        yield from geometric_mean(f"{operation} on the {device}", rows, mean)


def spmv(bench: Bench) -> Iterator[Row]:
    """products with a dense vector, against MKL and GraphBLAS"""
    return contest(bench, "spmv", MATRICES, "cpu", at_least(1), at_least(1.3))


def spmv_symmetric(bench: Bench) -> Iterator[Row]:
    """the same on symmetric meshes, where MKL may keep one triangle"""
    return contest(bench, "symmetric", MESHES, "cpu", at_least(1.4), None)


def spmv_combblas(bench: Bench) -> Iterator[Row]:
    """the same against CombBLAS"""

    def combblas(spec: str) -> Any:
        text = bench.run(
            *bench.mpirun(1, bench.cores), bench.peers["combblas-products"], "spmv", spec
        )
        return json.loads(text.splitlines()[0])["DCSC"]

    for spec in MATRICES if "combblas-products" in bench.peers else []:
        mine = partial(ours, bench, "spmv", spec, *OFTEN, "--device", "cpu")
        runs = bench.in_turn({"Skerry": mine, "CombBLAS": partial(combblas, spec)})
        yield compared(f"`{spec}`", runs.pop("Skerry"), runs, None)


def spmv_gpu(bench: Bench) -> Iterator[Row]:
    """products with a dense vector on a GPU, against cuSPARSE"""
    return contest(bench, "spmv", GPU_MATRICES, "gpu", at_least(1), at_least(1.25))


def spmv_hundred_gpu(bench: Bench) -> Iterator[Row]:
    """100 products on a GPU with their preparation, against cuSPARSE with its upload"""
    specs = GPU_MATRICES if "cusparse" in bench.peers else []
    with ThreadPoolExecutor(bench.cores) as pool:
        files = list(pool.map(partial(stored, bench), specs))

    # Both start from plain CSR on the host, so whatever building takes beyond that counts too.
    def mine(spec: str) -> Any:
        plain = ours(bench, "spmv", spec, "--device", "cpu", "--order", "natural")
        run = ours(bench, "spmv", spec, "--device", "gpu", "--repeat", 100)
        more = max(run["build"] - plain["build"], 0)
        return {**run, "seconds": more + run["prepare"] + 100 * run["seconds"]}

    for spec, (path, _) in zip(specs, files, strict=True):
        runs, theirs = against_peers(bench, partial(mine, spec), ["cusparse"], "spmv-csr", path)
        for run in itertools.chain(*theirs.values()):
            run["seconds"] = run["upload"] + run["prepare"] + 100 * run["seconds"]
        yield compared(f"`{spec}`", runs, theirs, at_least(1))


def transpose(bench: Bench) -> Iterator[Row]:
    """transposition with its allocation, against MKL and GraphBLAS"""
    return contest(bench, "transpose", MATRICES, "cpu", at_least(2), None)


def transpose_gpu(bench: Bench) -> Iterator[Row]:
    """transposition from the card's memory to the card's memory, against cuSPARSE"""
    return contest(bench, "transpose", GPU_MATRICES, "gpu", at_least(1.2), None)


def spmv_ranks(bench: Bench) -> Iterator[Row]:
    """a rank for each core against a thread for each, on the meshes"""
    for spec in UNSYMMETRIC:
        product = partial(ours, bench, "spmv", spec, *OFTEN, "--device", "cpu")
        runs = bench.in_turn({"ranks": partial(product, ranks=bench.cores), "threads": product})
        yield Row(
            f"`{spec}`, {bench.cores} ranks",
            "ms",
            milliseconds(runs["ranks"]),
            "threads",
            milliseconds(runs["threads"]),
            at_most(1.15),
        )


def regret_on(bench: Bench, specs: Sequence[str], device: str) -> Iterator[Row]:
    """The plan that `auto` ends with is timed in one sweep with all the others."""
    fixed = ["--device", device, "--threads", bench.cores, "--grid", "1x1"]
    rows = []
    for spec in specs:
        runs = bench.in_turn(
            {
                "auto": partial(bench.skerry, "spmv", spec, *OFTEN, *fixed),
                "sweep": partial(
                    bench.skerry, "plan", "spmv", spec, "--measure", "--repeat", 15, *fixed
                ),
            }
        )
        sweeps = [
            {
                name_of(plan): 1e3 * plan["measured_seconds"]
                for plan in report["result"]["candidates"]
            }
            for report in runs["sweep"]
        ]
        chosen = [
            sweep[name_of(report["plan"])]
            for sweep, report in zip(sweeps, runs["auto"], strict=True)
        ]
        best = min(sweeps[0], key=partial(median_of, sweeps))
        print(spec, {name: round(time, 3) for name, time in sweeps[0].items()}, file=sys.stderr)
        rows.append(
            Row(
                f"`{spec}`, auto ({name_of(runs['auto'][0]['plan'])})",
                "ms",
                chosen,
                best,
                [sweep[best] for sweep in sweeps],
            )
        )
        yield rows[-1]
    yield from geometric_mean(f"regret on the {device}", rows, at_most(1.10))


def spmv_regret(bench: Bench) -> Iterator[Row]:
    """`auto` against the best variant and order"""
    return regret_on(bench, MATRICES, "cpu")


def spmv_regret_gpu(bench: Bench) -> Iterator[Row]:
    """the same on a GPU"""
    return regret_on(bench, GPU_MATRICES if "cusparse" in bench.peers else [], "gpu")


BENCHMARKS: dict[str, Benchmark] = {
    "spmv": spmv,
    "spmv-symmetric": spmv_symmetric,
    "spmv-combblas": spmv_combblas,
    "spmv-ranks": spmv_ranks,
    "spmv-regret": spmv_regret,
    "transpose": transpose,
    "spmv-gpu": spmv_gpu,
    "spmv-hundred-gpu": spmv_hundred_gpu,
    "spmv-regret-gpu": spmv_regret_gpu,
    "transpose-gpu": transpose_gpu,
}
