"""Fits the weights of the autotuner's model to measured plans, and rewrites their header."""

import json
import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares  # type: ignore

from autotune import Sweep, name_of
from harness import Bench, Row
from sweeps import REAL, Cluster, Job, sweep_all

HEADER = Path(__file__).parent.parent / "autotune/src/model/weights.hpp"
TERM = re.compile(r'\{"([\w.]+)", ([\d.e+-]+)\}')

# No benchmark of regret has any of these.
GRAPHS = ["kronecker:scale=18", "uniform:scale=17", "ssca2:scale=17", "mesh:40x40x40"]
MATRICES = ["kronecker:scale=12", "uniform:scale=15", "mesh:40x40x40,points=27"]
LARGE_GRAPHS = ["kronecker:scale=21", "uniform:scale=20", "mesh:700x700"]

Vector = NDArray[np.float64]


def jobs_for(bench: Bench) -> Iterator[Job]:
    real = [Cluster(1, REAL), Cluster(bench.cores, REAL)]
    for cluster in (*real, Cluster(16, "fast"), Cluster(64, "fast")):
        for kernel in ("bfs", "sssp", "pagerank"):
            yield from (Job(cluster, kernel, spec) for spec in GRAPHS)
        yield from (Job(cluster, "spgemm", spec) for spec in MATRICES)
    for cluster in real:
        yield from (Job(cluster, "bfs", spec) for spec in LARGE_GRAPHS)
    for cluster in (*real, Cluster(16, "fast")):
        yield from (Job(cluster, "components", spec) for spec in GRAPHS)


def tamed(errors: Vector) -> Vector:
    """A run that was disturbed must not draw the fit to itself."""
    roots: Vector = errors / (1 + (errors / 0.2) ** 2) ** 0.25
    return roots


class Sample:
    """One input's measured plans, with the seconds of each term before it is weighted."""

    def __init__(self, ranking: Any, measured: Any, weights: Mapping[str, float]) -> None:
        times = Sweep.of(ranking, [measured]).measured
        plans = [plan for plan in ranking["result"]["candidates"] if name_of(plan) in times]
        parts = np.array([[plan["parts"].get(name, 0) for name in weights] for plan in plans])
        self.fixed = np.array([plan["predicted_seconds"] for plan in plans]) - parts.sum(axis=1)
        self.terms = parts / np.array(list(weights.values()))
        self.measured = np.array([times[name_of(plan)] for plan in plans])

    def errors(self, weights: Vector) -> Vector:
        errors: Vector = np.log((self.fixed + self.terms @ weights) / self.measured)
        return errors

    def residuals(self, weights: Vector) -> Vector:
        """What makes a choice is how the good plans compare, so that counts most."""
        errors = self.errors(weights)
        merit = self.measured.min() / self.measured
        against_others = errors - np.average(errors, weights=merit**2)
        both = np.concatenate([tamed(errors) * np.sqrt(merit), 2 * merit * tamed(against_others)])
        residuals: Vector = both / np.sqrt(merit.sum())
        return residuals


def fit(samples: Sequence[Sample], count: int) -> Vector:
    """A term that the samples say little about stays near the weight of 1."""

    def residuals(logarithms: Vector) -> Vector:
        weights = np.exp(logarithms)
        return np.concatenate([0.2 * logarithms, *(each.residuals(weights) for each in samples)])

    weights: Vector = np.exp(least_squares(residuals, np.zeros(count)).x)
    return weights


def probes_in(profiles: Sequence[Any]) -> dict[str, float]:
    return {
        f"probes.{name}": statistics.median(
            profile["operators"][name] / profile["cpu"]["reference"][0][1] for profile in profiles
        )
        for name in profiles[0]["operators"]
    }


def refit(bench: Bench) -> Iterator[Row]:
    """rewrites the model's weights; build again, and repeat with --keep until they stand still"""
    text = HEADER.read_text()
    weights = {name: float(number) for name, number in TERM.findall(text)}
    sweeps = sweep_all(bench, jobs_for(bench))
    samples = [Sample(ranking, measured, weights) for ranking, measured in sweeps.values()]
    fitted = fit(samples, len(weights))
    paths = {job.cluster.profile(bench) for job in sweeps}
    profiles = [json.loads(path.read_text()) for path in paths]
    numbers = dict(zip(weights, fitted, strict=True)) | probes_in(profiles)
    HEADER.write_text(TERM.sub(lambda term: f'{{"{term[1]}", {numbers[term[1]]:.3g}}}', text))
    for when, some in (("before", np.array(list(weights.values()))), ("after", fitted)):
        errors = np.concatenate([sample.errors(some) for sample in samples])
        yield Row(f"median error of {len(errors)} plans, {when}", "%",
                  list(100 * abs(np.expm1(errors))))
