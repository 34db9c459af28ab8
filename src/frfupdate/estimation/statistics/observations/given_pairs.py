"""Measured modes from a file or from ambient records, as observations."""

from functools import cached_property

import numpy as np

from frfupdate.core.modes import ModeSet
from frfupdate.estimation.search.problem import Trial
from frfupdate.estimation.statistics.observations.devices import Device
from frfupdate.estimation.statistics.observations.paired_modes import (
    GOOD_MAC,
    Ends,
    PairedModes,
    only,
    partners_of,
)

# A file states no errors. These are those of a good curve fit; the terms take up any more that the data show.
_FREQUENCY_STD = 0.001
_DAMPING_STD = 0.1
_SHAPE_STD = 0.02  # of the shape's rms


class GivenPairs(PairedModes):
    """Each measured shape is scaled to its partner's, and a term leaves that scale free."""

    @classmethod
    def of(
        cls, trial: Trial, number: int, measured: ModeSet, like: PairedModes | None = None
    ) -> "GivenPairs | None":
        """None unless most of the measured modes have a good partner."""
        if (found := partners_of(trial, number, measured)) is None:
            return None
        model, pairing = found
        good = ~(pairing.mac < GOOD_MAC)  # frequencies without shapes have no MAC
        if np.count_nonzero(good) <= np.count_nonzero(~measured.is_set_aside) / 2:
            return None
        return cls(trial, number, measured, model, only(pairing, good), like)

    @cached_property
    def _every_channel(self) -> list[Ends]:
        return [(Device("sensor", dof),) for dof in self.measured.dofs]

    @cached_property
    def _scales(self) -> np.ndarray:
        """From each measured shape to its partner's."""
        known = np.nan_to_num(self.measured.shapes[:, self.pairing.test])
        products = np.sum(known * self.partners.shapes[: len(known)], axis=0)
        return products / np.maximum(np.sum(known**2, axis=0), 1e-300)

    @cached_property
    def _every_constant(self) -> np.ndarray:
        return self.measured.shapes[:, self.pairing.test] * self._scales

    def _deviations(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if self.measured.deviations is not None:  # `noise` adds the shapes' covariances
            own = self.measured.deviations.where(self.pairing.test)
            return own.log_hz, own.damping, np.zeros(self.constants.shape)
        shapes = np.broadcast_to(_SHAPE_STD * self._typical, self.constants.shape)
        return np.full(len(self.measured_hz), _FREQUENCY_STD), _DAMPING_STD * self.measured_damping, shapes

    @property
    def noise(self) -> np.ndarray:
        noise = super().noise
        if self.measured.deviations is None:
            return noise
        own = self.measured.deviations.where(self.pairing.test)
        count = len(self.measured_hz)
        noise[:count, :count] += own.common**2
        channels, pairs = np.nonzero(self._known)
        dofs = self._chosen[channels]
        factors = (self._scales / self._typical)[pairs]
        covariances = own.shape_covariances[pairs[:, None], dofs[:, None], dofs] * (pairs[:, None] == pairs)
        noise[2 * count :, 2 * count :] += covariances * factors[:, None] ** 2
        return noise
