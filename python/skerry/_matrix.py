"""Sparse matrices, with their operators."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any, Unpack

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arrays import agreed_type, checked_sparse, network_of, plain, stored_type, types_of
from ._options import Options, chosen, placing, settings_of
from ._ranks import Comm, Ranks, alone, collective, ranks_of

_SEMIRINGS = ["plus-times", "min-plus", "max-min", "min-second", "or-and"]
_TYPES_OF_VALUES = {"integer": np.int64, "complex": np.complex128}


class Matrix:
    """A sparse matrix that never changes, and stays on its device between operations.

    `Matrix(a)` copies any sparse array of SciPy's, or the adjacency of a `Graph`, and adds up
    repeated entries. Its values become float32, float64, int64 or complex128, as suits them or the
    `dtype`. It is a LinearOperator to SciPy's solvers.

    Under `comm`, each rank passes its own rows, which follow those of the rank before it. Each then
    passes and gets its own part of a vector too, as `own_rows` and `own_columns` say.
    """

    __array_ufunc__ = None  # So that NumPy leaves `x @ a` to this class.
    ndim = 2

    @collective
    def __init__(self, a: Any, *, dtype: DTypeLike | None = None, comm: Comm = None,
                 **options: Unpack[Options]) -> None:
        from ._graph import Graph

        if isinstance(a, Graph):
            kept = placing(a._options)
            kept.pop("order", None)
            self._lay_out(a._ranks, a._network, dtype, kept | options)
            return
        ranks = a._ranks if isinstance(a, Matrix) else ranks_of(comm)
        a = a.to_scipy() if isinstance(a, Matrix) else a
        with ranks.together():
            a = checked_sparse(a)
        self._lay_out(ranks, network_of(ranks, a, True, False),
                      agreed_type(ranks, a.data) if dtype is None else dtype, options, a.shape[0])

    @property
    def shape(self) -> tuple[int, int]:
        """Of the whole matrix."""
        return self._description["rows"], self._description["columns"]

    @property
    def nnz(self) -> int:
        """The entries that it stores, on all ranks."""
        return int(self._description["entries"])

    @property
    def dtype(self) -> np.dtype[Any]:
        """Of its values."""
        return self._dtype

    @property
    def own_rows(self) -> range:
        """The part of `a @ x` that this rank gets, and its rows in `to_scipy`."""
        first = self._description["first_row"]
        return range(first, first + self._description["own_rows"])

    @property
    def own_columns(self) -> range:
        """The part of x that this rank passes: as `own_rows` if it is square, or an even share."""
        first = self._description["first_column"]
        return range(first, first + self._description["own_columns"])

    @cached_property
    def T(self) -> Matrix:
        """Collective at its first use. The transpose."""
        return self._transposed({})

    def to_scipy(self) -> Any:
        """Collective. This rank's rows, as a `csr_array`."""
        import scipy.sparse

        rows, columns, values = self._operand.own_entries().arrays()
        rows -= self.own_rows.start
        return scipy.sparse.csr_array((values.astype(self.dtype, copy=False), (rows, columns)),
                                      (len(self.own_rows), self.shape[1]))

    @collective
    def gather(self, root: int | None = None) -> Matrix:
        """Collective. The whole matrix in each process; with a root, the others get no rows."""
        import scipy.sparse

        mine = self.to_scipy()
        whole = scipy.sparse.vstack(self._ranks.gather(mine, root) or [mine[:0]])
        return Matrix.__new__(Matrix)._lay_out(alone(), network_of(alone(), whole, True, False),
                                               self.dtype, {})

    @collective
    def write(self, path: str | os.PathLike[str]) -> None:
        """Collective. Writes one file of Matrix Market, whole or not at all."""
        self._operand.write(os.fsencode(path))

    def matvec(self, x: Any) -> NDArray[Any]:
        """A·x, for a vector or for the columns of an array."""
        return self._times_dense(x, "plus-times", False, {})

    def rmatvec(self, x: Any) -> NDArray[Any]:
        """The same with the conjugate transpose."""
        if self.dtype.kind != "c":
            return self._times_dense(x, "plus-times", True, {})
        return self._times_dense(np.conj(x), "plus-times", True, {}).conj()

    matmat = matvec
    rmatmat = rmatvec

    def __matmul__(self, other: Any) -> Any:
        """A Matrix if the other is one or is sparse, and otherwise an array."""
        if is_sparse(other):
            return self._times_sparse(self._beside(other), "plus-times", None, False, {})
        return self.matvec(other)

    def __rmatmul__(self, other: Any) -> Any:
        if is_sparse(other):
            return self._beside(other) @ self
        return self._times_dense(np.transpose(other), "plus-times", True, {}).T

    def __add__(self, other: Any) -> Matrix:
        """With a Matrix or a sparse array. An entry stays one if its terms cancel."""
        if not is_sparse(other):
            return NotImplemented
        right = self._beside(other)
        dtype = self._common_type(right.dtype, "plus-times")
        return self._result(self._as(dtype, {}).added(right._as(dtype, {})), dtype)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Matrix:
        return self + -self._beside(other) if is_sparse(other) else NotImplemented

    def __rsub__(self, other: Any) -> Matrix:
        return -self + other if is_sparse(other) else NotImplemented

    @collective
    def __mul__(self, factor: complex) -> Matrix:
        """By a number, which all ranks give."""
        if not isinstance(factor, int | float | complex | np.number):
            return NotImplemented
        dtype = stored_type(np.result_type(self.dtype, factor))
        return self._result(self._as(dtype, {}).scaled(np.array([factor], dtype)), dtype)

    __rmul__ = __mul__

    @collective
    def __truediv__(self, divisor: complex) -> Matrix:
        return self * (1 / divisor)

    def __neg__(self) -> Matrix:
        return self * -1

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"<skerry.Matrix of {rows} x {columns} with {self.nnz} entries of {self.dtype}>"

    @property
    def _operand(self) -> _core.Operand:
        self._ranks.require_running()
        return self._laid_out

    def _lay_out(self, ranks: Ranks, network: _core.Network, dtype: DTypeLike | None,
                 options: Options, own_rows: int | None = None) -> Matrix:
        if dtype is None:
            dtype = _TYPES_OF_VALUES.get(network.describe()["values"], np.float64)
        stored = stored_type(np.dtype(dtype))
        operand = _core.matrix(network, stored.name, settings_of(placing(options)), own_rows)
        return self._take(ranks, operand, stored, chosen(options))

    def _take(self, ranks: Ranks, operand: _core.Operand, dtype: np.dtype[Any],
              options: dict[str, Any]) -> Matrix:
        self._ranks, self._laid_out, self._dtype, self._options = ranks, operand, dtype, options
        self._description = operand.describe()
        self._copies: dict[tuple[Any, ...], _core.Operand] = {}
        return self

    def _result(self, operand: _core.Operand, dtype: np.dtype[Any]) -> Matrix:
        return Matrix.__new__(Matrix)._take(self._ranks, operand, dtype, placing(self._options))

    def _settings(self, options: Options) -> _core.Settings:
        """Its own variant is one for products with vectors, and so no default of other calls."""
        return settings_of({"check": self._options.get("check"), **options})

    def _as(self, dtype: np.dtype[Any], options: Options) -> _core.Operand:
        """Itself, or a copy that it keeps if the type or the options call for one."""
        changes = {name: value for name, value in placing(chosen(options)).items()
                   if name != "check" and value != self._description.get(name)
                   and value != self._options.get(name)}
        if dtype == self.dtype and not changes:
            return self._operand
        key = (dtype, *sorted(changes.items()))
        if key not in self._copies:
            self._copies[key] = self._operand.converted(
                dtype.name, settings_of(placing(self._options) | changes))
        return self._copies[key]

    def _beside(self, other: Any) -> Matrix:
        """Another operand. Under MPI, an array of SciPy's has this rank's rows."""
        if not isinstance(other, Matrix):
            with self._ranks.together():
                other = checked_sparse(other)
            return Matrix.__new__(Matrix)._lay_out(
                self._ranks, network_of(self._ranks, other, True, False),
                agreed_type(self._ranks, other.data), {}, other.shape[0])
        if other._ranks is not self._ranks:
            raise ValueError("the matrices were made with different communicators")
        return other

    def _common_type(self, other: np.dtype[Any], semiring: str) -> np.dtype[Any]:
        if semiring not in _SEMIRINGS:
            raise ValueError(f"there is no semiring {semiring!r}; choose from {_SEMIRINGS}")
        if semiring == "or-and":
            return np.dtype(bool)
        return stored_type(np.result_type(self.dtype, other))

    def _dense(self, given: Any, part: range) -> tuple[NDArray[Any], np.dtype[Any]]:
        """Collective. A vector or an array with a row for each of `part`, and all ranks' type."""
        with self._ranks.together():
            x = np.asarray(given)
            stored_type(x.dtype)
            if x.ndim not in (1, 2) or len(x) != len(part):
                raise ValueError(f"{len(part)} values are needed for a matrix of the shape "
                                 f"{self.shape}, not an array of the shape {x.shape}")
        if len(set(self._ranks.allgather(x.shape[1:]))) > 1:
            raise ValueError("the ranks give different numbers of columns")
        return x, np.result_type(*types_of(self._ranks, x))

    def _by_column(self, x: NDArray[Any], dtype: np.dtype[Any], rows: int,
                   apply: Callable[[NDArray[Any], NDArray[Any]], object]) -> NDArray[Any]:
        with self._ranks.together():
            columns = plain(np.atleast_2d(x.T), dtype)
            results = np.zeros((len(columns), rows), dtype)
        for column, result in zip(columns, results):
            apply(column, result)
        return results.T if x.ndim == 2 else results[0]

    def _times_dense(self, given: Any, semiring: str, transposed: bool,
                     options: Options) -> NDArray[Any]:
        sides = (self.own_rows, self.own_columns)
        x, given_type = self._dense(given, sides[not transposed])
        dtype = self._common_type(given_type, semiring)
        wishes = chosen({**self._options, **options})
        operand, settings = self._as(dtype, options), settings_of(wishes)
        # The product with several columns reads the matrix once, but has no variants and no check.
        if x.ndim == 2 and x.shape[1] > 1 and not (
                transposed or wishes != placing(wishes) or wishes.get("check")):
            with self._ranks.together():
                x = plain(x, dtype)
            return operand.spmm(x, x.shape[1], semiring).reshape(-1, x.shape[1])
        return self._by_column(x, dtype, len(sides[transposed]),
                               lambda x, y: operand.spmv(settings, x, y, semiring, transposed))

    def _times_sparse(self, other: Matrix, semiring: str, mask: Matrix | None, complement: bool,
                      options: Options, output: bytes | None = None) -> Any:
        """A Matrix, or None if the product goes to a file."""
        dtype = self._common_type(other.dtype, semiring)
        left = self._as(dtype, options)
        arguments = (self._settings(options), other._as(dtype, options), semiring,
                     None if mask is None else mask._operand, complement)
        if output is not None:
            return left.stream_product(*arguments, output)
        return self._result(left.spgemm(*arguments), dtype)

    def _transposed(self, options: Options) -> Matrix:
        return self._result(self._as(self.dtype, options).transpose(self._settings(options)),
                            self.dtype)


def is_sparse(operand: Any) -> bool:
    return isinstance(operand, Matrix) or hasattr(operand, "tocsr")


def as_matrix(a: Any, options: Options) -> Matrix:
    if isinstance(a, Matrix):
        return a
    return Matrix(a, **placing(options))
