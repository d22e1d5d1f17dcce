"""Graphs and matrices from files and generators. Under `comm`, each rank reads a share."""

import os
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from numpy.typing import DTypeLike

from . import _core
from ._graph import Graph
from ._ids import ListedIds
from ._matrix import Matrix
from ._options import Options
from ._ranks import Comm, collective, ranks_of

PathLike: TypeAlias = str | os.PathLike[str]


class ReadOptions(TypedDict, total=False):
    """Each is the command's option of that name, and is worked out from the input by default.

    format: "mtx", "edges", "adjacency", "dimacs", "metis" or "binary".
    undirected: every edge also runs the other way.
    unweighted: the input as if it had no weights or values.
    ids: what the vertices of a list are.
    columns: an edge list's "SOURCE,TARGET[,WEIGHT]", as words of its header or numbers from 1.
    decimal: the decimal mark.
    """

    format: str
    undirected: bool
    unweighted: bool
    ids: Literal["numbers", "names"]
    columns: str
    decimal: Literal["point", "comma"]


class _Keywords(ReadOptions, Options, total=False):
    """Both kinds."""


def _read(path: PathLike, comm: Comm, keywords: Any) -> _core.Network:
    """Takes its own keywords out of the dict."""
    pop = keywords.pop
    return _core.read(ranks_of(comm).context, os.fsencode(path), pop("format", ""),
                      bool(pop("undirected", False)), bool(pop("unweighted", False)),
                      pop("ids", ""), pop("columns", ""), pop("decimal", ""))


def _only_read(path: PathLike, comm: Comm, keywords: ReadOptions) -> _core.Network:
    if unknown := keywords.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return _read(path, comm, keywords)


@collective
def read(path: PathLike, *, comm: Comm = None, **keywords: Unpack[_Keywords]) -> Graph:
    """The graph in a file, a folder or a glob of parts, under the file's own ids.

    The keywords are `ReadOptions` and `Options`. Matrix Market counts its ids from 1.
    """
    network = _read(path, comm, keywords)
    return Graph._of(network, ListedIds(ranks_of(comm), network.take_ids()), keywords)


@collective
def read_matrix(path: PathLike, *, dtype: DTypeLike | None = None, comm: Comm = None,
                **keywords: Unpack[_Keywords]) -> Matrix:
    """The same as a matrix of any shape, whose rows the ranks share evenly."""
    network = _read(path, comm, keywords)
    return Matrix.__new__(Matrix)._lay_out(ranks_of(comm), network, dtype, keywords)


def generate(spec: str, *, comm: Comm = None, **keywords: Unpack[_Keywords]) -> Graph:
    """A generator's graph, such as "kronecker:scale=20" or "mesh:100x100", with ids from 0.

    The other functions that read take such a spec in place of a path too.
    """
    return read(spec, comm=comm, **keywords)


@collective
def convert(path: PathLike, output: PathLike, *, comm: Comm = None,
            **keywords: Unpack[ReadOptions]) -> None:
    """Writes the same tuples in the format that the output's name says."""
    _only_read(path, comm, keywords).write(os.fsencode(output))


@collective
def info(path: PathLike | Graph | Matrix, *, comm: Comm = None,
         **keywords: Unpack[ReadOptions]) -> dict[str, Any]:
    """Describes a file, a Graph or a Matrix: its shape, entries, values, symmetry and rows."""
    if isinstance(path, Graph):
        network = path._network
    elif isinstance(path, Matrix):
        network = path._operand.own_entries()
    else:
        network = _only_read(path, comm, keywords)
    return network.describe() | network.measure_rows()
