"""A linear structure whose matrices are sums of constant matrices times formulas of the parameters."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy import sparse

from frfupdate.core.frf import DIRECTIONS, Dof
from frfupdate.core.labels import Labels
from frfupdate.core.notes import Notes
from frfupdate.core.sensors import Sensor, weight_matrix
from frfupdate.errors import InputError
from frfupdate.models.expression import Binding, Formulas, Scalar, bound

Kind = Literal["stiffness", "mass", "viscous"]
KINDS: tuple[Kind, ...] = get_args(Kind)

# Added to every loss factor, so that an undamped resonance stays finite when a line falls exactly on it.
LEAST_LOSS_FACTOR = 1e-12


@dataclass(frozen=True, eq=False)
class Term:
    """A constant matrix times a formula of the parameters: one part of K, M or C."""

    kind: Kind
    factor: Scalar
    matrix: sparse.coo_array  # symmetric, with both triangles


@dataclass(frozen=True, eq=False)
class Supports:
    """The rows of K at the constrained DOFs. Multiplied by a displacement, they give the reactions."""

    labels: Labels = field(default_factory=Labels)
    terms: tuple[Term, ...] = ()  # each (held DOF, equation)

    def projected(self, basis: np.ndarray) -> "Supports":
        """For the coordinates of that (equation, vector) basis."""
        terms = [replace(term, matrix=sparse.coo_array(term.matrix @ basis)) for term in self.terms]
        return Supports(self.labels, tuple(terms))


class Readout(NamedTuple):
    """The output matrix, from the equations to the sensors, where these are not simply equations."""

    labels: Labels
    matrix: sparse.csr_array  # (label, equation)


class DampingValues(NamedTuple):
    """Damping coefficients as numbers. All fields may share leading axes, such as one for many points."""

    loss_factor: np.ndarray  # of structural damping: K becomes (1 + i loss_factor) K
    alpha: np.ndarray  # of Rayleigh damping: C = alpha M + beta K
    beta: np.ndarray
    modal_ratios: np.ndarray  # along the last axis, from the lowest elastic mode; the last serves the rest

    def equivalent_ratios(self, modal_ratios: np.ndarray, omega: np.ndarray) -> np.ndarray:
        """ζ + (η + alpha / ω + beta ω) / 2 for modes of ratio ζ and frequency ω in rad/s; η is the loss
        factor.
        """
        period = np.divide(1.0, omega, out=np.zeros_like(omega), where=omega > 0)
        added = self.loss_factor[..., None] + self.alpha[..., None] * period + self.beta[..., None] * omega
        return modal_ratios + added / 2


@dataclass(frozen=True)
class Damping:
    """Modal, structural and Rayleigh damping, which leave the modes uncoupled.

    They add to each other and to any viscous terms.
    """

    modal: tuple[Scalar, ...] = (0.0,)  # per elastic mode; the last serves the rest
    structural: Scalar = 0.0
    alpha: Scalar = 0.0  # C = alpha M + beta K
    beta: Scalar = 0.0

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        """All the coefficients in one row, to be stored or evaluated. Only this class knows their order."""
        return (self.structural, self.alpha, self.beta, *self.modal)

    @classmethod
    def from_scalars(cls, scalars: Sequence[Scalar]) -> "Damping":
        """The inverse of `scalars`."""
        structural, alpha, beta, *modal = scalars
        return cls(tuple(modal), structural, alpha, beta)

    def bound(self, binding: Binding) -> "Damping":
        """With some parameters fixed or renamed."""
        return self.from_scalars([bound(each, binding) for each in self.scalars])

    @staticmethod
    def named(values: np.ndarray) -> DampingValues:
        """Name the entries of an array whose last axis holds the values of `scalars`."""
        return DampingValues(
            loss_factor=values[..., 0],
            alpha=values[..., 1],
            beta=values[..., 2],
            modal_ratios=values[..., 3:],
        )


@dataclass(frozen=True, eq=False)
class System:
    """K, M and C, each as Σ factor(parameters) · matrix, in SI units and without the constrained DOFs."""

    terms: tuple[Term, ...]
    labels: Labels
    damping: Damping = Damping()
    held: Labels = field(default_factory=Labels)
    # A reduced system's labels name the rows of this matrix, which maps its coordinates to those DOFs.
    observation: np.ndarray | None = None
    # Counted before a reduction, which hides the round-off that tells them from elastic modes.
    rigid_modes: int | None = None
    readout: Readout | None = None  # if set, it alone is read
    supports: Supports = Supports()
    total_mass: "Scalar | None" = None  # in kg, where it is known
    logarithmic: bool = False  # whether the stiffness terms are those of a `LogarithmicModel`
    solver_runs: int = 0  # that it took to build
    notes: Notes = field(default_factory=Notes)  # on the program that computed it, and its warnings

    @property
    def size(self) -> int:
        """The number of equations."""
        return self.terms[0].matrix.shape[0]

    def equation_name(self, row: int) -> str:
        """What to call an equation in a message."""
        return self.labels.name(row) if self.observation is None else f"reduced coordinate {row + 1}"

    def factors(self, names: Sequence[str]) -> Formulas:
        """The terms' factors as a function of the values of the named parameters."""
        return Formulas([term.factor for term in self.terms], names)

    def combine(self, kind: Kind, factors: np.ndarray) -> sparse.csr_array:
        """The sum of that kind's terms, given a number for every term."""
        parts = [
            (factor, term.matrix)
            for factor, term in zip(factors, self.terms, strict=True)
            if term.kind == kind and factor != 0
        ]
        if not parts:
            return sparse.csr_array((self.size, self.size))
        values = np.concatenate([factor * matrix.data for factor, matrix in parts])
        rows = np.concatenate([matrix.row for _, matrix in parts])
        columns = np.concatenate([matrix.col for _, matrix in parts])
        return sparse.csr_array((values, (rows, columns)), shape=(self.size, self.size))

    def bound(self, binding: Binding) -> "System":
        """With some parameters fixed or renamed."""
        if not binding:
            return self

        def with_factors(terms: tuple[Term, ...]) -> tuple[Term, ...]:
            return tuple(replace(term, factor=bound(term.factor, binding)) for term in terms)

        return replace(
            self,
            terms=with_factors(self.terms),
            damping=self.damping.bound(binding),
            supports=replace(self.supports, terms=with_factors(self.supports.terms)),
            total_mass=None if self.total_mass is None else bound(self.total_mass, binding),
        )

    def with_sensors(self, sensors: Sequence[Sensor]) -> "System":
        """The same system, read through these sensors if there are any. A DOF that it lacks does not move."""
        if not sensors:
            return self
        dofs, weights = weight_matrix(sensors)
        row_of = self._readable.at_nodes({dof.node for dof in dofs})
        present = [column for column, dof in enumerate(dofs) if dof in row_of]
        matrix = weights[:, present] @ self._reading([row_of[dofs[column]] for column in present])
        return replace(self, readout=Readout(Labels.of([sensor.label for sensor in sensors]), matrix))

    def require_nodes(self, nodes: Collection[int]) -> None:
        """Refuse a mesh that is not this system's, on which a sensor would read nothing without a word."""
        present = {dof.node for dof in self.dofs_at(nodes)}.union(self.held.nodes.tolist())
        if missing := set(nodes) - present:
            raise InputError(
                f"model.mesh: a test point lies beside its node {min(missing)}, for which the matrices have "
                "no equations of its own; give the deck that they came from, with its supports, or use "
                "kind: deck"
            )

    def select(self, labels: Sequence[Dof]) -> np.ndarray:
        """(label, equation): the matrix that reads those sensors or DOFs off a solution.

        Transposed, it applies unit forces there. Signs are ignored.
        """
        return self._reading([self._row(label.unsigned) for label in labels]).toarray()

    def dofs_at(self, nodes: Collection[int]) -> tuple[Dof, ...]:
        """All that can be selected at those nodes or test points."""
        return tuple(self._readable.at_nodes(nodes))

    def observed(self, labels: Sequence[Dof], basis: np.ndarray) -> tuple[Labels, np.ndarray]:
        """A reduced system's `labels` and `observation`: those sensors, and the other DOFs of their nodes.

        The other DOFs tell what a sensor's mass, or an error of its place or direction, would do.
        """
        measured = set(labels)
        others = [dof for dof in self.dofs_at({label.node for label in labels}) if dof not in measured]
        every = [*labels, *others]
        return Labels.of(every), self._reading([self._row(dof) for dof in every]) @ basis

    @property
    def _readable(self) -> Labels:
        return self.labels if self.readout is None else self.readout.labels

    def _reading(self, rows: Sequence[int]) -> sparse.csr_array:
        """(row, equation), for rows of the readable labels."""
        if self.readout is not None:
            return self.readout.matrix[list(rows)]
        if self.observation is not None:
            return sparse.csr_array(self.observation[list(rows)])
        return sparse.csr_array((np.ones(len(rows)), (range(len(rows)), rows)), shape=(len(rows), self.size))

    def _row(self, dof: Dof) -> int:
        labels = self._readable
        rows = labels.find(dof)
        if len(rows) == 1:
            return int(rows[0])
        if len(rows) > 1:
            reason = (
                f"labels {len(rows)} equations of the model, so it is ambiguous; give each its own label. "
                "CalculiX repeats the labels of shells and beams, which it expands into solids: for those, "
                "use `kind: deck`"
            )
        elif len(self.held.find(dof)):
            reason = "is held in the model, so it cannot move; free it or leave its channels out"
        else:
            at_node = np.unique(labels.directions[labels.nodes == dof.node])
            present = [DIRECTIONS[direction] for direction in at_node if direction >= 0]
            if present:
                detail = f"whose node {dof.node} has only {', '.join(present)}"
            else:
                detail = f"which has no free node {dof.node}"
            reason = f"is not in the model, {detail}; correct the channel's label or the model's DOFs"
        raise InputError(f"the measured DOF {dof} {reason}")
