"""The analyst's algorithms in SciPy, igraph and NetworKit.

    peer_structure.py strong|forest|clustering|communities GRAPH.skb

It prints each library's median time on a graph of its own kind that is ready, and its answer.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import igraph  # type: ignore
import networkit  # type: ignore
import numpy as np
import scipy.sparse  # type: ignore
from scipy.sparse import csgraph

from peer_driver import read_tuples

RUNS = 3
Calls = dict[str, tuple[Callable[[], Any], Callable[[Any], float]]]


def mirrored(tuples: Any) -> Any:
    return ((tuples != 0) + (tuples != 0).T).tocsr()


def ends_of(matrix: Any) -> Any:
    entries = matrix.tocoo()
    return np.column_stack([entries.row, entries.col])


def in_networkit(lower: Any) -> Any:
    graph = networkit.Graph(lower.shape[0])
    graph.addEdges(tuple(np.ascontiguousarray(ends_of(lower).T, np.uint64)))
    return graph


def strong(tuples: Any, is_symmetric: bool) -> Calls:
    matrix = (mirrored(tuples) if is_symmetric else (tuples != 0).tocsr()).astype(float)
    edges = scipy.sparse.tril(matrix) if is_symmetric else matrix
    graph = igraph.Graph(matrix.shape[0], ends_of(edges), directed=not is_symmetric)
    copies = [graph.copy() for _ in range(RUNS)]  # A graph remembers that it is connected.
    left = list(range(RUNS))
    return {
        "SciPy": (lambda: csgraph.connected_components(matrix, connection="strong")[0], float),
        "igraph": (lambda: copies[left.pop()].connected_components("strong"), len),
    }


def forest(tuples: Any, _: bool) -> Calls:
    low, high = np.minimum(tuples.row, tuples.col), np.maximum(tuples.row, tuples.col)
    order = np.lexsort((tuples.data, low, high))
    pairs = high[order].astype(np.int64) * tuples.shape[0] + low[order]
    lightest = order[np.unique(pairs, return_index=True)[1]]
    weights = tuples.data[lightest]
    lower = scipy.sparse.coo_matrix((weights, (high[lightest], low[lightest])), tuples.shape)
    matrix, listed = lower.tocsr(), weights.tolist()
    graph = igraph.Graph(matrix.shape[0], ends_of(lower))
    return {
        "SciPy": (lambda: csgraph.minimum_spanning_tree(matrix), lambda tree: float(tree.sum())),
        "igraph": (lambda: graph.spanning_tree(listed, return_tree=False),
                   lambda tree: float(weights[tree].sum())),
    }


def clustering(tuples: Any, _: bool) -> Calls:
    lower = scipy.sparse.tril(mirrored(tuples), -1)
    graph, network = igraph.Graph(lower.shape[0], ends_of(lower)), in_networkit(lower)
    local = networkit.centrality.LocalClusteringCoefficient
    return {
        "igraph": (lambda: graph.transitivity_local_undirected(mode="zero"), statistics.fmean),
        "NetworKit": (lambda: local(network, turbo=True).run(),
                      lambda done: statistics.fmean(done.scores())),
    }


def communities(tuples: Any, _: bool) -> Calls:
    network = in_networkit(scipy.sparse.tril(mirrored(tuples), -1))
    quality = networkit.community.Modularity().getQuality
    return {"NetworKit": (lambda: networkit.community.PLM(network, refine=True).run(),
                          lambda done: float(quality(done.getPartition(), network)))}


def main(kernel: str, graph: str) -> None:
    tuples, is_symmetric = read_tuples(Path(graph))
    make = {each.__name__: each for each in (strong, forest, clustering, communities)}[kernel]
    figures = {}
    for name, (call, answer_in) in make(tuples, is_symmetric).items():
        seconds, answers = [], []
        for _ in range(RUNS):
            start = time.perf_counter()
            result = call()
            seconds.append(time.perf_counter() - start)
            answers.append(float(answer_in(result)))
        figures[name] = {"seconds": statistics.median(seconds),
                         "answer": statistics.median(answers)}
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
