"""Parametric model order reduction: one Rayleigh-Ritz basis for all parameter values within the bounds.

The basis holds the modes, the static corrections for the measured DOFs, and the derivatives of both by the
parameters, from one factorization. See Balmès, "Parametric families of reduced finite element models. Theory
and applications" (1996).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from frfupdate.core.parameters import ParameterSpace
from frfupdate.core.seeds import stream
from frfupdate.core.threads import in_parallel, results_ahead
from frfupdate.models.reduction.exact import DENSE_LIMIT
from frfupdate.models.reduction.full import REACH, FullSolution, Scope, modes_within, upper_response
from frfupdate.models.reduction.memory import require_memory
from frfupdate.models.reduction.products import combined, projection
from frfupdate.models.reduction.subspace import BATCH, EnergyBasis
from frfupdate.models.system import KINDS, System

MOST_DERIVATIVES = 240  # vectors; each costs a solve, and makes the reduced model larger
_DERIVATIVE_TOLERANCE = 1e-3  # a derivative that adds less than this share of itself is dropped
_UNSTRAINED = 1e-6  # of the largest pseudo-load; round-off gives a rigid mode about 1e-11
# To estimate the memory: the vectors that a basis usually needs.
_VECTORS_PER_DOF = 3
_VECTORS_PER_PARAMETER = 30
_VECTORS_FOR_MODES = 100
_CUTOFF_MARGIN = 1.1  # over the highest mode that the bounds can bring into the band
_LEAST_SOFTENING = 0.01  # no one parameter is taken to lower an eigenvalue to less than this share
_HIGHEST_CUTOFF = 2.0  # bounds may be far wider than needed; validation at the estimate covers the rest


@dataclass(frozen=True, eq=False)
class Reduction:
    """A reduced system, and the (equation, vector) basis that it was projected on."""

    system: System
    basis: np.ndarray | None = None  # none where the system is small enough as it is


def reduce(
    system: System,
    space: ParameterSpace,
    scope: Scope,
    progress: Callable[[str], None] = lambda message: None,
) -> Reduction:
    """Reduce a system about the initial values. A small system is returned as it is."""
    system.select(scope.dofs)  # refuses a DOF that the model lacks, before any long work
    if system.size <= DENSE_LIMIT:
        return Reduction(system)
    factors = system.factors(space.names)(space.initial)
    derivatives = min(MOST_DERIVATIVES, _VECTORS_PER_PARAMETER * len(space))
    require_memory(
        system, factors, _VECTORS_PER_DOF * len(scope.static_rows) + derivatives + _VECTORS_FOR_MODES
    )
    progress(f"factorizing {system.size:,} equations")
    full = FullSolution(system, factors, scope)
    progress("finding the modes")
    full.converge()
    reach = float(
        np.clip(_CUTOFF_MARGIN / np.sqrt(_lowest_eigenvalue_ratio(full, space)), REACH, _HIGHEST_CUTOFF)
    )
    if reach > REACH:
        full.converge(reach)
    progress("following the modes as the parameters change")
    return enrich(None, full, space, space.initial, reach)


def enrich(
    basis: np.ndarray | None,
    full: FullSolution,
    space: ParameterSpace,
    values: np.ndarray | None,
    reach: float = REACH,
) -> Reduction:
    """Add the full solution to a basis and, given its `values`, the solution's derivatives."""
    subspace = EnergyBasis(full.stiffness, full.mass, full.shift)
    if basis is not None:
        subspace.extend(basis)
    subspace.extend(full.essentials(reach))
    if values is not None:
        # One solve at a time, which is all that PARDISO allows.
        for derivatives in results_ahead(full.solve, _derivative_loads(full, space, values, reach), 1):
            subspace.extend(derivatives, tolerance=_DERIVATIVE_TOLERANCE)
    basis = subspace.basis
    del subspace  # its arrays are large enough to set the peak of memory
    basis = np.ascontiguousarray(basis)
    return project(full.system, basis, full.scope, full.rigid_modes())


def project(system: System, basis: np.ndarray, scope: Scope, rigid_modes: int) -> Reduction:
    """The Rayleigh-Ritz projection V' A V of every term A, for the (equation, vector) basis V."""
    terms = []
    for term in system.terms:
        projected = projection(term.matrix.tocsr(), basis)
        terms.append(replace(term, matrix=sparse.coo_array((projected + projected.T) / 2)))
    labels, observation = system.observed(scope.dofs, basis)
    reduced = System(
        tuple(terms),
        labels,
        system.damping,
        observation=observation,
        rigid_modes=rigid_modes,
        supports=system.supports.projected(basis),
        total_mass=system.total_mass,
    )
    return Reduction(reduced, basis)


def _lowest_eigenvalue_ratio(full: FullSolution, space: ParameterSpace) -> float:
    """The lowest share of itself that an elastic eigenvalue can fall to within the bounds.

    It is estimated from Rayleigh quotients, with one parameter at a time moved to its bounds.
    """
    system = full.system
    modes = full.modes()
    elastic = slice(full.rigid_modes(), modes_within(modes, REACH**2 * full.scope.top) + 1)
    shapes = combined(full.subspace.basis, modes.shapes[:, elastic])
    energies = np.array(
        in_parallel(lambda term: np.einsum("em,em->m", shapes, term.matrix @ shapes), system.terms)
    )
    is_stiffness = np.array([term.kind == "stiffness" for term in system.terms])
    is_mass = np.array([term.kind == "mass" for term in system.terms])
    formulas = system.factors(space.names)

    def quotients(values: np.ndarray) -> np.ndarray:
        factors = formulas(values)
        return (factors * is_stiffness) @ energies / np.maximum((factors * is_mass) @ energies, 1e-300)

    shares = np.ones(shapes.shape[1])
    for moved in np.eye(len(space), dtype=bool):
        ends = [quotients(np.where(moved, bound, space.initial)) for bound in space.bounds]
        shares *= np.clip(np.fmin(*ends) / quotients(space.initial), _LEAST_SOFTENING, 1.0)
    return float(np.nanmin(shares, initial=1.0))


def _derivative_loads(
    full: FullSolution, space: ParameterSpace, values: np.ndarray, reach: float
) -> Iterator[np.ndarray]:
    """In batches, the pseudo-loads whose responses are the derivatives of modes and static corrections."""
    modes = full.modes()
    scope = full.scope
    count = modes_within(modes, reach**2 * scope.top)
    static = upper_response(modes, count, full.reduced_loads()[:, scope.driven_rows], 0.0)
    coordinates = np.hstack([modes.shapes[:, :count], static])
    sources = combined(full.subspace.basis, coordinates / np.linalg.norm(coordinates, axis=0).clip(1e-300))
    # A static response has no eigenvalue, so it takes one in the middle of the band.
    eigenvalues = np.append(
        modes.stiffness[:count] / modes.mass[:count], np.full(static.shape[1], scope.top / 2)
    )
    gradient = full.system.factors(space.names).gradient(values) * space.slope(values)
    changing = gradient.T[gradient.any(axis=0)]

    if len(changing) * sources.shape[1] <= MOST_DERIVATIVES:
        rigid_modes = full.rigid_modes()
        for rates in changing:
            rows, forces = _pseudo_loads(full.system, rates, sources, eigenvalues)
            # A rigid motion strains nothing, so most stiffness parameters put only round-off on it.
            sizes = np.linalg.norm(forces, axis=0)
            needed = (np.arange(len(sizes)) >= rigid_modes) | (sizes >= _UNSTRAINED * sizes.max())
            loads = np.zeros((len(sources), np.count_nonzero(needed)), order="F")
            loads[rows] = forces[:, needed]
            yield loads
        return
    # Random mixtures span the directions that matter most, at a bounded cost in solves and memory.
    mixtures = np.zeros((len(sources), MOST_DERIVATIVES))
    random = stream(0, "derivatives")
    for rates in changing:
        rows, forces = _pseudo_loads(full.system, rates, sources, eigenvalues)
        mixtures[rows] += forces @ random.standard_normal((sources.shape[1], MOST_DERIVATIVES))
    for start in range(0, MOST_DERIVATIVES, BATCH):
        yield mixtures[:, start : start + BATCH]


def _pseudo_loads(
    system: System, rates: np.ndarray, shapes: np.ndarray, eigenvalues: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The equations that these factor derivatives touch, and (dK - λ dM + sqrt(λ) dC) φ on them."""
    matrices = [system.combine(kind, rates) for kind in KINDS]
    rows = np.flatnonzero(sum(np.diff(matrix.indptr) for matrix in matrices))
    stiffness, mass, viscous = (matrix[rows] @ shapes for matrix in matrices)
    return rows, stiffness - mass * eigenvalues + viscous * np.sqrt(eigenvalues)
