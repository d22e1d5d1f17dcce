"""Run by test_mpi.py under mpirun. Each rank holds its answers to those of a single process."""

import importlib
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose

for module in sys.argv[2:]:
    importlib.import_module(module)

from mpi4py import MPI  # noqa: E402

import skerry  # noqa: E402

comm, grid = MPI.COMM_WORLD, sys.argv[1]
rng = np.random.default_rng(1)
is_last = comm.rank == comm.size - 1


def share(length):
    """Uneven, and of three ranks or more the second has none."""
    bounds = [0, *(length // 3 + 7 * max(rank - 2, 0) for rank in range(1, comm.size)), length]
    return slice(bounds[comm.rank], bounds[comm.rank + 1])


def check_frames(spelt):
    ends = spelt(rng.integers(0, 200, (2, 700)))
    frame = pd.DataFrame({"source": ends[0], "target": ends[1], "weight": rng.random(700)})
    whole = skerry.Graph.from_frame(frame, weight="weight")
    graph = skerry.Graph.from_frame(frame[share(700)], weight="weight", comm=comm, grid=grid)
    start, end = ends[0, :2].tolist()
    for call in [lambda g: skerry.sssp(g, start, end), skerry.components, skerry.degrees,
                 lambda g: skerry.pagerank(g, personalize={start: 1, end: 2}, tolerance=1e-13),
                 lambda g: skerry.cores(skerry.subgraph(g, ends[1, :90])),
                 lambda g: skerry.clustering(g, order="degree"), skerry.betweenness]:
        local, expected = call(graph), call(whole)
        pd.testing.assert_frame_equal(local.gather().to_frame(), expected.to_frame())
        pd.testing.assert_frame_equal(local.to_frame(), expected.to_frame().loc[local.ids()])
        assert comm.allreduce(len(local)) == len(expected) > len(local)
        assert len(local.gather(root=1)) == (len(expected) if comm.rank == 1 else 0)
        assert local.route == expected.route
    pd.testing.assert_frame_equal(skerry.apsp(graph).gather().to_pandas(),
                                  skerry.apsp(whole).to_pandas())
    pd.testing.assert_frame_equal(skerry.forest(graph).gather().to_pandas(),
                                  skerry.forest(whole).to_pandas())
    assert skerry.paths(graph, start, end, 3) == skerry.paths(whole, start, end, 3)
    assert np.concatenate(comm.allgather(graph.ids())).tolist() == whole.ids().tolist()
    assert skerry.communities(graph, check=True).report["modularity"] > 0.2


def check_matrices():
    a = sp.random_array((90, 90), density=0.05, format="csr", rng=1) + 5 * sp.eye_array(90)
    wide = sp.random_array((90, 120), density=0.05, format="csr", rng=2)
    x, mine = rng.random(120), share(90)
    A = skerry.Matrix(a[mine].asformat("coo" if is_last else "csr"), comm=comm, grid=grid)
    W = skerry.Matrix(wide[mine], comm=comm)
    assert A.own_rows == range(90)[mine] and A.shape == (90, 90)
    assert_allclose(W @ x[W.own_columns], (wide @ x)[mine])
    assert_allclose(x[mine] @ W, (x[:90] @ wide)[W.own_columns])
    assert_allclose((A.T @ W).to_scipy().toarray(), (a.T @ wide).toarray()[mine])
    assert_allclose((A + 2 * A.T) @ np.eye(90)[mine], (a + 2 * a.T).toarray()[mine])
    assert_allclose(A.gather().to_scipy().toarray(), a.toarray())
    assert_allclose(A @ skerry.solve(A, x[mine]), x[mine], atol=1e-6)
    B = skerry.Matrix(a if is_last else a[:0], comm=comm)
    for product, whole in [(A @ B, a @ a), (B @ A, a @ a), ((A @ B).T + A, (a @ a).T + a)]:
        own = product.own_rows
        assert product.own_columns == own
        assert_allclose(skerry.solve(product, (whole @ x[:90])[own]), x[own], atol=1e-6)
    assert_allclose(skerry.sptrsv(A, x[mine]), skerry.sptrsv(a, x[:90])[mine])
    assert_allclose(skerry.sssp(skerry.Graph(a[mine], comm=comm), 3).gather(), skerry.sssp(a, 3))
    assert skerry.triangles(skerry.read("kronecker:scale=7", comm=comm)) == skerry.triangles(
        skerry.read("kronecker:scale=7"))
    with pytest.raises(ValueError, match="values are needed"):
        A @ np.ones(len(A.own_columns) + is_last)
    with pytest.raises(ValueError, match="communicators"):
        A @ skerry.Matrix(a)


def check_that_an_empty_share_leaves_integers_exact():
    odd = 2**53 + 1
    graph = skerry.Graph.from_edges(*([1], [2], [odd]) if is_last else ([], [], []), comm=comm)
    assert graph.gather().to_pandas()["weight"].tolist() == [odd]
    with pytest.raises(ValueError, match=f"from 1 to 2 has the weight {odd}"):
        skerry.forest(graph)
    A = skerry.Matrix(sp.csr_array([[odd]] if is_last else (0, 1)), comm=comm)
    assert (A @ ([1] * is_last)).tolist() == [odd] * is_last


def check_that_one_ranks_fault_is_raised_on_all():
    for faulty, error, cause in [(([None], ["b"], [1]), ValueError, "null id"),
                                 ((["a"], ["b"], [np.nan]), ValueError, "NaN"),
                                 ((["a"], [], [1]), ValueError, "length"),
                                 ((["a"], ["b"]), ValueError, "some ranks give weights"),
                                 (([1], [2], [1]), TypeError, "some ids are strings")]:
        with pytest.raises(error, match=cause):
            skerry.Graph.from_edges(*(faulty if is_last else (["a"], ["b"], [1])), comm=comm)
    with pytest.raises(KeyError, match="no column 'target'"):
        skerry.Graph.from_frame(pd.DataFrame({"source": [1], "to" if is_last else "target": [2]}),
                                comm=comm)
    graph = skerry.Graph.from_edges(["a"], ["b"], [1 - 2 * is_last], undirected=True, comm=comm)
    with pytest.raises(skerry.NegativeCycleError, match="the vertex '[ab]'"):
        skerry.sssp(graph, "a")
    with pytest.raises(KeyError, match="no vertex 'c'"):
        skerry.subgraph(graph, ["c" if is_last else "a"])


def check_that_arguments_must_agree():
    graph = skerry.Graph.from_edges(["a"], ["b"], comm=comm)
    A = skerry.Matrix(sp.eye_array(90, format="csr")[share(90)], comm=comm)
    b = np.ones(len(A.own_rows))
    for name, usual, odd, call in [
            ("source", "a", None, lambda it: skerry.bfs(graph, it)),
            ("source", "a", "zz", lambda it: skerry.bfs(graph, it)),
            ("source", 0, 90, lambda it: skerry.bfs(skerry.Graph(A), it)),
            ("target", "b", None, lambda it: skerry.sssp(graph, "a", it)),
            ("threads", 1, 0, lambda it: skerry.pagerank(graph, threads=it)),
            ("damping", 0.5, "high", lambda it: skerry.pagerank(graph, damping=it)),
            ("personalize", ["a"], None, lambda it: skerry.pagerank(graph, personalize=it)),
            ("personalize", {"a": 1}, {"a": -1}, lambda it: skerry.pagerank(graph, personalize=it)),
            ("root", 0, -1, skerry.cores(graph).gather),
            ("device", "cpu", "dial", lambda it: skerry.Matrix(A, device=it)),
            ("divisor", 2, 0, lambda it: A / it),
            ("mask", A, None, lambda it: skerry.spgemm(A, A, mask=it)),
            ("tolerance", 1e-6, -1, lambda it: skerry.solve(A, b, tolerance=it)),
            ("dims", [2, 3], [2], lambda it: skerry.chain(it, comm=comm)),
            ("path", "mesh:3x3", None, lambda it: skerry.read(it, comm=comm))]:
        with pytest.raises(ValueError, match=f"agree on .*{name}, but"):
            call(odd if is_last else usual)
    with pytest.raises(TypeError, match="source"):
        skerry.bfs(graph, *([] if is_last else ["a"]))
    with pytest.raises(TypeError, match="give one of"):
        skerry.subgraph(graph, None if is_last else ["a"])
    same = skerry.bfs(graph, source=np.str_("a")) if is_last else skerry.bfs(graph, "a", None)
    assert same.gather().to_numpy().tolist() == [0, 1]


def check_blocks():
    graph = skerry.generate("mesh:40x40", comm=comm, grid=grid)
    with skerry.memory(1 if is_last else "1G"), pytest.raises(MemoryError):
        skerry.apsp(graph)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(comm.bcast(folder)) / "trace.json"
        with skerry.trace(path):
            skerry.bfs(graph, 0)
        events = json.loads(path.read_text())["traceEvents"]
        comm.Barrier()
    assert sum(event["name"] == "reset" for event in events) == comm.size


def check_a_communicator_that_is_freed():
    half = comm.Split(comm.rank % 2)
    graph, size = skerry.Graph.from_edges([half.rank], [half.rank + 1], comm=half), half.size
    half.Free()
    assert skerry.bfs(graph, 0).gather().to_numpy().tolist() == list(range(size + 1))
    return graph


check_frames(lambda numbers: np.char.add("v", numbers.astype(str)))
check_frames(lambda numbers: numbers * 2**40 - 5)
check_matrices()
check_blocks()
check_that_an_empty_share_leaves_integers_exact()
check_that_one_ranks_fault_is_raised_on_all()
check_that_arguments_must_agree()
survivor = check_a_communicator_that_is_freed()
MPI.Finalize()
with pytest.raises(RuntimeError, match="MPI is not running"):
    skerry.cores(survivor)
print("agreed")
