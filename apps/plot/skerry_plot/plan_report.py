"""The report of `plan --json`: predicted against measured time, by grid."""

from collections.abc import Sequence
from dataclasses import dataclass

from skerry_plot import page, units
from skerry_plot.charts import Axes, Chart, LogPlot, Scale, colour
from skerry_plot.page import Html, Section
from skerry_plot.reading import BadInput, Json

MOST_GRIDS = 16


@dataclass(frozen=True)
class Candidate:
    grid: str
    settings: str
    compute: float
    communication: float
    memory: float
    measured: float | None

    @staticmethod
    def of(json: Json) -> "Candidate":
        names = " ".join(json[key].text() for key in ("device", "variant", "order"))
        return Candidate(
            "{:.0f}x{:.0f}".format(*json["grid"].pair()),
            f"{names}, {json['threads'].number():g} thread(s)",
            json["compute_seconds"].number(),
            json["communication_seconds"].number(),
            json["memory_bytes"].number(),
            json["measured_seconds"].number() if "measured_seconds" in json else None,
        )

    @property
    def predicted(self) -> float:
        return self.compute + self.communication


def section(result: Json) -> Section:
    candidates = [Candidate.of(json) for json in result["candidates"]]
    if not candidates:
        raise BadInput("the plan has no candidates")
    title = "Predicted against measured time by grid"
    parts = [
        page.paragraph("To run the best:"),
        page.code(result["mpirun"].text()),
        page.heading(title),
    ]
    if not any(candidate.measured for candidate in candidates):
        parts.append(page.paragraph("Nothing was measured. That takes skerry plan --measure."))
    parts += [chart(title, candidates), page.folded("Each candidate", listing(candidates))]
    return Section("Plan", parts)


def chart(title: str, candidates: Sequence[Candidate]) -> Html:
    measured = [candidate for candidate in candidates if candidate.measured]
    # The candidates come best first.
    favourites: dict[str, Candidate] = {}
    for candidate in measured or candidates:
        favourites.setdefault(candidate.grid, candidate)
    shown = list(favourites.values())[:MOST_GRIDS]

    titles = ["The plan that the model prefers on each grid"]
    drawing = Chart(title, titles + ["Every measured plan"] * bool(measured), height=3.8)
    draw_by_grid(drawing.panels[0], shown)
    if measured:
        plot = LogPlot(
            drawing.panels[1], Scale("measured", units.seconds), Scale("predicted", units.seconds)
        )
        for number, grid in enumerate(favourites, start=2):
            own = [(c.measured, c.predicted) for c in measured if c.grid == grid and c.measured]
            plot.dots(number, grid, own)
        times = [time for c in measured for time in (c.measured, c.predicted) if time]
        plot.rule((min(times), min(times)), (max(times), max(times)))
    return drawing.html()


def draw_by_grid(panel: Axes, shown: Sequence[Candidate]) -> None:
    def draw(label: str, times: Sequence[float | None], **style: object) -> None:
        if points := [(time, place) for place, time in enumerate(times) if time]:
            panel.plot(*zip(*points), linestyle="none", label=label, **style)

    panel.set_xscale("log")
    Scale("", units.seconds).mark(panel.xaxis)
    draw("predicted", [c.predicted for c in shown], marker="o", color=colour(0), markersize=9)
    draw("its communication", [c.communication for c in shown], marker="x", color=colour(1))
    draw("measured", [c.measured for c in shown], marker="D", color="black")
    panel.set_yticks(range(len(shown)), [candidate.grid for candidate in shown])
    panel.set_ylim(len(shown) - 0.5, -0.5)


def listing(candidates: Sequence[Candidate]) -> Html:
    rows = (
        [
            candidate.grid,
            candidate.settings,
            units.size(candidate.memory),
            units.seconds(candidate.predicted),
            units.seconds(candidate.measured) if candidate.measured else "",
        ]
        for candidate in candidates
    )
    return page.table(["grid", "settings"], ["memory", "predicted", "measured"], rows)
