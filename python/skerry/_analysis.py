"""The analysis of a network. Each function takes a Graph, or whatever `Graph(a)` takes."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Unpack

from . import _core
from ._borrowed import for_one_search
from ._graph import Graph, as_graph
from ._ids import Id, ListedIds, as_id
from ._options import Options, Precision, count, is_single, whole
from ._ranks import collective
from ._results import VertexValues


def _by_vertex(algorithm: Callable[..., _core.Findings], graph: Any, options: Options,
               *arguments: Any) -> VertexValues:
    graph = as_graph(graph, needs_weights=algorithm in (_core.betweenness, _core.communities))
    return VertexValues._of(graph._run(algorithm, options, *arguments), graph._ids)


@collective
def degrees(graph: Graph | Any, **options: Unpack[Options]) -> VertexValues:
    """Counts each vertex's distinct edges: the columns `degree`, `in` and `out`.

    The first is the sum of the others if the graph is directed.
    """
    return _by_vertex(_core.degrees, graph, options)


def _jumps(graph: Graph, personalize: Any) -> list[tuple[int, float]]:
    """Collective. The indices of the vertices, ascending, with their weights."""
    graph._ranks.agree({"having personalize": personalize is not None})
    if personalize is None:
        return []
    with graph._ranks.together():
        if not hasattr(personalize, "items"):
            personalize = dict.fromkeys(
                [personalize] if isinstance(personalize, str) else personalize, 1)
        weights = {as_id(vertex): float(weight) for vertex, weight in personalize.items()}
        if not weights:
            raise ValueError("personalize has no vertices")
    jumps = sorted(zip(graph._ids.indices(list(weights)).tolist(), weights.values()))
    graph._ranks.agree({"personalize": jumps})
    return jumps


@collective
def pagerank(graph: Graph | Any, *, damping: float = 0.85, tolerance: float | None = None,
             iterations: int | None = None, max_iterations: int | None = None,
             personalize: Mapping[Any, float] | Iterable[Id] | None = None,
             precision: Precision = "double", **options: Unpack[Options]) -> VertexValues:
    """Ranks the vertices, which pass their rank on in proportion to the weights of their edges.

    It iterates until the L1 change is within `tolerance` (1e-9, or 1e-6 in single precision), or
    else raises a ConvergenceError; or exactly `iterations` times. Jumps land on the vertices of
    `personalize` alone, by their weights if it is a dict or a Series. All ranks give the same.
    """
    graph = as_graph(graph)
    jumps = _jumps(graph, personalize)
    return _by_vertex(_core.pagerank, graph, options, damping, tolerance,
                      count("iterations", iterations), count("max_iterations", max_iterations, 1),
                      jumps, is_single(precision))


@collective
def betweenness(graph: Graph | Any, *, sample: int | None = None, seed: int = 1,
                normalized: bool = False, **options: Unpack[Options]) -> VertexValues:
    """Each vertex's share of the shortest paths between all others, where weights are lengths.

    With `sample`, it is estimated from so many sources, which the seed draws. `normalized` divides
    by the number of pairs.
    """
    sources = None if sample is None else whole("sample", sample, 1)
    return _by_vertex(_core.betweenness, graph, options, sources, whole("seed", seed),
                      bool(normalized))


@collective
def components(graph: Graph | Any, *, strong: bool = False,
               **options: Unpack[Options]) -> VertexValues:
    """Labels each vertex with the least id in its weak component, or in its strong one."""
    if strong:
        return _by_vertex(_core.strong_components, graph, options)
    graph = for_one_search(graph, options, needs_weights=False)
    return VertexValues._of(graph._run(_core.components, options), graph._ids)


@collective
def communities(graph: Graph | Any, *, resolution: float = 1, iterations: int | None = None,
                seed: int = 1, **options: Unpack[Options]) -> VertexValues:
    """Labels each vertex with the least id in its community. `report` has the `modularity`.

    The variants are "leiden", the default, "louvain" and "label-propagation". Weights are the
    strengths of ties, whatever their direction. A higher resolution gives smaller communities.
    """
    return _by_vertex(_core.communities, graph, options, resolution,
                      count("iterations", iterations), whole("seed", seed))


@collective
def cores(graph: Graph | Any, **options: Unpack[Options]) -> VertexValues:
    """Each vertex's core number. It ignores direction, loops and repeated edges."""
    return _by_vertex(_core.cores, graph, options)


@collective
def clustering(graph: Graph | Any, **options: Unpack[Options]) -> VertexValues:
    """How closely each vertex's neighbours are tied: the columns `coefficient` and `triangles`."""
    return _by_vertex(_core.clustering, graph, options)


@collective
def color(graph: Graph | Any, *, seed: int = 1, **options: Unpack[Options]) -> VertexValues:
    """Colours from 0 that no two neighbours share. The seed breaks ties of degree."""
    return _by_vertex(_core.color, graph, options, whole("seed", seed))


@collective
def mis(graph: Graph | Any, *, seed: int = 1, **options: Unpack[Options]) -> VertexValues:
    """1 for the members of a maximal independent set, and 0 for the other vertices."""
    return _by_vertex(_core.mis, graph, options, whole("seed", seed))


@collective
def triangles(graph: Graph | Any, **options: Unpack[Options]) -> int:
    """Counts the triangles, whatever the edges' directions."""
    return as_graph(graph, needs_weights=False)._run(_core.triangles, options)


@collective
def forest(graph: Graph | Any, **options: Unpack[Options]) -> Graph:
    """A minimum spanning forest, as an undirected graph of the same vertices.

    Integer weights stay integers, but one that a double would round is a ValueError.
    """
    graph = as_graph(graph)
    return Graph._of(graph._run(_core.forest, options), graph._ids, graph._options)


@collective
def subgraph(graph: Graph | Any, vertices: Any = None, *, largest_component: bool = False,
             strong: bool = False, core: int | None = None, **options: Unpack[Options]) -> Graph:
    """Some vertices under their own ids, with the edges between them.

    They are the `vertices` that any rank lists; or the largest weak component, or with `strong`
    the largest strong one; or those whose core number is at least `core`.
    """
    graph = as_graph(graph)
    with graph._ranks.together():
        if (vertices is not None) + bool(largest_component) + (core is not None) != 1:
            raise TypeError("give one of vertices, largest_component and core")
    if strong and not largest_component:
        raise TypeError("strong is for largest_component")
    listed = None if vertices is None else graph._ids.indices(vertices)
    kept = graph._run(_core.subgraph, options, listed,
                      None if core is None else whole("core", core), bool(strong))
    indices: Any = kept.take_ids()
    return Graph._of(kept, ListedIds(graph._ranks, graph._ids.labels(indices)), graph._options)
