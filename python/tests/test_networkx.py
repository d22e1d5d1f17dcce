"""The backend against NetworkX on random graphs. NetworkX's own suite has the corner cases."""

import copy
import inspect
import logging
import pickle
import random
from collections.abc import Iterator
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

from skerry.networkx import COVERED

nx.config.warnings_to_ignore.add("cache")

# These may pick another tree or other communities, and have tests of their own below.
FREE = {"bfs_edges", "bfs_tree", "bfs_predecessors", "bfs_successors", "bfs_layers",
        "bidirectional_shortest_path", "single_source_shortest_path", "single_target_shortest_path",
        "all_pairs_shortest_path", "louvain_communities", "leiden_communities"}


def function_named(name):
    return getattr(nx.community if name.endswith("communities") else nx, name)


def random_graph(kind):
    draw = random.Random(1)
    G = nx.gnm_random_graph(60, 70 if "sparse" in kind else 400, 1, directed="directed" in kind)
    if "loops" in kind:
        G.add_edges_from([(3, 3), (8, 8)])
    for _, _, data in G.edges(data=True):
        data["weight"] = draw.randrange(1, 10**9) if "whole" in kind else draw.random()
    return nx.relabel_nodes(G, lambda k: [str(k), k - 9, 2**70 + k, (k, "x")][k % 4])


def comparable(result):
    if isinstance(result, nx.Graph):
        return dict(result.nodes.items()), nx.to_dict_of_dicts(result)
    if isinstance(result, Iterator):
        items = list(result)
        return set(map(frozenset, items)) if isinstance(items[0], set) else items
    return result.tolist() if isinstance(result, np.ndarray) else result


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            assert_same(ours[key], theirs[key])
    elif isinstance(theirs, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif isinstance(theirs, float):
        assert ours == pytest.approx(theirs, rel=1e-9)
    else:
        assert ours == theirs and (type(ours) is type(theirs) or theirs == 0)


def outcome(function, G, **keywords):
    try:
        return comparable(function(G, **keywords))
    except nx.NetworkXException as error:
        return type(error)


@pytest.mark.parametrize("name", sorted(COVERED.keys() - FREE))
def test_the_answer_or_the_exception_is_networkxs(name):
    function, compared = function_named(name), 0
    parameters = inspect.signature(function).parameters
    for kind in ["dense", "sparse whole", "loops", "directed whole", "directed sparse loops"]:
        G = random_graph(kind)
        needed = {"source": "0", "target": (7, "x"), "n": "0", "distance": 2}
        keywords = {key: value for key, value in needed.items()
                    if key in parameters and parameters[key].default is inspect.Parameter.empty}
        if "weight" in parameters and "clustering" not in name:
            keywords["weight"] = "weight"
        try:
            ours = outcome(function, G, backend="skerry", **keywords)
        except NotImplementedError:
            assert G.is_directed()
            continue
        assert_same(ours, outcome(function, G, backend="networkx", **keywords))
        compared += 1
    assert compared >= 3


def test_at_least_fifty_are_covered():
    assert len(COVERED) >= 50


@pytest.mark.parametrize("name", sorted(name for name in FREE if "communities" not in name))
def test_in_a_tree_the_traversals_are_networkxs(name):
    G, function = nx.balanced_tree(3, 3), function_named(name)
    arguments = [] if "all_pairs" in name else [5, 30] if "bidirectional" in name else [5]
    ours, theirs = function(G, *arguments, backend="skerry"), function(G, *arguments)
    assert comparable(ours) == comparable(theirs)


def test_paths_without_weights_are_shortest():
    G = random_graph("directed")
    paths = nx.single_source_shortest_path(G, "0", backend="skerry")
    assert {node: len(path) - 1 for node, path in paths.items()} == nx.shortest_path_length(G, "0")
    assert all(nx.is_path(G, path) and path[-1] == node for node, path in paths.items())


@pytest.mark.parametrize("name", ["louvain_communities", "leiden_communities"])
def test_communities_are_as_good(name):
    G = nx.les_miserables_graph()
    found = function_named(name)(G, seed=1, backend="skerry")
    assert found == function_named(name)(G, seed=1, backend="skerry")
    assert nx.community.modularity(G, found) > 0.55


@pytest.mark.parametrize("normalized", [True, False])
@pytest.mark.parametrize("G", [
    nx.star_graph(4), nx.path_graph(2), nx.empty_graph(3),
    *map(random_graph, ["dense", "sparse whole loops", "directed", "directed sparse loops"])])
def test_sampled_betweenness_is_networkxs(G, normalized):
    for seed, k in enumerate([1, 1, 2, len(G) // 2, len(G) - 1, len(G)]):
        for weight in [None, "weight"]:
            ours, theirs = (nx.betweenness_centrality(G, k, normalized, weight, seed=seed,
                                                      backend=backend)
                            for backend in ["skerry", "networkx"])
            assert ours == pytest.approx(theirs, nan_ok=True)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_a_negative_loop_counts_only_within_reach(kind):
    G = kind([(0, 1, {"weight": 2}), (2, 3), (3, 3, {"weight": -1}), (4, 4, {"weight": -1})])
    assert nx.single_source_bellman_ford_path_length(G, 0, backend="skerry") == {0: 0, 1: 2}
    for source in [2, 3, 4]:
        with pytest.raises(nx.NetworkXUnbounded):
            nx.single_source_bellman_ford_path_length(G, source, backend="skerry")


def test_the_null_graph_has_no_center():
    with pytest.raises(nx.NetworkXPointlessConcept):
        nx.center(nx.Graph(), backend="skerry")


def test_ties_in_a_spanning_tree_go_as_in_networkx():
    G = nx.gnm_random_graph(50, 300, 1)
    nx.set_edge_attributes(G, {edge: sum(edge) % 3 for edge in G.edges}, "weight")
    ours = nx.maximum_spanning_edges(G, backend="skerry")
    assert list(ours) == list(nx.maximum_spanning_edges(G))


@pytest.mark.parametrize("weight", [Fraction(1, 3), 2**60, float("nan"), "1", -1])
def test_weights_that_it_cannot_keep_are_declined(weight):
    with pytest.raises(NotImplementedError):
        nx.dijkstra_path(nx.Graph([(0, 1, {"weight": weight})]), 0, 1, backend="skerry")


def test_by_priority_it_runs_only_where_it_can_and_gains(caplog):
    def is_used(function, *args, **kwargs):
        caplog.clear()
        with nx.config.backend_priority(algos=["skerry"]), caplog.at_level(logging.DEBUG):
            assert function(*args, **kwargs)
        return "Using backend 'skerry'" in caplog.text and "'skerry' raised" not in caplog.text

    large = nx.cycle_graph(3000)
    assert is_used(nx.pagerank, large)
    assert is_used(nx.single_source_dijkstra, large, 0)
    assert not is_used(nx.single_source_dijkstra, large, 0, None, 2)
    assert not is_used(nx.pagerank, nx.cycle_graph(10))
    assert not is_used(nx.clustering, large, weight="weight")
    assert not is_used(nx.pagerank, nx.MultiGraph(large))


def test_a_weight_that_is_set_in_place_needs_the_cache_cleared():
    G = nx.Graph([(0, 1, {"weight": 2})])
    assert nx.dijkstra_path_length(G, 0, 1, backend="skerry") == 2
    G[0][1]["weight"] = 9
    G.__networkx_cache__.clear()
    assert nx.dijkstra_path_length(G, 0, 1, backend="skerry") == 9


def test_the_cache_follows_changes_and_survives_copies():
    G = nx.path_graph(4)
    view = G.subgraph([0, 1, 2])
    assert nx.is_connected(G, backend="skerry") and nx.is_connected(view, backend="skerry")
    for twin in [copy.deepcopy(G), pickle.loads(pickle.dumps(G))]:
        assert nx.is_connected(twin, backend="skerry")
    G.remove_edge(1, 2)
    assert not nx.is_connected(G, backend="skerry") and not nx.is_connected(view, backend="skerry")
