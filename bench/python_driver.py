"""Skerry's Python package and a peer in turn, in one process, with all conversions.

    python_driver.py scipy|igraph|networkx KERNEL GRAPH ROUNDS
    python_driver.py small

It prints each side's seconds in each round, once their answers have agreed.
"""

import gc
import json
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse
from scipy.sparse import csgraph

import skerry

SOURCES = 8
Sides = dict[str, Callable[[], Any]]
Agree = Callable[[Any, Any], bool]


def with_scipy(kernel: str, graph: skerry.Graph) -> tuple[Sides, Agree]:
    a = graph.to_scipy().astype(float)
    a = scipy.sparse.csr_array((a.data, a.indices.astype(np.int32), a.indptr.astype(np.int32)),
                               a.shape)
    parts = csgraph.connected_components(a, connection="strong")[1]
    source = int(np.argmax(np.diff(a.indptr) * (parts == np.bincount(parts).argmax())))
    if kernel == "bfs":
        return ({"Skerry": lambda: skerry.bfs(a, source).to_numpy("parent"),
                 "SciPy": lambda: csgraph.breadth_first_order(a, source)},
                lambda ours, theirs: bool(np.sum(ours >= 0) == len(theirs[0])))
    if kernel == "sssp":
        return ({"Skerry": lambda: skerry.sssp(a, source).to_numpy(),
                 "SciPy": lambda: csgraph.dijkstra(a, indices=source)}, np.array_equal)
    return ({"Skerry": lambda: skerry.components(a).to_numpy(),
             "SciPy": lambda: csgraph.connected_components(a)},
            lambda ours, theirs: len(np.unique(ours)) == int(theirs[0]))


def with_igraph(kernel: str, graph: skerry.Graph) -> tuple[Sides, Agree]:
    edges = graph.to_pandas()
    if not graph.is_directed:  # igraph's PageRank would count a loop twice.
        edges = edges[edges["source"] != edges["target"]]
    frame = pd.DataFrame({end: "place " + edges[end].astype(str) for end in ("source", "target")})
    directed = graph.is_directed and kernel == "pagerank"

    def ours() -> Any:
        made = skerry.Graph.from_frame(frame, undirected=not directed)
        found = skerry.pagerank(made) if kernel == "pagerank" else skerry.communities(made)
        return found.to_pandas(), found.report.get("modularity")

    # This is faster than igraph's own Graph.DataFrame, as its Leiden is than its Louvain.
    def theirs() -> Any:
        codes, names = pd.factorize(pd.concat([frame["source"], frame["target"]]))
        ends = codes.reshape(2, -1).tolist()
        made = igraph.Graph(len(names), zip(*ends), directed=directed)
        if kernel == "pagerank":
            return pd.Series(made.pagerank(), names), None
        found = made.community_leiden("modularity", n_iterations=1)
        return pd.Series(found.membership, names), lambda: made.simplify(loops=False).modularity(
            found.membership)

    def agree(own: Any, other: Any) -> bool:
        if kernel == "pagerank":
            return bool((own[0] - other[0]).abs().sum() < 1e-3)
        return bool(own[1] >= other[1]() - 0.005)

    return {"Skerry": ours, "igraph": theirs}, agree


def with_networkx(kernel: str, graph: skerry.Graph) -> tuple[Sides, Agree]:
    """Only PageRank takes the weights, since some are 0. Louvain takes the edges both ways."""
    G = nx.DiGraph() if graph.is_directed and kernel != "louvain" else nx.Graph()
    edges = graph.to_pandas()
    G.add_nodes_from(graph.ids().tolist())
    rows = zip(*(edges[column].tolist() for column in edges))
    G.add_weighted_edges_from(rows) if graph.is_weighted else G.add_edges_from(rows)
    nx.config.warnings_to_ignore.add("cache")
    call = {"pagerank": partial(nx.pagerank, G),
            "betweenness": partial(nx.betweenness_centrality, G, SOURCES, seed=1),
            "louvain": partial(nx.community.louvain_communities, G, None, seed=1)}[kernel]

    def first() -> Any:
        G.__networkx_cache__.clear()
        return call(backend="skerry")

    def agree(ours: Any, theirs: Any) -> bool:
        if kernel == "louvain":
            quality = partial(nx.community.modularity, G, weight=None)
            return bool(quality(ours) >= quality(theirs) - 0.01)
        if kernel == "pagerank":
            return bool(sum(abs(ours[node] - theirs[node]) for node in G) < 1e-9)
        return list(ours) == list(theirs)  # The samples differ.

    return {"Skerry": first, "cached": partial(call, backend="skerry"), "NetworkX": call}, agree


def in_turn(sides: Sides, agree: Agree, rounds: int) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    answers: dict[str, Any] = {}
    for _ in range(rounds):
        for name, side in sides.items():
            answers[name] = None
            gc.collect()
            start = time.perf_counter()
            answers[name] = side()
            seconds[name].append(time.perf_counter() - start)
    *ours, theirs = answers.values()
    if not all(agree(answer, theirs) for answer in ours):
        sys.exit("the answers differ")
    return seconds


def on_ten_edges() -> dict[str, float]:
    """The median of each call, on a graph that it has met before and with the making of one."""
    a = scipy.sparse.csr_array(np.triu(np.arange(25.0).reshape(5, 5), 1))
    frame = skerry.Graph(a).to_pandas().astype({"source": str, "target": str})
    algorithms: list[Any] = [partial(skerry.bfs, source=0), partial(skerry.sssp, source=0),
                             skerry.pagerank, skerry.components, skerry.communities]
    calls: Sides = {f"{getattr(call, 'func', call).__name__} of {kind}": partial(call, graph)
                    for call in algorithms
                    for kind, graph in [("a Graph", skerry.Graph(a)), ("a SciPy array", a)]}
    calls["pagerank from a frame to a Series"] = lambda: skerry.pagerank(
        skerry.Graph.from_frame(frame, weight="weight")).to_pandas()
    return {name: statistics.median(timeit.repeat(call, number=1, repeat=200))
            for name, call in calls.items()}


def main() -> None:
    if sys.argv[1:] == ["small"]:
        print(json.dumps(on_ten_edges()))
        return
    peer, kernel, path, rounds = sys.argv[1:]
    contest = {"scipy": with_scipy, "igraph": with_igraph, "networkx": with_networkx}[peer]
    print(json.dumps(in_turn(*contest(kernel, skerry.read(path)), int(rounds))))


if __name__ == "__main__":
    main()
