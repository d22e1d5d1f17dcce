"""The command for iterative solves."""

from launch import CommandTest

COORDINATE = "%%MatrixMarket matrix coordinate "
ARRAY = "%%MatrixMarket matrix array real general\n"
MESH = "mesh:12x9x7,points=7"


class Solve(CommandTest):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "x.mtx"

    def solution(self, *words, ranks=2):
        self.last = self.report("solve", *words, "--check", "--output", self.out, ranks=ranks)
        return [float(word) for line in self.out.read_text().splitlines()[2:]
                for word in line.split()]

    def assert_close(self, found, right):
        self.assertEqual([round(value, 6) for value in found], right)

    def test_each_column_is_solved_and_zero_gives_zero(self):
        a = self.write("a.mtx", COORDINATE + "real general\n2 2 3\n1 1 2\n1 2 1\n2 2 4\n")
        b = self.write("b.mtx", ARRAY + "2 2\n4\n8\n0\n0\n")
        self.assert_close(self.solution(a, "--vector", b), [1, 2, 0, 0])
        self.assertEqual(self.last["plan"]["variant"], "gmres")

    def test_a_hermitian_matrix_takes_conjugate_gradients(self):
        cells = "2 2 3\n1 1 2 0\n2 1 0 1\n2 2 1 0\n"
        a = self.write("a.mtx", COORDINATE + "complex hermitian\n" + cells)
        self.assert_close(self.solution(a), [1, 1, 2, -1])
        self.assertEqual(self.last["plan"]["variant"], "cg")

    def test_the_report_has_the_iterations_and_the_residual(self):
        self.solution(MESH, "--tolerance", "1e-5", "--preconditioner", "sgs", "--repeat", 2)
        result = self.last["result"]
        self.assertTrue(1e-8 < result["residual"] <= 1e-5)
        self.assertGreater(result["iterations"], 1)
        self.assertEqual(result["preconditioner"], "sgs")

    def test_a_failure_gives_its_residual_and_writes_nothing(self):
        self.assert_refused("solve", MESH, "--max-iterations", 2, "--output", self.out, status=1,
                            naming="ran out of iterations: iteration 2 left a relative residual of")
        self.assertFalse(self.out.exists())

    def test_bad_input_is_refused_by_name(self):
        swap = self.write("swap.mtx", COORDINATE + "real symmetric\n2 2 2\n1 1 1\n2 1 1\n")
        wide = self.write("wide.mtx", COORDINATE + "real general\n2 3 1\n1 1 1\n")
        short = self.write("b.mtx", ARRAY + "2 1\n1\n1\n")
        nan = self.write("nan.mtx", COORDINATE + "real general\n1 1 1\n1 1 nan\n")
        tiny = "real general\n4 4 7\n1 1 1e-14\n2 2 1e-14\n1 2 1\n2 1 1\n3 3 1\n4 4 1\n3 4 5\n"
        for words, naming in (
            ([nan], "has a value that is not finite"),
            ([self.write("tiny.mtx", COORDINATE + tiny), "--variant", "cg"], "needs a symmetric"),
            ([swap, "--preconditioner", "jacobi"], "the pivot in row 2 is zero"),
            ([wide], "square matrix, not one of 2 x 3"),
            ([MESH + ",directed=1", "--variant", "cg"], "cg needs a symmetric matrix"),
            ([MESH, "--vector", short], "the right-hand side is 2 x 1"),
            ([MESH, "--preconditioner", "amg"], "there is no preconditioner 'amg'"),
            ([MESH, "--tolerance", "0"], "tolerance"),
            ([MESH, "--variant", "cg", "--restart", 5], "--restart is for the variant gmres"),
        ):
            with self.subTest(naming):
                self.assert_refused("solve", *words, naming=naming)
