"""A profile: the curves of the memory and of the network."""

from collections.abc import Iterator, Sequence

from skerry_plot import page, units
from skerry_plot.charts import Chart, LogPlot, Point, Scale
from skerry_plot.page import Html, Section
from skerry_plot.reading import BadInput, Json

VERSION = 1
TIME = Scale("", units.seconds)


def section(profile: Json) -> Section:
    if profile["version"].number() > VERSION:
        raise BadInput("the profile is of a later version than this release reads")
    machine = profile["machine"]
    processors = [(machine["processor"].text(), profile["cpu"])]
    processors += [(d["info"]["name"].text(), d["rates"]) for d in profile["devices"]]
    ranks, nodes = (units.number(machine[count].number()) for count in ("ranks", "nodes"))
    origin = "Measured" if profile.says("measured", True) else "Typical figures"
    return Section(
        "Profile",
        [
            page.paragraph(f"{origin} for {ranks} rank(s) on {nodes} node(s)."),
            *memory(processors),
            *hand_over(list(profile["devices"])),
            *network(list(profile["links"])),
        ],
    )


def points(curve: Json) -> list[Point]:
    if found := [point.pair() for point in curve]:
        return found
    raise BadInput(f"{curve.place} has no points")


def label_of(number: int) -> str:
    return f"opencl:{number - 1}" if number else "cpu"


def memory(processors: Sequence[tuple[str, Json]]) -> Iterator[Html]:
    yield page.heading("Memory")
    rows = (
        [
            label_of(number),
            name,
            units.number(points(rates["bandwidth"])[-1][1] / 1e9),
            units.seconds(rates["atomic"].number()),
            units.seconds(points(rates["launch"])[-1][1]),
        ]
        for number, (name, rates) in enumerate(processors)
    )
    yield page.table(["device", "name"], ["GB/s", "an atomic", "a launch"], rows)

    titles = ["A random read that waits", "Random reads that overlap", "Streaming"]
    chart = Chart("Memory curves", titles)
    for panel, curve in zip(chart.panels, ["latency", "reference"]):
        plot = LogPlot(panel, Scale("working set", units.size, base=2), TIME)
        for number, (_, rates) in enumerate(processors):
            plot.line(number, label_of(number), points(rates[curve]))
    plot = LogPlot(chart.panels[2], Scale("threads; a device is one", base=2), Scale("GB/s"))
    for number, (_, rates) in enumerate(processors):
        plot.line(number, label_of(number), [(x, y / 1e9) for x, y in points(rates["bandwidth"])])
    yield chart.html()


def hand_over(devices: Sequence[Json]) -> Iterator[Html]:
    if not devices:
        return
    chart = Chart("Hand-over curves", ["A buffer, to the host and back"], height=2.6)
    plot = LogPlot(chart.panels[0], Scale("size", units.size, base=2), TIME)
    for number, device in enumerate(devices, start=1):
        plot.line(number, label_of(number), points(device["hand_over"]))
    yield chart.html()


def network(links: Sequence[Json]) -> Iterator[Html]:
    yield page.heading("Network")
    if not links:
        yield page.paragraph("No link was measured. That takes several ranks.")
        return
    curves = {"all_to_all": "All-to-all", "allgather": "Allgather", "shift": "Shift"}
    chart = Chart("Network curves", list(curves.values()))
    for panel, curve in zip(chart.panels, curves, strict=True):
        plot = LogPlot(panel, Scale("bytes for one partner", units.size, base=2), TIME)
        for number, link in enumerate(links):
            reach = "between nodes" if link.says("spans_nodes", True) else "in a node"
            label = f"{link['side'].text()}s of {link['ranks'].number():g}, {reach}"
            plot.line(number, label, points(link[curve]))
    yield chart.html()
