"""Launchers, file systems and devices that the test machine lacks, by their stand-ins."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from launch import CommandTest, stand_in

GRAPH = "kronecker:scale=7"
SIZE_VARIABLES = ["PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"]


class Launchers(CommandTest):
    def start_alone(self, **env):
        words = ["components", GRAPH, "--output", self.folder / "out.tsv"]
        return subprocess.run([os.environ["SKERRY"], *words], env={**os.environ, **env},
                              capture_output=True, text=True, timeout=120, check=False)

    def test_one_of_several_processes_that_mpi_has_not_joined_does_nothing(self):
        for variable in SIZE_VARIABLES:
            with self.subTest(variable):
                done = self.start_alone(**{variable: "4"})
                self.assertEqual(done.returncode, 2, done.stderr)
                self.assertIn("the launcher does not match the MPI", done.stderr)
                self.assertIn(f"{variable}=4", done.stderr)
                self.assertEqual(list(self.folder.iterdir()), [])

    def test_one_process_in_a_batch_script_or_a_step_of_one_runs(self):
        for env in [{"SLURM_NTASKS": "4"}, *({variable: "1"} for variable in SIZE_VARIABLES)]:
            with self.subTest(env):
                self.assertEqual(self.start_alone(**env).returncode, 0)

    def test_mpi_starts_only_under_a_launcher(self):
        broken = {"OMPI_MCA_pml": "none-such", "PMIX_MCA_gds": "hash", "UCX_TLS": "none-such"}
        self.assertEqual(self.start_alone(**broken).returncode, 0)

    def test_the_right_launcher_may_run_within_a_wider_step(self):
        for ranks in 1, 2:
            self.launch("components", GRAPH, ranks=ranks, env={"SLURM_STEP_NUM_TASKS": "4"})


class FileSystems(CommandTest):
    def on(self, disk):
        return {"ranks": 3, "preload": stand_in("cluster_disk"), "env": {"CLUSTER_DISK": disk}}

    def assert_written_whole(self, disk, *words, name):
        right, found = self.folder / f"right-{name}", self.folder / name
        self.launch(*words, "--output", right, ranks=3)
        self.launch(*words, "--output", found, **self.on(disk))
        self.assertEqual(found.read_bytes(), right.read_bytes())

    def test_nodes_keep_their_neighbours_bytes_on_nfs_with_locks_or_without(self):
        for disk in "nfs", "lockless":
            with self.subTest(disk):
                self.assert_written_whole(disk, "components", GRAPH, name="table.tsv")
                self.assert_written_whole(disk, "convert", GRAPH, name="graph.skb")
                self.assert_written_whole(disk, "apsp", GRAPH, "--variant", "sssp", "--threads", 2,
                                          name="distances.npy")

    def test_a_parallel_file_system_is_written_without_locks(self):
        self.assert_written_whole("lustre", "components", GRAPH, name="table.tsv")


@unittest.skipUnless(os.environ["SKERRY_HAS_OPENCL"], "this build has no OpenCL")
class Devices(CommandTest):
    def without(self, features):
        return {"preload": stand_in("integrated_gpu"), "env": {"GPU_LACKS": features}}

    def test_paths_runs_without_double_precision_and_says_where(self):
        words = ["paths", "mesh:4x4", "--source", 0, "--target", 15, "-k", 3, "--check"]
        right = self.report(*words)["result"]["lengths"]
        for feature, device in ("fp64", "gpu"), ("int64_base_atomics", "hybrid"), ("fp64", "auto"):
            with self.subTest(feature=feature, device=device):
                report = self.report(*words, "--device", device, ranks=2, **self.without(feature))
                self.assertEqual(report["result"]["lengths"], right)
                self.assertEqual(report["plan"]["device"], "cpu")
        done = self.launch(*words, "--device", "gpu", **self.without("fp64"))
        self.assertIn("paths runs on the CPU", done.stderr)

    def test_ranks_that_each_see_another_gpu_do_not_take_it_to_be_shared(self):
        words = ["plan", "bfs", "--vertices", "1e6", "--edges", "1e7", "--cores-per-node", 2]
        for env, devices in ({}, {"cpu"}), ({"GPU_PER_TASK": "1"}, {"cpu", "opencl"}):
            report = self.report(*words, ranks=2, preload=stand_in("integrated_gpu"), env=env)
            candidates = report["result"]["candidates"]
            self.assertEqual({c["device"] for c in candidates if c["ranks"] == 2}, devices)

    def test_a_solve_goes_by_levels_without_device_scope(self):
        words = ["sptrsv", "mesh:9x8x7", "--triangle", "lower", "--device", "gpu", "--check"]
        for named in [], ["--variant", "sync-free"]:
            done = self.launch(*words, *named, **self.without("device_scope"))
            self.assertIn("\nlevel in ", done.stdout)
            self.assertEqual("device scope" in done.stderr, bool(named))

    def test_a_team_of_groups_and_its_twin_search_alike(self):
        for command in "bfs", "sssp":
            words = [command, "kronecker:scale=11,tail=3x40", "--source", 2100, "--check"]
            right = self.report(*words, "--device", "cpu")["result"]["reached"]
            self.assertGreater(right, 1000)
            for lacking in "", "device_scope":
                with self.subTest(command=command, lacking=lacking):
                    report = self.report(*words, "--device", "gpu", **self.without(lacking))
                    self.assertEqual(report["result"]["reached"], right)

    def options_built(self, words, lacking):
        records = Path(tempfile.mkdtemp(dir=self.folder))
        self.launch(*words, "--device", "gpu", "--check",
                    preload=f"{stand_in('integrated_gpu')} {stand_in('kernel_recorder')}",
                    env={"GPU_LACKS": lacking, "KERNEL_RECORDS": str(records)})
        return [program.read_text().partition("\n")[0] for program in records.glob("*.cl")]

    def test_groups_wait_for_each_other_only_in_a_language_with_device_scope(self):
        solve = ["sptrsv", "mesh:9x8x7", "--triangle", "lower", "--variant", "sync-free"]
        for words in solve, ["color", GRAPH], ["mis", GRAPH], ["bfs", "mesh:9x8", "--source", 0]:
            with self.subTest(words[0]):
                [waiting] = [line for line in self.options_built(words, "") if "WAITS" in line]
                self.assertRegex(waiting, "-DWAITS=1 -cl-std=CL[23]")
                [twin] = [line for line in self.options_built(words, "device_scope")
                          if "WAITS" in line]
                self.assertIn("-DWAITS=0", twin)
