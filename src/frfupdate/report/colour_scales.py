"""Colour scales that a still picture, a live view and their key share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

_STOPS = 9


class Scale(NamedTuple):
    """One of Matplotlib's colour maps, between two values."""

    name: str
    low: float
    high: float
    labels: Sequence[str]  # at equal steps, for the key

    def colours(self, values: np.ndarray) -> np.ndarray:
        """Red, green, blue and opacity, along a further axis. NaN is grey."""
        shares = np.clip((values - self.low) / (self.high - self.low), 0, 1)
        return colormaps[self.name].with_extremes(bad="#d0d0d0")(shares)

    def texts(self, values: np.ndarray) -> list[str]:
        """The same colours as CSS writes them."""
        return [to_hex(colour) for colour in self.colours(values)]

    @property
    def stops(self) -> list[str]:
        return self.texts(np.linspace(self.low, self.high, _STOPS))


ZERO_TO_ONE = Scale("Blues", 0, 1, ("0", "0.5", "1"))
