"""The tree of one search, in the shapes that NetworkX gives it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .._reports import NegativeCycleError
from .._searches import bfs, sssp
from ._converted import Converted, Edges
from ._coverage import decline


@dataclass(frozen=True)
class Tree:
    G: Converted
    edges: Edges
    source: int
    distances: NDArray[Any]
    parents: NDArray[Any]
    within: NDArray[np.bool_]  # Reached, and not past the cutoff.

    @staticmethod
    def breadth_first(G: Converted, source: int, cutoff: float | None = None,
                      reverse: bool = False) -> Tree:
        edges = G.edges().reversed if reverse else G.edges()
        # Its parents are the same in every run.
        found = bfs(edges.graph, source, variant="top-down")
        levels = found.to_numpy()
        within = levels >= 0
        if cutoff is not None:
            within &= levels < max(cutoff, 0) + 1
        return Tree(G, edges, source, levels, found.to_numpy("parent"), within)

    @staticmethod
    def shortest(G: Converted, source: int, weight: Any, cutoff: float | None = None,
                 reverse: bool = False, negative: bool = False) -> Tree:
        edges = G.edges(weight).reversed if reverse else G.edges(weight)
        decline(negative_weights=edges.lightest < 0 and not negative)
        try:
            found = sssp(edges.graph, source)
        except NegativeCycleError:
            raise nx.NetworkXUnbounded("Negative cycle detected.") from None
        distances = found.to_numpy()
        within = np.isfinite(distances)
        if cutoff is not None:
            within &= distances <= max(cutoff, 0)
        return Tree(G, edges, source, distances, found.to_numpy("parent"), within)

    def nodes(self) -> set[Any]:
        return set(self.G.nodes_at(np.flatnonzero(self.within)))

    def nearest_first(self) -> NDArray[Any]:
        others = np.flatnonzero(self.within)
        others = others[others != self.source]
        return np.append(self.source, others[np.argsort(self.distances[others], kind="stable")])

    def queue_order(self) -> NDArray[Any]:
        """The source, then its children, then theirs, as a queue would give them."""
        parents = np.where(self.within, self.parents, -1)
        parents[self.source] = -1
        children = np.argsort(parents, kind="stable").tolist()
        starts = np.cumsum(np.bincount(parents + 1, minlength=len(parents) + 1)).tolist()
        queue = [self.source]
        for parent in queue:
            queue += children[starts[parent]:starts[parent + 1]]
        return np.array(queue)

    def branches(self) -> list[tuple[Any, Any]]:
        """Each parent with its child, in that order."""
        children = self.queue_order()[1:]
        return list(zip(self.G.nodes_at(self.parents[children]), self.G.nodes_at(children)))

    def lengths(self) -> dict[Any, Any]:
        order = self.nearest_first()
        lengths = self.edges.lengths(self.distances[order])
        lengths[0] = 0  # An int, whatever the weights.
        return dict(zip(self.G.nodes_at(order), lengths))

    def paths(self) -> dict[Any, list[Any]]:
        source = self.G.nodes[self.source]
        paths = {source: [source]}
        for parent, child in self.branches():
            paths[child] = [*paths[parent], child]
        if self.edges.weights is None:
            return paths
        return {node: paths[node] for node in self.G.nodes_at(self.nearest_first())}

    def reaches(self, target: Any) -> bool:
        return target in self.G.nx and bool(self.within[self.G.indices[target]])

    def route(self, target: Any) -> tuple[Any, list[Any]]:
        """The length and the nodes of the path to a target."""
        if not self.reaches(target):
            raise nx.NetworkXNoPath(f"No path between {self.G.nodes[self.source]} and {target}.")
        route = [self.G.indices[target]]
        while route[-1] != self.source:
            route.append(self.parents[route[-1]])
        length = self.edges.lengths(self.distances[route[:1]])[0] if len(route) > 1 else 0
        return length, self.G.nodes_at(np.array(route[::-1]))
