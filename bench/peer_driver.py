"""What the drivers of the other matrix libraries share.

A driver is run as `DRIVER LIBRARY OPERATION MATRIX [OPERAND...]`, and prints a JSON object with the
figures of each setting that it has tried.
"""

import ctypes
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import scipy.sparse  # type: ignore

T = TypeVar("T")
Figures = dict[str, float]
Settings = Iterable[tuple[str, Figures]]


def read_tuples(path: Path) -> tuple[Any, bool]:
    """A .skb of doubles or integers with under 2^31 rows as SciPy's COO, and whether to mirror."""
    header = np.fromfile(path, np.uint8, 80)
    rows, columns, _, tuple_bytes = (int(number) for number in header[16:48].view(np.uint64))
    count = tuple_bytes // 12
    tuples = np.fromfile(path, np.int32, 3 * count, offset=80).reshape(count, 3)
    stored_type = np.int64 if header[13] == 2 else np.float64
    values = np.fromfile(path, stored_type, count, offset=80 + tuple_bytes)
    values = values if header[13] else np.ones(count)
    entries = values.astype(np.float64, copy=False), (tuples[:, 0], tuples[:, 1])
    return scipy.sparse.coo_matrix(entries, (rows, columns)), bool(header[12])


def read_binary(path: Path) -> Any:
    """The same as CSR, mirrored and with its repeats added up."""
    tuples, is_symmetric = read_tuples(path)
    matrix = tuples.tocsr()
    if not is_symmetric:
        return matrix
    return (matrix + (scipy.sparse.tril(matrix, -1) + scipy.sparse.triu(matrix, 1)).T).tocsr()


def save(matrix: Any, path: Path) -> None:
    scipy.sparse.save_npz(path, matrix, compressed=False)


def load(path: str) -> Any:
    return scipy.sparse.load_npz(path)


class Library:
    """A C library whose functions return 0 for success. NumPy arrays pass as pointers."""

    def __init__(self, path: object) -> None:
        self.handle = ctypes.CDLL(str(path))

    def bind(self, name: str, *arguments: Any) -> Callable[[], None]:
        """A call with its arguments converted beforehand, so that the timer sees little else."""
        function = getattr(self.handle, name)
        converted = [
            a.ctypes.data_as(ctypes.c_void_p) if isinstance(a, np.ndarray) else a for a in arguments
        ]

        def call() -> None:
            if status := function(*converted):
                raise RuntimeError(f"{name} returned {status}")

        return call

    def call(self, name: str, *arguments: Any) -> None:
        self.bind(name, *arguments)()

    def make(self, name: str, *arguments: Any) -> ctypes.c_void_p:
        """Calls a function that returns a new object in its first argument."""
        made = ctypes.c_void_p()
        self.call(name, ctypes.byref(made), *arguments)
        return made


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], runs: int = 30) -> float:
    work()
    return statistics.median(seconds_of(work) for _ in range(runs))


def blocked(matrix: Any) -> Any:
    """The matrix in 3 x 3 blocks, or None if those would be far from full."""
    if matrix.shape[0] % 3 or matrix.shape[1] % 3:
        return None
    sample = matrix[:3000]
    return matrix.tobsr((3, 3)) if sample.tobsr((3, 3)).nnz < 1.3 * sample.nnz else None


def orders_of(factors: Sequence[T]) -> Iterator[tuple[str, Callable[[Callable[[T, T], T]], T]]]:
    """The ways to bracket two or three factors, each as a function of the multiplication."""
    if len(factors) == 2:
        yield "A·B", lambda times: times(factors[0], factors[1])
    else:
        yield "(A·B)·C", lambda times: times(times(factors[0], factors[1]), factors[2])
        yield "A·(B·C)", lambda times: times(factors[0], times(factors[1], factors[2]))


def lower_triangle(matrix: Any) -> Any:
    return scipy.sparse.tril(matrix, format="csr")


def serve(operations: Mapping[str, Callable[..., Settings]]) -> None:
    _, library, operation, *inputs = sys.argv
    print(json.dumps(dict(operations[operation](library, *map(load, inputs)))))
