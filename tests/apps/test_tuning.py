"""The commands `tune` and `plan`."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

from launch import CommandTest

PROFILE = Path(__file__).parent.parent / "autotune/version1.json"


class Tuning(CommandTest):
    def test_two_jobs_tuning_at_once_leave_one_whole_profile(self):
        cache = {"XDG_CACHE_HOME": str(self.folder)}
        command = [os.environ["SKERRY"], "tune", "--json", "--memory", "64M"]
        jobs = [
            subprocess.Popen(command, stdout=subprocess.PIPE, env={**os.environ, **cache})
            for _ in range(2)
        ]
        results = [json.loads(job.communicate(timeout=120)[0])["result"] for job in jobs]
        (file,) = (self.folder / "skerry").iterdir()
        self.assertEqual([result["file"] for result in results], [str(file)] * 2)
        self.assertIn(json.loads(file.read_text()), [result["profile"] for result in results])

        words = ["plan", "bfs", "mesh:9x9"]
        self.assertTrue(self.report(*words, env=cache)["result"]["profile_measured"])
        self.assertFalse(self.report(*words, env=cache, ranks=2)["result"]["profile_measured"])
        stray = file.with_name("profile-00000000-1n-1r.json")
        stray.write_text("{")
        self.assertNotIn("damaged", self.launch("bfs", "mesh:9x9", "--source", 0, env=cache).stderr)
        stray.unlink()
        file.write_text("{")
        done = self.launch("bfs", "mesh:9x9", "--source", 0, env=cache)
        self.assertEqual(done.stderr.count(f"warning: {file}: it is damaged"), 1, done.stderr)

    def test_measure_runs_the_candidates_of_the_present_job(self):
        words = ["plan", "bfs", "kronecker:scale=8", "--measure", "--cores-per-node", 4]
        candidates = self.report(*words, "--repeat", 2, ranks=4)["result"]["candidates"]
        times = [candidate["predicted_seconds"] for candidate in candidates]
        self.assertEqual(times, sorted(times))
        self.assertEqual(
            {(*c["grid"], "measured_seconds" in c) for c in candidates},
            {(1, 1, False), (2, 1, False), (1, 2, False), (4, 1, True), (2, 2, True), (1, 4, True)},
        )

    def test_another_machines_profile_is_used_for_what_runs_here(self):
        words = ["bfs", "mesh:20x20", "--profile", PROFILE]
        self.assertIn("other hardware", self.launch(*words, "--source", 0).stderr)
        result = self.report("plan", *words, "--measure", "--repeat", 1)["result"]
        self.assertTrue(any("measured_seconds" in c for c in result["candidates"]))

        words += ["--device", "gpu", "--threads", 2, "--device-memory", "1G", "--grid", "4x2"]
        srun = self.report("plan", *words)["result"]["srun"]
        self.assertIn("--nodes 2 --ntasks 8 --ntasks-per-node 4 --cpus-per-task 2", srun)
        self.assertIn("--gpus-per-node 1 skerry", srun)
        self.assertIn("--device-memory 1G", srun)

    def test_the_line_to_paste_runs_the_best_plan(self):
        graph = self.write("it's a graph.csv", "a,b\nFar Stack,Near Stack\n")
        words = ["plan", "bfs", graph, "--columns", "a,b", "--undirected", "--cores-per-node", 1]
        result = self.report(*words, "--nodes", 3)["result"]
        launcher, _, command = result["mpirun"].partition(" skerry ")
        self.assertEqual(launcher, "mpirun -np 3 --map-by ppr:1:node:PE=1")
        for other in "srun", "mpich", "intel_mpi":
            self.assertEqual(result[other].partition(" skerry ")[2], command)
        report = self.report(*shlex.split(command), ranks=3)
        self.assertEqual(report["result"]["reached"], 2)
        for setting in ("grid", "threads", "device", "variant", "order"):
            self.assertEqual(report["plan"][setting], result["candidates"][0][setting])

    def test_the_line_to_paste_keeps_how_a_hybrid_is_to_share(self):
        for kernel, setting in ("spmv", "--cpu-share 0.25"), ("bfs", "--turn-length 2"):
            words = ["plan", kernel, "mesh:9x9", "--profile", PROFILE, *setting.split()]
            self.assertIn(setting, self.report(*words)["result"]["mpirun"])

    def test_a_large_cluster_from_sizes_alone(self):
        words = ["plan", "bfs", "--vertices", "2^34", "--edges", "3e11", "--profile", PROFILE]
        words += ["--nodes", 512, "--cores-per-node", 8]
        self.assertIn("This extrapolates", self.launch(*words).stdout)
        candidates = self.report(*words)["result"]["candidates"]
        self.assertEqual({c["ranks"] for c in candidates}, {512, 1024, 2048, 4096})
        self.assertLess(max(c["memory_bytes"] * c["ranks_per_node"] for c in candidates), 2**36)
        self.assertNotIn(1, [side for c in candidates for side in c["grid"]])

    def test_a_described_cluster_with_gpus_that_are_not_here(self):
        words = ["plan", "graph500", "--scale", 34, "--nodes", 512, "--cores-per-node", 64]
        result = self.report(*words, "--node-memory", "256G", "--gpus-per-node", 4)["result"]
        self.assertEqual({c["variant"] for c in result["candidates"]}, {"direction-optimizing"})
        on_gpus = {c["ranks_per_node"] for c in result["candidates"] if c["device"] == "opencl"}
        self.assertEqual(on_gpus, {1, 2, 4})
        self.assertNotIn("--node-memory", " ".join(result["assumptions"]))

        text = self.launch(*words[:3], 24, *words[4:], "--device", "gpu").stdout
        for said in "It fits on 512 nodes", "free on this node (--node-memory)", "1 GPU on each":
            self.assertIn(said, text)

    def test_it_names_the_nodes_that_a_job_would_fit(self):
        words = ["plan", "graph500", "--scale", 30, "--cores-per-node", 4, "--node-memory", "64G"]
        nodes = int(re.search(r"fits on --nodes (\d+)", self.launch(*words, status=3).stderr)[1])
        self.launch(*words, "--nodes", nodes)
        self.launch(*words, "--nodes", nodes // 2, status=3)

    def test_a_cached_profile_of_more_ranks_serves_a_plan(self):
        cache = {"XDG_CACHE_HOME": str(self.folder)}
        self.launch("tune", "--memory", "64M", ranks=2, env=cache)
        result = self.report("plan", "graph500", "--scale", 16, "--nodes", 4, env=cache)["result"]
        self.assertIn("that 2 ranks measured", " ".join(result["assumptions"]))

    def test_the_lines_keep_to_sockets_and_tell_cores_from_hardware_threads(self):
        profile = json.loads(PROFILE.read_text())
        profile["machine"]["topology"].update(packages=2, cores=12, processors=24)
        words = ["plan", "bfs", "mesh:9x9", "--nodes", 1, "--device", "cpu"]
        words += ["--profile", self.write("profile", json.dumps(profile))]
        for cores, grid, mpirun, mpich, srun in (
            (12, "1x1", "ppr:1:node --bind-to none", "core:12", "12 --hint nomultithread"),
            (12, "3x1", "ppr:3:node --bind-to none", "core:4", "4 --hint nomultithread"),
            (12, "4x1", "ppr:4:node:PE=3", "core:3", "3 --hint nomultithread"),
            (24, "4x1", "PE=6 --use-hwthread-cpus", "hwthread:6", "6 --hint multithread"),
            (48, "4x1", "PE=12", "core:12", "12 --hint nomultithread"),
        ):
            result = self.report(*words, "--cores-per-node", cores, "--grid", grid)["result"]
            for key, flags in ("mpirun", mpirun), ("mpich", mpich), ("srun", srun):
                self.assertIn(f"{flags} skerry ", result[key])

    def test_bad_usage(self):
        sizes = ["--vertices", 100, "--edges", 1000]
        for words, naming in (
            (["plan", "spin", "mesh:3x3"], "no kernel 'spin'"),
            (["plan", "bfs"], "give an INPUT"),
            (["plan", "bfs", "--vertices", "many", "--edges", 1], "not 'many'"),
            (["plan", "bfs", "mesh:3x3", *sizes], "--vertices stands in"),
            (["plan", "bfs", *sizes, "--measure"], "--measure"),
            (["plan", "bfs", *sizes, "--cores-per-node", 4, "--grid", "7x1"], "--grid"),
            (["bfs", "mesh:3x3", "--source", 0, "--profile", self.write("p", "{}")], "no profile"),
            (["plan", "bfs", *sizes, "--undirected"], "needs an INPUT"),
            (["plan", "bfs", *sizes, "--repeat", 2], "needs --measure"),
            (["plan", "triangles", "mesh:3x3", "--order", "natural"], "degree order alone"),
            (["tune", "--output", self.folder / "no/profile"], "cannot write"),
        ):
            with self.subTest(words):
                self.assert_refused(*words, naming=naming)
        self.assert_refused("plan", "graph500", "--scale", 40, naming="no plan fits", status=3)
