"""NVIDIA's cuSPARSE. Its operands stay on the card, and each run is waited for."""

import contextlib
import ctypes
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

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

Size = ctypes.c_int64
INT32, REAL32, REAL64, ROW_MAJOR, SLICE = 2, 0, 1, 2, 32
TO_DEVICE, TO_HOST = 1, 2
Shaped = tuple[ctypes.c_void_p, int, int]


class Card:
    def __init__(self, folder: str) -> None:
        self.runtime = Library(max(Path(folder).glob("libcudart.so*")))
        self.sparse = Library(max(Path(folder).glob("libcusparse.so*")))
        self.handle = self.sparse.make("cusparseCreate")
        self.wait = self.runtime.bind("cudaDeviceSynchronize")
        self.uploading = 0.0

    def room(self, size: int) -> ctypes.c_void_p:
        return self.runtime.make("cudaMalloc", Size(max(size, 8)))

    def upload(self, *arrays: Any) -> Iterator[ctypes.c_void_p]:
        for array in arrays:
            start = time.perf_counter()
            copy = self.room(array.nbytes)
            self.runtime.call("cudaMemcpy", copy, array, Size(array.nbytes), TO_DEVICE)
            self.uploading += time.perf_counter() - start
            yield copy

    def figures(self, seconds: float, prepare: float, result: Any) -> Figures:
        """With the uploads since the last such."""
        upload, self.uploading = self.uploading, 0.0
        return {"seconds": seconds, "prepare": prepare, "upload": upload, "sum": result.sum()}

    def csr(self, a: Any) -> ctypes.c_void_p:
        arrays = self.upload(a.indptr, a.indices, a.data)
        sizes = *map(Size, a.shape), Size(a.nnz)
        real = REAL32 if a.dtype == np.float32 else REAL64
        return self.sparse.make("cusparseCreateCsr", *sizes, *arrays, INT32, INT32, 0, real)

    def waited(self, call: Callable[[], None]) -> Callable[[], None]:
        def both() -> None:
            call()
            self.wait()

        return both

    def product(self, matrix: ctypes.c_void_p, shape: tuple[int, int], algorithm: int) -> Figures:
        result = np.zeros(shape[0])
        x, y = self.upload(np.ones(shape[1]), result)
        vectors = [
            self.sparse.make("cusparseCreateDnVec", Size(size), values, REAL64)
            for size, values in [(shape[1], x), (shape[0], y)]
        ]
        operands = (
            self.handle,
            0,
            np.ones(1),
            matrix,
            vectors[0],
            np.zeros(1),
            vectors[1],
            REAL64,
            algorithm,
        )
        size = Size()
        self.sparse.call("cusparseSpMV_bufferSize", *operands, ctypes.byref(size))
        buffer = self.room(size.value)
        prepare = seconds_of(
            self.waited(self.sparse.bind("cusparseSpMV_preprocess", *operands, buffer))
        )
        seconds = median_seconds(self.waited(self.sparse.bind("cusparseSpMV", *operands, buffer)))
        self.runtime.call("cudaMemcpy", result, y, Size(result.nbytes), TO_HOST)
        return self.figures(seconds, prepare, result)


def sliced(a: Any) -> Any:
    """The offsets, columns and values of sliced ELLPACK, or None if it would be mostly padding."""
    lengths = np.diff(a.indptr)
    widths = np.maximum.reduceat(lengths, np.arange(0, len(lengths), SLICE))
    offsets = np.concatenate([[0], np.cumsum(widths, dtype=np.int64) * SLICE])
    if offsets[-1] > 1.8 * a.nnz:
        return None
    rows = np.arange(len(lengths))
    firsts = offsets[rows // SLICE] + rows % SLICE - SLICE * a.indptr[:-1].astype(np.int64)
    places = np.repeat(firsts, lengths) + SLICE * np.arange(a.nnz)
    columns, values = np.full(offsets[-1], -1, np.int32), np.zeros(offsets[-1])
    columns[places], values[places] = a.indices, a.data
    return offsets.astype(np.int32), columns, values


def spmv_csr(folder: str, a: Any) -> Settings:
    """The other formats would first have to be made on the host."""
    card = Card(folder)
    for algorithm in (1, 2):
        yield f"CSR, algorithm {algorithm}", card.product(card.csr(a), a.shape, algorithm + 1)


def spmv(folder: str, a: Any) -> Settings:
    yield from spmv_csr(folder, a)
    card = Card(folder)
    sizes = [*map(Size, a.shape), Size(a.nnz)]
    types = INT32, INT32, 0, REAL64
    if (slices := sliced(a)) is not None:
        matrix = card.sparse.make(
            "cusparseCreateSlicedEll",
            *sizes,
            Size(len(slices[1])),
            Size(SLICE),
            *card.upload(*slices),
            *types,
        )
        yield "sliced ELLPACK", card.product(matrix, a.shape, 5)
    if (b := blocked(a)) is not None:
        sizes = [Size(n) for n in (a.shape[0] // 3, a.shape[1] // 3, len(b.indices), 3, 3)]
        matrix = card.sparse.make(
            "cusparseCreateBsr",
            *sizes,
            *card.upload(b.indptr, b.indices, b.data),
            *types,
            ROW_MAJOR,
        )
        yield "BSR", card.product(matrix, a.shape, 6)


def spmm(folder: str, a: Any, count: Any) -> Settings:
    """In single precision, with the dense matrices by rows."""
    card = Card(folder)
    width = int(count[0, 0])
    result = np.zeros((a.shape[0], width), np.float32)
    x, y = card.upload(np.ones((a.shape[1], width), np.float32), result)
    dense = [
        card.sparse.make("cusparseCreateDnMat", *map(Size, (rows, width, width)), at, REAL32, 2)
        for rows, at in [(a.shape[1], x), (a.shape[0], y)]
    ]
    one, zero = np.ones(1, np.float32), np.zeros(1, np.float32)
    for number, algorithm in [(1, 4), (2, 6), (3, 12)]:
        matrix, size = card.csr(a.astype(np.float32)), Size()
        operands = card.handle, 0, 0, one, matrix, dense[0], zero, dense[1], REAL32, algorithm
        card.sparse.call("cusparseSpMM_bufferSize", *operands, ctypes.byref(size))
        buffer = card.room(size.value)
        card.sparse.call("cusparseSpMM_preprocess", *operands, buffer)
        run = card.waited(card.sparse.bind("cusparseSpMM", *operands, buffer))
        seconds = median_seconds(run, 9)
        card.runtime.call("cudaMemcpy", result, y, Size(result.nbytes), TO_HOST)
        yield f"algorithm {number}", {"seconds": seconds, "sum": result[:, -1].sum(dtype=float)}


def transpose(folder: str, a: Any) -> Settings:
    card = Card(folder)
    result = card.room(8 * a.nnz), card.room(4 * a.shape[1] + 4), card.room(4 * a.nnz)
    operands = (
        card.handle,
        *a.shape,
        a.nnz,
        *card.upload(a.data, a.indptr, a.indices),
        *result,
        REAL64,
        1,
        0,
        1,
    )
    size = Size()
    card.sparse.call("cusparseCsr2cscEx2_bufferSize", *operands, ctypes.byref(size))
    run = card.sparse.bind("cusparseCsr2cscEx2", *operands, card.room(size.value))
    yield "csr2csc", {"seconds": median_seconds(card.waited(run), 10)}


class Multiplier:
    """Allocates each result, and keeps the buffers for its work from run to run."""

    def __init__(self, card: Card, algorithm: int) -> None:
        self.card, self.algorithm = card, algorithm
        self.buffers: dict[str, tuple[int, ctypes.c_void_p]] = {}
        self.results: list[ctypes.c_void_p] = []
        self.entries = Size()

    def buffer(self, name: str, size: int) -> ctypes.c_void_p:
        if name not in self.buffers or self.buffers[name][0] < size:
            if name in self.buffers:
                self.card.runtime.call("cudaFree", self.buffers.pop(name)[1])
            self.buffers[name] = size, self.card.room(size)
        return self.buffers[name][1]

    def free(self, buffers_too: bool = False) -> None:
        while buffers_too and self.buffers:
            self.results.append(self.buffers.popitem()[1][1])
        while self.results:
            self.card.runtime.call("cudaFree", self.results.pop())

    def times(self, a: Shaped, b: Shaped) -> Shaped:
        card, sparse = self.card, self.card.sparse
        offsets = card.room(4 * a[1] + 4)
        shape = Size(a[1]), Size(b[2]), Size(0)
        c = sparse.make("cusparseCreateCsr", *shape, offsets, None, None, INT32, INT32, 0, REAL64)
        state = sparse.make("cusparseSpGEMM_createDescr")
        operands = card.handle, 0, 0, np.ones(1), a[0], b[0], np.zeros(1), c, REAL64
        call = [*operands, self.algorithm, state]
        size, needed = Size(), Size()

        def in_two_calls(name: str, before: list[Any], after: list[Any]) -> None:
            sparse.call(name, *call, *before, ctypes.byref(size), None, *(None for _ in after))
            buffer = self.buffer(name, size.value)
            sparse.call(name, *call, *before, ctypes.byref(size), buffer, *after)

        in_two_calls("cusparseSpGEMM_workEstimation", [], [])
        if self.algorithm == 0:
            in_two_calls("cusparseSpGEMM_compute", [], [])
        else:
            chunk = ctypes.c_float(0.2)
            in_two_calls("cusparseSpGEMM_estimateMemory", [chunk], [ctypes.byref(needed)])
            buffer = self.buffer("cusparseSpGEMM_compute", needed.value)
            sparse.call("cusparseSpGEMM_compute", *call, ctypes.byref(needed), buffer)
        sparse.call("cusparseSpMatGetSize", c, *map(ctypes.byref, (size, needed, self.entries)))
        arrays = offsets, card.room(4 * self.entries.value), card.room(8 * self.entries.value)
        self.results += arrays
        sparse.call("cusparseCsrSetPointers", c, *arrays)
        sparse.call("cusparseSpGEMM_copy", *call)
        sparse.call("cusparseSpGEMM_destroyDescr", state)
        return c, a[1], b[2]


def spgemm(folder: str, *factors: Any) -> Settings:
    """An algorithm that lacks the resources is left out."""
    card = Card(folder)
    for name, order in orders_of([(card.csr(a), a.shape[0], a.shape[1]) for a in factors]):
        for number, algorithm in [(1, 0), (2, 4), (3, 5)]:
            multiplier = Multiplier(card, algorithm)

            def run() -> None:
                multiplier.free()
                order(multiplier.times)

            with contextlib.suppress(RuntimeError):
                seconds = median_seconds(card.waited(run), 5)
                figures = {"seconds": seconds, "entries": multiplier.entries.value}
                yield f"{name}, algorithm {number}", figures
            multiplier.free(buffers_too=True)


def sptrsv(folder: str, a: Any) -> Settings:
    """Lower with a stored diagonal is what a new matrix is taken to be."""
    card = Card(folder)
    result = np.zeros(a.shape[0])
    b, x = card.upload(np.ones(len(result)), result)
    vectors = [
        card.sparse.make("cusparseCreateDnVec", Size(len(result)), v, REAL64) for v in (b, x)
    ]
    state = card.sparse.make("cusparseSpSV_createDescr")
    operands = card.handle, 0, np.ones(1), card.csr(lower_triangle(a)), *vectors, REAL64, 0, state
    size = Size()
    card.sparse.call("cusparseSpSV_bufferSize", *operands, ctypes.byref(size))
    analyse = card.sparse.bind("cusparseSpSV_analysis", *operands, card.room(size.value))
    prepare = seconds_of(card.waited(analyse))
    seconds = median_seconds(card.waited(card.sparse.bind("cusparseSpSV_solve", *operands)))
    card.runtime.call("cudaMemcpy", result, x, Size(result.nbytes), TO_HOST)
    yield "SpSV", card.figures(seconds, prepare, result)


if __name__ == "__main__":
    serve({"spmv": spmv, "spmv-csr": spmv_csr, "transpose": transpose, "spgemm": spgemm,
           "spmm": spmm, "sptrsv": sptrsv})
