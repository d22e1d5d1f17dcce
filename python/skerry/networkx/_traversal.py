"""Breadth-first traversal. A node's parent is the first in G's order that lies a level above."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import networkx as nx
import numpy as np

from ._converted import Converted
from ._coverage import ON_REQUEST, ONE_PASS, covers, decline
from ._tree import Tree


def _search(G: Converted, source: Any, depth_limit: int | None = None,
            reverse: bool = False) -> Tree:
    if source not in G.nx:
        kind = "digraph" if G.nx.is_directed() else "graph"
        raise nx.NetworkXError(f"The node {source} is not in the {kind}.")
    return Tree.breadth_first(G, G.indices[source], depth_limit, reverse)


@covers(ONE_PASS, "depth_limit")
def bfs_edges(G: Converted, source: Any, reverse: bool = False, depth_limit: int | None = None,
              sort_neighbors: Any = None) -> Iterator[tuple[Any, Any]]:
    decline(sort_neighbors=sort_neighbors)
    return iter(_search(G, source, depth_limit, reverse).branches())


@covers(ONE_PASS, "depth_limit")
def bfs_tree(G: Converted, source: Any, reverse: bool = False, depth_limit: int | None = None,
             sort_neighbors: Any = None) -> Any:
    edges = bfs_edges(G, source, reverse, depth_limit, sort_neighbors)
    tree = nx.DiGraph()
    tree.add_node(source)
    tree.add_edges_from(edges)
    return tree


@covers(ONE_PASS, "depth_limit")
def bfs_predecessors(G: Converted, source: Any, depth_limit: int | None = None,
                     sort_neighbors: Any = None) -> Iterator[tuple[Any, Any]]:
    edges = bfs_edges(G, source, False, depth_limit, sort_neighbors)
    return ((child, parent) for parent, child in edges)


@covers(ONE_PASS, "depth_limit")
def bfs_successors(G: Converted, source: Any, depth_limit: int | None = None,
                   sort_neighbors: Any = None) -> Iterator[tuple[Any, list[Any]]]:
    edges = bfs_edges(G, source, False, depth_limit, sort_neighbors)
    families = [(parent, [child for _, child in own])
                for parent, own in groupby(edges, lambda edge: edge[0])]
    return iter(families or [(source, [])])


@covers(ONE_PASS)
def bfs_layers(G: Converted, sources: Any) -> Iterator[list[Any]]:
    if sources not in G.nx:
        decline(several_sources=not isinstance(sources, list | tuple | set) or len(sources) != 1)
        (sources,) = sources
    tree = _search(G, sources)
    order = tree.queue_order()
    return map(G.nodes_at, np.split(order, np.flatnonzero(np.diff(tree.distances[order])) + 1))


@covers(ON_REQUEST)
def descendants_at_distance(G: Converted, source: Any, distance: int) -> set[Any]:
    tree = _search(G, source)
    return set(G.nodes_at(np.flatnonzero(tree.within & (tree.distances == distance))))


@covers(ONE_PASS)
def descendants(G: Converted, source: Any) -> set[Any]:
    return _search(G, source).nodes() - {source}


@covers(ONE_PASS)
def ancestors(G: Converted, source: Any) -> set[Any]:
    return _search(G, source, reverse=True).nodes() - {source}
