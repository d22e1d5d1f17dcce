"""The tests of NetworkX's own suite that are left out, each with its reason."""

from typing import Any

LEFT_OUT: dict[str, list[str]] = {
    "it expects the communities in the order in which NetworkX comes upon them for a seed": [
        "test_louvain.py::test_karate_club_partition",
        "test_louvain.py::test_undirected_selfloops",
        "test_louvain.py::test_none_weight_param",
    ],
    "it compares Skerry's communities of a graph with NetworkX's of a multigraph": [
        "test_louvain.py::test_multigraph",
    ],
    "it expects the strong components in the order of NetworkX's search": [
        "test_strongly_connected.py::TestStronglyConnected::test_condensation_mapping_and_members",
    ],
    "it expects one of several paths that are equally short": [
        "test_cycles.py::TestMinimumCycleBasis::test_unweighted_diamond",
        "test_cycles.py::TestMinimumCycleBasis::test_weighted_diamond",
        "test_cycles.py::TestMinimumCycleBasis::test_gh6787_and_edge_attribute_names",
    ],
}


def on_start_tests(items: list[Any]) -> None:
    """NetworkX calls it with the tests that pytest has collected."""
    import pytest

    reasons = {test: reason for reason, tests in LEFT_OUT.items() for test in tests}
    for item in items:
        if reason := reasons.get(item.nodeid.rpartition("/")[2].partition("[")[0]):
            item.add_marker(pytest.mark.xfail(reason=reason))
