"""A CSR array that serves one search, and so is not worth a Graph with a copy of its edges."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import checked_sparse, index_arrays, plain, without_repeats
from ._graph import Graph, as_graph
from ._ids import Ids
from ._options import Options, settings_of
from ._ranks import alone

# These may need the edges once more, or both ways.
_NEED_A_GRAPH = {"check", "runs", "variant"}


class Borrowed:
    """It runs an algorithm as a Graph does."""

    def __init__(self, a: Any, needs_weights: bool) -> None:
        weights = plain(a.data, np.dtype(np.float64)) if needs_weights else None
        offsets, targets = index_arrays(a.indptr, a.indices)
        self._rows = _core.BorrowedRows(alone().context, offsets, targets, weights)
        self._ids = Ids(alone(), a.shape[0])

    def _run(self, algorithm: Callable[..., _core.Findings], options: Options,
             *arguments: Any) -> _core.Findings:
        return algorithm(self._rows, settings_of(options), *arguments)


Searched: TypeAlias = Graph | Borrowed


def _are_doubles(values: NDArray[Any]) -> bool:
    """Whether they can be turned into those exactly."""
    if values.dtype.kind in "iu" and values.itemsize > 4:
        return bool(-2**53 <= values.min(initial=0) and values.max(initial=0) <= 2**53)
    return bool(np.can_cast(values.dtype, np.float64))


def for_one_search(a: Any, options: Options, needs_weights: bool) -> Searched:
    if getattr(a, "format", None) == "csr" and not options.keys() & _NEED_A_GRAPH:
        a = without_repeats(checked_sparse(a)) if needs_weights else checked_sparse(a)
        is_square = a.shape[0] == a.shape[1] == len(a.indptr) - 1
        if is_square and (not needs_weights or len(a.data) == len(a.indices)
                          and _are_doubles(a.data)):
            return Borrowed(a, needs_weights)
    return as_graph(a, needs_weights)
