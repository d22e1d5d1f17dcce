"""The backend that NetworkX loads for `backend="skerry"`.

It has each function of `COVERED` under NetworkX's own name. One that cannot give NetworkX's meaning
for its arguments raises NotImplementedError, and NetworkX then runs its own unless told otherwise.
"""

from typing import Any

import networkx as nx

from . import _centrality, _connectivity, _distances, _paths, _structure, _traversal  # noqa: F401
from ._converted import Converted
from ._coverage import COVERED
from ._suite import on_start_tests as on_start_tests

_WAYS_TO_EDGES = ["__getitem__", "adj", "adjacency", "degree", "edges", "neighbors"]


def __getattr__(name: str) -> Any:
    if name not in COVERED:
        raise AttributeError(name)
    return COVERED[name]


def convert_from_nx(graph: Any, *_: Any, **__: Any) -> Converted:
    """Its edges are read when a function first needs them."""
    return Converted(graph)


def convert_to_nx(result: Any, **_: Any) -> Any:
    """Results are NetworkX's own objects already."""
    return result.nx if isinstance(result, Converted) else result


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    """True, or why not."""
    graph = _graph_in(args, kwargs)
    if graph.is_multigraph():
        return "it takes no multigraphs"
    plain = nx.DiGraph if graph.is_directed() else nx.Graph
    if any(getattr(type(graph), way, None) is not getattr(plain, way) for way in _WAYS_TO_EDGES):
        return "the graph's class has its own idea of the edges"
    return True


def should_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    """True, or why NetworkX is likely to be faster. `backend="skerry"` does not ask."""
    return COVERED[name].objection(len(_graph_in(args, kwargs)), args, kwargs) or True


def _graph_in(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return convert_to_nx(args[0] if args else kwargs["G"])
