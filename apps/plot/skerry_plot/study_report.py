"""A study: which device wins where, and how well `auto` chooses."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from skerry_plot import page, units
from skerry_plot.charts import Chart, LogPlot, Point, Scale
from skerry_plot.page import Html, Section
from skerry_plot.study import STATUSES, Contest, Run, contests_by_kernel

SCALES = {
    # Rows of one length have no variation, which a logarithmic axis has no place for.
    "row_length_variation": Scale("row-length variation", floor=0.01),
    "compression_rate": Scale("compression rate"),
    "entries_per_column": Scale("entries per column"),
    "parallelism": Scale("parallelism"),
    "gb_per_second": Scale("GB/s"),
    "gteps": Scale("GTEPS"),
    "bandwidth_share": Scale("", units.percent),
}
KEY = (
    "A dot is a device's fastest variant on one input. Rates count the bytes that a plain kernel "
    "would move, so a share passes 100% where an input fits the cache or a kernel moves less. "
    "A variation under 0.01 is drawn at 0.01. A hybrid that stayed on the CPU counts as the CPU."
)


@dataclass(frozen=True)
class View:
    """The columns that a kernel's charts go by."""

    title: str
    feature: str = "row_length_variation"
    rate: str = "gteps"


VIEWS = {
    "spmv": View("SpMV", rate="gb_per_second"),
    "spgemm": View("SpGEMM", "compression_rate", "gb_per_second"),
    "transpose": View("Transposition", "entries_per_column", "gb_per_second"),
    "sptrsv": View("SpTRSV", "parallelism", "gb_per_second"),
    "pagerank": View("PageRank"),
    "color": View("Colouring"),
    "components": View("Components"),
    "bfs": View("BFS"),
}


def section(runs: Sequence[Run]) -> Section:
    contests = contests_by_kernel(runs)
    right = [run for run in runs if run.status == "ok"]
    named = {device for run in right for device in (run.device, run.counts_for)}
    devices = sorted(named, key=lambda d: (d != "cpu", d == "hybrid", d))
    counts = Counter(run.status for run in runs)
    tally = ", ".join(f"{counts[status]} {status}" for status in STATUSES)
    parts = [page.paragraph(f"Inputs: {len({run.input for run in runs})}. Runs: {tally}.")]
    if right:
        hardware = sorted({(run.device, run.device_name) for run in right})
        parts += [page.table(["device", "ran on"], [], hardware), *overview(contests, devices)]
    parts += problems(runs)
    if right:
        parts += [page.heading("Reading the charts"), page.paragraph(KEY)]
    for kernel in sorted(contests, key=[*VIEWS, *contests].index):
        parts += details(VIEWS.get(kernel, View(kernel)), contests[kernel], devices)
    return Section("Study", parts)


def overview(contests: Mapping[str, Sequence[Contest]], devices: Sequence[str]) -> Iterator[Html]:
    def row(name: str, own: Sequence[Contest]) -> list[object]:
        wins = Counter(contest.winner.counts_for for contest in own)
        regrets = [contest.regret for contest in own if contest.regret]
        figures = [statistics.geometric_mean(regrets), max(regrets)] if regrets else []
        return [name, *(wins[d] for d in devices), *([f"{f:.2f}" for f in figures] or ["", ""])]

    yield page.heading("Which wins")
    yield page.paragraph(
        "On how many inputs each device is the fastest. Regret is the time of the device and "
        "variant that auto chooses over the best time, in the geometric mean and at its worst."
    )
    every = [contest for own in contests.values() for contest in own]
    rows = [row(kernel, own) for kernel, own in contests.items()] + [row("all", every)]
    yield page.table(["kernel"], [*devices, "regret", "worst"], rows)


def problems(runs: Sequence[Run]) -> Iterator[Html]:
    def listing(*statuses: str) -> Html:
        rows = (
            [run.input, run.kernel, f"{run.device} {run.variant}", run.status, run.note]
            for status in statuses
            for run in runs
            if run.status == status
        )
        return page.table(["input", "kernel", "run", "status", "why"], [], rows)

    if any(run.status in ("wrong", "failed") for run in runs):
        yield page.heading("What went wrong")
        yield listing("wrong", "failed")
    if any(run.status == "skipped" for run in runs):
        yield page.folded("What was skipped", listing("skipped"))


def details(view: View, contests: Sequence[Contest], devices: Sequence[str]) -> Iterator[Html]:
    def row(contest: Contest) -> list[str]:
        best, winner = contest.best_by_device, contest.winner
        return [
            winner.input,
            f"{winner.device} {winner.variant}",
            "".join(f"{run.device} {run.variant}" for run in contest.runs if run.is_auto),
            units.number(winner.figures["entries"]) if "entries" in winner.figures else "",
            *(units.seconds(best[device].seconds) if device in best else "" for device in devices),
            f"{contest.regret:.2f}" if contest.regret else "",
        ]

    title = f"{view.title} by {SCALES[view.feature].label}"
    yield page.heading(title)
    yield chart(title, view, contests, devices)
    yield page.folded("Each variant", variants(contests, devices))
    figures = ["entries", *devices, "regret"]
    rows = map(row, contests)
    yield page.folded("Each input", page.table(["input", "fastest", "auto"], figures, rows))


def variants(contests: Sequence[Contest], devices: Sequence[str]) -> Html:
    lags: dict[tuple[str, str], list[float]] = defaultdict(list)
    for contest in contests:
        for run in contest.runs:
            lags[run.device, run.variant].append(run.seconds / contest.winner.seconds)
    rows = (
        [*names, len(own), own.count(1), f"{statistics.geometric_mean(own):.2f}"]
        for names, own in sorted(lags.items(), key=lambda item: devices.index(item[0][0]))
    )
    return page.table(["device", "variant"], ["inputs", "wins", "time over the best"], rows)


def chart(title: str, view: View, contests: Sequence[Contest], devices: Sequence[str]) -> Html:
    bests = [contest.best_by_device for contest in contests]

    def figures(device: str, column: str) -> list[tuple[Point, str]]:
        return [
            ((run.figures[view.feature], run.figures[column]), run.short_input)
            for best in bests
            if (run := best.get(device)) and {view.feature, column} <= run.figures.keys()
        ]

    def gains(device: str) -> list[tuple[Point, str]]:
        return [
            ((run.figures[view.feature], best["cpu"].seconds / run.seconds), run.short_input)
            for best in bests
            if device != "cpu" and "cpu" in best
            if (run := best.get(device)) and view.feature in run.figures
        ]

    titles = ["Rate", "Share of measured bandwidth"]
    if any(map(gains, devices)):
        titles.append("Speed over the CPU's")
    drawing = Chart(title, titles)
    x = SCALES[view.feature]
    for panel, column in zip(drawing.panels, [view.rate, "bandwidth_share"]):
        plot = LogPlot(panel, x, SCALES[column])
        for number, device in enumerate(devices):
            plot.named_dots(number, device, figures(device, column))
    for panel in drawing.panels[2:]:
        plot = LogPlot(panel, x, Scale("", units.times))
        for number, device in enumerate(devices):
            plot.named_dots(number, device, gains(device))
        left, right = panel.set_xlim(drawing.panels[0].get_xlim())
        plot.rule((left, 1), (right, 1))
    return drawing.html()
