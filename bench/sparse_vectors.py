"""The benchmarks of products with a sparse vector."""

from collections.abc import Iterator, Sequence
from functools import partial

from harness import Bench, Benchmark, Contenders, Row, at_least
from matrices import MATRICES, OFTEN
from matrix_contest import compared, ours, run_peer, stored


def sparse_vector(size: int, density: float) -> str:
    return f"random:rows={size},columns=1,density={density}"


def sparse_contenders(
    bench: Bench, spec: str, size: int, densities: Sequence[float], device: str
) -> Contenders:
    return {
        f"{100 * density:g}%": partial(
            ours,
            bench,
            "spmv",
            spec,
            *OFTEN,
            "--device",
            device,
            "--vector",
            sparse_vector(size, density),
        )
        for density in densities
    }


def spmsv(bench: Bench) -> Iterator[Row]:
    """products with a sparse vector, against GraphBLAS"""
    densities = [1e-4, 1e-3, 1e-2, 1e-1]
    for spec in MATRICES:
        path, (_, size) = stored(bench, spec)
        vectors = [stored(bench, sparse_vector(size, density))[0] for density in densities]
        contenders = sparse_contenders(bench, spec, size, densities, "cpu")
        peers: Contenders = {
            peer: partial(run_peer, bench, peer, "spmsv", path, *vectors)
            for peer in bench.peers.keys() & {"graphblas"}
        }
        runs = bench.in_turn(contenders | peers)
        for number, name in enumerate(contenders):
            theirs = {peer: [run[str(number)] for run in runs[peer]] for peer in peers}
            yield compared(
                f"`{spec}`, {name}, {runs[name][0]['terms']} terms",
                runs[name],
                theirs,
                at_least(1.5),
            )


def spmsv_gpu(bench: Bench) -> Iterator[Row]:
    """the same on a GPU, against cuSPARSE's product with a dense vector"""
    if "cusparse" not in bench.peers:
        return
    spec = "kronecker:scale=24,directed=1"
    path, (_, size) = stored(bench, spec)
    contenders = sparse_contenders(bench, spec, size, [1e-4, 1e-2], "gpu")
    contenders["cusparse"] = partial(run_peer, bench, "cusparse", "spmv", path)
    runs = bench.in_turn(contenders)
    peer = runs.pop("cusparse")
    theirs = {
        f"cusparse, {setting}": [{"seconds": run[setting]["seconds"]} for run in peer]
        for setting in peer[0]
    }
    for name in runs:
        yield compared(f"`{spec}`, {name}", runs[name], theirs, at_least(3))


BENCHMARKS: dict[str, Benchmark] = {"spmsv": spmsv, "spmsv-gpu": spmsv_gpu}
