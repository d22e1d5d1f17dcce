"""Settings for all the calls in a `with` block, on whichever ranks those run."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from . import _core
from ._ranks import Ranks, alone, watchers

_is_tracing = False


@contextmanager
def _on_first_use(begin: Callable[[Ranks], None]) -> Iterator[list[Ranks]]:
    """Gives the ranks that have been used so far."""
    used: list[Ranks] = []

    def watch(ranks: Ranks) -> None:
        if ranks not in used:
            used.append(ranks)
            begin(ranks)

    watchers.append(watch)
    try:
        yield used
    finally:
        watchers.remove(watch)


@contextmanager
def memory(size: int | str) -> Iterator[None]:
    """Lets this rank take so many more bytes, or such as "8G", for the calls in a `with` block.

    What needs more raises a MemoryError, or is streamed if it has an `output`.
    """
    budget = _core.parse_bytes(str(size))
    with ExitStack() as restore:

        def limit(ranks: Ranks) -> None:
            restore.callback(ranks._context.limit_memory, ranks._context.limit_memory(budget))

        with _on_first_use(limit):
            yield


@contextmanager
def trace(path: str | os.PathLike[str]) -> Iterator[None]:
    """Writes the phases of the calls in a `with` block as Trace Event JSON, for Perfetto.

    If some have a `comm`, it has just those, and all of its ranks must be in such a block.
    """
    global _is_tracing
    if _is_tracing:
        raise RuntimeError("a trace cannot begin within another")
    output, _is_tracing = os.fsencode(path), True
    with _on_first_use(lambda ranks: ranks._context.restart_trace(True)) as used:
        try:
            yield
            widest = max(used, key=lambda ranks: ranks.size, default=alone())
            widest.agree({"the trace's path": output})
            widest.context.write_trace(output)
        finally:
            _is_tracing = False
            for ranks in used:
                ranks._context.restart_trace(False)
