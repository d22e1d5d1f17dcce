"""Measures the autotuner's candidates, on real ranks or simulated ones, and keeps the figures."""

import json
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from harness import Bench
from simulated import simulate

REAL = "real"


@dataclass(frozen=True)
class Cluster:
    ranks: int
    network: str  # One of the simulator's, or REAL for the cores at hand.

    def run(self, bench: Bench, *words: object) -> Any:
        if self.network == REAL:
            return bench.skerry(*words, ranks=self.ranks)
        return simulate(bench, self.ranks, self.network, *words)

    def profile(self, bench: Bench) -> Path:
        path = bench.kept / f"{self.network}-{self.ranks}.json"
        if not path.exists():
            self.run(bench, "tune", "--output", path)
        return path


@dataclass(frozen=True)
class Job:
    cluster: Cluster
    kernel: str
    spec: str

    def sweep(self, bench: Bench) -> tuple[Any, Any]:
        """Two reports of `plan`: today's ranking, and one with the measured times. Past 16 ranks
        only the grid varies, and the variant and the order are the chosen ones."""
        ranks, network = self.cluster.ranks, self.cluster.network
        words = ["plan", self.kernel, self.spec, "--device", "cpu"]
        words += ["--profile", str(self.cluster.profile(bench))]
        words += [] if network == REAL else ["--cores-per-node", "1"]
        ranking = bench.skerry(*words)
        best = ranking["result"]["candidates"][0]
        fixed = ["--variant", best["variant"], "--order", best["order"]] if ranks > 16 else []
        name = " ".join([f"{network}-{ranks}", self.kernel, self.spec, *fixed[1::2]])
        path = bench.kept / f"{name}.json"
        if not path.exists():
            print(f"measuring {name}", file=sys.stderr, flush=True)
            runs = 3 if network == REAL or (ranks <= 64 and self.kernel == "bfs") else 1
            report = self.cluster.run(bench, *words, *fixed, "--measure", "--repeat", runs)
            path.write_text(json.dumps(report))
        return ranking, json.loads(path.read_text())


def sweep_all(bench: Bench, jobs: Iterable[Job]) -> dict[Job, tuple[Any, Any]]:
    """Real ranks have the machine to themselves, and a simulation has a core."""
    bench.kept.mkdir(parents=True, exist_ok=True)
    sweeps = {}
    simulated = []
    for job in jobs:
        job.cluster.profile(bench)
        if job.cluster.network == REAL:
            sweeps[job] = job.sweep(bench)
        else:
            simulated.append(job)
    simulate(bench, 1, "fast", "devices")  # Builds, before simulations run side by side.
    with ThreadPoolExecutor(bench.cores) as pool:
        reports = pool.map(partial(Job.sweep, bench=bench), simulated)
        return sweeps | dict(zip(simulated, reports, strict=True))
