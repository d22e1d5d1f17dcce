"""The benchmarks of iterative solves."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io  # type: ignore
import scipy.sparse  # type: ignore

from harness import Bench, Benchmark, Row, at_least, at_most
from matrix_contest import geometric_mean, milliseconds, ours, stored
from peer_driver import save

PEERS = {"petsc": "the folder that has petsc4py"}
# A mesh and the strength of its flow.
SYSTEMS = {
    ("mesh:80x80x80,points=7", 0.0): [("cg", "jacobi"), ("cg", "sgs"), ("cg", "ilu")],
    ("mesh:50x50x50,points=27", 0.0): [("cg", "jacobi"), ("cg", "ilu")],
    ("mesh:80x80x80,points=7", 0.25): [("gmres", "ilu"), ("bicgstab", "jacobi")],
}


def diffusion(bench: Bench, spec: str, flow: float) -> tuple[Path, Path]:
    """Poisson's equation on a mesh, with convection, in a file for Skerry and one for PETSc. The
    generator's own values are so dominant that a solve would take a dozen iterations."""
    packed, _ = stored(bench, spec)
    cells = scipy.sparse.load_npz(packed).tocoo()
    cells.data = -1 + flow * np.sign(cells.col - cells.row)
    cells.data[cells.row == cells.col] = np.bincount(cells.row).max() - 1
    save(cells.tocsr(), packed)
    text = packed.with_suffix(".mtx")
    scipy.io.mmwrite(str(text), cells, symmetry="general", precision=3)
    return text, packed


def in_skerry(bench: Bench, path: Path, method: str, preconditioner: str, ranks: int) -> Any:
    run = ours(bench, "solve", path, "--variant", method, "--preconditioner", preconditioner,
               "--device", "cpu", ranks=ranks)
    return run | {"seconds": run["run"] + run["prepare"]}


def in_petsc(bench: Bench, *words: object) -> Any:
    driver = Path(__file__).parent / "peer_petsc.py"
    text = bench.run(*bench.mpirun(bench.cores, 1), sys.executable, "-B", driver, *words,
                     env={"PYTHONPATH": str(bench.peers["petsc"])})
    return json.loads(text.splitlines()[0])


def solve(bench: Bench) -> Iterator[Row]:
    """solves on 3D meshes with their set-up, as threads and as ranks, against PETSc's ranks"""
    rows: dict[str, list[Row]] = {"threads": [], "ranks": []}
    for (spec, flow), methods in SYSTEMS.items() if "petsc" in bench.peers else []:
        text, packed = diffusion(bench, spec, flow)
        for method in methods:
            runs = bench.in_turn({
                "threads": partial(in_skerry, bench, text, *method, 1),
                "ranks": partial(in_skerry, bench, text, *method, bench.cores),
                "PETSc": partial(in_petsc, bench, packed, *method),
            })
            for way, found in rows.items():
                counts = f"{runs[way][0]['iterations']} and {runs['PETSc'][0]['iterations']}"
                found.append(Row(f"`{spec}`, {', '.join(method)}, as {way}; {counts} iterations",
                                 "ms", milliseconds(runs[way]), "PETSc",
                                 milliseconds(runs["PETSc"]), speedup=True))
                yield found[-1]
    for way, found in rows.items():
        yield from geometric_mean(f"as {way}", found, at_least(1.5))


def solve_gpu(bench: Bench) -> Iterator[Row]:
    """an iteration of conjugate gradients on a GPU, for 160³ with 7 points"""
    text, _ = diffusion(bench, "mesh:160x160x160,points=7", 0)
    for preconditioner, target in (("none", at_most(0.2)), ("jacobi", None)):
        runs = [ours(bench, "solve", text, "--preconditioner", preconditioner, "--device", "gpu",
                     "--repeat", 5) for _ in range(bench.rounds)]
        each = [1e3 * run["seconds"] / run["iterations"] for run in runs]
        yield Row(f"an iteration with the preconditioner {preconditioner}", "ms", each,
                  target=target)


BENCHMARKS: dict[str, Benchmark] = {"solve": solve, "solve-gpu": solve_gpu}
