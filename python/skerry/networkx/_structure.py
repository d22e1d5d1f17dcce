"""Cores, clustering, communities and spanning trees, all of undirected graphs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .. import _analysis
from .._results import VertexValues
from ._converted import Converted
from ._coverage import MANY_PASSES, ONE_PASS, covers, decline


def _cores(G: Converted) -> NDArray[Any]:
    if len(G.edges().looped):
        raise nx.NetworkXNotImplemented("Input graph has self loops, with which it has no cores.")
    decline(a_directed_graph=G.nx.is_directed())
    return _analysis.cores(G.graph).to_numpy()


@covers(MANY_PASSES)
def core_number(G: Converted) -> dict[Any, int]:
    return G.by_node(_cores(G))


def _by_core(G: Converted, given: Any, keeps: Callable[[NDArray[Any]], Any]) -> Any:
    decline(core_number=given)
    return G.nx.subgraph(G.nodes_at(np.flatnonzero(keeps(_cores(G))))).copy()


@covers(ONE_PASS)
def k_core(G: Converted, k: int | None = None, core_number: Any = None) -> Any:
    return _by_core(G, core_number, lambda cores: cores >= (cores.max() if k is None else k))


@covers(ONE_PASS)
def k_shell(G: Converted, k: int | None = None, core_number: Any = None) -> Any:
    return _by_core(G, core_number, lambda cores: cores == (cores.max() if k is None else k))


@covers(ONE_PASS)
def k_crust(G: Converted, k: int | None = None, core_number: Any = None) -> Any:
    return _by_core(G, core_number, lambda cores: cores <= (cores.max() - 1 if k is None else k))


def _corners(G: Converted, weight: Any = None) -> VertexValues:
    decline(weight=weight, a_directed_graph=G.nx.is_directed())
    return _analysis.clustering(G.graph)


def _for_nodes(G: Converted, values: list[Any], nodes: Any) -> Any:
    if nodes is None:
        return G.by_node(values)
    if nodes in G.nx:
        return values[G.indices[nodes]]
    return {node: values[G.indices[node]] for node in G.nx.nbunch_iter(nodes)}


@covers(MANY_PASSES, "nodes")
def triangles(G: Converted, nodes: Any = None) -> Any:
    return _for_nodes(G, _corners(G).to_numpy("triangles").tolist(), nodes)


@covers(MANY_PASSES, "nodes")
def clustering(G: Converted, nodes: Any = None, weight: Any = None) -> Any:
    return _for_nodes(G, _corners(G, weight).to_numpy().tolist(), nodes)


@covers(MANY_PASSES, "nodes")
def average_clustering(G: Converted, nodes: Any = None, weight: Any = None,
                       count_zeros: bool = True) -> float:
    values = [value for value in clustering(G, nodes, weight).values() if count_zeros or value]
    return float(sum(values) / len(values))


@covers(MANY_PASSES)
def transitivity(G: Converted) -> float:
    closed = 2 * int(_corners(G).to_numpy("triangles").sum())
    neighbors = _analysis.degrees(G.graph).to_numpy()
    neighbors[G.edges().looped] -= 1
    return closed and closed / int(neighbors @ (neighbors - 1))


def _communities(G: Converted, variant: str, weight: Any, resolution: float, max_level: Any,
                 seed: Random | None) -> list[set[Any]]:
    decline(max_level=max_level, a_directed_graph=G.nx.is_directed(),
            a_negative_resolution=bool(resolution < 0))
    edges = G.edges(weight)
    decline(negative_weights=edges.lightest < 0)
    labels = _analysis.communities(edges.graph, variant=variant, resolution=resolution,
                                   seed=int((seed or Random()).random() * 2**53))
    return G.groups(labels.to_numpy())


@covers(MANY_PASSES)
def louvain_communities(G: Converted, weight: Any = "weight", resolution: float = 1,
                        threshold: float = 1e-7, max_level: int | None = None,
                        seed: Random | None = None) -> list[set[Any]]:
    decline(threshold=bool(threshold != 1e-7))
    return _communities(G, "louvain", weight, resolution, max_level, seed)


@covers(0)  # NetworkX has none of its own.
def leiden_communities(G: Converted, weight: Any = "weight", resolution: float = 1,
                       max_level: int | None = None, seed: Random | None = None) -> list[set[Any]]:
    return _communities(G, "leiden", weight, resolution, max_level, seed)


def _spanning_edges(G: Converted, sign: int, algorithm: str, weight: Any,
                    data: bool) -> Iterator[tuple[Any, ...]]:
    if G.nx.is_directed():
        raise nx.NetworkXNotImplemented("not implemented for directed type")
    decline(another_algorithm_than_kruskal=algorithm != "kruskal")
    edges = G.edges(weight)
    # Each edge weighs its turn in NetworkX's order, so that ties go the same way.
    turns = np.arange(len(edges.sources))
    order = turns if edges.weights is None else np.argsort(sign * edges.weights, kind="stable")
    in_turn = replace(edges, sources=edges.sources[order], targets=edges.targets[order],
                      weights=turns)
    _, _, taken = _analysis.forest(in_turn.graph)._network.arrays()
    kept = order[np.sort(taken).astype(np.int64)]
    ends = zip(G.nodes_at(edges.sources[kept]), G.nodes_at(edges.targets[kept]))
    return ((u, v, G.nx._adj[u][v]) for u, v in ends) if data else ends


def _spanning_tree(G: Converted, edges: Iterator[tuple[Any, ...]]) -> Any:
    tree = type(G.nx)()
    tree.graph.update(G.nx.graph)
    tree.add_nodes_from(G.nx.nodes.items())
    tree.add_edges_from(edges)
    return tree


@covers(ONE_PASS)
def minimum_spanning_edges(G: Converted, algorithm: str = "kruskal", weight: Any = "weight",
                           keys: bool = True, data: bool = True,
                           ignore_nan: bool = False) -> Iterator[tuple[Any, ...]]:
    return _spanning_edges(G, 1, algorithm, weight, data)


@covers(ONE_PASS)
def maximum_spanning_edges(G: Converted, algorithm: str = "kruskal", weight: Any = "weight",
                           keys: bool = True, data: bool = True,
                           ignore_nan: bool = False) -> Iterator[tuple[Any, ...]]:
    return _spanning_edges(G, -1, algorithm, weight, data)


@covers(ONE_PASS)
def minimum_spanning_tree(G: Converted, weight: Any = "weight", algorithm: str = "kruskal",
                          ignore_nan: bool = False) -> Any:
    return _spanning_tree(G, _spanning_edges(G, 1, algorithm, weight, True))


@covers(ONE_PASS)
def maximum_spanning_tree(G: Converted, weight: Any = "weight", algorithm: str = "kruskal",
                          ignore_nan: bool = False) -> Any:
    return _spanning_tree(G, _spanning_edges(G, -1, algorithm, weight, True))
