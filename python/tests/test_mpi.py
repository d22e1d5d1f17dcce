import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def launch(ranks, *words):
    command = [os.environ.get("MPIEXEC", "mpiexec"), "-n", ranks, sys.executable, "-m", "mpi4py"]
    return subprocess.run(list(map(str, [*command, *words])), stdout=subprocess.PIPE, text=True,
                          stdin=subprocess.DEVNULL, timeout=600, check=True).stdout


@pytest.mark.parametrize("ranks, grid, first", [(2, "auto", "mpi4py.MPI"), (3, "auto", "skerry"),
                                                (4, "2x2", "skerry")])
def test_ranks_agree_with_one_process(ranks, grid, first):
    script = Path(__file__).parent / "on_ranks.py"
    assert launch(ranks, script, grid, first).count("agreed") == ranks


def test_the_example():
    words = [EXAMPLES / "central_members.py", EXAMPLES / "letters.csv"]
    alone = subprocess.check_output([sys.executable, *words], text=True)
    assert "Albatross" in alone and launch(3, *words) == alone
