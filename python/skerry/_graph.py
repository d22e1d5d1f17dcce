"""Graphs: how they are made, and how an algorithm is run on one."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import checked_sparse, index_arrays, network_of, tuple_values, without_repeats
from ._ids import Ids, ListedIds, as_array, for_pandas, numbered
from ._matrix import Matrix
from ._options import Options, chosen, settings_of
from ._ranks import Comm, Ranks, alone, collective, ranks_of

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")

# Where the library's messages name a vertex, or an edge's two.
_VERTICES = re.compile(r"(the vertex |edge from )(\d+)(?:( to )(\d+))?")


class Graph:
    """A graph that never changes, with a copy of its edges and the user's ids of its vertices.

    `Graph(a)` takes any sparse array of SciPy's, or a `Matrix`: entry (i, j) is the edge i → j with
    its weight, repeated entries add up, and the ids are 0, 1, .... With `undirected`, each edge
    also runs the other way, and `unweighted` leaves the weights out. Under `comm`, each rank passes
    its own rows, which follow those of the rank before it. `options` are the defaults of its calls.
    """

    @collective
    def __init__(self, a: Any, *, undirected: bool = False, unweighted: bool = False,
                 comm: Comm = None, **options: Unpack[Options]) -> None:
        ranks = a._ranks if isinstance(a, Matrix) else ranks_of(comm)
        a = a.to_scipy() if isinstance(a, Matrix) else a
        with ranks.together():
            a = checked_sparse(a) if unweighted else without_repeats(checked_sparse(a))
            if not unweighted and a.dtype.kind == "f" and np.isnan(a.data.min(initial=0)):
                raise ValueError("the weights have a NaN")
        network = network_of(ranks, a, not unweighted, bool(undirected))
        self._take(network, Ids(ranks, a.shape[1]), options)

    @classmethod
    @collective
    def from_edges(cls, sources: Any, targets: Any, weights: Any = None, *, vertices: Any = None,
                   undirected: bool = False, comm: Comm = None,
                   **options: Unpack[Options]) -> Graph:
        """The edges sources[k] → targets[k], from arrays, series or lists.

        Ids are integers or strings. The vertices are those that occur in an edge or in `vertices`.
        Under `comm`, each rank passes any share of the edges.
        """
        from ._columns import id_column, of_one_type, weight_column

        ranks = ranks_of(comm)
        with ranks.together():
            ends = [id_column("sources", sources), id_column("targets", targets)]
            lengths = {"sources": len(ends[0]), "targets": len(ends[1])}
            if weights is not None:
                weights = weight_column(weights)
                lengths["weights"] = len(weights)
            if len(set(lengths.values())) > 1:
                counts = ", ".join(f"{length} {what}" for what, length in lengths.items())
                raise ValueError(f"the arrays differ in length: {counts}")
            lone = ends[0][:0] if vertices is None else id_column("vertices", vertices)
        ids, (rows, columns, _) = numbered(ranks, of_one_type(ranks, [*ends, lone]))
        return cls._of_indices(ids, rows, columns, weights, bool(undirected), options)

    @classmethod
    def from_frame(cls, frame: Any, source: Hashable = "source", target: Hashable = "target",
                   weight: Hashable | None = None, *, vertices: Any = None,
                   undirected: bool = False, comm: Comm = None,
                   **options: Unpack[Options]) -> Graph:
        """An edge for each row of a table of pandas, Polars or Arrow, as in `from_edges`."""
        from ._columns import column_named

        with ranks_of(comm).together():
            sources, targets = column_named(frame, source), column_named(frame, target)
            weights = None if weight is None else column_named(frame, weight)
        return cls.from_edges(sources, targets, weights, vertices=vertices, undirected=undirected,
                              comm=comm, **options)

    @property
    def vertices(self) -> int:
        """How many there are, on all ranks."""
        return self._ids.size

    @property
    def edges(self) -> int:
        """How many it was given, on all ranks and with their repeats."""
        return int(self._description["tuples"])

    @property
    def is_directed(self) -> bool:
        """Whether an edge runs only from its source to its target."""
        return bool(self._description["symmetry"] == "general")

    @property
    def is_weighted(self) -> bool:
        """If not, each edge weighs 1."""
        return bool(self._description["values"] != "pattern")

    def ids(self) -> NDArray[Any]:
        """Collective. The ids, ascending: those of the rows that `to_scipy` gives this rank."""
        ranks = self._ranks
        start, stop = (self.vertices * rank // ranks.size for rank in (ranks.rank, ranks.rank + 1))
        return as_array(self._ids.labels(range(start, stop)))

    def to_pandas(self) -> pandas.DataFrame:
        """Collective. This rank's edges, in the columns `source`, `target` and any `weight`."""
        import pandas

        sources, targets, *weights = self._network.arrays()
        ends = [for_pandas(self._ids.labels(column)) for column in (sources, targets)]
        return pandas.DataFrame(dict(zip(["source", "target", "weight"], ends + weights)),
                                copy=False)

    def to_scipy(self) -> Any:
        """Collective. This rank's rows of the adjacency matrix, in which repeated edges add up."""
        return Matrix(self).to_scipy()

    @collective
    def gather(self, root: int | None = None) -> Graph:
        """Collective. The whole graph in each process; with a root, the others get an empty one."""
        if self._description["symmetry"] not in ("general", "symmetric"):
            raise ValueError("its weights change with the direction, so gather it as a Matrix")
        mine = self._network.arrays()
        parts = self._ranks.gather(mine, root) or [[column[:0] for column in mine]]
        rows, columns, *weights = map(np.concatenate, zip(*parts))
        return Graph._of_indices(self._ids.whole(root, alone()), rows, columns,
                                 weights[0] if weights else None, not self.is_directed, {})

    def __repr__(self) -> str:
        kind = ("directed" if self.is_directed else "undirected") + ", weighted" * self.is_weighted
        return f"<skerry.Graph of {self.vertices} vertices and {self.edges} edges, {kind}>"

    @property
    def _ranks(self) -> Ranks:
        return self._ids.ranks

    @property
    def _network(self) -> _core.Network:
        self._ranks.require_running()
        return self._tuples

    def _take(self, network: _core.Network, ids: Ids, options: Options) -> None:
        chosen(options)
        self._tuples, self._ids, self._options = network, ids, options
        self._description = network.describe()
        rows, columns = self._description["rows"], self._description["columns"]
        if rows != columns:
            raise ValueError(f"a graph needs a square matrix, not one of {rows} x {columns}; "
                             "Matrix and read_matrix take any")

    @classmethod
    def _of(cls, network: _core.Network, ids: Ids, options: Options) -> Graph:
        graph = cls.__new__(cls)
        graph._take(network, ids, options)
        return graph

    @classmethod
    def _of_indices(cls, ids: Ids, sources: NDArray[Any], targets: NDArray[Any],
                    weights: NDArray[Any] | None, undirected: bool, options: Options) -> Graph:
        rows, columns = index_arrays(sources, targets)
        network = _core.from_triples(ids.ranks.context, ids.size, ids.size, rows, columns,
                                     tuple_values(ids.ranks, weights), undirected)
        return cls._of(network, ids, options)

    def _run(self, algorithm: Callable[..., T], options: Options, *arguments: Any) -> T:
        try:
            return algorithm(self._network, settings_of({**self._options, **options}), *arguments)
        except (ValueError, OverflowError) as error:
            if isinstance(self._ids, ListedIds):
                error.args = (_VERTICES.sub(self._in_ids, str(error)),)
            raise

    def _in_ids(self, mention: re.Match[str]) -> str:
        indices = np.array([int(mention[2]), int(mention[4] or 0)])
        first, second = self._ids.labels(indices).to_pylist()
        return f"{mention[1]}{first!r}" + (f" to {second!r}" if mention[3] else "")


def as_graph(graph: Any, needs_weights: bool = True) -> Graph:
    return graph if isinstance(graph, Graph) else Graph(graph, unweighted=not needs_weights)
