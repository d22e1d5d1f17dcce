"""The commands for matrices."""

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

    def test_several_columns_give_as_many(self):
        x = self.write("x.mtx", ARRAY + "real general\n3 2\n1\n1\n1\n2\n0\n-1\n")
        found = self.output_of("spmv", self.a, "--vector", x, "--grid", "1x2")
        self.assertEqual(found, ARRAY + "real general\n2 2\n7\n-1\n5\n-2\n")
        self.assertEqual(self.last["result"]["sums"], [6, 3])
        x = self.write("x.mtx", ARRAY + "real symmetric\n2 2\n1\n0\n2\n")
        found = self.output_of("spmv", self.a, "--vector", x, "--transpose", ranks=3)
        self.assertEqual(found, ARRAY + "real general\n3 2\n4\n0\n3\n-2\n0\n0\n")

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
        pair = self.write("pair.mtx", ARRAY + "real general\n3 2\n" + "1\n" * 6)
        listed = self.write("listed.mtx", COORDINATE + "real general\n3 2 1\n1 2 1\n")
        for words, naming in [
            (["--vector", x], "the vector is 2 x 1, but a 2 x 3 matrix"),
            (["--vector", listed], "2 columns as coordinates"),
            (["--vector", pair, "--variant", "csr5"], "several columns take the variant csr"),
            (["--variant", "symmetric"], "needs a symmetric matrix"),
            (["--variant", "csb", "--device", "opencl"], "only on the CPU"),
            (["--semiring", "max-plus"], "no semiring 'max-plus'"),
            (["--variant", "csr", "--block", "2x4"], "--block is for"),
            (["--order", "rcm"], "needs a square matrix"),
            (["--order", "partition"], "needs a square matrix"),
            (["--output", self.folder / "y.tsv"], "Matrix Market"),
        ]:
            with self.subTest(naming):
                self.assert_refused("spmv", self.a, *words, naming=naming)

    def test_a_chain_of_products_reports_its_order(self):
        b = self.write("b.mtx", COORDINATE + "real general\n3 2 3\n1 1 3\n3 1 -4\n3 2 1\n")
        found = self.output_of("spgemm", self.a, b)
        self.assertEqual(found, COORDINATE + "real general\n2 2 3\n1 1 0\n1 2 3\n2 1 -3\n")
        self.assertEqual(self.last["result"]["flops"], 8)
        column = self.write("c.mtx", COORDINATE + "real general\n3 1 1\n3 1 2\n")
        found = self.output_of("spgemm", b, self.a, column, "--semiring", "min-plus", ranks=3)
        self.assertEqual(found, COORDINATE + "real general\n3 1 2\n1 1 8\n3 1 1\n")
        self.assertEqual(self.last["result"]["order"], "(A1 (A2 A3))")

    def test_a_product_too_large_to_hold_is_streamed_or_refused(self):
        star = self.write("star.tsv", "% sym\n" + "".join(f"0 {i}\n" for i in range(1, 1201)))
        words = ["spgemm", star, star, "--memory", "16M", "--threads", 1]
        self.assert_refused(*words, naming="stream it to --output", status=3, ranks=1)
        result = self.report(*words, "--output", self.out)["result"]
        self.assertEqual((result["entries"], result["streamed"]), (1200**2 + 1, True))
        lines = self.out.read_text().splitlines()
        self.assertEqual(lines[1:4], ["1201 1201 1440001", "1 1 1200", "2 2 1"])
        self.assertEqual((len(lines), lines[-1]), (1440003, "1201 1201 1"))

    def test_a_solve_takes_many_sides(self):
        a = self.write("t.mtx", COORDINATE + "real general\n2 2 4\n2 2 4\n2 1 1\n1 2 9\n1 1 2\n")
        b = self.write("b.mtx", ARRAY + "real general\n2 2\n2\n9\n0\n-4\n")
        found = self.output_of("sptrsv", a, "--triangle", "lower", "--vector", b)
        self.assertEqual(found, ARRAY + "real general\n2 2\n1\n2\n0\n-1\n")
        self.assertEqual(self.last["result"]["levels"], 2)

    def test_chain_and_triangles(self):
        result = self.report("chain", "--dims", "100,1,1,1", "--check", ranks=2)["result"]
        self.assertEqual((result["cost"], result["order"]), (101, "(A1 (A2 A3))"))
        result = self.report("triangles", "mesh:3x2,points=9", "--check", ranks=2)["result"]
        self.assertEqual(result["triangles"], 8)

    def test_plan_measures_products_and_solves(self):
        for kernel, variants in [
            ("spgemm", {"two-pass", "progressive", "layered"}),
            ("sptrsv", {"sync-free", "level"}),
            ("triangles", {"masked"}),
        ]:
            report = self.report("plan", kernel, "mesh:9x9", "--measure", "--repeat", 1, ranks=2)
            ran = {c["variant"] for c in report["result"]["candidates"] if "measured_seconds" in c}
            self.assertEqual(ran, variants)

    def test_products_and_solves_that_cannot_be_done_are_refused(self):
        p = self.write("p.tsv", "0 1\n1 2\n2 0\n")
        q = self.write("q.tsv", "1 2\n2 3\n3 1\n")
        named = self.write("n.tsv", "ann ann 1\nann bo 2\n")
        for words, naming in [
            (["spgemm", self.a, self.a], "a 2 x 3 matrix cannot be multiplied by a 2 x 3 one"),
            (["spgemm", p, q], "list different vertices"),
            (["spgemm", p, p, p, "--mask", self.a], "a 2 x 3 mask does not fit a 3 x 3"),
            (["sptrsv", named, "--triangle", "upper"], "the pivot in row bo is missing"),
            (["triangles", p, "--order", "natural"], "degree order"),
            (["chain", "--dims", "3,,4"], "each of --dims"),
        ]:
            with self.subTest(naming):
                self.assert_refused(*words, naming=naming)
