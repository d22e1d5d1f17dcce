"""The table of the functions that are covered, and of when each is worth running."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

# The fewest nodes with which a function gains, by how its work grows.
ALL_PAIRS = 64
MANY_PASSES = 256
ONE_PASS = 2000
ON_REQUEST = math.inf  # NetworkX looks at only a part of the edges.


@dataclass(frozen=True)
class Covered:
    function: Callable[..., Any]
    fewest_nodes: float
    shortcuts: tuple[str, ...]

    def __call__(self, G: Any, *args: Any, **kwargs: Any) -> Any:
        return self.function(G.current(), *args, **kwargs)

    def objection(self, nodes: int, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str | None:
        if self.fewest_nodes == ON_REQUEST:
            return "NetworkX need not go through the whole graph"
        if nodes < self.fewest_nodes:
            return "the graph is too small to gain"
        given = inspect.signature(self.function).bind_partial(*args, **kwargs).arguments
        for name in self.shortcuts:
            if given.get(name) is not None and given[name] is not False:
                return f"with `{name}`, NetworkX need not go through the whole graph"
        return None


COVERED: dict[str, Covered] = {}


def covers(fewest_nodes: float, *shortcuts: str) -> Callable[[F], F]:
    """The `shortcuts` are the parameters that spare NetworkX most of its work."""

    def enter(function: F) -> F:
        COVERED[function.__name__] = Covered(function, fewest_nodes, shortcuts)
        return function

    return enter


def decline(**unsupported: object) -> None:
    """Leaves the call to NetworkX if any of these is neither None nor False."""
    for name, value in unsupported.items():
        if value is not None and value is not False:
            raise NotImplementedError(f"Skerry does not support this: {name.replace('_', ' ')}")
