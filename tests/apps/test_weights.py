"""Weights in PageRank, and --unweighted in every command."""

from launch import CommandTest

BANNER = "%%MatrixMarket matrix coordinate"


class Weights(CommandTest):
    def setUp(self):
        super().setUp()
        self.graph = self.write("g.tsv", "a b 4\na b 5\na c 1\nb a 1\nc a 1\n")
        self.out = self.folder / "out.tsv"

    def column_of(self, *words):
        self.launch(*words, "--check", "--output", self.out, ranks=2)
        rows = self.out.read_text().splitlines()[1:]
        return [round(float(row.split()[1]), 6) for row in rows]

    def test_repeated_edges_add_up_or_count_once(self):
        self.assertEqual(self.column_of("pagerank", self.graph), [0.486486, 0.422162, 0.091351])
        plain = self.column_of("pagerank", self.graph, "--unweighted")
        self.assertEqual(plain, [0.486486, 0.256757, 0.256757])

    def test_weights_that_are_no_strengths_are_refused_with_the_way_out(self):
        for name, text, finding in [
            ("negative.tsv", "a b 4\nb a -1\n", "from b to a has the weight -1"),
            ("skew.mtx", f"{BANNER} real skew-symmetric\n2 2 1\n2 1 3\n", "the weight -3"),
            ("complex.mtx", f"{BANNER} complex general\n2 2 2\n2 1 3 1\n1 2 1 0\n", "a complex"),
        ]:
            with self.subTest(name):
                graph = self.write(name, text)
                self.assertIn(finding, self.launch("pagerank", graph, status=2).stderr)
                self.assert_refused("pagerank", graph, naming="--unweighted")
                self.assertEqual(self.column_of("pagerank", graph, "--unweighted"), [0.5, 0.5])

    def test_ranks_that_miss_the_tolerance_are_not_written(self):
        words = ["pagerank", self.graph, "--output", self.out]
        self.assert_refused(*words, "--max-iterations", 2, naming="--max-iterations", status=1)
        self.assertFalse(self.out.exists())
        self.assertEqual(self.report(*words, "--iterations", 2)["result"]["iterations"], 2)
        self.assertTrue(self.out.exists())

    def test_unweighted_paths_count_their_edges(self):
        words = [self.graph, "--unweighted"]
        self.assertEqual(self.column_of("sssp", *words, "--source", "c"), [1, 2, 0])
        paths = self.report("paths", *words, "--source", "c", "--target", "b")
        self.assertEqual(paths["result"]["lengths"], [2])
        self.assertEqual(self.report("apsp", *words)["result"]["diameter"], 2)

    def test_an_unweighted_matrix_is_its_pattern(self):
        matrix = self.write("a.mtx", f"{BANNER} real general\n2 2 3\n1 1 7\n1 2 -3\n2 2 0.5\n")
        out = self.folder / "out.mtx"
        self.launch("spmv", matrix, "--unweighted", "--check", "--output", out)
        self.assertEqual(out.read_text().split()[-2:], ["2", "1"])
        self.launch("convert", matrix, "--unweighted", "--output", out)
        self.assertTrue(out.read_text().startswith(f"{BANNER} pattern"))

    def test_a_plan_passes_the_option_on(self):
        plan = self.report("plan", "pagerank", self.graph, "--unweighted")
        self.assertIn("--unweighted", plan["result"]["mpirun"])
