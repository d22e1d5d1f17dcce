"""Between the arrays of NumPy or SciPy and the library's tuples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._ranks import Ranks


def stored_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The one of the library's types in which values of this type are computed."""
    if dtype.kind not in "biufc":
        raise TypeError(f"values are numbers, but these are of the type {dtype}")
    if dtype.kind == "f":
        return np.dtype(np.float32 if dtype.itemsize <= 4 else np.float64)
    return np.dtype(np.complex128 if dtype.kind == "c" else np.int64)


def plain(values: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Contiguous, aligned and of that type, which takes a copy only if it is not."""
    if values.size == 0:
        return np.empty(values.shape, dtype)
    if dtype.kind == "i" and values.dtype.kind == "u" and values.max(initial=0) >= 2**63:
        raise OverflowError(f"the value {values.max()} overflows a signed integer of 64 bits")
    return np.require(values, dtype, ["C", "A"])


def types_of(ranks: Ranks, values: NDArray[Any]) -> list[np.dtype[Any]]:
    """Collective. Of the ranks that have values, if any has: an empty array's is an accident."""
    kinds = ranks.allgather((values.dtype, values.size))
    return [dtype for dtype, size in kinds if size] or [dtype for dtype, _ in kinds]


def agreed_type(ranks: Ranks, values: NDArray[Any]) -> np.dtype[Any]:
    """Collective. The stored type that suits the values of all ranks."""
    return stored_type(np.result_type(*map(stored_type, types_of(ranks, values))))


def tuple_values(ranks: Ranks, values: NDArray[Any] | None) -> NDArray[Any] | None:
    """Collective. Tuples keep their reals in double precision."""
    if len(set(ranks.allgather(values is None))) > 1:
        raise ValueError("some ranks give weights and others do not")
    if values is None:
        return None
    dtype = agreed_type(ranks, values)
    with ranks.together():
        return plain(values, np.dtype(np.float64) if dtype.kind == "f" else dtype)


def index_arrays(*arrays: NDArray[Any]) -> list[NDArray[Any]]:
    width = np.int32 if all(array.dtype == np.int32 for array in arrays) else np.int64
    return [plain(array, np.dtype(width)) for array in arrays]


def checked_sparse(a: Any) -> Any:
    """In a format whose arrays the library takes, and checks. SciPy would trust them."""
    import scipy.sparse

    if isinstance(a, np.ndarray):
        a = scipy.sparse.csr_array(a)
    if not scipy.sparse.issparse(a):
        raise TypeError(f"a sparse array of SciPy's is needed, not {type(a).__name__}")
    if a.ndim != 2:
        raise ValueError(f"a matrix has two dimensions, not the shape {a.shape}")
    if a.format in ("csr", "csc", "coo"):
        return a
    # SciPy's conversions write past their arrays if these do not fit.
    if a.format == "bsr":
        a.check_format()
    elif a.format == "lil":
        if len(a.rows) != a.shape[0] or list(map(len, a.rows)) != list(map(len, a.data)):
            raise ValueError(f"each of the {a.shape[0]} rows needs as many values as columns")
    elif a.format == "dia":
        if a.data.ndim != 2 or a.offsets.shape != a.data.shape[:1]:
            raise ValueError("each of the offsets needs one row of values")
        within = (a.offsets > -a.shape[0]) & (a.offsets < a.shape[1])
        a = scipy.sparse.dia_array((a.data[within], a.offsets[within]), a.shape)
    return a.tocoo()


def _require_offsets(a: Any) -> None:
    """Of a CSR or CSC array, before anything follows them."""
    offsets, entries = a.indptr, len(a.indices)
    lines = 1 if a.ndim == 1 else a.shape[a.format == "csc"]
    if offsets.shape != (lines + 1,) or offsets[0] != 0 or offsets[-1] != entries or np.any(
            offsets[1:] < offsets[:-1]):
        raise ValueError(f"the {lines + 1} offsets must rise from 0 to the {entries} entries")


def as_column(x: Any) -> Any:
    """A sparse array of one dimension, as one of two."""
    if x.format == "csr":
        _require_offsets(x)
    return x.reshape((-1, 1))


def _coordinates(a: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    if a.format == "coo":
        return a.row, a.col
    _require_offsets(a)
    major = np.repeat(np.arange(len(a.indptr) - 1), np.diff(a.indptr))
    return (major, a.indices) if a.format == "csr" else (a.indices, major)


def without_repeats(a: Any) -> Any:
    """A `checked_sparse` array itself if it is canonical, or else a copy with their sums."""
    import scipy.sparse

    if a.format != "coo":
        _require_offsets(a)
    if a.has_canonical_format:
        return a
    coordinates = _coordinates(a)
    for indices, size in zip(coordinates, a.shape):
        if len(indices) and not 0 <= indices.min() <= indices.max() < size:
            raise ValueError(f"an entry lies outside the shape {a.shape}")

    def sums_of(values: NDArray[Any]) -> Any:
        return scipy.sparse.coo_array((values, coordinates), a.shape).tocsr()

    if a.dtype.kind not in "iu":
        return sums_of(a.data)
    sums = sums_of(plain(a.data, np.dtype(np.int64)))
    # A sum that has wrapped around is 2**64 away from that of the doubles.
    if sums.nnz < a.nnz and np.any(abs(sums_of(a.data.astype(float)).data - sums.data) > 2**63):
        raise OverflowError("a sum of repeated entries overflows a signed integer of 64 bits")
    return sums


def network_of(ranks: Ranks, a: Any, has_values: bool, undirected: bool) -> _core.Network:
    """Collective. Each rank has some rows, `checked_sparse`, after those of the rank before."""
    shapes = ranks.allgather((a.shape, a.format == "csr"))
    if len({columns for (_, columns), _ in shapes}) > 1:
        raise ValueError(f"the ranks' rows differ in length: {[shape for shape, _ in shapes]}")
    heights = [rows for (rows, _), _ in shapes]
    values = tuple_values(ranks, a.data if has_values else None)
    if all(is_csr for _, is_csr in shapes):
        offsets, columns = index_arrays(a.indptr, a.indices)
        return _core.from_csr(ranks.context, a.shape[1], offsets, columns, values, undirected)
    with ranks.together():
        rows, columns = _coordinates(a)
        if first := sum(heights[:ranks.rank]):
            rows = rows + np.int64(first)
        rows, columns = index_arrays(rows, columns)
    return _core.from_triples(ranks.context, sum(heights), a.shape[1], rows, columns, values,
                              undirected)
