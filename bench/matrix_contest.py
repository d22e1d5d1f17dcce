"""What the benchmarks of matrices share: running Skerry and the peers, and comparing them."""

import json
import statistics
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from harness import Bench, Row, Target, require
from peer_driver import read_binary, save

PEERS = {
    "mkl": "libmkl_rt.so",
    "graphblas": "libgraphblas.so, version 9",
    "combblas-products": "the program of the CMake target peer_combblas",
    "loops": "the program of the CMake target peer_loops",
    "cusparse": "a folder that has libcusparse.so and libcudart.so",
}


def peers_on(bench: Bench, device: str) -> list[str]:
    peers = ["mkl", "graphblas"] if device == "cpu" else ["cusparse"]
    return [peer for peer in peers if peer in bench.peers]


def stored(bench: Bench, spec: str) -> tuple[Path, Any]:
    """A generator's matrix in a file for the peers, and its shape."""
    raw, path = bench.scratch / f"{spec}.skb", bench.scratch / f"{spec}.npz"
    bench.skerry("generate", spec, "--output", raw)
    matrix = read_binary(raw)
    raw.unlink()
    save(matrix, path)
    return path, matrix.shape


def run_peer(bench: Bench, peer: str, operation: str, *inputs: Path) -> Any:
    driver = Path(__file__).parent / f"peer_{peer}.py"
    threads = {
        "OMP_NUM_THREADS": str(bench.cores),
        "OMP_PROC_BIND": "true",
        "MKL_NUM_THREADS": str(bench.cores),
        "MKL_DYNAMIC": "false",
    }
    text = bench.run(
        sys.executable, "-B", driver, bench.peers[peer], operation, *inputs, env=threads
    )
    return json.loads(text.splitlines()[0])


def against_peers(
    bench: Bench, mine: Callable[[], Any], peers: Sequence[str], operation: str, *inputs: Path
) -> tuple[list[Any], dict[str, list[Any]]]:
    """Our runs, and those of each setting of each peer."""
    drivers = {peer: partial(run_peer, bench, peer, operation, *inputs) for peer in peers}
    runs = bench.in_turn({"Skerry": mine, **drivers})
    return runs["Skerry"], {
        f"{peer}, {setting}": [run[setting] for run in runs[peer]]
        for peer in peers
        for setting in runs[peer][0]
    }


def ours(bench: Bench, *words: object, ranks: int = 1) -> Any:
    report = bench.skerry(*words, ranks=ranks)
    return {
        **report["result"],
        **report["seconds"],
        "seconds": report["seconds"]["run"],
        "peak_bytes": report["peak_bytes"],
        "plan": "{variant}, {order}".format(**report["plan"]),
    }


def milliseconds(runs: Sequence[Any]) -> list[float]:
    return [1e3 * run["seconds"] for run in runs]


def median_of(runs: Sequence[Any], figure: str) -> float:
    return float(statistics.median(run[figure] for run in runs))


def compared(
    what: str,
    mine: Sequence[Any],
    theirs: dict[str, list[Any]],
    target: Target | None,
    tolerance: float = 1e-9,
) -> Row:
    """Against the setting with the best median."""
    what = f"{what} ({mine[0]['plan']})"
    if not theirs:
        return Row(what, "ms", milliseconds(mine))
    for name, runs in theirs.items():
        for answer in runs[0].keys() & {"sum", "entries"}:
            right = runs[0][answer]
            agrees = abs(mine[0][answer] - right) <= tolerance * abs(right)
            require(agrees, f"{what}: {name} differs")
    best = min(theirs, key=lambda name: median_of(theirs[name], "seconds"))
    return Row(
        what, "ms", milliseconds(mine), best, milliseconds(theirs[best]), target, speedup=True
    )


def geometric_mean(what: str, rows: Sequence[Row], target: Target) -> Iterator[Row]:
    if rows and all(row.theirs for row in rows):
        yield Row(
            f"{what}, geometric mean of the ratios",
            "",
            [statistics.geometric_mean(row.ratio for row in rows)],
            target=target,
        )
