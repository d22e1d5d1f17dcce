"""The examples, and an installed Skerry that has been moved."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
FERRIES = EXAMPLES / "ferries.tsv"
PROGRAMS = Path(os.environ["SKERRY"]).parent
DEVICE = "opencl" if os.environ["SKERRY_HAS_OPENCL"] else "cpu"


def run(*words, ranks=None, **how):
    launcher = [os.environ["MPIEXEC"], "-n", ranks] if ranks else []
    done = subprocess.run([str(word) for word in [*launcher, *words]], capture_output=True,
                          text=True, stdin=subprocess.DEVNULL, timeout=600, check=False, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class InScratch(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)


class Examples(InScratch):
    def test_a_search_of_the_ferries_gives_no_warning(self):
        done = subprocess.run([PROGRAMS / "skerry", "bfs", FERRIES, "--source", "Harbour"],
                              capture_output=True, text=True, timeout=600, check=True)
        self.assertIn("reached 7 of 9 vertices", done.stdout)
        self.assertNotIn("skerry: warning", done.stderr)

    def test_conjugate_gradients_need_fewer_iterations_than_without_a_preconditioner(self):
        lines = run(PROGRAMS / "conjugate_gradients", ranks=3).splitlines()
        # Far from the ends of the rod, the first is 1 / sqrt(1 + 4 × 10).
        self.assertIn("heat 0.156174 at", lines[0])
        self.assertLess(int(lines[0].split()[-2]), 45)

    def test_the_widest_path_takes_a_detour(self):
        text = run(PROGRAMS / "widest_paths", FERRIES, "Harbour", "Gannet", DEVICE, ranks=2)
        self.assertRegex(text, "^250 wide")

    def test_markov_clustering_parts_two_cliques_that_one_edge_joins(self):
        pairs = [(a + k, b + k) for k in (0, 5) for a in range(5) for b in range(a)] + [(4, 5)]
        graph = self.folder / "cliques.tsv"
        graph.write_text("".join(f"{a}\t{b}\n" for a, b in pairs))
        self.assertRegex(run(PROGRAMS / "markov_clustering", graph, DEVICE, ranks=2), "^2 clusters")

    def test_multigrid_needs_few_iterations_on_a_long_rod(self):
        rod = self.folder / "rod.mtx"
        rows = "".join(f"{i} {i} 2\n" + f"{i} {i - 1} -1\n" * (i > 1) for i in range(1, 2001))
        rod.write_text("%%MatrixMarket matrix coordinate real symmetric\n2000 2000 3999\n" + rows)
        words = run(PROGRAMS / "multigrid", rod, DEVICE, ranks=2).split()
        self.assertLess(float(words[1]), 1e-8)
        self.assertLess(int(words[3]), 40)  # Without it they are 1000.

    def test_a_search_on_the_operators_counts_its_levels(self):
        text = run(PROGRAMS / "levels", "mesh:3x2", "0", ranks=2)
        self.assertEqual([line.split()[0] for line in text.splitlines()], ["1", "2", "2", "1"])

    def test_closeness_adds_up_the_lanes(self):
        text = run(PROGRAMS / "closeness", FERRIES, ranks=4)
        self.assertEqual(text.splitlines(), ["Puffin 4.5", "Gannet 4.33", "Skua 4.17"])

    def test_closeness_says_when_it_samples(self):
        self.assertIn("a sample of 64 sources", run(PROGRAMS / "closeness", "mesh:9x9"))

    @unittest.skipUnless("SKERRY_HAS_COMBBLAS" in os.environ, "this build has no CombBLAS")
    def test_the_bridge_squares_a_ring(self):
        text = run(PROGRAMS / "combblas_bridge", ranks=4)
        self.assertIn("3000 entries, which add up to 4000", text)

    def test_the_slurm_script_tunes_and_then_runs_graph500(self):
        # Tuning takes many seconds, so this srun gives a stored profile.
        profile = Path(__file__).parents[1] / "autotune/version1.json"
        srun = self.folder / "srun"
        srun.write_text(f"""#!/bin/sh
            shift 2
            if [ "$2 $3" = "tune --output" ]; then exec cp "{profile}" "$4"; fi
            exec "$MPIEXEC" -n 2 "$@"\n""")
        srun.chmod(0o755)
        path = os.pathsep.join([str(self.folder), str(PROGRAMS), os.environ["PATH"]])
        env = {**os.environ, "PATH": path, "SLURM_JOB_ID": "7"}
        text = run(EXAMPLES / "graph500.slurm", 7, env=env, cwd=self.folder)
        self.assertIn("All 128 searches are valid", text)


class Package(InScratch):
    def test_outside_projects_build_against_a_moved_prefix(self):
        first, prefix = self.folder / "first", self.folder / "moved here"
        run("cmake", "--install", PROGRAMS.parent, "--prefix", first)
        first.rename(prefix)
        for script in prefix.rglob("*.cmake"):
            for path in first, EXAMPLES.parent, PROGRAMS.parent:
                self.assertNotIn(str(path), script.read_text())
        examples = prefix / "share/doc/skerry/examples"

        def built(source, target):
            build = self.folder / target
            run("cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
            run("cmake", "--build", build, "--target", target)
            return build / target

        text = run(built(examples, "bfs"), FERRIES, "Harbour", ranks=3)
        self.assertEqual(text, "reached 7 of 9 vertices, to depth 4\n")

        page = (EXAMPLES.parent / "docs/extending.md").read_text()
        snippets = re.findall("```cpp\n(.*?)```", page, re.DOTALL)
        (examples / "levels.cpp").write_text("".join(snippets))
        rows = run(built(examples, "levels"), "mesh:2x2", ranks=2).splitlines()
        self.assertEqual(rows, ["vertex\tcore", *(f"{vertex}\t2" for vertex in range(4))])

        (examples / "CMakeLists.txt").write_text("""
            cmake_minimum_required(VERSION 3.22)
            project(alone LANGUAGES CXX)
            set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)
            find_package(skerry 0.1 REQUIRED COMPONENTS node)
            add_executable(without_mpi without_mpi.cpp)
            target_link_libraries(without_mpi PRIVATE skerry::node)""")
        self.assertEqual(run(built(examples, "without_mpi"), DEVICE), "12 24 19\n")

        trace, page = self.folder / "trace.json", self.folder / "page.html"
        run(prefix / "bin/skerry", "bfs", FERRIES, "--source", "Tern", "--trace", trace)
        run(prefix / "bin/skerry-plot", trace, "--output", page)
        self.assertIn("<img", page.read_text())
