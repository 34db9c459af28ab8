"""A lattice of springs, large enough to be reduced and small enough to be solved directly."""

from dataclasses import replace

import numpy as np
import pytest
from chains import direct_receptance, grid
from scipy import linalg, sparse

from frfupdate.core.frf import Dof, Frf
from frfupdate.core.labels import Labels
from frfupdate.core.parameters import Parameter, ParameterSpace
from frfupdate.errors import InputError, StudyError
from frfupdate.estimation.search.multistart import search
from frfupdate.estimation.search.problem import Problem
from frfupdate.estimation.search.verification import verify
from frfupdate.experiment.selection import Selection, select
from frfupdate.experiment.vibration_test import VibrationTest
from frfupdate.models.dense import DenseModel
from frfupdate.models.expression import scalar
from frfupdate.models.reduction import factor, memory
from frfupdate.models.reduction.basis import _derivative_loads, project, reduce
from frfupdate.models.reduction.exact import solve_exactly
from frfupdate.models.reduction.full import FullSolution, Scope
from frfupdate.models.reduction.validation import TOLERANCE, approximation_of
from frfupdate.models.system import KINDS, Damping, System, Term

SPACE = ParameterSpace(tuple(Parameter(name, 1.0, 0.6, 1.4) for name in ("left", "thickness", "mass")))
TRUTH = np.array([0.78, 1.09, 1.2])
GRID = grid(["330X/330X", "47X/330X", "200X-/330X"], np.linspace(2, 30, 60), "receptance")


def lattice(shape=(22, 15), free=False, massless=False, dashpot=False, damping=None):
    size = int(np.prod(shape))
    numbers = np.arange(size).reshape(shape)
    links = np.hstack(
        [[np.delete(numbers, end, axis).ravel() for end in (-1, 0)] for axis in range(len(shape))]
    )
    count = links.shape[1]
    strokes = sparse.csr_array((np.repeat([1.0, -1.0], count), (np.tile(np.arange(count), 2), links.ravel())))
    left = links[0] < size // 2

    def diagonal(values):
        return sparse.diags_array(np.asarray(values, float)).tocoo()

    masses = np.where(np.arange(size) % 3 == 1, 0.0 if massless else 2.0, 1.0)
    terms = [
        Term("stiffness", scalar("left"), (3e5 * strokes[left].T @ strokes[left]).tocoo()),
        Term("stiffness", scalar("thickness") ** 3, (3e5 * strokes[~left].T @ strokes[~left]).tocoo()),
        Term("mass", 1.0, diagonal(masses)),
        Term("mass", scalar("mass"), diagonal(masses * (np.arange(size) > 0.8 * size))),
    ]
    if not free:
        terms.append(Term("stiffness", 1.0, diagonal(3e5 * (np.arange(size) < shape[-1]))))
    if dashpot:
        terms.append(Term("viscous", 1.0, diagonal(900.0 * np.isin(np.arange(size), [90, 260]))))
    labels = Labels.of([Dof(row + 1, "X") for row in range(size)])
    return System(tuple(terms), labels, damping or Damping(structural=0.02))


def direct(system, values):
    k, m, c = (system.combine(kind, system.factors(SPACE.names)(values)).toarray() for kind in KINDS)
    damping = system.damping
    ratios = np.full(len(k), damping.modal[0]) if damping.modal[0] else None
    full = direct_receptance(
        k, m, GRID.frequency_hz, c + damping.alpha * m + damping.beta * k, damping.structural, ratios
    )
    return full[:, [329, 46, 199], 329].T * np.array([[1], [1], [-1]])


def posed(reduction, measured):
    frfs = [
        Frf(*channel, GRID.frequency_hz, row) for channel, row in zip(GRID.channels, measured, strict=True)
    ]
    return Problem(
        SPACE,
        (VibrationTest(frfs, Selection(), select(frfs, Selection())),),
        (DenseModel(reduction.system, SPACE.names),),
    )


@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"free": True},
        {"massless": True, "free": True},
        {"dashpot": True},
        {"damping": Damping((0.004,))},
        {"damping": Damping(alpha=0.5, beta=2e-5)},
    ],
    ids=["held", "free", "massless", "dashpots", "modal", "rayleigh"],
)
def test_the_verified_answer_agrees_with_a_direct_solve(variant):
    system = lattice(**variant)
    reduction = reduce(system, SPACE, Scope.of([GRID]))
    assert reduction.system.size < system.size / 2
    assert reduction.system.rigid_modes == variant.get("free", 0)
    exact = direct(system, TRUTH)
    problem = posed(reduction, exact)
    verified = approximation_of(system, reduction, SPACE, Scope.of([GRID]))
    values = SPACE.to_values(verify(problem, search(problem, starts=2), [verified]).point)
    np.testing.assert_allclose(values, TRUTH, rtol=1e-4)
    np.testing.assert_allclose(
        DenseModel(verified.system, SPACE.names).solve(values).frf(GRID), exact, rtol=2e-3
    )
    np.testing.assert_allclose(solve_exactly(system, SPACE.names, TRUTH, [GRID]).frf(GRID), exact, rtol=1e-4)


def test_enrichment_repairs_a_poor_basis():
    system, scope = lattice(), Scope.of([GRID])
    k, m, _ = (system.combine(kind, system.factors(SPACE.names)(SPACE.initial)).toarray() for kind in KINDS)
    poor = project(system, linalg.eigh(k, m, subset_by_index=(0, 11))[1], scope, 0)
    problem = posed(poor, direct(system, TRUTH))
    first = search(problem, starts=2)
    assert np.abs(SPACE.to_values(first.point) / TRUTH - 1).max() > 0.005
    verified = approximation_of(system, poor, SPACE, scope)
    estimate = verify(problem, first, [verified])
    assert verified.errors[0] > 100 * TOLERANCE
    assert verified.errors[-1] <= TOLERANCE
    np.testing.assert_allclose(SPACE.to_values(estimate.point), TRUTH, rtol=1e-4)


def test_repeated_frequencies_are_all_found():
    system = lattice((7, 7, 7), free=True)
    system = replace(system, terms=(*system.terms[:2], Term("mass", 1.0, sparse.eye_array(343).tocoo())))
    waves = 4 * 3e5 * np.sin(np.pi * np.arange(7) / 14) ** 2
    closed_form = np.sort(np.sqrt(waves[:, None, None] + waves[:, None] + waves).ravel())[1:11] / (2 * np.pi)
    found = solve_exactly(system, SPACE.names, np.ones(3), [grid(["1X/1X"], [60.0])]).natural_hz
    np.testing.assert_allclose(found[:7], closed_form[:7], rtol=1e-6)


def test_a_massless_mechanism_is_named():
    system = lattice()
    loose = sparse.coo_array(([1e5, -1e5, -1e5, 1e5], ([330, 330, 331, 331], [330, 331, 330, 331])))
    terms = [
        replace(t, matrix=sparse.block_diag([t.matrix, sparse.coo_array((2, 2))]).tocoo())
        for t in system.terms
    ]
    labels = Labels.of([Dof(row + 1, "X") for row in range(332)])
    with pytest.raises(InputError, match=r"mechanism.*33[12]X"):
        reduce(System((*terms, Term("stiffness", 1.0, loose)), labels), SPACE, Scope.of([GRID]))


def test_work_that_cannot_fit_is_refused_before_it_starts(monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 10**6)
    said = []
    with pytest.raises(StudyError, match="GB of memory"):
        reduce(lattice(), SPACE, Scope.of([GRID]), said.append)
    assert not said


@pytest.mark.parametrize("shape", [(160, 120), (24, 22, 20)], ids=["flat", "solid"])
def test_the_factor_is_estimated_within_a_factor_of_two(shape):
    system = lattice(shape)
    factors = system.factors(SPACE.names)(TRUTH)
    actual = factor.symmetric_lu(system.combine("stiffness", factors)).nnz
    assert 0.5 < memory.factor_entries(system, factors) / actual < 2


def test_whole_blocks_change_the_pattern_alone_and_keep_separate_directions_apart():
    chain = sparse.diags_array([-1.0, 4.0, -1.0], offsets=[-1, 0, 1], shape=(5, 5))
    nodes = np.repeat([7, 3, 9, 1, 5], 3)
    solid = sparse.csr_array(np.kron(chain.toarray(), [[3.0, 1, 0], [1, 3, 1], [0, 1, 3]]))
    filled = factor.whole_blocks(solid, nodes)
    assert filled.nnz == 9 * 13 > solid.nnz
    np.testing.assert_array_equal(filled.toarray(), solid.toarray())
    apart = sparse.csr_array(np.kron(chain.toarray(), np.eye(3)))
    assert factor.whole_blocks(apart, nodes).nnz == apart.nnz


def test_rigid_modes_get_derivatives_only_from_parameters_that_act_on_them():
    system = lattice(free=True)
    full = FullSolution(system, system.factors(SPACE.names)(SPACE.initial), Scope.of([GRID]))
    full.converge()
    left, right, mass = (loads.shape[1] for loads in _derivative_loads(full, SPACE, SPACE.initial, 1.3))
    assert left == right == mass  # the rigid mode has no inertia at 0 Hz either
    grounded = Term("stiffness", scalar("mass") - 1, sparse.coo_array(([1e3], ([0], [0])), (330, 330)))
    system = replace(system, terms=(*system.terms, grounded))
    full = FullSolution(system, system.factors(SPACE.names)(SPACE.initial), Scope.of([GRID]))
    full.converge()
    counts = [loads.shape[1] for loads in _derivative_loads(full, SPACE, SPACE.initial, 1.3)]
    assert counts == [left, left, left + 1]


def test_the_pardiso_extra_gives_the_same_response_and_names_the_same_faults(monkeypatch):
    pytest.importorskip("pypardiso", reason="the extra pardiso is not installed")
    monkeypatch.setattr(factor, "has_pardiso", lambda: True)
    test_a_massless_mechanism_is_named()
    monkeypatch.delattr(factor, "symmetric_lu")
    system = lattice(free=True)
    np.testing.assert_allclose(
        solve_exactly(system, SPACE.names, TRUTH, [GRID]).frf(GRID), direct(system, TRUTH), rtol=1e-4
    )


@pytest.mark.parametrize("free", [False, True])
def test_a_scan_of_every_dof_stays_small_and_agrees_with_a_direct_solve(free):
    system = lattice(free=free)
    scan = grid([f"{node}X/330X" for node in range(1, 331)], GRID.frequency_hz[::3], "receptance")
    reduction = reduce(system, SPACE, Scope.of([scan]))
    assert reduction.system.size < system.size / 3
    for values, response in (
        (TRUTH, solve_exactly(system, SPACE.names, TRUTH, [scan])),
        (SPACE.initial, DenseModel(reduction.system, SPACE.names).solve(SPACE.initial)),
    ):
        k, m, c = (system.combine(kind, system.factors(SPACE.names)(values)).toarray() for kind in KINDS)
        exact = direct_receptance(k, m, scan.frequency_hz, c, 0.02, None)[:, :, 329].T
        np.testing.assert_allclose(response.frf(scan), exact, rtol=1e-4, atol=1e-5 * np.median(abs(exact)))
