"""Results under the user's ids. Each holds its rank's part, and only `gather` communicates."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._ids import Id, Ids, Labels, as_array, as_id, for_pandas, with_nulls
from ._ranks import Ranks, alone, collective

if TYPE_CHECKING:
    import pandas

# The library gives these as indices of vertices.
_VERTEX_COLUMNS = {"parent", "component", "community"}


def _gathered(ranks: Ranks, root: int | None, places: NDArray[Any],
              columns: list[Labels]) -> list[Labels]:
    """The columns of all ranks, with each row in its place."""
    mine = [as_array(column) if isinstance(column, range) else column
            for column in [places, *columns]]
    parts = ranks.gather(mine, root) or [[column[:0] for column in mine]]
    all_places, *joined = map(_joined, zip(*parts))
    order = np.argsort(all_places, kind="stable")
    return [column[order] if isinstance(column, np.ndarray) else column.take(order)
            for column in joined]


def _joined(parts: tuple[Labels, ...]) -> Labels:
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    import pyarrow

    return pyarrow.concat_arrays(parts)


@dataclass(frozen=True, eq=False, repr=False)
class VertexValues:
    """A value for each of this rank's vertices, ascending by id, and perhaps further columns.

    `report` has the plan that ran and the figures of the whole run, such as `modularity`. `route`
    leads to the target of a search, if it had one that it reached.
    """

    _ranks: Ranks
    _indices: range
    _ids: Labels
    _columns: dict[str, Labels]
    report: dict[str, Any]
    route: list[int | str] = field(default_factory=list)

    @staticmethod
    def _of(found: _core.Findings, ids: Ids) -> VertexValues:
        columns = dict(found.columns)
        count = len(next(iter(columns.values())))
        own = range(found.first, found.first + count * found.step, found.step)
        for name in columns.keys() & _VERTEX_COLUMNS:
            columns[name] = ids.labels(columns[name])
        route = as_array(ids.labels(np.array(found.route))).tolist() if found.route else []
        return VertexValues(ids.ranks, own, ids.labels(own), columns, found.report, route)

    @property
    def columns(self) -> list[str]:
        """Their names. The first is the one that the other methods take by default."""
        return list(self._columns)

    def ids(self) -> NDArray[Any]:
        """Of the vertices, in the order of `to_numpy`."""
        return as_array(self._ids)

    def to_numpy(self, column: str | None = None) -> NDArray[Any]:
        """One column, whose numbers are not copied. For no vertex, it has None or -1."""
        return as_array(self._columns[self._named(column)])

    def to_pandas(self, column: str | None = None) -> pandas.Series:
        """The same as a Series that is indexed by id, in which a missing `parent` is a null."""
        import pandas

        name = self._named(column)
        return pandas.Series(self._for_pandas(name), self._index(), name=name, copy=False)

    def to_frame(self) -> pandas.DataFrame:
        """All columns, indexed by id."""
        import pandas

        columns = {name: self._for_pandas(name) for name in self._columns}
        return pandas.DataFrame(columns, self._index(), copy=False)

    @collective
    def gather(self, root: int | None = None) -> VertexValues:
        """Collective. The result for all vertices; with a root, the other ranks get none."""
        if self._ranks.size == 1 and not root:
            return self
        ids, *columns = _gathered(self._ranks, root, as_array(self._indices),
                                  [self._ids, *self._columns.values()])
        return replace(self, _ranks=alone(), _indices=range(len(ids)), _ids=ids,
                       _columns=dict(zip(self._columns, columns)))

    def __getitem__(self, vertex: Id) -> Any:
        """The value of one of this rank's vertices, by its id."""
        known, ids = as_id(vertex), self._ids
        at = bisect_left(range(len(ids)), True, key=lambda k: _is_past(_item(ids, k), known))
        if at == len(ids) or _item(ids, at) != known:
            raise KeyError(f"this result has no vertex {known!r}")
        return _item(self._columns[self._named(None)], at)

    def __contains__(self, vertex: Id) -> bool:
        """Whether this rank has the vertex."""
        try:
            self[vertex]
        except KeyError:
            return False
        return True

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_numpy())

    def __len__(self) -> int:
        return len(self._indices)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.to_numpy(), dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<skerry.VertexValues of {len(self)} vertices: {', '.join(self._columns)}>"

    def _named(self, column: str | None) -> str:
        if column is not None and column not in self._columns:
            raise KeyError(f"there is no column {column!r} among {self.columns}")
        return column or self.columns[0]

    def _for_pandas(self, name: str) -> Any:
        return (with_nulls if name == "parent" else for_pandas)(self._columns[name])

    def _index(self) -> pandas.Index:
        import pandas

        return pandas.Index(for_pandas(self._ids), name="vertex", copy=False)


def _item(labels: Labels, at: int) -> Any:
    return as_array(labels[at:at + 1]).tolist()[0]


def _is_past(label: Any, vertex: Any) -> bool:
    return isinstance(label, str) != isinstance(vertex, str) or bool(label >= vertex)


@dataclass(frozen=True, eq=False, repr=False)
class Distances:
    """From this rank's sources to all vertices, both ascending by id; inf where there is no path.

    If they were asked for, `predecessors[i, j]` is the column of the vertex before j on the route
    from source i: the source's own at the source, and -1 where there is no path.
    """

    _ranks: Ranks
    _indices: NDArray[Any]
    _sources: Labels
    _targets: Labels
    _distances: NDArray[Any]
    predecessors: NDArray[np.int32] | None

    def sources(self) -> NDArray[Any]:
        """The ids of the rows."""
        return as_array(self._sources)

    def to_numpy(self) -> NDArray[Any]:
        """A row for each source, without a copy."""
        return self._distances

    def to_pandas(self) -> pandas.DataFrame:
        """The same, with ids for its index and its columns."""
        import pandas

        return pandas.DataFrame(
            self._distances, pandas.Index(for_pandas(self._sources), name="source"),
            pandas.Index(for_pandas(self._targets), name="target"), copy=False)

    @collective
    def gather(self, root: int | None = None) -> Distances:
        """Collective. The rows of all sources; with a root, the other ranks get none."""
        if self._ranks.size == 1 and not root:
            return self
        routes = [] if self.predecessors is None else [self.predecessors]
        sources, distances, *routes = _gathered(self._ranks, root, self._indices,
                                                [self._sources, self._distances, *routes])
        return Distances(alone(), np.arange(len(sources)), sources, self._targets, distances,
                         routes[0] if routes else None)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._distances, dtype, copy=copy)

    def __repr__(self) -> str:
        return "<skerry.Distances from {} to {} vertices>".format(*self._distances.shape)
