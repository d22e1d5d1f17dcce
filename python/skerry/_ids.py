"""The user's ids of vertices, and the indices from 0 by which the library knows them.

Index i stands for the i-th smallest id. Each rank has the ids of a range of indices. Arrow is
imported where it is needed, since that takes longer than all the rest of the package.
"""

from __future__ import annotations

import operator
from bisect import bisect_left
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._ranks import Ranks

Id: TypeAlias = int | str | np.integer[Any]
Indices: TypeAlias = NDArray[np.int64]
# A range, an array of NumPy's or one of Arrow's.
Labels: TypeAlias = Any

_SAMPLE = 64


def _missing(vertex: object) -> KeyError:
    return KeyError(f"there is no vertex {vertex!r}")


def as_id(vertex: Any) -> int | str:
    try:
        return vertex if isinstance(vertex, str) else operator.index(vertex)
    except TypeError:
        raise TypeError(f"a vertex is an integer or a string, not {vertex!r}") from None


def as_array(labels: Labels) -> NDArray[Any]:
    """Where there is no vertex, it has None among names and -1 among numbers."""
    if isinstance(labels, range):
        return np.arange(labels.start, labels.stop, labels.step)
    if isinstance(labels, np.ndarray):
        return labels
    if labels.null_count and labels.type != "large_string":
        labels = labels.fill_null(-1 if labels.type == "int64" else 2**64 - 1)
    return np.asarray(labels.to_numpy(zero_copy_only=False))


def for_pandas(labels: Labels) -> Any:
    """Names stay in Arrow's memory, if pandas can keep them there."""
    if isinstance(labels, range):
        return labels
    is_names = not isinstance(labels, np.ndarray) and labels.type == "large_string"
    return labels.to_pandas().array if is_names else as_array(labels)


def with_nulls(labels: Labels) -> Any:
    """For pandas, with a null where there is no vertex, since any integer may be an id."""
    import pandas

    if isinstance(labels, np.ndarray):
        return pandas.arrays.IntegerArray(labels, labels < 0)
    if labels.type == "large_string":
        return for_pandas(labels)
    return pandas.arrays.IntegerArray(as_array(labels), as_array(labels.is_null()))


class Ids:
    """The ids 0, 1, ..., which are the indices themselves. Every method is collective."""

    def __init__(self, ranks: Ranks, size: int) -> None:
        self.ranks = ranks
        self.size = size

    def index(self, vertex: Id) -> int:
        """Of a vertex that all ranks name."""
        known = as_id(vertex)
        if isinstance(known, str) or not 0 <= known < self.size:
            raise _missing(known)
        return known

    def indices(self, vertices: Any) -> Indices:
        """Of the vertices that this rank names."""
        from ._columns import id_column

        with self.ranks.together():
            ids = np.asarray(id_column("vertices", vertices).to_numpy())
            strays = ids if ids.dtype == object else ids[(ids < 0) | (ids >= self.size)]
            if len(strays):
                raise _missing(strays[:1].tolist()[0])
        return np.require(ids, np.int64, ["C", "A"])

    def labels(self, indices: Indices | range) -> Labels:
        """The ids of the indices that this rank names, of which -1 stands for no vertex."""
        return indices

    def whole(self, root: int | None, alone: Ranks) -> Ids:
        """All of them, for a single process."""
        return Ids(alone, self.size if root in (None, self.ranks.rank) else 0)


class ListedIds(Ids):
    """Any integers or strings. `own` ascends, and follows that of the rank before."""

    def __init__(self, ranks: Ranks, own: Labels) -> None:
        import pyarrow as pa

        if isinstance(own, np.ndarray | list):
            own = pa.array(own, pa.large_string() if isinstance(own, list) else None)
        self.own = own
        self._starts = np.cumsum([0, *ranks.allgather(len(own))])
        self.first = int(self._starts[ranks.rank])
        super().__init__(ranks, int(self._starts[-1]))

    def index(self, vertex: Id) -> int:
        known, found = as_id(vertex), -1
        if isinstance(known, str) == (self.own.type == "large_string"):
            at = _place_in(self.own, known)
            if at < len(self.own) and self.own[at].as_py() == known:
                found = self.first + at
        found = max(self.ranks.allgather(found))
        if found < 0:
            raise _missing(known)
        return found

    def indices(self, vertices: Any) -> Indices:
        import pyarrow.compute as pc

        from ._columns import id_column

        with self.ranks.together():
            column = id_column("vertices", vertices)
            if len(column) and (column.type == "large_string") != (self.own.type == "large_string"):
                raise _missing(column[0].as_py())
            wanted, (codes,) = _sorted_codes(self.ranks, [column.cast(self.own.type)])
        firsts = self.ranks.allgather(self.own[:1].to_pylist())
        cuts = [len(wanted)]
        for first in reversed(firsts[1:]):
            cuts.append(_place_in(wanted, first[0]) if first else cuts[-1])
        asked = self.ranks.alltoall(_cut(wanted, [0, *reversed(cuts)]))
        found = _joined(self.ranks.alltoall(
            [pc.add(pc.index_in(part, self.own).cast("int64"), self.first) for part in asked]))
        with self.ranks.together():
            if found.null_count:
                raise _missing(wanted.filter(found.is_null())[0].as_py())
        indices: Indices = as_array(found)[codes]
        return indices

    def labels(self, indices: Indices | range) -> Labels:
        import pyarrow as pa

        if self.ranks.size == 1 and isinstance(indices, range):
            return self.own[indices.start:indices.stop:indices.step]
        places = as_array(indices)
        is_none = places < 0
        if self.ranks.size == 1:
            return self.own.take(pa.array(places, mask=is_none))
        wanted, places = np.unique(np.maximum(places, 0), return_inverse=True)
        asked = self.ranks.alltoall(np.split(wanted, np.searchsorted(wanted, self._starts[1:-1])))
        found = self.ranks.alltoall([self.own.take(part - self.first) for part in asked])
        return _joined(found).take(pa.array(places, mask=is_none))

    def whole(self, root: int | None, alone: Ranks) -> Ids:
        return ListedIds(alone, _joined(self.ranks.gather(self.own, root) or [self.own[:0]]))


def _place_in(ascending: Any, vertex: int | str) -> int:
    return bisect_left(ascending, vertex, key=operator.methodcaller("as_py"))


def _joined(arrays: list[Any]) -> Any:
    import pyarrow as pa

    return pa.concat_arrays(arrays)


def _cut(array: Any, bounds: list[int]) -> list[Any]:
    """Into copies, since a slice would travel with all of its array."""
    return [_joined([array[start:stop]]) for start, stop in pairwise(bounds)]


def _buffers(chunk: Any) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """Its bytes, and the offsets of its strings if it has any."""
    if chunk.type != "large_string":
        return chunk.to_numpy().view(np.uint8), None
    _, offsets, text = chunk.buffers()
    return (np.frombuffer(text or b"", np.uint8),
            np.frombuffer(offsets, np.int64, len(chunk) + 1, 8 * chunk.offset))


def _sorted_codes(ranks: Ranks, columns: list[Any]) -> tuple[Any, list[NDArray[Any]]]:
    """The distinct values of this rank's columns, ascending, and each row's place among them."""
    import pyarrow as pa

    chunks = [chunk for column in columns for chunk in column.chunks if len(chunk)]
    codes, rows, order = _core.number_ids(ranks.context, list(map(_buffers, chunks)),
                                          columns[0].type == "int64")
    starts = np.cumsum([0, *map(len, chunks)])
    parts = zip(chunks, starts, np.split(rows, np.searchsorted(rows, starts[1:])))
    distinct = _joined([chunk.take(own - start) for chunk, start, own in parts]
                       or [pa.array([], columns[0].type)])
    return distinct.take(order), np.split(codes, np.cumsum(list(map(len, columns[:-1])), dtype=int))


def numbered(ranks: Ranks, columns: list[Any]) -> tuple[ListedIds, list[NDArray[Any]]]:
    """Collective. The ids that occur in the columns of any rank, and those columns as indices."""
    import pyarrow as pa

    with ranks.together():
        seen, codes = _sorted_codes(ranks, columns)
    if ranks.size == 1:
        return ListedIds(ranks, seen), codes

    # A sample sort gives each rank a range of ids, whose indices it then tells those who have them.
    sample = seen[::len(seen) // _SAMPLE + 1].to_pylist()
    keys = sorted(key for keys in ranks.allgather(sample) for key in keys)
    cuts = [_place_in(seen, keys[len(keys) * rank // ranks.size]) if keys else 0
            for rank in range(1, ranks.size)]
    received = ranks.alltoall(_cut(seen, [0, *cuts, len(seen)]))
    with ranks.together():
        own, places = _sorted_codes(ranks, [pa.chunked_array([part]) for part in received])
    ids = ListedIds(ranks, own)
    indices = np.concatenate(ranks.alltoall([part + np.int64(ids.first) for part in places]))
    return ids, [indices[column] for column in codes]
