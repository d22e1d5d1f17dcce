"""The command's finer options as keywords, budgets of memory, traces, and results in files."""

import json

import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_allclose, assert_array_equal
from test_graphs import DEVICES

import skerry

needs_opencl = pytest.mark.skipif("opencl" not in DEVICES, reason="the build has no OpenCL")


@pytest.mark.parametrize("call, variant", [
    (skerry.pagerank, "power"), (lambda a, **more: skerry.sssp(a, 1, **more), "bellman-ford")])
def test_a_schedule_implies_its_variant(a, call, variant):
    found = call(a, part_capacity="1K")
    assert (found.report["schedule"], found.report["variant"]) == ("cache-fit-queue", variant)
    assert_allclose(found, call(a), atol=1e-8)


@pytest.mark.parametrize("options", [
    {"block": (2, 3)}, {"schedule": "cache-fit", "part_capacity": 1024}, {"near_diagonals": 2},
    pytest.param({"group_size": 64}, marks=needs_opencl),
    pytest.param({"cpu_share": 0.5}, marks=needs_opencl)], ids=str)
def test_settings_of_products(a, rng, options):
    a, x = a + a.T, rng.random((300, 2))
    assert_allclose(skerry.spmv(a, x, **options), a @ x)
    assert_allclose(skerry.Matrix(a, **options) @ x, a @ x)
    assert_allclose(skerry.spmv(skerry.Matrix(a), x[:, 0], **options), a @ x[:, 0])


@pytest.mark.parametrize("call, options, error, cause", [
    (skerry.components, {"schedule": "cache-fit"}, ValueError, "only spmv, pagerank and sssp"),
    (skerry.pagerank, {"part_capacity": "much"}, ValueError, "`part_capacity` must be a size"),
    (skerry.pagerank, {"cpu_share": 1, "device": "cpu"}, ValueError, "`cpu_share` and"),
    (skerry.pagerank, {"profile": "no/such.json"}, FileNotFoundError, "such.json"),
    (lambda a, **more: skerry.spmv(a, np.ones(300), **more), {"near_diagonals": 1}, ValueError,
     "symmetric"),
    (lambda a, **more: skerry.spgemm(a, a, **more), {"growth": "copy", "variant": "two-pass"},
     ValueError, "`growth` is for the variant progressive"),
    (skerry.cores, {"block": (4, 4)}, ValueError, "no such variant"),
    (skerry.apsp, {"output": "a\0b.npy"}, ValueError, "null byte"),
    (skerry.apsp, {"predecessors": "routes.npy"}, TypeError, "output"),
    (skerry.apsp, {"output": "a.npy", "predecessors": "./a.npy"}, ValueError, "the same file"),
])
def test_settings_that_do_not_suit(a, call, options, error, cause):
    with pytest.raises(error, match=cause):
        call(a, **options)


def test_a_product_does_not_inherit_how_it_grew(a):
    assert_allclose(skerry.spgemm(a, a, growth="copy") @ np.ones(300), (a @ a).sum(axis=1))


def test_distances_beyond_the_memory_are_streamed(tmp_path):
    graph = skerry.generate("mesh:50x50")
    with skerry.memory("40M"):
        with pytest.raises(MemoryError, match="stream them"):
            skerry.apsp(graph, predecessors=True)
        skerry.apsp(graph, output=tmp_path / "d.npy", predecessors=tmp_path / "p.npy")
    assert_array_equal(np.load(tmp_path / "d.npy"), skerry.apsp(graph, variant="sssp"))
    assert_array_equal(np.load(tmp_path / "p.npy").diagonal(), np.arange(2500))


def test_a_product_goes_to_a_file(a, tmp_path):
    assert skerry.spgemm(a, a, a.T, output=tmp_path / "c.mtx") is None
    assert_allclose(scipy.io.mmread(tmp_path / "c.mtx", spmatrix=False).toarray(),
                    (a @ a @ a.T).toarray())


def test_a_trace_has_the_calls_of_its_block(a, tmp_path):
    def names_in(call):
        with skerry.trace(tmp_path / "trace.json"):
            call()
        events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
        return {event["name"] for event in events}

    assert {"build", "reset"} <= names_in(lambda: skerry.bfs(a, 0))
    assert "reset" not in names_in(lambda: skerry.degrees(a))
    with skerry.trace(tmp_path / "outer.json"), pytest.raises(RuntimeError, match="another"):
        names_in(lambda: skerry.bfs(a, 0))
