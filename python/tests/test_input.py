"""Graphs and matrices from what Python has, and what is refused."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
import scipy.sparse as sp

import skerry
from skerry import Graph, Matrix


def edges_of(graph):
    return list(graph.to_pandas().itertuples(index=False, name=None))


FRAMES = {
    "pandas": lambda frame: frame,
    "objects": lambda frame: frame.astype({"from": object, "to": object}),
    "categories": lambda frame: frame.astype({"from": "category", "to": "category"}),
    "nullable": lambda frame: frame.convert_dtypes().set_index(frame.index[::-1]),
    "polars": pl.from_pandas,
    "polars categories": lambda frame: pl.from_pandas(frame).cast({"from": pl.Categorical}),
    "arrow": pa.table,
    "chunks": lambda frame: pa.concat_tables([pa.table(frame)[:2], pa.table(frame)[2:]]),
    "batch": pa.RecordBatch.from_pandas,
}


@pytest.mark.parametrize("kind", FRAMES)
def test_frames_keep_their_edges(trips, kind):
    graph = Graph.from_frame(FRAMES[kind](trips), source="from", target="to", weight="minutes")
    assert edges_of(graph) == list(trips.itertuples(index=False, name=None))
    assert graph.ids().tolist() == ["Coll", "Iona", "Mull", "Oban", "Tiree", "Éire"]


def test_parquet(trips, tmp_path):
    trips.to_parquet(tmp_path / "trips.parquet")
    graph = Graph.from_frame(pyarrow.parquet.read_table(tmp_path / "trips.parquet"), "from", "to")
    assert (graph.vertices, graph.edges, graph.is_weighted) == (6, 6, False)


def test_many_names_in_chunks(rng):
    ends = np.char.add("v", rng.integers(0, 5000, (2, 60_000)).astype(str))
    sources, targets = (pa.chunked_array(np.array_split(column, 7)) for column in ends)
    assert edges_of(Graph.from_edges(sources, targets)) == list(zip(*ends))


@pytest.mark.parametrize("draw", [
    lambda rng: rng.integers(-2**63, 2**63, 90_000),
    lambda rng: rng.integers(0, 2**64, 90_000, np.uint64),
    lambda rng: [f"https://example.org/{page % 97}/é/{page}" for page in range(90_000)],
    lambda rng: [filler * length for filler in ("a", "\0") for length in range(1, 3000)] + [""],
], ids=["signed", "unsigned", "long", "prefixes"])
def test_ids_ascend(rng, draw):
    ids = pa.array(draw(rng))
    sources, targets = (ids.take(rng.permutation(len(ids))) for _ in range(2))
    graph = Graph.from_edges(sources, targets)
    assert graph.ids().tolist() == sorted(ids.to_pylist())
    assert edges_of(graph) == list(zip(sources.to_pylist(), targets.to_pylist()))


@pytest.mark.parametrize("ids", [
    [7, -3, 2**62], np.array([7, 3, 200], np.uint8), np.array([7, 3, 2**64 - 1], np.uint64),
    np.array([7, 3, 9], ">i4"), np.array([7, 0, 3, 0, 9])[::2], np.array([7.0, 3.0, 9.0]),
    np.array(["b", "", "a\nb"]), np.array(["b", "c", "a"], np.dtypes.StringDType()),
    pd.Series([7, 3, 9], dtype="Int32"), range(5, 8), [2**63, 1, 2],
    pd.Series([2**63, 1, 2], dtype=object), np.array(["a\0b", "a\0c", "a"]),
], ids=repr)
def test_ids_of_any_type(ids):
    graph = Graph.from_edges(ids[:2], ids[1:])
    first, second, third = ids
    levels = skerry.bfs(graph, first if isinstance(first, str) else int(first))
    assert levels.to_pandas().to_dict() == {first: 0, second: 1, third: 2}


def test_lone_vertices_and_no_edges():
    assert Graph.from_edges(["b"], ["c"], vertices=["a", "b"]).ids().tolist() == ["a", "b", "c"]
    assert skerry.components(Graph.from_edges([], [], [], vertices=[4, 2])).ids().tolist() == [2, 4]


@pytest.mark.parametrize("call", [
    skerry.pagerank, skerry.components, skerry.communities, skerry.betweenness, skerry.cores,
    skerry.clustering, skerry.degrees, skerry.color, skerry.mis, skerry.apsp])
def test_no_vertices(call):
    assert len(call(Graph.from_edges([], [])).to_pandas()) == 0


@pytest.mark.parametrize("kind", ["csr", "csc", "coo", "bsr", "lil", "dok"])
@pytest.mark.parametrize("family", ["array", "matrix"])
def test_sparse_formats(a, kind, family):
    given = getattr(sp, f"{kind}_{family}")(a)
    assert (Matrix(given).to_scipy() != a).nnz == 0
    assert (Graph(given).to_scipy() != a).nnz == 0


@pytest.mark.parametrize("given, stored", [
    (bool, np.int64), (np.int8, np.int64), (np.uint64, np.int64), (np.float32, np.float32),
    (np.longdouble, np.float64), (np.complex64, np.complex128)])
def test_types_of_values(given, stored):
    dense = np.array([[0, 3], [1, 0]]).astype(given)
    back = Matrix(sp.dia_array(dense)).to_scipy()
    assert back.dtype == stored and np.array_equal(back.toarray(), dense)


def test_unsorted_repeats_that_are_strided_and_read_only():
    given = sp.csr_array((2, 3))
    given.data = np.array([1.0, 9, 2, 9, 4, 9, 8, 9])[::2]
    given.indices, given.indptr = np.array([2, 0, 2, 1], np.int16), np.array([0, 3, 4])
    given.data.flags.writeable = False
    assert Matrix(given).to_scipy().toarray().tolist() == [[2, 0, 5], [0, 8, 0]]
    assert given.indices.tolist() == [2, 0, 2, 1]


@pytest.mark.parametrize("given, distance", [
    (sp.coo_array(([1.0, 2.0], ([0, 0], [1, 1])), shape=(2, 2)), 3),
    (sp.csr_array(([1.0, 2.0], [1, 1], [0, 2, 2]), shape=(2, 2)), 3),
    (sp.csc_array(([1.0, 2.0], [0, 0], [0, 0, 2]), shape=(2, 2)), 3),
    (sp.bsr_array(([[[1.0]], [[2.0]]], [1, 1], [0, 2, 2]), shape=(2, 2)), 3),
    (sp.coo_array((np.int8([100, 100]), ([0, 0], [1, 1])), shape=(2, 2)), 200)])
def test_repeated_entries_are_one_edge(given, distance):
    assert skerry.sssp(given, 0)[1] == distance
    assert given.nnz == 2


@pytest.mark.parametrize("values, columns, error, cause", [
    ([2**62, 2**62], [1, 1], OverflowError, "sum"), ([1, 1], [1, 10**9], ValueError, "outside"),
    ([np.inf, -np.inf], [1, 1], ValueError, "NaN"), ([1, 1], [1, -1], ValueError, "outside")])
def test_bad_repeats(values, columns, error, cause):
    given = sp.coo_array((values, ([0, 0], [1, 1])), shape=(2, 2))
    given.col[:] = columns
    with pytest.raises(error, match=cause):
        Graph(given)


def test_a_graph_has_its_own_copy(a):
    graph, expected = Graph(a), skerry.pagerank(a.copy()).to_numpy()
    a.data[::2], a.indices[:] = 9, 0
    np.testing.assert_allclose(skerry.pagerank(graph), expected, atol=1e-8)


@pytest.mark.parametrize("arguments, error, cause", [
    ((["a", None], ["b", "c"]), ValueError, "sources have a null id, in row 1"),
    (([1, 2], np.array([np.nan, 1])), ValueError, "targets have a null id, in row 0"),
    ((np.ma.array([1, 2], mask=[0, 1]), [1, 2]), ValueError, "null id"),
    ((pd.Categorical(["a", None]), ["b", "c"]), ValueError, "null id"),
    (([1, 2], [2, 3], [1, np.nan]), ValueError, "weights have a NaN or a null, in row 1"),
    (([1, 2], [2, 3], pl.Series([np.nan, 1])), ValueError, "NaN"),
    (([1, 2], [2]), ValueError, "differ in length: 2 sources, 1 targets"),
    (([1, 2], [2, 3], [1]), ValueError, "1 weights"),
    (([1], ["a"]), TypeError, "some ids are strings"),
    (([1, "a"], [1, 2]), TypeError, "sources are not of one type"),
    (([0.5], [1]), TypeError, "ids are integers or strings"),
    (([2**70], [1]), TypeError, "sources"),
    (([2**63, -1], [1, 2]), TypeError, "sources"),
    (([1], [2], ["heavy"]), TypeError, "weights are numbers"),
    ((np.ones((2, 2), int), [1, 2]), ValueError, "one dimension"),
    ((None, None), TypeError, "sources"),
])
def test_bad_edges(arguments, error, cause):
    with pytest.raises(error, match=cause):
        Graph.from_edges(*arguments)


@pytest.mark.parametrize("kind", ["pandas", "polars", "arrow"])
def test_a_missing_column(trips, kind):
    with pytest.raises(KeyError, match="no column 'hours' among.*'minutes'"):
        Graph.from_frame(FRAMES[kind](trips), "from", "to", "hours")


@pytest.mark.parametrize("kind", ["csr", "csc"])
@pytest.mark.parametrize("array, at, value", [
    ("indices", 5, 300), ("indices", 5, -1), ("indptr", 7, 10**6), ("indptr", -1, 10**6),
    ("indptr", 0, -4)])
@pytest.mark.parametrize("take", [Graph, skerry.components, lambda a: skerry.sssp(a, 0)])
def test_corrupt_arrays_are_refused(a, kind, array, at, value, take):
    given = a.asformat(kind)
    getattr(given, array)[at] = value
    with pytest.raises(ValueError, match="outside|offsets"):
        take(given)


@pytest.mark.parametrize("make", [Graph, Matrix])
@pytest.mark.parametrize("kind, array, spoilt", [
    ("lil", "data", np.array([[1.0] * 100_000, [1.0], [1.0]], object)),
    ("lil", "rows", np.array([[0] * 100_000, [1], [2]], object)),
    ("lil", "rows", np.array([[0], []], object)),
    ("dia", "offsets", np.arange(-2, 3)), ("dia", "data", np.ones((100_000, 3))),
    ("bsr", "indptr", np.array([0, 10**6, 2, 3])), ("bsr", "data", np.ones((1, 1, 1))),
    ("coo", "data", np.ones(100_000)), ("coo", "coords", (np.arange(3), np.arange(2))),
    ("csr", "data", np.ones(1)), ("csr", "indptr", np.array([0, 3])),
    ("csc", "data", np.ones(1)), ("csc", "indptr", np.array([0, 3]))])
def test_arrays_that_do_not_fit_are_refused(make, kind, array, spoilt):
    given = sp.eye_array(3, format=kind)
    setattr(given, array, spoilt)
    with pytest.raises(ValueError):
        make(given)


def test_diagonals_outside_the_shape_are_empty():
    given = sp.dia_array((np.ones((2, 2)), [0, 1]), shape=(2, 2))
    given.offsets = np.array([0, 2**32 + 1])
    assert Matrix(given).to_scipy().toarray().tolist() == [[1, 0], [0, 1]]


def test_a_corrupt_sparse_vector_is_refused():
    x = sp.csr_array(np.ones(3))
    x.indptr[1] = 10**8
    with pytest.raises(ValueError, match="offsets"):
        skerry.spmv(sp.eye_array(3), x)


def test_bad_matrices(a):
    with pytest.raises(ValueError, match="square"):
        Graph(a[:5])
    with pytest.raises(TypeError, match="SciPy"):
        Matrix("a.mtx")
    with pytest.raises(MemoryError, match="more ranks"):
        skerry.bfs(sp.coo_array((2**40, 2**40)), 0)
    a.data[3] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        Graph(a)


def test_files_keep_their_ids(trips, tmp_path):
    trips.to_csv(tmp_path / "trips.csv", index=False)
    graph = skerry.read(tmp_path / "trips.csv", columns="from,to,minutes")
    assert sorted(edges_of(graph)) == sorted(trips.itertuples(index=False, name=None))
    (tmp_path / "wide.txt").write_text(f"5 {2**64 - 2}\n")
    assert skerry.read(tmp_path / "wide.txt").ids().tolist() == [5, 2**64 - 2]
    (tmp_path / "signed.txt").write_text("-5 -2\n")
    assert skerry.read(tmp_path / "signed.txt").ids().tolist() == [-5, -2]


def test_matrices_through_files(a, tmp_path):
    Matrix(a[:7]).write(tmp_path / "a.mtx")
    skerry.convert(tmp_path / "a.mtx", tmp_path / "a.skb")
    assert (skerry.read_matrix(tmp_path / "a.skb").to_scipy() != a[:7]).nnz == 0
    assert skerry.info(tmp_path / "a.skb")["entries"] == a[:7].nnz
    with pytest.raises(ValueError, match="read_matrix"):
        skerry.read(tmp_path / "a.mtx")
    with pytest.raises(FileNotFoundError, match="absent.mtx"):
        skerry.read(tmp_path / "absent.mtx")
