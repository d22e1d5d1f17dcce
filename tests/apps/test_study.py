"""The command `study`."""

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote

from launch import CommandTest, stand_in

PROFILE = Path(__file__).parent.parent / "autotune/version1.json"
VERSION_1 = Path(__file__).parent / "study_version1.csv"
RING = "1 2\n2 3\n3 1\n"
QUICK = ["--devices", "cpu", "--kernels", "transpose", "--profile", PROFILE, "--repeat", 1]


def keys_of(rows):
    return sorted((row["input"], row["kernel"], row["device"], row["variant"]) for row in rows)


class Study(CommandTest):
    def setUp(self):
        super().setUp()
        self.output = self.folder / "out/study"
        self.table = self.output / "study.csv"
        # So that inputs can have names without a folder.
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)

    def study(self, *words, **how):
        return self.launch("study", *words, "--output", self.output, **how)

    def rows(self):
        with self.table.open(newline="") as file:
            return list(csv.DictReader(file))

    def store(self, data):
        self.output.mkdir(parents=True, exist_ok=True)
        self.table.write_bytes(data)

    def test_a_hybrid_that_stays_on_the_cpu_wins_for_the_cpu(self):
        self.store(
            b"input,kernel,device,variant,status,seconds,note,version\n"
            b"a,bfs,hybrid,x,ok,0.1,stayed on the CPU,1\n"
        )
        words = ["mesh:6x5", "--kernels", "spmv", "--devices", "hybrid", "--variant", "csr"]
        result = json.loads(self.study(*words, "--profile", PROFILE, "--json").stdout)["result"]
        self.assertEqual(result["kernels"]["bfs"]["wins"], {"cpu": 1})

    def test_every_kernel_runs_in_each_variant_on_each_device(self):
        result = json.loads(self.study("mesh:6x5", "--repeat", 1, "--json").stdout)["result"]
        rows = self.rows()
        self.assertEqual({row["status"] for row in rows}, {"ok"})
        self.assertEqual((result["ok"], result["choices"]), (len(rows), 14))

        def variants(kernel, *devices):
            return {r["variant"] for r in rows if r["kernel"] == kernel and r["device"] in devices}

        device = ("opencl", "gpu")
        self.assertEqual(len(variants("spmv", "cpu")), 8)
        self.assertEqual(variants("spmv", *device) - variants("spmv", "cpu"), {"csr-adaptive"})
        self.assertEqual(variants("pagerank", *device), {"power"})
        self.assertEqual(len(variants("bfs", "hybrid")), 3)
        self.assertEqual(variants("sptrsv", "hybrid"), set())

        of = {r["kernel"]: r for r in rows if r["device"] == "cpu"}
        entries = 30 + 2 * (5 * 5 + 6 * 4)
        self.assertEqual(int(of["color"]["entries"]), entries)
        self.assertAlmostEqual(float(of["transpose"]["entries_per_column"]), entries / 30, 4)
        self.assertEqual(float(of["sptrsv"]["parallelism"]), 30 / (6 + 5 - 1))
        terms, cells = 4 * 3**2 + 14 * 4**2 + 12 * 5**2, entries + 2 * (4 * 5 + 6 * 3) + 4 * 5 * 4
        self.assertAlmostEqual(float(of["spgemm"]["compression_rate"]), terms / cells, 4)

        def total(row, rate):
            return float(row[rate]) * 1e9 * float(row["seconds"])

        self.assertAlmostEqual(total(of["spmv"], "gb_per_second"), 12 * entries + 20 * 30, 1)
        self.assertAlmostEqual(total(of["bfs"], "gteps"), (entries - 30) / 2, 1)
        bandwidth = json.loads((self.output / "profile.json").read_text())["cpu"]["bandwidth"][-1][
            1
        ]
        share = float(of["spmv"]["gb_per_second"]) * 1e9 / bandwidth
        self.assertAlmostEqual(float(of["spmv"]["bandwidth_share"]) / share, 1, 4)

    def test_on_a_grid_what_fails_is_noted_and_the_rest_goes_on(self):
        Path("in/deep").mkdir(parents=True)
        self.write("in/a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 x\n")
        self.write("in/deep/ring.txt", RING)
        self.write("in/.hidden", "no input")
        inputs = ["in", "absent", "random:rows=9,columns=5,density=0.5", "mesh:9x9", "./in/a.mtx"]
        words = ["--devices", "cpu", "--profile", PROFILE, "--repeat", 1, "--max-terms", 100]
        done = self.study(*inputs, *words, "--grid", "2x2", ranks=4)
        self.assertEqual(done.stderr.count("[5/5] mesh:9x9"), 1, done.stderr)
        self.assertEqual(done.stderr.count("in/a.mtx, line 3"), 1, done.stderr)

        def having(status):
            return {(r["input"], r["kernel"]) for r in self.rows() if r["status"] == status}

        self.assertEqual(having("failed"), {("in/a.mtx", ""), ("absent", "")})
        self.assertLessEqual({("mesh:9x9", "spgemm"), (inputs[2], "bfs")}, having("skipped"))
        self.assertEqual(len(having("ok")), 14 + 2 + 13)
        self.assertEqual({row["grid"] for row in self.rows()}, {"2x2", ""})

    def test_a_wrong_answer_gets_no_time_and_gives_status_1(self):
        words = ["mesh:9x9", "--kernels", "bfs", "--device", "cpu", "--profile", PROFILE]
        self.study(*words, ranks=2, status=1, preload=stand_in("faulty_network"))
        self.assertEqual({(row["status"], row["seconds"]) for row in self.rows()}, {("wrong", "")})
        self.study(*words, "--retry", "--variant", "lockstep", ranks=2, status=1)
        self.assertEqual([row["status"] for row in self.rows()], ["wrong", "wrong", "ok"])
        self.study(*words, "--retry", ranks=2)
        self.assertEqual([row["status"] for row in self.rows()], ["ok"] * 3)

    def test_it_resumes_wherever_the_file_was_cut(self):
        inputs = ["mesh:3x3", "uniform:scale=3,degree=2"]
        self.study(*inputs, *QUICK)
        whole, keys = self.table.read_bytes(), keys_of(self.rows())
        in_quotes = whole.rindex(b"degree=2")
        for length in (9, whole.index(b"\n") + 20, in_quotes, len(whole) - 2, len(whole) - 1):
            with self.subTest(length):
                self.store(whole[:length])
                self.study(*inputs, *QUICK)
                self.assertEqual(keys_of(self.rows()), keys)
                kept = whole[: whole.rfind(b"\n", 0, length + 1) + 1]
                self.assertTrue(self.table.read_bytes().startswith(kept))

    def test_a_run_that_ends_the_process_twice_is_passed_over(self):
        words = ["mesh:9x9", "--kernels", "bfs,spmv", "--device", "cpu", "--profile", PROFILE]
        faulty, crashes = stand_in("faulty_network"), {"FAULTY_NETWORK_CRASHES": "1"}
        command = [os.environ["MPIEXEC"], "-n", "2", "env", f"LD_PRELOAD={faulty}"]
        command += [os.environ["SKERRY"], "study", *words, "--output", self.output]
        for _ in range(2):
            env = {**os.environ, **crashes}
            done = subprocess.run(command, env=env, input=b"", capture_output=True, timeout=120)
            self.assertNotEqual(done.returncode, 0)
            self.assertEqual(self.rows(), [])
        done = self.study(*words, ranks=2, preload=faulty, env=crashes)
        self.assertIn("mesh:9x9: the process ended twice while running bfs", done.stderr)
        outcomes = [(row["kernel"], row["status"]) for row in self.rows()]
        self.assertEqual(outcomes, [("bfs", "failed")] + [("spmv", "ok")] * 8)

    def test_names_are_no_formulas_and_are_found_again(self):
        names = ["=1+1", "+a", "-b", "@c", " =d", "e;=f", 'g",\n=h', "%41", "'i"]
        for name in names:
            self.write(name, RING)
        self.write("=bad", "1 2\n=x\n")
        self.study(".", *QUICK)
        self.assertEqual(
            {unquote(row["input"]) for row in self.rows()}, {*names, "=bad"}
        )
        text = self.table.read_text()
        self.assertNotRegex(text, r'(?m)(^|[,;\t])[" ]*[=+@-]')
        self.assertIn("10 of 10 inputs are done", self.study(".", *QUICK).stderr)
        self.assertEqual(self.table.read_text(), text)

    def test_rows_of_another_file_or_other_options_are_not_taken_up(self):
        self.write("ring", RING)
        self.study("ring", *QUICK)
        words = ["study", "ring", *QUICK, "--output", self.output]
        self.assert_refused(*words, "--undirected", naming="use another folder")
        self.write("ring", RING + "3 4\n")
        self.assert_refused(*words, naming="use another folder")

    def test_version_1_resumes(self):
        self.store(VERSION_1.read_bytes())
        before = self.rows()
        self.study("mesh:8x8", "=<b>$x$.txt", "absent.mtx", "mesh:3x3", *QUICK)
        after = self.rows()
        self.assertEqual([{key: row[key] for key in before[0]} for row in after[:-2]], before)
        self.assertEqual([row["input"] for row in after[-2:]], ["mesh:3x3"] * 2)

    def test_a_spreadsheets_copy_resumes_and_keeps_the_users_column(self):
        self.store(VERSION_1.read_bytes())
        before = self.rows()
        with self.table.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, ["Mine", *before[0]], delimiter=";")
            writer.writeheader()
            for row in before:
                seconds = row["seconds"].replace(".", ",")
                writer.writerow({**row, "seconds": seconds, "Mine": "two\nlines"})
        self.assertIn("1 of 1 inputs are done", self.study("mesh:8x8", *QUICK).stderr)
        self.assertEqual(self.rows(), [{**row, "Mine": "two\nlines"} for row in before])

    def test_a_file_that_it_cannot_take_up_is_left_alone(self):
        header, row, *_ = VERSION_1.read_bytes().splitlines(keepends=True)
        for data, naming in (
            (b"name,price\nfig,3\n", "is no study"),
            (header + row[:-2] + b"2\n", "study.csv:2: the row is of a later version"),
            (header + row[:30] + b"\n" + row, "study.csv:2: the row is not whole"),
        ):
            with self.subTest(naming):
                self.store(data)
                self.assert_refused("study", "mesh:3x3", "--output", self.output, naming=naming)
                self.assertEqual(self.table.read_bytes(), data)

    def test_bad_usage(self):
        Path("empty").mkdir()
        shutil.copy(PROFILE, "file")
        for words, naming in (
            (["mesh:3x3"], "--output is missing"),
            (["--output", "x"], "give some INPUT"),
            (["empty", "--output", "x"], "holds no files"),
            (["mesh:3x3", "--output", "file"], "cannot use the folder"),
            (["mesh:3x3", "--output", "x", "--kernels", "bfs,mis"], "no kernel 'mis'"),
            (["mesh:3x3", "--output", "x", *QUICK, "--variant", "csr"], "such a variant"),
        ):
            with self.subTest(words):
                self.assert_refused("study", *words, naming=naming)
        self.assertIn("nothing could be studied", self.study("absent", *QUICK, status=2).stderr)
