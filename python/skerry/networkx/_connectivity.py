"""Components, which come in the order of their first nodes. NetworkX checks the direction."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

from .._analysis import components
from ._converted import Converted
from ._coverage import ONE_PASS, covers


def _sets(G: Converted, strong: bool) -> Iterator[set[Any]]:
    return iter(G.groups(components(G.graph, strong=strong).to_numpy()))


def _count(G: Converted, strong: bool) -> int:
    return int(components(G.graph, strong=strong).report["components"])


def _is_one(G: Converted, strong: bool) -> bool:
    if len(G) == 0:
        raise nx.NetworkXPointlessConcept("Connectivity is undefined for the null graph.")
    return _count(G, strong) == 1


@covers(ONE_PASS)
def connected_components(G: Converted) -> Iterator[set[Any]]:
    return _sets(G, False)


@covers(ONE_PASS)
def weakly_connected_components(G: Converted) -> Iterator[set[Any]]:
    return _sets(G, False)


@covers(ONE_PASS)
def strongly_connected_components(G: Converted) -> Iterator[set[Any]]:
    return _sets(G, True)


@covers(ONE_PASS)
def number_connected_components(G: Converted) -> int:
    return _count(G, False)


@covers(ONE_PASS)
def number_weakly_connected_components(G: Converted) -> int:
    return _count(G, False)


@covers(ONE_PASS)
def number_strongly_connected_components(G: Converted) -> int:
    return _count(G, True)


@covers(ONE_PASS)
def is_connected(G: Converted) -> bool:
    return _is_one(G, False)


@covers(ONE_PASS)
def is_weakly_connected(G: Converted) -> bool:
    return _is_one(G, False)


@covers(ONE_PASS)
def is_strongly_connected(G: Converted) -> bool:
    return _is_one(G, True)


@covers(ONE_PASS)
def node_connected_component(G: Converted, n: Any) -> set[Any]:
    index = G.indices[n]
    labels = components(G.graph).to_numpy()
    return set(G.nodes_at(np.flatnonzero(labels == labels[index])))


@covers(ONE_PASS)
def is_forest(G: Converted) -> bool:
    if len(G) == 0:
        raise nx.NetworkXPointlessConcept("G has no nodes.")
    return G.graph.edges == len(G) - _count(G, False)
