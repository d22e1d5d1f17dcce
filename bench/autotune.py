"""The benchmarks of the autotuner on real processors: regret, and the error of its predictions."""

import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from harness import Bench, Benchmark, Row, at_most

# None of these was used to fit the model's constants.
INPUTS = [
    "kronecker:scale=17", "kronecker:scale=20", "uniform:scale=16", "uniform:scale=19",
    "ssca2:scale=16", "ssca2:scale=19", "mesh:400x400", "mesh:100x100x100",
]
GPU_INPUTS = [
    "kronecker:scale=14", "kronecker:scale=22", "uniform:scale=13", "uniform:scale=21",
    "ssca2:scale=13", "ssca2:scale=20", "mesh:400x400", "mesh:150x150x150",
]


@dataclass(frozen=True)
class Sweep:
    """One input's plans by name, best predicted first, with their seconds."""

    predicted: Mapping[str, float]
    measured: Mapping[str, float]

    @staticmethod
    def of(chooser: Any, reports: Sequence[Any]) -> "Sweep":
        """From reports of `plan`: one that ranks all plans, and any number that measure some."""
        times = defaultdict(list)
        for report in reports:
            for candidate in report["result"]["candidates"]:
                if "measured_seconds" in candidate:
                    times[name_of(candidate)].append(candidate["measured_seconds"])
        ranking = chooser["result"]["candidates"]
        return Sweep(
            {name_of(candidate): candidate["predicted_seconds"] for candidate in ranking},
            {name: statistics.median(seconds) for name, seconds in times.items()},
        )

    @property
    def chosen(self) -> str:
        return next(iter(self.predicted))

    @property
    def best(self) -> str:
        return min(self.measured, key=self.measured.__getitem__)

    @property
    def regret(self) -> float:
        return self.measured[self.chosen] / self.measured[self.best]

    @property
    def errors(self) -> list[float]:
        return [abs(self.predicted[name] / time - 1) for name, time in self.measured.items()]


def name_of(candidate: Any) -> str:
    return "{}x{} {threads}t {device} {variant} {order}".format(*candidate["grid"], **candidate)


def judge(
    where: str, sweeps: Mapping[str, Sweep], regret: float = 1.10, error: float = 25
) -> Iterator[Row]:
    for spec, sweep in sweeps.items():
        print(f"{where}, {spec}: chose {sweep.chosen}; the best of {len(sweep.measured)} is "
              f"{sweep.best}; regret {sweep.regret:.2f}, median error "
              f"{statistics.median(sweep.errors):.0%}", file=sys.stderr)
    regrets = [sweep.regret for sweep in sweeps.values()]
    errors = [100 * error for sweep in sweeps.values() for error in sweep.errors]
    mean = statistics.geometric_mean(regrets)
    yield Row(f"{where}: regret, geometric mean", "", [mean], target=at_most(regret))
    yield Row(f"{where}: regret, worst", "", [max(regrets)], target=at_most(1.25))
    yield Row(f"{where}: median error of {len(errors)} plans", "%", errors, target=at_most(error))


def cores(bench: Bench) -> Iterator[Row]:
    """regret over ranks, threads, grids, variants and orders, by shared memory and by TCP"""
    # One rank sends nothing, so both transports share its runs.
    divisors = [ranks for ranks in range(2, bench.cores + 1) if bench.cores % ranks == 0]
    transports = {
        transport: {
            f"{ranks} by {transport}": partial(bench.skerry, ranks=ranks, tcp=transport == "TCP")
            for ranks in divisors
        }
        for transport in ("shared memory", "TCP")
    }
    jobs: dict[str, Callable[..., Any]] = {"1 rank": bench.skerry}
    jobs |= transports["shared memory"] | transports["TCP"]
    tunes = [job("tune", "--output", bench.scratch / name) for name, job in jobs.items()]
    probes = [job("plan", "graph500", "--scale", 22) for job in jobs.values()]
    yield Row("slowest tune", "s", [max(r["seconds"]["run"] for r in tunes)], target=at_most(30))
    yield Row("slowest probe", "s", [max(r["seconds"]["profile"] for r in probes)],
              target=at_most(1))

    def measure(name: str, spec: str) -> Any:
        words = ["--measure", "--repeat", 4, "--device", "cpu", "--profile", bench.scratch / name]
        return jobs[name]("plan", "bfs", spec, *words)

    runs = {
        spec: bench.in_turn({name: partial(measure, name, spec) for name in jobs})
        for spec in INPUTS
    }
    for transport, names in transports.items():
        chooser = f"{bench.cores} by {transport}"
        sweeps = {
            spec: Sweep.of(run[chooser][0], [r for name in ("1 rank", *names) for r in run[name]])
            for spec, run in runs.items()
        }
        yield from judge(f"{bench.cores} cores, {transport}", sweeps)


def gpu(bench: Bench) -> Iterator[Row]:
    """regret over devices, variants and orders, on one rank with a GPU and all cores"""
    profile = bench.scratch / "profile"
    devices = bench.skerry("tune", "--output", profile)["result"]["profile"]["devices"]
    if not any(device["info"]["gpu"] for device in devices):
        print("regret-gpu: left out, since there is no OpenCL GPU", file=sys.stderr)
        return
    words = ["--measure", "--repeat", 4, "--grid", "1x1", "--threads", bench.cores]
    sweeps = {}
    for spec in GPU_INPUTS:
        measure = partial(bench.skerry, "plan", "bfs", spec, *words, "--profile", profile)
        reports = bench.in_turn({spec: measure})[spec]
        sweeps[spec] = Sweep.of(reports[0], reports)
    yield from judge(f"{devices[0]['info']['name']} and {bench.cores} cores", sweeps)


def traffic(bench: Bench) -> Iterator[Row]:
    """bytes, messages and balance of every grid of 64 ranks at scale 22; counted, so run once"""
    words = ["--scale", 22, "--measure", "--repeat", 2, "--order", "degree", "--device", "cpu"]
    report = bench.skerry("plan", "graph500", *words, ranks=64)
    counts = {
        (*candidate["grid"], candidate["variant"]): candidate
        for candidate in report["result"]["candidates"]
        if "bytes_sent" in candidate
    }
    for (rows, columns, variant), count in sorted(counts.items()):
        if variant != "lockstep":
            what = f"{rows}x{columns}, {variant}, {count['messages_sent']:.0f} messages"
            yield Row(what, "MB", [count["bytes_sent"] / 1e6])

    def sent(rows: int, variant: str) -> list[float]:
        return [counts[rows, 64 // rows, variant]["bytes_sent"] / 1e6]

    square = sent(8, "top-down")
    yield Row("8x8, top-down", "MB", square, "1x64", sent(1, "top-down"), at_most(0.4))
    yield Row("8x8, direction-optimizing", "MB", sent(8, "direction-optimizing"),
              "top-down", square, at_most(1))
    for (rows, columns, variant), count in sorted(counts.items()):
        if variant == "top-down":
            yield Row(f"{rows}x{columns}, edges per rank off the mean", "%",
                      [100 * count["imbalance"]], target=at_most(10))


BENCHMARKS: dict[str, Benchmark] = {"regret": cores, "regret-gpu": gpu, "traffic": traffic}
