"""PageRank, betweenness and the centralities by degree."""

from random import Random
from typing import Any

import networkx as nx

from .. import _analysis
from .._reports import ConvergenceError
from ._converted import Converted
from ._coverage import ALL_PAIRS, MANY_PASSES, ON_REQUEST, covers, decline


@covers(MANY_PASSES)
def pagerank(G: Converted, alpha: float = 0.85, personalization: Any = None, max_iter: int = 100,
             tol: float = 1e-6, nstart: Any = None, weight: Any = "weight",
             dangling: Any = None) -> dict[Any, float]:
    """By the same iteration as NetworkX's, and with its rule for when to stop."""
    decline(nstart=nstart, dangling=dangling, such_an_alpha=not 0 <= alpha < 1,
            such_a_tol=not tol > 0)
    if len(G) == 0:
        return {}
    edges = G.edges(weight)
    decline(negative_weights=edges.lightest < 0)
    jumps = None
    if personalization is not None:
        jumps = {G.indices[node]: value for node, value in personalization.items()
                 if node in G.nx and value != 0}
        if not jumps:
            raise ZeroDivisionError("the personalization is 0 for every node")
        decline(negative_personalization=bool(min(jumps.values()) < 0))
    if max_iter < 1:
        raise nx.PowerIterationFailedConvergence(max_iter)
    try:
        ranks = _analysis.pagerank(edges.graph, damping=alpha, tolerance=len(G) * tol,
                                   max_iterations=min(max_iter, 10**9), personalize=jumps,
                                   variant="power")
    except ConvergenceError:
        raise nx.PowerIterationFailedConvergence(max_iter) from None
    return G.by_node(ranks.to_numpy())


@covers(ALL_PAIRS)
def betweenness_centrality(G: Converted, k: int | None = None, normalized: bool = True,
                           weight: Any = None, endpoints: bool = False,
                           seed: Random | None = None) -> dict[Any, float]:
    """Skerry draws the k sources, from the nodes that an edge leaves."""
    decline(endpoints=bool(endpoints), no_sources=k == 0)
    if k is not None and not 0 <= k <= len(G):
        raise ValueError(f"{k} sources cannot be drawn from {len(G)} nodes")
    edges = G.edges(weight)
    decline(weights_that_are_not_positive=edges.lightest <= 0)
    values = _analysis.betweenness(edges.graph, sample=k, normalized=normalized,
                                   seed=1 if k is None else drawn_seed(seed))
    return G.by_node(values.to_numpy())


def drawn_seed(random: Random | None) -> int:
    return int((random or Random()).random() * 2**53)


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
