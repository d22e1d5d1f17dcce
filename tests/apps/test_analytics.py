"""The commands of the graph analytics."""

from launch import CommandTest

KERNELS = [["sssp", "--source", "ann"], ["pagerank"], ["components"], ["color"], ["mis"],
           ["cores"]]


class Analytics(CommandTest):
    def setUp(self):
        super().setUp()
        self.graph = self.write("g.tsv", "ann bo 2\nbo cy 0.5\nann cy 4\nann bo 7\nzed di 1\n")
        self.out = self.folder / "out.tsv"

    def rows_of(self, *words, ranks=2):
        self.last = self.report(*words, "--check", "--output", self.out, ranks=ranks)
        self.assertTrue(self.last["result"]["checked"])
        return [line.replace("\t", " ") for line in self.out.read_text().splitlines()]

    def test_shortest_paths_keep_the_lightest_of_repeated_edges(self):
        rows = self.rows_of("sssp", self.graph, "--source", "ann", "--grid", "1x2")
        right = ["ann 0 ann", "bo 2 ann", "cy 2.5 bo", "di inf -1", "zed inf -1"]
        self.assertEqual(rows, ["vertex distance parent", *right])
        self.assertEqual(self.last["result"]["reached"], 3)

    def test_auto_takes_negative_weights(self):
        graph = self.write("negative.tsv", "1 2 3\n2 3 -4\n")
        self.assertEqual(self.rows_of("sssp", graph, "--source", 1)[-1], "3 -1 2")
        self.assertEqual(self.last["plan"]["variant"], "bellman-ford")

    def test_components_bear_their_least_id(self):
        rows = self.rows_of("components", self.graph, "--top", 1, ranks=3)
        self.assertEqual(rows[1:], ["ann ann", "bo ann", "cy ann", "di di", "zed di"])
        self.assertEqual(self.last["result"]["top"], [{"component": "ann", "size": 3}])

    def test_personal_ranks_stay_within_reach(self):
        rows = self.rows_of("pagerank", self.graph, "--personalize", "zed", "--damping", 0.5)
        ranks = [round(float(row.split()[1]), 6) for row in rows[1:]]
        self.assertEqual(ranks, [0, 0, 0, 0.333333, 0.666667])
        summary = self.launch("pagerank", self.graph, "--top", 1).stdout
        self.assertRegex(summary, r"vertex\trank\ncy\t0\.3")

    def test_colours_and_members_are_counted(self):
        self.assertEqual(self.rows_of("color", self.graph)[0], "vertex color")
        self.assertEqual(self.last["result"]["colors"], 3)
        self.assertEqual(self.rows_of("mis", self.graph, "--seed", 4)[0], "vertex member")
        self.assertEqual(self.last["result"]["size"], 2)

    def test_cores_ignore_direction_and_repeats(self):
        rows = self.rows_of("cores", self.graph, "--top", 1, "--grid", "1x2")
        self.assertEqual(rows, ["vertex core", "ann 2", "bo 2", "cy 2", "di 1", "zed 1"])
        self.assertEqual(self.last["result"]["degeneracy"], 2)
        self.assertEqual(self.last["result"]["top"], [{"vertex": "ann", "core": 2}])
        self.assert_refused("cores", self.graph, "--variant", "luby", naming="peeling")

    def test_the_trace_has_each_kernel_s_steps(self):
        trace = self.folder / "trace.json"
        steps = ["relax", "reduce", "visit rows", "choose", "choose", "advance"]
        for words, step in zip(KERNELS, steps):
            self.launch(*words, self.graph, "--trace", trace, ranks=2)
            self.assertIn(f'"{step}"', trace.read_text())

    def test_graph500_runs_both_kernels(self):
        result = self.report("graph500", "--scale", 6, "--kernels", "bfs,sssp", ranks=2)["result"]
        self.assertTrue(result["bfs"]["validated"] and result["sssp"]["validated"])
        self.assertGreater(result["sssp"]["harmonic_mean_teps"], 0)

    def test_bad_input_is_named(self):
        wide = self.write("wide.mtx", "%%MatrixMarket matrix coordinate pattern general\n2 3 0\n")
        nan = self.write("nan.tsv", "1 2 1\n2 3 nan\n")
        cycle = self.write("cycle.tsv", "1 2 1\n2 2 -1\n")
        for words, naming in [
            (["sssp", nan, "--source", 1], "from 2 to 3 has the weight nan"),
            (["sssp", cycle, "--source", 1, "--variant", "delta-stepping"], "the weight -1"),
            (["sssp", cycle, "--source", 1], "negative cycle, through the vertex 2"),
            (["pagerank", self.graph, "--damping", 1], "damping"),
            (["pagerank", self.graph, "--damping=-0.1"], "damping"),
            (["graph500", "--scale", 4, "--kernels", "bfs,dfs"], "dfs"),
            *(([*words, wide], "2 x 3") for words in KERNELS),
        ]:
            with self.subTest(words):
                self.assert_refused(*words, naming=naming)
