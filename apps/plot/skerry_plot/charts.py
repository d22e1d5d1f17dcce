"""What all charts share: their look, their axes, and their way into the page."""

import io
import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib import ticker
from matplotlib.figure import Figure

from skerry_plot import page, units

Axes = Any  # Matplotlib has no types before 3.8.
Point = tuple[float, float]

# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#c4b800")
MARKERS = "o^sDvPX"

matplotlib.rcdefaults()
matplotlib.rcParams.update(
    {
        "axes.axisbelow": True,
        "axes.grid": True,
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 10,
        "axes.titleweight": "bold",
        "font.size": 9,
        "grid.color": "#e6e6e6",
        "legend.frameon": False,
        "svg.hashsalt": "skerry",
        "text.parse_math": False,  # A name may have dollar signs.
    }
)


@dataclass(frozen=True)
class Scale:
    """A logarithmic axis."""

    label: str
    spell: Callable[[float], str] = units.number
    base: int = 10
    floor: float = 0  # Smaller values are drawn here.

    def mark(self, axis: Axes) -> None:
        axis.set_label_text(self.label)
        axis.set_major_locator(_Ticks(self.base))
        axis.set_major_formatter(lambda value, _: self.spell(value))
        axis.set_minor_locator(ticker.NullLocator())


class Chart:
    """Panels side by side, over one legend."""

    def __init__(self, description: str, titles: Sequence[str], height: float = 3.3) -> None:
        self.description = description
        self.figure = Figure(figsize=(10.5, height), layout="constrained")
        self.panels: list[Axes] = list(self.figure.subplots(1, len(titles), squeeze=False)[0])
        for panel, title in zip(self.panels, titles, strict=True):
            panel.set_title(page.printable(title))

    def html(self) -> page.Html:
        entries: dict[str, object] = {}
        for panel in self.panels:
            handles, labels = panel.get_legend_handles_labels()
            entries.update(zip(labels, handles, strict=True))
        if entries:
            self.panels[-1].legend(
                entries.values(), entries.keys(), loc="upper left", bbox_to_anchor=(1.02, 1)
            )
        svg = io.BytesIO()
        # A glyph that the font lacks, or a name that crowds the panels, is no fault of the input.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            self.figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        return page.image(svg.getvalue(), self.description)


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


class LogPlot:
    """A panel with two logarithmic axes. Series of one `number` look alike in all panels."""

    def __init__(self, panel: Axes, x: Scale, y: Scale) -> None:
        self.panel, self.x, self.y = panel, x, y
        panel.set_xscale("log", base=x.base)
        panel.set_yscale("log", base=y.base)
        x.mark(panel.xaxis)
        y.mark(panel.yaxis)

    def dots(self, number: int, label: str, points: Iterable[Point]) -> None:
        self._draw(number, label, points, linestyle="none", alpha=0.75, markersize=6)

    def named_dots(self, number: int, label: str, named: Sequence[tuple[Point, str]]) -> None:
        self.dots(number, label, [point for point, _ in named])
        for point, name in named:
            if min(at := self._raised(point)) > 0:
                self.panel.annotate(
                    page.printable(name), at, xytext=(4, -1), textcoords="offset points",
                    fontsize=5, color=colour(number), in_layout=False,
                )

    def line(self, number: int, label: str, points: Iterable[Point]) -> None:
        self._draw(number, label, points, markersize=4)

    def rule(self, start: Point, end: Point) -> None:
        self.panel.plot(*zip(start, end, strict=True), color="#777", linewidth=0.8, zorder=1)

    def _raised(self, point: Point) -> Point:
        return max(point[0], self.x.floor), max(point[1], self.y.floor)

    def _draw(self, number: int, label: str, points: Iterable[Point], **style: object) -> None:
        if shown := [point for point in map(self._raised, points) if min(point) > 0]:
            self.panel.plot(
                *zip(*shown, strict=True),
                label=page.printable(label),
                color=colour(number),
                marker=MARKERS[number % len(MARKERS)],
                markeredgewidth=0,
                **style,
            )


class _Ticks(ticker.Locator):  # type: ignore[misc]
    """A few round values, however many powers of the base the axis spans."""

    MOST = {2: 4, 10: 6}  # Sizes take more room.
    # Ever finer, by base.
    STEPS: dict[int, list[list[float]]] = {
        2: [[1]],
        10: [[1], [1, 3], [1, 2, 5], [1, 1.5, 2, 3, 5, 7]],
    }

    def __init__(self, base: int) -> None:
        self.base = base

    def nonsingular(self, low: float, high: float) -> Point:
        if not 0 < low <= high < math.inf:
            return 1, self.base
        return (low, high) if high > 1.5 * low else (low / 1.3, high * 1.3)

    def __call__(self) -> list[float]:
        low, high = self.axis.get_view_interval()
        first, last = (math.floor(math.log(end, self.base)) for end in (low, high))
        for steps in self.STEPS[self.base]:
            values = (step * self.base**k for k in range(first, last + 1) for step in steps)
            ticks = [value for value in values if low <= value <= high]
            if len(ticks) >= 3:
                break
        return ticks[:: max(1, math.ceil(len(ticks) / self.MOST[self.base]))]
