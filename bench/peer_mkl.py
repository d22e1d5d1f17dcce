"""Intel MKL's inspector-executor interface."""

import ctypes
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse  # type: ignore

from peer_driver import (
    Figures,
    Library,
    Settings,
    blocked,
    median_seconds,
    lower_triangle,
    orders_of,
    seconds_of,
    serve,
)

PLAIN, TRANSPOSED = 10, 11
GENERAL, SYMMETRIC, TRIANGULAR = 20, 21, 23
LOWER, UPPER = 40, 41
NON_UNIT = 50
ROW_MAJOR = 101


class Description(ctypes.Structure):
    _fields_ = [("type", ctypes.c_int), ("mode", ctypes.c_int), ("diagonal", ctypes.c_int)]


def handle_of(mkl: Library, a: Any) -> ctypes.c_void_p:
    arrays = a.indptr, a.indptr[1:], a.indices, a.data
    if a.format == "csr":
        return mkl.make("mkl_sparse_d_create_csr", 0, *a.shape, *arrays)
    return mkl.make("mkl_sparse_d_create_bsr", 0, ROW_MAJOR, *(n // 3 for n in a.shape), 3, *arrays)


def product(mkl: Library, a: Any, description: Description, optimized: bool) -> Figures:
    handle = handle_of(mkl, a)
    prepare = 0.0
    if optimized:
        mkl.call("mkl_sparse_set_mv_hint", handle, PLAIN, description, 100000)
        prepare = seconds_of(mkl.bind("mkl_sparse_optimize", handle))
    x, y = np.ones(a.shape[1]), np.ones(a.shape[0])
    one, zero = ctypes.c_double(1), ctypes.c_double(0)
    seconds = median_seconds(
        mkl.bind("mkl_sparse_d_mv", PLAIN, one, handle, description, x, zero, y)
    )
    mkl.call("mkl_sparse_destroy", handle)
    return {"seconds": seconds, "prepare": prepare, "sum": y.sum()}


def layouts(a: Any, symmetric: bool) -> Iterator[tuple[str, Any, Description]]:
    yield "CSR", a, Description(GENERAL, LOWER, NON_UNIT)
    if (blocks := blocked(a)) is not None:
        yield "BSR", blocks, Description(GENERAL, LOWER, NON_UNIT)
    for name, mode, cut in [
        ("lower", LOWER, scipy.sparse.tril),
        ("upper", UPPER, scipy.sparse.triu),
    ]:
        if symmetric:
            yield f"symmetric, {name}", cut(a, format="csr"), Description(SYMMETRIC, mode, NON_UNIT)


def spmv(library: str, a: Any, symmetric: bool = False) -> Settings:
    mkl = Library(library)
    for name, layout, description in layouts(a, symmetric):
        yield name, product(mkl, layout, description, False)
        yield f"{name}, optimized", product(mkl, layout, description, True)


def aligned_ones(rows: int, width: int) -> Any:
    """Doubles that start on a cache line, as MKL asks for."""
    room = np.ones(rows * width + 8)
    return room[-room.ctypes.data % 64 // 8 :][: rows * width].reshape(rows, width)


def spmm(library: str, a: Any, count: Any) -> Settings:
    mkl = Library(library)
    width = int(count[0, 0])
    description = Description(GENERAL, LOWER, NON_UNIT)
    x, y = aligned_ones(a.shape[1], width), aligned_ones(a.shape[0], width)
    for optimized in (False, True):
        handle = handle_of(mkl, a)
        if optimized:
            mkl.call("mkl_sparse_set_mm_hint", handle, PLAIN, description, ROW_MAJOR, width, 100000)
            mkl.call("mkl_sparse_optimize", handle)
        left = PLAIN, ctypes.c_double(1), handle, description, ROW_MAJOR, x, width, width
        run = mkl.bind("mkl_sparse_d_mm", *left, ctypes.c_double(0), y, width)
        figures = {"seconds": median_seconds(run, 5), "sum": y[:, -1].sum()}
        yield "CSR" + ", optimized" * optimized, figures
        mkl.call("mkl_sparse_destroy", handle)


def transpose(library: str, a: Any) -> Settings:
    mkl = Library(library)
    handle, result = handle_of(mkl, a), ctypes.c_void_p()

    def run() -> None:
        if result:
            mkl.call("mkl_sparse_destroy", result)
        mkl.call("mkl_sparse_convert_csr", handle, TRANSPOSED, ctypes.byref(result))

    yield "CSR", {"seconds": median_seconds(run, 5)}


def entries_of(mkl: Library, handle: ctypes.c_void_p) -> int:
    base, rows, columns = (ctypes.c_int() for _ in range(3))
    starts, ends, indices, values = (ctypes.POINTER(ctypes.c_int)() for _ in range(4))
    outputs = base, rows, columns, starts, ends, indices, values
    mkl.call("mkl_sparse_d_export_csr", handle, *map(ctypes.byref, outputs))
    return int(ends[rows.value - 1])


def spgemm(library: str, *factors: Any) -> Settings:
    """Only the last product is sorted."""
    mkl = Library(library)
    made: list[ctypes.c_void_p] = []

    def times(a: ctypes.c_void_p, b: ctypes.c_void_p) -> ctypes.c_void_p:
        made.append(ctypes.c_void_p())
        mkl.call("mkl_sparse_spmm", PLAIN, a, b, ctypes.byref(made[-1]))
        return made[-1]

    for name, order in orders_of([handle_of(mkl, a) for a in factors]):

        def run() -> None:
            while made:
                mkl.call("mkl_sparse_destroy", made.pop())
            mkl.call("mkl_sparse_order", order(times))

        yield name, {"seconds": median_seconds(run, 5), "entries": entries_of(mkl, made[-1])}


def sptrsv(library: str, a: Any) -> Settings:
    mkl = Library(library)
    description = Description(TRIANGULAR, LOWER, NON_UNIT)
    b, x = np.ones(a.shape[0]), np.zeros(a.shape[0])
    for name, layout in [("CSR", lower_triangle(a)), ("BSR", blocked(lower_triangle(a)))]:
        for optimized in [False, True] if layout is not None else []:
            handle, prepare = handle_of(mkl, layout), 0.0
            if optimized:
                mkl.call("mkl_sparse_set_sv_hint", handle, PLAIN, description, 100000)
                prepare = seconds_of(mkl.bind("mkl_sparse_optimize", handle))
            operands = PLAIN, ctypes.c_double(1), handle, description, b, x
            seconds = median_seconds(mkl.bind("mkl_sparse_d_trsv", *operands))
            figures = {"seconds": seconds, "prepare": prepare, "sum": x.sum()}
            yield name + ", optimized" * optimized, figures
            mkl.call("mkl_sparse_destroy", handle)


if __name__ == "__main__":
    serve(
        {
            "spmv": spmv,
            "symmetric": partial(spmv, symmetric=True),
            "spmm": spmm,
            "transpose": transpose,
            "spgemm": spgemm,
            "sptrsv": sptrsv,
        }
    )
