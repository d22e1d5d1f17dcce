"""Products and solves against SciPy and dense arithmetic."""

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg
from numpy.testing import assert_allclose, assert_array_equal
from test_graphs import DEVICES

import skerry
from skerry import Matrix

TYPES = [np.float64, np.float32, np.int64, np.complex128]


def whole(rng, shape, dtype, density=0.1):
    """Small whole numbers, so that every type is exact."""
    values = rng.integers(1, 9, shape) * (rng.random(shape) < density)
    return (values * (1 + 2j) if dtype is np.complex128 else values).astype(dtype)


@pytest.fixture
def mesh():
    return skerry.read_matrix("mesh:12x11")


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", TYPES)
def test_operators(rng, dtype, device):
    dense, other = whole(rng, (40, 30), dtype), whole(rng, (30, 50), dtype)
    A, B = (Matrix(sp.csr_array(each), device=device) for each in (dense, other))
    x, y = whole(rng, 30, dtype, 1), whole(rng, 40, dtype, 1)
    assert (A @ x).dtype == (A @ B).dtype == dtype
    assert_array_equal(A @ x, dense @ x)
    assert_array_equal(y @ A, y @ dense)
    assert_array_equal(A.T @ y, dense.T @ y)
    assert_array_equal(A.rmatvec(y), dense.conj().T @ y)
    assert_array_equal(A @ other, dense @ other)
    assert_array_equal(dense @ B, dense @ other)
    assert_array_equal((A @ B).T.to_scipy().toarray(), (dense @ other).T)
    assert_array_equal((sp.csr_array(dense) @ B).to_scipy().toarray(), dense @ other)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", TYPES)
def test_sums_and_multiples(rng, dtype, device):
    dense, other = whole(rng, (40, 30), dtype), whole(rng, (40, 30), np.int8)
    A, b = Matrix(sp.csr_array(dense), device=device), sp.csr_array(other)
    for ours, theirs in [(A + Matrix(b), dense + other), (b + A, dense + other),
                         (3 * A - b, 3 * dense - other), (b - A / 2, other - dense / 2)]:
        assert_array_equal(ours.to_scipy().toarray(), theirs)
        assert_array_equal(ours @ np.ones(30), theirs.sum(1))
    assert (2 * A + A).dtype == dtype
    with pytest.raises(ValueError, match="30 x 40.*40 x 30"):
        A + A.T


def test_types_are_promoted_and_any_vector_will_do(rng):
    dense = whole(rng, (9, 9), np.int64, 0.5)
    A, x = Matrix(sp.csr_array(dense)), rng.random(18)[::-2]
    x.flags.writeable = False
    for given in [x, x.astype(">f8"), x.tolist(), 1j * x, x > 0.5, x[:, None]]:
        assert_allclose(A @ given, dense @ np.asarray(given))
    assert_allclose((A @ Matrix(sp.csr_array(dense / 2))).to_scipy().toarray(), dense @ dense / 2)


def test_integers_are_exact_or_refused():
    A = Matrix(sp.csr_array([[2**60 + 1]]))
    assert (A @ [3]).tolist() == [3 * 2**60 + 3]
    with pytest.raises(OverflowError):
        A @ [8]


def test_semirings(rng):
    dense, x = whole(rng, (20, 20), np.float64), rng.random(20) * (rng.random(20) < 0.5)
    a, lengths = sp.csr_array(dense), np.where(dense == 0, np.inf, dense)
    assert_array_equal(skerry.spmv(a, x, semiring="min-plus", check=True), (lengths + x).min(1))
    assert_array_equal(skerry.spmv(a, x, semiring="or-and", transpose=True), dense.T @ x > 0)
    two_steps = skerry.spgemm(a, a, semiring="min-plus", check=True).to_scipy().toarray()
    expected = (lengths[:, :, None] + lengths).min(1)
    assert_array_equal(two_steps, np.where(np.isinf(expected), 0, expected))
    assert_allclose(skerry.spmv(a, sp.coo_array(x)).to_scipy().toarray()[:, 0], dense @ x)


@pytest.mark.parametrize("complement", [False, True])
def test_a_chain_under_a_mask(rng, complement):
    *factors, mask = (whole(rng, shape, np.int64, 0.3)
                      for shape in [(30, 20), (20, 25), (25, 2), (2, 9), (30, 9)])
    found = skerry.spgemm(*map(sp.csr_array, factors), mask=sp.csr_array(mask),
                          complement=complement)
    assert_array_equal(found.to_scipy().toarray(),
                       np.linalg.multi_dot(factors) * ((mask != 0) != complement))


def test_it_is_a_linear_operator(mesh, a):
    b = np.ones(132)
    x, failure = scipy.sparse.linalg.cg(mesh, b, rtol=1e-10)
    assert not failure
    assert_allclose(mesh.to_scipy() @ x, b)
    assert_allclose(scipy.sparse.linalg.svds(Matrix(a[:50]), 2, return_singular_vectors=False),
                    np.linalg.svdvals(a[:50].toarray())[1::-1])


@pytest.mark.parametrize("options", [
    {}, {"variant": "bicgstab", "preconditioner": "sgs"}, {"restart": 5}, {"device": DEVICES[-1]}])
def test_solve(mesh, rng, options):
    b = rng.random((132, 2))
    solver = skerry.LinearSolver(mesh, tolerance=1e-11, **options)
    assert_allclose(mesh.to_scipy() @ solver.solve(b), b, atol=1e-9)
    assert solver.report["residual"] <= 1e-11 and solver.report["iterations"] > 0
    assert_allclose(mesh @ skerry.solve(mesh, 1j * b[:, 0], **options), 1j * b[:, 0], atol=1e-6)


def test_triangles(mesh, rng):
    b = rng.random(132)
    assert_allclose(sp.tril(mesh.to_scipy()) @ skerry.sptrsv(mesh, b, check=True), b)
    assert_allclose(sp.triu(mesh.to_scipy()) @ skerry.sptrsv(mesh, b, "upper"), b)
    assert skerry.sptrsv(sp.csr_array([[2, 0], [1, 4]]), [1, 1]).tolist() == [0.5, 0.125]


def test_refusals(mesh, a):
    with pytest.raises(ValueError, match="132 values are needed"):
        mesh @ np.ones(3)
    with pytest.raises(ValueError, match="132 x 132.*300 x 300"):
        mesh @ a
    with pytest.raises(TypeError, match="numbers"):
        mesh @ np.full(132, "x")
    with pytest.raises(ValueError, match="no semiring"):
        skerry.spmv(mesh, np.ones(132), semiring="max-plus")
    with pytest.raises(skerry.ConvergenceError, match="residual"):
        skerry.solve(mesh, np.arange(132), max_iterations=1)
    with pytest.raises(ValueError, match="symmetric"):
        skerry.solve(a, np.ones(300), variant="cg")
    with pytest.raises(ValueError, match="pivot|diagonal"):
        skerry.sptrsv(a, np.ones(300))
