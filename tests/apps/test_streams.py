"""Inputs that are packed by other programs, or come through a pipe."""

import bz2
import gzip
import json
import lzma
import os
import random
import subprocess
import tarfile
import threading
import zipfile

from launch import CommandTest

EDGES = b"source,target\n1,2\n2,3\n"
METIS = b"3 2\n2\n1 3\n2\n"


def zstd(data):
    """A frame with one block that is stored as it is."""
    block = (len(data) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + block + data


def many_edges():
    draw = random.Random(1).randrange
    return "".join(f"{i} {draw(200_000)}\n" for i in range(200_000)).encode()


class StreamTest(CommandTest):
    def save(self, name, data):
        (self.folder / name).write_bytes(data)
        return self.folder / name

    def entries(self, path, ranks=1):
        return self.report("info", path, ranks=ranks)["result"]["entries"]

    def zipped(self, name, members):
        with zipfile.ZipFile(self.folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, data in members.items():
                archive.writestr(member, data)
        return self.folder / name

    def piped(self, data, ranks):
        launcher = [os.environ["MPIEXEC"], "-n", str(ranks)] if ranks > 1 else []
        command = [*launcher, os.environ["SKERRY"], "info", "-", "--json"]
        environment = {**os.environ, "TMPDIR": str(self.folder)}
        return subprocess.run(command, input=data, capture_output=True, check=False, timeout=120,
                              env=environment)

    def test_the_name_within_the_packing_says_the_format(self):
        for ending, pack in (("xz", lzma.compress), ("bz2", bz2.compress), ("zst", zstd)):
            self.assertEqual(self.entries(self.save(f"a.graph.{ending}", pack(METIS))), 4)
        members = {"__MACOSX/._a.graph": b"\0", "README.txt": b"words", "data/ä.graph": METIS}
        self.assertEqual(self.entries(self.zipped("a.zip", members)), 4)
        with tarfile.open(self.folder / "a.tar.xz", "w:xz") as archive:
            archive.add(self.save("b.graph", METIS), "b.graph")
        self.assertEqual(self.entries(self.folder / "a.tar.xz"), 4)

    def test_ranks_share_a_packed_file_and_notice_damage(self):
        text = many_edges()
        for name, packed in (("a.xz", lzma.compress(text, preset=0)), ("a.bz2", bz2.compress(text)),
                             ("a.zip", self.zipped("a.zip", {"a": text}).read_bytes())):
            self.assertEqual(self.entries(self.save(name, packed), ranks=3), 200_000)
            middle = len(packed) // 2
            flipped = packed[:middle] + bytes([packed[middle] ^ 1]) + packed[middle + 1:]
            for damaged in (packed[:middle], flipped):
                self.assert_refused("info", self.save(name, damaged), naming=name)

    def test_an_archive_must_hold_one_input(self):
        pair = self.zipped("a.zip", {"a": EDGES, "b": EDGES})
        self.assert_refused("info", pair, naming="2 files")
        workbook = self.zipped("a.xlsx", {"docProps/app.xml": b"<", "xl/workbook.xml": b"<"})
        self.assert_refused("info", workbook, naming="Excel")

    def test_standard_input_is_like_a_file(self):
        text = many_edges()
        self.launch("convert", self.save("a.csv", EDGES), "--output", self.folder / "a.skb")
        # MPICH's launcher passes on no more than a pipe holds.
        for data, ranks, entries in ((text, 1, 200_000), (gzip.compress(EDGES), 3, 2),
                                     ((self.folder / "a.skb").read_bytes(), 2, 2)):
            report = json.loads(self.piped(data, ranks).stdout)
            self.assertEqual(report["result"]["entries"], entries)
        done = self.piped(b"".join(text.splitlines(keepends=True)[:1500]) + b"1 x\n", 3)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"standard input, line 1501", done.stderr)
        self.assertEqual(list(self.folder.glob("skerry-*")), [])

    def test_a_long_pipe_reaches_every_rank(self):
        pipe = self.folder / "a.txt"
        os.mkfifo(pipe)
        threading.Thread(target=pipe.write_bytes, args=[many_edges()], daemon=True).start()
        self.assertEqual(self.entries(pipe, ranks=3), 200_000)
        faulty = many_edges() + b"1 x\n"
        threading.Thread(target=pipe.write_bytes, args=[faulty], daemon=True).start()
        self.assert_refused("info", pipe, naming="line 200001", ranks=3)

    def test_a_named_pipe_keeps_its_name(self):
        pipe = self.folder / "a.graph"
        os.mkfifo(pipe)
        threading.Thread(target=pipe.write_bytes, args=[METIS], daemon=True).start()
        self.assertEqual(self.entries(pipe, ranks=2), 4)
