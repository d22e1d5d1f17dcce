"""Usage: tidy.py BUILD SOURCE...

Runs clang-tidy on the sources, a folder of a target at a time, since most of its time goes to the
headers that they share. BUILD has a compile command for each source. They are joined, and not
included, because some checks look at the main file alone.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CONFIG = Path(__file__).parents[1] / ".clang-tidy"


@dataclass
class Unit:
    joined: Path
    sources: list[Path]
    flags: list[str]

    def origin(self, line: int) -> str:
        """Where a line of the joined file comes from."""
        for source in self.sources:
            length = source.read_text().count("\n")
            if line <= length:
                break
            line -= length
        return f"{source}:{line}"

    def findings(self) -> str:
        self.joined.write_text("".join(source.read_text() for source in self.sources))
        done = subprocess.run(
            ["clang-tidy", "--quiet", f"--config-file={CONFIG}", self.joined, "--", *self.flags,
             f"-iquote{self.sources[0].parent}"], capture_output=True, text=True, check=False)
        if done.returncode == 0:
            return ""
        return re.sub(re.escape(str(self.joined)) + r":(\d+)",
                      lambda place: self.origin(int(place[1])), done.stdout + done.stderr)


def units_of(build: Path, sources: list[Path]) -> list[Unit]:
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): shlex.split(entry["command"]) for entry in reversed(entries)}
    groups: dict[tuple[str, Path], list[Path]] = defaultdict(list)
    for source in sources:
        if source not in commands:
            sys.exit(f"{source} belongs to no target")
        target = commands[source][-3].partition(".dir/")[0]  # Of `-o OBJECT -c SOURCE`.
        groups[target, source.parent].append(source)
    return [Unit(build / f"joined_{number}.cpp", members, commands[members[0]][1:-4])
            for number, members in enumerate(groups.values())]


def unused_names(source: Path) -> str:
    """In a joined file, a later source's use of the name would hide these from clang-tidy."""
    text = source.read_text()
    declared = re.findall(r"^(?:using [\w:]+::(?=\w+;)|namespace (?=\w+ =))(\w+)", text, re.M)
    return "".join(f"{source}: error: '{name}' is declared and never used\n"
                   for name in declared if len(re.findall(rf"\b{name}\b", text)) == 1)


def main() -> int:
    build, *sources = (Path(word).resolve() for word in sys.argv[1:])
    units = sorted(units_of(build, sources), key=lambda unit: -len(unit.sources))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        findings = "".join([*pool.map(Unit.findings, units), *map(unused_names, sources)])
    print(findings, end="")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
