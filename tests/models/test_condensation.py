"""Derivatives from condensed modes and condensed terms, against differences of the FRFs."""

from dataclasses import replace

import numpy as np
import pytest
from chains import grid
from scipy import sparse

from frfupdate.core.frf import Dof
from frfupdate.core.labels import Labels
from frfupdate.models.dense import DenseModel
from frfupdate.models.expression import scalar
from frfupdate.models.system import Damping, System, Term

SIZE = 160
NAMES = [f"part_{number}" for number in range(12)]


def chain(damping):
    """Free at both ends. Each parameter scales a stretch of its springs, and the last one its masses."""
    strokes = sparse.diags_array([1.0, -1.0], offsets=[0, 1], shape=(SIZE - 1, SIZE), format="csr")
    stretches = np.array_split(np.arange(SIZE - 1), len(NAMES) - 1)
    terms = [
        Term("stiffness", scalar(name), (1e6 * strokes[rows].T @ strokes[rows]).tocoo())
        for name, rows in zip(NAMES, stretches, strict=False)
    ]
    terms.append(Term("mass", scalar(NAMES[-1]), sparse.diags_array(np.linspace(1, 2, SIZE)).tocoo()))
    system = System(tuple(terms), Labels.of([Dof(row + 1, "X") for row in range(SIZE)]))
    return DenseModel(replace(system, damping=damping), NAMES)


@pytest.mark.parametrize("damping", [Damping(structural=0.02), Damping((0.01, 0.03, 0.02))])
@pytest.mark.parametrize("nodes", [(3, 77), range(1, SIZE, 4)], ids=["modes", "terms"])
def test_condensed_derivatives_match_differences(damping, nodes):
    model = chain(damping)
    lines = grid([f"{node}X/160X" for node in nodes], np.linspace(0.5, 14, 120), "accelerance")
    values = np.random.default_rng(0).uniform(0.8, 1.2, len(NAMES))

    def loaded(values):
        return model.solve(values).with_masses([Dof(3, "X")], 0.5)

    sensitivity = loaded(values).sensitivity(lines)
    assert len(sensitivity.basis) < SIZE  # of 2 x SIZE terms
    for parameter in 0, 6, 11:
        step = 1e-6 * np.eye(len(NAMES))[parameter]
        ratio = loaded(values + step).frf(lines) / loaded(values - step).frf(lines)
        expected = np.log(np.abs(ratio)) / 2e-6
        np.testing.assert_allclose(sensitivity.by_line()[:, :, parameter], expected, rtol=1e-4, atol=2e-4)


def test_condensed_terms_hold_between_the_lines_that_they_were_fitted_on():
    """Resonances far narrower than the steps between those lines, on lines that crowd at one end."""
    model = chain(Damping(structural=1e-4))
    lines = grid([f"{node}X/160X" for node in range(1, SIZE, 8)], np.geomspace(0.1, 14, 3000), "receptance")
    response = model.solve(np.random.default_rng(0).uniform(0.8, 1.2, len(NAMES)))
    sensitivity = response.sensitivity(lines)
    assert len(sensitivity.basis) < SIZE
    expected = (response.derivative(lines) / response.frf(lines)[:, :, None]).real
    np.testing.assert_allclose(sensitivity.by_line(), expected, rtol=1e-6, atol=1e-6)
