"""Measures that go by the distances between all pairs, which are never held at once."""

from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .. import _core
from ._connectivity import is_strongly_connected, number_strongly_connected_components
from ._converted import Converted, Edges
from ._coverage import ALL_PAIRS, covers, decline
from ._tree import Tree


class Reach(NamedTuple):
    """For each source, the nodes that it reaches with itself, and figures of their distances."""

    nodes: NDArray[Any]
    sum: NDArray[Any]
    farthest: NDArray[Any]
    reciprocals: NDArray[Any]  # The sum, without those of 0.

    @staticmethod
    def of(edges: Edges) -> "Reach":
        decline(negative_weights=edges.lightest < 0)
        return Reach(*_core.measure_reach(edges.graph._network).reshape(-1, 4).T)


def _require_connected(G: Converted) -> None:
    if number_strongly_connected_components(G) > 1:
        kind = "digraph is not strongly" if G.nx.is_directed() else "graph is not"
        raise nx.NetworkXError(f"Found infinite path length because the {kind} connected")


@covers(ALL_PAIRS, "v")
def eccentricity(G: Converted, v: Any = None, sp: Any = None, weight: Any = None) -> Any:
    decline(sp=sp, some_nodes=v is not None and v not in G.nx)
    edges = G.edges(weight)
    if v is None:
        _require_connected(G)
        return G.by_node(edges.lengths(Reach.of(edges).farthest))
    tree = Tree.shortest(G, G.indices[v], weight)
    if not tree.within.all():
        _require_connected(G)
    return edges.lengths(tree.distances.max(keepdims=True))[0]


def _extreme(G: Converted, pick: Any, e: Any, weight: Any) -> tuple[Any, list[Any]]:
    """The least or the greatest eccentricity, and the nodes that have it."""
    decline(e=e)
    all_of = eccentricity(G, weight=weight)
    picked = pick(all_of.values())
    return picked, [node for node, own in all_of.items() if own == picked]


@covers(ALL_PAIRS, "usebounds")
def diameter(G: Converted, e: Any = None, usebounds: bool = False, weight: Any = None) -> Any:
    return _extreme(G, max, e, weight)[0]


@covers(ALL_PAIRS, "usebounds")
def periphery(G: Converted, e: Any = None, usebounds: bool = False, weight: Any = None) -> Any:
    return _extreme(G, max, e, weight)[1]


@covers(ALL_PAIRS, "usebounds")
def radius(G: Converted, e: Any = None, usebounds: bool = False, weight: Any = None) -> Any:
    return _extreme(G, min, e, weight)[0]


@covers(ALL_PAIRS, "usebounds")
def center(G: Converted, e: Any = None, usebounds: bool = False, weight: Any = None) -> Any:
    # NetworkX finds the centre of a tree in linear time.
    if e is None and weight is None and not G.nx.is_directed():
        if len(G) == 0:
            raise nx.NetworkXPointlessConcept("G has no nodes.")
        decline(a_tree=G.nx.size() < len(G))
    return _extreme(G, min, e, weight)[1]


@covers(ALL_PAIRS)
def average_shortest_path_length(G: Converted, weight: Any = None, method: Any = None) -> float:
    decline(method=method not in (None, "unweighted", "dijkstra", "bellman-ford"))
    if len(G) == 0:
        raise nx.NetworkXPointlessConcept("the null graph has no paths")
    if not is_strongly_connected(G):
        raise nx.NetworkXError(f"Graph is not {'strongly ' * G.nx.is_directed()}connected.")
    total = Reach.of(G.edges(None if method == "unweighted" else weight)).sum.sum()
    return float(total) / max(len(G) * (len(G) - 1), 1)


@covers(ALL_PAIRS)
def wiener_index(G: Converted, weight: Any = None) -> Any:
    if not is_strongly_connected(G):
        return float("inf")
    edges = G.edges(weight)
    total = sum(edges.lengths(Reach.of(edges).sum))
    return total if G.nx.is_directed() else total / 2


@covers(ALL_PAIRS)
def global_efficiency(G: Converted) -> float:
    return float(Reach.of(G.edges()).reciprocals.sum()) / max(len(G) * (len(G) - 1), 1)


@covers(ALL_PAIRS, "u")
def closeness_centrality(G: Converted, u: Any = None, distance: Any = None,
                         wf_improved: bool = True) -> Any:
    if u is None:
        reached, total, _, _ = Reach.of(G.edges(distance).reversed)
    else:
        tree = Tree.shortest(G, G.index(u), distance, reverse=True)
        reached = tree.within.sum(keepdims=True)
        total = tree.distances[tree.within].sum(keepdims=True)
    closeness = np.divide(reached - 1, total, out=np.zeros(len(total)), where=total > 0)
    if wf_improved:
        closeness *= (reached - 1) / max(len(G) - 1, 1)
    return G.by_node(closeness) if u is None else float(closeness[0])


@covers(ALL_PAIRS, "nbunch")
def harmonic_centrality(G: Converted, nbunch: Any = None, distance: Any = None,
                        sources: Any = None) -> dict[Any, float]:
    decline(sources=sources)
    sums = G.by_node(Reach.of(G.edges(distance).reversed).reciprocals)
    return sums if nbunch is None else {node: sums[node] for node in G.nx.nbunch_iter(nbunch)}
