"""A graph of NetworkX's as Skerry's graphs, whose indices are the places of the nodes."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._graph import Graph
from .._ids import Ids
from .._matrix import Matrix
from .._ranks import alone
from ._coverage import decline


@dataclass
class Edges:
    """In the order of `G.edges`. Without weights, each is 1."""

    nodes: int
    sources: NDArray[Any]
    targets: NDArray[Any]
    weights: NDArray[Any] | None
    are_whole: bool
    undirected: bool

    @cached_property
    def graph(self) -> Graph:
        return Graph._of_indices(Ids(alone(), self.nodes), self.sources, self.targets, self.weights,
                                 self.undirected, {})

    @cached_property
    def reversed(self) -> Edges:
        if self.undirected:
            return self
        return Edges(self.nodes, self.targets, self.sources, self.weights, self.are_whole, False)

    @cached_property
    def transitions(self) -> tuple[Matrix, NDArray[Any]]:
        """A row of the edges into each node, and 1 over the weight that leaves each, or else 0."""
        incoming = Matrix(self.reversed.graph, dtype=float, runs=3)
        leaving = (incoming.matvec if self.undirected else incoming.rmatvec)(np.ones(self.nodes))
        return incoming, np.divide(1, leaving, out=leaving, where=leaving != 0)

    @cached_property
    def lightest(self) -> float:
        return 1 if self.weights is None else float(self.weights.min())

    @cached_property
    def looped(self) -> NDArray[Any]:
        """The nodes that have a loop."""
        return self.sources[np.flatnonzero(self.sources == self.targets)]

    def lengths(self, values: NDArray[Any]) -> list[Any]:
        """Sums of the weights, which are ints if those are."""
        return list((values.astype(np.int64) if self.are_whole else values).tolist())


class Converted:
    """NetworkX keeps it in the graph's cache, and drops it when the graph changes."""

    __networkx_backend__ = "skerry"

    def __init__(self, graph: Any) -> None:
        self.nx = graph
        self._edges: dict[Hashable, Edges] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A graph's cache is copied and pickled with it."""
        return Converted, (self.nx,)

    def __len__(self) -> int:
        return len(self.nx)

    def current(self) -> Converted:
        """A view's cache outlives the changes of the graph behind it."""
        return Converted(self.nx) if nx.is_frozen(self.nx) and hasattr(self.nx, "_graph") else self

    @cached_property
    def nodes(self) -> list[Any]:
        return list(self.nx._adj)

    @cached_property
    def indices(self) -> dict[Any, int]:
        return dict(zip(self.nodes, range(len(self.nodes))))

    def index(self, node: Any, role: str = "Source", error: Any = nx.NodeNotFound) -> int:
        if node not in self.nx:
            raise error(f"{role} {node} is not in G")
        return self.indices[node]

    def nodes_at(self, indices: NDArray[Any]) -> list[Any]:
        return list(self._objects[indices].tolist())

    def by_node(self, values: NDArray[Any] | list[Any]) -> dict[Any, Any]:
        # A copy has its table laid out already, so filling it is faster than growing one.
        result: dict[Any, Any] = self.indices.copy()
        result.update(zip(self.nodes, values if isinstance(values, list) else values.tolist()))
        return result

    def groups(self, labels: NDArray[Any]) -> list[set[Any]]:
        """The nodes of each label, by ascending label."""
        order = np.argsort(labels, kind="stable")
        nodes = self.nodes_at(order)
        starts = np.flatnonzero(np.diff(labels[order], prepend=-1)).tolist()
        return [set(nodes[start:stop]) for start, stop in zip(starts, [*starts[1:], len(nodes)])]

    def edges(self, weight: Any = None) -> Edges:
        decline(a_function_as_weight=callable(weight))
        if weight not in self._edges:
            self._edges[weight] = self._read(weight)
        return self._edges[weight]

    @property
    def graph(self) -> Graph:
        """Without weights."""
        return self.edges().graph

    @cached_property
    def _objects(self) -> NDArray[Any]:
        return np.fromiter(self.nodes, object, len(self.nodes))

    def _read(self, weight: Hashable) -> Edges:
        adjacency, undirected = self.nx._adj, not self.nx.is_directed()
        if not isinstance(adjacency, dict):
            adjacency = {node: dict(neighbors) for node, neighbors in adjacency.items()}
        sources, targets, weights, are_whole = _core.read_adjacency(adjacency, self.indices,
                                                                    undirected, weight)
        if weights is not None:
            decline(sums_that_would_round=bool(are_whole and np.abs(weights).sum() >= 2**53))
        return Edges(len(self), sources, targets, weights, are_whole, undirected)
