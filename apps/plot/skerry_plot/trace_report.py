"""A trace: the time of each phase, and of each level or iteration."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skerry_plot import page, units
from skerry_plot.charts import Chart, colour
from skerry_plot.page import Html, Section
from skerry_plot.reading import BadInput, Json

MOST_BARS = 200


@dataclass(frozen=True)
class Event:
    name: str
    category: str
    rank: int
    start: float
    seconds: float
    level: int | None

    @staticmethod
    def of(json: Json) -> "Event":
        has_level = "args" in json and "step" in json["args"]
        return Event(
            json["name"].text(),
            json["cat"].text(),
            int(json["pid"].number()),
            json["ts"].number() / 1e6,
            json["dur"].number() / 1e6,
            int(json["args"]["step"].number()) if has_level else None,
        )


def section(trace: Json) -> Section:
    events = [Event.of(json) for json in trace["traceEvents"] if json.says("ph", "X")]
    if not events:
        raise BadInput("the trace has no events")
    ranks = len({event.rank for event in events})
    return Section("Trace", [*levels(last_run(events), ranks), *phases(events, ranks)])


def last_run(events: Sequence[Event]) -> list[Event]:
    """The events that have a level, from where each rank's levels last began anew."""
    runs: dict[int, list[Event]] = defaultdict(list)
    for event in sorted(events, key=lambda event: event.start):
        if event.level is None:
            continue
        run = runs[event.rank]
        if run and event.level < (run[-1].level or 0):
            run.clear()
        run.append(event)
    return [event for run in runs.values() for event in run]


def levels(events: Sequence[Event], ranks: int) -> Iterator[Html]:
    yield page.heading("Time per level")
    if not events:
        yield page.paragraph("This command goes through no levels or iterations.")
        return
    count = max(event.level or 0 for event in events) + 1
    width = -(-count // MOST_BARS)
    bars = math.ceil(count / width)
    by_step: dict[str, list[float]] = defaultdict(lambda: [0.0] * bars)
    by_activity: dict[str, list[float]] = defaultdict(lambda: [0.0] * bars)
    for event in events:
        for times in (by_step[event.name], by_activity[event.category]):
            times[(event.level or 0) // width] += event.seconds / ranks / width

    bundled = f" A bar is the mean of {width} levels." if width > 1 else ""
    yield page.paragraph(f"Of the last run, as the mean of {ranks} rank(s).{bundled}")
    yield stacked("Time per level, by step", by_step, width)
    if len(by_activity) > 1:
        yield stacked("Time per level, by activity", by_activity, width)


def stacked(title: str, layers: dict[str, list[float]], width: int) -> Html:
    chart = Chart(title, [title])
    (panel,) = chart.panels
    below: dict[int, float] = defaultdict(float)
    for number, name in enumerate(sorted(layers, key=lambda name: -sum(layers[name]))):
        heights = {i * width: height for i, height in enumerate(layers[name]) if height}
        panel.bar(
            [level + (width - 1) / 2 for level in heights],
            list(heights.values()),
            width * (0.8 if len(layers[name]) < 50 else 1),
            bottom=[below[level] for level in heights],
            color=colour(number),
            alpha=1 if number < 8 else 0.45,
            label=page.printable(name),
        )
        for level, height in heights.items():
            below[level] += height
    panel.set_xlabel("level or iteration")
    panel.grid(False, axis="x")
    panel.locator_params(axis="x", integer=True)
    panel.yaxis.set_major_formatter(lambda value, _: units.seconds(value))
    return chart.html()


def phases(events: Sequence[Event], ranks: int) -> Iterator[Html]:
    totals: dict[tuple[str, str], dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for event in sorted(events, key=lambda event: (event.category != "phase", event.start)):
        totals[event.name, event.category][event.rank] += event.seconds
    rows = (
        [*names, units.seconds(sum(own.values()) / ranks), units.seconds(max(own.values()))]
        for names, own in totals.items()
    )
    yield page.heading("Phases and steps, over all runs")
    yield page.table(["name", "kind"], ["mean of the ranks", "slowest rank"], rows)
