"""The benchmarks of triangular solves."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from harness import Bench, Benchmark, Contenders, Row, Target, at_least, at_most
from matrix_contest import against_peers, compared, milliseconds, ours, stored

MESHES = ["mesh:100x100x100,points=27", "mesh:50x50x50,points=27,dof=3", "mesh:3000x3000"]
CHAIN = "mesh:4000000x1"


def solve(bench: Bench, spec: str, device: str) -> Any:
    return ours(bench, "sptrsv", spec, "--triangle", "lower", "--device", device, "--repeat", 30)


def contest(bench: Bench, device: str, peer: str, target: Target) -> Iterator[Row]:
    for spec in MESHES if peer in bench.peers else []:
        path, _ = stored(bench, spec)
        mine = partial(solve, bench, spec, device)
        runs, theirs = against_peers(bench, mine, [peer], "sptrsv", path)
        row = compared(f"`{spec}`, {runs[0]['levels']} levels", runs, theirs, target)
        yield row
        analyses = [[run["prepare"] for run in side] for side in (runs, theirs[row.peer])]
        bound = at_most(1 if device == "cpu" else 2)
        yield Row("its analysis", "s", analyses[0], row.peer, analyses[1], bound)
        if device == "gpu":
            whole = [run["upload"] + run["prepare"] for run in theirs[row.peer]]
            yield Row("the same, with the peer's upload too", "s", analyses[0], row.peer, whole)


def sptrsv(bench: Bench) -> Iterator[Row]:
    """the lower triangles of meshes against MKL, and a pure chain against a serial loop"""
    yield from contest(bench, "cpu", "mkl", at_least(1.3))

    def loop() -> Any:
        text = bench.run(*bench.mpirun(1, 1), bench.peers["loops"], "sptrsv", CHAIN)
        return json.loads(text.splitlines()[0])["loop"]

    if "loops" in bench.peers:
        sides: Contenders = {"Skerry": partial(solve, bench, CHAIN, "cpu"), "loop": loop}
        runs = bench.in_turn(sides)
        row = compared(f"`{CHAIN}`", runs.pop("Skerry"), runs, None)
        yield Row(row.what, "ms", row.ours, "loop", milliseconds(runs["loop"]), at_most(1.2))


def sptrsv_gpu(bench: Bench) -> Iterator[Row]:
    """the meshes on a GPU, against cuSPARSE"""
    return contest(bench, "gpu", "cusparse", at_least(1))


BENCHMARKS: dict[str, Benchmark] = {"sptrsv": sptrsv, "sptrsv-gpu": sptrsv_gpu}
