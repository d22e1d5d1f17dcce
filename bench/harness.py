"""What all benchmarks share: launching programs, taking turns, and comparing by medians."""

import json
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

# For timing a kernel alone, by the plan that is best if its preparation does not count.
MANY_RUNS = ["--runs", 100000]


class Failure(Exception):
    """A program failed, or two programs' answers differ."""


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


def numbers_after(pattern: str, text: str) -> list[float]:
    found = re.findall(pattern + r"\s*([\d.]+(?:e[+-]?\d+)?)", text)
    require(bool(found), f"no '{pattern}' in:\n{text[-2000:]}")
    return [float(number) for number in found]


@dataclass(frozen=True)
class Bench:
    """The settings of one run of the benchmarks."""

    skerry_program: Path
    peers: Mapping[str, Path]
    rounds: int
    cores: int
    scratch: Path
    kept: Path

    def run(self, *words: object, env: Mapping[str, str] | None = None) -> str:
        """Runs a program and returns all that it printed on standard output and standard error."""
        done = _run(words, env or {})
        return done.stdout + done.stderr

    def mpirun(self, ranks: int, threads: int, tcp: bool = False) -> list[str]:
        """The launcher's words for one node, with each thread on a core of its own if they fit."""
        words = ["mpirun", "--allow-run-as-root", "-np", str(ranks), "--mca", "pml", "ob1"]
        words += ["--mca", "btl", "self,tcp" if tcp else "self,vader"]
        words += ["--mca", "btl_tcp_if_include", "lo", "-x", f"OMP_NUM_THREADS={threads}"]
        if ranks * threads > self.cores:
            words += ["--oversubscribe", "--bind-to", "none"]
            return words + ["--mca", "mpi_yield_when_idle", "1"]
        words += ["--use-hwthread-cpus", "--map-by", f"slot:PE={threads}"]
        return words + ["-x", "OMP_PROC_BIND=true"]

    def skerry(
        self, *words: object, ranks: int = 1, threads: int | None = None, tcp: bool = False
    ) -> dict[str, Any]:
        """Runs a command of Skerry's and returns its JSON report."""
        launcher = self.mpirun(ranks, threads or max(1, self.cores // ranks), tcp)
        return self.report(*launcher, self.skerry_program, *words)

    def report(self, *words: object) -> dict[str, Any]:
        """The same under any launcher, and without the user's cached profiles."""
        done = _run([*words, "--json"], {"XDG_CACHE_HOME": str(self.scratch)})
        report: dict[str, Any] = json.loads(done.stdout)
        return report

    def in_turn(self, contenders: Mapping[str, Callable[[], T]]) -> dict[str, list[T]]:
        """Runs each contender once a round, so that the machine's moods fall on all alike."""
        results: dict[str, list[T]] = {name: [] for name in contenders}
        for number in range(self.rounds):
            for name, contender in contenders.items():
                print(f"round {number + 1} of {self.rounds}: {name}", file=sys.stderr, flush=True)
                results[name].append(contender())
        return results


def _run(words: Iterable[object], env: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
    command = [str(word) for word in words]
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        env={**os.environ, **env},
        check=False,
    )
    require(done.returncode == 0, f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return done


@dataclass(frozen=True)
class Target:
    bound: float
    at_least: bool

    def verdict(self, figure: float) -> str:
        met = figure >= self.bound if self.at_least else figure <= self.bound
        return f"{'≥' if self.at_least else '≤'} {self.bound:g}: {'met' if met else 'MISSED'}"


def at_least(bound: float) -> Target:
    return Target(bound, True)


def at_most(bound: float) -> Target:
    return Target(bound, False)


@dataclass(frozen=True)
class Row:
    """One line of the table. `ours` and `theirs` have a figure for each round.

    The ratio is ours over theirs, or theirs over ours for a `speedup` of times. The target holds
    the median ratio, or our median figure if the row names no peer.
    """

    what: str
    unit: str
    ours: Sequence[float]
    peer: str = ""
    theirs: Sequence[float] = ()
    target: Target | None = None
    speedup: bool = False

    HEADER = "| what | Skerry | against | ratio (range) | target |\n| --- | --- | --- | --- | --- |"

    @property
    def ratios(self) -> list[float]:
        pairs = zip(self.ours, self.theirs, strict=True)
        return [theirs / ours if self.speedup else ours / theirs for ours, theirs in pairs]

    @property
    def ratio(self) -> float:
        return statistics.median(self.ratios)

    def __str__(self) -> str:
        judged = statistics.median(self.ours)
        cells = [self.what, f"{judged:.3g} {self.unit}".strip(), "", ""]
        if self.theirs:
            judged = self.ratio
            cells[2] = f"{self.peer}: {statistics.median(self.theirs):.3g}"
            cells[3] = f"{judged:.3g} ({min(self.ratios):.3g}–{max(self.ratios):.3g})"
        judgeable = self.theirs or not self.peer
        cells.append(self.target.verdict(judged) if self.target and judgeable else "")
        return "| " + " | ".join(cells) + " |"


Contenders = dict[str, Callable[[], Any]]
Benchmark = Callable[[Bench], Iterable[Row]]
