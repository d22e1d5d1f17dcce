"""Searches and shortest paths. Each takes a Graph, or whatever `Graph(a)` takes."""

import os
from typing import Any, NamedTuple, Unpack, overload

import numpy as np

from . import _core
from ._borrowed import Searched, for_one_search
from ._files import PathLike
from ._graph import Graph, as_graph
from ._ids import Id, as_array
from ._options import Options, Precision, is_single, whole
from ._ranks import collective
from ._results import Distances, VertexValues


class Path(NamedTuple):
    """A path's length, and its vertices from the source to the target."""

    length: float
    vertices: list[int | str]


def _ends(graph: Searched, source: Id, target: Id | None) -> tuple[int, int | None]:
    return graph._ids.index(source), None if target is None else graph._ids.index(target)


@collective
def bfs(graph: Graph | Any, source: Id, target: Id | None = None,
        **options: Unpack[Options]) -> VertexValues:
    """Searches breadth-first along the edges: the columns `level` and `parent`.

    The level is -1 where the search did not reach. With a target, the result has a `route`.
    """
    graph = for_one_search(graph, options, needs_weights=False)
    return VertexValues._of(graph._run(_core.bfs, options, *_ends(graph, source, target)),
                            graph._ids)


@collective
def sssp(graph: Graph | Any, source: Id, target: Id | None = None, *, delta: float | None = None,
         precision: Precision = "double", **options: Unpack[Options]) -> VertexValues:
    """Finds the shortest paths from a source: the columns `distance` and `parent`.

    The distance is inf where there is no path. With a target, the result has a `route`. Weights
    may be negative, but a negative cycle within reach is a NegativeCycleError. `delta` is the width
    of delta-stepping's buckets.
    """
    graph = for_one_search(graph, options, needs_weights=True)
    if delta is not None:
        options.setdefault("variant", "delta-stepping")
    found = graph._run(_core.sssp, options, *_ends(graph, source, target), delta,
                       is_single(precision))
    return VertexValues._of(found, graph._ids)


@collective
def paths(graph: Graph | Any, source: Id, target: Id, k: int = 1,
          **options: Unpack[Options]) -> list[Path]:
    """The k shortest paths that visit no vertex twice, or all that there are, on every rank."""
    graph = as_graph(graph)
    found = graph._run(_core.paths, options, graph._ids.index(source), graph._ids.index(target),
                       whole("k", k, 1, 10**8))
    return [Path(length, as_array(graph._ids.labels(np.array(indices))).tolist())
            for length, indices in found]


@overload
def apsp(graph: Graph | Any, *, output: None = ..., predecessors: bool = ...,
         precision: Precision = ..., **options: Unpack[Options]) -> Distances: ...
@overload
def apsp(graph: Graph | Any, *, output: PathLike, predecessors: PathLike | None = ...,
         precision: Precision = ..., **options: Unpack[Options]) -> None: ...
@collective
def apsp(graph: Graph | Any, *, output: PathLike | None = None,
         predecessors: bool | PathLike | None = None, precision: Precision = "double",
         **options: Unpack[Options]) -> Distances | None:
    """Finds the distances between all pairs, and with `predecessors` the routes too.

    With an `output`, they go to that .npy file instead, and need not fit the memory. The
    predecessors then go to a file of their own.
    """
    if predecessors and (output is None) == isinstance(predecessors, str | os.PathLike):
        raise TypeError("predecessors is a path if there is an output, and otherwise True")
    graph = as_graph(graph)
    if output is not None:
        file = None if isinstance(predecessors, bool | None) else os.fsencode(predecessors)
        if file is not None and os.path.realpath(file) == os.path.realpath(os.fsencode(output)):
            raise ValueError("output and predecessors are the same file")
        return graph._run(_core.write_apsp, options, os.fsencode(output), file,
                          is_single(precision))
    sources, distances, routes = graph._run(_core.apsp, options, bool(predecessors),
                                            is_single(precision))
    ids, shape = graph._ids, (len(sources), graph.vertices)
    return Distances(ids.ranks, sources, ids.labels(sources), ids.labels(range(ids.size)),
                     distances.reshape(shape), routes.reshape(shape) if predecessors else None)
