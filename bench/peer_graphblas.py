"""SuiteSparse:GraphBLAS 9."""

import ctypes
from typing import Any

import numpy as np
import scipy.sparse  # type: ignore

from peer_driver import Library, Settings, median_seconds, orders_of, seconds_of, serve

Index = ctypes.c_uint64
Shaped = tuple[ctypes.c_void_p, int, int]


class GraphBlas(Library):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.call("GrB_init", 0)
        self.real = self.constant("GrB_FP64")

    def constant(self, name: str) -> ctypes.c_void_p:
        return ctypes.c_void_p.in_dll(self.handle, name)

    def matrix(self, a: Any) -> ctypes.c_void_p:
        """Kept by rows or by columns, as `a` is."""
        arrays = a.indptr.astype(np.uint64), a.indices.astype(np.uint64), a.data
        return self.make(
            "GrB_Matrix_import_FP64",
            self.real,
            *map(Index, a.shape),
            *arrays,
            *(Index(len(array)) for array in arrays),
            int(a.format == "csc")
        )

    def new_matrix(self, name: str, shape: tuple[int, int], *operands: Any) -> ctypes.c_void_p:
        """The result of an operation without a mask."""
        result = self.make("GrB_Matrix_new", self.real, *map(Index, shape))
        self.call(name, result, None, None, *operands, None)
        return result

    def entries_of(self, matrix: ctypes.c_void_p, shape: tuple[int, int]) -> Any:
        count = Index()
        self.call("GrB_Matrix_nvals", ctypes.byref(count), matrix)
        rows, columns, values = (np.zeros(count.value, kind) for kind in ("u8", "u8", "f8"))
        arrays = rows, columns, values, ctypes.byref(count)
        self.call("GrB_Matrix_extractTuples_FP64", *arrays, matrix)
        return scipy.sparse.csr_matrix((values, (rows, columns)), shape)

    def vector(self, size: int, indices: Any, values: Any) -> ctypes.c_void_p:
        vector = self.make("GrB_Vector_new", self.real, Index(size))
        self.call(
            "GrB_Vector_build_FP64",
            vector,
            indices.astype(np.uint64),
            values,
            Index(len(values)),
            self.constant("GrB_PLUS_FP64"),
        )
        return vector

    def sum_of(self, vector: ctypes.c_void_p) -> float:
        total = ctypes.c_double()
        self.call(
            "GrB_Vector_reduce_FP64",
            ctypes.byref(total),
            None,
            self.constant("GrB_PLUS_MONOID_FP64"),
            vector,
            None,
        )
        return total.value

    def product(
        self, a: ctypes.c_void_p, x: ctypes.c_void_p, rows: int, adds: bool = False
    ) -> dict[str, float]:
        """One that `adds` works in place on a full y, which spares it an allocation."""
        y = self.vector(rows, np.arange(rows if adds else 0), np.zeros(rows if adds else 0))
        multiply = self.bind(
            "GrB_mxv",
            y,
            None,
            self.constant("GrB_PLUS_FP64") if adds else None,
            self.constant("GrB_PLUS_TIMES_SEMIRING_FP64"),
            a,
            x,
            None,
        )
        multiply()
        total = self.sum_of(y)
        return {"seconds": median_seconds(multiply), "prepare": 0, "sum": total}


def spmv(library: str, a: Any) -> Settings:
    blas = GraphBlas(library)
    rows, columns = a.shape
    # Equal values would be stored as one, and spare it all reads of x.
    values = np.ones(columns)
    values[0] += 2.0**-40
    matrix, x = blas.matrix(a), blas.vector(columns, np.arange(columns), values)
    yield "by rows", blas.product(matrix, x, rows)
    yield "by rows, in place", blas.product(matrix, x, rows, adds=True)


def spmsv(library: str, a: Any, *vectors: Any) -> Settings:
    """The settings are the vectors' numbers, each with the better way to keep the matrix."""
    blas = GraphBlas(library)
    by_rows, by_columns = blas.matrix(a), blas.matrix(a.tocsc())
    for number, vector in enumerate(vectors):
        x = blas.vector(a.shape[1], vector.tocoo().row, vector.data)
        matrices = [by_columns] + ([by_rows] if 20 * vector.nnz > a.shape[1] else [])
        both = [blas.product(matrix, x, a.shape[0]) for matrix in matrices]
        yield str(number), min(both, key=lambda figures: figures["seconds"])


def transpose(library: str, a: Any) -> Settings:
    blas = GraphBlas(library)
    matrix = blas.matrix(a)
    result = blas.make("GrB_Matrix_new", blas.real, *map(Index, a.shape[::-1]))

    def run() -> None:
        blas.call("GrB_transpose", result, None, None, matrix, None)
        blas.call("GrB_Matrix_wait", result, 1)

    yield "by rows", {"seconds": median_seconds(run, 5)}


def spgemm(library: str, *factors: Any) -> Settings:
    """Waiting for the last product sorts it."""
    blas = GraphBlas(library)
    semiring = blas.constant("GrB_PLUS_TIMES_SEMIRING_FP64")
    made: list[ctypes.c_void_p] = []

    def times(a: Shaped, b: Shaped) -> Shaped:
        made.append(blas.make("GrB_Matrix_new", blas.real, Index(a[1]), Index(b[2])))
        blas.call("GrB_mxm", made[-1], None, None, semiring, a[0], b[0], None)
        return made[-1], a[1], b[2]

    for name, order in orders_of([(blas.matrix(a), a.shape[0], a.shape[1]) for a in factors]):

        def run() -> None:
            while made:
                blas.call("GrB_Matrix_free", ctypes.byref(made.pop()))
            blas.call("GrB_Matrix_wait", order(times)[0], 1)

        seconds, entries = median_seconds(run, 5), Index()
        blas.call("GrB_Matrix_nvals", ctypes.byref(entries), made[-1])
        yield name, {"seconds": seconds, "entries": entries.value}


def timed_step(blas: GraphBlas, shape: tuple[int, int], name: str, *operands: Any) -> Settings:
    """Waiting for the result sorts it."""
    entries = Index()

    def run() -> None:
        result = blas.new_matrix(name, shape, *operands)
        blas.call("GrB_Matrix_wait", result, 1)
        blas.call("GrB_Matrix_nvals", ctypes.byref(entries), result)
        blas.call("GrB_Matrix_free", ctypes.byref(result))

    yield "by rows", {"seconds": median_seconds(run, 9), "entries": entries.value}


def add(library: str, a: Any, b: Any) -> Settings:
    blas = GraphBlas(library)
    operands = blas.constant("GrB_PLUS_FP64"), blas.matrix(a), blas.matrix(b)
    return timed_step(blas, a.shape, "GrB_Matrix_eWiseAdd_BinaryOp", *operands)


def select(library: str, a: Any, threshold: Any) -> Settings:
    blas = GraphBlas(library)
    operands = blas.constant("GrB_VALUEGT_FP64"), blas.matrix(a), ctypes.c_double(threshold[0, 0])
    return timed_step(blas, a.shape, "GrB_Matrix_select_FP64", *operands)


def extract(library: str, a: Any, column: Any) -> Settings:
    blas = GraphBlas(library)
    indices = column.toarray().ravel().astype(np.uint64)
    side, shape = (indices, Index(len(indices))), (len(indices), len(indices))
    return timed_step(blas, shape, "GrB_Matrix_extract", blas.matrix(a), *side, *side)


def markov(library: str, a: Any) -> Settings:
    """The steps of examples/markov_clustering.cpp, in place where GraphBLAS allows it."""
    blas = GraphBlas(library)
    size, negligible = a.shape[0], 1e-4
    plus, largest = (blas.constant(f"GrB_{name}_MONOID_FP64") for name in ("PLUS", "MAX"))
    times = blas.constant("GrB_PLUS_TIMES_SEMIRING_FP64")
    a.data[:] = 1
    flow = blas.matrix(a)
    sums, peaks = (blas.make("GrB_Vector_new", blas.real, Index(size)) for _ in range(2))
    squares = blas.make("GrB_Matrix_new", blas.real, Index(size), Index(size))
    square = blas.constant("GrB_TIMES_FP64")
    chaos, rounds = ctypes.c_double(1), 0

    def put(name: str, result: ctypes.c_void_p, *operands: Any) -> None:
        blas.call(name, result, None, None, *operands, None)

    def sum_rows_to_one() -> None:
        put("GrB_Matrix_reduce_Monoid", sums, plus, flow)
        put("GrB_Vector_apply", sums, blas.constant("GrB_MINV_FP64"), sums)
        diagonal = blas.make("GrB_Matrix_diag", sums, ctypes.c_int64(0))
        put("GrB_mxm", flow, times, diagonal, flow)
        blas.call("GrB_Matrix_free", ctypes.byref(diagonal))

    def settle() -> None:
        nonlocal rounds
        ones = blas.vector(size, np.arange(size), np.ones(size))
        stays = blas.make("GrB_Matrix_diag", ones, ctypes.c_int64(0))
        put("GrB_Matrix_eWiseAdd_BinaryOp", flow, blas.constant("GrB_SECOND_FP64"), flow, stays)
        sum_rows_to_one()
        while chaos.value >= negligible:
            put("GrB_mxm", flow, times, flow, flow)
            at_least = blas.constant("GrB_VALUEGE_FP64")
            put("GrB_Matrix_select_FP64", flow, at_least, flow, ctypes.c_double(negligible))
            put("GrB_Matrix_eWiseMult_BinaryOp", flow, square, flow, flow)
            sum_rows_to_one()
            put("GrB_Matrix_eWiseMult_BinaryOp", squares, square, flow, flow)
            put("GrB_Matrix_reduce_Monoid", sums, plus, squares)
            put("GrB_Matrix_reduce_Monoid", peaks, largest, flow)
            put("GrB_Vector_eWiseMult_BinaryOp", sums, blas.constant("GrB_MINUS_FP64"), peaks, sums)
            blas.call("GrB_Vector_reduce_FP64", ctypes.byref(chaos), None, largest, sums, None)
            rounds += 1

    seconds = seconds_of(settle)
    ends = blas.entries_of(flow, a.shape)
    yield "by rows", {"seconds": seconds, "rounds": rounds, "sum": len(set(ends.argmax(1).flat))}


if __name__ == "__main__":
    serve(
        {"spmv": spmv, "symmetric": spmv, "spmsv": spmsv, "transpose": transpose, "spgemm": spgemm,
         "add": add, "select": select, "extract": extract, "markov": markov}
    )
