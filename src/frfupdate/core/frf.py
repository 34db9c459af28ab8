"""Degrees of freedom, channels and frequency response functions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np

from frfupdate.errors import InputError

Quantity = Literal["receptance", "mobility", "accelerance"]
# The position of each is how often displacement is differentiated in time.
QUANTITIES: tuple[Quantity, ...] = get_args(Quantity)
# S is a scalar point, such as a generalized coordinate of a superelement.
DIRECTIONS = ("X", "Y", "Z", "RX", "RY", "RZ", "S")
TRANSLATIONS = DIRECTIONS[:3]
ROTATIONS = DIRECTIONS[3:6]

_LEAST_POWER = 1e-300  # added before taking a logarithm
_DOF = re.compile(r"(-?\d{1,18})\s*(R?[XYZ]|S)\s*([+-]?)", re.IGNORECASE | re.ASCII)


class Dof(NamedTuple):
    """A degree of freedom: a node, a direction, and the sign of a sensor or force along it."""

    node: int
    direction: str
    sign: int = 1

    @classmethod
    def parse(cls, text: str) -> "Dof":
        """Read a label such as 12Z+, 12Z- or 12RX. The sign is + by default."""
        match = _DOF.fullmatch(text.strip())
        if match is None:
            raise InputError(
                f"{text!r:.60} is not a DOF; write a node and a direction, as in 12Z+, 12Z- or 12RX+"
            )
        return cls(int(match[1]), match[2].upper(), -1 if match[3] == "-" else 1)

    @property
    def unsigned(self) -> "Dof":
        """The same DOF in the positive direction."""
        return Dof(self.node, self.direction)

    def __str__(self) -> str:
        return f"{self.node}{self.direction}{'+' if self.sign > 0 else '-'}"


class Channel(NamedTuple):
    """What an FRF relates: the motion at a response DOF to the force at a reference DOF."""

    response: Dof
    reference: Dof
    quantity: Quantity = "accelerance"

    def __str__(self) -> str:
        return f"{self.response}/{self.reference}"


@dataclass(frozen=True, eq=False)
class Frf:
    """A frequency response function on ascending lines. What its file does not state is None."""

    response: Dof | None
    reference: Dof | None
    quantity: Quantity | None
    frequency_hz: np.ndarray
    values: np.ndarray
    coherence: np.ndarray | None = None
    window_decay: float | None = None  # of an exponential window that is still in the values, in 1/s

    @property
    def channel(self) -> Channel:
        """Its labels, all of which must be known."""
        if self.response is None or self.reference is None or self.quantity is None:
            raise ValueError("this FRF is not fully labelled")
        return Channel(self.response, self.reference, self.quantity)


@dataclass(frozen=True, eq=False)
class Grid:
    """Channels that share their lines: what a model is asked for. Arrays on it are (channel, line)."""

    channels: tuple[Channel, ...]
    frequency_hz: np.ndarray

    @property
    def omega(self) -> np.ndarray:
        """The circular frequencies, in rad/s."""
        return 2 * np.pi * self.frequency_hz

    @cached_property
    def rows(self) -> tuple[tuple[Dof, ...], np.ndarray, np.ndarray]:
        """The grid's DOFs, and the position among them of each channel's response and of its reference."""
        row = {dof: index for index, dof in enumerate(measured_dofs([self]))}
        pairs = np.array([[row[c.response.unsigned], row[c.reference.unsigned]] for c in self.channels])
        return tuple(row), pairs[:, 0], pairs[:, 1]

    def from_receptance(self) -> np.ndarray:
        """The factor that turns the receptance between unsigned DOFs into each channel's own FRF."""
        by_quantity = np.stack([np.ones_like(self.omega), 1j * self.omega, -(self.omega**2)])
        orders = [QUANTITIES.index(channel.quantity) for channel in self.channels]
        signs = np.array([channel.response.sign * channel.reference.sign for channel in self.channels])
        factors = by_quantity[orders]
        factors[signs < 0] *= -1
        return factors


def measured_dofs(grids: Iterable[Grid]) -> tuple[Dof, ...]:
    """Every DOF with a sensor or a force, unsigned and sorted."""
    channels = [channel for grid in grids for channel in grid.channels]
    return tuple(sorted({dof.unsigned for c in channels for dof in (c.response, c.reference)}))


def decibels(values: np.ndarray) -> np.ndarray:
    """20 log10 |values|, finite even where a value is zero."""
    return 10 * np.log10(values.real**2 + values.imag**2 + _LEAST_POWER)
