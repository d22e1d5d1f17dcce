"""The tests of NetworkX's own suite that are left out, each with its reason."""

from typing import Any

LEFT_OUT: dict[str, list[str]] = {}


def on_start_tests(items: list[Any]) -> None:
    """NetworkX calls it with the tests that pytest has collected."""
    import pytest

    reasons = {test: reason for reason, tests in LEFT_OUT.items() for test in tests}
    for item in items:
        if reason := reasons.get(item.nodeid.rpartition("/")[2].partition("[")[0]):
            item.add_marker(pytest.mark.xfail(reason=reason))
