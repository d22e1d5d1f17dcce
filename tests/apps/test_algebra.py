"""The commands spmv and transpose."""

from launch import CommandTest

COORDINATE = "%%MatrixMarket matrix coordinate "
ARRAY = "%%MatrixMarket matrix array "


class Algebra(CommandTest):
    def setUp(self):
        super().setUp()
        self.a = self.write(
            "a.mtx", COORDINATE + "real general\n2 3 4\n1 3 2\n2 1 -1\n1 1 4\n1 3 1\n"
        )
        self.out = self.folder / "out.mtx"

    def output_of(self, *words, ranks=2):
        self.last = self.report(*words, "--check", "--output", self.out, ranks=ranks)
        self.assertTrue(self.last["result"]["checked"])
        return self.out.read_text()

    def test_a_dense_vector_gives_an_array(self):
        self.assertEqual(self.output_of("spmv", self.a), ARRAY + "real general\n2 1\n7\n-1\n")
        self.assertGreater(self.last["result"]["gflops"], 0)
        x = self.write("x.mtx", ARRAY + "real general\n2 1\n0\n0.5\n")
        words = ["--vector", x, "--transpose", "--semiring", "min-plus", "--precision", "single"]
        found = self.output_of("spmv", self.a, *words, "--grid", "1x2")
        self.assertEqual(found, ARRAY + "real general\n3 1\n-0.5\ninf\n3\n")

    def test_coordinates_give_coordinates(self):
        x = self.write("x.mtx", COORDINATE + "complex general\n3 1 1\n3 1 0 2\n")
        found = self.output_of("spmv", self.a, "--vector", x, "--variant", "pull", ranks=3)
        self.assertEqual(found, COORDINATE + "complex general\n2 1 1\n1 1 0 6\n")
        self.assertEqual(self.last["plan"]["variant"], "pull")

    def test_a_transpose_is_sorted_and_keeps_whole_numbers_whole(self):
        found = self.output_of("transpose", self.a, "--order", "degree")
        self.assertEqual(found, COORDINATE + "real general\n3 2 3\n1 1 4\n1 2 -1\n3 1 3\n")
        big = self.write("big.mtx", COORDINATE + "integer general\n1 2 1\n1 2 9007199254740993\n")
        self.assertIn("2 1 9007199254740993\n", self.output_of("transpose", big, ranks=1))

    def test_a_transposed_edge_list_keeps_its_names(self):
        edges = self.write("names.tsv", "ann\tbo\t2\n")
        self.launch("transpose", edges, "--output", self.folder / "out.tsv")
        self.assertIn("bo\tann\t2\n", (self.folder / "out.tsv").read_text())

    def test_plan_measures_every_variant(self):
        report = self.report("plan", "spmv", "mesh:30x30", "--measure", "--repeat", 1, ranks=2)
        measured = {c["variant"] for c in report["result"]["candidates"] if "measured_seconds" in c}
        self.assertLessEqual({"csr", "csr5", "bitmask", "csb", "symmetric"}, measured)
        self.assertIn("skerry spmv mesh:30x30", report["result"]["mpirun"])

    def test_what_cannot_be_done_is_refused(self):
        x = self.write("x.mtx", ARRAY + "real general\n2 1\n1\n1\n")
        for words, naming in [
            (["--vector", x], "the vector is 2 x 1, but a 2 x 3 matrix"),
            (["--variant", "symmetric"], "needs a symmetric matrix"),
            (["--variant", "csb", "--device", "opencl"], "only on the CPU"),
            (["--semiring", "max-plus"], "no semiring 'max-plus'"),
            (["--variant", "csr", "--block", "2x4"], "--block is for"),
            (["--order", "rcm"], "needs a square matrix"),
            (["--output", self.folder / "y.tsv"], "Matrix Market"),
        ]:
            with self.subTest(naming):
                self.assert_refused("spmv", self.a, *words, naming=naming)
