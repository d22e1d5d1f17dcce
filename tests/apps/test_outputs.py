"""Outputs: their formats, pipes, the inputs that they must spare, and signals."""

import csv
import gzip
import json
import os
import signal
import subprocess
import time
from contextlib import suppress

from launch import CommandTest

NAMES = "source\ttarget\nOban, Argyll\t=1+1\n=1+1\tMull\n"
MATRIX = "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 2\n2 1 3\n2 2 4\n"
VECTOR = "%%MatrixMarket matrix array real general\n2 1\n1\n2\n"


class OutputTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)

    def shell(self, line, ranks=None, status=0):
        """Runs a line in which `skerry` is started alone, or on `ranks` by the launcher."""
        launcher = f'"$MPIEXEC" -n {ranks}' if ranks else ""
        script = f'skerry() {{ {launcher} "$SKERRY" "$@"; }}; {line}'
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            timeout=120,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def names(self):
        return {path.name for path in self.folder.iterdir()}


class Formats(OutputTest):
    def test_a_packed_csv_has_commas_and_no_formula(self):
        graph = self.write("g.tsv", NAMES)
        self.launch("bfs", graph, "--source", "=1+1", "--output", "out.Csv.GZ", ranks=3)
        with gzip.open("out.Csv.GZ", "rt", newline="") as file:
            header, *rows = csv.reader(file)
        self.assertEqual(header, ["vertex", "level", "parent"])
        right = [["'=1+1", "0", "'=1+1"], ["Mull", "1", "'=1+1"], ["Oban, Argyll", "-1", "-1"]]
        self.assertEqual(rows, right)

    def test_paths_follow_their_name(self):
        graph = self.write("g.tsv", NAMES)
        words = ["paths", graph, "--source", "Oban, Argyll", "--target", "Mull"]
        for name, right in (
            ("p.csv", "length,path\n2,\"Oban, Argyll\",'=1+1,Mull\n"),
            ("p.out", "length\tpath\n2\tOban, Argyll\t=1+1\tMull\n"),
        ):
            self.launch(*words, "--output", name, ranks=2)
            self.assertEqual((self.folder / name).read_text(), right)

    def test_another_format_is_refused_before_the_input_is_opened(self):
        for words, naming in (
            (["pagerank", "absent", "--output", "a.parquet"], ".csv"),
            (["paths", "absent", "--output", "a.mtx"], ".csv"),
            (["apsp", "absent", "--output", "a.csv"], ".npy"),
            (["apsp", "absent", "--predecessors", "a.npy.gz"], ".npy"),
            (["convert", "absent", "--output", "a.graphml"], ".skb"),
            (["spgemm", "absent", "absent", "--output", "a.mtx.zst"], ".gz"),
            (["info", "absent", "--trace", "a.csv"], ".json"),
            (["tune", "--output", "a.yaml"], ".json"),
            (["graph500", "--scale", 40, "--output", "a.json"], ".txt"),
            (["study", "mesh:3x3", "--output", "-"], "folder"),
        ):
            with self.subTest(words):
                self.assert_refused(*words, naming=naming)
        self.assertEqual(self.names(), set())


class Pipes(OutputTest):
    def test_standard_output_gets_what_a_file_does_and_the_report_moves(self):
        self.write("a.mtx", MATRIX)
        for line, name in (
            ("components kronecker:scale=8", "out.tsv"),
            ("generate kronecker:scale=8", "out.tsv"),
            ("apsp mesh:5x4 --order degree", "out.npy"),
            ("spgemm a.mtx a.mtx", "out.mtx"),
            ("spmv a.mtx", "out.mtx"),
        ):
            with self.subTest(line):
                self.shell(f"skerry {line} --output {name}", ranks=3)
                done = self.shell(f"skerry {line} --output - --json", ranks=3)
                saved = (self.folder / name).read_bytes()
                self.assertEqual(done.stdout.removesuffix(b"\n"), saved.removesuffix(b"\n"))
                report = json.loads(done.stderr.splitlines()[-1])
                self.assertEqual(report["command"], line.split()[0])

    def test_a_reader_that_has_had_enough_costs_no_other_output(self):
        done = self.shell("skerry generate mesh:200x200 --output - --trace t.json | head -1")
        self.assertEqual(done.stdout, b"% sym\n")
        self.assertIn("traceEvents", json.loads((self.folder / "t.json").read_text()))

    def test_a_named_pipe_that_breaks_is_an_error_on_every_rank(self):
        os.mkfifo("pipe")
        with subprocess.Popen(["head", "-c", "1", "pipe"], stdout=subprocess.DEVNULL):
            words = ["generate", "mesh:200x200", "--output", "pipe"]
            self.assert_refused(*words, naming="Broken pipe", ranks=3)

    def test_a_descriptor_is_written_where_the_shell_left_it(self):
        self.write("log", "earlier\n")
        self.write("g.txt", "1 2\n")
        self.shell("skerry convert g.txt --output /dev/stdout >>log")
        self.assertEqual((self.folder / "log").read_text(), "earlier\n1\t2\n")
        done = self.shell("skerry convert g.txt --output >(tr 12 ab >&2) >/dev/null")
        self.assertEqual(done.stderr, b"a\tb\n")
        # MPI opens it for itself. MPICH's launcher would hand down one of that number.
        done = self.shell("skerry convert g.txt --output /dev/fd/4; echo $?")
        self.assertEqual(done.stdout, b"2\n")
        self.assertIn(b"not open", done.stderr)
        self.assert_refused("convert", "g.txt", "--output", "/dev/fd/200", naming="not open")

    def test_all_may_go_to_the_null_device(self):
        words = ["--output", os.devnull, "--predecessors", os.devnull, "--trace", os.devnull]
        self.assertEqual(self.report("apsp", "mesh:2x2", *words, ranks=2)["result"]["pairs"], 12)


class Overlaps(OutputTest):
    def test_no_output_changes_an_input(self):
        os.mkdir("parts")
        texts = {"a.mtx": MATRIX, "x.mtx": VECTOR, "g.e": "1 2\n", "g.v": "1\n2\n", "p.json": "{}"}
        texts |= {"g.properties": "", "parts/1.tsv": "1\t2\n"}
        for name, text in texts.items():
            self.write(name, text)
        os.symlink("a.mtx", "soft.mtx")
        os.link("parts/1.tsv", "hard.tsv")
        for words in (
            ["transpose", "a.mtx", "--output", "parts/../a.mtx"],
            ["info", "a.mtx", "--trace", "soft.mtx"],
            ["apsp", "soft.mtx", "--predecessors", "a.mtx"],
            ["spmv", "a.mtx", "--vector", "x.mtx", "--output", "x.mtx"],
            ["spgemm", "a.mtx", "a.mtx", "x.mtx", "--output", "x.mtx"],
            ["spgemm", "a.mtx", "a.mtx", "--mask", "x.mtx", "--output", "x.mtx"],
            ["plan", "bfs", "a.mtx", "--profile", "p.json", "--trace", "p.json"],
            ["mis", "g.e", "--output", "g.v"],
            ["mis", "g.e", "--output", "g.properties"],
            ["mis", "parts", "--output", "hard.tsv"],
            ["mis", "parts", "--output", "parts/new.tsv"],
            ["mis", "p*s/*.tsv", "--output", "parts/1.tsv"],
            ["mis", "p*s/*.tsv", "--output", "parts/new.tsv"],
        ):
            with self.subTest(words):
                self.assert_refused(*words, naming="would change the input")
        for line in "convert - --output a.mtx <a.mtx", "convert a.mtx --output - >>a.mtx":
            self.assertIn(b"would change the input", self.shell(f"skerry {line}", status=2).stderr)
        self.assertEqual({name: (self.folder / name).read_text() for name in texts}, texts)

    def test_an_output_may_lie_beside_the_parts(self):
        os.mkdir("parts")
        self.write("parts/1.tsv", "1\t2\n")
        for graph, name in ("parts", "parts/_set.tsv"), ("parts/[0-9].tsv", "parts/set.tsv"):
            self.launch("components", graph, "--output", name)
            self.assertEqual((self.folder / name).read_text(), "vertex\tcomponent\n1\t1\n2\t1\n")

    def test_no_two_outputs_are_the_same(self):
        os.symlink("new", "link")
        for first, second in ("new", "./new"), ("link", "new"), ("-", "-"), ("-", "/dev/stdout"):
            words = ["mis", "mesh:3x3", "--output", first, "--trace", second]
            self.assert_refused(*words, naming="the same file")
        words = ["study", "mesh:3x3", "--output", ".", "--trace", "profile.json"]
        self.assert_refused(*words, naming="study's own")


class Signals(OutputTest):
    def is_writing(self):
        with suppress(FileNotFoundError):
            return any(path.stat().st_size > 0 for path in self.folder.glob(".*.tmp"))
        return False

    def interrupt(self, number, *launcher):
        """Returns the exit status of a job that gets the signal while it writes."""
        words = ["env", "--default-signal", *launcher, os.environ["SKERRY"]]
        words += ["generate", "uniform:scale=17", "--threads", "1", "--output", "a.mtx.gz"]
        quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        with subprocess.Popen(words, **quiet) as job:
            while job.poll() is None and not self.is_writing():
                time.sleep(0.005)
            job.send_signal(number)
            return job.wait(timeout=120)

    def test_a_signal_leaves_just_the_earlier_output(self):
        output = self.write("a.mtx.gz", "earlier")
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            self.assertEqual(self.interrupt(number, "UCX_DEBUG_SIGNO=0"), -number)
            self.assertEqual((self.names(), output.read_text()), ({output.name}, "earlier"))

    def test_a_signal_to_the_launcher_leaves_no_temporary_file(self):
        # A launcher may take its time, so the job may finish.
        for number in signal.SIGINT, signal.SIGTERM:
            self.interrupt(number, os.environ["MPIEXEC"], "-n", "3")
            self.assertLessEqual(self.names(), {"a.mtx.gz"})

    def test_nohup_still_holds(self):
        self.assertEqual(self.interrupt(signal.SIGHUP, "nohup"), 0)
        self.assertEqual(self.names(), {"a.mtx.gz"})

    def test_a_limit_on_file_size_is_a_full_disk(self):
        self.shell("ulimit -f 20000; skerry generate uniform:scale=17 --output a.skb", status=3)
        self.assertEqual(self.names(), set())


class Vertices(OutputTest):
    def loops(self, *names):
        rows = "".join('"{0}"\t"{0}"\n'.format(name.replace('"', '""')) for name in names)
        return self.write("g.tsv", "source\ttarget\n" + rows)

    def personal(self, graph, text):
        """Where each vertex has just a loop, the ranks are the weights of the jumps."""
        words = ["--personalize", text, "--top", 99]
        top = self.report("pagerank", graph, *words, ranks=3)["result"]["top"]
        return {row["vertex"]: round(row["rank"], 4) for row in top if row["rank"] > 1e-4}

    def test_any_word_can_be_a_source_or_target(self):
        names = ["-h", "--json", "auto", "@a", "a=b, c", "--"]
        graph = self.loops(*names)
        for name in names:
            result = self.report("bfs", graph, "--source", name, "--target", name)["result"]
            self.assertEqual(result["route"], [name])

    def test_a_name_may_be_spelt_as_in_the_file(self):
        name = "New\N{NO-BREAK SPACE}York"
        result = self.report("bfs", self.loops(name), "--source", name, "--target", name)["result"]
        self.assertEqual(result["route"], ["New York"])

    def test_the_graph_says_where_a_personal_name_ends(self):
        graph = self.loops("Oban, Argyll", "Oban", "x=1", "-h", '"Tern"', "a,b=c,")
        for text, right in (
            ("Oban, Argyll", {"Oban, Argyll": 1}),
            ("Oban, Argyll=3,Oban", {"Oban, Argyll": 0.75, "Oban": 0.25}),
            ("x=1,-h", {"x=1": 0.5, "-h": 0.5}),
            ('x=1=3,"Tern"', {"x=1": 0.75, '"Tern"': 0.25}),
            ("a,b=c,,Oban", {"a,b=c,": 0.5, "Oban": 0.5}),
        ):
            self.assertEqual(self.personal(graph, text), right)
        for text, naming in ("Oban,Mull", "vertex 'Mull'"), ("Oban=x", "weight"), ("Oban,", "''"):
            self.assert_refused("pagerank", graph, "--personalize", text, naming=naming)

    def test_quotes_settle_two_readings(self):
        graph = self.loops("a", "b", "a,b", "a=2", '"a"')
        for text in "a,b", "a=2":
            self.assert_refused("pagerank", graph, "--personalize", text, naming="double quotes")
        for text, right in (
            ('"a","b"', {"a": 0.5, "b": 0.5}),
            ('"a,b"=3,"a=2"', {"a,b": 0.75, "a=2": 0.25}),
            ('"""a"""', {'"a"': 1}),
        ):
            self.assertEqual(self.personal(graph, text), right)

    def test_personal_ids_may_be_negative(self):
        graph = self.write("g.txt", "-5 -5\n3 3\n4 4\n")
        self.assertEqual(self.personal(graph, "-5=3,4"), {-5: 0.75, 4: 0.25})

    def test_the_report_survives_a_name_that_is_no_utf8(self):
        (self.folder / "g.tsv").write_bytes(b"source\ttarget\na\tb\x81\n")
        top = self.report("pagerank", "g.tsv", "--top", 1)["result"]["top"]
        self.assertRegex(top[0]["vertex"], "^b.$")
