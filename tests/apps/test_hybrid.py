"""`--device hybrid` and its options."""

from launch import CommandTest

GRAPH = "kronecker:scale=7,tail=2x4"


class Hybrid(CommandTest):
    def setUp(self):
        super().setUp()
        if not self.report("devices")["result"]["built_with_opencl"]:
            self.skipTest("this build has no OpenCL")

    def test_the_report_says_how_the_work_was_shared(self):
        plan = self.report("spmv", GRAPH, "--cpu-share", 0.3, "--check", ranks=2)["plan"]
        self.assertEqual(plan["device"], "hybrid")
        self.assertAlmostEqual(plan["hybrid"]["cpu_share"], 0.3, delta=0.05)
        shares = self.report("graph500", "--scale", 6, "--turn-length", 1)["plan"]["hybrid"]
        self.assertGreater(shares["hand_overs"], 64)

    def test_an_algorithm_on_the_operators_changes_sides(self):
        plan = self.report("cores", GRAPH, "--turn-length", 1, "--check")["plan"]
        self.assertGreater(plan["hybrid"]["hand_overs"], 0)

    def test_a_rank_may_split_while_another_has_nothing_to_split(self):
        matrix = self.write("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 3")
        self.report("spmv", matrix, "--cpu-share", 0.6, "--check", ranks=2)

    def test_windows_move_on_though_the_sides_change_in_each_round(self):
        graph = "kronecker:scale=12,edgefactor=4,tail=30x100"
        self.report("color", graph, "--order", "natural", "--turn-length", 1, "--check", ranks=2)

    def test_what_it_cannot_do_is_refused(self):
        for words, reason in [
            (["transpose", GRAPH, "--device", "hybrid"], "one processor at a time"),
            (["mis", GRAPH, "--cpu-share", 0.5], "no rows to share out"),
            (["pagerank", GRAPH, "--turn-length", 1], "takes no turns"),
            (["spmv", GRAPH, "--cpu-share", 2], "between 0 and 1"),
            (["bfs", GRAPH, "--source", 0, "--turn-length", 1, "--device", "cpu"], "hybrid"),
        ]:
            self.assert_refused(*words, naming=reason)
