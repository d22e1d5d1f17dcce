"""The autotuner's regret on simulated clusters, for inputs that the model was not fitted to."""

from collections.abc import Iterator, Mapping, Sequence

from autotune import Sweep, judge
from harness import Bench, Benchmark, Row, at_least
from sweeps import Cluster, Job, sweep_all

# Every level takes long to simulate, so the meshes are shallow ones.
GRAPHS = [
    "kronecker:scale=17", "kronecker:scale=20", "uniform:scale=16", "uniform:scale=19",
    "ssca2:scale=16", "ssca2:scale=19", "mesh:32x32x32", "mesh:72x72x72,points=27",
]
INPUTS = {
    "bfs": GRAPHS[::2],
    "sssp": GRAPHS[::2],
    "pagerank": GRAPHS[::2],
    "spgemm": ["uniform:scale=14", "kronecker:scale=13", "mesh:32x32x32,points=27"],
}


def sweeps_on(
    bench: Bench, cluster: Cluster, inputs: Mapping[str, Sequence[str]]
) -> dict[str, Sweep]:
    jobs = [Job(cluster, kernel, spec) for kernel, specs in inputs.items() for spec in specs]
    return {
        f"{job.kernel} {job.spec}": Sweep.of(ranking, [measured])
        for job, (ranking, measured) in sweep_all(bench, jobs).items()
    }


def regret(bench: Bench, ranks: int, inputs: Mapping[str, Sequence[str]]) -> Iterator[Row]:
    sweeps = sweeps_on(bench, Cluster(ranks, "fast"), inputs)
    where = f"simulated, {ranks} ranks{', grids only' if ranks > 16 else ''}"
    return judge(where, sweeps, regret=1.05, error=15)


def regret_16(bench: Bench) -> Iterator[Row]:
    """regret of four kernels over grids, variants and orders on 16 simulated nodes at 100 Gb/s"""
    return regret(bench, 16, INPUTS | {"bfs": GRAPHS})


def regret_64(bench: Bench) -> Iterator[Row]:
    """the same over grids on 64, for the smaller inputs"""
    return regret(bench, 64, INPUTS)


def regret_256(bench: Bench) -> Iterator[Row]:
    """the same on 256, for the searches of one graph, since the others simulate too slowly"""
    return regret(bench, 256, {kernel: GRAPHS[:1] for kernel in ("bfs", "sssp")})


def grid_of(plan: str) -> str:
    return plan.split()[0]


def regret_slow(bench: Bench) -> Iterator[Row]:
    """regret of bfs on 16 simulated nodes at 1 Gb/s, and whether its picks follow the network"""
    fast, slow = (sweeps_on(bench, Cluster(16, net), {"bfs": GRAPHS}) for net in ("fast", "slow"))
    yield from judge("simulated, 16 ranks, 1 Gb/s", slow)

    # A change counts if one network's best grid would lose a tenth on the other.
    changes = []
    for pair in zip(fast.values(), slow.values(), strict=True):
        if any(
            min(time for plan, time in one.measured.items() if grid_of(plan) == grid_of(other.best))
            > 1.1 * one.measured[one.best]
            for one, other in (pair, pair[::-1])
        ):
            changes.append(grid_of(pair[0].chosen) != grid_of(pair[1].chosen))
    yield Row(f"picks that change with the network, of {len(changes)} best grids that do", "",
              [sum(changes)], target=at_least(len(changes)) if changes else None)


BENCHMARKS: dict[str, Benchmark] = {
    "regret-16": regret_16,
    "regret-64": regret_64,
    "regret-256": regret_256,
    "regret-slow": regret_slow,
}
