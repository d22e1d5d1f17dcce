"""The processes that share a graph or a matrix. Only a caller that has a `comm` needs mpi4py."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar

import numpy as np

from . import _core

if TYPE_CHECKING:
    from mpi4py import MPI

T = TypeVar("T")
P = ParamSpec("P")
Comm: TypeAlias = "MPI.Intracomm | None"

# The parameters that hold a rank's own share, or a collection that its function checks `together`.
_NOT_COMPARED = {"self", "cls", "comm", "graph", "a", "b", "x", "more", "mask", "sources",
                 "targets", "weights", "vertices", "personalize", "dims"}

# Each hears of the ranks that a call is about to use.
watchers: list[Callable[[Ranks], None]] = []


class Ranks:
    """A context of the library's, and collectives on Python's objects among the same ranks."""

    def __init__(self, comm: Any = None) -> None:
        self._comm = comm
        self.rank: int = comm.rank if comm else 0
        self.size: int = comm.size if comm else 1
        self._context = _core.context(comm.py2f() if comm else None)

    @property
    def context(self) -> _core.Context:
        self.require_running()
        return self._context

    def require_running(self) -> None:
        if self._comm is not None:
            _require_mpi()
        for watch in watchers:
            watch(self)

    def allgather(self, mine: T) -> list[T]:
        self.require_running()
        return list(self._comm.allgather(mine)) if self.size > 1 else [mine]

    def gather(self, mine: T, root: int | None) -> list[T]:
        """Each rank's, on the root or without one on all. The other ranks get none."""
        if root is None:
            return self.allgather(mine)
        if root not in range(self.size):
            raise ValueError(f"there is no rank {root!r} among {self.size}")
        self.require_running()
        return self._comm.gather(mine, root) or [] if self.size > 1 else [mine]

    def alltoall(self, parts: Sequence[T]) -> list[T]:
        return list(self._comm.alltoall(parts) if self.size > 1 else parts)

    @contextmanager
    def together(self) -> Iterator[None]:
        """If the block raises on any rank, all raise what the lowest such rank has."""
        failure = None
        try:
            yield
        except Exception as error:
            failure = error
        for rank, raised in enumerate(self.allgather(failure)):
            if raised is not None:
                if self.size > 1:
                    raised.add_note(f"It was raised on rank {rank}.")
                raise failure if failure and rank == self.rank else raised

    def agree(self, mine: Mapping[str, Any]) -> None:
        """Raises on all ranks unless they have the same values. A missing one is None."""
        if self.size == 1:
            return
        all_ranks = self.allgather({name: _spelt(value) for name, value in mine.items()})
        for name in sorted(set().union(*all_ranks)):
            first, *others = (values.get(name, "None") for values in all_ranks)
            for rank, other in enumerate(others, 1):
                if other != first:
                    raise ValueError(f"the ranks must agree on {name}, but rank 0 gives "
                                     f"{first:.80} and rank {rank} gives {other:.80}")


def _spelt(value: Any) -> str:
    """As text, which can always be sent, and in which a NaN equals itself."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    return repr(value.item() if isinstance(value, np.generic) else value)


def collective(function: Callable[P, T]) -> Callable[P, T]:
    """Has the ranks agree on the arguments first, so that any later check fails on all or none."""
    signature = inspect.signature(function)
    packed = {name for name, it in signature.parameters.items() if it.kind is it.VAR_KEYWORD}

    @wraps(function)
    def agreed(*args: P.args, **kwargs: P.kwargs) -> T:
        ranks = _ranks_in(args, kwargs)
        if ranks.size > 1:
            with ranks.together():
                bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            given = bound.arguments | bound.kwargs
            ranks.agree({name: given[name] for name in given.keys() - _NOT_COMPARED - packed})
        return function(*args, **kwargs)

    return agreed


def _ranks_in(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Ranks:
    """Those of the first graph, matrix or result, or else of `comm`."""
    for argument in (*args, *kwargs.values()):
        if isinstance(ranks := getattr(argument, "_ranks", None), Ranks):
            return ranks
    return ranks_of(kwargs.get("comm"))


def _require_mpi() -> None:
    from mpi4py import MPI

    if not MPI.Is_initialized() or MPI.Is_finalized():
        raise RuntimeError("MPI is not running")


@cache
def alone() -> Ranks:
    return Ranks()


@cache
def _attribute_key() -> int:
    from mpi4py import MPI

    return MPI.Comm.Create_keyval()


def ranks_of(comm: Comm) -> Ranks:
    """The same for each use of a communicator, since operands must share a context."""
    if comm is None:
        return alone()
    from mpi4py import MPI
    from mpi4py.util import pkl5  # Its messages may be of any size.

    _require_mpi()
    if not isinstance(comm, MPI.Intracomm) or comm == MPI.COMM_NULL:
        raise TypeError(f"comm must be an intracommunicator of mpi4py, not {comm!r}")
    ranks = comm.Get_attr(_attribute_key())
    if not isinstance(ranks, Ranks):
        ranks = Ranks(pkl5.Intracomm(comm.Dup()))
        comm.Set_attr(_attribute_key(), ranks)
    return ranks
