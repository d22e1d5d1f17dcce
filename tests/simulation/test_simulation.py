"""The unchanged command on a simulated cluster. These have a build of their own, by SimGrid."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

SIMULATE = Path(__file__).parents[2] / "scripts/simulate"


def simulate(*words):
    command = [str(word) for word in (SIMULATE, *words, "--json")]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


class Simulation(unittest.TestCase):
    def test_tune_finds_the_network_and_auto_runs_by_it(self):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "profile.json"
            profile = simulate(4, "slow", "tune", "--output", file)["result"]["profile"]
            words = ["kronecker:scale=10", "--profile", file]
            best = simulate(4, "slow", "plan", "bfs", *words, "--cores-per-node", 1)
            search = simulate(4, "slow", "bfs", *words, "--source", 917, "--check")

        self.assertEqual(profile["machine"]["nodes"], 4)
        links = {(link["side"], link["ranks"]): link for link in profile["links"]}
        self.assertEqual(set(links), {("row", 2), ("row", 4), ("column", 2), ("column", 4)})
        # The simulated clock cannot run ahead of the simulated wire.
        for link in links.values():
            self.assertTrue(link["spans_nodes"])
            for size, seconds in link["shift"]:
                self.assertGreaterEqual(seconds, 0.9 * (50e-6 + size * 8 / 1e9))

        self.assertTrue(search["result"]["checked"])
        for setting in ("grid", "variant", "order"):
            self.assertEqual(search["plan"][setting], best["result"]["candidates"][0][setting])

    def test_times_are_the_simulated_ones_on_every_rank(self):
        words = ["bfs", "kronecker:scale=10", "--source", 917, "--grid", "4x4",
                 "--variant", "top-down", "--order", "natural"]
        fast, slow = (simulate(16, network, *words) for network in ("fast", "slow"))
        # The host does the same work for both, so only the simulated wire can tell them apart.
        self.assertEqual(fast["traffic"], slow["traffic"])
        self.assertGreater(slow["seconds"]["run"], 3 * fast["seconds"]["run"])

    def test_64_ranks_build_through_relays_and_search_rightly(self):
        words = ["bfs", "kronecker:scale=12", "--source", 1941, "--check"]
        results = [simulate(*launch, *words)["result"] for launch in ((1, "fast"), (64, "fast"))]
        alone, spread = [(result["reached"], result["depth"]) for result in results]
        self.assertGreater(alone[0], 3000)
        self.assertEqual(spread, alone)

    def test_64_ranks_gather_their_messages_and_find_the_same_distances(self):
        words = ["sssp", "kronecker:scale=12", "--source", 1941, "--check", "--grid", "64x1",
                 "--order", "degree"]
        report = simulate(64, "fast", *words)
        self.assertTrue(report["result"]["checked"])
        # Each rank has ghosts of every other's vertices.
        self.assertLess(report["traffic"]["messages"], report["result"]["rounds"] * 64 * 63 / 2)
