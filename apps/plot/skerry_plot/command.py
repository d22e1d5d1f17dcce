"""Makes one self-contained HTML report from what Skerry has measured."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from skerry_plot import page, plan_report, profile_report, study, study_report, trace_report
from skerry_plot.page import Section
from skerry_plot.reading import BadInput, Json, read_text


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="skerry-plot", description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="a study's folder or study.csv, a profile, the output of `plan --json`, or a trace",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="by default report.html in a study's folder, or else the first input's name as .html",
    )
    return parser.parse_args()


def files_in(inputs: Sequence[Path]) -> Iterator[Path]:
    for path in inputs:
        if not os.path.isdir(path):
            yield path
            continue
        yield path / "study.csv"
        if os.path.exists(path / "profile.json"):
            yield path / "profile.json"


def section_of(path: Path) -> Section:
    """Tells the kind of a file by what it holds."""
    text = read_text(path)
    if not text.strip():
        raise BadInput("is empty")
    if not text.lstrip().startswith(("{", "[")):
        return study_report.section(study.parse(text))
    document = Json.parse(text)
    if "traceEvents" in document:
        return trace_report.section(document)
    if document.says("format", "skerry-profile"):
        return profile_report.section(document)
    if document.says("command", "tune"):
        return profile_report.section(document["result"]["profile"])
    if document.says("command", "plan"):
        return plan_report.section(document["result"])
    raise BadInput("is no study, profile, plan or trace")


def write_whole(text: str, path: Path) -> None:
    if path.exists() and not path.is_file():
        path.write_text(text, encoding="utf-8")
        return
    target = path.resolve()
    draft = target.with_name(f".skerry-plot-{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def fail(path: Path, reason: object) -> int:
    print(page.printable(f"skerry-plot: {path}: {reason}"), file=sys.stderr)
    return 2


def main() -> int:
    arguments = parse_arguments()
    sections = {}
    for path in files_in(arguments.inputs):
        try:
            sections[path] = section_of(path)
        except BadInput as reason:
            return fail(path, reason)

    first = arguments.inputs[0]
    output = arguments.output or (
        first / "report.html" if first.is_dir() else first.with_suffix(".html")
    )
    try:
        if output.exists() and any(output.samefile(path) for path in sections):
            return fail(output, "is an input; name another file with --output")
        write_whole(page.document(sections), output)
    except OSError as error:
        return fail(output, f"cannot be written: {error.strerror}")
    print(page.printable(f"saved as {output}"), file=sys.stderr)
    return 0
