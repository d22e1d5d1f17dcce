"""Shortest paths. Of several that are equally short, NetworkX may give another."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .._reports import NegativeCycleError
from .._searches import apsp
from ._converted import Converted
from ._coverage import ALL_PAIRS, MANY_PASSES, ON_REQUEST, ONE_PASS, covers, decline
from ._tree import Tree

Lengths = dict[Any, Any]
Paths = dict[Any, list[Any]]
Cutoff = float | None


def _from_each(G: Converted, search: Callable[[Any], Any]) -> Iterator[tuple[Any, Any]]:
    """The first search runs at once, so that it can still decline."""
    first = [(node, search(node)) for node in G.nodes[:1]]
    return chain(first, ((node, search(node)) for node in G.nodes[1:]))


@covers(ONE_PASS, "cutoff")
def single_source_shortest_path_length(G: Converted, source: Any, cutoff: Cutoff = None) -> Lengths:
    return Tree.breadth_first(G, G.index(source), cutoff).lengths()


@covers(ONE_PASS, "cutoff")
def single_source_shortest_path(G: Converted, source: Any, cutoff: Cutoff = None) -> Paths:
    return Tree.breadth_first(G, G.index(source), cutoff).paths()


@covers(ONE_PASS, "cutoff")
def single_target_shortest_path_length(G: Converted, target: Any, cutoff: Cutoff = None) -> Lengths:
    return Tree.breadth_first(G, G.index(target, "Target"), cutoff, reverse=True).lengths()


@covers(ONE_PASS, "cutoff")
def single_target_shortest_path(G: Converted, target: Any, cutoff: Cutoff = None) -> Paths:
    if target not in G.nx:
        raise nx.NodeNotFound(f"Target {target} not in G")
    return _turned(Tree.breadth_first(G, G.indices[target], cutoff, reverse=True).paths())


def _turned(paths: Paths) -> Paths:
    for path in paths.values():
        path.reverse()
    return paths


@covers(ONE_PASS, "cutoff")
def all_pairs_shortest_path_length(G: Converted, cutoff: Cutoff = None) -> Iterator[Any]:
    return _from_each(G, lambda node: single_source_shortest_path_length(G, node, cutoff))


@covers(ONE_PASS, "cutoff")
def all_pairs_shortest_path(G: Converted, cutoff: Cutoff = None) -> Iterator[Any]:
    return _from_each(G, lambda node: single_source_shortest_path(G, node, cutoff))


@covers(ON_REQUEST)
def bidirectional_shortest_path(G: Converted, source: Any, target: Any) -> list[Any]:
    start, _ = G.index(source), G.index(target, "Target")
    return Tree.breadth_first(G, start).route(target)[1]


@covers(ON_REQUEST)
def has_path(G: Converted, source: Any, target: Any) -> bool:
    start, _ = G.index(source), G.index(target, "Target")
    return Tree.breadth_first(G, start).reaches(target)


def _dijkstra(G: Converted, source: Any, weight: Any, cutoff: Cutoff = None) -> Tree:
    return Tree.shortest(G, G.index(source, "Node"), weight, cutoff)


@covers(ONE_PASS, "cutoff")
def single_source_dijkstra(G: Converted, source: Any, target: Any = None, cutoff: Cutoff = None,
                           weight: Any = "weight") -> tuple[Any, Any]:
    tree = _dijkstra(G, source, weight, cutoff)
    return (tree.lengths(), tree.paths()) if target is None else tree.route(target)


@covers(ONE_PASS, "cutoff")
def single_source_dijkstra_path(G: Converted, source: Any, cutoff: Cutoff = None,
                                weight: Any = "weight") -> Paths:
    return _dijkstra(G, source, weight, cutoff).paths()


@covers(ONE_PASS, "cutoff")
def single_source_dijkstra_path_length(G: Converted, source: Any, cutoff: Cutoff = None,
                                       weight: Any = "weight") -> Lengths:
    return _dijkstra(G, source, weight, cutoff).lengths()


@covers(ONE_PASS)
def dijkstra_path(G: Converted, source: Any, target: Any, weight: Any = "weight") -> list[Any]:
    return _dijkstra(G, source, weight).route(target)[1]


@covers(ONE_PASS)
def dijkstra_path_length(G: Converted, source: Any, target: Any, weight: Any = "weight") -> Any:
    return _dijkstra(G, source, weight).route(target)[0]


@covers(ON_REQUEST)
def bidirectional_dijkstra(G: Converted, source: Any, target: Any,
                           weight: Any = "weight") -> tuple[Any, list[Any]]:
    start, _ = G.index(source), G.index(target, "Target")
    return Tree.shortest(G, start, weight).route(target)


@covers(MANY_PASSES, "cutoff")
def all_pairs_dijkstra(G: Converted, cutoff: Cutoff = None,
                       weight: Any = "weight") -> Iterator[Any]:
    return _from_each(G, lambda node: single_source_dijkstra(G, node, None, cutoff, weight))


@covers(MANY_PASSES, "cutoff")
def all_pairs_dijkstra_path(G: Converted, cutoff: Cutoff = None,
                            weight: Any = "weight") -> Iterator[Any]:
    return _from_each(G, lambda node: _dijkstra(G, node, weight, cutoff).paths())


@covers(MANY_PASSES, "cutoff")
def all_pairs_dijkstra_path_length(G: Converted, cutoff: Cutoff = None,
                                   weight: Any = "weight") -> Iterator[Any]:
    return _from_each(G, lambda node: _dijkstra(G, node, weight, cutoff).lengths())


def _bellman_ford(G: Converted, source: Any, weight: Any) -> Tree:
    return Tree.shortest(G, G.index(source), weight, negative=True)


@covers(ONE_PASS)
def single_source_bellman_ford(G: Converted, source: Any, target: Any = None,
                               weight: Any = "weight") -> tuple[Any, Any]:
    if source == target and source in G.nx:
        return 0, [source]
    tree = _bellman_ford(G, source, weight)
    return (tree.lengths(), tree.paths()) if target is None else tree.route(target)


@covers(ONE_PASS)
def single_source_bellman_ford_path(G: Converted, source: Any, weight: Any = "weight") -> Paths:
    return _bellman_ford(G, source, weight).paths()


@covers(ONE_PASS)
def single_source_bellman_ford_path_length(G: Converted, source: Any,
                                           weight: Any = "weight") -> Lengths:
    return _bellman_ford(G, source, weight).lengths()


@covers(ONE_PASS)
def bellman_ford_path(G: Converted, source: Any, target: Any, weight: Any = "weight") -> Any:
    return single_source_bellman_ford(G, source, target, weight)[1]


@covers(ONE_PASS)
def bellman_ford_path_length(G: Converted, source: Any, target: Any, weight: Any = "weight") -> Any:
    return single_source_bellman_ford(G, source, target, weight)[0]


@covers(MANY_PASSES)
def all_pairs_bellman_ford_path(G: Converted, weight: Any = "weight") -> Iterator[Any]:
    return _from_each(G, lambda node: _bellman_ford(G, node, weight).paths())


@covers(MANY_PASSES)
def all_pairs_bellman_ford_path_length(G: Converted, weight: Any = "weight") -> Iterator[Any]:
    return _from_each(G, lambda node: _bellman_ford(G, node, weight).lengths())


def _search_by(G: Converted, weight: Any, method: str) -> Callable[[int, bool], Tree]:
    if method not in ("dijkstra", "bellman-ford"):
        raise ValueError(f"method not supported: {method}")
    if weight is None:
        return lambda start, reverse: Tree.breadth_first(G, start, reverse=reverse)
    return lambda start, reverse: Tree.shortest(G, start, weight, reverse=reverse,
                                                negative=method == "bellman-ford")


def _route(G: Converted, source: Any, target: Any, weight: Any, method: str) -> tuple[Any, Any]:
    if weight is None:
        path = bidirectional_shortest_path(G, source, target)
        return len(path) - 1, path
    if method == "dijkstra":
        return bidirectional_dijkstra(G, source, target, weight)
    return single_source_bellman_ford(G, source, target, weight)


@covers(ONE_PASS, "target")
def shortest_path(G: Converted, source: Any = None, target: Any = None, weight: Any = None,
                  method: str = "dijkstra") -> Any:
    search = _search_by(G, weight, method)
    if source is None and target is None:
        return _from_each(G, lambda node: search(G.index(node), False).paths())
    if source is None:
        return _turned(search(G.index(target, "Target"), True).paths())
    if target is None:
        return search(G.index(source), False).paths()
    return _route(G, source, target, weight, method)[1]


@covers(ONE_PASS, "target")
def shortest_path_length(G: Converted, source: Any = None, target: Any = None, weight: Any = None,
                         method: str = "dijkstra") -> Any:
    search = _search_by(G, weight, method)
    if source is None and target is None:
        return _from_each(G, lambda node: search(G.index(node), False).lengths())
    if source is None:
        return search(G.index(target, "Target"), True).lengths()
    if target is None:
        return search(G.index(source), False).lengths()
    if weight is not None and method == "dijkstra":
        return dijkstra_path_length(G, source, target, weight)
    return _route(G, source, target, weight, method)[0]


@covers(ALL_PAIRS)
def floyd_warshall_numpy(G: Converted, nodelist: Any = None,
                         weight: Any = "weight") -> NDArray[Any]:
    if nodelist is not None and not len(nodelist) == len(set(nodelist) & set(G.nx)) == len(G):
        raise nx.NetworkXError("nodelist must contain every node in G with no repeats.")
    try:
        distances = apsp(G.edges(weight).graph).to_numpy()
    except NegativeCycleError:
        decline(a_negative_cycle=True)
    if nodelist is None:
        return distances
    order = [G.indices[node] for node in nodelist]
    return distances[np.ix_(order, order)]
