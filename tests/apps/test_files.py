"""`info` and `convert`, and what a job leaves behind when it fails."""

import os
import signal
import struct
import subprocess
import tarfile
import time
import zlib
from pathlib import Path

from launch import CommandTest

MATRIX = "%%MatrixMarket matrix coordinate real symmetric\n4 4 4\n2 1 0.1\n3 1 0\n2 1 2\n1 1 7\n"


class InfoTest(CommandTest):
    def test_counts_after_mirroring_and_merging(self):
        result = self.report("info", self.write("a.mtx", MATRIX), ranks=3)["result"]
        self.assertEqual((result["rows"], result["columns"], result["entries"]), (4, 4, 5))
        self.assertAlmostEqual(result["row_length_variation"], (19 / 16) ** 0.5 / 1.25)

    def test_reads_an_archive_as_downloaded(self):
        with tarfile.open(self.folder / "a.tar.gz", "w:gz") as archive:
            archive.add(self.write("b", "2 2 0\n"), "a/a_b.mtx")
            archive.add(self.write("a", MATRIX), "a/a.mtx")
        self.assertIn("5 entries", self.launch("info", self.folder / "a.tar.gz").stdout)

    def test_goes_ahead_where_the_weights_are_unclear(self):
        path = self.write("a.csv", "from,to,capacity,minutes\nA,B,900,5\n")
        self.assertEqual(self.report("info", path)["result"]["values"], "pattern")
        self.assert_refused("convert", path, "--output", self.folder / "a.skb", naming="--columns")

    def test_a_fault_on_the_last_rank_stops_all(self):
        path = self.write("a.txt", "1 2 3\n" * 2000 + "1 2 three\n")
        self.assert_refused("info", path, naming="a.txt, line 2001: found 'three'", ranks=3)


class ConvertTest(CommandTest):
    def test_the_binary_file_is_as_documented(self):
        binary = self.folder / "a.skb"
        self.launch("convert", self.write("a.txt", "7 -5 0.5\n"), "--output", binary, ranks=2)
        tuples = struct.pack("<IIHH", 1, 0, 0, 0)
        sections = [tuples, struct.pack("<d", 0.5), struct.pack("<2q", -5, 7)]
        header = b"\x89SKB\r\n\x1a\n" + struct.pack("<I4B2Qq", 1, 0, 1, 1, 0, 2, 2, 0)
        header += struct.pack("<3Q3I", *map(len, sections), *map(zlib.crc32, sections))
        header += struct.pack("<I", zlib.crc32(header))
        self.assertEqual(binary.read_bytes(), header + b"".join(sections))

    def test_says_what_a_format_cannot_keep(self):
        done = self.launch("convert", "random:rows=2,columns=3,density=1", "--output", "-")
        self.assertIn("does not record that the matrix is 2 x 3", done.stderr)
        done = self.launch("convert", self.write("b", "5 9\n"), "--output", self.folder / "b.mtx")
        self.assertIn("numbers the vertices from 1", done.stderr)

    def test_a_bad_output_is_refused_before_the_input_is_opened(self):
        for name, naming in (("no/a.mtx", "cannot write"), ("a.out", "says no format")):
            self.assert_refused("convert", "absent", "--output", self.folder / name, naming=naming)

    def test_a_lost_rank_ends_the_job_and_spares_the_earlier_output(self):
        output = self.write("a.mtx.gz", "earlier")
        note_id = ["sh", "-c", 'echo $$ >> "$0"; exec "$@"', self.folder / "ranks"]
        convert = [os.environ["SKERRY"], "convert", "kronecker:scale=19", "--output", output]
        with subprocess.Popen(
            [os.environ["MPIEXEC"], "-n", "2", *note_id, *convert],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as job:
            while job.poll() is None and not any(map(has_data, self.folder.glob(".*.tmp"))):
                time.sleep(0.01)
            os.kill(int((self.folder / "ranks").read_text().split()[-1]), signal.SIGKILL)
            self.assertNotEqual(job.wait(timeout=60), 0)
        self.assertEqual(output.read_text(), "earlier")


def has_data(path: Path) -> bool:
    try:
        return path.stat().st_size > 0
    except FileNotFoundError:
        return False
