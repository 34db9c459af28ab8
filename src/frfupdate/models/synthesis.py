"""FRFs by modal superposition, with their exact derivatives, where damping leaves the modes uncoupled.

The derivatives of the shapes are sums over all the modes, as in Fox and Kapoor, "Rates of change of
eigenvalues and eigenvectors" (1968). Throughout, k and m are the modal stiffnesses and masses.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from frfupdate.core.frf import Dof, Grid
from frfupdate.core.modes import ModeDerivatives, ModeSet
from frfupdate.models.body import Body
from frfupdate.models.condensation import condensed_modes
from frfupdate.models.eigenproblem import Eigenpairs
from frfupdate.models.model import Response, TotalMass
from frfupdate.models.modification import loaded, softened
from frfupdate.models.normal_modes import MatrixDerivatives, UnitModes, eigenpair_derivatives
from frfupdate.models.sensitivity import FactoredSensitivity, Sensitivity, reciprocal
from frfupdate.models.system import LEAST_LOSS_FACTOR, Damping, DampingValues, Kind

_MANY_PARAMETERS = 12


class _Synthesis(NamedTuple):
    modal_receptances: np.ndarray  # (mode, line)
    receptance: np.ndarray  # (channel, line)


class _DampingDerivatives(NamedTuple):
    """What the damping's own parameters add to each mode's damping, as (mode, parameter) arrays."""

    hysteretic: np.ndarray
    viscous: np.ndarray


@dataclass(frozen=True, eq=False)
class ModalResponse(Response):
    """The response of a system whose modes are all known. Derivatives are computed only on demand."""

    modes: Eigenpairs
    select: Callable[[Sequence[Dof]], np.ndarray]  # as `System.select`
    damping: DampingValues
    damping_gradient: Callable[[], DampingValues]  # with a first axis for the parameters
    matrix_derivatives: Callable[[Kind], MatrixDerivatives]
    body: Body
    # As `matrix_derivatives`, but on the vectors that have those (mode, vector) coordinates.
    projected_derivatives: Callable[[Kind, np.ndarray], MatrixDerivatives] | None = field(
        default=None, kw_only=True
    )

    @property
    def natural_hz(self) -> np.ndarray:
        """The frequencies of the elastic modes, ascending."""
        return self.modes.natural_hz

    @property
    def rigid_modes(self) -> int:
        """How many modes lie at 0 Hz."""
        return self.modes.rigid

    def frf(self, grid: Grid) -> np.ndarray:
        """(channel, line): the complex FRFs."""
        return self._synthesis(grid).receptance * grid.from_receptance()

    def derivative(self, grid: Grid) -> np.ndarray:
        """(channel, line, parameter): the derivatives of the complex FRFs."""
        factors = self._factored_sensitivity(grid)
        return (factors.basis.T @ factors.weights) * grid.from_receptance()[:, :, None]

    def sensitivity(self, grid: Grid) -> Sensitivity:
        """The derivatives of ln |FRF|, in factored form."""
        return self._condensed(grid)._factored_sensitivity(grid).condensed(grid.omega)

    @property
    def is_sum_of_modes(self) -> bool:
        """True, since this damping leaves the modes uncoupled."""
        return True

    @property
    def is_truncated(self) -> bool:
        """True for a deck's modes."""
        return self.body.system.logarithmic

    def normal_modes(self, dofs: Sequence[Dof]) -> ModeSet:
        """All the modes at those DOFs, scaled to unit modal mass."""
        return self._mode_set(tuple(dofs), self.select(tuple(dofs)) @ self.modes.shapes)

    def mode_derivatives(self, dofs: Sequence[Dof], combination: np.ndarray) -> ModeDerivatives:
        """Those of `normal_modes(dofs).combined(combination)`."""
        log_hz, coordinates = eigenpair_derivatives(
            self.modes, combination, self.matrix_derivatives, len(self.body.values)
        )
        shapes = np.tensordot(self.select(tuple(dofs)) @ self.modes.shapes, coordinates, 1)
        return ModeDerivatives(log_hz, shapes, self._ratio_derivatives(combination, log_hz, coordinates))

    def dofs_at(self, nodes: Iterable[int]) -> tuple[Dof, ...]:
        """The DOFs of those nodes at which the modes are known."""
        return self.body.system.dofs_at(set(nodes))

    def support_forces(self) -> ModeSet | None:
        """The normal modes with the reactions at the held DOFs as their shapes."""
        dofs, forces = self.body.reactions(
            self.modes.shapes if self.body.strains is None else self.body.strains
        )
        return self._mode_set(dofs, forces) if forces.any() else None

    def total_mass(self) -> TotalMass | None:
        """None if the system does not know it."""
        return self.body.total_mass()

    def with_masses(self, dofs: Sequence[Dof], mass: float) -> "ModalResponse":
        """Solved again, in modal coordinates, with that mass on each DOF."""
        new = loaded(self.modes, self.select(tuple(dofs)) @ self.modes.shapes, mass)
        return self._in_new_modes(new, new.shapes)

    def with_giving_supports(self, flexibilities: Mapping[Dof, float]) -> "ModalResponse":
        """Solved again, in modal coordinates, with a spring at each of those held DOFs."""
        dofs, forces = self.body.reactions(self.modes.shapes)
        new, strains = softened(self.modes, forces, np.array([flexibilities.get(dof, 0.0) for dof in dofs]))
        response = self._in_new_modes(new, strains)
        return replace(response, body=replace(self.body, strains=self.modes.shapes @ strains))

    def _in_new_modes(self, new: Eigenpairs, strains: np.ndarray) -> "ModalResponse":
        """Both the new shapes, and the part of them that strains the structure, are in these modes' terms."""

        @cache
        def matrix_derivatives(kind: Kind) -> MatrixDerivatives:
            parameters, matrices = self.matrix_derivatives(kind)
            basis = strains if kind == "stiffness" else new.shapes
            return MatrixDerivatives(parameters, basis.T @ matrices @ basis)

        def projected_derivatives(kind: Kind, vectors: np.ndarray) -> MatrixDerivatives:
            return self._projected(kind, (strains if kind == "stiffness" else new.shapes) @ vectors)

        modes = replace(new, shapes=self.modes.shapes @ new.shapes)
        return replace(
            self,
            modes=modes,
            matrix_derivatives=matrix_derivatives,
            projected_derivatives=projected_derivatives,
        )

    def _projected(self, kind: Kind, vectors: np.ndarray) -> MatrixDerivatives:
        if self.projected_derivatives is not None:
            return self.projected_derivatives(kind, vectors)
        parameters, matrices = self.matrix_derivatives(kind)
        return MatrixDerivatives(parameters, vectors.T @ matrices @ vectors)

    def _condensed(self, grid: Grid) -> "ModalResponse":
        """With fewer modes for the same derivatives on that grid, where many parameters make that pay."""
        if len(self.body.values) < _MANY_PARAMETERS:
            return self
        shapes, _, _ = self._shapes(grid)
        with_own_damping = self.modes.rigid + len(self.damping.modal_ratios)
        new = condensed_modes(self.modes, shapes, grid.omega.max() ** 2, with_own_damping)
        if new is None:
            return self
        modes = replace(new, shapes=self.modes.shapes @ new.shapes)
        derivatives = partial(self._projected, vectors=new.shapes)
        return replace(self, modes=modes, matrix_derivatives=derivatives, projected_derivatives=None)

    def with_decay(self, decay: float) -> "ModalResponse":
        """Adds 2 `decay` M to the damping matrix, which raises every mode's decay rate equally."""
        return replace(self, damping=self.damping._replace(alpha=np.asarray(self.damping.alpha + 2 * decay)))

    def with_modal_damping(self, ratios: np.ndarray) -> "ModalResponse":
        """With no other damping coefficient than these ratios."""
        coefficients = np.array(Damping(tuple(ratios)).scalars)
        unchanging = Damping.named(np.zeros((len(self.body.values), len(coefficients))))
        return replace(self, damping=Damping.named(coefficients), damping_gradient=lambda: unchanging)

    def _mode_set(self, dofs: tuple[Dof, ...], shapes: np.ndarray) -> ModeSet:
        unit = UnitModes.of(self.modes)
        return ModeSet(unit.omega / (2 * np.pi), dofs, shapes * unit.scale, self._equivalent_ratios)

    @cached_property
    def _equivalent_ratios(self) -> np.ndarray:
        """Each mode's viscous damping ratio, from all kinds of damping."""
        return self.damping.equivalent_ratios(self._ratios, UnitModes.of(self.modes).omega)

    def _ratio_derivatives(
        self, combination: np.ndarray, log_hz: np.ndarray, coordinates: np.ndarray
    ) -> np.ndarray:
        """(result, parameter): those of the equivalent ratios, given those of the frequencies and shapes."""
        shares = combination**2
        omega = UnitModes.of(self.modes).omega @ shares
        gradient = self.damping_gradient()
        direct = gradient.equivalent_ratios(gradient.modal_ratios @ self._ratio_shares.T @ shares, omega)
        by_log_hz = (self.damping.beta * omega - self.damping.alpha / omega) / 2
        return direct.T + by_log_hz[:, None] * log_hz

    def _factored_sensitivity(self, grid: Grid) -> FactoredSensitivity:
        """The derivative of H = sum of A / z over the modes, which is the sum of dA / z - A dz / z².

        A is the modal constant, and z the mode's dynamic stiffness.
        """
        shapes, responses, references = self._shapes(grid)
        at_response = shapes[responses][:, :, None]
        at_reference = shapes[references][:, :, None]
        modal_receptances, receptance = self._synthesis(grid)
        squares = modal_receptances * modal_receptances
        hysteretic, viscous = self._damping_derivatives
        shape_derivatives, pole_shifts = self._mode_derivatives(shapes, viscous.shape[1])

        # The modal constants change.
        basis = [modal_receptances]
        weights = [at_response * shape_derivatives[references] + at_reference * shape_derivatives[responses]]
        # The natural frequencies change.
        basis.append(squares * self._dynamic_stiffness_slope(grid.omega))
        weights.append(-at_response * pole_shifts[references])
        # The damping coefficients change.
        constants = at_response * at_reference
        if hysteretic.any():
            basis.append(squares * -1j)
            weights.append(constants * hysteretic)
        if viscous.any():
            basis.append(squares * (-1j * grid.omega))
            weights.append(constants * viscous)
        return FactoredSensitivity(
            reciprocal(receptance), np.concatenate(basis), np.concatenate(weights, axis=1)
        )

    @cached_property
    def _synthesized(self) -> WeakKeyDictionary[Grid, _Synthesis]:
        return WeakKeyDictionary()

    def _synthesis(self, grid: Grid) -> _Synthesis:
        """The sum over the modes. It is kept, since the derivatives need it again."""
        if grid not in self._synthesized:
            shapes, responses, references = self._shapes(grid)
            constants = shapes[responses] * shapes[references]
            modal_receptances = self._receptances_on(grid)
            # The constants are real, so a product of real matrices does, at half the cost.
            receptance = (constants @ modal_receptances.view(float)).view(complex)
            self._synthesized[grid] = _Synthesis(modal_receptances, receptance)
        return self._synthesized[grid]

    def _receptances_on(self, grid: Grid) -> np.ndarray:
        """The modal receptances. Grids that are parts of one scan share them."""
        for other, synthesis in self._synthesized.items():
            if other.frequency_hz is grid.frequency_hz:
                return synthesis.modal_receptances
        return self._modal_receptances(grid.omega)

    def _shapes(self, grid: Grid) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mode shapes at the grid's DOFs, and the rows of each channel's response and reference."""
        dofs, responses, references = grid.rows
        return self.select(dofs) @ self.modes.shapes, responses, references

    @cached_property
    def _ratio_shares(self) -> np.ndarray:
        """(mode, stated ratio): the matrix that turns the stated damping ratios into each mode's.

        Modes of one frequency have no order, so they share their mean ratio.
        """
        modes = self.modes
        stated = len(self.damping.modal_ratios)
        elastic = np.arange(len(modes.mass))[modes.elastic]
        shares = np.zeros((len(modes.mass), stated))
        shares[elastic, np.minimum(np.arange(len(elastic)), stated - 1)] = 1.0
        if stated > 1:
            repeated = modes.gaps[modes.elastic, modes.elastic] == 0
            shares[elastic] = repeated @ shares[elastic] / repeated.sum(axis=1, keepdims=True)
        return shares

    @cached_property
    def _ratios(self) -> np.ndarray:
        """Each mode's damping ratio, zeta."""
        return self._ratio_shares @ self.damping.modal_ratios

    def _modal_receptances(self, omega: np.ndarray) -> np.ndarray:
        """1 / z, (mode, line): z = k (1 + iη) - m ω² + iω (alpha m + beta k + 2 ζ sqrt(k m))."""
        k = self.modes.stiffness[:, None]
        m = self.modes.mass[:, None]
        damping = self.damping
        viscous = damping.alpha * m + damping.beta * k + 2 * self._ratios[:, None] * np.sqrt(k * m)
        dynamic_stiffness = np.empty((len(k), len(omega)), complex)
        dynamic_stiffness.real = k - m * omega**2
        dynamic_stiffness.imag = (damping.loss_factor + LEAST_LOSS_FACTOR) * k + viscous * omega
        return np.reciprocal(dynamic_stiffness, out=dynamic_stiffness)

    @cached_property
    def _modal_damping_slopes(self) -> tuple[np.ndarray, np.ndarray]:
        """The derivatives of 2 zeta sqrt(k m) by k and by m."""
        k = self.modes.stiffness
        m = self.modes.mass
        root = np.sqrt(k * m)
        scale = np.divide(self._ratios, root, out=np.zeros_like(root), where=root > 0)
        return scale * m, scale * k

    def _dynamic_stiffness_slope(self, omega: np.ndarray) -> np.ndarray:
        """(mode, line): the change of z as (k, m) moves by (shift, -1), which keeps the modes' scale."""
        shift = self.modes.shift
        damping = self.damping
        by_stiffness, by_mass = self._modal_damping_slopes
        viscous = shift * (damping.beta + by_stiffness) - damping.alpha - by_mass
        return (shift * (1 + 1j * damping.loss_factor) + omega**2) + np.outer(1j * viscous, omega)

    @cached_property
    def _damping_derivatives(self) -> _DampingDerivatives:
        k = self.modes.stiffness[:, None]
        m = self.modes.mass[:, None]
        gradient = self.damping_gradient()
        modal = 2 * np.sqrt(k * m) * (self._ratio_shares @ gradient.modal_ratios.T)
        return _DampingDerivatives(
            hysteretic=k * gradient.loss_factor, viscous=m * gradient.alpha + k * gradient.beta + modal
        )

    def _mode_derivatives(self, shapes: np.ndarray, parameter_count: int) -> tuple[np.ndarray, np.ndarray]:
        """Two (DOF, mode, parameter) arrays: each shape's derivative, and the shape times its pole's shift.

        Modes of one frequency have no derivatives of their own, but the sum over them has. So their
        coupling goes into the second array, where nothing is divided by their gap.
        """
        modes = self.modes
        repeated = modes.gaps == 0
        all_distinct = np.count_nonzero(repeated) == len(repeated)
        inverse_gaps = np.divide(-1.0, modes.gaps, out=np.zeros_like(modes.gaps), where=~repeated)
        shape_derivatives = np.zeros((parameter_count, *shapes.shape))
        pole_shifts = np.zeros_like(shape_derivatives)

        def add(kind: Kind, in_eigenproblem: np.ndarray, in_scale: float) -> None:
            """The arguments are the matrix's factors in m K - k M, and in the scale K + shift M."""
            parameters, matrices = self.matrix_derivatives(kind)
            participation = inverse_gaps * in_eigenproblem - 0.5 * in_scale * repeated
            shape_derivatives[parameters] += shapes @ (matrices * participation)
            if all_distinct:
                diagonals = matrices.diagonal(axis1=1, axis2=2)
                pole_shifts[parameters] += shapes * (diagonals * in_eigenproblem)[:, None, :]
            else:
                pole_shifts[parameters] += shapes @ (matrices * (repeated * in_eigenproblem))

        add("stiffness", modes.mass, 1.0)
        add("mass", -modes.stiffness, modes.shift)
        return shape_derivatives.transpose(1, 2, 0), pole_shifts.transpose(1, 2, 0)
