"""The commands bfs and graph500, as a user runs them."""

import json
import os
import pty
import subprocess
import time

from launch import CommandTest, stand_in

FORK = "%%MatrixMarket matrix coordinate pattern general\n5 5 4\n1 2\n1 3\n3 4\n2 4\n"
QUARTILES = ["min", "firstquartile", "median", "thirdquartile", "max"]
STATISTICS = [*QUARTILES, "mean", "stddev"]
NO_OPENCL = {"OCL_ICD_VENDORS": os.devnull, "OCL_ICD_FILENAMES": ""}


class Bfs(CommandTest):
    def test_writes_levels_and_parents_in_the_input_ids(self):
        output = self.folder / "levels.tsv"
        words = ["--source", 1, "--grid", "2x3", "--variant", "top-down", "--output", output]
        report = self.report("bfs", self.write("fork.mtx", FORK), *words, "--check", ranks=6)
        self.assertEqual(
            output.read_text(),
            "vertex\tlevel\tparent\n1\t0\t1\n2\t1\t1\n3\t1\t1\n4\t2\t2\n5\t-1\t-1\n",
        )
        self.assertEqual((report["result"]["reached"], report["result"]["depth"]), (4, 2))
        self.assertEqual((report["plan"]["grid"], report["plan"]["variant"]), ([2, 3], "top-down"))

    def test_undirected_follows_edges_backwards(self):
        edges = self.write("edges.txt", "5000000000 7\n7 12\n")
        self.assertEqual(self.report("bfs", edges, "--source", 12)["result"]["reached"], 1)
        report = self.report("bfs", edges, "--source", 12, "--undirected", "--repeat", 3)
        self.assertEqual(report["result"]["reached"], 3)

    def test_trace_has_each_level_of_each_rank(self):
        trace = self.folder / "trace.json"
        words = ["bfs", "mesh:5x4", "--source", 0, "--grid", "2x2", "--trace", trace]
        self.launch(*words, "--variant", "top-down", ranks=4)
        events = [e for e in json.loads(trace.read_text())["traceEvents"] if e["ph"] == "X"]
        seen = {(e["pid"], e["cat"], e["args"]["step"]) for e in events if "args" in e}
        for rank in range(4):
            for level in range(8):
                self.assertIn((rank, "compute", level), seen)
                self.assertIn((rank, "communication", level), seen)

    def test_a_trace_keeps_within_the_memory(self):
        trace = self.folder / "trace.json"
        done = self.launch("bfs", "mesh:200000x1", "--source", 0, "--device", "cpu", "--memory",
                           "64M", "--trace", trace)
        self.assertIn("the trace lacks its last", done.stderr)
        events = json.loads(trace.read_text())["traceEvents"]
        self.assertLess(len(events), 140_000)
        self.assertIn("run", [event["name"] for event in events])

    def test_bad_input_is_refused_on_every_rank(self):
        fork = self.write("fork.mtx", FORK)
        for words, naming in [
            ([fork, "--source", 1, "--grid", "2x3"], "2x3 needs 6 ranks"),
            ([fork, "--source", 6], "6"),
            ([fork], "--source is missing"),
            ([self.folder / "absent.mtx", "--source", 1], "absent.mtx"),
            ([fork, "--source", 1, "--variant", "sideways"], "sideways"),
            ([fork, "--source", 1, "--sauce"], "--sauce"),
            (["random:rows=3,columns=4,density=1", "--source", 0], "square"),
        ]:
            with self.subTest(naming):
                self.assert_refused("bfs", *words, naming=naming)

    def test_a_missing_gpu_is_an_error_and_no_fallback(self):
        words = ["bfs", "mesh:4x4", "--source", 0, "--device", "gpu"]
        self.assert_refused(*words, naming="OpenCL", status=3, env=NO_OPENCL)

    def test_a_failed_check_gives_status_1_and_no_output(self):
        output = self.folder / "levels.tsv"
        words = ["bfs", "mesh:9x9", "--source", 0, "--check", "--output", output]
        done = self.launch(*words, ranks=2, status=1, preload=stand_in("faulty_network"))
        self.assertIn("is not reached", done.stderr)
        self.assertFalse(output.exists())


class Graph500(CommandTest):
    def test_report_has_the_lines_of_the_reference(self):
        lines = self.launch("graph500", "--scale", 8, ranks=2).stdout.split("\n\n")[0].splitlines()
        names = ["SCALE", "edgefactor", "NBFS", "graph_generation", "num_mpi_processes"]
        names += ["construction_time"]
        names += [f"bfs  {s}_time" for s in STATISTICS] + [f"{s}_nedge" for s in STATISTICS]
        names += [f"bfs  {s}_TEPS" for s in [*QUARTILES, "harmonic_mean", "harmonic_stddev"]]
        names += [f"bfs  {s}_validate" for s in STATISTICS]
        names += ["implementation", "num_nodes", "threads_per_process", "binding", "mpi_library"]
        self.assertEqual([line.split(":")[0] for line in lines], names)
        self.assertEqual([line[32:] for line in lines[:3]], ["8", "16", "64"])
        self.assertRegex(lines[25], r"^bfs  harmonic_mean_TEPS:     !  \d")

    def test_says_when_a_root_lies_in_a_small_component(self):
        words = ["graph500", "--scale", 9, "--edgefactor", 1]
        bfs = self.report(*words)["result"]["bfs"]
        strays = 64 - bfs["largest_component"]["searches"]
        self.assertGreater(strays, 0)
        self.assertIn(f"{strays} of the roots lay outside", self.launch(*words).stdout)

    def test_an_invalid_tree_gives_status_1(self):
        words = ["graph500", "--scale", 10, "--json"]
        done = self.launch(*words, ranks=2, status=1, preload=stand_in("faulty_network"))
        self.assertIn("breaks rule 4", done.stderr)
        self.assertFalse(json.loads(done.stdout)["result"]["bfs"]["validated"])

    def test_a_scale_that_cannot_fit_is_refused(self):
        self.assert_refused("graph500", "--scale", 44, naming="scale 44 needs", status=3)
        self.assert_refused("graph500", "--scale", 20, "--memory", "9M", naming="MiB", status=3)
        self.assert_refused("graph500", "--scale", 49, naming="--scale")

    def test_progress_shows_on_a_terminal(self):
        # A run that would take hours, stopped at its first line of progress.
        screen, terminal = pty.openpty()
        command = [os.environ["SKERRY"], "bfs", "mesh:400x400", "--source", "0"]
        command += ["--repeat", "1000000"]
        with subprocess.Popen(command, stderr=terminal) as job:
            os.close(terminal)
            shown = b""
            while b"%" not in shown:
                shown += os.read(screen, 100)
            job.kill()
        os.close(screen)
        self.assertRegex(shown, rb"\r.*[a-z] \d+%")


class Frame(CommandTest):
    def test_devices_lists_each_node_once(self):
        (node,) = self.report("devices", ranks=2, env=NO_OPENCL)["result"]["nodes"]
        self.assertEqual((node["ranks"], node["opencl"]), (2, []))
        self.assertGreater(node["cpu"]["processors"], 0)

    def test_the_parts_of_the_time_add_up_to_the_total(self):
        for words in [["bfs", "mesh:40x40", "--source", 0, "--repeat", 3, "--check"],
                      ["graph500", "--scale", 6], ["spmv", "mesh:9x9", "--runs", "1e4"]]:
            with self.subTest(words[0]):
                before = time.monotonic()
                seconds = self.report(*words, ranks=2)["seconds"]
                total = seconds.pop("total")
                self.assertLess(total, time.monotonic() - before)
                self.assertAlmostEqual(sum(seconds.values()), total)
                self.assertGreaterEqual(min(seconds.values()), 0)

    def test_help_is_printed_once(self):
        self.assertEqual(self.launch("--help", ranks=2).stdout.count("  graph500"), 1)
        self.assertIn("lockstep", self.launch("bfs", "--help").stdout)
        self.assert_refused("dfs", naming="no command 'dfs'")
