"""Sparse matrices and graphs, on all the cores of one process or on the ranks of MPI.

    graph = skerry.Graph.from_frame(trips, source="from", target="to", weight="minutes")
    skerry.pagerank(graph).to_pandas().nlargest(10)

The functions have the names of the command's, and `Options` says how they may be told to run.
"""

import os as _os

from . import _core
from ._algebra import LinearSolver, chain, solve, spgemm, spmv, sptrsv, transpose
from ._analysis import (
    betweenness,
    clustering,
    color,
    communities,
    components,
    cores,
    degrees,
    forest,
    mis,
    pagerank,
    subgraph,
    triangles,
)
from ._blocks import memory, trace
from ._files import ReadOptions, convert, generate, info, read, read_matrix
from ._graph import Graph
from ._machine import devices, graph500, plan, study, tune
from ._matrix import Matrix
from ._options import Options
from ._reports import ConvergenceError, NegativeCycleError, on_progress
from ._results import Distances, VertexValues
from ._searches import Path, apsp, bfs, paths, sssp

__version__ = _core.version
__all__ = [
    "ConvergenceError", "Distances", "Graph", "LinearSolver", "Matrix", "NegativeCycleError",
    "Options", "Path", "ReadOptions", "VertexValues", "apsp", "betweenness", "bfs", "chain",
    "clustering", "color", "communities", "components", "convert", "cores", "degrees", "devices",
    "forest", "generate", "graph500", "info", "memory", "mis", "on_progress", "pagerank", "paths",
    "plan", "read", "read_matrix", "solve", "spgemm", "spmv", "sptrsv", "sssp", "study", "subgraph",
    "trace", "transpose", "triangles", "tune",
]

# A child of multiprocessing would wait for OpenMP's threads, which it does not inherit.
_os.register_at_fork(before=_core.end_threads)
