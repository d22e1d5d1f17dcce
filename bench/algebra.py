"""The benchmarks of the matrix algebra, and of products with several columns."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io  # type: ignore
import scipy.sparse  # type: ignore

from harness import Bench, Benchmark, Row, at_least, numbers_after, require
from matrix_contest import against_peers, compared, geometric_mean, peers_on, stored
from peer_driver import load, read_binary, save

PEERS = {
    "matrix-steps": "the program of the CMake target matrix_steps",
    "markov": "the graph astro-ph of the 10th DIMACS challenge",
}
MATRICES = {
    "cpu": ["mesh:80x80x80,points=27", "kronecker:scale=20", "uniform:scale=20,degree=16"],
    "gpu": ["mesh:160x160x160,points=27", "kronecker:scale=22", "uniform:scale=22,degree=16"],
}


def step(bench: Bench, *words: object) -> Any:
    threads = {"OMP_NUM_THREADS": str(bench.cores), "OMP_PROC_BIND": "true"}
    return json.loads(bench.run(bench.peers["matrix-steps"], *words, env=threads).splitlines()[0])


def column_file(bench: Bench, name: str, numbers: Any) -> Path:
    """For the peers, beside the same as Matrix Market."""
    path = bench.scratch / f"{name}.npz"
    column = np.reshape(numbers, (-1, 1))
    save(scipy.sparse.csr_matrix(column), path)
    scipy.io.mmwrite(path.with_suffix(".mtx"), column)
    return path


def spmm_on(bench: Bench, device: str, operation: str, tolerance: float) -> Iterator[Row]:
    peers = [peer for peer in peers_on(bench, device) if peer != "graphblas"]
    rows = []
    for spec in MATRICES[device] if peers and "matrix-steps" in bench.peers else []:
        directed = f"{spec},directed=1"
        path, _ = stored(bench, directed)
        for columns in (8, 32, 128):
            mine = partial(step, bench, device, operation, directed, columns)
            count = column_file(bench, "count", columns)
            runs, theirs = against_peers(bench, mine, peers, "spmm", path, count)
            what = f"`{directed}`, {columns} columns"
            rows.append(compared(what, runs, theirs, None, tolerance))
            yield rows[-1]
    yield from geometric_mean(f"spmm on the {device}", rows, at_least(1.5))


def spmm(bench: Bench) -> Iterator[Row]:
    """products with 8, 32 and 128 dense columns, against MKL"""
    return spmm_on(bench, "cpu", "spmm", 1e-9)


def spmm_gpu(bench: Bench) -> Iterator[Row]:
    """the same in single precision on a GPU, against cuSPARSE"""
    return spmm_on(bench, "gpu", "spmm-single", 1e-4)


def entrywise(bench: Bench) -> Iterator[Row]:
    """sums, selections and submatrices with sorted output and allocation, against GraphBLAS"""
    for spec in MATRICES["cpu"] if {"graphblas", "matrix-steps"} <= bench.peers.keys() else []:
        first, second = (f"{spec},directed=1,seed={seed}" for seed in (1, 2))
        path, (size, _) = stored(bench, first)
        middle = float(np.median(load(str(path)).data))
        half = np.random.default_rng(1).permutation(size)[: size // 2]
        ascending = column_file(bench, "ascending", np.sort(half))
        shuffled = column_file(bench, "shuffled", half)
        cases = {
            "plus another": ("add", second, stored(bench, second)[0]),
            "above its median": ("select", repr(middle), column_file(bench, "middle", middle)),
            "half its indices": ("extract", ascending.with_suffix(".mtx"), ascending),
            "those shuffled": ("extract", shuffled.with_suffix(".mtx"), shuffled),
        }
        for what, (operation, operand, file) in cases.items():
            mine = partial(step, bench, "cpu", operation, first, operand)
            runs, theirs = against_peers(bench, mine, ["graphblas"], operation, path, file)
            yield compared(f"`{spec}`, {what}", runs, theirs, at_least(1.5))


def markov(bench: Bench) -> Iterator[Row]:
    """the example's Markov clustering, against the same steps in GraphBLAS"""
    if not {"graphblas", "markov"} <= bench.peers.keys():
        return
    graph, raw = bench.peers["markov"], bench.scratch / "graph.skb"
    bench.skerry("convert", graph, "--output", raw)
    path = raw.with_suffix(".npz")
    save(read_binary(raw), path)

    def mine() -> Any:
        example = bench.skerry_program.with_name("markov_clustering")
        text = bench.run(*bench.mpirun(1, bench.cores), example, graph)
        return {
            "seconds": numbers_after("rounds, in", text)[0],
            "rounds": numbers_after("after", text)[0],
            "sum": float(text.split()[0]),
            "plan": "natural",
        }

    runs, theirs = against_peers(bench, mine, ["graphblas"], "markov", path)
    for figures in theirs.values():
        require(figures[0]["rounds"] == runs[0]["rounds"], "GraphBLAS takes other rounds")
    yield compared(f"`{graph.name}`", runs, theirs, at_least(2))


BENCHMARKS: dict[str, Benchmark] = {
    "spmm": spmm,
    "spmm-gpu": spmm_gpu,
    "entrywise": entrywise,
    "markov": markov,
}
