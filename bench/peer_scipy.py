"""What a user of SciPy writes.

    peer_scipy.py bfs|sssp|components GRAPH SOURCE_INDEX [TABLE]

With a table to write, the graph is a Matrix Market file. Without one it is NumPy's arrays, and the
job is timed as from_arrays.cpp times it.
"""

import json
import sys
import timeit
from typing import Any

import numpy as np
import scipy.io  # type: ignore
from scipy.sparse import coo_matrix, csgraph  # type: ignore


def answer(kernel: str, tuples: Any, is_directed: bool, source: int) -> list[Any]:
    """Columns by vertex, of which the last has the parents or the labels."""
    matrix = tuples.tocsr()
    if kernel == "components":
        return [csgraph.connected_components(matrix, is_directed, "weak")[1]]
    if kernel == "bfs":
        return [csgraph.breadth_first_order(matrix, source, is_directed)[1]]
    return list(csgraph.dijkstra(matrix, is_directed, source, return_predecessors=True))


def count_in(kernel: str, columns: list[Any]) -> int:
    """Of the components, or of the vertices reached."""
    return 1 + int(columns[0].max() if kernel == "components" else np.sum(columns[-1] >= 0))


def from_arrays(kernel: str, graph: str, source: str) -> None:
    arrays = np.load(graph)
    tuples = coo_matrix((arrays["data"], (arrays["row"], arrays["col"])), arrays["shape"])
    given = kernel, tuples, bool(arrays["is_directed"]), int(source)
    count = count_in(kernel, answer(*given))
    seconds = np.median(timeit.repeat(lambda: answer(*given), number=1, repeat=5))
    print(json.dumps({"seconds": seconds, "sum": count}))


def from_file(kernel: str, graph: str, source: str, table: str) -> None:
    # The reader mirrors a symmetric file.
    columns = answer(kernel, scipy.io.mmread(graph), True, int(source))
    rows = zip(range(len(columns[0])), *(column.tolist() for column in columns), strict=True)
    line = "\t".join(["%r"] * (len(columns) + 1)) + "\n"
    with open(table, "w") as file:
        file.writelines(line % row for row in rows)
    print(count_in(kernel, columns))


if __name__ == "__main__":
    if sys.argv[4:]:
        from_file(*sys.argv[1:])
    else:
        from_arrays(*sys.argv[1:])
