"""An iterative solve in PETSc, on the ranks that run it.

    peer_petsc.py MATRIX.npz cg|gmres|bicgstab none|jacobi|sgs|ilu

It prints the median time with the set-up, from an assembled matrix, and the iterations.
"""

import json
import statistics
import sys
import time
from typing import Any

import scipy.sparse  # type: ignore
from petsc4py import PETSc  # type: ignore

METHODS = {"cg": "cg", "gmres": "gmres", "bicgstab": "bcgs"}
# Its SOR sweeps each rank's block in both directions, and its blocks of Jacobi have ILU(0).
PRECONDITIONERS = {"none": "none", "jacobi": "jacobi", "sgs": "sor", "ilu": "bjacobi"}


def assembled(path: str) -> Any:
    whole = scipy.sparse.load_npz(path)
    first, end = PETSc.Vec().createMPI(whole.shape[0]).getOwnershipRange()
    rows = whole[first:end].sorted_indices()
    return PETSc.Mat().createAIJ(whole.shape, csr=(rows.indptr, rows.indices, rows.data))


def solve(matrix: Any, method: str, preconditioner: str) -> tuple[float, int]:
    x, b = matrix.createVecs()
    b.set(1)
    PETSc.COMM_WORLD.barrier()
    start = time.perf_counter()
    solver = PETSc.KSP().create()
    solver.setOperators(matrix)
    solver.setType(METHODS[method])
    solver.getPC().setType(PRECONDITIONERS[preconditioner])
    solver.setNormType(PETSc.KSP.NormType.UNPRECONDITIONED)
    solver.setTolerances(rtol=1e-8)
    solver.solve(b, x)
    seconds = time.perf_counter() - start
    if solver.getConvergedReason() <= 0:
        sys.exit("PETSc did not converge")
    return seconds, solver.getIterationNumber()


def main() -> None:
    matrix = assembled(sys.argv[1])
    runs = [solve(matrix, *sys.argv[2:4]) for _ in range(3)]
    if PETSc.COMM_WORLD.rank == 0:
        seconds = statistics.median(seconds for seconds, _ in runs)
        print(json.dumps({"seconds": seconds, "iterations": runs[0][1]}))


if __name__ == "__main__":
    main()
