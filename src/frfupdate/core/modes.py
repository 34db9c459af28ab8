"""Normal modes at labelled DOFs: one type for measured, computed and regressed modes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from frfupdate.core.frf import ROTATIONS, Dof
from frfupdate.core.sensors import Sensor, weight_matrix
from frfupdate.core.units import UnitSystem


class StatedPartner(NamedTuple):
    """The mode of the model with which a study pairs a measured one."""

    number: int | None  # among the initial model's elastic modes, from 1; None for no partner
    shape: np.ndarray | None = None  # in the initial model, at the measured DOFs


class Deviations(NamedTuple):
    """The standard deviations of measured modes."""

    log_hz: np.ndarray  # of each frequency by itself, relative
    common: float  # of all the frequencies together, relative
    damping: np.ndarray
    shape_covariances: np.ndarray  # (mode, DOF, DOF)

    def where(self, chosen: np.ndarray) -> "Deviations":
        """Those of the modes."""
        return Deviations(
            self.log_hz[chosen], self.common, self.damping[chosen], self.shape_covariances[chosen]
        )

    def transformed(self, weights: np.ndarray) -> "Deviations":
        """For shapes that are (new DOF, DOF) weights times these."""
        return self._replace(shape_covariances=weights @ self.shape_covariances @ weights.T)


@dataclass(frozen=True, eq=False)
class ModeSet:
    """Real modes. A negative frequency stands for a negative eigenvalue."""

    natural_hz: np.ndarray
    dofs: tuple[Dof, ...]  # unsigned; none for frequencies alone
    shapes: np.ndarray  # (DOF, mode), of unit modal mass where `scaled`
    damping: np.ndarray | None = None  # each mode's ratio, where known
    scaled: bool = True
    partners: tuple[StatedPartner | None, ...] = ()  # of measured modes, if a study states any
    deviations: Deviations | None = None  # of measured modes, where they are known

    @property
    def natural_hz_std(self) -> np.ndarray:
        """NaN where it is unknown."""
        if self.deviations is None:
            return np.full(len(self.natural_hz), np.nan)
        return self.natural_hz * np.hypot(self.deviations.log_hz, self.deviations.common)

    @property
    def rigid_modes(self) -> int:
        """How many lie at exactly 0 Hz."""
        return int(np.count_nonzero(self.natural_hz == 0))

    @property
    def is_stated(self) -> np.ndarray:
        """Whether a study states each mode's partner, or that it has none."""
        return np.array([each is not None for each in self.partners] or [False] * len(self.natural_hz), bool)

    @property
    def is_set_aside(self) -> np.ndarray:
        """Whether a study states that the model is not meant to have each mode."""
        aside = [each is not None and each.number is None for each in self.partners]
        return np.array(aside or [False] * len(self.natural_hz), bool)

    def at(self, sensors: Sequence[Sensor]) -> "ModeSet":
        """The same modes as those sensors see them."""
        dofs, weights = weight_matrix(sensors)
        row = {dof: index for index, dof in enumerate(self.dofs)}
        shapes = weights @ self.shapes[[row[dof] for dof in dofs]]
        return replace(self, dofs=tuple(sensor.label for sensor in sensors), shapes=shapes)

    def by_magnitude(self) -> "ModeSet":
        """In that order of frequency, so that rigid-body modes come first whatever their round-off's sign."""
        return self.where(np.argsort(np.abs(self.natural_hz), kind="stable"))

    def in_si(self, units: UnitSystem) -> "ModeSet":
        """From a solver's units. A mass-normalized shape is a displacement over √(force · length · time²)."""
        displacement = np.array([1.0 if dof.direction in ROTATIONS else units.length for dof in self.dofs])
        scales = displacement / np.sqrt(units.force * units.length) / units.time
        shapes = np.ascontiguousarray(self.shapes * scales[:, None])
        return replace(self, natural_hz=self.natural_hz / units.time, shapes=shapes)

    def where(self, chosen: np.ndarray) -> "ModeSet":
        """Those of the modes."""
        damping = None if self.damping is None else self.damping[chosen]
        partners = self.partners and tuple(self.partners[i] for i in np.arange(len(self.partners))[chosen])
        return replace(
            self,
            natural_hz=self.natural_hz[chosen],
            shapes=self.shapes[:, chosen],
            damping=damping,
            partners=partners,
            deviations=self.deviations and self.deviations.where(chosen),
        )

    def combined(self, combination: np.ndarray) -> "ModeSet":
        """One mode for each unit column of (mode, result) weights, which may mix modes of one frequency."""
        shares = combination**2
        damping = None if self.damping is None else self.damping @ shares
        return replace(
            self, natural_hz=self.natural_hz @ shares, shapes=self.shapes @ combination, damping=damping
        )


class ModeDerivatives(NamedTuple):
    """The derivatives of some modes by the parameters' values, along a last axis."""

    log_hz: np.ndarray  # (mode, parameter)
    shapes: np.ndarray  # (DOF, mode, parameter), at unit modal mass
    damping: np.ndarray  # (mode, parameter)


def mass_loading(natural_hz: np.ndarray, shapes: np.ndarray, mass: float) -> tuple[np.ndarray, np.ndarray]:
    """The frequencies with that mass on each DOF of the (DOF, mode) shapes, and the (old, new) mixing.

    The arrays may have further leading axes.
    """
    inertia = np.eye(shapes.shape[-1]) + mass * shapes.mT @ shapes
    inverse_root = np.linalg.inv(np.linalg.cholesky(inertia))
    squares, vectors = np.linalg.eigh((inverse_root * natural_hz[..., None, :] ** 2) @ inverse_root.mT)
    loaded_hz = np.where(natural_hz == 0, 0.0, np.sqrt(np.abs(squares)))
    return loaded_hz, inverse_root.mT @ vectors
