"""Davidson's method for a large sparse system, converged for the measured band and DOFs.

A subspace grows by corrections until the residual forces vanish, both on the modes below the cutoff and on
the higher modes' response to each force. Unlike the Lanczos method, this can start from a good guess, and a
factorization made at nearby values serves as well as an exact one.

See Davidson, "The iterative calculation of a few of the lowest eigenvalues and corresponding eigenvectors of
large real-symmetric matrices" (1975).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from frfupdate.core.frf import Dof, Grid, measured_dofs
from frfupdate.core.labels import Labels
from frfupdate.core.seeds import stream
from frfupdate.core.threads import in_parallel
from frfupdate.errors import InputError, StudyError
from frfupdate.models.eigenproblem import (
    Eigenpairs,
    UnsolvableError,
    count_rigid,
    solve_modes,
    typical_eigenvalue,
)
from frfupdate.models.reduction.factor import Solve, factorize, whole_blocks
from frfupdate.models.reduction.products import applied, combined, inner
from frfupdate.models.reduction.subspace import Subspace, independent
from frfupdate.models.system import KINDS, System, Term

REACH = 1.3  # modes are found up to this multiple of the highest line
MOST_MODES = 500
_RESIDUAL = 3e-4  # frequencies and FRFs err by about its square
_RESIDUAL_OF_SCAN = 3e-5  # without a static response at both ends of a channel, its FRF errs by about this
_GUARD_MODES = 2  # above the cutoff; they show that no mode below it is missing
_GUARD_RESIDUAL = 0.1  # for that they need not be accurate
_MOST_ITERATIONS = 200
_SAME_EIGENVALUE = 1e-7  # relative; a converged mode is recognized by its eigenvalue
_NEGLIGIBLE_RESIDUAL = 1e-9
_FEW_DOFS = 12  # up to so many, resolving the response to a force at each of them costs little
# Beyond so many DOFs a test is a scan or a roving one, and only its driven DOFs get a static response.
_MANY_DOFS = 128
# A response counts as at least this share of its load, or a tiny one would need absurd accuracy.
_LEAST_RESPONSE = 0.1
# A response this many times larger than the diagonal stiffness suggests has met only round-off.
_MECHANISM_GROWTH = 1e15

# These are shares of the eigenvalue at the top of the band.
_SHIFT = 0.01  # makes a free structure's stiffness definite, and is too low to slow convergence
_RESPONSE_POINTS = (0.6, 1.0)  # where the higher modes' response is kept, besides the static one
_RESPONSE_POINTS_OF_SCAN = (0.25, 0.5, 0.75, 0.9, 1.0)
_RIGID_LIMIT = 1e-4  # rigid-body modes are looked for below this


@dataclass(frozen=True)
class Scope:
    """The DOFs and the highest frequency for which a reduced model must be accurate."""

    dofs: tuple[Dof, ...]
    # The DOFs at which the response to a force is resolved. By reciprocity, one side of each channel will do.
    driven: tuple[Dof, ...]
    top_hz: float

    @classmethod
    def of(cls, grids: Sequence[Grid]) -> "Scope":
        """The scope that covers those channels and lines."""
        dofs = measured_dofs(grids)
        top_hz = float(max(grid.frequency_hz[-1] for grid in grids))
        if len(dofs) <= _FEW_DOFS:
            return cls(dofs, dofs, top_hz)
        channels = [channel for grid in grids for channel in grid.channels]
        references = {channel.reference.unsigned for channel in channels}
        responses = {channel.response.unsigned for channel in channels}
        fewer = min(references, responses, key=len)
        return cls(dofs, tuple(sorted(fewer)), top_hz)

    def with_loads(self, dofs: Sequence[Dof]) -> "Scope":
        """With the response to a force at those DOFs too."""
        if not dofs:
            return self
        return Scope(tuple(sorted({*self.dofs, *dofs})), tuple(sorted({*self.driven, *dofs})), self.top_hz)

    @property
    def top(self) -> float:
        """ω² at the highest line, in (rad/s)²."""
        return (2 * np.pi * self.top_hz) ** 2

    @property
    def driven_rows(self) -> list[int]:
        """The positions of the driven DOFs among all."""
        return [self.dofs.index(dof) for dof in self.driven]

    @property
    def is_scan(self) -> bool:
        """Whether there are too many DOFs for each to get a static response."""
        return len(self.dofs) > _MANY_DOFS

    @property
    def static_rows(self) -> list[int]:
        """The positions of the DOFs whose static response joins a basis. Each makes the model larger."""
        return self.driven_rows if self.is_scan else list(range(len(self.dofs)))


def modes_within(modes: Eigenpairs, eigenvalue: float) -> int:
    """How many modes lie at or below that eigenvalue."""
    return int(np.count_nonzero(modes.stiffness <= eigenvalue * modes.mass))


def upper_response(modes: Eigenpairs, first: int, loads: np.ndarray, eigenvalue: float) -> np.ndarray:
    """Σ φ φ' f / (k - λ m) over the modes from `first` up. At λ = 0 it is the static correction."""
    shapes = modes.shapes[:, first:]
    dynamic_stiffness = modes.stiffness[first:] - eigenvalue * modes.mass[first:]
    return shapes @ (shapes.T @ loads / dynamic_stiffness[:, None])


def essentials(
    modes: Eigenpairs, loads: np.ndarray, viscous: np.ndarray, scope: Scope, reach: float
) -> np.ndarray:
    """Ritz vectors for the FRFs: the low modes, then the higher modes' static and in-band responses."""
    count = min(modes_within(modes, reach**2 * scope.top) + _GUARD_MODES, modes.elastic.stop)
    driven = loads[:, scope.driven_rows]
    static = loads[:, scope.static_rows]
    vectors = np.hstack([modes.shapes[:, :count], upper_response(modes, count, static, 0.0)])
    if viscous.any():
        # Dashpots push back on the structure, so their forces are further loads.
        reactions = independent(viscous @ vectors)
        vectors = np.hstack([vectors, upper_response(modes, count, reactions, 0.0)])
        driven = np.hstack([driven, reactions])
    points = _RESPONSE_POINTS_OF_SCAN if scope.is_scan else _RESPONSE_POINTS
    in_band = [upper_response(modes, count, driven, share * scope.top) for share in points]
    return np.hstack([vectors, *in_band])


class FullSolution:
    """The full matrices at one set of factors, and a subspace that `converge` makes accurate for them.

    `guess` holds vectors to start from. `solve` is a factorization made at nearby values, if there is one.
    """

    def __init__(
        self,
        system: System,
        factors: np.ndarray,
        scope: Scope,
        guess: np.ndarray | None = None,
        solve: Solve | None = None,
    ) -> None:
        self.system = system
        self.scope = scope
        self.stiffness, self.mass, self.viscous = in_parallel(partial(system.combine, factors=factors), KINDS)
        # Called for its checks, which name a faulty equation before the factorization fails on it.
        typical_eigenvalue(self.stiffness.diagonal(), self.mass.diagonal(), system.equation_name)
        self.loads = system.select(scope.dofs).T
        self._loaded = np.flatnonzero(self.loads.any(axis=1))
        self._residual = _RESIDUAL_OF_SCAN if scope.is_scan else _RESIDUAL
        self.shift = _SHIFT * scope.top
        if solve is None:
            solve = factorize(whole_blocks(self.stiffness + self.shift * self.mass, system.labels.nodes))
        self.solve: Solve = solve
        self.subspace = Subspace(self.stiffness, self.mass, self.shift)
        self._converged_eigenvalues = np.empty(0)
        if guess is not None:
            self.subspace.extend(guess)
        if scope.dofs:  # a test of frequencies alone has none
            self.subspace.extend(self.solve(self.loads[:, scope.static_rows]))
        self.subspace.extend(self._probes())

    def converge(self, reach: float = REACH) -> None:
        """Grow the subspace until it is accurate up to that multiple of the highest line."""
        for _ in range(_MOST_ITERATIONS):
            if self._iterate(reach):
                return
        raise StudyError(
            "the model's modes did not converge; check it for extreme stiffnesses and mechanisms"
        )

    def modes(self) -> Eigenpairs:
        """The Ritz approximations of the modes, in the subspace's coordinates."""
        return solve_modes(self.subspace.stiffness, self.subspace.mass, rigid=0)

    def essentials(self, reach: float = REACH) -> np.ndarray:
        """Those Ritz vectors in the full model's coordinates."""
        reduced = essentials(self.modes(), self.reduced_loads(), self._reduced_viscous(), self.scope, reach)
        return combined(self.subspace.basis, reduced)

    def reduced_loads(self) -> np.ndarray:
        """(coordinate, DOF): a unit force at each of the scope's DOFs, projected on the subspace."""
        return self.subspace.basis[self._loaded].T @ self.loads[self._loaded]

    def rigid_modes(self) -> int:
        """How many modes lie at 0 Hz, judged by their strain energy in the full matrices."""
        modes = self.modes()
        count = min(modes_within(modes, _RIGID_LIMIT * self.scope.top) + 1, modes.elastic.stop)
        if count == 1:
            return 0
        shapes = self.subspace.basis @ modes.shapes[:, :count]
        mass = modes.mass[:count]
        uncancelled = np.sum(np.abs(shapes) * (abs(self.stiffness) @ np.abs(shapes)), axis=0)
        energies = np.sum(shapes * (self.stiffness @ shapes), axis=0)  # unlike modes.stiffness, with signs
        return count_rigid(energies / mass, uncancelled / mass)

    def frozen(self) -> System:
        """The system projected on the subspace at these values. It no longer depends on the parameters."""
        matrices = (self.subspace.stiffness, self.subspace.mass, self._reduced_viscous())
        terms = []
        for kind, matrix in zip(KINDS, matrices, strict=True):
            if matrix.any():
                terms.append(Term(kind, 1.0, sparse.coo_array(matrix)))
        labels, observation = self.system.observed(self.scope.dofs, self.subspace.basis)
        return replace(
            self.system,
            terms=tuple(terms),
            labels=labels,
            supports=self.system.supports.projected(self.subspace.basis),
            held=Labels(),
            readout=None,
            observation=observation,
            rigid_modes=self.rigid_modes(),
        )

    def _iterate(self, reach: float) -> bool:
        """Correct the subspace once. Returns whether it has converged."""
        limit = reach**2 * self.scope.top
        modes = self.modes()
        within = modes_within(modes, limit)
        if within > MOST_MODES:
            top = f"{reach * self.scope.top_hz:.4g} Hz"
            raise InputError(f"band: the model has over {MOST_MODES} modes up to {top}; lower its top")
        count = min(within + _GUARD_MODES, modes.elastic.stop)
        eigenvalues = modes.stiffness[:count] / modes.mass[:count] + self.shift
        known = np.isclose(eigenvalues[:, None], self._converged_eigenvalues, rtol=_SAME_EIGENVALUE, atol=0)
        pending = np.flatnonzero(~known.any(axis=1))

        residuals = np.hstack([self._modal_residuals(modes, pending), self._forced_residuals(modes, count)])
        sizes, added = self._correct(residuals)
        modal_sizes, forced_sizes = np.split(sizes, [len(pending)])
        newly_converged = eigenvalues[pending[modal_sizes < self._residual]]
        self._converged_eigenvalues = np.append(self._converged_eigenvalues, newly_converged)
        if not added:
            return True
        allowed = np.where(pending < within, self._residual, _GUARD_RESIDUAL)
        accurate = bool((modal_sizes < allowed).all() and (forced_sizes < self._residual).all())
        # The last corrections may have brought a further mode below the cutoff.
        return accurate and modes_within(self.modes(), limit) == within

    def _reduced_viscous(self) -> np.ndarray:
        if not self.viscous.nnz:
            return np.zeros_like(self.subspace.mass)
        basis = self.subspace.basis
        return inner(basis, applied(self.viscous, basis))

    @cached_property
    def _shifted_diagonal(self) -> np.ndarray:
        return self.stiffness.diagonal() + self.shift * self.mass.diagonal()

    def _probes(self) -> np.ndarray:
        """Responses to random loads, which reach any mechanism, and the modes that no measured DOF does."""
        diagonal = self._shifted_diagonal
        random = stream(0, "probes").standard_normal((len(diagonal), 2))
        inertia_load = self.mass @ random[:, 0]
        load_everywhere = np.sqrt(diagonal) * random[:, 1]  # on massless DOFs too
        inertia_response, response = self.solve(np.column_stack([inertia_load, load_everywhere])).T
        diagonal_energy = diagonal * response**2
        # Written with `not`, so that NaN fails too.
        if not diagonal_energy.sum() < _MECHANISM_GROWTH * abs(load_everywhere @ response):
            where = self.system.equation_name(int(np.argmax(diagonal_energy)))
            raise UnsolvableError(
                f"the model has a massless mechanism, or elements far too short, at {where}; "
                "hold it, brace it or give it mass"
            )
        return np.column_stack([inertia_response, self.solve(self.mass @ response)])

    def _modal_residuals(self, modes: Eigenpairs, which: np.ndarray) -> np.ndarray:
        """The residual forces (K - λ M) x of those modes, at unit energy."""
        k = modes.stiffness[which]
        m = modes.mass[which]
        return self.subspace.unbalanced(modes.shapes[:, which] / np.sqrt(k + self.shift * m), k / m)

    def _forced_residuals(self, modes: Eigenpairs, count: int) -> np.ndarray:
        """The residual forces of the higher modes' response, at 0 Hz and at the highest line."""
        subspace = self.subspace
        low = modes.shapes[:, :count]
        loads = self.loads[:, self.scope.driven_rows]
        reduced = self.reduced_loads()[:, self.scope.driven_rows]
        if self.viscous.nnz:
            motions = np.hstack([low, upper_response(modes, count, reduced, 0.0)])
            loads = np.hstack([loads, independent(self.viscous @ combined(subspace.basis, motions))])
            reduced = inner(subspace.basis, loads)
        # The low modes' inertia balances part of each load, and the rest is for the higher modes.
        upper_loads = loads - combined(subspace.inertia, low @ (low.T @ reduced / modes.mass[:count, None]))
        least_size = _LEAST_RESPONSE * np.linalg.norm(reduced, axis=0)
        residuals = []
        for eigenvalue in 0.0, self.scope.top:
            response = upper_response(modes, count, reduced, eigenvalue)
            size = np.linalg.norm(response, axis=0) + least_size + 1e-100
            residuals.append((upper_loads - subspace.unbalanced(response, eigenvalue)) / size)
        return np.hstack(residuals)

    def _correct(self, residuals: np.ndarray) -> tuple[np.ndarray, int]:
        """Add the response to the residual forces. Returns their energy norms, and the number added."""
        scale = 1 / np.sqrt(self._shifted_diagonal)[:, None]
        scaled = residuals * scale
        # Residuals of a Krylov space span few directions, and each costs a solve.
        directions = independent(scaled, floor=_NEGLIGIBLE_RESIDUAL)
        if not directions.shape[1]:
            return np.zeros(residuals.shape[1]), 0
        forces = directions / scale
        corrections = self.solve(forces)
        components = inner(directions, scaled)
        energies = np.sum(components * (inner(forces, corrections) @ components), axis=0)
        return np.sqrt(np.abs(energies)), self.subspace.extend(corrections)
