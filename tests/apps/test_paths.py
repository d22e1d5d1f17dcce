"""The commands `apsp` and `paths`, and the routes of `--target`."""

import array
import ast
import math

from launch import CommandTest


def load(path):
    """A NumPy file's rows."""
    data = path.read_bytes()
    start = 10 + int.from_bytes(data[8:10], "little")
    header = ast.literal_eval(data[10:start].decode())
    values = array.array({"f8": "d", "f4": "f", "i4": "i"}[header["descr"][1:]], data[start:])
    rows, columns = header["shape"]
    assert data.startswith(b"\x93NUMPY\x01\x00") and len(values) == rows * columns
    return [values[row * columns:(row + 1) * columns].tolist() for row in range(rows)]


class Paths(CommandTest):
    def setUp(self):
        super().setUp()
        self.graph = self.write("g.tsv", "ann bo 2\nbo cy 0\nann cy 4\n")
        self.out = self.folder / "out.npy"

    def test_every_variant_writes_distances_and_predecessors(self):
        routes = self.folder / "routes.npy"
        for variant in ["sssp", "floyd-warshall", "min-plus", "recursive"]:
            words = ["--output", self.out, "--predecessors", routes, "--variant", variant]
            result = self.report("apsp", self.graph, *words, "--check", ranks=2)["result"]
            self.assertEqual((result["diameter"], result["pairs"]), (2, 3))
            self.assertEqual(load(self.out), [[0, 2, 2], [math.inf, 0, 0], [math.inf, math.inf, 0]])
            self.assertEqual(load(routes), [[0, 0, 1], [-1, 1, 1], [-1, -1, 2]])

    def test_a_result_beyond_the_memory_is_streamed_or_refused(self):
        line = self.write("line.tsv", "".join(f"{i} {i + 1}\n" for i in range(5999)))
        words = ["apsp", line, "--memory", "80M", "--precision", "single"]
        self.assertTrue(self.report(*words, "--output", self.out)["result"]["streamed"])
        with self.out.open("rb") as file:
            file.seek(128 + 4 * 6000 * 5997)
            row = array.array("f", file.read(4 * 6000))
        self.assertEqual(row[-4:].tolist(), [math.inf, 0, 1, 2])
        self.assert_refused(*words, naming="result of 137.3 MiB", status=3, ranks=1)

    def test_a_result_beyond_the_disk_is_refused_at_once(self):
        banner = "%%MatrixMarket matrix coordinate pattern general"
        huge = self.write("huge.mtx", f"{banner}\n900000000 900000000 0\n")
        self.assert_refused("apsp", huge, "--output", self.out, naming="not enough disk", status=3)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"g.tsv", "huge.mtx"})

    def test_paths_come_shortest_first_and_may_be_fewer(self):
        table = self.folder / "paths.tsv"
        words = ["paths", self.graph, "-k", 5, "--check", "--output", table]
        report = self.report(*words, "--source", "ann", "--target", "cy", ranks=2)
        self.assertEqual(report["result"]["lengths"], [2, 4])
        self.assertEqual(table.read_text(), "length\tpath\n2\tann\tbo\tcy\n4\tann\tcy\n")
        report = self.report(*words, "--source", "cy", "--target", "ann")
        self.assertEqual(report["result"]["lengths"], [])

    def test_paths_run_on_one_rank_unless_they_get_a_grid(self):
        words = ["paths", self.graph, "-k", 2, "--check", "--source", "ann", "--target"]
        for more, grid in ([], [1, 1]), (["--grid", "3x1"], [3, 1]):
            report = self.report(*words, "cy", *more, ranks=3)
            self.assertEqual((report["plan"]["grid"], report["result"]["lengths"]), (grid, [2, 4]))
        self.assert_refused(*words, "di", naming="di")

    def test_a_target_gets_its_route(self):
        ends = ["--source", "ann", "--target", "cy"]
        result = self.report("sssp", self.graph, *ends, ranks=3)["result"]
        self.assertEqual((result["route"], result["distance"]), (["ann", "bo", "cy"], 2))
        self.assertIn("route: ann cy\n", self.launch("bfs", self.graph, *ends, ranks=2).stdout)
        done = self.launch("bfs", self.graph, "--source", "cy", "--target", "bo")
        self.assertIn("no route leads to bo", done.stdout)
        self.assert_refused("sssp", self.graph, "--source", "ann", "--target", "di", naming="di")
