"""The options of the cache-fit schedules."""

from launch import CommandTest

GRAPH = "kronecker:scale=8"


class Schedules(CommandTest):
    def test_a_schedule_implies_its_variant_and_is_reported(self):
        for words, schedule, variant in [
            (["spmv"], "split-join", "csr"),
            (["pagerank"], "cache-fit", "power"),
            (["sssp", "--source", 131], "split-join-queue", "bellman-ford"),
        ]:
            options = ["--schedule", schedule, "--part-capacity", "1K", "--check"]
            plan = self.report(*words, GRAPH, *options, ranks=2)["plan"]
            self.assertEqual((plan["schedule"], plan["variant"]), (schedule, variant))

    def test_a_small_input_gets_a_schedule_only_by_a_setting(self):
        self.assertEqual(self.report("pagerank", GRAPH)["plan"]["schedule"], "none")
        report = self.report("spmv", GRAPH, "--partitioner", "linear")
        self.assertEqual(report["plan"]["schedule"], "cache-fit-queue")

    def test_conflicts_are_refused(self):
        for words, naming in [
            (["bfs", "--source", 0], "no schedule 'cache-fit'"),
            (["spmv", "--variant", "sliced"], "for the variant csr, not sliced"),
            (["spmv", "--vector", "random:rows=256,columns=1,density=0.1"], "dense vector"),
            (["sssp", "--source", 0, "--delta", 1], "no buckets"),
        ]:
            self.assert_refused(*words, GRAPH, "--schedule", "cache-fit", naming=naming)
        self.assert_refused("spmv", GRAPH, "--schedule", "fast", naming="split-join-queue")
        options = ["--schedule", "none", "--partitioner", "linear"]
        self.assert_refused("spmv", GRAPH, *options, naming="are for a schedule")

    def test_tiny_parts_count_against_the_memory(self):
        words = ["spmv", "uniform:scale=16", "--device", "cpu", "--memory", "250M"]
        self.report(*words, "--part-capacity", "1M")
        self.assert_refused(*words, "--part-capacity", 64, naming="preparing", status=3, ranks=1)
