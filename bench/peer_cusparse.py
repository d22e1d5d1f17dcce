"""NVIDIA's cuSPARSE. Its operands stay on the card, and each run is waited for."""

import ctypes
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from peer_driver import Figures, Library, Settings, blocked, median_seconds, seconds_of, serve

Size = ctypes.c_int64
INT32, REAL64, ROW_MAJOR, SLICE = 2, 1, 2, 32
TO_DEVICE, TO_HOST = 1, 2


class Card:
    def __init__(self, folder: str) -> None:
        self.runtime = Library(max(Path(folder).glob("libcudart.so*")))
        self.sparse = Library(max(Path(folder).glob("libcusparse.so*")))
        self.handle = self.sparse.make("cusparseCreate")
        self.wait = self.runtime.bind("cudaDeviceSynchronize")

    def room(self, size: int) -> ctypes.c_void_p:
        return self.runtime.make("cudaMalloc", Size(max(size, 8)))

    def upload(self, *arrays: Any) -> Iterator[ctypes.c_void_p]:
        for array in arrays:
            copy = self.room(array.nbytes)
            self.runtime.call("cudaMemcpy", copy, array, Size(array.nbytes), TO_DEVICE)
            yield copy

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
        return {"seconds": seconds, "prepare": prepare, "sum": result.sum()}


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


def spmv(folder: str, a: Any) -> Settings:
    card = Card(folder)
    sizes = [*map(Size, a.shape), Size(a.nnz)]
    types = INT32, INT32, 0, REAL64
    arrays = list(card.upload(a.indptr, a.indices, a.data))
    for algorithm in (1, 2):
        matrix = card.sparse.make("cusparseCreateCsr", *sizes, *arrays, *types)
        yield f"CSR, algorithm {algorithm}", card.product(matrix, a.shape, algorithm + 1)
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


if __name__ == "__main__":
    serve({"spmv": spmv, "transpose": transpose})
