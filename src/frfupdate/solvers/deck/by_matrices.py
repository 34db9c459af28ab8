"""A deck as the solver's own matrices, for parameters that only scale some elements' stiffness or mass."""

from collections.abc import Mapping, Sequence
from math import prod

import numpy as np

from frfupdate.core.labels import Labels
from frfupdate.core.mesh import Mesh
from frfupdate.core.parameters import ParameterSpace
from frfupdate.formats.calculix.deck.deck import CalculixDeck
from frfupdate.formats.common.deck import Change
from frfupdate.models.expression import Scalar, scalar
from frfupdate.models.system import Kind, Readout, System, Term
from frfupdate.solvers.deck.parametrized import SCALE_MASS, SCALE_STIFFNESS, ParametrizedDeck
from frfupdate.solvers.deck.shares import remainder, shares_of
from frfupdate.solvers.deck.solver import DeckSolver

# Of the mesh's size over its thinnest shell. Beyond this, the export's digits blur the lowest modes.
_MOST_SLENDERNESS = 400

# Sets of elements, each with the formula that multiplies its share. Where they overlap, so do the formulas.
Scalings = Mapping[Kind, Sequence[tuple[np.ndarray, Scalar]]]


def suits_matrices(model: ParametrizedDeck) -> bool:
    """Whether the matrices are sums of constant parts, and can be had with enough digits."""
    scales = [each.property in (*SCALE_STIFFNESS, *SCALE_MASS) for each in model.varying]
    if not scales or not all(scales) or model.deck.is_preloaded or not isinstance(model.deck, CalculixDeck):
        return False
    thickness = np.concatenate([block.thickness for block in model.mesh.blocks])
    size = np.ptp(model.mesh.places, axis=0).max()
    return bool(size < _MOST_SLENDERNESS * thickness[thickness > 0].min(initial=np.inf))


def assembled(solver: DeckSolver, space: ParameterSpace) -> System:
    """The whole system, which is exact for all values."""
    # A mass of zero would have no share to scale.
    reference = {parameter.name: parameter.initial or parameter.high for parameter in space.parameters}
    scalings: dict[Kind, list[tuple[np.ndarray, Scalar]]] = {"stiffness": [], "mass": []}
    for each in solver.model.varying:
        kind: Kind = "stiffness" if each.property in SCALE_STIFFNESS else "mass"
        scalings[kind].append((each.elements, scalar(each.value) / reference[str(each.value)]))
    return scaled_system(solver, solver.model.changes(reference), scalings)


def scaled_system(solver: DeckSolver, base: list[Change], scalings: Scalings) -> System:
    """The system of the deck with those changes, in which the formulas multiply their elements' shares."""
    cells = {kind: _cells(each) for kind, each in scalings.items()}
    regions = {kind: [elements for elements, _ in each] for kind, each in cells.items()}
    whole, shares = shares_of(solver, base, regions)
    terms = []
    for kind, each in cells.items():
        own = [shares.pop((kind, region)) for region in range(len(each))]
        factors = [1.0, *(factor for _, factor in each)]
        for factor, matrix in zip(factors, [remainder(getattr(whole, kind), own), *own], strict=True):
            if matrix.nnz:
                terms.append(Term(kind, factor, matrix.tocoo()))
    return System(
        tuple(terms),
        whole.labels,
        solver.damping,
        readout=Readout(Labels.of(solver.dofs), whole.observation.tocsr()),
        total_mass=_total_mass(terms, whole.labels, solver.model.mesh, solver.model.units.length),
    )


def _cells(scalings: Sequence[tuple[np.ndarray, Scalar]]) -> list[tuple[np.ndarray, Scalar]]:
    """Sets that do not overlap, each with the product of the formulas that apply to it."""
    if not scalings:
        return []
    every = np.unique(np.concatenate([elements for elements, _ in scalings]))
    belongs = np.column_stack([np.isin(every, elements) for elements, _ in scalings])
    patterns, cell_of = np.unique(belongs, axis=0, return_inverse=True)
    cells = []
    for cell, pattern in enumerate(patterns):
        factor = prod((scalings[index][1] for index in np.flatnonzero(pattern).tolist()), start=1.0)
        cells.append((every[cell_of == cell], factor))
    return cells


def _total_mass(terms: Sequence[Term], labels: Labels, mesh: Mesh, length: float) -> Scalar:
    """The mass that a rigid translation moves. Equations at the solver's own nodes are no translations."""
    translation = ((labels.directions == 0) & np.isin(labels.nodes, mesh.nodes)) / length
    masses = [term for term in terms if term.kind == "mass"]
    return sum(term.factor * float(translation @ (term.matrix @ translation)) for term in masses)
