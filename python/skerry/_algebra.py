"""Products and solves. Each takes a Matrix, or whatever `Matrix(a)` takes."""

import os
from collections.abc import Iterable
from typing import Any, Literal, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import as_column
from ._files import PathLike
from ._matrix import Matrix, as_matrix, is_sparse
from ._options import Options, settings_of, whole
from ._ranks import Comm, collective, ranks_of


@collective
def spmv(a: Matrix | Any, x: Any, *, transpose: bool = False, semiring: str = "plus-times",
         **options: Unpack[Options]) -> Any:
    """A·x or Aᵀ·x: an array for a vector or the columns of an array, and a Matrix for a sparse x.

    The semiring is "plus-times", "min-plus", "max-min", "min-second" or "or-and". A row without
    entries gives its zero, such as inf.
    """
    a = as_matrix(a, options)
    if is_sparse(x):
        with a._ranks.together():
            column = as_column(x) if x.ndim == 1 else x
        return spgemm(a.T if transpose else a, column, semiring=semiring, **options)
    return a._times_dense(x, semiring, bool(transpose), options)


@overload
def spgemm(a: Matrix | Any, b: Matrix | Any, *more: Matrix | Any, semiring: str = ...,
           mask: Matrix | Any = ..., complement: bool = ..., output: None = ...,
           **options: Unpack[Options]) -> Matrix: ...
@overload
def spgemm(a: Matrix | Any, b: Matrix | Any, *more: Matrix | Any, semiring: str = ...,
           mask: Matrix | Any = ..., complement: bool = ..., output: PathLike,
           **options: Unpack[Options]) -> None: ...
@collective
def spgemm(a: Matrix | Any, b: Matrix | Any, *more: Matrix | Any, semiring: str = "plus-times",
           mask: Matrix | Any = None, complement: bool = False, output: PathLike | None = None,
           **options: Unpack[Options]) -> Matrix | None:
    """Multiplies matrices over a semiring of `spmv`'s, in the order that has the fewest terms.

    The product keeps the entries that the mask has too, or with `complement` those that it has not.
    With an `output`, it is streamed to that file of Matrix Market, and need not fit the memory.
    """
    first = as_matrix(a, options)
    first._ranks.agree({"the number of factors": 2 + len(more), "having a mask": mask is not None})
    if complement and mask is None:
        raise TypeError("complement is for a mask")
    runs = dict(enumerate([first, *map(first._beside, (b, *more))]))  # By their first factors.
    kept = None if mask is None else first._beside(mask)
    for start, split, _ in _core.order_factors([(*run.shape, run.nnz) for run in runs.values()]):
        right = runs.pop(split + 1)
        is_last = len(runs) == 1
        runs[start] = runs[start]._times_sparse(
            right, semiring, kept if is_last else None, is_last and bool(complement), options,
            os.fsencode(output) if is_last and output is not None else None)
    return runs[0]


@collective
def transpose(a: Matrix | Any, **options: Unpack[Options]) -> Matrix:
    """Aᵀ, as `a.T` is. Complex values are not conjugated."""
    return as_matrix(a, options)._transposed(options)


def _dividing_type(a: Matrix, sides: np.dtype[Any]) -> np.dtype[Any]:
    dtype = a._common_type(sides, "plus-times")
    return np.dtype(np.float64) if dtype.kind == "i" else dtype


@collective
def sptrsv(a: Matrix | Any, b: Any, triangle: Literal["lower", "upper"] = "lower", *,
           unit_diagonal: bool = False, **options: Unpack[Options]) -> NDArray[Any]:
    """Solves with one triangle of a square matrix, for a vector or the columns of an array.

    A Matrix keeps the analysis for the next call. `unit_diagonal` takes each pivot to be 1.
    """
    if triangle not in ("lower", "upper"):
        raise ValueError(f"the triangle is 'lower' or 'upper', not {triangle!r}")
    a = as_matrix(a, options)
    sides, given_type = a._dense(b, a.own_rows)
    dtype = _dividing_type(a, given_type)
    operand, settings = a._as(dtype, options), a._settings(options)
    return a._by_column(sides, dtype, len(sides), lambda b, x: operand.sptrsv(
        settings, b, x, triangle == "lower", bool(unit_diagonal)))


class LinearSolver:
    """A system that is prepared once, for many right-hand sides. Its keywords are `solve`'s.

    `report` has the last solve's `iterations`, true `residual`, `variant` and `preconditioner`.
    """

    @collective
    def __init__(self, a: Matrix | Any, *, tolerance: float | None = None,
                 preconditioner: str = "auto", max_iterations: int = 10_000,
                 restart: int | None = None, **options: Unpack[Options]) -> None:
        if restart is not None and options.setdefault("variant", "gmres") != "gmres":
            raise TypeError("restart is for the variant gmres")
        self._a, self._options = as_matrix(a, options), options
        self._choices = (None if preconditioner == "auto" else preconditioner, tolerance,
                         whole("max_iterations", max_iterations, 1),
                         30 if restart is None else whole("restart", restart, 1, 10_000))
        self._solvers: dict[np.dtype[Any], _core.Solver] = {}
        self.report: dict[str, Any] = {}

    def solve(self, b: Any) -> NDArray[Any]:
        """The x with A·x = b, for a vector or the columns of an array."""
        a = self._a
        sides, given_type = a._dense(b, a.own_rows)
        dtype = _dividing_type(a, given_type)
        if dtype not in self._solvers:
            self._solvers[dtype] = a._as(dtype, self._options).solver(a._settings(self._options),
                                                                      *self._choices)
        return a._by_column(sides, dtype, len(sides),
                            lambda b, x: self.report.update(self._solvers[dtype].solve(b, x)))


@collective
def solve(a: Matrix | Any, b: Any, *, tolerance: float | None = None, preconditioner: str = "auto",
          max_iterations: int = 10_000, restart: int | None = None,
          **options: Unpack[Options]) -> NDArray[Any]:
    """Iterates to the x with ‖b − A·x‖ ≤ tolerance·‖b‖, or else raises a ConvergenceError.

    The tolerance is 1e-8 by default, and 1e-4 in single precision. The variants are "cg", "gmres"
    and "bicgstab", and the preconditioners "none", "jacobi", "sgs" and "ilu". GMRES starts afresh
    after `restart` iterations, 30 by default.
    """
    return LinearSolver(a, tolerance=tolerance, preconditioner=preconditioner,
                        max_iterations=max_iterations, restart=restart, **options).solve(b)


@collective
def chain(dims: Iterable[int], *, comm: Comm = None, **options: Unpack[Options]) -> tuple[int, str]:
    """The fewest multiplications for a chain of dense matrices, and the order that has them.

    Matrix k has the shape (dims[k], dims[k + 1]).
    """
    ranks = ranks_of(comm)
    with ranks.together():
        sizes = [whole("each of dims", size, 0, 2**48) for size in dims]
    ranks.agree({"dims": sizes})
    return _core.chain(ranks.context, settings_of(options), sizes)
