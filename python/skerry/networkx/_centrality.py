"""PageRank, betweenness and the centralities by degree."""

from dataclasses import replace
from itertools import repeat
from random import Random
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .. import _analysis, _core
from ._converted import Converted, Edges
from ._coverage import ALL_PAIRS, MANY_PASSES, ON_REQUEST, covers, decline


def _shares(G: Converted, by_node: Any, otherwise: NDArray[Any]) -> NDArray[Any]:
    if by_node is None:
        return otherwise
    values: NDArray[Any] = np.fromiter(map(by_node.get, G.nodes, repeat(0)), float, len(G))
    if values.sum() == 0:
        raise ZeroDivisionError("the values of the nodes add up to 0")
    values /= values.sum()
    return values


@covers(MANY_PASSES)
def pagerank(G: Converted, alpha: float = 0.85, personalization: Any = None, max_iter: int = 100,
             tol: float = 1e-6, nstart: Any = None, weight: Any = "weight",
             dangling: Any = None) -> dict[Any, float]:
    """NetworkX stops so early on a large graph that the answer depends on the start.

    So this takes NetworkX's steps on Skerry's product, where `skerry.pagerank` has its own start.
    """
    if len(G) == 0:
        return {}
    incoming, fractions = G.edges(weight).transitions
    sinks = np.flatnonzero(fractions == 0)
    even = np.broadcast_to(1 / len(G), len(G))
    jumps, ranks = _shares(G, personalization, even), _shares(G, nstart, even)
    from_sinks = _shares(G, dangling, jumps)
    for _ in range(max_iter):
        last, ranks = ranks, incoming.matvec(ranks * fractions)
        ranks += last[sinks].sum() * from_sinks
        ranks *= alpha
        ranks += (1 - alpha) * jumps
        if np.abs(ranks - last).sum() < len(G) * tol:
            return G.by_node(ranks)
    raise nx.PowerIterationFailedConvergence(max_iter)


@covers(ALL_PAIRS)
def betweenness_centrality(G: Converted, k: int | None = None, normalized: bool = True,
                           weight: Any = None, endpoints: bool = False,
                           seed: Random | None = None) -> dict[Any, float]:
    """The k sources are those that NetworkX draws, and the sums are scaled as it scales them."""
    decline(endpoints=bool(endpoints), no_sources=k == 0)
    if k is not None and not 0 <= k <= len(G):
        raise ValueError(f"k is {k}, which is negative or larger than the {len(G)} nodes")
    edges = G.edges(weight)
    decline(weights_that_are_not_positive=edges.lightest <= 0)
    if k is None or k == len(G) or len(G) < 3:
        return G.by_node(_analysis.betweenness(edges.graph, normalized=normalized).to_numpy())
    sources = np.array((seed or Random()).sample(range(len(G)), k))
    # A source lies within none of its own paths, so it has one sample fewer.
    samples = np.full(len(G), float(k))
    samples[sources] = k - 1 or np.nan
    scale = 1 / (len(G) - 2) if normalized else (len(G) - 1) / (2 if edges.undirected else 1)
    return G.by_node(_dependencies(edges, sources) * scale / samples)


def _dependencies(edges: Edges, sources: NDArray[Any]) -> NDArray[Any]:
    """Each node's share of the shortest paths from these sources, added up.

    The library takes no sources, but draws them by their indices from the nodes that an edge
    leaves. So the nodes are renumbered for its draw to hit them.
    """
    is_link = edges.sources != edges.targets
    leads_on = np.zeros(edges.nodes, bool)
    leads_on[edges.sources[is_link]] = True
    leads_on[edges.targets[is_link]] |= edges.undirected
    sources = sources[leads_on[sources]]
    if len(sources) == 0:
        return np.zeros(edges.nodes)
    # In a ring it may draw any index, and those still come first where it has fewer to draw from.
    index = np.arange(edges.nodes)
    ring = Edges(edges.nodes, index, np.roll(index, 1), None, True, False)
    drawn = _core.drawn_sources(ring.graph._network, len(sources), 1)
    here, there = np.setdiff1d(sources, drawn), np.setdiff1d(drawn, sources)
    index[here], index[there] = there, here
    moved = replace(edges, sources=index[edges.sources], targets=index[edges.targets])
    estimates = _analysis.betweenness(moved.graph, sample=len(sources), seed=1).to_numpy()
    # It has scaled the sums up to all sources, and counted an undirected pair once.
    sums: NDArray[Any] = estimates[index] * (len(sources) / leads_on.sum())
    return 2 * sums if edges.undirected else sums


def _by_degree(G: Converted, column: str) -> dict[Any, float]:
    if len(G) <= 1:
        return dict.fromkeys(G.nodes, 1)
    edges = G.edges()
    degrees = _analysis.degrees(edges.graph).to_numpy(column)
    if edges.undirected:
        degrees[edges.looped] += 1
    return G.by_node(degrees * (1 / (len(G) - 1)))


@covers(ON_REQUEST)
def degree_centrality(G: Converted) -> dict[Any, float]:
    return _by_degree(G, "degree")


@covers(ON_REQUEST)
def in_degree_centrality(G: Converted) -> dict[Any, float]:
    return _by_degree(G, "in")


@covers(ON_REQUEST)
def out_degree_centrality(G: Converted) -> dict[Any, float]:
    return _by_degree(G, "out")
