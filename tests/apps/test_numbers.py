"""Numbers at the ends of their types, through the commands."""

from launch import CommandTest

INTEGER = "%%MatrixMarket matrix coordinate integer general\n"
REAL = "%%MatrixMarket matrix coordinate real general\n"
ODD = 2**53 + 1


class Numbers(CommandTest):
    def checked(self, *words):
        out = self.folder / "out.mtx"
        self.result = self.report(*words, "--check", "--output", out, ranks=2)["result"]
        self.assertTrue(self.result["checked"])
        return out.read_text().splitlines()[2:]

    def test_an_integer_product_that_overflows_writes_nothing(self):
        a = self.write("a.mtx", INTEGER + "1 1 1\n1 1 4000000000\n")
        out = self.folder / "out.mtx"
        for words in (["spgemm", a, a], ["spmv", a, "--vector", a]):
            words += ["--precision", "integer", "--output", out]
            self.assert_refused(*words, naming="overflow")
            self.assertFalse(out.exists())

    def test_integers_that_fit_are_written_though_their_sum_does_not(self):
        a = self.write("a.mtx", INTEGER + f"2 1 2\n1 1 {2**63 - 1}\n2 1 {ODD}\n")
        found = self.checked("spmv", a, "--precision", "integer", "--products", 10**9)
        self.assertEqual(found, [str(2**63 - 1), str(ODD)])
        self.assertEqual(self.result["sum"], float(2**63 + 2**53))

    def test_an_integer_is_rounded_only_on_request(self):
        a = self.write("a.mtx", INTEGER + f"1 1 1\n1 1 {ODD}\n")
        real = self.write("real.mtx", REAL + f"1 1 1\n1 1 {ODD}\n")
        self.assert_refused("sssp", a, "--source", 1, naming="--precision double")
        self.assert_refused("spgemm", real, a, naming=str(ODD))
        self.assert_refused("spmv", real, "--precision", "integer", naming="overflow")
        self.assertEqual(float(self.checked("spmv", a, "--precision", "double")[0]), 2**53)

    def test_integers_stay_exact_by_default(self):
        a = self.write("a.mtx", INTEGER + "1 1 1\n1 1 94906267\n")
        self.assertEqual(self.checked("spgemm", a, a), [f"1 1 {94906267**2}"])
        self.assert_refused("spgemm", a, a, a, naming="overflow")
        row = self.write("row.mtx", INTEGER + f"1 2 2\n1 1 {2**53}\n1 2 1\n")
        self.assertEqual(self.checked("spmv", row), [str(ODD)])

    def test_the_check_accepts_reals_that_overflow(self):
        a = self.write("a.mtx", REAL + "2 2 4\n1 1 1e-308\n2 1 1e308\n2 1 1e308\n2 2 1e308\n")
        b = self.write("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n4\n1\n")
        self.assertEqual(self.checked("spmv", a)[1], "inf")
        self.assertEqual(self.checked("spgemm", a, a)[2], "2 2 inf")
        self.assertEqual(self.checked("transpose", a)[1], "1 2 inf")
        found = self.checked("sptrsv", a, "--triangle", "lower", "--vector", b)
        self.assertEqual(found, ["inf", "-inf"])

    def test_the_check_accepts_infinite_values(self):
        a = self.write("a.mtx", REAL + "2 2 3\n1 1 1\n2 1 inf\n2 2 1e308\n")
        self.assertEqual(self.checked("spmv", a)[1], "inf")
        self.assertEqual(self.checked("spgemm", a, a)[1:], ["2 1 inf", "2 2 inf"])
        self.assertEqual(self.checked("transpose", a)[1], "1 2 inf")
        self.assertEqual(self.checked("sptrsv", a, "--triangle", "lower"), ["1", "-inf"])
