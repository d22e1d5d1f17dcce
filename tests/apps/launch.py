"""Starts the command under MPI, as CTest's environment describes."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

# Each rank notes its own exit status, since the launcher reports only the first.
NOTE_STATUS = '"$@"; echo $? >> "$0"'


def stand_in(name):
    """A library from tests/stand_ins, to preload."""
    return f"{os.environ['STAND_INS']}/lib{name}.so"


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        return path

    def launch(self, *words, ranks=1, status=0, env=None, preload=""):
        """Runs the command, and asserts that every rank exits with `status`."""
        statuses = self.write(".statuses", "")
        command = [os.environ["MPIEXEC"], "-n", ranks, "sh", "-c", NOTE_STATUS, statuses]
        command += ["env", f"LD_PRELOAD={preload}", os.environ["SKERRY"], *words]
        done = subprocess.run(
            [str(word) for word in command],
            capture_output=True,
            text=True,
            timeout=120,
            stdin=subprocess.DEVNULL,
            env={**os.environ, **(env or {})},
            check=True,
        )
        self.assertEqual(statuses.read_text().split(), [str(status)] * ranks, done.stderr)
        statuses.unlink()
        return done

    def report(self, *words, **how):
        return json.loads(self.launch(*words, "--json", **how).stdout)

    def assert_refused(self, *words, naming, status=2, ranks=2, env=None):
        """Asserts one message that contains `naming`, and nothing on standard output."""
        done = self.launch(*words, ranks=ranks, status=status, env=env)
        errors = [line for line in done.stderr.splitlines() if "warning:" not in line]
        self.assertEqual(len(errors), 1, done.stderr)
        self.assertIn(naming, errors[0])
        self.assertEqual(done.stdout, "")
