"""The commands that describe a graph's structure."""

import os
import subprocess

from launch import CommandTest

# Two triangles with a bridge, of which one is a cycle, and a pair apart.
TIES = """from,to,weight
Ann,Bo,1
Bo,"Cy, Jr",2
"Cy, Jr",Ann,2
"Cy, Jr",Di,0.5
Di,Ed,1
Di,Flo,3
Ed,Flo,1
Yo,Zed,1
"""
COMMANDS = [["degrees"], ["components", "--strong"], ["communities"], ["betweenness"],
            ["clustering"], ["forest"], ["subgraph", "--largest-component"],
            ["communities", "--variant", "label-propagation"]]


class Structure(CommandTest):
    def setUp(self):
        super().setUp()
        self.graph = self.write("g.csv", TIES)
        self.out = self.folder / "out.tsv"

    def rows_of(self, *words, ranks=2):
        self.last = self.report(*words, "--check", "--output", self.out, ranks=ranks)["result"]
        self.assertTrue(self.last["checked"])
        return [line.split("\t") for line in self.out.read_text().splitlines()]

    def column_of(self, *words, number=1):
        return [row[number] for row in self.rows_of(*words)]

    def test_degrees_have_both_directions(self):
        rows = self.rows_of("degrees", self.graph, "--top", 1)
        self.assertEqual([rows[0], rows[3]], [["vertex", "in", "out"], ["Cy, Jr", "1", "2"]])
        self.assertEqual(self.last["top"], [{"vertex": "Cy, Jr", "degree": 3}])

    def test_strong_components_follow_the_edges(self):
        self.assertEqual(self.column_of("components", self.graph, "--strong", "--grid", "1x2"),
                         ["component", "Ann", "Ann", "Ann", "Di", "Ed", "Flo", "Yo", "Zed"])
        self.rows_of("components", self.graph, "--strong", "--undirected")
        self.assertEqual(self.last["components"], 2)

    def test_communities_bear_their_least_name(self):
        self.assertEqual(self.column_of("communities", self.graph, "--top", 1),
                         ["community", *3 * ["Ann"], *3 * ["Di"], "Yo", "Yo"])
        self.assertAlmostEqual(self.last["modularity"], 22 / 23 - (2 * 10.5**2 + 4) / 23**2)
        self.assertEqual(self.last["top"], [{"community": "Ann", "size": 3}])

    def test_betweenness_says_whether_it_is_a_sample(self):
        values = self.column_of("betweenness", self.graph, "--undirected")
        self.assertEqual(values, ["betweenness", "0", "0", "6", "6", "4", "0", "0", "0"])
        self.assertEqual((self.last["sources"], self.last["sampled"]), (8, False))
        summary = self.launch("betweenness", self.graph, "--sample", 3).stdout
        self.assertIn("a sample of 3 of 8 vertices", summary)

    def test_an_exact_betweenness_warns_of_hours_at_its_start(self):
        words = ["betweenness", "mesh:700x700", "--threads", "1", "--device", "cpu"]
        with subprocess.Popen([os.environ["SKERRY"], *words], stderr=subprocess.PIPE) as job:
            warning = job.stderr.readline().decode()
            job.kill()
        self.assertRegex(warning, "hours; --sample")

    def test_clustering_has_the_triangles(self):
        rows = self.rows_of("clustering", self.graph)
        self.assertEqual(rows[:2], [["vertex", "coefficient", "triangles"], ["Ann", "0.5", "1"]])
        self.assertEqual(self.last["triangles"], 2)

    def test_a_forest_is_a_table_of_edges(self):
        rows = self.rows_of("forest", self.graph)
        self.assertEqual(rows[:2], [["source", "target", "weight"], ["Ann", "Bo", "1"]])
        self.assertIn(["Cy, Jr", "Di", "0.5"], rows)
        self.assertEqual((self.last["edges"], self.last["weight"]), (6, 6.5))

    def test_a_subgraph_is_an_input(self):
        kept = self.folder / "kept.csv"
        listed = self.write("some.txt", "Flo\nDi\nYo\n")
        for how, sizes in [(["--largest-component"], (6, 7)), (["--core", 2], (6, 7)),
                           (["--largest-component", "--strong"], (3, 3)),
                           (["--vertices", listed], (3, 1))]:
            words = ["subgraph", self.graph, *how, "--check", "--output", kept]
            result = self.report(*words, ranks=2)["result"]
            self.assertEqual((result["vertices"], result["edges"]), sizes)
        self.assertEqual(self.column_of("degrees", kept, number=0), ["vertex", "Di", "Flo", "Yo"])

    def test_graphs_without_edges_get_their_answers(self):
        head = "%%MatrixMarket matrix coordinate pattern general\n"
        for text in ("1 1 0\n", "2 2 2\n1 1\n2 2\n"):
            for words in COMMANDS:
                with self.subTest(words):
                    self.rows_of(*words, self.write("few.mtx", head + text))

    def test_the_trace_has_each_algorithm_s_steps(self):
        trace = self.folder / "trace.json"
        steps = ["reduce", "search", "choose by key", "advance", "close triangles", "compete"]
        for words, step in zip(COMMANDS, steps):
            self.launch(*words, self.graph, "--trace", trace, ranks=2)
            self.assertIn(f'"{step}"', trace.read_text())

    def test_bad_input_is_named(self):
        negative = self.write("negative.tsv", "1 2 1\n2 3 -1\n")
        huge = self.write("huge.tsv", "1 2 1e308\n2 3 1e308\n")
        for words, naming in [
            (["communities", negative], "has the weight -1"),
            (["communities", self.graph, "--resolution=-1"], "resolution"),
            (["communities", self.graph, "--variant", "luby"], "leiden"),
            (["betweenness", negative], "from 2 to 3 has the weight -1"),
            (["betweenness", self.graph, "--sample", 0], "--sample"),
            (["betweenness", self.graph, "--variant", "by-source"], "a single rank"),
            (["forest", huge], "overflows"),
            (["betweenness", huge], "overflow"),
            (["subgraph", self.graph], "give one of"),
            (["subgraph", self.graph, "--vertices", self.write("v", "Ann\nAl\n")], "'Al'"),
        ]:
            with self.subTest(words):
                self.assert_refused(*words, naming=naming)
