"""Runs Skerry and its peers in turn, checks that their answers agree, and prints a table."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import algebra
import all_pairs
import analytics
import autotune
import bfs
import files
import from_python
import growth
import hybrid
import krylov
import matrices
import matrix_contest
import operators
import ranks
import real_graphs
import refit
import regret
import schedules
import simulated
import solves
import sparse_vectors
import spgemm
import structure
import study
import whole
from harness import Bench, Benchmark, Failure, Row

GROUPS = [bfs, files, matrices, sparse_vectors, schedules, spgemm, solves, krylov, analytics,
          all_pairs, operators, real_graphs, structure, ranks, growth, whole, hybrid, autotune,
          study, regret, simulated, algebra, from_python]
BENCHMARKS: dict[str, Benchmark] = {
    name: run for group in GROUPS for name, run in group.BENCHMARKS.items()
}
WITH_REFIT: dict[str, Benchmark] = {**BENCHMARKS, "refit": refit.refit}
PEERS: dict[str, str] = {
    **bfs.PEERS, **files.PEERS, **matrix_contest.PEERS, **analytics.PEERS, **all_pairs.PEERS,
    **krylov.PEERS, **operators.PEERS, **structure.PEERS, **study.PEERS, **whole.PEERS,
    **algebra.PEERS, **from_python.PEERS,
}


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name:<20}{run.__doc__}" for name, run in WITH_REFIT.items())
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description=__doc__,
        epilog=f"benchmarks:\n{listing}\n\nA peer that is not given is left out.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("benchmarks", nargs="*", help="all but refit by default")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="keep the tuner's profiles and measured plans there, and use those "
                        "that are there: only the predictions are then made anew")
    built = Path(__file__).parent.parent / "build/bin/skerry"
    parser.add_argument("--skerry", type=Path, default=built)
    for name, program in PEERS.items():
        parser.add_argument(f"--{name}", dest=name, type=Path, metavar="PATH", help=program)
    arguments = parser.parse_args()
    if unknown := set(arguments.benchmarks) - set(WITH_REFIT):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    if arguments.rounds < 1 or arguments.cores < 2:
        parser.error("the benchmarks need at least one round and two cores")
    for name in ["skerry", *PEERS]:
        if (path := getattr(arguments, name)) and not path.exists():
            parser.error(f"--{name}: {path} does not exist")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    peers = {name: path.absolute() for name in PEERS if (path := getattr(arguments, name))}
    failed = False
    print(Row.HEADER)
    for name in arguments.benchmarks or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(arguments.skerry.resolve(), peers, arguments.rounds, arguments.cores,
                          Path(scratch), arguments.keep or Path(scratch))
            try:
                for row in WITH_REFIT[name](bench):
                    print(row, flush=True)
            except Failure as failure:
                print(f"{name}: {failure}", file=sys.stderr)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
