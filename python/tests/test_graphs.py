"""The graph algorithms against SciPy and NetworkX, and the shapes of their results."""

import gc
import os

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph

import skerry
from skerry import Graph

DEVICES = ["auto", "opencl"] if os.environ.get("SKERRY_HAS_OPENCL") == "ON" else ["auto"]


@pytest.fixture
def G(a):
    return nx.from_scipy_sparse_array(a, create_using=nx.DiGraph)


@pytest.fixture
def ferries(trips):
    return Graph.from_frame(trips, "from", "to", "minutes")


def in_order(by_node):
    return [by_node[node] for node in sorted(by_node)]


@pytest.mark.parametrize("device", DEVICES)
def test_searches_from_many_sources(a, device):
    graph = Graph(a, device=device, check=True)
    results = [(skerry.bfs(graph, source), skerry.sssp(graph, source)) for source in range(5)]
    for source, (levels, distances) in enumerate(results):
        hops = csgraph.dijkstra(a, indices=source, unweighted=True)
        assert_array_equal(levels, np.where(np.isinf(hops), -1, hops))
        assert_allclose(distances, csgraph.dijkstra(a, indices=source))
    assert results[0][0].report["device"].startswith("cpu" if device == "auto" else device)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("width, dtype", [(np.int32, float), (np.int64, int), (np.int32, bool)])
def test_one_search_of_a_large_array(rng, device, width, dtype):
    a = skerry.generate("mesh:200x200").to_scipy()
    a.data = rng.integers(1, 9, a.nnz) * (rng.random(a.nnz) < 0.6)
    a.eliminate_zeros()
    a = a.astype(dtype)
    a.indptr, a.indices = a.indptr.astype(width), a.indices.astype(width)
    source = int(np.argmax(np.diff(a.indptr)))
    hops = csgraph.dijkstra(a, indices=source, unweighted=True)
    assert_array_equal(skerry.bfs(a, source, device=device), np.where(np.isinf(hops), -1, hops))
    assert_array_equal(skerry.sssp(a, source, device=device), csgraph.dijkstra(a, indices=source))
    assert_array_equal(np.unique(skerry.components(a, device=device), return_inverse=True)[1],
                       csgraph.connected_components(a)[1])


def test_one_search_names_a_weight_that_is_no_number(a):
    a.data[5] = np.nan
    with pytest.raises(ValueError, match="has the weight nan"):
        skerry.sssp(a, 0)


def test_results_are_under_the_names(ferries):
    found = skerry.sssp(ferries, "Oban", target="Iona")
    assert found.route == ["Oban", "Mull", "Iona"]
    assert (found["Iona"], found["Coll"], "Skye" in found) == (55, np.inf, False)
    assert found.to_numpy("parent").tolist() == [None, "Mull", "Oban", "Oban", None, None]
    assert found.to_frame().loc["Mull"].to_dict() == {"distance": 45, "parent": "Oban"}
    assert set(skerry.components(ferries)) == {"Coll", "Iona"}
    assert skerry.paths(ferries, "Oban", "Iona", k=3) == [(55, ["Oban", "Mull", "Iona"]),
                                                          (120, ["Oban", "Iona"])]
    assert skerry.apsp(ferries).to_pandas().loc["Éire", "Iona"] == 655


@pytest.mark.parametrize("graph, source", [
    (Graph.from_edges([-1], [1], vertices=[2]), -1), (Graph(np.diag([1, 0], 1)), 0),
    (Graph.from_edges([2**64 - 1], [1], vertices=[2]), 2**64 - 1)])
def test_no_parent_is_a_null(graph, source):
    found = skerry.bfs(graph, source)
    for parents in [found.to_frame()["parent"], found.to_pandas("parent")]:
        assert parents.dropna().to_dict() == {source: source, 1: source}


def test_errors_are_under_the_names():
    graph = Graph.from_edges(["x", "y"], ["y", "y"], [1, -2])
    with pytest.raises(skerry.NegativeCycleError, match="the vertex 'y'"):
        skerry.sssp(graph, "x")
    with pytest.raises(ValueError, match="from 'y' to 'y' has the weight -2"):
        skerry.pagerank(graph)
    for stranger in ["z", 0]:
        with pytest.raises(KeyError, match=f"no vertex {stranger!r}"):
            skerry.bfs(graph, stranger)
        with pytest.raises(KeyError, match=f"no vertex {stranger!r}"):
            skerry.subgraph(graph, [stranger])


def test_results_are_not_copied_and_outlive_their_graph(a):
    result = skerry.pagerank(Graph(a))
    ranks, pairs = result.to_numpy(), skerry.apsp(a).to_numpy()
    assert np.shares_memory(ranks, result.to_pandas().to_numpy())
    del result
    gc.collect()
    skerry.pagerank(a.T), skerry.apsp(a.T)
    assert_allclose(ranks, skerry.pagerank(a), atol=1e-8)
    assert_allclose(pairs, csgraph.dijkstra(a))


def test_predecessors(a):
    expected = csgraph.dijkstra(a, return_predecessors=True)[1].clip(-1)
    np.fill_diagonal(expected, range(300))
    assert_array_equal(skerry.apsp(a, predecessors=True, check=True).predecessors, expected)
    assert skerry.apsp(a, precision="single").to_numpy().dtype == np.float32


def test_pagerank(a, G):
    assert_allclose(skerry.pagerank(a, damping=0.9, check=True),
                    in_order(nx.pagerank(G, 0.9, tol=1e-13, max_iter=999)), atol=1e-7)
    jumps = {4: 1, 9: 3}
    assert_allclose(skerry.pagerank(a, personalize=jumps),
                    in_order(nx.pagerank(G, 0.85, jumps, 999, 1e-13)), atol=1e-7)
    with pytest.raises(skerry.ConvergenceError, match="`max_iterations`"):
        skerry.pagerank(a, max_iterations=2)


@pytest.mark.parametrize("connection", ["weak", "strong"])
def test_components(a, connection):
    count, labels = csgraph.connected_components(a, connection=connection)
    found = skerry.components(a, strong=connection == "strong", check=True)
    assert_array_equal(found, np.unique(labels, return_index=True)[1][labels])
    assert found.report["components"] == count


def test_one_graph_serves_every_algorithm(a, G):
    graph, simple = Graph(a, check=True), G.to_undirected()
    simple.remove_edges_from(list(nx.selfloop_edges(simple)))
    assert_array_equal(skerry.cores(graph), in_order(nx.core_number(simple)))
    assert_allclose(skerry.betweenness(graph, normalized=True),
                    in_order(nx.betweenness_centrality(G, weight="weight")), atol=1e-12)
    assert_array_equal(skerry.clustering(graph).to_numpy("triangles"),
                       in_order(nx.triangles(simple)))
    assert skerry.triangles(graph) == sum(nx.triangles(simple).values()) // 3
    assert_array_equal(skerry.degrees(graph), in_order(dict(G.degree)))
    assert_array_equal(skerry.degrees(graph).to_numpy("in"), in_order(dict(G.in_degree)))
    colors = skerry.color(graph)
    assert all(colors[u] != colors[v] for u, v in simple.edges)
    assert nx.is_dominating_set(simple, np.flatnonzero(skerry.mis(graph)).tolist())
    assert skerry.forest(graph).to_pandas()["weight"].sum() == pytest.approx(
        csgraph.minimum_spanning_tree(a).sum())


@pytest.mark.parametrize("variant", ["auto", "louvain", "label-propagation"])
def test_communities(variant):
    G = nx.les_miserables_graph()
    found = skerry.communities(Graph.from_frame(nx.to_pandas_edgelist(G), weight="weight"),
                               variant=variant, check=True)
    labels = found.to_pandas()
    groups = map(set, labels.groupby(labels).groups.values())
    assert found.report["modularity"] == pytest.approx(nx.community.modularity(G, groups))


def test_a_forest_keeps_integers_or_refuses_them():
    def forest(weights):
        return skerry.forest(Graph.from_edges(list("xyz"), list("yzx"), weights), check=True)

    kept = forest([2**53 + 2, 2**53, -3]).to_pandas()["weight"]
    assert kept.dtype == np.int64 and sorted(kept) == [-3, 2**53]
    for odd in [2**53 + 1, 2**63 - 1]:
        with pytest.raises(ValueError, match=f"from 'x' to 'y' has the weight {odd}, which"):
            forest([odd, 2**53, 2**53])


def test_subgraphs(ferries):
    def ids(**choice):
        return skerry.subgraph(ferries, check=True, **choice).ids().tolist()

    assert ids(largest_component=True) == ["Iona", "Mull", "Oban", "Éire"]
    assert ids(largest_component=True, strong=True) == ids(core=2) == ["Iona", "Mull", "Oban"]
    assert ids(core=9) == ids(vertices=[]) == []
    assert skerry.subgraph(ferries, {"Mull", "Oban"}).to_pandas().values.tolist() == [
        ["Oban", "Mull", 45]]


def test_options_are_obeyed(a):
    wishes = {"threads": 3, "variant": "top-down", "order": "rcm", "device": "cpu", "grid": "1x1"}
    assert skerry.bfs(a, 0, **wishes).report.items() >= wishes.items()
    assert (Graph(a, **wishes).to_scipy() != a).nnz == 0
    assert skerry.bfs(Graph(a, threads=3), 0, grid=(1, 1)).report["threads"] == 3


@pytest.mark.parametrize("call, options, error", [
    (skerry.pagerank, {"device": "dial"}, ValueError), (skerry.cores, {"grid": "2x2"}, ValueError),
    (skerry.pagerank, {"threads": 10**6}, ValueError), (skerry.cores, {"threads": "2"}, TypeError),
    (skerry.pagerank, {"variant": "yen"}, ValueError), (skerry.cores, {"variant": "x"}, ValueError),
    (skerry.pagerank, {"colour": 1}, TypeError), (skerry.pagerank, {"damping": np.nan}, ValueError),
    (skerry.pagerank, {"personalize": [300]}, KeyError), (skerry.color, {"seed": -1}, ValueError),
    (skerry.betweenness, {"sample": 0}, ValueError), (skerry.mis, {"runs": np.nan}, ValueError),
    (skerry.communities, {"resolution": -1}, ValueError), (skerry.bfs, {"source": -1}, KeyError),
    (skerry.sssp, {"source": 0, "delta": 0}, ValueError), (skerry.bfs, {"source": 0.5}, TypeError),
    (skerry.subgraph, {}, TypeError), (skerry.apsp, {"precision": "half"}, ValueError),
])
def test_bad_options(a, call, options, error):
    with pytest.raises(error):
        call(a, **options)
