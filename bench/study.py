"""The regret of `auto` over a study of all kernels, with a real GPU beside the CPU."""

import sys
from collections.abc import Iterator

from harness import Bench, Benchmark, Row, at_most, require

# From a few thousand entries, where the CPU wins, to millions, where the GPU does. None of these
# was used to fit the models' constants.
GENERATORS = [
    "kronecker:scale=9,seed=7", "kronecker:scale=12,edgefactor=6,seed=7",
    "kronecker:scale=14,edgefactor=24,directed=1,seed=7", "kronecker:scale=15,seed=7",
    "kronecker:scale=18,edgefactor=10,seed=7",
    "uniform:scale=10,degree=10,seed=7", "uniform:scale=13,degree=3,seed=7",
    "uniform:scale=15,degree=24,directed=1,seed=7", "uniform:scale=17,degree=2,seed=7",
    "uniform:scale=19,degree=5,seed=7",
    "ssca2:scale=11,seed=7", "ssca2:scale=14,seed=7", "ssca2:scale=16,seed=7",
    "mesh:45x45", "mesh:180x130", "mesh:12x3000", "mesh:500x450", "mesh:900x1000,directed=1",
    "mesh:14x14x14,points=27", "mesh:60x55x50", "mesh:22x22x22,points=27,dof=2",
    "random:rows=700,columns=700,density=0.15,seed=7",
    "random:rows=60000,columns=3000,density=0.004,seed=7",
    "random:rows=2500,columns=40000,density=0.03,seed=7",
]
FILES = [
    "494_bus.mtx", "CA-CondMat_tab-sep.edgelist", "Franz6_id1959_aug.mtx", "adder_dcop_05.mtx",
    "bayer10.mtx", "bcspwr10.mtx", "p2p-Gnutella05.txt", "rome99.gr", "twitch_ENGB_edges.csv",
    "zenios.mtx",
]


def gpu(bench: Bench) -> Iterator[Row]:
    """regret of the device and the variant over a study, on one rank with a GPU and all cores"""
    folder = bench.scratch / "study"
    profile = bench.scratch / "profile"
    devices = bench.skerry("tune", "--output", profile)["result"]["profile"]["devices"]
    if not any(device["info"]["gpu"] for device in devices):
        print("study-gpu: left out, since there is no OpenCL GPU", file=sys.stderr)
        return
    files = [bench.peers["matrices"] / name for name in FILES] if "matrices" in bench.peers else []
    words = ["--output", folder, "--profile", profile, "--devices", "cpu,gpu", "--max-terms", 3e7]
    result = bench.skerry("study", *GENERATORS, *files, *words)["result"]
    require(result["failed"] == 0, f"{result['failed']} runs or inputs failed")

    for kernel, own in result["kernels"].items():
        what = f"{kernel}, where the GPU wins {own['wins'].get('gpu', 0)} of {own['choices']}"
        yield Row(f"{what}: regret, geometric mean", "", [own["regret"]])
    where = f"{devices[0]['info']['name']} and {bench.cores} cores, {result['inputs']} inputs"
    target = at_most(1.10) if result["inputs"] >= 30 else None
    yield Row(f"{where}: regret, geometric mean", "", [result["regret"]], target=target)
    yield Row(f"{where}: regret, worst", "", [result["worst_regret"]])


BENCHMARKS: dict[str, Benchmark] = {"study-gpu": gpu}
PEERS = {"matrices": "a folder with the public matrices and graphs that bench/study.py names"}
