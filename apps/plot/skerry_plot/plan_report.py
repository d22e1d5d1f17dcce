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
    parts = [page.paragraph(f"To run the best: {result['mpirun'].text()}"), page.heading(title)]
    if not any(candidate.measured for candidate in candidates):
        parts.append(page.paragraph("Nothing was measured. Give `skerry plan` --measure for that."))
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
    drawing = Chart(title, titles + ["Every measured plan"] * bool(measured), height=4.2)
    draw_bars(drawing.panels[0], shown)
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


def draw_bars(panel: Axes, shown: Sequence[Candidate]) -> None:
    places = range(len(shown))
    compute = [candidate.compute for candidate in shown]
    talk = [candidate.communication for candidate in shown]
    panel.barh(places, compute, 0.6, color=colour(0), label="predicted compute")
    panel.barh(places, talk, 0.6, left=compute, color=colour(1), label="predicted communication")
    if shown[0].measured:
        panel.plot([candidate.measured for candidate in shown], places, "kD", label="measured")
    panel.set_yticks(places, [candidate.grid for candidate in shown])
    panel.set_ylim(len(shown) - 0.4, -0.6)
    panel.grid(False, axis="y")
    panel.locator_params(axis="x", nbins=5)
    panel.xaxis.set_major_formatter(lambda value, _: units.seconds(value))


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
