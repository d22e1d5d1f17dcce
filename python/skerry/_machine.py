"""The machine: its devices, its figures for the autotuner, and benchmarks of it."""

import json
import os
import shutil
import subprocess
import sysconfig
from typing import Any, Literal, Unpack

from . import _core
from ._options import Options, settings_of, whole
from ._ranks import Comm, collective, ranks_of
from ._reports import exception_for


def devices() -> list[dict[str, Any]]:
    """This node's CPU and OpenCL devices. Each one's `device` is what that keyword takes."""
    return _core.devices()


@collective
def tune(*, seconds: float = 20, comm: Comm = None) -> dict[str, Any]:
    """Measures the machine for about so long, and caches and returns the autotuner's profile."""
    if not 0 < seconds <= 3600:
        raise ValueError(f"seconds must be above 0 and at most 3600, not {seconds}")
    return dict(json.loads(_core.tune(ranks_of(comm).context, seconds)))


@collective
def graph500(scale: int, *, edgefactor: int = 16, seed: int = 1,
             kernels: Literal["bfs", "sssp", "bfs,sssp"] = "bfs", comm: Comm = None,
             **options: Unpack[Options]) -> dict[str, Any]:
    """Runs and validates Graph500: `bfs_teps`, `sssp_teps`, the plan, and the report's `text`."""
    if kernels not in ("bfs", "sssp", "bfs,sssp"):
        raise ValueError(f"kernels is 'bfs', 'sssp' or 'bfs,sssp', not {kernels!r}")
    return _core.graph500(ranks_of(comm).context, settings_of(options),
                          whole("scale", scale, 1, 48), whole("edgefactor", edgefactor, 1, 2**14),
                          whole("seed", seed), "bfs" in kernels, "sssp" in kernels)


def plan(*operands: object, **options: object) -> dict[str, Any]:
    """Runs `skerry plan`, and returns its `result`: `plan("bfs", "roads.mtx", nodes=4)`.

    The command runs in a process of its own, so this is not for a script under mpirun.
    """
    return _command("plan", operands, options)


def study(*operands: object, **options: object) -> dict[str, Any]:
    """Runs `skerry study` in the same way as `plan`: `study("graphs/", output="findings")`."""
    return _command("study", operands, options)


def _command(name: str, operands: tuple[object, ...], options: dict[str, object]) -> dict[str, Any]:
    folders = [sysconfig.get_path("scripts"), *os.get_exec_path()]
    words = [shutil.which("skerry", path=os.pathsep.join(folders)) or "skerry", name, "--json"]
    for keyword, value in options.items():
        option = "--" + keyword.replace("_", "-")
        if value is not False and value is not None:
            words.append(option if value is True else f"{option}={value}")
    done = subprocess.run([*words, *map(str, operands)], capture_output=True, check=False,
                          stdin=subprocess.DEVNULL)
    if done.returncode != 0:
        message = done.stderr.strip().removeprefix(b"skerry: ")
        raise exception_for(2 if done.returncode == 2 else 3, message)
    return dict(json.loads(done.stdout)["result"])
