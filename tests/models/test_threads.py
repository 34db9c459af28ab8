"""Work that several cores share gives the same bits on any number of them."""

import numpy as np
import pyarrow
import pytest
from chains import grid
from models.test_reduction import SPACE, TRUTH, lattice
from scipy import sparse
from threadpoolctl import threadpool_limits

from frfupdate.core import threads
from frfupdate.models.reduction import factor, products
from frfupdate.models.reduction.basis import reduce
from frfupdate.models.reduction.full import Scope
from frfupdate.models.reduction.validation import approximation_of


@pytest.fixture
def set_cores():
    before = pyarrow.cpu_count()
    with threadpool_limits(1):
        yield pyarrow.set_cpu_count
    pyarrow.set_cpu_count(before)


@pytest.mark.parametrize("equations", [7, 4096, 9000])
def test_the_products_by_blocks_are_those_of_the_whole(set_cores, equations):
    set_cores(3)
    random = np.random.default_rng(0)
    vectors = random.normal(size=(5, equations)).T
    coefficients = random.normal(size=(5, 3))
    matrix = sparse.random_array((equations, equations), density=2 / equations, rng=random, format="csr")
    close = {"rtol": 1e-10, "atol": 1e-10}
    np.testing.assert_allclose(products.inner(vectors, vectors), vectors.T @ vectors, **close)
    np.testing.assert_allclose(products.applied(matrix, vectors), matrix @ vectors, **close)
    np.testing.assert_allclose(products.projection(matrix, vectors), vectors.T @ (matrix @ vectors), **close)
    rest = products.combined(vectors, 3 * coefficients)
    products.subtract_combined(rest, vectors, coefficients)
    np.testing.assert_allclose(rest, 2 * vectors @ coefficients, **close)


@pytest.mark.parametrize("has_pardiso", [False, True], ids=["superlu", "pardiso"])
def test_a_reduction_and_its_check_do_not_depend_on_the_cores(set_cores, monkeypatch, has_pardiso):
    if has_pardiso:
        pytest.importorskip("pypardiso", reason="the extra pardiso is not installed")
    monkeypatch.setattr(factor, "has_pardiso", lambda: has_pardiso)
    system = lattice((40, 18, 14))
    scope = Scope.of([grid(["9000X/9000X", "4700X/9000X"], np.linspace(1, 12, 20), "receptance")])
    outcomes = []
    for count in 1, 2, 5:
        set_cores(count)
        reduction = reduce(system, SPACE, scope)
        model = approximation_of(system, reduction, SPACE, scope)
        model.confirm(TRUTH, lambda reduced, full: 0.0)
        terms = (*reduction.system.terms, *model.confirmed.terms)
        outcomes.append(
            b"".join([reduction.basis.tobytes(), *(term.matrix.data.tobytes() for term in terms)])
        )
    assert outcomes[0] == outcomes[1] == outcomes[2]


@pytest.mark.parametrize("count", [1, 4])
def test_results_keep_their_order_and_the_first_error_is_raised(set_cores, count):
    set_cores(count)
    assert threads.in_parallel(int, list(map(str, range(50)))) == list(range(50))
    with pytest.raises(ValueError, match="first"):
        threads.in_parallel(int, ["1", "first", "2", "second"])
