"""Reads study.csv, as docs/study.md describes it, also after a spreadsheet has saved it."""

import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from skerry_plot.reading import LARGEST, BadInput

VERSION = 1
REQUIRED = ("input", "kernel", "device", "variant", "status", "seconds", "version")
STATUSES = ("ok", "wrong", "failed", "skipped")
FIGURES = (
    "seconds",
    "gb_per_second",
    "gteps",
    "bandwidth_share",
    "entries",
    "row_length_variation",
    "entries_per_column",
    "compression_rate",
    "parallelism",
    "version",
)


@dataclass(frozen=True)
class Run:
    input: str
    kernel: str
    device: str
    variant: str
    status: str
    is_auto: bool
    device_name: str
    note: str
    figures: Mapping[str, float]  # Those that are not empty.

    @property
    def seconds(self) -> float:
        return self.figures["seconds"]

    @property
    def counts_for(self) -> str:
        return "cpu" if self.note == "stayed on the CPU" else self.device

    @property
    def short_input(self) -> str:
        """A file without its folder and endings, or a generator without its keys."""
        if re.fullmatch(r"[a-z0-9]+:[^/]+", self.input):
            return re.sub(r"\w+=", "", self.input)
        name = self.input.rstrip("/").rpartition("/")[2]
        return re.sub(r"(?<=.)(\.[a-z]\w{0,4})+$", "", name)


@dataclass(frozen=True)
class Contest:
    """The right answers of one kernel on one input, fastest first."""

    runs: Sequence[Run]

    @property
    def winner(self) -> Run:
        return self.runs[0]

    @property
    def best_by_device(self) -> dict[str, Run]:
        return {run.counts_for: run for run in reversed(self.runs)}

    @property
    def regret(self) -> float | None:
        """The time of what `auto` chooses over the best, if there was a choice and it has run."""
        chosen = [run for run in self.runs if run.is_auto]
        return chosen[0].seconds / self.winner.seconds if chosen and len(self.runs) > 1 else None


def contests_by_kernel(runs: Sequence[Run]) -> dict[str, list[Contest]]:
    grouped: dict[str, dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        if run.status == "ok":
            grouped[run.kernel][run.input].append(run)
    return {
        kernel: [Contest(sorted(own, key=lambda run: run.seconds)) for own in by_input.values()]
        for kernel, by_input in grouped.items()
    }


def parse(text: str) -> list[Run]:
    first_separator = re.search("[,;\t]", text)
    separator = first_separator.group() if first_separator else ","
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = (row for row in reader if "".join(row).strip())
    if text.startswith("sep="):  # Excel's hint.
        next(rows)
    runs = []
    try:
        names = [name.strip().lower().replace(" ", "_") for name in next(rows, [])]
        if missing := [name for name in REQUIRED if name not in names]:
            raise BadInput(
                f"is no study, profile, plan or trace: the first row names no column '{missing[0]}'"
            )
        for row in rows:
            cells = defaultdict(str, zip(names, (cell.strip(" ") for cell in row)))
            is_unfinished = reader.line_num == len(lines) and not text.endswith(("\n", "\r"))
            if is_unfinished and not cells["version"]:
                break
            if len(row) > len(names):
                raise ValueError("the row has more cells than the header")
            runs.append(run_of(cells, decimal_comma=separator != ","))
    except (csv.Error, ValueError) as error:
        raise BadInput(f"line {reader.line_num}: {error}") from error
    if not runs:
        raise BadInput("the study has no rows yet")
    return runs


def run_of(cells: defaultdict[str, str], decimal_comma: bool) -> Run:
    def figure(name: str) -> float:
        try:
            number = float(cells[name].replace(",", ".") if decimal_comma else cells[name])
        except ValueError:
            number = math.nan
        if not 0 <= number < LARGEST:
            raise ValueError(f"{name} must be a plain number from 0 up, not '{cells[name]}'")
        return number

    def text(name: str) -> str:
        return unquote(cells[name], errors="surrogateescape")

    if not cells["version"]:
        raise ValueError("the row is not whole; mend or delete it")
    if figure("version") > VERSION:
        raise ValueError("the row is of a later version than this release reads")
    if cells["status"] not in STATUSES:
        raise ValueError(f"there is no status '{cells['status']}'")
    if cells["status"] == "ok" and figure("seconds") < 1 / LARGEST:
        raise ValueError("seconds must be above 0; has a spreadsheet rounded them?")
    return Run(
        input=text("input"),
        kernel=cells["kernel"],
        device=cells["device"],
        variant=cells["variant"],
        status=cells["status"],
        is_auto=all(cells[name] == cells[f"auto_{name}"] for name in ("device", "variant")),
        device_name=text("device_name"),
        note=text("note"),
        figures={name: figure(name) for name in FIGURES if cells[name]},
    )
