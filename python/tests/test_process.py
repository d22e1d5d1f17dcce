"""How the package lives in a process: signals, threads, forks, imports and the command."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import skerry


@pytest.fixture(scope="module")
def large():
    """Its exact betweenness would take hours, so a test that does not stop it never ends."""
    return skerry.generate("mesh:700x700", unweighted=True)


@pytest.fixture(autouse=True)
def usual_progress():
    yield
    skerry.on_progress(None)


def test_ctrl_c_from_another_thread_stops_a_call(large):
    """That thread runs only because the call has released the GIL."""
    started = threading.Event()
    skerry.on_progress(lambda task, done: task == "searching" and started.set())
    thread = threading.Thread(target=lambda: started.wait() and os.kill(os.getpid(), signal.SIGINT))
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        skerry.betweenness(large)
    thread.join()
    assert skerry.components(large).report["components"] == 1


@pytest.mark.parametrize("task, call", [
    ("ranking", lambda graph: skerry.pagerank(graph, iterations=10**9)),
    ("finding paths", lambda graph: skerry.paths(graph, 0, 9000, k=10**7)),
    ("multiplying tiles", lambda _: skerry.apsp(skerry.generate("mesh:70x70"), variant="min-plus")),
    ("multiplying", lambda _: skerry.spgemm(*[np.ones((1500, 1500))] * 2, device="cpu")),
    ("counting triangles", lambda _: skerry.triangles(np.ones((3000, 3000)), device="cpu")),
    ("solving", lambda _: skerry.solve(skerry.read_matrix("mesh:700x700"), np.arange(490_000),
                                       restart=10_000, preconditioner="none", tolerance=1e-14)),
])
def test_progress_can_end_a_call(large, task, call):
    def stop(present, fraction_done):
        assert 0 <= fraction_done <= 1
        if present == task:
            raise TimeoutError

    skerry.on_progress(stop)
    with pytest.raises(TimeoutError):
        call(large)


def test_a_callback_cannot_call_back_in(large):
    skerry.on_progress(lambda *_: skerry.degrees(large))
    with pytest.raises(RuntimeError, match="callback"):
        skerry.pagerank(large, iterations=10**9)


def test_threads_share_a_graph(a):
    graph = skerry.Graph(a)
    calls = [skerry.cores, skerry.betweenness, skerry.components, skerry.color, skerry.degrees] * 20
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda call: call(graph).to_numpy(), calls))
    for call, result in zip(calls, results):
        np.testing.assert_allclose(result, call(a))


@pytest.mark.parametrize("call", ["skerry.betweenness(large)", "skerry.degrees(small)",
                                  "skerry.pagerank(small, damping=2)"])
def test_the_exit_ends_the_calls_of_daemon_threads(call):
    script = f"""
import atexit, contextlib, threading, time
atexit.register(lambda: print(threads[0].join(), skerry.triangles(small)))
import skerry
large, small = skerry.generate("mesh:700x700", unweighted=True), skerry.generate("mesh:3x3")
def work():
    while True:
        with contextlib.suppress(ValueError):
            {call}
threads = [threading.Thread(target=work, daemon=True) for _ in range(3)]
for thread in threads:
    thread.start()
time.sleep(0.5)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True,
                          timeout=300, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "None 0\n", "")


def triangles_on_two_threads():
    return skerry.triangles(skerry.generate("kronecker:scale=12"), threads=2)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_has_threads_of_its_own():
    expected = triangles_on_two_threads()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(triangles_on_two_threads).get(300) == expected


def test_warnings_are_pythons(tmp_path):
    with pytest.warns(RuntimeWarning, match="numbers the vertices from 1"):
        skerry.convert("mesh:3x3", tmp_path / "mesh.mtx")


def test_the_import_loads_no_other_library_than_numpy():
    script = "import skerry, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pandas", "pyarrow", "scipy", "networkx", "mpi4py"} & set(loaded)


def test_the_stub_names_what_the_core_has():
    stub = {}
    source = (Path(__file__).parents[1] / "skerry/_core.pyi").read_text()
    exec("from __future__ import annotations\nversion = None\n" + source, stub)
    for name in dir(skerry._core):
        if not name.startswith("_"):
            members = {member for member in dir(getattr(skerry._core, name)) if member[0] != "_"}
            assert name in stub
            assert not isinstance(stub[name], type) or members <= set(dir(stub[name]))


def test_every_command_is_a_documented_function():
    listing = subprocess.check_output(["skerry", "--help"], text=True).split("\n\n")[1]
    commands = {line.split()[0] for line in listing.splitlines()[1:]}
    assert len(commands) >= 30 and commands <= set(skerry.__all__)
    assert all(getattr(skerry, name).__doc__ for name in skerry.__all__)


def test_the_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert skerry.devices()[0]["device"] == "cpu"
    assert skerry.graph500(8, kernels="bfs,sssp")["sssp_teps"] > 0
    assert skerry.chain([100, 1, 1, 1]) == (101, "(A1 (A2 A3))")
    assert "mpirun" in skerry.plan("bfs", "mesh:30x30")["mpirun"]
    with pytest.raises(ValueError, match="no-such-option"):
        skerry.study("mesh:3x3", no_such_option=True)
